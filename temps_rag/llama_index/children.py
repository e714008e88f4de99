"""Copies of a child retriever that return more nodes, or only those of a period.

A LlamaIndex retriever takes no arguments with a call, so the settings change on a shallow copy.
"""

import copy
from dataclasses import dataclass
from typing import Any

from llama_index.core.base.base_query_engine import BaseQueryEngine
from llama_index.core.retrievers import (
    AutoMergingRetriever,
    BaseRetriever,
    QueryFusionRetriever,
    TransformRetriever,
    VectorIndexRetriever,
)
from llama_index.core.schema import NodeWithScore, QueryBundle
from llama_index.core.vector_stores import (
    FilterCondition,
    FilterOperator,
    MetadataFilter,
    MetadataFilters,
    SimpleVectorStore,
)
from llama_index.core.vector_stores.utils import build_metadata_filter_fn

from temps_rag.adapters.pools import is_stock
from temps_rag.adapters.stamps import FIRST, LAST, Window

_TUNING = {"hnsw_ef_search", "ivfflat_probes", "mmr_prefetch_factor", "mmr_threshold", "search_params"}
"""`vector_store_kwargs` that are known to be no filter."""
_NESTING = {"ChromaVectorStore", "PGVectorStore", "QdrantVectorStore", "SimpleVectorStore"}
"""Stores that are tested to keep a user's OR or NOT filter beside ours."""
_SIZES = "_similarity_top_k", "similarity_top_k", "_top_k", "top_k"


@dataclass
class Rewrite:
    """One rewrite of a child, and what it found there."""

    size: int
    """The least number of nodes to ask for. A child that asks for more is left so."""
    keep_order: bool = False
    """Leave alone what would change the first results: the inputs of a fusion or a merge."""
    window: Window | None = None
    vouched: bool = False
    """The user says that the child applies `MetadataFilters` as given."""

    own_size: int | None = None
    """How many nodes the child was set to return. None if that is out of reach."""
    restricted: bool = False

    def apply(self, original: BaseRetriever) -> BaseRetriever:
        child: Any = copy.copy(original)
        if isinstance(child, TransformRetriever):
            child._retriever = self.apply(child._retriever)
            return child
        if isinstance(child, AutoMergingRetriever) and not self.keep_order:
            child._vector_retriever = self.apply(child._vector_retriever)  # type: ignore[assignment]
            return child
        name = next((name for name in _SIZES if name in vars(child)), "")
        own = getattr(child, name, None)
        if not isinstance(own, int) or _runs_engines(child):
            return original
        size = max(own, self.size)
        setattr(child, name, size)
        if isinstance(child, QueryFusionRetriever) and not self.keep_order:
            child._retrievers = [self.apply(member) for member in child._retrievers]
        elif isinstance(child, VectorIndexRetriever):
            own = self._vector(child, size) or own
        elif hasattr(child, "corpus_weight_mask") and size > own:
            # BM25 raises if asked for more nodes than it has, and pads with those that its filter excludes.
            child.similarity_top_k = min(size, len(child.corpus))
            child = _WithoutPadding(child) if child.corpus_weight_mask else child
        self.own_size = own
        return child

    def _vector(self, child: VectorIndexRetriever, size: int) -> int | None:
        """Adjust a vector retriever. Returns the size of its hybrid search, if it sets one."""
        hybrid = child._hybrid_top_k
        if not self.keep_order:
            child._sparse_top_k = child._sparse_top_k and max(child._sparse_top_k, size)
            child._hybrid_top_k = hybrid and max(hybrid, size)
        if self.window and _takes_filters(child) and (self.vouched or _is_known(child)):
            _restrict(child, self.window)
            self.restricted = True
        return hybrid


def _runs_engines(child: BaseRetriever) -> bool:
    """Whether a hit can be a query engine. Every further hit would then cost an LLM call."""
    return any(isinstance(each, BaseQueryEngine) for each in getattr(child, "object_map", {}).values())


def _is_known(child: VectorIndexRetriever) -> bool:
    store = child._vector_store
    return is_stock(child, store) and (_is_flat(child._filters) or type(store).__name__ in _NESTING)


def _is_flat(own: MetadataFilters | None) -> bool:
    """Whether our conditions can stand in one list with the user's."""
    return own is None or not own.filters or own.condition in (None, FilterCondition.AND)


def _takes_filters(child: VectorIndexRetriever) -> bool:
    """Whether adding `MetadataFilters` is safe: in some stores they replace any other restriction."""
    if isinstance(child._vector_store, SimpleVectorStore):
        return True
    some_nodes = child._node_ids and len(child._node_ids) != len(child._index.index_struct.nodes_dict)
    return not (some_nodes or child._doc_ids or child._kwargs.keys() - _TUNING)


def _restrict(child: VectorIndexRetriever, window: Window) -> None:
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


class _WithoutPadding(BaseRetriever):
    def __init__(self, child: BaseRetriever) -> None:
        super().__init__()
        self._child = child

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return [node for node in self._child.retrieve(query_bundle) if node.score]
