"""Every kind of question, in every language with full support. The language is detected."""

import tomllib
from pathlib import Path

import pytest

from temps_rag import TemporalRanker
from temps_rag.languages import codes_with

PATH = Path(__file__).parents[1] / "fixtures" / "kinds_languages.toml"
LANGUAGES = tomllib.loads(PATH.read_text(encoding="utf-8"))
NOW = "2026-09-17T18:00"  # A Thursday.

# For each question: its kind, and its pool. A bare date is an audit's, and a star marks what must come first.
MERGER, MOVE = "merger@2024-05-13", "move@2025-02-03"
CASES = {
    "period": ("period", "2021-03-10 2026-04-21 *2024-05-14"),
    "boundary": ("period", "2024-05-14 2015-03-10 *2022-06-15"),
    "periods": ("period", "2022-06-15 2026-04-21 *2021-03-10 *2024-05-14"),
    "only_time": ("period", "2026-04-21 *2026-09-16"),
    "habit": ("period", "other_habit@ *habit@"),
    "as_of": ("as_of", "2024-05-14 2021-03-10 *2022-06-15"),
    "latest": ("latest", "2021-03-10 2024-05-14 *2026-04-21"),
    "current": ("current", "2021-03-10 2026-11-01 *2026-04-21"),
    "in_force": ("current", "2021-03-10 2026-11-01 *2026-04-21"),
    "earliest": ("earliest", "2026-04-21 2024-05-14 *2021-03-10"),
    "next": ("next", "2026-04-21 2027-04-09 *2026-10-06"),
    "second": ("nth", "2021-03-10 2026-04-21 2024-05-14 *2022-06-15"),
    "last_but_one": ("nth", "2026-04-21 2021-03-10 2022-06-15 *2024-05-14"),
    "ago": ("nth", "2026-04-21 2021-03-10 2022-06-15 *2024-05-14"),
    "previous": ("nth", "2026-04-21 2021-03-10 2022-06-15 *2024-05-14"),
    "last_n": ("last_n", "2021-03-10 2022-06-15 *2024-05-14 *2026-04-21"),
    "first_n": ("first_n", "2024-05-14 2026-04-21 *2021-03-10 *2022-06-15"),
    "event": ("event", f"2024-05-01 2026-04-21 {MERGER} *2024-08-01"),
    "again": ("event", f"2024-05-01 {MERGER} *2024-08-01"),
    "event_offset": ("event_offset", f"2024-05-12 2024-06-20 {MERGER} *2024-05-14"),
    "between_events": ("between_events", f"2024-05-01 2025-03-01 {MERGER} {MOVE} *2024-11-01"),
    "during_event": ("during_event", f"2025-01-05 2025-03-01 {MOVE} *2025-02-03"),
    "sequence": ("sequence", f"2024-05-01 *{MOVE} 2024-11-01 *{MERGER}"),
    "exclusion": ("exclusion", "2024-05-14 *2022-06-15"),
    "age": ("age", "2026-09-01 *2025-10-01"),
    "hours": ("hours", "2026-09-17T14:30 *2026-09-17T07:30"),
    "recurring": ("recurring", "2026-09-08 *2026-08-28"),
    "operator": ("operator", "2024-12-20 *2025-03-05"),
    "change": ("change", "2012-01-01 *2024-05-14"),
    "version": ("version", "new@2025-01-01 *old@2023-06-01"),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("language", LANGUAGES)
def test_kind(language, name):
    kind, pool = CASES[name]
    entries = [entry.lstrip("*").rpartition("@") for entry in pool.split()]
    passages = [LANGUAGES[language]["texts"][text or "audit"] for text, _, _ in entries]
    wanted = {at for at, entry in enumerate(pool.split()) if entry.startswith("*")}
    ranker, question = TemporalRanker(scorer="calendar"), LANGUAGES[language][name]
    assert ranker.parse(question, now=NOW).kind == kind
    results = ranker.rank(question, passages, dates=[day or None for _, _, day in entries], now=NOW)
    assert {result.index for result in results[: len(wanted)]} == wanted, results[0].reason


def test_every_language_with_cues_is_tested():
    assert sorted(LANGUAGES) == list(codes_with("questions"))
