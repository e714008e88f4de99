"""The scoring rule of eval/score_times.py, and the grammar's floors under it."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

script = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "eval" / "score_times.py")))


@pytest.mark.parametrize(
    ("text", "vague", "right"),
    [
        ("May 1990", False, 1),
        ("from May 1990 to June 1991", False, 1),
        ("before May 1990", False, 1),
        ("early May 1990", True, 1),
        ("early May 1990", False, 0),
        ("June 1990", True, 0),
        ("from 1980 to 1995", False, 0),
    ],
)
def test_what_counts_as_right(text, vague, right):
    label = {"span": [0, len(text)], "start": "1990-05-01", "end": "1990-05-31", "vague": vague}
    assert script.score_labels([{"text": text, "anchor": None, "times": [label], "other": []}]).right == right


def test_what_counts_as_false():
    score = script.score_labels(
        [{"text": "in 1990, in 1995", "anchor": None, "times": [], "other": [[3, 7]]}]
    )
    assert (score.spans, score.false) == (2, 1)


@pytest.mark.parametrize(("name", "floor"), [("wikiwars", 0.92), ("recognizers", 0.90)])
def test_labelled_text(shared_data, name, floor):
    score = script.score_labels(script.read_rows(shared_data / "times" / f"{name}.jsonl"))
    assert score.right / score.labels >= floor
    assert score.false / score.spans <= 0.03


def test_date_arithmetic(shared_data):
    score = script.score_arithmetic(script.read_rows(shared_data / "tempreason" / "l1.jsonl"))
    assert score.right / score.labels >= 0.99
