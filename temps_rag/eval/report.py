"""One report, shown in the terminal and saved as Markdown and JSON."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import distributions
from itertools import takewhile
from pathlib import Path
from typing import Any

import rich.box
import rich.table
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from temps_rag.display import one_line
from temps_rag.files import write_whole

FORMAT = 1

Row = dict[str, Any]


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Row]
    """Values by column name; every row has the same columns."""
    note: str = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(one_line(self.title), style="bold")
        for names in _blocks(self.rows, options.max_width):
            shown = rich.table.Table(box=rich.box.SIMPLE_HEAD, padding=(0, 1, 0, 0), show_edge=False)
            for name in names:
                shown.add_column(Text(name), overflow="fold")
            for row in self.rows:
                shown.add_row(*(Text(_cell(row[name])) for name in names))
            yield from ("", shown)
        if self.note:
            yield Text(f"\n{self.note}", style="dim")


class Summary(dict[str, Any]):
    """Plain data that prints as a short report, in a terminal and in a notebook."""

    def _parts(self) -> Iterator[Table | str]:
        """Its tables, and its paragraphs, whose text must be safe to show."""
        raise NotImplementedError

    def __str__(self) -> str:
        parts = (part if isinstance(part, str) else _as_text(part) for part in self._parts())
        return "\n\n".join(filter(None, parts))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return dict, (dict(self),)  # so that no pickle names a private class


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

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(one_line(self.title), style="bold")
        for table in self._filled():
            yield from ("", table)

    def _filled(self) -> list[Table]:
        return [table for table in self.tables if table.rows]


def versions(*packages: str) -> dict[str, str]:
    """Of temps-rag and of those `packages` that are installed."""
    names = "temps-rag", "temps-rag-slim", *packages
    return {name.removesuffix("-slim"): found.version for name in names for found in distributions(name=name)}


def _as_text(table: Table) -> str:
    if not table.rows:
        return ""
    Console(file=(text := io.StringIO()), width=120, color_system=None, force_jupyter=False).print(table)
    # ASCII, so that it prints under any encoding.
    lines = (
        line.replace("─", "-") if not line.strip("─ ") else line for line in text.getvalue().splitlines()
    )
    return "\n".join(line.rstrip() for line in lines if line.strip())


def _blocks(rows: Sequence[Row], width: int) -> list[list[str]]:
    """The columns in groups that fit a terminal. Each group repeats the leading columns of text."""
    needs = {name: 2 + max(len(name), *(len(_cell(row[name])) for row in rows)) for name in rows[0]}
    labels = list(takewhile(lambda name: isinstance(rows[0][name], str), needs))
    blocks = [[*labels]]
    for name in list(needs)[len(labels) :]:
        if blocks[-1] != labels and sum(needs[each] for each in [*blocks[-1], name]) > width:
            blocks.append([*labels])
        blocks[-1].append(name)
    return blocks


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
