"""LlamaIndex's own contracts."""

import threading
from datetime import UTC, date, datetime

import numpy as np
import pytest
from llama_index.core import StorageContext, VectorStoreIndex
from llama_index.core.callbacks import CallbackManager, CBEventType, EventPayload, LlamaDebugHandler
from llama_index.core.chat_engine import CondensePlusContextChatEngine
from llama_index.core.indices.query.query_transform.base import IdentityQueryTransform
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.llms import CompletionResponse, MockLLM
from llama_index.core.retrievers import (
    AutoMergingRetriever,
    BaseRetriever,
    QueryFusionRetriever,
    TransformRetriever,
)
from llama_index.core.schema import IndexNode, NodeWithScore, QueryBundle
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters, SimpleVectorStore
from llama_index.retrievers.bm25 import BM25Retriever

from temps_rag.llama_index import TemporalReranker, TemporalRetriever

from .kit import (
    FARES,
    UNTIMED,
    WordEmbedding,
    embed,
    fare,
    memory_index,
    nodes,
    question,
    scores,
    texts,
    warnings,
)


def wrap(child, **options):
    return TemporalRetriever(child, **{"top_k": 2, "scorer": "calendar"} | options)


def scored(values):
    return [NodeWithScore(node=node, score=value) for node, value in zip(nodes(), values, strict=False)]


class Fixed(BaseRetriever):
    """Has no size to set and no async method."""

    def __init__(self, error=None):
        super().__init__()
        self.error, self.calls = error, []

    def _retrieve(self, query_bundle):
        self.calls.append((query_bundle, threading.current_thread()))
        if self.error:
            raise self.error
        return scored([None] * 4)


class OwnSize(BaseRetriever):
    def __init__(self):
        super().__init__()
        self._top_k, self._pool = 2, scored([None] * 40)

    def _retrieve(self, query_bundle):
        return self._pool[: self._top_k]


def vector(**options):
    return memory_index().as_retriever(**options)


def bm25(**options):
    return BM25Retriever.from_defaults(nodes=nodes(), **options)


def fusion(**options):
    return QueryFusionRetriever(
        [vector(), vector()], llm=MockLLM(), num_queries=1, use_async=False, **options
    )


CHILDREN = {
    "vector": vector,
    "mmr": lambda: vector(vector_store_query_mode="mmr"),
    "bm25": bm25,
    "own_size": OwnSize,
    "fusion": fusion,
    "rank_fusion": lambda: fusion(mode="reciprocal_rerank"),
    "transform": lambda: TransformRetriever(vector(), IdentityQueryTransform()),
    "auto_merging": lambda: AutoMergingRetriever(vector(), StorageContext.from_defaults()),
}


@pytest.mark.parametrize("name", CHILDREN)
async def test_the_pool_is_widened_and_the_child_left_alone(name, caplog):
    child = CHILDREN[name]()
    before, retriever = child.retrieve(UNTIMED), wrap(child)
    for year in (1986, 2003, 2019):
        assert texts(retriever.retrieve(question(year)))[0] == fare(year)
        assert texts(await retriever.aretrieve(question(year)))[0] == fare(year)
    assert retriever.retrieve(UNTIMED) == child.retrieve(UNTIMED) == before
    assert warnings(caplog) == []


@pytest.mark.parametrize(
    ("own", "options", "query", "asked"),
    [
        (2, {}, question(1996), 50),
        (2, {"pool_size": 20}, question(1996), 20),
        (70, {}, question(1996), 70),
        (2, {"top_k": 60}, question(1996), 60),
        (2, {}, UNTIMED, 2),
    ],
)
def test_how_many_the_child_is_asked_for(own, options, query, asked):
    debug = LlamaDebugHandler(print_trace_on_end=False)
    rows = [(fare(year), {}) for year in range(1940, 2020)]
    index = memory_index(rows, callback_manager=CallbackManager([debug]))
    wrap(index.as_retriever(similarity_top_k=own), time_filter=False, **options).retrieve(query)
    assert len(debug.get_events(CBEventType.RERANKING)[0].payload[EventPayload.NODES]) == asked


def test_every_size_of_a_hybrid_search_is_widened(monkeypatch):
    asked, query = [], SimpleVectorStore.query
    monkeypatch.setattr(SimpleVectorStore, "query", lambda store, it: asked.append(it) or query(store, it))
    assert len(wrap(vector(sparse_top_k=8, hybrid_top_k=3), top_k=None).retrieve(question(1996))) == 3
    assert [(it.similarity_top_k, it.sparse_top_k, it.hybrid_top_k) for it in asked] == [(50, 50, 50)]


