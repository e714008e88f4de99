"""The options of the retrievers that search a `TemporalIndex`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, PositiveInt

from temps_rag.adapters.options import ClockOptions, DateOptions, Metadata
from temps_rag.clock import Now
from temps_rag.times import Conventions

if TYPE_CHECKING:
    from temps_rag.index import Hit

Where = Callable[[Metadata], bool] | None

POOL_SIZE = 30


def _checked_index(index: object) -> object:
    from temps_rag.index import TemporalIndex  # here, so that the other components need no FAISS

    if not isinstance(index, TemporalIndex):
        raise ValueError(f"index must be a TemporalIndex, not {type(index).__name__}")
    return index


class IndexOptions(DateOptions, ClockOptions):
    index: Annotated[Any, AfterValidator(_checked_index)]
    """The `TemporalIndex`. Its ranker holds the ranking options."""
    pool_size: PositiveInt = POOL_SIZE
    """How many candidates a search takes by similarity, and again by time."""
    where: Where = None
    """A test on a passage's metadata, such as its tenant, that every result passes."""

    def _conventions(self) -> Conventions:
        return self.index.ranker.conventions

    def _search(self, query: str, vector: Any, top_n: int, now: Now, where: Where = None) -> "list[Hit]":
        tests = [test for test in (self.where, where) if test]
        passes = (lambda metadata: all(test(metadata) for test in tests)) if tests else None
        size = max(self.pool_size, top_n)
        return self.index.search(query, vector, top_n=top_n, now=now, pool_size=size, where=passes)
