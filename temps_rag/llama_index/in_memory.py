"""The searches that run in this process, and so take a filter through a `DeepSearch`."""

import asyncio
import copy
import json
from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from llama_index.core.retrievers import VectorIndexRetriever
from llama_index.core.schema import BaseNode, MetadataMode, NodeWithScore, QueryBundle
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import SimpleVectorStore, VectorStoreQuery, VectorStoreQueryResult

from temps_rag.adapters.deep_search import DEPTH
from temps_rag.adapters.rewrite import Rewrite, package_and_class
from temps_rag.llama_index.private import NODE_CONTENT, Private

# The FAISS store keeps no metadata, so each of its hits costs a node built from the docstore.
# This is also the most that FAISS returns on a GPU.
_FAISS_DEPTH = 2048


def with_query(store: Any, query: Callable[..., VectorStoreQueryResult]) -> Any:
    """A copy of a vector store that answers by `query`."""

    async def aquery(*arguments: Any, **options: Any) -> VectorStoreQueryResult:
        return await asyncio.to_thread(query, *arguments, **options)

    clone = copy.copy(store)
    vars(clone).update(query=query, aquery=aquery)
    return clone


def is_in_memory(child: VectorIndexRetriever) -> bool:
    """Whether it is a plain similarity search, with its vectors and its nodes in this process."""
    own = Private(child)
    is_faiss = ("llama_index", "FaissVectorStore") in package_and_class(own.store)
    local = is_faiss or isinstance(own.store, SimpleVectorStore)
    return local and own.mode == "default" and isinstance(own.index.docstore, SimpleDocumentStore)


def filtered_store(child: VectorIndexRetriever, changes: Rewrite) -> Any:
    """A copy of the child's in-memory store that gives only what passes the request's filter."""
    store, index = Private(child).store, Private(child).index
    is_simple = isinstance(store, SimpleVectorStore)
    metadatas, node_ids = store.data.metadata_dict if is_simple else {}, index.index_struct.nodes_dict

    def node(hit: tuple[str, float]) -> BaseNode:
        return index.docstore.get_node(node_ids[hit[0]])

    deep = changes.deep_search(
        len(node_ids),
        lambda hit: metadatas.get(hit[0]) or node(hit).metadata,
        lambda hit: node(hit).get_content(),
    )

    def search(query: VectorStoreQuery, **kwargs: Any) -> VectorStoreQueryResult:
        if (text := query.query_str or "") not in deep:
            whole = store.query(
                replace(query, similarity_top_k=DEPTH if is_simple else _FAISS_DEPTH), **kwargs
            )
            deep[text] = [
                hit for hit in zip(whole.ids, whole.similarities, strict=True) if hit[0] in node_ids
            ]
        hits = deep.best(text, changes.filter, query.similarity_top_k)
        return VectorStoreQueryResult(ids=[id_ for id_, _ in hits], similarities=[score for _, score in hits])

    return with_query(store, search)


class KeywordSearch:
    """A `BM25Retriever`'s search that takes the request's filter, and tells its hits from its padding.

    BM25 fills its count with nodes that match nothing, and with those that its own filter excludes.
    """

    def __init__(self, retriever: Any, changes: Rewrite, *, inside: bool) -> None:
        self._retriever, self._changes, self._inside = retriever, changes, inside
        self._deep = None
        if changes.filter:
            self._deep = changes.deep_search(
                len(retriever.corpus),
                lambda hit: hit[0],
                lambda hit: json.loads(hit[0][NODE_CONTENT]).get("text", ""),
            )

    def __call__(self, query: QueryBundle) -> list[NodeWithScore]:
        retriever, text = copy.copy(self._retriever), query.query_str
        if self._deep is not None:
            retriever.bm25 = SimpleNamespace(
                retrieve=lambda tokens, **options: self._rows(text, tokens, options)
            )
        nodes = retriever.retrieve(query)
        if not all(node.score for node in nodes):
            excluded = self._excluded()
            nodes = [node for node in nodes if node.node_id not in excluded]
        padding: dict[int, Any] = {
            at: node.node_id
            for at, node in enumerate(nodes)
            if node.get_score() <= 0
            and not self._changes.shares_a_word(text, node.node.get_content(MetadataMode.EMBED))
        }
        return self._changes.without_padding(nodes, padding, self._inside)

    def _rows(self, text: str, tokens: Any, options: dict[str, Any]) -> tuple[list[Any], list[Any]]:
        """What `bm25s` answers, filtered before the retriever builds a node for each row, which is slow."""
        deep, corpus = self._deep, self._retriever.corpus
        assert deep is not None
        if text not in deep:
            [found], [scores] = self._retriever.bm25.retrieve(
                tokens, **options | {"k": min(len(corpus), DEPTH)}
            )
            rows, excluded = (
                (each if isinstance(each, dict) else corpus[each] for each in found),
                self._excluded(),
            )
            deep[text] = [hit for hit in zip(rows, scores, strict=True) if hit[0]["node_id"] not in excluded]
        hits = deep.best(text, self._changes.filter, options["k"])
        return [[row for row, _ in hits]], [[score for _, score in hits]]

    def _excluded(self) -> set[str]:
        if not (mask := self._retriever.corpus_weight_mask):
            return set()
        return {
            row["node_id"] for row, weight in zip(self._retriever.corpus, mask, strict=True) if not weight
        }
