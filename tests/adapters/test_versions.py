"""`version_key` and `half_life` on the components."""

from uuid import uuid4

import lancedb
import pytest
from langchain_chroma import Chroma
from langchain_community.vectorstores import LanceDB
from langchain_milvus import Milvus
from langchain_qdrant import QdrantVectorStore
from llama_index.core import StorageContext, VectorStoreIndex
from llama_index.vector_stores.chroma import ChromaVectorStore
from llama_index.vector_stores.lancedb import LanceDBVectorStore
from pymongo.errors import OperationFailure

from temps_rag import TemporalIndex, TemporalRanker
from temps_rag import langchain as lc
from temps_rag import llama_index as li

from . import hosted
from .children import CHILDREN, chroma_client, milvus_in
from .kit import (
    WordEmbedding,
    WordEmbeddings,
    aask,
    ask,
    documents,
    embed,
    nodes,
    stamped,
    texts,
    warnings,
    wrap,
)

NOW = "2024-06-01"
TITLE = "Owner's terms"
REFUND = "What is the refund period?"


def clause(year):
    return f"The refund period is {year - 2000} days."


# The last version drops the clause, and has no word of the question. Other documents are nearer to it.
DROPPED = [
    *((clause(year), {"doc": TITLE, "date": f"{year}-01-01"}) for year in range(2010, 2020)),
    ("All sales are final.", {"doc": TITLE, "date": "2020-01-01"}),
    ("Ask for a refund at a desk.", {"doc": "Help", "date": "2009-01-01"}),
    *(
        (f"What is period {at} on the timetable?", {"doc": f"Note {at}", "date": "2021-01-01"})
        for at in range(32)
    ),
]
DROPPED = [(text, metadata | {"tenant": "a"}) for text, metadata in DROPPED]


def llama_index_on(store, rows):
    context = StorageContext.from_defaults(vector_store=store)
    return VectorStoreIndex(nodes(rows), storage_context=context, embed_model=WordEmbedding()).as_retriever()


STORES = {
    "chroma": lambda rows, _: Chroma.from_documents(
        documents(rows), WordEmbeddings(), client=chroma_client(), collection_name=uuid4().hex
    ).as_retriever(),
    "qdrant": lambda rows, _: QdrantVectorStore.from_texts(
        [text for text, _ in rows], WordEmbeddings(), [metadata for _, metadata in rows], location=":memory:"
    ).as_retriever(),
    "milvus": lambda rows, folder: Milvus.from_documents(
        documents(rows), WordEmbeddings(), connection_args=milvus_in(folder)
    ).as_retriever(),
    "lancedb": lambda rows, folder: LanceDB.from_texts(
        [text for text, _ in rows],
        WordEmbeddings(),
        [metadata for _, metadata in rows],
        lancedb.connect(folder),
    ).as_retriever(),
    "mongodb": lambda rows, _: hosted.langchain_mongodb(hosted.Service(rows)),
    "elasticsearch": lambda rows, _: hosted.langchain_elasticsearch(hosted.Service(rows)),
    "llama_chroma": lambda rows, _: llama_index_on(
        ChromaVectorStore(chroma_client().create_collection(uuid4().hex)), rows
    ),
}


def clauses(results):
    return [text for text in results if text.startswith("The refund period")]


def assert_one_version(asked):
    assert clauses(asked(REFUND)) == []
    assert "Ask for a refund at a desk." in asked("Where is a refund desk?")
    assert clauses(asked("What is the current refund period?")) == []
    for year in (2010, 2014, 2019):
        assert clauses(asked(f"What was the refund period on 5 June {year}?")) == [clause(year)]
    assert sorted(clauses(asked("What was the refund period from June 2012 to June 2013?"))) == [
        clause(2012),
        clause(2013),
    ]


@pytest.mark.parametrize("with_stamps", [False, True], ids=["unstamped", "stamped"])
@pytest.mark.parametrize("name", CHILDREN)
async def test_a_dropped_clause_does_not_come_back_from_a_child_in_this_process(name, with_stamps, caplog):
    child = CHILDREN[name](stamped(DROPPED) if with_stamps else DROPPED)
    retriever = wrap(child, 10, pool_size=10, version_key="doc", now=NOW)
    assert_one_version(lambda query: ask(retriever, query))
    assert clauses(await aask(retriever, REFUND)) == []
    assert clauses(ask(wrap(child, 10, pool_size=10, now=NOW), "refund period"))
    assert warnings(caplog) == []


@pytest.mark.filterwarnings("ignore:No results found")
@pytest.mark.parametrize("with_stamps", [False, True], ids=["unstamped", "stamped"])
@pytest.mark.parametrize("name", STORES)
def test_nor_from_a_store(name, with_stamps, tmp_path, caplog):
    child = STORES[name](stamped(DROPPED) if with_stamps else DROPPED, tmp_path)
    retriever = wrap(child, 10, pool_size=10, version_key="doc", now=NOW)
    assert_one_version(lambda query: ask(retriever, query))
    assert warnings(caplog) == []


def test_nor_from_an_index():
    for retriever in index_retrievers(DROPPED, version_key="doc", pool_size=10):
        assert_one_version(lambda query, retriever=retriever: ask(retriever, query))


