"""Rerank retrieved passages by time."""

from typing import TYPE_CHECKING, Any

from temps_rag.ranker import RankedPassage, TemporalRanker
from temps_rag.times import TimeExpression, find_times

if TYPE_CHECKING:
    from temps_rag.index import TemporalIndex

__all__ = ["RankedPassage", "TemporalIndex", "TemporalRanker", "TimeExpression", "find_times"]


def __getattr__(name: str) -> Any:
    # FAISS is an extra, so the index is imported when it is first asked for.
    if name == "TemporalIndex":
        from temps_rag.index import TemporalIndex

        return TemporalIndex
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
