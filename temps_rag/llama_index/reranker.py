"""Nodes in, nodes out, ranked by time."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from llama_index.core.callbacks import CallbackManager, CBEventType, EventPayload
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.events.rerank import ReRankEndEvent, ReRankStartEvent
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import BaseNode, MetadataMode, NodeWithScore, QueryBundle, QueryType
from pydantic import ConfigDict, PositiveInt

from temps_rag.adapters import passages
from temps_rag.adapters.options import Clock, RankingOptions
from temps_rag.adapters.passages import Ranked, Retrieved
from temps_rag.ranker import RankedPassage

dispatcher = get_dispatcher(__name__)

Explained = list[tuple[NodeWithScore, RankedPassage]]


def as_bundle(query: QueryType) -> QueryBundle:
    return QueryBundle(query) if isinstance(query, str) else query


def as_passages(nodes: Sequence[NodeWithScore]) -> list[Retrieved]:
    return [
        Retrieved(each, each.node.get_content(MetadataMode.NONE), each.node.metadata, each.score)
        for each in nodes
    ]


def with_text(node: BaseNode, text: str) -> BaseNode:
    """The node itself if that is its text, or else a copy with the same id."""
    if text == node.get_content(MetadataMode.NONE):
        return node
    clone = node.model_copy(update={"metadata": dict(node.metadata)})
    clone.set_content(text)
    return clone


def rerank(
    options: RankingOptions,
    callback_manager: CallbackManager,
    nodes: list[NodeWithScore],
    query: QueryBundle,
    top_n: int | None,
    rank: Callable[[], list[Ranked]],
) -> Explained:
    """What `rank` makes of `nodes`, as new `NodeWithScore`s, reported to callbacks and instrumentation."""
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
        explained = [(_rescored(*each), each.result) for each in rank()]
        ranked = [node for node, _ in explained]
        event.on_end(payload={EventPayload.NODES: ranked})
    dispatcher.event(ReRankEndEvent(nodes=ranked))
    return explained


def _rescored(node: NodeWithScore, text: str, result: RankedPassage) -> NodeWithScore:
    score = node.score if result.temporal is None else result.score
    return NodeWithScore(node=with_text(node.node, text), score=score)


class TemporalReranker(BaseNodePostprocessor, RankingOptions):
    """Reorders nodes, given best first, by how well they fit the time that the question asks about.

    Scores stay on the retriever's scale. The nodes that are given are not touched.
    """

    model_config = ConfigDict(extra="forbid")

    top_n: PositiveInt | None = None
    """How many nodes to keep. None keeps all."""

    @classmethod
    def class_name(cls) -> str:
        return "TemporalReranker"

    def with_now(self, now: Clock) -> Self:
        """A cheap copy with another clock, for one request."""
        return self._with_now(now)

    def with_during(self, start: Any = None, end: Any = None) -> Self:
        """A cheap copy with a window that overrides the question's own time. Either end may be None."""
        return self._with_during(start, end)

    def explain(self, nodes: list[NodeWithScore], query: QueryType) -> Explained:
        """What `postprocess_nodes` returns, each node beside its score's parts, its fit and its reason."""
        bundle = as_bundle(query)

        def rank() -> list[Ranked]:
            return passages.rank(self, self._read(bundle.query_str), as_passages(nodes), self.top_n)

        return rerank(self, self.callback_manager, nodes, bundle, self.top_n, rank)

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        if query_bundle is None:
            raise ValueError("TemporalReranker needs the question: pass query_str or query_bundle.")
        return [node for node, _ in self.explain(nodes, query_bundle)]

    def __getstate__(self) -> dict[str, Any]:
        # LlamaIndex's own deletes what it cannot pickle, such as a lambda clock, from this very object.
        return RankingOptions.__getstate__(self.model_copy(update={"callback_manager": CallbackManager()}))

    __setstate__ = RankingOptions.__setstate__
