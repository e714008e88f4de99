"""The time filter on hosted stores, and what happens when one refuses it or is down."""

import json
from types import SimpleNamespace
from typing import Any

import faiss
import httpx
import pytest
from azure.core.exceptions import HttpResponseError, ServiceRequestError
from elastic_transport import ApiResponseMeta, ConnectionTimeout
from elasticsearch import ApiError, BadRequestError
from langchain_qdrant import QdrantVectorStore
from llama_index.core import StorageContext, VectorStoreIndex
from llama_index.core.vector_stores import SimpleVectorStore
from llama_index.vector_stores import qdrant
from llama_index.vector_stores.faiss import FaissVectorStore
from pymongo.errors import ExecutionTimeout, OperationFailure, ServerSelectionTimeoutError
from qdrant_client import QdrantClient
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse
from sqlalchemy.exc import OperationalError

from temps_rag import langchain as lc
from temps_rag import llama_index as li
from temps_rag.documents.stamps import FIRST, LAST

from . import hosted
from .kit import DIMENSIONS, WordEmbedding, WordEmbeddings, fare, nodes, question, stamped, texts, warnings

QUERY = question(1996)
RIGHT = "Accounts show that in 1996 a ferry fare came to 96 pence."
ROWS = stamped(
    [
        *((f"In {1700 + at} the ferry fare was {at} pence.", {"tenant": "a"}) for at in range(70)),
        (RIGHT, {"tenant": "a"}),
        ("What was the ferry fare in 1996? Secret.", {"tenant": "b"}),
    ]
)
STORES = [
    hosted.langchain_elasticsearch,
    hosted.langchain_mongodb,
    hosted.langchain_azure,
    hosted.llama_index_elasticsearch,
    hosted.llama_index_elasticsearch_with_es_filter,
    hosted.llama_index_mongodb,
    hosted.llama_index_azure,
]


def wrap(child, **options):
    options = {"scorer": "calendar", "pool_size": 10} | options
    if hasattr(child, "invoke"):
        return lc.TemporalRetriever(base_retriever=child, **options)
    return li.TemporalRetriever(child, **options)


async def ask(retriever, query=QUERY):
    if isinstance(retriever, lc.TemporalRetriever):
        return texts(retriever.invoke(query))
    if "Elasticsearch" in type(retriever._child._vector_store).__name__:  # it has only an async client
        return texts(await retriever.aretrieve(query))
    return texts(retriever.retrieve(query))


@pytest.mark.parametrize("store", STORES)
async def test_the_filter_finds_a_passage_outside_the_pool_and_keeps_the_users(store, caplog):
    service = hosted.Service(ROWS)
    assert (await ask(wrap(store(service))))[0] == RIGHT
    plain, filtered = ([text for _, text, _ in answer] for answer in service.answers)
    assert (len(plain), RIGHT in plain, filtered) == (10, False, [RIGHT])
    assert {metadata["tenant"] for answer in service.answers for *_, metadata in answer} == {"a"}
    assert warnings(caplog) == []


@pytest.mark.parametrize("search_type", ["similarity", "similarity_score_threshold"])
async def test_elasticsearch_is_given_candidates_enough_for_a_wide_pool(search_type):
    service, bodies = hosted.Service(ROWS), []
    child = hosted.langchain_elasticsearch(service)
    child.search_type = search_type
    child.search_kwargs |= {
        "score_threshold": 0.1,
        "custom_query": lambda body, _: bodies.append(body) or body,
    }
    assert (await ask(wrap(child, pool_size=60)))[0] == RIGHT
    assert (len(service.answers[0]), len(bodies)) == (60, 2)


@pytest.mark.parametrize(
    "store",
    [
        lambda service: hosted.langchain_elasticsearch(service, hybrid=True),
        lambda service: hosted.llama_index_elasticsearch(
            service, hybrid=True, filters=hosted.of_a(), vector_store_query_mode="hybrid"
        ),
    ],
    ids=["langchain", "llama_index"],
)
async def test_elasticsearchs_hybrid_search_gets_a_window_as_wide_as_the_pool(store, caplog):
    service = hosted.Service(ROWS)
    assert (await ask(wrap(store(service), pool_size=50)))[0] == RIGHT
    assert len(service.answers[0]) == 50
    assert warnings(caplog) == []


