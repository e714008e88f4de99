"""The time of an event or a person that a question names, found in the pool."""

import re
from typing import NamedTuple

import numpy as np

from temps_rag.scoring.gaussians import Floats
from temps_rag.scoring.pool import Pool
from temps_rag.scoring.words import Terms, fold

# Less of the event's words than this is a chance overlap.
_ENOUGH = 0.5
_TELLS_SEQUENCE = re.compile(
    r" (?:after|before|then|later|earlier|previously|succe\w+|replac\w+|follow\w+|prece\w+) "
)


class Pivot(NamedTuple):
    """The row of the timeline that dates the event."""

    row: int
    same_event: Floats
    """1 for each row that is about the event itself."""
    self_contained: bool
    """Whether the event's passage also tells what came before or after it."""
    is_news: bool
    """Whether it is a happening, not a name, and is dated only by when someone told of it."""


def find_pivot(event: str, pool: Pool) -> Pivot | None:
    """The time whose words are most like `event`; None if the pool dates no such thing."""
    times = pool.timeline
    terms = Terms(event, [passage.folded for passage in pool.passages])
    clauses = [clause for passage in pool.passages for clause in passage.clauses]
    match = (2 * terms.weights @ terms.find(clauses) + terms.coverage[times.owner]) / 3
    if match.max() < _ENOUGH:
        return None
    phrase = f" {' '.join(fold(event).split())} "
    rows = np.flatnonzero(match >= match.max() - 1e-9).tolist()
    squeezed = {row: f" {' '.join(clauses[row].split())} " for row in rows}

    def preference(row: int) -> tuple[bool, bool, bool, int]:
        # A passage that says "after the merger" is not dated by the merger. Of the rest, the tersest is
        # about the event and no longer name that holds its words.
        aside = bool(_TELLS_SEQUENCE.search(squeezed[row]))
        return aside, phrase not in squeezed[row], bool(times.is_date[row]), squeezed[row].count(" ")

    row = min(rows, key=preference)
    owner = times.owner[row]
    same_event = (times.owner == owner) & times.is_date
    same_event[row] = True
    passage, own = pool.passages[owner], row - times.first_row[owner]
    by_date = times.is_period[row] if times.is_date[row] else passage.mentions[own].anchored
    is_news = bool(by_date and terms.without_names([each.text for each in pool.passages]).any())
    return Pivot(row, same_event * 1.0, bool(_TELLS_SEQUENCE.search(passage.folded)), is_news)
