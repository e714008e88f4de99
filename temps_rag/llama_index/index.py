"""`TemporalIndex` as a LlamaIndex retriever."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from llama_index.core import Settings
from llama_index.core.base.embeddings.base import BaseEmbedding
from llama_index.core.callbacks import CallbackManager
from llama_index.core.indices.utils import embed_nodes
from llama_index.core.schema import BaseNode, MetadataMode, NodeWithScore, QueryBundle, QueryType, TextNode
from llama_index.core.vector_stores.utils import metadata_dict_to_node, node_to_metadata_dict
from pydantic import PositiveInt

from temps_rag.adapters.index import POOL_SIZE, IndexOptions, Where
from temps_rag.adapters.options import Clock, During
from temps_rag.intents import Question
from temps_rag.llama_index.private import NODE_CONTENT
from temps_rag.llama_index.reranker import as_bundle, with_text
from temps_rag.llama_index.retriever import ClockedRetriever

if TYPE_CHECKING:
    from temps_rag.index import Hit, TemporalIndex


class _Options(IndexOptions, title="TemporalIndexRetriever"):
    top_k: PositiveInt


class TemporalIndexRetriever(ClockedRetriever):
    """Searches a `TemporalIndex`, with vectors from a LlamaIndex embedding class.

    Args:
        index: The `TemporalIndex`. Its ranker says how passages are read and scored.
        embed_model: By default, `Settings.embed_model`.
        top_k: How many nodes to return.
        pool_size: How many candidates a search takes by similarity, and again by time.
        where: A test on a node's metadata, such as its tenant, that every result passes.
        date_key: Where an inserted node's date is in its metadata.
        now: The clock, as for `TemporalReranker`.
        during: A window that overrides the question's own time.
        show_dates: Whether each result's text starts with its date, and has its relative words resolved.
        strict: Whether to leave out what clashes with the asked time.
        prefer_current: Whether a question with no time asks for what still holds.
        version_key: The metadata key whose value the versions of one document share.
        half_life: For a question with no time, the age in days at which a score is halved.
    """

    _options: _Options
    _options_type = _Options

    def __init__(
        self,
        index: "TemporalIndex",
        embed_model: BaseEmbedding | None = None,
        *,
        top_k: int = 2,
        pool_size: int = POOL_SIZE,
        where: Where = None,
        date_key: Any = None,
        now: Clock = None,
        during: During = None,
        show_dates: bool = False,
        strict: bool = False,
        prefer_current: bool = False,
        callback_manager: CallbackManager | None = None,
        version_key: str | None = None,
        half_life: float | None = None,
    ) -> None:
        self._options = _Options(
            index=index,
            top_k=top_k,
            pool_size=pool_size,
            where=where,
            date_key=date_key,
            now=now,
            during=during,
            show_dates=show_dates,
            strict=strict,
            prefer_current=prefer_current,
            version_key=version_key,
            half_life=half_life,
        )
        self._embed_model = embed_model or Settings.embed_model
        super().__init__(callback_manager or Settings.callback_manager)

    def insert_nodes(self, nodes: Sequence[BaseNode]) -> list[str]:
        """Add nodes to the index, embedding those that have no vector. Returns their ids."""
        vectors = embed_nodes(nodes, self._embed_model)
        return self._options.index.add(
            [node.get_content(MetadataMode.NONE) for node in nodes],
            [vectors[node.node_id] for node in nodes],
            ids=[node.node_id for node in nodes],
            dates=self._options._dates([node.metadata for node in nodes]),
            metadatas=[_stored(node) for node in nodes],
        )

    def explain(self, query: QueryType) -> "list[tuple[NodeWithScore, Hit]]":
        """What `retrieve` returns, each node beside its score's parts, its fit and its reason."""
        bundle = as_bundle(query)
        question = self._options._read(bundle.query_str)
        texts = self._to_embed(bundle, question)
        return self._nodes(
            question, bundle.embedding or self._embed_model.get_agg_embedding_from_queries(texts)
        )

    async def _aexplain(self, query: QueryBundle) -> "list[tuple[NodeWithScore, Hit]]":
        question = await asyncio.to_thread(self._options._read, query.query_str)
        texts = self._to_embed(query, question)
        vector = query.embedding or await self._embed_model.aget_agg_embedding_from_queries(texts)
        return await asyncio.to_thread(self._nodes, question, vector)

    def _to_embed(self, query: QueryBundle, question: Question) -> list[str]:
        return query.custom_embedding_strs or [self._options.index._search_text(question)]

    def _nodes(self, question: Question, vector: list[float]) -> "list[tuple[NodeWithScore, Hit]]":
        options = self._options
        return [
            (NodeWithScore(node=with_text(_node(hit), options._shown(hit)), score=hit.score), hit)
            for hit in options._search(question, vector, options.top_k)
        ]


def _stored(node: BaseNode) -> dict[str, Any]:
    """LlamaIndex writes its own `doc_id`, `document_id` and `ref_doc_id`, but `where` must see the user's."""
    return (
        node_to_metadata_dict(node, remove_text=True)
        | node.model_dump(mode="json", include={"metadata"})["metadata"]
    )


def _node(hit: "Hit") -> BaseNode:
    if NODE_CONTENT in hit.metadata:
        return metadata_dict_to_node(hit.metadata, hit.text)
    return TextNode(id_=hit.id, text=hit.text, metadata=hit.metadata)
