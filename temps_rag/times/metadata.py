"""Which of a document's metadata is its date."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from typing import Any, NamedTuple

from temps_rag.display import one_line
from temps_rag.times.interval import USUAL, Conventions, Interval
from temps_rag.times.paths import date_in_path
from temps_rag.times.values import is_open_end, read_date, real_date
from temps_rag.warn import Warn, WarnOnce

Metadata = Mapping[str, Any]
DateKey = str | Sequence[str] | Mapping[str, str] | Callable[[Metadata], Any] | None
"""A key; several, of which the first with a date wins; `{"start": key, "end": key}`; or a function."""

# In order of preference. Case and punctuation do not count, so "createdat" is `created_at` and `createdAt`.
_TRUSTED = (
    "date published publishdate publishedat datepublished publisheddate publicationdate pubdate timestamp "
    "createdat internaldate year publishedon publishedtime articlepublishedtime sentat sentdate datesent "
    "postedat created createdon createddate datecreated createdtime createtime creationtime"
).split()
_IN_FORCE_FROM = (
    "effectivedate dateeffective effectivefrom effectiveon effectiveat effectivestart effectivestartdate "
    "effective validfrom validfromdate validsince validat validitystart inforcefrom inforcesince"
).split()
_IN_FORCE_TO = (
    "validto validtodate validuntil validtill validthrough validthru invalidat validityend effectiveto "
    "effectiveuntil effectivethrough effectiveend effectiveenddate inforceto inforceuntil"
).split()
_EXPIRY = "expirydate expirationdate expiry expiration expires expireson expiresat enddate".split()
"""These end a validity only beside a start, since a cache or a signed link has them too."""
_PATHS = "filename source filepath path url link loc xamzbedrockkbsourceuri".split()
_WEAK = "creationdate moddate lastmod when modified updated updatedat modifiedat".split()
_FILE_SYSTEM = "creation_date"
"""LlamaIndex's key for when a file was copied, unlike a PDF's `creationdate`. `last_modified` is such too."""
_MAY_BE_LOADING = frozenset(name for name in _TRUSTED if name.startswith(("creat", "datecreat", "timestamp")))
_NESTED = ("source_metadata", "document_attributes")
"""Where the Bedrock and Kendra retrievers keep a document's own metadata."""

_START_WORDS = frozenset({"start", "starts", "from", "begin", "begins", "since", "effective", "opened"})
_END_WORDS = frozenset({"end", "ends", "to", "until", "till", "through", "thru", "closed", "stop", "finish"})


_ABSENT = object()
_warn = WarnOnce(__name__)


def find_dates(
    metadatas: Sequence[Metadata],
    date_key: DateKey = None,
    conventions: Conventions = USUAL,
    *,
    warn: Warn = _warn,
) -> list[object]:
    """Each document's date, as a value for `rank(dates=...)` that keeps its precision and zone, or None.

    Pass a whole pool at once: only several documents can show that `created_at` is the time of loading.
    A retriever passes its own `warn`. By default each warning is logged once in the process.
    """
    values = _Values(conventions, warn)
    if date_key is None:
        return _usual_dates([_opened(metadata) for metadata in metadatas], values)
    if callable(date_key):
        name = getattr(date_key, "__name__", "date_key")
        return [values.checked(name, date_key(metadata)) for metadata in metadatas]
    keys, is_pair = _parse(date_key)
    rows = [[_get(metadata, key) for key in keys] for metadata in map(_opened, metadatas)]
    if rows and all(value is _ABSENT for row in rows for value in row):
        values.warn(f"no document has the date_key {date_key!r}, so all count as undated")
    rows = [[None if value is _ABSENT else value for value in row] for row in rows]
    if is_pair:
        return [values.period(keys[0], keys[1], *row) for row in rows]
    return [values.first(dict(zip(keys, row, strict=True)), keys)[1] for row in rows]


