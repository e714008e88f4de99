"""Which headings and datelines each part of a text stands under, and which of them dates it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from temps_rag.documents.headings import (
    MEETING,
    Date,
    heading_date,
    is_precise,
    is_release,
    words_beside,
)
from temps_rag.documents.lines import StructureLine
from temps_rag.documents.reports import OPENING, reported_period
from temps_rag.documents.structure import find_structure, year_of
from temps_rag.text.language import detect_language
from temps_rag.timeline.passage import read_times
from temps_rag.timeline.validity import find_limits, may_take_effect
from temps_rag.timeline.vocabulary import document_words
from temps_rag.times import Conventions, Interval

_ENTRY_LEVEL = 100
_UNDER = 0.25
"""How much deeper than the heading above it a dateline stands: less than any subheading."""
_ABOUT_THE_DOCUMENT = re.compile(rf"\W*{document_words('about_document')}", re.I)
_CLOSING = 500
"""Characters at the end of a document in which it may give its dates."""
_WORD = re.compile(r"\w")


class Heading(NamedTuple):
    """A heading, dateline or entry. It holds until the next one whose level is no deeper."""

    level: float
    text: str
    """As written, with its date."""
    words: str
    """Without its day or month."""
    date: Date | None = None
    topical: bool = False
    """Whether its date may only be its subject, as in "Plans for 2025". The document's date then wins."""
    style: str = ""
    """Empty for a heading with markup."""

    @property
    def is_entry(self) -> bool:
        return self.level == _ENTRY_LEVEL


class Section(NamedTuple):
    """`text[start:body]` is a heading or a dateline, and `text[body:end]` what follows up to the next."""

    start: int
    body: int
    end: int
    above: tuple[Heading, ...]
    """Outermost first."""


def read_document(
    text: str, title: str, date: Interval | None, conventions: Conventions
) -> tuple[list[Section], Interval | None]:
    """A document's sections, and the period that it reports on."""
    reported = reported_period(title, text, date, conventions)
    sections = outline(text, date, conventions, report=reported is not None)
    if reported or date:
        return sections, reported
    # "Third quarter results" has no year until the dateline below it gives one.
    opening = takewhile(lambda section: section.start < OPENING, sections)
    first = next((each.date for section in opening for each in section.above if each.date), None)
    return sections, first and reported_period(title, text, first.days, conventions)


def outline(
    text: str, date: Interval | None, conventions: Conventions, *, report: bool = False
) -> list[Section]:
    """`text` cut at each heading and dateline. `date` is its document's.

    In a `report`, a date on a line of its own is a column head or a signature, except in the opening.
    """
    lines = [
        line
        for line in _with_trailers(find_structure(text, date, conventions))
        if not report or line.kind == "heading" or line.start < OPENING
    ]
    repeated = Counter(line.text.lower() for line in lines if line.kind == "heading")
    dated_styles = Counter((line.level, line.style) for line in lines if line.date)
    if is_precise(date):
        lines = [line for line in lines if not _is_reference(line, dated_styles[0, line.style])]
    sections = [Section(0, 0, len(text), ())]
    throughout = _effective_date(text, lines, conventions) if not report else ()
    for line in lines:
        last = sections[-1]
        above = tuple(each for each in last.above if not each.is_entry)
        if line.style == "edit" and (date or dating(above, None)):
            continue
        if line.kind != "entry end":
            directly = not _WORD.search(text, last.body, line.start)
            level = _level(line, above, directly, repeated[line.text.lower()] > 1)
            heading = _heading(line, level)
            above = tuple(each for each in above if each.level < level)
            if (
                line.date
                and dated_styles[line.level, line.style] == 1
                and _heads_document(line, heading, above)
                and not (line.style == "mail" and _WORD.search(text, 0, line.start))
            ):
                heading = _as_title(heading, date) if line.kind == "heading" else heading
                throughout = throughout or (heading._replace(level=0, words=""),)
            above += (heading,)
        sections[-1] = last._replace(end=line.start)
        sections.append(Section(line.start, min(line.body, len(text)), len(text), above))
    for at, section in enumerate(sections if throughout else ()):
        if not any(each.date is throughout[0].date for each in section.above):
            sections[at] = section._replace(above=throughout + section.above)
    return sections


def _effective_date(
    text: str, lines: Sequence[StructureLine], conventions: Conventions
) -> tuple[Heading, ...]:
    """The effective date that a document gives at its top or its foot, as a heading over all of it.

    In minutes, mail and a changelog, such a date is only that of one item.
    """
    edges = text if len(text) <= OPENING + _CLOSING else f"{text[:OPENING]}\n\n{text[-_CLOSING:]}"
    language = detect_language(text, conventions.codes)
    if not may_take_effect(edges, language):
        return ()
    sections = Counter((each.level, each.style) for each in lines if each.date and each.kind != "entry")
    if max(sections.values(), default=0) > 1 or any(
        each.style in ("mail", "meeting") or (each is lines[0] and MEETING.search(each.text))
        for each in lines
    ):
        return ()
    limits = find_limits(edges, None, read_times(edges, None, conventions, language), language)
    found = {limit.opening: limit for limit in limits if limit.is_label and limit.opening}
    if len(found) != 1:
        return ()
    ((days, limit),) = found.items()
    written = edges[slice(*limit.words)]
    return (Heading(0, written, "", Date(0, 0, written, days), style="effective"),)


