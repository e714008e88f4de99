"""What loaders and splitters put in a chunk's metadata, besides its date."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from temps_rag.display import one_line
from temps_rag.documents.headings import plain
from temps_rag.documents.stamps import Metadata
from temps_rag.times import Conventions, read_date
from temps_rag.warn import Warn

_TITLE_KEYS = ("title", "document_title", "doc_title", "subject", "headline")
_HEADER_KEY = re.compile(
    r"(?:h|header|heading)[ _]?([1-6])|header_path|headings?|headers?|section(?:_title)?"
)
# LlamaIndex joins headings with slashes, which dates hold too.
_PATH_SEPARATOR = re.compile(r"(?<![\d ])/|/(?![\d ])")
_FILE_NAME = re.compile(r"(?:^|[/\\])([^/\\]{1,200})\.[A-Za-z]{2,8}$")


def titles(metadata: Metadata) -> list[str]:
    values = (metadata[key] for key in _heading_keys(tuple(metadata))[0])
    return [title for value in values if isinstance(value, str) and (title := plain(value))]


def headers(metadata: Metadata) -> list[tuple[int, str]]:
    """The level and text of each heading that a splitter found above the chunk, outermost first."""
    found: list[tuple[int, str]] = []
    for level, key in _heading_keys(tuple(metadata))[1]:
        value = metadata[key]
        if key == "header_path" and isinstance(value, str):
            value = _PATH_SEPARATOR.split(value.strip("/"))
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, str) and (text := plain(each)):
                found.append((level or min(len(found) + 1, 6), text))
    return found


@lru_cache(maxsize=256)
def _heading_keys(keys: tuple[Any, ...]) -> tuple[list[str], list[tuple[int, str]]]:
    """The keys of titles, and those of headers with their levels, or 0."""
    names = {key.lower(): key for key in keys if isinstance(key, str)}
    found = [
        (int(match[1] or 0), key) for name, key in names.items() if (match := _HEADER_KEY.fullmatch(name))
    ]
    return [names[name] for name in _TITLE_KEYS if name in names], sorted(
        found, key=lambda each: each[0] or 7
    )


def words_in_name(metadata: Metadata) -> str:
    """The words in its file's name, which stand in for a title."""
    paths = (
        str(metadata[key]) for key in ("file_name", "filename", "file_path", "source") if key in metadata
    )
    name = next(filter(None, map(_FILE_NAME.search, paths)), None)
    return " ".join(re.findall(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])", name[1])) if name else ""


def fiscal_start(metadata: Metadata, warn: Warn) -> int | None:
    """The month in which the document's fiscal year starts, given as a number or a name."""
    value = metadata.get("fiscal_start")
    written = str(value).strip()
    if value is None or written.lower() in ("", "nan"):
        return None
    if month := _month(written):
        return month
    message = f"metadata key 'fiscal_start' must be a month from 1 to 12, not {value!r}, so it is ignored"
    warn(one_line(message, 300))
    return None


@lru_cache(maxsize=64)
def _month(written: str) -> int | None:
    number = written.removesuffix(".0")
    if number.isdecimal():
        return int(number) if len(number) <= 2 and 1 <= int(number) <= 12 else None
    try:
        days = read_date(f"15 {written} 1970") if written.isalpha() else None
    except ValueError:
        return None
    return days.first // 30 + 1 if days and days.first is not None and days.first == days.last else None


def with_fiscal_start(conventions: Conventions, month: int | None) -> Conventions:
    return replace(conventions, fiscal_start=month) if month else conventions
