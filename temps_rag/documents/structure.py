"""The lines that give a text its structure, in Markdown, reStructuredText and plain text alike.

Nothing here needs the whole file or knows its type, since a stamper sees only the chunks' text.
"""

import re
from collections.abc import Iterator

import numpy as np

from temps_rag.documents.datelines import dateline
from temps_rag.documents.headings import (
    LABEL,
    LONGEST_HEADING,
    MEETING,
    heading_date,
    plain,
)
from temps_rag.documents.lines import BULLET, Lines, StructureLine
from temps_rag.times import Conventions, Interval

_HASHES = re.compile(r" {0,3}(#{1,6}|={1,6}(?= ))(?:[ \t]+|(?<=##)(?![#!]))(?=\S)(?!=)|<h([1-6])\b[^>]*>")
_RULE = re.compile(r"([=~^\"'`#*+.:_-])\1{2,}\s*$")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_DIGIT = re.compile(r"\d")
_SENTENCE_ENDS = (".", "!", "?", ":", "。")
_LONGEST_CODE = 500
_TITLE_LINES, _LONGEST_TITLE = 5, 60
_FRONT_MATTER = re.compile(r"\s*---\r?\n(?:.*\n){1,40}?---")


def find_structure(text: str, date: Interval | None, conventions: Conventions) -> Iterator[StructureLine]:
    """The structure lines of `text`, in order. `date` is its document's, and may lend a year to "4 March"."""
    return _StructureScanner(text, conventions, year_of(date)).scan()


def year_of(days: Interval | None) -> int | None:
    """The year of a month, a quarter or a year. A single day may be beside a new year, so it lends none."""
    if not days or days.first is None or days.last is None or days.last - days.first < 27:
        return None
    first, last = (np.array(days, "M8[D]").astype("M8[Y]").astype(int) + 1970).tolist()
    return first if first == last else None


class _StructureScanner(Lines):
    def __init__(self, text: str, conventions: Conventions, year: int | None) -> None:
        super().__init__(text, conventions, year)
        self.front_matter_end = found.end() if (found := _FRONT_MATTER.match(text)) else 0
        is_markdown = text.startswith("# ") or "\n## " in text
        self.levels = {"=": 1, "-": 2} if is_markdown else {}
        """The level of each kind of underline. reStructuredText numbers them as they first appear."""

    def scan(self) -> Iterator[StructureLine]:
        at, after_structure, entry = 0, True, None
        while at < len(self.lines):
            line = self.lines[at]
            if entry is not None and line and _ends_entry(entry, line, apart=not self.lines[at - 1]):
                yield StructureLine("entry end", self.starts[at], self.starts[at])
                entry, after_structure = None, True
            if not line:
                at, after_structure = at + 1, True
                continue
            apart = after_structure or entry is not None or self._is_apart(at)
            found = self._heading(at, apart) or dateline(self, at, apart)
            after_structure = found is not None
            if found is None:
                at = self._past_code(at)
                continue
            yield found
            entry = line if found.kind == "entry" else None
            if found.kind == "heading" and found.date:
                self.year = year_of(found.date.days) or self.year
            at += 1
            while at < len(self.lines) and self.starts[at] < found.body:
                at += 1

    def _is_apart(self, at: int) -> bool:
        """Within a paragraph, a date at the start of a line may just be where a sentence was wrapped."""
        before, line = self.lines[at - 1], self.lines[at]
        if before.endswith(_SENTENCE_ENDS) or _RULE.match(before):
            return True
        is_title = len(before) < _LONGEST_TITLE and not before.rpartition(" ")[2].islower()
        if is_title and (at <= _TITLE_LINES or LABEL.fullmatch(before) or MEETING.search(before)):
            return True
        return not line[0].isspace() and bool(before[:1].isspace() or BULLET.match(before))

    def _past_code(self, at: int) -> int:
        """The next line to look at: no line of a fenced block is structure."""
        if fence := _FENCE.match(self.lines[at]):
            for below in range(at + 1, min(at + _LONGEST_CODE, len(self.lines))):
                line = self.lines[below]
                if line.lstrip().startswith(fence[1]):
                    return below + 1 if line.endswith(fence[1]) else below
                if line.endswith(fence[1]):
                    return below + 1
        return at + 1  # A fence that is never closed must not hide the rest of the document.

    def _heading(self, at: int, apart: bool) -> StructureLine | None:
        line, below = self.lines[at], self.line(at + 1)
        if hashes := _HASHES.match(line):
            level, taken = int(hashes[2] or len(hashes[1])), 1
            title = line[hashes.end() :].rstrip("#= \t")
        elif not apart or self.starts[at] < self.front_matter_end:
            return None
        elif line == self.line(at + 2) and below and _RULE.match(line) and _underlines(line, below, True):
            level, taken, title = self._level(line[:2]), 3, below
        elif _RULE.match(below) and _underlines(below, line, False):
            level, taken, title = self._level(below[0]), 2, line
        else:
            return None
        title = plain(title)
        date = (
            heading_date(title, self.conventions, self.year)
            if _DIGIT.search(title) or "年" in title
            else None
        )
        return StructureLine("heading", self.starts[at], self.starts[at + taken], title, date, level)

    def _level(self, underline: str) -> int:
        return self.levels.setdefault(underline, len(self.levels) + 1)


def _underlines(rule: str, title: str, overlined: bool) -> bool:
    """Whether `rule` makes a heading of `title`, and is no fence, divider or end of front matter."""
    if len(title) > LONGEST_HEADING or not any(map(str.isalnum, title)):
        return False
    if rule[0] in "=-" and not overlined:
        return not title.startswith(("- ", "* ", "+ ", ">", "|", "```", "    "))
    return len(rule) >= max(len(title.strip()) - 2, 4) and not title.endswith(":")


def _ends_entry(entry: str, line: str, *, apart: bool) -> bool:
    """An entry is a paragraph or an item of a list, with whatever is indented or listed under it."""
    if len(line) - len(line.lstrip()) > len(entry) - len(entry.lstrip()):
        return False
    return bool(BULLET.match(entry)) if BULLET.match(line) else apart
