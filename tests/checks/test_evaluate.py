import copy
import json
import subprocess
import sys

import pytest
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.schema import TextNode

from temps_rag import TemporalIndex
from temps_rag import langchain as lc
from temps_rag import llama_index as li

YEARS = range(2015, 2021)
PLACES = "ferry", "tram", "zoo", "pool", "museum", "castle"
OPTIONS = {"scorer": "calendar", "now": "2021-06-01"}


@pytest.fixture
def retriever(kit):
    """The shorter a notice, the better BM25 likes it, so each place's oldest comes first."""
    chunks = [
        kit.chunk(
            f"{place} fare: {year - 2010} coins{' indeed' * (year - 2015)}",
            id=f"{place}{year}",
            source=f"/data/{place}/{'abcdef'[year - 2015]}.md",
            title=place,
            date=f"{year}-01-01",
        )
        for place in PLACES
        for year in YEARS
    ]
    return kit.keyword(chunks, 3)


def asked(year, place="ferry"):
    return {"query": f"{place} fare in {year}", "relevant": [f"{place}{year}"]}


def ranks(report, arm):
    return [row[arm] for row in report["questions"]]


def test_the_three_arms(kit, retriever):
    questions = [asked(2015), asked(2016), asked(2020), {"query": "ferry fare", "relevant": "ferry2017"}]
    before = copy.deepcopy(questions)
    report = kit.evaluate(retriever, questions, **OPTIONS)
    assert ranks(report, "alone") == [1, 2, None, 3]
    assert ranks(report, "filtered") == ranks(report, "temps-rag") == [1, 1, 1, 3]
    alone, ours = report["arms"]["alone"], report["arms"]["temps-rag"]
    assert (alone["mrr"], alone["hit_rate"], ours["gain"]) == pytest.approx((11 / 24, 3 / 4, 9 / 24))
    assert alone["mrr_interval"][0] < alone["mrr"] < alone["mrr_interval"][1]
    assert (report["k"], report["better"], report["worse"], report["notes"]) == (3, 2, [], [])
    assert "0.458 [" in str(report)
    assert json.loads(json.dumps(report))["questions"] == report["questions"]
    assert questions == before
    assert len(kit.sources(retriever, "ferry fare")) == 3
    assert ranks(kit.evaluate(retriever, [asked(2020)], k=6, **OPTIONS), "alone") == [6]


def test_it_ranks_as_the_retriever_does_and_a_wrapped_one_keeps_its_options(kit, retriever):
    query = "What was the latest ferry fare before 2019?"
    wrapped = kit.wrap(retriever, alpha=0.5, **OPTIONS)
    questions = [{"query": query, "relevant": source} for source in kit.sources(wrapped, query)]
    report = kit.evaluate(wrapped, questions)
    assert ranks(report, "temps-rag") == [1, 2, 3]
    assert report == kit.evaluate(retriever, questions, alpha=0.5, **OPTIONS)
    assert ranks(kit.evaluate(wrapped, questions, alpha=0), "temps-rag") == ranks(report, "alone")


def test_options_reach_our_arm_alone_and_a_loss_has_its_reason(kit, retriever):
    questions = [{"query": "ferry fare", "relevant": f"ferry{year}"} for year in (2020, 2015)]
    report = kit.evaluate(retriever, questions, version_key="title", **OPTIONS)
    assert ranks(report, "alone") == ranks(report, "filtered") == [None, 1]
    assert ranks(report, "temps-rag") == [1, None]
    (loss,) = report["worse"]
    assert (loss["rank_before"], loss["rank_after"]) == (1, None)
    assert "version_key" in loss["reason"]
    wrong = {"query": "[/b]\x1b ferry fare in 2018", "relevant": "ferry2015"}
    report = kit.evaluate(retriever, [wrong], **OPTIONS)
    assert "2015-01-01" in report["worse"][0]["reason"]
    assert report["worse"][0]["first"].startswith("ferry fare: 8 coins")
    assert r"- [/b]\x1b ferry fare in 2018" in str(report)


def test_labels_evidence_and_clocks_as_people_write_them(kit, retriever, tmp_path):
    query = "ferry fare last year"
    questions = [
        {"query": query, "relevant": "/data/ferry/d.md", "now": "2019-05-05"},
        {"query": query, "relevant": [" ferry\\f.md"], "now": "", "evidence": float("nan"), "note": "mine"},
        {"query": query, "relevant": ["ferry2020", "ferry2015"], "evidence": "FARE:\n10  coins"},
        {"query": query, "relevant": ["ferry2020"], "evidence": "free of charge"},
    ]
    report = kit.evaluate(retriever, questions, **OPTIONS)
    assert ranks(report, "temps-rag") == [1, 1, 1, None]
    assert "an answer to 1 question" in report["notes"][0]
    (path := tmp_path / "questions.jsonl").write_text("\n".join(map(json.dumps, questions)), "utf-8-sig")
    assert kit.evaluate(retriever, path, **OPTIONS) == report


