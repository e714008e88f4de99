"""Model-labelled ranking cases in the eight languages with tables, and in a few with basic support."""

import json
from collections import Counter
from pathlib import Path

import pytest

from temps_rag import TemporalRanker

PATH = Path(__file__).parents[1] / "fixtures" / "ranking_languages.jsonl"
CASES = [json.loads(line) for line in PATH.read_text(encoding="utf-8").splitlines()]


@pytest.fixture(scope="module", params=["calendar", "combined"])
def ranker(request):
    return TemporalRanker(scorer=request.param)


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["name"])[1:-1])
def test_case(ranker, case):
    results = ranker.rank(case["query"], case["passages"], dates=case.get("dates"), now=case["now"])
    assert [result.index for result in results][: len(case["starts_with"])] == case["starts_with"]


def test_each_language_with_tables_has_thirty():
    counts = Counter(case["name"].split(":")[0] for case in CASES)
    assert min(counts[code] for code in ("es", "de", "fr", "pt", "it", "nl", "zh", "ja")) >= 30
