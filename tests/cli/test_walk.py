"""Files as people save them give the same passages as clean ones, or a message that names the cause."""

from datetime import UTC

import numpy as np
import pytest

from temps_rag.cli.files.chunks import MAX_CHARACTERS
from temps_rag.cli.files.walk import read_folder
from temps_rag.times import read_date

LOG = [("The pump failed, twice.", "2024-03-04"), ("The café reopened.", "2024-11-25")]
CSV = 'date,text\n2024-03-04,"The pump failed, twice."\n2024-11-25,The café reopened.\n'
JSONL = "".join(f'{{"date": "{date}", "text": "{text}"}}\n' for text, date in LOG)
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
        lambda text: text.replace("é", "e\u0301"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("pump", "\x1b[1;32mpump\x1b[0m"),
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
        ',date,text\n0,2024-03-04,"The pump failed, twice."\n1,2024-11-25,The café reopened.\n',
        CSV.replace("date,", ","),
        'date\ttext\n2024-03-04\t"The pump failed,\ntwice."\n2024-11-25\tThe café reopened.\n',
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
    assert dated(folder) == [("Item: Day pass. Price: 1999.", "2020-01-01/2021-06-30")]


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
        ("a.md", "---\nlastmod: 2025-01-01\ncreated: 2024-03-04\n---\nFixed."),
        ("a.md", "# March 2024\n\n## Monday 4 March: the pump\n\nFixed."),
        ("2024/a.txt", "Monday 4 March\nFixed."),
        ("a.md", "**Date:** 2024-03-04\n\nFixed."),
        ("a.md", "- **4 March 2024** Fixed."),
        ("a.txt", "[2024-03-04 09:15:02] Fixed."),
        ("a.csv", "Updated,Created,Text\n2025-01-01,04/Mar/24 9:15 AM,Fixed.\n"),
        ("a.csv", "Year,Month,Day,Text\n2024,3,4,Fixed.\n"),
        ("a.csv", "Year,Month,Day,Text\n2024,March,4,Fixed.\n"),
        ("a.jsonl", '{"ts": "1709543700.000200", "text": "Fixed."}'),
        ("a.jsonl", '{"fields": {"created": "2024-03-04"}, "body": "Fixed."}'),
    ],
)
def test_where_a_date_may_be(read, name, content):
    assert dated(read({name: content})) == [("Fixed.", "2024-03-04")]


def test_each_mail_has_its_own_date_subject_and_sender(read):
    thread = (
        "From: Lee Park <lee@example.com>\nSent: Monday, November 25, 2024 9:03 AM\nTo: ops;\n  all\n"
        "Subject: RE: Office \n\nMill Lane it is.\n\n-----Original Message-----\nFrom: Dana\n"
        "Date: Mon, 4 Mar 2024 23:15:00 -0800\nSubject: Office\n\nHi all,\n\nWe move.\n\nThanks,\nDana\n"
    )
    assert [(c.line, c.context, c.text, c.date) for c in read({"1.txt": thread}).chunks] == [
        (7, "Office. From Lee Park", "Mill Lane it is.", "2024-11-25T09:03:00"),
        (14, "Office. From Dana", "Hi all, We move. Thanks, Dana", "2024-03-04T23:15:00-08:00"),
    ]


@pytest.mark.parametrize(
    "log",
    [
        "- 2024-03-04: The pump failed,\n  twice.\n- 2024-11-25: The café reopened.\n",
        "1. 4 March 2024 – The pump failed, twice.\n2. 25 November 2024 – The café reopened.\n",
        "2024-03-04 09:15:02 The pump failed, twice.\n2024-11-25T18:00:00Z The café reopened.\n",
        "04/03/2024\tThe pump failed, twice.\n25/11/2024\tThe café reopened.\n",
    ],
)
def test_each_dated_line_is_a_passage(read, log):
    assert dated(read({"a.txt": log})) == LOG


def test_a_quoted_mail_keeps_its_own_date(read):
    reply = "From: Lee\nDate: 2024-11-25\n\nOn Mon, Mar 4, 2024 at 11:15 PM Dana wrote:\n> We move.\n\nNo.\n"
    assert [date for _, date in dated(read({"a.txt": reply}))] == ["2024-03-04", "2024-11-25"]


def test_a_date_that_is_part_of_a_sentence_stays_in_it(read):
    text = "On 1 March 2024 Kim left.\n4 March 2024 was a Monday.\nMay 2020 sales fell."
    assert dated(read({"a.txt": text})) == [(text.replace("\n", " "), None)]


def test_words_on_a_dated_line_are_not_lost(read):
    lines = [
        "1.2 (2024-11-25) Faster start",
        "1.1 (2024-03-04) First release",
        "Date: 2020-01-02, in the hall",
    ]
    days = ["2024-11-25", "2024-03-04", "2020-01-02"]
    for at, line in enumerate(lines):
        assert dated(read({"a.txt": f"{line}\n\n1.0 (2019-01-01)\nOld."}))[0] == (line, days[at])


