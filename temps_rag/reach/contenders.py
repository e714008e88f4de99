"""The few passages of a long answer that could be the first or the last on a topic.

Words alone cannot say where relevance ends, so none of this uses a threshold.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

# Three days leave room for "the last but one", and for one false match.
_NEAREST_DAYS, _PER_DAY = 3, 3
# Where equal passages come farthest first, each is nearer than all before it.
_MOST_UNBEATEN = 24
_SERIES, _PER_SERIES = 3, 10


def contenders(days: Sequence[float | None], series: Sequence[Hashable]) -> list[int]:
    """The places in an answer that are worth ranking, in order.

    Args:
        days: Each passage's day, counted away from the wanted end, or None. The most similar come first.
        series: What each passage's document shares with its earlier and later issues, such as a title.
    """
    placed = {at: day for at, day in enumerate(days) if day is not None}
    return sorted({*_unbeaten(placed)[-_MOST_UNBEATEN:], *_nearest_issues(placed, series)})


def _unbeaten(placed: dict[int, float]) -> list[int]:
    """A passage is out once more similar ones stand on several nearer days, or several on its own."""
    nearest: list[float] = []
    taken: Counter[float] = Counter()
    places = []
    for at, day in placed.items():
        if taken[day] < _PER_DAY and (len(nearest) < _NEAREST_DAYS or day <= nearest[-1]):
            nearest = sorted({*nearest, day})[:_NEAREST_DAYS]
            taken[day] += 1
            places.append(at)
    return places


def _nearest_issues(placed: dict[int, float], series: Sequence[Hashable]) -> list[int]:
    """For the most similar series, the best of the nearest issue. Other documents must not crowd it out."""
    places = []
    for name in list(dict.fromkeys(series[at] for at in placed if series[at]))[:_SERIES]:
        own = [at for at in placed if series[at] == name]
        nearest = min(placed[at] for at in own)
        places += [at for at in own if placed[at] == nearest][:_PER_SERIES]
    return places
