"""Every time in a pool, a row each."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from temps_rag.arrays import Bools, Floats, Ints
from temps_rag.display import one_line
from temps_rag.timeline.passage import COLUMNS, STATE, Passage, date_row

# What is left of a time that only describes a thing, and of a date whose text is about another time.
_FAINT = 0.15
# The first verb of a dated text tells a state ("the fee is", "moved to") from a report ("the pump failed").
_FIRST_VERB = re.compile(
    r"\b(?:(?P<state>is|are|am|gets?|costs?|stands|lives?|works?|uses?|applies|apply|must|may|can|pays?|runs"
    r"|holds|leads|owns?|became|becomes|effective|(?:moved|switched|raised|rose|rises|changed|cut|lowered) to"
    r"|took over|(?:was|were) (?:appointed|elected|named|promoted|set at)|joined)"
    r"|was|were|had|did|went|came|made|got|saw|met|won|lost|fell|broke|sold|bought|held|found|[a-z]{2,}[^e\W]ed)\b"
)
_OPENING = 200


class Timeline:
    """The times that the texts name, in order, and then the passages' dates.

    Days are floats, and infinite at an open end.
    """

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        counts = np.array([len(passage.rows) for passage in passages])
        dates = [
            (owner, date)
            for owner, passage in enumerate(passages)
            for date in (*passage.dates, passage.reported)
            if date
        ]
        self.named = int(counts.sum())
        """How many rows stand in a text."""
        self._first_row: Ints = np.cumsum(counts) - counts
        self._dates = [date for _, date in dates]
        owners = np.array([owner for owner, _ in dates], dtype=np.intp)
        self.owner: Ints = np.concatenate([np.repeat(np.arange(len(passages)), counts), owners])
        date_rows = np.array([date_row(date) for date in self._dates], dtype=float).reshape(-1, len(COLUMNS))
        table = np.concatenate([*(passage.rows for passage in passages), date_rows])
        column = dict(zip(COLUMNS, table.T, strict=True))
        self.first: Floats = column["first"]
        self.last: Floats = column["last"]
        self.opening: tuple[Floats, Floats] = column["opening_first"], column["opening_last"]
        self.closing: tuple[Floats, Floats] = column["closing_first"], column["closing_last"]
        self.slack: Floats = column["slack"]
        self.reach: Floats = column["reach"]
        self.role: Floats = column["role"]
        self.is_period: Bools = column["is_period"] > 0
        """One day, month or the like, and not a range."""
        self.anchored: Bools = column["anchored"] > 0
        self.aside: Bools = column["incidental"] > 0
        self.is_date: Bools = np.arange(len(table)) >= self.named
        self.clause: tuple[Floats, Floats] = column["clause_start"], column["clause_end"]
        self.has_date: Bools = np.bincount(owners, minlength=len(passages)) > 0
        """For each passage."""

    def __len__(self) -> int:
        return len(self.owner)

    @cached_property
    def clock(self) -> Floats:
        """How far into its day each date is, from 0 to 1. NaN where it has no clock time."""
        return np.where(self.is_date, np.array([each.clock for each in self.passages])[self.owner], np.nan)

    @cached_property
    def weight(self) -> Floats:
        """How far each time is what its passage is about.

        A date speaks for the part of a text that names no time of its own, and half for "yesterday".
        It yields to the period that its document reports on.
        """
        lengths = np.array([max(len(passage.text), 1) for passage in self.passages])
        governed = (self.clause[1] - self.clause[0]) * ~self.aside * np.where(self.anchored, 0.5, 1)
        free = 1 - np.bincount(self.owner, governed, len(lengths)) / lengths
        weight = np.where(self.is_date, free[self.owner], ~self.aside).clip(_FAINT)
        for row, date in enumerate(self._dates, start=self.named):
            if (reported := self.passages[self.owner[row]].reported) and date != reported:
                weight[row] /= 2
        return weight

    def is_state(self, rows: Bools) -> Bools:
        """Which of `rows` date the start of a state, which lasts, and not an event."""
        found = rows & (self.role >= STATE)
        for row in np.flatnonzero(rows & self.is_date).tolist():
            verb = _FIRST_VERB.search(self.passages[self.owner[row]].text[:_OPENING])
            found[row] = not self.is_period[row] or bool(verb and verb["state"])
        return found

    def by_passage(self, values: Floats) -> Floats:
        """Each passage's highest of `values`, or 0."""
        best = np.zeros(len(self.passages))
        np.maximum.at(best, self.owner, values)
        return best

    def best_rows(self, values: Floats) -> Ints:
        """For each passage, the row with the highest of `values`; -1 if it has none."""
        order = np.lexsort((-values, self.owner))
        firsts = order[np.flatnonzero(np.diff(self.owner[order], prepend=-1))]
        rows = np.full(len(self.passages), -1)
        rows[self.owner[firsts]] = firsts
        return rows

    def own_row(self, row: int) -> int:
        """The place of a named time among its passage's."""
        return int(row - self._first_row[self.owner[row]])

    def quote(self, row: int) -> str:
        """A time, as a reason shows it."""
        if row >= self.named:
            date = self._dates[row - self.named]
            days = dict.fromkeys("…" if day is None else str(np.datetime64(day, "D")) for day in date)
            return f"its date, {' to '.join(days)},"
        passage = self.passages[self.owner[row]]
        mention, _ = passage.span(self.own_row(row))
        return f"'{one_line(passage.text[mention.start : mention.end], 60)}'"
