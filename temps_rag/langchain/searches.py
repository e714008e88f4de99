"""The search arguments that make a vector store return more documents.

`k` is not enough where another number caps the answer.
"""

import dataclasses
import inspect
from functools import partial
from typing import Any

from temps_rag.langchain.filters import SearchKwargs

DEFAULT_K = 4
_MMR_FETCH_K = 20
# Elasticsearch refuses more.
_MOST_CANDIDATES = 10_000


def own_size(store: Any, search: SearchKwargs) -> int:
    """How many documents the store returns for these arguments."""
    sizes = search.get("k"), _default(store, "k"), getattr(_settings(store), "k", None)
    return next((size for size in sizes if isinstance(size, int)), DEFAULT_K)


def lifted_caps(store: Any, search: SearchKwargs, size: int, *, mmr: bool, reorder: bool) -> SearchKwargs:
    """What to set beside `k=size`. Unless `reorder`, only what leaves the first results as they were."""
    changes: SearchKwargs = {}
    if mmr:
        if reorder:
            changes["fetch_k"] = max(search.get("fetch_k") or _MMR_FETCH_K, size)
    elif isinstance(fetch_k := search.get("fetch_k", _default(store, "fetch_k")), int):
        # FAISS filters so many candidates, so keep the user's share of candidates to results.
        scaled = fetch_k * size // max(own_size(store, search), 1)
        changes["fetch_k"] = max(min(scaled, _MOST_CANDIDATES), fetch_k, size)
        if type(store).__module__.startswith("langchain_elasticsearch"):
            changes["custom_query"] = partial(
                _with_candidates, changes["fetch_k"], search.get("custom_query")
            )
    hybrid = search.get("hybrid_search_config", getattr(_settings(store), "hybrid_search_config", None))
    if hybrid and reorder:
        changes["hybrid_search_config"] = dataclasses.replace(
            hybrid,
            primary_top_k=max(hybrid.primary_top_k, size),
            secondary_top_k=max(hybrid.secondary_top_k, size),
            fusion_function_parameters=dict(hybrid.fusion_function_parameters),  # the store writes to it
        )
    return changes


def _with_candidates(count: int, own: Any, body: dict[str, Any], query: str | None) -> dict[str, Any]:
    """Elasticsearch's search with a score threshold ignores `fetch_k`, and fails above 50 results."""
    if "knn" in body:
        body = body | {"knn": body["knn"] | {"num_candidates": count}}
    return own(body, query) if own else body


def _default(store: Any, name: str) -> object:
    method = getattr(store, "similarity_search", None)
    parameter = method and inspect.signature(method).parameters.get(name)
    return parameter.default if parameter else None


def _settings(store: Any) -> Any:
    """`PGVectorStore` keeps its settings in the async store that it wraps."""
    return getattr(store, "_PGVectorStore__vs", store)
