"""LangChain's own contracts."""

import asyncio
import json
from datetime import date
from uuid import uuid4

import numpy as np
import pytest
from langchain_classic.chains import create_history_aware_retriever
from langchain_classic.retrievers import (
    ContextualCompressionRetriever,
    EnsembleRetriever,
    MergerRetriever,
    MultiQueryRetriever,
    ParentDocumentRetriever,
)
from langchain_community.retrievers import BM25Retriever
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.language_models import FakeListLLM
from langchain_core.load import dumps, loads
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import ConfigurableField, RunnableLambda, RunnablePassthrough
from langchain_core.stores import InMemoryStore
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langchain_tests.integration_tests import RetrieversIntegrationTests
from langchain_text_splitters import CharacterTextSplitter

from temps_rag.langchain import TemporalReranker, TemporalRetriever

from .kit import UNTIMED, documents, fare, memory_store, question, scores, texts, warnings

LAST_YEAR = question("last year")


class TestStandardSuite(RetrieversIntegrationTests):
    retriever_constructor = TemporalRetriever
    retriever_query_example = question(1996)

    @property
    def retriever_constructor_params(self):
        return {"base_retriever": memory_store().as_retriever()}


class TestStandardSuiteWithNoTime(TestStandardSuite):
    retriever_query_example = UNTIMED


def wrap(child, **options):
    return TemporalRetriever(base_retriever=child, **{"k": 3, "scorer": "calendar"} | options)


class Fixed(BaseRetriever):
    """Takes no arguments, and hands out the objects that it stores."""

    stored: list[Document] = documents()[:4]

    def _get_relevant_documents(self, query, *, run_manager):
        return self.stored

    @classmethod
    def is_lc_serializable(cls):
        return True


class ByArgument(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager, k=4):
        return documents()[:k]


class ByKeywords(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager, **kwargs):
        return documents()[: kwargs.get("k", 4)]


class PoolSizes(BaseCallbackHandler):
    def __init__(self):
        self.sizes = []

    def on_retriever_end(self, documents, **kwargs):
        self.sizes.append(len(documents))


def vector(**options):
    return memory_store().as_retriever(**options)


def bm25():
    return BM25Retriever.from_documents(documents())


def parents():
    retriever = ParentDocumentRetriever(
        vectorstore=memory_store([]), docstore=InMemoryStore(), child_splitter=CharacterTextSplitter()
    )
    retriever.add_documents([Document(text) for text in texts(documents())])
    return retriever


CHILDREN = {
    "vector": vector,
    "mmr": lambda: vector(search_type="mmr"),
    "bm25": bm25,
    "parents": parents,
    "ensemble": lambda: EnsembleRetriever(retrievers=[vector(), bm25()]),
    "merger": lambda: MergerRetriever(retrievers=[vector(), bm25()]),
    "multi_query": lambda: MultiQueryRetriever.from_llm(vector(), FakeListLLM(responses=["ferry fare"])),
    "with_config": lambda: vector().with_config(run_name="fares"),
    "bind": lambda: vector().bind(k=3),
    "with_retry": lambda: bm25().with_retry(),
    "with_fallbacks": lambda: RunnableLambda(lambda query: 1 / 0).with_fallbacks([vector()]),
    "sequence": lambda: RunnableLambda(str.lower) | vector(),
    "configurable": lambda: vector().configurable_fields(search_kwargs=ConfigurableField("search")),
    "by_argument": ByArgument,
    "bound_keyword": lambda: ByKeywords().bind(k=4),
}


@pytest.mark.parametrize("name", CHILDREN)
async def test_the_pool_is_widened_and_the_child_left_alone(name, caplog):
    child = CHILDREN[name]()
    before, retriever = child.invoke(UNTIMED), wrap(child)
    for year in (1986, 2003, 2019):
        assert texts(retriever.invoke(question(year)))[0] == fare(year)
        assert texts(await retriever.ainvoke(question(year), k=1)) == [fare(year)]
    assert texts(retriever.invoke(UNTIMED)) == texts(before)[:3]
    assert child.invoke(UNTIMED) == before
    assert warnings(caplog) == []


