"""Checks on what a `rank` call is given, and its limits."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import tzinfo
from typing import Any

from temps_rag.times import Conventions, Interval, read_date
from temps_rag.times.interval import ALL_TIME

During = tuple[Any, Any]

MAX_QUESTION_CHARACTERS = 10_000
MAX_PASSAGE_CHARACTERS = 1_000_000
MAX_POOL_PASSAGES = 10_000
MAX_POOL_CHARACTERS = 20_000_000


def read_window(during: During | None, conventions: Conventions, zone: tzinfo | None) -> Interval | None:
    """The days from the start of one date to the end of the other; None if neither is given."""
    if during is None:
        return None
    if not isinstance(during, tuple | list) or len(during) != 2:
        raise TypeError(
            f"during must be a pair (start, end), of which either may be None, not {during!r:.60}"
        )
    ends = []
    for name, value in zip(("start", "end"), during, strict=True):
        try:
            ends.append(read_date(value, conventions, zone) or ALL_TIME)
        except ValueError:
            raise ValueError(
                f"the {name} of during, {value!r:.60}, is not a date such as '2021-11-09'"
            ) from None
    first, last = ends[0].first, ends[1].last
    if first is not None and last is not None and first > last:
        raise ValueError(f"during is reversed: its start, {during[0]!r}, is after its end, {during[1]!r}")
    return None if first is None and last is None else Interval(first, last)


def check_query(query: str) -> None:
    """Raise unless `query` is a string within the limit."""
    if not isinstance(query, str):
        raise TypeError(f"query must be a string, not {type(query).__name__}")
    _check_limit("the question", len(query), MAX_QUESTION_CHARACTERS, "characters")


def checked_passages(passages: Sequence[str], name: str = "passages") -> list[str]:
    """`passages` as a list of strings within the limits."""
    texts = as_list(name, passages)
    _check_limit("the pool", len(texts), MAX_POOL_PASSAGES, "passages")
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"{name}[{position}] must be a string, not {type(text).__name__}")
        if len(text) > MAX_PASSAGE_CHARACTERS:
            _check_limit(f"{name}[{position}]", len(text), MAX_PASSAGE_CHARACTERS, "characters")
    _check_limit("the pool", sum(map(len, texts)), MAX_POOL_CHARACTERS, "characters")
    return texts


def _check_limit(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(f"{what} has {size:,} {unit}, over the limit of {limit:,}")


def parallel(name: str, values: Sequence[Any] | None, texts: list[str]) -> list[Any]:
    """`values` as a list with an item for each text. None stands for a list of None."""
    if values is None:
        return [None] * len(texts)
    items = as_list(name, values)
    if len(items) != len(texts):
        raise ValueError(f"{name} has length {len(items)}, but there are {len(texts)} passages")
    return items


def as_list(name: str, values: Iterable[Any]) -> list[Any]:
    """`values` as a list. A lone string or a mapping is a mistake."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list, with an item a passage, not {type(values).__name__}")
    return list(values)
