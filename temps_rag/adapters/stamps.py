"""A passage's period as flat numbers that any vector store can filter on, and the window to filter by.

Days count from 1970-01-01 and are inclusive. A passage fits a window when the two overlap.
"""

from collections.abc import Sequence
from typing import NamedTuple

from temps_rag.adapters.options import Metadata
from temps_rag.scoring.question import Question
from temps_rag.times import read_date, scan
from temps_rag.times.interval import Conventions, Interval

FORMAT = 1
VERSION, FIRST, LAST = KEYS = ("temps_version", "temps_first", "temps_last")
OPEN = 1_000_000_000
"""Stands for an open end. It fits a 32-bit column."""

_LEADERS = 5
"""How many of a store's first passages are taken to be on topic."""


class Window(NamedTuple):
    first: int
    last: int


def _hull(periods: Sequence[Interval]) -> Window:
    return Window(
        min(-OPEN if period.first is None else period.first for period in periods),
        max(OPEN if period.last is None else period.last for period in periods),
    )


def without_stamp(metadata: Metadata) -> dict[str, object]:
    return {key: value for key, value in metadata.items() if key not in KEYS}


def stamp(text: str, date: object, conventions: Conventions) -> dict[str, int]:
    """The span of the times that `text` names, or else of its date; only the version if it has neither."""
    dated = read_date(date, conventions)
    anchor = None if dated is None else dated.last if dated.first is None else dated.first
    periods = [Interval(mention.first, mention.last) for mention in scan(text, anchor, conventions)]
    periods = [period for period in periods if period != (None, None)] or ([dated] if dated else [])
    if not periods:
        return {VERSION: FORMAT}
    first, last = _hull(periods)
    return {VERSION: FORMAT, FIRST: first, LAST: last}


def has_stamps(metadatas: Sequence[Metadata]) -> bool:
    """Whether any passage is stamped. Stamps of a newer format are refused."""
    newest = max((int(metadata.get(VERSION) or 0) for metadata in metadatas), default=0)
    if newest > FORMAT:
        raise ValueError(
            f"The store's time stamps have format {newest}, and this temps-rag reads up to {FORMAT}. "
            "Upgrade temps-rag, or pass time_filter=False."
        )
    return newest > 0


def window(question: Question, today: int, pool: Sequence[Metadata]) -> Window | None:
    """The days to ask the store for, given what the plain request found. None if no filter would help.

    A filter cannot sort, so "the latest" asks for what is no older than the newest of the leading
    passages, and likewise "the earliest" and "as of".
    """
    starts = [int(metadata[FIRST]) for metadata in pool[:_LEADERS] if metadata.get(FIRST) is not None]
    starts = [start for start in starts if start != -OPEN]
    if question.kind == "earliest":
        return Window(-OPEN, min(starts)) if starts else None
    if question.kind == "latest":
        past = [start for start in starts if start <= today]
        return Window(max(past), today) if past else None
    if not question.periods:
        return None
    first, last = _hull(question.periods)
    if question.kind == "as_of":
        first = max((start for start in starts if start <= last), default=-OPEN)
    return Window(first, last)
