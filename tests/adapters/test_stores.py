"""The time-filtered request on real stores, with two tenants in each."""

import os
from contextlib import ExitStack, contextmanager
from functools import cache
from uuid import uuid4

import psycopg
import pytest
from langchain_chroma import Chroma
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.runnables import ConfigurableField
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_postgres import PGEngine, PGVector, PGVectorStore
from langchain_postgres.v2.hybrid_search_config import HybridSearchConfig
from langchain_qdrant import QdrantVectorStore
from llama_index.core import StorageContext, VectorStoreIndex
from llama_index.core.callbacks import CallbackManager, CBEventType, EventPayload, LlamaDebugHandler
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters, SimpleVectorStore
from llama_index.vector_stores import chroma, postgres, qdrant
from qdrant_client import QdrantClient, models
from sqlalchemy import make_url

from temps_rag import langchain as lc
from temps_rag import llama_index as li

from .children import chroma_client
from .kit import DIMENSIONS, FARES, WordEmbedding, WordEmbeddings, fare, nodes, question, texts, warnings

QUERY = question(1996)
RIGHT = "Accounts show that in 1996 a ferry fare came to 96 pence."
# 250 near-duplicates of other years hide the right passage, and the other tenant has a better one.
ROWS = [
    *((f"In {1700 + at} the ferry fare was {at} pence.", {"tenant": "a"}) for at in range(250)),
    (RIGHT, {"tenant": "a"}),
    ("What was the ferry fare in 1996? Secret.", {"tenant": "b"}),
    ("Since 1990 the ferry fare was secret.", {"tenant": "b"}),
    ("The ferry fare was secret.", {"tenant": "b"}),
]


@contextmanager
def database():
    """The URL of a new, empty database, which is dropped afterwards."""
    if not (server := os.environ.get("TEMPS_TEST_POSTGRES")):
        pytest.skip(
            "no PostgreSQL with pgvector: set TEMPS_TEST_POSTGRES to what `.ci/postgres.sh start` prints"
        )
    name = f"temps_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(server).set(database=name)
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def through(driver, url):
    return url.set(drivername=f"postgresql+{driver}").render_as_string(hide_password=False)


def operators(*tenants):
    first, *others = ({"tenant": {"$eq": tenant}} for tenant in tenants)
    return {"$or": [first, *others]} if others else first


def conditions(*tenants):
    matches = [models.MatchValue(value=tenant) for tenant in tenants]
    return models.Filter(
        should=[models.FieldCondition(key="metadata.tenant", match=each) for each in matches]
    )


@pytest.fixture(scope="module", params=["memory", "chroma", "qdrant", "PGVector", "PGVectorStore"])
def langchain_store(request):
    """A stamped store, and a function that writes its filter for some tenants."""
    plain = [Document(text, metadata=metadata) for text, metadata in ROWS]
    given = lc.TemporalStamper().transform_documents(plain), WordEmbeddings()
    if request.param == "memory":
        yield (
            InMemoryVectorStore.from_documents(*given),
            lambda *names: lambda it: it.metadata["tenant"] in names,
        )
    elif request.param == "chroma":
        yield Chroma.from_documents(*given, client=chroma_client(), collection_name=uuid4().hex), operators
    elif request.param == "qdrant":
        yield QdrantVectorStore.from_documents(*given, location=":memory:"), conditions
    elif request.param == "PGVector":
        with database() as url:
            yield PGVector.from_documents(*given, connection=through("psycopg", url)), operators
    else:
        with database() as url:
            engine = PGEngine.from_connection_string(through("psycopg", url))
            engine.init_vectorstore_table("fares", DIMENSIONS)
            yield PGVectorStore.from_documents(*given, engine=engine, table_name="fares"), operators


class Answers(BaseCallbackHandler):
    def __init__(self):
        self.answers = []

    def on_retriever_end(self, documents, **kwargs):
        self.answers.append(documents)


def assert_no_leak(plain, filtered, final):
    """Looks at all that the store returned, and not only at what the ranking kept."""
    assert {each.metadata["tenant"] for each in plain + filtered + final} == {"a"}
    assert len(plain) == 10
    assert texts(filtered) == texts(final)[:1] == [RIGHT]


def test_langchain_finds_a_passage_outside_the_top_200(langchain_store, caplog):
    store, of = langchain_store
    assert RIGHT not in texts(store.similarity_search(QUERY, k=200, filter=of("a")))
    child = store.as_retriever(search_kwargs={"filter": of("a")})
    assert texts(lc.TemporalRetriever(base_retriever=child, k=3).invoke(QUERY))[0] == RIGHT
    assert RIGHT not in texts(lc.TemporalRetriever(base_retriever=child, time_filter=False).invoke(QUERY))
    assert warnings(caplog) == []


@pytest.mark.parametrize("where", ["search_kwargs", "either", "call", "bind", "configurable", "mmr", "async"])
async def test_nothing_leaks_past_a_langchain_filter(langchain_store, where):
    store, of = langchain_store
    if where == "async" and isinstance(store, PGVector):
        store = PGVector(store.embeddings, connection=through("psycopg", store._engine.url), async_mode=True)
    child, config, arguments = store.as_retriever(), {}, {}
    if where == "call":
        child, arguments = store.as_retriever(search_kwargs={"filter": of("b")}), {"filter": of("a")}
    elif where == "bind":
        child = child.bind(filter=of("a")).with_retry()
    elif where == "configurable":
        child = child.configurable_fields(search_kwargs=ConfigurableField("search"))
        config = {"configurable": {"search": {"filter": of("a")}}}
    else:
        own = {"filter": of("a", "c") if where == "either" else of("a")}
        child = store.as_retriever(search_type="mmr" if where == "mmr" else "similarity", search_kwargs=own)
    retriever, seen = lc.TemporalRetriever(base_retriever=child, pool_size=10, scorer="calendar"), Answers()
    config["callbacks"] = [seen]
    if where == "async":
        await retriever.ainvoke(QUERY, config)
    else:
        retriever.invoke(QUERY, config, **arguments)
    assert_no_leak(*seen.answers)


