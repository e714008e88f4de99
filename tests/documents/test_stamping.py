"""What the stampers write, in both frameworks."""

import json
import pickle
import random
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from langchain_core.documents import Document
from langchain_text_splitters import MarkdownHeaderTextSplitter, RecursiveCharacterTextSplitter
from llama_index import core
from llama_index.core.ingestion import IngestionCache, IngestionPipeline
from llama_index.core.node_parser import MarkdownNodeParser, SentenceSplitter, TokenTextSplitter
from llama_index.core.schema import MetadataMode, TextNode

from temps_rag import langchain as lc
from temps_rag import llama_index as li
from temps_rag.documents import as_candidates
from temps_rag.documents.stamps import (
    DATE_FIRST,
    DATE_LAST,
    FIRST,
    LAST,
    OPEN,
    VERSION,
    has_stamps,
    without_stamp,
)
from temps_rag.times import Conventions
from temps_rag.warn import WarnOnce

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASES = {"ALPHA": "2024-11-25", "BETA": "2024-03-14", "GAMMA": "2023-01-20"}
CHANGELOG = "# Mill\n\n" + "".join(
    f"## Version 1.{9 - at}\n\nReleased {day}\n\n```\n# not a heading\n```\n\n### Fixes\n\n"
    + "".join(f"- Mend part {n} of the {word} wheel.\n" for n in range(25))
    + "\n"
    for at, (word, day) in enumerate(RELEASES.items())
)


def saved(version):
    lines = (FIXTURES / f"stamps_v{version}.jsonl").read_text().splitlines()
    return [(row["text"], row["metadata"]) for row in map(json.loads, lines)]


def by_langchain(rows, **options):
    documents = [Document(text, metadata=dict(metadata)) for text, metadata in rows]
    return rows_of(lc.TemporalStamper(**options).transform_documents(documents))


def by_llama_index(rows, **options):
    nodes = [
        TextNode(text=text, metadata=dict(metadata), start_char_idx=metadata.get("start_index"))
        for text, metadata in rows
    ]
    return rows_of(li.TemporalStamper(**options)(nodes))


@pytest.fixture(params=[by_langchain, by_llama_index])
def stamp(request):
    return request.param


def rows_of(chunks):
    return [
        (each.page_content if isinstance(each, Document) else each.text, each.metadata) for each in chunks
    ]


def candidates(rows):
    return as_candidates(*zip(*rows, strict=True), None, Conventions(), WarnOnce("temps_rag"))


def sections(rows):
    return [[str(np.datetime64(days.first, "D")) for days in each.sections] for each in candidates(rows)]


def day(iso):
    return (date.fromisoformat(iso) - date(1970, 1, 1)).days


def assert_dated_by_release(rows):
    assert len(rows) >= 3
    for (text, _), found in zip(rows, sections(rows), strict=True):
        wanted = [day for word, day in RELEASES.items() if word in text]
        assert [each for each in found if each in wanted] == wanted
        assert not wanted or len(found) <= len(wanted) + 1, text


def split(size, overlap=0, **options):
    splitter = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=overlap, **options)
    return rows_of(splitter.create_documents([CHANGELOG], [{"source": "CHANGES.md"}]))


@pytest.mark.parametrize(("size", "overlap"), [(20, 0), (40, 10), (100, 20), (300, 0), (700, 200)])
@pytest.mark.parametrize("offsets", [False, True])
def test_a_headings_date_reaches_every_chunk_under_it(stamp, size, overlap, offsets):
    assert_dated_by_release(stamp(split(size, overlap, add_start_index=offsets)))


@pytest.mark.parametrize("strip", [True, False])
def test_after_a_header_splitter(stamp, strip):
    levels = [("#", "Header 1"), ("##", "Header 2"), ("###", "Header 3")]
    parts = MarkdownHeaderTextSplitter(levels, strip_headers=strip).split_text(CHANGELOG)
    chunks = RecursiveCharacterTextSplitter(chunk_size=300, add_start_index=True).split_documents(parts)
    assert_dated_by_release(stamp([(text, each | {"source": "a.md"}) for text, each in rows_of(chunks)]))


@pytest.mark.parametrize(
    "splitter",
    [
        TokenTextSplitter(chunk_size=60, chunk_overlap=0),
        TokenTextSplitter(chunk_size=80, chunk_overlap=20),
        SentenceSplitter(chunk_size=80, chunk_overlap=20),
        MarkdownNodeParser(),
    ],
)
@pytest.mark.parametrize("offsets", [False, True])
def test_shuffled_nodes_of_two_documents(splitter, offsets):
    documents = [core.Document(text=CHANGELOG), core.Document(text="Plain words here. " * 60)]
    nodes = splitter(documents)
    for node in nodes:
        node.start_char_idx = node.start_char_idx if offsets else None
    random.Random(0).shuffle(nodes)
    rows = rows_of(li.TemporalStamper()(nodes))
    assert [text for text, _ in rows] == [node.text for node in nodes]
    assert_dated_by_release(rows)
    assert not any(FIRST in metadata for text, metadata in rows if "Plain" in text)


