"""What one heading or dateline says: its date, its version and its other words."""

import re
from dataclasses import replace
from typing import NamedTuple

from temps_rag.text.language import detect_language
from temps_rag.timeline.vocabulary import WORD_END, any_entry, document_words
from temps_rag.times import Conventions, Interval, Mention, scan
from temps_rag.times.zones import CLOCK

LONGEST_HEADING = 200
_LONGEST_MONTH = 31

VERSION = re.compile(
    r"(?<![\w.$€£])(?:v?\d+(?:\.(?:\d+|x\b))++(?! ?[ap]\.?m\b)[\w+~-]*|v\d+\b)"
    rf"|{document_words('version')} \d+[a-z]?\b",
    re.I,
)
_UNRELEASED = re.compile(rf"\W*{document_words('unreleased')}", re.I)
_DOTTED = re.compile(r"[\d.]+")
# "1.10.12" is a version, but nobody pads a version's parts with zeros or gives one four digits.
_DOTTED_DATE = re.compile(r"\d{4}|(?<!\d)0\d")
_BEFORE_CLOCK = re.compile(rf"T|,? +(?:{document_words('before_clock')} )?")
_CLOCK_BEFORE_YEAR = re.compile(r" \d\d:\d\d:\d\d(?: [A-Z]{3,4})?(?= \d{4}\b)")
_FROM = re.compile(rf"{document_words('from')} ", re.I)
"""In a heading this opens no range: "Notes from 4 March 2024"."""
_SPACED_DAY = re.compile(r"\b((?:19|20)\d\d)[ _]([01]\d)[ _]([0-3]\d)\b")
_LINK_OR_TAG = re.compile(
    r"(?<=\])\([^()\s]*\)|<[^<>\n]*>|\{#[^{}\s]*\}|(?<=\]:) *\S*/\S*|https?://\S+|\b_+(?=\w)|_+\b"
)
# Minutes name other meetings in their headings, and plans name deadlines.
_ANOTHER_DAY = re.compile(document_words("another_day"), re.I)
LABEL = re.compile(
    rf"\W*(?P<label>{document_words('date_label')}|(?P<edit>{document_words('edit_label')})"
    rf"|(?P<effective>{any_entry('passages', 'takes_effect')}{WORD_END}))?"
    rf"\W*(?:{document_words('before_date')} )?",
    re.I,
)
"""What may stand before the date of a dateline."""
MEETING = re.compile(document_words("meeting"), re.I)
YEAR_SIGN = any_entry("documents", "year_sign")
PUNCTUATION = " \t*_:,.|/–—-"


class Date(NamedTuple):
    """A closed period, and where a line names it."""

    start: int
    end: int
    written: str
    """With its clock time and zone, in a form that `read_date` takes."""
    days: Interval

    @property
    def precise(self) -> bool:
        return is_precise(self.days)


def is_precise(days: Interval | None) -> bool:
    """Whether `days` is a month or less."""
    if not days or days.first is None or days.last is None:
        return False
    return days.last - days.first < _LONGEST_MONTH


def plain(line: str) -> str:
    """`line` without its links' targets, tags and addresses, whose digits are no dates."""
    return " ".join(_LINK_OR_TAG.sub("", line[: 5 * LONGEST_HEADING]).split())[:LONGEST_HEADING]


def in_language_of(text: str, conventions: Conventions) -> Conventions:
    """A heading is too short to show its language: it is read in its document's, then in the default one."""
    code, default = detect_language(text, among=conventions.codes), detect_language("")
    others = conventions.codes or (default,)
    return conventions if code == default else replace(conventions, language=(code, *others))


def dates_in(text: str, conventions: Conventions, year: int | None = None) -> list[Date]:
    """The closed periods that a line names. "3 March" is in `year`, where one is known."""
    spelt = _SPACED_DAY.sub(r"\1-\2-\3", text)
    spelt = _CLOCK_BEFORE_YEAR.sub(lambda clock: " " * len(clock[0]), spelt)
    found: list[Date] = []
    for language in conventions.codes or [None]:
        mentions = scan(spelt, None, conventions, question=spelt.isdecimal(), language=language)
        dates = [date for mention in mentions if (date := _date(spelt, mention))]
        if any(date.precise for date in dates):
            return dates
        found = found or dates
    if not found and year:
        end = len(re.split(r"[:|–—]| - ", text)[0].rstrip(PUNCTUATION))
        dated = dates_in(f"{text[:end]} {year}", conventions)
        found = [date._replace(end=end) for date in dated if date.precise and date.start < end < date.end]
    return found


def _date(text: str, mention: Mention) -> Date | None:
    start, end, first, last = mention.start, mention.end, mention.first, mention.last
    if last is None and mention.opening and (word := _FROM.match(text, start)):
        start, (first, last) = word.end(), mention.opening
    if first is None or last is None:
        return None
    gap = _BEFORE_CLOCK.match(text, end) if first == last else None
    if gap and (clock := CLOCK.match(text, gap.end())):
        end = clock.end()
    return Date(start, end, " ".join(text[start:end].split()), Interval(first, last))


def heading_date(text: str, conventions: Conventions, year: int | None = None) -> Date | None:
    """The date of what stands under the heading `text`, if it names one."""
    dates = dates_in(text, conventions, year)
    undotted = [date for date in dates if not _DOTTED.fullmatch(date.written)]
    dates = undotted or [date for date in dates if _DOTTED_DATE.search(date.written)][-1:]
    if len(dates) > 1:
        dates = [date for date in dates if date.precise]
    if len(dates) != 1 or _ANOTHER_DAY.search(text, 0, dates[0].start):
        return None
    (date,) = dates
    # A year in a longer heading is part of its subject: "Errors in the 2021 edition".
    rest = words_beside(text, date)
    return date if date.precise or len(rest.split()) <= 2 or is_release(rest) else None


def words_beside(text: str, date: Date) -> str:
    """A heading without its date and the date's label."""
    rest = re.sub(r"\(\s*\)|\[\s*\]", "", f"{text[: date.start]} {text[date.end :]}").strip(PUNCTUATION)
    return "" if LABEL.fullmatch(rest) else rest


def is_release(words: str) -> bool:
    """Whether a heading, without its date, opens a release: "v1.2", "Flask 2.0.1 (stable)", "Unreleased"."""
    if not (version := VERSION.search(words)):
        return bool(_UNRELEASED.match(words))
    before, after = words[: version.start()], words[version.end() :]
    return len(before.split()) <= 5 and not re.match(r"\s+[a-z]+\s+[a-z]|%", after)
