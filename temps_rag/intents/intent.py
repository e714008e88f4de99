"""What every kind of question has in common: it wants days, says how each time fits them, and says why."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal, NamedTuple

import numpy as np

from temps_rag.arrays import Bools, Floats
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval, Mention

# How far a later passage from outside a series replaces one of it.
_ACROSS_SERIES = 0.25


class TimeSearch(NamedTuple):
    """What to ask a store for, beyond the plain request."""

    days: Interval
    end: Literal["latest", "earliest"] | None = None
    """The end of `days` at which the answer is the last or the first on its topic."""
    exhaustive: bool = False
    """Whether anything from these days is wanted, whatever its words."""


class Signals(NamedTuple):
    """What each time shows, from 0 to 1. None where a kind of question has no such sign.

    `scoring.features` says what each means.
    """

    inside: Floats | None = None
    contains: Floats | None = None
    dated: Floats | None = None
    holds: Floats | None = None
    before: Floats | None = None
    after: Floats | None = None
    near: Floats | None = None
    opens: Floats | None = None
    closes: Floats | None = None
    leads: Floats | None = None

    def times(self, factor: Floats | Bools | float) -> "Signals":
        """Every signal, multiplied."""
        return Signals(*(None if values is None else values * factor for values in self))

    def join(self, other: "Signals") -> "Signals":
        """The higher of each."""
        pairs = zip(self, other, strict=True)
        return Signals(*(a if b is None else b if a is None else np.maximum(a, b) for a, b in pairs))


@dataclass(frozen=True)
class TimeMatch:
    """How each time in a pool stands to a question. Every array has an entry for each time."""

    signals: Signals
    match: Bools
    """It overlaps the asked time, or was in force then."""
    near: Bools
    words: Sequence[tuple[Bools, str]]
    """How a reason tells it. The first that applies is told."""
    groups: Sequence[Bools] = ()
    """Where several periods are asked, the times in each. The best passage of each is shown."""
    note: str = ""
    """What the pool added to the reading of the question."""

    @classmethod
    def of_nothing(cls) -> "TimeMatch":
        """For a pool with no times."""
        return cls(Signals(), np.zeros(0, bool), np.zeros(0, bool), ())


@dataclass(frozen=True, kw_only=True)
class Intent:
    """One kind of question, as one question asks it."""

    said: str
    """How a reason starts: the kind, and the words that showed it."""
    searches: tuple[TimeSearch, ...] = ()
    certainty: float = 1.0
    """Below 1 for words that may not be about time. They only break near ties, and nothing clashes."""
    mentions: tuple[Mention, ...] = ()
    """The times in the question that the TEMPS module compares with the passages'."""
    habits_near: int | None = None
    """The day near which a habit, such as "on Thursdays", is taken to fall. None leaves habits unread."""

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        """How each time stands to the question; or why that cannot be told."""
        raise NotImplementedError


def lead(distance: Floats, rivals: Floats, own: Floats) -> Floats:
    """1 where no rival is strictly nearer, 1/2 behind one that is as much on topic, 1/3 behind two."""
    # Rivals at one distance count once, as the chunks of a record or the retellings of an event should.
    distances, step = np.unique(distance, return_inverse=True)
    strongest = np.zeros(len(distances))
    np.maximum.at(strongest, step, rivals)
    nearer = (np.cumsum(strongest) - strongest)[step]
    return 1 / (1 + nearer / own.clip(1e-6))


def unreplaced(distance: Floats, rivals: Floats, topic: Topic) -> Floats:
    """`lead`, for what holds until it is replaced. One policy's new version hardly replaces another."""
    overall = lead(distance, rivals, topic.rivalry)
    place = overall.copy()
    for number in range(1, topic.series.max(initial=0) + 1):
        own = topic.series == number
        within = lead(distance[own], rivals[own], topic.rivalry[own])
        place[own] = _ACROSS_SERIES * overall[own] + (1 - _ACROSS_SERIES) * within
    return place


def fade(days: Floats, half_life: Floats | float) -> Floats:
    """1 at no distance, and 1/2 at `half_life`."""
    return 1 / (1 + np.nan_to_num(days / half_life))


def either(matches: Sequence[TimeMatch]) -> TimeMatch:
    """The match on several periods, of which a time need fit only one."""
    if len(matches) == 1:
        return matches[0]
    signals = reduce(Signals.join, (each.signals for each in matches))
    match, near = (np.any([getattr(each, name) for each in matches], axis=0) for name in ("match", "near"))
    words = [(applies & each.match, told) for each in matches for applies, told in each.words]
    words += [pair for each in matches for pair in each.words]
    return TimeMatch(signals, match, near, words, [each.match for each in matches])
