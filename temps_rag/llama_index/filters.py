"""The time filter on a vector retriever, joined to the user's filter."""

from typing import Any

from llama_index.core.retrievers import VectorIndexRetriever
from llama_index.core.vector_stores import (
    FilterCondition,
    FilterOperator,
    MetadataFilter,
    MetadataFilters,
    SimpleVectorStore,
)
from llama_index.core.vector_stores.utils import build_metadata_filter_fn

from temps_rag.adapters.rewrite import Window, is_stock
from temps_rag.documents.stamps import FIRST, LAST

_TUNING = {
    *("hnsw_ef_search", "ivfflat_probes", "mmr_prefetch_factor", "mmr_prefetch_k", "mmr_threshold"),
    "search_params",
}
"""`vector_store_kwargs` that are known to be no filter."""
_NESTING = {
    *("AzureAISearchVectorStore", "ChromaVectorStore", "PGVectorStore", "QdrantVectorStore"),
    "SimpleVectorStore",
}
"""Stores that are tested to keep a user's OR or NOT filter beside ours."""


def restrict(child: VectorIndexRetriever, window: Window, *, vouched: bool) -> bool:
    """Add the window to `child`, which is a copy, if that cannot replace a filter of the user's.

    With `vouched`, the user says that the child applies `MetadataFilters` as they are given.
    """
    store = child._vector_store
    if not (vouched or is_stock(child, store)):
        return False
    if any(kind.__name__ == "ElasticsearchStore" for kind in type(store).__mro__):
        return _add_to_es_filter(child, window)
    if not (
        _takes_filters(child) and (vouched or _is_flat(child._filters) or type(store).__name__ in _NESTING)
    ):
        return False
    _add_to_filters(child, window)
    return True


def _is_flat(own: MetadataFilters | None) -> bool:
    """Whether our conditions can stand in one list with the user's."""
    return own is None or not own.filters or own.condition in (None, FilterCondition.AND)


def _takes_filters(child: VectorIndexRetriever) -> bool:
    """Whether adding `MetadataFilters` is safe: in some stores they replace any other restriction."""
    if isinstance(child._vector_store, SimpleVectorStore):
        return True
    some_nodes = child._node_ids and len(child._node_ids) != len(child._index.index_struct.nodes_dict)
    return not (some_nodes or child._doc_ids or child._kwargs.keys() - _TUNING)


def _add_to_filters(child: VectorIndexRetriever, window: Window) -> None:
    overlap: list[Any] = [
        MetadataFilter(key=FIRST, operator=FilterOperator.LTE, value=window.last),
        MetadataFilter(key=LAST, operator=FilterOperator.GTE, value=window.first),
    ]
    own, store = child._filters, child._vector_store
    if own is None:
        child._filters = MetadataFilters(filters=overlap)
    elif _is_flat(own):
        child._filters = MetadataFilters(filters=[*own.filters, *overlap])
    elif isinstance(store, SimpleVectorStore):  # it refuses nested filters, so the time goes in as ids
        metadata = store.data.metadata_dict
        fits = build_metadata_filter_fn(lambda id_: metadata.get(id_, {}), MetadataFilters(filters=overlap))
        child._node_ids = list(filter(fits, list(metadata) if child._node_ids is None else child._node_ids))
    else:
        child._filters = MetadataFilters(filters=[own, *overlap])


def _add_to_es_filter(child: VectorIndexRetriever, window: Window) -> bool:
    """This store's `MetadataFilters` have no ranges, and replace its `es_filter`. So all goes in there."""
    from llama_index.vector_stores.elasticsearch.base import _to_elasticsearch_filter

    if child._kwargs.keys() - {"es_filter"}:
        return False
    own = child._kwargs.get("es_filter") or []
    if child._filters and child._filters.filters:
        own = _to_elasticsearch_filter(child._filters)
    child._filters = None
    child._kwargs = {"es_filter": [*(own if isinstance(own, list) else [own]), *window.for_elasticsearch()]}
    return True
