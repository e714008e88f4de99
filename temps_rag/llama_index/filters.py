"""The time filter on a vector retriever, joined to the user's filter."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from llama_index.core.retrievers import VectorIndexRetriever
from llama_index.core.vector_stores import (
    FilterCondition,
    FilterOperator,
    MetadataFilter,
    MetadataFilters,
    SimpleVectorStore,
    VectorStoreQueryResult,
)

from temps_rag.adapters.filters import Condition, for_elasticsearch
from temps_rag.adapters.rewrite import Rewrite, package_and_class
from temps_rag.documents.stamps import FIRST, LAST
from temps_rag.llama_index.in_memory import filtered_store, is_in_memory, with_query
from temps_rag.llama_index.private import Private, to_elasticsearch_filter

_OPERATORS = {"lte": FilterOperator.LTE, "gte": FilterOperator.GTE, "in": FilterOperator.IN}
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
_QUOTING = "ChromaVectorStore", "ElasticsearchStore", "MongoDBAtlasVectorSearch", "QdrantVectorStore"
"""Stores that send a filter as data. Some others paste its values into a query's text as they are."""
_NOT_IN_SCHEMA = (
    f"Redis ignores a filter on keys that are not in its index's schema, so it is not filtered by time. "
    f"Add {FIRST} and {LAST} to the schema as numeric fields, or pass time_filter=False."
)


def is_store(store: object, name: str) -> bool:
    return ("llama_index", name) in package_and_class(store)


def restrict(child: VectorIndexRetriever, changes: Rewrite) -> None:
    """Add the request's filter to `child`, which is a copy, if that cannot replace a filter of the user's."""
    own, conditions = Private(child), changes.conditions()
    if not changes.trusts(child, own.store):
        return
    if is_in_memory(child):
        own.store = filtered_store(child, changes)
        return
    if is_store(own.store, "RedisVectorStore"):
        conditions = [each for each in conditions if each.key in own.store.schema.fields]
        if changes.stamped and not {FIRST, LAST} <= {each.key for each in conditions}:
            changes.obstacle = _NOT_IN_SCHEMA
            return
    if type(own.store).__name__ not in _QUOTING:
        conditions = [each for each in conditions if not _has_quotes(each)]
    if not conditions:
        return
    if is_store(own.store, "ElasticsearchStore"):
        if own.store_kwargs.keys() - {"es_filter", "custom_query"}:
            return
        _add_to_es_filter(own, conditions)
    elif _takes_filters(own, insisting=bool(changes.options.time_filter)):
        _add_to_filters(own, conditions)
    else:
        return
    if is_store(own.store, "LanceDBVectorStore"):
        own.store = with_query(own.store, partial(_query_lancedb, own.store))
    changes.took_conditions()


def _has_quotes(condition: Condition) -> bool:
    return condition.operator == "in" and any(set(str(each)) & set("'\"\\") for each in condition.value)


def _is_flat(filters: MetadataFilters | None) -> bool:
    """Whether our conditions can stand in one list with the user's."""
    return filters is None or not filters.filters or filters.condition in (None, FilterCondition.AND)


def _takes_filters(own: Private, *, insisting: bool) -> bool:
    """Whether adding `MetadataFilters` is safe: in some stores they replace any other restriction."""
    if not (insisting or _is_flat(own.filters) or type(own.store).__name__ in _NESTING):
        return False
    if isinstance(own.store, SimpleVectorStore):
        return True
    some_nodes = own.node_ids and len(own.node_ids) != len(own.index.index_struct.nodes_dict)
    return not (some_nodes or own.doc_ids or own.store_kwargs.keys() - _TUNING)


def _add_to_filters(own: Private, conditions: Sequence[Condition]) -> None:
    ours = [MetadataFilter(key=key, operator=_OPERATORS[how], value=value) for key, how, value in conditions]
    if _is_flat(own.filters):
        own.filters = MetadataFilters(filters=[*(own.filters.filters if own.filters else []), *ours])
    elif isinstance(own.store, SimpleVectorStore):  # It refuses nested filters, so ours goes in as ids.
        metadatas = own.store.data.metadata_dict
        ids = list(metadatas) if own.node_ids is None else own.node_ids
        own.node_ids = [id_ for id_ in ids if all(each.holds(metadatas.get(id_, {})) for each in conditions)]
    else:
        own.filters = MetadataFilters(filters=[own.filters, *ours])


def _add_to_es_filter(own: Private, conditions: Sequence[Condition]) -> None:
    """This store's `MetadataFilters` have no ranges, and replace its `es_filter`. So all goes in there."""
    theirs = own.store_kwargs.get("es_filter")
    if own.filters and own.filters.filters:
        theirs = to_elasticsearch_filter(own.filters)
    own.filters, own.store_kwargs = (
        None,
        own.store_kwargs | {"es_filter": for_elasticsearch(conditions, theirs)},
    )


def _query_lancedb(store: Any, query: Any, **kwargs: Any) -> VectorStoreQueryResult:
    """It raises a bare `Warning` where it finds nothing, and many a window is empty."""
    try:
        return store.query(query, **kwargs)
    except Warning as warning:
        if type(warning) is not Warning:
            raise
        return VectorStoreQueryResult(nodes=[], similarities=[], ids=[])
