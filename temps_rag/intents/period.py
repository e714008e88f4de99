"""A named time: "in 1996", "last week", "from 1994 to 1998", "before 1990", "in 2018 and 2023"."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from temps_rag.intents.intent import Intent, Signals, TimeMatch, TimeSearch, either, fade
from temps_rag.intents.overlap import on_mention
from temps_rag.intents.parser import QueryParser
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval, Mention
from temps_rag.times.days import around

_A_WEEKEND = 3
# The most that a date in a rough period loses by being far from its likeliest day.
_OFF_THE_DAY = 0.4
# Two times with no more than this many characters between them are a list.
_SHORT_WORD = 3


@dataclass(frozen=True, kw_only=True)
class Periods(Intent):
    """What falls in the asked time, or was in force during it."""

    asked: tuple[Mention, ...]
    likeliest: int | None = None
    """The day that a rough time points to. "A year ago" is any day of last year, but most of all this one."""

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch:
        found = either([on_mention(times, topic, mention) for mention in self.asked])
        if (day := self.likeliest) is None or found.signals.dated is None:
            return found
        gap = np.maximum(times.first - day, day - times.last).clip(0)
        nearness = np.where(times.is_date, 1 - _OFF_THE_DAY * (1 - fade(gap, self.asked[0].slack / 4)), 1)
        then = Signals(holds=on_mention(times, topic, period(day, day)).signals.holds)
        return replace(found, signals=found.signals._replace(dated=found.signals.dated * nearness).join(then))


def read_periods(parser: QueryParser) -> Periods | None:
    """The times that the grammar read, if the answer must fit any."""
    named = [
        _from_a_dated_one(parser, mention) or _after_it_began(parser, mention) or mention
        for mention in parser.mentions
        if not (
            parser.text[mention.start : mention.end].isdigit() and parser.find_around("title", *mention[:2])
        )
    ]
    if not (asked := _choose(parser, named)):
        return None
    for mention in (*named, *asked):
        parser.take(mention.start, mention.end)
    days = [
        first
        for _, _, first, last, *_ in asked
        if first is not None and last is not None and last - first < _A_WEEKEND
    ]
    return Periods(
        said=f"asked {' and '.join(parser.quote(each.start, each.end) for each in asked)}",
        searches=tuple(TimeSearch(Interval(each.first, each.last)) for each in asked),
        mentions=asked,
        asked=asked,
        likeliest=_likeliest(asked, parser.clock.today),
        habits_near=min(days, default=None),
    )


def _likeliest(asked: tuple[Mention, ...], today: int) -> int | None:
    """For one month or year that is counted from today, the day that is as far into it as today is."""
    (_, _, first, last, form, *_), *others = asked
    if others or form != "period" or not asked[0].slack or first is None or last is None:
        return None
    unit = next((unit for unit in ("month", "year") if around(first, unit) == (first, last)), None)
    return min(first + today - around(today, unit)[0], last) if unit and asked[0].anchored else None


def _from_a_dated_one(parser: QueryParser, mention: Mention) -> Mention | None:
    """The days that are meant by "before the one in June" or "after the meeting of 3 May"."""
    first, last = mention.first, mention.last
    if first is None or last is None or not (cue := parser.find_around("dated_one", *mention[:2])):
        return None
    if cue.value("side") == "before":
        return Mention(cue.start, cue.end, None, first - 1, "before", None, (first, last))
    return Mention(cue.start, cue.end, last + 1, None, "after", (first, last), None)


def _after_it_began(parser: QueryParser, mention: Mention) -> Mention | None:
    """ "Again since March" does not ask for March itself."""
    if mention.form != "since" or mention.opening is None or not (cue := parser.find("again")):
        return None
    parser.take(cue.start, cue.end)
    return mention._replace(first=mention.opening[1] + 1, form="after")


def _choose(parser: QueryParser, named: list[Mention]) -> tuple[Mention, ...]:
    """The times that the answer must fit, without those that only describe its subject."""
    if len(named) == 2 and (both := _between(*named)):
        return (both,)
    gaps = (parser.folded[one.end : two.start] for one, two in pairwise(named))
    if all(len(gap.strip(" ,")) <= _SHORT_WORD or parser.cues.ends("joins", gap, len(gap)) for gap in gaps):
        return tuple(named)
    direct = [mention for mention in named if not parser.find_around("describes", *mention[:2])]
    return tuple([mention for mention in direct if mention.form == "range"] or direct or named)


def drop_quoted_times(parser: QueryParser) -> None:
    """Leave in the topic a time that is part of what was said: "promised to freeze rents through 2030"."""
    parser.quoted = [
        mention
        for mention in parser.mentions
        if parser.find_around("quoted_time", *mention[:2])
        and not (mention.anchored and mention.last is not None and mention.last <= parser.clock.today)
    ]
    parser.mentions = [mention for mention in parser.mentions if mention not in parser.quoted]


def _between(one: Mention, two: Mention) -> Mention | None:
    """The period that "after A but before B" leaves; None for any other pair, or if it leaves nothing."""
    lower, upper = (one, two) if one.last is None else (two, one)
    if lower.last is not None or upper.first is not None or lower.first is None or upper.last is None:
        return None
    return None if lower.first > upper.last else period(lower.first, upper.last, one.start, two.end)


def period(first: int, last: int, start: int = 0, end: int = 0) -> Mention:
    """Days, as if the grammar had read them at a span."""
    return Mention(start, end, first, last, "period", (first, last), (first, last))
