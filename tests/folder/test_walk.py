"""Files as people save them give the same passages as clean ones, or a message that names the cause."""

import numpy as np
import pytest

from temps_rag.folder.chunks import MAX_CHARACTERS
from temps_rag.folder.walk import read_folder
from temps_rag.times import read_date

LOG = [("The pump failed, twice.", "2024-03-04"), ("The café reopened.", "2024-11-25")]
CSV = 'date,text\n2024-03-04,"The pump failed, twice."\n2024-11-25,The café reopened.\n'
JSONL = '{"date": "2024-03-04", "text": "The pump failed, twice."}\n{"date": "2024-11-25", "text": "The café reopened."}\n'
NOTES = "# Log\n\n## 2024-03-04\n\nThe pump failed, twice.\n\n## 2024-11-25\n\nThe café reopened.\n"


@pytest.fixture
def read(tmp_path):
    def read(files, **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_folder(tmp_path, **options)

    return read


def days(value):
    interval = read_date(value)
    return interval and "/".join(dict.fromkeys(str(np.datetime64(day, "D")) for day in interval))


def dated(folder):
    assert folder.problems == []
    return [(chunk.text, days(chunk.date)) for chunk in folder.chunks]


def spelt(content, first, second):
    return content.replace("2024-03-04", first).replace("2024-11-25", second)


@pytest.mark.parametrize(("name", "content"), [("a.csv", CSV), ("a.jsonl", JSONL), ("a.md", NOTES)])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n\n").rstrip(),
        lambda text: spelt(text, "4 March 2024", "25 Nov 2024"),
        lambda text: spelt(text, "04/03/2024", "25/11/2024"),
        lambda text: spelt(text, "3/4/2024", "11/25/2024"),
        lambda text: spelt(text, "04.03.2024 09:15", "25.11.2024 18:00"),
    ],
)
def test_every_kind_of_file_however_it_is_saved(read, name, content, save):
    assert dated(read({name: save(content)})) == LOG


@pytest.mark.parametrize(
    "content",
    [
        "Date;Text\n2024-03-04;The pump failed, twice.\n2024-11-25;The café reopened.\n",
        "sep=;\ndate;text\n2024-03-04;The pump failed, twice.\n;\n2024-11-25;The café reopened.\n",
        "date\ttext\n2024-03-04\tThe pump failed, twice.\n2024-11-25\tThe café reopened.\n",
        "Plant log,\n,\n" + CSV,
        CSV.replace("\n", ",,\n"),
        CSV.replace("date,text", " Logged On , TEXT "),
        CSV.replace("failed, twice", "failed,\ntwice"),
        spelt(CSV, "1709543700", "1732557600"),
        'id,text,date\n1999,"The pump failed, twice.",2024-03-04\n2001,The café reopened.,2024-11-25\n',
    ],
)
def test_csv_layouts(read, content):
    assert dated(read({"a.csv": content})) == LOG


def test_a_table_with_no_text_field_is_read_whole(read):
    folder = read({"a.csv": "item,price,valid_from,valid_to\nDay pass,1999,2020-01-01,2021-06-30\n"})
    assert dated(folder) == [("item: Day pass; price: 1999", "2020-01-01/2021-06-30")]


def test_other_fields_are_context_and_metadata_may_be_nested(read):
    row = '{"_id": "a1", "author": "Kim", "text": "Done.", "n": 3, "metadata": {"published": "2024-03-04"}}'
    (chunk,) = read({"a.jsonl": row}).chunks
    assert (chunk.text, chunk.context, days(chunk.date)) == ("Done.", "Kim", "2024-03-04")