def test_shuffled_chunks_are_put_in_order_by_page_and_offset(stamp):
    rows = [*split(200, add_start_index=True), ("GAMMA too.", {"source": "CHANGES.md", "start_index": 0})]
    rows = [(text, metadata | {"page": 10 if "too" in text else 9}) for text, metadata in rows]
    random.Random(0).shuffle(rows)
    assert_dated_by_release(stamp(rows))


def test_a_chunk_that_spans_two_sections_has_both_dates(stamp):
    texts = [
        "## v2 (2024-11-25)\n\nNew.",
        "More.\n\n## v1 (2024-03-14)\n\nOld.",
        "End.\n\n## v0 (2020-01-01)",
    ]
    rows = stamp([(text, {"source": "a", "title": "Mill"}) for text in texts])
    assert sections(rows) == [["2024-11-25"], ["2024-11-25", "2024-03-14"], ["2024-03-14"]]
    assert (rows[1][1][DATE_FIRST], rows[1][1][DATE_LAST]) == (day("2024-03-14"), day("2024-11-25"))
    assert candidates(rows)[2].context == "Mill\nv1 (2024-03-14)"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"source": "a.md"}, {"source": "b.md"}),
        ({"source": "a.md"}, {}),
        ({"source": "a.csv", "row": 0}, {"source": "a.csv", "row": 1}),
        ({"source": "wiki", "title": "A"}, {"source": "wiki", "title": "B"}),
        ({"source": "mail"}, {"source": "mail", "date": "2020-01-01"}),
        ({"source": "upload", "start_index": 0}, {"source": "upload", "start_index": 0}),
        ({"start_index": 0}, {"start_index": 0}),
        ({"source": ""}, {"source": ""}),
    ],
)
def test_a_date_never_reaches_another_document(stamp, first, second):
    assert sections(stamp([("## 2024-03-14\n\nFixed.", first), ("Broken.", second)])) == [["2024-03-14"], []]


def test_chunks_with_no_source_get_one_warning_unless_their_offsets_join_them(stamp, caplog):
    rows = [("## 2024-03-14\n\nFixed.", {"start_index": 0}), ("Oiled.", {"start_index": 23})]
    assert (sections(stamp(rows)), caplog.messages) == ([["2024-03-14"]] * 2, [])
    assert sections(stamp([(text, {}) for text, _ in rows * 2])) == [["2024-03-14"], []] * 2
    (warning,) = caplog.messages
    assert 'Give each document a "source"' in warning


def test_a_log_has_its_entries_dates_but_a_schedule_in_minutes_does_not(stamp):
    entries = "- 2024-04-01: a talk\n- 2024-05-01: a long"
    log = [(entries, {"source": "log"}), ("  walk", {"source": "log", "n": 2})]
    assert sections(stamp(log))[0] == ["2024-04-01", "2024-05-01"]
    assert sections(stamp([(f"Planned:\n\n{entries}", {"date": "2024-03-14"})])) == [["2024-03-14"]]


def test_a_documents_other_dates_settle_the_day_order(stamp):
    rows = [("## 04/03/2024\n\nFixed.", {"source": "a"}), ("## 25/11/2024\n\nOiled.", {"source": "a"})]
    assert sections(stamp(rows))[0] == ["2024-03-04"]


def test_every_chunk_of_a_report_has_its_period_in_the_companys_fiscal_year(stamp):
    call = {"source": "call.txt", "date": "2023-05-04", "fiscal_start": 10}
    rows = stamp([("Welcome to the Q2 FY2023 earnings call.", call), ("Margins rose.", call)])
    assert candidates(rows)[1].reported == (day("2023-01-01"), day("2023-03-31"))
    assert [rows[1][1][key] for key in (FIRST, DATE_FIRST)] == [day("2023-01-01"), day("2023-05-04")]


