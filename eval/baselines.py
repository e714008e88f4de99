"""What an engineer would do instead: a cross-encoder, and a date filter. Both get the dates that we get."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from temps_rag import TemporalRanker
from temps_rag.arrays import Floats
from temps_rag.embedding import OutputCache
from temps_rag.eval.pools import LabelledPool
from temps_rag.model.hub import READER
from temps_rag.model.relevance import Relevance
from temps_rag.model.windows import date_window
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Interval, read_date


def reordered(
    pool: LabelledPool, order: list[int], scores: Sequence[float | None] | None = None
) -> LabelledPool:
    """The pool as the next stage gets it."""
    gold = [place for place, index in enumerate(order) if index in pool.gold]
    return replace(
        pool, candidates=[pool.candidates[index] for index in order], scores=scores, gold=gold, ids=()
    )


def cross_encoded(pool: LabelledPool) -> LabelledPool:
    """The whole pool, ordered by MiniLM-L6. It reads each passage's date and headings before its text."""
    scores = logits(READER, pool.query, [_shown(each) for each in pool.candidates])
    order = np.argsort(-scores, kind="stable").tolist()
    return reordered(pool, order, scores[order].tolist())


def date_filtered(pool: LabelledPool) -> LabelledPool:
    """The passages whose own date is in a window that we parse from the question, and then the others."""
    windows = TemporalRanker().parse(pool.query, now=pool.now).windows

    def passes(date: Interval | None) -> bool:
        return date is not None and any(
            (first is None or date.last is None or first.astype(int) <= date.last)
            and (last is None or date.first is None or date.first <= last.astype(int))
            for first, last in windows
        )

    order = sorted(range(len(pool.candidates)), key=lambda at: not passes(_date(pool.candidates[at])))
    return reordered(pool, order)


def logits(name: str, question: str, texts: Sequence[str]) -> Floats:
    """A cross-encoder's scores, cached on disk."""
    reader, saved = _opened(name)

    def read(pairs: list[tuple[str, ...]]) -> Any:
        return reader.score(question, [text for _, text in pairs])

    return saved.fetch("7 bits", [(question, text) for text in texts], read)[:, 0].astype(float)


class CachedReader(Relevance):
    """The same, as the ranker's reader."""

    def score(self, question: str, texts: Sequence[str]) -> Floats | None:
        return logits(str(self._source or READER), question, texts) if texts else None


@cache
def _opened(name: str) -> tuple[Relevance, OutputCache]:
    return Relevance(name), OutputCache(name)


def _date(candidate: Candidate) -> Interval | None:
    return candidate.sections[0] if candidate.sections else read_date(candidate.date)


def _shown(candidate: Candidate) -> str:
    date = _date(candidate)
    lines = date and f"Written {date_window(date)}.", candidate.context, candidate.text
    return "\n".join(filter(None, lines))
