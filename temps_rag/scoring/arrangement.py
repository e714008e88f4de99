"""Rules that hold whatever the scores say: each asked period is shown, and no language is guessed at."""

from collections.abc import Sequence

import numpy as np

from temps_rag.arrays import Bools, Floats, Ints
from temps_rag.scoring.evidence import Evidence
from temps_rag.text.language import detect_language

# A period's best passage is brought forward if it holds this much of what the best holds of the question.
_ON_TOPIC = 0.4
# Words cannot judge a pool if one of so many at its top is in another language and shares under half of them.
_HEAD, _SHARED = 3, 0.5
# Scores are alike within this share of the largest.
_ALIKE = 0.1
# With only an order, a match passes a clash that is one place ahead of it, and no other.
_NEXT_TO = 1.5


def spread(order: Ints, evidence: Evidence) -> Ints:
    """`order` with the best passage of each asked period straight after the first."""
    on_topic = evidence.topic.words[order] >= _ON_TOPIC
    forward = np.arange(len(order)) == 0
    for group in evidence.time_match.groups:
        members = (evidence.times.by_passage(group * evidence.times.weight)[order] > 0.5) & on_topic
        forward[members.argmax()] |= members.any()
    return np.concatenate([order[forward], order[~forward]])


def foreign(evidence: Evidence, among: Sequence[str] | None) -> Bools | None:
    """Which passages are in another language than the question; None if words can judge the pool."""
    language, passages = evidence.question.language, evidence.times.passages
    apart = evidence.topic.wording.coverage < _SHARED

    def is_foreign(position: int) -> bool:
        return bool(apart[position]) and detect_language(passages[position].text, among, language) != language

    if evidence.question.only_time or not any(map(is_foreign, range(min(_HEAD, len(passages))))):
        return None
    return np.array([is_foreign(position) for position in range(len(passages))])


def among_near_ties(scores: Floats, evidence: Evidence, is_foreign: Bools, time: Floats) -> Ints:
    """The retriever's order, where `time`, from 0 to 1, decides only among passages that it scored alike.

    Passages in the question's own language first share out their places by `scores`.
    """
    retriever, order = evidence.retriever, np.arange(len(scores))
    own = np.flatnonzero(~is_foreign)
    order[own] = own[np.argsort(-scores[own], kind="stable")]
    if retriever.trusted:
        places = np.array(retriever.incoming) / (_ALIKE * max(map(abs, retriever.scale)) or 1)
    else:
        places = -np.arange(len(scores)) / _NEXT_TO
    return order[np.argsort(-(places + time[order]), kind="stable")]
