"""`TemporalIndex` and its result type."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cache
from io import BytesIO
from numbers import Integral
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from temps_rag.clock import Now, read_clock
from temps_rag.index import archive
from temps_rag.index.candidates import Candidates
from temps_rag.index.ingest import as_list, read_passages
from temps_rag.index.lock import SharedLock
from temps_rag.index.neighbours import Neighbours
from temps_rag.index.periods import Periods
from temps_rag.index.records import Record, Records
from temps_rag.index.vectors import Vectors, unit_vectors
from temps_rag.ranker import MAX_POOL_PASSAGES, TemporalRanker
from temps_rag.scoring.question import Question, read_question
from temps_rag.times import Conventions, Interval

# Requests by time may round their shares up, and the ranker takes only so many passages.
_MOST_CANDIDATES = MAX_POOL_PASSAGES * 2 // 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """One passage that a search found. The numbers and the reason are those of `RankedPassage`."""

    id: str
    text: str
    metadata: dict[str, Any]
    date: Any
    """An ISO day, `{"start": ..., "end": ...}` or None. One with a clock time keeps its own form."""
    score: float
    """On the range of the pool's cosines."""
    semantic: float
    temporal: float | None
    reason: str


class TemporalIndex:
    """Vector search that draws candidates both by similarity and by time, and ranks them by both.

    Threads may search, add, delete and save at once. A forked process has a copy of its own, which shares
    memory with the original until one of them changes. The first `add` fixes the size of the vectors.

    Args:
        ranker: Ranks the candidates, and says how dates are read. By default, `TemporalRanker()`.
        approximate: From 20,000 passages on, search the nearest clusters and not every vector.
        device: "cpu" or "cuda", for FAISS. None is a GPU where FAISS finds one.
    """

    def __init__(
        self, *, ranker: TemporalRanker | None = None, approximate: bool = False, device: str | None = None
    ) -> None:
        if ranker is not None and not isinstance(ranker, TemporalRanker):
            raise TypeError(f"ranker must be a TemporalRanker, not {type(ranker).__name__}")
        self._ranker = ranker or TemporalRanker()
        self._device = device
        self._vectors = Vectors(approximate=bool(approximate), device=device)
        self._periods = Periods()
        self._neighbours = Neighbours()
        self._records = Records()
        self._lock = SharedLock()

    @property
    def ranker(self) -> TemporalRanker:
        return self._ranker

    def __len__(self) -> int:
        with self._lock.reading():
            return len(self._vectors)

    def __contains__(self, id_: object) -> bool:
        return isinstance(id_, str) and id_ in self._records

    def add(
        self,
        texts: Sequence[str],
        vectors: ArrayLike,
        *,
        ids: Sequence[str | None] | None = None,
        dates: Sequence[Any] | None = None,
        metadatas: Sequence[Mapping[str, Any] | None] | None = None,
        contexts: Sequence[str | None] | None = None,
    ) -> list[str]:
        """Add passages, all or none, and return their ids. The other arguments run parallel to `texts`.

        Args:
            texts: The passages, with those of one document in a row: neighbours lend each other a subject.
            vectors: Their embeddings, a row each. They are compared by cosine.
            ids: Unique strings; None makes one up.
            dates: In any form that `TemporalRanker.rank` takes.
            metadatas: Whatever JSON can hold. Dates in it come back as ISO strings.
            contexts: Each passage's title and headings, which lend it their subject and their times.
        """
        texts = as_list("texts", texts)
        if not texts and not np.size(vectors):
            return []
        units = unit_vectors(vectors, len(texts))
        records, days = read_passages(
            texts, self._ranker.conventions, ids=ids, contexts=contexts, dates=dates, metadatas=metadatas
        )
        with self._lock.writing():
            self._vectors.check_size(units)
            rows = self._periods.free_rows(len(texts))
            with self._records.adding(zip(rows.tolist(), records, strict=True)):
                self._vectors.add(rows, units)
            self._periods.put(rows, days)
            self._neighbours.put(rows, records)
        return [record.id for record in records]

    def delete(self, ids: Iterable[str]) -> int:
        """Remove passages, and return how many there were. Unknown ids are ignored."""
        ids = as_list("ids", ids)
        with self._lock.writing():
            if rows := self._records.remove(ids):
                self._vectors.remove(np.array(rows))
                self._periods.remove(np.array(rows))
        return len(rows)

    def search_text(self, query: str, *, now: Now = None) -> str:
        """The text to embed for `query`: without its time words, which pull a vector towards any date."""
        return _to_embed(query, self._read(query, now)) if self._ranker.asks_time(query, now=now) else query

    def search(
        self,
        query: str,
        vector: ArrayLike | Callable[[str], ArrayLike],
        *,
        top_n: int = 10,
        now: Now = None,
        pool_size: int = 30,
        where: Callable[[dict[str, Any]], bool] | None = None,
    ) -> list[Hit]:
        """The best passages for `query`, best first.

        Args:
            query: The question, as it was asked.
            vector: The embedding of `search_text(query)`, or a function that embeds a text.
            top_n: How many to return.
            now: When the question is asked; by default, at this call. Its zone is the asker's.
            pool_size: How many candidates to take by similarity, and how many more by time.
            where: A test on a passage's metadata that every result passes. It must not use the index.
        """
        for name, value in (("top_n", top_n), ("pool_size", pool_size)):
            if not (isinstance(value, Integral) and 1 <= value <= _MOST_CANDIDATES):
                raise ValueError(
                    f"{name} must be a whole number from 1 to {_MOST_CANDIDATES:,}, not {value!r}"
                )
        now = datetime.now().astimezone() if now is None else now
        timed = self._ranker.asks_time(query, now=now)
        question = self._read(query, now) if timed else None
        embedding = vector(_to_embed(query, question)) if callable(vector) else vector
        unit = unit_vectors(np.atleast_2d(embedding), 1)
        keep = where and cache(lambda row: where(self._records.get([row])[0].metadata))
        with self._lock.reading():
            self._vectors.check_size(unit)
            candidates = Candidates(self._vectors, self._periods, unit[0], keep)
            if timed:
                pool = candidates.timed(question, max(pool_size, top_n), self._neighbours)
            else:
                pool = candidates.plain(top_n)
            records = self._records.get(list(pool))
        results = self._ranker.rank(
            query,
            [record.scanned() for record in records],
            scores=list(pool.values()),
            dates=[record.moment or (record.days and Interval(*record.days)) for record in records],
            now=now,
            top_n=top_n,
        )
        return [
            Hit(
                id=record.id,
                text=record.text,
                metadata=record.metadata,
                date=_shown_date(record),
                score=result.score,
                semantic=result.semantic,
                temporal=result.temporal,
                reason=result.reason,
            )
            for result in results
            for record in [records[result.index]]
        ]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the index to one file. If that fails, a file already at `path` stays whole."""
        with self._lock.reading():
            archive.save(Path(path), self._settings(), self._parts())

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, ranker: TemporalRanker | None = None, device: str | None = None
    ) -> Self:
        """Read a saved index. `ranker` must read dates as the one that it was built with did."""
        with Path(path).open("rb") as file:
            return cls._restore(file, os.fspath(path), ranker, device)

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Any, ...]]:
        """A copy, or a worker process, gets the whole index in its saved form."""
        file = BytesIO()
        with self._lock.reading():
            archive.write(file, self._settings(), self._parts())
        return self._restore, (file, "the copy", self._ranker, self._device)

    @classmethod
    def _restore(cls, file: IO[bytes], name: str, ranker: TemporalRanker | None, device: str | None) -> Self:
        saved = archive.Saved(file, name)
        with saved.checking():
            conventions = Conventions(**saved.settings["conventions"])
            approximate = saved.settings["approximate"]
        ranker = ranker or TemporalRanker(**asdict(conventions))
        index = cls(ranker=ranker, approximate=approximate, device=device)
        if ranker.conventions != conventions:
            raise ValueError(f"{name} was built with {conventions}, but the ranker has {ranker.conventions}")
        with saved.checking():
            saved.fill(index._parts())
            if not len(index._vectors) == len(index._periods) == len(index._records):
                raise ValueError("its parts hold different numbers of passages")
        return index

    def _settings(self) -> dict[str, Any]:
        return {"approximate": self._vectors.approximate, "conventions": asdict(self._ranker.conventions)}

    def _parts(self) -> dict[str, archive.Part]:
        return {
            "passages.jsonl": self._records,
            "periods.npy": self._periods,
            "neighbours.npy": self._neighbours,
            "vectors.faiss": self._vectors,
        }

    def _read(self, query: str, now: Now) -> Question | None:
        return read_question(query, read_clock(now).today, self._ranker.conventions)


def _to_embed(query: str, question: Question | None) -> str:
    # An event has to be found before it can be a pivot, and "the first aid kit" may be a name.
    if not question or (question.cue and question.cue.phrase):
        return query
    return question.topic if any(map(str.isalpha, question.topic)) else query


def _shown_date(record: Record) -> Any:
    if record.moment or not record.days:
        return record.moment
    start, end = (None if day is None else str(np.datetime64(day, "D")) for day in record.days)
    return start if start == end else {"start": start, "end": end}
