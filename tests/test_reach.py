"""The planner, against a store that gives an order and nothing else."""

from dataclasses import replace
from datetime import date
from random import Random

import pytest

from temps_rag.intents import TimeSearch
from temps_rag.ranker import TemporalRanker
from temps_rag.reach import MOST_REQUESTS, PassageDays, Reach
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Interval, day_number

NOW = date(2026, 1, 1)
TODAY = day_number(NOW)
SIZE = 50
PAST, ALWAYS, AHEAD = Interval(None, TODAY), Interval(None, None), Interval(TODAY, None)
RANKER = TemporalRanker(scorer="calendar")


def gather(store, topic, *searches, **options):
    """The pool's (text, day) pairs and the windows that were asked for. `store` is in order of similarity."""

    def request(window, size=SIZE):
        first, last = window
        return [
            (text, day)
            for text, day in store
            if (first is None or day >= first) and (last is None or day <= last)
        ][:size]

    question = RANKER.parse(f"{topic} in 2020", now=NOW)
    reach = Reach(
        replace(question, intent=replace(question.intent, searches=searches)),
        request(ALWAYS),
        size=SIZE,
        conventions=RANKER.conventions,
        read=lambda items: [Candidate(text, Interval(day, day)) for text, day in items],
        identity=lambda item: item,
        **options,
    )
    windows = []
    for window in reach.windows():
        windows.append(window)
        reach.add(request(window, reach.size))
    pool = [item for item, _ in reach.pool()]
    assert pool[:SIZE] == store[:SIZE]
    assert len(set(pool)) == len(pool)
    return pool, windows


def shuffled(text, days, seed=0):
    return [(text, day) for day in Random(seed).sample(days, len(days))]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("search", "day"),
    [
        (TimeSearch(PAST, "latest"), TODAY - 1),
        (TimeSearch(ALWAYS, "earliest"), TODAY - 20_001),
        (TimeSearch(AHEAD, "earliest"), TODAY + 1),
        (TimeSearch(Interval(TODAY - 9000, TODAY - 5000), "latest"), TODAY - 5001),
    ],
)
def test_the_end_is_found_among_near_duplicates(search, day, seed):
    store = shuffled("Backup report: done.", range(TODAY - 20_001, TODAY + 3000, 2), seed)
    pool, windows = gather(store, "backup report", search)
    assert ("Backup report: done.", day) in pool
    assert len(windows) <= MOST_REQUESTS
    assert len(pool) < 3 * SIZE


@pytest.mark.parametrize(("end", "day"), [("latest", TODAY - 3001), ("earliest", TODAY - 6000)])
def test_other_topics_nearer_the_end_do_not_draw_the_window_away(end, day):
    mascot = shuffled("The team voted on the mascot.", range(TODAY - 6000, TODAY - 3000))
    others = shuffled("The team voted on the budget.", range(TODAY - 9000, TODAY))
    store = [*mascot[:30], *others[:20], *mascot[30:], *others[20:]]
    pool, _ = gather(store, "team vote on the mascot", TimeSearch(PAST, end))
    assert ("The team voted on the mascot.", day) in pool


@pytest.mark.parametrize("idle", [0, 20, 500, 1200])
def test_the_latest_is_found_where_equal_passages_come_oldest_first(idle):
    store = [("Backup report: done.", day) for day in range(TODAY - 9000, TODAY - idle)]
    assert store[-1] in gather(store, "backup report", TimeSearch(PAST, "latest"))[0]


@pytest.mark.parametrize("count", [60, 500, 1700, 2900])
def test_the_first_is_found_where_equal_passages_come_newest_first(count):
    store = [("Backup report: done.", TODAY - age) for age in range(count)]
    assert store[-1] in gather(store, "backup report", TimeSearch(ALWAYS, "earliest"))[0]


def test_a_topic_in_other_words_is_still_followed():
    store = shuffled("Nightly copy: done.", range(TODAY - 300, TODAY))
    pool, _ = gather(store, "backup", TimeSearch(PAST, "latest"))
    assert ("Nightly copy: done.", TODAY - 1) in pool


def test_a_name_in_one_line_of_dissimilar_chunks_is_found_by_slices():
    others = shuffled("Added a check, and changed the style of the team's pages.", range(TODAY - 600, TODAY))
    named = [("Also: a style team.", TODAY - age) for age in (300, 500, 100)]
    store = [*others[:20], named[2], *others[20:500], *named[:2], *others[500:]]
    pool, _ = gather(store, "style team added", TimeSearch(ALWAYS, "earliest"))
    assert named[1] in pool


def test_a_crowded_day_hides_nothing_beyond_it_and_is_then_fetched_whole():
    crowds = [(f"Backup {n}.", TODAY - age) for age in (5, 9) for n in range(500)]
    assert ("Backup.", TODAY - 12) in gather(
        [*crowds, ("Backup.", TODAY - 12)], "backup", TimeSearch(ALWAYS, "earliest")
    )[0]
    assert gather(crowds, "backup", TimeSearch(PAST, "latest"))[1] == [
        (TODAY - 4, TODAY),
        (TODAY - 5, TODAY - 5),
    ]


def test_a_window_that_came_back_whole_ends_the_search():
    _, windows = gather(shuffled("Backup.", range(TODAY - 60, TODAY)), "backup", TimeSearch(PAST, "latest"))
    assert len(windows) == 1


def test_only_a_time_gets_more_than_one_answer_holds():
    week = [(f"Note {n}.", TODAY - 7 + n % 6) for n in range(120)]
    store = [*shuffled("Work.", range(100)), *week]
    pool, windows = gather(store, "work", TimeSearch(Interval(TODAY - 7, TODAY - 2), None, True))
    assert set(week) <= set(pool)
    assert len(windows) <= MOST_REQUESTS


@pytest.mark.parametrize(
    ("periods", "apart", "asked"),
    [
        ([], False, []),
        ([(None, None)], False, []),
        ([(5, 9)], False, [(5, 9)]),
        ([(70, 80), (5, 9)], False, [(5, 80)]),
        ([(70, 80), (5, 9)], True, [(70, 80), (5, 9)]),
        ([(None, 9), (12, 14), (70, None)], False, [(None, 14), (70, None)]),
    ],
)
def test_ordinary_periods_are_not_narrowed(periods, apart, asked):
    searches = [TimeSearch(Interval(*days)) for days in periods]
    assert gather(shuffled("Backup.", range(200)), "backup", *searches, apart=apart)[1] == asked


@pytest.mark.parametrize(
    "search", [TimeSearch(PAST, "latest"), TimeSearch(ALWAYS, "earliest"), TimeSearch(PAST, None, True)]
)
def test_an_empty_store_gives_an_empty_pool(search):
    assert gather([], "backup", search)[0] == []


def test_a_quoted_mail_counts_from_its_own_day():
    reply = "Thanks.\n\nOn 4 March 2020 at 09:15, Otto wrote:\n> The pump failed yesterday."
    read = PassageDays(Candidate(reply, "2020-09-20"), RANKER.parse("pump 2020"), RANKER.conventions)
    assert read.named == [Interval(day, day) for day in map(day_number, (date(2020, 3, 4), date(2020, 3, 3)))]


@pytest.mark.parametrize("looks_back", [False, True])
def test_a_record_from_the_period_ends_the_search_unless_told_to_look_back(looks_back):
    store = shuffled("Backup.", range(200))
    _, windows = gather(store, "backup", TimeSearch(Interval(70, 80)), apart=True, looks_back=looks_back)
    assert windows[:2] == [(70, 80), (None, 69)][: 1 + looks_back]
