"""A retriever that widens another one's pool and ranks it by time."""

import asyncio
import copy
from abc import abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, Self

from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, QueryType
from pydantic import BaseModel, PositiveInt

from temps_rag.adapters.options import Clock, During
from temps_rag.adapters.passages import Passage
from temps_rag.adapters.plan import POOL_SIZE, Plan, PoolOptions
from temps_rag.adapters.rewrite import Window
from temps_rag.intents import Question
from temps_rag.llama_index.children import ChildRewrite
from temps_rag.llama_index.reranker import Explained, as_bundle, as_passages, rerank
from temps_rag.model.lazy import ModelSource
from temps_rag.model.relevance import ReaderSource
from temps_rag.old_pickles import old_options
from temps_rag.pickles import ShallowCopied
from temps_rag.ranker import ScorerName
from temps_rag.times import DateKey

_NO_FILTER = (
    "Cannot filter this retriever by time. That takes a vector index's retriever that is restricted by "
    "MetadataFilters alone, not by doc_ids, node_ids or vector_store_kwargs; and time_filter=True for "
    "a subclass, or for an OR or NOT filter on a store other than PostgreSQL, Qdrant, Chroma and Azure."
)


class ClockedRetriever(BaseRetriever, ShallowCopied):
    """A retriever with options, among them a clock and a window."""

    _options: Any
    _options_type: ClassVar[type[BaseModel]]

    def with_now(self, now: Clock) -> Self:
        """A cheap copy with another clock, for one request."""
        return self._with(self._options._with_now(now))

    def with_during(self, start: Any = None, end: Any = None) -> Self:
        """A cheap copy with a window that overrides the question's own time. Either end may be None."""
        return self._with(self._options._with_during(start, end))

    @abstractmethod
    def explain(self, query: QueryType) -> list[tuple[NodeWithScore, Any]]: ...

    @abstractmethod
    async def _aexplain(self, query: QueryBundle) -> list[tuple[NodeWithScore, Any]]: ...

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return [node for node, _ in self.explain(query_bundle)]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return [node for node, _ in await self._aexplain(query_bundle)]

    def _with(self, options: Any) -> Self:
        clone = copy.copy(self)
        clone._options = options
        return clone

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_options": dict(self._options)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        options = state["_options"]
        options = options if isinstance(options, dict) else old_options(vars(options))
        vars(self).update(state, _options=self._options_type.model_construct(**options))


class _Options(PoolOptions, title="TemporalRetriever"):
    top_k: PositiveInt | None
    time_filter: bool | None


class TemporalRetriever(ClockedRetriever):
    """Asks `base_retriever` for a wide pool, and returns the `top_k` nodes that best fit topic and time.

    Args:
        base_retriever: Any retriever. It is never changed.
        top_k: How many nodes to return. None is as many as the child was set to.
        pool_size: How many nodes to ask the child for when the question has a time.
        time_filter: Whether to make further requests, filtered on `TemporalStamper`'s stamps. None makes
            them when the first returns a stamped node.
        callback_manager: By default, the child's.

    The other options are `TemporalReranker`'s.
    """

    _options: _Options
    _options_type = _Options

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
        day_first: bool | None = None,
        fiscal_start: int = 1,
        reader: ReaderSource = None,
        strict: bool = False,
        prefer_current: bool = False,
        language: str | Sequence[str] | None = None,
        date_key: DateKey = None,
        now: Clock = None,
        during: During = None,
        show_dates: bool = False,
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
            reader=reader,
            strict=strict,
            prefer_current=prefer_current,
            language=language,  # type: ignore[arg-type]
            date_key=date_key,
            now=now,
            during=during,
            show_dates=show_dates,
        )
        if time_filter and not self._can_filter():
            raise ValueError(_NO_FILTER)
        super().__init__(callback_manager or getattr(base_retriever, "callback_manager", None))

    def load(self) -> Self:
        """Load the models now, so that the first request does not wait for them."""
        self._options.load()
        return self

    def explain(self, query: QueryType) -> Explained:
        """What `retrieve` returns, each node beside its score's parts, its fit and its reason."""
        bundle = as_bundle(query)
        return _Plan(self, self._child, bundle, self._options._read(bundle.query_str)).run()

    async def _aexplain(self, query: QueryBundle) -> Explained:
        plan = _Plan(self, self._child, query, await asyncio.to_thread(self._options._read, query.query_str))
        await plan.agather()
        return await asyncio.to_thread(plan.explain)

    def _can_filter(self) -> bool:
        question = self._options._ranker().parse("")
        changes = ChildRewrite(question, 1, Window(0, 0), vouched=True, choose=lambda child, query: [])
        changes.apply(self._child)
        return bool(changes.filtered or changes.delegated)

    def _get_prompt_modules(self) -> dict[str, Any]:
        return {"base_retriever": self._child}


class _Plan(Plan[ChildRewrite]):
    no_filter = _NO_FILTER

    def __init__(
        self, retriever: TemporalRetriever, child: BaseRetriever, query: QueryBundle, question: Question
    ) -> None:
        self._retriever = retriever
        self._query = copy.copy(query)  # a vector retriever writes its embedding into the bundle
        super().__init__(retriever._options, child, question, retriever._options.top_k)

    def run(self) -> Explained:
        self.gather()
        return self.explain()

    def explain(self) -> Explained:
        nodes, callbacks = [each.item for each in self.pool], self._retriever.callback_manager
        return rerank(self.options, callbacks, nodes, self._query, self.count, self.rank)

    def _changes(
        self, question: Question, size: int, window: Window | None, memory: dict[Hashable, Any]
    ) -> ChildRewrite:
        vouched = bool(self.options.time_filter)
        return ChildRewrite(question, size, window, memory, vouched=vouched, choose=self._choose)

    def _rewritten(self, changes: ChildRewrite) -> BaseRetriever:
        return changes.apply(self.child) if changes.size else self.child

    def _identity(self, passage: Passage) -> Hashable:
        return passage.item.node_id

    def _ask(self, child: BaseRetriever) -> list[Passage]:
        return as_passages(child.retrieve(self._query))

    async def _aask(self, child: BaseRetriever) -> list[Passage]:
        if type(child)._aretrieve is BaseRetriever._aretrieve:  # the inherited one blocks
            return await asyncio.to_thread(self._ask, child)
        return as_passages(await child.aretrieve(self._query))

    def _choose(self, child: BaseRetriever, query: QueryBundle) -> list[NodeWithScore]:
        """As many nodes as `child` was set to return, or as are wanted in the end if that is more."""
        options = self.options.model_copy(update={"top_k": None, "show_dates": False})
        plan = _Plan(self._retriever._with(options), child, query, self.question)
        plan.gather()
        plan.wanted = plan.count and max(plan.count, self.wanted or 0)
        return [node for node, _ in plan.explain()]
