"""Similarity lent between the passages of one document.

The passage that has the asked time often says "she" or "the club", and leaves the name to those around it.
Passages are neighbours if they were added near each other, with the same date and context.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import IO
from zlib import crc32

import numpy as np

from temps_rag.index.records import Record
from temps_rag.index.vectors import Floats, Rows

# Chosen on TimeQA's train file. A weighted mean over many rows, not their best, so that in a corpus in no
# order, where good hits lie far apart, next to nothing is lent.
_REACH = 25
_GAIN = 6.0
_MOST_OF_THE_GAP = 0.7
_OFFSETS = np.delete(np.arange(-_REACH, _REACH + 1), _REACH)
_WEIGHTS = (_REACH + 1 - np.abs(_OFFSETS)) / (_REACH * (_REACH + 1))

Lend = Callable[[Rows, Floats], Floats]


class Neighbours:
    """For each row, a digest of its date and context."""

    def __init__(self) -> None:
        self._digests = np.empty(0, dtype=np.uint32)

    def put(self, rows: Rows, records: Sequence[Record]) -> None:
        if (short := rows.max() + 1 - len(self._digests)) > 0:
            self._digests = np.pad(self._digests, (0, max(short, len(self._digests) // 8)))
        self._digests[rows] = [crc32(ascii(_document(record)).encode()) for record in records]

    def lending(self, hits: Mapping[int, float]) -> Lend:
        """A function that moves rows' cosines towards the best of `hits`, as far as these surround them."""
        lenders, cosines = np.fromiter(hits, np.int64), np.fromiter(hits.values(), np.float32)
        if not hits or not np.ptp(cosines):
            return lambda _, scores: scores
        around = lenders[:, None] + _OFFSETS
        inside = around.clip(0, len(self._digests) - 1)
        together = (around == inside) & (self._digests[inside] == self._digests[lenders, None])
        loans = np.outer((cosines - cosines.min()) / np.ptp(cosines), _WEIGHTS) * together
        borrowers, which = np.unique(around, return_inverse=True)
        shares = _MOST_OF_THE_GAP * np.tanh(_GAIN * np.bincount(which.ravel(), loans.ravel()))

        def lend(rows: Rows, scores: Floats) -> Floats:
            at = np.searchsorted(borrowers, rows).clip(max=len(borrowers) - 1)
            return scores + (borrowers[at] == rows) * shares[at] * (cosines.max() - scores).clip(0)

        return lend

    def write(self, file: IO[bytes]) -> None:
        np.save(file, self._digests, allow_pickle=False)

    def read(self, file: IO[bytes]) -> None:
        self._digests = np.load(file, allow_pickle=False)


def _document(record: Record) -> tuple[object, ...]:
    return record.days, record.context, *record.sections
