"""Copies of a child retriever that return more nodes, or only those of a period.

A LlamaIndex retriever takes no arguments with a call, so the settings change on a shallow copy.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from llama_index.core.base.base_query_engine import BaseQueryEngine
from llama_index.core.retrievers import (
    AutoMergingRetriever,
    BaseRetriever,
    QueryFusionRetriever,
    TransformRetriever,
    VectorIndexAutoRetriever,
    VectorIndexRetriever,
)
from llama_index.core.schema import NodeWithScore, QueryBundle

from temps_rag.adapters.filters import MOST_SEMANTIC_RESULTS, wider_elasticsearch_query
from temps_rag.adapters.rewrite import Rewrite
from temps_rag.llama_index.filters import is_store, restrict
from temps_rag.llama_index.in_memory import KeywordSearch
from temps_rag.llama_index.private import SIZES, Private

_EXPANDING = tuple(
    f"llama_index.core.indices.{kind}." for kind in ("document_summary", "knowledge_graph", "property_graph")
)


@dataclass
class ChildRewrite(Rewrite):
    choose: Callable[[BaseRetriever, QueryBundle], list[NodeWithScore]] = field(kw_only=True)
    """A retriever's best nodes by topic and time, from a plan of its own."""

    def apply(self, original: BaseRetriever, *, inside: bool = False) -> BaseRetriever:
        """`inside` says that a fusion takes the results."""
        child: Any = copy.copy(original)
        own = Private(child)
        if isinstance(child, TransformRetriever):
            own.transform = self.remembering(own.transform, "run")
            own.inner = self.apply(own.inner, inside=inside)
            return child
        if isinstance(child, AutoMergingRetriever) and self.widening:
            # A wide pool would merge into the roots. So time chooses the leaves, and they merge as ever.
            own.leaves, self.delegated = _FunctionRetriever(partial(self.choose, own.leaves)), True
            return child
        if isinstance(child, VectorIndexAutoRetriever):
            # Its LLM writes the filter and may set the count: widen the retriever that comes of that.
            def build(spec: Any) -> tuple[BaseRetriever, QueryBundle]:
                built, query = Private(original).build_retriever(spec)
                self.grown = True
                return self.apply(built), query

            own.build_retriever = build
            return child
        name = next((name for name in SIZES if name in vars(child)), "")
        own_size = getattr(child, name, None)
        if not isinstance(own_size, int) or _expands_hits(child):
            return original
        setattr(child, name, size := self.wider(own_size, _most_results(child)))
        if isinstance(child, QueryFusionRetriever) and self.widening:
            own.write_queries, own.awrite_queries = (
                self.once(own.write_queries),
                self.once(own.awrite_queries),
            )
            nothing: BaseRetriever = _FunctionRetriever(lambda query: [])
            own.members = [
                self.as_member(partial(self.apply, each, inside=True), nothing) for each in own.members
            ]
        elif isinstance(child, VectorIndexRetriever):
            own_size = own.hybrid_top_k or own_size
            self._lift_caps(own, size)
            if self.filter:
                restrict(child, self)
        elif _is_bm25(child):
            child = _FunctionRetriever(KeywordSearch(child, self, inside=inside))
        self.own_size = own_size
        return child

    def _lift_caps(self, own: Private, size: int) -> None:
        """Raise the other numbers that limit a vector retriever's answer."""
        changes = {}
        if self.widening:
            own.sparse_top_k = own.sparse_top_k and max(own.sparse_top_k, size)
            own.hybrid_top_k = own.hybrid_top_k and max(own.hybrid_top_k, size)
            if prefetch := own.store_kwargs.get("mmr_prefetch_k"):
                changes["mmr_prefetch_k"] = max(prefetch, size)
        if is_store(own.store, "ElasticsearchStore"):
            theirs = own.store_kwargs.get("custom_query")
            changes["custom_query"] = partial(wider_elasticsearch_query, size, size, theirs)
        own.store_kwargs = own.store_kwargs | changes


def _is_bm25(child: BaseRetriever) -> bool:
    return hasattr(child, "corpus_weight_mask")


def _most_results(child: Any) -> int | None:
    if _is_bm25(child):
        return len(child.corpus)  # It raises if asked for more.
    is_semantic = isinstance(child, VectorIndexRetriever) and Private(child).mode == "semantic_hybrid"
    return MOST_SEMANTIC_RESULTS if is_semantic else None


def _expands_hits(child: BaseRetriever) -> bool:
    """Whether its size counts documents, entities or other retrievers, each of which gives many nodes.

    Cutting the results to that size would lose most of them. A hit that is a query engine costs an LLM call.
    """
    objects = getattr(child, "object_map", {}).values()
    return any(isinstance(each, BaseQueryEngine | BaseRetriever) for each in objects) or any(
        kind.__module__.startswith(_EXPANDING) for kind in type(child).__mro__
    )


class _FunctionRetriever(BaseRetriever):
    def __init__(self, search: Callable[[QueryBundle], list[NodeWithScore]]) -> None:
        super().__init__()
        self._search = search

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return self._search(query_bundle)

    def retrieve(self, str_or_query_bundle: Any) -> list[NodeWithScore]:
        """With no events of its own: it only stands in for the retriever that it calls."""
        return self._retrieve(str_or_query_bundle)
