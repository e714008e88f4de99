"""The searches that run in this process, and so take a filter through a `DeepSearch`."""

import asyncio
import copy
from collections.abc import Callable
from typing import Any

from langchain_core.documents import Document

from temps_rag.adapters.deep_search import DEPTH, title_of
from temps_rag.adapters.rewrite import Rewrite, package_and_class
from temps_rag.langchain.documents import identity
from temps_rag.langchain.private import Private

_STORES = {("langchain_core", "InMemoryVectorStore"), ("langchain_community", "FAISS")}
_FAISS_GPU_DEPTH = 2048


def is_in_memory(store: object) -> bool:
    return not _STORES.isdisjoint(package_and_class(store))


def filtered_store(store: Any, changes: Rewrite) -> Any:
    """A copy of an in-memory store whose similarity searches give only what passes the request's filter."""
    faiss = getattr(store, "index", None)
    total = faiss.ntotal if faiss else len(store.store)
    depth = max(min(total, _FAISS_GPU_DEPTH if type(faiss).__name__.startswith("Gpu") else DEPTH), 1)
    everything = {"k": depth, "fetch_k": depth}
    deep = changes.deep_search(total, lambda hit: hit[0].metadata, lambda hit: hit[0].page_content)

    def search(query: str, k: int, **kwargs: Any) -> list[Any]:
        if query not in deep:
            deep[query] = store.similarity_search_with_score(query, **kwargs | everything)
        return deep.best(query, changes.filter, k)

    async def asearch(query: str, k: int, **kwargs: Any) -> list[Any]:
        if query not in deep:
            deep[query] = await store.asimilarity_search_with_score(query, **kwargs | everything)
        return await asyncio.to_thread(deep.best, query, changes.filter, k)

    clone = copy.copy(store)  # Its other similarity searches call these two.
    vars(clone).update(similarity_search_with_score=search, asimilarity_search_with_score=asearch)
    return clone


def tokenizer_of(child: Any) -> Callable[[str], list[str]] | None:
    """How a BM25 or TF-IDF retriever splits a text into words. None for any other retriever."""
    vectorizer = getattr(child, "vectorizer", None)
    if hasattr(vectorizer, "build_analyzer"):
        return vectorizer.build_analyzer()  # type: ignore[union-attr]
    return None if vectorizer is None else getattr(child, "preprocess_func", None)


def rewrite_keyword_search(
    clone: Any, words: Callable[[str], list[str]], changes: Rewrite, *, inside: bool
) -> None:
    """Make a copy of a keyword retriever take the request's filter, and tell its hits from its padding."""
    own, deep = Private(clone).search, None
    if changes.filter and hasattr(clone, "docs"):
        deep = changes.deep_search(len(clone.docs), lambda hit: hit.metadata, lambda hit: hit.page_content)
        own = Private(clone.model_copy(update={"k": min(len(clone.docs), DEPTH)})).search

    def search(query: str, **arguments: Any) -> list[Document]:
        if deep is None:
            documents = own(query, **arguments)
        else:
            if query not in deep:
                deep[query] = own(query, **arguments)
            documents = deep.best(query, changes.filter, clone.k)
        asked = set(words(query))
        padding = {
            at: identity(each)
            for at, each in enumerate(documents)
            if asked.isdisjoint(words(each.page_content))
            and not changes.shares_a_word(query, f"{title_of(each.metadata)}\n{each.page_content}")
        }
        return changes.without_padding(documents, padding, inside)

    Private(clone).search = search
