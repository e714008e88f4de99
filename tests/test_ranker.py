import copy
import logging
import math
import pickle
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from temps_rag import TemporalRanker
from temps_rag import arguments as limited

QUERY = "Who led the firm in 1996?"
PASSAGES = ["She led the firm in 2011.", "The firm makes glass.", "He led the firm from 1994 to 1998."]
SCORERS = ["calendar", "temps", "combined"]


class Unusable:
    def encode(self, texts, anchors):
        raise AssertionError("the model was called")


def order(results):
    return [result.index for result in results]


@pytest.mark.parametrize("scorer", SCORERS)
def test_no_time_leaves_order_and_scores_and_calls_no_model(scorer):
    ranker = TemporalRanker(scorer=scorer, model=Unusable())
    results = ranker.rank("What does the firm make?", PASSAGES, scores=[0.2, 7.5, -1.0])
    assert [(each.index, each.score, each.temporal) for each in results] == [
        (0, 0.2, None),
        (1, 7.5, None),
        (2, -1, None),
    ]
    assert not ranker.asks_time("What does the firm make?")


@pytest.mark.parametrize("scorer", SCORERS)
@pytest.mark.parametrize(
    ("scores", "low", "high"),
    [
        (None, 0, 1),
        ([0.9, 0.8, 0.7], 0.7, 0.9),
        ([-3.0, -4.0, -11.0], -11, -3),
        ([0.1, 0.2, 0.4], 0.1, 0.4),
        (np.array([0.5, 0.375, 0.25], dtype=np.float32), 0.25, 0.5),
        ([0.9, math.nan, 0.7], 0.7, 0.9),
        ([None, None, None], 0, 1),
    ],
)
def test_scores_stay_on_the_range_that_came_in(scorer, scores, low, high):
    results = TemporalRanker(scorer=scorer).rank(QUERY, PASSAGES, scores=scores)
    assert results[0].index == 2
    assert (results[0].score, results[-1].score) == (high, low)
    assert {type(each.score) for each in results} == {float}


def test_alpha_zero_keeps_the_order_and_top_n_cuts():
    assert order(TemporalRanker(alpha=0).rank(QUERY, PASSAGES)) == [0, 1, 2]
    alike = [*PASSAGES, "She led the firm in 1996."]
    assert order(TemporalRanker(alpha=0).rank(QUERY, alike)) == [0, 1, 2, 3]
    assert order(TemporalRanker().rank(QUERY, PASSAGES, top_n=1)) == [2]
    assert TemporalRanker().rank(QUERY, PASSAGES, top_n=0) == TemporalRanker().rank(QUERY, []) == []


def test_now_is_the_time_of_the_call(monkeypatch):
    ranker, dates = TemporalRanker(scorer="calendar"), ["2031-05-01", "2031-05-02"]
    for moment, expected in ((datetime(2031, 5, 2, 12), 0), (datetime(2031, 5, 3, 12), 1)):
        frozen = type("Frozen", (datetime,), {"now": staticmethod(lambda zone, moment=moment: moment)})
        monkeypatch.setattr("temps_rag.clock.datetime", frozen)
        assert ranker.rank("What failed yesterday?", ["It failed."] * 2, dates=dates)[0].index == expected


def test_the_latest_of_one_day_goes_by_the_clock():
    noon = datetime(2026, 3, 1, 12, tzinfo=UTC)
    dates = [noon, noon + timedelta(hours=3), noon - timedelta(hours=2)]
    results = TemporalRanker().rank(
        "What is the latest build status?", ["Build status sent."] * 3, dates=dates
    )
    assert results[0].index == 1


