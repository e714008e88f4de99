"""PDF, HTML and reStructuredText give the passages that Markdown would, and say where each sentence is."""

import io

import numpy as np
import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from temps_rag.cli import main
from temps_rag.cli.files.walk import read_folder
from temps_rag.times import read_date

PICTURE = None


def pdf(*pages, password=None, **about):
    """A PDF with these lines of text on each page. A page of `PICTURE` is a scan."""
    writer = PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    for lines in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        fonts = DictionaryObject({NameObject("/F"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        shown = " ".join(f"({line}) Tj 0 -14 Td" for line in lines or ())
        drawn = f"BT /F 12 Tf 50 750 Td {shown} ET" if lines else "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI\nQ"
        stream.set_data(drawn.encode())
        page.replace_contents(stream)
    writer.add_metadata({f"/{key}": value for key, value in about.items()})
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_folder(tmp_path / name)

    return read


def iso(value):
    days = read_date(value)
    return days and "/".join(dict.fromkeys(str(np.datetime64(day, "D")) for day in days))


def sentences(folder):
    assert folder.problems == []
    return [
        (each.place.line, each.text, iso(chunk.date)) for chunk in folder.chunks for each in chunk.sentences
    ]


HTML = """<!DOCTYPE html><html><head><title>Mill</title><style>p { color: red }</style></head>
<body><nav><a href="/">Home</a></nav><!-- a
comment -->
<h2>Version 1.2<a class="headerlink" href="#a">¶</a></h2>
<p><time datetime="2024-11-25">3 days ago</time></p>
<p>The <b>caf&eacute;</b>
reopened.
It was full.</p><script>var a = "<p>no</p>";</script>
<h2>Version 1.1 (2024-03-14)</h2>
<ul><li>The pump failed.
<li><p>It was mended.</p></ul>
<table><tr><th>Part<th>Cost
<tr><td>Seal<td>5</table>
<pre># not a heading</pre>
<p># nor this
"""
RST = """Mill
====

Version 1.2
-----------

:Date: 2024-11-25

The **café**
reopened.
It was full.

.. a comment

Version 1.1 (2024-03-14)
------------------------

- The pump failed.

- It was mended. :pr:`12`

==== ====
Part Cost
==== ====
Seal 5
==== ====

.. versionadded:: 1.1
   A valve.
"""


def test_html(read):
    folder = read("a.html", HTML)
    assert sentences(folder) == [
        (6, "The café reopened.", "2024-11-25"),
        (8, "It was full.", "2024-11-25"),
        (10, "- The pump failed.", "2024-03-14"),
        (11, "- It was mended.", "2024-03-14"),
        (13, "Part: Seal.", "2024-03-14"),
        (13, "Cost: 5.", "2024-03-14"),
        (14, "# not a heading", "2024-03-14"),
        (15, "# nor this", "2024-03-14"),
    ]
    assert folder.chunks[0].context == "Mill. Version 1.2"


def test_a_pages_date_may_be_in_its_head(read):
    page = (
        '<meta property="article:published_time" content="2024-03-14T09:00:00Z">' + "<div>" * 3000 + "Fixed."
    )
    assert sentences(read("a.htm", page)) == [(1, "Fixed.", "2024-03-14")]


def test_restructured_text(read):
    folder = read("a.rst", RST)
    assert sentences(folder) == [
        (9, "The café reopened.", "2024-11-25"),
        (11, "It was full.", "2024-11-25"),
        (18, "- The pump failed.", "2024-03-14"),
        (20, "- It was mended.", "2024-03-14"),
        (20, ":pr:`12`", "2024-03-14"),
        (25, "Part: Seal.", "2024-03-14"),
        (25, "Cost: 5.", "2024-03-14"),
        (28, "versionadded 1.1 A valve.", "2024-03-14"),
    ]
    assert folder.chunks[0].context == "Mill. Version 1.2"


def test_restructured_text_includes_no_other_file(read, tmp_path):
    (tmp_path / "other").write_text("Elsewhere.")
    folder = read("a.rst", f"Here.\n\n.. include:: {tmp_path / 'other'}\n")
    assert folder.chunks[0].text == "Here."
    assert "Elsewhere" not in str(folder.chunks)


def test_a_pdf_has_pages_a_title_and_a_reported_period(read):
    cover = ["QUARTERLY REPORT", "For the quarterly period ended June 30, 2023"]
    content = pdf(cover, ["Sales rose.", "Costs fell."], Title="Mill", CreationDate="D:20230803120000")
    chunk = read("a.pdf", content).chunks[-1]
    assert chunk.sentences == (("Sales rose.", (1, 2)), ("Costs fell.", (2, 2)))
    assert (chunk.context, iso(chunk.date), iso(chunk.reported)) == (
        "Mill",
        "2023-08-03",
        "2023-04-01/2023-06-30",
    )
    assert iso(read("2023-08-01.pdf", content).chunks[-1].date) == "2023-08-01"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: pdf(["Fixed."], password="secret"), "it is encrypted"),
        (lambda: pdf(PICTURE), "run it through OCR"),
        (lambda: pdf(["Fixed."])[:200], "damaged, or not a PDF"),
        (lambda: b"", "damaged, or not a PDF"),
    ],
)
def test_a_pdf_that_cannot_be_read_names_the_cause(read, content, cause):
    (problem,) = read("a.pdf", content()).problems
    assert cause in problem


def test_a_pdf_that_opens_without_a_password_is_read(read):
    assert sentences(read("a.pdf", pdf(["Fixed."], password=""))) == [(1, "Fixed.", None)]


def test_scanned_pages_among_others_get_a_warning(read, caplog):
    assert len(read("a.pdf", pdf(["Fixed."], PICTURE)).chunks) == 1
    assert "a.pdf: 1 page(s), from page 2 on, hold pictures and no text" in caplog.text


def test_search_cites_the_page(read, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("temps_rag.embedding.cache_folder", lambda: tmp_path / "cache")
    read("a.pdf", pdf(["The river is wide."], ["Herons nest here.", "The pump failed."]))
    assert main(["search", str(tmp_path / "a.pdf"), "What failed?", "-k", "1"]) == 0
    assert capsys.readouterr().out.startswith("1. a.pdf, page 2, line 2 · undated")


@pytest.mark.parametrize(
    "page",
    [
        "<table><tr><td rowspan=2>4 March 2024<td>Pump<tr><td>Roof<tr><td>25 November 2024<td>Cafe</table>",
        "<table><tr><th>Date<th>Item<tr><td rowspan=2>4 March 2024<td>Pump<tr><td>Roof"
        "<tr><td>25 November 2024<td>Cafe</table>",
        "<button>4 March 2024</button><div><p>Pump<p>Roof</div><button>Copy</button>"
        "<button><span>25 November 2024</span></button><p>Cafe",
    ],
)
def test_a_date_that_spans_rows_or_stands_in_a_button(read, page):
    chunks = read("a.html", page).chunks
    days = [str(np.datetime64(read_date(chunk.date).first, "D")) for chunk in chunks]
    assert days == ["2024-03-04", "2024-03-04", "2024-11-25"]
    assert all(word in chunk.text for word, chunk in zip(("Pump", "Roof", "Cafe"), chunks, strict=True))
