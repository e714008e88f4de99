"""Documents in, documents out, ranked by time."""

from collections.abc import Sequence
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.runnables import Runnable, RunnableLambda, ensure_config
from pydantic import PositiveInt

from temps_rag.adapters.options import Clock, Metadata, Moment, RankingOptions, read_clock
from temps_rag.adapters.pools import falling
from temps_rag.adapters.stamps import without_stamp
from temps_rag.ranker import RankedPassage

SCORE, REASON = "relevance_score", "temporal_reason"


def request_time(own: Clock, metadata: Metadata | None) -> Moment:
    """The `now` in a run's metadata, or else the component's own."""
    return read_clock((metadata or {}).get("now") or own)


def score_of(document: Document) -> float | None:
    """The number that an earlier stage left, which may or may not be a similarity."""
    try:
        return float(document.metadata.get(SCORE, document.metadata.get("score")))
    except (TypeError, ValueError):
        return None


def _scored_copy(document: Document, result: RankedPassage) -> Document:
    metadata = without_stamp(document.metadata)
    if result.temporal is not None:
        metadata |= {SCORE: float(result.score), REASON: result.reason}
    else:
        kept = score_of(document) if SCORE in metadata else None
        metadata[SCORE] = float(result.score) if kept is None else kept
    return document.model_copy(update={"metadata": metadata})


def rerank_step(
    options: RankingOptions, now: Moment, top_n: int | None
) -> Runnable[dict[str, Any], list[Document]]:
    """The rerank of {"query", "documents"} as a runnable: a run in traces, and off the loop when awaited."""

    def rerank(inputs: dict[str, Any]) -> list[Document]:
        documents = inputs["documents"]
        scores = [score_of(document) for document in documents]
        results = options._rank(
            inputs["query"],
            [document.page_content for document in documents],
            [document.metadata for document in documents],
            scores=scores if falling(scores) else None,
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
        inputs = {"query": query, "documents": list(documents)}
        return self._step(callbacks).invoke(inputs, {"callbacks": callbacks})

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> list[Document]:
        inputs = {"query": query, "documents": list(documents)}
        return await self._step(callbacks).ainvoke(inputs, {"callbacks": callbacks})

    def _step(self, callbacks: Callbacks) -> Runnable[dict[str, Any], list[Document]]:
        metadata = ensure_config()["metadata"] | getattr(callbacks, "metadata", {})
        return rerank_step(self, request_time(self.now, metadata), self.top_n)
