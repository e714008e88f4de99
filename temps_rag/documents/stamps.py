"""The stamp: what a chunk's document says of its time, as flat values that any vector store takes.

Days count from 1970-01-01 and are inclusive. docs/documents.md describes each key and each version.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from temps_rag.times import Interval

Metadata = Mapping[str, Any]

FORMAT = 2
VERSION = "temps_version"
FIRST, LAST = "temps_first", "temps_last"
"""The span of every time that the chunk is about."""
DATE_FIRST, DATE_LAST = "temps_date_first", "temps_date_last"
"""The chunk's own date: its sections', or else its document's, or else the same as `FIRST` and `LAST`."""
SECTIONS, REPORTED, CONTEXT = "temps_sections", "temps_reported", "temps_context"
KEYS = VERSION, FIRST, LAST, DATE_FIRST, DATE_LAST, SECTIONS, REPORTED, CONTEXT
OPEN = 1_000_000_000
"""Stands for an open end. It fits a 32-bit column."""

# These days end before they start, and lie beyond any window's open ends, so no filter matches them.
_NEVER_FIRST, _NEVER_LAST = OPEN + 1, -OPEN - 1
EMPTY: Mapping[str, int | str] = {
    VERSION: FORMAT,
    FIRST: _NEVER_FIRST,
    LAST: _NEVER_LAST,
    DATE_FIRST: _NEVER_FIRST,
    DATE_LAST: _NEVER_LAST,
    SECTIONS: "",
    REPORTED: "",
    CONTEXT: "",
}
"""Every key, with a value of its usual type that says nothing. It is read as if the key were absent."""

_PERIOD = re.compile(r"(-?\d+-\d\d-\d\d)/(-?\d+-\d\d-\d\d)")


def without_stamp(metadata: Metadata) -> dict[str, object]:
    return {key: value for key, value in metadata.items() if key not in KEYS}


def version_of(metadata: Metadata) -> int:
    """0 where there is no stamp. Some stores give numbers back as floats or as text."""
    try:
        return int(float(metadata.get(VERSION) or 0))
    except (TypeError, ValueError, OverflowError):
        return 0


def has_stamps(metadatas: Sequence[Metadata]) -> bool:
    """Whether any passage is stamped. Stamps of a newer format are refused."""
    newest = max(map(version_of, metadatas), default=0)
    if newest > FORMAT:
        raise ValueError(
            f"The store's time stamps have format {newest}, and this temps-rag reads up to {FORMAT}. "
            "Upgrade temps-rag, or pass time_filter=False."
        )
    return newest > 0


def closed(days: Interval) -> tuple[int, int]:
    """A period's first and last day as a stamp holds them: an open end is a very distant day."""
    return -OPEN if days.first is None else days.first, OPEN if days.last is None else days.last


def write_periods(periods: Iterable[Interval]) -> str:
    """Closed periods as ISO 8601 intervals, with spaces between them.

    A single day has both ends too, since some stores turn text that looks like a date into one.
    """
    return " ".join(f"{np.datetime64(first, 'D')}/{np.datetime64(last, 'D')}" for first, last in periods)


def read_periods(written: object) -> tuple[Interval, ...]:
    """What `write_periods` wrote; nothing for any other value."""
    if not (written and isinstance(written, str)):
        return ()
    try:
        days = np.array(_PERIOD.findall(written), "M8[D]")
    except ValueError:
        return ()
    return tuple(Interval(first, last) for first, last in days.astype(int).tolist())