@pytest.mark.parametrize(
    ("own", "options", "query", "asked"),
    [
        (4, {}, question(1996), 50),
        (4, {"pool_size": 20}, question(1996), 20),
        (70, {}, question(1996), 70),
        (4, {"k": 60}, question(1996), 60),
        (4, {}, UNTIMED, 4),
    ],
)
def test_how_many_the_child_is_asked_for(own, options, query, asked):
    store, seen = memory_store([(fare(year), {}) for year in range(1940, 2020)]), PoolSizes()
    wrap(store.as_retriever(search_kwargs={"k": own}), **options).invoke(query, {"callbacks": [seen]})
    assert seen.sizes[0] == asked


@pytest.mark.parametrize("child", [Fixed(), ByKeywords(), RunnableLambda(lambda query: documents()[:4])])
async def test_a_pool_that_cannot_be_widened_is_reranked_with_one_warning(child, caplog):
    retriever = wrap(child)
    assert texts(retriever.invoke(question(1983)))[0] == fare(1983)
    assert texts(await retriever.ainvoke(question(1982)))[0] == fare(1982)
    [warning] = warnings(caplog)
    assert f"Cannot widen the pool of {type(child).__name__}, which gave 4" in warning


def test_a_fixed_pool_that_is_wide_enough_needs_no_warning(caplog):
    wrap(Fixed(), pool_size=4).invoke(question(1983))
    assert warnings(caplog) == []


async def test_the_calls_filter_goes_to_the_child_and_our_arguments_do_not():
    class Strict(BaseRetriever):
        def _get_relevant_documents(self, query, *, run_manager, filter):
            return [document for document in documents() if filter(document)]

    def odd(document):
        return document.metadata["n"] % 2

    arguments = {"k": 2, "now": date(1998, 6, 1), "filter": odd}
    for results in (
        wrap(vector()).invoke(LAST_YEAR, **arguments),
        await wrap(vector()).ainvoke(LAST_YEAR, **arguments),
        wrap(Strict()).invoke(LAST_YEAR, **arguments),
    ):
        assert texts(results)[0] == fare(1997)
        assert [odd(document) for document in results] == [1, 1]


async def test_configurable_fields_work_on_the_child_and_on_ours():
    child = vector().configurable_fields(search_kwargs=ConfigurableField("search"))
    config = {"configurable": {"search": {"filter": lambda document: document.metadata["n"] < 1990}, "k": 9}}
    ensemble = EnsembleRetriever(retrievers=[child])
    for retriever in (wrap(child), wrap(ensemble), RunnablePassthrough() | wrap(child)):
        assert [spec.id for spec in retriever.config_specs] == ["search"]
        for query in (question(1996), UNTIMED):
            results = retriever.invoke(query, config) + await retriever.ainvoke(query, config)
            assert [document.metadata["n"] < 1990 for document in results] == [True] * 6
    assert len(wrap(child).configurable_fields(k=ConfigurableField("k")).invoke(question(1986), config)) == 9


def test_a_filter_under_an_alternatives_prefix_still_holds():
    member = vector().configurable_fields(search_kwargs=ConfigurableField("search"))
    child = bm25().configurable_alternatives(
        ConfigurableField("kind"), prefix_keys=True, mixed=EnsembleRetriever(retrievers=[member])
    )
    search = {"filter": lambda document: document.metadata["n"] == 1980}
    config = {"configurable": {"kind": "mixed", "kind==mixed/search": search}}
    for query in (question(1996), UNTIMED):
        assert texts(wrap(child).invoke(query, config)) == [fare(1980)]


def test_strings_in_place_of_documents_are_refused():
    with pytest.raises(TypeError, match="list of Documents, but got str"):
        wrap(vector() | texts).invoke(question(1996))
    with pytest.raises(TypeError, match="list of Documents, but got str"):
        TemporalReranker().compress_documents([fare(1996)], question(1996))


