"""Misspelt and shortened time words."""

import pytest

from temps_rag import find_times


@pytest.mark.parametrize(
    ("text", "words", "days"),
    [
        ("What failed in Febuary 2020?", ["Febuary 2020"], "2020-02"),
        ("sales lst yr", ["lst yr"], "2020"),
        ("see you tmrw", ["tmrw"], "2021-11-10"),
        (
            "It broke yesterdy, as it did on 3 Setpember 2019.",
            ["yesterdy", "3 Setpember 2019"],
            "2021-11-08 2019-09-03",
        ),
        (
            "from Janaury to Marhc 2020, and nxt wk",
            ["from Janaury to Marhc 2020", "nxt wk"],
            "2020-01/2020-03 2021-11-15/2021-11-21",
        ),
        ("The cafe\u0301 shut 3 mths ago.", ["3 mths ago"], "2021-08"),
        ("We met on Wensday.", ["Wensday"], "2021-11-03"),
        ("CALL ME TMRW", ["TMRW"], "2021-11-10"),
        ("done 2day", ["2day"], "2021-11-09"),
    ],
)
def test_a_slip_is_read_where_it_stands(reads, text, words, days):
    reads(text, days)
    assert [each.text for each in find_times(text, "2021-11-09")] == words


@pytest.mark.parametrize(
    "text",
    [
        "We went to Augusta in a hurry.",
        "It was painted by Frida, and sung by The Weeknd.",
        "I had a sundae on the last moth hunt.",
        "The next quartet played the last sprig of it.",
        "She passed the LSAT day after day.",
        "The unit uses TMR for safety.",
        "Call tmr_start or `tmr` from lst.",
    ],
)
def test_a_real_word_is_no_slip(reads, text):
    reads(text, "")
