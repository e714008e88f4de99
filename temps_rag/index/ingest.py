"""What the index reads from a passage, once, when it is added."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import repeat
from operator import itemgetter
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from temps_rag.arguments import MAX_PASSAGE_CHARACTERS, as_list
from temps_rag.documents import as_candidates, in_context
from temps_rag.documents.stamping import FARTHEST_ZONES
from temps_rag.index.periods import SLOTS, slots, span
from temps_rag.index.records import Record, full_text, is_storable
from temps_rag.scoring.candidate import Candidate
from temps_rag.scoring.pool import warn_of_unreadable
from temps_rag.text.language import detect_language
from temps_rag.timeline.messages import scan_by_message
from temps_rag.timeline.passage import anchor_of
from temps_rag.times import Conventions, Interval, Mention, read_date, scan, time_of_day
from temps_rag.times.interval import hull
from temps_rag.times.values import in_order_of, read_moment, real_date
from temps_rag.warn import Warn

_DATE = "temps_given_date"


def read_passages(
    texts: list[str], conventions: Conventions, warn: Warn, **columns: Iterable[Any] | None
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
        dating = conventions
        if isinstance(date, str):
            dating = in_order_of(detect_language(text, conventions.codes), date, conventions)
        try:
            dated = real_date(date, dating)
        except ValueError:
            dated = None
            unreadable.append((position, date))
        anywhere = {read_date(date, dating, zone) or dated for zone in FARTHEST_ZONES} if dated else set()
        precise = dated and (len(anywhere) > 1 or time_of_day(date, dating))
        candidate = _candidate(text, dated, context, metadata, conventions, warn)
        mentions, others = _times(candidate, conventions)
        # What "yesterday" means in such a text is only known with the asker's zone.
        settled = len(anywhere) < 2 or not any(mention.anchored for mention in mentions)
        record = Record(
            id=uuid4().hex if id_ is None else id_,
            text=text,
            context=candidate.context,
            days=dated,
            moment=(date if is_storable(date) and dating is conventions else read_moment(date, dating))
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
        own = [span(section) for section in candidate.sections] or ([span(hull(anywhere))] if dated else [])
        days[position] = slots([*own, *map(span, filter(None, about))])
    warn_of_unreadable(unreadable)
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
    warn: Warn,
) -> Candidate:
    """The passage with what its stamp and headers say. A `context` takes the place of the headers."""
    read = Candidate(text, dated)
    if metadata:
        (read,) = as_candidates([text], [{**metadata, _DATE: dated}], itemgetter(_DATE), conventions, warn)
    if not context:
        return read
    given = in_context(text, dated, context, conventions, fiscal_start=read.fiscal_start)
    return replace(given, sections=given.sections or read.sections, reported=given.reported or read.reported)


def _times(candidate: Candidate, conventions: Conventions) -> tuple[list[Mention], list[Mention]]:
    """The mentions in the text; and others by which it must be found: in its context, and as fiscal."""
    if candidate.fiscal_start:
        conventions = replace(conventions, fiscal_start=candidate.fiscal_start)
    anchor = anchor_of(next(iter(candidate.sections), candidate.date))
    mentions = scan_by_message(candidate.text, anchor, conventions)
    others = scan(candidate.context, anchor, conventions)
    if mentions and conventions.fiscal_start != 1:
        others += scan_by_message(candidate.text, anchor, replace(conventions, fiscal_quarters=True))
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
