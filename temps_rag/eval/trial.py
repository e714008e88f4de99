"""A user's retriever on one labelled question: alone, behind a date filter, and with our ranking."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from temps_rag.adapters import passages
from temps_rag.adapters.options import PoolOptions
from temps_rag.adapters.passages import Retrieved
from temps_rag.adapters.plan import Plan
from temps_rag.documents.stamping import own_days
from temps_rag.eval.metrics import reciprocal_rank
from temps_rag.eval.pools import LabelledPool
from temps_rag.eval.questions import LabelledQuestion, names_of
from temps_rag.intents import Question
from temps_rag.ranker import RankedPassage
from temps_rag.reach.windows import overlaps
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Interval, read_date
from temps_rag.times.metadata import Metadata

INDEX_REFUSED = (
    "A TemporalIndexRetriever always searches by time, so there is nothing to compare it with. "
    "Evaluate a retriever over a plain vector store with the same chunks."
)
_TIME_ONLY = {"version_key": None, "half_life": None, "prefer_current": False}


class UserRetriever(ABC):
    """What a framework tells of the retriever under test."""

    options: PoolOptions
    """Those of our wrapper around it."""
    count: int | None
    """How many results to judge. None is as many as the retriever returns."""

    @abstractmethod
    def plan(self, options: PoolOptions, question: Question, count: int) -> Plan[Any]: ...

    @abstractmethod
    def ids(self, item: Any) -> Iterable[object]:
        """Those of a document or a node."""

    @abstractmethod
    def corpus(self) -> Sequence[Retrieved] | None:
        """Every passage, where they are all in this process."""

    def names(self, passage: Retrieved) -> set[str]:
        return set(names_of(self.ids(passage.item), passage.metadata))


class Ranked(NamedTuple):
    pool: LabelledPool
    results: list[RankedPassage]
    """The whole pool, less what was left out."""
    score: float
    """The reciprocal rank, among as many results as are judged."""


class Trial:
    """The store is asked once for each pool, however many options are tried on it."""

    def __init__(self, retriever: UserRetriever, asked: LabelledQuestion) -> None:
        self.retriever, self.asked = retriever, asked
        self.seen: set[str] = set()
        """The labels that named some retrieved passage."""
        self.was_found = False
        """Whether any pool held an answer."""
        self._pools: dict[Hashable, tuple[LabelledPool, list[Retrieved]]] = {}
        self._plain = retriever.options.model_copy(update=_TIME_ONLY)
        self.question = self._plain._read(asked.query, asked.now)
        # With no intent, a plan makes the user's own request and no other.
        plan = retriever.plan(self._plain, replace(self.question, intent=None), retriever.count or 1)
        plan.gather()
        self.depth = retriever.count or plan.plain.own_size or len(plan.pool)
        self.example_names = retriever.names(plan.pool[0]) if plan.pool else set()
        self.alone = reciprocal_rank(range(self.depth), self._gold(plan.pool))

    def filtered(self) -> float:
        """The reciprocal rank in the retriever's order, among what is dated in the question's windows."""
        if not self.question.windows:
            return self.alone
        pool, found = self._pool(self._plain, self.question)
        kept = [at for at, each in enumerate(found) if self._passes(pool.candidates[at], each.metadata)]
        return reciprocal_rank(kept[: self.depth], pool.gold)

    def ranked(self, options: PoolOptions) -> Ranked:
        question = options._read(self.asked.query, self.asked.now)
        pool, _ = self._pool(options, question)
        results = options._ranker().rank(question, pool.candidates, scores=pool.scores)
        return Ranked(
            pool, results, reciprocal_rank([each.index for each in results[: self.depth]], pool.gold)
        )

    def _pool(self, options: PoolOptions, question: Question) -> tuple[LabelledPool, list[Retrieved]]:
        key = options.version_key, options._reorders(question), question.searches
        if key not in self._pools:
            plan = self.retriever.plan(options, question, self.retriever.count or 1)
            plan.gather()
            candidates, scores = passages.read(options, plan.pool), [each.score for each in plan.pool]
            pool = LabelledPool(question.text, self.asked.now, candidates, scores, self._gold(plan.pool))
            self._pools[key] = pool, plan.pool
        return self._pools[key]

    def _gold(self, found: Sequence[Retrieved]) -> list[int]:
        names = list(map(self.retriever.names, found))
        gold = [at for at, each in enumerate(found) if self.asked.is_answered_by(names[at], each.text)]
        self.seen.update(*(each.intersection(self.asked.relevant) for each in names))
        self.was_found |= bool(gold)
        return gold

    def _passes(self, candidate: Candidate, metadata: Metadata) -> bool:
        """By its headings' dates, or else its document's, or else the times that its stamp found in it."""
        date = read_date(candidate.date, self._plain._conventions(), self.question.clock.zone)
        own = candidate.sections or [each for each in (date, candidate.reported) if each]
        return any(
            overlaps([days], Interval(*(None if end is None else int(end.astype(int)) for end in window)))
            for days in own or filter(None, [own_days(metadata)])
            for window in self.question.windows
        )
