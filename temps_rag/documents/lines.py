"""A text as lines, and the structure lines that are found among them."""

import re
from itertools import accumulate
from typing import Literal, NamedTuple

from temps_rag.documents.headings import Date
from temps_rag.times import Conventions

BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+")

Kind = Literal["heading", "dateline", "entry", "entry end", "trailer"]


class StructureLine(NamedTuple):
    """`heading` has markup and a level. `dateline` is any unmarked line that opens a section. `entry` is a
    dated line of a log, which holds until its `entry end`. `trailer` dates the section that it closes."""

    kind: Kind
    start: int
    body: int
    """Where the text under it starts."""
    text: str = ""
    date: Date | None = None
    level: int = 0
    style: str = ""
    """Datelines of one style follow each other, as headings of one level do."""
    words: str | None = None
    """Its words, where they are not simply its text without the date."""


class Lines:
    """`year` is the one that a date with none is in, so far as the text up to here shows it."""

    def __init__(self, text: str, conventions: Conventions, year: int | None) -> None:
        self.text, self.conventions, self.year = text, conventions, year
        lines = text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self.lines = [line.rstrip().lstrip("\ufeff\f") for line in lines]

    def line(self, at: int) -> str:
        """Empty past the end."""
        return self.lines[at] if at < len(self.lines) else ""
