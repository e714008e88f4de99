"""The days that each passage speaks of, in arrays that one pass can filter."""

from collections.abc import Iterable, Sequence
from typing import IO

import numpy as np
from numpy.typing import NDArray

from temps_rag.times.interval import Interval

Span = tuple[int, int]
"""Inclusive days, with `FOREVER` or its negative at an open end."""

FOREVER = 2**30
SLOTS = 3
# A slot that overlaps nothing. In a row that holds no passage, the first day is one later still.
_EMPTY = FOREVER + 1, -FOREVER - 1
_FREE = FOREVER + 2


def span(interval: Interval) -> Span:
    first, last = interval
    return (
        -FOREVER if first is None else min(max(first, -FOREVER), FOREVER),
        FOREVER if last is None else min(max(last, -FOREVER), FOREVER),
    )


def slots(spans: Iterable[Span]) -> list[Span]:
    """`SLOTS` spans that cover all of `spans`, bridging the narrowest gaps if there are more."""
    merged: list[Span] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(merged[-1][1], last)
        else:
            merged.append((first, last))
    if len(merged) <= SLOTS:
        return merged + [_EMPTY] * (SLOTS - len(merged))
    by_gap = sorted(range(1, len(merged)), key=lambda at: merged[at - 1][1] - merged[at][0])
    cuts = sorted(by_gap[: SLOTS - 1])
    return [(merged[a][0], merged[b - 1][1]) for a, b in zip([0, *cuts], [*cuts, len(merged)], strict=True)]


class Periods:
    """A few spans for each row. It also hands out row numbers, and reuses those of deleted passages."""

    def __init__(self) -> None:
        self._days = np.empty((2, SLOTS, 0), dtype=np.int32)

    def __len__(self) -> int:
        return int(np.count_nonzero(self._days[0, 0] != _FREE))

    def free_rows(self, count: int) -> NDArray[np.int64]:
        size = self._days.shape[2]
        free = np.flatnonzero(self._days[0, 0] == _FREE)
        if len(free) < count:
            more = max(count - len(free), size // 8)
            self._days = np.pad(self._days, ((0, 0), (0, 0), (0, more)))
            self.remove(np.arange(size, size + more))
            free = np.concatenate([free, np.arange(size, size + more)])
        return free[:count]

    def put(self, rows: NDArray[np.int64], days: NDArray[np.int32] | Sequence[list[Span]]) -> None:
        """`days` holds the `slots` of each row."""
        self._days[:, :, rows] = np.transpose(days)

    def remove(self, rows: NDArray[np.int64]) -> None:
        self._days[0][:, rows] = _FREE
        self._days[1][:, rows] = _EMPTY[1]

    def overlap(self, window: Span, rows: NDArray[np.int64] | None = None) -> NDArray[np.bool_]:
        """Whether each of `rows`, or each row, has a day in `window`."""
        first, last = self._days if rows is None else self._days[:, :, rows]
        return ((first <= window[1]) & (last >= window[0])).any(axis=0)

    def gaps(self, window: Span, rows: NDArray[np.int64], *, from_end: bool) -> NDArray[np.int64]:
        """Days from the start of `window`, or from its end, to the nearest day that each row has in it."""
        first, last = self._days[:, :, rows].astype(np.int64)
        gaps = np.maximum(window[1] - last if from_end else first - window[0], 0)
        return np.where((first <= window[1]) & (last >= window[0]), gaps, 4 * FOREVER).min(axis=0)

    def write(self, file: IO[bytes]) -> None:
        np.save(file, self._days, allow_pickle=False)

    def read(self, file: IO[bytes]) -> None:
        days = np.load(file, allow_pickle=False)
        if days.shape[:-1] != (2, SLOTS) or days.dtype != np.int32:
            raise ValueError(f"its periods have the shape {days.shape}")
        self._days = days
