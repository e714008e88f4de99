"""The documents of a corpus, each with the dates that the stamper gives it and where they come from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath
from typing import Any, NamedTuple

from temps_rag.documents import stamps
from temps_rag.documents.chunks import SOURCE_KEYS, Chunk
from temps_rag.documents.day_order import doubtful_date, in_both_orders
from temps_rag.documents.metadata import titles
from temps_rag.documents.stamping import Stamp, own_days, stamp_documents
from temps_rag.documents.stamps import Metadata
from temps_rag.times import Conventions, DateKey, Interval, find_dates, read_date
from temps_rag.times.values import NUMERIC_DATE, day_first_in, shown_order
from temps_rag.warn import Warn

HEADING, FILE_NAME, REPORTED, TEXT, UNDATED = "heading", "file name", "reporting period", "text", "nothing"
_MOST_TIED_KEYS = 50


class DatedChunk(NamedTuple):
    text: str
    dated_by: str
    days: Interval | None
    under_heading: bool = False
    """Whether a heading gives these days, be it only to repeat the document's date."""
    lacks_stamp: bool = False
    """Whether it would be ranked without the date that the stamper finds for it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    name: str
    """What the user knows it by."""
    fields: Metadata
    """Its metadata, with nested keys as dotted paths."""
    date_keys: tuple[str, ...]
    """The key that dates it, or the two that give its period, or none."""
    days: Interval | None
    """From those keys, or else from its file's name."""
    in_name: Interval | None
    """The date in its file's name, whether or not that is used."""
    chunks: Sequence[DatedChunk]
    ambiguous: str | None = None
    """One of its dates that could be day first or month first, as it is written."""


def survey(
    chunks: Sequence[Chunk], date_key: DateKey, conventions: Conventions, warn: Warn
) -> Iterator[Document]:
    for positions, date, made in stamp_documents(chunks, date_key, conventions, warn):
        own, days = [chunks[at] for at in positions], read_date(date, conventions)
        fields = flattened(stamps.without_stamp(own[0].metadata))
        keys = () if date is None or callable(date_key) else _dating_keys(fields, date, date_key)
        paths = [str(value) for key, value in fields.items() if key.lower() in SOURCE_KEYS and value]
        by = "date_key" if callable(date_key) else dated_by(keys)
        written: list[object] = [str(fields[key]) for key in keys]
        written = written or [*map(PurePath, paths[: bool(days)])]
        yield Document(
            name=next(iter(paths or titles(fields)), f"chunk {positions[0]}"),
            fields=fields,
            date_keys=keys,
            days=days,
            in_name=date_in_name(paths, conventions),
            chunks=[_dated(chunk, stamp, by, days) for chunk, stamp in zip(own, made, strict=True)],
            ambiguous=ambiguous_date(written, [chunk.text for chunk in own], conventions),
        )


def dated_by(keys: Sequence[str]) -> str:
    """What to call the source of a document's own date."""
    return f"key {' to '.join(map(repr, keys))}" if keys else FILE_NAME


def flattened(metadata: Mapping[Any, Any]) -> dict[str, Any]:
    """One level of nested metadata under dotted keys, as `date_key` names it."""
    fields: dict[str, Any] = {}
    for key, value in metadata.items():
        is_nested = isinstance(value, Mapping) and not value.keys() & {"start", "end"}
        fields |= {f"{key}.{name}": item for name, item in value.items()} if is_nested else {str(key): value}
    return fields


def date_in_name(paths: Sequence[str], conventions: Conventions) -> Interval | None:
    dates = find_dates([{"path": path} for path in paths], None, conventions)
    return next((read_date(date) for date in dates if date), None)


def ambiguous_date(written: Sequence[object], texts: Sequence[str], conventions: Conventions) -> str | None:
    """The first of a document's own dates, or else of those in its text, whose order is only assumed."""
    if conventions.day_first is not None:
        return None
    if not conventions.codes or not all(map(day_first_in, conventions.codes)):
        for value in written:
            if NUMERIC_DATE.search(str(value)) and len(set(in_both_orders(value, conventions))) > 1:
                return str(value)
    numeric = [text for text in texts if NUMERIC_DATE.search(text)]
    if shown_order(numeric) is not None:
        return None
    return next(filter(None, (doubtful_date(text, conventions) for text in numeric)), None)


def _dated(chunk: Chunk, stamp: Stamp, by: str, days: Interval | None) -> DatedChunk:
    lacks_stamp = not stamps.version_of(chunk.metadata)
    if sections := stamps.read_periods(stamp.get(stamps.SECTIONS)):
        # Text above the first dated heading has its document's date.
        section = next((each for each in sections if each != days), sections[0])
        return DatedChunk(
            chunk.text, by if section == days else HEADING, section, True, lacks_stamp and section != days
        )
    if days:
        return DatedChunk(chunk.text, by, days)
    if period := own_days(stamp):
        is_reported = stamps.REPORTED in stamp
        return DatedChunk(
            chunk.text, REPORTED if is_reported else TEXT, period, lacks_stamp=lacks_stamp and is_reported
        )
    return DatedChunk(chunk.text, UNDATED, None)


def _dating_keys(fields: Metadata, date: object, date_key: DateKey) -> tuple[str, ...]:
    """The keys that `find_dates` took `date` from. It returns their very values."""
    keys: list[str] = []
    for end in (date,) if not isinstance(date, tuple) or _holders(fields, date) else date:
        if end is not None and (holders := tuple(key for key in _holders(fields, end) if key not in keys)):
            named = tuple(date_key.values()) if isinstance(date_key, Mapping) else date_key
            keys.append(_preferred(holders, tuple(named) if isinstance(named, list) else named))
    return tuple(keys)


def _holders(fields: Metadata, date: object) -> list[str]:
    return [
        key
        for key, value in fields.items()
        if value is date or (isinstance(value, Mapping) and value.get("start") is date)
    ]


@lru_cache(maxsize=256)
def _preferred(keys: tuple[str, ...], date_key: DateKey) -> str:
    """Of keys that hold one value, the one that would win if they differed."""
    probe = {key: f"{2000 + at}-01-01" for at, key in enumerate(keys[:_MOST_TIED_KEYS])}
    (date,) = find_dates([probe], date_key, warn=lambda _: None)
    return next((key for key, value in probe.items() if value in str(date)), keys[0])
