"""Time our scorers beside a cross-encoder on the same TimeQA pools, then at other pool sizes.

    python eval/bench_speed.py [--data FOLDER] [--queries 30]

Each arm has a fresh process with one thread, so that no cache has seen its pools. Models are loaded and
warmed on other articles first. Times are CPU time, which other work on the machine disturbs least.
"""

import argparse
import os
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np

from temps_rag import TemporalRanker
from temps_rag.eval import timeqa
from temps_rag.eval.arms import CROSS_ENCODER
from temps_rag.eval.pools import LabelledPool
from temps_rag.eval.retrievers import retrieve
from temps_rag.model.hub import FAST_READER

ARMS: dict[str, dict[str, Any]] = {
    "default": {},
    "TinyBERT as the reader": {"reader": FAST_READER},
    "`reader=False`": {"reader": False},
    "`calendar`": {"scorer": "calendar"},
}
POOL_SIZES, POOLS_OF_A_SIZE = (10, 100, 1000), 5
WARM_UPS = 10
NO_TIME = "Which colours are on the club's flag?"


class Call(NamedTuple):
    case: str
    question: str
    texts: list[str]
    scores: list[float | None]


def timed(run: Callable[[Call], object], calls: Sequence[Call]) -> dict[str, list[float]]:
    """Milliseconds, by case."""
    times = defaultdict(list)
    for call in calls:
        start = process_time()
        run(call)
        times[call.case].append(1000 * (process_time() - start))
    return times


def ours(options: dict[str, Any], calls: Sequence[Call]) -> dict[str, list[float]]:
    ranker = TemporalRanker(**options).load()
    return timed(lambda call: ranker.rank(call.question, call.texts, scores=call.scores), calls)


def cross_encoder(calls: Sequence[Call]) -> dict[str, list[float]]:
    """As sentence-transformers runs it, with the small batches of like length that suit a CPU."""
    from sentence_transformers import CrossEncoder

    model = CrossEncoder(CROSS_ENCODER, device="cpu")

    def run(call: Call) -> object:
        return model.predict([(call.question, text) for text in sorted(call.texts, key=len)], batch_size=8)

    return timed(run, calls)


def afresh(arm: Callable[..., dict[str, list[float]]], *arguments: object) -> dict[str, list[float]]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(arm, *arguments).result()


def call_of(case: str, found: LabelledPool) -> Call:
    return Call(case, found.query, found.texts, list(found.scores or ()))


def against_cross_encoder(warm_up: list[Call], articles: Sequence[list[LabelledPool]]) -> None:
    calls = []
    for first, second, *_ in articles:
        untimed = call_of("no time", first)._replace(question=NO_TIME)
        calls += [call_of("unseen", first), call_of("seen", second), untimed]
    unseen = [call for call in calls if call.case == "unseen"]
    passages, characters = np.mean([(len(call.texts), sum(map(len, call.texts))) for call in unseen], axis=0)
    print(
        f"{len(unseen)} TimeQA test articles. "
        f"A pool averages {passages:.0f} passages and {characters:,.0f} characters."
    )
    print("CPU ms a call, on one thread.\n")
    print(
        "| Arm | Unseen pool: mean | Median | 95th percentile | Times as fast: means / medians "
        "| Seen under another question | No time asked |"
    )
    print(f"{'|---' * 7}|")
    rows = {"MiniLM-L6 on the whole pool": afresh(cross_encoder, warm_up[:1] + unseen)}
    rows |= {name: afresh(ours, options, warm_up + calls) for name, options in ARMS.items()}
    slowest = rows["MiniLM-L6 on the whole pool"]["unseen"]
    for name, times in rows.items():
        mean = np.mean(times["unseen"])
        cells = [f"{each:,.1f}" for each in (mean, *np.percentile(times["unseen"], [50, 95]))]
        cells.append(f"{np.mean(slowest) / mean:.0f} / {np.median(slowest) / np.median(times['unseen']):.0f}")
        cells += [f"{np.mean(times[case]):.1f}" if times[case] else "" for case in ("seen", "no time")]
        print(f"| {name} | {' | '.join(cells)} |")


def by_pool_size(warm_up: list[Call], articles: Sequence[list[LabelledPool]]) -> None:
    """A question's own article, filled up with other articles' passages. No passage is used twice."""
    asked = (article[0] for article in articles)
    calls = [call_of(str(size), next(asked)) for size in POOL_SIZES for _ in range(POOLS_OF_A_SIZE)]
    filler = iter([text for found in asked for text in found.texts])
    for place, call in enumerate(calls):
        more = list(islice(filler, max(int(call.case) - len(call.texts), 0)))
        texts, scores = [*call.texts, *more], [*call.scores, *[0.0] * len(more)]
        calls[place] = call._replace(texts=texts[: int(call.case)], scores=scores[: int(call.case)])
    assert all(len(call.texts) == int(call.case) for call in calls)
    print(f"\nMean CPU ms on {POOLS_OF_A_SIZE} unseen pools of each size:\n")
    print(
        f"| Passages | {' | '.join(f'{size:,}' for size in POOL_SIZES)} |\n{'|---' * (1 + len(POOL_SIZES))}|"
    )
    for name in ("default", "`calendar`"):
        times = afresh(ours, ARMS[name], warm_up + calls)
        print(f"| {name} | {' | '.join(f'{np.mean(times[str(size)]):.1f}' for size in POOL_SIZES)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, help="a local copy of the TimeQA test file")
    parser.add_argument("--queries", type=int, default=30)
    arguments = parser.parse_args()
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    by_article: dict[object, dict[str, LabelledPool]] = defaultdict(dict)
    benchmark = timeqa.load("test", arguments.data)
    for query, found in zip(benchmark.queries, retrieve(benchmark, "bm25"), strict=True):
        by_article[query.pool][found.query] = found
    articles = [list(questions.values()) for questions in by_article.values()]
    random.Random(0).shuffle(articles)
    warm_up, articles = [call_of("warm-up", each[0]) for each in articles[:WARM_UPS]], articles[WARM_UPS:]
    against_cross_encoder(warm_up, [each for each in articles if len(each) > 1][: arguments.queries])
    by_pool_size(warm_up, articles)


if __name__ == "__main__":
    main()
