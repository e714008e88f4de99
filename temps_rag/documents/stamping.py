"""Stamps for a batch of chunks: each takes its dates and headings from the document that it was cut from."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta, timezone

from temps_rag.documents import stamps
from temps_rag.documents.chunks import Chunk, documents_of, identity, rejoin
from temps_rag.documents.headings import is_release
from temps_rag.documents.metadata import fiscal_start, titles, with_fiscal_start, words_in_name
from temps_rag.documents.outline import Heading, Section, dating, headings_from, read_document
from temps_rag.documents.reports import OPENING, issuer
from temps_rag.timeline.messages import scan_by_message
from temps_rag.times import Conventions, DateKey, Interval, find_dates, read_date
from temps_rag.times.interval import hull
from temps_rag.times.values import shown_order
from temps_rag.warn import Warn

Stamp = dict[str, int | str]

FARTHEST_ZONES = timezone(timedelta(hours=-12)), timezone(timedelta(hours=14))
"""The asker's zone decides which day a zoned moment falls on, so it is filed under its day in both."""
# Minutes that recall 2015 are also about the day of the meeting. A history is not about the day it came out.
_NEAR_DAYS = 3653
# Stores limit the size of metadata. Any further sections are named in the chunk's own text.
_MOST_SECTIONS = 50
_FRONT_MATTER_TITLE = re.compile(
    r"\A\s*(?:---|\+\+\+)\r?\n(?:.+\n){0,30}?title ?[:=] *[\"']?(.+?)[\"']?\r?$", re.M | re.I
)
_WORD = re.compile(r"\w")
NO_SOURCE = (
    "Chunks with no source take no date from the chunks before them, which may be of another document. "
    'Give each document a "source" in its metadata before you split it.'
)


def stamp_all(
    chunks: Sequence[Chunk], date_key: DateKey, conventions: Conventions, warn: Warn
) -> list[Stamp]:
    """A stamp for each chunk, in the order given. Any stamp that they already have plays no part."""
    found: list[Stamp] = [{}] * len(chunks)
    for document, _, made in stamp_documents(chunks, date_key, conventions, warn):
        for at, stamp in zip(document, made, strict=True):
            found[at] = stamp
    return found


def stamp_documents(
    chunks: Sequence[Chunk], date_key: DateKey, conventions: Conventions, warn: Warn
) -> Iterator[tuple[list[int], object, list[Stamp]]]:
    """For each document: the positions of its chunks, its date from the metadata, and their stamps."""
    dates = find_dates([chunk.metadata for chunk in chunks], date_key, conventions, warn=warn)
    has_sections = [False] * len(chunks)
    for document in documents_of(chunks, dates):
        own = with_fiscal_start(conventions, fiscal_start(chunks[document[0]].metadata, warn))
        made = list(_stamp_document([chunks[at] for at in document], dates[document[0]], own))
        for at, stamp in zip(document, made, strict=True):
            has_sections[at] = stamps.SECTIONS in stamp
        yield document, dates[document[0]], made
    lost_a_date = any(
        has_sections[at - 1] and not has_sections[at] and dates[at] is None and not identity(chunks[at])
        for at in range(1, len(chunks))
    )
    if lost_a_date:
        warn(NO_SOURCE)


def own_days(stamp: stamps.Metadata) -> Interval | None:
    """A stamped chunk's own date or, if it has none, the span of the times in its text."""
    first, last = stamp.get(stamps.DATE_FIRST), stamp.get(stamps.DATE_LAST)
    if not (isinstance(first, int | float) and isinstance(last, int | float) and first <= last):
        return None
    return Interval(None if first <= -stamps.OPEN else int(first), None if last >= stamps.OPEN else int(last))


