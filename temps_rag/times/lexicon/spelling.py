"""The one form in which text and tables are compared."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from temps_rag.times.plain_text import plain_text

_OTHER_DIGITS = "".join(filter(str.isdecimal, map(chr, range(0x660, 0x1820))))
_SPECIAL = re.compile(
    r"[\x85\xa0-\xa9\xab-\xaf\xb4\xb6-\xb8\xbb\xbf×÷ʼ،\u1680\u2000-\u2bff\u3000\u301c\ufe0f\ufeff"
    rf"\uff03-\uff0b\uff0d-\uff5e\uffe5\U0001f000-\U0001faff{_OTHER_DIGITS}]"
)
_BY_CHARACTER = dict(zip("\x85−～→‘’ʼ´⁄×§№،", "\n---''''/*##,", strict=True))
_BY_CATEGORY = {"Pd": "-", "Zs": " ", "Cf": " ", "Zl": "\n", "Zp": "\n", "Sc": "$", "Pi": '"', "Pf": '"'}
_LOWER = bytes.maketrans(b"\t\r\v\f", b"    ").lower()
_ASCII, _FEW = bytes(range(128)), 20
_SHAPE = bytes(c if c > 127 or chr(c).isalpha() else 48 if chr(c).isdigit() else 32 for c in range(256))
_BRACES = re.compile(r"\{([^{}]*)\}")
_ACCENT = re.compile("[\u0300-\u036f]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ı": "i"})


@lru_cache(maxsize=4096)
def _stand_in(character: str) -> str:
    if known := _BY_CHARACTER.get(character) or _BY_CATEGORY.get(unicodedata.category(character)):
        return known
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    return unicodedata.normalize("NFKC", character) if "\uff00" < character < "\uff5f" else "|"


def fold(text: str) -> str:
    """Lower case of the same length, with plain spaces, digits, dashes and quotes. Any currency is "$"."""
    if text.isascii():
        return text.encode().translate(_LOWER).decode()
    encoded = text.encode(errors="replace")
    others = encoded.translate(None, _ASCII).decode()
    if others != others.lower():
        encoded = text.replace("İ", "i").lower().encode(errors="replace")
    folded = encoded.translate(_LOWER).decode()
    special = set(_SPECIAL.findall(others.lower()))
    if len(special) > _FEW:
        return _SPECIAL.sub(lambda match: _stand_in(match[0]), folded)
    for character in special:  # Much quicker than a search of the whole text.
        folded = folded.replace(character, _stand_in(character))
    return folded


def shape_of(folded: str) -> str:
    """The same text with 0 for each digit and a space for each punctuation mark."""
    return folded.encode(errors="replace").translate(_SHAPE).decode()


def phrases(listed: str) -> Iterator[str]:
    """The keys of a list such as "gestern, letzte{|n} Nacht", where braces hold alternatives."""
    for entry in _spaced(listed).split(","):
        for phrase in _expanded(entry):
            if words := phrase.split():
                yield " ".join(words)


def key(phrase: str) -> str:
    """How one phrase is looked up."""
    return " ".join(_spaced(phrase).split())


def _spaced(text: str) -> str:
    """Folded, with a hyphen or an apostrophe counted as a space."""
    return fold(plain_text(text)[0]).replace("-", " ").replace("'", " ")


def _expanded(entry: str) -> Iterator[str]:
    if not (braces := _BRACES.search(entry)):
        yield entry
        return
    for choice in braces[1].split("|"):
        yield from _expanded(entry[: braces.start()] + choice + entry[braces.end() :])


def typed_forms(phrase: str) -> set[str]:
    """How it comes from a keyboard that lacks its letters: "marz" and "maerz" for "märz"."""
    forms = {phrase, phrase.translate(_UMLAUTS)}
    if len(forms) == 1 and unicodedata.is_normalized("NFD", phrase):
        return forms
    return {
        unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", form))) for form in forms
    }
