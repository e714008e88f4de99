"""The retrieval experiment: each arm on each retriever's candidates, scored query by query."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from tqdm.auto import tqdm

from temps_rag.eval.arms import FUSED, Ordering, alpha_of, prepare, rerank
from temps_rag.eval.data import Benchmark, Query
from temps_rag.eval.metrics import Run, qrels_of, run_of, score_run
from temps_rag.eval.pools import LabelledPool
from temps_rag.eval.retrievers import full_name, retrieve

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
    sweep: Sequence[str] = ()
    """The retrievers on which to measure MRR at every α."""
    seed: int = 42
    progress: bool = False


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One arm on one retriever. Lists and arrays have one entry for each reported query."""

    retriever: str
    arm: str
    alpha: float
    queries: list[Query]
    found: list[LabelledPool]
    rankings: list[Ordering]
    scores: dict[str, np.ndarray]
    sweep: dict[float, float] = field(default_factory=dict)
    """MRR by α, where a sweep was asked for."""

    @property
    def mrr(self) -> float:
        return float(self.scores["MRR"].mean())

    @property
    def run(self) -> Run:
        return _run(self.queries, self.found, self.rankings)

    @property
    def gold_ranks(self) -> np.ndarray:
        """The rank of each query's first relevant passage, from 1; infinite where it was not retrieved."""
        with np.errstate(divide="ignore"):
            return np.round(1 / self.scores["MRR"])


class _Trial(NamedTuple):
    retriever: str
    arm: str
    alpha: float


def evaluate(benchmark: Benchmark, experiment: Experiment) -> list[Outcome]:
    """Outcomes by retriever and then by arm, each retriever's baseline first."""
    arms = list(dict.fromkeys(["retriever", *experiment.arms]))
    retrievers = list(dict.fromkeys(map(full_name, experiment.retrievers)))
    swept = set(map(full_name, experiment.sweep))
    if unknown := sorted(swept - set(retrievers)):
        raise ValueError(f"cannot sweep α on {unknown[0]}, which is not among the retrievers")
    held_out = _held_out(benchmark, experiment.seed) if experiment.validate else set()
    prepare(arms, experiment.options)
    size, device = experiment.pool_size, experiment.options.get("device")
    found = {
        name: retrieve(benchmark, name, pool_size=size, device=device, progress=experiment.progress)
        for name in retrievers
    }
    validation = [at for at, query in enumerate(benchmark.queries) if query.id in held_out]
    reported = [at for at, query in enumerate(benchmark.queries) if query.id not in held_out]

    def measure(trials: Iterable[_Trial], part: list[int]) -> dict[_Trial, Outcome]:
        pools = {name: [found[name][at] for at in part] for name in found}
        return _measure(trials, [benchmark.queries[at] for at in part], pools, experiment)

    chosen = [_Trial(name, arm, alpha_of(arm, experiment.options)) for name in retrievers for arm in arms]
    if held_out:
        tried = measure((each for trial in chosen for each in _alphas(trial)), validation)
        chosen = [max(_alphas(trial), key=lambda each: tried[each].mrr, default=trial) for trial in chosen]
    sweeps = {trial: _alphas(trial) if trial.retriever in swept else [] for trial in chosen}
    outcomes = measure((each for trial in chosen for each in (trial, *sweeps[trial])), reported)
    return [
        replace(outcomes[trial], sweep={each.alpha: outcomes[each].mrr for each in sweeps[trial]})
        for trial in chosen
    ]


def _held_out(benchmark: Benchmark, seed: int) -> set[str]:
    if len(benchmark.queries) < 5:
        raise ValueError("choosing α on a fifth of the queries takes at least five of them")
    return {query.id for query in benchmark.sample(len(benchmark.queries) // 5, seed).queries}


def _alphas(trial: _Trial) -> list[_Trial]:
    return [trial._replace(alpha=alpha) for alpha in ALPHAS if trial.arm in FUSED]


def _measure(
    trials: Iterable[_Trial],
    queries: list[Query],
    found: Mapping[str, list[LabelledPool]],
    experiment: Experiment,
) -> dict[_Trial, Outcome]:
    """All trials take one query before any takes the next, while the ranker still has its pool cached."""
    streams = {
        trial: rerank(
            trial.arm,
            found[trial.retriever],
            {**experiment.options, "alpha": trial.alpha},
            experiment.progress,
        )
        for trial in dict.fromkeys(trials)
    }
    qrels = qrels_of(queries)
    by_query = zip(*streams.values(), strict=True)
    rows = list(tqdm(by_query, "ranking", len(qrels), unit="query", disable=not experiment.progress))
    return {
        trial: Outcome(
            **trial._asdict(),
            queries=queries,
            found=found[trial.retriever],
            rankings=rankings,
            scores=score_run(qrels, _run(queries, found[trial.retriever], rankings), experiment.cutoffs),
        )
        for trial, *rankings in zip(streams, *rows, strict=True)
    }


def _run(queries: list[Query], found: list[LabelledPool], rankings: list[Ordering]) -> Run:
    rows = zip(queries, found, rankings, strict=True)
    return run_of({query.id: [pool.ids[at] for at in ranking.order] for query, pool, ranking in rows})
