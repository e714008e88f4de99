"""Days that a passage must simply fall in: an age, a search operator, all but a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from temps_rag.arrays import Floats
from temps_rag.intents.intent import Intent, Signals, TimeMatch, TimeSearch
from temps_rag.intents.order import horizon
from temps_rag.intents.parser import QueryParser
from temps_rag.intents.period import Periods, period
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval, Mention, read_date, scan
from temps_rag.times.days import shift
from temps_rag.times.interval import ends_of


@dataclass(frozen=True, kw_only=True)
class Within(Intent):
    """What falls in any of some runs of days. No day in them is better than another."""

    windows: tuple[Interval, ...]
    words: tuple[str, str] = "falls in it", "falls outside it"

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch:
        first, last = horizon(times)
        first, inside = np.floor(first), np.zeros(len(times))
        for window in self.windows:
            low, high = ends_of(window)
            inside += (np.minimum(last, high) - np.maximum(first, low) + 1).clip(0) / (last - first + 1)
        return falling_in(times, inside.clip(0, 1), self.words)


def falling_in(times: Timeline, share: Floats, words: tuple[str, str]) -> TimeMatch:
    """The match where `share` of each time is wanted."""
    match = share > 0
    signals = Signals(inside=share * ~times.is_date, dated=share * times.is_date)
    return TimeMatch(signals, match, np.zeros_like(match), [(match, words[0]), (~match, words[1])])


def stated(said: str, days: Interval) -> Intent:
    """The intent of a window that is given as such."""
    if days.first is None or days.last is None:
        return Within(said=said, searches=(TimeSearch(days),), windows=(days,))
    return Periods(said=said, searches=(TimeSearch(days),), asked=(period(days.first, days.last),))


def read_age(parser: QueryParser) -> Intent | None:
    """ "Older than six months", "under 30 days old"."""
    newer = parser.find("newer_than")
    if not (cue := newer or parser.find("older_than")):
        return None
    unit, count, today = cue.value("unit"), float(cue.value("count", "1")), parser.clock.today
    edge = (
        today - round((today - shift(today, -1, unit)) * count)
        if count % 1
        else shift(today, -int(count), unit)
    )
    days = Interval(edge, today) if newer else Interval(None, edge)
    return Within(
        said=f"asked for an age ('{parser.take_cue(cue)}')",
        searches=(TimeSearch(days),),
        windows=(days,),
        words=("is of that age", "is not of that age"),
    )


def read_operators(parser: QueryParser) -> Intent | None:
    """ "after:2025-01-01 before:2025-03-01", "on:2025-02-03". As in mail, `after:` includes a named day."""
    low, high = -inf, inf
    said: list[str] = []
    for cue in parser.cues.find_all("search_operator", parser.folded) if ":" in parser.folded else ():
        name, value = cue.value("operator"), cue.value("operand").strip(' ",;?!.)')
        days = _operand(name, value, parser)
        if days is None and not value[:1].isdigit():
            continue
        words = parser.take_cue(cue)
        if days is None:
            parser.notes.append(f"'{words}' has no date that can be read")
            continue
        first, last = days
        if name in ("after", "since", "newer_than"):
            first, last = first if first == last or name == "since" else last + 1, inf
        elif name in ("before", "until", "older_than"):
            first, last = -inf, last if name == "until" else first - 1
        if max(low, first) > min(high, last):
            parser.notes.append(f"'{words}' contradicts what comes before it, and was left out")
        else:
            low, high, said = max(low, first), min(high, last), [*said, words]
    if not said:
        return None
    return stated(f"asked by operator ('{' '.join(said)}')", _interval(low, high))


def _operand(name: str, value: str, parser: QueryParser) -> tuple[float, float] | None:
    today = parser.clock.today
    if name.endswith("_than"):
        age = parser.cues.starts("operator_age", value, 0)
        return age and (shift(today, -int(float(age.value("number"))), age.value("operator_unit")),) * 2
    try:
        days = read_date(value.upper(), parser.conventions, parser.clock.zone)
    except ValueError:
        read = scan(value, today, parser.conventions, question=True)
        whole = [each for each in read if (each.start, each.end) == (0, len(value))]
        days = Interval(whole[0].first, whole[0].last) if whole else None
    return None if days is None or days.first is None or days.last is None else (days.first, days.last)


def read_exclusions(parser: QueryParser) -> Intent | None:
    """ "Not in 2024", "since 2019, excluding 2021"."""
    out: list[Mention] = []
    start = end = 0
    for mention in parser.mentions:
        also = out and parser.cues.starts("also", parser.folded, out[-1].end)
        if cue := parser.find_around("not_then", mention.start, mention.end):
            start, end = start if out else cue.start, cue.end
        elif also and not parser.folded[also.end : mention.start].strip():
            end = mention.end
        else:
            continue
        out.append(mention)
    if not out:
        return None
    wanted = [mention for mention in parser.mentions if mention not in out]
    windows = _without([ends_of(each[2:4]) for each in wanted] or [(-inf, inf)], out, parser)
    words_out = parser.overrule(start, end)
    parser.mentions = wanted
    if not windows:
        parser.notes.append(f"'{words_out}' contradicts the rest, and was left out")
        return None
    return Within(
        said=f"asked {f'{parser.take_all(wanted)}, but ' if wanted else ''}not then ('{words_out}')",
        searches=tuple(TimeSearch(window) for window in windows),
        windows=tuple(windows),
        words=("is not ruled out", "is ruled out"),
    )


def _without(runs: list[tuple[float, float]], out: Sequence[Mention], parser: QueryParser) -> list[Interval]:
    for mention in out:
        low, high = ends_of(mention[2:4])
        if high == inf and mention.opening and parser.cues.starts("from", parser.folded, mention.start):
            high = mention.opening[1]  # "Not from 2024" is about that year alone.
        parts = [part for a, b in runs for part in ((a, min(b, low - 1)), (max(a, high + 1), b))]
        runs = [(a, b) for a, b in parts if a <= b and a < inf and b > -inf]
    return [_interval(*run) for run in runs]


def _interval(low: float, high: float) -> Interval:
    return Interval(None if low == -inf else int(low), None if high == inf else int(high))
