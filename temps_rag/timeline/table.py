"""Every time in a pool, a row each."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from temps_rag.arrays import Bools, Floats, Ints
from temps_rag.display import one_line
from temps_rag.timeline.passage import COLUMNS, STATE, Passage, date_row

# What is left of a time that only describes a thing, and of a date whose text is about another time.
_FAINT = 0.15
# A date has less weight than this where a time that counts from it governs nearly all the text.
_MOSTLY = 0.6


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
        self.incidental: Bools = column["incidental"] > 0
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
    def written(self) -> Floats:
        """For each time, the day on which its passage was written; NaN if that is not known."""
        return np.array([each.anchor for each in self.passages], dtype=float)[self.owner]

    @cached_property
    def weight(self) -> Floats:
        """How far each time is what its passage is about.

        A date speaks for the part of a text that names no time of its own, and half for "yesterday".
        It yields to the period that its document reports on.
        """
        lengths = np.array([max(len(passage.text), 1) for passage in self.passages])
        governed = (self.clause[1] - self.clause[0]) * ~self.incidental * np.where(self.anchored, 0.5, 1)
        free = 1 - np.bincount(self.owner, governed, len(lengths)) / lengths
        weight = np.where(self.is_date, free[self.owner], ~self.incidental).clip(_FAINT)
        return np.where(self._is_overruled, weight / 2, weight)

    @cached_property
    def _is_overruled(self) -> Bools:
        """Whether each time is the date of a document that reports on another period."""
        reported = (self.passages[owner].reported for owner in self.owner[self.named :])
        overruled = [period not in (None, date) for period, date in zip(reported, self._dates, strict=True)]
        return np.array([False] * self.named + overruled, dtype=bool)

    @cached_property
    def is_record(self) -> Bools:
        """Whether each time is a passage's own date, and the passage is not all about another time."""
        return self.is_date & (self.weight > _FAINT) & ~self._is_overruled

    @cached_property
    def is_state(self) -> Bools:
        """Whether each time starts a state, which lasts.

        A date does, unless its text reports an event, or is mostly about a state whose start it names.
        """
        stated = self.role >= STATE
        is_event = np.array([each.is_event for each in self.passages])[self.owner]
        names_its_start = (self.by_passage(stated * 1.0)[self.owner] > 0) & (self.weight < _MOSTLY)
        return stated | self.is_date & ~(self.is_period & (is_event | names_its_start))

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

    def rows_of(self, position: int) -> Ints:
        """The times that a passage's text names."""
        return self._first_row[position] + np.arange(len(self.passages[position].rows))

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
