"""Copies of a child retriever that return more documents, or only those of a period.

Passing `k` or `filter` down is not enough: many retrievers ignore them, some raise, and a `filter`
replaces the user's own. So the child is copied, through its wrappers, with the settings changed
where they live.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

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

from temps_rag.langchain.filters import SearchKwargs

_DEFAULT_K, _DEFAULT_FETCH_K = 4, 20


@dataclass
class Rewrite:
    """One rewrite of a child, and what it found there."""

    size: int
    """The least number of documents to ask for. A child that asks for more is left so."""
    keep_order: bool = False
    """Leave alone what would change the first results: MMR's candidates and the retrievers inside another."""
    restrict: Callable[[BaseRetriever, VectorStore, SearchKwargs], SearchKwargs | None] | None = None
    """The search arguments that add the time filter; None for a store that cannot take it."""

    own_size: int | None = None
    """How many documents the child was set to return. None if that is out of reach."""
    restricted: bool = False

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
            first, *others = (self.apply(runnable, kwargs, config) for runnable in child.runnables)
            return child.model_copy(update={"runnable": first, "fallbacks": others})
        if isinstance(child, RunnableSequence):
            child = child.model_copy(update={"last": self.apply(child.last, {}, config)})
        elif isinstance(child, BaseRetriever):
            child, kwargs = self._retriever(child, kwargs, config)
        return child.bind(**kwargs) if kwargs else child

    def _retriever(
        self, child: BaseRetriever, kwargs: dict[str, Any], config: RunnableConfig
    ) -> tuple[Runnable, dict[str, Any]]:
        fields = dict(child)
        changes: dict[str, Any] = {}
        update: dict[str, Any]
        if name := next((name for name in ("k", "top_k") if isinstance(fields.get(name), int)), None):
            changes = update = {name: self._wider(kwargs.get(name, fields[name]))}
        elif isinstance(fields.get("search_kwargs"), dict):
            changes = self._search(child, fields["search_kwargs"] | kwargs)
            # A child that ignores the call's filter must keep its own.
            own = {key: value for key, value in changes.items() if key not in kwargs}
            update = {"search_kwargs": fields["search_kwargs"] | own}
        elif isinstance(fields.get("retrievers"), list) and not self.keep_order:
            update = {"retrievers": [self.apply(member, {}, config) for member in fields["retrievers"]]}
        elif isinstance(fields.get("retriever"), Runnable) and not self.keep_order:
            update = {"retriever": self.apply(fields["retriever"], {}, config)}
        else:
            return self._by_argument(child, kwargs)
        # An argument of the call outranks the field, so it has to change too.
        return child.model_copy(update=update), {key: changes.get(key, kwargs[key]) for key in kwargs}

    def _search(self, child: BaseRetriever, search: SearchKwargs) -> SearchKwargs:
        changes: SearchKwargs = {"k": self._wider(search.get("k", _DEFAULT_K))}
        if getattr(child, "search_type", None) == "mmr" and not self.keep_order:
            changes["fetch_k"] = max(search.get("fetch_k", _DEFAULT_FETCH_K), changes["k"])
        store = getattr(child, "vectorstore", None)
        # A self-query retriever has its LLM write the filter, in place of any other.
        if self.restrict and isinstance(store, VectorStore) and not hasattr(child, "query_constructor"):
            time_filter = self.restrict(child, store, search | changes)
            self.restricted |= time_filter is not None
            changes |= time_filter or {}
        return changes

    def _by_argument(self, child: BaseRetriever, kwargs: dict[str, Any]) -> tuple[Runnable, dict[str, Any]]:
        parameter = inspect.signature(child._get_relevant_documents).parameters.get("k")
        if parameter is None and "k" not in kwargs:
            return child, kwargs
        own = kwargs.get("k", parameter and parameter.default)
        kwargs = kwargs | {"k": self._wider(own if isinstance(own, int) else _DEFAULT_K)}
        if type(child)._aget_relevant_documents is BaseRetriever._aget_relevant_documents:
            # The inherited async method takes no `k`; a lambda runs the sync one in a thread.
            return RunnableLambda(child.invoke, name=child.get_name()), kwargs
        return child, kwargs

    def _wider(self, own: int) -> int:
        self.own_size = max(own, self.own_size or 0)
        return max(own, self.size)
