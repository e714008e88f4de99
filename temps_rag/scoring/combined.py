"""The `combined` scorer: `calendar` over the whole pool, and the module on the contested passages."""

import re
from dataclasses import replace

import numpy as np

from temps_rag.model.reader import LazyReader, Window
from temps_rag.model.windows import opening_words, window
from temps_rag.scoring.calendar import Case, gather, judge, weigh
from temps_rag.scoring.doubts import word_doubts
from temps_rag.scoring.fusion import fuse
from temps_rag.scoring.pool import Ints, Pool, Verdict
from temps_rag.scoring.question import Question
from temps_rag.scoring.rereading import reread_pool
from temps_rag.scoring.temps import asked_windows, distances
from temps_rag.scoring.weights import DOUBTS, Weights, fitted
from temps_rag.scoring.words import Terms, fold

# A passage is contested if the rules put it within this of the best. Each costs one window.
_MARGIN, _MOST_CONTESTED = 0.3, 6
# Sentence vectors this alike, or more, share some meaning. At half of it they share none.
_RELATED = 0.26
# The doubt of a passage that holds none of the question's words, where its meaning was not read.
_USUALLY_UNRELATED = 0.6
_TOPIC_WORDS = 40
_SENTENCE = re.compile(r"\w(?:[^.!?\n]|[.!?](?=\S)){0,400}")


class CombinedScorer:
    """Adds what the module knows of the contested passages to the calendar's evidence."""

    def __init__(self, reader: LazyReader) -> None:
        self._reader = reader

    def score(self, question: Question, pool: Pool, alpha: float) -> Verdict:
        weights = fitted("combined")
        pool = reread_pool(pool, self._reader)
        return judge(question, pool, self.examine(question, pool, weights, alpha), weights, alpha)

    def examine(self, question: Question, pool: Pool, weights: Weights, alpha: float) -> Case | None:
        """The evidence, before it is weighed."""
        times, doubts = pool.timeline, word_doubts(question, pool)
        agreement = np.full(len(times), np.nan)
        # With no doubts of the module's yet, this is the best that each passage can do.
        if (first_look := gather(question, pool, doubts, weights, agreement)) is None:
            return None
        rows = _contested(first_look, pool, weights, alpha)
        windows = [_window(question, pool, row) for row in rows.tolist()]
        no_words = doubts[:, DOUBTS.index("no_words")]
        # Topic vectors cost the rest of the backbone's layers, so they are made only for a doubt.
        topics = bool(pool.has_date.any() or no_words[rows].any())
        topic = [(opening_words(question.topic, _TOPIC_WORDS), None)] * topics
        asking = asked_windows(question)
        readings = self._reader.read([*windows, *asking, *topic], topics=topics)
        told, asked = readings[: len(rows)], readings[len(rows) : len(rows) + len(asking)]
        doubts[:, DOUBTS.index("unrelated")] = _USUALLY_UNRELATED * no_words
        # Readings are rounded so that they do not depend on what else was in their batch.
        if (subject := readings[-1].topic) is not None:
            alike = np.round([float(each.topic @ subject) for each in told], 2)
            # A passage that was not read is taken to be no better than the worst that was.
            by_passage = np.full(len(pool.passages), alike.min())
            by_passage[times.owner[rows]] = alike
            related = by_passage[times.owner]
            least = _USUALLY_UNRELATED * ~np.isin(times.owner, times.owner[rows])
            doubts[:, DOUBTS.index("unrelated")] = no_words * (2 - 2 * related / _RELATED).clip(least, 1)
            doubts[:, DOUBTS.index("less_related")] = (alike.max() - related) * pool.has_date[times.owner]
        if question.mentions:
            agreement[rows] = np.exp(-distances(asked, told).mean(axis=2)).max(axis=0).round(2)
        case = gather(question, pool, doubts, weights, agreement)
        return case and replace(case, looked_at=frozenset(times.owner[rows].tolist()))


def _contested(case: Case, pool: Pool, weights: Weights, alpha: float) -> Ints:
    """The strongest time of each passage that could still come first."""
    times = pool.timeline
    temporal, support = weigh(case.whole, weights)
    rows = times.best_rows(support)
    fused = fuse(pool.standing.semantic, temporal, alpha)[times.owner[rows]]
    best = np.argsort(-fused, kind="stable")[:_MOST_CONTESTED]
    return rows[best[fused[best] >= fused.max() - _MARGIN]]


def _window(question: Question, pool: Pool, row: int) -> Window:
    """The words around a time. For a passage's date, the sentence that holds most of the question's words."""
    owner = pool.timeline.owner[row]
    passage, own = pool.passages[owner], row - pool.timeline.first_row[owner]
    if own < len(passage.mentions):
        return window(passage.text, passage.mentions[own], passage.around[own]), passage.anchor
    sentences = list(_SENTENCE.finditer(passage.text))
    if len(sentences) < 2 or len(opening_words(passage.text)) >= len(passage.text) - 20:
        return opening_words(passage.text), None
    shares = Terms(question.topic, [fold(sentence[0]) for sentence in sentences]).coverage
    return opening_words(passage.text[sentences[shares.argmax()].start() :]), None
