"""Children that run in this process are filtered by time here, with stamps or without."""

from datetime import date, timedelta

import pytest
from langchain_community.vectorstores import FAISS
from langchain_core.callbacks import BaseCallbackHandler
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.retrievers import bm25

from temps_rag.reach.contenders import contenders

from . import hosted
from .children import CHILDREN
from .kit import (
    WordEmbeddings,
    aask,
    ask,
    documents,
    memory_index,
    nodes,
    stamped,
    warnings,
    wrap,
)

DAYS = [date(2015, 1, 1) + timedelta(weeks=2 * at) for at in range(80)]
# The wanted records are wordier than the rest, so that every search ranks them last.
WANTED = dict.fromkeys((0, 40, 79), " after a long meeting of our board")
BULLETINS = [
    (f"The cash rate is {at} points" + WANTED.get(at, ""), {"date": str(day)}) for at, day in enumerate(DAYS)
] + [(f"Canteen menu number {at}", {"date": str(DAYS[at % 80])}) for at in range(90)]


@pytest.mark.parametrize("with_stamps", [False, True], ids=["unstamped", "stamped"])
@pytest.mark.parametrize("name", CHILDREN)
async def test_the_record_of_the_asked_time_reaches_the_pool(name, with_stamps, caplog):
    child = CHILDREN[name](stamped(BULLETINS) if with_stamps else BULLETINS)
    options = {"pool_size": 10, "now": "2019-01-01", "alpha": 1}
    for query, at in [
        (f"What was the cash rate on {DAYS[40]}?", 40),
        (f"What was the cash rate on {DAYS[40] + timedelta(5)}?", 40),  # nothing is from that day
        ("What is the latest cash rate?", 79),
        ("What was the earliest cash rate?", 0),
    ]:
        assert BULLETINS[at][0] in ask(wrap(child, 10, **options), query), query
        assert BULLETINS[at][0] in await aask(wrap(child, 10, **options), query), query
        assert BULLETINS[at][0] not in ask(wrap(child, 10, time_filter=False, **options), query), query
    assert warnings(caplog) == []


def test_an_ensemble_that_merges_equal_texts_gives_the_copy_from_the_asked_time():
    rows = [("The fee is 30 pence", {"date": str(year)}) for year in range(1990, 2020)]
    for year in (1990, 2004, 2019):
        best = wrap(CHILDREN["ensemble"](rows)).invoke(f"What was the fee in {year}?")[0]
        assert best.metadata["date"] == str(year)


def test_the_childs_own_filter_holds_in_the_deep_search():
    rows = [(f"{text} for {who}", metadata | {"tenant": who}) for text, metadata in BULLETINS for who in "ab"]
    own = MetadataFilters(filters=[MetadataFilter(key="tenant", value="a")])
    for child in (
        bm25.BM25Retriever.from_defaults(nodes=nodes(rows), filters=own),
        memory_index(rows).as_retriever(filters=own),
        FAISS.from_documents(documents(rows), WordEmbeddings()).as_retriever(
            search_kwargs={"filter": {"tenant": "a"}}
        ),
    ):
        results = ask(wrap(child, 10, pool_size=10), f"What was the cash rate on {DAYS[40]}?")
        assert f"{BULLETINS[40][0]} for a" in results
        assert all(text.endswith("for a") for text in results)


class Queries(BaseCallbackHandler):
    def __init__(self):
        self.asked = []

    def on_retriever_start(self, serialized, query, **kwargs):
        self.asked.append(query)


def test_a_store_is_asked_for_the_topic_and_then_for_what_was_in_force():
    rows = stamped([(text, metadata | {"tenant": "a"}) for text, metadata in BULLETINS])
    retriever = wrap(hosted.langchain_mongodb(hosted.Service(rows)), 10, pool_size=10, alpha=1)
    for day, requests in ((DAYS[40], range(1, 2)), (DAYS[40] + timedelta(5), range(2, 5))):
        query, seen = f"What was the cash rate on {day}?", Queries()
        results = retriever.invoke(query, {"callbacks": [seen]})
        assert BULLETINS[40][0] in [each.page_content for each in results]
        _, plain, *further = seen.asked
        assert plain == query
        assert set(further) == {"What was the cash rate"}
        assert len(further) in requests


def test_contenders_are_few_and_hold_the_nearest_at_any_depth():
    days = [(at * 7919) % 5003 for at in range(5003)][::-1]
    places = contenders(days, [None] * len(days))
    assert len(places) <= 30
    for depth in (20, 300, 5003):
        assert set(sorted(days[:depth])[:2]) <= {days[at] for at in places}


def test_other_documents_do_not_crowd_out_the_nearest_issue_of_a_series():
    days, series = [9, 1, 2, 3, 5, 7], ["terms", "a", "b", "c", "terms", "terms"]
    assert contenders(days, series) == [0, 1, 2, 3, 4]
    assert contenders(days, [None] * 6) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("query", "at"),
    [("What was the fifth cash rate decision?", 4), ("What was the last but one cash rate decision?", 78)],
)
def test_a_question_that_counts_reaches_every_record_on_the_way(query, at):
    rows = [
        (
            f"Cash rate decision, part {part} of {at}" + " and so on" * min(at, 79 - at, 7 - at % 7),
            {"date": str(day), "tenant": "a"},
        )
        for at, day in enumerate(DAYS)
        for part in "abcd"
    ]
    for child in (CHILDREN["bm25"](rows), hosted.langchain_mongodb(hosted.Service(stamped(rows)))):
        best = wrap(child, 1, now="2019-01-01").invoke(query)[0]
        assert best.metadata["date"] == str(DAYS[at])
