"""Time our scorers beside a cross-encoder on the same TimeQA pools, then at other pool sizes.

    python eval/bench_speed.py [--data FOLDER] [--queries 100]

Models are loaded first. The arms take turns on each query, so that a busy machine slows them alike.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import get_args

import numpy as np
import torch
from sentence_transformers import CrossEncoder

from temps_rag.eval import timeqa
from temps_rag.eval.arms import CROSS_ENCODER
from temps_rag.eval.retrievers import Candidates, retrieve
from temps_rag.ranker import ScorerName, TemporalRanker
from temps_rag.scoring.passage import forget_passages

POOL_SIZES = (10, 50, 100, 500, 1000)
NO_TIME = "Which colours are on the club's flag?"


def milliseconds(call: Callable[[], object]) -> float:
    start = perf_counter()
    call()
    return 1000 * (perf_counter() - start)


def unseen_then_seen(ranker: TemporalRanker, found: Candidates, earlier: Candidates) -> tuple[float, float]:
    """One query on passages never seen; and on passages seen only under the `earlier` question."""

    def rank(question: Candidates) -> float:
        text, now = question.query.text, question.query.now
        return milliseconds(partial(ranker.rank, text, question.texts, scores=question.scores, now=now))

    def forget() -> None:
        forget_passages()
        if ranker.scorer != "calendar":
            ranker._reader.load().forget()

    forget()
    unseen = rank(found)
    forget()
    rank(earlier)
    return unseen, rank(found)


def against_cross_encoder(
    rankers: Sequence[TemporalRanker], everything: list[Candidates], count: int
) -> None:
    cross_encoder = CrossEncoder(CROSS_ENCODER)
    by_pool = defaultdict(list)
    for found in everything:
        by_pool[found.query.pool].append(found)
    times: dict[str, list[float]] = defaultdict(list)
    for found in random.Random(0).sample(everything, count + 1):
        pairs = sorted(((found.query.text, text) for text in found.texts), key=lambda pair: len(pair[1]))
        times["cross-encoder"].append(milliseconds(partial(cross_encoder.predict, pairs, batch_size=8)))
        earlier = next(
            (other for other in by_pool[found.query.pool] if other.query.text != found.query.text), found
        )
        for ranker in rankers:
            unseen, seen = unseen_then_seen(ranker, found, earlier)
            again = partial(
                ranker.rank, found.query.text, found.texts, scores=found.scores, now=found.query.now
            )
            times[f"`{ranker.scorer}`, unseen passages"].append(unseen)
            times[f"`{ranker.scorer}`, passages seen under another question"].append(seen)
            times[f"`{ranker.scorer}`, the same call again"].append(milliseconds(again))
        untimed = partial(rankers[0].rank, NO_TIME, found.texts, scores=found.scores)
        times[f"`{rankers[0].scorer}`, a question with no time"].append(milliseconds(untimed))
    print("| Arm | Mean ms | Median | 95th percentile | Times faster (means) |\n|---|---|---|---|---|")
    for arm, (_warm_up, *values) in times.items():
        figures = " | ".join(f"{each:.2f}" for each in (np.mean(values), *np.percentile(values, [50, 95])))
        print(f"| {arm} | {figures} | {np.mean(times['cross-encoder'][1:]) / np.mean(values):,.0f} |")


def by_pool_size(rankers: Sequence[TemporalRanker], data: Path | None, count: int) -> None:
    corpus = timeqa.load("test", data, one_corpus=True)
    print("\nUnseen passages, median / 95th percentile in ms:\n")
    print(f"| Pool | {' | '.join(f'`{each.scorer}`' for each in rankers)} |\n{'|---' * (1 + len(rankers))}|")
    for size in POOL_SIZES:
        sample = random.Random(0).sample(retrieve(corpus, "minilm", pool_size=size), count)
        cells = [
            "{:.1f} / {:.1f}".format(*np.percentile([unseen_then_seen(r, f, f)[0] for f in sample], [50, 95]))
            for r in rankers
        ]
        print(f"| {size:,} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, help="a local copy of the TimeQA test file")
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument(
        "--scorers", nargs="+", choices=get_args(ScorerName), default=["combined", "calendar"]
    )
    arguments = parser.parse_args()
    rankers = [TemporalRanker(scorer=name).load() for name in arguments.scorers]
    print(f"{arguments.queries} TimeQA test queries, torch on {torch.get_num_threads()} thread(s).\n")
    against_cross_encoder(rankers, retrieve(timeqa.load("test", arguments.data), "minilm"), arguments.queries)
    by_pool_size(rankers, arguments.data, max(arguments.queries // 4, 2))


if __name__ == "__main__":
    main()