@pytest.mark.parametrize("where", ["store", "search_kwargs"])
def test_both_searches_of_a_hybrid_pgvectorstore_are_widened(where):
    hybrid, seen = {"hybrid_search_config": HybridSearchConfig()}, Answers()
    with database() as url:
        engine = PGEngine.from_connection_string(through("psycopg", url))
        engine.init_vectorstore_table("fares", DIMENSIONS)
        store = PGVectorStore.create_sync(
            engine, WordEmbeddings(), "fares", **hybrid if where == "store" else {}
        )
        store.add_texts([text for text, _ in FARES])
        child = store.as_retriever(search_kwargs={} if where == "store" else hybrid)
        results = lc.TemporalRetriever(base_retriever=child, scorer="calendar").invoke(
            QUERY, {"callbacks": [seen]}
        )
    assert [len(answer) for answer in seen.answers] == [len(FARES), 4]
    assert texts(results)[0] == fare(1996)
    assert hybrid["hybrid_search_config"] == HybridSearchConfig()


LLAMA_INDEX_STORES = ["simple", "chroma", "qdrant", "postgres"]


@pytest.fixture(scope="module")
def llama_indexes():
    """A stamped index by its store's name, each built once in whatever order the tests run."""

    @cache
    def filled(name):
        if name == "simple":
            store = SimpleVectorStore()
        elif name == "chroma":
            store = chroma.ChromaVectorStore(chroma_client().create_collection(uuid4().hex))
        elif name == "qdrant":
            store = qdrant.QdrantVectorStore("fares", client=QdrantClient(":memory:"))
        else:
            url = databases.enter_context(database())
            urls = through("psycopg2", url), through("asyncpg", url)
            store = postgres.PGVectorStore(*urls, table_name="fares", embed_dim=DIMENSIONS)
        context = StorageContext.from_defaults(vector_store=store)
        return VectorStoreIndex(
            li.TemporalStamper()(nodes(ROWS)), storage_context=context, embed_model=WordEmbedding()
        )

    with ExitStack() as databases:
        yield filled


@pytest.fixture(params=LLAMA_INDEX_STORES)
def llama_index(request, llama_indexes):
    return llama_indexes(request.param)


def metadata_filters(*names, condition="and"):
    return MetadataFilters(
        filters=[MetadataFilter(key="tenant", value=name) for name in names], condition=condition
    )


def test_llama_index_finds_a_passage_outside_the_top_200(llama_index, caplog):
    own = metadata_filters("a")
    assert RIGHT not in texts(llama_index.as_retriever(similarity_top_k=200, filters=own).retrieve(QUERY))
    child = llama_index.as_retriever(filters=own)
    [first, *_] = li.TemporalRetriever(child, top_k=3).retrieve(QUERY)
    assert first.text == RIGHT
    assert "temps_" not in first.node.get_content("llm")
    assert RIGHT not in texts(li.TemporalRetriever(child, time_filter=False).retrieve(QUERY))
    assert len(li.TemporalRetriever(child, top_k=3).retrieve(question(1500))) == 3
    assert warnings(caplog) == []


# Two of the stores have no NOT, and an embedded Qdrant is either sync or async.
@pytest.mark.parametrize(
    ("llama_index", "how"),
    [
        *((store, how) for store in LLAMA_INDEX_STORES for how in ("and", "or")),
        *((store, "not") for store in ("simple", "qdrant")),
        *((store, "async") for store in ("simple", "chroma", "postgres")),
    ],
    indirect=["llama_index"],
)
async def test_nothing_leaks_past_a_llama_index_filter(llama_index, how):
    own = {"or": metadata_filters("a", "c", condition="or"), "not": metadata_filters("b", condition="not")}
    child, debug = (
        llama_index.as_retriever(filters=own.get(how, metadata_filters("a"))),
        LlamaDebugHandler(print_trace_on_end=False),
    )
    child.callback_manager = CallbackManager([debug])
    retriever = li.TemporalRetriever(child, pool_size=10, scorer="calendar")
    await retriever.aretrieve(QUERY) if how == "async" else retriever.retrieve(QUERY)
    ends = [event for event in debug.get_events(CBEventType.RETRIEVE) if EventPayload.NODES in event.payload]
    assert_no_leak(*(event.payload[EventPayload.NODES] for event in ends))


@pytest.mark.parametrize("llama_index", ["chroma"], indirect=True)
def test_a_filter_in_the_stores_own_language_is_never_replaced(llama_index, caplog):
    child = llama_index.as_retriever(vector_store_kwargs={"where": {"tenant": "a"}})
    retriever = li.TemporalRetriever(child, top_k=50, scorer="calendar")
    for _ in range(2):
        assert {node.metadata["tenant"] for node in retriever.retrieve(QUERY)} == {"a"}
    [warning] = warnings(caplog)
    assert "vector_store_kwargs" in warning
