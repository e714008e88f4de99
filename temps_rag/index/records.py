"""Passages' text and metadata, in a temporary SQLite file so that memory holds little but the vectors."""

import json
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from threading import Lock
from typing import IO, Any, NamedTuple

import numpy as np

from temps_rag.scoring.passage import Scanned
from temps_rag.times import Interval, Mention


class Record(NamedTuple):
    """One passage. Its JSON form, an array in this order, is a line of a saved index."""

    id: str
    text: str
    context: str
    days: Sequence[int | None] | None
    """The first and last day of its date."""
    moment: Any
    """The date as it was given, where its clock time or zone matters."""
    metadata: dict[str, Any]
    mentions: Sequence[Sequence[Any]]
    """The fields of each `Mention` that was read in its `full_text`."""

    def scanned(self) -> Scanned:
        """What the ranker is given."""
        text = Scanned(full_text(self.text, self.context))
        text.date = Interval(*self.days) if self.days else None
        text.mentions = [
            Mention(
                start, end, first, last, form, opening and tuple(opening), closing and tuple(closing), *rest
            )
            for start, end, first, last, form, opening, closing, *rest in self.mentions
        ]
        return text

    def to_json(self) -> str:
        try:
            return _encode(self)
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"the metadata of passage {self.id!r} cannot be stored as JSON: {error}"
            ) from error


def full_text(text: str, context: str | None) -> str:
    """What is read for times and ranked."""
    return f"{context}.\n{text}" if context else text


def _plain(value: object) -> object:
    if isinstance(value, date | np.datetime64):
        return value.isoformat() if isinstance(value, date) else str(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


_encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode


class Records:
    """Records by row number and by id."""

    def __init__(self) -> None:
        # With no name, SQLite keeps a small cache in memory and the rest in a private file that it removes.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE passages (row INTEGER PRIMARY KEY, id TEXT UNIQUE, json TEXT)")
        self._lock = Lock()
        weakref.finalize(self, self._database.close)

    def __len__(self) -> int:
        with self._transaction() as database:
            return database.execute("SELECT count(*) FROM passages").fetchone()[0]

    @contextmanager
    def adding(self, entries: Iterable[tuple[int, Record]]) -> Iterator[None]:
        """Add records at their rows, and keep them only if all are new and the block ends well."""
        with self._transaction() as database:
            for row, record in entries:
                try:
                    database.execute(
                        "INSERT INTO passages VALUES (?, ?, ?)", (row, _encode(record.id), record.to_json())
                    )
                except sqlite3.IntegrityError:
                    raise ValueError(
                        f"duplicate id {record.id!r}: it is given twice, or is in the index already. "
                        "To replace a passage, delete it first."
                    ) from None
            yield

    def get(self, rows: Sequence[int]) -> list[Record]:
        with self._transaction() as database:
            found = dict(
                database.execute(
                    "SELECT row, json FROM passages WHERE row IN (SELECT value FROM json_each(?))",
                    (_encode(rows),),
                )
            )
        return [Record(*fields) for fields in json.loads(f"[{','.join(found[row] for row in rows)}]")]

    def rows(self, ids: Iterable[str]) -> list[int]:
        """The rows of those of `ids` that are here."""
        with self._transaction() as database:
            query = "SELECT row FROM passages WHERE id = ?"
            return [row for id_ in set(ids) for (row,) in database.execute(query, (_encode(id_),))]

    def remove(self, rows: Iterable[int]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM passages WHERE row = ?", ((row,) for row in rows))

    def write(self, file: IO[bytes]) -> None:
        with self._transaction() as database:
            lines = database.execute("SELECT row, json FROM passages")
            file.writelines(f"[{row},{record}]\n".encode() for row, record in lines)

    def read(self, file: IO[bytes]) -> None:
        with self.adding((row, Record(*fields)) for row, fields in map(json.loads, file)):
            pass

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                yield self._database
        except sqlite3.OperationalError as error:
            raise OSError(
                f"cannot keep the index's texts in the temporary folder (TMPDIR): {error}"
            ) from error
