"""How a retriever gathers its pool, in both frameworks, sync and async: widen, filter, merge."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Generator, Hashable
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from temps_rag.adapters import passages
from temps_rag.adapters.filters import ANY_FILTER, StoreFilter
from temps_rag.adapters.options import PoolOptions
from temps_rag.adapters.outages import is_outage
from temps_rag.adapters.passages import Retrieved
from temps_rag.adapters.rewrite import Rewrite, search_text
from temps_rag.arguments import MAX_POOL_PASSAGES
from temps_rag.display import one_line
from temps_rag.documents.stamps import FIRST, LAST, has_stamps
from temps_rag.intents import Question, TimeSearch
from temps_rag.reach import Reach, VersionReach, deeper

Changes = TypeVar("Changes", bound=Rewrite)
Result = TypeVar("Result")

_NARROW = (
    "Cannot widen the pool of %s, which gave %d passages. Time only reorders those: "
    "set it up to return about %d, or lower pool_size."
)
_NOT_WIDENED = (
    "The request for a wider pool failed, so only the retriever's own results are ranked. "
    "If its store limits the number of results, lower pool_size. It said: %s"
)
_NOT_FILTERED = (
    f"The store refused the time filter, so only the plain request is used. Index {FIRST} and {LAST} "
    "as integers there, or pass time_filter=False. It said: %s"
)
_NOT_BY_DOCUMENT = (
    "The store refused a filter on the version_key %r, so a later version may go unseen. Index that key "
    "there. It said: %s"
)


class Request(NamedTuple):
    """A child, as it is or rewritten, and the text to ask it."""

    child: Any
    query: str


Steps = Generator[Request, None, Result]
"""Logic that yields each request that it needs, so that it is written once for sync and async callers."""


class Plan(ABC, Generic[Changes]):
    """The requests for one question. A framework says how to rewrite its child, and how to ask it."""

    no_filter: ClassVar[str]
    """What to tell a user whose child cannot be filtered."""

    def __init__(self, options: PoolOptions, child: Any, question: Question, count: int | None) -> None:
        self.options, self.child, self.question, self.wanted = options, child, question, count
        self._size = max(count or 0, options.pool_size if options._reorders(question) else 0)
        self._memory: dict[Hashable, Any] = {}
        self._outcome: list[Retrieved] | Exception = []
        self._working: Any = None
        """The child as the first request that worked had it."""
        self._widened = self._stamped = self._filtering = True
        """What the child has not yet failed to do."""
        # Most of what is found will be left out as other versions, which are near-duplicates.
        self.plain = self._changes(deeper(self._size) if options.version_key else self._size)
        self.pool: list[Retrieved] = []

    @abstractmethod
    def _rewrite(self, *arguments: Any) -> Changes:
        """The framework's `Rewrite`, with these fields."""

    @abstractmethod
    def _rewritten(self, changes: Changes | None) -> Any:
        """A copy of the child with those changes. With none, the child as the user would call it."""

    @abstractmethod
    def _ask(self, child: Any, query: str) -> list[Retrieved]: ...

    @abstractmethod
    async def _aask(self, child: Any, query: str) -> list[Retrieved]: ...

    @abstractmethod
    def _identity(self, passage: Retrieved) -> Hashable:
        """Equal where two requests found the same passage."""

    @property
    def count(self) -> int | None:
        """How many results to return, once the pool is gathered. None is all."""
        return self.wanted or self.plain.own_size

    def gather(self) -> None:
        for request in self._steps():
            try:
                self._outcome = self._ask(*request)
            except Exception as error:
                self._outcome = error

    async def agather(self) -> None:
        steps = self._steps()
        # Between two requests passages are read, which would hold up the loop.
        while request := await asyncio.to_thread(next, steps, None):
            try:
                self._outcome = await self._aask(*request)
            except Exception as error:
                self._outcome = error

    def rank(self) -> list[passages.Ranked]:
        return passages.rank(self.options, self.question, self.pool, self.count)

    def _changes(self, size: int, wanted: StoreFilter | None = None) -> Changes:
        size = size if self._widened else 1  # which leaves every size as the user set it
        return self._rewrite(self.options, self.question, size, wanted, self._stamped, self._memory)

    def _steps(self) -> Steps[None]:
        self.pool = plain = yield from self._plain_answer()
        options, wish = self.options, self.options.time_filter
        if not options._reorders(self.question):
            return
        unreached = self.plain.own_size is None and not self.plain.delegated and self._widened
        if unreached and 0 < len(plain) < options.pool_size:
            options._warn_once(_NARROW, type(self.child).__name__, len(plain), options.pool_size)
        if wish is False or not (self._widened or wish):
            return
        self._stamped = has_stamps([each.metadata for each in plain]) or bool(wish)
        searchable = self._searchable_here()
        if searchable is None or searchable > len(plain):  # or else the pool already holds all that there is
            yield from self._add_windows(cheap=searchable is not None)
            if options.version_key and self._filtering:
                yield from self._add_versions(cheap=searchable is not None)

    def _answer(self, child: Any, query: str, changes: Changes | None = None) -> Steps[list[Retrieved]]:
        yield Request(child, query)
        if isinstance(self._outcome, Exception):
            raise self._outcome
        if not (changes and changes.padding):
            return self._outcome
        return [each._replace(padding=self._identity(each) in changes.padding) for each in self._outcome]

    def _plain_answer(self) -> Steps[list[Retrieved]]:
        """The answer to the widened request or, if only that fails, to the user's own."""
        text = self.question.text
        try:
            self._working = self._rewritten(self.plain if self._size else None)
            return (yield from self._answer(self._working, text, self.plain))
        except Exception as error:
            was_own = self._working is not None and not (self.plain.grown or self.plain.delegated)
            if was_own or is_outage(error):
                raise
            failure = error
        self._working, self._widened = self._rewritten(None), False
        answer = yield from self._answer(self._working, text)
        self.options._warn_once(_NOT_WIDENED, _described(failure))
        return answer

    def _passing(self, changes: Changes) -> Steps[list[Retrieved] | None]:
        """The best passages on the topic that pass a filter. None if the child cannot be filtered."""
        child = self._rewritten(changes)
        if not changes.filtered:
            return None
        return (yield from self._answer(child, search_text(self.question), changes))

    def _filtered_answer(self, size: int, wanted: StoreFilter) -> Steps[list[Retrieved] | None]:
        """The same, or None with a warning where the child cannot be filtered or its store refuses."""
        changes = self._changes(size, wanted)
        try:
            answer = yield from self._passing(changes)
        except Exception as error:
            if self.options.time_filter or is_outage(error):
                raise
            failure = error
        else:
            if answer is None and self._stamped and not changes.delegated:
                self.options._warn_once(changes.obstacle or self.no_filter)
            return answer
        # An unfamiliar error may still mean that the store has just gone down. Then this raises.
        yield from self._answer(self._working, self.question.text)
        self.options._warn_once(_NOT_FILTERED, _described(failure))
        return None

    def _searchable_here(self) -> int | None:
        """How many passages the child has, if all of its searches that take a filter run in this process."""
        if callable(self.options.time_filter):  # which is to be called for real requests only
            return None
        changes = self._changes(1, ANY_FILTER)
        try:
            self._rewritten(changes)
        except Exception:  # The first filtered request meets this again, and reports it.
            return None
        return changes.searchable if changes.filtered and not changes.costly else None

    def _add_windows(self, *, cheap: bool) -> Steps[None]:
        if not self.question.searches:
            return
        reach = Reach(
            self.question,
            self.pool,
            size=max(self._size // len(self.question.searches), 1) if cheap else self._size,
            conventions=self.options._conventions(),
            read=partial(passages.read, self.options),
            identity=self._identity,
            apart=cheap,
            looks_back=cheap,
        )
        for window in reach.windows():
            answer = yield from self._filtered_answer(reach.size, StoreFilter(TimeSearch(window, reach.end)))
            if answer is None:
                self._filtering = not self._stamped  # Without stamps, a store may still filter on versions.
                break
            reach.add(answer)
        self._extend([passage for passage, _ in reach.pool()])

    def _add_versions(self, *, cheap: bool) -> Steps[None]:
        conventions, read = self.options._conventions(), partial(passages.read, self.options)
        reach = VersionReach(
            self.question, self.pool, size=self._size, conventions=conventions, read=read, exact=cheap
        )
        by_document = None  # whether the store can filter on `version_key`, which the first request shows
        for search, documents in reach.searches():
            answer = None
            if by_document is not False:
                answer = yield from self._versions_answer(reach.size, StoreFilter(search, documents))
                # That request covers passages that we have seen, so an empty answer means that it cannot.
                by_document = answer is not None and bool(by_document or answer or cheap)
            if not by_document:
                answer = yield from self._filtered_answer(reach.size, StoreFilter(search))
            if answer is None:
                break
            reach.add(answer)
        self._extend(reach.found())

    def _versions_answer(self, size: int, wanted: StoreFilter) -> Steps[list[Retrieved] | None]:
        try:
            return (yield from self._passing(self._changes(size, wanted)))
        except Exception as error:
            if is_outage(error):
                raise
            self.options._warn_once(_NOT_BY_DOCUMENT, self.options.version_key, _described(error))
            return None

    def _extend(self, found: list[Retrieved]) -> None:
        known, added = set(map(self._identity, self.pool)), []
        for passage in found:
            if (identity := self._identity(passage)) not in known:
                known.add(identity)
                added.append(passage)
        self.pool = passages.merged(self.pool, added[: MAX_POOL_PASSAGES - len(self.pool)])


def _described(error: Exception) -> str:
    return one_line(f"{type(error).__name__}: {error}", 300)
