"""Reasons to think that a time is not about the asked thing, from the words alone."""

import re

import numpy as np
from numpy.typing import NDArray

from temps_rag.scoring.gaussians import Floats
from temps_rag.scoring.pool import Pool, Timeline
from temps_rag.scoring.question import Question
from temps_rag.scoring.weights import DOUBTS
from temps_rag.scoring.words import Terms

# A period longer than this many days, and than twice the asked one, is a backdrop and not a date.
_LONG = 800
_WANTS_NO_NAME = re.compile(r"\b(?:how|why|when)\b", re.I)


def word_doubts(question: Question, pool: Pool) -> Floats:
    """The doubts that need no model. Shape (times, `DOUBTS`)."""
    times, passages = pool.timeline, pool.passages
    doubts = np.zeros((len(times), len(DOUBTS)))
    if not len(times):
        return doubts
    terms = Terms(question.topic, [passage.folded for passage in passages])
    in_clause = terms.find([clause for passage in passages for clause in passage.clauses])
    near = terms.weights @ in_clause
    action = terms.without_names([passage.text for passage in passages]) @ in_clause
    coverage = terms.coverage[times.owner]
    near, action, coverage = (_handed_over(times, each, near > 0) for each in (near, action, coverage))
    dated, terse = pool.has_date[times.owner], np.array([passage.terse for passage in passages])[times.owner]
    names = np.array([passage.names for passage in passages])[times.owner]
    missing = (terms.coverage.max() - coverage) ** 2
    asked = [last - first for first, last in question.periods if first is not None and last is not None]
    # "Tomorrow" overrules a date when a day is asked, but hardly when a month is.
    coarsest = np.zeros(len(passages))
    np.maximum.at(coarsest, times.owner, np.where(times.is_period, times.last - times.first, 0))
    decisive = coarsest[times.owner] >= 0.9 * max(asked, default=np.inf)
    backdrop = times.is_period & (times.last - times.first > max(_LONG, 2 * max(asked, default=0)))
    lifespan = times.is_lifespan & (times.last - times.first > 1.3 * max(asked, default=0))
    for name, values in {
        "words_missing": missing * ~terse,
        "no_words": (terms.coverage == 0)[times.owner] * max(4 * terms.coverage.max() - 3, 0) * ~terse,
        "words_far": (near.max() - near) * ~terse,
        "action_far": (action.max() - action) * ~terse,
        "dated_words_missing": missing * dated,
        "dated_words_far": (near.max() - near) * dated,
        "dated_low_score": pool.standing.shortfall[times.owner] ** 2 * dated,
        "overruled": times.overruled + times.shifted * np.where(decisive, 2, 0.3),
        "vague": backdrop | lifespan,
        "crowded": np.log(np.bincount(times.owner)[times.owner]).clip(max=3) / 3 * ~dated,
        "nameless": (names.max() - names) * ~dated * (not _WANTS_NO_NAME.search(question.topic)),
        "terse": terse,
    }.items():
        doubts[:, DOUBTS.index(name)] = values
    return doubts


def _handed_over(times: Timeline, shares: Floats, may_inherit: NDArray[np.bool_]) -> Floats:
    """A state that starts as another ends is on much the same topic: "lived in Leeds", "moved to Cork"."""
    ends = np.flatnonzero(~times.is_period & np.isfinite(times.last))
    starts = np.flatnonzero((times.role > 0) & may_inherit)
    if not (len(ends) and len(starts)):
        return shares
    ends = ends[np.lexsort((shares[ends], times.last[ends]))]
    before = ends[np.searchsorted(times.last[ends], times.opening[1][starts], side="right") - 1]
    follows = (times.opening[0][starts] <= times.last[before]) & (
        times.last[before] <= times.opening[1][starts]
    )
    raised = shares.copy()
    raised[starts] = np.maximum(shares[starts], follows * (0.8 * shares[before] + 0.2 * shares[starts]))
    return raised


def foremost(doubts: Floats) -> Floats:
    """1 for a time whose words are as close to the question's as any in the pool, and soon 0 for the rest."""
    missing, far, terse = (doubts[:, DOUBTS.index(name)] for name in ("words_missing", "words_far", "terse"))
    return np.exp(-6 * (far + missing**0.5)) * (1 - terse)