def test_fields_can_be_named(read, caplog):
    files = {"a.csv": "Date,Due,Note\n2024-01-01,2024-03-04,Pay rent.\n", "b.csv": CSV}
    assert dated(read(files, text_keys=["Note"], date_keys=["Due"])) == [("Pay rent.", "2024-03-04"), *LOG]
    assert "b.csv has no field 'due'" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("2024-03-04-pump.md", "Fixed."),
        ("2024/03/04/pump.txt", "Fixed."),
        ("2020-01-01.md", "---\ntitle: Pump\nDate: 2024-03-04\n---\nFixed."),
        ("a.md", "+++\ndate = 2024-03-04\n+++\n\nFixed."),
        ("a.md", "---\ndate: 2024-03-04\n---\n# The failure of 1 March 2024\n\nFixed."),
        ("a.md", "---\ndate: 2024-03-04\n---\n## Plans for 2025\n\nFixed."),
        ("a.md", "---\ndate: 2020-01-01\n---\n## [1.2.0] - 2024-03-04\n### Pump\nFixed."),
        ("2024/a.md", "# Meeting, 4 March 2024\n\nFixed."),
        ("a.md", "# 2024\n\n## 4 March\n\nFixed."),
        ("a.txt", "Date: Monday, March 4, 2024\nFixed."),
        ("a.txt", "4 March 2024\n============\nFixed."),
        ("2024-03-04.csv", "text\nFixed.\n"),
    ],
)
def test_where_a_date_may_be(read, name, content):
    assert dated(read({name: content})) == [("Fixed.", "2024-03-04")]


def test_a_section_ends_at_the_next_heading_of_its_level(read):
    notes = "# Mill\n## 2024-03-04\nFixed.\n```\n# not a heading\n```\n## Staff\nKim left on\n3 May 2020.\n"
    assert [(c.line, c.context, days(c.date)) for c in read({"a.md": notes}).chunks] == [
        (3, "Mill", "2024-03-04"),
        (4, "Mill", "2024-03-04"),
        (8, "Mill. Staff", None),
    ]


def test_long_text_is_cut_and_nothing_is_lost(read):
    text = "The wheel turns slowly. " * 200 + "word " * 500
    pieces = [chunk.text for chunk in read({"a.txt": text}).chunks]
    assert max(map(len, pieces)) <= MAX_CHARACTERS
    assert pieces[0].endswith("slowly.")
    assert " ".join(pieces) == text.strip()


@pytest.mark.parametrize(("name", "content"), [("a.csv", CSV), ("a.jsonl", JSONL), ("a.md", NOTES)])
def test_an_ambiguous_date_is_never_guessed(read, name, content):
    files = {name: spelt(content, "04/03/2024", "05/11/2024")}
    (problem,) = read(files).problems
    assert "'04/03/2024' could be day first or month first: pass --day-first" in problem
    assert dated(read(files, day_first=True))[0][1] == "2024-03-04"
    assert dated(read(files, day_first=False))[0][1] == "2024-04-03"


def test_file_names_settle_each_other(read):
    assert "its name could be day first" in read({"04-03-2024.txt": LOG[0][0]}).problems[0]
    folder = read({"25-11-2024.txt": LOG[1][0]})
    assert (dated(folder), folder.day_first) == (LOG, True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.txt", "café".encode("cp1252"), "not UTF-8 text"),
        ("b.csv", CSV.encode("utf-16"), "--encoding"),
        ("b.jsonl", JSONL + "{oops\n", "line 3 is not valid JSON"),
        ("b.jsonl", "[1]", "line 1 is not a JSON object"),
        ("b.csv", CSV.replace('"', ""), "line 2 has more cells"),
        ("b.csv", CSV + '2024-12-01,"never closed\n', "line 4 is not valid CSV"),
        ("b.csv", CSV.partition("\n")[2], "should name the columns"),
        ("b.md", "---\ntitle: [oops\n---\nText.", "front matter"),
    ],
)
def test_an_unreadable_file_is_named_and_costs_only_itself(read, name, content, message):
    folder = read({"a.csv": CSV, name: content})
    (problem,) = folder.problems
    assert problem.startswith(name)
    assert message in problem
    assert len(folder.chunks) == 2


def test_an_encoding_can_be_named(read):
    assert dated(read({"a.csv": CSV.encode("cp1252")}, encoding="cp1252")) == LOG


def test_hidden_and_foreign_files_are_skipped(read):
    assert dated(read({".git/a.txt": "x", "._a.md": b"\xff", "a.png": b"\xff", "empty.csv": "", "A.CSV": CSV})) == LOG
