"""Recurring days: "on Fridays", "at weekends", "every March"."""

import re
from dataclasses import dataclass

import numpy as np

from temps_rag.intents.intent import Intent, TimeMatch, TimeSearch
from temps_rag.intents.parser import QueryParser
from temps_rag.intents.window import exclusion, falling_in
from temps_rag.model.windows import MONTHS
from temps_rag.timeline.habits import HABIT, weekdays_in
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval
from temps_rag.times.days import weekday

_MONTHS_OF = {name.lower(): {number} for number, name in enumerate(MONTHS)} | {
    "spring": {2, 3, 4}, "summer": {5, 6, 7}, "autumn": {8, 9, 10}, "fall": {8, 9, 10}, "winter": {11, 0, 1},
}  # fmt: skip
_NAMES = "|".join(_MONTHS_OF)
_YEARLY = re.compile(
    rf"\b(?:(?:every|each) ({_NAMES})|(?:in|during|over) (?:the )?({_NAMES})s"
    rf"|({_NAMES}) (?:of )?(?:each|every) year)\b",
    re.I,
)
_USUALLY = re.compile(
    r"\b(?:usual(?:ly)?|(?:normal|typical|regular)(?:ly)?|generally|always|tend to)\b", re.I
)
_ONE_DAY = re.compile(
    r"(?:on |at |over )?(?:a |the )?((?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend)", re.I
)
# A longer time than this many days, for weekdays and for months, falls on no one of them.
_LONGEST = {"D": 3, "M": 93}


@dataclass(frozen=True, kw_only=True)
class Recurring(Intent):
    """What falls on some days of each week, or in some months of each year."""

    unit: str
    """"D" for weekdays, from Monday as 0; "M" for months, from January as 0."""
    wanted: frozenset[int]
    days: Interval

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch:
        short = times.last - times.first < _LONGEST[self.unit]
        middle = np.where(short, (times.first + times.last) // 2, 0).astype(np.int64)
        if self.unit == "D":
            place = (middle + weekday(0)) % 7
        else:
            place = middle.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12
        share = short & np.isin(place, list(self.wanted))
        share &= middle >= (-np.inf if self.days.first is None else self.days.first)
        share &= middle <= (np.inf if self.days.last is None else self.days.last)
        return falling_in(times, share * 1.0, ("falls on such a day", "falls on another day"))


def read_recurring(parser: QueryParser) -> Recurring | None:
    """The days of the week or the year that a question asks about, within any time that it names."""
    text = parser.rest
    if found := HABIT.search(text.lower()):
        unit, wanted, span = "D", weekdays_in(found[0]), found.span()
    elif found := _YEARLY.search(text):
        unit, wanted, span = "M", _MONTHS_OF[found[found.lastindex or 0].lower()], found.span()
    elif _USUALLY.search(text) and (found := _ONE_DAY.search(text)):
        unit, wanted, span = "D", weekdays_in(found[1].lower()), found.span()
    else:
        return None
    if words := exclusion(text, span[0]):
        wanted, span = set(range(7 if unit == "D" else 12)) - wanted, (words.start(), span[1])
    said, days = parser.overrule(*span), Interval(None, None)
    if parser.mentions:
        days = Interval(parser.mentions[0].first, parser.mentions[0].last)
        said += f" {parser.take_all(parser.mentions[:1])}"
    return Recurring(
        said=f"asked for recurring days ('{said}')",
        searches=(TimeSearch(days),) * bool(parser.mentions),
        habits_near=days.first or days.last or parser.clock.today,
        unit=unit,
        wanted=frozenset(wanted),
        days=days,
    )
