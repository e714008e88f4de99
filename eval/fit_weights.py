"""Fit the weights of `calendar` or `combined` on training data from several sources at once.

    python eval/fit_weights.py --data ../shared/data calendar

Reads the TimeQA train file, the tuning thirds of TempReason and LongMemEval, the tuning half of the
prose questions, the small cases in tests/fixtures and `drills.py`. Never reads the TimeQA test file.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import prose_set
import torch
from drills import NOW, drills
from torch import Tensor

from temps_rag.clock import read_clock
from temps_rag.eval import longmemeval, tempreason, timeqa
from temps_rag.eval.data import Benchmark, Passage, Pool
from temps_rag.eval.retrievers import retrieve
from temps_rag.model.reader import LazyReader
from temps_rag.scoring import weights as shipped
from temps_rag.scoring.calendar import CalendarScorer, weigh
from temps_rag.scoring.combined import CombinedScorer
from temps_rag.scoring.evidence import ROW_SIGNALS, UNDATED, Evidence
from temps_rag.scoring.fusion import DEFAULT_ALPHA, fuse, weigh_scores
from temps_rag.scoring.gaussians import Floats
from temps_rag.scoring.pool import read_pool
from temps_rag.scoring.question import read_question
from temps_rag.scoring.weights import DOUBTS, MATCHES, PAIRS, SIGNALS, Weights
from temps_rag.times import Conventions

# What each source counts for in the loss, whatever its size.
SHARES = {
    "timeqa": 3.0, "timeqa bm25": 1.0, "one corpus": 1.0, "mid-span": 2.0, "tempreason 2": 0.3,
    "tempreason 3": 0.3, "longmemeval": 0.7, "messages": 1.0, "prose": 1.5, "cases": 1.5, "drills": 1.5,
}  # fmt: skip
# Turns fused scores into logits.
SHARPNESS = 22.0
# A question that nothing could answer costs no more than -log of this.
HOPELESS = 0.01
SHRINKAGE = 1e-3
STEPS = 80
# The rules of behaviour hold whatever the data says. Among equals the asked time wins from last place,
# an undated passage is above a clash, and a passage on another topic gains next to nothing from its time.
FLOORS = {"foremost": 0.8, "clash": 0.08}
OFF_TOPIC = {"calendar": {"no_words": 2.5}, "combined": {"unrelated": 4.0}}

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


def by_message(sessions: Benchmark) -> Benchmark:
    """Chat sessions cut into short dated messages, of which BM25 keeps 100."""
    queries = []
    for query in sessions.queries:
        messages = [
            Passage(f"{session.id}/{number}", line, session.date)
            for session in query.pool.passages
            for number, line in enumerate(session.text.splitlines())
        ]
        gold = {message.id: 1 for message in messages if message.id.partition("/")[0] in query.gold}
        queries.append(replace(query, pool=Pool(tuple(messages)), gold=gold))
    return replace(sessions, queries=tuple(queries), pool_size=100)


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
    corpus = replace(timeqa.load("train", data / "timeqa", one_corpus=True), pool_size=50)
    yield from tuning("one corpus", corpus, "minilm")
    yield from tuning("mid-span", timeqa.mid_span(train), "minilm")
    for level in (2, 3):
        yield from tuning(f"tempreason {level}", tempreason.load(data / f"tempreason/l{level}.jsonl"), "bm25")
    sessions = longmemeval.load(data / "longmemeval/s_user_turns.jsonl.gz")
    yield from tuning("longmemeval", sessions, "bm25")
    yield from tuning("messages", by_message(sessions), "bm25")
    for asked in prose_set.load(data / "prose", "tune"):
        if asked.retrieved:
            yield Call("prose", asked.text, asked.passages, asked.scores, asked.dates, asked.now, asked.gold)
    for path in sorted(Path(__file__).parents[1].glob("tests/fixtures/ranking*.jsonl")):
        for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            if gold := case.get("starts_with", [])[:1]:
                given = case["passages"], case.get("scores"), case.get("dates")
                yield Call("cases", case["query"], *given, case["now"], gold)
    for drill in drills(550, seed=0):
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
        # Most signals of most times are 0, so the fit works on a list of the others.
        rows, columns = np.nonzero(self.evidence.signals > 1e-3)
        self._values = torch.tensor(self.evidence.signals[rows, columns])
        self._gates = torch.tensor(rows + len(self.evidence.owner) * (columns >= len(MATCHES)))
        self._cells = torch.tensor(self.evidence.owner[rows] * len(ROW_SIGNALS) + columns)
        self._doubts, self._pool = torch.tensor(self.evidence.doubts), torch.tensor(self.evidence.pool)
        self._dated = torch.tensor(np.isin(np.arange(len(self.semantic)), self.evidence.owner))

    def fused(self, vector: Tensor) -> Tensor:
        """What the scorer computes, in a form that has a gradient. `check` holds the two together."""
        doubts, signals = vector[: 2 * len(DOUBTS)].view(2, -1), vector[2 * len(DOUBTS) : -1]
        trusted = self._values * (-doubts @ self._doubts.T).exp().flatten()[self._gates]
        best = trusted.new_zeros(len(self.semantic) * len(ROW_SIGNALS))
        best = best.scatter_reduce(0, self._cells, trusted, "amax").view(len(self.semantic), -1)
        pairs = [best[:, [SIGNALS.index(name) for name in pair]].prod(1) for pair in PAIRS.values()]
        support = torch.column_stack([best, *((pair + 1e-8).sqrt() for pair in pairs)]) @ signals
        best_fit = self._by_pool(support, "amax")[self._pool]
        relative = (support - vector[-1] * self._dated * best_fit) / (best_fit + 1)
        temporal = UNDATED + (1 - UNDATED) * relative
        return (1 - DEFAULT_ALPHA) * torch.tensor(self.semantic) + DEFAULT_ALPHA * temporal

    def loss(self, vector: Tensor) -> Tensor:
        odds = (SHARPNESS * self.fused(vector)).exp()
        chance = self._by_pool(odds * torch.tensor(self.is_gold), "sum") / self._by_pool(odds, "sum")
        return -torch.tensor(self.shares) @ (chance + HOPELESS).log() + SHRINKAGE * vector @ vector

    def check(self, vector: Tensor) -> dict[str, float]:
        """Each source's MRR by the scorer's own arithmetic."""
        fused = fuse(self.semantic, weigh(self.evidence, unpack(vector))[0], DEFAULT_ALPHA)
        np.testing.assert_allclose(self.fused(vector), fused, atol=0.01)
        pools = zip(np.split(fused, self.starts[1:]), np.split(self.is_gold, self.starts[1:]), strict=True)
        ranks = np.array([1 + gold[np.argsort(-each, kind="stable")].argmax() for each, gold in pools])
        return {source: (1 / ranks[self.sources == source]).mean() for source in dict.fromkeys(self.sources)}

    def _by_pool(self, values: Tensor, how: str) -> Tensor:
        return values.new_zeros(len(self.calls)).scatter_reduce(0, self._pool, values, how)


def pack(weights: Weights) -> Tensor:
    return torch.tensor([*weights.doubts, *weights.contest_doubts, *weights.signals, weights.clash])


def unpack(vector: Tensor) -> Weights:
    values = vector.detach().numpy()
    doubts, contest_doubts, signals = np.split(values[:-1], [len(DOUBTS), 2 * len(DOUBTS)])
    return Weights(doubts, contest_doubts, signals, float(values[-1]))


def fit(
    calls: Sequence[Call], scorer: Examiner, start: Weights, floors: dict[str, float], rounds: int
) -> Weights:
    """Who is a rival depends on the weights, so the evidence is gathered anew in each round."""
    lowest = torch.tensor([floors.get(name, 0.0) for name in (*DOUBTS, *DOUBTS, *SIGNALS, "clash")]).double()
    vector = pack(start).maximum(lowest).requires_grad_()
    for _ in range(rounds):
        problem = Problem(calls, scorer, unpack(vector))
        optimizer = torch.optim.Adam([vector], betas=(0.8, 0.95))
        for step in range(STEPS):
            optimizer.param_groups[0]["lr"] = 0.12 * (1 - step / STEPS)
            optimizer.zero_grad()
            problem.loss(vector).backward()
            optimizer.step()
            vector.data.clamp_(min=lowest)[-1].clamp_(max=UNDATED / (1 - UNDATED))
        print(", ".join(f"{source} {mrr:.3f}" for source, mrr in problem.check(vector.detach()).items()))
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
    floors = FLOORS | OFF_TOPIC[arguments.scorer]
    save(arguments.scorer, fit(calls, scorer, shipped.fitted(arguments.scorer), floors, arguments.rounds))


if __name__ == "__main__":
    main()
