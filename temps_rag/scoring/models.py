"""What the two models say of the few passages that could still come first."""

import numpy as np

from temps_rag.arrays import Floats, Ints
from temps_rag.model.lazy import LazyModule
from temps_rag.model.relevance import Relevance
from temps_rag.model.windows import window
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.snippets import snippet
from temps_rag.scoring.temps import asked_windows, distances

# The module reads the passages that score within this of the best, up to so many.
_MARGIN, _MOST_WINDOWS = 2.5, 4
# What the module mostly says of a time that fits by the rules.
_USUAL_AGREEMENT = 0.25
# The reader sees so many of the best by the formula, and of the retriever's best.
_BY_SCORE, _BY_RETRIEVER = 7, 2
# Both models' features are rounded, so that they do not depend on the last bits of a float.
_DIGITS = 2


def module_agreement(evidence: Evidence, scores: Floats, module: LazyModule) -> tuple[Floats, Ints]:
    """The `module` feature, and the passages that were read for it."""
    times, feature = evidence.times, np.zeros(len(scores))
    best = np.argsort(-scores, kind="stable")[:_MOST_WINDOWS]
    best = best[scores[best] >= scores.max() - _MARGIN]
    read = best[(evidence.rows[best] >= 0) & (evidence.rows[best] < times.named)]
    if not (evidence.intent.mentions and len(read)):
        return feature, read[:0]
    passages = [times.passages[position] for position in read]
    spans = [each.span(times.own_row(row)) for each, row in zip(passages, evidence.rows[read], strict=True)]
    told = [(window(each.text, *span), each.anchor) for each, span in zip(passages, spans, strict=True)]
    readings = module.read([*told, *asked_windows(evidence.question)], topics=False)
    agreement = np.exp(-distances(readings[len(told) :], readings[: len(told)]).mean(axis=2)).max(axis=0)
    feature[read] = agreement.round(_DIGITS) - _USUAL_AGREEMENT * evidence.fits[read]
    return feature, read


def relevance(evidence: Evidence, scores: Floats, reader: Relevance) -> Floats:
    """The `reader` feature. It is the same however the reader's scores are scaled or shifted."""
    feature = np.zeros(len(scores))
    best = np.argsort(-scores, kind="stable")[:_BY_SCORE].tolist()
    shortlist = list(dict.fromkeys([*best, *range(min(_BY_RETRIEVER, len(scores)))]))
    if len(shortlist) > 1 and not evidence.question.only_time:
        texts = [snippet(evidence, position) for position in shortlist]
        read = reader.score(evidence.question.text, texts)
        if read is not None and read.max() > read.min():
            # Halved, so that the range of any two floats is itself a float.
            share = (read / 2 - read.min() / 2) / (read.max() / 2 - read.min() / 2 or 1)
            feature[shortlist] = share.round(_DIGITS)
    return feature
