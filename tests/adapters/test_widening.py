"""A wider pool and further requests must not cost a child its results, its state or more LLM calls."""

import json
from datetime import datetime

import pytest
from langchain_classic.chains import LLMChain
from langchain_classic.retrievers import (
    ContextualCompressionRetriever,
    EnsembleRetriever,
    MultiQueryRetriever,
    RePhraseQueryRetriever,
    SelfQueryRetriever,
    TimeWeightedVectorStoreRetriever,
)
from langchain_classic.retrievers.document_compressors import LLMChainFilter
from langchain_classic.retrievers.multi_query import LineListOutputParser
from langchain_community.query_constructors.chroma import ChromaTranslator
from langchain_community.retrievers import BM25Retriever, TFIDFRetriever
from langchain_community.vectorstores import FAISS
from langchain_core.documents import Document
from langchain_core.language_models import FakeListLLM
from langchain_core.prompts import PromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_core.structured_query import StructuredQuery
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index import core
from llama_index.core.indices.query.query_transform import HyDEQueryTransform
from llama_index.core.llms import CompletionResponse, MockLLM
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.retrievers import (
    AutoMergingRetriever,
    QueryFusionRetriever,
    TransformRetriever,
    VectorIndexAutoRetriever,
)
from llama_index.core.schema import IndexNode, NodeRelationship, TextNode
from llama_index.core.vector_stores import VectorStoreInfo
from llama_index.retrievers import bm25

from temps_rag import TemporalRanker
from temps_rag import llama_index as li

from .kit import (
    DECOYS,
    FARES,
    UNTIMED,
    WordEmbedding,
    WordEmbeddings,
    aask,
    ask,
    documents,
    embed,
    fare,
    memory_index,
    memory_store,
    nodes,
    question,
    stamped,
    texts,
    warnings,
    wrap,
)

# "ferry" is in over half of them, so that BM25 scores it zero or less.
HITS = ["ferry fare doubled", "ferry timetable shrank", "ferry crew retired", "ferry hull rusted"]
PADDING = ["Canteen repainted", "Roof mended"]
KEYWORD_ROWS = [(text, {"date": "2003-05-01"}) for text in HITS] + [
    (text, {"date": "1996-05-01"}) for text in PADDING
]
KEYWORD_SEARCHES = {
    "langchain_bm25": lambda: BM25Retriever.from_documents(documents(KEYWORD_ROWS)),
    "tfidf": lambda: TFIDFRetriever.from_documents(documents(KEYWORD_ROWS)),
    "rewritten": lambda: RunnableLambda(str.lower) | KEYWORD_SEARCHES["langchain_bm25"](),
    "ensemble": lambda: EnsembleRetriever(retrievers=[KEYWORD_SEARCHES["langchain_bm25"]()]),
    "llama_index_bm25": lambda: bm25.BM25Retriever.from_defaults(nodes=nodes(KEYWORD_ROWS)),
    "fusion": lambda: QueryFusionRetriever(
        [KEYWORD_SEARCHES["llama_index_bm25"]()],
        MockLLM(),
        mode="reciprocal_rerank",
        num_queries=1,
        use_async=False,
    ),
}


@pytest.mark.parametrize("name", KEYWORD_SEARCHES)
async def test_padding_with_the_right_date_never_outranks_a_hit(name):
    retriever = wrap(KEYWORD_SEARCHES[name](), 6, alpha=1)
    for results in (ask(retriever, "ferry fare in 1996"), await aask(retriever, "ferry fare in 1996")):
        assert {*results[:4]} == {*HITS}
        assert len(results) == (4 if name in ("ensemble", "fusion") else 6)


@pytest.mark.parametrize("name", KEYWORD_SEARCHES)
def test_padding_counts_when_only_a_time_is_asked(name):
    assert {*ask(wrap(KEYWORD_SEARCHES[name](), 2), "What happened in 1996?")} == {*PADDING}


def test_what_another_member_finds_is_no_padding():
    rows = [*KEYWORD_ROWS, ("Boat tickets cost more", {"date": "1996-05-01"})]
    members = [BM25Retriever.from_documents(documents(rows)), memory_store(rows[-1:]).as_retriever()]
    assert rows[-1][0] in ask(wrap(EnsembleRetriever(retrievers=members), 7), "ferry fare in 1996")


def test_a_word_that_only_punctuation_hides_from_bm25_is_no_padding():
    rows = [*KEYWORD_ROWS, ("Fares, frozen.", {"date": "1996-05-01"})]
    results = ask(wrap(BM25Retriever.from_documents(documents(rows)), 7), "What were ferry fares in 1996?")
    assert results.index("Fares, frozen.") < results.index(HITS[-1])