def test_tuning_is_reported_on_the_other_half(kit, retriever):
    questions = [{"query": f"{place} fare", "relevant": f"{place}2020"} for place in PLACES] * 2
    report = kit.evaluate(retriever, questions, tune=True, **OPTIONS)
    reported = [row["query"] for row in report["questions"]]
    assert (report["tuned_on"], len(reported), len(set(reported))) == (6, 6, 3)
    assert report["arms"]["tuned"]["mrr"] > report["arms"]["temps-rag"]["mrr"] == 0
    half = [each for each in questions if each["query"] in reported]
    again = kit.evaluate(retriever, half, **report["tuned_options"], **OPTIONS)
    assert again["arms"]["temps-rag"] == report["arms"]["tuned"]
    assert kit.evaluate(retriever, questions, tune=True, half_life=None, **OPTIONS)["tuned_options"] == {}
    with pytest.raises(ValueError, match="at least 4 different questions"):
        kit.evaluate(retriever, questions[:3], tune=True)


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ([], "no questions"),
        (["ferry fare"], "question 1: it must be a dict"),
        ([asked(2015), {"query": "fare", "gold": ["a"]}], "question 2: 'fare' has no label.*'gold'"),
        ([{"query": "fare", "relevant": [" "]}], "has no label"),
        ([{"question": "fare", "relevant": "a"}], "no text under 'query'"),
        ([asked(2015) | {"now": "May"}], "question 1: now='May'"),
        ([{"query": "fare", "relevant": "fery2015"}], "'fery2015' .* no document. Did you mean 'ferry2015'"),
    ],
)
def test_bad_questions(kit, retriever, questions, message):
    with pytest.raises(ValueError, match=message):
        kit.evaluate(retriever, questions, **OPTIONS)


def test_labels_are_checked_against_what_a_closed_store_returns(kit, retriever):
    closed, unknown = kit.opaque(retriever), {"query": "ferry fare", "relevant": "nowhere.md"}
    report = kit.evaluate(closed, [asked(2016), unknown], **OPTIONS)
    assert ranks(report, "temps-rag") == [1, None]
    assert "'nowhere.md'" in report["notes"][0]
    with pytest.raises(ValueError, match=r"No label, such as 'nowhere.md'.*such as 'a.md'"):
        kit.evaluate(closed, [unknown], **OPTIONS)
    with pytest.raises(TypeError, match=r"as_retriever"):
        kit.evaluate(object(), [unknown])


def test_vector_stores_and_langchains_other_wrappers():
    rows = [(f"Fare {year}.", {"source": str(year), "date": str(year)}) for year in YEARS]
    documents = [Document(text, metadata=metadata) for text, metadata in rows]
    child = InMemoryVectorStore.from_documents(documents, DeterministicFakeEmbedding(size=4)).as_retriever()
    nodes = [TextNode(text=text, metadata=metadata) for text, metadata in rows]
    questions = [{"query": "The fare last year?", "relevant": 2017}]
    ours = lc.TemporalRetriever(base_retriever=child, scorer="calendar")
    reranker = lc.TemporalReranker(scorer="calendar", now="2018-02-02", top_n=1)
    plain = VectorStoreIndex(nodes, embed_model=MockEmbedding(4)).as_retriever()
    for evaluate, retriever in [
        (lc.evaluate, ours.bind(k=1).with_config(metadata={"now": "2018-02-02"})),
        (lc.evaluate, ContextualCompressionRetriever(base_compressor=reranker, base_retriever=child)),
        (li.evaluate, li.TemporalRetriever(plain, 1, scorer="calendar", now="2018-02-02")),
    ]:
        report = evaluate(retriever, questions)
        assert (report["k"], ranks(report, "temps-rag")) == (1, [1])
    for evaluate, retriever in (lc.evaluate, child), (li.evaluate, plain):
        with pytest.raises(ValueError, match=r"'1999' .* names no document"):
            evaluate(retriever, [*questions, {"query": "Fare?", "relevant": 1999}])


def test_an_index_retriever_has_no_baseline():
    index = TemporalIndex()
    for evaluate, retriever in [
        (lc.evaluate, lc.TemporalIndexRetriever(index=index, embeddings=DeterministicFakeEmbedding(size=4))),
        (li.evaluate, li.TemporalIndexRetriever(index, MockEmbedding(4))),
    ]:
        with pytest.raises(TypeError, match="nothing to compare"):
            evaluate(retriever, [asked(2015)])


def test_neither_call_needs_another_extra():
    program = """
import sys
for name in "torch transformers scipy ir_measures bm25s openai faiss llama_index".split():
    sys.modules[name] = None
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from temps_rag.langchain import audit, evaluate
chunks = [Document("Fare.", id=year, metadata={"date": year}) for year in ("2019", "2020")]
questions = [{"query": f"Fare in {each.id}?", "relevant": each.id} for each in chunks]
print(audit(chunks), evaluate(RunnableLambda(lambda query: chunks), questions, scorer="calendar"))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "Better on 1, worse on 0." in done.stdout, done.stderr
