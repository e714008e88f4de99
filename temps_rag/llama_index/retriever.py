"""A retriever that widens another one's pool and ranks it by time."""

import asyncio
import copy
from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, QueryType
from pydantic import BaseModel, PositiveInt

from temps_rag.adapters.filters import ANY_FILTER
from temps_rag.adapters.options import POOL_SIZE, Clock, During, PoolOptions
from temps_rag.adapters.passages import Retrieved
from temps_rag.adapters.plan import Plan
from temps_rag.intents import Question
from temps_rag.llama_index.children import ChildRewrite
from temps_rag.llama_index.private import has_own_async
from temps_rag.llama_index.reranker import Explained, as_bundle, as_passages, rerank
from temps_rag.model.lazy import ModelSource
from temps_rag.model.relevance import ReaderSource
from temps_rag.old_pickles import old_options
from temps_rag.pickles import ShallowCopied
from temps_rag.ranker import ScorerName
from temps_rag.times import DateKey

_NO_FILTER = (
    "Cannot filter this retriever by time. That takes BM25, or a vector index's retriever that is restricted "
    "by MetadataFilters alone, not by doc_ids, node_ids or vector_store_kwargs; and time_filter=True for "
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
        time_filter: Whether to make further requests, filtered by time. None makes them where the child
            runs in this process, or the first request returns a stamped node.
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
        version_key: str | None = None,
        half_life: float | None = None,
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
            version_key=version_key,
            half_life=half_life,
        )
        if time_filter:
            self._check_time_filter()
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

    def _check_time_filter(self) -> None:
        question = self._options._ranker().parse("")
        changes = ChildRewrite(self._options, question, 1, ANY_FILTER, choose=lambda child, query: [])
        changes.apply(self._child)
        if not (changes.filtered or changes.delegated):
            raise ValueError(changes.obstacle or _NO_FILTER)

    def _get_prompt_modules(self) -> dict[str, Any]:
        return {"base_retriever": self._child}


class _Plan(Plan[ChildRewrite]):
    no_filter = _NO_FILTER

    def __init__(
        self, retriever: TemporalRetriever, child: BaseRetriever, query: QueryBundle, question: Question
    ) -> None:
        self._retriever = retriever
        # A vector retriever writes its embedding into the bundle. With a copy for each text, it does so once.
        self._query, self._bundles = query, {question.text: copy.copy(query)}
        super().__init__(retriever._options, child, question, retriever._options.top_k)

    def run(self) -> Explained:
        self.gather()
        return self.explain()

    def explain(self) -> Explained:
        nodes, callbacks = [each.item for each in self.pool], self._retriever.callback_manager
        return rerank(self.options, callbacks, nodes, self._query, self.count, self.rank)

    def _rewrite(self, *arguments: Any) -> ChildRewrite:
        return ChildRewrite(*arguments, choose=self._choose)

    def _rewritten(self, changes: ChildRewrite | None) -> BaseRetriever:
        return changes.apply(self.child) if changes else self.child

    def _identity(self, passage: Retrieved) -> Hashable:
        return passage.item.node_id

    def _bundle(self, query: str) -> QueryBundle:
        """The question with another text. An embedding that the caller chose is kept."""
        return self._bundles.setdefault(query, replace(self._query, query_str=query))

    def _ask(self, child: BaseRetriever, query: str) -> list[Retrieved]:
        return as_passages(child.retrieve(self._bundle(query)))

    async def _aask(self, child: BaseRetriever, query: str) -> list[Retrieved]:
        if not has_own_async(child):
            return await asyncio.to_thread(self._ask, child, query)
        return as_passages(await child.aretrieve(self._bundle(query)))

    def _choose(self, child: BaseRetriever, query: QueryBundle) -> list[NodeWithScore]:
        """As many nodes as `child` was set to return, or as are wanted in the end if that is more."""
        options = self.options.model_copy(update={"top_k": None, "show_dates": False})
        plan = _Plan(self._retriever._with(options), child, query, self.question)
        plan.gather()
        plan.wanted = plan.count and max(plan.count, self.wanted or 0)
        return [node for node, _ in plan.explain()]