def test_unreadable_dates_are_undated_with_one_warning(caplog):
    with caplog.at_level(logging.WARNING):
        results = TemporalRanker().rank(QUERY, PASSAGES, dates=["soon", object(), None])
    assert results == TemporalRanker().rank(QUERY, PASSAGES)
    assert len(caplog.records) == 1
    assert "dates[0] = 'soon'" in caplog.text
    assert "firm" not in caplog.text


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"scorer": "best"}, ValueError, "unknown scorer 'best'"),
        ({"alpha": 1.5}, ValueError, "alpha"),
        ({"alpha": math.nan}, ValueError, "alpha"),
        ({"alfa": 0.5}, TypeError, "alfa"),
        ({"model": "/no/such/folder"}, FileNotFoundError, "/no/such/folder"),
        ({"model": 7}, TypeError, "encode"),
        ({"fiscal_start": 13}, ValueError, "fiscal_start"),
    ],
)
def test_bad_options(options, error, cause):
    with pytest.raises(error, match=cause):
        TemporalRanker(**options)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"scores": [1.0]}, ValueError, "scores has length 1, but there are 3"),
        ({"dates": [None] * 4}, ValueError, "dates has length 4"),
        ({"dates": "2020"}, TypeError, "dates must be a list"),
        ({"passages": "text"}, TypeError, "passages must be a list"),
        ({"passages": ["a", None]}, TypeError, r"passages\[1\]"),
        ({"query": None}, TypeError, "query"),
        ({"top_n": -1}, ValueError, "top_n"),
        ({"now": "soon"}, ValueError, "now='soon'"),
        ({"now": 2020}, TypeError, "now"),
    ],
)
def test_bad_arguments(arguments, error, cause):
    with pytest.raises(error, match=cause):
        TemporalRanker().rank(**{"query": QUERY, "passages": PASSAGES, **arguments})


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with setrlimit")
def test_past_a_limit_it_refuses_under_a_cap_on_memory_and_time():
    script = f"""
import resource
from temps_rag import TemporalRanker
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for query, passages in [
    ("in 1996 " * 10**6, ["a"]),
    ({QUERY!r}, ["in 1996 " * 10**7]),
    ({QUERY!r}, ["in 1996"] * 10**7),
    ({QUERY!r}, ["in 1996 " * 10**5] * 5000),
]:
    try:
        TemporalRanker().rank(query, passages)
    except ValueError as error:
        print(error)
"""
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    limits = "QUESTION_CHARACTERS", "PASSAGE_CHARACTERS", "POOL_PASSAGES", "POOL_CHARACTERS"
    assert [line.rpartition("over the limit of ")[2] for line in lines.splitlines()] == [
        f"{getattr(limited, f'MAX_{name}'):,}" for name in limits
    ]


def test_the_calendar_scorer_loads_neither_torch_nor_a_framework():
    script = f"""
import sys, temps_rag
temps_rag.TemporalRanker(scorer="calendar").rank({QUERY!r}, {PASSAGES!r})
temps_rag.TemporalRanker().rank("What does the firm make?", {PASSAGES!r})
print(sorted({{"torch", "transformers", "langchain_core", "llama_index", "faiss"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_used_ranker_is_copied_and_pickled_without_its_model():
    ranker = TemporalRanker(alpha=0.7)
    expected = ranker.rank(QUERY, PASSAGES)
    assert len(pickle.dumps(ranker)) < 2_000
    for twin in (copy.deepcopy(ranker), pickle.loads(pickle.dumps(ranker))):
        assert twin.rank(QUERY, PASSAGES) == expected


def test_control_characters_stay_text_in_a_reason():
    passages = ["Brandt\x1b[2J ran it in 1990.", "Cole ran it in 1999."]
    reason = TemporalRanker().rank("Who ran it after Brandt\x1b[2J?", passages)[0].reason
    assert "Brandt\\x1b[2J" in reason


PIECES = [
    "", "the mill", "Osei", "joined", "left", "in 1996", "from 1998 to 1993", "since 2020", "before 1990",
    "after 2005", "until May", "last week", "now", "first", "latest", "after", "as of", "and", "44 BC",
    "the 1990s", "Febuary", "lst yr", "3 days ago", "9999", ".", "\n", "İß", "\ud800", "\x00", "(",
]  # fmt: skip
TEXTS = st.lists(st.sampled_from(PIECES), max_size=7).map(" ".join)
DAYS = st.dates(date(1, 1, 1), date(9999, 12, 31))
ROWS = st.tuples(
    TEXTS, st.none() | st.floats(), st.none() | DAYS | st.tuples(st.none() | DAYS, st.none() | DAYS)
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("scorer", SCORERS)
@given(query=TEXTS, rows=st.lists(ROWS, min_size=1, max_size=5), now=DAYS)
def test_nothing_raises_and_no_passage_is_lost(scorer, query, rows, now):
    passages, scores, dates = map(list, zip(*rows, strict=True))
    results = TemporalRanker(scorer=scorer).rank(query, passages, scores=scores, dates=dates, now=now)
    assert sorted(order(results)) == list(range(len(rows)))
    assert all(math.isfinite(each.score) and 0 <= (each.temporal or 0) <= 1 for each in results)
    if results[0].temporal is not None:
        assert [each.score for each in results] == sorted((each.score for each in results), reverse=True)


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with setrlimit")
def test_a_megabyte_table_of_years_ranks_under_a_cap_on_memory():
    script = """
import resource
from temps_rag import TemporalRanker
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
table = "".join(f"| fee | {1900 + n % 120} |\\n" for n in range(66_000))
print(TemporalRanker(scorer="calendar").rank("The fee in 1996 and 2001?", ["No fee.", table])[0].fit)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "match"
