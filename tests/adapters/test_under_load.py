"""The components in a web service: shared, raced, cancelled, copied and sent to a worker."""

import asyncio
import copy
import multiprocessing
import pickle
import shutil
import socket
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import date
from operator import methodcaller

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.schema import NodeWithScore

from temps_rag import TemporalRanker
from temps_rag import langchain as lc
from temps_rag import llama_index as li
from temps_rag.model.folder import ModelFolder
from temps_rag.model.hub import BUNDLED

from .kit import BUILDERS, FARES, Pipeline, documents, fare, nodes, question, scores, texts

LAST_YEAR = question("last year")
FEW = FARES[:8]


def requests(count):
    """The same words under different clocks, so that any leak between requests changes an answer."""
    return [date(1981 + at % len(FEW), 6, 1) for at in range(count)]


def assert_as_serial(pipeline, clocks, answers):
    serial = {now: pipeline.ask(LAST_YEAR, now) for now in set(clocks)}
    for now, answer in zip(clocks, answers, strict=True):
        assert texts(answer)[0] == fare(now.year - 1)
        assert texts(answer) == texts(serial[now])
        assert scores(answer) == pytest.approx(scores(serial[now]), abs=1e-4)


def test_32_threads_get_what_serial_calls_do(build):
    pipeline, clocks, start = build(FEW), requests(32), threading.Barrier(32)

    def ask(now):
        start.wait(30)
        return pipeline.ask(LAST_YEAR, now)

    with ThreadPoolExecutor(32) as threads:
        assert_as_serial(pipeline, clocks, list(threads.map(ask, clocks)))


async def test_200_concurrent_calls_get_what_serial_calls_do(build):
    # Async calls rank in threads, and the test above races the reader there.
    pipeline, clocks = build(FEW, reader=False), requests(200)
    answers = await asyncio.gather(*(pipeline.aask(LAST_YEAR, now) for now in clocks))
    assert_as_serial(pipeline, clocks, answers)


@pytest.fixture
def unloaded(tmp_path, monkeypatch):
    """A model folder that nothing has loaded yet, and the list of loads."""
    loads, load = [], ModelFolder.__init__

    def counted(folder, name):
        loads.append(name)
        load(folder, name)

    monkeypatch.setattr(ModelFolder, "__init__", counted)
    return shutil.copytree(BUNDLED, tmp_path / "model"), loads


def test_racing_first_calls_on_all_components_load_the_model_once(unloaded):
    folder, loads = unloaded
    pipelines, start = [build(FEW, model=folder, scorer="temps") for build in BUILDERS], threading.Barrier(32)
    assert loads == []

    def ask(pipeline):
        start.wait(30)
        return pipeline.ask(question(1984))

    with ThreadPoolExecutor(32) as threads:
        assert all(threads.map(ask, pipelines * 8))
    assert loads == [str(folder)]


def test_load_comes_ahead_of_traffic_and_copies_share_it(build, unloaded):
    folder, loads = unloaded
    pipeline = build(FEW, model=folder)
    assert pipeline.component.load() is pipeline.component
    assert len(loads) == 1
    for component in (pipeline.component, copy.deepcopy(pipeline.component)):
        assert texts(Pipeline(component, pipeline.child).ask(question(1984)))[0] == fare(1984)
    assert len(loads) == 1


def test_with_the_backbone_cached_nothing_touches_the_network(unloaded, monkeypatch):
    TemporalRanker().load()
    folder, loads = unloaded
    attempts = []

    def refuse(*arguments, **options):
        attempts.append(arguments)
        raise OSError("no network in this test")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    for build in BUILDERS:
        assert build(FEW, model=folder, scorer="temps").ask(question(1984))
    assert loads[-1] == str(folder)
    assert attempts == []


async def test_the_loop_runs_during_a_rerank_and_the_call_can_be_cancelled(build, monkeypatch):
    pipeline, rank = build(FEW, scorer="calendar"), TemporalRanker.rank
    entered, release, released = threading.Event(), threading.Event(), []

    def held(*arguments, **options):
        entered.set()
        released.append(release.wait(10))  # only the loop releases it
        return rank(*arguments, **options)

    monkeypatch.setattr(TemporalRanker, "rank", held)
    call = asyncio.create_task(pipeline.aask(question(1984)))
    assert await asyncio.to_thread(entered.wait, 10)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert released == []
    release.set()
    assert texts(await pipeline.aask(question(1985)))[0] == fare(1985)


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_ranks_as_the_original(build, clone):
    pipeline = build(FEW, now=date(1985, 6, 1))
    before = pipeline.ask(LAST_YEAR)
    after = Pipeline(clone(pipeline.component), pipeline.child).ask(LAST_YEAR)
    assert texts(after) == texts(before)
    assert texts(after)[0] == fare(1984)


def test_a_failed_pickle_leaves_the_component_whole(build):
    pipeline = build(FEW, now=lambda: date(1985, 6, 1), scorer="calendar")
    with pytest.raises((pickle.PicklingError, AttributeError), match="lambda"):
        pickle.dumps(pipeline.component)
    assert texts(pipeline.ask(LAST_YEAR))[0] == fare(1984)


def test_used_components_work_in_a_worker_process_and_travel_without_their_model():
    # The frameworks' own embeddings: a worker cannot import this folder.
    store = InMemoryVectorStore.from_documents(documents(FEW), DeterministicFakeEmbedding(size=4))
    # Not the default splitter: to unpickle that, tiktoken downloads its vocabulary.
    index = VectorStoreIndex(nodes(FEW), embed_model=MockEmbedding(4), transformations=[li.TemporalStamper()])
    pool, now = [NodeWithScore(node=node) for node in nodes(FEW)], date(1985, 6, 1)
    calls = [
        (
            methodcaller("invoke", LAST_YEAR),
            lc.TemporalRetriever(base_retriever=store.as_retriever(), now=now),
        ),
        (methodcaller("compress_documents", documents(FEW), LAST_YEAR), lc.TemporalReranker(now=now)),
        (methodcaller("retrieve", LAST_YEAR), li.TemporalRetriever(index.as_retriever(), now=now)),
        (methodcaller("postprocess_nodes", pool, query_str=LAST_YEAR), li.TemporalReranker(now=now)),
    ]
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as worker:
        for call, component in calls:
            here = texts(call(component.load()))
            assert here[0] == fare(1984)
            assert len(pickle.dumps(component)) < 100_000
            assert texts(worker.submit(call, component).result()) == here
