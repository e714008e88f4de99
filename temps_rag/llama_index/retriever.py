"""A retriever that widens another one's pool and ranks it by time."""

import asyncio
import copy
from typing import Any, Self

from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, QueryType
from pydantic import PositiveInt

from temps_rag.adapters.options import Clock, checked_clock, request_time
from temps_rag.adapters.pools import POOL_SIZE, PoolOptions, merge
from temps_rag.adapters.stamps import Window
from temps_rag.llama_index.children import Rewrite
from temps_rag.llama_index.reranker import Explained, as_bundle, rerank
from temps_rag.model.reader import ModelSource
from temps_rag.ranker import ScorerName
from temps_rag.times import DateKey

_NO_FILTER = (
    "Cannot filter this retriever by time. That takes a vector index's retriever that is restricted by "
    "MetadataFilters alone, not by doc_ids, node_ids or vector_store_kwargs; and time_filter=True for "
    "a subclass, or for an OR or NOT filter on a store other than PostgreSQL, Qdrant and Chroma."
)


class ClockedRetriever(BaseRetriever):
    """A retriever with options, one of them a clock."""

    _options: Any

    def with_now(self, now: Clock) -> Self:
        """A cheap copy with another clock, for one request."""
        clone = copy.copy(self)
        clone._options = self._options.model_copy(update={"now": checked_clock(now)})
        return clone


class _Options(PoolOptions, title="TemporalRetriever"):
    top_k: PositiveInt | None
    time_filter: bool | None


class TemporalRetriever(ClockedRetriever):
    """Asks `base_retriever` for a wide pool, and returns the `top_k` nodes that best fit topic and time.

    Args:
        base_retriever: Any retriever. It is never changed.
        top_k: How many nodes to return. None is as many as the child was set to.
        pool_size: How many nodes to ask the child for when the question has a time.
        time_filter: Whether to make a second request, filtered on `TemporalStamper`'s stamps. None makes
            one when the first returns a stamped node.
        callback_manager: By default, the child's.

    The other options are `TemporalReranker`'s.
    """

    _options: _Options

    def __init__(
        self,
        base_retriever: BaseRetriever,
        top_k: int | None = None,
        *,
        pool_size: int = POOL_SIZE,
        time_filter: bool | None = None,
        scorer: ScorerName = "combined",
        alpha: float | None = None,
        model: ModelSource = None,
        device: str | None = None,
        day_first: bool = False,
        fiscal_start: int = 1,
        date_key: DateKey = None,
        now: Clock = None,
        callback_manager: CallbackManager | None = None,
    ) -> None:
        if not isinstance(base_retriever, BaseRetriever):
            kind = type(base_retriever).__name__
            raise TypeError(f"base_retriever must be a retriever, such as index.as_retriever(), not {kind}")
        self._child = base_retriever
        self._options = _Options(
            top_k=top_k,
            pool_size=pool_size,
            time_filter=time_filter,
            scorer=scorer,
            alpha=alpha,
            model=model,
            device=device,
            day_first=day_first,
            fiscal_start=fiscal_start,
            date_key=date_key,
            now=now,
        )
        if time_filter and not self._filtered(0, Window(0, 0)):
            raise ValueError(_NO_FILTER)
        super().__init__(callback_manager or getattr(base_retriever, "callback_manager", None))

    def load(self) -> Self:
        """Load the model now, so that the first request does not wait for it."""
        self._options.load()
        return self

    def explain(self, query: QueryType) -> Explained:
        """What `retrieve` returns, each node beside its score's parts and its reason."""
        request = _Request(self, as_bundle(query))
        pool = request.plain.retrieve(request.query)
        filtered = request.follow_up(pool)
        return request.rank(pool, filtered.retrieve(request.query) if filtered else [])

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return [node for node, _ in self.explain(query_bundle)]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        request = _Request(self, query_bundle)
        pool = await _off_the_loop(request.plain, request.query)
        filtered = request.follow_up(pool)
        more = await _off_the_loop(filtered, request.query) if filtered else []
        return [node for node, _ in await asyncio.to_thread(request.rank, pool, more)]

    def _filtered(self, size: int, window: Window) -> BaseRetriever | None:
        rewrite = Rewrite(size, window=window, vouched=bool(self._options.time_filter))
        rewritten = rewrite.apply(self._child)
        return rewritten if rewrite.restricted else None

    def _get_prompt_modules(self) -> dict[str, Any]:
        return {"base_retriever": self._child}


class _Request:
    """The steps of one call, which the sync and async paths run alike."""

    def __init__(self, retriever: TemporalRetriever, query: QueryBundle) -> None:
        self.retriever, self.options = retriever, retriever._options
        self.query = copy.copy(query)  # a vector retriever writes its embedding into the bundle
        self.now = request_time(self.options.now)
        self.timed = self.options._ranker().asks_time(query.query_str, now=self.now)
        size = max(self.options.top_k or 0, self.options.pool_size if self.timed else 0)
        self.first = Rewrite(size, keep_order=not self.timed)
        self.plain = self.first.apply(retriever._child)

    def follow_up(self, pool: list[NodeWithScore]) -> BaseRetriever | None:
        """The child for the time-filtered request, given the plain one's answer."""
        options, child = self.options, self.retriever._child
        if not self.timed:
            return None
        if self.first.own_size is None:
            options._warn_if_narrow(child, len(pool))
        metadatas = [node.node.metadata for node in pool]
        window = options._window(self.query.query_str, self.now, metadatas, options.time_filter)
        if window is None:
            return None
        filtered = self.retriever._filtered(self.first.size, window)
        if filtered is None:
            options._warn_once(_NO_FILTER)
        return filtered

    def rank(self, plain: list[NodeWithScore], filtered: list[NodeWithScore]) -> Explained:
        pool = merge(plain, filtered, lambda node: node.node_id)
        top_k = self.options.top_k or (self.first.own_size if self.timed else None)
        return rerank(self.options, self.retriever.callback_manager, pool, self.query, self.now, top_k)


async def _off_the_loop(child: BaseRetriever, query: QueryBundle) -> list[NodeWithScore]:
    if type(child)._aretrieve is BaseRetriever._aretrieve:  # the inherited one blocks
        return await asyncio.to_thread(child.retrieve, query)
    return await child.aretrieve(query)
