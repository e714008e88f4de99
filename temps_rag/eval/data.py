"""What every benchmark is made of, and the file reading that their loaders share."""

import gzip
import hashlib
import json
import random
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

T = TypeVar("T")

Split = Literal["tune", "test"]


@dataclass(frozen=True, slots=True)
class CorpusEntry:
    id: str
    text: str
    date: object = None

    def __post_init__(self) -> None:
        _check_text("a passage", self.text)


@dataclass(frozen=True, eq=False)
class Pool:
    """The passages that a query is searched against. Queries on one pool share one object."""

    passages: tuple[CorpusEntry, ...]

    @cached_property
    def by_id(self) -> dict[str, CorpusEntry]:
        return {passage.id: passage for passage in self.passages}


@dataclass(frozen=True, kw_only=True)
class Query:
    id: str
    text: str
    pool: Pool
    gold: Mapping[str, int]
    """Relevance by passage id; above zero is relevant."""
    now: date
    split: Split = "test"
    """`tune` where defaults may be fitted on the query."""
    kind: str | None = None
    """A label that reports break down by."""
    answer: str = ""

    def __post_init__(self) -> None:
        _check_text("a question", self.text)
        _check_text("an answer", self.answer)

    @property
    def relevant(self) -> list[CorpusEntry]:
        return [self.pool.by_id[name] for name, grade in self.gold.items() if grade > 0]


def _check_text(what: str, value: object) -> None:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a string, not {value!r:.40}")


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    name: str
    queries: tuple[Query, ...]
    checksums: Mapping[str, str]
    """SHA-256 by file name."""
    pool_size: int | None = None
    """How many candidates a retriever hands on unless told otherwise; None for the whole pool."""

    def __post_init__(self) -> None:
        if not self.queries:
            raise ValueError(f"{self.name}: no judged queries in {', '.join(self.checksums)}")
        name, uses = Counter(query.id for query in self.queries).most_common(1)[0]
        if uses > 1:
            raise ValueError(f"{self.name}: the query id {name!r} is used {uses} times")

    def sample(self, size: int | None, seed: int = 42) -> Self:
        """A seeded sample of the queries, in their order. A smaller sample lies inside a larger one."""
        order = random.Random(seed).sample(range(len(self.queries)), len(self.queries))
        return replace(self, queries=tuple(self.queries[index] for index in sorted(order[:size])))


def checksums(*paths: Path) -> dict[str, str]:
    """SHA-256 by file name."""
    digests = {}
    for path in paths:
        with path.open("rb") as file:
            digests[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


@contextmanager
def located(place: str) -> Iterator[None]:
    """Turn whatever a malformed record raises into one error that says where it is."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place}: the field {error} is missing") from error
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, " * (error.lineno > 1) + f"column {error.colno}"
        raise ValueError(f"{place}: not valid JSON at {where} ({error.msg.removesuffix(' at')})") from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        raise ValueError(f"{place}: {error}") from error


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place for messages. A `.gz` file is unpacked."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(file, start=1):
                if line.strip():
                    yield f"{path}, line {number}", line
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is not a whole gzip file: {error}") from error


def read_records(path: Path, parse: Callable[[dict[str, Any]], T]) -> list[T]:
    """`parse` of each object in a JSON Lines file."""
    records = []
    for place, line in read_lines(path):
        with located(place):
            row = json.loads(line.rstrip())
            if not isinstance(row, dict):
                raise TypeError("expected one JSON object on each line")
            records.append(parse(row))
    return records
