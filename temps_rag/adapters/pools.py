"""How the retrievers gather a pool: how wide, whether to ask a second time, and the merge."""

import logging
import math
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from typing import TypeVar

from pydantic import PositiveInt, PrivateAttr

from temps_rag.adapters import stamps
from temps_rag.adapters.options import Metadata, Moment, RankingOptions
from temps_rag.scoring.question import read_question

logger = logging.getLogger(__name__)

Item = TypeVar("Item")


def falling(scores: Sequence[float | None]) -> bool:
    """Whether these are all numbers, and agree with a best-first order."""
    numbers = [score for score in scores if score is not None and math.isfinite(score)]
    return len(numbers) == len(scores) and all(a >= b for a, b in pairwise(numbers))


def merge(
    plain: list[Item],
    filtered: list[Item],
    identity: Callable[[Item], Hashable],
    score: Callable[[Item], float | None],
) -> list[Item]:
    """Both answers as one pool, best first. Without usable scores, what the filter added goes last."""
    seen = {identity(item) for item in plain}
    added = [item for item in filtered if identity(item) not in seen]
    if all(falling([score(item) for item in items]) for items in (plain, added)):
        return sorted(plain + added, key=lambda item: -(score(item) or 0.0))
    return plain + added


class PoolOptions(RankingOptions):
    """What a retriever takes beyond a reranker."""

    pool_size: PositiveInt = 50
    """How many passages to ask the child for when the question has a time."""

    _warned: dict[str, object] = PrivateAttr(default_factory=dict)

    def _has_time(self, query: str, now: Moment) -> bool:
        return read_question(query, _today(now), self._conventions()) is not None

    def _window(
        self, query: str, now: Moment, pool: Sequence[Metadata], time_filter: object
    ) -> stamps.Window | None:
        """The days for a second request, if there is to be one."""
        if time_filter is False or not (stamps.has_stamps(pool) or time_filter):
            return None
        today = _today(now)
        question = read_question(query, today, self._conventions())
        return stamps.window(question, today, pool) if question else None

    def _warn_narrow(self, child: object, found: int) -> None:
        self._warn_once(
            "Cannot widen the pool of %s, which gave %d passages. Time only reorders those: "
            "set it up to return about %d, or lower pool_size.",
            type(child).__name__,
            found,
            self.pool_size,
        )

    def _warn_once(self, message: str, *arguments: object) -> None:
        mine = object()
        if self._warned.setdefault(message, mine) is mine:  # one step, so racing threads warn once
            logger.warning(message, *arguments)


def _today(now: Moment) -> int:
    from datetime import date

    from temps_rag.times import read_date

    return read_date(now or date.today()).first
