"""A retriever that widens another one's pool and ranks it by time."""

import asyncio
from collections.abc import Hashable
from typing import Any, Self

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config, patch_config
from langchain_core.runnables.utils import ConfigurableFieldSpec
from pydantic import ConfigDict, PositiveInt, model_validator

from temps_rag.adapters.filters import ANY_FILTER
from temps_rag.adapters.options import Clock, During, PoolOptions
from temps_rag.adapters.passages import Ranked, Retrieved
from temps_rag.adapters.plan import Plan
from temps_rag.intents import Question
from temps_rag.langchain.children import ChildRewrite
from temps_rag.langchain.documents import as_passages, identity
from temps_rag.langchain.filters import TimeFilter
from temps_rag.langchain.reranker import rerank_step

RunManager = CallbackManagerForRetrieverRun | AsyncCallbackManagerForRetrieverRun

_NO_FILTER = (
    "Cannot filter this retriever by time. That takes BM25, or store.as_retriever() on PostgreSQL, Qdrant, "
    "Chroma, Milvus, MongoDB, Azure AI Search, the in-memory store or, without MMR, Elasticsearch, LanceDB "
    "or FAISS; time_filter=True for a subclass of those; or a function as time_filter for any other store."
)


def read_call(
    retriever: Any,
    query: str,
    run_manager: RunManager,
    /,
    *,
    k: int | None = None,
    now: Clock = None,
    during: During = None,
    show_dates: bool | None = None,
    **others: Any,
) -> tuple[Any, Question, dict[str, Any]]:
    """The retriever with one call's own options, the call's question, and the arguments that are not ours."""
    if k is not None and not (isinstance(k, int) and k > 0):
        raise ValueError(f"k must be a positive integer, not {k!r}")
    metadata = run_manager.metadata
    question = retriever._read(query, now or metadata.get("now"), during or metadata.get("during"))
    own = {name: value for name, value in {"k": k, "show_dates": show_dates}.items() if value is not None}
    return retriever.model_copy(update=own) if own else retriever, question, others


class TemporalRetriever(BaseRetriever, PoolOptions):
    """Asks `base_retriever` for a wide pool, and returns the `k` documents that best fit topic and time.

    A call takes its own `k`, `now`, `during` and `show_dates`; `now` and `during` may also come in the
    config's `metadata`. Any other argument, such as `filter`, goes to the child. Documents are as
    `TemporalReranker` returns them.
    """

    model_config = ConfigDict(extra="forbid")

    base_retriever: Runnable[str, list[Document]]
    """Any runnable from a question to documents, best first. It is never changed."""
    k: PositiveInt | None = None
    """How many documents to return. None is as many as the child was set to."""
    time_filter: bool | TimeFilter | None = None
    """Whether to make further requests, filtered by time. None makes them where the child runs in this
    process, or the first request returns a stamped document. A function writes the filter for a store that
    is not built in."""

    @model_validator(mode="after")
    def _check_time_filter(self) -> Self:
        if self.time_filter:
            # The user's function is not called here: it may need a request's own arguments.
            inert: dict[str, Any] = {
                "time_filter": self.time_filter is True or (lambda first, last, search: {})
            }
            changes = ChildRewrite(self.model_copy(update=inert), self._ranker().parse(""), 1, ANY_FILTER)
            changes.apply(self.base_retriever, {}, {})
            if not changes.filtered:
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
        return self.model_dump(include={"now", "during"}, exclude_none=True)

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
        plan = _Plan(self, query, run_manager, **kwargs)
        plan.gather()
        return rerank_step(plan.rank).invoke(plan.inputs(), plan.config)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        plan = await asyncio.to_thread(_Plan, self, query, run_manager, **kwargs)
        await plan.agather()
        return await rerank_step(plan.rank).ainvoke(plan.inputs(), plan.config)


class _Plan(Plan[ChildRewrite]):
    no_filter = _NO_FILTER

    def __init__(
        self,
        retriever: TemporalRetriever,
        query: str,
        run_manager: RunManager,
        /,
        *,
        call_config: RunnableConfig | None = None,
        **kwargs: Any,
    ) -> None:
        retriever, question, self._kwargs = read_call(retriever, query, run_manager, **kwargs)
        self.config = patch_config(call_config, callbacks=run_manager.get_child())
        super().__init__(retriever, retriever.base_retriever, question, retriever.k)

    def inputs(self) -> dict[str, Any]:
        """What a trace shows the rerank to have been given."""
        return {"query": self.question.text, "documents": [each.item for each in self.pool]}

    def rank(self) -> list[Ranked]:
        results = super().rank()
        self.plain.mark_accessed([each.item for each in results])
        return results

    def _rewrite(self, *arguments: Any) -> ChildRewrite:
        return ChildRewrite(*arguments)

    def _rewritten(self, changes: ChildRewrite | None) -> Runnable:
        if changes:
            return changes.apply(self.child, self._kwargs, self.config)
        return self.child.bind(**self._kwargs) if self._kwargs else self.child

    def _identity(self, passage: Retrieved) -> Hashable:
        return identity(passage.item)

    def _ask(self, child: Runnable, query: str) -> list[Retrieved]:
        return as_passages(child.invoke(query, self.config))

    async def _aask(self, child: Runnable, query: str) -> list[Retrieved]:
        return as_passages(await child.ainvoke(query, self.config))
