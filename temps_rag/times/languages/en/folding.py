"""Text reduced to lower-case ASCII of the same length, so that patterns stay simple and offsets true."""

import unicodedata
from functools import lru_cache

_BY_CHARACTER = {"−": "-", "～": "-", "‘": "'", "’": "'", "ʼ": "'", "´": "'", "⁄": "/", "×": "*", "°": "%"}
_BY_CHARACTER |= {"§": "#", "№": "#", "\x85": "\n"}
_BY_CATEGORY = {"Pd": "-", "Zs": " ", "Cf": " ", "Zl": "\n", "Zp": "\n", "Sc": "$", "Pi": '"', "Pf": '"'}
_BY_CATEGORY |= {"Lo": "|"}  # Scripts without case often leave no space beside a number.

_LOWER = bytes.maketrans(b"\t\r\v\f", b"    ").lower()
_SHAPE = bytes(c if c in range(97, 123) else 48 if c in range(48, 58) else 32 for c in range(256))


@lru_cache(maxsize=8192)
def _stand_in(character: str) -> str:
    category = unicodedata.category(character)
    if known := _BY_CHARACTER.get(character) or _BY_CATEGORY.get(category):
        return known
    if category == "Nd":
        return str(unicodedata.digit(character))
    plain = unicodedata.normalize("NFKC", character)
    if len(plain) == 1 and plain.isascii() and category != "No":
        return plain
    return "x" if category[0] in "LM" else "|"


def fold(text: str) -> tuple[str, str]:
    """The folded text, and its shape: letters as they are, 0 for a digit, a space for all else."""
    plain = text.encode("ascii", "replace")
    if not text.isascii():  # Each other character is now a "?", and those are quick to find.
        patched, at = bytearray(plain), -1
        while (at := plain.find(b"?", at + 1)) >= 0:
            patched[at] = ord(_stand_in(text[at]))
        plain = bytes(patched)
    folded = plain.translate(_LOWER)
    return folded.decode(), folded.translate(_SHAPE).decode()
