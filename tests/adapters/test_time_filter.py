"""When a retriever makes requests that are filtered by time."""

import json
from datetime import date, timedelta
from pathlib import Path

import pytest
from langchain_classic.retrievers import EnsembleRetriever, ParentDocumentRetriever
from langchain_community.retrievers import BM25Retriever
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from langchain_core.stores import InMemoryStore
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_text_splitters import CharacterTextSplitter
from llama_index.core import StorageContext, SummaryIndex, VectorStoreIndex
from llama_index.core.retrievers import VectorIndexRetriever
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters, SimpleVectorStore

from temps_rag import langchain as lc
from temps_rag import llama_index as li
from temps_rag.documents.stamps import FIRST, LAST, VERSION

from .kit import (
    DECOYS,
    FARES,
    UNTIMED,
    WordEmbedding,
    WordEmbeddings,
    documents,
    fare,
    langchain_retriever,
    llama_index_retriever,
    memory_store,
    nodes,
    question,
    stamped,
    texts,
    warnings,
)

FIXTURE = Path(__file__).parents[1] / "fixtures" / "stamps_v1.jsonl"
SAVED = [(row["text"], row["metadata"]) for row in map(json.loads, FIXTURE.read_text().splitlines())]


@pytest.fixture(params=[langchain_retriever, llama_index_retriever])
def retriever(request):
    return lambda rows, **options: request.param(rows, **{"scorer": "calendar", "pool_size": 5} | options)


@pytest.mark.parametrize(("year", "row"), [(1996, 0), (2015, 1), (1940, 2), (1970, 3)])
def test_stamps_of_format_1_are_still_found(retriever, year, row):
    assert SAVED[row][0] in texts(retriever(stamped(DECOYS) + SAVED, top=6).ask(question(year)))


def test_stamps_stay_out_of_results():
    for query in (question(1980), UNTIMED):
        assert "temps_" not in str(langchain_retriever(stamped(FARES), scorer="calendar").ask(query))


def test_an_unstamped_passage_is_still_found_by_the_plain_request(retriever):
    rows = [*stamped(DECOYS[:3] + FARES[:10]), ("What was the ferry fare in 1996? 96.", {})]
    assert texts(retriever(rows).ask(question(1996)))[0] == rows[-1][0]


def test_a_window_that_holds_nothing_loses_nothing(retriever):
    rows, query = stamped(FARES), question(1700)
    assert texts(retriever(rows).ask(query)) == texts(retriever(rows, time_filter=False).ask(query))


def test_a_passage_that_both_requests_find_comes_once(retriever):
    assert texts(retriever(stamped(FARES[:3])).ask(question(1981))).count(fare(1981)) == 1


def test_when_the_second_request_is_made(retriever):
    def found(rows, **options):
        return fare(1996) in texts(retriever(rows, **options).ask(question(1996)))

    assert found(stamped(DECOYS + FARES))
    assert not found(stamped(DECOYS + FARES), time_filter=False)
    assert found(DECOYS + FARES)
    assert found(DECOYS + stamped(FARES))
    assert not found(DECOYS + FARES, time_filter=False)


@pytest.mark.parametrize(
    ("query", "year"),
    [
        ("What is the latest ferry fare?", 2019),
        ("What was the earliest ferry fare?", 1820),
        ("What was the ferry fare as of 1900?", 1900),
        ("What was the latest ferry fare before 1900?", 1899),
        ("What was the ferry fare last year?", 2019),
    ],
)
def test_questions_that_name_no_single_period_reach_past_the_pool(retriever, query, year):
    rows = [(f"In the year {each} the ferry fare was changed.", {}) for each in range(1820, 2020)]
    wanted = rows[year - 1820][0].replace("changed", "changed again")
    rows[year - 1820] = wanted, {}
    options = {"pool_size": 50, "now": date(2020, 6, 1)}
    assert wanted not in texts(retriever(rows, top=50, time_filter=False, **options).ask(query))
    assert wanted in texts(retriever(rows, **options).ask(query))
    assert wanted in texts(retriever(stamped(rows), **options).ask(query))


def searches_of(pipeline, query, monkeypatch):
    """The results, and how often the store was searched for them."""
    calls = []
    for kind, name in ((InMemoryVectorStore, "similarity_search_with_score"), (SimpleVectorStore, "query")):
        search = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda *a, search=search, **k: calls.append(1) or search(*a, **k))
    results = pipeline.ask(query)
    monkeypatch.undo()
    return results, len(calls)


LOG = stamped(
    [("The ferry hull was inspected.", {"date": str(date(2019, 1, 1) + timedelta(at))}) for at in range(500)]
)


@pytest.mark.parametrize(
    ("query", "day"),
    [
        ("When was the ferry hull first inspected?", "2019-01-01"),
        ("What was the latest ferry hull inspection?", "2020-03-01"),
        ("When is the next ferry hull inspection?", "2020-03-02"),
    ],
)
async def test_the_true_end_is_found_in_at_most_four_further_requests(retriever, query, day, monkeypatch):
    options = {"pool_size": 20, "now": "2020-03-01"}
    pipeline = retriever(LOG, **options)
    results, searches = searches_of(pipeline, query, monkeypatch)
    assert day in [each.metadata["date"] for each in results]
    assert 2 <= searches <= 5
    assert [each.metadata for each in await pipeline.aask(query)] == [each.metadata for each in results]
    assert searches_of(retriever(LOG, time_filter=False, **options), query, monkeypatch)[1] == 1


