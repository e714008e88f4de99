"""Score the ranker on the test part of every data set, and write the tables into docs/results.md.

    python eval/score_sets.py --data ../shared/data

Embeddings and the cross-encoder's scores are cached on disk.
"""

import argparse
import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pages import write_between
from sets import RETRIEVERS, SETS, Call

from temps_rag import TemporalRanker
from temps_rag.arrays import Floats
from temps_rag.embedding import OutputCache
from temps_rag.eval.arms import CROSS_ENCODER
from temps_rag.eval.metrics import reciprocal_rank
from temps_rag.eval.statistics import interval
from temps_rag.intents import Question
from temps_rag.model.relevance import Relevance
from temps_rag.scoring.scorer import Scorer

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
MULTILINGUAL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
OTHER_LANGUAGES = ("xquad-de", "xquad-es", "xquad-zh", "chronoqa")
# Every question has its own long history, which takes too long to embed. BM25 alone searches them.
CHATS = ("longmemeval", "messages")
# The made-up drills say nothing of real data, and the documents have a report of their own.
REPORTED = [name for name in SETS if name not in ("drills", "documents")]
# Of a set's questions about time, so many are scored without each model, and so many by the cross-encoder.
ABLATED, CROSS_ENCODED = 300, 40
NAMES = {"bm25": "BM25", "minilm": "MiniLM"}

Row = Sequence[object]
Load = Callable[[str, str], list[Call]]


class WithoutModule(TemporalRanker):
    """The default scorer with its reader alone."""

    def _trusts_module(self, language: str) -> bool:
        return False

    def _scorer(self, question: Question) -> Scorer:
        return Scorer(reader=super()._scorer(question).reader)


def unranked(calls: Sequence[Call]) -> Floats:
    """The retriever's reciprocal ranks."""
    return np.array([reciprocal_rank(range(len(call.candidates)), call.gold) for call in calls])


def ranked(ranker: TemporalRanker, calls: Sequence[Call], *, scores: bool = True) -> Floats:
    """The ranker's reciprocal ranks."""
    found = np.zeros(len(calls))
    for number, call in enumerate(calls):
        if call.gold:
            question = ranker.parse(call.query, now=call.now)
            results = ranker.rank(question, call.candidates, scores=call.scores if scores else None)
            found[number] = reciprocal_rank([result.index for result in results], call.gold)
    return found


def cross_encoded(calls: Sequence[Call]) -> Floats:
    """The reciprocal ranks where the cross-encoder alone orders the whole pool."""
    reader, saved, found = Relevance(CROSS_ENCODER), OutputCache(CROSS_ENCODER), []

    def read(pairs: list[tuple[str, ...]]) -> Any:
        return reader.score(pairs[0][0], [text for _, text in pairs])

    for call in calls:
        scores = saved.fetch("as a reader", [(call.query, each.text) for each in call.candidates], read)
        found.append(reciprocal_rank(np.argsort(-scores[:, 0], kind="stable").tolist(), call.gold))
    return np.array(found)


def about_time(load: Load, name: str, most: int) -> list[Call]:
    """A seeded sample of a set's questions about time, under MiniLM for TimeQA and otherwise BM25."""
    calls = list(load(name, "minilm" if name in ("timeqa", "mid-span") else "bm25"))
    random.Random(0).shuffle(calls)
    ranker = TemporalRanker(scorer="calendar")
    return [call for call in calls if ranker.asks_time(call.query)][:most]


def gain(ours: Floats, theirs: Floats) -> str:
    """The mean difference, with its 95% interval."""
    low, high = interval(ours - theirs) or (0, 0) if np.ptp(ours - theirs) else (0, 0)
    return f"{(ours - theirs).mean():+.3f} ({low:+.3f}, {high:+.3f})"


def every_set(load: Load) -> Iterator[Row]:
    yield "Set", "Retriever", "n", "Alone", "Default", "Gain (95%)", "Order only", "`calendar`", "Order only"
    default, calendar = TemporalRanker(), TemporalRanker(scorer="calendar")
    for name in REPORTED:
        for retriever in RETRIEVERS[: 1 if name in CHATS else None]:
            if calls := load(name, retriever):
                alone, ours = unranked(calls), ranked(default, calls)
                others = (
                    ranked(default, calls, scores=False),
                    ranked(calendar, calls),
                    ranked(calendar, calls, scores=False),
                )
                yield name, NAMES[retriever], len(calls), alone, ours, gain(ours, alone), *others


def each_model(load: Load) -> Iterator[Row]:
    yield "Set", "n", "Default", "No reader", "No module", "Neither", "MiniLM-L6 as reader"
    rankers = [
        TemporalRanker(),
        TemporalRanker(reader=False),
        WithoutModule(),
        TemporalRanker(scorer="calendar"),
        TemporalRanker(reader=CROSS_ENCODER),
    ]
    for name in REPORTED:
        if name not in OTHER_LANGUAGES:
            calls = about_time(load, name, ABLATED)
            yield name, len(calls), *(ranked(ranker, calls) for ranker in rankers)


def beside_the_cross_encoder(load: Load) -> Iterator[Row]:
    yield "Set", "n", "Alone", "Cross-encoder", "Default"
    for name in REPORTED:
        if name not in OTHER_LANGUAGES:
            calls = about_time(load, name, CROSS_ENCODED)
            yield name, len(calls), unranked(calls), cross_encoded(calls), ranked(TemporalRanker(), calls)


def multilingual_reader(load: Load) -> Iterator[Row]:
    yield "Set", "n", "Alone", "Default", "With that reader"
    for name in OTHER_LANGUAGES:
        calls = about_time(load, name, ABLATED)
        rankers = TemporalRanker(), TemporalRanker(reader=MULTILINGUAL)
        yield name, len(calls), unranked(calls), *(ranked(ranker, calls) for ranker in rankers)


TABLES = {
    "sets": every_set,
    "models": each_model,
    "cross-encoder": beside_the_cross_encoder,
    "multilingual": multilingual_reader,
}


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
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    arguments = parser.parse_args()
    load = cache(lambda name, retriever: SETS[name](arguments.data, "test", retriever))
    for name in arguments.tables:
        print(table := markdown(TABLES[name](load)))
        write_between(PAGE, name, f"\n{table}\n")


if __name__ == "__main__":
    main()
