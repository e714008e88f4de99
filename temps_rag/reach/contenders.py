"""The few passages of a long answer that could be the first or the last on a topic.

Words alone cannot say where relevance ends, so none of this uses a threshold.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from temps_rag.intents import Question

# Beside the days that a question counts, two more leave room for false matches.
_SPARE_DAYS, _PER_DAY = 2, 3
# For each of those days. Where equal passages come farthest first, each is nearer than all before it.
_MOST_UNBEATEN = 8
_SERIES, _PER_ISSUE = 3, 10


def steps_of(question: Question) -> int:
    """How far from an end it counts: 1 for "the last", and 3 for "the third" or "the last three"."""
    return max(getattr(question.intent, "places", (1,)))


def contenders(days: Sequence[float | None], series: Sequence[Hashable], steps: int = 1) -> list[int]:
    """The places in an answer that are worth ranking, in order.

    Args:
        days: Each passage's day, counted away from the wanted end, or None. The most similar come first.
        series: What each passage's document shares with its earlier and later issues, such as a title.
        steps: How many days from that end are counted.
    """
    placed = {at: day for at, day in enumerate(days) if day is not None}
    return sorted({*_unbeaten(placed, steps + _SPARE_DAYS), *_nearest_issues(placed, series, steps)})


def _unbeaten(placed: dict[int, float], days: int) -> list[int]:
    """A passage is out once more similar ones stand on so many nearer `days`, or several on its own."""
    nearest: list[float] = []
    taken: Counter[float] = Counter()
    places = []
    for at, day in placed.items():
        if taken[day] < _PER_DAY and (len(nearest) < days or day <= nearest[-1]):
            nearest = sorted({*nearest, day})[:days]
            taken[day] += 1
            places.append(at)
    return places[-_MOST_UNBEATEN * days :]


def _nearest_issues(placed: dict[int, float], series: Sequence[Hashable], steps: int) -> list[int]:
    """For the most similar series, the best of the asked issue, and one of each that is counted before it.

    Other documents, with dates of their own, must not crowd these out.
    """
    places = []
    for name in list(dict.fromkeys(series[at] for at in placed if series[at]))[:_SERIES]:
        issues: defaultdict[float, list[int]] = defaultdict(list)
        for at, day in placed.items():
            if series[at] == name:
                issues[day].append(at)
        *nearer, asked = sorted(issues)[:steps]
        places += [*(issues[day][0] for day in nearer), *issues[asked][:_PER_ISSUE]]
    return places