@pytest.mark.parametrize("k", [0, -1, "3", 2.5])
def test_a_calls_bad_k_is_refused(k):
    with pytest.raises(ValueError, match="k must be a positive integer"):
        wrap(Fixed()).invoke(UNTIMED, k=k)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"child": memory_store([])}, "base_retriever"), ({"child": Fixed(), "pool_size": 10**6}, "pool_size")],
)
def test_a_bad_retriever_option_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        wrap(**options)


async def test_batches_keep_each_requests_clock():
    retriever, years = wrap(vector()), [1985, 1999, 2012]
    configs = [{"metadata": {"now": date(year + 1, 6, 1)}} for year in years]
    for batch in (
        retriever.batch([LAST_YEAR] * 3, configs),
        await retriever.abatch([LAST_YEAR] * 3, configs),
    ):
        assert [texts(results)[0] for results in batch] == [fare(year) for year in years]


async def test_a_chains_clock_reaches_both_components():
    reranker = TemporalReranker(scorer="calendar")
    config = {"metadata": {"now": "1997-06-01"}}
    step = RunnableLambda(lambda query: reranker.compress_documents(documents(), query))
    for chain in (RunnablePassthrough() | wrap(vector()), step):
        assert texts(chain.invoke(LAST_YEAR, config))[0] == fare(1996)
        assert texts(await chain.ainvoke(LAST_YEAR, config))[0] == fare(1996)


async def test_traces_show_the_child_and_the_rerank():
    compressed = ContextualCompressionRetriever(
        base_retriever=vector(), base_compressor=TemporalReranker(scorer="calendar")
    )
    for retriever in (wrap(vector()), compressed):
        collector = RunCollectorCallbackHandler()
        retriever.invoke(
            question(1996), {"callbacks": [collector], "tags": ["mine"], "run_name": "x", "run_id": uuid4()}
        )
        await retriever.ainvoke(question(1996), {"callbacks": [collector], "tags": ["mine"]})
        assert len(collector.traced_runs) == 2
        for run in collector.traced_runs:
            assert [child.name for child in run.child_runs] == ["VectorStoreRetriever", "TemporalReranker"]
            assert all("mine" in child.tags for child in run.child_runs)


async def test_the_childs_error_reaches_the_caller_unchanged():
    error, calls = TypeError("unexpected keyword argument 'k'"), []

    def fail(query):
        calls.append(query)
        raise error

    with pytest.raises(TypeError) as sync:
        wrap(RunnableLambda(fail)).invoke(question(1996))
    with pytest.raises(TypeError) as awaited:
        await wrap(RunnableLambda(fail)).ainvoke(question(1996))
    assert sync.value is awaited.value is error
    assert len(calls) == 2


async def test_cancelling_a_call_cancels_the_child():
    entered, ended = asyncio.Event(), asyncio.Event()

    async def wait(query):
        entered.set()
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    call = asyncio.create_task(wrap(RunnableLambda(wait)).ainvoke(question(1996)))
    await asyncio.wait_for(entered.wait(), 10)
    call.cancel()
    await asyncio.wait_for(ended.wait(), 10)
    with pytest.raises(asyncio.CancelledError):
        await call


@pytest.mark.parametrize("query", [question(1982), UNTIMED])
def test_results_are_copies_that_keep_their_id_and_metadata(query):
    child = Fixed()
    for result in wrap(child).invoke(query):
        original = child.stored[int(result.id)]
        assert result.page_content == original.page_content
        assert result.metadata["n"] == original.metadata["n"]
        assert ("temporal_reason" in result.metadata) == (query != UNTIMED)
        result.metadata.clear()
    assert child.stored == documents()[:4]


def rerank(key, values, query=question(1982)):  # noqa: B008
    rows = [(fare(1980 + at), {key: value}) for at, value in enumerate(values)]
    return TemporalReranker(scorer="calendar").compress_documents(documents(rows), query)


