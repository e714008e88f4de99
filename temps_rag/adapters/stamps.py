"""The window to filter a store by."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from temps_rag.documents.stamps import FIRST, LAST, OPEN, Metadata, has_stamps, without_stamp
from temps_rag.scoring.question import Question
from temps_rag.times import Interval

__all__ = ["FIRST", "LAST", "Window", "has_stamps", "window", "without_stamp"]

# A request for "the latest" keeps one passage in so many, and so reaches that many times deeper.
_THINNING = 10


class Window(NamedTuple):
    first: int
    last: int


def _hull(periods: Iterable[Interval | Window]) -> Window:
    firsts, lasts = zip(*periods, strict=True)
    return Window(-OPEN if None in firsts else min(firsts), OPEN if None in lasts else max(lasts))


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
