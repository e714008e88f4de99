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
from temps_rag.intents import Question
from temps_rag.langchain.documents import SCORE, scored_copy
from temps_rag.langchain.retriever import read_call


class TemporalIndexRetriever(BaseRetriever, IndexOptions):
    """Searches a `TemporalIndex`, with vectors from a LangChain embeddings class.

    A call takes its own `k`, `now`, `during`, `show_dates` and `where`. Its `where` holds on top of the
    retriever's.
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
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        retriever, question, others = read_call(self, query, run_manager, **kwargs)
        vector = self.embeddings.embed_query(self.index._search_text(question))
        return retriever._documents(question, vector, **others)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        retriever, question, others = await asyncio.to_thread(read_call, self, query, run_manager, **kwargs)
        vector = await self.embeddings.aembed_query(self.index._search_text(question))
        return await asyncio.to_thread(retriever._documents, question, vector, **others)

    def _documents(self, question: Question, vector: Any, *, where: Where = None) -> list[Document]:
        return [
            scored_copy(
                Document(hit.text, id=hit.id, metadata=hit.metadata | {SCORE: hit.score}),
                self._shown(hit),
                hit,
            )
            for hit in self._search(question, vector, self.k, where)
        ]