def test_each_row_of_a_markdown_table_is_a_passage(read):
    table = "| Year | Rate |\n|---|---|\n| 2022 | 58c |\n| 2023 | 65c |\n"
    rows = [(chunk.line, chunk.text) for chunk in read({"a.md": table}).chunks]
    assert rows == [(3, "Year: 2022. Rate: 58c."), (4, "Year: 2023. Rate: 65c.")]


def test_a_second_date_stays_in_the_text_in_one_spelling(read):
    folder = read({"a.csv": "Created,Summary,Resolved\n25/11/2024,Leak,02/12/2024\n"})
    assert dated(folder) == [("Summary: Leak. Resolved: 2024-12-02.", "2024-11-25")]


def test_years_may_be_a_start_and_an_end_but_amounts_are_no_dates(read):
    files = {"a.csv": "ceo,start,end\nAda,2010,2016\n", "b.csv": "from,to,updates\n100,500,1999\n"}
    assert [date for _, date in dated(read(files))] == ["2010-01-01/2016-12-31", None]


@pytest.mark.parametrize("end", ["present", "Current", "9999-12-31T23:59:59Z", ""])
def test_an_end_may_be_open(read, caplog, end):
    folder = read({"a.csv": f"ceo,start,end\nAda,2010,2016\nBo,2017,{end}\nCy,2018,{end}\n"})
    assert [read_date(chunk.date).last is None for chunk in folder.chunks] == [False, True, True]
    assert (folder.chunks[1].text, caplog.messages) == ("Ceo: Bo.", [])


@pytest.mark.parametrize("sent", ["Mon, 4 Mar 2024 23:15:00 EST", "Monday, March 4, 2024 11:15 PM EST"])
def test_a_mails_zone_is_kept(read, sent):
    (chunk,) = read({"a.txt": f"From: Lee\nDate: {sent}\n\nFixed."}).chunks
    assert days(read_date(chunk.date, zone=UTC)) == "2024-03-05"


def test_records_of_one_file_may_differ_in_their_fields(read):
    mixed = JSONL.replace('"date"', '"published"', 1).replace('"text"', '"body"', 1)
    assert dated(read({"a.jsonl": mixed})) == LOG


def test_unreadable_dates_get_one_warning_that_names_the_place(read, caplog):
    assert dated(read({"a.csv": spelt(CSV, "soon", "later")})) == [(text, None) for text, _ in LOG]
    (warning,) = caplog.messages
    assert warning.startswith("a.csv: line 2, date: cannot read 'soon' as a date; 2 such")


@pytest.mark.parametrize("name", ["date", "Logged On", "due_date"])
def test_a_spreadsheets_serial_dates_get_a_warning(read, caplog, name):
    folder = read({"a.csv": spelt(CSV, "45355", "45621.75").replace("date", name)})
    assert dated(folder) == [(text, None) for text, _ in LOG]
    (warning,) = caplog.messages
    assert f"line 2, {name.lower()}: 45355 looks like a spreadsheet's serial date" in warning


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (
            ",item,price\n0,Pass,5\n1,Bike,2\n",
            [("Item: Pass. Price: 5.", None), ("Item: Bike. Price: 2.", None)],
        ),
        (",fare\n2019,5\n", [("Fare: 5.", "2019-01-01/2019-12-31")]),
    ],
)
def test_the_index_that_pandas_writes(read, content, rows):
    assert dated(read({"a.csv": content})) == rows


@pytest.mark.parametrize(
    "cells", [['"Fixed', "Oiled"], ['"Fixed" he said', 'A 5" pipe'], ['"Fixed', 'a pipe of 5"'], ['"A', '"B']]
)
def test_a_quote_in_a_tsv_may_be_an_ordinary_character(read, cells):
    folder = read({"a.tsv": f"date\ttext\n2024-03-04\t{cells[0]}\n2024-11-25\t{cells[1]}\n"})
    assert dated(folder) == [(cells[0], "2024-03-04"), (cells[1], "2024-11-25")]


def test_a_very_long_cell_is_read(read):
    assert len(read({"a.csv": "text\n" + "word " * 40_000}).chunks) == 200


def test_versions_and_addresses_do_not_settle_the_day_order(read):
    assert "could be day first" in read({"a.md": "# 04/03/2024\nv1.13.10 is on 10.20.30.40"}).problems[0]


