"""Hours: "this morning", "in the past 30 minutes", "yesterday between 2 and 4pm"."""

import re
from dataclasses import dataclass
from math import floor, isnan

import numpy as np

from temps_rag.intents.intent import Intent, TimeMatch, TimeSearch, fade
from temps_rag.intents.overlap import on_mention
from temps_rag.intents.parser import QueryParser
from temps_rag.intents.period import period
from temps_rag.intents.window import COUNT, count_of, falling_in
from temps_rag.timeline.passage import Passage
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval

_PARTS = {
    "morning": (4, 12), "lunchtime": (11.5, 14.5), "afternoon": (12, 18), "evening": (17, 24),
    "tonight": (17, 28), "night": (18, 30), "overnight": (-3, 7),
}  # fmt: skip
_NAMED = {"noon": 12, "midday": 12, "lunch": 12.5, "midnight": 0}
_TIME = r"(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b\.?|\d\d?:\d\d\b|\d\d? o['’]clock|noon|midday|midnight)"
_UNIT = r"(?P<unit>hour|hr|h|minute|min)s?\b"
_ANY_HOUR = re.compile(r"hour|min|morning|noon|evening|night|lunch|midday|clock|\d ?(?:[ap]\.?m|:\d|h)", re.I)
_PAST = re.compile(
    rf"\b(?:past|last|previous|within the|(?P<ahead>next))"
    rf" (?:{COUNT} ?|(?P<few>few |couple of |half ))?{_UNIT}",
    re.I,
)
_AGO = re.compile(rf"\b(?:(?P<within>less than|under) )?{COUNT} ?{_UNIT} ago\b", re.I)
_BETWEEN = re.compile(rf"\b(?:between|from) ({_TIME}|\d\d?) ?(?:and|to|until|till|-|–) ?({_TIME})", re.I)
_AT = re.compile(
    r"\b(?P<word>at|around|about|before|until|by|after|since)"
    rf" (?P<time>{_TIME}|(?<=re )lunch|(?<=er )lunch)",
    re.I,
)
_PART = re.compile(
    r"\b(?:(?P<lead>in the|during the|at|every)\s+)?"
    rf"(?:(?:early|late) )?(?P<part>{'|'.join(_PARTS)})s?\b(?![\s-]+(?:sickness|shift|star|after|owl|club))",
    re.I,
)
_IN_TEXT, _OPENING = re.compile(rf"\b{_TIME}", re.I), 400
_CLOCK_PARTS = re.compile(r"(\d+)(?:[:.](\d\d))? ?([ap])?", re.I)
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

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        start, end = (hour / 24 for hour in self.hours)
        by_day = None
        if self.days:
            by_day = on_mention(times, topic, period(*covered(self.days, self.hours)))
        clocks = np.array([_clock_of(passage) for passage in times.passages])[times.owner]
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


def _clock_of(passage: Passage) -> float:
    """How far into its day a passage is, by its timestamp or else by the first clock time in its text."""
    found = _IN_TEXT.search(passage.text[:_OPENING]) if isnan(passage.clock) else None
    return _hour(found[0]) / 24 if found else passage.clock


def covered(days: tuple[int, int], hours: tuple[float, float]) -> tuple[int, int]:
    """The whole days that `hours` touch, counted on `days`."""
    return days[0] + floor(hours[0] / 24), days[1] + floor((hours[1] - 1e-6) / 24)


def read_hours(parser: QueryParser) -> Hours | None:
    """The hours that a question names, on the days that it names."""
    if not _ANY_HOUR.search(parser.rest):
        return None
    today, text = parser.clock.today, parser.rest
    closed = [(m, (m.first, m.last)) for m in parser.mentions if m.first is not None and m.last is not None]
    days = closed[0][1] if closed else None
    if found := _PAST.search(text) or _AGO.search(text):
        if re.match(r"\s+of\b|-", text[found.end() :]) or found[0].lower() == "last minute":
            return None
        hours, days, closed = _counted_back(found, parser.clock.time), (today, today), []
    elif found := _BETWEEN.search(text):
        end = _hour(found[2])
        start = _hour(found[1])
        start += 12 * (start + 12 < end and not re.search("[ap]|:", found[1], re.I))
        hours = start, end + 24 * (end <= start)
    elif found := _AT.search(text):
        word, hour = found["word"].lower(), _hour(found["time"])
        part = _PART.search(text)
        hour += 12 * bool(part and hour < 12 <= _PARTS[part["part"].lower()][0] and "m" not in found["time"])
        hours = hour - _AT_SLACK, hour + _AT_SLACK
        if word in ("before", "until", "by", "after", "since"):
            hours = (hour, 24) if word in ("after", "since") else (0, hour or 24)
        days = days or ((today, today) if word == "since" else None)
    elif found := next((each for each in _PART.finditer(text) if _is_part_of_a_day(each, parser)), None):
        hours = _PARTS[found["part"].lower()]
        days = days or ((today, today) if found["part"].lower() in ("tonight", "overnight") else None)
    else:
        return None
    spans = [found.span(), *((m.start, m.end) for m, _ in closed[:1])]
    said = parser.quote(min(start for start, _ in spans), max(end for _, end in spans))
    for span in spans:
        parser.overrule(*span)
    searches = (TimeSearch(Interval(*covered(days, hours))),) if days else ()
    return Hours(said=f"asked for hours ('{said}')", searches=searches, hours=hours, days=days, today=today)


def _is_part_of_a_day(found: re.Match[str], parser: QueryParser) -> bool:
    """Whether the word is tied to a day or a preposition, as it is not in "the morning paper"."""
    part = found["part"].lower()
    touches = any(m.start <= found.end() + 4 and found.start() - 1 <= m.end for m in parser.mentions)
    ends_phrase = bool(re.match(r"\W*$|\s*[,?.]|\s+(?:on|of|and|or|when)\b", parser.text[found.end() :]))
    return touches or (ends_phrase and (part == "overnight" or bool(found["lead"])))


def _counted_back(found: re.Match[str], time: float | None) -> tuple[float, float]:
    """The hours of "the past 30 minutes" or "an hour ago". Where the asker's clock is unknown, all day."""
    groups = found.groupdict()
    vague = {"few ": 3, "couple of ": 2, "half ": 0.5}.get((groups.get("few") or "").lower(), 1)
    length = (count_of(found) if found["count"] else vague) / (60 if found["unit"][0] in "mM" else 1)
    if time is None:
        return -length * (length >= 24), 24
    now = 24 * time
    if groups.get("ahead"):
        return now, now + length
    if found.re is _PAST or groups.get("within"):
        return now - length, now + 1e-6
    return now - length * (1 + _AGO_SLACK), now - length * (1 - _AGO_SLACK)


def _hour(words: str) -> float:
    if (parts := _CLOCK_PARTS.match(words)) is None:
        return _NAMED[words.lower()]
    hour = int(parts[1]) % 12 + 12 * (parts[3].lower() == "p") if parts[3] else int(parts[1])
    return min(hour + int(parts[2] or 0) / 60, 24)
