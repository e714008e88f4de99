"""Fit the ranker's weights, from zero, on the tuning parts of every data set at once.

    python eval/fit_weights.py --data ../shared/data            # writes temps_rag/scoring/weights.json
    python eval/fit_weights.py --data ../shared/data --study    # and eval/results/fit.md

No test part is read. `--study` leaves each family of data out of the fit in turn, and each feature.
"""

import argparse
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from pages import write_between
from scipy.optimize import minimize
from sets import RETRIEVERS, SETS, Call

from temps_rag import TemporalRanker
from temps_rag.arrays import Floats
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.features import FEATURES, MODELS, NAMES, POOL, Feature
from temps_rag.scoring.formula import DEFAULT_ALPHA, WEIGHTS, Weights, emphasis, fitted, formula
from temps_rag.scoring.retriever_scores import weigh_scores

SEED = 0
# What each set counts for in the loss, whatever its size.
SHARES = {
    "timeqa": 3, "mid-span": 4, "one corpus": 1.5, "titled corpus": 2,
    "tempreason 2": 0.3, "tempreason 3": 0.3,
    "longmemeval": 0.5, "messages": 1.2, "prose": 1.5, "tatqa": 2, "sec10q": 1, "xquad-en": 1.2,
    "xquad-de": 0.4, "xquad-es": 0.4, "xquad-zh": 0.4, "chronoqa": 1, "documents": 1.5, "drills": 3.5,
}  # fmt: skip
FAMILIES = {
    "TimeQA": ("timeqa", "mid-span", "one corpus", "titled corpus"),
    "TempReason": ("tempreason 2", "tempreason 3"),
    "LongMemEval": ("longmemeval", "messages"),
    "XQuAD": ("xquad-en", "xquad-de", "xquad-es", "xquad-zh"),
    **{name: (name,) for name in ("prose", "tatqa", "sec10q", "chronoqa", "documents")},
}
# Of a set's questions about time, at most so many are fitted on under each retriever. In a set with fewer
# than the second number, each is seen both with scores and with an order alone; elsewhere they alternate.
MOST_CALLS, FEW_CALLS = 500, 140
# A pool whose first passage is the answer counts this many times: harm weighs more than gain.
HARM = 2
# A question that nothing could answer costs no more than -log of this.
HOPELESS = 0.02
SHRINKAGE = 3e-5
# The rules of behaviour hold whatever the data prefers: an undated passage is above a clash, alpha = 0 is the
# retriever's order, "the latest" and a term of office count in any pool, and the TEMPS module is heard. No
# other weight of a passage is below zero.
FLOORS = {"clash": 1.0, "retriever": 1.0, "leads": 5.0, "contains": 1.0, "module": 0.2}
MANUAL = Path(__file__).parents[1] / "docs" / "ranking.md"
RESULTS = Path(__file__).with_name("results") / "fit.md"


@dataclass(frozen=True)
class Example:
    """One pool, measured."""

    source: str
    passages: Floats
    pool: Floats
    gold: Sequence[int]


def tuning_calls(data: Path) -> Iterator[tuple[str, Call]]:
    """Every call that weights may be fitted on: those about time whose pool holds an answer."""
    ranker = TemporalRanker(scorer="calendar")
    for source, load in SETS.items():
        for turn, retriever in enumerate(RETRIEVERS):
            calls = [
                call for call in load(data, "tune", retriever) if call.gold and ranker.asks_time(call.query)
            ]
            random.Random(SEED).shuffle(calls)
            for number, call in enumerate(calls[:MOST_CALLS]):
                both = [call, replace(call, scores=None)]
                yield from (
                    (source, each)
                    for each in (both if len(calls) < FEW_CALLS else [both[(number + turn) % 2]])
                )


def measure(
    ranker: TemporalRanker, source: str, call: Call, weights: Weights | None = None
) -> Example | None:
    """The features that `ranker` sees; None if it leaves the order alone. `weights` choose the shortlist."""
    question = ranker.parse(call.query, now=call.now)
    evidence = ranker._examine(question, call.candidates, weigh_scores(call.scores, len(call.candidates)))
    if not (isinstance(evidence, Evidence) and evidence.bears):
        return None
    passages, pool, _ = replace(ranker._scorer(question), weights=weights).measure(evidence)
    return Example(source, passages * emphasis(DEFAULT_ALPHA, evidence.intent.certainty), pool, call.gold)


