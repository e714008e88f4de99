"""Fit the ranker's weights on the tuning parts of the data sets, all at once.

    python eval/fit_weights.py --data ../shared/data

It writes temps_rag/scoring/weights.json and the tables of docs/ranking.md. No test part is read, and no
generated question. The readers' scores are cached on disk.
"""

import argparse
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

import numpy as np
from baselines import CachedReader, cross_encoded, reordered
from pages import write_between
from scipy.optimize import minimize
from sets import CHATS, RETRIEVERS, Load, loader

from temps_rag import TemporalRanker
from temps_rag.arrays import Bools, Floats
from temps_rag.eval.pools import LabelledPool
from temps_rag.model.lazy import LazyModule
from temps_rag.scoring.evidence import Evidence, examine
from temps_rag.scoring.features import FEATURES, NAMES, POOL, Feature, measure
from temps_rag.scoring.formula import WEIGHTS, Fitted, Weights, fitted
from temps_rag.scoring.pool import read_pool
from temps_rag.scoring.retriever_scores import weigh_scores
from temps_rag.scoring.scorer import Scorer

# What each set counts for in the loss, whatever its size. lihua and multihop are never fitted on.
SHARES = {
    "timeqa": 1.3, "mid-span": 2, "one corpus": 1, "titled corpus": 1.5,
    "tempreason 2": 0.3, "tempreason 3": 0.4,
    "longmemeval": 0.6, "messages": 1.2, "prose": 1.2, "tatqa": 1, "sec10q": 0.6, "xquad-en": 1,
    "xquad-de": 0.5, "xquad-es": 0.5, "xquad-zh": 0.5, "chronoqa": 1, "documents": 1.5,
    "versions": 0.7, "bulletins": 0.7, "incidents": 0.7,
}  # fmt: skip
# Each set is seen in these forms. For each: its part of the set's share, and the most questions taken.
FORMS = {"bm25": (1, 200), "minilm": (0.6, 100), "cross-encoded": (0.5, 30), "few": (0.4, 100)}
# A cross-encoder takes seconds for each pool, so only these sets are seen after one.
CROSS_ENCODED = (
    "timeqa",
    "mid-span",
    "titled corpus",
    "longmemeval",
    "messages",
    "prose",
    "tatqa",
    "sec10q",
    "xquad-en",
)
# A pool whose first passage is the answer counts this many times: harm weighs more than gain.
HARM = 2
# A question that nothing could answer costs no more than -log of this.
HOPELESS = 0.02
# Penalties on the weights' squares, and on the differences between the gate's two sides. The second keeps
# one family of data from having a side to itself.
SHRINKAGE, SAMENESS = 1e-4, 5e-4
MANUAL = Path(__file__).parents[1] / "docs" / "ranking.md"


@dataclass(frozen=True)
class Example:
    """One pool, measured."""

    source: str
    form: str
    passages: Floats
    pool: Floats
    is_gold: Bools
    was_right: bool
    """Whether the retriever put an answer first."""


