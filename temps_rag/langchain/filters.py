"""The time filter in each vector store's own dialect, joined to the user's filter."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from langchain_core.documents import Document
from langchain_core.vectorstores import VectorStore

from temps_rag.adapters.filters import Condition, for_elasticsearch
from temps_rag.adapters.rewrite import package_and_class

SearchKwargs = dict[str, Any]
TimeFilter = Callable[[int, int, SearchKwargs], SearchKwargs]
"""(first day, last day, the plain request's search arguments) -> the arguments to set on top of those."""
Dialect = Callable[[Any, Sequence[Condition], SearchKwargs], SearchKwargs]
"""The same for a store that is built in: (the store, the conditions, the search arguments)."""

_SYMBOLS = {"lte": "<=", "gte": ">=", "in": "in"}


def _own(search: SearchKwargs, key: str = "filter") -> list[Any]:
    return [search[key]] if search.get(key) else []


def _quoted(value: object) -> str:
    """A literal of SQL or OData."""
    return "'{}'".format(value.replace("'", "''")) if isinstance(value, str) else str(value)


def _operators(
    store: Any, conditions: Sequence[Condition], search: SearchKwargs, key: str = "filter"
) -> SearchKwargs:
    tests = [*_own(search, key), *({each.key: {f"${each.operator}": each.value}} for each in conditions)]
    return {key: {"$and": tests} if len(tests) > 1 else tests[0]}


def _qdrant(store: Any, conditions: Sequence[Condition], search: SearchKwargs) -> SearchKwargs:
    from qdrant_client.models import FieldCondition, Filter, MatchAny, Range

    tests = _own(search)
    for key, operator, value in conditions:
        test: Any = (
            {"match": MatchAny(any=value)} if operator == "in" else {"range": Range(**{operator: value})}
        )
        tests.append(FieldCondition(key=f"{store.metadata_payload_key}.{key}", **test))
    return {"filter": Filter(must=tests)}


def _elasticsearch(store: Any, conditions: Sequence[Condition], search: SearchKwargs) -> SearchKwargs:
    return {"filter": for_elasticsearch(conditions, search.get("filter"))}


def _odata(store: Any, conditions: Sequence[Condition], search: SearchKwargs) -> SearchKwargs:
    tests = [f"({each})" for each in _own(search, "filters")]
    for key, operator, value in conditions:
        if operator == "in":
            tests.append("({})".format(" or ".join(f"{key} eq {_quoted(each)}" for each in value)))
        else:
            tests.append(f"{key} {'le' if operator == 'lte' else 'ge'} {value}")
    return {"filters": " and ".join(tests)}


def _milvus(store: Any, conditions: Sequence[Condition], search: SearchKwargs) -> SearchKwargs:
    tests = [f"({each})" for each in _own(search, "expr")]
    tests += [
        f"{key} {_SYMBOLS[how]} {json.dumps(value, ensure_ascii=False)}" for key, how, value in conditions
    ]
    return {"expr": " and ".join(tests)}


def _lancedb(store: Any, conditions: Sequence[Condition], search: SearchKwargs) -> SearchKwargs:
    from langchain_community.vectorstores.lancedb import to_lance_filter

    tests = [f"({to_lance_filter(each) if isinstance(each, dict) else each})" for each in _own(search)]
    for key, operator, value in conditions:
        literal = f"({', '.join(map(_quoted, value))})" if operator == "in" else value
        tests.append(f"metadata.{key} {_SYMBOLS[operator]} {literal}")
    # By default it would filter only the nearest `k`.
    return {"filter": " AND ".join(tests), "prefilter": True}


def _in_memory(store: Any, conditions: Sequence[Condition], search: SearchKwargs) -> SearchKwargs:
    def passes(document: Document) -> bool:
        ours = all(each.holds(document.metadata) for each in conditions)
        return ours and all(test(document) for test in _own(search))

    return {"filter": passes}


_DIALECTS: dict[tuple[str, str], Dialect] = {
    ("langchain_azure_ai", "AzureSearch"): _odata,
    ("langchain_chroma", "Chroma"): _operators,
    ("langchain_community", "AzureSearch"): _odata,
    ("langchain_community", "LanceDB"): _lancedb,
    ("langchain_core", "InMemoryVectorStore"): _in_memory,
    ("langchain_elasticsearch", "AsyncElasticsearchStore"): _elasticsearch,
    ("langchain_elasticsearch", "ElasticsearchStore"): _elasticsearch,
    ("langchain_milvus", "Milvus"): _milvus,
    ("langchain_mongodb", "MongoDBAtlasVectorSearch"): partial(_operators, key="pre_filter"),
    ("langchain_postgres", "AsyncPGVectorStore"): _operators,
    ("langchain_postgres", "PGVector"): _operators,
    ("langchain_postgres", "PGVectorStore"): _operators,
    ("langchain_qdrant", "QdrantVectorStore"): _qdrant,
}
# With MMR, Elasticsearch ignores a filter, and LanceDB applies it only to the nearest few.
_NOT_WITH_MMR = _elasticsearch, _lancedb


def dialect_of(store: VectorStore, *, mmr: bool) -> Dialect | None:
    dialect = next(filter(None, map(_DIALECTS.get, package_and_class(store))), None)
    return None if mmr and dialect in _NOT_WITH_MMR else dialect
