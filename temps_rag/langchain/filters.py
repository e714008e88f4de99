"""The time filter in each vector store's own dialect, joined to the user's filter."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from langchain_core.vectorstores import VectorStore

from temps_rag.adapters.rewrite import Window
from temps_rag.documents.stamps import FIRST, LAST

SearchKwargs = dict[str, Any]
TimeFilter = Callable[[int, int, SearchKwargs], SearchKwargs]
"""(first day, last day, the plain request's search arguments) -> the arguments to set on top of those."""

# FAISS filters its nearest vectors one by one, in Python. On a GPU it cannot return more than 2,048.
_FAISS_DEPTH, _FAISS_GPU_DEPTH = 100_000, 2048


def _own(search: SearchKwargs, key: str = "filter") -> list[Any]:
    return [search[key]] if search.get(key) else []


def _overlaps(metadata: Mapping[str, Any], first: int, last: int) -> bool:
    return FIRST in metadata and metadata[FIRST] <= last and metadata[LAST] >= first


def _operators(store: Any, first: int, last: int, search: SearchKwargs, key: str = "filter") -> SearchKwargs:
    return {key: {"$and": [*_own(search, key), {FIRST: {"$lte": last}}, {LAST: {"$gte": first}}]}}


def _qdrant(store: Any, first: int, last: int, search: SearchKwargs) -> SearchKwargs:
    from qdrant_client.models import FieldCondition, Filter, Range

    starts = FieldCondition(key=f"{store.metadata_payload_key}.{FIRST}", range=Range(lte=last))
    ends = FieldCondition(key=f"{store.metadata_payload_key}.{LAST}", range=Range(gte=first))
    return {"filter": Filter(must=[*_own(search), starts, ends])}


def _elasticsearch(store: Any, first: int, last: int, search: SearchKwargs) -> SearchKwargs:
    own = search["filter"] if isinstance(search.get("filter"), list) else _own(search)
    return {"filter": [*own, *Window(first, last).for_elasticsearch()]}


def _odata(store: Any, first: int, last: int, search: SearchKwargs) -> SearchKwargs:
    own = [f"({each})" for each in _own(search, "filters")]
    return {"filters": " and ".join([*own, f"{FIRST} le {last}", f"{LAST} ge {first}"])}


def _in_memory(store: Any, first: int, last: int, search: SearchKwargs) -> SearchKwargs:
    tests = [lambda document: _overlaps(document.metadata, first, last), *_own(search)]
    return {"filter": lambda document: all(test(document) for test in tests)}


def _faiss(store: Any, first: int, last: int, search: SearchKwargs) -> SearchKwargs:
    tests = [partial(_overlaps, first=first, last=last), *map(store._create_filter_func, _own(search))]
    depth = _FAISS_GPU_DEPTH if type(store.index).__name__.startswith("Gpu") else _FAISS_DEPTH
    return {
        "filter": lambda metadata: all(test(metadata) for test in tests),
        "fetch_k": max(min(store.index.ntotal, depth), search.get("fetch_k", 1)),
    }


# By package and class name, so that no store has to be installed.
_DIALECTS: dict[tuple[str, str], Callable[..., SearchKwargs]] = {
    ("langchain_azure_ai", "AzureSearch"): _odata,
    ("langchain_chroma", "Chroma"): _operators,
    ("langchain_community", "AzureSearch"): _odata,
    ("langchain_community", "FAISS"): _faiss,
    ("langchain_core", "InMemoryVectorStore"): _in_memory,
    ("langchain_elasticsearch", "AsyncElasticsearchStore"): _elasticsearch,
    ("langchain_elasticsearch", "ElasticsearchStore"): _elasticsearch,
    ("langchain_mongodb", "MongoDBAtlasVectorSearch"): partial(_operators, key="pre_filter"),
    ("langchain_postgres", "AsyncPGVectorStore"): _operators,
    ("langchain_postgres", "PGVector"): _operators,
    ("langchain_postgres", "PGVectorStore"): _operators,
    ("langchain_qdrant", "QdrantVectorStore"): _qdrant,
}
# With MMR, Elasticsearch ignores a filter, and FAISS would compare all that passes it with each other.
_NOT_WITH_MMR = _elasticsearch, _faiss


def built_in_filter(store: VectorStore, *, mmr: bool) -> TimeFilter | None:
    for kind in type(store).__mro__:
        if dialect := _DIALECTS.get((kind.__module__.partition(".")[0], kind.__name__)):
            return None if mmr and dialect in _NOT_WITH_MMR else partial(dialect, store)
    return None
