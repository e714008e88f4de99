"""One passage's times. What its text says is cached by text and anchor."""

import re
from collections.abc import Sequence
from functools import cache
from math import inf, nan
from typing import NamedTuple

import numpy as np

from temps_rag.arrays import Floats
from temps_rag.model.windows import Surroundings, surroundings
from temps_rag.text.language import detect_language
from temps_rag.timeline.caching import cached_by_text
from temps_rag.timeline.messages import Message, parts_of
from temps_rag.timeline.tense import is_event
from temps_rag.timeline.vocabulary import WORD_END, WORD_START, any_entry
from temps_rag.times import Conventions, Interval, Mention, scan
from temps_rag.times.interval import ends_of
from temps_rag.times.values import Validity

COLUMNS = (
    "first", "last", "opening_first", "opening_last", "closing_first", "closing_last", "slack", "reach",
    "role", "is_period", "anchored", "incidental", "start", "end", "clause_start", "clause_end",
)  # fmt: skip
YEAR = 365.0

STATE, BEGINNING, END = 1.0, 0.5, -1.0
"""A time's role: it starts a state ("became"), dates a beginning that is an event ("opened"), or ends one."""
_ROLE_OF_LIST = {"starts_state": STATE, "begins": BEGINNING, "ends": END}
_ROLE_OF_FORM = {"since": STATE, "after": STATE, "until": END, "before": END, "range": 0.0}
# How long what an open range says is taken to hold, in days: "after 1613" is not about 1996.
_REACH = {"since": 60 * YEAR, "until": 15 * YEAR, "after": 3 * YEAR, "before": 3 * YEAR}
# In a dated text it holds on for a multiple of the time that it had lasted, or for two years.
_OUTLASTS, _LEAST_REACH = 10, 2 * YEAR
_LIFESPAN = 30 * YEAR, 110 * YEAR
_NEAR_WORDS = 120
_CALENDAR_UNITS = frozenset([1, 7, 28, 29, 30, 31, 90, 91, 92, 365, 366])
# A text keeps this many times, and one more for each so many characters. That bounds a pool's memory.
MOST_TIMES, CHARACTERS_A_TIME = 64, 50
_UNKNOWN = nan, nan
_NO_ROWS = np.zeros((0, len(COLUMNS)))


class Passage(NamedTuple):
    """A text, the times that it names, and the dates that its document gives it."""

    text: str
    context: str
    rows: Floats
    """A row for each time in the text, in the order of `COLUMNS`."""
    date: Interval | None = None
    """The date that anchors its relative words."""
    dates: tuple[Interval, ...] = ()
    """Its own dates: of the messages that are asked about, or its stated validity, or else of its sections,
    or of its title and its document."""
    reported: Interval | None = None
    clock: float = nan
    """How far into its day it is dated, from 0 to 1."""
    fiscal_start: int | None = None
    is_event: bool = False
    """Whether it is dated and clearly reports a past event. Any other dated text may still hold."""
    published: Interval | None = None
    """Its section's or its document's date, where its text has put others in `dates`."""
    effective: Interval | None = None
    """The effective date that its text gives as a field, which is that of its whole document."""

    @property
    def anchor(self) -> int | None:
        """The day that its relative words count from."""
        return anchor_of(self.date)

    def span(self, row: int) -> tuple[Mention, Surroundings]:
        """Where one of its times stands in the text, and the clause that it governs."""
        start, end, *clause = map(int, self.rows[row, -4:])
        return Mention(start, end, None, None, "period", None, None), Surroundings(*clause)


def is_unit(date: Interval) -> bool:
    """Whether this is a date of some precision, and not a period of validity."""
    return date.first is not None and date.last is not None and date.last - date.first + 1 in _CALENDAR_UNITS


def anchor_of(date: Interval | None) -> int | None:
    """The middle of a date; None for a period of validity."""
    if date is None or date.first is None or date.last is None or not is_unit(date):
        return None
    return (date.first + date.last) // 2


@cached_by_text
def read_times(
    text: str,
    date: Interval | None,
    conventions: Conventions,
    language: str,
    messages: tuple[Message, ...] = (),
) -> Floats:
    """The rows of `text`. Its relative words count from `date`, or from the day of their message."""
    if not messages:
        return rows_of(text, date, scan(text, anchor_of(date), conventions, language=language), language)
    found: list[Floats] = [_NO_ROWS]
    for start, end, message in parts_of(text, messages):
        rows = read_times(text[start:end], message.days if message else date, conventions, language).copy()
        rows[:, COLUMNS.index("start") :] += start
        found.append(rows)
    return np.concatenate(found)


