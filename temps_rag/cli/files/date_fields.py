"""Which fields of a table or of front matter hold dates, and which of those dates each record."""

import logging
import re
from collections.abc import Sequence
from itertools import permutations
from pathlib import PurePath
from typing import Any

from temps_rag.display import one_line
from temps_rag.documents.date_fields import SAMPLE, holds_dates
from temps_rag.times import find_dates, read_date
from temps_rag.times.values import is_open_end, serial_date

logger = logging.getLogger(__name__)

Records = list[tuple[int, dict[str, Any]]]
"""Each record's line, and its fields under lower-case names."""

# An edit's date, a birthday and a bare year say least about when a record holds.
_LAST_RESORT = re.compile(r"modif|updated|edited|lastmod|moddate|birth|born|^dob$|^year$")
_MOST_FIELDS = 12
_DAY_NAME = re.compile(
    r"(?<!up)date(?![a-z])|^date|timestamp|created|[_ ](?:at|on)$|^(?:day|when|due|sent|published|start|end)$"
)
# Which day such a number means depends on the workbook, so none is read.
_SERIAL_REMEDY = "looks like a spreadsheet's serial date, and dates nothing: save the column as dates"


def date_fields(records: Records, names: Sequence[str]) -> list[str]:
    """Those of `names` that mostly hold dates or are named for one, the likeliest to date a record first."""
    found = []
    for name in names:
        values = [row[name] for _, row in records[:1000] if row.get(name) not in (None, "")][:SAMPLE]
        if holds_dates(name, values) or _is_usual(name):
            found.append(name)
    return sorted(found, key=lambda name: (bool(_LAST_RESORT.search(name)), not _is_usual(name)))


def serial_fields(
    source: PurePath, records: Records, names: Sequence[str], date_keys: Sequence[str]
) -> list[str]:
    """Those of `names` that should hold dates and hold a spreadsheet's day numbers. They get one warning."""
    found: list[str] = []
    for name in names:
        values = [(line, str(row[name])) for line, row in records[:1000] if row.get(name) not in (None, "")]
        serials = [(line, value) for line, value in values if serial_date(value)]
        if len(serials) > len(values) / 2 and (name in date_keys or _DAY_NAME.search(name)):
            if not found:
                place = one_line(f"{source}: line {serials[0][0]}, {name}: {serials[0][1]}", 200)
                logger.warning("%s %s", place, _SERIAL_REMEDY)
            found.append(name)
    return found


def dating_fields(records: Records, fields: Sequence[str]) -> list[str]:
    """Of `date_fields`, a start and an end if there are such, or else the first that each record has."""
    for start, end in permutations(fields[:_MOST_FIELDS], 2):
        if isinstance(find_dates([{start: 2000, end: 2001}], [start, end])[0], tuple):
            return [start, end]
    firsts = {next((name for name in fields if name in row), None) for _, row in records}
    return [name for name in fields if name in firsts]


def record_dates(source: PurePath, records: Records, fields: Sequence[str]) -> list[object]:
    """Each record's date, or None. Values that cannot be read get one warning for the file."""
    if not fields:
        return [None] * len(records)
    rows = [{name: row.get(name) for name in fields} for _, row in records]
    unreadable = []
    for (line, _), row in zip(records, rows, strict=True):
        for name in fields:
            try:
                read_date(None if len(fields) == 2 and is_open_end(row[name]) else row[name])
            except ValueError as error:
                unreadable.append(f"{source}: line {line}, {name}: {error}")
                row[name] = None
    if unreadable:
        logger.warning("%s; %d such value(s) are ignored", one_line(unreadable[0], 300), len(unreadable))
    return find_dates(rows, list(fields))


def keys_of(row: dict[str, Any], fields: Sequence[str], date: object) -> tuple[str, ...]:
    """Those of `fields` that gave a record its `date`."""
    filled = tuple(name for name in fields if row.get(name) not in (None, ""))
    own = tuple(name for name in filled if row[name] is date)
    return () if date is None else own[:1] or filled[:2]


def _is_usual(name: str) -> bool:
    """Whether the framework components would take this key for a document's date."""
    return find_dates([{name: "2000-01-01"}])[0] == "2000-01-01"
