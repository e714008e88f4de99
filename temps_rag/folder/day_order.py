"""Whether 03/04/2020 is in March or April: the dates beside it may tell, and nothing is guessed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from temps_rag.folder.chunks import Chunk
from temps_rag.times import Conventions, Interval, find_dates, read_date

REMEDY = "could be day first or month first: pass --day-first or --month-first"
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d\d?) ?([-/._]) ?(\d\d?) ?\2 ?(?:\d{4}|\d\d)(?!\d)")


def shown_order(chunks: Sequence[Chunk]) -> bool | None:
    """Whether the day comes first, if the chunks' dates show one order and not the other."""
    orders = {
        int(first) > 12
        for written in {str(chunk.date) for chunk in chunks}
        for first, _, second in _NUMERIC_DATE.findall(written)
        if (int(first) > 12) != (int(second) > 12)
    }
    return orders.pop() if len(orders) == 1 else None


def settle(chunk: Chunk, day_first: bool | None) -> Chunk:
    """`chunk` with a date that reads the same in either order; a ValueError if that takes a guess."""
    written = chunk.date
    readings = _read(written, day_first=False), _read(written, day_first=True)
    if readings[0] == readings[1]:
        return replace(chunk, date=readings[0]) if isinstance(written, PurePath) else chunk
    if day_first is None:
        place = (
            "the date in its name"
            if isinstance(written, PurePath)
            else f"line {chunk.line}: the date {written!r}"
        )
        raise ValueError(f"{place} {REMEDY}")
    days = readings[day_first]
    if isinstance(written, str) and days and days.first is not None and days.first == days.last:
        # Still text, so that a clock time and a zone survive.
        return replace(chunk, date=_NUMERIC_DATE.sub(str(np.datetime64(days.first, "D")), written, count=1))
    return replace(chunk, date=days)


def _read(written: object, *, day_first: bool) -> Interval | None:
    conventions = Conventions(day_first=day_first)
    metadata = {"path" if isinstance(written, PurePath) else "date": written}
    return read_date(find_dates([metadata], None, conventions)[0], conventions)
