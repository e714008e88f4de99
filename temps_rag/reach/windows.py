"""The arithmetic of windows."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import isfinite

from temps_rag.intents import TimeSearch
from temps_rag.times import Interval
from temps_rag.times.interval import ALL_TIME, ends_of, hull


def joined(searches: Sequence[TimeSearch]) -> tuple[TimeSearch, ...]:
    """One search that covers them all; or two, around the widest gap, where one would cover all time."""
    if len(searches) < 2:
        return tuple(searches)
    periods = sorted((search.days for search in searches), key=lambda days: ends_of(days)[0])
    groups = [periods]
    if hull(periods) == ALL_TIME:
        gaps = [ends_of(later)[0] - ends_of(earlier)[1] for earlier, later in pairwise(periods)]
        widest = gaps.index(max(gaps)) + 1
        groups = [periods[:widest], periods[widest:]]
    return tuple(searches[0]._replace(days=hull(group)) for group in groups)


def with_boundary(searches: Sequence[TimeSearch]) -> tuple[TimeSearch, ...]:
    """The same; and after a lone plain search that is open at one end, one for its other end."""
    if len(searches) != 1 or searches[0] != TimeSearch(days := searches[0].days) or days.count(None) != 1:
        return tuple(searches)
    return searches[0], TimeSearch(days, "latest" if days.first is None else "earliest")


def overlaps(periods: Iterable[Interval], days: Interval) -> bool:
    low, high = ends_of(days)
    return any(first <= high and last >= low for first, last in map(ends_of, periods))


def away(days: Interval, search: TimeSearch) -> tuple[float, float]:
    """The nearer and the farther end of `days`, on a scale that grows away from the end that is wanted."""
    first, last = ends_of(days)
    return (-last, -first) if search.end == "latest" else (first, last)


def days_inside(periods: Iterable[Interval], search: TimeSearch) -> list[float]:
    """For each period that overlaps the search, the day that places it there, counted as in `away`.

    That is its first day, which for "the latest" makes "since 2019" an event of 2019 and not of today.
    """
    low, high = ends_of(search.days)
    days = []
    for first, last in map(ends_of, periods):
        if first <= high and last >= low and isfinite(day := max(first if isfinite(first) else last, low)):
            days.append(-min(day, high) if search.end == "latest" else min(day, high))
    return days