def tuning_pools(load: Load, source: str) -> Iterator[tuple[str, LabelledPool]]:
    """A set's questions about time that can be answered, in each form. Every other one has no scores."""
    ranker = TemporalRanker()
    for form, (_, most) in FORMS.items():
        if (form == "cross-encoded" and source not in CROSS_ENCODED) or (
            form == "minilm" and source in CHATS
        ):
            continue
        pools = list(load(source, form if form in RETRIEVERS else "bm25"))
        random.Random(0).shuffle(pools)
        timed = (pool for pool in pools if pool.gold and ranker.asks_time(pool.query, now=pool.now))
        for number, pool in zip(range(most), timed, strict=False):
            if form == "cross-encoded":
                pool = cross_encoded(pool)
            elif form == "few":
                pool = _few(pool, 1 + number // 2 % 4)
            yield form, replace(pool, scores=None) if number % 2 else pool


def _few(pool: LabelledPool, others: int) -> LabelledPool:
    """The answer and the best few of the rest, as from a retriever that cannot be widened."""
    wrong = [at for at in range(len(pool.candidates)) if at not in pool.gold]
    kept = sorted([min(pool.gold), *wrong[:others]])
    return reordered(pool, kept, pool.scores and [pool.scores[at] for at in kept])


def evidence_of(pool: LabelledPool) -> Evidence | None:
    """What the scorer is given; None if it leaves the order alone, or time only breaks ties."""
    ranker = TemporalRanker()
    question, conventions = ranker.parse(pool.query, now=pool.now), ranker.conventions
    passages = read_pool(question, pool.candidates, conventions)
    found = examine(question, passages, weigh_scores(pool.scores, len(passages)), conventions)
    return found if isinstance(found, Evidence) and found.bears and found.intent.certainty == 1 else None


def examples(load: Load, module: LazyModule | None) -> tuple[list[Example], list[Example]]:
    """What the two sets of weights are fitted on: whole pools with and without the module, and shortlists."""
    labelled = [
        (source, form, pool, evidence)
        for source in SHARES
        for form, pool in tuning_pools(load, source)
        if (evidence := evidence_of(pool))
    ]

    def example(source: str, form: str, pool: LabelledPool, evidence: Evidence) -> Example:
        table, of_pool = measure(evidence)
        rows = (
            np.arange(len(table)) if evidence.reader is None else np.flatnonzero(~np.isnan(evidence.reader))
        )
        return Example(source, form, table[rows], of_pool, np.isin(rows, pool.gold), 0 in pool.gold)

    by_words, by_reader = [example(*each) for each in labelled], []
    first = fit(by_words)
    # With no margins, so that the models also see the passages that a shortlist would just miss.
    scorer = Scorer(module=module, reader=CachedReader(), weights=Fitted(first, first), patience=inf)
    for source, form, pool, evidence in labelled:
        _, read = scorer.weigh(evidence)
        by_words.append(example(source, form, pool, replace(evidence, module=read.module)))
        if read.reader is not None:
            by_reader.append(example(source, form, pool, read))
    return by_words, by_reader


def fit(examples: Sequence[Example], without: Collection[str] = ()) -> Weights:
    """Minimise a listwise loss, `without` some sets or features. No weight of a passage is below zero."""
    examples = [each for each in examples if each.source not in without]
    sizes = np.array([len(each.passages) for each in examples])
    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    table = np.concatenate([each.passages for each in examples]) * ~np.isin(NAMES, list(without))
    pools, is_gold = (
        np.array([each.pool for each in examples]),
        np.concatenate([each.is_gold for each in examples]),
    )
    shares = _shares(examples)

    def loss(vector: Floats) -> tuple[float, Floats]:
        weights = _unpack(vector)
        gate, sides = weights.gate(pools), table @ weights.passage
        mix = np.column_stack([gate, 1 - gate])[owner]
        scores = (sides * mix).sum(axis=1)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
        chances = odds / np.add.reduceat(odds, starts)[owner]
        right = np.add.reduceat(chances * is_gold, starts)
        by_score = -(shares / (right + HOPELESS))[owner] * chances * (is_gold - right[owner])
        by_gate = np.add.reduceat(by_score * (sides[:, 0] - sides[:, 1]), starts) * gate * (1 - gate)
        apart = weights.passage - weights.passage[:, ::-1]
        by_passage = table.T @ (by_score[:, None] * mix) + 2 * SAMENESS * apart
        penalty = SHRINKAGE * vector @ vector + SAMENESS * apart[:, 0] @ apart[:, 0]
        gradient = np.concatenate([by_passage.ravel(), by_gate @ pools]) + 2 * SHRINKAGE * vector
        # In per cent, since the first step that L-BFGS tries has the length of the gradient.
        return 100 * float(penalty - shares @ np.log(right + HOPELESS)), 100 * gradient

    # Were the two sides equal, the gate would have no gradient. The second starts as the one for topic.
    start = np.ones((len(FEATURES), 2))
    start[:3, 1] = 3
    bounds = [(0, None)] * start.size + [(None, None)] * len(POOL)
    vector = np.concatenate([start.ravel(), np.zeros(len(POOL))])
    return _unpack(
        minimize(loss, vector, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-8}).x
    )


def _shares(examples: Sequence[Example]) -> Floats:
    """What each example counts for."""
    _, group, sizes = np.unique([f"{each.source} {each.form}" for each in examples], False, True, True)
    shares = [
        SHARES[each.source] * FORMS[each.form][0] * (HARM if each.was_right else 1) for each in examples
    ]
    return (each := np.array(shares) / sizes[group]) / each.sum()


def _unpack(vector: Floats) -> Weights:
    return Weights(vector[: 2 * len(FEATURES)].reshape(-1, 2), vector[2 * len(FEATURES) :])


def feature_tables(weights: Fitted) -> str:
    """The features and their weights, as docs/ranking.md prints them."""

    def table(head: str, features: Sequence[Feature], columns: Sequence[Floats]) -> str:
        rows = [
            [
                f"`{feature.name}`",
                feature.says,
                *(", ".join(f"{x:.1f}" for x in np.ravel(each[at])) for each in columns),
            ]
            for at, feature in enumerate(features)
        ]
        lines = [head, "Is", "Without a reader", "With one"], ["---"] * 4, *rows
        return "\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)

    passages = table("Of a passage", FEATURES, [each.passage for each in weights])
    return passages + table("Of the pool", POOL, [each.pool for each in weights]) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    load = loader(parser.parse_args().data, "tune")
    WEIGHTS.write_text(Fitted(*map(fit, examples(load, LazyModule(None, None)))).to_json(), encoding="utf-8")
    fitted.cache_clear()
    write_between(MANUAL, "features", tables := feature_tables(fitted()))
    print(tables)


if __name__ == "__main__":
    main()
