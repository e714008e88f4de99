"""Places in order, and times that are counted from events."""

import json
from pathlib import Path

import pytest

from temps_rag import TemporalRanker

NOW = "2026-09-17T18:00"
# Model-labelled.
CASES = (Path(__file__).parents[1] / "fixtures" / "order_and_events.jsonl").read_text(encoding="utf-8")
KNOWN_MISSES = {
    "the following day": "An event in an earlier clause is not read.",
}


def parse(question):
    return TemporalRanker(scorer="calendar").parse(question, now=NOW)


def rank(question, *pool):
    dates, passages = zip(*(entry.split(" ", 1) for entry in pool), strict=True)
    return TemporalRanker(scorer="calendar").rank(question, passages, dates=dates, now=NOW)


def as_param(case):
    reason = KNOWN_MISSES.get(case["name"])
    marks = [pytest.mark.xfail(reason=reason, strict=True)] if reason else []
    return pytest.param(case, id=case["name"], marks=marks)


@pytest.mark.parametrize("case", [as_param(json.loads(line)) for line in CASES.splitlines()])
def test_case(case):
    ranker = TemporalRanker(scorer="calendar")
    results = ranker.rank(case["query"], case["passages"], dates=case["dates"], now=case["now"])
    wanted = case.get("starts_with") or case["starts_in_any_order"]
    assert {result.index for result in results[: len(wanted)]} == set(wanted)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("What did the audit before the last one find?", "nth"),
        ("What shipped two releases back?", "nth"),
        ("When did the pump fail for the second time?", "nth"),
        ("Summarise our last 3 calls", "last_n"),
        ("Who kicked off the debate?", "earliest"),
        ("Between the flood and the reopening, what did we repair?", "between_events"),
        ("What did I eat while I was in Rome?", "during_event"),
        ("What did I eat the night before the race?", "event_offset"),
        ("Did the leak come back after the repair?", "event"),
        ("Who joined first, Ana or Tom?", "sequence"),
        ("What rate is in effect today?", "current"),
        ("What is the second law of thermodynamics?", None),
        ("What is the Second Amendment?", None),
        ("How do I sell a second-hand bike?", None),
        ("What is the difference between the red and the blue plan?", None),
        ("What was the trade between the Greeks and the Romans based on?", None),
        ("Who won the World Cup final?", None),
        ("Do I need prior approval?", None),
        ("How do I go to the previous page?", None),
        ("Show the last four digits of the card", None),
        ("What should I drink during a fever?", None),
        ("Can I cancel within 30 days of purchase?", None),
        ("Is a trashed item recoverable after 25 days?", None),
        ("After two weeks, is the account closed?", None),
        ("Does the session expire after 30 minutes of inactivity?", None),
        ("What happened after the three day strike?", "event"),
    ],
)
def test_wordings(question, kind):
    assert parse(question).kind == kind


@pytest.mark.parametrize("question", ["What is the latest fee?", "What was the first fee?"])
def test_only_one_passage_is_called_the_newest_or_the_oldest(question):
    pool = ["2026-05-01 The fee is 30.", "2026-05-01 The fee is 31.", "2026-08-01 Lunch.", "2020-01-01 Tea."]
    reasons = [each.reason for each in rank(question, *pool)]
    assert sum(reason.endswith(("is the newest", "is the oldest")) for reason in reasons) == 1


def test_chunks_of_one_document_count_as_one_place():
    pool = ["2026-09-10 The review agreed on a tester.", "2026-09-10 The review agreed on a budget."]
    pool += ["2026-02-12 The review agreed on a logo.", "2026-08-13 The review agreed on a deadline."]
    assert rank("What was agreed at the second-to-last review?", *pool)[0].index == 3


def test_a_place_that_the_pool_does_not_reach_keeps_the_order_and_says_so():
    results = rank("What did the third audit find?", "2026-01-01 The audit passed.", "2020-01-01 An audit.")
    assert [each.index for each in results] == [0, 1]
    assert "the passages date fewer than 3 of them" in results[0].reason


def test_the_last_of_several_occasions_is_the_event():
    pool = ["2025-02-01 The pump leaked.", "2025-01-10 Repair done.", "2026-03-10 Repair done."]
    assert (
        rank("Has the pump leaked again since the last repair?", *pool, "2026-06-01 The pump leaked.")[
            0
        ].index
        == 3
    )


def test_an_event_that_lasts_has_its_own_days():
    pool = ["2026-04-20 I bought a hat.", "2026-03-01 The Lisbon trip is from 3 May 2026 to 10 May 2026."]
    assert rank("What did I buy during the Lisbon trip?", *pool, "2026-05-06 I bought tiles.")[0].index == 2


def test_both_events_stay_in_the_topic_and_neither_clashes():
    question = "Did we order the kiln before we painted the studio?"
    assert {"kiln", "studio"} <= set(parse(question).words)
    results = rank(
        question, "2026-03-11 Lunch.", "2026-05-20 We painted the studio.", "2026-06-14 We ordered the kiln."
    )
    assert {each.index for each in results[:2]} == {1, 2}
    assert {each.fit for each in results} == {"match"}


def test_a_plan_is_not_the_latest_unless_news_is_asked_for():
    pool = ["2026-08-10 The audit will be on 5 November.", "2026-03-03 The audit was done."]
    assert rank("What did the last audit find?", *pool)[0].index == 1
    assert rank("What is the latest on the audit?", *pool[::-1])[0].index == 1


def test_a_time_that_was_promised_is_topic_and_no_limit():
    question = "When did the council first promise to freeze rents through 2030?"
    assert (parse(question).windows, parse(question).words[-1]) == ([], "2030")
    promise = "The council promises to freeze rents"
    pool = [
        f"2025-04-25 {promise} through 2030.",
        f"2013-08-12 {promise}.",
        f"2024-01-25 {promise} through 2030.",
    ]
    assert rank(question, *pool)[0].index == 2


def test_again_since_a_month_leaves_that_month_out():
    assert [str(first) for first, _ in parse("Has it flooded again since March?").windows] == ["2026-04-01"]


@pytest.mark.parametrize(
    "question",
    ["What changed in the policy?", "What changed in March?", "What did the previous version say?"],
)
def test_change_and_order_span_versions(question):
    assert parse(question).spans_versions


def test_a_reason_says_what_dates_the_event():
    results = rank(
        "What did I cook after the marathon?", "2026-04-26 I ran the marathon.", "2026-04-27 I cooked."
    )
    assert "('after the marathon'), dated by its date, 2026-04-26; " in results[0].reason
