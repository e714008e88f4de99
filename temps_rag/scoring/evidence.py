"""From signals and doubts about each time to one temporal score a passage."""

from dataclasses import dataclass

import numpy as np

from temps_rag.scoring.gaussians import Floats
from temps_rag.scoring.pool import Ints
from temps_rag.scoring.weights import CONTESTS, MATCHES, PAIRS, SIGNALS, Weights

UNDATED = 0.2
ROW_SIGNALS = (*MATCHES, *CONTESTS)
_PAIRS = np.array([[SIGNALS.index(name) for name in pair] for pair in PAIRS.values()]).T


@dataclass(frozen=True)
class Evidence:
    """What is known of the times of one pool, or of many pools end to end, before it is weighed."""

    doubts: Floats
    """Shape (times, `DOUBTS`)."""
    signals: Floats
    """Shape (times, `ROW_SIGNALS`)."""
    owner: Ints
    """The passage of each time."""
    pool: Ints
    """The pool of each passage, counting from 0."""


def on_topic(doubts: Floats, weights: Floats) -> Floats:
    """1 for a time that is surely about the asked thing, falling towards 0."""
    return np.exp(-(doubts @ weights))


def trusted(evidence: Evidence, weights: Weights) -> Floats:
    """Each time's signals, less what is doubted."""
    gates = [on_topic(evidence.doubts, each) for each in (weights.doubts, weights.contest_doubts)]
    return evidence.signals * np.repeat(np.stack(gates, axis=1), [len(MATCHES), len(CONTESTS)], axis=1)


def by_passage(evidence: Evidence, signals: Floats) -> Floats:
    """Each passage's best of every signal. Shape (passages, `SIGNALS`)."""
    dated, first_rows = np.unique(evidence.owner, return_index=True)
    best = np.zeros((len(evidence.pool), len(ROW_SIGNALS)))
    best[dated] = np.maximum.reduceat(signals, first_rows)
    return np.hstack([best, np.sqrt(best[:, _PAIRS[0]] * best[:, _PAIRS[1]])])


def temporal_score(evidence: Evidence, best: Floats, weights: Weights) -> Floats:
    """From 0 to 1. An undated passage has `UNDATED`, a match more and a clash less."""
    support = best @ weights.signals
    dated = np.bincount(evidence.owner, minlength=len(support)) > 0
    first_passages = np.flatnonzero(np.diff(evidence.pool, prepend=-1))
    best_fit = np.maximum.reduceat(support, first_passages)[evidence.pool]
    # Support counts against the best in the pool, but a weak best stays weak. So does a clash with it.
    relative = (support - weights.clash * dated * best_fit) / (best_fit + 1)
    return UNDATED + (1 - UNDATED) * relative
