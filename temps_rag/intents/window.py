"""Days that a passage must simply fall in: an age, a search operator, all but a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from temps_rag.intents.intent import Intent, Signals, TimeMatch, TimeSearch
from temps_rag.intents.order import horizon
from temps_rag.intents.parser import QueryParser
from temps_rag.intents.period import Periods, period
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval, Mention, read_date, scan
from temps_rag.times.days import shift
from temps_rag.times.languages.en.words import CARDINALS

NUMBERS = {
    "a": 1,
    "an": 1,
    "a couple of": 2,
    "a few": 3,
    "half an": 0.5,
    "half a": 0.5,
    "a quarter of an": 0.25,
    **CARDINALS,
}
COUNT = rf"(?P<count>\d{{1,4}}(?:\.\d)?|{'|'.join(sorted(NUMBERS, key=len, reverse=True))})"
_SPAN = rf"{COUNT}\+?[\s-]*(?P<unit>d(?:ay)?|w(?:eek|k)?|fortnight|mo(?:nth)?|quarter|y(?:ear|r)?|decade)s?"
_AGES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"\b(?:(?P<young>no older|not older|newer|younger|more recent)|older) than {_SPAN}(?: old)?\b",
        rf"\b(?:(?P<young>less than|under|at most|no more than|up to)|over|more than|at least|upwards of)"
        rf" {_SPAN} (?:old|ago|back)\b",
        rf"\baged (?:(?P<young>under|less than)|over|more than|at least) {_SPAN}\b",
        rf"(?:\bnot?|n['’]t)\b(?: \w+){{1,3}} (?:in|for) (?:over|more than|at least) {_SPAN}\b",
        rf"\b(?=\d+\+){_SPAN} old\b",
        rf"\b{_SPAN}(?: old)? or (?:(?P<young>newer|younger)|older|(?<=old or )more)\b",
        r"\b(?:open|pending|waiting|outstanding|unpaid|untouched|idle|stale|inactive|sitting)"
        rf" for (?:over|more than|longer than|at least) {_SPAN}\b",
    )
]
_ANY_AGE = re.compile(r"old|than|over|least|newer|younger|ago", re.I)
# Years of age are mostly a person's, and then say nothing of when a passage was written.
_PEOPLE = re.compile(
    r"\b(?:who|people|persons?|child(?:ren)?|kids?|adults?|patients?|wom[ae]n|m[ae]n|population|residents"
    r"|students?|anyone|someone|those)\b",
    re.I,
)
_OPERATOR = re.compile(
    r"(?<!\w)(after|since|before|until|on|during|date|older_than|newer_than):"
    r"(?:\"([^\"]{1,40})\"|( ?\d\S*|\S+))",
    re.I,
)
_AGE_OPERATOR = re.compile(r"(\d{1,4})([dwmy])", re.I)
_UNITS = {"d": "day", "w": "week", "m": "month", "y": "year", "wk": "week", "mo": "month", "yr": "year"}
_EXCLUDES = re.compile(
    r"(?:(?:\bnot|n['’]t)(?: happen| occur| take place| fall)?"
    r"|\b(?:with the exception of|bar(?= th)|barring|save for|minus|other than|except(?: for)?|excluding"
    r"|exclude|apart from|aside from|besides|outside(?: of)?|ignor(?:e|ing)|skip(?:ping)?|leav(?:e|ing) out"
    r"|omit(?:ting)?|not (?:counting|including)|(?:any|every)(?:thing|\s?\w+) but|without))"
    r"(?: (?:those|the ones?|that|any(?:thing)?|dated|held|done|made|written))?"
    r"(?: (?:in|on|during|from|of|for|at|within))?(?: the)?(?: year)?\s*$",
    re.I,
)
_ALSO = re.compile(r"(?:['’]s)?\W*(?:(?:and|or|nor)\s+)?(?:(?:in|on)\s+)?", re.I)
_LONGEST_LEAD = 60


@dataclass(frozen=True, kw_only=True)
class Within(Intent):
    """What falls in any of some runs of days. No day in them is better than another."""

    windows: tuple[Interval, ...]
    told: tuple[str, str] = "falls in it", "falls outside it"

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch:
        first, last = horizon(times)
        first, inside = np.floor(first), np.zeros(len(times))
        for window in self.windows:
            low, high = _ends(window)
            inside += (np.minimum(last, high) - np.maximum(first, low) + 1).clip(0) / (last - first + 1)
        return falling_in(times, inside.clip(0, 1), self.told)


def falling_in(times: Timeline, share: np.ndarray, told: tuple[str, str]) -> TimeMatch:
    """The match where `share` of each time is wanted."""
    match = share > 0
    signals = Signals(inside=share * ~times.is_date, dated=share * times.is_date)
    return TimeMatch(signals, match, np.zeros_like(match), [(match, told[0]), (~match, told[1])])


def stated(said: str, days: Interval) -> Intent:
    """The intent of a window that is given as such."""
    if days.first is None or days.last is None:
        return Within(said=said, searches=(TimeSearch(days),), windows=(days,))
    return Periods(said=said, searches=(TimeSearch(days),), asked=(period(days.first, days.last),))


def count_of(match: re.Match[str]) -> float:
    """The number that `COUNT` matched."""
    return NUMBERS.get(match["count"].lower()) or float(match["count"])


def read_age(parser: QueryParser) -> Intent | None:
    """ "Older than six months", "under 30 days old"."""
    found = _ANY_AGE.search(parser.rest) and next(
        filter(None, (age.search(parser.rest) for age in _AGES)), None
    )
    if not found:
        return None
    unit, count, today = (
        _UNITS.get(found["unit"].lower(), found["unit"].lower()),
        count_of(found),
        parser.clock.today,
    )
    if unit in ("year", "decade") and "ago" not in found[0] and _PEOPLE.search(parser.rest):
        return None
    edge = (
        today - round((today - shift(today, -1, unit)) * count)
        if count % 1
        else shift(today, -int(count), unit)
    )
    days = Interval(edge, today) if found.groupdict().get("young") else Interval(None, edge)
    return Within(
        said=f"asked for an age ('{parser.overrule(*found.span())}')",
        searches=(TimeSearch(days),),
        windows=(days,),
        told=("is of that age", "is not of that age"),
    )


def read_operators(parser: QueryParser) -> Intent | None:
    """ "after:2025-01-01 before:2025-03-01", "on:2025-02-03". As in mail, `after:` includes a named day."""
    low, high = -inf, inf
    said: list[str] = []
    for found in _OPERATOR.finditer(parser.rest) if ":" in parser.rest else ():
        name, value = found[1].lower(), (found[2] or found[3]).strip(" ,;?!.)")
        days = _operand(name, value, parser)
        if days is None and not value[:1].isdigit():
            continue
        words = parser.overrule(*found.span())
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
        age = _AGE_OPERATOR.fullmatch(value)
        return (shift(today, -int(age[1]), _UNITS[age[2].lower()]),) * 2 if age else None
    try:
        days = read_date(value, parser.conventions, parser.clock.zone)
    except ValueError:
        read = scan(value, today, parser.conventions, question=True)
        whole = [each for each in read if (each.start, each.end) == (0, len(value))]
        days = Interval(whole[0].first, whole[0].last) if whole else None
    return None if days is None or days.first is None or days.last is None else (days.first, days.last)


def exclusion(text: str, start: int) -> re.Match[str] | None:
    """The words that rule out the time at `start`."""
    return _EXCLUDES.search(text, max(start - _LONGEST_LEAD, 0), start)


def read_exclusions(parser: QueryParser) -> Intent | None:
    """ "Not in 2024", "since 2019, excluding 2021"."""
    out: list[Mention] = []
    start = end = 0
    for mention in parser.mentions:
        if words := exclusion(parser.text, mention.start):
            start = start if out else words.start()
        elif not (out and _ALSO.fullmatch(parser.text, out[-1].end, mention.start)):
            continue
        out, end = [*out, mention], mention.end
    if not out:
        return None
    wanted = [mention for mention in parser.mentions if mention not in out]
    windows = _without([_ends(each[2:4]) for each in wanted] or [(-inf, inf)], out, parser.text)
    start = parser.text.rfind(" ", 0, start + 1) + 1
    words_out = parser.overrule(start, end)
    parser.mentions = wanted
    if not windows:
        parser.notes.append(f"'{words_out}' contradicts the rest, and was left out")
        return None
    return Within(
        said=f"asked {f'{parser.take_all(wanted)}, but ' if wanted else ''}not then ('{words_out}')",
        searches=tuple(TimeSearch(window) for window in windows),
        windows=tuple(windows),
        told=("is not ruled out", "is ruled out"),
    )


def _without(runs: list[tuple[float, float]], out: Sequence[Mention], text: str) -> list[Interval]:
    for mention in out:
        low, high = _ends(mention[2:4])
        if high == inf and mention.opening and text[mention.start :][:4].lower() == "from":
            high = mention.opening[1]  # "Not from 2024" is about that year alone.
        parts = [part for a, b in runs for part in ((a, min(b, low - 1)), (max(a, high + 1), b))]
        runs = [(a, b) for a, b in parts if a <= b and a < inf and b > -inf]
    return [_interval(*run) for run in runs]


def _ends(days: tuple[int | None, int | None]) -> tuple[float, float]:
    return -inf if days[0] is None else days[0], inf if days[1] is None else days[1]


def _interval(low: float, high: float) -> Interval:
    return Interval(None if low == -inf else int(low), None if high == inf else int(high))
