"""Which of a document's metadata is its date."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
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


def find_dates(
    metadatas: Sequence[Metadata], date_key: DateKey = None, conventions: Conventions = USUAL
) -> list[object]:
    """Each document's date, as a value for `rank(dates=...)` that keeps its precision and zone, or None."""
    if date_key is None:
        return [_usual_date(metadata, conventions) for metadata in metadatas]
    if callable(date_key):
        name = getattr(date_key, "__name__", "date_key")
        return [_checked(name, date_key(metadata), conventions) for metadata in metadatas]
    keys, is_pair = _parse(date_key)
    rows = [[_get(metadata, key) for key in keys] for metadata in metadatas]
    if (
        rows
        and not any(key in metadata for metadata in metadatas for key in keys)
        and not any(map(any, rows))
    ):
        _warn_once(f"no document has the date_key {date_key!r}, so all count as undated")
    if is_pair:
        return [_checked("/".join(keys), tuple(row), conventions) for row in rows]
    return [_first(zip(keys, row, strict=True), conventions) for row in rows]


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
    return _get(metadata[outer], rest) if rest and isinstance(metadata.get(outer), Mapping) else None


def _usual_date(metadata: Metadata, conventions: Conventions) -> object:
    keys = {key.lower(): key for key in metadata if isinstance(key, str)}

    def present(names: Sequence[str]) -> Iterator[tuple[str, object]]:
        return ((keys[name], metadata[keys[name]]) for name in names if name in keys)

    if (value := _first(present(_TRUSTED), conventions)) is not None:
        return value
    for _, path in present(_PATHS):
        if isinstance(path, str | PathLike) and (days := date_in_path(str(path), conventions)):
            return days
    return _first(present(_WEAK), conventions)


def _first(candidates: Iterator[tuple[str, object]], conventions: Conventions) -> object:
    values = (_checked(key, value, conventions) for key, value in candidates)
    return next((value for value in values if value is not None), None)


def _checked(key: str, value: object, conventions: Conventions) -> object:
    """`value` if it is a date, else None."""
    if isinstance(value, Mapping) and value.get("end") is None and "start" in value:
        value = value["start"]  # Notion writes a single date so.
    try:
        return value if read_date(value, conventions) else None
    except ValueError as error:
        _warn_once(f"metadata key {key!r}: {error}, so it is ignored")
        return None


@lru_cache(maxsize=1024)
def _warn_once(message: str) -> None:
    logger.warning("%s", one_line(message, 300))
