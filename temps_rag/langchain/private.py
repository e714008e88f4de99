"""Every private name of LangChain's that we use, apart from the methods that our own retrievers override."""

from typing import Any

from langchain_core.retrievers import BaseRetriever

from temps_rag.adapters.private import PrivateName, PrivateView


class Private(PrivateView):
    search = PrivateName("_get_relevant_documents")  # any retriever
    prepare_query = PrivateName("_prepare_query")  # SelfQueryRetriever
    async_store = PrivateName("_PGVectorStore__vs")  # PGVectorStore, whose settings are there


def has_own_async(retriever: Any) -> bool:
    """If not, it inherits a method that takes no arguments beside the query."""
    return type(retriever)._aget_relevant_documents is not BaseRetriever._aget_relevant_documents