@pytest.mark.parametrize("key", ["relevance_score", "score"])
@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([0.82, 0.81, 0.8], (0.8, 0.82)),
        (np.array([-2, -2.5, -3], dtype=np.float32), (-3, -2)),
        (["0.82", "0.81", "0.8"], (0.8, 0.82)),
        ([0.2, 0.3, 0.4], (0, 1)),
        ([3, 5, 4], (0, 1)),
        ([0.9, None, 0.7], (0, 1)),
        ([0.9, float("nan"), "high"], (0, 1)),
    ],
    ids=["similarity", "logit", "string", "distance", "rating", "gap", "junk"],
)
def test_a_number_is_trusted_only_if_it_agrees_with_the_order(key, values, scale):
    results = rerank(key, values)
    assert texts(results)[0] == fare(1982)
    assert (scores(results)[-1], scores(results)[0]) == pytest.approx(scale)
    json.dumps(scores(results), allow_nan=False)


def test_a_question_with_no_time_keeps_earlier_scores():
    assert scores(rerank("relevance_score", [0.2, 0.9, np.float32(0.5)], UNTIMED)) == [0.2, 0.9, 0.5]
    assert scores(rerank("rating", [1, 2, 3], UNTIMED)) == [1, 0.5, 0]


def test_a_changed_field_takes_effect():
    reranker = TemporalReranker(scorer="calendar")
    frozen = reranker.model_copy(update={"alpha": 0.0})
    assert texts(frozen.compress_documents(documents(), question(1996)))[0] == fare(1980)
    assert texts(reranker.compress_documents(documents(), question(1996)))[0] == fare(1996)


@pytest.mark.filterwarnings("ignore:The function `loads` is in beta")
def test_serialisation_keeps_the_options():
    options = {"now": date(1984, 6, 1), "alpha": 0.7, "date_key": ["sent", "filed"], "strict": True}
    options |= {"during": (date(1983, 1, 1), None), "language": ["en", "de"], "reader": False}
    retriever = TemporalRetriever(base_retriever=Fixed(), k=2, pool_size=4, **options)
    namespaces = ["temps_rag", Fixed.get_lc_namespace()[0]]
    loaded = loads(
        dumps(retriever), valid_namespaces=namespaces, allowed_objects=[TemporalRetriever, Fixed, Document]
    )
    assert loaded.invoke(LAST_YEAR) == retriever.invoke(LAST_YEAR)
    assert texts(loaded.invoke(LAST_YEAR))[0] == fare(1983)

    reranker = TemporalReranker(top_n=2, **options)
    loaded = TemporalReranker.model_validate_json(reranker.model_dump_json())
    assert loaded == TemporalReranker(
        top_n=2, **options | {"now": "1984-06-01", "during": ("1983-01-01", None)}
    )


def test_a_reranker_that_was_saved_before_the_later_options_loads():
    loaded = TemporalReranker.model_validate_json(
        '{"now":"1984-06-01","date_key":["sent","filed"],"day_first":false,"fiscal_start":1,'
        '"scorer":"calendar","alpha":null,"model":null,"device":null,"top_n":2}'
    )
    assert texts(loaded.compress_documents(documents(), LAST_YEAR))[0] == fare(1983)


async def test_a_call_states_its_own_window():
    window, reranker = ("2003-01-01", "2003-12-31"), TemporalReranker(scorer="calendar")
    for results in (
        wrap(vector()).invoke(question(1996), during=window),
        await wrap(vector()).ainvoke(UNTIMED, during=window),
        reranker.compress_documents(documents(), question(1996), during=window),
        await reranker.acompress_documents(documents(), UNTIMED, during=window),
    ):
        assert texts(results)[0] == fare(2003)
        assert json.loads(json.dumps(results[0].metadata))["temporal_first_day"] == "2003-01-01"


def test_a_follow_up_is_rewritten_before_it_reaches_the_retriever():
    prompt = ChatPromptTemplate([("placeholder", "{chat_history}"), ("user", "{input}")])
    chain = create_history_aware_retriever(FakeListLLM(responses=[question(1995)]), wrap(vector()), prompt)
    assert texts(chain.invoke({"input": question(1996)}))[0] == fare(1996)
    history = [("user", question(1996)), ("ai", "96 pence.")]
    assert texts(chain.invoke({"input": "And the year before?", "chat_history": history}))[0] == fare(1995)
