"""The versions of documents, and the requests that show the ranker the one in force.

The ranker leaves out a version only if it sees the one that replaced it. A version that dropped a clause has
nothing like the question in it, so no ordinary request finds it.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Generic, NamedTuple, TypeVar

from temps_rag.intents import Question, TimeSearch
from temps_rag.reach.passage_days import PassageDays
from temps_rag.reach.planner import MOST_REQUESTS, deeper
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Conventions, Interval

Item = TypeVar("Item")
Version = tuple[Hashable, int]
"""A document, and the day from which this version of it is in force."""

_BEST_DOCUMENTS = 2
_MISSING = (
    "Some passages have no text or number under the version_key %r, so they count as documents without "
    "versions. Check the key's name, and set it before you split your documents."
)
_MIXED = "The version_key %r holds both texts and numbers, so versions are not told apart. Store one type."


class VersionKey(NamedTuple):
    """The metadata key whose value the versions of one document share."""

    name: str
    warn: Callable[[str, str], None]
    """Logs a message about the key, once."""

    def document(self, metadata: Mapping[str, Any]) -> Hashable | None:
        """That value, or None if the key holds nothing of use."""
        value = metadata.get(self.name)
        if isinstance(value, str):
            return value if value.strip() else None
        return value if isinstance(value, Hashable) and value == value else None  # NaN is pandas' empty cell

    def mark(self, pool: Sequence[Candidate], metadatas: Sequence[Mapping[str, Any]]) -> list[Candidate]:
        """The pool with each `version_of` set; but unchanged if types are mixed, as in 7 and "7"."""
        documents = list(map(self.document, metadatas))
        if (
            len({Real if isinstance(each, Real) else type(each) for each in documents if each is not None})
            > 1
        ):
            self.warn(_MIXED, self.name)
            return list(pool)
        if None in documents:
            self.warn(_MISSING, self.name)
        return [replace(each, version_of=document) for each, document in zip(pool, documents, strict=True)]


def in_force(versions: Sequence[Version | None], day: int, count: int) -> list[int]:
    """The places of the passages whose version is in force on `day`: each document's first, and the best
    `count` of all. `versions` has each passage's, most similar first.
    """
    newest = _newest(versions, day)
    places = [at for at, version in enumerate(versions) if version and newest.get(version[0]) == version[1]]
    firsts = {versions[at]: at for at in reversed(places)}
    return sorted({*firsts.values(), *places[:count]})


def _newest(versions: Sequence[Version | None], day: int) -> dict[Hashable, int]:
    newest: dict[Hashable, int] = {}
    for document, start in filter(None, versions):
        if start <= day:
            newest[document] = max(start, newest.get(document, start))
    return newest


class VersionReach(Generic[Item]):
    """Adds the version in force of each document in a pool. The caller makes the requests, as for `Reach`:

        for search, documents in reach.searches():
            reach.add(reach.size passages of those documents that overlap the search's days, best first)
        pool += reach.found()

    Args:
        question: What is asked.
        pool: What has been found so far, best first.
        size: How many passages an ordinary request asks for.
        conventions: How dates are read.
        read: Turns items into candidates that have their `version_of`.
        exact: Whether one answer is sure to hold each document's version in force.
    """

    def __init__(
        self,
        question: Question,
        pool: Sequence[Item],
        *,
        size: int,
        conventions: Conventions,
        read: Callable[[list[Item]], list[Candidate]],
        exact: bool = False,
    ) -> None:
        self._question, self._conventions, self._read, self._exact = question, conventions, read, exact
        self._usual_size, self.size = size, deeper(size)
        self._days = _asked_days(question)
        self._known = self._versions(pool)
        self._items: list[Item] = []
        self._added: list[Version | None] = []
        self._was_full = False

    def searches(self) -> Iterator[tuple[TimeSearch, tuple[Hashable, ...]]]:
        """The days and the documents to ask for next. `add` each answer before taking the next."""
        documents = self._documents()
        # An answer must have room for a passage of each.
        if self._exact:
            self.size = max(self.size, 2 * len(documents))
        documents = documents[: self.size // 2]
        for day in self._days if documents else ():
            newest = _newest(self._known + self._added, day)
            first = min(map(newest.__getitem__, documents)) if newest.keys() >= {*documents} else None
            yield TimeSearch(Interval(first, day), "latest"), documents
            if self._was_full and not self._exact:
                yield from self._one_by_one(documents, day, MOST_REQUESTS // len(self._days) - 1)

    def add(self, items: Sequence[Item]) -> None:
        """Take the answer to the last search, best first."""
        self._items += items
        self._added += self._versions(items)
        self._was_full = len(items) >= self._usual_size

    def found(self) -> list[Item]:
        """The best passages of the versions in force, and one at least of each. Some may be in the pool."""
        count = self._usual_size // max(len(self._days), 1)
        places = {at for day in self._days for at in in_force(self._added + self._known, day, count)}
        return [self._items[at] for at in sorted(places) if at < len(self._items)]

    def _documents(self) -> tuple[Hashable, ...]:
        """Those of the pool: first its best few and those seen in several versions, and then the others."""
        versions = Counter(document for document, _ in dict.fromkeys(filter(None, self._known)))
        best = list(versions)[:_BEST_DOCUMENTS]
        return tuple(sorted(versions, key=lambda document: document not in best and versions[document] == 1))

    def _one_by_one(
        self, documents: Sequence[Hashable], day: int, requests: int
    ) -> Iterator[tuple[TimeSearch, tuple[Hashable, ...]]]:
        """A full answer may have left versions out. Ask for what is later than each known one, best first."""
        for document in documents:
            asked: int | None = day
            while requests and (start := _newest(self._known + self._added, day).get(document)) not in (
                asked,
                day,
            ):
                requests, asked = requests - 1, start
                yield TimeSearch(Interval(None if start is None else start + 1, day), "latest"), (document,)
                if not self._was_full:
                    break

    def _versions(self, items: Sequence[Item]) -> list[Version | None]:
        found = (PassageDays(each, self._question, self._conventions) for each in self._read(list(items)))
        return [version(each.candidate.version_of, each.own) for each in found]


def version(document: Hashable | None, dates: Sequence[Interval]) -> Version | None:
    """None for a passage that is of no document with versions, or has no first day."""
    return None if document is None or not dates or dates[0].first is None else (document, dates[0].first)


def _asked_days(question: Question) -> list[int]:
    """The days whose versions may answer: both ends of a period, and today where no time is asked."""
    days: list[int | None] = [] if question.searches else [question.today]
    for search in question.searches:
        first, last = search.days
        last = question.today if last is None else last
        if search.end != "latest":
            days.append(first)
        if search.end != "earliest":
            days.append(last)
    known = sorted({day for day in days if day is not None})
    return known[:1] + known[1:][-1:]