@dataclass(frozen=True)
class _Values:
    """Tells dates from other values, and warns of those that cannot be read."""

    conventions: Conventions
    report: Warn

    def first(self, metadata: Metadata, keys: Iterable[str]) -> tuple[str | None, object]:
        """The first of `keys` that holds a date, and its value."""
        for key in keys:
            if (value := self.checked(key, metadata[key])) is not None:
                return key, value
        return None, None

    def checked(self, key: str, value: object) -> object:
        if isinstance(value, Mapping) and value.get("end") is None and "start" in value:
            value = value["start"]  # Notion writes a single date so.
        try:
            return value if real_date(value, self.conventions) else None
        except ValueError as error:
            self.warn(f"metadata key {key!r}: {error}, so it is ignored")
            return None

    def period(self, start_key: str, end_key: str, start: object, end: object) -> object:
        """The two as a period of validity. One that ends before it starts gets one warning for its keys."""
        with suppress(ValueError):
            opening, closing = (real_date(each, self.conventions) for each in (start, end))
            if opening and closing:
                first, last = opening.first, closing.last
                if first is not None and last is not None and last < first:
                    self.warn(f"a document's {end_key!r} is before its {start_key!r}, so both are ignored")
                    return None
        return self.checked(f"{start_key}/{end_key}", (start, end))

    def warn(self, message: str) -> None:
        self.report(one_line(message, 300))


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


def _opened(metadata: Metadata) -> Metadata:
    """The metadata with what a retriever has nested in it. Its own keys win."""
    for key in _NESTED:
        if key in metadata and isinstance(metadata[key], Mapping):
            return {**metadata[key], **metadata}
    return metadata


class _Keys(NamedTuple):
    """Those of a document's keys that may hold its date, in order of preference."""

    trusted: list[str]
    paths: list[str]
    weak: list[str]
    starts: list[str]
    ends: list[str]
    expiries: list[str]
    may_be_loading: set[str]


@lru_cache(maxsize=1024)
def _sort_keys(keys: tuple[object, ...]) -> _Keys:
    by_name: dict[str, list[str]] = {}
    for key in keys:
        if isinstance(key, str) and key.lower() != _FILE_SYSTEM:
            by_name.setdefault(re.sub(r"[\W_]", "", key.lower()), []).append(key)

    def named(names: Iterable[str]) -> list[str]:
        return [key for name in names for key in by_name.get(name, ())]

    starts = named(_IN_FORCE_FROM)
    validity = starts, named(_IN_FORCE_TO), named(_EXPIRY) if starts else []
    return _Keys(named(_TRUSTED), named(_PATHS), named(_WEAK), *validity, set(named(_MAY_BE_LOADING)))


def _usual_dates(metadatas: Sequence[Metadata], values: _Values) -> list[object]:
    dates: list[object] = []
    by_day: dict[Interval | None, list[int]] = {}
    for position, metadata in enumerate(metadatas):
        keys = _sort_keys(tuple(metadata))
        key, date = values.first(metadata, keys.trusted)
        if key in keys.may_be_loading and keys.paths:
            by_day.setdefault(read_date(date, values.conventions), []).append(position)
        if key is None:
            date = _path_date(metadata, values.conventions) or values.first(metadata, keys.weak)[1]
        dates.append(date)
    for day, positions in by_day.items():
        if day and day.first == day.last and len(positions) > 1:
            paths = {position: _path_date(metadatas[position], values.conventions) for position in positions}
            for position in _only_loaded(day, {place: days for place, days in paths.items() if days}):
                dates[position] = paths[position]
    return [_in_force(metadata, date, values) for metadata, date in zip(metadatas, dates, strict=True)]


def _in_force(metadata: Metadata, date: object, values: _Values) -> object:
    """When a document holds, if its keys say so. That outranks `date`, on which it was published."""
    keys = _sort_keys(tuple(metadata))
    start_key, start = values.first(metadata, keys.starts)
    ends = (key for key in (*keys.ends, *keys.expiries) if not is_open_end(metadata[key]))
    end_key, end = values.first(metadata, ends)
    if end_key:
        return values.period(start_key or "date", end_key, start if start_key else date, end) or date
    # A blank end says that it still holds. With no such key, it holds until something replaces it.
    return date if not start_key else (start, None) if keys.ends else start


def _only_loaded(day: Interval, paths: Mapping[int, Interval]) -> list[int]:
    """Of documents that a key puts on one day, those that were only loaded then, as their paths show."""
    if not paths or _overlap(paths.values()):
        return []
    return [position for position, days in paths.items() if not _overlap((day, days))]


def _overlap(periods: Collection[Interval]) -> bool:
    """Whether some day lies in all of these closed periods."""
    return max(days.first or 0 for days in periods) <= min(days.last or 0 for days in periods)


def _path_date(metadata: Metadata, conventions: Conventions) -> Interval | None:
    for key in _sort_keys(tuple(metadata)).paths:
        path = metadata[key]
        if isinstance(path, str | PathLike) and (days := date_in_path(str(path), conventions)):
            return days
    return None
