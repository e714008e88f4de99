"""The arithmetic of windows."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf, isfinite

from temps_rag.intents import TimeSearch
from temps_rag.times import Interval

ALL_TIME = Interval(None, None)


def joined(searches: Sequence[TimeSearch]) -> tuple[TimeSearch, ...]:
    """One search that covers them all; or two, around the widest gap, where one would cover all time."""
    if len(searches) < 2:
        return tuple(searches)
    periods = sorted((search.days for search in searches), key=lambda days: _ends(days)[0])
    groups = [periods]
    if _hull(periods) == ALL_TIME:
        gaps = [_ends(later)[0] - _ends(earlier)[1] for earlier, later in pairwise(periods)]
        widest = gaps.index(max(gaps)) + 1
        groups = [periods[:widest], periods[widest:]]
    return tuple(searches[0]._replace(days=_hull(group)) for group in groups)


def with_boundary(searches: Sequence[TimeSearch]) -> tuple[TimeSearch, ...]:
    """The same; and after a lone plain search that is open at one end, one for its other end."""
    if len(searches) != 1 or searches[0] != TimeSearch(days := searches[0].days) or days.count(None) != 1:
        return tuple(searches)
    return searches[0], TimeSearch(days, "latest" if days.first is None else "earliest")


def _hull(periods: Sequence[Interval]) -> Interval:
    firsts, lasts = zip(*periods, strict=True)
    return Interval(None if None in firsts else min(firsts), None if None in lasts else max(lasts))


def _ends(days: Interval) -> tuple[float, float]:
    return -inf if days.first is None else days.first, inf if days.last is None else days.last


def overlaps(periods: Iterable[Interval], days: Interval) -> bool:
    low, high = _ends(days)
    return any(first <= high and last >= low for first, last in map(_ends, periods))


def away(days: Interval, search: TimeSearch) -> tuple[float, float]:
    """The nearer and the farther end of `days`, on a scale that grows away from the end that is wanted."""
    first, last = _ends(days)
    return (-last, -first) if search.end == "latest" else (first, last)


def days_inside(periods: Iterable[Interval], search: TimeSearch) -> list[float]:
    """For each period that overlaps the search, the day that places it there, counted as in `away`.

    That is its first day, which for "the latest" makes "since 2019" an event of 2019 and not of today.
    """
    low, high = _ends(search.days)
    days = []
    for first, last in map(_ends, periods):
        if first <= high and last >= low and isfinite(day := max(first if isfinite(first) else last, low)):
            days.append(-min(day, high) if search.end == "latest" else min(day, high))
    return days
