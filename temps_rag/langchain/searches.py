"""The search arguments that make a vector store return more documents.

`k` is not enough where another number caps the answer.
"""

import dataclasses
import inspect
from functools import partial
from typing import Any

from temps_rag.adapters.filters import MOST_CANDIDATES, MOST_SEMANTIC_RESULTS, wider_elasticsearch_query
from temps_rag.adapters.rewrite import package_and_class
from temps_rag.langchain.filters import SearchKwargs
from temps_rag.langchain.private import Private

DEFAULT_K = 4
_MMR_FETCH_K = 20


def most_results(child: Any) -> int | None:
    """The most that its store can be asked for, where that is known to be few."""
    search_types = (
        getattr(child, "search_type", ""),
        getattr(getattr(child, "vectorstore", None), "search_type", ""),
    )
    # With a score threshold, Azure's retriever leaves the kind of search to its store.
    search_type = search_types[1] if search_types[0] == "similarity_score_threshold" else search_types[0]
    return MOST_SEMANTIC_RESULTS if str(search_type).startswith("semantic_hybrid") else None


def own_size(store: Any, search: SearchKwargs) -> int:
    """How many documents the store returns for these arguments."""
    sizes = search.get("k"), _default(store, "k"), getattr(_settings(store), "k", None)
    return next((size for size in sizes if isinstance(size, int)), DEFAULT_K)


def lifted_caps(store: Any, search: SearchKwargs, size: int, *, mmr: bool, reorder: bool) -> SearchKwargs:
    """What to set beside `k=size`. Unless `reorder`, only what leaves the first results as they were."""
    changes: SearchKwargs = {}
    classes = package_and_class(store)
    if mmr:
        if reorder:
            changes["fetch_k"] = max(search.get("fetch_k") or _MMR_FETCH_K, size)
    elif ("langchain_milvus", "Milvus") in classes:
        if len(store.vector_fields) > 1:  # A hybrid search fuses so many hits from each field.
            changes["fetch_k"] = max(search.get("fetch_k") or DEFAULT_K, size)
    elif isinstance(fetch_k := search.get("fetch_k", _default(store, "fetch_k")), int):
        # FAISS filters so many candidates, so keep the user's share of candidates to results.
        scaled = fetch_k * size // max(own_size(store, search), 1)
        changes["fetch_k"] = max(min(scaled, MOST_CANDIDATES), fetch_k, size)
    if "fetch_k" in changes and any(package == "langchain_elasticsearch" for package, _ in classes):
        # Its search with a score threshold ignores `fetch_k`, and its hybrid search has a window of its own.
        sizes = changes["fetch_k"] if mmr else size, changes["fetch_k"]
        changes["custom_query"] = partial(wider_elasticsearch_query, *sizes, search.get("custom_query"))
    hybrid = search.get("hybrid_search_config", getattr(_settings(store), "hybrid_search_config", None))
    if hybrid and reorder:
        changes["hybrid_search_config"] = dataclasses.replace(
            hybrid,
            primary_top_k=max(hybrid.primary_top_k, size),
            secondary_top_k=max(hybrid.secondary_top_k, size),
            fusion_function_parameters=dict(hybrid.fusion_function_parameters),  # the store writes to it
        )
    return changes


def _default(store: Any, name: str) -> object:
    method = getattr(store, "similarity_search", None)
    parameter = method and inspect.signature(method).parameters.get(name)
    return parameter.default if parameter else None


def _settings(store: Any) -> Any:
    """`PGVectorStore` keeps its settings in the async store that it wraps."""
    return (
        Private(store).async_store
        if ("langchain_postgres", "PGVectorStore") in package_and_class(store)
        else store
    )
