"""The words around each time in a text, and the short windows that the module reads."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from temps_rag.text.sentences import sentence_ends
from temps_rag.times.days import civil, years
from temps_rag.times.interval import Interval, Mention

MONTHS = "January February March April May June July August September October November December".split()

_CLAUSE_END = re.compile(
    r",\s+(?:and|but|then|before|after|while|when)\b|\s(?:and|but|then|before|while)\s|[,;]\s|[，；]"
)
# A sentence is followed this far from its date, in characters.
_FURTHEST = 300
_WORDS_BEFORE, _WORDS_AFTER = 11, 10
_YEARS = years(1000, 1600)
_WORD = re.compile(r"\w[^\s]*")


class Surroundings(NamedTuple):
    """Character offsets of the part of a sentence that one time governs."""

    start: int
    end: int


def surroundings(text: str, mentions: Sequence[Mention]) -> list[Surroundings]:
    """Share each sentence among the times that it names. The parts are in order and do not overlap."""
    stops = [0, *sentence_ends(text)]
    found: list[Surroundings] = []
    for position, mention in enumerate(mentions):
        opening = bisect_right(stops, mention.start) - 1
        closing = bisect_right(stops, mention.end - 1)
        if mention.end - mention.start + 4 >= stops[closing] - stops[opening] and closing + 1 < len(stops):
            closing += 1  # A time that stands alone is the heading of what follows.
        start = max(stops[opening], mention.start - _FURTHEST)
        if position and found[-1].end > start:
            gap = mentions[position - 1].end, mention.start
            cut = _CLAUSE_END.search(text, gap[0] + 3, gap[1])
            start = max(start, cut.start() if cut else gap[0])
            found[-1] = Surroundings(found[-1].start, start)
        found.append(Surroundings(start, min(stops[closing], mention.end + _FURTHEST)))
    return found


def window(text: str, mention: Mention, near: Surroundings, wording: str | None = None) -> str:
    """A time with the nearest words of its clause, and no other time. `wording` replaces the time's own."""
    before = [word.start() for word in _WORD.finditer(text, near.start, mention.start)]
    after = [word.end() for word in _WORD.finditer(text, mention.end, near.end)]
    spare = max(_WORDS_BEFORE - len(before), 0), max(_WORDS_AFTER - len(after), 0)
    before, after = before[-_WORDS_BEFORE - spare[1] // 2 :], after[: _WORDS_AFTER + spare[0] // 2]
    start, end = before[0] if before else mention.start, after[-1] if after else mention.end
    return (
        text[start : mention.start] + (wording or text[mention.start : mention.end]) + text[mention.end : end]
    )


def question_window(text: str, mention: Mention) -> str:
    """A question's time, with the word that leads to it."""
    return " ".join([*text[: mention.start].split()[-1:], text[mention.start : mention.end]]) + "?"


def date_window(date: Interval) -> str:
    """A passage's date or period of validity, in words."""
    first, last = (None if day is None else _spelt(day) for day in date)
    if first and last:
        return f"on {first}" if first == last else f"from {first} to {last}"
    return f"since {first}" if first else f"until {last}"


def plain_period(first: int, last: int) -> str | None:
    """Days in the plainest words: "1996", "May 1996", "3 May 1996", or from one of those to another.

    None outside the years that the module reads.
    """
    if not _YEARS[0] <= first <= last <= _YEARS[1]:
        return None
    (_, start_month, start_day), (_, next_month, next_day) = civil(first), civil(last + 1)
    whole_months = start_day == next_day == 1
    skipped = whole_months + (whole_months and start_month == next_month == 1)
    start, end = (" ".join(_spelt(day).split()[skipped:]) for day in (first, last))
    return start if start == end else f"from {start} to {end}"


def _spelt(day: int) -> str:
    year, month, of_month = civil(day)
    return f"{of_month} {MONTHS[month - 1]} {year}"


def opening_words(text: str, count: int = _WORDS_BEFORE + _WORDS_AFTER) -> str:
    """The window of a text that names no time."""
    return " ".join(text[:_FURTHEST].split()[:count])
