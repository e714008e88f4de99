"""What the index reads from a passage, once, when it is added."""

import logging
from collections.abc import Iterable, Mapping
from datetime import timedelta, timezone
from itertools import repeat
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from temps_rag.index.periods import SLOTS, Span, slots, span
from temps_rag.index.records import Record, full_text
from temps_rag.ranker import MAX_PASSAGE_CHARACTERS
from temps_rag.scoring.passage import read_passage
from temps_rag.times import Conventions, Interval, read_date, time_of_day

logger = logging.getLogger(__name__)

_WEST, _EAST = timezone(timedelta(hours=-12)), timezone(timedelta(hours=14))


def as_list(name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list, not {type(values).__name__}")
    return list(values)


def read_passages(
    texts: list[str], conventions: Conventions, **columns: Iterable[Any] | None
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
        try:
            dated = read_date(date, conventions)
        except ValueError:
            dated = None
            unreadable.append((position, date))
        # The asker's zone decides which day a zoned moment falls on.
        anywhere = (
            {read_date(date, conventions, zone) or dated for zone in (_WEST, _EAST)} if dated else set()
        )
        precise = dated and (len(anywhere) > 1 or time_of_day(date, conventions))
        mentions = read_passage(full_text(text, context), dated, conventions).mentions
        record = Record(
            uuid4().hex if id_ is None else id_,
            text,
            context or "",
            dated,
            date if precise else None,
            {**(metadata or {})},
            mentions,
        )
        records.append(record)
        days[position] = slots([*(span(Interval(m.first, m.last)) for m in mentions), *_hull(anywhere)])
    if unreadable:
        logger.warning(
            "dates[%d] = %.80r is not a date that can be read; %d passage(s) count as undated",
            *unreadable[0],
            len(unreadable),
        )
    return records, days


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
