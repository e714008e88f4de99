"""The text that reaches the LLM with `show_dates`."""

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
