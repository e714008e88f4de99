"""The retriever's opinion of each passage, and the way back onto its scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite, log, nan

import numpy as np

from temps_rag.arrays import Floats

# In a pool this large, the last passage is as unlikely an answer as any. Of two, it is a close second.
FULL_POOL = 50


@dataclass(frozen=True)
class RetrieverScores:
    """What the retriever said, in the forms that ranking needs."""

    incoming: Sequence[float]
    """The scores as they came; where one is missing, from 1 down to 0 by rank."""
    semantic: Floats
    """1 for the best, down to 0 for the last of a full pool."""
    trusted: bool
    """Whether all scores came, and agree with the order."""
    scale: tuple[float, float]
    """The range that fused scores are mapped onto."""

    def rescale(self, fused: Floats) -> Floats:
        """Map fused values onto the range of the scores that came in."""
        low, high = self.scale
        spread = fused.max() - fused.min()
        share = (fused - fused.min()) / spread if spread else np.ones_like(fused)
        return np.clip(share * high + (1 - share) * low, low, high)


def weigh_scores(scores: Sequence[object] | None, count: int) -> RetrieverScores:
    """Trust `scores` if all are there and agree with the order; else go by rank."""
    numbers = [nan] * count if scores is None else [_number(score) for score in scores]
    known = [number for number in numbers if isfinite(number)]
    low, high = (min(known), max(known)) if known else (0.0, 1.0)
    values = np.array(numbers)
    if trusted := len(known) == count and bool((values[:-1] >= values[1:]).all()):
        # Halved, so that the range of any two floats is itself a float.
        behind = (high / 2 - values / 2) / (high / 2 - low / 2 or 1)
        semantic = 1 - behind * min(log(count) / log(FULL_POOL), 1)
    else:
        semantic = 1 - np.log1p(np.arange(count)) / log(max(count, FULL_POOL))
    by_rank = np.interp(np.arange(count), [0, max(count - 1, 1)], [high, low])
    return RetrieverScores(
        np.where(np.isfinite(values), values, by_rank).tolist(), semantic, trusted, (low, high)
    )


def _number(score: object) -> float:
    try:
        return float(score)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return nan
