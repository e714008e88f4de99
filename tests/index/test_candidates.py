"""Answers that plain similarity leaves far outside any pool."""

from datetime import date, timedelta

import numpy as np
import pytest

from temps_rag.index.candidates import DEPTH

AXIS = np.eye(8)[0]
CROWD = DEPTH + 500
START = date(2010, 1, 1)


def day(number):
    return str(START + timedelta(number))


@pytest.fixture
def crowded(index, around):
    """Each manager of old is less similar than thousands of passages about 2020."""
    texts = ["The mill was managed well in 2020."] * CROWD
    index.add(texts, around(np.linspace(0.81, 0.8, CROWD)), metadatas=[{"tenant": "a"}] * CROWD)
    index.add(
        [
            "Ilse managed the mill in 1996.",
            "Ruth managed the mill in 1980.",
            "Omar managed the mill in 1996.",
        ],
        around([0.79, 0.79, 0.78]),
        ids=["ilse", "ruth", "omar"],
        metadatas=[{"tenant": "a"}, {"tenant": "a"}, {"tenant": "b"}],
    )
    return index


@pytest.mark.parametrize(
    ("query", "leaders"),
    [
        ("Who managed the mill in 1980?", {"ruth"}),
        ("Who managed the mill before 1990?", {"ruth"}),
        ("Who managed the mill as of 1985?", {"ruth"}),
        ("Who was the earliest manager of the mill?", {"ruth"}),
        ("Who managed the mill in 1980 and in 1996?", {"ruth", "ilse"}),
    ],
)
def test_time_reaches_past_the_plain_pool(crowded, query, leaders):
    assert {hit.id for hit in crowded.search(query, AXIS, top_n=len(leaders))} == leaders


@pytest.mark.parametrize(
    "query", ["Who managed the mill in 1996?", "Who managed the mill?", "The latest manager?"]
)
def test_a_filter_holds_on_every_request_and_still_finds(crowded, query):
    hits = crowded.search(query, AXIS, where=lambda metadata: metadata["tenant"] == "b")
    assert [hit.id for hit in hits] == ["omar"]


@pytest.mark.parametrize("spread", [0, 0.02], ids=["identical", "near"])
@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("What did the latest backup report say?", day(2 * DEPTH - 1)),
        ("What did the earliest backup report say?", day(0)),
        (f"What did the backup report say as of {day(3000)}?", day(3000)),
        (f"What did the backup report say before {day(3000)}?", day(2999)),
        (f"What did the backup report say after {day(1000)}?", day(1001)),
        (f"What did the backup report say on {day(3500)}?", day(3500)),
    ],
)
def test_the_one_day_among_thousands_of_near_duplicates_is_a_candidate(index, around, spread, query, answer):
    count = 2 * DEPTH
    cosines = 0.8 + spread * np.random.default_rng(1).random(count)
    index.add(["Backup report: done."] * count, around(cosines), dates=[day(n) for n in range(count)])
    assert answer in [hit.date for hit in index.search(query, AXIS, top_n=30, now="2026-01-01")]


def test_a_moment_is_found_on_the_askers_day(index, around):
    index.add(["The disk alert fired."] * 300, around([0.81] * 300), dates=["2026-11-01"] * 300)
    index.add(["The memory alert fired."], around([0.8]), dates=["2026-12-25T01:00:00Z"])
    first, *_ = index.search("Which alert fired today?", AXIS, now="2026-12-24T20:00:00-08:00")
    assert first.text == "The memory alert fired."


def test_a_quoted_mail_is_found_by_the_day_that_it_speaks_of(index, around):
    texts = ["The mill pump was checked."] * CROWD
    index.add(texts, around(np.linspace(0.81, 0.8, CROWD)), dates=["2020-06-01"] * CROWD)
    reply = "Thanks.\n\nOn 4 March 2020 at 09:15, Otto wrote:\n> The mill pump failed a week ago."
    index.add([reply], around([0.79]), ids=["reply"], dates=["2020-09-20"])
    hits = index.search("What happened to the mill pump on 26 February 2020?", AXIS, now="2026-01-01")
    assert hits[0].id == "reply"
