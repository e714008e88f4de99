"""How a retriever gathers its pool, in both frameworks, sync and async: widen, filter, merge."""

import asyncio
import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import Field

from temps_rag.adapters import passages
from temps_rag.adapters.options import RankingOptions
from temps_rag.adapters.passages import Passage
from temps_rag.adapters.refusals import is_refusal
from temps_rag.adapters.rewrite import Rewrite, Window
from temps_rag.arguments import MAX_POOL_PASSAGES
from temps_rag.display import one_line
from temps_rag.documents.stamps import FIRST, LAST, OPEN, has_stamps
from temps_rag.intents import Question
from temps_rag.reach import Reach
from temps_rag.scoring.candidate import Candidate

Changes = TypeVar("Changes", bound=Rewrite)

POOL_SIZE = 50

_NARROW = (
    "Cannot widen the pool of %s, which gave %d passages. Time only reorders those: "
    "set it up to return about %d, or lower pool_size."
)
_REFUSED = (
    f"The store refused the time filter, so only the plain request is used. Index {FIRST} and {LAST} "
    "as integers there, or pass time_filter=False. It said: %s"
)


class PoolOptions(RankingOptions):
    """What a retriever takes beyond a reranker."""

    # Two requests must fit in one of the ranker's pools.
    pool_size: Annotated[int, Field(gt=0, le=MAX_POOL_PASSAGES // 2)] = POOL_SIZE
    """How many passages to ask the child for when the question has a time."""
    time_filter: Any = None
    """Whether to make further requests, filtered on `TemporalStamper`'s stamps. None makes them when the
    first returns a stamped passage."""


class Plan(ABC, Generic[Changes]):
    """The requests for one question. A framework says how to rewrite its child, and how to ask it."""

    no_filter: ClassVar[str]
    """What to tell a user whose child cannot be filtered."""

    def __init__(self, options: PoolOptions, child: Any, question: Question, count: int | None) -> None:
        self.options, self.child, self.question, self.wanted = options, child, question, count
        self._size = max(count or 0, options.pool_size if question.timed else 0)
        self._memory: dict[Hashable, Any] = {}
        self._answer: list[Passage] | None = None
        self.plain = self._changes(question, self._size, None, self._memory)
        self.pool: list[Passage] = []
        self._candidates: list[Candidate] | None = None

    @abstractmethod
    def _changes(
        self, question: Question, size: int, window: Window | None, memory: dict[Hashable, Any]
    ) -> Changes: ...

    @abstractmethod
    def _rewritten(self, changes: Changes) -> Any:
        """A copy of the child with those changes. With a size of 0 there are none to make."""

    @abstractmethod
    def _ask(self, child: Any) -> list[Passage]: ...

    @abstractmethod
    async def _aask(self, child: Any) -> list[Passage]: ...

    @abstractmethod
    def _identity(self, passage: Passage) -> Hashable:
        """Equal where two requests found the same passage."""

    @property
    def count(self) -> int | None:
        """How many results to return, once the pool is gathered. None is all."""
        return self.wanted or self.plain.own_size

    def gather(self) -> None:
        for child, filtered in self._requests():
            with self._answering(filtered):
                self._answer = self._ask(child)

    async def agather(self) -> None:
        requests = self._requests()
        # Between two requests passages are read, which would hold up the loop.
        while request := await asyncio.to_thread(next, requests, None):
            child, filtered = request
            with self._answering(filtered):
                self._answer = await self._aask(child)

    def rank(self) -> list[passages.Ranked]:
        return passages.rank(self.options, self.question, self.pool, self.count, self._candidates)

    def _requests(self) -> Iterator[tuple[Any, bool]]:
        """Each child to ask, and whether it is filtered. Its answer is then in `_answer`."""
        yield self._rewritten(self.plain), False
        self.pool = plain = self._answer or []
        if not self.question.timed:
            return
        options = self.options
        self._check_width(len(plain))
        reach = Reach(
            self.question,
            plain,
            size=self._size,
            conventions=options._conventions(),
            read=partial(passages.read, options),
            identity=self._identity,
        )
        for first, last in reach.windows() if self._may_filter(plain) else ():
            window = Window(-OPEN if first is None else first, OPEN if last is None else last)
            changes = self._changes(self.question, reach.size, window, self._memory)
            child = self._rewritten(changes)
            if not changes.filtered:
                if not changes.delegated:
                    options._warn_once(self.no_filter)
                break
            yield child, True
            if self._answer is None:
                break
            reach.add(self._answer)
        self._merge(reach.pool(), len(set(map(self._identity, plain))))

    @contextmanager
    def _answering(self, filtered: bool) -> Iterator[None]:
        """Leaves no answer where the store refuses a filter that the user did not insist on."""
        self._answer = None
        try:
            yield
        except Exception as error:
            if not filtered or self.options.time_filter or not is_refusal(error):
                raise
            self.options._warn_once(_REFUSED, one_line(f"{type(error).__name__}: {error}", 300))

    def _check_width(self, found: int) -> None:
        if self.plain.own_size is None and not self.plain.delegated and 0 < found < self.options.pool_size:
            self.options._warn_once(_NARROW, type(self.child).__name__, found, self.options.pool_size)

    def _may_filter(self, plain: list[Passage]) -> bool:
        wish = self.options.time_filter
        return wish is not False and (has_stamps([each.metadata for each in plain]) or bool(wish))

    def _merge(self, found: list[tuple[Passage, Candidate]], plain: int) -> None:
        """What only a window found was too weak for the plain request, so it goes and scores below that."""
        scores = [each.score for each, _ in found if each.score is not None and math.isfinite(each.score)]
        if 0 < plain < len(found) == len(scores) and scores[0] >= scores[plain - 1]:
            # A fusion scores each answer on a scale of its own.
            floor = scores[plain - 1]
            order = sorted(range(plain, len(found)), key=lambda at: -scores[at])
            found[plain:] = [
                (found[at][0]._replace(score=min(scores[at], floor)), found[at][1]) for at in order
            ]
        self.pool = [passage for passage, _ in found]
        self._candidates = [
            replace(candidate, padding=True) if self._identity(passage) in self.plain.padding else candidate
            for passage, candidate in found
        ]
