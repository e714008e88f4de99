"""Markdown that is written from a file of another kind, and that knows where each of its lines came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from temps_rag.cli.files.chunks import Place, labelled

_FENCE = "`" * 8


@dataclass
class Draft:
    fields: dict[str, Any] = field(default_factory=dict)
    """Its title and date, as front matter would give them."""
    exported: str | None = None
    """When the file was made, which dates it only if nothing else does."""
    lines: list[str] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    lists: int = 0
    """How many lists the next line is inside."""
    opens_item: bool = False

    def add(self, text: str, line: int, page: int | None = None) -> None:
        """Lines of the current paragraph, of which the first is on `line`."""
        for below, words in enumerate(text.split("\n")):
            if words := words.strip():
                # Indented, such a line cannot be taken for a heading or a fence.
                lead = "    " if re.match(r"[#=]|```|~~~", words) else ""
                if self.lists:
                    lead = "  " * (self.lists - 1) + ("- " if self.opens_item else f"  {lead}")
                self._write(lead + words, Place(line + below, page))
                self.opens_item = False

    def end_paragraph(self) -> None:
        if self.lines and self.lines[-1] and not self.lists:
            self._write("", self.places[-1])

    def heading(self, level: int, text: str, line: int) -> None:
        if text.strip():
            self._apart(f"{'#' * min(level, 6)} {' '.join(text.split())}", line)

    def code(self, text: str, line: int) -> None:
        self.end_paragraph()
        for below, words in enumerate([_FENCE, *text.split("\n"), _FENCE], start=-1):
            self._write(words, Place(line + max(below, 0)))

    def table(self, names: Sequence[str], rows: Sequence[tuple[int, Sequence[str]]]) -> None:
        """A paragraph for each row, given with its line, under the columns' names where they fit."""
        if names and not (rows and all(len(cells) == len(names) for _, cells in rows)):
            rows, names = [(rows[0][0] if rows else 1, names), *rows], ()
        for line, cells in rows:
            self.end_paragraph()
            text = labelled(zip(names, cells, strict=True)) if names else " | ".join(filter(None, cells))
            self.add(" ".join(text.split()), line)
        self.end_paragraph()

    def _apart(self, text: str, line: int) -> None:
        for words in ("", text, ""):
            self._write(words, Place(line))

    def _write(self, text: str, place: Place) -> None:
        self.lines.append(text)
        self.places.append(place)