def _stamp_document(chunks: Sequence[Chunk], date: object, conventions: Conventions) -> Iterator[Stamp]:
    text, starts = rejoin(chunks)
    days = read_date(date, conventions)
    in_any_zone = days and hull(read_date(date, conventions, zone) or days for zone in FARTHEST_ZONES)
    if conventions.day_first is None:
        conventions = replace(conventions, day_first=shown_order([text]))
    stated = titles(chunks[0].metadata)[:1] or _FRONT_MATTER_TITLE.findall(text, 0, OPENING)
    top = headings_from(stated, days, conventions)
    sections, reported = read_document(text, "".join(stated), days, conventions)
    title = (
        issuer(text) or "".join(stated) or _first_heading(text, sections) or words_in_name(chunks[0].metadata)
    )
    ends = [section.end for section in sections]
    for chunk, start in zip(chunks, starts, strict=True):
        spanned = _spanned(text, sections, bisect_right(ends, start), start, start + len(chunk.text))
        periods = _periods([(top + each.above, each.start < start) for each in spanned], days)
        stamp = _days(chunk.text, periods, days, in_any_zone, reported, conventions)
        context = dict.fromkeys(filter(None, [title, *_dated_headings(spanned[0].above)]))
        written = {
            stamps.SECTIONS: stamps.write_periods(periods[:_MOST_SECTIONS]),
            stamps.REPORTED: stamps.write_periods([reported] if reported else []),
            stamps.CONTEXT: "\n".join(context),
        }
        yield (
            {stamps.VERSION: stamps.FORMAT} | stamp | {key: value for key, value in written.items() if value}
        )


def _first_heading(text: str, sections: Sequence[Section]) -> str:
    """The heading that a document opens with, unless it is just the first of its releases or days."""
    first = sections[1].above[-1] if len(sections) > 1 and sections[1].start < OPENING else None
    is_title = first and first.level == 1 and not first.date and not is_release(first.text)
    return first.text if first and is_title else ""


def _spanned(text: str, sections: Sequence[Section], at: int, start: int, end: int) -> list[Section]:
    """The sections that have text in `text[start:end]`. A heading at the very end has none there."""
    touched = [sections[min(at, len(sections) - 1)]]
    while (at := at + 1) < len(sections) and sections[at].start < end:
        touched.append(sections[at])
    with_text = [each for each in touched if _WORD.search(text, max(each.body, start), min(each.end, end))]
    return with_text or touched[-1:]


def _periods(spanned: Sequence[tuple[tuple[Heading, ...], bool]], days: Interval | None) -> list[Interval]:
    """The dates of a chunk's sections, from the headings of each and whether it began before the chunk."""
    if not (spanned[0][0] and spanned[0][0][-1].style == "quote"):
        # A reply keeps its own date. Its text shows that of what it quotes.
        spanned = [each for each in spanned if not (each[0] and each[0][-1].style == "quote")]
    if not any(dating(above, days) for above, _ in spanned):
        return []
    found: dict[Interval, None] = {}
    entries: dict[Interval, None] = {}
    closed = days if days and None not in days else None
    for above, began_earlier in spanned:
        heading = dating(above, days)
        period = heading.date.days if heading and heading.date else closed
        if period:
            (entries if heading and heading.is_entry and not began_earlier else found)[period] = None
    # Among other text, a list of dated lines is a schedule or a history. The text itself names those dates.
    carried_entry = spanned[0][1] and any(each.is_entry for each in spanned[0][0])
    return list(found | entries if not found or (carried_entry and len(found) == 1) else found)


def _dated_headings(above: Sequence[Heading]) -> Iterator[str]:
    """Each release and dated heading, on one line with the dateline under it."""
    for heading, below in zip(above, [*above[1:], None], strict=False):
        dateline = (
            below if below and below.style and below.date and not (below.words or heading.date) else None
        )
        if dateline:
            yield f"{heading.text} {dateline.text}"
        elif heading.words and (heading.date or is_release(heading.text)):
            yield heading.text


def _days(
    text: str,
    periods: Sequence[Interval],
    days: Interval | None,
    in_any_zone: Interval | None,
    reported: Interval | None,
    conventions: Conventions,
) -> Stamp:
    """The four numbers that a store filters on; none for a chunk with no time at all."""
    written = periods[0] if periods else days
    anchor = None if written is None else written.last if written.first is None else written.first
    times = {Interval(each.first, each.last) for each in scan_by_message(text, anchor, conventions)}
    about = [each for each in (*times, reported) if each and each != (None, None)]
    own = hull(periods) if periods and periods != [days] else in_any_zone
    if own and (periods or not about or _days_between(own, hull(about)) <= _NEAR_DAYS):
        about.append(own)
    if not about:
        return {}
    span = hull(about)
    keys = stamps.FIRST, stamps.LAST, stamps.DATE_FIRST, stamps.DATE_LAST
    return dict(zip(keys, (*stamps.closed(span), *stamps.closed(own or reported or span)), strict=True))


def _days_between(one: Interval, other: Interval) -> int:
    (first, last), (other_first, other_last) = stamps.closed(one), stamps.closed(other)
    return max(first - other_last, other_first - last)
