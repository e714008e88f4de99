"""Passages with dates of their own: the record of the asked time, what was in force, and `prefer_current`."""

import pytest

from temps_rag import TemporalRanker

NOW = "2026-09-17"
pytestmark = pytest.mark.parametrize("scorer", ["calendar", "combined"])


def rank(scorer, query, rows, **options):
    dates, texts = zip(*rows, strict=True)
    return TemporalRanker(scorer=scorer, **options).rank(query, texts, dates=dates, now=NOW)


def test_the_record_of_the_month_comes_first_from_last_place(scorer):
    rows = [
        (f"{2000 + n // 4}-{1 + n % 4 * 3:02}-05", "The committee set the lending rate.") for n in range(60)
    ]
    rows += [("2024-01-30", "The committee has not changed the lending rate since May 2019.")]
    rows += [("2019-05-01", "Lending stays tight, and so the rate is held.")]
    assert rank(scorer, "What lending rate did the committee set in May 2019?", rows)[0].index == 61


def test_a_record_of_then_on_another_topic_does_not(scorer):
    rows = [("2017-02-01", "The entry fee is 30 euros."), ("2019-05-01", "Soup is served at noon.")]
    assert rank(scorer, "What was the entry fee in May 2019?", rows)[0].index == 0


def test_a_later_report_on_the_quarter_beats_one_from_then_on_another(scorer):
    rows = [
        ("2024-08-02", "Thank you all for joining. Revenue for the second quarter of 2024 was 31 million."),
        ("2024-11-01", "Thank you all for joining. Revenue for the third quarter of 2024 was 35 million."),
    ]
    assert rank(scorer, "What was revenue in the third quarter of 2024?", rows)[0].index == 1


@pytest.mark.parametrize("text", ["Fee: {}", "The fee remains {}.", "| Item | Fee |\n| Entry | {} |"])
def test_any_statement_holds_until_it_is_replaced(scorer, text):
    rows = [(f"{year}-02-01", text.format(year - 1990)) for year in (2025, 2018, 2021)]
    assert [each.index for each in rank(scorer, "What was the fee in 2023?", rows, strict=True)] == [2]


def test_every_chunk_of_the_version_in_force_is_a_match(scorer):
    texts, dates = (
        ["Refunds take 30 days.", "Ask the desk for a form."] * 2,
        ["2018-01-01"] * 2 + ["2021-01-01"] * 2,
    )
    results = TemporalRanker(scorer=scorer, strict=True).rank(
        "How long did refunds take in 2023?", texts, dates=dates, contexts=["Terms"] * 4, now=NOW
    )
    assert [each.index for each in results] == [2, 3]


def test_prefer_current_lets_only_the_same_statement_displace(scorer):
    rows = [
        ("2020-01-01", "My sister's dog is called Juno."),
        ("2026-08-01", "I walked a neighbour's dog round the park, in the rain, after work."),
    ]
    assert rank(scorer, "What is my sister's dog called?", rows, prefer_current=True)[0].fit == "match"
    rows += [("2024-01-01", "My sister's dog is called Milo.")]
    results = rank(scorer, "What is my sister's dog called?", rows, prefer_current=True)
    assert results[0].index == 2
    assert [each.index for each in results if each.fit == "clash"] == [0]


def test_a_new_version_of_one_document_does_not_replace_another_document(scorer):
    rows = [
        ("Closing an account", "2018-01-01", "Data is deleted 90 days after an account is closed."),
        ("Closing an account", "2020-01-01", "Data is deleted 30 days after an account is closed."),
        ("Privacy", "2019-01-01", "You can ask what data is deleted when an account is closed."),
        ("Privacy", "2021-01-01", "You can ask what data is deleted when an account is closed."),
    ]
    titles, dates, texts = zip(*rows, strict=True)
    results = TemporalRanker(scorer=scorer, strict=True).rank(
        "When was a closed account's data deleted in 2022?", texts, dates=dates, contexts=titles, now=NOW
    )
    assert sorted(each.index for each in results) == [1, 3]


def test_a_year_ago_is_most_of_all_this_time_last_year(scorer):
    rows = [(f"2025-{month:02}-10", "The lending rate is set.") for month in (1, 12, 5, 9)]
    assert rank(scorer, "What was the lending rate a year ago?", rows)[0].index == 3


def test_among_texts_that_differ_only_in_numbers_the_retrievers_order_is_noise(scorer):
    rows = [(f"{1900 + n}-01-01", f"Backup {n} is done.") for n in range(120)]
    assert rank(scorer, "Which backup was done before 2020?", rows)[0].index == 119


@pytest.mark.parametrize("scores", [None, [0.6] * 49 + [0.58]])
def test_many_copies_of_one_text_do_not_bury_a_later_one_in_other_words(scorer, scores):
    texts = [f"In {year} the fare was changed." for year in range(1970, 2019)]
    texts.append("In 2019 the fare was changed again.")
    found = TemporalRanker(scorer=scorer).rank("What is the latest fare?", texts, scores=scores, now=NOW)
    assert found[0].index == 49
