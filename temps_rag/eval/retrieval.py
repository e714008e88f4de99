"""The retrieval experiment: each arm on each retriever's candidates, scored query by query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from temps_rag.eval.arms import FUSED, Ranking, alpha_of, rerank
from temps_rag.eval.data import Benchmark
from temps_rag.eval.metrics import Run, qrels_of, run_of, score_run
from temps_rag.eval.retrievers import Candidates, full_name, retrieve

ALPHAS = tuple(step / 10 for step in range(11))


@dataclass(frozen=True, kw_only=True)
class Experiment:
    retrievers: Sequence[str]
    arms: Sequence[str]
    """The retriever's own order is always among the outcomes, as the baseline."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keywords for `TemporalRanker`."""
    pool_size: int | None = None
    cutoffs: Sequence[int] = (5,)
    validate: bool = False
    """Choose each arm's α by MRR on a seeded fifth of the queries, and report on the rest."""
    sweep: bool = False
    seed: int = 42
    progress: bool = False


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One arm on one retriever. Lists and arrays have one entry for each reported query."""

    retriever: str
    arm: str
    alpha: float
    found: list[Candidates]
    rankings: list[Ranking]
    scores: dict[str, np.ndarray]
    sweep: dict[float, float]
    """MRR by α, where a sweep was asked for."""

    @property
    def run(self) -> Run:
        return _run(self.found, self.rankings)

    @property
    def gold_ranks(self) -> np.ndarray:
        """The rank of each query's first relevant passage, from 1; infinite where it was not retrieved."""
        with np.errstate(divide="ignore"):
            return np.round(1 / self.scores["MRR"])


def evaluate(benchmark: Benchmark, experiment: Experiment) -> list[Outcome]:
    """Outcomes by retriever and then by arm, each retriever's baseline first."""
    arms = list(dict.fromkeys(["retriever", *experiment.arms]))
    for arm in arms:
        alpha_of(arm, experiment.options)  # Bad options fail here, before any embedding.
    held_out: set[str] = set()
    if experiment.validate:
        if len(benchmark.queries) < 5:
            raise ValueError("choosing α on a fifth of the queries takes at least five of them")
        held_out = {q.id for q in benchmark.sample(len(benchmark.queries) // 5, experiment.seed).queries}
    outcomes = []
    for retriever in dict.fromkeys(map(full_name, experiment.retrievers)):
        found = retrieve(
            benchmark,
            retriever,
            pool_size=experiment.pool_size,
            device=experiment.options.get("device"),
            progress=experiment.progress,
        )
        validation = [each for each in found if each.query.id in held_out]
        reported = [each for each in found if each.query.id not in held_out]
        outcomes += [_outcome(retriever, arm, reported, validation, experiment) for arm in arms]
    return outcomes


def _outcome(
    retriever: str, arm: str, found: list[Candidates], validation: list[Candidates], experiment: Experiment
) -> Outcome:
    def measure(queries: list[Candidates], alpha: float) -> tuple[list[Ranking], dict[str, np.ndarray]]:
        bar = partial(tqdm, desc=f"{arm}, α {alpha:g}", unit="query", leave=False)
        rankings = rerank(
            arm, queries, {**experiment.options, "alpha": alpha}, bar if experiment.progress else iter
        )
        qrels = qrels_of(each.query for each in queries)
        return rankings, score_run(qrels, _run(queries, rankings), experiment.cutoffs)

    def sweep(queries: list[Candidates]) -> dict[float, float]:
        return {alpha: float(measure(queries, alpha)[1]["MRR"].mean()) for alpha in ALPHAS}

    alpha = alpha_of(arm, experiment.options)
    if validation and arm in FUSED:
        by_alpha = sweep(validation)
        alpha = max(by_alpha, key=by_alpha.__getitem__)
    rankings, scores = measure(found, alpha)
    return Outcome(
        retriever=retriever,
        arm=arm,
        alpha=alpha,
        found=found,
        rankings=rankings,
        scores=scores,
        sweep=sweep(found) if experiment.sweep and arm in FUSED else {},
    )


def _run(found: list[Candidates], rankings: list[Ranking]) -> Run:
    return run_of(
        {
            each.query.id: [each.passages[position].id for position in ranking.order]
            for each, ranking in zip(found, rankings, strict=True)
        }
    )
