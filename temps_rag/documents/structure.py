"""The lines that give a text its structure, in Markdown, reStructuredText and plain text alike.

Nothing here needs the whole file or knows its type, since a stamper sees only the chunks' text.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from temps_rag.documents.datelines import dateline
from temps_rag.documents.headings import (
    LABEL,
    LONGEST_HEADING,
    MEETING,
    YEAR_SIGN,
    Date,
    heading_date,
    in_language_of,
    plain,
)
from temps_rag.documents.lines import BULLET, Kind, Lines, StructureLine
from temps_rag.timeline.messages import Message, find_messages
from temps_rag.timeline.passage import anchor_of
from temps_rag.timeline.vocabulary import document_words
from temps_rag.times import Conventions, Interval

_HASHES = re.compile(r" {0,3}(#{1,6}|={1,6}(?= ))(?:[ \t]+|(?<=##)(?![#!]))(?=\S)(?!=)|<h([1-6])\b[^>]*>")
_RULE = re.compile(r"([=~^\"'`#*+.:_-])\1{2,}\s*$")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_MAY_HOLD_DATE = re.compile(rf"\d|{YEAR_SIGN}")
_REPLY_PREFIX = re.compile(rf"(?:{document_words('reply_prefix')} ?[:：]\s*)*", re.I)
_SENTENCE_ENDS = (".", "!", "?", ":", "。")
_LONGEST_CODE = 500
_TITLE_LINES, _LONGEST_TITLE = 5, 60
_FRONT_MATTER = re.compile(r"\s*---\r?\n(?:.*\n){1,40}?---")


def find_structure(text: str, date: Interval | None, conventions: Conventions) -> Iterator[StructureLine]:
    """The structure lines of `text`, in order. `date` is its document's, and may lend a year to "4 March"."""
    messages = find_messages(text, anchor_of(date), conventions)
    return _StructureScanner(text, in_language_of(text, conventions), year_of(date)).scan(messages)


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

    def scan(self, messages: Sequence[Message]) -> Iterator[StructureLine]:
        # What follows a quote in a mail is under that mail's header already.
        opening = {
            each.start: each for each in messages if each.header.kind != "mail" or each.body > each.start
        }
        at, after_structure, entry = 0, True, None
        while at < len(self.lines):
            line, start = self.lines[at], self.starts[at]
            if entry is not None and line and _ends_entry(entry, line, apart=not self.lines[at - 1]):
                yield StructureLine("entry end", start, start)
                entry, after_structure = None, True
            if message := opening.get(start):
                yield self._of_message(message)
                if (
                    message.header.kind != "mail"
                    and message.end not in opening
                    and message.end < len(self.text)
                ):
                    yield StructureLine("entry end", message.end, message.end)
                end = message.body if message.header.kind == "mail" else message.end
                at, after_structure, entry = self._line_from(at, end), True, None
            elif not line:
                at, after_structure = at + 1, True
            else:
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
                at = self._line_from(at, found.body)

    def _line_from(self, at: int, offset: int) -> int:
        """The first line after line `at` that starts at `offset` or later."""
        return bisect_left(self.starts, offset, at + 1)

    def _of_message(self, message: Message) -> StructureLine:
        """A mail opens a section. A quote or a chat line dates only itself, as a log's entry does."""
        header, written = message.header, message.moment.isoformat()
        if message.guessed:  # As it was written, so that `temps-rag search` can refuse to guess.
            written = f"{message.guessed} {written[11:]}".strip()
        date = Date(0, 0, written, message.days)
        subject = _REPLY_PREFIX.sub("", plain(self.text[slice(*header.subject)]), count=1)
        words = ". ".join(filter(None, [subject, header.sender if header.kind != "chat" else ""]))
        kind: Kind = "dateline" if header.kind == "mail" else "entry"
        # An attribution or a speaker's name says who is speaking, so it stays in the text.
        body = message.body if words or (header.kind == "chat" and not header.sender) else message.start
        return StructureLine(kind, message.start, body, words, date, style=header.kind, words=words)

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
        date = heading_date(title, self.conventions, self.year) if _MAY_HOLD_DATE.search(title) else None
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
