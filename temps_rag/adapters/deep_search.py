"""Filtering by time in this process, for a search that is cheap to ask for everything.

BM25 and an in-memory store score every passage anyway. So they are asked once for their whole ranking, and
each window takes its best passages from that. No filter of the user's is touched, and no stamp is needed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from temps_rag.adapters.filters import StoreFilter
from temps_rag.adapters.options import RankingOptions
from temps_rag.arrays import Bools, Floats
from temps_rag.documents import as_candidates, stamps
from temps_rag.documents.metadata import titles
from temps_rag.intents import Question
from temps_rag.reach import PassageDays
from temps_rag.reach.contenders import contenders, steps_of
from temps_rag.reach.versions import in_force, version
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Interval
from temps_rag.times.interval import hull
from temps_rag.times.metadata import Metadata

DEPTH = 100_000
"""How many results to ask for."""
# Anything but a stamp must be read, which bounds the depth: metadata takes tens of microseconds a passage,
# and text hundreds.
_MOST_READ, _MOST_SCANNED = 20_000, 1000
_KEYS = stamps.FIRST, stamps.LAST, stamps.DATE_FIRST, stamps.DATE_LAST


@dataclass
class DeepSearch:
    """One search's whole rankings for one question, by query."""

    options: RankingOptions
    question: Question
    metadata: Callable[[Any], Metadata]
    text: Callable[[Any], str]
    """These two look inside a hit, which is whatever the search returns."""

    def __post_init__(self) -> None:
        self._rankings: dict[str, _Ranking] = {}

    def __contains__(self, query: str) -> bool:
        return query in self._rankings

    def __setitem__(self, query: str, hits: Sequence[Any]) -> None:
        self._rankings[query] = _Ranking(self, hits)

    def best(self, query: str, wanted: StoreFilter | None, count: int) -> list[Any]:
        """At most `count` hits for `query` that pass the filter, in their order."""
        assert wanted is not None
        ranking = self._rankings[query]
        places = ranking.in_force(wanted, count) if wanted.documents else ranking.in_window(wanted, count)
        return [ranking.hits[at] for at in places]


@dataclass
class _Ranking:
    """The hits for one query, best first, and what has been read of them."""

    search: DeepSearch
    hits: Sequence[Any]

    def in_window(self, wanted: StoreFilter, count: int) -> list[int]:
        """A store would give the most similar, and passages that only mention a long period can fill that.

        Here most of the places go to those dated in the window or, where one end is wanted, near that end.
        """
        preferred = np.flatnonzero(_overlap(self._days[:, 2:], wanted))
        if wanted.search.end:
            starts = np.where(self._days[:, 2] <= -stamps.OPEN, self._days[:, 3], self._days[:, 2])
            days = starts[preferred].clip(*wanted.days) * (-1 if wanted.search.end == "latest" else 1)
            series = [self._titles.get(at) for at in preferred.tolist()]
            kept = np.array(contenders(days.tolist(), series, steps_of(self.search.question)), int)
            preferred = preferred[kept[np.argsort(days[kept], kind="stable")]]
        similar = np.flatnonzero(_overlap(self._days[:, :2], wanted))
        chosen = dict.fromkeys([*preferred[: count - count // 4].tolist(), *similar[:count].tolist()])
        return sorted(list(chosen)[:count])

    def in_force(self, wanted: StoreFilter, count: int) -> list[int]:
        """The best of the wanted documents' versions that are in force on the last wanted day."""
        key, documents = self.search.options._versions(), set(wanted.documents)
        assert key is not None
        places = [at for at, each in enumerate(self._metadatas) if key.document(each) in documents][
            :_MOST_READ
        ]
        metadatas = [self._metadatas[at] for at in places]
        versions = [
            version(key.document(metadata), stamps.read_periods(metadata.get(stamps.SECTIONS)) or date)
            for metadata, date in zip(metadatas, self._dates(metadatas), strict=True)
        ]
        return [places[at] for at in in_force(versions, wanted.days[1], max(count - len(documents), 0))]

    @cached_property
    def _metadatas(self) -> list[Metadata]:
        return list(map(self.search.metadata, self.hits))

    @cached_property
    def _titles(self) -> dict[int, str]:
        return dict(enumerate(map(title_of, self._metadatas[:_MOST_READ])))

    @cached_property
    def _days(self) -> Floats:
        """The four days of each stamp; without one, those of the date, or else of the text, or else NaN."""
        options, metadatas = self.search.options, self._metadatas
        days = np.array([[each.get(key) for key in _KEYS] for each in metadatas], float).reshape(-1, 4)
        days[:, 2:] = np.where(np.isnan(days[:, 2:]), days[:, :2], days[:, 2:])
        unstamped = [at for at, each in enumerate(metadatas[:_MOST_READ]) if stamps.VERSION not in each]
        undated = []
        for at, date in zip(unstamped, self._dates([metadatas[at] for at in unstamped]), strict=True):
            if date:
                days[at] = stamps.closed(hull(date)) * 2
            elif at < _MOST_SCANNED:
                undated.append(at)
        given = [self.search.text(self.hits[at]) for at in undated], [metadatas[at] for at in undated]
        candidates = as_candidates(*given, lambda _: None, options._conventions(), options._warn_once)
        for at, read in zip(undated, map(self._read, candidates), strict=True):
            if read.own or read.named:
                about, dated = hull(read.own + read.named), hull(read.own or read.named)
                days[at] = stamps.closed(about) + stamps.closed(dated)
        return days

    def _dates(self, metadatas: Sequence[Metadata]) -> list[list[Interval]]:
        values = self.search.options._dates(metadatas)
        distinct = {repr(value): value for value in values}
        days = {name: self._read(Candidate("", value)).own for name, value in distinct.items()}
        return [days[repr(value)] for value in values]

    def _read(self, candidate: Candidate) -> PassageDays:
        return PassageDays(candidate, self.search.question, self.search.options._conventions())


def title_of(metadata: Metadata) -> str:
    """Its document's title: from the metadata, or else as the stamp carries it."""
    return next(iter(titles(metadata)), None) or str(metadata.get(stamps.CONTEXT) or "").partition("\n")[0]


def _overlap(spans: Floats, wanted: StoreFilter) -> Bools:
    first, last = wanted.days
    return (spans[:, 0] <= last) & (spans[:, 1] >= first)
