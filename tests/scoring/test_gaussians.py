from datetime import date

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from temps_rag.timeline.gaussians import gaussian, kl, nearness, similarity, two_way_kl
from temps_rag.times import day_number


def years(first, last=None):
    return gaussian(day_number(date(first, 1, 1)), day_number(date(last or first, 12, 31)))


def day(*parts):
    return gaussian(day_number(date(*parts)), day_number(date(*parts)))


@pytest.mark.parametrize(
    ("first", "second", "forward", "reverse"),
    [
        (years(1995), years(1995), 0, 0),
        (years(1995), day(1995, 7, 2), 6.7e4, 5.4),
        (years(1995), day(1995, 1, 1), 2.7e5, 6.9),
        (years(1990, 1999), years(1995), 48.8, 1.8),
        (years(1994), years(1995), 6.0, 6.0),
        (years(1990), years(2025), 7.36e3, 7.36e3),
    ],
)
def test_the_papers_table(first, second, forward, reverse):
    assert kl(*first, *second) == pytest.approx(forward, rel=0.02)
    assert kl(*second, *first) == pytest.approx(reverse, rel=0.02)


def test_an_interval_has_the_moments_of_a_uniform():
    assert gaussian(10, 19) == pytest.approx((15, 10 / 12**0.5))


@given(*[st.floats(-1e5, 1e5), st.floats(0.1, 1e4)] * 2)
def test_kl_agrees_with_torch(mean_p, deviation_p, mean_q, deviation_q):
    p, q = (
        torch.distributions.Normal(*torch.tensor(pair, dtype=torch.float64))
        for pair in ((mean_p, deviation_p), (mean_q, deviation_q))
    )
    expected = torch.distributions.kl_divergence(p, q).item()
    assert kl(mean_p, deviation_p, mean_q, deviation_q) == pytest.approx(expected, abs=1e-9)


def test_a_day_inside_the_asked_year_beats_the_next_year_only_two_ways():
    inside, next_year, far = day(2020, 1, 8), years(2021), years(1990)
    assert kl(*years(2020), *inside) > kl(*years(2020), *far)
    assert np.argsort([two_way_kl(*years(2020), *each) for each in (far, next_year, inside)]).tolist() == [
        2,
        1,
        0,
    ]


def test_nearness_is_one_when_nested_and_a_seventh_for_neighbours():
    assert nearness(0, 364, 100, 100) == nearness(100, 100, 0, 364) == 1
    assert nearness(0, 364, 365, 729) == pytest.approx(similarity(6)) == pytest.approx(nearness(5, 5, 6, 6))
