"""An index in a process that forks, or is killed. Each case runs in an interpreter of its own."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

SETUP = """
import os, signal, sys, threading
import numpy as np
from temps_rag import TemporalIndex, TemporalRanker

vectors = np.random.default_rng(0).normal(size=(21_000, 16))
ranker = TemporalRanker(scorer="calendar")

def add(index, name, count, size=1500):
    names = [f"{name} {n}" for n in range(count)]
    index.add([f"{name} {'x' * size}" for name in names], vectors[:count], ids=names)

def forked(work):
    if pid := os.fork():
        return pid
    signal.alarm(60)
    work()
    os._exit(0)

def finish(*pids):
    assert [os.waitpid(pid, 0)[1] for pid in pids] == [0] * len(pids)
"""


def run(script, *arguments):
    environment = os.environ | {"OMP_NUM_THREADS": "4"}
    command = [sys.executable, "-c", SETUP + dedent(script), *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def test_a_worker_searches_and_adds_after_its_parent_has():
    done = run("""
        index = TemporalIndex(ranker=ranker, approximate=True, device="cpu")
        add(index, "parent", 21_000, size=1)

        def work():
            assert index.search("Which?", vectors[7])[0].id == "parent 7"

        work()
        finish(forked(lambda: (work(), add(index, "child", 100))))
        work()
    """)
    assert done.returncode == 0, done.stderr


def test_what_each_process_writes_is_its_own(tmp_path):
    script = """
        index = TemporalIndex(ranker=ranker, device="cpu")
        add(index, "shared", 3000)

        def work(name, deleted):
            add(index, name, 1000)
            index.delete([f"shared {n}" for n in range(deleted)])
            index.save(os.path.join(sys.argv[1], name))
            for copy in (index, TemporalIndex.load(os.path.join(sys.argv[1], name), ranker=ranker)):
                hits = copy.search("Which?", vectors[0], top_n=4000)
                names = [f"shared {n}" for n in range(deleted, 3000)] + [f"{name} {n}" for n in range(1000)]
                assert {hit.id: hit.text for hit in hits} == {each: f"{each} {'x' * 1500}" for each in names}

        workers = forked(lambda: work("one", 10)), forked(lambda: work("two", 2900))
        work("parent", 2500)
        finish(*workers)
    """
    done = run(script, tmp_path)
    assert done.returncode == 0, done.stderr


def test_a_worker_can_write_though_a_thread_was_searching_at_the_fork():
    done = run("""
        index = TemporalIndex(ranker=ranker, device="cpu")
        add(index, "parent", 5)
        inside, go_on = threading.Event(), threading.Event()
        hold = lambda _: inside.set() or go_on.wait()
        threading.Thread(target=lambda: index.search("Which?", vectors[0], where=hold), daemon=True).start()
        inside.wait()
        finish(forked(lambda: add(index, "child", 5)))
        go_on.set()
        add(index, "later", 5)
    """)
    assert done.returncode == 0, done.stderr


def test_the_next_save_clears_what_a_killed_one_left(mill, tmp_path):
    script = """
        from temps_rag.index.vectors import Vectors

        Vectors.write = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        TemporalIndex(ranker=ranker).save(sys.argv[1])
    """
    path = tmp_path / "mill.index"
    mill.save(path)
    before = path.read_bytes()
    assert run(script, path).returncode == -9
    assert path.read_bytes() == before
    mill.save(path)
    assert list(tmp_path.iterdir()) == [path]
