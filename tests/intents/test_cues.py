"""The tables of cues, and the patterns that they are written in."""

import random
import unicodedata

import pytest

from temps_rag import TemporalRanker
from temps_rag.languages import codes_with, table
from temps_rag.times import scan
from temps_rag.times.cues import TIME_MARK, Cues, cues_of, fold

NOW, TODAY = "2026-09-17T18:00", 20713
LANGUAGES = codes_with("questions")
EXAMPLES = [
    pytest.param(language or "en", name, cue, id=f"{language or 'all'}-{name}-{number}")
    for language in ("", *LANGUAGES)
    for name, cues in table(language, "questions").items()
    if isinstance(cues, list)
    for number, cue in enumerate(cues)
]
KIND_OF_CUE = {
    cue: kind
    for kind, cues in {
        "operator": "search_operator",
        "as_of": "as_of",
        "exclusion": "not_then",
        "period": "dated_one describes",
        "age": "newer_than older_than",
        "hours": "past_hours next_hours hours_ago between_clocks at_clock part_of_today part_of_a_day "
        "part_of_any_day",
        "recurring": "habit usual_day yearly",
        "version": "version",
        "change": "over_time has_changed changed what_changed",
        "event": "event again clause_end",
        "event_offset": "event_offset",
        "between_events": "between_events and",
        "during_event": "during_event",
        "sequence": "yes_or_no which_first how_long time_between",
        "nth": "nth_latest nth_earliest previous",
        "last_n": "last_n",
        "first_n": "first_n",
        "next": "next",
        "latest": "latest",
        "earliest": "earliest following",
        "current": "current",
    }.items()
    for cue in cues.split()
}


def parse(text, language):
    return TemporalRanker(scorer="calendar", language=language).parse(text, now=NOW)


def only(language, name, cue):
    cues = Cues(language)
    cues._cues[name] = [cue]
    return cues


@pytest.mark.parametrize(("language", "name", "cue"), EXAMPLES)
def test_each_cue_matches_its_example_and_gives_its_kind(language, name, cue):
    text = fold(cue["example"])
    spans = [each[:2] for each in scan(cue["example"], TODAY, question=True, language=language)]
    with_a_time = [text[:start] + TIME_MARK * (end - start) + text[end:] for start, end in spans]
    assert any(only(language, name, cue).find(name, each) for each in (text, *with_a_time))
    question = parse(cue["example"], language)
    if name in KIND_OF_CUE:
        assert question.kind == KIND_OF_CUE[name]
    else:
        assert name in ("title", "quoted_time", "not_a_sequence")
        assert question.windows == []


@pytest.mark.parametrize(("language", "name", "cue"), EXAMPLES[::7])
def test_decomposed_accents_and_stray_spaces_change_nothing(language, name, cue):
    typed = f"  {unicodedata.normalize('NFD', cue['example'])}\r\n"
    clean, messy = parse(cue["example"], language), parse(typed, language)
    assert (messy.kind, messy.windows, messy.words) == (clean.kind, clean.windows, clean.words)


@pytest.mark.parametrize(
    ("language", "text"),
    [("es", "cual es la ultima version"), ("de", "Wann ist der naechste Termin"), ("fr", "derniere facture")],
)
def test_accents_may_be_left_out(language, text):
    assert parse(text, language).kind in ("latest", "next")


def test_a_slot_has_the_value_that_its_list_gives():
    found = cues_of("en").find("older_than", "tickets older than twenty-four months")
    assert (found.start, found.value("count"), found.value("unit")) == (8, "24", "month")


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_mixture_of_cues_raises(language):
    rng = random.Random(0)
    examples = [each.values[2]["example"] for each in EXAMPLES if each.values[0] == language]
    ranker = TemporalRanker(scorer="calendar", language=language)
    for _ in range(120):
        one, two = rng.sample(examples, 2)
        question = one[: rng.randrange(len(one))] + rng.choice(["", " "]) + two[rng.randrange(len(two)) :]
        results = ranker.rank(
            question, [one, two, ""], dates=["2026-09-01T10:00", "2024-03-01", None], now=NOW
        )
        assert len(results) == 3, question


@pytest.mark.parametrize(
    ("language", "text", "count"),
    [
        ("en", "alerts in the past thirty-six hours", "36"),
        ("de", "alarme in den letzten achtundvierzig stunden", "48"),
        ("es", "alertas de las últimas cuarenta y ocho horas", "48"),
        ("nl", "meldingen van de afgelopen dertien uur", "13"),
    ],
)
def test_a_count_is_any_number_that_the_grammar_reads(language, text, count):
    assert cues_of(language).find("past_hours", text).value("count") == count
