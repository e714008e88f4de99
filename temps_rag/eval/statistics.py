"""Intervals and paired tests over scores for each query, as in the paper's analysis."""

import numpy as np

from temps_rag.extras import needs_extra

DRAWS = 10_000
SEED = 42
_BATCH = 500


def interval(values: np.ndarray) -> tuple[float, float] | None:
    """The 95% percentile bootstrap interval of the mean; None for fewer than two values."""
    if len(values) < 2:
        return None
    random, size = np.random.default_rng(SEED), (_BATCH, len(values))
    means = [values[random.integers(len(values), size=size)].mean(axis=1) for _ in range(DRAWS // _BATCH)]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def compare(scores: np.ndarray, baseline: np.ndarray, *, comparisons: int) -> dict[str, object]:
    """The mean paired gain, its interval, and two-sided p values with Bonferroni's correction."""
    with needs_extra("eval"):
        from scipy import stats

    # Rounded, so that gains which are equal but for floating point tie in the rank test.
    gains = np.round(scores - baseline, 12)
    testable = len(gains) > 1
    wilcoxon = stats.wilcoxon(gains).pvalue if testable and gains.any() else 1.0
    t_test = stats.ttest_1samp(gains, 0).pvalue if testable and np.ptp(gains) else float(not gains.any())
    return {
        "gain": float(gains.mean()) if len(gains) else None,
        "95% interval": interval(gains),
        "Wilcoxon p": min(1.0, float(wilcoxon) * comparisons) if testable else None,
        "t test p": min(1.0, float(t_test) * comparisons) if testable else None,
    }


def moves(ranks: np.ndarray, baseline: np.ndarray, top: int) -> tuple[int, int]:
    """How many queries' first relevant passage entered the `top`, and how many left it."""
    return int(((ranks <= top) & (baseline > top)).sum()), int(((ranks > top) & (baseline <= top)).sum())
