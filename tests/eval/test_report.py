import json
from html import unescape

from markdown_it import MarkdownIt
from rich.console import Console

from temps_rag.eval.report import Report, Table

MARKUP = "a|b <i>c</i> **d** [1](e) ![f](g) `h` [red]j[/red] :smile: &amp;"
ROWS = [{"text": f"{MARKUP}\n\x1b[2J", "MRR": 0.25, "p": 3e-9, "interval": (0.1, 0.2), "none": None}]
REPORT = Report(title="Title", command="run", about={}, tables=[Table("One", ROWS)], queries=[{"EM": 1}] * 2)


def test_markdown_and_json(tmp_path):
    REPORT.save(tmp_path)
    html = MarkdownIt().enable("table").render((tmp_path / "report.md").read_text())
    cells = [line.removeprefix("<td>").removesuffix("</td>") for line in html.split("\n") if "<td>" in line]
    assert "<" not in cells[0]
    assert list(map(unescape, cells)) == [f"{MARKUP} \\x1b[2J", "0.2500", "3.0e-09", "[0.100, 0.200]", "-"]
    saved = json.loads((tmp_path / "report.json").read_text())
    assert (saved["tables"][0]["rows"][0]["text"], saved["queries"]) == (ROWS[0]["text"], [{"EM": 1}] * 2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.json", "report.md"]


def test_text_stays_text_in_the_terminal(capsys):
    Console(width=200).print(REPORT)
    assert f"{MARKUP} \\x1b[2J" in capsys.readouterr().out
