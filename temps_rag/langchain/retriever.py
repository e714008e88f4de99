"""A retriever that widens another one's pool and ranks it by time."""

from collections.abc import Hashable
from functools import partial
from typing import Any, Self

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config, patch_config
from langchain_core.runnables.utils import ConfigurableFieldSpec
from langchain_core.vectorstores import VectorStore
from pydantic import ConfigDict, PositiveInt, model_validator

from temps_rag.adapters.options import Clock, request_time
from temps_rag.adapters.pools import PoolOptions, is_stock, merge
from temps_rag.adapters.stamps import Window
from temps_rag.clock import Now
from temps_rag.langchain.children import Rewrite
from temps_rag.langchain.filters import SearchKwargs, TimeFilter, built_in_filter
from temps_rag.langchain.reranker import as_documents, rerank_step

RunManager = CallbackManagerForRetrieverRun | AsyncCallbackManagerForRetrieverRun

_NO_FILTER = (
    "Cannot filter this retriever by time. That takes store.as_retriever() on PostgreSQL, Qdrant or "
    "Chroma; time_filter=True for a subclass of those; or a function as time_filter for any other store."
)


def call_options(
    retriever: Any, run_manager: RunManager, k: int | None, now: Clock
) -> tuple[int | None, Now]:
    """One call's `k` and `now`, or else the retriever's own."""
    if k is not None and not (isinstance(k, int) and k > 0):
        raise ValueError(f"k must be a positive integer, not {k!r}")
    return k or retriever.k, request_time(now or run_manager.metadata.get("now") or retriever.now)


class TemporalRetriever(BaseRetriever, PoolOptions):
    """Asks `base_retriever` for a wide pool, and returns the `k` documents that best fit topic and time.

    A call takes its own `k` and `now`, the latter also as `config={"metadata": {"now": ...}}`. Any
    other argument, such as `filter`, goes to the child. Documents are as `TemporalReranker` returns them.
    """

    model_config = ConfigDict(extra="forbid")

    base_retriever: Runnable[str, list[Document]]
    """Any runnable from a question to documents, best first. It is never changed."""
    k: PositiveInt | None = None
    """How many documents to return. None is as many as the child was set to."""
    time_filter: bool | TimeFilter | None = None
    """Whether to make a second request, filtered on `TemporalStamper`'s stamps. None makes one when the
    first returns a stamped document. A function writes the filter for a store that is not built in."""

    @model_validator(mode="after")
    def _check_time_filter(self) -> Self:
        if self.time_filter:
            # The user's function is not called here: it may need a request's own arguments.
            rewrite = Rewrite(0, restrict=lambda child, store, _: {} if self._dialect(child, store) else None)
            rewrite.apply(self.base_retriever, {}, {})
            if not rewrite.restricted:
                raise ValueError(_NO_FILTER)
        return self

    @classmethod
    def is_lc_serializable(cls) -> bool:
        return True

    @classmethod
    def get_lc_namespace(cls) -> list[str]:
        return ["temps_rag", "langchain"]

    @property
    def lc_attributes(self) -> dict[str, Any]:
        return self.model_dump(include={"now"}, exclude_none=True)

    @property
    def config_specs(self) -> list[ConfigurableFieldSpec]:
        return self.base_retriever.config_specs

    # BaseRetriever does not hand on the call's config, and the child's tenant filter may be in it.
    def invoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return super().invoke(input, config, call_config=ensure_config(config), **kwargs)

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        return await super().ainvoke(input, config, call_config=ensure_config(config), **kwargs)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        request = _Request(self, query, run_manager, **kwargs)
        pool = as_documents(request.plain.invoke(query, request.config))
        if filtered := request.follow_up(pool):
            pool = merge(pool, filtered.invoke(query, request.config), _identity)
        return request.rerank.invoke({"query": query, "documents": pool}, request.config)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        request = _Request(self, query, run_manager, **kwargs)
        pool = as_documents(await request.plain.ainvoke(query, request.config))
        if filtered := request.follow_up(pool):
            pool = merge(pool, await filtered.ainvoke(query, request.config), _identity)
        return await request.rerank.ainvoke({"query": query, "documents": pool}, request.config)

    def _dialect(self, child: BaseRetriever, store: VectorStore) -> TimeFilter | None:
        if callable(self.time_filter):
            return self.time_filter
        return built_in_filter(store) if self.time_filter or is_stock(child, store) else None

    def _restrict(
        self, window: Window, child: BaseRetriever, store: VectorStore, search: SearchKwargs
    ) -> SearchKwargs | None:
        dialect = self._dialect(child, store)
        return dialect(*window, search) if dialect else None


class _Request:
    """The steps of one call, which the sync and async paths run alike."""

    def __init__(
        self,
        retriever: TemporalRetriever,
        query: str,
        run_manager: RunManager,
        /,
        *,
        k: int | None = None,
        now: Clock = None,
        call_config: RunnableConfig | None = None,
        **kwargs: Any,
    ) -> None:
        self.retriever, self.query, self.kwargs = retriever, query, kwargs
        self.config = patch_config(call_config, callbacks=run_manager.get_child())
        k, self.now = call_options(retriever, run_manager, k, now)
        self.timed = retriever._ranker().asks_time(query, now=self.now)
        self.first = Rewrite(max(k or 0, retriever.pool_size if self.timed else 0), keep_order=not self.timed)
        self.plain = self._child(self.first)
        self.rerank = rerank_step(retriever, self.now, k or self.first.own_size)

    def follow_up(self, pool: list[Document]) -> Runnable | None:
        """The child for the time-filtered request, given the plain one's answer."""
        retriever = self.retriever
        if not self.timed:
            return None
        if self.first.own_size is None:
            retriever._warn_if_narrow(retriever.base_retriever, len(pool))
        metadatas = [document.metadata for document in pool]
        window = retriever._window(self.query, self.now, metadatas, retriever.time_filter)
        if window is None:
            return None
        second = Rewrite(self.first.size, restrict=partial(retriever._restrict, window))
        child = self._child(second)
        if not second.restricted:
            retriever._warn_once(_NO_FILTER)
        return child if second.restricted else None

    def _child(self, rewrite: Rewrite) -> Runnable:
        return rewrite.apply(self.retriever.base_retriever, self.kwargs, self.config)


def _identity(document: Document) -> Hashable:
    return document.id or repr(sorted(document.metadata.items())), document.page_content
