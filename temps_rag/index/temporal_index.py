"""`TemporalIndex` and its result type."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO
from numbers import Integral
from pathlib import Path
from typing import IO, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from temps_rag.arguments import MAX_POOL_PASSAGES, as_list
from temps_rag.clock import Now
from temps_rag.index import archive
from temps_rag.index.candidates import PoolSearch
from temps_rag.index.ingest import from_format_1, read_passages
from temps_rag.index.lock import SharedLock
from temps_rag.index.neighbours import Neighbours
from temps_rag.index.periods import Periods
from temps_rag.index.records import Record, Records
from temps_rag.index.vectors import Vectors, unit_vectors
from temps_rag.intents import Question
from temps_rag.ranker import TemporalRanker
from temps_rag.reach import deeper
from temps_rag.reach.versions import VersionKey
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Conventions
from temps_rag.warn import WarnOnce

# Requests by time add as many again, and the ranker takes only so many passages.
_MOST_CANDIDATES = MAX_POOL_PASSAGES * 2 // 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """One passage that a search found. From `score` on, the fields are those of `RankedPassage`."""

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
    fit: Literal["match", "near", "clash", "undated"] | None = None
    first_day: np.datetime64 | None = None
    last_day: np.datetime64 | None = None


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
        self._warn = WarnOnce(__name__)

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
            metadatas: Whatever JSON can hold. Dates in it come back as ISO strings. A `TemporalStamper`'s
                stamp, a title, header keys and `fiscal_start` in it are read as the components read them.
            contexts: Each passage's title and headings, one on each line. They lend it their subject
                and their times.
        """
        texts = as_list("texts", texts)
        if not texts and not np.size(vectors):
            return []
        units = unit_vectors(vectors, len(texts))
        columns = {"ids": ids, "contexts": contexts, "dates": dates, "metadatas": metadatas}
        records, days = read_passages(texts, self._ranker.conventions, self._warn, **columns)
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
        return self._search_text(self._ranker.parse(query, now=now))

    def search(
        self,
        query: str,
        vector: ArrayLike | Callable[[str], ArrayLike],
        *,
        top_n: int = 10,
        now: Now = None,
        pool_size: int = 30,
        where: Callable[[dict[str, Any]], bool] | None = None,
        during: tuple[Any, Any] | None = None,
    ) -> list[Hit]:
        """The best passages for `query`, best first.

        Args:
            query: The question, as it was asked.
            vector: The embedding of `search_text(query)`, or a function that embeds a text.
            top_n: How many to return.
            now: When the question is asked; by default, at this call. Its zone is the asker's.
            pool_size: How many candidates to take by similarity, and how many more by time.
            where: A test on a passage's metadata that every result passes. It must not use the index.
            during: The start and end of the time that is asked about, in place of the question's own.
                Either may be None.
        """
        question = self._ranker.parse(query, now=now, during=during)
        return self._search(question, vector, top_n=top_n, pool_size=pool_size, where=where)

    def _search_text(self, question: Question) -> str:
        # With no days to search, the time words are all that can find the event that the question names.
        return (
            question.topic if question.searches and any(map(str.isalpha, question.topic)) else question.text
        )

    def _search(
        self,
        question: Question,
        vector: ArrayLike | Callable[[str], ArrayLike],
        *,
        top_n: int,
        pool_size: int,
        where: Callable[[dict[str, Any]], bool] | None,
        ranker: TemporalRanker | None = None,
        versions: VersionKey | None = None,
    ) -> list[Hit]:
        ranker = ranker or self._ranker
        for name, value in (("top_n", top_n), ("pool_size", pool_size)):
            if not (isinstance(value, Integral) and 1 <= value <= _MOST_CANDIDATES):
                raise ValueError(
                    f"{name} must be a whole number from 1 to {_MOST_CANDIDATES:,}, not {value!r}"
                )
        embedding = vector(self._search_text(question)) if callable(vector) else vector
        unit = unit_vectors(np.atleast_2d(embedding), 1)
        keep = where and cache(lambda row: where(self._records.get([row])[0].metadata))
        # A text that shows no language is read in the question's, so the stored reading may not hold.
        scanned = question.language == "en"
        seen: dict[int, tuple[Record, Candidate]] = {}

        def read(rows: list[int]) -> list[Candidate]:
            new = [row for row in rows if row not in seen]
            seen.update(
                zip(new, ((each, each.candidate(scanned)) for each in self._records.get(new)), strict=True)
            )
            found = [seen[row][1] for row in rows]
            return versions.mark(found, [seen[row][0].metadata for row in rows]) if versions else found

        with self._lock.reading():
            self._vectors.check_size(unit)
            search = PoolSearch(self._vectors, self._periods, unit[0], keep)
            size = max(pool_size, top_n)
            size = deeper(size) if versions else size  # Most will be left out as other versions.
            if question.timed:
                pool = search.timed(question, size, self._neighbours, ranker.conventions, read)
            else:
                pool = search.plain(size if versions or ranker.half_life else top_n)
            if versions:
                document = cache(lambda row: versions.document(self._records.get([row])[0].metadata))
                pool = search.with_versions(pool, question, size, ranker.conventions, read, document)
            rows = list(pool)
            candidates = read(rows)
        results = ranker.rank(question, candidates, scores=list(pool.values()), top_n=top_n)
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
                fit=result.fit,
                first_day=result.first_day,
                last_day=result.last_day,
            )
            for result in results
            for record, _ in [seen[rows[result.index]]]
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

    def __getstate__(self) -> dict[str, Any]:
        """A copy, or a worker process, gets the whole index in its saved form."""
        file = BytesIO()
        with self._lock.reading():
            archive.write(file, self._settings(), self._parts())
        return {"saved": file.getvalue(), "ranker": self._ranker, "device": self._device}

    def __setstate__(self, state: dict[str, Any]) -> None:
        restored = self._restore(BytesIO(state["saved"]), "the copy", state["ranker"], state["device"])
        vars(self).update(vars(restored))

    @classmethod
    def _restore(cls, file: IO[bytes], name: str, ranker: TemporalRanker | None, device: str | None) -> Self:
        """The first two releases' pickles call this by name, with these arguments."""
        saved = archive.Saved(file, name)
        with saved.checking():
            first_format = saved.settings["format_version"] == 1
            options = dict(saved.settings["conventions"])
            if first_format:  # It had no way to leave these to a text's language.
                options["day_first"] = options["day_first"] or None
                options["language"] = ranker and ranker.conventions.language
            built_with, approximate = Conventions(**options), saved.settings["approximate"]
        ranker = ranker or TemporalRanker(**options)
        index = cls(ranker=ranker, approximate=approximate, device=device)
        if _essentials(ranker.conventions) != _essentials(built_with):
            raise ValueError(f"{name} was built with {built_with}, but the ranker has {ranker.conventions}")
        if first_format:
            index._records = Records(partial(from_format_1, built_with))
        with saved.checking():
            saved.fill(index._parts())
            if not len(index._vectors) == len(index._periods) == len(index._records):
                raise ValueError("its parts hold different numbers of passages")
        return index

    def _settings(self) -> dict[str, Any]:
        names = "day_first", "fiscal_start", "language"
        conventions = {name: getattr(self._ranker.conventions, name) for name in names}
        return {"approximate": self._vectors.approximate, "conventions": conventions}

    def _parts(self) -> dict[str, archive.Part]:
        return {
            "passages.jsonl": self._records,
            "periods.npy": self._periods,
            "neighbours.npy": self._neighbours,
            "vectors.faiss": self._vectors,
        }


def _essentials(conventions: Conventions) -> tuple[object, ...]:
    """What two rankers must share to serve one index. Leaving the order of days unsaid goes with False."""
    return bool(conventions.day_first), conventions.fiscal_start, set(conventions.codes or ())


def _shown_date(record: Record) -> Any:
    if record.moment or not record.days:
        return record.moment
    start, end = (None if day is None else str(np.datetime64(day, "D")) for day in record.days)
    return start if start == end else {"start": start, "end": end}
