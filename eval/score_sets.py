"""Score the ranker on the test part of every data set, and write the tables into docs/results.md.

    python eval/score_sets.py --data ../shared/data

Embeddings and the readers' scores are cached on disk.
"""

import argparse
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from baselines import CachedReader, cross_encoded, date_filtered
from fit_weights import SHARES, Example, examples, fit
from pages import write_between
from sets import CHATS, ENGLISH, FAMILIES, RECORDS, RETRIEVERS, SETS, loader

from temps_rag import TemporalRanker
from temps_rag.arrays import Floats
from temps_rag.eval.metrics import reciprocal_rank
from temps_rag.eval.pools import LabelledPool
from temps_rag.eval.statistics import interval
from temps_rag.model.hub import FAST_READER
from temps_rag.model.lazy import LazyModule
from temps_rag.scoring.formula import Fitted
from temps_rag.scoring.scorer import Scorer

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
MULTILINGUAL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
# The split documents and the records have reports of their own, on the whole pipeline.
REPORTED = [name for name in SETS if name not in ("documents", *RECORDS)]
# TempReason's templates say little of a cross-encoder, and "one corpus" repeats "titled corpus".
COMPARED = [name for name in ENGLISH if name not in ("documents", "one corpus", *FAMILIES["TempReason"])]
# Of a set's questions about time, so many are scored without each model, and so many by the cross-encoder.
ABLATED, CROSS_ENCODED = 150, 40
NAMES = {"bm25": "BM25", "minilm": "MiniLM"}
MODULE = LazyModule(None, None)

Row = Sequence[object]


class With(TemporalRanker):
    """The ranker around a given scorer."""

    def __init__(self, scorer: Scorer) -> None:
        super().__init__()
        self._given = scorer

    def _scorer(self) -> Scorer:
        return self._given


def unranked(pools: Sequence[LabelledPool]) -> Floats:
    """The reciprocal ranks that the pools come with."""
    return np.array([reciprocal_rank(range(len(pool.candidates)), pool.gold) for pool in pools])


def ranked(scorer: Scorer, pools: Sequence[LabelledPool]) -> Floats:
    """The reciprocal ranks after `scorer`."""
    orders = ((each.index for each in pool.rank(With(scorer))) if pool.gold else () for pool in pools)
    return np.array([reciprocal_rank(order, pool.gold) for order, pool in zip(orders, pools, strict=True)])


def gain(ours: Floats, theirs: Floats) -> str:
    """The mean difference, with its 95% interval."""
    low, high = interval(ours - theirs) or (0, 0)
    return f"{(ours - theirs).mean():+.3f} ({low:+.3f}, {high:+.3f})"


def with_intruder(pools: Sequence[LabelledPool], others: Sequence[LabelledPool]) -> Iterator[LabelledPool]:
    """Each pool, with a last passage from `others` that has the asked years and none of the asked names."""
    passages = list({each.text: each for pool in others for each in pool.candidates}.values())
    random.Random(0).shuffle(passages)
    for pool in pools:
        years, own = re.findall(r"\b(?:1\d|20)\d\d\b", pool.query), set(pool.texts)
        names = re.findall(r"(?<= )[A-Z]\w+", pool.query)
        found = (
            each for each in passages if all(year in each.text for year in years) and each.text not in own
        )
        intruder = next((each for each in found if not any(name in each.text for name in names)), None)
        if years and intruder and pool.scores:
            candidates, scores = [*pool.candidates, intruder], [*pool.scores, pool.scores[-1]]
            yield replace(pool, candidates=candidates, scores=scores, gold=[len(pool.candidates)])


