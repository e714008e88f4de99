"""The `temps` scorer: the paper's method. The rules choose the windows; every Gaussian is the network's."""

from typing import NamedTuple

import numpy as np

from temps_rag.model.protocol import Reading
from temps_rag.model.reader import LazyReader, Window
from temps_rag.model.windows import date_window, opening_words, question_window, window
from temps_rag.scoring.gaussians import Floats, two_way_kl
from temps_rag.scoring.passage import Passage
from temps_rag.scoring.pool import Pool, Verdict
from temps_rag.scoring.question import Question
from temps_rag.scoring.reasons import asked_for, quote, unchanged
from temps_rag.scoring.rereading import reread_pool

# A year and the next are 0.14 alike. Below this, the best time in a pool is no evidence.
_NOISE = 0.05
_WINDOWS_PER_PASSAGE = 24


class _Part(NamedTuple):
    """One window of a passage. `row` is the time that it shows; None for an undated passage's opening."""

    window: Window
    row: int | None


class TempsScorer:
    """Scores a pool by the KL divergence between the module's Gaussians."""

    def __init__(self, reader: LazyReader) -> None:
        self._reader = reader

    def score(self, question: Question, pool: Pool, alpha: float) -> Verdict:
        stays = [unchanged(question)] * len(pool.passages)
        if not (asking := asked_windows(question)):
            return Verdict(None, stays)
        pool = reread_pool(pool, self._reader)
        by_passage = [_parts(passage, question) for passage in pool.passages]
        parts = [part for each in by_passage for part in each]
        readings = self._reader.read([*asking, *(part.window for part in parts)], topics=False)
        far = distances(readings[: len(asking)], readings[len(asking) :])
        counts = np.array([len(each) for each in by_passage])
        starts = np.cumsum(counts) - counts
        # Each facet takes its own best window: one sentence may tell the start, and another the end.
        fits = np.exp(-np.minimum.reduceat(far, starts, axis=1).mean(axis=2)).max(axis=0).round(4)
        looked_at = frozenset(range(len(fits)))
        dated = np.array([each[0].row is not None for each in by_passage])
        if fits.max(where=dated, initial=0) < _NOISE or not np.ptp(fits):
            return Verdict(None, stays, looked_at)
        asked, reasons = asked_for(question), []
        nearest = np.split(far.mean(axis=2).min(axis=0), starts[1:])
        for passage, each, own, fit in zip(pool.passages, by_passage, nearest, fits, strict=True):
            row = each[own.argmin()].row
            told = "the passage has no time" if row is None else f"{quote(passage, row)} fits by {fit:.2f}"
            reasons.append(f"{asked}; {told}")
        return Verdict((fits - fits.min()) / np.ptp(fits), reasons, looked_at)


def asked_windows(question: Question) -> list[Window]:
    """What the module reads of a question. An order, such as "the first", is not a Gaussian."""
    texts = [question_window(question.text, mention) for mention in question.mentions]
    return [(text, question.today) for text in texts or ["today?"] * (question.kind == "latest")]


def distances(asked: list[Reading], told: list[Reading]) -> Floats:
    """log(1 + KL) from each asked time to each told one. Shape (asked, told, facets)."""
    ours, theirs = (
        (np.array([each.mean for each in side]), np.array([each.deviation for each in side]))
        for side in (asked, told)
    )
    return np.log1p(two_way_kl(ours[0][:, None], ours[1][:, None], *theirs).mean(axis=3).clip(0))


def _parts(passage: Passage, question: Question) -> list[_Part]:
    rows = list(range(len(passage.mentions)))
    if len(rows) > _WINDOWS_PER_PASSAGE:
        targets = [day for period in question.periods for day in period if day is not None] or [
            question.today
        ]
        rows.sort(key=lambda row: min(abs(end - day) for end in passage.rows[row][:2] for day in targets))
    parts = [
        _Part((window(passage.text, passage.mentions[row], passage.around[row]), passage.anchor), row)
        for row in rows[:_WINDOWS_PER_PASSAGE]
    ]
    if passage.date and all(mention.anchored for mention in passage.mentions):
        parts.append(_Part((date_window(passage.date), None), len(passage.mentions)))
    return parts or [_Part((opening_words(passage.text), None), None)]
