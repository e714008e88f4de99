"""A passage for each record of a table."""

import logging
import re
from collections.abc import Sequence
from functools import partial
from pathlib import PurePath

import numpy as np

from temps_rag.cli.files.chunks import FileChunk, Origin, Place, cut, labelled
from temps_rag.cli.files.date_fields import (
    Records,
    date_fields,
    dating_fields,
    keys_of,
    record_dates,
    serial_fields,
)
from temps_rag.display import one_line
from temps_rag.documents.date_fields import is_date
from temps_rag.documents.day_order import settle
from temps_rag.times import Conventions, read_date

logger = logging.getLogger(__name__)

TEXT_KEYS = ("text", "content", "page_content", "body", "message", "passage")
_NOT_WORDS = re.compile(r"(?:^|[\W_])(?:id|uuid|url|link|path)$")
_NO_VALUE = re.compile(r"nan|-?inf|n/a|null|none|#[\w/]+[!?]|#n/a", re.I)
"""What programs and spreadsheets write in a cell that has no value."""
_LONGEST_LABEL = 200


def read_records(
    source: PurePath,
    records: Records,
    text_keys: Sequence[str],
    date_keys: Sequence[str],
    conventions: Conventions,
) -> list[FileChunk]:
    """A record's text is its text field, under its other words; or, with no such field, all of its fields."""
    records = [(line, _with_one_date(row)) for line, row in records]
    names = list(dict.fromkeys(name for _, row in records for name in row))
    named_texts = _present(source, text_keys, names)
    others = [name for name in names if name not in (*named_texts, *TEXT_KEYS)]
    serials = serial_fields(source, records, others, date_keys)
    dated = date_fields(records, [name for name in others if name not in serials])
    dating = [key for key in _present(source, date_keys, names) if key not in serials]
    dating = dating or dating_fields(records, dated)
    chunks = []
    for (line, row), date in zip(records, record_dates(source, records, dating), strict=True):
        fields = {
            name: words
            for name, value in row.items()
            if name not in dating and (words := _words(value).strip())
        }
        keys = named_texts or [key for key in TEXT_KEYS if key in fields][:1]
        text = "\n".join(fields.pop(key, "") for key in keys)
        fields = {name: words for name, words in fields.items() if not _NOT_WORDS.search(name)}
        if text.strip():
            context = [words for name, words in fields.items() if name not in dated and _is_label(words)]
        else:
            fields |= {name: _in_iso(fields[name], conventions, line) for name in dated if name in fields}
            text, context = labelled(fields.items()), []
        origin = Origin(row, keys_of(row, dating, date), is_whole_file=False)
        date = settle(source if date is None else date, conventions, line)
        chunks += cut(source, text, partial(_on, line), context, date, origin)
    return chunks


def _on(line: int, below: int) -> Place:
    """All of a record is cited by its first line."""
    return Place(line)


def _with_one_date(row: dict[str, object]) -> dict[str, object]:
    """`row` with its year, month and day fields, if it has them, as one date."""
    year, month, day = (_words(row.get(name)) for name in ("year", "month", "day"))
    parts = [part.zfill(2) for part in (year, month, day if day.isdecimal() else "") if part]
    date = "-".join(parts) if month.isdecimal() else " ".join(reversed(parts))
    if "date" in row or not (year and month and is_date(date)):
        return row
    return {name: value for name, value in row.items() if name not in ("year", "month", "day")} | {
        "date": date
    }


def _present(source: PurePath, keys: Sequence[str], names: list[str]) -> list[str]:
    found = [key for key in keys if key in names]
    if keys and names and not found:
        logger.warning("%s", one_line(f"{source} has no field {keys[0]!r}; it has {', '.join(names)}", 300))
    return found


def _is_label(words: str) -> bool:
    has_words = re.search(r"(?<!\d)[^\W\d]", words) and not _NO_VALUE.fullmatch(words)
    return len(words) < _LONGEST_LABEL and bool(has_words)


def _in_iso(written: str, conventions: Conventions, line: int) -> str:
    """A day in one spelling, so that how it was saved does not change the passage's vector."""
    days = read_date(settle(written, conventions, line)) if is_date(written, numbers=True) else None
    if days and days.first is not None and days.first == days.last:
        return str(np.datetime64(days.first, "D"))
    return written


def _words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_words(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_words, value))
    return "" if value is None else str(value)
