"""Filtering by time in this process, for a search that is cheap to ask for everything.

BM25 and an in-memory store score every passage anyway. So they are asked once for their whole ranking, and
each window takes its best passages from that. No filter of the user's is touched, and no stamp is needed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from temps_rag.adapters.filters import StoreFilter
from temps_rag.adapters.options import Metadata, RankingOptions
from temps_rag.documents import as_candidates, stamps
from temps_rag.documents.metadata import titles
from temps_rag.intents import Question, TimeSearch
from temps_rag.reach import PassageDays
from temps_rag.reach.contenders import contenders
from temps_rag.reach.versions import in_force, version
from temps_rag.reach.windows import days_inside, overlaps
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Interval

DEPTH = 100_000
"""How many results to ask for."""
# Without stamps a passage's days must be read, which bounds the depth: from metadata that takes tens of
# microseconds, and from text hundreds.
_MOST_DATED, _MOST_SCANNED = 20_000, 1000
# Dates are read in batches, since only several passages can show that a date is the time of loading.
_BATCH = 500


class _Days(NamedTuple):
    about: list[Interval]
    """What a store's filter would test."""
    own: list[Interval]
    """Its own date; without one, the times that it names."""


@dataclass
class _Ranking:
    hits: Sequence[Any]
    days: list[_Days] = field(default_factory=list)
    """Those of each hit, as far down as they have been read."""


class DeepSearch:
    """One search's whole rankings for one question, by query.

    A hit is whatever the search returns; `metadata` and `text` look inside one.
    """

    def __init__(
        self,
        options: RankingOptions,
        question: Question,
        metadata: Callable[[Any], Metadata],
        text: Callable[[Any], str],
    ) -> None:
        self._options, self._question, self._metadata, self._text = options, question, metadata, text
        self._rankings: dict[str, _Ranking] = {}

    def __contains__(self, query: str) -> bool:
        return query in self._rankings

    def __setitem__(self, query: str, hits: Sequence[Any]) -> None:
        self._rankings[query] = _Ranking(hits)

    def best(self, query: str, wanted: StoreFilter | None, count: int) -> list[Any]:
        """`count` hits for `query` that pass the filter, in their order.

        A store would give the most similar, and those that only mention a long period can fill that answer.
        Here the ones that are dated in the window go first; or, where one end is wanted, those near it.
        """
        assert wanted is not None
        ranking, search = self._rankings[query], wanted.search
        if wanted.documents:
            return self._in_force(ranking, wanted, count)
        passing = (at for at, days in enumerate(self._days(ranking)) if overlaps(days.about, search.days))
        preferred = self._preferred(ranking, search, count - count // 4)
        chosen = dict.fromkeys([*preferred, *islice(passing, count)])
        return [ranking.hits[at] for at in sorted(islice(chosen, count))]

    def _in_force(self, ranking: _Ranking, wanted: StoreFilter, count: int) -> list[Any]:
        """The best hits from the wanted documents' versions that are in force on the last wanted day."""
        key, documents = self._options._versions(), set(wanted.documents)
        assert key is not None
        hits = [hit for hit in ranking.hits if key.document(self._metadata(hit)) in documents][:_MOST_DATED]
        metadatas = list(map(self._metadata, hits))
        versions = [
            version(key.document(metadata), stamps.read_periods(metadata.get(stamps.SECTIONS)) or date)
            for metadata, date in zip(metadatas, self._dates(metadatas), strict=True)
        ]
        return [hits[at] for at in in_force(versions, wanted.days[1], max(count - len(documents), 0))]

    def _dates(self, metadatas: Sequence[Metadata]) -> list[list[Interval]]:
        dates, conventions = self._options._dates(metadatas), self._options._conventions()
        return [PassageDays(Candidate("", date), self._question, conventions).own for date in dates]

    def _preferred(self, ranking: _Ranking, search: TimeSearch, count: int) -> list[int]:
        if not search.end:
            dated = (at for at, days in enumerate(self._days(ranking)) if overlaps(days.own, search.days))
            return list(islice(dated, count))
        days = [min(days_inside(each.own, search), default=None) for each in self._days(ranking)]
        series = [
            day is not None and title_of(self._metadata(hit))
            for day, hit in zip(days, ranking.hits, strict=True)
        ]
        return sorted(contenders(days, series), key=lambda at: days[at] or 0)[:count]

    def _days(self, ranking: _Ranking) -> Iterator[_Days]:
        for start in range(0, len(ranking.hits), _BATCH):
            if len(ranking.days) <= start:
                ranking.days += self._read(ranking.hits[start : start + _BATCH], start)
            yield from ranking.days[start : start + _BATCH]

    def _read(self, hits: Sequence[Any], depth: int) -> list[_Days]:
        """From each hit's stamp; or else its date; or else the times that it names."""
        options, conventions = self._options, self._options._conventions()
        metadatas = list(map(self._metadata, hits))
        found = list(map(_stamped_days, metadatas))
        unstamped = [at for at, metadata in enumerate(metadatas) if not stamps.version_of(metadata)]
        if depth < _MOST_DATED:
            for at, own in zip(unstamped, self._dates([metadatas[at] for at in unstamped]), strict=True):
                found[at] = _Days(own, own)
        if depth < _MOST_SCANNED and (undated := [at for at in unstamped if not found[at].own]):
            given = [self._text(hits[at]) for at in undated], [metadatas[at] for at in undated]
            candidates = as_candidates(*given, lambda _: None, conventions, options._warned.dates)
            for at, candidate in zip(undated, candidates, strict=True):
                days = PassageDays(candidate, self._question, conventions)
                found[at] = _Days(days.own + days.named, days.own or days.named)
        return found


def _stamped_days(metadata: Metadata) -> _Days:
    about = stamps.days_of(metadata, stamps.FIRST, stamps.LAST)
    return _Days(about, stamps.days_of(metadata, stamps.DATE_FIRST, stamps.DATE_LAST) or about)


def title_of(metadata: Metadata) -> str:
    """Its document's title: from the metadata, or else as the stamp carries it."""
    return next(iter(titles(metadata)), None) or str(metadata.get(stamps.CONTEXT) or "").partition("\n")[0]
