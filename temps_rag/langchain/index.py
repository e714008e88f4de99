"""`TemporalIndex` as a LangChain retriever."""

import asyncio
from collections.abc import Sequence
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.retrievers import BaseRetriever
from pydantic import ConfigDict, PositiveInt

from temps_rag.adapters.index import IndexOptions, Where
from temps_rag.adapters.options import Clock
from temps_rag.clock import Now
from temps_rag.langchain.reranker import REASON, SCORE
from temps_rag.langchain.retriever import call_options


class TemporalIndexRetriever(BaseRetriever, IndexOptions):
    """Searches a `TemporalIndex`, with vectors from a LangChain embeddings class.

    A call takes its own `k`, `now` and `where`. Its `where` holds on top of the retriever's.
    """

    model_config = ConfigDict(extra="forbid")

    embeddings: Embeddings
    k: PositiveInt = 4
    """How many documents to return."""

    def add_documents(self, documents: Sequence[Document]) -> list[str]:
        """Embed documents and add them to the index. Returns their ids."""
        documents = list(documents)
        texts = [document.page_content for document in documents]
        metadatas = [document.metadata for document in documents]
        return self.index.add(
            texts,
            self.embeddings.embed_documents(texts),
            ids=[document.id for document in documents],
            dates=self._dates(metadatas),
            metadatas=metadatas,
        )

    def _get_relevant_documents(
        self,
        query: str,
        *,
        run_manager: CallbackManagerForRetrieverRun,
        k: int | None = None,
        now: Clock = None,
        where: Where = None,
    ) -> list[Document]:
        k, now = call_options(self, run_manager, k, now)
        vector = self.embeddings.embed_query(self.index.search_text(query, now=now))
        return self._documents(query, vector, k, now, where)

    async def _aget_relevant_documents(
        self,
        query: str,
        *,
        run_manager: AsyncCallbackManagerForRetrieverRun,
        k: int | None = None,
        now: Clock = None,
        where: Where = None,
    ) -> list[Document]:
        k, now = call_options(self, run_manager, k, now)
        vector = await self.embeddings.aembed_query(self.index.search_text(query, now=now))
        return await asyncio.to_thread(self._documents, query, vector, k, now, where)

    def _documents(self, query: str, vector: Any, k: int | None, now: Now, where: Where) -> list[Document]:
        documents = []
        for hit in self._search(query, vector, k or self.k, now, where):
            reason = {} if hit.temporal is None else {REASON: hit.reason}
            metadata = hit.metadata | {SCORE: float(hit.score)} | reason
            documents.append(Document(hit.text, id=hit.id, metadata=metadata))
        return documents
