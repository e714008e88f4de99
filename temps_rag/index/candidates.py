"""The pool for one question: the most similar passages, and the most similar of those that fit its time."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from temps_rag.index.neighbours import Lend, Neighbours
from temps_rag.index.periods import FOREVER, Periods, Span, span
from temps_rag.index.vectors import GPU_DEPTH, Floats, Rows, Vectors
from temps_rag.scoring.question import Question

# One deep search costs little more than a shallow one, and usually serves every request.
DEPTH = GPU_DEPTH
_STEPS = 4
_STEP_HITS = 30
_LENDERS = 200


class Candidates:
    """Gathers rows for one query vector. `keep` is the caller's filter, which holds on every request."""

    def __init__(
        self, vectors: Vectors, periods: Periods, vector: Floats, keep: Callable[[int], bool] | None
    ) -> None:
        self._vectors, self._periods, self._vector, self._keep = vectors, periods, vector, keep
        self._deep = vectors.search(vector, DEPTH)
        self._lend: Lend | None = None

    def plain(self, size: int) -> dict[int, float]:
        """Cosines by row, best first."""
        return self._nearest(size)

    def timed(self, question: Question | None, size: int, neighbours: Neighbours) -> dict[int, float]:
        """Similarities by row, best first: `size` of the nearest, and about as many that fit the time."""
        # Only the best tenth lends: in a small index, the rest is not about the question.
        self._lend = neighbours.lending(self._nearest(min(_LENDERS, len(self._vectors) // 10)))
        found = self._nearest(size)
        requests = list(_requests(question)) if question else []
        for window, from_end in requests:
            share = -(-size // len(requests))
            found |= self._nearest(share, window) if from_end is None else self._edge(share, window, from_end)
        return dict(sorted(found.items(), key=lambda hit: -hit[1]))

    def _edge(self, size: int, window: Span, from_end: bool) -> dict[int, float]:
        """Similar passages near one end of `window`.

        A topic may have thousands of near-twins, of which only the newest answers. So each step searches
        again in the days that are nearer to that end than almost all that the last step found.
        """
        found: dict[int, float] = {}
        share = -(-size // (2 * _STEPS))
        for _ in range(_STEPS):
            hits = self._nearest(max(share, _STEP_HITS), window, from_end)
            rows = np.fromiter(hits, np.int64)
            gaps = self._periods.gaps(window, rows, from_end=from_end)
            by_gap = np.argsort(gaps, kind="stable")
            found |= {row: hits[row] for row in (*rows[:share].tolist(), *rows[by_gap[:share]].tolist())}
            if len(hits) < _STEP_HITS or not (gap := int(gaps[by_gap[_STEP_HITS // 10]])):
                break
            window = (window[1] - gap + 1, window[1]) if from_end else (window[0], window[0] + gap - 1)
        return found

    def _nearest(
        self, size: int, window: Span | None = None, from_end: bool | None = None
    ) -> dict[int, float]:
        """The `size` most similar rows with a day in `window`. Among equals, those nearest one end of it."""
        for rows, scores in self._deeper(window):
            scores = self._lend(rows, scores) if self._lend else scores
            if window and from_end is not None:
                order = np.lexsort((self._periods.gaps(window, rows, from_end=from_end), -scores.round(3)))
            else:
                order = np.argsort(-scores, kind="stable")
            hits = zip(rows[order].tolist(), scores[order].tolist(), strict=True)
            found = dict(islice((hit for hit in hits if self._keep is None or self._keep(hit[0])), size))
            if len(found) == size:
                break
        return found

    def _deeper(self, window: Span | None) -> Iterator[tuple[Rows, Floats]]:
        """Ever longer lists of the nearest rows in `window`, until one holds them all."""
        rows, scores = self._deep
        fit = self._periods.overlap(window, rows) if window else slice(None)
        yield rows[fit], scores[fit]
        among, depth, total = None, DEPTH, len(self._vectors)
        if window and depth < total:
            among = self._periods.overlap(window)
            total = int(np.count_nonzero(among))
            yield self._vectors.search(self._vector, depth, among)
        while depth < total:
            depth *= 8
            yield self._vectors.search(self._vector, depth, among)


def _requests(question: Question) -> Iterator[tuple[Span, bool | None]]:
    """Each window to search, and whether its end is wanted, or its start, or (None) any of it."""
    extreme = {"latest": True, "earliest": False}.get(question.cue.kind if question.cue else "")
    if question.kind in ("latest", "earliest"):
        yield (-FOREVER, question.today if extreme else FOREVER), extreme
    for first, last in map(span, question.periods):
        if question.kind == "as_of":
            yield (-FOREVER, last), True
        elif question.kind in ("before", "after") and extreme is None:
            yield (first, last), question.kind == "before"
        else:
            yield (first, last), extreme
