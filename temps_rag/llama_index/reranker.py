"""Nodes in, nodes out, ranked by time."""

from typing import Any, Self

from llama_index.core.callbacks import CallbackManager, CBEventType, EventPayload
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.events.rerank import ReRankEndEvent, ReRankStartEvent
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle, QueryType
from pydantic import BaseModel, ConfigDict, PositiveInt

from temps_rag.adapters.options import Clock, RankingOptions, checked_clock, request_time
from temps_rag.clock import Now
from temps_rag.ranker import RankedPassage

dispatcher = get_dispatcher(__name__)

Explained = list[tuple[NodeWithScore, RankedPassage]]


def as_bundle(query: QueryType) -> QueryBundle:
    return QueryBundle(query) if isinstance(query, str) else query


def rerank(
    options: RankingOptions,
    callback_manager: CallbackManager,
    nodes: list[NodeWithScore],
    query: QueryBundle,
    now: Now,
    top_n: int | None,
) -> Explained:
    """New `NodeWithScore`s for the same nodes, best first, reported to callbacks and instrumentation."""
    if not nodes:
        return []
    top_n, name = top_n or len(nodes), f"temps-rag/{options.scorer}"
    dispatcher.event(ReRankStartEvent(query=query, nodes=nodes, top_n=top_n, model_name=name))
    payload: dict[str, Any] = {
        EventPayload.NODES: nodes,
        EventPayload.MODEL_NAME: name,
        EventPayload.QUERY_STR: query.query_str,
        EventPayload.TOP_K: top_n,
    }
    with callback_manager.event(CBEventType.RERANKING, payload=payload) as event:
        results = options._rank(
            query.query_str,
            [node.node.get_content(MetadataMode.NONE) for node in nodes],
            [node.node.metadata for node in nodes],
            scores=[node.score for node in nodes],
            now=now,
            top_n=top_n,
        )
        ranked = [_rescored(nodes[result.index], result) for result in results]
        event.on_end(payload={EventPayload.NODES: ranked})
    dispatcher.event(ReRankEndEvent(nodes=ranked))
    return list(zip(ranked, results, strict=True))


def _rescored(node: NodeWithScore, result: RankedPassage) -> NodeWithScore:
    return NodeWithScore(node=node.node, score=node.score if result.temporal is None else result.score)


class TemporalReranker(BaseNodePostprocessor, RankingOptions):
    """Reorders nodes, given best first, by how well they fit the time that the question asks about.

    Scores stay on the retriever's scale. Nodes and their metadata are not touched.
    """

    model_config = ConfigDict(extra="forbid")

    top_n: PositiveInt | None = None
    """How many nodes to keep. None keeps all."""

    @classmethod
    def class_name(cls) -> str:
        return "TemporalReranker"

    def with_now(self, now: Clock) -> Self:
        """A cheap copy with another clock, for one request."""
        return self.model_copy(update={"now": checked_clock(now)})

    def explain(self, nodes: list[NodeWithScore], query: QueryType) -> Explained:
        """What `postprocess_nodes` returns, each node beside its score's parts and its reason."""
        return rerank(
            self, self.callback_manager, nodes, as_bundle(query), request_time(self.now), self.top_n
        )

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        if query_bundle is None:
            raise ValueError("TemporalReranker needs the question: pass query_str or query_bundle.")
        return [node for node, _ in self.explain(nodes, query_bundle)]

    def __getstate__(self) -> dict[str, Any]:
        # The inherited one deletes what it cannot pickle, such as a lambda clock, from this very object.
        return BaseModel.__getstate__(self.model_copy(update={"callback_manager": CallbackManager()}))
