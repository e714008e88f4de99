"""The one form in which text and tables are compared."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from temps_rag.times.plain_text import plain_text

_SPECIAL = re.compile(
    r"[\t\r'’ʼ´`\xa0\u2000-\u200b\u2010-\u2015\u202f\u2212\u3000\u301c\uff03-\uff0b\uff0d-\uff5e]|[^\D0-9]"
)
_BRACES = re.compile(r"\{([^{}]*)\}")
_ACCENT = re.compile("[\u0300-\u036f]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ı": "i"})


@lru_cache(maxsize=1024)
def _stand_in(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if unicodedata.category(character) == "Pd" or character in "\u2212\uff5e":
        return "-"
    return unicodedata.normalize("NFKC", character) if character > "\uff00" else " "


def fold(text: str) -> str:
    """Lower case of the same length, with plain digits, dashes and spaces. An apostrophe becomes a space."""
    return _SPECIAL.sub(lambda match: _stand_in(match[0]), text.replace("İ", "i").lower())


def key(phrase: str) -> str:
    """How a phrase is looked up. A hyphen counts as a space."""
    return " ".join(fold(plain_text(phrase)[0]).replace("-", " ").split())


def phrases(listed: str) -> Iterator[str]:
    """The keys of a list such as "gestern, letzte{|n} Nacht", where braces hold alternatives."""
    for entry in listed.split(","):
        yield from filter(None, map(key, _expanded(entry)))


def _expanded(entry: str) -> Iterator[str]:
    if not (braces := _BRACES.search(entry)):
        yield entry
        return
    for choice in braces[1].split("|"):
        yield from _expanded(entry[: braces.start()] + choice + entry[braces.end() :])


def typed_forms(phrase: str) -> set[str]:
    """How it comes from a keyboard that lacks its letters: "marz" and "maerz" for "märz"."""
    forms = phrase, phrase.translate(_UMLAUTS)
    return {
        unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", form))) for form in forms
    }
