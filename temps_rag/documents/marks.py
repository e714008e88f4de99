"""The lines that give a text its structure, in Markdown, reStructuredText and plain text alike.

Nothing here needs the whole file or knows its type, since a stamper sees only the chunks' text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from email import message_from_string
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np

from temps_rag.documents.headings import (
    LABEL,
    LONGEST_HEADING,
    PUNCTUATION,
    VERSION,
    Date,
    dates_in,
    heading_date,
    is_release,
    plain,
    words_beside,
)
from temps_rag.times import Conventions, Interval

_HASHES = re.compile(r" {0,3}(#{1,6}|={1,6}(?= ))(?:[ \t]+|(?<=##)(?![#!]))(?=\S)(?!=)|<h([1-6])\b[^>]*>")
_RULE = re.compile(r"([=~^\"'`#*+.:_-])\1{2,}\s*$")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+")
_FULL_DATE = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d|\d[-/.]\d\d?[-/.]\d\d|\d年")
_DIGIT = re.compile(r"\d")
_SEPARATOR = re.compile(r"[*_\])]*(?:\s*[:|–—-][*_]*(?!\S)|(?<=\])|\t)\s*")
_EMPHASIS = re.compile(r"</?[a-z]{1,6}(?: [^<>@]{0,80})?/?>|\b_+|_+\b")
_NOTHING_MORE = re.compile(r"(?:\s*[(（][^\W\d]{1,9}[)）])?\W*")
"""At most a weekday, in brackets."""
_SENTENCE_ENDS = (".", "!", "?", ":", "。")
_DATE_WITHIN = 120
_TITLE_LINES, _LONGEST_TITLE = 5, 60
_FRONT_MATTER = re.compile(r"\s*---\r?\n(?:.*\n){1,40}?---")

MEETING = re.compile(
    r"\b(?:minutes|meeting|agenda|notes|stand-?up|sync|retro(?:spective)?|session|call|diary|journal|entry|week"
    r"|\w*protokoll|\w*sitzung|acta|ata|reuni[oóã][no]|réunion|séance"
    r"|compte[ -]rendu|procès-verbal|verbale|riunione|notulen|\w*vergadering)\b|会议|会議|議事録",
    re.I,
)
_VERB = re.compile(
    r"\b(?:is|are|was|were|will|ha[sd]|have|we|i|this|that|which|moved|postponed|scheduled|see)\b", re.I
)
_RELEASE_LEAD = re.compile(
    r"\W*(?:(?:[\w'’]+ ){0,2}(?:changes|changelog|new|news|notes) (?:in|for|with|of|between) )?"
    r"(?:[\w@/.-]+ )?(?:version|release)?\W*",
    re.I,
)
_BARE_RELEASE = re.compile(
    r"(?:\*\*|\[)?(?:unreleased|(?:version |release )?v?\d+(?:\.\d+)+[a-z\d+-]*)(?:\*\*|\])?:?"
    r"(?:\W+unreleased\W*)?",
    re.I,
)
_SIGNED = re.compile(r"<[^<>\s]+@[^<>\s]+>")
_PLACE = re.compile(r"\W*[A-Z]{3}[A-Z .]*(?:,? ?[A-Z][\w. ]{1,20})?(?:\([\w ]+\))?[ ,–—-]+")
_AGENCY = re.compile(r"[ *]*(?:[(/][\w ]+[)/])? ?[–—-]")
_ATTRIBUTION = re.compile(r"On ([^\n]{8,200}?(?:\n[^\n]{0,100}?)?)wrote:\s*>")
_DEBIAN = re.compile(r"[a-z0-9][\w.+-]* \([^()\s]+\) [\w .+-]+; *urgency=")
_DEBIAN_TRAILER = re.compile(r" ?-- .*> +(\S.*)")
_MAIL_FIELD = re.compile(r"[!-9;-~]+:|[ \t]|From ")
_MAIL_START = re.compile(
    r"(?:from|date|sent|subject|to|message-id|return-path|received|delivered-to):|From ", re.I
)
_LONGEST_MAIL_HEADER, _LONGEST_CODE = 200, 500

Kind = Literal["heading", "dateline", "entry", "entry end", "trailer"]


class Mark(NamedTuple):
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


def find_marks(text: str, date: Interval | None, conventions: Conventions) -> Iterator[Mark]:
    """The marks of `text`, in order. `date` is its document's, and may lend a year to "4 March"."""
    return _Lines(text, conventions, year_of(date)).marks()


