"""Passages' text and metadata, in temporary files so that memory holds little but the vectors."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from typing import IO, Any, NamedTuple

import numpy as np

from temps_rag.index.spool import Spool
from temps_rag.scoring.candidate import Candidate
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
    mentions: Sequence[Sequence[Any]] | None
    """The fields of each `Mention` in its text. None where the ranker must read them itself."""
    sections: Sequence[Sequence[int | None]]
    reported: Sequence[int | None] | None
    fiscal_start: int | None

    def candidate(self, scanned: bool) -> Candidate:
        """What the ranker is given: with the stored mentions if `scanned`."""
        mentions = [
            Mention(*(tuple(field) if isinstance(field, list) else field for field in fields))  # type: ignore[arg-type]
            for fields in self.mentions or ()
        ]
        return Candidate(
            self.text,
            self.moment or (self.days and Interval(*self.days)),
            context=self.context,
            sections=tuple(Interval(*days) for days in self.sections),
            reported=Interval(*self.reported) if self.reported else None,
            fiscal_start=self.fiscal_start,
            mentions=mentions if scanned and self.mentions is not None else None,
        )

    def to_json(self) -> str:
        try:
            return _encode(self)
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"the metadata of passage {self.id!r} cannot be stored as JSON: {error}"
            ) from error


def full_text(text: str, context: str | None) -> str:
    """What to embed, for a passage under a title and headings."""
    return f"{context}.\n{text}" if context else text


def is_storable(value: object) -> bool:
    try:
        return bool(_encode(value))
    except (TypeError, ValueError):
        return False


def _plain(value: object) -> object:
    if isinstance(value, date | np.datetime64):
        return value.isoformat() if isinstance(value, date) else str(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


_encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode


class Records:
    """Records by row number and by id. Any number of threads may read, or one may change them.

    `from_saved` makes a record of the fields in a saved line.
    """

    def __init__(self, from_saved: Callable[..., Record] = Record) -> None:
        self._from_saved = from_saved
        self._spool = Spool()
        self._rows: dict[str, int] = {}
        self._places = np.empty((0, 3), dtype=np.int64)
        self._deleted_bytes = 0

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, id_: str) -> bool:
        return id_ in self._rows

    @contextmanager
    def adding(self, entries: Iterable[tuple[int, Record]]) -> Iterator[None]:
        """Add records at their rows, and keep them only if all are new and the block ends well."""
        rows: dict[str, int] = {}

        def encoded() -> Iterator[bytes]:
            for row, record in entries:
                if record.id in rows or record.id in self._rows:
                    raise ValueError(
                        f"duplicate id {record.id!r}: it is given twice, or is in the index already. "
                        "To replace a passage, delete it first."
                    )
                rows[record.id] = row
                yield record.to_json().encode()

        places = self._spool.append(encoded())
        yield
        if rows:
            if (short := max(rows.values()) + 1 - len(self._places)) > 0:
                self._places = np.pad(self._places, ((0, max(short, len(self._places) // 8)), (0, 0)))
            self._places[list(rows.values())] = places
            self._rows |= rows

    def get(self, rows: Sequence[int]) -> list[Record]:
        return [Record(*fields) for fields in json.loads(b"[%b]" % b",".join(self._encoded(rows)))]

    def remove(self, ids: Iterable[str]) -> list[int]:
        """Remove those of `ids` that are here, and return their rows."""
        rows = [self._rows.pop(id_) for id_ in ids if isinstance(id_, str) and id_ in self._rows]
        self._deleted_bytes += int(self._places[rows, 2].sum())
        if 2 * self._deleted_bytes > self._spool.size:
            with suppress(OSError):  # With no room for a copy, the old files go on serving.
                spool, kept = Spool(), list(self._rows.values())
                self._places[kept] = np.reshape(spool.append(self._encoded(kept)), (-1, 3))
                self._spool, self._deleted_bytes = spool, 0
        return rows

    def write(self, file: IO[bytes]) -> None:
        rows = sorted(self._rows.values())
        file.writelines(b"[%d,%b]\n" % line for line in zip(rows, self._encoded(rows), strict=True))

    def read(self, file: IO[bytes]) -> None:
        with self.adding((row, self._from_saved(*fields)) for row, fields in map(json.loads, file)):
            pass

    def _encoded(self, rows: Iterable[int]) -> Iterator[bytes]:
        return (self._spool.read(*self._places[row].tolist()) for row in rows)
