import numpy as np
import pytest
from scipy import stats

from temps_rag.eval.statistics import compare, interval, moves


def test_the_interval_is_seeded_and_near_the_normal_one():
    values = np.tile([0.0, 1.0], 200)
    assert interval(values) == interval(values) == pytest.approx((0.5 - 0.049, 0.5 + 0.049), abs=0.004)


def test_the_interval_is_scipys():
    values = 1 / np.arange(1, 38)
    theirs = stats.bootstrap((values,), np.mean, n_resamples=10_000, batch=500, method="percentile", rng=42)
    assert interval(values) == pytest.approx(tuple(theirs.confidence_interval), abs=1e-12)


def test_paired_tests_with_bonferroni():
    baseline = np.array([5.0, 3, 9, 1, 7, 2])
    result = compare(baseline + np.arange(1, 7), baseline, comparisons=3)
    assert result["gain"] == 3.5
    assert result["Wilcoxon p"] == pytest.approx(3 * 2 / 2**6)  # six gains, all of one sign
    assert result["t test p"] == pytest.approx(3 * 0.005934, abs=1e-5)  # t = 4.583 with 5 degrees of freedom
    assert compare(baseline + np.arange(1, 7), baseline, comparisons=100)["Wilcoxon p"] == 1


@pytest.mark.filterwarnings("error")
def test_no_difference_and_too_few_queries():
    same = compare(np.ones(9), np.ones(9), comparisons=1)
    assert list(same.values()) == [0, (0, 0), 1, 1]
    assert list(compare(np.ones(1), np.zeros(1), comparisons=1).values()) == [1, None, None, None]
    assert list(compare(np.ones(0), np.ones(0), comparisons=1).values()) == [None] * 4


def test_moves():
    before, after = np.array([1, 2, 6, 5, np.inf]), np.array([2, 1, 1, 6, np.inf])
    assert (moves(after, before, 1), moves(after, before, 5)) == ((2, 1), (1, 1))
