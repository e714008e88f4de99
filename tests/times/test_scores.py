"""The scoring rule of eval/score_times.py, and the grammar's floors under it."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from temps_rag import find_times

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


@pytest.mark.parametrize("language", ["es", "de", "fr", "pt", "it", "nl", "zh", "ja"])
def test_labelled_text_in_other_languages(shared_data, language):
    rows = script.read_rows(shared_data / "times" / "recognizers_languages.jsonl")
    score = script.score_labels([row for row in rows if row["language"] == language], language)
    assert score.right / score.labels >= (0.84 if language == "fr" else 0.85)
    assert score.false / score.spans <= 0.03


def test_date_arithmetic(shared_data):
    score = script.score_arithmetic(script.read_rows(shared_data / "tempreason" / "l1.jsonl"))
    assert score.right / score.labels >= 0.99


def marked_sentences(parse_days):
    """Each sentence of sentences.txt, with its anchor and its labels that have both ends."""
    for line in Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("@"):
            anchor = line.split()[-1]
        elif not line.startswith("#"):
            text, times, other = "", [], []
            for plain, words, vague, days in re.findall(r"([^[]*)(?:\[(.*?)\|(~?)(.*?)\])?", line):
                text += plain + words
                span, ends = [len(text) - len(words), len(text)], days.split("..")
                if all(ends):
                    start, end = parse_days("/".join([ends[0], ends[-1]]))
                    times.append({"span": span, "start": start, "end": end, "vague": bool(vague)})
                elif words:
                    other.append(span)
            yield {"text": text, "anchor": anchor, "times": times, "other": other}


def test_short_sentences(parse_days):
    rows = list(marked_sentences(parse_days))
    score = script.score_labels(rows)
    assert score.labels > 200
    assert score.right / score.labels >= 0.94
    timeless = [row for row in rows if not row["times"] and not row["other"]]
    assert sum(bool(find_times(row["text"], row["anchor"])) for row in timeless) <= len(timeless) / 15
