"""CSV and JSON Lines: a passage for each record."""

import csv
import io
import json
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from statistics import median_low
from typing import Any

from temps_rag.display import one_line
from temps_rag.folder.chunks import Chunk, cut
from temps_rag.times import find_dates, read_date

logger = logging.getLogger(__name__)

Records = list[tuple[int, dict[str, Any]]]
"""Each record's line, and its fields under lower-case names."""

_DELIMITERS = ",;\t|"
_TEXT_KEYS = ("text", "content", "page_content", "body", "message", "passage")
_DATE_NAME = re.compile(r"date|time(?:stamp)?$|\b(?:year|day|ts|created|sent)\b|_(?:at|on)$")
_NOT_WORDS = re.compile(r"(?:^|[\W_])(?:id|uuid|url|link|path|source)$")
_LONGEST_LABEL = 200


def json_records(text: str) -> Records:
    records = []
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"line {number} is not valid JSON: {error.msg}, at character {error.colno}"
            ) from error
        if not isinstance(row, dict):
            raise ValueError(f"line {number} is not a JSON object; JSON Lines has one object on each line")
        nested = row.pop("metadata") if isinstance(row.get("metadata"), dict) else {}
        records.append((number, {key.strip().lower(): value for key, value in (nested | row).items()}))
    return records


def csv_records(text: str) -> Records:
    """The delimiter is the one that gives most rows one width. Title rows above the header are skipped."""
    delimiter = max(_DELIMITERS, key=lambda delimiter: _regularity(text[:50_000], delimiter))
    rows = [(line, cells) for line, cells in _rows(text, delimiter, strict=True) if any(cells)]
    if not rows:
        return []
    usual = median_low(sum(map(bool, cells)) for _, cells in rows[len(rows) // 2 :])
    at = next(at for at, (_, cells) in enumerate(rows) if sum(map(bool, cells)) >= usual)
    header_line, header = rows[at]
    if dates := [cell for cell in header if _is_date(cell) and not cell.isdecimal()]:
        raise ValueError(f"line {header_line} should name the columns, but holds the date {dates[0]!r}")
    names: list[str] = []
    for number, cell in enumerate(header, start=1):
        names.append(
            cell.lower() if cell and cell.lower() not in names else f"{cell.lower() or 'column'} {number}"
        )
    for line, cells in rows[at + 1 :]:
        if any(cells[len(names) :]):
            raise ValueError(
                f"line {line} has more cells than the header: put quotes around text that holds {delimiter!r}"
            )
    return [
        (line, dict(zip(names, cells, strict=False))) for line, cells in rows[at + 1 :] if cells != header
    ]


def _rows(text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} is not valid CSV ({error}): check its quotes") from error


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many rows have the commonest width, and that width."""
    widths = Counter(len(cells) for _, cells in _rows(text, delimiter, strict=False) if len(cells) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def read_records(
    source: PurePath, records: Records, text_keys: Sequence[str], date_keys: Sequence[str]
) -> list[Chunk]:
    """A record's text is its text field, under its other words; or, with no such field, all of its fields."""
    rows = [row for _, row in records]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    texts = _present(source, text_keys, columns) or [key for key in _TEXT_KEYS if key in columns][:1]
    chosen = _present(source, date_keys, columns)
    dating = chosen or _date_columns(rows, [column for column in columns if column not in texts])
    known = not chosen and any(find_dates([{key: row.get(key) for key in dating} for row in rows[:100]]))
    dates = find_dates(rows, None if known or not dating else dating)
    chunks = []
    for (line, row), date in zip(records, dates, strict=True):
        others = {
            key: _words(row[key])
            for key in row
            if key not in (*texts, *dating) and not _NOT_WORDS.search(key)
        }
        if any(key in row for key in texts):
            text = "\n".join(_words(row.get(key)) for key in texts)
            context = [
                words
                for words in others.values()
                if len(words) < _LONGEST_LABEL and re.search(r"[^\W\d]", words)
            ]
        else:
            text, context = "; ".join(f"{key}: {words}" for key, words in others.items() if words), []
        chunks += cut(source, line, text, context, source if date is None else date)
    return chunks


def _present(source: PurePath, keys: Sequence[str], columns: list[str]) -> list[str]:
    found = [key for key in keys if key in columns]
    if keys and columns and not found:
        logger.warning("%s", one_line(f"{source} has no field {keys[0]!r}; it has {', '.join(columns)}", 300))
    return found


def _date_columns(rows: list[dict[str, Any]], columns: list[str]) -> list[str]:
    """The first two columns of dates, which may be a start and an end, and any whose name is a usual one."""
    found, usual = [], []
    for column in columns:
        values = [row[column] for row in rows[:1000] if row.get(column) not in (None, "")][:50]
        if find_dates([{column: "2000-01-01"}])[0] == "2000-01-01":
            usual.append(column)
        elif not _DATE_NAME.search(column) and any(
            re.fullmatch(r"[\d.,]+", str(v)) and str(v).count(".") != 2 for v in values
        ):
            continue  # Plain numbers, which a year or an epoch time resembles.
        elif sum(map(_is_date, values)) > len(values) / 2 and all(len(str(value)) < 40 for value in values):
            found.append(column)
    return usual or found[:2]


def _is_date(value: object) -> bool:
    try:
        return read_date(value) is not None and len(re.findall(r"[^\W\d]{4,}", str(value))) <= 2
    except ValueError:
        return False


def _words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_words(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_words, value))
    return "" if value is None else str(value)
