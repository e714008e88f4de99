"""Copies of a child retriever that return more documents, or only those of a period.

Passing `k` or `filter` down is not enough: many retrievers ignore them, some raise, and a `filter`
replaces the user's own. So the child is copied, through its wrappers, with the settings changed
where they live.
"""

import inspect
from dataclasses import dataclass, field
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import (
    Runnable,
    RunnableBinding,
    RunnableConfig,
    RunnableLambda,
    RunnableSequence,
    RunnableWithFallbacks,
)
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.config import merge_configs
from langchain_core.runnables.configurable import DynamicRunnable
from langchain_core.vectorstores import VectorStore

from temps_rag.adapters.rewrite import Rewrite
from temps_rag.langchain import in_memory, searches
from temps_rag.langchain.filters import SearchKwargs, dialect_of
from temps_rag.langchain.private import Private, has_own_async

_ACCESSED = "last_accessed_at"
_NOTHING: Runnable = RunnableLambda(lambda query: [], name="Unfiltered")


@dataclass
class ChildRewrite(Rewrite):
    _depth: int = 0
    """How many retrievers that merge or process results lie above the one at hand."""
    _memories: list[list[Document]] = field(default_factory=list)

    def apply(self, child: Runnable, kwargs: dict[str, Any], config: RunnableConfig) -> Runnable:
        """A runnable that does what `child.invoke(query, config, **kwargs)` would, but rewritten."""
        if isinstance(child, RunnableBindingBase):
            config = merge_configs(child.config, config)
            config = merge_configs(config, *(factory(config) for factory in child.config_factories))
            bound = self.apply(child.bound, {**child.kwargs, **kwargs}, config)
            return child.model_copy(update={"bound": bound, "kwargs": {}})
        if isinstance(child, DynamicRunnable):
            chosen, config = child.prepare(config)
            # An alternative renames the keys in `configurable`, and what is inside it needs the new names.
            kept = (child.config or {}) | RunnableConfig(configurable=config["configurable"])
            return RunnableBinding(bound=self.apply(chosen, kwargs, config), config=kept)
        if isinstance(child, RunnableWithFallbacks):
            first = self.apply(child.runnable, kwargs, config)
            filtered = self.filtered  # a fallback's filter is of no use while the first choice works
            others = [self.apply(each, kwargs, config) for each in child.fallbacks]
            self.filtered = filtered
            return child.model_copy(update={"runnable": first, "fallbacks": others})
        if isinstance(child, RunnableSequence):
            first, *middle = (self.remembering(step, "invoke", "ainvoke") for step in child.steps[:-1])
            last = self.apply(child.last, {}, config)
            child = child.model_copy(update={"first": first, "middle": middle, "last": last})
        elif isinstance(child, BaseRetriever):
            child, kwargs = self._retriever(child, kwargs, config)
        return child.bind(**kwargs) if kwargs else child

    def mark_accessed(self, results: list[Document]) -> None:
        """Tell a time-weighted child which of its memories were used."""
        for memories in self._memories:
            for result in results:
                at = result.metadata.get("buffer_idx", len(memories))
                if at < len(memories) and memories[at].page_content == result.page_content:
                    memories[at].metadata[_ACCESSED] = result.metadata[_ACCESSED]

    def _retriever(
        self, child: BaseRetriever, kwargs: dict[str, Any], config: RunnableConfig
    ) -> tuple[Runnable, dict[str, Any]]:
        fields = dict(child)
        size_field = next((name for name in ("k", "top_k") if isinstance(fields.get(name), int)), None)
        if hasattr(child, "query_constructor") and hasattr(child, "structured_query_translator"):
            return self._self_query(child), kwargs
        if size_field or isinstance(fields.get("search_kwargs"), dict):
            return self._searcher(child, size_field, kwargs)
        if isinstance(fields.get("retrievers"), list) and self.widening:
            members = [self._member(member, config) for member in fields["retrievers"]]
            return child.model_copy(update={"retrievers": members}), kwargs
        if isinstance(fields.get("retriever"), Runnable) and self.widening:
            update = {"retriever": self._member(fields["retriever"], config)}
            if isinstance(fields.get("llm_chain"), Runnable):
                update["llm_chain"] = self.remembering(fields["llm_chain"], "invoke", "ainvoke")
            copy = self.remembering(child, "generate_queries", "agenerate_queries")
            return copy.model_copy(update=update), kwargs
        return self._by_argument(child, kwargs)

    def _member(self, member: Runnable, config: RunnableConfig) -> Runnable:
        self._depth += 1
        member = self.as_member(lambda: self.apply(member, {}, config), _NOTHING)
        self._depth -= 1
        return member

    def _searcher(
        self, child: Any, size_field: str | None, kwargs: dict[str, Any]
    ) -> tuple[Runnable, dict[str, Any]]:
        store, own = getattr(child, "vectorstore", None), getattr(child, "search_kwargs", None)
        search = (own if isinstance(own, dict) else {}) | kwargs
        update: dict[str, Any] = {}
        if size_field:
            size = kwargs.get(size_field) or getattr(child, size_field)
            update[size_field] = size = self.wider(size, searches.most_results(child))
            changes = {"k": max(search["k"], size)} if isinstance(search.get("k"), int) else {}
        else:
            changes = self._wider_search(child, search)
        if isinstance(own, dict):
            if self.filter and isinstance(store, VectorStore) and self.trusts(child, store):
                if in_memory.is_in_memory(store) and not (
                    _is_mmr(child) or callable(self.options.time_filter)
                ):
                    update["vectorstore"] = in_memory.filtered_store(store, self)
                else:
                    changes |= self._store_filter(child, search | changes)
            # A child that ignores the call's filter must keep its own.
            update["search_kwargs"] = own | {key: changes[key] for key in changes.keys() - kwargs.keys()}
        if isinstance(memories := getattr(child, "memory_stream", None), list):
            self._memories.append(memories)
            update["memory_stream"] = _Copies(memories)
        clone = child.model_copy(update=update)
        if self.widening and (words := in_memory.tokenizer_of(child)):
            in_memory.rewrite_keyword_search(clone, words, self, inside=self._depth > 0)
        # An argument of the call outranks the field, so it has to change too.
        return clone, {key: (changes | update).get(key, kwargs[key]) for key in kwargs}

    def _store_filter(self, child: Any, search: SearchKwargs) -> SearchKwargs:
        """The search arguments that make the child's store apply the filter. Empty if it cannot."""
        if self.filter and callable(self.options.time_filter):
            self.took_conditions()
            return self.options.time_filter(*self.filter.days, search)
        dialect, conditions = dialect_of(child.vectorstore, mmr=_is_mmr(child)), self.conditions()
        if not (dialect and conditions):
            return {}
        self.took_conditions()
        return dialect(child.vectorstore, conditions, search)

    def _wider_search(self, child: Any, search: SearchKwargs) -> SearchKwargs:
        store = getattr(child, "vectorstore", None)
        size = self.wider(searches.own_size(store, search), searches.most_results(child))
        caps = searches.lifted_caps(store, search, size, mmr=_is_mmr(child), reorder=self.widening)
        return {"k": size, **caps}

    def _self_query(self, child: Any) -> Runnable:
        """Its LLM writes the filter, in place of any other, and may set the count: widen after that."""

        def prepare(query: str, structured_query: Any) -> tuple[str, SearchKwargs]:
            query, search = Private(child).prepare_query(query, structured_query)
            return query, search | self._wider_search(child, search)

        clone = child.model_copy()
        Private(clone).prepare_query = prepare
        return clone

    def _by_argument(self, child: BaseRetriever, kwargs: dict[str, Any]) -> tuple[Runnable, dict[str, Any]]:
        parameter = inspect.signature(Private(child).search).parameters.get("k")
        if parameter is None and "k" not in kwargs:
            return child, kwargs
        own = kwargs.get("k", parameter and parameter.default)
        kwargs = kwargs | {"k": self.wider(own if isinstance(own, int) else searches.DEFAULT_K)}
        if not has_own_async(child):
            # The inherited async method takes no `k`; a lambda runs the sync one in a thread.
            return RunnableLambda(child.invoke, name=child.get_name()), kwargs
        return child, kwargs


class _Copies(list[Document]):
    """Memories for `TimeWeightedVectorStoreRetriever`, which marks each one that it returns as accessed."""

    def __getitem__(self, at: Any) -> Any:
        found = super().__getitem__(at)
        return found if isinstance(at, slice) else found.model_copy(update={"metadata": dict(found.metadata)})


def _is_mmr(child: BaseRetriever) -> bool:
    return getattr(child, "search_type", None) == "mmr"