def rows_of(
    text: str, date: Interval | None, mentions: Sequence[Mention], language: str | None = None
) -> Floats:
    """The rows of the times that were read in `text`. "Now" only repeats its date, and is left out."""
    named = [mention for mention in mentions if mention.form != "present"]
    if len(named) > (most := MOST_TIMES + len(text) // CHARACTERS_A_TIME):
        distinct = {(mention.first, mention.last): mention for mention in reversed(named)}
        named = sorted(distinct.values(), key=lambda mention: mention.start)[:most]
    if not named:
        return _NO_ROWS
    language = language or detect_language(text)
    clauses = zip(named, surroundings(text, named), strict=True)
    return np.array([_row(text, date, *each, language) for each in clauses], dtype=float)


def role_of(text: str, mention: Mention, near: Surroundings, language: str | None = None) -> float:
    """Whether a time starts or ends what its clause describes; 0 if the words don't say."""
    if mention.form != "period":
        return _ROLE_OF_FORM.get(mention.form, 0.0)
    before = text[max(near.start, mention.start - _NEAR_WORDS) : mention.start].lower()
    after = text[mention.end : min(near.end, mention.end + _NEAR_WORDS)].lower()
    nearest = None
    for word in _role_words(language or detect_language(text)).finditer(f"{before} {after}"):
        if word.start() >= len(before):
            nearest = nearest or word
            break
        nearest = word
    return _ROLE_OF_LIST[str(nearest.lastgroup)] if nearest else 0.0


@cache
def _role_words(language: str) -> re.Pattern[str]:
    lists = "|".join(f"(?P<{key}>{any_entry('passages', key, language)})" for key in _ROLE_OF_LIST)
    return re.compile(f"{WORD_START}(?<!-)(?:{lists}){WORD_END}(?!-)")


@cache
def _incidental_lead(language: str) -> re.Pattern[str]:
    """What leads to a time that describes a thing and does not date the text: "Orla Ltd, founded in 1952"."""
    return re.compile(f"{any_entry('passages', 'incidental', language)} ?$", re.I)


def _row(
    text: str, date: Interval | None, mention: Mention, near: Surroundings, language: str
) -> tuple[float, ...]:
    first, last = ends_of((mention.first, mention.last))
    slack, reach, anchor = mention.slack, _REACH.get(mention.form, inf), anchor_of(date)
    if date and date.first is not None and anchor is not None:
        # "Yesterday" in a text that is only known to be from 2015 may be any day of that year.
        if mention.anchored and last - first < anchor - date.first:
            slack += anchor - date.first
        if last == inf:
            reach = min(reach, max(_OUTLASTS * (anchor - first), _LEAST_REACH))
        elif mention.form == "until" and _looks_ahead(text[near.start : near.end], mention, anchor, language):
            first, reach = date.first, inf
    lead = text[max(mention.start - _NEAR_WORDS, 0) : mention.start]
    is_period = mention.form == "period"
    if is_period:
        incidental = date is not None and bool(_incidental_lead(language).search(lead[-32:]))
    else:
        incidental = _LIFESPAN[0] < last - first < _LIFESPAN[1] and lead.rfind("(") > lead.rfind(")")
    ends = *(mention.opening or _UNKNOWN), *(mention.closing or _UNKNOWN)
    role = role_of(text, mention, near, language)
    return (
        first,
        last,
        *ends,
        slack,
        reach,
        role,
        is_period,
        mention.anchored,
        incidental,
        *mention[:2],
        *near,
    )


def _looks_ahead(clause: str, until: Mention, anchor: int, language: str) -> bool:
    """Whether "until …" runs on from the day of writing. "It was free until this year" does not."""
    if until.last is None or until.last < anchor:
        return False
    return bool(until.closing and until.closing[0] > anchor) or not is_event(clause, language)


def date_row(date: Interval) -> tuple[float, ...]:
    """The row of a date or a period of validity. It stands nowhere in the text."""
    first, last = ends_of(date)
    if unit := is_unit(date) and not isinstance(date, Validity):
        ends = first, last, first, last
    else:
        ends = (
            *(_UNKNOWN if date.first is None else (first, first)),
            *(_UNKNOWN if date.last is None else (last, last)),
        )
    return first, last, *ends, 0, inf, 0, unit, False, False, 0, 0, 0, 0
