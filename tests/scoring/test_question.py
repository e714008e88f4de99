import numpy as np
import pytest

from temps_rag import TemporalRanker
from temps_rag.intents.parser import SURE, UNSURE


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


@pytest.mark.parametrize(
    ("text", "kind", "windows"),
    [
        ("Who ran the mill in 1996?", "period", [("1996-01-01", "1996-12-31")]),
        ("Who ran the mill before 1990?", "period", [(None, "1989-12-31")]),
        ("Gas bill March vs July", "period", [("2026-03-01", "2026-03-31"), ("2026-07-01", "2026-07-31")]),
        ("What was the fee as of March 2023?", "as_of", [(None, "2023-03-31")]),
        ("Which audits were not in 2024?", "exclusion", [(None, "2023-12-31"), ("2025-01-01", None)]),
        ("What is the latest fee?", "latest", [(None, "2026-12-25")]),
        ("What was the original fee?", "earliest", []),
        ("What broke recently?", "latest", []),
        ("Who was abbot after Anselm?", "event", []),
        ("Who runs the mill?", None, []),
    ],
)
def test_the_kind_and_the_windows_to_filter_by(text, kind, windows):
    question = read(text)
    days = [tuple(day and np.datetime64(day) for day in window) for window in windows]
    assert (question.kind, question.windows) == (kind, days)


def test_a_question_prints_its_public_parts():
    assert (
        repr(read("Who ran the mill since 1990?"))
        == "Question(kind='period', topic='Who ran the mill?', windows=[1990-01-01 to …])"
    )


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("When was the fee first mentioned?", True),
        ("How has the fee changed?", True),
        ("What is the fee?", False),
        ("What is the current fee?", False),
        ("What was the fee as of March 2023?", False),
        ("What was the fee in 2023?", False),
    ],
)
def test_order_and_change_span_versions(text, spans):
    assert read(text).spans_versions is spans


@pytest.mark.parametrize(
    ("text", "month"),
    [
        ("facture gaz mars", "2026-03"),
        ("Compte rendu mars", "2026-03"),
        ("budget mars 2024", "2024-03"),
        ("factura luz mayo", "2026-05"),
        ("Stromrechnung Mai", "2026-05"),
        ("salaire mai", "2026-05"),
        ("notulen mei", "2026-05"),
        ("facture mars", "2026-03"),
        ("mars facture gaz", "2026-03"),
        ("Facture gaz Mars", "2026-03"),
        ("Mars Facture", "2026-03"),
        ("Mai Rechnung", "2026-05"),
        ("Mai Gehaltsabrechnung", "2026-05"),
        ("factura Mayo", "2026-05"),
        ("Abril fatura", "2026-04"),
        ("Mei factuur", "2026-05"),
    ],
)
def test_keywords_show_their_language_by_the_words_beside_a_month(text, month):
    assert [str(first) for first, _ in read(text).windows] == [f"{month}-01"]


@pytest.mark.parametrize(
    "text",
    [
        "Mai Tai recipe",
        "mai tai recipe",
        "chiang mai hotels",
        "mars rover",
        "garlic mayo",
        "augustus emperor",
        "Mars rover budget",
        "mars manufacture plans",
        "facture Bruno Mars",
        "factura Julio Iglesias",
        "Rechnung Mai Nguyen",
        "Qui a payé la facture de la mission vers Mars ?",
    ],
)
def test_a_name_that_is_a_month_elsewhere(text):
    assert not read(text).timed