@pytest.mark.parametrize(
    "store",
    [
        lambda service: hosted.langchain_azure(service, "semantic_hybrid"),
        lambda service: hosted.llama_index_azure(service, vector_store_query_mode="semantic_hybrid"),
    ],
    ids=["langchain", "llama_index"],
)
async def test_azures_semantic_ranker_is_never_asked_for_more_than_50(store, caplog):
    service = hosted.Service(stamped([(fare(year), {"tenant": "a"}) for year in range(1700, 2020)]))
    retriever = wrap(store(service), pool_size=60, now="2020-06-01")
    assert (await ask(retriever, "What is the latest ferry fare?"))[0] == fare(2019)
    assert max(map(len, service.answers)) == 50
    assert warnings(caplog) == []


def test_llama_indexs_redis_says_when_its_schema_lacks_the_keys(caplog):
    asked = []

    class RedisVectorStore(SimpleVectorStore):  # The real one needs an older numpy, and a server module.
        __module__ = "llama_index.vector_stores.redis.base"
        schema: Any = None

        def query(self, query, **kwargs):
            asked.append(query.filters)
            return super().query(query, **kwargs)

    def child(*fields):
        store = RedisVectorStore()
        store.schema = SimpleNamespace(fields=dict.fromkeys(["text", "vector", *fields]))
        context = StorageContext.from_defaults(vector_store=store)
        index = VectorStoreIndex(nodes(ROWS[:-1]), storage_context=context, embed_model=WordEmbedding())
        return index.as_retriever(vector_store_query_mode="mmr")

    assert RIGHT in texts(wrap(child(FIRST, LAST)).retrieve(QUERY))
    assert warnings(caplog) == []
    asked.clear()
    wrap(child()).retrieve(QUERY)
    assert asked == [None]
    [warning] = warnings(caplog)
    assert f"Add {FIRST} and {LAST} to the schema" in warning
    with pytest.raises(ValueError, match="to the schema"):
        wrap(child(), time_filter=True)


def test_elasticsearch_with_mmr_cannot_be_filtered():
    with pytest.raises(ValueError, match="without MMR, Elasticsearch"):
        wrap(hosted.langchain_elasticsearch(hosted.Service(ROWS), search_type="mmr"), time_filter=True)


def from_elasticsearch(kind, status, message):
    return kind(message, ApiResponseMeta(status, "1.1", {}, 0, None), {})


def from_azure(status, message):
    error = HttpResponseError(message)
    error.status_code = status
    return error


def from_qdrant(status, message):
    return UnexpectedResponse(
        status, "", json.dumps({"status": {"error": message}}).encode(), httpx.Headers()
    )


def wrapping(cause):
    error = ValueError(f"Error raised by inference endpoint: {cause}")
    error.__context__ = cause
    return error


NO_PAYLOAD_INDEX = f'Index required but not found for "metadata.{FIRST}" of one of the types: [integer]'
NOT_INDEXED = f"PlanExecutor error during aggregation :: caused by :: Path '{FIRST}' needs to be indexed"
NO_FIELD = f"Invalid expression: Could not find a property named '{FIRST}' on type 'search.document'."


async def assert_falls_back(child, said, caplog):
    plain, retriever = await ask(wrap(child, time_filter=False)), wrap(child)
    assert plain
    assert [await ask(retriever), await ask(retriever)] == [plain, plain]
    [warning] = warnings(caplog)
    assert "refused the time filter" in warning
    assert said in warning
    with pytest.raises(Exception, match=said):
        await ask(wrap(child, time_filter=True))


