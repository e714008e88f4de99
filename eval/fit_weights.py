"""Fit the weights of `calendar` or `combined` on training data from several sources at once.

    python eval/fit_weights.py --data ../shared/data calendar

Reads the TimeQA train file, the tuning thirds of TempReason and LongMemEval, the tuning half of the
prose questions, the small cases in tests/fixtures and `drills.py`. Never reads the TimeQA test file.
Fit `calendar` first: `combined` asks it which candidates are contested.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import prose_set
from drills import NOW, drills
from scipy.optimize import minimize

from temps_rag.clock import read_clock
from temps_rag.eval import longmemeval, tempreason, timeqa
from temps_rag.eval.data import Benchmark
from temps_rag.eval.retrievers import retrieve
from temps_rag.model.reader import LazyReader
from temps_rag.scoring import weights as shipped
from temps_rag.scoring.calendar import CalendarScorer
from temps_rag.scoring.combined import CombinedScorer
from temps_rag.scoring.evidence import Evidence, by_passage, temporal_score, trusted
from temps_rag.scoring.fusion import DEFAULT_ALPHA, fuse, weigh_scores
from temps_rag.scoring.gaussians import Floats
from temps_rag.scoring.pool import read_pool
from temps_rag.scoring.question import read_question
from temps_rag.scoring.weights import DOUBTS, SIGNALS, Weights
from temps_rag.times import Conventions

# What each source counts for in the loss, whatever its size.
SHARES = {
    "timeqa": 3.0, "timeqa bm25": 1.0, "mid-span": 2.0, "tempreason 2": 0.3, "tempreason 3": 0.3,
    "longmemeval": 0.7, "prose": 1.0, "cases": 1.0, "drills": 1.5,
}  # fmt: skip
# Turns fused scores into logits.
SHARPNESS = 25.0
# A question that nothing could answer costs no more than -log of this.
HOPELESS = 0.01
SHRINKAGE = 2e-3

Examiner = CalendarScorer | CombinedScorer


@dataclass(frozen=True)
class Call:
    """One `rank` call and its right answers."""

    source: str
    query: str
    passages: Sequence[str]
    scores: Sequence[float | None] | None
    dates: Sequence[Any] | None
    now: Any
    gold: Sequence[int]


def training_calls(data: Path) -> Iterator[Call]:
    """Every call that weights may be fitted on."""

    def tuning(source: str, benchmark: Benchmark, retriever: str) -> Iterator[Call]:
        for found in retrieve(benchmark, retriever):
            if found.query.split == "tune" and found.gold:
                yield Call(
                    source,
                    found.query.text,
                    found.texts,
                    found.scores,
                    found.dates,
                    found.query.now,
                    found.gold,
                )

    train = timeqa.load("train", data / "timeqa")
    yield from tuning("timeqa", train, "minilm")
    yield from tuning("timeqa bm25", train, "bm25")
    yield from tuning("mid-span", timeqa.mid_span(train), "minilm")
    for level in (2, 3):
        yield from tuning(f"tempreason {level}", tempreason.load(data / f"tempreason/l{level}.jsonl"), "bm25")
    yield from tuning("longmemeval", longmemeval.load(data / "longmemeval/s_user_turns.jsonl.gz"), "bm25")
    for asked in prose_set.load(data / "prose", "tune"):
        if asked.retrieved:
            yield Call("prose", asked.text, asked.passages, asked.scores, asked.dates, asked.now, asked.gold)
    for path in sorted(Path(__file__).parents[1].glob("tests/fixtures/ranking*.jsonl")):
        for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            if gold := case.get("starts_with", [])[:1]:
                given = case["passages"], case.get("scores"), case.get("dates")
                yield Call("cases", case["query"], *given, case["now"], gold)
    for drill in drills(450, seed=0):
        yield Call("drills", drill.query, drill.passages, None, drill.dates, NOW, [drill.gold])


class Problem:
    """The evidence of all calls in which time plays a part, end to end."""

    def __init__(self, calls: Sequence[Call], scorer: Examiner, weights: Weights) -> None:
        parts, semantic, self.calls = [], [], []
        for call in calls:
            clock = read_clock(call.now)
            if question := read_question(call.query, clock.today, Conventions()):
                standing = weigh_scores(call.scores, len(call.passages))
                pool = read_pool(question, call.passages, call.dates, standing, Conventions(), clock.zone)
                if case := scorer.examine(question, pool, weights, DEFAULT_ALPHA):
                    parts.append(case.whole)
                    semantic.append(standing.semantic)
                    self.calls.append(call)
        sizes = np.array([len(each) for each in semantic])
        self.starts = np.cumsum(sizes) - sizes
        self.evidence = Evidence(
            np.vstack([part.doubts for part in parts]),
            np.vstack([part.signals for part in parts]),
            np.concatenate([part.owner + start for part, start in zip(parts, self.starts, strict=True)]),
            np.repeat(np.arange(len(parts)), sizes),
        )
        self.semantic = np.concatenate(semantic)
        self.is_gold = np.concatenate([np.isin(np.arange(len(c.passages)), c.gold) for c in self.calls])
        self.sources = np.array([call.source for call in self.calls])
        self.shares = np.array([SHARES[source] / (self.sources == source).sum() for source in self.sources])
        # Most steps of a numerical gradient leave the doubts' weights alone.
        self._best = lru_cache(maxsize=2)(self._best_signals)

    def _best_signals(self, doubts: tuple[float, ...]) -> Floats:
        weights = unpack(np.array([*doubts, 0.0]))
        return by_passage(self.evidence, trusted(self.evidence, weights))

    def fused(self, vector: Floats) -> Floats:
        best = self._best(tuple(vector[: 2 * len(DOUBTS)]))
        return fuse(self.semantic, temporal_score(self.evidence, best, unpack(vector)), DEFAULT_ALPHA)

    def loss(self, vector: Floats) -> float:
        odds = np.exp(SHARPNESS * self.fused(vector))
        chance = np.add.reduceat(odds * self.is_gold, self.starts) / np.add.reduceat(odds, self.starts)
        return float(-self.shares @ np.log(chance + HOPELESS) + SHRINKAGE * vector @ vector)

    def reciprocal_ranks(self, vector: Floats) -> Floats:
        pools = zip(
            np.split(self.fused(vector), self.starts[1:]),
            np.split(self.is_gold, self.starts[1:]),
            strict=True,
        )
        return np.array([1 / (1 + gold[np.argsort(-fused, kind="stable")].argmax()) for fused, gold in pools])


def pack(weights: Weights) -> Floats:
    return np.concatenate([weights.doubts, weights.contest_doubts, weights.signals, [weights.clash]])


def unpack(vector: Floats) -> Weights:
    doubts, contest_doubts, signals = np.split(vector[:-1], [len(DOUBTS), 2 * len(DOUBTS)])
    return Weights(doubts, contest_doubts, signals, float(vector[-1]))


def fit(calls: Sequence[Call], scorer: Examiner, start: Weights, rounds: int) -> Weights:
    """Who is a rival depends on the weights, so the evidence is gathered anew in each round."""
    vector = pack(start)
    for _ in range(rounds):
        problem = Problem(calls, scorer, unpack(vector))
        # An undated passage must stay above a clash, whatever the data says.
        bounds = [(0.0, None)] * (len(vector) - 1) + [(0.15, None)]
        vector = minimize(problem.loss, vector, method="L-BFGS-B", bounds=bounds, options={"maxiter": 25}).x
        ranks = problem.reciprocal_ranks(vector)
        print(
            ", ".join(f"{s} {ranks[problem.sources == s].mean():.3f}" for s in dict.fromkeys(problem.sources))
        )
    return unpack(vector)


def save(name: str, weights: Weights) -> None:
    def named(names: Sequence[str], values: Floats) -> dict[str, float]:
        return {
            key: round(value, 3) for key, value in zip(names, values.tolist(), strict=True) if value >= 5e-4
        }

    path = Path(shipped.__file__).with_suffix(".json")
    table = json.loads(path.read_bytes())
    table[name] = {
        "doubts": named(DOUBTS, weights.doubts),
        "contest_doubts": named(DOUBTS, weights.contest_doubts),
        "signals": named(SIGNALS, weights.signals),
        "clash": round(weights.clash, 3),
    }
    path.write_text(json.dumps(table, indent=2) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scorer", choices=["calendar", "combined"])
    parser.add_argument("--data", type=Path, required=True, help="the folder of the public data sets")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    scorer = CalendarScorer() if arguments.scorer == "calendar" else CombinedScorer(LazyReader(None, None))
    calls = list(training_calls(arguments.data))
    save(arguments.scorer, fit(calls, scorer, shipped.fitted(arguments.scorer), arguments.rounds))


if __name__ == "__main__":
    main()
