"""`TemporalIndex` against plain FAISS: quality on TimeQA as one corpus, and cost at a million passages.

    python eval/bench_index.py quality --split train
    python eval/bench_index.py scale --kind exact

Each prints a Markdown table. Times are process CPU time; set OMP_NUM_THREADS=1 to compare them.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from math import ceil, isqrt
from multiprocessing import get_context
from pathlib import Path
from typing import Any, get_args

import faiss
import numpy as np

from temps_rag.embedding import Embedder
from temps_rag.eval import timeqa
from temps_rag.eval.data import Query
from temps_rag.eval.metrics import reciprocal_rank
from temps_rag.eval.statistics import interval
from temps_rag.ranker import ScorerName, TemporalRanker

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
HITS = 30


def quality(arguments: argparse.Namespace) -> None:
    """MRR over the first 30 hits, as each thing that the index does is added."""
    from temps_rag.index import TemporalIndex

    queries = timeqa.load(arguments.split, arguments.data, one_corpus=True).queries
    passages = queries[0].pool.passages
    texts, ids = np.array([(passage.text, passage.id) for passage in passages], dtype=object).T
    embedder, ranker = Embedder(MINILM), TemporalRanker(scorer=arguments.scorer)
    vectors = embedder.embed_passages(list(texts), progress=True)

    def indexed(rows: np.ndarray, contexts: list[str] | None = None) -> TemporalIndex:
        index = TemporalIndex(ranker=ranker)
        index.add(list(texts[rows]), vectors[rows], ids=list(ids[rows]), contexts=contexts)
        return index

    # An article's first paragraph is its title.
    text_of = dict(zip(ids, texts, strict=True))
    titles = [text_of[f"{id_.partition('p')[0]}p0"] for id_ in ids]
    shuffled = indexed(np.random.default_rng(0).permutation(len(ids)))
    ordered, titled = (indexed(np.arange(len(ids)), contexts) for contexts in (None, titles))
    wordings = [text for q in queries for text in (q.text, ordered.search_text(q.text, now=q.now))]
    embedded = dict(zip(wordings, embedder.embed_queries(wordings), strict=True))

    def plain(query: Query, rerank: bool = False) -> list[str]:
        (scores,), (rows,) = faiss.knn(embedded[query.text][None], vectors, 200, faiss.METRIC_INNER_PRODUCT)
        if rerank:
            results = ranker.rank(query.text, list(texts[rows]), scores=scores, now=query.now)
            rows = rows[[result.index for result in results]]
        return list(ids[rows[:HITS]])

    def search(index: TemporalIndex, query: Query, vector: Any = embedded.get) -> list[str]:
        return [hit.id for hit in index.search(query.text, vector, top_n=HITS, now=query.now)]

    arms: dict[str, Callable[[Query], list[str]]] = {
        "plain FAISS": plain,
        "its top 200, reranked": lambda query: plain(query, rerank=True),
        "`TemporalIndex`": lambda query: search(ordered, query),
        "with the time words embedded": lambda query: search(ordered, query, embedded[query.text]),
        "with the paragraphs shuffled": lambda query: search(shuffled, query),
        "with each article's title as context": lambda query: search(titled, query),
    }
    print(f"TimeQA {arguments.split}: {len(queries):,} queries, {len(texts):,} paragraphs, {ranker.scorer}\n")
    print(f"| | MRR@{HITS} | 95% interval | R@5 |\n|---|---|---|---|")
    for name, arm in arms.items():
        scores = np.array([reciprocal_rank(arm(query), query.gold) for query in queries])
        low, high = interval(scores) or (np.nan, np.nan)
        cells = f"{np.mean(scores):.3f} | {low:.3f} to {high:.3f} | {np.mean(scores >= 1 / 5):.3f}"
        print(f"| {name} | {cells} |", flush=True)


DIMENSION = 384
TOPICS = 5000
START, DAYS = date(2000, 1, 1), 9500
ASKED = {
    "no time": "What did inspection {topic} find?",
    "a year": "What did inspection {topic} find in {day:%Y}?",
    "a day": "What did inspection {topic} find on {day}?",
    "as of": "What had inspection {topic} found as of {day:%B %Y}?",
    "latest": "What did the latest inspection {topic} find?",
}
SEARCHES = 20


def scale(arguments: argparse.Namespace) -> None:
    """Each side is built and searched in a process of its own, so that memory can be compared."""
    sides: dict[str, dict[str, float]] = {}
    for side in (_plain_side, _temporal_side):
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
            sides |= process.submit(side, arguments.passages, arguments.kind == "approximate").result()
    print(f"{arguments.passages:,} passages, {DIMENSION} dimensions, {arguments.kind}; median ms a search\n")
    columns = list(next(iter(sides.values())))
    print(f"| | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|")
    for name, row in sides.items():
        cells = (
            f"{value:,.1f} ({value / sides['plain FAISS'][column]:.2f}×)" for column, value in row.items()
        )
        print(f"| {name} | {' | '.join(cells)} |")


def _vectors(topics: np.ndarray, seed: int) -> np.ndarray:
    """Unit vectors scattered around their topics' centres."""
    centres = np.random.default_rng(0).standard_normal((TOPICS, DIMENSION), dtype=np.float32)
    vectors = np.random.default_rng(seed).standard_normal((len(topics), DIMENSION), dtype=np.float32)
    for start in range(0, len(topics), 10_000):
        vectors[start : start + 10_000] += centres[topics[start : start + 10_000]]
    faiss.normalize_L2(vectors)
    return vectors


