"""The time filter in each vector store's own dialect, joined to the user's filter."""

from collections.abc import Callable
from functools import partial
from typing import Any

from langchain_core.documents import Document
from langchain_core.vectorstores import VectorStore

from temps_rag.adapters.stamps import FIRST, LAST

SearchKwargs = dict[str, Any]
TimeFilter = Callable[[int, int, SearchKwargs], SearchKwargs]
"""(first day, last day, the plain request's search arguments) -> the arguments to set on top of those."""


def _operators(store: Any, first: int, last: int, search: SearchKwargs) -> SearchKwargs:
    own = [search["filter"]] if search.get("filter") else []
    return {"filter": {"$and": [*own, {FIRST: {"$lte": last}}, {LAST: {"$gte": first}}]}}


def _qdrant(store: Any, first: int, last: int, search: SearchKwargs) -> SearchKwargs:
    from qdrant_client.models import FieldCondition, Filter, Range

    own = [search["filter"]] if search.get("filter") else []
    starts = FieldCondition(key=f"{store.metadata_payload_key}.{FIRST}", range=Range(lte=last))
    ends = FieldCondition(key=f"{store.metadata_payload_key}.{LAST}", range=Range(gte=first))
    return {"filter": Filter(must=[*own, starts, ends])}


def _predicate(store: Any, first: int, last: int, search: SearchKwargs) -> SearchKwargs:
    own = search.get("filter")

    def fits(document: Document) -> bool:
        stamp = document.metadata
        overlaps = FIRST in stamp and stamp[FIRST] <= last and stamp[LAST] >= first
        return overlaps and (own is None or own(document))

    return {"filter": fits}


# By package and class name, so that no store has to be installed.
_DIALECTS = {
    ("langchain_chroma", "Chroma"): _operators,
    ("langchain_core", "InMemoryVectorStore"): _predicate,
    ("langchain_postgres", "PGVector"): _operators,
    ("langchain_postgres", "PGVectorStore"): _operators,
    ("langchain_qdrant", "QdrantVectorStore"): _qdrant,
}


def built_in_filter(store: VectorStore) -> TimeFilter | None:
    for kind in type(store).__mro__:
        if dialect := _DIALECTS.get((kind.__module__.partition(".")[0], kind.__name__)):
            return partial(dialect, store)
    return None
