"""Documents in, documents out, ranked by time."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.runnables import Runnable, RunnableLambda, ensure_config
from pydantic import PositiveInt

from temps_rag.adapters import passages
from temps_rag.adapters.options import During, RankingOptions
from temps_rag.langchain.documents import as_passages, scored_copy

Step = Runnable[dict[str, Any], list[Document]]


def rerank_step(rank: Callable[[], list[passages.Ranked]]) -> Step:
    """A ranking as a runnable: a run in traces, and off the loop when awaited."""
    return RunnableLambda(lambda _: [scored_copy(*each) for each in rank()], name="TemporalReranker")


class TemporalReranker(BaseDocumentCompressor, RankingOptions):
    """Reorders documents, given best first, by how well they fit the time that the question asks about.

    It returns copies, with `relevance_score` in their metadata. If the question has a time, there are also
    `temporal_reason`, `temporal_fit`, and the ISO days `temporal_first_day` and `temporal_last_day`.
    A request's own clock and window are `config={"metadata": {"now": ..., "during": ...}}`.
    """

    top_n: PositiveInt | None = None
    """How many documents to keep. None keeps all."""

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None, *, during: During = None
    ) -> list[Document]:
        inputs = {"query": query, "documents": list(documents)}
        return self._step(inputs, callbacks, during).invoke(inputs, {"callbacks": callbacks})

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None, *, during: During = None
    ) -> list[Document]:
        inputs = {"query": query, "documents": list(documents)}
        return await self._step(inputs, callbacks, during).ainvoke(inputs, {"callbacks": callbacks})

    def _step(self, inputs: dict[str, Any], callbacks: Callbacks, during: During) -> Step:
        metadata = ensure_config()["metadata"] | getattr(callbacks, "metadata", {})

        def rank() -> list[passages.Ranked]:
            question = self._read(inputs["query"], metadata.get("now"), during or metadata.get("during"))
            return passages.rank(self, question, as_passages(inputs["documents"]), self.top_n)

        return rerank_step(rank)
