"""From a question and a pool to an order: the `calendar` and `combined` scorers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from temps_rag.arrays import Floats, Ints
from temps_rag.intents import Intent, Question
from temps_rag.model.lazy import LazyModule
from temps_rag.model.relevance import Relevance
from temps_rag.scoring.arrangement import among_near_ties, foreign, spread
from temps_rag.scoring.evidence import Evidence, examine
from temps_rag.scoring.features import NAMES, measure, smallness
from temps_rag.scoring.formula import DEFAULT_ALPHA, IS_TIME, Weights, emphasis, fitted, formula
from temps_rag.scoring.models import module_agreement, relevance
from temps_rag.scoring.results import Ranking
from temps_rag.scoring.retriever_scores import RetrieverScores
from temps_rag.scoring.rewording import reworded
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic

# Time's part of a score counts against the best in the pool, or against this, so that a weak best stays weak.
_CLEAR_FIT = 3.0


class Measures(NamedTuple):
    """What the formula is given."""

    passages: Floats
    pool: Floats
    read: Ints
    """The passages that the module read."""


@dataclass(frozen=True)
class Scorer:
    """The formula, with either model, both or none. The models are given only where they can be trusted."""

    module: LazyModule | None = None
    reader: Relevance | None = None
    weights: Weights | None = None
    """None for those that the package ships."""

    def examine(
        self, question: Question, intent: Intent, retriever: RetrieverScores, times: Timeline
    ) -> Evidence | str:
        """The evidence; or, where the question cannot be judged against this pool, why."""
        topic = Topic(question.words, question.language, times)
        evidence = examine(question, intent, retriever, times, topic)
        if isinstance(evidence, Evidence) and (least := reworded(evidence, self.module)) is not None:
            return examine(question, intent, retriever, times, topic.raised(least))
        return evidence

    def measure(self, evidence: Evidence) -> Measures:
        """Every feature. The models read the passages that the other features put first."""
        passages, pool = measure(evidence)
        read = np.zeros(0, dtype=np.intp)
        if self.module or self.reader:
            certainty = evidence.intent.certainty
            scores = formula(passages * emphasis(DEFAULT_ALPHA, certainty), pool, self.weights or fitted())
            if self.module:
                passages[:, NAMES.index("module")], read = module_agreement(evidence, scores, self.module)
            if self.reader:
                # One of a few passages is the reader's best, however alike. That must not save a clash.
                spared = 1 + passages[:, NAMES.index("clash")] * smallness(evidence)
                passages[:, NAMES.index("reader")] = relevance(evidence, scores, self.reader) * spared
        return Measures(passages, pool, read)

    def judge(self, evidence: Evidence, alpha: float, languages: Sequence[str] | None) -> Ranking | None:
        """The order; None if time gives no evidence."""
        if not evidence.bears:
            return None
        is_foreign, weights = foreign(evidence, languages), self.weights or fitted()
        passages, pool, read = (self if is_foreign is None else Scorer()).measure(evidence)
        scores = formula(passages * emphasis(alpha, evidence.intent.certainty), pool, weights)
        time = formula(passages * IS_TIME, pool, weights).clip(0)
        time /= max(time.max(), _CLEAR_FIT)
        order = np.argsort(-scores, kind="stable")
        if alpha and is_foreign is not None:
            fit = np.where(evidence.has_time, evidence.fits, 0.5) * evidence.intent.certainty
            order = among_near_ties(scores, evidence, is_foreign, fit * min(alpha / DEFAULT_ALPHA, 1))
        elif alpha:
            order = spread(order, evidence)
        return Ranking(order, {"formula": scores}, time, frozenset(read.tolist()))
