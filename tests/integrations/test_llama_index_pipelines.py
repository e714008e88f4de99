"""Whole LlamaIndex pipelines, on real embeddings."""

import pytest
from llama_index.core import VectorStoreIndex
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.postprocessor import SentenceTransformerRerank, SimilarityPostprocessor
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.retrievers.bm25 import BM25Retriever

from temps_rag.llama_index import TemporalReranker, TemporalRetriever, TemporalStamper

from .cases import CROSS_ENCODER, EMBEDDER, FARE_2021, FARE_LAST_YEAR, TIMED

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect in the local Qdrant")


@pytest.fixture(scope="module")
def script(example):
    return example("llama_index_engine")


@pytest.fixture(scope="module")
def embed_model():
    return HuggingFaceEmbedding(EMBEDDER)


@pytest.fixture(scope="module")
def qdrant_index(script, embed_model):
    return script.build_index(embed_model)


@pytest.fixture(scope="module")
def nodes(script, embed_model):
    pipeline = IngestionPipeline(transformations=[SentenceSplitter(), TemporalStamper(), embed_model])
    return pipeline.run(documents=script.load_documents())


@pytest.fixture(scope="module")
def index(nodes, embed_model):
    return VectorStoreIndex(nodes, embed_model=embed_model)


def assert_answers_come_first(retrieve):
    for question, answer in TIMED:
        assert answer in retrieve(question)[0].text, question


def sources(index, *postprocessors):
    engine = index.as_query_engine(
        llm=MockLLM(), similarity_top_k=50, node_postprocessors=list(postprocessors)
    )
    return lambda question: engine.query(question).source_nodes


def test_the_example_runs_with_its_real_llm(script, capsys):
    script.main()
    sources, answer = capsys.readouterr().out.split("Answer: ", 1)
    assert "North Pier" in sources.splitlines()[0]
    assert "ferry" in answer


def test_the_examples_query_engine_prompts_with_the_right_passage_and_nothing_of_ours(script, qdrant_index):
    engine = script.build_query_engine(qdrant_index, MockLLM())  # it echoes its prompt
    assert_answers_come_first(lambda question: engine.query(question).source_nodes)
    prompt = str(engine.query(TIMED[0][0]))
    assert "North Pier" in prompt
    assert "temps_" not in prompt
    assert "asked" not in prompt
    assert f"{FARE_2021} this year (2021)" in str(engine.query(TIMED[2][0]))


def test_the_examples_chat_engine(script, qdrant_index):
    chat = script.build_chat_engine(qdrant_index, MockLLM(max_tokens=2))
    assert_answers_come_first(lambda question: chat.chat(question).source_nodes)
    assert len(chat.chat_history) == 2 * len(TIMED)


async def test_an_async_engine_for_each_request_has_its_own_clock(index):
    retriever = TemporalRetriever(index.as_retriever(), top_k=1)
    for now, answer in [("2022-06-01", FARE_2021), ("2023-06-01", "£5.30")]:
        engine = RetrieverQueryEngine.from_args(retriever.with_now(now), llm=MockLLM())
        assert answer in str(await engine.aquery(FARE_LAST_YEAR))


@pytest.mark.parametrize("mode", ["reciprocal_rerank", "relative_score"])
def test_query_fusion_with_bm25_inside_and_around_ours(index, nodes, mode):
    def fuse(members, **options):
        return QueryFusionRetriever(members, llm=MockLLM(), num_queries=1, mode=mode, **options)

    members = [index.as_retriever(), BM25Retriever.from_defaults(nodes=nodes)]
    assert_answers_come_first(TemporalRetriever(fuse(members), top_k=3).retrieve)
    around = fuse([TemporalRetriever(member, top_k=3) for member in members], similarity_top_k=6)
    for question, answer in TIMED:
        results = around.retrieve(question)
        assert sum(answer in node.text for node in results[:2]) == 1
        assert len({node.node_id for node in results}) == len(results)


def test_a_cross_encoder_before_ours(index):
    cross_encoder = SentenceTransformerRerank(model=CROSS_ENCODER, top_n=15)
    assert_answers_come_first(sources(index, cross_encoder, TemporalReranker(top_n=3)))


def test_a_cut_off_after_ours_keeps_its_meaning(index):
    cut_off = SimilarityPostprocessor(similarity_cutoff=0.55)
    retrieve = sources(index, TemporalReranker(), cut_off)
    assert_answers_come_first(retrieve)
    assert len(retrieve(TIMED[0][0])) < len(index.docstore.docs)
    assert retrieve("Who won the chess olympiad in 1996?") == []