def test_a_summary_index_keeps_every_node_of_its_documents():
    index = core.DocumentSummaryIndex.from_documents(
        [
            core.Document(text="\n\n\n".join(map(fare, years)))
            for years in (range(1990, 1999), range(2000, 2003))
        ],
        llm=MockLLM(),
        embed_model=WordEmbedding(),
        transformations=[SentenceSplitter(chunk_size=16, chunk_overlap=0, tokenizer=str.split)],
    )
    child = index.as_retriever(similarity_top_k=2)
    own, results = ask(child, question(1996)), ask(wrap(child), question(1996))
    assert sorted(results) == sorted(own)
    assert len(results) > 2
    assert fare(1996) in results[0]


@pytest.mark.parametrize(("limit", "count"), [(None, 4), (2, 2), (10, 10)])
async def test_a_self_query_retriever_returns_as_many_as_its_llm_asked_for(limit, count, caplog):
    child = SelfQueryRetriever(
        vectorstore=memory_store(),
        query_constructor=RunnableLambda(
            lambda _: StructuredQuery(query="ferry fare", filter=None, limit=limit)
        ),
        structured_query_translator=ChromaTranslator(),
    )
    for results in (ask(wrap(child), question(1996)), await aask(wrap(child), question(1996))):
        assert (len(results), results[0]) == (count, fare(1996))
    assert ask(wrap(child), UNTIMED) == ask(child, UNTIMED)
    assert warnings(caplog) == []


@pytest.mark.parametrize(
    ("query", "limit", "count"), [("ferry fare", None, 2), ("ferry fare", 1, 1), ("", None, 10)]
)
def test_an_auto_retriever_returns_as_many_as_it_would_alone(query, limit, count):
    class Planner(MockLLM):
        def complete(self, prompt, formatted=False, **kwargs):
            return CompletionResponse(text=json.dumps({"query": query, "filters": [], "top_k": limit}))

    about = VectorStoreInfo(content_info="Fares", metadata_info=[])
    child = VectorIndexAutoRetriever(
        memory_index(), about, llm=Planner(), default_empty_query_vector=embed("fare")
    )
    results = ask(wrap(child), question(1996))
    assert (len(results), results[0]) == (count, fare(1996))
    assert len(ask(child, question(1996))) == count


def test_an_index_of_retrievers_keeps_all_that_they_find():
    parts = [memory_index(FARES[at : at + 3]).as_retriever(similarity_top_k=3) for at in (0, 16)]
    objects = [IndexNode(text="Ferry fares", index_id=str(at), obj=part) for at, part in enumerate(parts)]
    child = core.VectorStoreIndex(objects=objects, embed_model=WordEmbedding()).as_retriever()
    results = ask(wrap(child), question(1996))
    assert (len(results), results[0]) == (6, fare(1996))


def test_a_store_with_a_default_count_of_its_own_keeps_it():
    class Generous(InMemoryVectorStore):
        def similarity_search(self, query, k=9, **kwargs):
            return super().similarity_search(query, k, **kwargs)

    retriever = wrap(Generous.from_documents(documents(), WordEmbeddings()).as_retriever())
    assert [len(ask(retriever, query)) for query in (question(1996), UNTIMED)] == [9, 9]


@pytest.mark.parametrize("with_stamps", [False, True])
async def test_auto_merging_merges_the_leaves_that_time_chose(with_stamps, caplog):
    context, leaves = core.StorageContext.from_defaults(), []
    for year in range(1990, 2000):
        children = nodes(
            [(f"In {month} {year} the ferry fare rose.", {}) for month in ("May", "June", "July")]
        )
        parent = TextNode(text=" ".join(texts(children)))
        parent.relationships[NodeRelationship.CHILD] = [each.as_related_node_info() for each in children]
        for each in children:
            each.relationships[NodeRelationship.PARENT] = parent.as_related_node_info()
        context.docstore.add_documents([parent])
        leaves += li.TemporalStamper()(children) if with_stamps else children
    index = core.VectorStoreIndex(leaves, storage_context=context, embed_model=WordEmbedding())

    def merged(leaves, query):
        return wrap(AutoMergingRetriever(index.as_retriever(similarity_top_k=leaves), context)), query

    assert ask(*merged(1, question("June 1996"))) == ["In June 1996 the ferry fare rose."]
    [whole] = await aask(*merged(3, question(1996)))
    assert whole.count("1996") == 3
    assert warnings(caplog) == []


