"""One report, shown in the terminal and saved as Markdown and JSON."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import rich.box
import rich.console
import rich.table
from rich.text import Text

from temps_rag.display import one_line
from temps_rag.eval.files import write_whole

FORMAT = 1

Row = dict[str, Any]


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Row]
    """Values by column name; every row has the same columns."""
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Report:
    title: str
    command: str
    about: Mapping[str, Any]
    """Settings, checksums and versions."""
    tables: Sequence[Table]
    queries: Sequence[Row] = ()
    """The scores of each query under each arm, which only the JSON holds."""

    def save(self, folder: Path) -> None:
        """Write `report.json` and `report.md`."""
        fields = {**vars(self), "tables": [asdict(table) for table in self.tables], "queries": []}
        # Indented, but with each query on one line, to keep the file small and its changes readable.
        head = json.dumps({"format": FORMAT} | fields, indent=1, allow_nan=False).removesuffix("]\n}")
        rows = ",\n".join(json.dumps(row, allow_nan=False) for row in self.queries)
        write_whole(folder / "report.json", f"{head}\n{rows}\n]\n}}\n")
        self.save_markdown(folder / "report.md")

    def save_markdown(self, path: Path) -> None:
        lines = [f"# {_escape(self.title)}", "", f"    {one_line(self.command)}", ""]
        for table in self._filled():
            lines += [f"## {_escape(table.title)}", "", _markdown_row(table.rows[0])]
            lines += ["|---" * len(table.rows[0]) + "|"]
            lines += [_markdown_row(map(_cell, row.values())) for row in table.rows]
            lines += ["", _escape(table.note), ""] if table.note else [""]
        lines += ["## About this run", ""]
        lines += [f"- {name}: {_escape(_cell(value))}" for name, value in self.about.items()]
        write_whole(path, "\n".join(lines) + "\n")

    def __rich__(self) -> rich.console.Group:
        parts: list[rich.console.RenderableType] = [Text(one_line(self.title), style="bold")]
        for table in self._filled():
            shown = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
            for name in table.rows[0]:
                shown.add_column(Text(name), overflow="fold")
            for row in table.rows:
                shown.add_row(*(Text(_cell(value)) for value in row.values()))
            parts += [Text(f"\n{one_line(table.title)}", style="bold"), shown, Text(table.note, style="dim")]
        return rich.console.Group(*parts)

    def _filled(self) -> list[Table]:
        return [table for table in self.tables if table.rows]


def versions(*packages: str) -> dict[str, str]:
    """Of temps-rag and of those `packages` that are installed."""
    return {name: found.version for name in ("temps-rag", *packages) for found in distributions(name=name)}


def _cell(value: object) -> str:
    match value:
        case None:
            return "-"
        case float():
            return f"{value:.1e}" if 0 < abs(value) < 0.00005 else f"{value:.4f}"
        case (float() as low, float() as high):
            return f"[{low:.3f}, {high:.3f}]"
        case Mapping():
            return ", ".join(f"{_cell(name)} {_cell(item)}" for name, item in value.items()) or "-"
        case _:
            return one_line(str(value))


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_<>|&~$]|\[(?![-\d., ]+\](?![(\[:]))", r"\\\g<0>", one_line(text))


def _markdown_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(map(_escape, cells)) + " |"
