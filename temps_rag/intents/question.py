"""A question, read once."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, Literal, NamedTuple

from temps_rag.times import Interval


class Search(NamedTuple):
    """What to ask a store for, beyond the plain request."""

    days: Interval
    end: Literal["latest", "earliest"] | None = None
    """The end of `days` at which the answer is the last or the first on its topic."""
    exhaustive: bool = False
    """Whether anything from these days is wanted, whatever its words."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A question's demand on time."""

    text: str
    topic: str
    """Its words, less those about time."""
    today: int
    zone: tzinfo | None
    timed: bool
    only_time: bool
    searches: tuple[Search, ...]
    intent: Any
