"""Text as it looks: accents joined to their letters and direction marks gone, with a way back."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable

_ACCENTS = "\u0300-\u036f\u0653-\u0655\u1160-\u11ff\u3099\u309a"
"""What decomposition parts from a letter: accents, hamza, the vowels of Hangul, the marks of kana."""
_UNSEEN = "\xad\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_ANY = re.compile(f"[{_ACCENTS}{_UNSEEN}]")
_ASCII = bytes(range(128))
_MORE_ACCENTS = re.compile(f"[{_ACCENTS}]{{0,8}}")
_RUN = re.compile(f"[{_UNSEEN}]+|[^{_UNSEEN}][{_ACCENTS}]{{1,8}}")

Restore = Callable[[int, int], tuple[int, int]]


def plain_text(text: str) -> tuple[str, Restore | None]:
    """The plain form of `text`. If that differs, also a function from a span of it to the span in `text`."""
    if text.isascii() or not _ANY.search(text.encode(errors="ignore").translate(None, _ASCII).decode()):
        return text, None
    places, lost = [0], [0]  # From each place in the plain text on, so many characters have gone.

    def plain(match: re.Match[str]) -> str:
        kept = "" if unicodedata.category(match[0][-1]) == "Cf" else match[0]
        kept = unicodedata.normalize("NFC", kept)
        lost.append(lost[-1] + len(match[0]) - len(kept))
        places.append(match.end() - lost[-1])
        return kept

    def restore(start: int, end: int) -> tuple[int, int]:
        end += lost[bisect_right(places, end - 1) - 1]
        end = _MORE_ACCENTS.match(text, end).end()  # type: ignore[union-attr]
        return start + lost[bisect_right(places, start) - 1], end

    return _RUN.sub(plain, text), restore
