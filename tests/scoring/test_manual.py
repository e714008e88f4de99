"""The tables of docs/ranking.md are true."""

import re
from pathlib import Path

import pytest

from temps_rag import TemporalRanker
from temps_rag.scoring.features import FEATURES, POOL
from temps_rag.scoring.formula import fitted

PAGE = (Path(__file__).parents[2] / "docs" / "ranking.md").read_text(encoding="utf-8")
NOW = "2026-09-17T18:00"


def rows(heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [line[2:-2].split(" | ") for line in re.findall(r"^\| .*", section, re.M)]


def dated(cell):
    day, text = re.fullmatch(r"(?:`(.+?)` )?(.*)", cell).groups()
    return day, text


@pytest.mark.parametrize("scorer", ["calendar", "combined"])
@pytest.mark.parametrize("row", rows("Kinds of question")[1:], ids=lambda row: row[0])
def test_each_kind(row, scorer):
    kind, question, first, second, says = row
    dates, passages = zip(dated(second), dated(first), strict=True)
    ranker = TemporalRanker(scorer=scorer, prefer_current="prefer_current" in kind)
    best = ranker.rank(question, passages, dates=dates, now=NOW)[0]
    assert best.index == 1
    assert best.reason.startswith(says)


def test_the_features_and_weights_are_those_that_ship():
    weights = [*fitted().passage.tolist(), *([each] for each in fitted().pool.tolist())]
    expected = [
        [f"`{feature.name}`", feature.says, feature.example, *(f"{value:.1f}" for value in values)]
        for feature, values in zip((*FEATURES, *POOL), weights, strict=True)
    ]
    assert [row for row in rows("Features") if row[0][0] == "`"] == expected
