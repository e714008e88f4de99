"""A cheap test for words that look like a time but that the rules cannot read. The module reads those."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from string import ascii_lowercase

from temps_rag.times.interval import Mention

_LONG_WORDS = """january february august september october november december monday tuesday wednesday thursday
friday saturday sunday yesterday tomorrow tonight weekend quarter""".split()
# One slip turns these into too many other words, so they count only beside a word that goes with times.
_SHORT_WORDS = """march april june july today year years month months week weeks days summer winter spring
autumn last next""".split()
SHORTHAND = {
    "yesterday": ["yday", "ystrdy", "ystd", "yest"], "tomorrow": ["tmr", "tmrw", "tmw", "2moro"],
    "today": ["2day", "tdy"], "week": ["wk"], "weeks": ["wks"], "weekend": ["wknd"], "month": ["mth", "mnth"],
    "months": ["mths", "mos"], "year": ["yr"], "years": ["yrs"], "quarter": ["qtr"],
    "last": ["lst"], "next": ["nxt"],
}  # fmt: skip
_REAL_WORDS = frozenset(
    """augusta auguste augusto sundry sundae sundar sunray sunda monda munday mondal frida friary quartet
    quarte marc mach jun jul jue yeas yea yar moth moths mont monts wee das dys sprig sping winer lat las lats
    net nets toady toda tody sumer""".split()
)
_GOES_WITH_TIMES = re.compile(
    r"\b(?:last|this|next|past|ago|in|on|since|until|before|after|during|early|late|mid|weeks?|months?|years?|\d+)\b"
)
_PARTS = frozenset(
    """this past ago since until before after early late mid one two three four five six seven eight nine ten
    eleven twelve may fall""".split()
    + _LONG_WORDS
    + _SHORT_WORDS
)
# Lowers the letters of ASCII and blanks its punctuation.
_PLAIN = bytes(ord(chr(c).lower() if chr(c).isalnum() else " ") if c < 128 else c for c in range(256))
_WORD = re.compile(r"\w+")
MOST_SUSPECTS = 32
"""In a question, and in a pool."""


def slips(word: str) -> Iterator[str]:
    """The ways in which `word` gets mistyped. Its first letter stays."""
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield from (head + tail, head + letter * 2 + tail, head + tail[:1] + letter + tail[1:])
        if word in _LONG_WORDS:
            swaps = "aeiou" if letter in "aeiouy" else ascii_lowercase
            yield from (head + other + tail for other in swaps)
            yield from (head + extra + letter + tail for extra in "aeiour")


@cache
def misspellings() -> dict[str, str]:
    """Each suspect spelling, with the word that it stands for."""
    words = [*_LONG_WORDS, *_SHORT_WORDS]
    table = {slip: word for word in words for slip in slips(word)}
    table |= {short: word for word, shorts in SHORTHAND.items() for short in shorts}
    return {slip: word for slip, word in table.items() if slip not in _REAL_WORDS and slip not in words}


def has_suspects(text: str) -> bool:
    """Whether `text` holds any suspect spelling."""
    return not _spellings().isdisjoint(text.encode(errors="ignore").translate(_PLAIN).split())


@cache
def _spellings() -> frozenset[bytes]:
    return frozenset(spelling.encode() for spelling in misspellings())


def find_suspects(text: str, read: Sequence[Mention]) -> list[Mention]:
    """Spans of `text` that may be a time, with any part that the rules `read`. They have no days."""
    if not has_suspects(text):
        return []
    table = misspellings()
    found: list[Mention] = []
    words = list(_WORD.finditer(text.replace("İ", "i").lower()))
    for position, word in enumerate(words):
        if word[0] not in table or any(m.start <= word.start() < m.end for m in read):
            continue
        beside = words[max(position - 1, 0) : position + 2]
        if table[word[0]] in _LONG_WORDS or any(_GOES_WITH_TIMES.match(other[0]) for other in beside):
            start, end = _phrase(words, position)
            for mention in read:
                if mention.start < end and start < mention.end:
                    start, end = min(start, mention.start), max(end, mention.end)
            if not found or start >= found[-1].end:
                found.append(Mention(start, end, None, None, "period", None, None))
            if len(found) == MOST_SUSPECTS:
                break
    return found


def _phrase(words: Sequence[re.Match[str]], position: int) -> tuple[int, int]:
    """Offsets of a suspect and the time words that touch it."""

    def belongs(at: int) -> bool:
        text = words[at][0] if 0 <= at < len(words) and abs(at - position) <= 3 else ""
        return text[:1].isdigit() or text in _PARTS or text in misspellings()

    first = last = position
    while belongs(first - 1):
        first -= 1
    while belongs(last + 1):
        last += 1
    return words[first].start(), words[last].end()
