"""Documents in, documents out, ranked by time."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.runnables import Runnable, RunnableLambda, ensure_config
from pydantic import PositiveInt

from temps_rag.adapters.options import RankingOptions, request_time
from temps_rag.adapters.stamps import without_stamp
from temps_rag.clock import Now
from temps_rag.ranker import RankedPassage

SCORE, REASON = "relevance_score", "temporal_reason"


def as_documents(values: Iterable[Document]) -> list[Document]:
    documents = list(values)
    for value in documents:
        if not isinstance(value, Document):
            raise TypeError(f"can only rank a list of Documents, but got {type(value).__name__}")
    return documents


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def _scores(documents: Sequence[Document]) -> list[float] | None:
    """The numbers that an earlier stage left, if they agree with the order, as distances do not."""
    scores = [_number(each.metadata.get(SCORE, each.metadata.get("score"))) for each in documents]
    return scores if all(map(math.isfinite, scores)) and all(a >= b for a, b in pairwise(scores)) else None


def _scored_copy(document: Document, result: RankedPassage) -> Document:
    metadata = without_stamp(document.metadata)
    if result.temporal is not None:
        metadata |= {SCORE: float(result.score), REASON: result.reason}
    else:
        kept = _number(metadata.get(SCORE))
        metadata[SCORE] = kept if math.isfinite(kept) else float(result.score)
    return document.model_copy(update={"metadata": metadata})


def rerank_step(
    options: RankingOptions, now: Now, top_n: int | None
) -> Runnable[dict[str, Any], list[Document]]:
    """The rerank of {"query", "documents"} as a runnable: a run in traces, and off the loop when awaited."""

    def rerank(inputs: dict[str, Any]) -> list[Document]:
        documents = inputs["documents"]
        results = options._rank(
            inputs["query"],
            [document.page_content for document in documents],
            [document.metadata for document in documents],
            scores=_scores(documents),
            now=now,
            top_n=top_n,
        )
        return [_scored_copy(documents[result.index], result) for result in results]

    return RunnableLambda(rerank, name="TemporalReranker")


class TemporalReranker(BaseDocumentCompressor, RankingOptions):
    """Reorders documents, given best first, by how well they fit the time that the question asks about.

    It returns copies, with `metadata["relevance_score"]` and, if the question has a time,
    `metadata["temporal_reason"]`. A request's own clock is `config={"metadata": {"now": ...}}`.
    """

    top_n: PositiveInt | None = None
    """How many documents to keep. None keeps all."""

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> list[Document]:
        inputs = {"query": query, "documents": as_documents(documents)}
        return self._step(callbacks).invoke(inputs, {"callbacks": callbacks})

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> list[Document]:
        inputs = {"query": query, "documents": as_documents(documents)}
        return await self._step(callbacks).ainvoke(inputs, {"callbacks": callbacks})

    def _step(self, callbacks: Callbacks) -> Runnable[dict[str, Any], list[Document]]:
        metadata = ensure_config()["metadata"] | getattr(callbacks, "metadata", {})
        return rerank_step(self, request_time(metadata.get("now") or self.now), self.top_n)
