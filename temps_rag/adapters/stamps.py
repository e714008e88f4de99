"""A passage's period as flat numbers that any vector store can filter on, and the window to filter by.

Days count from 1970-01-01 and are inclusive. A passage fits a window when the two overlap.
"""

from collections.abc import Iterable, Sequence
from datetime import timedelta, timezone
from typing import NamedTuple

from temps_rag.adapters.options import Metadata
from temps_rag.scoring.question import Question
from temps_rag.times import Conventions, Interval, read_date, scan

FORMAT = 1
VERSION, FIRST, LAST = KEYS = ("temps_version", "temps_first", "temps_last")
OPEN = 1_000_000_000
"""Stands for an open end. It fits a 32-bit column."""

# The asker's zone decides which day a zoned moment falls on.
_FARTHEST_ZONES = timezone(timedelta(hours=-12)), timezone(timedelta(hours=14))
# A mail about next June is also about the day it was sent; a history is not about the day it was published.
_NEAR_DAYS = 366
# A request for "the latest" keeps one passage in so many, and so reaches that many times deeper.
_THINNING = 10


class Window(NamedTuple):
    first: int
    last: int


def _hull(periods: Iterable[Interval | Window]) -> Window:
    firsts, lasts = zip(*periods, strict=True)
    return Window(-OPEN if None in firsts else min(firsts), OPEN if None in lasts else max(lasts))


def without_stamp(metadata: Metadata) -> dict[str, object]:
    return {key: value for key, value in metadata.items() if key not in KEYS}


def stamped(metadata: Metadata, text: str, date: object, conventions: Conventions) -> dict[str, object]:
    """`metadata` with a fresh stamp. A passage with no time at all gets only the version."""
    period = _period(text, date, conventions)
    return without_stamp(metadata) | dict(zip(KEYS, (FORMAT, *(period or ())), strict=False))


def _period(text: str, date: object, conventions: Conventions) -> Window | None:
    """The span of the times that `text` names, with its date if that is near them or there are none."""
    dated = read_date(date, conventions)
    anchor = None if dated is None else dated.last if dated.first is None else dated.first
    times = {Interval(mention.first, mention.last) for mention in scan(text, anchor, conventions)}
    times.discard(Interval(None, None))
    named = _hull(times) if times else None
    if dated is None:
        return named
    own = _hull(read_date(date, conventions, zone) or dated for zone in _FARTHEST_ZONES)
    if named is None:
        return own
    return _hull([named, own]) if max(own.first - named.last, named.first - own.last) <= _NEAR_DAYS else named


def has_stamps(metadatas: Sequence[Metadata]) -> bool:
    """Whether any passage is stamped. Stamps of a newer format are refused."""
    newest = max((int(metadata.get(VERSION) or 0) for metadata in metadatas), default=0)
    if newest > FORMAT:
        raise ValueError(
            f"The store's time stamps have format {newest}, and this temps-rag reads up to {FORMAT}. "
            "Upgrade temps-rag, or pass time_filter=False."
        )
    return newest > 0


def window(question: Question, pool: Sequence[Metadata]) -> Window | None:
    """The days to ask the store for, given what the plain request found. None if no filter would help.

    A filter cannot sort, so "the latest" and "as of" ask for what is as new as the newest tenth of the
    pool, and "the earliest" for what is as old as the oldest.
    """
    wanted = "latest" if question.kind == "as_of" else question.cue and question.cue.kind
    if question.periods:
        first, last = _hull(question.periods)
    elif wanted in ("latest", "earliest"):
        first, last = -OPEN, question.today if wanted == "latest" else OPEN
    else:
        return None
    if question.kind == "as_of":
        first = -OPEN
    starts = [int(metadata[FIRST]) for metadata in pool if metadata.get(FIRST) is not None]
    starts = sorted(start for start in starts if first <= start <= last and start != -OPEN)
    if starts and wanted == "latest":
        first = starts[-1 - len(starts) // _THINNING]
    elif starts and wanted == "earliest":
        last = starts[len(starts) // _THINNING]
    return Window(first, last)