class Problem:
    """Examples end to end."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.sources = np.array([each.source for each in examples])
        sizes = np.array([len(each.passages) for each in examples])
        self._starts, self._owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
        self._passages = torch.tensor(
            np.concatenate([each.passages for each in examples]), dtype=torch.float32
        )
        self._pools = torch.tensor(
            np.array([each.pool for each in examples])[self._owner], dtype=torch.float32
        )
        self._gold = np.concatenate(
            [np.isin(range(size), each.gold) for size, each in zip(sizes, examples, strict=True)]
        )
        self.retriever = np.array([1 / (1 + min(each.gold)) for each in examples])
        """The reciprocal rank that came in."""

    def _scores(self, vector: torch.Tensor) -> torch.Tensor:
        return formula(self._passages, self._pools, _unpack(vector))

    def reciprocal_ranks(self, weights: Weights) -> Floats:
        """Of each example's first answer. Ties keep the retriever's order."""
        scores = self._scores(torch.tensor(_pack(weights), dtype=torch.float32)).numpy().astype(float)
        scores -= 1e-6 * (np.arange(len(scores)) - self._starts[self._owner])
        best = np.maximum.reduceat(np.where(self._gold, scores, -np.inf), self._starts)
        return 1 / (1 + np.add.reduceat((scores > best[self._owner]) * 1, self._starts))

    def shares(self, without: Collection[str] = ()) -> Floats:
        """What each example counts for."""
        names, index, counts = np.unique(self.sources, return_inverse=True, return_counts=True)
        shares = (np.array([SHARES[name] * (name not in without) for name in names]) / counts)[index]
        return shares / shares.sum()

    def fit(
        self, start: Weights, free: Collection[str], without: Collection[str] = (), steps: int = 400
    ) -> tuple[Weights, float]:
        """Minimise a listwise loss over the weights of the features that are `free`. Gives the loss too."""
        shares = self.shares(without) * np.where(self.retriever == 1, HARM, 1)
        counts, owner, gold = (
            torch.tensor(each) for each in (shares / shares.sum(), self._owner, self._gold)
        )

        def loss(values: Floats) -> tuple[float, Floats]:
            vector = torch.tensor(values, dtype=torch.float32, requires_grad=True)
            scores = self._scores(vector).double()
            highest = np.maximum.reduceat(scores.detach().numpy(), self._starts)[self._owner]
            odds = (scores - torch.from_numpy(highest)).exp()
            right, every = (
                torch.zeros_like(counts).index_add(0, owner, each) for each in (odds * gold, odds)
            )
            total = -(counts * (right / every + HOPELESS).log()).sum() + SHRINKAGE * vector.square().sum()
            # In per cent, since the first step that L-BFGS tries has the length of the gradient.
            return 100 * total.item(), 100 * torch.autograd.grad(total, vector)[0].numpy().astype(float)

        names = [*np.repeat(NAMES, 2), *(feature.name for feature in POOL)]
        floors = [*np.repeat([FLOORS.get(name, 0) for name in NAMES], 2), *[None] * len(POOL)]
        bounds = [
            (floor, None) if name in free else (at, at)
            for name, floor, at in zip(names, floors, _pack(start), strict=True)
        ]
        options = {"maxiter": steps, "maxcor": 30, "ftol": 2e-8}
        found = minimize(loss, _pack(start), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        return _unpack(found.x), found.fun / 100


def _pack(weights: Weights) -> Floats:
    return np.concatenate([weights.passage.ravel(), weights.pool])


def _unpack(vector: Floats | torch.Tensor) -> Weights:
    return Weights(vector[: 2 * len(FEATURES)].reshape(-1, 2), vector[2 * len(FEATURES) :])


BY_RULES = [feature.name for feature in (*FEATURES, *POOL) if feature not in MODELS]


def fit_rules(problem: Problem, without: Collection[str] = ()) -> Weights:
    """The weights that need no model, from zero."""
    start = Weights(np.zeros((len(FEATURES), 2)), np.zeros(len(POOL)))
    # At zero the two sets are one, and the gate has no gradient. This tells them apart.
    start.passage[NAMES.index("retriever"), 1] = 2 * FLOORS["retriever"]
    found, _ = problem.fit(start, BY_RULES, without)
    # Swapping the sets and negating the gate changes no score. The first is to be the one where time decides.
    by_time, by_topic = found.passage[NAMES.index("retriever")]
    return found if by_time < by_topic else Weights(found.passage[:, ::-1].copy(), -found.pool)


def study(problem: Problem, weights: Weights) -> str:
    """Tables of what happens without each family of data, and without each feature."""
    ranks, lines = problem.reciprocal_ranks(weights), []
    lines += ["| Set | Pools | Retriever | Fitted on all | Its family left out |", "|---|---|---|---|---|"]
    for family in FAMILIES.values():
        unseen = problem.reciprocal_ranks(fit_rules(problem, family))
        for name in family:
            own = problem.sources == name
            means = " | ".join(f"{each[own].mean():.3f}" for each in (problem.retriever, ranks, unseen))
            lines.append(f"| {name} | {own.sum()} | {means} |")
    lines += ["", "| Without | Loss rises by | Mean MRR changes by |", "|---|---|---|"]
    weights, least = problem.fit(weights, BY_RULES)
    for name in BY_RULES:
        masks = [[feature.name != name] for feature in FEATURES], [feature.name != name for feature in POOL]
        start = Weights(weights.passage * masks[0], weights.pool * masks[1])
        refitted, loss = problem.fit(start, set(BY_RULES) - {name}, steps=30)
        change = problem.shares() @ (problem.reciprocal_ranks(refitted) - ranks)
        lines.append(f"| `{name}` | {loss - least:+.4f} | {change:+.4f} |")
    return "\n".join(lines) + "\n"


def feature_tables(weights: Weights) -> str:
    """The features and their weights, as docs/ranking.md prints them."""

    def table(head: Sequence[str], features: Sequence[Feature], values: Floats) -> str:
        rows = [
            [f"`{feature.name}`", feature.says, feature.example, *(f"{value:.1f}" for value in own)]
            for feature, own in zip(features, values, strict=True)
        ]
        head_row, *lines = (f"| {' | '.join(row)} |\n" for row in (head, *rows))
        return f"\n{head_row}{'|---' * len(head)}|\n{''.join(lines)}"

    passages = table(
        ["Of a passage", "Is", "Example", "*w₁*, time", "*w₂*, topic"], FEATURES, weights.passage
    )
    return (
        passages + table(["Of the pool", "Is", "Example", "Towards time"], POOL, weights.pool[:, None]) + "\n"
    )


def save(weights: Weights) -> None:
    """Write the weights into the package, and into the manual."""
    WEIGHTS.write_text(weights.to_json(), encoding="utf-8")
    fitted.cache_clear()
    write_between(MANUAL, "features", feature_tables(fitted()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--study", action="store_true")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    calls, calendar, combined = (
        list(tuning_calls(arguments.data)),
        TemporalRanker(scorer="calendar"),
        TemporalRanker(),
    )
    plain = [found for each in calls if (found := measure(calendar, *each))]
    rules = fit_rules(problem := Problem(plain))
    read = [found for each in calls if (found := measure(combined, *each, rules))]
    weights, _ = Problem(plain + read).fit(rules, [feature.name for feature in (*FEATURES, *POOL)])
    save(weights)
    print(weights.to_json())
    if arguments.study:
        about = (
            "`python eval/fit_weights.py --study`. MRR of the formula with no model, on the tuning pools "
            "that ask about time and hold an answer, under both retrievers, with scores and with an "
            "order alone.\n\n"
        )
        RESULTS.write_text(about + study(problem, rules), encoding="utf-8")


if __name__ == "__main__":
    main()
