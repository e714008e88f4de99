"""Hours: "this morning", "in the past 30 minutes", "yesterday between 2 and 4pm"."""

from dataclasses import dataclass
from math import floor, isnan
from typing import NamedTuple

import numpy as np

from temps_rag.intents.intent import Intent, TimeMatch, TimeSearch, fade
from temps_rag.intents.overlap import on_mention
from temps_rag.intents.parser import QueryParser
from temps_rag.intents.period import period
from temps_rag.intents.window import falling_in
from temps_rag.timeline.passage import Passage
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval
from temps_rag.times.cues import Cues, Found, cues_of, fold

# In characters: how far into a passage a clock time is looked for, and how far "evening" is from its day.
_OPENING, _BESIDE = 400, 4
# "At 3pm" is met within this many hours, and "two hours ago" within this share of its distance.
_AT_SLACK, _AGO_SLACK = 0.5, 0.35
# What is left of a time on the right day with no clock, and of the right hour on a day other than today.
_DAY_ONLY, _OTHER_DAY = 0.5, 0.6


@dataclass(frozen=True, kw_only=True)
class Hours(Intent):
    """What happened between two moments, by the clock in the asker's zone."""

    hours: tuple[float, float]
    """From the midnight that starts a day. They may run past either end of it."""
    days: tuple[int, int] | None
    """The days that they are counted on; None for any."""
    today: int
    language: str

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        start, end = (hour / 24 for hour in self.hours)
        by_day = None
        if self.days:
            by_day = on_mention(times, topic, period(*covered(self.days, self.hours)))
        clocks = np.array([_clock_of(passage, cues_of(self.language)) for passage in times.passages])[
            times.owner
        ]
        # A timestamp is its date's alone. A clock time in a text is of whichever day the passage has.
        in_text = np.isnan([passage.clock for passage in times.passages])[times.owner]
        clock = np.where((times.first == times.last) & (times.is_date | in_text), clocks, np.nan)
        if np.isnan(clock).all():
            if by_day is None:
                return "no passage has a clock time"
            note = ", by the day, as no passage has a clock time"
            return TimeMatch(by_day.signals, by_day.match, by_day.near, by_day.words, note=note)
        moment = times.first + clock
        day = np.round(moment - (start + end) / 2)
        day = day.clip(*self.days) if self.days else day
        gap = np.maximum(day + start - moment, moment - day - end).clip(0)
        share = np.nan_to_num(
            (gap == 0) * np.where(self.days is not None or day == self.today, 1, _OTHER_DAY)
        )
        if by_day:
            share = np.where(np.isnan(clocks), _DAY_ONLY * by_day.match * times.is_period, share)
        time_match = falling_in(times, share, ("is in those hours", "is outside those hours"))
        # The clock dates a message whatever day its words name.
        share = share / np.where(times.is_date, times.weight, 1)
        closeness = np.where(gap > 0, fade(gap, (end - start) / 6), 0)
        signals = time_match.signals._replace(dated=share * times.is_date, near=closeness)
        return TimeMatch(signals, time_match.match, (gap > 0) & (gap <= end - start), time_match.words)


def _clock_of(passage: Passage, cues: Cues) -> float:
    """How far into its day a passage is, by its timestamp or else by the first clock time in its text."""
    found = cues.find("clock", fold(passage.text[:_OPENING])) if isnan(passage.clock) else None
    return _hour(found) / 24 if found else passage.clock


def covered(days: tuple[int, int], hours: tuple[float, float]) -> tuple[int, int]:
    """The whole days that `hours` touch, counted on `days`."""
    return days[0] + floor(hours[0] / 24), days[1] + floor((hours[1] - 1e-6) / 24)


class _Asked(NamedTuple):
    """Hours as a question words them."""

    cue: Found
    hours: tuple[float, float]
    is_today: bool = False
    """Whether they are today's, if the question names no day."""


def read_hours(parser: QueryParser) -> Hours | None:
    """The hours that a question names, on the days that it names."""
    from_now = _from_now(parser)
    if not (asked := from_now or _by_the_clock(parser) or _part_of_a_day(parser)):
        return None
    today, hours, spans = parser.clock.today, asked.hours, [asked.cue[:2]]
    days = (today, today) if asked.is_today else None
    for start, end, first, last, *_ in () if from_now else parser.mentions:
        if first is not None and last is not None:
            days, spans = (first, last), [*spans, (start, end)]
            break
    said = parser.quote(min(start for start, _ in spans), max(end for _, end in spans))
    for span in spans:
        parser.overrule(*span)
    return Hours(
        said=f"asked for hours ('{said}')",
        searches=(TimeSearch(Interval(*covered(days, hours))),) if days else (),
        hours=hours,
        days=days,
        today=today,
        language=parser.language,
    )


def _from_now(parser: QueryParser) -> _Asked | None:
    """The hours of "the past 30 minutes" or "an hour ago". Where the asker's clock is unknown, all day."""
    # For each cue, where the hours start and end, in lengths from now.
    reaches = {"past_hours": (-1, 1e-6), "next_hours": (0, 1), "hours_ago": (-1 - _AGO_SLACK, _AGO_SLACK - 1)}
    for name, (start, end) in reaches.items():
        if cue := parser.find(name):
            length = float(cue.value("count", "1")) * int(cue.value("minutes")) / 60
            if (time := parser.clock.time) is None:
                return _Asked(cue, (-length * (length >= 24), 24), is_today=True)
            return _Asked(cue, (24 * time + start * length, 24 * time + end * length), is_today=True)
    return None


def _by_the_clock(parser: QueryParser) -> _Asked | None:
    """The hours of "between 2 and 4pm", "at 14:00" or "before noon"."""
    if cue := parser.find("between_clocks"):
        one, two = (cue.inside(slot) for slot in cue.slots if slot.name in ("clock", "bare_hour"))
        start, end = _hour(one), _hour(two)
        start += 12 * (start + 12 < end and not (one.value("half_of_day") or one.value("minute")))
        return _Asked(cue, (start, end + 24 * (end <= start)))
    if not (cue := parser.find("at_clock")):
        return None
    hour, side = _hour(cue), cue.value("clock_side", "at")
    if not (cue.value("half_of_day") or cue.value("named_hour")) and (part := parser.find("part_of_a_day")):
        hour += 12 * (hour < 12 <= _hours_of(part)[0])
    hours = {"at": (hour - _AT_SLACK, hour + _AT_SLACK), "before": (0, hour or 24)}.get(side, (hour, 24))
    return _Asked(cue, hours, is_today=side == "since")


def _part_of_a_day(parser: QueryParser) -> _Asked | None:
    """The hours of "yesterday evening" or "at night", but not of "the morning paper"."""
    if cue := parser.find("part_of_today"):
        return _Asked(cue, _hours_of(cue), is_today=True)
    for cue in parser.cues.find_all("part_of_a_day", parser.folded) if parser.mentions else ():
        if any(each.start <= cue.end + _BESIDE and cue.start - 1 <= each.end for each in parser.mentions):
            return _Asked(cue, _hours_of(cue))
    cue = parser.find("part_of_any_day")
    return cue and _Asked(cue, _hours_of(cue))


def _hours_of(cue: Found) -> tuple[float, float]:
    start, end = map(float, (cue.value("part") or cue.value("named_part")).split())
    return start, end


def _hour(clock: Found) -> float:
    hour = float(clock.value("named_hour") or clock.value("hour") or clock.value("count"))
    if half := clock.value("half_of_day"):
        hour = hour % 12 + int(half)
    return min(hour + int(clock.value("minute") or clock.value("named_minute", "0")) / 60, 24)
