"""Why a passage got its temporal score, in words that a person can read."""

import numpy as np

from temps_rag.display import one_line
from temps_rag.scoring.evidence import ROW_SIGNALS
from temps_rag.scoring.gaussians import Floats
from temps_rag.scoring.passage import Passage
from temps_rag.scoring.pool import Pool
from temps_rag.scoring.question import Question

NO_TIME = "no time asked"
_DOUBTED = 0.2

# (signal, the value from which it is worth telling, words). The first that applies is told.
_TOLD = [
    ("likeness", 0.99, "matches it"),
    ("contains", 0.12, "contains it"),
    ("opens", 0.9, "matches its start"),
    ("closes", 0.9, "matches its end"),
    ("inside", 0.3, "falls in it"),
    ("inside_range", 0.3, "falls in it"),
    ("published", 0.3, "falls in it"),
    ("nearest", 0.3, ""),
    ("side", 0.3, ""),
    ("told_soon_after", 0.3, "is soon after it"),
    ("holds", 0.3, "began earlier and may still hold"),
    ("holds_over_range", 0.3, "began earlier and may still hold"),
    ("near", 0.1, "is near it"),
    ("began", 0.1, "is earlier"),
]
_COLUMNS = [ROW_SIGNALS.index(name) for name, _, _ in _TOLD]
_FLOORS = np.array([floor for _, floor, _ in _TOLD])
# For each kind: the words for the nearest time, then for any other on the right side.
_SIDES = {
    "before": ("is nearest before it", "is before it"),
    "after": ("is nearest after it", "is after it"),
    "as_of": ("is the newest by then", "is older"),
    "latest": ("is the newest", "is older"),
    "earliest": ("is the oldest", "is later"),
}


def asked_for(question: Question, pool: Pool | None = None, pivot_row: int | None = None) -> str:
    """The kind of question that was understood, with the words that showed it."""
    cue = question.cue
    cue_words = one_line(question.text[cue.start : cue.end], 80) if cue else ""
    if question.mentions:
        words = " and ".join(one_line(question.text[m.start : m.end], 60) for m in question.mentions)
        return f"asked {'as of ' * (question.kind == 'as_of')}{words}" + (f" ('{cue_words}')" if cue else "")
    if question.kind in ("latest", "earliest"):
        return f"asked for the {question.kind} ('{cue_words}')"
    asked = f"asked {question.kind.removesuffix('_event')} an event ('{cue_words}'"
    if pool is None or pivot_row is None:
        return f"{asked})"
    owner = pool.timeline.owner[pivot_row]
    return f"{asked}: {quote(pool.passages[owner], pivot_row - pool.timeline.first_row[owner])})"


def unchanged(question: Question) -> str:
    """The reason when time gives no evidence."""
    return f"{asked_for(question)}; no passage's time bears on it, so the order stays"


def quote(passage: Passage, row: int) -> str:
    """The words of one of a passage's times."""
    if row < len(passage.mentions):
        mention = passage.mentions[row]
        return f"'{one_line(passage.text[mention.start : mention.end], 60)}'"
    assert passage.date is not None
    days = dict.fromkeys("…" if day is None else str(np.datetime64(day, "D")) for day in passage.date)
    return f"its date, {' to '.join(days)},"


def explain(
    asked: str, question: Question, pool: Pool, signals: Floats, support: Floats, trust: Floats
) -> list[str]:
    """A reason for each passage, from the signals of the time that gave it most `support`.

    `trust` is the share of each time's support that its doubts left.
    """
    times = pool.timeline
    kind = question.cue.kind if question.cue and question.kind != "as_of" else question.kind
    nearest, side = _SIDES.get(kind.removesuffix("_event"), _SIDES["after"])
    words = [{"nearest": nearest, "side": side}.get(name, told) for name, _, told in _TOLD] + ["does not fit"]
    rows = times.best_rows(support)
    applies = signals[rows][:, _COLUMNS] >= _FLOORS
    # Only the first in line is called the nearest.
    lead, eligible = (signals[rows, ROW_SIGNALS.index(name)] for name in ("nearest", "side"))
    applies[:, _COLUMNS.index(ROW_SIGNALS.index("nearest"))] &= lead > 0.7 * eligible
    told = np.where(applies.any(axis=1), applies.argmax(axis=1), len(_TOLD))
    reasons = [f"{asked}; the passage has no time"] * len(pool.passages)
    owners = times.owner[rows]
    doubted = (trust[rows] < _DOUBTED * trust.max()) & (told < len(_TOLD))
    columns = (each.tolist() for each in (owners, rows - times.first_row[owners], told, doubted))
    for owner, row, which, is_doubted in zip(*columns, strict=True):
        aside = ", but seems to be about something else" * is_doubted
        reasons[owner] = f"{asked}; {quote(pool.passages[owner], row)} {words[which]}{aside}"
    return reasons
