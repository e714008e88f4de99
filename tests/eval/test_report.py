import json
from dataclasses import replace
from html import unescape

from markdown_it import MarkdownIt
from rich.console import Console

from temps_rag.cli.eval import command_line, show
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


def test_a_terminal_that_is_not_utf_8(tmp_path, monkeypatch):
    with (tmp_path / "out.txt").open("w", encoding="cp1252") as stdout:
        monkeypatch.setattr("sys.stdout", stdout)
        show(replace(REPORT, title="MRR by α"), tmp_path)
    assert "0.2500" in (tmp_path / "out.txt").read_text("cp1252")


def test_the_recorded_command_can_be_run_again():
    given = {"serve_flags": "--enforce-eager", "sweep": [], "seed": 42, "data": "my data", "out": "here"}
    command = command_line("run", given, dict.fromkeys(given) | {"seed": 42})
    assert command == "run --serve-flags=--enforce-eager --sweep --data 'my data'"


def test_a_narrow_terminal_gets_whole_figures_beside_their_labels(capsys):
    row = {"arm": "cross-encoder"} | {f"measure {n}": (n / 10, 0.9) for n in range(8)}
    Console(width=60).print(replace(REPORT, tables=[Table("Wide", [row])]))
    lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("cross-encoder")]
    assert all(any(f"[0.{n}00, 0.900]" in line for line in lines) for n in range(8))


def test_text_stays_text_in_the_terminal(capsys):
    Console(width=200).print(REPORT)
    assert f"{MARKUP} \\x1b[2J" in capsys.readouterr().out