@pytest.mark.parametrize(
    ("store", "error", "said"),
    [
        (
            hosted.langchain_elasticsearch,
            from_elasticsearch(BadRequestError, 400, "not indexed"),
            "not indexed",
        ),
        (hosted.llama_index_elasticsearch, from_elasticsearch(BadRequestError, 400, "no range"), "no range"),
        (hosted.langchain_mongodb, OperationFailure(NOT_INDEXED, 8), "needs to be indexed"),
        (hosted.llama_index_mongodb, OperationFailure(NOT_INDEXED, 8), "needs to be indexed"),
        (hosted.langchain_azure, from_azure(400, NO_FIELD), "Could not find a property"),
        (lambda service: hosted.llama_index_azure(service, stamp_fields=()), None, "missing a mapping"),
    ],
)
async def test_a_refusal_leaves_the_plain_request_and_one_warning(store, error, said, caplog):
    await assert_falls_back(store(hosted.Service(ROWS, error)), said, caplog)


async def test_llama_indexs_faiss_store_has_no_filters_and_is_filtered_here(caplog):
    context = StorageContext.from_defaults(vector_store=FaissVectorStore(faiss.IndexFlatIP(DIMENSIONS)))
    child = VectorStoreIndex(
        nodes(ROWS[:-1]), storage_context=context, embed_model=WordEmbedding()
    ).as_retriever()
    assert RIGHT not in await ask(wrap(child, time_filter=False))
    assert (await ask(wrap(child)))[0] == RIGHT
    assert warnings(caplog) == []


@pytest.mark.filterwarnings("ignore:Payload indexes have no effect in the local Qdrant")
@pytest.mark.parametrize(("framework", "status"), [("langchain", 400), ("llama_index", 403)])
async def test_qdrant_in_strict_mode_with_no_payload_index(framework, status, caplog, monkeypatch):
    if framework == "langchain":
        given = [text for text, _ in ROWS], WordEmbeddings(), [metadata for _, metadata in ROWS]
        child = QdrantVectorStore.from_texts(*given, location=":memory:").as_retriever()
    else:
        store = qdrant.QdrantVectorStore("fares", client=QdrantClient(":memory:"))
        context = StorageContext.from_defaults(vector_store=store)
        child = VectorStoreIndex(
            nodes(ROWS), storage_context=context, embed_model=WordEmbedding()
        ).as_retriever()
    query_points = QdrantClient.query_points

    def strictly(client, **request):  # the embedded Qdrant has no strict mode
        if FIRST in str(request["query_filter"]):
            raise from_qdrant(status, NO_PAYLOAD_INDEX)
        return query_points(client, **request)

    monkeypatch.setattr(QdrantClient, "query_points", strictly)
    await assert_falls_back(child, "Index required", caplog)


OUTAGES = [
    ConnectionResetError("reset by peer"),
    httpx.PoolTimeout("no free connection"),
    RuntimeError("the store is restarting"),
    ConnectionTimeout("timed out"),
    from_elasticsearch(ApiError, 503, "unavailable"),
    from_elasticsearch(ApiError, 429, "too many requests"),
    ServerSelectionTimeoutError("no primary"),
    ExecutionTimeout("operation exceeded time limit", 50),
    OperationFailure("Authentication failed", 18),
    ServiceRequestError("name not resolved"),
    from_azure(401, "bad key"),
    from_qdrant(502, "bad gateway"),
    ResponseHandlingException(httpx.ReadTimeout("timed out")),
    OperationalError(f"SELECT 1 WHERE {FIRST} <= 0", {}, Exception("server closed the connection")),
    json.JSONDecodeError("Expecting value", "<html>", 0),
    wrapping(httpx.ConnectError("refused")),
    wrapping(from_azure(500, "internal error")),
]


@pytest.mark.parametrize("error", OUTAGES, ids=lambda error: type(error).__name__)
async def test_an_outage_between_the_requests_still_raises(error, caplog):
    retriever = wrap(hosted.langchain_mongodb(hosted.Service(ROWS, error)))
    with pytest.raises(type(error)) as sync:
        retriever.invoke(QUERY)
    with pytest.raises(type(error)) as awaited:
        await retriever.ainvoke(QUERY)
    assert sync.value is awaited.value is error
    assert warnings(caplog) == []


def test_a_refusal_of_the_plain_request_raises():
    child = hosted.langchain_mongodb(hosted.Service(ROWS, OperationFailure(NOT_INDEXED, 8)))
    with pytest.raises(OperationFailure):
        wrap(child).invoke(QUERY, pre_filter={FIRST: {"$gte": 0}})
