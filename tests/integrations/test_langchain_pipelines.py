"""Whole LangChain pipelines, on real embeddings."""

import pytest
from langchain_classic.retrievers import ContextualCompressionRetriever, EnsembleRetriever
from langchain_classic.retrievers.document_compressors import CrossEncoderReranker, DocumentCompressorPipeline
from langchain_community.cross_encoders import HuggingFaceCrossEncoder
from langchain_community.retrievers import BM25Retriever
from langchain_core.language_models import ParrotFakeChatModel
from langchain_core.tools import create_retriever_tool
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_huggingface import HuggingFaceEmbeddings

from temps_rag.langchain import TemporalReranker, TemporalRetriever

from .cases import CROSS_ENCODER, EMBEDDER, FARE_2021, FARE_LAST_YEAR, TIMED


@pytest.fixture(scope="module")
def script(example):
    return example("langchain_chain")


@pytest.fixture(scope="module")
def store(script):
    return InMemoryVectorStore.from_documents(
        script.load_documents(), HuggingFaceEmbeddings(model_name=EMBEDDER)
    )


def assert_answers_come_first(retriever):
    for question, answer in TIMED:
        assert answer in retriever.invoke(question)[0].page_content, question


def wide(store):
    return store.as_retriever(search_kwargs={"k": 50})


def test_the_example_runs_with_its_real_llm(script, capsys):
    script.main()
    sources, answer = capsys.readouterr().out.split("Answer: ", 1)
    assert "North Pier" in sources.splitlines()[0]
    assert "1996" in sources.splitlines()[1]
    assert "ferry" in answer


def test_the_plain_retriever_fails_these_questions(store):
    assert not all(answer in store.similarity_search(question)[0].page_content for question, answer in TIMED)


async def test_the_examples_chain_prompts_with_the_right_passage(script, store):
    chain = script.build_chain(store.embeddings, ParrotFakeChatModel())
    for (question, answer), result in zip(
        TIMED, chain.batch([question for question, _ in TIMED]), strict=True
    ):
        assert answer in result["answer"].splitlines()[0]
        assert result["answer"].endswith(question)
    chunks = chain.astream(FARE_LAST_YEAR, {"metadata": {"now": "2022-06-01"}})
    first = "".join([chunk.get("answer", "") async for chunk in chunks]).splitlines()[0]
    assert first.startswith("2021-01-04: ")
    assert f"{FARE_2021} this year (2021)" in first


def test_contextual_compression(store):
    reranker = TemporalReranker(top_n=3)
    assert_answers_come_first(
        ContextualCompressionRetriever(base_retriever=wide(store), base_compressor=reranker)
    )


def test_an_ensemble_with_bm25_inside_and_around_ours(script, store):
    members = [store.as_retriever(), BM25Retriever.from_documents(script.load_documents())]
    assert_answers_come_first(TemporalRetriever(base_retriever=EnsembleRetriever(retrievers=members), k=3))
    timed = [TemporalRetriever(base_retriever=member) for member in members]
    assert_answers_come_first(EnsembleRetriever(retrievers=timed, weights=[0.9, 0.1]))


async def test_an_agents_tool_call_carries_the_requests_clock(store):
    tool = create_retriever_tool(
        TemporalRetriever(base_retriever=store.as_retriever(), k=1), "notices", "Notices"
    )
    call = {"type": "tool_call", "id": "1", "name": "notices", "args": {"query": FARE_LAST_YEAR}}
    assert FARE_2021 in tool.invoke(call, {"metadata": {"now": "2022-06-01"}}).content
    assert "£5.30" in (await tool.ainvoke(call, {"metadata": {"now": "2023-06-01"}})).content


def test_a_cross_encoder_before_ours(store):
    cross_encoder = CrossEncoderReranker(model=HuggingFaceCrossEncoder(model_name=CROSS_ENCODER), top_n=15)
    both = DocumentCompressorPipeline(transformers=[cross_encoder, TemporalReranker(top_n=3)])
    assert_answers_come_first(
        ContextualCompressionRetriever(base_retriever=wide(store), base_compressor=both)
    )


def test_a_cut_off_after_ours(store):
    def cut_off(documents):
        return [each for each in documents if each.metadata["relevance_score"] >= 0.9]

    chain = TemporalRetriever(base_retriever=store.as_retriever(), k=20) | cut_off
    assert_answers_come_first(chain)
    assert len(chain.invoke(TIMED[0][0])) < 10


@pytest.mark.parametrize("scorer", ["calendar", "combined"])
def test_the_asked_year_wins_even_in_other_words(store, scorer):
    retriever = TemporalRetriever(base_retriever=store.as_retriever(), scorer=scorer, now="2020-06-01")
    assert "£4.10" in retriever.invoke(FARE_LAST_YEAR)[0].page_content