def test_widening_bm25_lets_nothing_past_its_filter():
    child = bm25(filters=MetadataFilters(filters=[MetadataFilter(key="n", operator="<", value=1990)]))
    assert {node.metadata["n"] for node in wrap(child, top_k=50).retrieve(question(1996))} == {
        *range(1980, 1990)
    }


def test_a_child_whose_hits_call_an_llm_is_not_widened(caplog):
    engine = memory_index(FARES[:1]).as_query_engine(llm=MockLLM())
    objects = [IndexNode(text=text, index_id=text, obj=engine) for text, _ in FARES[:6]]
    child = VectorStoreIndex(objects=objects, embed_model=WordEmbedding()).as_retriever()
    assert len(wrap(child, top_k=None).retrieve(question(1980))) == 2
    assert len(warnings(caplog)) == 1


async def test_a_pool_that_cannot_be_widened_is_reranked_with_one_warning(caplog):
    retriever = wrap(Fixed())
    assert texts(retriever.retrieve(question(1983)))[0] == fare(1983)
    assert texts(await retriever.with_now(date.today()).aretrieve(question(1982)))[0] == fare(1982)
    [warning] = warnings(caplog)
    assert "Cannot widen the pool of Fixed, which gave 4" in warning


async def test_a_child_with_no_async_method_runs_off_the_loop_with_the_whole_bundle():
    child = Fixed()
    bundle = QueryBundle(question(1983), custom_embedding_strs=["fares"], embedding=embed("fares"))
    await wrap(child).aretrieve(bundle)
    [(received, thread)] = child.calls
    assert received == bundle
    assert thread is not threading.current_thread()


def test_the_callers_bundle_is_not_changed():
    bundle = QueryBundle(question(1983))
    wrap(vector()).retrieve(bundle)
    assert bundle == QueryBundle(question(1983))


async def test_the_childs_error_reaches_the_caller_unchanged():
    child = Fixed(ConnectionError("the store is down"))
    with pytest.raises(ConnectionError) as sync:
        wrap(child).retrieve(question(1996))
    with pytest.raises(ConnectionError) as awaited:
        await wrap(child).aretrieve(question(1996))
    assert sync.value is awaited.value is child.error
    assert len(child.calls) == 2


def test_an_index_in_place_of_its_retriever_is_refused():
    with pytest.raises(TypeError, match=r"index.as_retriever\(\), not VectorStoreIndex"):
        TemporalRetriever(memory_index([]))


def test_no_query_is_an_error_and_no_nodes_are_not():
    with pytest.raises(ValueError, match="needs the question"):
        TemporalReranker().postprocess_nodes(scored([0.5]))
    assert TemporalReranker().postprocess_nodes([], query_str=question(1996)) == []


SCORES = {
    "cosine": ([0.82, 0.81, 0.8], (0.8, 0.82)),
    "none": ([None] * 3, (0, 1)),
    "zero": ([0.0] * 3, (0, 0)),
    "logit": (np.array([-2, -2.5, -3], dtype=np.float32), (-3, -2)),
    "rank_fusion": ([1 / 60, 1 / 61, 1 / 62], (1 / 62, 1 / 60)),
    "gap": ([0.9, None, 0.7], (0.7, 0.9)),
}


@pytest.mark.parametrize(("values", "scale"), SCORES.values(), ids=SCORES)
def test_new_scores_lie_on_the_old_scale_and_the_nodes_are_untouched(values, scale):
    pool = scored(values)
    before = [each.model_copy(deep=True) for each in pool]
    results = TemporalReranker(scorer="calendar").postprocess_nodes(pool, query_str=question(1982))
    assert results[0].node is pool[2].node
    assert (scores(results)[-1], scores(results)[0]) == pytest.approx(scale)
    assert pool == before
    assert not any(result is each for result in results for each in pool)
    assert TemporalReranker().postprocess_nodes(pool, query_str=UNTIMED) == before


def test_times_in_other_metadata_are_not_read_as_the_text():
    pool = [
        NodeWithScore(node=node) for node in nodes([(fare(1980), {"note": "see 1996"}), (fare(1996), {})])
    ]
    pool[0].node.excluded_embed_metadata_keys = []
    assert TemporalReranker(scorer="calendar").explain(pool, question(1996))[1][1].temporal < 0.5