def dating(above: Sequence[Heading], date: Interval | None) -> Heading | None:
    """The innermost heading with a day or a month, or else with any date.

    None where `date`, which is the document's, says more.
    """
    found = [
        each
        for each in reversed(above)
        if each.date and not (date and (each.topical or _is_within(date, each.date)))
    ]
    # An effective date outranks the datelines beside it, which tell when the same text was published.
    beside = takewhile(lambda each: each.style and not each.is_entry, found)
    if effective := next((each for each in beside if each.style == "effective"), None):
        return effective
    return next((each for each in found if each.date and each.date.precise), found[0] if found else None)


def _is_within(date: Interval, wider: Date) -> bool:
    if wider.precise or date == wider.days or None in date:
        return False
    return bool(wider.days[0] <= date[0] and date[1] <= wider.days[1])  # type: ignore[operator]


def headings_from(
    lines: Sequence[str], date: Interval | None, conventions: Conventions
) -> tuple[Heading, ...]:
    """A title and headings that come apart from the text, as in a splitter's metadata."""
    headings, year = [], year_of(date)
    for line in lines:
        found = heading_date(line, conventions, year)
        year = (found and year_of(found.days)) or year
        headings.append(_heading(StructureLine("heading", 0, 0, line, found), level=0))
    return (_as_title(headings[0], date), *headings[1:]) if headings else ()


def _heading(line: StructureLine, level: float) -> Heading:
    date, words = line.date, line.words
    if words is None:
        words = words_beside(line.text, date) if date and line.text else line.text
    topical = date is not None and not is_release(words) and _may_be_subject(date, words)
    return Heading(
        level, line.text, words if is_precise(date and date.days) else line.text, date, topical, line.style
    )


def _may_be_subject(date: Date, words: str) -> bool:
    """A year beside any words may be, and a month in a sentence: "We take four interns in May 2026"."""
    if not date.precise:
        return bool(words)
    return date.days.first != date.days.last and len(words.split()) > 4 and not MEETING.search(words)


def _as_title(heading: Heading, date: Interval | None) -> Heading:
    """In a dated document, "The flood of 1 March 2024" is what it is about, and not when it was written."""
    if not (heading.date and heading.words and is_precise(date)):
        return heading
    if MEETING.search(heading.words) or is_release(heading.words):
        return heading
    return heading._replace(words=heading.text, topical=True)


def _is_reference(line: StructureLine, of_its_style: int) -> bool:
    """Far down a dated document, one or two such lines recall other days: "Minutes of 5 February 2024"."""
    is_unlabelled = line.kind == "dateline" and line.style in ("bare", "meeting")
    return is_unlabelled and line.start > OPENING and of_its_style <= 2


def _with_trailers(lines: Iterable[StructureLine]) -> list[StructureLine]:
    """Debian signs and dates a release at its end."""
    found: list[StructureLine] = []
    release = None
    for line in lines:
        if line.kind != "trailer":
            release = len(found) if line.style == "release" and not line.date else release
            found.append(line)
        elif release is not None:
            opening, release_at, release = found[release], release, None
            found[release_at] = opening._replace(
                text=f"{opening.text} {line.text}", words=opening.text, date=line.date
            )
    return found


def _level(line: StructureLine, above: Sequence[Heading], directly: bool, repeated: bool) -> float:
    """`directly`: no text stands between it and the line before. `repeated`: another heading has its text."""
    if line.kind == "entry":
        return _ENTRY_LEVEL
    if line.kind == "heading":
        # Generated changelogs put "Bug Fixes" at the level of their release, and minutes "Attendees".
        is_part = (directly or repeated) and not is_release(line.text) and not re.search(r"\d", line.text)
        is_sibling_dated = any(each.date and int(each.level) == line.level for each in above)
        return line.level + 2 * _UNDER if is_part and is_sibling_dated else line.level
    under_heading = directly and above and not above[-1].style
    earlier = [each for each in above if each.style == line.style]
    if earlier and not under_heading:
        return earlier[-1].level
    if not above:
        return _UNDER
    return above[-1].level + (_UNDER / 8 if above[-1].style else _UNDER)


def _heads_document(line: StructureLine, heading: Heading, above: Sequence[Heading]) -> bool:
    """Whether the only date of its kind stands at the top, and so holds for the whole document."""
    if (
        line.start > OPENING
        or line.kind == "entry"
        or any(is_release(each.words) for each in (*above, heading))
    ):
        return False
    if line.kind == "heading":
        return line.level == 1 and not above
    return all(each.level < 2 or _ABOUT_THE_DOCUMENT.match(each.text) for each in above)
