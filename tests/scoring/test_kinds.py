"""What comes first for each kind of question."""

import random
from datetime import date

import pytest

from temps_rag import TemporalRanker

NOW = date(2026, 12, 25)


def order(query, passages, scorer="combined", **options):
    results = TemporalRanker(scorer=scorer).rank(query, passages, **{"now": NOW, **options})
    return [result.index for result in results]


@pytest.mark.parametrize("scorer", ["calendar", "combined"])
@pytest.mark.parametrize("size", [2, 5, 50, 200])
@pytest.mark.parametrize(
    "sentence",
    [
        "In {} the entry fee was changed.",
        "The entry fee was raised in {}.",
        "A new entry fee was introduced on 3 March {}.",
        None,
    ],
)
def test_the_asked_year_comes_first_from_last_place_ahead_of_its_neighbours(scorer, size, sentence):
    years = [1900 + (-1) ** n * ((n + 1) // 2) for n in [*range(1, size), 0]]
    passages = [sentence.format(year) if sentence else "The entry fee is five coins." for year in years]
    dates = None if sentence else [date(year, 6, 1) for year in years]
    assert order("What was the entry fee in 1900?", passages, scorer, dates=dates)[0] == size - 1


@pytest.mark.parametrize("scorer", ["calendar", "temps", "combined"])
@pytest.mark.parametrize(
    ("query", "wrong", "right"),
    [
        ("Who led the firm in 1996?", "She led the firm in 1997.", "He led the firm in 1996."),
        ("Who led the firm in 1996?", "She led the firm in 1995.", "He led the firm from 1994 to 1998."),
        ("What broke in 2020?", "The pump broke in 1990.", "The valve broke on 8 January 2020."),
        ("What broke last month?", "The pump broke in October 2026.", "The valve broke in November 2026."),
    ],
)
def test_every_scorer_in_a_pool_of_two(scorer, query, wrong, right):
    assert order(query, [wrong, right], scorer) == [1, 0]


@pytest.mark.parametrize("scorer", ["calendar", "temps", "combined"])
def test_when_nothing_is_near_the_order_and_scores_stay(scorer):
    passages = ["The dam was finished in 2019.", "The dam is made of earth.", "The dam was planned in 2004."]
    results = TemporalRanker(scorer=scorer).rank(
        "What happened to the dam in 1850?", passages, scores=[9, 5, 1]
    )
    assert [(each.index, each.score, each.temporal) for each in results] == [
        (0, 9, None),
        (1, 5, None),
        (2, 1, None),
    ]


@pytest.mark.parametrize("scorer", ["calendar", "temps", "combined"])
def test_a_date_far_into_a_long_passage(scorer):
    filler = "".join(
        f"The library bought a shelf in {year}. It was soon full. " for year in range(1800, 1900)
    )
    passages = ["The library opened a wing in 2011.", f"{filler}The library opened a wing in 1996."]
    assert order("Which wing did the library open in 1996?", passages, scorer) == [1, 0]


def test_each_time_is_tied_to_the_words_around_it():
    passages = [
        "Vera got married in 1996. She studied chemistry in 2003.",
        "Vera studied law in 1996. She got married in 2003.",
    ]
    assert order("What did Vera study in 1996?", passages) == [1, 0]


def test_an_event_in_differently_worded_prose():
    passages = [
        "Odile Marchand took the helm of the museum in 1988, to some surprise.",
        "When the trustees met in 2009 they made Per Ekdal the museum's director.",
        "The museum's first director, Hugo Brandl, was appointed in 1961.",
        "By 1997 the museum had a new director, Sunita Rao.",
    ]
    assert order("Who was director of the museum after Odile Marchand?", passages)[0] == 3
    assert order("Who directed the museum before Per Ekdal?", passages)[0] == 3


def test_periods_of_validity_date_a_person():
    passages = ["Name: Ben Cole. Role: CEO.", "Name: Cy Dunn. Role: CEO.", "Name: Ada Brandt. Role: CEO."]
    dates = [(2016, None), (2001, 2010), (2010, 2016)]
    assert order("Who was CEO before Ben Cole?", passages, dates=dates)[0] == 2


@pytest.mark.parametrize(
    "query",
    [
        "What did Mel do after the road trip?",
        "When did Mel first go on a road trip?",
        "Where has Mel been on a road trip recently?",
    ],
)
def test_chat_that_already_answers_is_left_first(query):
    messages = {
        "Mel: Back from the road trip! We went hiking to unwind.": "2023-05-08T13:56",
        "Mel: The kids loved the pottery class.": "2023-05-09T10:00",
        "Cara: Mel, that painting is lovely.": "2023-10-20T18:55",
        "Mel: Hi! How have you been?": "2023-01-20T16:04",
    }
    assert order(query, list(messages), dates=list(messages.values()), now="2023-10-20T18:55")[0] == 0


@pytest.mark.parametrize("scorer", ["calendar", "combined"])
def test_misspelt_times_are_read(scorer):
    months = ["March", "January", "February"]
    passages = [f"The pump failed in {month} 2020." for month in months]
    assert order("What failed in Febuary 2020?", passages, scorer)[0] == 2
    passages[2] = passages[2].replace("February", "Febuary")
    (best, *_) = TemporalRanker().rank("What failed in February 2020?", passages)
    assert (best.index, best.reason) == (2, "asked February 2020; 'Febuary 2020' matches it")
    assert order("What failed yesteday?", ["The pump failed."] * 2, dates=["2026-12-02", "2026-12-24"]) == [
        1,
        0,
    ]


def test_the_same_words_under_two_anchors_pick_their_own_years():
    passages = [f"The firm changed hands in April {year}." for year in (2019, 2020, 2021, 2022)]
    for year in (2020, 2021):
        assert (
            order("Who bought the firm last spring?", passages, "temps", now=date(year, 11, 9))[0]
            == year - 2019
        )


def test_the_module_resolves_relative_words_among_near_misses():
    rng, right = random.Random(0), 0
    for _ in range(40):
        now, back = date(rng.randint(1995, 2035), rng.randint(1, 12), rng.randint(1, 28)), rng.randint(2, 11)
        months = [
            divmod(now.year * 12 + now.month - 1 - back + miss, 12)
            for miss in (*range(-5, 0), *range(1, 6), 0)
        ]
        passages = [f"An audit took place in {date(year, month + 1, 1):%B %Y}." for year, month in months]
        right += order(f"Which audit was held {back} months ago?", passages, "temps", now=now)[0] == 10
    assert right >= 36


@pytest.mark.parametrize(
    ("query", "passage", "day", "reason"),
    [
        (
            "Who led it in 1996?",
            "He led it from 1994 to 1998.",
            None,
            "asked 1996; 'from 1994 to 1998' contains it",
        ),
        (
            "What broke in 2020?",
            "The pump broke.",
            "2020-01-08",
            "asked 2020; its date, 2020-01-08, falls in it",
        ),
        ("Who led it in 1996?", "He led it since 1990.", None, "asked 1996; 'since 1990' contains it"),
        (
            "What is the latest fee?",
            "The fee is 5.",
            "2020-01-08",
            "asked for the latest ('latest'); its date, 2020-01-08, is the newest",
        ),
    ],
)
def test_reasons(query, passage, day, reason):
    assert TemporalRanker().rank(query, [passage], dates=[day], now=NOW)[0].reason == reason


@pytest.mark.parametrize("scorer", ["calendar", "combined"])
def test_a_state_that_starts_as_another_ends_takes_over_its_topic(scorer):
    passages = ["Noor lived in Leeds from 2012 to 2019.", "Noor moved to Cork in 2019."]
    assert order("Where does Noor currently live?", passages, scorer)[0] == 1
