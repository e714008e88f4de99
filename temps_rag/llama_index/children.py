"""Copies of a child retriever that return more nodes, or only those of a period.

A LlamaIndex retriever takes no arguments with a call, so the settings change on a shallow copy.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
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
from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle

from temps_rag.adapters.rewrite import Rewrite
from temps_rag.llama_index.filters import restrict

_SIZES = "_similarity_top_k", "similarity_top_k", "_top_k", "top_k"
_EXPANDING = tuple(
    f"llama_index.core.indices.{kind}." for kind in ("document_summary", "knowledge_graph", "property_graph")
)

Search = Callable[[QueryBundle], list[NodeWithScore]]


@dataclass
class ChildRewrite(Rewrite):
    vouched: bool = False
    """The user says that the child applies `MetadataFilters` as given."""
    choose: Callable[[BaseRetriever, QueryBundle], list[NodeWithScore]] = field(kw_only=True)
    """A retriever's best nodes by topic and time, from a plan of its own."""

    def apply(self, original: BaseRetriever, *, inside: bool = False) -> BaseRetriever:
        """`inside` says that a fusion takes the results."""
        child: Any = copy.copy(original)
        if isinstance(child, TransformRetriever):
            child._query_transform = self.remembering(child._query_transform, "run")
            child._retriever = self.apply(child._retriever, inside=inside)
            return child
        if isinstance(child, AutoMergingRetriever) and self.widening:
            # A wide pool would merge into the roots. So time chooses the leaves, and they merge as ever.
            leaves, self.delegated = child._vector_retriever, True
            child._vector_retriever = _Searching(lambda query: self.choose(leaves, query))  # type: ignore[assignment]
            return child
        if isinstance(child, VectorIndexAutoRetriever):
            # Its LLM writes the filter and may set the count: widen the retriever that comes of that.
            def build(spec: Any) -> tuple[BaseRetriever, QueryBundle]:
                built, query = original._build_retriever_from_spec(spec)  # type: ignore[attr-defined]
                return self.apply(built), query

            vars(child)["_build_retriever_from_spec"] = build
            return child
        name = next((name for name in _SIZES if name in vars(child)), "")
        own = getattr(child, name, None)
        if not isinstance(own, int) or _expands_hits(child):
            return original
        size = max(own, self.size)
        setattr(child, name, size)
        if isinstance(child, QueryFusionRetriever) and self.widening:
            child = self.remembering(child, "_get_queries", "_aget_queries")
            child._retrievers = [self._member(member) for member in child._retrievers]
        elif isinstance(child, VectorIndexRetriever):
            own = self._vector(child, size) or own
        elif hasattr(child, "corpus_weight_mask"):
            child.similarity_top_k = min(size, len(child.corpus))  # BM25 raises if asked for more
            bm25 = child
            child = _Searching(lambda query: self._without_padding(bm25, query, inside))
        self.own_size = own
        return child

    def _member(self, member: BaseRetriever) -> BaseRetriever:
        """A retriever inside a fusion. One that cannot take the window would only repeat itself."""
        filtered = self.filtered
        member = self.apply(member, inside=True)
        return _Searching(lambda query: []) if self.window and self.filtered == filtered else member

    def _vector(self, child: VectorIndexRetriever, size: int) -> int | None:
        """Adjust a vector retriever. Returns the size of its hybrid search, if it sets one."""
        hybrid = child._hybrid_top_k
        if self.widening:
            child._sparse_top_k = child._sparse_top_k and max(child._sparse_top_k, size)
            child._hybrid_top_k = hybrid and max(hybrid, size)
            if prefetch := child._kwargs.get("mmr_prefetch_k"):
                child._kwargs = child._kwargs | {"mmr_prefetch_k": max(prefetch, size)}
        if self.window:
            self.filtered += restrict(child, self.window, vouched=self.vouched)
        return hybrid

    def _without_padding(self, bm25: Any, query: QueryBundle, inside: bool) -> list[NodeWithScore]:
        """BM25 fills its count with nodes that match nothing, and with those that its filter excludes."""
        nodes = bm25.retrieve(query)
        if bm25.corpus_weight_mask and not all(node.score for node in nodes):
            rows = zip(bm25.corpus, bm25.corpus_weight_mask, strict=True)
            allowed = {row["node_id"] for row, weight in rows if weight}
            nodes = [node for node in nodes if node.node_id in allowed]
        if not self.widening or self.question.only_time:
            return nodes
        padding = {
            node.node_id
            for node in nodes
            if node.get_score() <= 0
            and not self.shares_a_word(query.query_str, node.node.get_content(MetadataMode.EMBED))
        }
        if inside:  # another member may really find it, and a fusion would reward it
            return [node for node in nodes if node.node_id not in padding]
        self.padding |= padding
        return nodes


def _expands_hits(child: BaseRetriever) -> bool:
    """Whether its size counts documents, entities or other retrievers, each of which gives many nodes.

    Cutting the results to that size would lose most of them. A hit that is a query engine costs an LLM call.
    """
    objects = getattr(child, "object_map", {}).values()
    return any(isinstance(each, BaseQueryEngine | BaseRetriever) for each in objects) or any(
        kind.__module__.startswith(_EXPANDING) for kind in type(child).__mro__
    )


class _Searching(BaseRetriever):
    def __init__(self, search: Search) -> None:
        super().__init__()
        self._search = search

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return self._search(query_bundle)

    def retrieve(self, str_or_query_bundle: Any) -> list[NodeWithScore]:
        """With no events of its own: it only stands in for the retriever that it calls."""
        return self._retrieve(str_or_query_bundle)