def test_reasons_come_through_explain():
    retriever, reranker = wrap(vector()), TemporalReranker(top_n=2, scorer="calendar")
    explained = retriever.explain(question(1996))
    assert [node for node, _ in explained] == retriever.retrieve(question(1996))
    for [(node, result), _] in (explained, reranker.explain(scored([None] * 40), question(1996))):
        assert node.metadata == {"n": 1996}
        assert node.score == result.score
        assert "1996" in result.reason


async def test_callbacks_and_instrumentation_show_the_child_and_the_rerank():
    names = []

    class Names(BaseEventHandler):
        def handle(self, event, **kwargs):
            names.append(event.class_name())

    debug = LlamaDebugHandler(print_trace_on_end=False)
    retriever = wrap(memory_index(callback_manager=CallbackManager([debug])).as_retriever())
    debug.flush_event_logs()
    get_dispatcher().add_event_handler(handler := Names())
    try:
        answers = [retriever.retrieve(question(1996)), await retriever.aretrieve(question(1996))]
    finally:
        get_dispatcher().event_handlers.remove(handler)
    steps = ["RetrievalStart", "RetrievalStart", "RetrievalEnd", "ReRankStart", "ReRankEnd", "RetrievalEnd"]
    assert [name.removesuffix("Event") for name in names if "Embedding" not in name] == steps * 2
    assert len(debug.get_event_pairs(CBEventType.RETRIEVE)) == 4
    reranks = debug.get_event_pairs(CBEventType.RERANKING)
    assert [end.payload[EventPayload.NODES] for _, end in reranks] == answers


@pytest.mark.parametrize("now", [None, date(1984, 6, 1), datetime(1984, 6, 1, 9, tzinfo=UTC)])
def test_json_keeps_the_options(now):
    reranker = TemporalReranker(top_n=2, alpha=0.7, date_key=["sent", "filed"], now=now)
    loaded = TemporalReranker.from_json(reranker.to_json())
    assert loaded.to_dict() == reranker.to_dict()
    assert loaded.to_dict()["class_name"] == "TemporalReranker"
    pool, query = scored([None] * 8), question("last year")
    assert loaded.postprocess_nodes(pool, query_str=query) == reranker.postprocess_nodes(
        pool, query_str=query
    )


def test_a_reranker_that_was_saved_before_the_later_options_loads():
    loaded = TemporalReranker.from_json(
        '{"now": "1984-06-01", "date_key": ["sent", "filed"], "day_first": false, "fiscal_start": 1, '
        '"scorer": "calendar", "alpha": null, "model": null, "device": null, "top_n": 2, '
        '"class_name": "TemporalReranker"}'
    )
    assert texts(loaded.postprocess_nodes(scored([None] * 8), query_str=question("last year")))[0] == fare(
        1983
    )


def test_with_during_takes_two_ends_or_a_pair_and_leaves_the_original():
    retriever, window = wrap(vector()), (date(2003, 1, 1), date(2003, 12, 31))
    for within in (retriever.with_during(*window), retriever.with_during(window)):
        assert texts(within.with_now("2020-01-01").retrieve(question(1996)))[0] == fare(2003)
    assert texts(retriever.retrieve(question(1996)))[0] == fare(1996)
    reranker = TemporalReranker.from_json(TemporalReranker(scorer="calendar").with_during(*window).to_json())
    assert texts(reranker.postprocess_nodes(scored([None] * 40), query_str=UNTIMED))[0] == fare(2003)
    with pytest.raises(ValueError, match="during"):
        retriever.with_during("2003-01-01", "2002-01-01")


def test_a_follow_up_is_rewritten_before_it_reaches_the_retriever():
    class Rewriter(MockLLM):
        def complete(self, prompt, formatted=False, **kwargs):
            has_both = (
                "Standalone question" in prompt and question(1996) in prompt and "year before" in prompt
            )
            return CompletionResponse(text=question(1995) if has_both else "96 pence.")

    chat = CondensePlusContextChatEngine.from_defaults(wrap(vector()), llm=Rewriter())
    assert texts(chat.chat(question(1996)).source_nodes)[0] == fare(1996)
    assert texts(chat.chat("And the year before?").source_nodes)[0] == fare(1995)