def test_a_name_with_a_quote_never_goes_into_a_query_that_is_pasted_together(tmp_path, monkeypatch):
    child, asked = llama_index_on(LanceDBVectorStore(str(tmp_path)), stamped(DROPPED)), []
    query = LanceDBVectorStore.query
    monkeypatch.setattr(
        LanceDBVectorStore, "query", lambda store, it: asked.append(it.filters) or query(store, it)
    )
    assert clauses(ask(wrap(child, version_key="doc", now=NOW), REFUND)) == []
    assert len(asked) > 1
    assert "Owner" not in str(asked)


def test_a_store_that_refuses_the_key_is_asked_by_time_alone(caplog):
    class Unindexed(hosted.Service):
        def search(self, vector, k, filter, passes):
            if "'doc'" in str(filter):
                raise OperationFailure("Path 'doc' needs to be indexed", 8)
            return super().search(vector, k, filter, passes)

    child = hosted.langchain_mongodb(Unindexed(stamped(DROPPED[:20])))
    retriever = wrap(child, 10, pool_size=10, version_key="doc", now=NOW, time_filter=True)
    assert [clauses(ask(retriever, REFUND)) for _ in range(2)] == [[], []]
    [warning] = warnings(caplog)
    assert "refused a filter on the version_key 'doc'" in warning


def test_a_long_history_does_not_hide_the_last_version():
    rows = [
        (f"{clause(2010)} See part {at}.", {"doc": "T", "date": f"{2010 + at % 9}-01-01"}) for at in range(90)
    ]
    rows = [
        (text, metadata | {"tenant": "a"})
        for text, metadata in [*rows, ("Final.", {"doc": "T", "date": "2020"})]
    ]
    child = hosted.langchain_mongodb(hosted.Service(stamped(rows)))
    assert ask(wrap(child, pool_size=5, version_key="doc", now=NOW), REFUND) == ["Final."]


def test_an_unchanged_clause_keeps_its_place_in_an_ensemble():
    rows = [(clause(2010), {"doc": "T", "date": str(year)}) for year in (2010, 2020, 2015)] + DROPPED[11:]
    best = wrap(CHILDREN["ensemble"](rows), pool_size=10, version_key="doc", now=NOW).invoke(REFUND)[0]
    assert (best.page_content, best.metadata["date"]) == (clause(2010), "2020")


def index_retrievers(rows, ranker=None, **options):
    ranker = ranker or TemporalRanker(scorer="calendar")
    options = {"now": NOW} | options
    first = lc.TemporalIndexRetriever(
        index=TemporalIndex(ranker=ranker), embeddings=WordEmbeddings(), k=10, **options
    )
    first.add_documents(documents(rows))
    second = li.TemporalIndexRetriever(TemporalIndex(ranker=ranker), WordEmbedding(), top_k=10, **options)
    second.insert_nodes(nodes(rows))
    return first, second


def test_every_component_keeps_the_version_in_force(build):
    pipeline = build(DROPPED[:10], scorer="calendar", version_key="doc", now=NOW)
    assert texts(pipeline.ask(REFUND)) == [clause(2019)]
    assert texts(pipeline.ask("What was the refund period in May 2013?")) == [clause(2013)]


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ((None, None, None), "no text or number"),
        ((7, "7", 7), "both texts and numbers"),
        (("", " ", ""), "no text"),
    ],
)
def test_a_missing_or_mixed_key_gives_the_plain_result_and_one_warning(build, values, said, caplog):
    rows = [
        (text, {"date": metadata["date"]} | ({} if value is None else {"doc": value}))
        for (text, metadata), value in zip(DROPPED, values, strict=False)
    ]
    pipeline, plain = build(rows, scorer="calendar", version_key="doc"), build(rows, scorer="calendar")
    for query in (REFUND, "What was the refund period in 2011?"):
        assert texts(pipeline.ask(query)) == texts(plain.ask(query))
    [warning] = warnings(caplog)
    assert said in warning


# The newest is the least similar, so that only a widened pool holds it.
AGEING = [
    *DROPPED[:9],
    ("The refund period is now longer, at 30 days.", {"date": "2024-05-01"}),
    *DROPPED[-3:],
]


def test_half_life_puts_the_recent_first_where_no_time_is_asked(build):
    pipeline = build(AGEING, top=1, scorer="calendar", half_life=90, now=NOW)
    assert texts(pipeline.ask(REFUND)) == [AGEING[9][0]] != texts(pipeline.plain(REFUND))[:1]
    assert texts(pipeline.ask("What was the refund period in 2012?")) == [clause(2012)]


def test_half_life_on_an_index_or_its_retrievers():
    own = index_retrievers(AGEING, TemporalRanker(half_life=90))
    for retriever in (*index_retrievers(AGEING, half_life=90), *own):
        assert ask(retriever, REFUND)[0] == AGEING[9][0]
    assert own[0].index.search(REFUND, embed, top_n=1, now=NOW)[0].text == AGEING[9][0]


@pytest.mark.parametrize(
    "options",
    [
        *({"half_life": value} for value in (0, -1, True, "30", float("nan"))),
        {"half_life": 9, "prefer_current": True},
    ],
)
def test_a_bad_half_life_is_refused_at_once(build, options):
    with pytest.raises(ValueError, match="half_life"):
        build(AGEING, **options)
    with pytest.raises(ValueError, match="half_life"):
        index_retrievers(AGEING, **options)
