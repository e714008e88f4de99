"""A folder in BEIR's format, with optional dates: the way to evaluate on your own data."""

import csv
from collections import defaultdict
from collections.abc import Container
from datetime import date, datetime
from pathlib import Path
from typing import Any

from temps_rag.eval.data import Benchmark, Passage, Pool, Query, checksums, located, read_lines, read_records
from temps_rag.times import Conventions, DateKey, find_dates

Row = dict[str, Any]


def load(
    path: str | Path,
    *,
    qrels: str = "test",
    now: date | None = None,
    date_key: DateKey = None,
    day_first: bool = False,
) -> Benchmark:
    """Read `corpus.jsonl`, `queries.jsonl` and `qrels/<qrels>.tsv`, and keep the judged queries.

    A passage's date is found as the framework components find it, among its fields and its `metadata`.
    A query may have `now` (ISO; else the argument, else today), `kind` and `split` ("tune" or "test").
    """
    folder = Path(path)
    files = folder / "corpus.jsonl", folder / "queries.jsonl", folder / "qrels" / f"{qrels}.tsv"
    documents, questions = _read_rows(files[0]), _read_rows(files[1])
    judged = _read_judgements(files[2], questions, documents)
    dates = find_dates(list(documents.values()), date_key, Conventions(day_first=day_first))
    pool = Pool(
        tuple(
            Passage(name, f"{row['title']}\n{row['text']}" if row.get("title") else row["text"], when)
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
        )
        for name, row in questions.items()
        if any(grade > 0 for grade in judged[name].values())
    )
    return Benchmark(name=folder.resolve().name, queries=queries, checksums=checksums(*files), pool_size=100)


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
    for index, (place, line) in enumerate(read_lines(path)):
        with located(place):
            fields = [field.strip() for field in next(csv.reader([line.strip()], delimiter="\t"))]
            if len(fields) != 3:
                raise ValueError("expected a query id, a document id and a score, separated by tabs")
            query, document, score = fields
            grade = _whole_number(score)
            if index == 0 and grade is None and query not in queries:
                continue  # the header
            if grade is None:
                raise ValueError(f"the third column is the score, a whole number, not {score!r}")
            if query not in queries:
                raise ValueError(f"a judgement for the unknown query {query!r}")
            if document not in documents:
                raise ValueError(f"a judgement for the unknown document {document!r}")
            if judged[query].setdefault(document, grade) != grade:
                raise ValueError(f"{document!r} already has another score for {query!r}")
    return judged


def _whole_number(text: str) -> int | None:
    try:
        return int(float(text)) if float(text).is_integer() else None
    except ValueError:
        return None
