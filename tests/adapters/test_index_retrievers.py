"""`TemporalIndex` as a retriever in both frameworks."""

import copy
import pickle
from datetime import date

import pytest
from langchain_tests.integration_tests import RetrieversIntegrationTests
from llama_index.core.schema import MetadataMode, NodeRelationship, QueryBundle, RelatedNodeInfo

from temps_rag import TemporalIndex, TemporalRanker
from temps_rag import langchain as lc
from temps_rag import llama_index as li

from .kit import (
    FARES,
    UNTIMED,
    WordEmbedding,
    WordEmbeddings,
    documents,
    embed,
    fare,
    nodes,
    question,
    stamped,
    texts,
)

LAST_YEAR = question("last year")


def new_index():
    return TemporalIndex(ranker=TemporalRanker(scorer="calendar"))


def in_langchain(rows=FARES, index=None, **options):
    index = new_index() if index is None else index
    retriever = lc.TemporalIndexRetriever(index=index, embeddings=WordEmbeddings(), k=3, **options)
    retriever.add_documents(documents(rows))
    return retriever


def in_llama_index(rows=FARES, index=None, **options):
    retriever = li.TemporalIndexRetriever(
        new_index() if index is None else index, WordEmbedding(), top_k=3, **options
    )
    retriever.insert_nodes(nodes(rows))
    return retriever


def ask(retriever, query):
    return retriever.retrieve(query) if hasattr(retriever, "retrieve") else retriever.invoke(query)


@pytest.fixture(params=[in_langchain, in_llama_index])
def filled(request):
    return request.param


class TestStandardSuite(RetrieversIntegrationTests):
    retriever_constructor = lc.TemporalIndexRetriever
    retriever_query_example = question(1996)

    @property
    def retriever_constructor_params(self):
        return {"index": in_langchain().index, "embeddings": WordEmbeddings()}


async def test_it_searches_by_time_beyond_the_pool(filled):
    retriever = filled(pool_size=3, index=TemporalIndex())
    call = getattr(retriever, "aretrieve", None) or retriever.ainvoke
    for year in (1984, 1996, 2019):
        results = ask(retriever, question(year))
        assert (len(results), texts(results)[0], results[0].metadata["n"]) == (3, fare(year), year)
        assert texts(await call(question(year))) == texts(results)
    assert len(ask(retriever, UNTIMED)) == 3


def test_it_reads_dates_from_metadata_and_takes_a_clock(filled):
    rows = [
        (f"The ferry fare went {way}.", {"sent": date(year, 5, 1)})
        for way, year in [("up", 1996), ("down", 2003)]
    ]
    for now, (text, _) in zip(("1997-06-01", "2004-06-01"), rows, strict=True):
        assert texts(ask(filled(rows, date_key="sent", now=now), LAST_YEAR))[0] == text


def test_each_request_has_its_own_clock():
    now = date(1997, 6, 1)
    assert texts(in_langchain().invoke(LAST_YEAR, now=now))[0] == fare(1996)
    assert texts(in_langchain().invoke(LAST_YEAR, {"metadata": {"now": now}}))[0] == fare(1996)
    assert texts(in_llama_index().with_now(now).retrieve(LAST_YEAR))[0] == fare(1996)


def test_a_request_states_its_own_window():
    window = "2003-01-01", "2003-12-31"
    [document, *_] = in_langchain().invoke(question(1996), during=window)
    assert (document.page_content, document.metadata["temporal_fit"]) == (fare(2003), "match")
    [(node, hit), *_] = in_llama_index().with_during(*window).explain(question(1996))
    assert (node.text, hit.fit, str(hit.last_day)) == (fare(2003), "match", "2003-12-31")


