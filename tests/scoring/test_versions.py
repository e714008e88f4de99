"""`versions=` and `half_life=`."""

import logging
import math

import pytest

from temps_rag import TemporalRanker

NOW = "2026-09-17"
ROWS = [
    ("Dogs are not allowed.", "2019-04-19", "handbook"),
    ("Dogs are allowed in the yard.", "2022-09-01", "handbook"),
    ("Dogs are welcome.", "2024-02-01", "handbook"),
    ("Bicycles go in the shed.", "2024-02-01", "handbook"),
    ("Dogs must wear a badge.", "2027-01-01", "handbook"),
    ("Dogs travel free.", "2020-01-01", "travel"),
    ("A dog barked.", "2018-01-01", None),
]


def kept(query, rows=ROWS, ranker=None):
    texts, dates, versions = zip(*rows, strict=True)
    ranker = ranker or TemporalRanker(scorer="calendar")
    return sorted(each.index for each in ranker.rank(query, texts, dates=dates, versions=versions, now=NOW))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Are dogs allowed?", [2, 3, 5, 6]),
        ("What is the current rule on dogs?", [2, 3, 5, 6]),
        ("Are dogs still allowed?", [2, 3, 5, 6]),
        ("Were dogs allowed in March 2023?", [1, 5, 6]),
        ("Were dogs allowed on 31 August 2022?", [0, 5, 6]),
        ("Were dogs allowed on 1 September 2022?", [1, 5, 6]),
        ("Were dogs allowed as of 2022?", [1, 5, 6]),
        ("Were dogs allowed during 2022?", [0, 1, 5, 6]),
        ("Are dogs allowed next year?", [4, 5, 6]),
        ("Were dogs allowed in 2010?", [0, 5, 6]),
        ("When were dogs first mentioned?", [0, 1, 2, 3, 4, 5, 6]),
        ("How has the rule on dogs changed over time?", [0, 1, 2, 3, 4, 5, 6]),
    ],
)
def test_only_the_asked_versions_are_returned(query, expected):
    assert kept(query) == expected


def test_with_no_time_the_rest_keep_their_order_and_scores():
    texts, dates, versions = zip(*ROWS, strict=True)
    results = TemporalRanker().rank(
        "Dogs?", texts, scores=range(7, 0, -1), dates=dates, versions=versions, now=NOW
    )
    assert [(each.index, each.score) for each in results] == [(2, 5), (3, 4), (5, 2), (6, 1)]


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        ([("a", "2020-01-01", "x"), ("b", "2021-01-01", "x"), ("c", None, "x")], "has no date"),
        ([("a", "2020-01-01", 7), ("b", "2021-01-01", 7), ("c", "2022-01-01", "7")], "number and str"),
        ([("a", "2020-01-01", ["x"]), ("b", "2021-01-01", ["x"]), ("c", "2022-01-01", ["x"])], "list"),
    ],
)
def test_bad_versions_lose_nothing_and_warn_once(rows, says, caplog):
    ranker = TemporalRanker(scorer="calendar")
    with caplog.at_level(logging.WARNING):
        assert kept("Dogs?", rows, ranker) == kept("Cats?", rows, ranker) == [0, 1, 2]
    assert caplog.text.count(says) == len(caplog.records) == 1


def test_two_versions_of_one_day_both_stay():
    assert kept(
        "Dogs?", [("a", "2020-01-01", "x"), ("b", "2021-01-01T09:00", "x"), ("c", "2021-01-01", "x")]
    ) == [1, 2]


def test_a_score_halves_with_each_half_life_and_no_date_is_the_median():
    dates = ["2026-08-18", None, "2026-09-07", NOW, "2027-01-01", "2026-08-28"]
    results = TemporalRanker(half_life=10).rank(
        "The fee?", ["A fee."] * 6, scores=[1] * 6, dates=dates, now=NOW
    )
    assert [(each.index, each.temporal) for each in results] == [
        (3, 1), (4, 1), (1, 0.5), (2, 0.5), (5, 0.25), (0, 0.125),
    ]  # fmt: skip
    assert all(sum(each.contributions.values()) == each.semantic * each.temporal for each in results)


def test_very_old_passages_are_still_ordered_by_age():
    dates = ["1900-01-01", "1950-01-01", NOW]
    results = TemporalRanker(half_life=1).rank("The fee?", ["A fee."] * 3, dates=dates, now=NOW)
    assert [each.index for each in results] == [2, 1, 0]


@pytest.mark.parametrize(("query", "dates"), [("The fee in 2019?", ["2019-01-01", NOW]), ("The fee?", None)])
def test_half_life_changes_nothing_where_a_time_is_asked_or_none_is_given(query, dates):
    plain, fading = (
        [(each.index, each.score) for each in ranker.rank(query, ["A fee."] * 2, dates=dates, now=NOW)]
        for ranker in (TemporalRanker(scorer="calendar"), TemporalRanker(scorer="calendar", half_life=30))
    )
    assert plain == fading


@pytest.mark.parametrize("value", [0, -1, math.nan, math.inf, "30", True])
def test_a_half_life_must_be_a_positive_number(value):
    with pytest.raises(ValueError, match="half_life must be a positive number"):
        TemporalRanker(half_life=value)


def test_half_life_and_prefer_current_exclude_each_other():
    with pytest.raises(ValueError, match="choose one"):
        TemporalRanker(half_life=30, prefer_current=True)
