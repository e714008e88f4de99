"""Recurring days: "on Fridays", "at weekends", "every March"."""

from dataclasses import dataclass

import numpy as np

from temps_rag.intents.intent import Intent, TimeMatch, TimeSearch
from temps_rag.intents.parser import QueryParser
from temps_rag.intents.window import falling_in
from temps_rag.timeline.habits import habits_in
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval
from temps_rag.times.days import weekday
from temps_rag.times.interval import ALL_TIME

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
    habits = (
        habit for name in ("habit", "usual_day") for habit in habits_in(parser.folded, parser.cues, name)
    )
    if habit := next(habits, None):
        unit, wanted, span = "D", habit.weekdays, habit[:2]
    elif cue := parser.find("yearly"):
        unit, wanted, span = "M", {int(month) - 1 for month in cue.value("month").split()}, cue[:2]
    else:
        return None
    if cue := parser.find_around("not_then", *span):
        wanted, span = set(range(7 if unit == "D" else 12)) - wanted, cue[:2]
    said, days = parser.overrule(*span), ALL_TIME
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
