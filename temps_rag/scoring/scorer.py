"""From the evidence to an order: the three scorers.

`calendar` is the first step alone. `combined` goes on to ask each model about the few passages that could
still come first, and weighs those again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

import numpy as np

from temps_rag.arrays import Floats, Ints
from temps_rag.model.lazy import LazyModule
from temps_rag.model.relevance import Relevance
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.features import IS_TIME, NAMES, measure
from temps_rag.scoring.formula import Fitted, Weights, fitted
from temps_rag.scoring.models import with_module, with_reader
from temps_rag.scoring.results import Ranking
from temps_rag.scoring.rules import each_period, record_first
from temps_rag.scoring.temps import rank_by_module

DEFAULT_ALPHA = 0.8
"""The weights are fitted for this. Another `alpha` scales them."""
_RETRIEVER, _READER = NAMES.index("retriever"), NAMES.index("reader")
# The retriever's weight where it is all that counts.
_RETRIEVER_ALONE = 3.0
# Time's part of a score counts against the best in the pool, or against this, so that a weak best stays weak.
_CLEAR_FIT = 3.0
# Where the passages are in another language than the question, its words say nothing of them. Time then
# counts for this much, and so decides only among those that the retriever finds alike.
_ACROSS_LANGUAGES = 0.12
# The reader counts for more where topic decides (the first of each pair) than where time does. So there the
# shortlist is longer, and the reader reads passages that are further behind, and more characters of each.
_MOST, _READER_MARGINS, _SNIPPETS = (16, 10), (6.0, 2.0), (600, 300)
# So many of the retriever's best may join the shortlist, wherever the formula puts them.
_BY_RETRIEVER = 2
# The reader rejects a passage whose feature is no more than this.
_REJECTED = 0.5
# A leader with less of the topic than this is always read, beside the passage that has the most.
_DOUBTFUL = 0.5


@dataclass(frozen=True)
class Scorer:
    """The formula, with either model, both or none."""

    alpha: float = DEFAULT_ALPHA
    languages: Sequence[str] | None = None
    """Those that the passages may be in; None for any."""
    module: LazyModule | None = None
    reader: Relevance | None = None
    weights: Fitted = field(default_factory=fitted)
    patience: float = 1.0
    """What the reader's margin is multiplied by."""

    def rank(self, evidence: Evidence) -> tuple[Ranking | None, Evidence]:
        """The order, or None if no time is near, and the evidence with what the models said."""
        if not evidence.bears:
            return None, evidence
        parts, evidence = self.weigh(evidence)
        contributions, scores = dict(zip(NAMES, parts.T, strict=True)), parts.sum(axis=1)
        for rule in (record_first, each_period) if self.alpha else ():
            if (change := rule(scores, evidence)).any():
                contributions[rule.__name__], scores = change, scores + change
        time = parts[:, IS_TIME].sum(axis=1).clip(0)
        used = () if evidence.module is None else np.flatnonzero(~np.isnan(evidence.module)).tolist()
        order = np.argsort(-scores, kind="stable")
        return Ranking(order, contributions, time / max(time.max(), _CLEAR_FIT), frozenset(used)), evidence

    def weigh(self, evidence: Evidence) -> tuple[Floats, Evidence]:
        """What each feature adds to each passage, of shape (passages, features)."""
        is_foreign = evidence.is_foreign(self.languages)
        # The module and the default reader know only English. A reader that the user names is trusted.
        is_english = evidence.question.language == "en" and not is_foreign
        reader = self.reader if self.reader and (is_english or self.reader.is_named) else None
        certainty = evidence.intent.certainty * (_ACROSS_LANGUAGES if is_foreign else 1)
        table, pool = measure(evidence)
        gate = self.weights.words.gate(pool)
        most = round(float(np.interp(gate, (0, 1), _MOST)))

        def weighed(table: Floats, weights: Weights) -> Floats:
            return self._scaled(table * weights.mixed(pool), evidence.retriever.semantic, certainty)

        parts = weighed(table, self.weights.words)
        if self.module and is_english:
            evidence = with_module(evidence, _shortlist(parts, evidence, most, inf), self.module)
            parts = weighed(measure(evidence)[0], self.weights.words)
        if reader and self.alpha and not evidence.question.only_time:
            margin = self.patience * certainty * float(np.interp(gate, (0, 1), _READER_MARGINS))
            shortlist, length = _shortlist(parts, evidence, most, margin), _SNIPPETS[int(gate > 0.5)]
            evidence = with_reader(evidence, shortlist, reader, length)
        if evidence.reader is not None:
            read = ~np.isnan(evidence.reader)
            table = measure(evidence)[0]
            table, again = table[read], weighed(table, self.weights.reader)[read]
            # A logit has no natural zero. With this one, only a passage that the reader rejects can lose
            # ground to those that it did not read.
            again[:, _READER] += (parts[read] - again).sum(axis=1)[table[:, _READER] > _REJECTED].max()
            parts[read] = again
        return parts, evidence

    def _scaled(self, parts: Floats, retriever: Floats, certainty: float) -> Floats:
        """`parts` for `alpha`: at 0 only the retriever's own scores are left, and at 1 only time."""
        share = min(self.alpha / DEFAULT_ALPHA, 1) * certainty
        parts = share * parts
        parts[:, _RETRIEVER] += (1 - share) * _RETRIEVER_ALONE * retriever
        return parts * np.where(IS_TIME, 1, min((1 - self.alpha) / (1 - DEFAULT_ALPHA), 1))


class TempsScorer(Scorer):
    """The paper's method. The module knows only English, so `calendar` serves the other languages."""

    def rank(self, evidence: Evidence) -> tuple[Ranking | None, Evidence]:
        if self.module is None or evidence.question.language != "en":
            return Scorer(self.alpha, self.languages).rank(evidence)
        return rank_by_module(evidence, self.alpha, self.module), evidence


def _shortlist(parts: Floats, evidence: Evidence, most: int, margin: float) -> Ints:
    """The passages that could still come first.

    Words can miss what the retriever saw, so its own best are given twice the margin.
    """
    scores = parts.sum(axis=1)
    gaps = scores.max() - scores
    best = np.argsort(-scores - record_first(scores, evidence), kind="stable")[:most]
    chosen = [*best[:1], *best[gaps[best] <= margin], *np.flatnonzero(gaps[:_BY_RETRIEVER] <= 2 * margin)]
    # The retriever may have put the passage that fits best anywhere among many that are alike.
    chosen.append((scores - parts[:, _RETRIEVER]).argmax())
    if evidence.topic.relevance[best[0]] < _DOUBTFUL:
        chosen.append(evidence.topic.relevance.argmax())
    return np.array(list(dict.fromkeys(chosen)))
