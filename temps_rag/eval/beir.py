"""A folder in BEIR's format, with optional dates: the way to evaluate on your own data."""

import csv
import logging
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from temps_rag.documents.day_order import REMEDY, settle
from temps_rag.eval.data import (
    Benchmark,
    CorpusEntry,
    Pool,
    Query,
    checksums,
    located,
    read_lines,
    read_records,
)
from temps_rag.times import Conventions, DateKey, find_dates, read_date
from temps_rag.times.values import shown_order

logger = logging.getLogger(__name__)

Row = dict[str, Any]

_COLUMNS = "query-id", "corpus-id", "score"


@dataclass(frozen=True, kw_only=True)
class BeirBenchmark(Benchmark):
    day_first: bool | None
    """The order of day and month, as given or as the dates show it. The texts should be read so too."""


def load(
    path: str | Path,
    *,
    qrels: str = "test",
    now: date | None = None,
    date_key: DateKey = None,
    day_first: bool | None = None,
) -> BeirBenchmark:
    """Read `corpus.jsonl`, `queries.jsonl` and `qrels/<qrels>.tsv`, and keep the judged queries.

    A passage's date is found as the framework components find it, among its fields and its `metadata`.
    A query may have `now` (ISO; else the argument, else today), `kind`, `split` ("tune" or "test")
    and `answer`.
    """
    folder = Path(path)
    files = folder / "corpus.jsonl", folder / "queries.jsonl", folder / "qrels" / f"{qrels}.tsv"
    documents, questions = _read_rows(files[0]), _read_rows(files[1])
    judged = _read_judgements(files[2], questions, documents)
    with located(str(files[0])):
        dates, day_first = _read_dates(documents, date_key, day_first)
    pool = Pool(
        tuple(
            CorpusEntry(name, f"{row['title']}\n{row['text']}" if row.get("title") else row["text"], when)
            for (name, row), when in zip(documents.items(), dates, strict=True)
        )
    )
    queries = tuple(
        Query(
            id=name,
            text=row["text"],
            pool=pool,
            gold=judged[name],
            now=row.get("now") or now or date.today(),
            split="tune" if str(row.get("split")).strip().lower() == "tune" else "test",
            kind=str(row["kind"]) if row.get("kind") else None,
            answer="" if row.get("answer") is None else str(row["answer"]),
        )
        for name, row in questions.items()
        if any(grade > 0 for grade in judged[name].values())
    )
    return BeirBenchmark(
        name=folder.resolve().name,
        queries=queries,
        checksums=checksums(*files),
        pool_size=100,
        day_first=day_first,
    )


def _read_dates(
    documents: dict[str, Row], date_key: DateKey, day_first: bool | None
) -> tuple[list[object], bool | None]:
    """Each document's date, all read in one order of day and month, and that order if it is known."""
    rows = list(documents.values())
    written = find_dates(rows, date_key, Conventions(day_first=day_first))
    shown: dict[bool, str] = {}
    for name, value in zip(documents, written, strict=True):
        if (order := shown_order([str(value)])) is not None:
            shown.setdefault(
                order, f"{name!r} is dated {value!r}, with the {'day' if order else 'month'} first"
            )
    if len(shown) > 1:
        raise ValueError(f"{shown[True]}, but {shown[False]}; write the dates one way, best as 2024-03-31")
    if day_first is not None and (not day_first) in shown:
        raise ValueError(f"{shown[not day_first]}, against --{'day' if day_first else 'month'}-first")
    if day_first is None and shown:
        (day_first,) = shown
        written = find_dates(rows, date_key, Conventions(day_first=day_first))
    if day_first is not None:
        conventions = Conventions(day_first=day_first)
        return [
            settle(each, conventions, 0) if isinstance(each, str) else each for each in written
        ], day_first
    for name, value in zip(documents, written, strict=True):
        if read_date(value, Conventions(day_first=True)) != read_date(value, Conventions(day_first=False)):
            logger.warning("the date of %r, %r, %s. The month is read first.", name, value, REMEDY)
            break
    return written, None


def _read_rows(path: Path) -> dict[str, Row]:
    """Rows by id, each with its `metadata` merged in."""
    rows: dict[str, Row] = {}

    def add(row: Row) -> None:
        row = (row.get("metadata") or {}) | row
        if (name := str(row["_id"]).strip()) in rows:
            raise ValueError(f"the id {name!r} is used twice")
        if not isinstance(row["text"], str):
            raise TypeError("'text' must be a string")
        if row.get("now"):
            try:
                row["now"] = datetime.fromisoformat(str(row["now"]).strip())
            except ValueError:
                raise ValueError(
                    f"'now' must be an ISO date such as 2024-03-31, not {row['now']!r}"
                ) from None
        rows[name] = row

    read_records(path, add)
    return rows


def _read_judgements(
    path: Path, queries: Container[str], documents: Container[str]
) -> dict[str, dict[str, int]]:
    judged: dict[str, dict[str, int]] = defaultdict(dict)
    missing, columns, width = [], [0, 1, 2], 3
    for index, (place, line) in enumerate(read_lines(path)):
        with located(place):
            fields = [field.strip() for field in next(csv.reader([line.rstrip()], delimiter="\t"))]
            names = [field.lower().replace("_", "-") for field in fields]
            if index == 0 and set(_COLUMNS) <= set(names):
                columns, width = [names.index(name) for name in _COLUMNS], len(names)
                continue
            if not max(columns) < len(fields) <= width:
                raise ValueError("expected a query id, a document id and a score, separated by tabs")
            query, document, score = (fields[column] for column in columns)
            grade = _whole_number(score)
            if index == 0 and grade is None and query not in queries:
                continue  # a header with other names
            if grade is None:
                raise ValueError(f"the score must be a whole number, not {score!r}")
            if query not in queries:
                raise ValueError(f"a judgement for the unknown query {query!r}")
            if document not in documents:
                missing.append((place, document))  # Published sets have such lines: ArguAna is one.
            elif judged[query].setdefault(document, grade) != grade:
                raise ValueError(f"{document!r} already has another score for {query!r}")
    if missing:
        logger.warning(
            "%s: the corpus has no document %r. %d such judgement(s) are left out, "
            "and so is any query that is left with no relevant document.",
            *missing[0],
            len(missing),
        )
    return judged


def _whole_number(text: str) -> int | None:
    try:
        return int(float(text)) if float(text).is_integer() else None
    except ValueError:
        return None
