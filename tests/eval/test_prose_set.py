"""`eval/prose_set.py`: the scoring of the model-labelled questions, and their pools."""

import runpy
from collections import Counter
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest

prose_set = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "eval" / "prose_set.py")))


def case(text, kind, gold, half="report"):
    return prose_set.Case(
        text=text,
        now="2024-01-01",
        kind=kind,
        half=half,
        unusual=False,
        passages=[f"The budget passed in {year}." for year in (2001, 2011, 2021)],
        dates=[None] * 3,
        scores=[1.0] * 3,
        gold=gold,
        retrieved=True,
    )


def test_two_periods_need_both_answers():
    both, either = case("", "two_periods", [0, 2]), case("", "during", [0, 2])
    assert [both.reciprocal_rank(order) for order in ([2, 0, 1], [0, 1, 2])] == [1, 1 / 2]
    assert either.reciprocal_rank([0, 1, 2]) == 1


def test_the_halves_are_reported_apart_and_by_kind():
    cases = [
        case("Which budget passed in 2021?", "during", [2]),
        case("Which budget passed?", "none", [1]),
        case("Which budget passed in 2011?", "during", [1], half="tune"),
    ]
    report, tune, module = prose_set.tables(cases, ["calendar", "combined"])
    rows = {row["kind"]: (row["questions"], row["BM25"], row["calendar"]) for row in report.rows}
    assert rows.pop("all") == pytest.approx((2, 5 / 12, 3 / 4))
    assert rows == {"during": (1, 1 / 3, 1), "none": (1, 1 / 2, 1 / 2), "all with a time": (1, 1 / 3, 1)}
    assert (tune.title, tune.rows[0]["BM25"]) == ("MRR on the tune half", 1 / 2)
    assert [(row["half"], row["queries"]) for row in module.rows] == [("report", 2), ("tune", 1)]


def test_every_question_has_its_answer_in_a_pool_from_its_past(shared_data):
    cases = prose_set.load(shared_data / "prose")
    assert len(cases) >= 200
    assert Counter(each.kind for each in cases)["none"] >= len(cases) / 3
    assert all(each.gold and max(each.dates) <= date.fromisoformat(each.now[:10]) for each in cases)
