"""The text that reaches the LLM with `show_dates`."""

import re
from datetime import date

import pytest
from llama_index.core import Document
from llama_index.core.schema import NodeWithScore

from temps_rag import langchain as lc
from temps_rag import llama_index as li
from temps_rag.adapters.dated_text import with_dates
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Conventions, Interval, day_number

from .kit import UNTIMED, documents, question, texts


@pytest.mark.parametrize(
    ("text", "dated", "shown"),
    [
        ("We shipped yesterday.", "2023-04-19", "2023-04-19: We shipped yesterday (2023-04-18)."),
        (
            "Sales fell last month and rose last week.",
            date(2023, 4, 19),
            "2023-04-19: Sales fell last month (2023-03) and rose last week (2023-04-10 to 2023-04-16).",
        ),
        ("Closed since last year.", "2023-04-19", "2023-04-19: Closed since last year (from 2022-01-01)."),
        (
            "It opened in 1994 and is now shut.",
            "2023-04-19",
            "2023-04-19: It opened in 1994 and is now shut.",
        ),
        ("We ship tomorrow.", "2023-04-19T23:30-07:00", "2023-04-19: We ship tomorrow (2023-04-20)."),
        ("It rained yesterday, as last year.", "2015", "2015: It rained yesterday, as last year (2014)."),
        ("It rained today.", ("2015-03-01", "2016-02-29"), "2015-03-01 to 2016-02-29: It rained today."),
        ("It rained today.", ("2015-03-01", None), "from 2015-03-01: It rained today."),
        ("See today's notes.", "2023-04-19", "2023-04-19: See today's (2023-04-19) notes."),
        ("Call date.today() or `today`.", "2023-04-19", "2023-04-19: Call date.today() or `today`."),
        ("# 2023-04-19\nWe ship tomorrow.", None, "# 2023-04-19\nWe ship tomorrow (2023-04-20)."),
        ("We ship tomorrow.", None, "We ship tomorrow."),
        ("We ship tomorrow.", "illegible", "We ship tomorrow."),
        ("", "2023-04-19", "2023-04-19: "),
    ],
)
def test_a_text_starts_with_its_date_and_has_its_relative_words_resolved_once(text, dated, shown):
    assert with_dates(Candidate(text, dated), Conventions()) == shown
    assert with_dates(Candidate(shown, dated), Conventions()) == shown


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [
        ("## 2023-04-26", " (2023-04-20)", " (2023-04-25)"),
        ("Version 2.1, released on 26 April 2023", " (2023-04-20)", " (2023-04-25)"),
        ("## A week on", "", ""),
    ],
)
def test_each_section_of_a_chunk_anchors_its_own_words(heading, first, second):
    sections = tuple(Interval(day, day) for day in map(day_number, (date(2023, 4, 19), date(2023, 4, 26))))
    text = "We ship tomorrow{}.\n\n" + heading + "\n\nWe shipped yesterday{}."
    shown = with_dates(Candidate(text.format("", ""), "2024-01-01", sections=sections), Conventions())
    assert shown == "2023-04-19, 2023-04-26: " + text.format(first, second)


