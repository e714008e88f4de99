"""What every scorer is given, and what it answers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from temps_rag.scoring.fusion import Standing
from temps_rag.scoring.gaussians import Floats
from temps_rag.scoring.passage import COLUMNS, Passage, read_passage
from temps_rag.scoring.question import Question
from temps_rag.times import Conventions, Interval, read_date, time_of_day

logger = logging.getLogger(__name__)

Ints = NDArray[np.intp]


class Timeline:
    """Every time in a pool, a row each, in passage order. Days are floats: infinite at an open end."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        counts = np.array([len(passage.rows) for passage in passages])
        self.owner: Ints = np.repeat(np.arange(len(passages)), counts)
        self.first_row: Ints = np.cumsum(counts) - counts
        """Where each passage's rows begin."""
        table = np.array([row for passage in passages for row in passage.rows], dtype=float)
        column = dict(zip(COLUMNS, table.reshape(-1, len(COLUMNS)).T.copy(), strict=True))
        self.first: Floats = column["first"]
        self.last: Floats = column["last"]
        self.opening: tuple[Floats, Floats] = column["opening_first"], column["opening_last"]
        self.closing: tuple[Floats, Floats] = column["closing_first"], column["closing_last"]
        self.slack: Floats = column["slack"]
        self.reach: Floats = column["reach"]
        self.role: Floats = column["role"]
        self.overruled: Floats = column["overruled"]
        self.shifted: Floats = column["shifted"]
        self.is_period: NDArray[np.bool_] = column["is_period"] > 0
        self.is_lifespan: NDArray[np.bool_] = column["is_lifespan"] > 0
        self.is_date: NDArray[np.bool_] = column["is_date"] > 0

    def __len__(self) -> int:
        return len(self.owner)

    def best_rows(self, values: Floats) -> Ints:
        """For each dated passage, in order, the row with the highest of `values`."""
        return np.lexsort((-values, self.owner))[np.flatnonzero(np.diff(self.owner, prepend=-1))]


@dataclass(frozen=True)
class Pool:
    """The passages of one call, best first."""

    passages: Sequence[Passage]
    standing: Standing
    clock: Floats
    """How far into its day each passage is dated, from 0 to 1."""

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.passages)

    @cached_property
    def has_date(self) -> NDArray[np.bool_]:
        return np.array([passage.date is not None for passage in self.passages])


def read_pool(
    question: Question,
    texts: Sequence[str],
    dates: Sequence[object] | None,
    standing: Standing,
    conventions: Conventions,
    zone: tzinfo | None,
) -> Pool:
    """Read each text with its date. A date that cannot be read leaves its passage undated."""
    days: list[Interval | None] = [None] * len(texts)
    clock = np.zeros(len(texts))
    unreadable = []
    for position, value in enumerate(dates or ()):
        try:
            days[position] = read_date(value, conventions, zone)
        except ValueError:
            unreadable.append((position, value))
        if days[position] and (question.cue or question.kind == "as_of"):
            clock[position] = time_of_day(value, conventions, zone)
    if unreadable:
        message = "dates[%d] = %.80r is not a date that can be read; %d passage(s) count as undated"
        logger.warning(message, *unreadable[0], len(unreadable))
    return Pool(
        [read_passage(text, day, conventions) for text, day in zip(texts, days, strict=True)], standing, clock
    )


@dataclass(frozen=True)
class Verdict:
    """A scorer's view of each passage."""

    temporal: Floats | None
    """From 0, a clash, to 1, a match. None if time gives no evidence."""
    reasons: Sequence[str]
    looked_at: frozenset[int] = frozenset()
    """The passages that the module read."""
    leaders: Sequence[int] = ()
    """Where several periods are asked, the best passage of each."""


class Scorer(Protocol):
    """The one thing that the three scorers do."""

    def score(self, question: Question, pool: Pool, alpha: float) -> Verdict: ...
