"""Short dated messages under BM25: time must help where it is named, and do no harm elsewhere."""

from pathlib import Path

import numpy as np
import pytest

from temps_rag import TemporalRanker
from temps_rag.eval.data import Benchmark, CorpusEntry, Pool, Query
from temps_rag.eval.retrievers import retrieve


@pytest.fixture(scope="module")
def found():
    messages, asked = [], []
    for line in (Path(__file__).parents[1] / "fixtures/chat.txt").read_text(encoding="utf-8").splitlines():
        mark, _, rest = line.partition(" ")
        if mark == "@":
            sent = rest
        elif mark in ("=", "=*"):
            asked.append((mark, rest, messages[-1].id))
        elif mark != "#":
            messages.append(CorpusEntry(str(len(messages)), line, sent))
    pool = Pool(tuple(messages))
    queries = [
        Query(id=f"{mark}{number}", text=text, pool=pool, gold={gold: 1}, now=sent)
        for number, (mark, text, gold) in enumerate(asked)
    ]
    pools = retrieve(Benchmark(name="chat", queries=tuple(queries), checksums={}), "bm25")
    return {query.id: pool for query, pool in zip(queries, pools, strict=True)}


def gain(ranker, each):
    results = each.rank(ranker)
    return 1 / (1 + [result.index for result in results].index(each.gold[0])) - 1 / (1 + each.gold[0])


@pytest.mark.parametrize(("names_time", "least"), [(True, 0.15), (False, -0.005)])
def test_gain_in_mrr(found, names_time, least):
    ranker = TemporalRanker()
    assert np.mean([gain(ranker, each) for id, each in found.items() if ("*" in id) == names_time]) >= least