def year_of(days: Interval | None) -> int | None:
    """The year of a month, a quarter or a year. A single day may be beside a new year, so it lends none."""
    if not days or days.first is None or days.last is None or days.last - days.first < 27:
        return None
    first, last = (np.array(days, "M8[D]").astype("M8[Y]").astype(int) + 1970).tolist()
    return first if first == last else None


@dataclass
class _Lines:
    text: str
    conventions: Conventions
    year: int | None
    levels: dict[str, int] = field(default_factory=dict)
    """The level of each kind of underline. reStructuredText numbers them as they first appear."""

    def __post_init__(self) -> None:
        lines = self.text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self.lines = [line.rstrip().lstrip("\ufeff\f") for line in lines]
        self.front_matter_end = found.end() if (found := _FRONT_MATTER.match(self.text)) else 0
        if self.text.startswith("# ") or "\n## " in self.text:
            self.levels = {"=": 1, "-": 2}

    def marks(self) -> Iterator[Mark]:
        at, after_mark, entry = 0, True, None
        while at < len(self.lines):
            line = self.lines[at]
            if entry is not None and line and _ends_entry(entry, line, apart=not self.lines[at - 1]):
                yield Mark("entry end", self.starts[at], self.starts[at])
                entry, after_mark = None, True
            if not line:
                at, after_mark = at + 1, True
                continue
            apart = after_mark or entry is not None or self._is_apart(at)
            mark = self._heading(at, apart) or self._unmarked(at, apart)
            after_mark = mark is not None
            if mark is None:
                at = self._past_code(at)
                continue
            yield mark
            entry = line if mark.kind == "entry" else None
            if mark.kind == "heading" and mark.date:
                self.year = year_of(mark.date.days) or self.year
            at += 1
            while at < len(self.lines) and self.starts[at] < mark.body:
                at += 1

    def _is_apart(self, at: int) -> bool:
        """Within a paragraph, a date at the start of a line may just be where a sentence was wrapped."""
        before, line = self.lines[at - 1], self.lines[at]
        if before.endswith(_SENTENCE_ENDS) or _RULE.match(before):
            return True
        is_title = len(before) < _LONGEST_TITLE and not before.rpartition(" ")[2].islower()
        if is_title and (at <= _TITLE_LINES or LABEL.fullmatch(before) or MEETING.search(before)):
            return True
        return not line[0].isspace() and bool(before[:1].isspace() or _BULLET.match(before))

    def _past_code(self, at: int) -> int:
        """The next line to look at: no line of a fenced block is a mark."""
        if fence := _FENCE.match(self.lines[at]):
            for below in range(at + 1, min(at + _LONGEST_CODE, len(self.lines))):
                line = self.lines[below]
                if line.lstrip().startswith(fence[1]):
                    return below + 1 if line.endswith(fence[1]) else below
                if line.endswith(fence[1]):
                    return below + 1
        return at + 1  # A fence that is never closed must not hide the rest of the document.

    def _line(self, at: int) -> str:
        return self.lines[at] if at < len(self.lines) else ""

    def _heading(self, at: int, apart: bool) -> Mark | None:
        line, below = self.lines[at], self._line(at + 1)
        if hashes := _HASHES.match(line):
            level, taken = int(hashes[2] or len(hashes[1])), 1
            title = line[hashes.end() :].rstrip("#= \t")
        elif not apart or self.starts[at] < self.front_matter_end:
            return None
        elif line == self._line(at + 2) and below and _RULE.match(line) and _underlines(line, below, True):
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
        return Mark("heading", self.starts[at], self.starts[at + taken], title, date, level)

    def _level(self, underline: str) -> int:
        return self.levels.setdefault(underline, len(self.levels) + 1)

    def _unmarked(self, at: int, apart: bool) -> Mark | None:
        line, start, end = self.lines[at], self.starts[at], self.starts[at + 1]
        if apart or self.lines[at - 1].startswith("--"):
            if mail := self._mail(at):
                return mail
            if _BARE_RELEASE.fullmatch(line) and not heading_date(line, self.conventions):
                # Alone on a line, "3.5" is as likely a figure or a clause's number.
                return (
                    None
                    if re.fullmatch(r"\d+\.\d+", line)
                    else Mark("dateline", start, end, line, style="release")
                )
        if "urgency=" in line and _DEBIAN.match(line):
            return Mark("dateline", start, end, line.partition(")")[0] + ")", style="release")
        if not (_DIGIT if self.year else _FULL_DATE).search(line, 0, 2 * _DATE_WITHIN):
            return None
        if trailer := _DEBIAN_TRAILER.match(line):
            return Mark("trailer", start, end, trailer[1], heading_date(plain(trailer[1]), self.conventions))
        if quoted := _ATTRIBUTION.match(self.text, start):
            date = next((date for date in dates_in(quoted[1], self.conventions) if date.precise), None)
            return date and Mark("entry", start, start, date=date)
        bullet = _BULLET.match(line)
        skipped = bullet.end() if bullet and not _opens_with_day(line, self.conventions) else 0
        return self._led_by_date(at, skipped, apart) or self._titled(at, skipped, apart)

    def _mail(self, at: int) -> Mark | None:
        first = at + self.lines[at].startswith("--")  # "-----Original Message-----"
        if not _MAIL_START.match(self._line(first)):
            return None
        most = min(first + _LONGEST_MAIL_HEADER, len(self.lines))
        end = next((n for n in range(first, most) if not _MAIL_FIELD.match(self.lines[n])), most)
        mail = message_from_string("\n".join(self.lines[first:end]))
        written = plain(str(mail["date"] or mail["sent"] or ""))
        if not (mail["from"] or mail["subject"]) or not (date := heading_date(written, self.conventions)):
            return None
        subject = re.sub(r"(?i)^(?:(?:re|fwd?):\s*)+", "", plain(str(mail["subject"] or "")))
        sender = re.sub(r"(?<=\S)\s*<.*", "", str(mail["from"] or "")[:LONGEST_HEADING]).strip('" \t')
        words = ". ".join(filter(None, [subject, sender and f"From {sender}"]))
        return Mark("dateline", self.starts[at], self.starts[end], words, date, style="mail", words=words)

    def _led_by_date(self, at: int, skipped: int, apart: bool) -> Mark | None:
        """A line that a day or a month opens, perhaps after a label, without being part of a sentence."""
        line, start, end = self.lines[at][skipped:], self.starts[at], self.starts[at + 1]
        if not _DIGIT.search(line, 0, 50):
            return None
        line = _EMPHASIS.sub(lambda found: "*" * len(found[0]), line)
        dates = dates_in(line[:_DATE_WITHIN], self.conventions, self.year)
        if not dates or not dates[0].precise:
            return None
        date = dates[0]
        before, rest = line[: date.start], line[date.end :]
        if apart and _PLACE.fullmatch(before) and _AGENCY.match(rest):
            return Mark("dateline", start, start, date.written, date, style="place", words="")
        if not (label := LABEL.fullmatch(before)):
            return None
        named = label["label"]
        if not (apart or skipped or (named and ":" in before)):
            return None
        if not (named or heading_date(date.written, self.conventions)):
            return None
        alone = _NOTHING_MORE.fullmatch(rest)
        if named and (alone or ":" in before or not re.match(r"\s+[a-z]", rest)):
            style = "edit" if label["edit"] else named.lower()
            return Mark(
                "dateline", start, end if len(rest) < 40 else start, plain(line), date, style=style, words=""
            )
        if alone:
            return Mark(
                "entry" if skipped else "dateline", start, end, plain(line), date, style="bare", words=""
            )
        if _SIGNED.search(rest) and len(plain(rest).split()) <= 6:  # A GNU ChangeLog or an RPM's.
            return Mark("dateline", start, end, plain(line), date, style="release", words=plain(rest))
        if not skipped and (titled := self._titled(at, 0, apart)) and self._opens_a_block(at):
            return titled
        if separator := _SEPARATOR.match(rest):
            rest = rest[separator.end() :]
        elif re.match(r"[*_]*\s+[^a-z\s]", rest) or (":" in date.written and rest[0].isspace()):
            rest = rest.lstrip("*_")
        else:
            return None
        return Mark("entry", start, start + len(self.lines[at]) - len(rest), date=date)

    def _opens_a_block(self, at: int) -> bool:
        """Whether undated text follows, as under a title and not in a log of one-line entries."""
        below = self._line(at + 1) or self._line(at + 2)
        return bool(below) and not _FULL_DATE.search(below, 0, 20)

    def _titled(self, at: int, skipped: int, apart: bool) -> Mark | None:
        """A release's or a meeting's title with no markup: "1.2 (2024-03-04)", "Minutes of 4 March 2024"."""
        line = plain(self.lines[at][skipped:].removeprefix("title:"))
        is_meeting = apart and not skipped and MEETING.search(line) and not _VERB.search(line)
        if len(line) > _DATE_WITHIN or not (is_meeting or VERSION.search(line)):
            return None
        date = heading_date(line, self.conventions)
        words = words_beside(line, date) if date else line
        version = VERSION.search(words)
        if version and is_release(words) and _RELEASE_LEAD.fullmatch(words[: version.start()].strip() + " "):
            after = words[version.end() :]
            # With no date that can be read, it must at least look as if it had one: "1.2 (2024-02-30)".
            fits = len(after.split()) <= 4 if date and date.precise else re.fullmatch(r"\W+\d{4}-\S+", after)
            indented = self.lines[at][0].isspace() and not apart
            is_prose_or_row = _VERB.search(after) or len(VERSION.findall(after)) > 1
            style = "release" if fits and not indented and not is_prose_or_row else ""
        else:
            style = "meeting" if is_meeting and date and date.precise and len(words.split()) <= 20 else ""
        mark = Mark(
            "dateline", self.starts[at], self.starts[at + 1], line.strip(PUNCTUATION), date, 0, style, words
        )
        return mark if style else None


def _underlines(rule: str, title: str, overlined: bool) -> bool:
    """Whether `rule` makes a heading of `title`, and is no fence, divider or end of front matter."""
    if len(title) > LONGEST_HEADING or not any(map(str.isalnum, title)):
        return False
    if rule[0] in "=-" and not overlined:
        return not title.startswith(("- ", "* ", "+ ", ">", "|", "```", "    "))
    return len(rule) >= max(len(title.strip()) - 2, 4) and not title.endswith(":")


def _opens_with_day(line: str, conventions: Conventions) -> bool:
    """Whether what looks like a list's number is a day: "4. März 2024"."""
    return line[0].isdigit() and any(date.start == 0 for date in dates_in(line[:_DATE_WITHIN], conventions))


def _ends_entry(entry: str, line: str, *, apart: bool) -> bool:
    """An entry is a paragraph or an item of a list, with whatever is indented or listed under it."""
    if len(line) - len(line.lstrip()) > len(entry) - len(entry.lstrip()):
        return False
    return bool(_BULLET.match(entry)) if _BULLET.match(line) else apart