@pytest.mark.parametrize(
    "text",
    [
        "We will erase it within 30 days.",
        "We erased it within 30 days, and refunded the last 12 months.",
        "Refunds arrive in two weeks. Logs of the past six months are kept for the next 3 years.",
        "Cleaning is billed for the preceding month, by the end of the month, or the next day.",
        "Fees are due on 31 March. Bins are collected on Friday.",
        "If you cancel today, we will not charge you next month.",
        "Run this:\n\n```sh\necho yesterday\n```",
        "echo yesterday\n```\n\nThat prints it.",
        "~~~\nshow tomorrow",
        "Run this:\n\n    show yesterday",
        "date -d yesterday",
        "$ show yesterday",
        "Use ``git log since last week`` or :func:`the day before yesterday`.",
        "start = today - 1",
        "SELECT * FROM sales WHERE day > yesterday;",
        "// fixed yesterday",
        "since: yesterday",
        '{"due": "tomorrow", "note": "we shipped yesterday"}',
        '[\n  "we shipped yesterday"\n]',
        '<a href="/news" title="seen yesterday">news from last week</a> <!-- added yesterday -->',
        "<pre>\nshow yesterday\n</pre>",
        "See [the notes from last week](notes.md), [yesterday][1] and [[today]].",
        "See https://example.com/?day=yesterday or logs/today.txt",
        'She said "I will pay tomorrow", and sang Yesterday.',
        "Otto wrote:\n> We shipped yesterday.",
        "Wir löschen die Daten innerhalb von 30 Tagen. Die Lieferung kommt in 3 Tagen.",
        "Lo borraremos en 30 días.",
        "我们将在30天内删除。",
    ],
)
def test_lengths_rules_code_and_markup_stay_as_they_are(text):
    assert with_dates(Candidate(text, "2023-04-19"), Conventions()) == f"2023-04-19: {text}"


@pytest.mark.parametrize(
    "shown",
    [
        "We met on Monday{2023-04-17}, as we did three days ago{2023-04-16}.",
        "We ran `date -d yesterday` yesterday{2023-04-18}; see [today](a.md).",
        "```\nshow today\n```\n\n- Done:\n    - We **shipped** yesterday{2023-04-18}.",
        "<p>We ship tomorrow{2023-04-20}.</p>",
        "Kim: we ship tomorrow{2023-04-20}",
        "Done today{2023-04-19}.\n\nOn 3 March 2023, Otto wrote:\n> It broke yesterday{2023-03-02}.",
        "[21/03/2023, 3:34 PM] Kim: see you tomorrow{2023-03-22}",
        "Wir haben gestern{2023-04-18} geliefert und sind zufrieden.",
        "Lo enviamos ayer{2023-04-18} por la tarde.",
        "我们昨天{2023-04-18}发货了。",
    ],
)
def test_words_that_point_from_the_day_of_writing_are_resolved_in_prose(shown):
    text, wanted = (re.sub(r"\{(.*?)\}", note, shown) for note in ("", r" (\1)"))
    for given in (text, wanted):
        assert with_dates(Candidate(given, "2023-04-19"), Conventions()) == f"2023-04-19: {wanted}"


def test_a_documents_own_fiscal_year_is_used():
    shown = with_dates(
        Candidate("Sales rose last fiscal year.", "2023-11-01", fiscal_start=10), Conventions()
    )
    assert shown.endswith("(2022-10-01 to 2023-09-30).")


ROWS = [("The ferry fare rose yesterday.", {"date": "1996-04-19"})]
SHOWN = ["1996-04-19: The ferry fare rose yesterday (1996-04-18)."]


@pytest.mark.parametrize("query", [question(1996), UNTIMED])
async def test_every_component_shows_dates_on_copies_that_keep_their_id(build, query):
    pipeline = build(ROWS, show_dates=True, scorer="calendar")
    [result] = pipeline.ask(query)
    assert texts([result]) == texts(await pipeline.aask(query)) == SHOWN
    [original] = pipeline.plain(query)
    assert texts([original]) == [ROWS[0][0]]
    assert getattr(result, "id", None) == getattr(original, "id", None)
    assert getattr(result, "node_id", None) == getattr(original, "node_id", None)


def test_the_rerankers_leave_their_input_as_it_was():
    given = documents(ROWS)
    assert texts(lc.TemporalReranker(show_dates=True).compress_documents(given, UNTIMED)) == SHOWN
    assert given == documents(ROWS)
    node = Document(text=ROWS[0][0], metadata=ROWS[0][1])
    [result] = li.TemporalReranker(show_dates=True).postprocess_nodes(
        [NodeWithScore(node=node)], query_str=UNTIMED
    )
    assert ([result.node.get_content()], node.text) == (SHOWN, ROWS[0][0])
