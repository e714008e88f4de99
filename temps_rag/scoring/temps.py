"""The `temps` scorer: the paper's method. The rules choose the windows; every Gaussian is the network's."""

import numpy as np

from temps_rag.arrays import Floats, Ints
from temps_rag.intents import Question
from temps_rag.intents.order import Latest
from temps_rag.model.lazy import AnchoredText, LazyModule
from temps_rag.model.protocol import Reading
from temps_rag.model.windows import date_window, opening_words, question_window, window
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.results import Ranking
from temps_rag.timeline.gaussians import two_way_kl

# A year and the next are 0.14 alike. Below this, the best time in a pool is no evidence.
_NOISE = 0.05
_WINDOWS_PER_PASSAGE = 24


def rank_by_module(evidence: Evidence, alpha: float, module: LazyModule) -> Ranking | None:
    """The order by the KL divergence between the module's Gaussians; None if they give no evidence."""
    if not (asked := asked_windows(evidence.question)):
        return None
    by_passage = [_windows(evidence, at) for at in range(len(evidence.times.passages))]
    readings = module.read([*asked, *(each for windows in by_passage for each in windows)])
    far = distances(readings[: len(asked)], readings[len(asked) :])
    counts = np.array([len(windows) for windows in by_passage])
    # Each facet takes its own best window: one sentence may tell the start, and another the end.
    nearest = np.minimum.reduceat(far, np.cumsum(counts) - counts, axis=1)
    fits = np.exp(-nearest.mean(axis=2)).max(axis=0).round(4)
    if fits.max(where=evidence.has_time, initial=0) < _NOISE or not np.ptp(fits):
        return None
    temporal = (fits - fits.min()) / np.ptp(fits)
    parts = {"retriever": (1 - alpha) * evidence.retriever.semantic, "module": alpha * temporal}
    order = np.argsort(-parts["retriever"] - parts["module"], kind="stable")
    return Ranking(order, parts, temporal, frozenset(range(len(fits))))


def asked_windows(question: Question) -> list[AnchoredText]:
    """What the module reads of a question. An order, such as "the first", is not a Gaussian."""
    texts = (
        [question_window(question.text, each) for each in question.intent.mentions] if question.intent else []
    )
    texts = texts or [
        f"{date_window(each.days)}?"
        for each in question.searches
        if not each.end and each.days != (None, None)
    ]
    return [(text, question.today) for text in texts or ["today?"] * isinstance(question.intent, Latest)]


def distances(asked: list[Reading], told: list[Reading]) -> Floats:
    """log(1 + KL) from each asked time to each told one. Shape (asked, told, facets)."""
    ours, theirs = (
        (np.array([each.mean for each in side]), np.array([each.deviation for each in side]))
        for side in (asked, told)
    )
    return np.log1p(two_way_kl(ours[0][:, None], ours[1][:, None], *theirs).mean(axis=3).clip(0))


def nearest_rows(evidence: Evidence, position: int, most: int) -> Ints:
    """The times in a text that are nearest the asked ones, after the one that fits best by the rules."""
    times, question = evidence.times, evidence.question
    rows = times.rows_of(position)
    targets = [day for search in question.searches for day in search.days if day is not None]
    ends = np.array([times.first[rows], times.last[rows]])
    distance = np.abs(ends[:, :, None] - (targets or [question.today])).min(axis=(0, 2), initial=np.inf)
    return rows[np.lexsort((distance, rows != evidence.rows[position]))[:most]]


def _windows(evidence: Evidence, position: int) -> list[AnchoredText]:
    """A window around each of the times nearest the asked ones; with none, its date or its opening."""
    times, passage = evidence.times, evidence.times.passages[position]
    rows = nearest_rows(evidence, position, _WINDOWS_PER_PASSAGE)
    windows = [(window(passage.text, *passage.span(times.own_row(row))), passage.anchor) for row in rows]
    if times.anchored[times.rows_of(position)].all():
        windows += [(date_window(date), None) for date in passage.dates if date != (None, None)]
    return windows or [(opening_words(passage.text), None)]
