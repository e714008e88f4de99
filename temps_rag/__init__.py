"""Rerank retrieved passages by time."""

import os
from typing import TYPE_CHECKING, Any

# From 1.29, ONNX Runtime starts a telemetry thread as it is imported, which also hangs a forked worker on
# exit. Only this variable stops it. It is set here so that it precedes a vector store's import as well.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ.get("ORT_DISABLE_TELEMETRY") or "1"

from temps_rag.pickles import publish  # First, since its aliases hook into the imports that follow.
from temps_rag.ranker import RankedPassage, TemporalRanker
from temps_rag.times import TimeExpression, find_times

if TYPE_CHECKING:
    from temps_rag.index import TemporalIndex

__all__ = ["RankedPassage", "TemporalIndex", "TemporalRanker", "TimeExpression", "find_times"]
publish(__name__)


def __getattr__(name: str) -> Any:
    # FAISS is an extra, so the index is imported when it is first asked for.
    if name == "TemporalIndex":
        from temps_rag.index import TemporalIndex

        return TemporalIndex
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
