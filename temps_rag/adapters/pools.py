"""How the retrievers gather a pool: how wide, whether to ask a second time, and the merge."""

import logging
from collections.abc import Callable, Hashable, Sequence
from typing import Annotated, TypeVar

from pydantic import Field

from temps_rag.adapters import stamps
from temps_rag.adapters.options import Metadata, RankingOptions
from temps_rag.clock import Now, read_clock
from temps_rag.ranker import MAX_POOL_PASSAGES
from temps_rag.scoring.question import read_question

logger = logging.getLogger(__name__)

Item = TypeVar("Item")

POOL_SIZE = 50


def merge(plain: list[Item], filtered: list[Item], identity: Callable[[Item], Hashable]) -> list[Item]:
    """Both answers as one pool, best first: what only the filter found was too weak for the plain request."""
    seen = {identity(item) for item in plain}
    return plain + [item for item in filtered if identity(item) not in seen]


def is_stock(*parts: object) -> bool:
    """Whether these are the frameworks' own classes.

    A user's subclass may supply a default filter, such as a tenant's, that a time filter would replace.
    """
    return all(type(part).__module__.startswith(("langchain_", "llama_index.")) for part in parts)


class PoolOptions(RankingOptions):
    """What a retriever takes beyond a reranker."""

    # Two requests must fit in one of the ranker's pools.
    pool_size: Annotated[int, Field(gt=0, le=MAX_POOL_PASSAGES // 2)] = POOL_SIZE
    """How many passages to ask the child for when the question has a time."""

    def _window(
        self, query: str, now: Now, pool: Sequence[Metadata], time_filter: object
    ) -> stamps.Window | None:
        """The days for a second request, if there is to be one."""
        if time_filter is False or not (stamps.has_stamps(pool) or time_filter):
            return None
        question = read_question(query, read_clock(now).today, self._conventions())
        return stamps.window(question, pool) if question else None

    def _warn_if_narrow(self, child: object, found: int) -> None:
        if 0 < found < self.pool_size:
            self._warn_once(
                "Cannot widen the pool of %s, which gave %d passages. Time only reorders those: "
                "set it up to return about %d, or lower pool_size.",
                type(child).__name__,
                found,
                self.pool_size,
            )

    def _warn_once(self, message: str, *arguments: object) -> None:
        mine = object()
        if self._warned.pools.setdefault(message, mine) is mine:  # one step, so racing threads warn once
            logger.warning(message, *arguments)
