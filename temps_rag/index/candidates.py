"""The pool for one question: the most similar passages, and the most similar of those that fit its time."""

from collections.abc import Callable, Hashable, Iterator
from itertools import islice

import numpy as np

from temps_rag.index.neighbours import Lend, Neighbours
from temps_rag.index.periods import Periods, Span, span
from temps_rag.index.vectors import GPU_DEPTH, Floats, Rows, Vectors
from temps_rag.intents import Question
from temps_rag.reach import Reach, VersionReach
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Conventions

# One deep search costs little more than a shallow one, and usually serves every request.
DEPTH = GPU_DEPTH
_LENDERS = 200
# To tell which document a row is of, its metadata must be read, so the search for versions has a limit.
_VERSIONS_DEPTH = 8 * DEPTH
# Narrowing towards the first or last passage starts from at least so many, whatever the pool's size.
_STEP_HITS = 50
# Up to this many rows, a few more searches take little time beside the ranking.
_SMALL = 100_000
# Cosines as close as this are equal.
_TIE = 0.001


class PoolSearch:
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

    def timed(
        self,
        question: Question,
        size: int,
        neighbours: Neighbours,
        conventions: Conventions,
        read: Callable[[list[int]], list[Candidate]],
    ) -> dict[int, float]:
        """Similarities by row, best first: `size` of the nearest, and about as many that fit the time."""
        # Only the best tenth lends: in a small index, the rest is not about the question.
        self._lend = neighbours.lending(self._nearest(min(_LENDERS, len(self._vectors) // 10)))
        found = self._nearest(size)
        share = -(-size // max(len(question.searches), 1))
        share = max(share, _STEP_HITS) if any(search.end for search in question.searches) else share
        reach = Reach(
            question,
            list(found),
            size=share,
            conventions=conventions,
            read=read,
            identity=int,
            apart=True,
            looks_back=len(self._vectors) <= _SMALL,
        )
        for window in reach.windows():
            hits = self._nearest(
                reach.size, span(window), None if reach.end is None else reach.end == "latest"
            )
            found |= hits
            reach.add(list(hits))
        return _best_first({row: found[row] for row, _ in reach.pool()})

    def with_versions(
        self,
        pool: dict[int, float],
        question: Question,
        size: int,
        conventions: Conventions,
        read: Callable[[list[int]], list[Candidate]],
        document: Callable[[int], Hashable],
    ) -> dict[int, float]:
        """The pool, and the best rows of the version in force of each `document` in it."""
        reach = VersionReach(question, list(pool), size=size, conventions=conventions, read=read)
        found: dict[int, float] = {}
        for search, documents in reach.searches():
            among = self._periods.overlap(span(search.days))
            rows, scores = self._vectors.search(self._vector, _VERSIONS_DEPTH, among)
            passing = (
                (row, score)
                for row, score in zip(rows.tolist(), scores.tolist(), strict=True)
                if document(row) in documents and (self._keep is None or self._keep(row))
            )
            found |= (hits := dict(islice(passing, reach.size)))
            reach.add(list(hits))
        return _best_first({row: found[row] for row in reach.found()} | pool)

    def _nearest(
        self, size: int, window: Span | None = None, from_end: bool | None = None
    ) -> dict[int, float]:
        """The `size` most similar rows with a day in `window`. Among equals, those nearest one end of it."""
        for rows, scores in self._deeper(window):
            scores = self._lend(rows, scores) if self._lend else scores
            if window and from_end is not None:
                order = np.lexsort(
                    (self._periods.gaps(window, rows, from_end=from_end), -(scores / _TIE).round())
                )
            else:
                order = np.argsort(-scores, kind="stable")
            hits = zip(rows[order].tolist(), scores[order].tolist(), strict=True)
            found = dict(islice((hit for hit in hits if self._keep is None or self._keep(hit[0])), size))
            # Where the list ends in a tie with the last that was taken, nearer days may lie beyond it.
            if len(found) == size and (from_end is None or len(rows) < DEPTH or np.ptp(scores) >= _TIE):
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


def _best_first(hits: dict[int, float]) -> dict[int, float]:
    return dict(sorted(hits.items(), key=lambda hit: -hit[1]))