class Tables:
    """Each public method yields a table's heading, and then its rows."""

    def __init__(self, data: Path) -> None:
        self._load, self._tuning = loader(data, "test"), loader(data, "tune")
        self._default = Scorer(module=MODULE, reader=CachedReader())

    @cached_property
    def _examples(self) -> tuple[list[Example], list[Example]]:
        return examples(self._tuning, MODULE)

    @cached_property
    def _examples_by_rules(self) -> tuple[list[Example], list[Example]]:
        return examples(self._tuning, None)

    def _refitted(self, *without: str, module: bool = True) -> Scorer:
        """The default, fitted without some sets or features, or with the rules in the module's place."""
        sets = self._examples if module else self._examples_by_rules
        weights = Fitted(*(fit(each, without) for each in sets))
        return replace(self._default, weights=weights, module=MODULE if module else None)

    def _about_time(self, name: str, most: int, retriever: str = "bm25") -> list[LabelledPool]:
        """A seeded sample of a set's questions about time."""
        pools, ranker = list(self._load(name, retriever)), TemporalRanker()
        random.Random(0).shuffle(pools)
        return [pool for pool in pools if ranker.asks_time(pool.query, now=pool.now)][:most]

    def alternatives(self) -> Iterator[Row]:
        yield (
            *("Set", "n", "BM25", "Date filter", "Cross-encoder", "Filter, then cross-encoder"),
            *("`calendar`", "With TinyBERT", "Default", "Cross-encoder, then default"),
        )
        for family in FAMILIES.values():
            ours = self._refitted(*family) if set(family) & set(SHARES) else self._default
            for name in (name for name in family if name in COMPARED):
                pools = self._about_time(name, CROSS_ENCODED)
                crossed = [cross_encoded(pool) if pool.gold else pool for pool in pools]
                theirs = pools, list(map(date_filtered, pools)), crossed, list(map(date_filtered, crossed))
                scorers = Scorer(weights=ours.weights), replace(ours, reader=CachedReader(FAST_READER)), ours
                yield (
                    *(name, len(pools), *map(unranked, theirs)),
                    *(*(ranked(scorer, pools) for scorer in scorers), ranked(ours, crossed)),
                )

    def sets(self) -> Iterator[Row]:
        yield "Set", "Retriever", "n", "Alone", "Default", "Gain (95%)", "Order only", "`calendar`"
        for name in REPORTED:
            for retriever in RETRIEVERS[: 1 if name in CHATS else None]:
                if pools := self._load(name, retriever):
                    alone, ours = unranked(pools), ranked(self._default, pools)
                    order_only = ranked(self._default, [replace(pool, scores=None) for pool in pools])
                    others = order_only, ranked(Scorer(), pools)
                    yield name, NAMES[retriever], len(pools), alone, ours, gain(ours, alone), *others

    def models(self) -> Iterator[Row]:
        yield (
            "Set",
            "n",
            "Default",
            "No module",
            "Nor `time_fit`, `ends`",
            "TinyBERT",
            "No reader",
            "`calendar`",
        )
        scorers = [
            self._default,
            self._refitted(module=False),
            self._refitted("time_fit", "ends", module=False),
            replace(self._default, reader=CachedReader(FAST_READER)),
            Scorer(module=MODULE),
            Scorer(),
        ]
        for name in (name for name in REPORTED if name in ENGLISH):
            pools = self._about_time(name, ABLATED, "minilm" if name in ("timeqa", "mid-span") else "bm25")
            yield name, len(pools), *(ranked(scorer, pools) for scorer in scorers)

    def timeqa(self) -> Iterator[Row]:
        yield "Set", "n", "MiniLM", "Default", "Without TimeQA's labels"
        unseen = self._refitted(*FAMILIES["TimeQA"], module=False)
        for name in ("timeqa", "mid-span"):
            pools = self._load(name, "minilm")
            yield name, len(pools), unranked(pools), ranked(self._default, pools), ranked(unseen, pools)

    def intruders(self) -> Iterator[Row]:
        yield "Set", "n", "Default", "`calendar`"
        for name, retriever in (("timeqa", "minilm"), ("mid-span", "minilm"), ("titled corpus", "bm25")):
            pools = list(
                with_intruder(self._about_time(name, ABLATED, retriever), self._load(name, retriever))
            )
            yield name, len(pools), *((ranked(each, pools) == 1) * 1.0 for each in (self._default, Scorer()))

    def multilingual(self) -> Iterator[Row]:
        yield "Set", "n", "Alone", "Default", "With that reader"
        scorers = self._default, Scorer(reader=CachedReader(MULTILINGUAL))
        for name in (name for name in REPORTED if name not in ENGLISH):
            pools = self._about_time(name, CROSS_ENCODED)
            yield name, len(pools), unranked(pools), *(ranked(scorer, pools) for scorer in scorers)


def markdown(rows: Iterator[Row]) -> str:
    """A table of means, and a last row with the mean of each column of them."""
    head, *body = rows
    means = [
        np.mean([cell.mean() for cell in column]) if isinstance(column[0], np.ndarray) else ""
        for column in zip(*body, strict=True)
    ]
    cells = [
        [f"{np.mean(cell):.3f}" if isinstance(cell, np.ndarray | float) else str(cell) for cell in row]
        for row in (head, ["---"] * len(head), *body, ["Mean", *means[1:]])
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in cells)


def main() -> None:
    names = [name for name in vars(Tables) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--tables", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    tables = Tables(arguments.data)
    for name in arguments.tables:
        print(table := markdown(getattr(tables, name)()), flush=True)
        write_between(PAGE, name, f"\n{table}\n")


if __name__ == "__main__":
    main()
