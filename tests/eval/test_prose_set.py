"""`eval/prose_set.py`: the scoring of the model-labelled questions, and their pools."""

from collections import Counter
from datetime import date

import prose_set
import pytest

from temps_rag.eval.pools import LabelledPool
from temps_rag.scoring.candidate import Candidate


def case(text, kind, gold, half="report"):
    candidates = [Candidate(f"The budget passed in {year}.") for year in (2001, 2011, 2021)]
    tags = {"kind": kind, "half": half, "unusual": False, "retrieved": True}
    return LabelledPool(text, "2024-01-01", candidates, [1.0] * 3, gold, tags=tags)


def test_two_periods_need_both_answers():
    both, either = case("", "two_periods", [0, 2]), case("", "during", [0, 2])
    assert [prose_set.score(both, order) for order in ([2, 0, 1], [0, 1, 2])] == [1, 1 / 2]
    assert prose_set.score(either, [0, 1, 2]) == 1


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
    assert Counter(each.tags["kind"] for each in cases)["none"] >= len(cases) / 3
    assert all(
        each.gold and max(c.date for c in each.candidates) <= date.fromisoformat(each.now[:10])
        for each in cases
    )
