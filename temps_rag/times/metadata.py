"""Which of a document's metadata is its date."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from temps_rag.display import one_line
from temps_rag.times.interval import USUAL, Conventions
from temps_rag.times.paths import date_in_path
from temps_rag.times.values import read_date

logger = logging.getLogger(__name__)

Metadata = Mapping[str, Any]
DateKey = str | Sequence[str] | Mapping[str, str] | Callable[[Metadata], Any] | None
"""A key; several, of which the first with a date wins; `{"start": key, "end": key}`; or a function."""

# In order of preference, in any letter case. File-system and load times (`creation_date`,
# `last_modified` and the like) are absent on purpose: they say when a file was copied.
_TRUSTED = (
    *("date", "published", "publish_date", "published_at", "date published", "published_date"),
    *("publication_date", "date_published", "pubdate", "timestamp", "created_at", "internaldate", "year"),
)
_PATHS = ("file_name", "filename", "source", "file_path", "path", "url", "link", "loc")
_WEAK = ("creationdate", "moddate", "lastmod", "when", "modified", "updated", "updated_at")

_START_WORDS = frozenset({"start", "starts", "from", "begin", "begins", "since", "effective", "opened"})
_END_WORDS = frozenset({"end", "ends", "to", "until", "till", "through", "thru", "closed", "stop", "finish"})


_ABSENT = object()
_MOST_WARNINGS = 10_000
_warned: set[str] = set()


def find_dates(
    metadatas: Sequence[Metadata],
    date_key: DateKey = None,
    conventions: Conventions = USUAL,
    *,
    warned: set[str] = _warned,
) -> list[object]:
    """Each document's date, as a value for `rank(dates=...)` that keeps its precision and zone, or None.

    A warning is logged once for each `warned` set. A retriever keeps its own; by default it is the process's.
    """
    values = _Values(conventions, warned)
    if date_key is None:
        return [_usual_date(metadata, values) for metadata in metadatas]
    if callable(date_key):
        name = getattr(date_key, "__name__", "date_key")
        return [values.checked(name, date_key(metadata)) for metadata in metadatas]
    keys, is_pair = _parse(date_key)
    rows = [[_get(metadata, key) for key in keys] for metadata in metadatas]
    if rows and all(value is _ABSENT for row in rows for value in row):
        values.warn(f"no document has the date_key {date_key!r}, so all count as undated")
    rows = [[None if value is _ABSENT else value for value in row] for row in rows]
    if is_pair:
        return [values.checked("/".join(keys), tuple(row)) for row in rows]
    return [values.first(zip(keys, row, strict=True)) for row in rows]


@dataclass(frozen=True)
class _Values:
    """Tells dates from other values, and warns of those that cannot be read."""

    conventions: Conventions
    warned: set[str]

    def first(self, candidates: Iterator[tuple[str, object]]) -> object:
        values = (self.checked(key, value) for key, value in candidates)
        return next((value for value in values if value is not None), None)

    def checked(self, key: str, value: object) -> object:
        if isinstance(value, Mapping) and value.get("end") is None and "start" in value:
            value = value["start"]  # Notion writes a single date so.
        try:
            return value if read_date(value, self.conventions) else None
        except ValueError as error:
            self.warn(f"metadata key {key!r}: {error}, so it is ignored")
            return None

    def warn(self, message: str) -> None:
        if message not in self.warned and len(self.warned) < _MOST_WARNINGS:
            self.warned.add(message)
            logger.warning("%s", one_line(message, 300))


def _parse(date_key: object) -> tuple[list[str], bool]:
    """The keys, and whether they are the two ends of a period of validity."""
    if isinstance(date_key, str):
        return [date_key], False
    if isinstance(date_key, Mapping):
        if set(date_key) != {"start", "end"}:
            raise ValueError(f"a date_key mapping has the keys 'start' and 'end', not {list(date_key)}")
        return _parse([date_key["start"], date_key["end"]])[0], True
    if not (isinstance(date_key, Sequence) and date_key and all(isinstance(key, str) for key in date_key)):
        raise TypeError(f"date_key must be a key, a list of keys, a mapping or a function, not {date_key!r}")
    keys = list(date_key)
    return keys, len(keys) == 2 and _is_end(keys[1]) and not _is_end(keys[0]) and _is_start(*keys)


def _words(key: str) -> set[str]:
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key)}


def _is_start(key: str, end_key: str) -> bool:
    return bool(_words(key) & _START_WORDS) or key.lower().startswith("start") or "expir" in end_key.lower()


def _is_end(key: str) -> bool:
    return bool(_words(key) & _END_WORDS) or bool(re.search("expir|^enddate|^validto", key.lower()))


def _get(metadata: Metadata, key: str) -> object:
    """The value under `key`, which may be a dotted path into nested mappings."""
    if key in metadata:
        return metadata[key]
    outer, _, rest = key.partition(".")
    return _get(metadata[outer], rest) if rest and isinstance(metadata.get(outer), Mapping) else _ABSENT


def _usual_date(metadata: Metadata, values: _Values) -> object:
    keys = {key.lower(): key for key in metadata if isinstance(key, str)}

    def present(names: Sequence[str]) -> Iterator[tuple[str, object]]:
        return ((keys[name], metadata[keys[name]]) for name in names if name in keys)

    if (value := values.first(present(_TRUSTED))) is not None:
        return value
    for _, path in present(_PATHS):
        if isinstance(path, str | PathLike) and (days := date_in_path(str(path), values.conventions)):
            return days
    return values.first(present(_WEAK))
