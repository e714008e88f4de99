"""What the index reads from a passage, once, when it is added."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import timedelta, timezone
from itertools import repeat
from operator import itemgetter
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from temps_rag.arguments import MAX_PASSAGE_CHARACTERS
from temps_rag.documents import as_candidates, in_context
from temps_rag.index.periods import SLOTS, Span, slots, span
from temps_rag.index.records import Record, full_text, is_storable
from temps_rag.scoring.candidate import Candidate
from temps_rag.text.language import detect_language
from temps_rag.timeline.passage import anchor_of
from temps_rag.times import Conventions, Interval, Mention, read_date, scan, time_of_day
from temps_rag.times.values import is_placeholder, read_moment

logger = logging.getLogger(__name__)

_WEST, _EAST = timezone(timedelta(hours=-12)), timezone(timedelta(hours=14))
_DATE = "temps_given_date"


def as_list(name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list, not {type(values).__name__}")
    return list(values)


def read_passages(
    texts: list[str], conventions: Conventions, warned: set[str], **columns: Iterable[Any] | None
) -> tuple[list[Record], NDArray[np.int32]]:
    """Each passage's record and its `slots`. `columns`: ids, contexts, dates, metadatas, in that order."""
    lists = {name: as_list(name, values) for name, values in columns.items() if values is not None}
    for name, values in lists.items():
        if len(values) != len(texts):
            raise ValueError(f"{name} has length {len(values)}, but there are {len(texts)} texts")
    records, days, unreadable = [], np.empty((len(texts), SLOTS, 2), dtype=np.int32), []
    rows = zip(texts, *(lists.get(name, repeat(None)) for name in columns), strict=False)
    for position, (text, id_, context, date, metadata) in enumerate(rows):
        _check(position, text, id_, context, metadata)
        # A date that is written out is in the order of its passage's language.
        is_open = isinstance(date, str) and conventions.day_first is None
        foreign = is_open and detect_language(text, conventions.codes) != "en"
        dating = replace(conventions, day_first=True) if foreign else conventions
        try:
            dated = read_date(date, dating)
        except ValueError:
            dated = None
            unreadable.append((position, date))
        if dated and is_placeholder(dated):
            dated = None
        # The asker's zone decides which day a zoned moment falls on.
        anywhere = {read_date(date, dating, zone) or dated for zone in (_WEST, _EAST)} if dated else set()
        precise = dated and (len(anywhere) > 1 or time_of_day(date, dating))
        candidate = _candidate(text, dated, context, metadata, conventions, warned)
        mentions, others = _times(candidate, conventions)
        # What "yesterday" means in such a text is only known with the asker's zone.
        settled = len(anywhere) < 2 or not any(mention.anchored for mention in mentions)
        record = Record(
            id=uuid4().hex if id_ is None else id_,
            text=text,
            context=candidate.context,
            days=dated,
            moment=(date if is_storable(date) and not foreign else read_moment(date, dating))
            if precise
            else None,
            metadata={**(metadata or {})},
            mentions=mentions if settled else None,
            sections=candidate.sections,
            reported=candidate.reported,
            fiscal_start=candidate.fiscal_start,
        )
        records.append(record)
        about = [*(Interval(m.first, m.last) for m in (*mentions, *others)), candidate.reported]
        own = [span(section) for section in candidate.sections] or _hull(anywhere)
        days[position] = slots([*own, *map(span, filter(None, about))])
    if unreadable:
        logger.warning(
            "dates[%d] = %.80r is not a date that can be read; %d passage(s) count as undated",
            *unreadable[0],
            len(unreadable),
        )
    return records, days


def from_format_1(conventions: Conventions, *fields: Any) -> Record:
    """Format 1 kept no sections, and its mentions came from an older grammar, so the ranker reads afresh."""
    id_, text, context, days, moment, metadata, _ = fields
    read = in_context(text, days and Interval(*days), context, conventions)
    return Record(id_, text, context, days, moment, metadata, None, read.sections, read.reported, None)


def _candidate(
    text: str,
    dated: Interval | None,
    context: str | None,
    metadata: Mapping[str, Any] | None,
    conventions: Conventions,
    warned: set[str],
) -> Candidate:
    """The passage with what its stamp and headers say. A `context` takes the place of the headers."""
    read = Candidate(text, dated)
    if metadata:
        (read,) = as_candidates([text], [{**metadata, _DATE: dated}], itemgetter(_DATE), conventions, warned)
    if not context:
        return read
    given = in_context(text, dated, context, conventions, fiscal_start=read.fiscal_start)
    return replace(given, sections=given.sections or read.sections, reported=given.reported or read.reported)


def _times(candidate: Candidate, conventions: Conventions) -> tuple[list[Mention], list[Mention]]:
    """The mentions in the text; and others by which it must be found: in its context, and as fiscal."""
    if candidate.fiscal_start:
        conventions = replace(conventions, fiscal_start=candidate.fiscal_start)
    anchor = anchor_of(next(iter(candidate.sections), candidate.date))
    mentions, others = (scan(text, anchor, conventions) for text in (candidate.text, candidate.context))
    if mentions and conventions.fiscal_start != 1:
        others += scan(candidate.text, anchor, replace(conventions, fiscal_quarters=True))
    return mentions, others


def _check(position: int, text: object, id_: object, context: str | None, metadata: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"texts[{position}] must be a string, not {type(text).__name__}")
    for name, value, kind in (
        ("ids", id_, str),
        ("contexts", context, str),
        ("metadatas", metadata, Mapping),
    ):
        if value is not None and not isinstance(value, kind):
            raise TypeError(
                f"{name}[{position}] must be a {kind.__name__} or None, not {type(value).__name__}"
            )
    if (size := len(full_text(text, context))) > MAX_PASSAGE_CHARACTERS:
        raise ValueError(
            f"texts[{position}] has {size:,} characters, over the limit of {MAX_PASSAGE_CHARACTERS:,}"
        )


def _hull(intervals: set[Interval]) -> list[Span]:
    spans = [span(interval) for interval in intervals]
    return [(min(first for first, _ in spans), max(last for _, last in spans))] if spans else []
