"""The tables of docs/ranking.md are true."""

import re
from pathlib import Path

import pytest

from temps_rag import TemporalRanker
from temps_rag.scoring.features import FEATURES, NAMES, POOL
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
@pytest.mark.parametrize("row", rows("Kinds of question")[1:], ids=lambda row: row[1])
def test_each_kind(row, scorer):
    kind, _, question, first, second = row
    dates, passages = zip(*map(dated, f"{second} / {first}".split(" / ")), strict=True)
    ranker = TemporalRanker(scorer=scorer)
    assert f"`{ranker.parse(question, now=NOW).kind}`" == kind
    best, *rest = ranker.rank(question, passages, dates=dates, now=NOW)
    wanted = len(first.split(" / "))
    assert sorted(each.index for each in [best, *rest][:wanted]) == list(range(len(passages)))[-wanted:]
    assert set(NAMES) <= set(best.contributions) <= {*NAMES, "record_first", "each_period"}


def test_the_features_and_weights_are_those_that_ship():
    weights = ([*each.passage.tolist(), *([value] for value in each.pool.tolist())] for each in fitted())
    expected = [
        [f"`{feature.name}`", feature.says, *(", ".join(f"{value:.1f}" for value in each) for each in both)]
        for feature, *both in zip((*FEATURES, *POOL), *weights, strict=True)
    ]
    assert [row for row in rows("Features") if row[0][0] == "`"] == expected
