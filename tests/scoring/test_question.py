import pytest

from temps_rag import TemporalRanker
from temps_rag.intents.cues import SURE, UNSURE


def read(text):
    return TemporalRanker(scorer="calendar").parse(text, now="2026-12-25T15:00")


@pytest.mark.parametrize(
    ("text", "kind", "periods"),
    [
        ("Who ran the mill in 1996?", "Periods", 1),
        ("What failed yesterday?", "Periods", 1),
        ("Compare rainfall in 2018 and 2023.", "Periods", 2),
        ("Who ran it after 1990 but before 1995?", "Periods", 1),
        ("Which club did the striker born in 1986 play for in 2010?", "Periods", 1),
        ("What was the fee as of March 2023?", "AsOf", 1),
        ("Who ran the mill before 1990?", "Periods", 1),
        ("Who has run the mill since 1990?", "Periods", 1),
        ("Who runs the lab now?", "Latest", 1),
        ("How did our last fire drill go?", "Latest", 1),
        ("What was the original price?", "Earliest", 1),
        ("Who was abbot after Brother Anselm?", "AroundEvent", 0),
        ("Where did Lucia work prior to joining the bank?", "AroundEvent", 0),
    ],
)
@pytest.mark.parametrize("typed", [str, str.lower, str.upper, lambda text: f"  {text.rstrip('?.')}\r\n"])
def test_kinds(text, kind, periods, typed):
    question = read(typed(text))
    assert (type(question.intent).__name__, len(question.searches)) == (kind, periods)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "When did the bridge open?",
        "How long may the last name field be?",
        "Where is the first aid kit?",
        "Who owns the First National Bank?",
        "Who was the ship named after?",
        "Should I soak the beans before cooking?",
        "What is the current limit of this fuse?",
        "Why does the proxy refuse port 2019?",
    ],
)
def test_words_that_only_look_like_time(text):
    assert not read(text).timed


def test_the_topic_is_the_question_without_its_time():
    assert read("Who ran the mill in March 1996?").topic == "Who ran the mill?"


@pytest.mark.parametrize(
    ("text", "certainty"),
    [
        ("What did Owen do on the last day of his trip?", UNSURE),
        ("Who spoke in the first week of the trial?", UNSURE),
        ("What did Owen do on his last trip?", SURE),
    ],
)
def test_the_end_of_an_event_is_not_surely_the_newest_passage(text, certainty):
    assert read(text).intent.certainty == certainty
