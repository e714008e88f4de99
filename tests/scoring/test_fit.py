"""`fit`, `strict`, `during` and `contexts`: what a caller can rely on beyond the order."""

import logging

import numpy as np
import pytest

from temps_rag import TemporalRanker
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Interval, read_date

NOW = "2026-09-17"


def rank(query, passages, *, scorer="calendar", strict=False, **given):
    return TemporalRanker(scorer=scorer, strict=strict).rank(query, passages, now=NOW, **given)


def fits(*arguments, **given):
    return [each.fit for each in sorted(rank(*arguments, **given), key=lambda each: each.index)]


def order(results):
    return [each.index for each in results]


@pytest.mark.parametrize("scorer", ["calendar", "combined", "temps"])
@pytest.mark.parametrize(
    ("passage", "date", "fit"),
    [
        ("The mill flooded on 3 May 2012.", None, "match"),
        ("Bo ran the mill from 2010 to 2015.", None, "match"),
        ("Bo became manager of the mill in 2005.", None, "match"),
        ("Bo has run the mill since 2005.", None, "match"),
        ("The mill's fee is five coins.", "2009-03-01", "match"),
        ("The mill's fee.", ("2009-03-01", None), "match"),
        ("The mill flooded in 2013.", None, "near"),
        ("The mill flooded.", "2011-06-01", "near"),
        ("The mill flooded.", "2009-03-01", "clash"),
        ("The mill opened in 2005.", None, "clash"),
        ("Bo ran the mill from 2001 to 2005.", None, "clash"),
        ("The mill has been idle since last week.", "2002-04-09", "clash"),
        ("The mill's fee is five coins.", "2019-03-01", "clash"),
        ("The mill grinds corn.", None, "undated"),
    ],
)
def test_fit(passage, date, fit, scorer):
    assert fits("What of the mill in 2012?", [passage], dates=[date], scorer=scorer) == [fit]


def test_a_state_that_was_replaced_is_no_match():
    passages = [
        f"{name} became manager of the mill in {year}." for name, year in [("Al", 1990), ("Bo", 2005)]
    ]
    assert fits("Who was manager of the mill in 2012?", passages) == ["clash", "match"]


def test_the_matched_days_come_with_it():
    (found,) = rank("Who ran it in 2012?", ["Founded in 1900. Bo ran it from 2010 to March 2015."])
    assert (found.first_day, found.last_day) == (np.datetime64("2010-01-01"), np.datetime64("2015-03-31"))
    (found,) = rank("Who ran it in 2012?", ["Bo has run it since 2010."])
    assert (found.first_day, found.last_day) == (np.datetime64("2010-01-01"), None)


@pytest.mark.parametrize("query", ["Who ran the mill?", "Has the mill flooded recently?"])
def test_nothing_clashes_where_no_time_is_surely_asked(query):
    results = rank(query, ["The mill flooded in 1990.", "The mill flooded in 2020."], strict=True)
    assert [each.fit for each in results] == [None, None]


def test_strict_leaves_out_clashes_alone_and_then_cuts():
    passages = ["It flooded in 1990.", "It floods often.", "It flooded in 2013.", "It flooded in 2012."]
    assert sorted(order(rank("Did it flood in 2012?", passages, strict=True))) == [1, 2, 3]
    assert len(rank("Did it flood in 2012?", passages, strict=True, top_n=3)) == 3
    assert rank("Did it flood in 1950?", passages[::2], strict=True) == []


@pytest.mark.parametrize("scorer", ["calendar", "combined", "temps"])
@pytest.mark.parametrize(
    ("during", "best"),
    [(("2019-01-01", "2019-12-31"), 1), ((2019, 2019), 1), (("2022", None), 2), ((None, "2015-12"), 3)],
)
def test_a_window_overrides_the_question(during, best, scorer):
    passages = [f"The fee changed in {year}." for year in (2017, 2019, 2023, 2014)]
    found = rank("What was the fee in 2017?", passages, during=during, scorer=scorer)
    assert (found[0].index, found[0].fit) == (best, "match")


def test_a_window_keeps_the_question_s_wish_for_the_latest():
    dates = ["2019-02-01", "2023-01-01", "2019-11-01"]
    assert rank("The latest audit", ["An audit."] * 3, dates=dates, during=(2019, 2019))[0].index == 2


@pytest.mark.parametrize(
    ("given", "error", "cause"),
    [
        ({"during": ("2020", "2019")}, ValueError, "reversed"),
        ({"during": ("soon", None)}, ValueError, "start of during, 'soon'"),
        ({"during": "2020"}, TypeError, "pair"),
        ({"contexts": ["a", "b"]}, ValueError, "contexts has length 2"),
        ({"contexts": [7]}, TypeError, r"contexts\[0\]"),
    ],
)
def test_bad_windows_and_contexts(given, error, cause):
    with pytest.raises(error, match=cause):
        rank("The fee?", ["The fee."], **given)


