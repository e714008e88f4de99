"""CSV and JSON Lines, read into records."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from statistics import median_low
from typing import Any

from temps_rag.cli.files.date_fields import Records
from temps_rag.cli.files.records import TEXT_KEYS
from temps_rag.documents.date_fields import is_date

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\0"
"""No file that gets this far holds one."""


def json_records(text: str) -> Records:
    records = []
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"line {number} is not valid JSON: {error.msg}, at character {error.colno}. "
                "JSON Lines has one object on each line"
            ) from error
        if not isinstance(row, dict):
            raise ValueError(f"line {number} is not a JSON object; JSON Lines has one object on each line")
        records.append((number, _flat(row)))
    return records


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """Nested fields under dotted names, and those of "metadata" under their own."""
    nested: dict[str, Any] = {}
    own = {}
    for key, value in row.items():
        name = key.strip().lower()
        if isinstance(value, dict):
            prefix = "" if name in ("metadata", "meta") else f"{name}."
            nested |= {prefix + inner: item for inner, item in _flat(value).items()}
        else:
            own[name] = value
    return nested | own


def csv_records(text: str) -> Records:
    """The delimiter is the one that gives most rows one width. Title rows above the header are skipped."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    tabs_are_quoted = "\t" not in text or '"' not in text or _quotes_cells(text)
    read = partial(_rows, tabs_are_quoted=tabs_are_quoted)
    delimiter = max(_DELIMITERS, key=lambda each: _regularity(read(text[:50_000], each, strict=False)))
    if _is_one_column(
        text, [cells for _, cells in read(text[:50_000], delimiter, strict=False) if any(cells)], delimiter
    ):
        delimiter = _NO_DELIMITER
    rows = [(line, cells) for line, cells in read(text, delimiter, strict=True) if any(cells)]
    if not rows:
        return []
    usual = median_low(sum(map(bool, cells)) for _, cells in rows[len(rows) // 2 :])
    at = next(at for at, (_, cells) in enumerate(rows) if _may_be_header(cells, usual))
    if delimiter == _NO_DELIMITER:  # Only its name tells a lone header from a title above it.
        at = next((at for at, (_, cells) in enumerate(rows[:10]) if cells[0].lower() in TEXT_KEYS), at)
    header_line, header = rows[at]
    periods = _period_columns(header_line, header, [cells for _, cells in rows[at + 1 : at + 51]])
    names: list[str] = []
    for number, cell in enumerate(header, start=1):
        names.append(
            cell.lower() if cell and cell.lower() not in names else f"{cell.lower() or 'column'} {number}"
        )
    rows = [(line, cells) for line, cells in rows[at + 1 :] if cells != header]
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise ValueError(
                f"line {line} has more cells than the header: put quotes around text that holds {delimiter!r}"
            )
    skipped = 0
    if header[0].lower() in ("", "unnamed: 0") and all(cells[0].isdecimal() for _, cells in rows):
        # The index that pandas writes holds years, or else row numbers, which say nothing.
        skipped = not all(is_date(cells[0], numbers=True) for _, cells in rows)
        names[0] = "year" if "year" not in names else names[0]
    records = [(line, dict(zip(names[skipped:], cells[skipped:], strict=False))) for line, cells in rows]
    if not periods or "date" in names:
        return records
    return _by_period(records, {names[column]: header[column] for column in periods})


def _is_one_column(text: str, rows: list[list[str]], delimiter: str) -> bool:
    """Whether a lone first cell is the header, and the delimiters below it are only punctuation."""
    wide = next((at for at, cells in enumerate(rows) if len(cells) > 1 and cells[0].lower() != "sep="), None)
    if wide is None or any(cells[0].lower() in TEXT_KEYS for cells in rows[:wide]):
        return True
    if wide == 0 or len(rows[0]) > 1:
        return False
    # Under a title, the first wide row would be names. Programs put no space after a delimiter.
    is_spaced = text.count(delimiter) == text.count(f"{delimiter} ")
    is_prose = any(len(cell.split()) > 3 or cell.endswith((".", "!", "?")) for cell in rows[wide])
    return is_spaced and (is_prose or len({len(cells) for cells in rows[wide:]}) > 1)


def _period_columns(line: int, header: list[str], rows: list[list[str]]) -> list[int]:
    """The columns that are headed by a date, as in `region,Jan 2023,Feb 2023`.

    It is a ValueError if the "header" is only the first record, with more dates below its own.
    """
    dated = [column for column, cell in enumerate(header) if is_date(cell)]
    for column in dated:
        below = [cells[column] for cells in rows if cells[column:] and cells[column]]
        if not rows or 2 * sum(map(is_date, below)) > len(below):
            raise ValueError(f"line {line} should name the columns, but holds the date {header[column]!r}")
    years = [column for column, cell in enumerate(header) if re.fullmatch(r"(?:19|20)\d\d", cell)]
    return sorted(dated + years * (len(dated + years) > 1))


def _by_period(records: Records, periods: dict[str, str]) -> Records:
    """A record for each filled cell under a period, with its row's other fields. `periods` are by name."""
    return [
        (
            line,
            {key: value for key, value in row.items() if key not in periods or key == name}
            | {"date": period},
        )
        for line, row in records
        for name, period in periods.items()
        if row.get(name)
    ]


def _may_be_header(cells: list[str], usual: int) -> bool:
    """Whether a row is as full as `usual`. pandas leaves the names of its index blank."""
    filled = sum(map(bool, cells))
    unnamed = next(at for at, cell in enumerate(cells) if cell)
    return filled >= usual or (unnamed <= filled and filled + unnamed >= usual)


def _quotes_cells(text: str) -> bool:
    """Whether a tab-separated file's quotes enclose cells. Many programs write them as plain text."""
    try:
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter="\t", strict=True) for cell in row]
    except csv.Error:
        return False
    return not any("\t" in cell and "\n" in cell for cell in cells)


def _rows(
    text: str, delimiter: str, *, strict: bool, tabs_are_quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if delimiter != "\t" or tabs_are_quoted else csv.QUOTE_NONE,
    )
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} is not valid CSV ({error}): check its quotes") from error


def _regularity(rows: Iterator[tuple[int, list[str]]]) -> tuple[int, int]:
    """How many rows have the commonest width, and that width."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