@pytest.mark.parametrize(
    ("query", "count"), [(UNTIMED, 1), (question(1996), 2), (question("1984 or 1996"), 2)]
)
def test_other_questions_cost_at_most_one_further_request(retriever, query, count, monkeypatch):
    assert searches_of(retriever(stamped(FARES)), query, monkeypatch)[1] == count


def test_only_a_time_finds_what_is_from_then_whatever_its_words(retriever):
    rows = [(f"What was I working on? Note {at}.", {"date": "2019-05-01"}) for at in range(20)]
    rows.append(("Repainted the wheelhouse.", {"date": "2020-02-26"}))
    results = retriever(stamped(rows), now="2020-03-04").ask("What was I working on last week?")
    assert texts(results)[0] == rows[-1][0]


def test_stamps_of_a_newer_format_are_refused(retriever):
    rows = [(text, {VERSION: 3}) for text, _ in FARES[:3]]
    with pytest.raises(ValueError, match=r"format 3.*Upgrade temps-rag"):
        retriever(rows).ask(question(1981))
    assert texts(retriever(rows, time_filter=False).ask(question(1981)))[0] == fare(1981)


TENANTS = stamped([(text, {"tenant": tenant}) for text, _ in DECOYS + FARES[15:18] for tenant in "ab"])


def of_a(document):
    return document.metadata["tenant"] == "a"


def ask_langchain(child, **options):
    options = {"k": 20, "pool_size": 5, "scorer": "calendar"} | options
    return lc.TemporalRetriever(base_retriever=child, **options).invoke(question(1996), k=5)


class OwnStore(InMemoryVectorStore):
    """Has a filter language of its own, and a default tenant."""

    def similarity_search(self, query, k=4, filter=of_a, between=None):
        def keep(document):
            stamp = document.metadata
            return filter(document) and (
                not between or (stamp[FIRST] <= between[1] and stamp[LAST] >= between[0])
            )

        return super().similarity_search(query, k, filter=keep)


def test_a_users_own_store_is_filtered_only_through_their_function(caplog):
    child = OwnStore.from_documents(documents(TENANTS), WordEmbeddings()).as_retriever()
    results = ask_langchain(child)
    assert all(map(of_a, results))
    assert fare(1996) not in texts(results)
    [warning] = warnings(caplog)
    assert "Cannot filter this retriever by time" in warning

    results = ask_langchain(child, time_filter=lambda first, last, search: {"between": (first, last)})
    assert all(map(of_a, results))
    assert texts(results)[0] == fare(1996)


def test_the_time_filter_reaches_into_an_ensemble():
    mine = [document for document in documents(TENANTS) if of_a(document)]
    vector = memory_store(TENANTS).as_retriever(search_kwargs={"filter": of_a})
    results = ask_langchain(EnsembleRetriever(retrievers=[vector, BM25Retriever.from_documents(mine[:3])]))
    assert all(map(of_a, results))
    assert texts(results)[0] == fare(1996)


def test_a_child_that_ignores_the_calls_filter_keeps_its_own():
    child = ParentDocumentRetriever(
        vectorstore=memory_store([]),
        docstore=InMemoryStore(),
        child_splitter=CharacterTextSplitter(),
        search_kwargs={"filter": of_a},
    )
    child.add_documents([Document(text, metadata=metadata) for text, metadata in TENANTS])
    assert texts(ask_langchain(child))[0] == fare(1996)
    retriever = lc.TemporalRetriever(base_retriever=child, k=20, scorer="calendar")
    assert all(map(of_a, retriever.invoke(question(1996), filter=lambda document: True)))


def test_insisting_on_a_filter_that_cannot_be_made_is_refused_at_once():
    with pytest.raises(ValueError, match="Cannot filter"):
        lc.TemporalRetriever(base_retriever=RunnableLambda(lambda query: []), time_filter=True)
    with pytest.raises(ValueError, match="Cannot filter"):
        li.TemporalRetriever(SummaryIndex([]).as_retriever(), time_filter=True)


def test_llama_index_subclasses_are_filtered_only_if_the_user_says_so(caplog):
    class Mine(SimpleVectorStore):
        pass

    context = StorageContext.from_defaults(vector_store=Mine())
    index = VectorStoreIndex(nodes(TENANTS), storage_context=context, embed_model=WordEmbedding())
    child = index.as_retriever(filters=MetadataFilters(filters=[MetadataFilter(key="tenant", value="a")]))
    for time_filter in (None, True):
        retriever = li.TemporalRetriever(child, pool_size=5, scorer="calendar", time_filter=time_filter)
        assert (fare(1996) in texts(retriever.retrieve(question(1996)))) == bool(time_filter)
    assert len(warnings(caplog)) == 1


def test_llama_index_node_ids_hold_on_both_requests():
    given = nodes(TENANTS)
    index = VectorStoreIndex(given, embed_model=WordEmbedding())
    either = MetadataFilters(
        filters=[MetadataFilter(key="tenant", value=each) for each in "ab"], condition="or"
    )
    for filters in (None, either):
        child = VectorIndexRetriever(
            index, node_ids=[each.node_id for each in given if of_a(each)], filters=filters
        )
        results = li.TemporalRetriever(child, 5, pool_size=5, scorer="calendar").retrieve(question(1996))
        assert all(map(of_a, results))
        assert texts(results)[0] == fare(1996)