def _plain_side(count: int, approximate: bool) -> dict[str, dict[str, float]]:
    vectors, started = _vectors(np.arange(count) % TOPICS, seed=1), time.process_time()
    lists = isqrt(count)
    index = faiss.index_factory(
        DIMENSION, f"IVF{lists},Flat" if approximate else "Flat", faiss.METRIC_INNER_PRODUCT
    )
    if approximate:
        index.train(np.random.default_rng(0).choice(vectors, 40 * lists, replace=False))
        faiss.extract_index_ivf(index).nprobe = ceil(lists / 16)
    index.add(vectors)
    built = time.process_time() - started
    del vectors
    return {"plain FAISS": _measure(lambda _, vector: index.search(vector[None], 10), built)}


def _temporal_side(count: int, approximate: bool) -> dict[str, dict[str, float]]:

    from temps_rag.index import TemporalIndex

    index = TemporalIndex(ranker=TemporalRanker(scorer="calendar"), approximate=approximate, device="cpu")
    vectors, started = _vectors(np.arange(count) % TOPICS, seed=1), time.process_time()
    dates = [START + timedelta(day) for day in np.random.default_rng(2).integers(DAYS, size=count).tolist()]
    texts = [
        f"Inspection {row % TOPICS} found a worn valve in unit {row}, and the crew replaced it"
        + (f" as they had in March {dates[row].year - 1}." if row % 3 == 0 else " before leaving the site.")
        for row in range(count)
    ]
    index.add(texts, vectors, dates=dates)
    built = time.process_time() - started
    del vectors, texts, dates

    def search(question: str, vector: np.ndarray) -> None:
        index.search(question, vector, now=START + timedelta(DAYS))

    rows = {"`TemporalIndex`, `calendar`": _measure(search, built)}
    index._ranker = TemporalRanker().load()  # Both read dates alike, so one build serves both.
    return rows | {"`TemporalIndex`, the default": _measure(search, built)}


def _measure(search: Callable[[str, np.ndarray], object], built: float) -> dict[str, float]:
    row = {}
    for seed, (kind, template) in enumerate(ASKED.items(), start=10):
        random, times = np.random.default_rng(seed), []
        topics = random.integers(TOPICS, size=SEARCHES)
        for topic, vector in zip(topics, _vectors(topics, seed), strict=True):
            question = template.format(
                topic=f"no. {topic}", day=START + timedelta(int(random.integers(DAYS)))
            )
            started = time.process_time()
            search(question, vector)
            times.append(time.process_time() - started)
        row[kind] = 1000 * float(np.median(times))
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return row | {"memory, MB": resident / 1e6, "peak while built, MB": peak / 1e6, "build, s": built}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("quality")
    command.add_argument("--split", choices=("train", "test"), default="test")
    command.add_argument("--data", type=Path, help="a folder with the TimeQA files (default: download them)")
    command.add_argument("--scorer", choices=get_args(ScorerName), default="combined")
    command.set_defaults(run=quality)
    command = commands.add_parser("scale", help="needs Linux, and 5 GB of memory")
    command.add_argument("--kind", choices=("exact", "approximate"), default="exact")
    command.add_argument("--passages", type=int, default=1_000_000)
    command.set_defaults(run=scale)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
