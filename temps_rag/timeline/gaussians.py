"""Runs of days as Gaussians, and how far apart two Gaussians are. All functions work elementwise."""

import numpy as np
from numpy.typing import ArrayLike

from temps_rag.arrays import Floats


def gaussian(first: ArrayLike, last: ArrayLike) -> tuple[Floats, Floats]:
    """Mean and standard deviation, in days, of a moment drawn evenly from the inclusive days."""
    start, stop = np.asarray(first, dtype=float), np.asarray(last, dtype=float) + 1
    return (start + stop) / 2, (stop - start) / 12**0.5


def kl(mean_p: ArrayLike, deviation_p: ArrayLike, mean_q: ArrayLike, deviation_q: ArrayLike) -> Floats:
    """KL(p ‖ q) in nats: small for a narrow p inside a wide q, large for the reverse."""
    ratio = np.divide(deviation_p, deviation_q)
    shift = np.subtract(mean_p, mean_q) / deviation_q
    return (ratio**2 + shift**2 - 1) / 2 - np.log(ratio)


def two_way_kl(
    mean_p: ArrayLike, deviation_p: ArrayLike, mean_q: ArrayLike, deviation_q: ArrayLike
) -> Floats:
    """KL(p ‖ q) with q made at least as wide as p, so a q inside p is near, like a q that contains it."""
    return kl(mean_p, deviation_p, mean_q, np.maximum(deviation_p, deviation_q))


def similarity(divergence: ArrayLike) -> Floats:
    """1 for equal times, falling towards 0 as the divergence grows."""
    return 1 / (1 + np.asarray(divergence, dtype=float))


def nearness(first: ArrayLike, last: ArrayLike, other_first: ArrayLike, other_last: ArrayLike) -> Floats:
    """Similarity of two periods at the coarser one's precision: 1 if either holds the other.

    Both are taken as wide as the wider, and as far apart as the narrower sticks out of it.
    A year and the next score 1/7, as do a day and the next.
    """
    mean, deviation = gaussian(first, last)
    other_mean, other_deviation = gaussian(other_first, other_last)
    outside = np.maximum(np.abs(mean - other_mean) - 3**0.5 * np.abs(deviation - other_deviation), 0)
    width = np.maximum(deviation, other_deviation)
    return similarity(kl(0, width, outside, width))
