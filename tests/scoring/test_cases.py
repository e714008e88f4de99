"""Model-labelled ranking cases, each its own test. They shaped the rules, so they measure nothing."""

import json
from collections import Counter
from pathlib import Path

import pytest

from temps_rag import TemporalRanker

FIXTURES = Path(__file__).parents[1] / "fixtures"
ENGLISH = ["ranking", "ranking_more", "kinds", "kinds_more", "topic", "records"]
OTHERS = ["ranking_languages", "kinds_in_other_languages"]
UNREAD = "The wording is not read."
UNRELATED = "The reader finds the answer unrelated to the question."
NO_READER = "Only a reader finds an answer in other words."
MISSES = {
    "combined": {
        "Which MOT is nearest from today?": UNREAD,
        "Who called at half past five?": UNREAD,
        "When did the first complaint about noise come in?": "A later passage says 'the first complaint'.",
        "Where did the team hold its retreat last summer?": UNRELATED,
        "What did the vet say about the dog in May 2026?": UNRELATED,
        "What was the headcount in FY2019?": UNRELATED,
        "What database are we using at present?": UNRELATED,
        "Which editor do I use now?": UNRELATED,
        "Who supplies our flour currently?": UNRELATED,
        "Where is the office now?": UNRELATED,
    },
    "calendar": {
        "Which editor does Tomas use currently?": NO_READER,
        "What car do I drive at the moment?": NO_READER,
        "Who is our accountant now?": NO_READER,
    },
}


def read(name):
    return [
        json.loads(line) for line in (FIXTURES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    ]


def cases(scorer, names):
    for name in names:
        for case in read(name):
            miss = MISSES[scorer].get(case["query"]) if name != "topic" else None
            marks = [pytest.mark.xfail(reason=miss, strict=True)] if miss else []
            yield pytest.param(scorer, case, marks=marks, id=f"{scorer}-{name}-{ascii(case['name'])[1:-1]}")


@pytest.mark.parametrize(
    ("scorer", "case"),
    [
        *cases("combined", ENGLISH + OTHERS),
        *cases("calendar", ["ranking", "kinds", "topic", "records", *OTHERS]),
    ],
)
def test_case(scorer, case):
    ranker = TemporalRanker(scorer=scorer, **case.get("options", {}))
    given = {key: case.get(key) for key in ("scores", "dates", "now", "contexts")}
    results = ranker.rank(case["query"], case["passages"], **given)
    found = [result.index for result in results]
    starts, some, ends = (case.get(key, []) for key in ("starts_with", "starts_in_any_order", "ends_with"))
    assert found[: len(starts)] == starts
    assert sorted(found[: len(some)]) == sorted(some)
    assert found[len(found) - len(ends) :] == ends
    totals = [round(sum(result.contributions.values()), 9) for result in results]
    assert totals == sorted(totals, reverse=True)
    assert sum(result.reason.endswith("is the newest") for result in results) <= 1
    assert not any("may still hold" in result.reason for result in results if result.fit == "clash")


def test_each_language_with_tables_has_thirty():
    counts = Counter(case["name"].split(":")[0] for case in read("ranking_languages"))
    assert min(counts[code] for code in ("es", "de", "fr", "pt", "it", "nl", "zh", "ja")) >= 30
