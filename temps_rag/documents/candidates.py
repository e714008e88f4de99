"""A retrieved chunk and its metadata, as the ranker takes it."""

from collections.abc import Sequence
from functools import lru_cache

from temps_rag.documents import stamps
from temps_rag.documents.headings import LONGEST_HEADING, in_language_of, is_precise
from temps_rag.documents.metadata import fiscal_start, headers, titles, with_fiscal_start
from temps_rag.documents.outline import dating, headings_from
from temps_rag.documents.reports import reported_period
from temps_rag.documents.stamps import Metadata
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Conventions, DateKey, Interval, find_dates, read_date
from temps_rag.warn import Warn

_MOST_HEADINGS = 8


def as_candidates(
    texts: Sequence[str],
    metadatas: Sequence[Metadata],
    date_key: DateKey,
    conventions: Conventions,
    warn: Warn,
) -> list[Candidate]:
    """Each chunk with its date, its title and headings, and what its stamp holds.

    Pass a whole pool at once: one chunk alone cannot show that a date is only the time of loading.
    """
    dates = find_dates(metadatas, date_key, conventions, warn=warn)
    return [
        _candidate(text, metadata, date, conventions, fiscal_start(metadata, warn))
        for text, metadata, date in zip(texts, metadatas, dates, strict=True)
    ]


def _candidate(
    text: str, metadata: Metadata, date: object, conventions: Conventions, month: int | None
) -> Candidate:
    headings = list(dict.fromkeys([*titles(metadata), *(words for _, words in headers(metadata))]))
    # Version 1 holds nothing that the text and the date do not, and a later one may mean something else.
    if stamps.version_of(metadata) != stamps.FORMAT:
        return in_context(text, date, "\n".join(headings), conventions, fiscal_start=month)
    carried = metadata.get(stamps.CONTEXT)
    headings += carried.split("\n") if isinstance(carried, str) else []
    return Candidate(
        text,
        date,
        context="\n".join(dict.fromkeys(filter(None, headings))),
        sections=stamps.read_periods(metadata.get(stamps.SECTIONS)),
        reported=next(iter(stamps.read_periods(metadata.get(stamps.REPORTED))), None),
        fiscal_start=month,
    )


def in_context(
    text: str, date: object, context: str, conventions: Conventions, *, fiscal_start: int | None = None
) -> Candidate:
    """A passage under `context`, which is its title and headings, outermost first, one on each line."""
    if not context:
        return Candidate(text, date, fiscal_start=fiscal_start)
    try:
        days = read_date(date, conventions)
    except ValueError:  # Whoever ranks the passage reports this.
        days = None
    headings = tuple(line[:LONGEST_HEADING] for line in context.split("\n", _MOST_HEADINGS))
    conventions = in_language_of(text, with_fiscal_start(conventions, fiscal_start))
    sections, reported = _read_context(headings, days, conventions)
    return Candidate(
        text, date, context=context, sections=sections, reported=reported, fiscal_start=fiscal_start
    )


@lru_cache(maxsize=4096)
def _read_context(
    headings: tuple[str, ...], days: Interval | None, conventions: Conventions
) -> tuple[tuple[Interval, ...], Interval | None]:
    heading = dating(headings_from(headings, days, conventions), days)
    own = heading.date.days if heading and heading.date else None
    written = own if is_precise(own) else days
    return (own,) if own else (), reported_period(headings[0], "", written, conventions)