def test_a_context_gives_both_time_and_subject():
    contexts = ["Norvik\n2019-03-04", "Halden\n2021-03-04", "Norvik\n2021-03-04"]
    assert rank("What did Norvik ship in 2021?", ["We ship a pump."] * 3, contexts=contexts)[0].index == 2


def test_each_document_has_its_own_fiscal_year():
    ranker = TemporalRanker(scorer="calendar")
    rows = [("2023-05-15", 10), ("2023-02-15", 1), ("2023-02-15", 10), ("2023-05-15", 1)]
    candidates = [Candidate("Sales rose.", day, fiscal_start=month) for day, month in rows]
    results = ranker.rank(ranker.parse("Sales in Q2 FY23?", now=NOW), candidates)
    assert (
        sorted(each.index for each in results if each.fit == "match") == sorted(order(results)[:2]) == [2, 3]
    )


def test_the_reported_period_outranks_the_day_of_the_report():
    ranker = TemporalRanker(scorer="calendar")
    calls = [("2024-08-02", "2024-Q2"), ("2024-11-01", "2024-Q3")]
    candidates = [Candidate("Sales rose.", day, reported=read_date(period)) for day, period in calls]
    assert ranker.rank(ranker.parse("Sales in Q3 2024?", now=NOW), candidates)[0].index == 1


@pytest.mark.parametrize("alpha", [0.8, 1])
@pytest.mark.parametrize(("query", "best"), [("Pump faults last week", 0), ("What happened last week?", 1)])
def test_padding_outranks_a_hit_only_where_a_time_alone_is_asked(query, best, alpha):
    ranker = TemporalRanker(scorer="calendar", alpha=alpha)
    candidates = [
        Candidate("A pump fault.", "2020-01-01"),
        Candidate("Pump faults.", "2026-09-09", padding=True),
    ]
    assert ranker.rank(ranker.parse(query, now=NOW), candidates)[0].index == best


def test_a_chunk_has_the_dates_of_both_its_sections():
    ranker, days = TemporalRanker(scorer="calendar"), [read_date(day) for day in ("2020-01-01", "2021-06-01")]
    (found,) = ranker.rank(
        ranker.parse("Fixes in 2021", now=NOW), [Candidate("Fixes.", sections=tuple(days))]
    )
    assert Interval(*(int(day.astype(int)) for day in (found.first_day, found.last_day))) == days[1]


@pytest.mark.parametrize(("dates", "warnings"), [(None, 1), (["2020-01-01"] * 2, 0)])
def test_one_warning_where_pools_have_no_times(dates, warnings, caplog):
    ranker = TemporalRanker(scorer="calendar")
    with caplog.at_level(logging.WARNING):
        for _ in range(8):
            ranker.rank("What failed in 2020?", ["The pump failed.", "The fan failed."], dates=dates)
    assert caplog.text.count("TemporalStamper") == warnings


@pytest.mark.parametrize(
    ("query", "says"),
    [
        ("Audits in 2020 but not in 2020", "contradicts"),
        ("audit after:2025-13-45", "no date that can be read"),
        ("Audits as of v9.9", "no passage dates version 9.9"),
        ("Audits this morning", "no passage has a clock time"),
        ("Audits in " + " and ".join(map(str, range(2001, 2015))), "only the first 12 of 14"),
    ],
)
def test_what_cannot_be_understood_is_said(query, says):
    results = rank(query, ["An audit.", "An audit."], dates=["2020-05-01", NOW])
    assert len(results) == 2
    assert all(says in each.reason for each in results)


@pytest.mark.parametrize("scores", [None, [0.9, 0.89, 0.88, 0.87, 0.86, 0.85, 0.84, 0.83]])
def test_a_change_over_time_is_spread_over_the_period(scores):
    dates = [*(f"2026-03-0{day}" for day in range(1, 6)), "2023-01-01", "2021-01-01", "2012-01-01"]
    results = rank("How has the fee changed since 2019?", ["The fee is set."] * 8, dates=dates, scores=scores)
    assert {5, 6} <= set(order(results)[:5])
    assert order(results)[-1] == 7


@pytest.mark.parametrize(
    ("scores", "expected"),
    [(None, [0, 2, 1]), ([0.9, 0.9, 0.9], [2, 1, 0]), ([0.9, 0.89, 0.3], [0, 1, 2])],
)
def test_across_languages_time_decides_only_among_near_ties(scores, expected):
    rows = ("Osei", 1970), ("Berg", 1980), ("Lund", 1996)
    passages = [f"The mill was run by the {name} family in {year}." for name, year in rows]
    assert (
        order(rank("¿Quién dirigía el molino en 1996?", passages, scores=scores, scorer="combined"))
        == expected
    )


def test_keywords_are_in_the_language_of_the_pool():
    passages = ["La facture de gaz est de 70 euros.", "La facture de gaz est de 120 euros."]
    assert order(rank("facture gaz mars", passages, dates=["2026-05-15", "2026-03-15"])) == [1, 0]