def test_a_section_ends_at_the_next_heading_of_its_level(read):
    notes = "# Mill\n## 2024-03-04\nFixed.\n```\n# not a heading\n```\n## Staff\nKim left on\n3 May 2020.\n"
    assert [(c.line, c.context, days(c.date)) for c in read({"a.md": notes}).chunks] == [
        (3, "Mill", "2024-03-04"),
        (5, "Mill", "2024-03-04"),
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


def test_a_language_other_than_english_settles_the_day_order(read):
    german = "## 04.03.2024\n\nDie Pumpe wurde repariert und wir haben das Dach geprüft."
    assert dated(read({"a.md": german}))[0][1] == "2024-03-04"
    polish = "## 4 marca 2024\n\nPompa została naprawiona i sprawdziliśmy dach, ale nie jest dobrze."
    assert dated(read({"a.md": polish}))[0][1] == "2024-03-04"
    assert dated(read({"a.md": "## 04.03.2024\n\nPumpe."}, language="de")) == [("Pumpe.", "2024-03-04")]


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
        ("b.txt", "pump".encode("utf-16-le"), "NUL bytes"),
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
    assert (
        dated(read({".git/a.txt": "x", "._a.md": b"\xff", "a.png": b"\xff", "empty.csv": "", "A.CSV": CSV}))
        == LOG
    )


def test_a_month_as_a_spreadsheet_shows_it(read):
    folder = read({"a.csv": "month,text\nMar-23,Rain.\nDec-99,Snow.\n"})
    assert dated(folder) == [("Rain.", "2023-03-01/2023-03-31"), ("Snow.", "1999-12-01/1999-12-31")]


def test_a_release_line_with_links_and_a_note_named_by_its_minute(read):
    files = {
        "202603141015 Kiln.md": "Fired.",
        "a.txt": "1.13.4 — June 2, 2022 — Diff — Docs\n\nNew.\n\n"
        "1.13.3 — April 23, 2022 — Diff — Docs\n\nOld.",
    }
    assert dated(read(files)) == [("Fired.", "2026-03-14"), ("New.", "2022-06-02"), ("Old.", "2022-04-23")]


def test_columns_that_are_headed_by_dates(read):
    assert dated(read({"a.csv": "region,Jan 2023,Feb 2023\nNorth,12,\nSouth,7,9\n"})) == [
        ("Region: North. Jan 2023: 12.", "2023-01-01/2023-01-31"),
        ("Region: South. Jan 2023: 7.", "2023-01-01/2023-01-31"),
        ("Region: South. Feb 2023: 9.", "2023-02-01/2023-02-28"),
    ]


@pytest.mark.parametrize(
    ("header", "label"),
    [("text", ""), ("Plant log\n\ntext", ""), ("sep=;\ntext", ""), ("Remark", "Remark: ")],
)
@pytest.mark.parametrize(
    "lines", [["It failed; we fixed it.", "It rained."], ["One; two; three.", "A, b; c."]]
)
def test_one_column_with_delimiters_in_its_text(read, header, label, lines):
    assert dated(read({"a.csv": "\n".join([header, *lines])})) == [(label + line, None) for line in lines]


MAIL = "From: =?utf-8?q?Ren=C3=A9?= <r@example.com>\nDate: 25 Nov 2024 09:03 +0100\nSubject: Café \n{}\n{}\n"


@pytest.mark.parametrize(
    ("fields", "body"),
    [
        ("", "The café reopened."),
        ("Content-Type: text/plain; charset=unknown-8bit\n", "The café reopened."),
        ("Content-Type: text/html; charset=utf-8\n", "<p>The caf&eacute; reopened.</p>"),
        (
            "Content-Type: multipart/mixed; boundary=b\n",
            "--b\nContent-Type: text/plain; charset=latin-1\nContent-Transfer-Encoding: quoted-printable\n\n"
            "The caf=E9 re=\nopened.\n--b\nContent-Disposition: attachment\n\nIgnored.\n--b--",
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_mail(read, fields, body, newline):
    folder = read({"a.eml": MAIL.format(fields, body).replace("\n", newline)})
    assert (dated(folder), folder.chunks[0].context) == (LOG[1:], "Café. From René")


def test_a_mailbox_dates_each_mail_and_each_quote(read):
    reply = MAIL.format("", "The café reopened.\n\nOn 1 June 2024, Kim wrote:\n> Is it shut?")
    older = "Date: 4 Mar 2024 10:00 +0000\nSubject: Pump\n\n>From noon it failed."
    box = "".join(f"From a@example.com Mon Mar  4 10:00:00 2024\n{mail}\n" for mail in (reply, older))
    assert [(each.line, each.text, days(each.date)) for each in read({"a.mbox": box}).chunks] == [
        (6, "The café reopened.", "2024-11-25"),
        (8, "On 1 June 2024, Kim wrote: > Is it shut?", "2024-06-01"),
        (15, "From noon it failed.", "2024-03-04"),
    ]


def test_a_missing_value_is_no_context(read):
    assert read({"a.csv": "text,a,b,c,d\nRain.,NaN,n/a,#DIV/0!,North\n"}).chunks[0].context == "North"


def test_a_file_that_is_no_mail_is_named(read):
    assert "a.eml: line 1 starts no mail" in read({"a.eml": "Hello."}).problems[0]