def test_it_shows_the_dates_of_documents_and_of_stamped_sections(filled):
    rows = [("The ferry fare rose yesterday.", {"sent": "1996-04-19"})]
    results = ask(filled(rows, date_key="sent", show_dates=True), UNTIMED)
    assert texts(results) == ["1996-04-19: The ferry fare rose yesterday (1996-04-18)."]
    rows = stamped([("## 2003-05-02\n\nNotes.", {"source": "log"}), (rows[0][0], {"source": "log"})])
    results = ask(filled(rows, show_dates=True), UNTIMED)
    assert texts(results)[0] == "2003-05-02: The ferry fare rose yesterday (2003-05-01)."


def test_strict_and_prefer_current_hold_for_one_retriever_of_a_shared_index(filled):
    rows = [
        ("The ferry fare was 80.", {"date": "1980-05-01"}),
        ("The ferry fare is 99.", {"date": "2019-05-01"}),
    ]
    (old, _), (new, _) = rows
    plain = filled(rows, index := new_index())
    assert texts(ask(filled([], index, strict=True), question(1980))) == [old]
    assert texts(ask(filled([], index, prefer_current=True), UNTIMED))[0] == new
    assert texts(ask(plain, question(1980))) == texts(ask(plain, UNTIMED)) == [old, new]


def test_nothing_leaks_past_where(filled):
    retriever = filled(where=lambda metadata: metadata["n"] < 1982)
    for query in (question(1996), UNTIMED):
        assert {*texts(ask(retriever, query))} == {fare(1980), fare(1981)}


@pytest.mark.parametrize("key", ["doc_id", "document_id", "ref_doc_id"])
def test_a_users_own_document_id_is_kept(filled, key):
    rows = [(fare(1980), {key: "mine"}), (fare(1981), {key: "theirs"})]
    [result] = ask(filled(rows, where=lambda metadata: metadata[key] == "mine"), question(1981))
    assert (texts([result]), result.metadata[key]) == ([fare(1980)], "mine")


def test_a_calls_where_holds_on_top_of_the_retrievers():
    retriever = in_langchain(where=lambda metadata: metadata["n"] < 1982)
    assert texts(retriever.invoke(question(1996), where=lambda metadata: metadata["n"] > 1980)) == [
        fare(1981)
    ]


def test_a_saved_index_serves_either_framework(filled, tmp_path):
    filled(index=(index := new_index()))
    index.save(tmp_path / "fares")
    for reopen in (in_langchain, in_llama_index):
        [first, *_] = ask(
            reopen([], TemporalIndex.load(tmp_path / "fares", ranker=index.ranker)), question(1996)
        )
        assert (texts([first]), first.metadata["n"]) == ([fare(1996)], 1996)


def test_documents_and_nodes_come_back_whole():
    [document] = in_langchain(FARES[:1]).invoke(question(1980))
    assert (document.id, type(document.metadata["relevance_score"])) == ("0", float)
    assert "1980" in document.metadata["temporal_reason"]

    [node] = nodes(FARES[:1])
    node.relationships[NodeRelationship.SOURCE] = RelatedNodeInfo(node_id="fares.txt")
    retriever = in_llama_index([])
    retriever.insert_nodes([node])
    [result] = retriever.retrieve(question(1980))
    assert result.node == node
    assert result.node.get_content(MetadataMode.LLM) == node.get_content(MetadataMode.LLM)


def test_a_bundles_own_embedding_is_used():
    retriever = in_llama_index([("Boats.", {}), ("Trains.", {})])
    assert texts(retriever.retrieve(QueryBundle("Boats?", embedding=embed("trains"))))[0] == "Trains."
    assert texts(retriever.retrieve(QueryBundle("Boats?", custom_embedding_strs=["trains"])))[0] == "Trains."


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_searches_as_the_original(filled, clone):
    assert texts(ask(clone(filled()), question(1996)))[0] == fare(1996)


def test_something_that_is_no_index_is_refused(filled):
    with pytest.raises(ValueError, match="index must be a TemporalIndex, not str"):
        filled(index="fares.index")