@pytest.mark.parametrize(
    ("text", "dated", "first", "last"),
    [
        ("Fares rose in 1994 and fell in May 1998.", None, "1994-01-01", "1998-05-31"),
        ("Fares rose last year.", "2021-11-09", "2020-01-01", "2021-11-09"),
        ("Fares rose in 2015.", "2021-11-09", "2015-01-01", "2021-11-09"),
        ("Fares rose in 1950.", "2021-11-09", "1950-01-01", "1950-12-31"),
        ("Fares rose.", "2015", "2015-01-01", "2015-12-31"),
        ("Fares rose.", "2021-11-09T11:00:00Z", "2021-11-08", "2021-11-10"),
        ("Fares rose.", ("2015-03-01", "2016-02-29"), "2015-03-01", "2016-02-29"),
        ("## 2019-05-02\n\nFares rose yesterday.", "2021-11-09", "2019-05-01", "2019-05-02"),
    ],
)
def test_the_period_of_a_passage(stamp, text, dated, first, last):
    [(_, metadata)] = stamp([(text, {"sent": dated})], date_key="sent")
    assert (metadata[FIRST], metadata[LAST]) == (day(first), day(last))
    assert {type(metadata[key]) for key in (VERSION, FIRST, LAST, DATE_FIRST, DATE_LAST)} == {int}


def test_stamps_are_written_as_format_2_was(stamp):
    assert stamp([(text, without_stamp(metadata)) for text, metadata in saved(2)]) == saved(2)


def test_the_keys_of_format_1_keep_their_meaning(stamp):
    for (_, old), (_, new) in zip(saved(1), stamp(saved(1)), strict=True):
        assert (old | {VERSION: 2}).items() <= new.items()


def test_both_formats_are_read_side_by_side_as_stores_return_them():
    rows = [(text, each | {VERSION: float(each[VERSION])}) for text, each in [saved(1)[3], *saved(2)[:3]]]
    assert has_stamps([metadata for _, metadata in rows])
    assert candidates(rows)[0].date == "1970-01-01"
    assert sections(rows) == [[], ["2024-11-25"], ["2024-11-25", "2024-03-14"], ["2024-03-14"]]


def test_stamping_twice_changes_nothing(stamp):
    once = stamp(split(200, 50))
    assert stamp(once) == once


def test_stamping_again_replaces_the_stamp_and_borrows_no_date(stamp):
    old = {VERSION: 1, FIRST: 0, LAST: OPEN, "temps_sections": "2020-01-01/2020-01-01", "tenant": "a"}
    assert stamp([("Fares rose last year.", old)])[0][1] == {VERSION: 2, "tenant": "a"}


def test_empty_and_odd_chunks_are_kept(stamp):
    odd = [None, -1, "x", float("nan"), 10**30, [1]]
    rows = [
        (text, {"source": "a", "page": value, "title": value}) for text in ("", "\n", "#") for value in odd
    ]
    assert [text for text, _ in stamp(rows)] == [text for text, _ in rows]
    assert stamp([]) == []


async def test_the_stampers_copy_their_input_in_sync_and_async():
    documents, nodes = [Document("In 1996.")], [TextNode(text="In 1996.", id_="a")]
    assert rows_of(await lc.TemporalStamper().atransform_documents(documents)) == by_langchain(rows_of(nodes))
    assert await li.TemporalStamper().acall(nodes) == li.TemporalStamper()(nodes)
    assert (documents, nodes) == ([Document("In 1996.")], [TextNode(text="In 1996.", id_="a")])


def test_the_stampers_can_be_saved_and_refuse_unknown_options():
    for kind in (lc.TemporalStamper, li.TemporalStamper):
        assert pickle.loads(pickle.dumps(kind(date_key="sent"))) == kind(date_key="sent")
        with pytest.raises(ValueError, match="datekey"):
            kind(datekey="sent")
    assert li.TemporalStamper.from_json(li.TemporalStamper(day_first=True).to_json()).day_first


def test_stamps_stay_out_of_prompts_and_embeddings():
    node = TextNode(text=CHANGELOG)
    [result] = li.TemporalStamper()([node])
    for mode in (MetadataMode.LLM, MetadataMode.EMBED):
        assert result.get_content(mode) == node.get_content(mode)


def test_an_ingestion_cache_serves_no_stamp_made_with_other_options():
    cache, document = (
        IngestionCache(),
        core.Document(text="Fixed.", metadata={"a": "04/03/2024", "b": "2020"}),
    )

    def first(**options):
        pipeline = IngestionPipeline(transformations=[li.TemporalStamper(**options)], cache=cache)
        return pipeline.run(documents=[document])[0].metadata[FIRST]

    def under(key):
        return lambda metadata: metadata[key]

    assert first(date_key="a") == first(date_key=under("a")) == day("2024-04-03")
    assert first(date_key="a", day_first=True) == day("2024-03-04")
    assert first(date_key="b") == first(date_key=under("b")) == day("2020-01-01")