async def test_only_the_memories_that_are_returned_count_as_accessed():
    long_ago = datetime(2020, 1, 1)
    store = FAISS.from_documents(
        [Document("none")], WordEmbeddings(), relevance_score_fn=lambda gap: 1 - gap / 4
    )
    child = TimeWeightedVectorStoreRetriever(vectorstore=store, k=2)
    child.add_documents([Document(text) for text, _ in FARES], current_time=long_ago)

    def accessed():
        return {
            each.page_content for each in child.memory_stream if each.metadata["last_accessed_at"] > long_ago
        }

    first = ask(wrap(child), question(1996))
    assert (first[0], len(first), accessed()) == (fare(1996), 2, {*first})
    second = await aask(wrap(child), question(1984))
    assert accessed() == {*first, *second}


@pytest.mark.parametrize("own", [{"odd": 1}, lambda metadata: metadata["odd"]], ids=["dict", "function"])
def test_faiss_with_a_filter_is_widened_past_fetch_k(own, caplog):
    rows = [(fare(year), {"odd": year % 2}) for year in range(1940, 2020)]
    for given, options in ((rows, {}), (stamped(rows), {"pool_size": 4})):
        child = FAISS.from_documents(documents(given), WordEmbeddings()).as_retriever(
            search_kwargs={"filter": own}
        )
        retriever = wrap(child, **options)
        assert all(ask(retriever, question(year))[0] == fare(year) for year in range(1941, 2020, 6))
        assert fare(1996) not in ask(retriever, question(1996))
    assert warnings(caplog) == []


class CountedLLM(FakeListLLM):
    calls: list = []  # noqa: RUF012

    def _call(self, prompt, *arguments, **options):
        self.calls.append(prompt)
        return self.responses[0]

    async def _acall(self, prompt, *arguments, **options):
        return self._call(prompt)


class CountedMockLLM(MockLLM):
    def complete(self, prompt, formatted=False, **kwargs):
        self.calls.append(prompt)
        return CompletionResponse(text=UNTIMED)

    calls: list = []  # noqa: RUF012


HIDDEN = stamped(DECOYS + FARES)


def vector():
    return memory_store(HIDDEN).as_retriever()


def llama_vector():
    return memory_index(HIDDEN).as_retriever()


def judged(llm):
    llm.responses = ["NO"]
    one = memory_store(FARES[:1]).as_retriever()
    return ContextualCompressionRetriever(base_compressor=LLMChainFilter.from_llm(llm), base_retriever=one)


def fusion(members, llm, **options):
    return QueryFusionRetriever(members, llm, use_async=False, **options)


WITH_AN_LLM = {
    "multi_query": lambda llm: MultiQueryRetriever.from_llm(vector(), llm, include_original=True),
    "multi_query_by_llm_chain": lambda llm: MultiQueryRetriever(
        retriever=vector(),
        llm_chain=LLMChain(
            llm=llm, prompt=PromptTemplate.from_template("{question}"), output_parser=LineListOutputParser()
        ),
    ),
    "rephrase": lambda llm: RePhraseQueryRetriever.from_llm(vector(), llm),
    "sequence": lambda llm: RunnableLambda(str.strip) | llm | vector(),
    "ensemble": lambda llm: EnsembleRetriever(retrievers=[vector(), judged(llm)]),
    "llama_fusion": lambda llm: fusion([llama_vector()], llm, num_queries=2, mode="reciprocal_rerank"),
    "llama_hyde": lambda llm: TransformRetriever(llama_vector(), HyDEQueryTransform(llm)),
    "llama_hyde_in_fusion": lambda llm: fusion(
        [llama_vector(), TransformRetriever(core.SummaryIndex([]).as_retriever(), HyDEQueryTransform(llm))],
        llm,
        num_queries=1,
        mode="relative_score",
    ),
}


@pytest.mark.filterwarnings("ignore:The class `LLMChain` was deprecated")
@pytest.mark.parametrize("name", WITH_AN_LLM)
async def test_further_requests_repeat_no_llm_call(name):
    llm = CountedMockLLM() if name.startswith("llama") else CountedLLM(responses=[UNTIMED])
    retriever = wrap(WITH_AN_LLM[name](llm), pool_size=5, now="2020-06-01")
    assert (ask(retriever, question(1996))[0], len(llm.calls)) == (fare(1996), 1)
    ask(retriever, "What is the latest ferry fare?")
    assert len(llm.calls) == 2
    if name != "rephrase":  # it has no async method
        assert ((await aask(retriever, question(1996)))[0], len(llm.calls)) == (fare(1996), 3)


async def test_a_call_reads_its_question_once(build, monkeypatch):
    pipeline, queries, read = build(HIDDEN, scorer="calendar"), [], TemporalRanker.parse
    monkeypatch.setattr(
        TemporalRanker,
        "parse",
        lambda ranker, query, **options: queries.append(query) or read(ranker, query, **options),
    )
    pipeline.ask(question(1996))
    await pipeline.aask(UNTIMED)
    assert queries == [question(1996), UNTIMED]
