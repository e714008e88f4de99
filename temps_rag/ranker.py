"""`TemporalRanker`: it checks the arguments, and runs the steps."""

import os
from collections.abc import Hashable, Sequence
from math import inf
from numbers import Integral, Real
from typing import Any, Literal, Self, get_args

import numpy as np

from temps_rag.arguments import During, as_list, check_query, checked_passages, parallel, read_window
from temps_rag.clock import Now, read_clock
from temps_rag.documents.candidates import in_context
from temps_rag.intents import Question, read_question
from temps_rag.model.lazy import LazyModule
from temps_rag.model.protocol import TemporalModel
from temps_rag.model.relevance import ReaderSource, Relevance
from temps_rag.pickles import PickledAsOptions
from temps_rag.scoring.candidate import Candidate
from temps_rag.scoring.evidence import examine
from temps_rag.scoring.pool import TimelessPools, read_pool
from temps_rag.scoring.reasons import explain
from temps_rag.scoring.recency import by_half_life
from temps_rag.scoring.results import Explanation, RankedPassage, Ranking, results
from temps_rag.scoring.retriever_scores import RetrieverScores, weigh_scores
from temps_rag.scoring.scorer import DEFAULT_ALPHA, Scorer, TempsScorer
from temps_rag.scoring.versions import in_force
from temps_rag.timeline.passage import Passage
from temps_rag.times import Conventions, compile_rules
from temps_rag.warn import WarnOnce

ScorerName = Literal["combined", "temps", "calendar"]


class TemporalRanker(PickledAsOptions):
    """Reranks passages by how well their times fit a question's.

    A ranker is cheap to build and safe to share between threads. Its models are loaded on first
    use, once a process.

    Args:
        scorer: `calendar` uses the dates that the rules read, `temps` the learned module, and `combined`
            the rules, the module and a relevance reader.
        alpha: The weight of time, from 0, the retriever's order, to 1. None is the default, 0.8.
        model: A model folder, a hub name or a `TemporalModel`. None is the bundled model.
        device: A torch device, such as "cuda". None is the CPU.
        day_first: Read 03/04/2020 as 3 April where the text does not settle it. None goes by the language.
        fiscal_start: The month, 1 to 12, in which the fiscal year starts.
        reader: For `combined`, a cross-encoder's name or folder, or a function `(question, texts) -> scores`.
            None is the default reader, and False is none.
        strict: Leave out the passages whose time clashes with the question's.
        prefer_current: Where a question shows no sign of time, put what still holds first.
        language: The language's code, or several to choose from. None detects it.
        half_life: Where a question shows no sign of time, halve a passage's score for each so many days of
            its age. None is off.
    """

    def __init__(
        self,
        *,
        scorer: ScorerName = "combined",
        alpha: float | None = None,
        model: str | os.PathLike[str] | TemporalModel | None = None,
        device: str | None = None,
        day_first: bool | None = None,
        fiscal_start: int = 1,
        reader: ReaderSource = None,
        strict: bool = False,
        prefer_current: bool = False,
        language: str | Sequence[str] | None = None,
        half_life: float | None = None,
    ) -> None:
        self._keep_options(locals())
        if scorer not in get_args(ScorerName):
            raise ValueError(f"unknown scorer {scorer!r}: choose from {', '.join(get_args(ScorerName))}")
        if alpha is not None and not (isinstance(alpha, Real) and 0 <= alpha <= 1):
            raise ValueError(f"alpha must be a number from 0 to 1, not {alpha!r}")
        if half_life is not None:
            if isinstance(half_life, bool) or not (
                isinstance(half_life, Real) and 0 < float(half_life) < inf
            ):
                raise ValueError(f"half_life must be a positive number of days, not {half_life!r}")
            if prefer_current:
                raise ValueError(
                    "half_life and prefer_current both act on a question with no time: choose one"
                )
        self.half_life = None if half_life is None else float(half_life)
        self.scorer, self.strict, self.prefer_current = scorer, strict, prefer_current
        self.alpha = DEFAULT_ALPHA if alpha is None else float(alpha)
        self.conventions = Conventions(day_first=day_first, fiscal_start=fiscal_start, language=language)
        self._module, self._relevance = LazyModule(model, device), Relevance(reader, device)
        self._timeless, self._warn = TimelessPools(), WarnOnce(__name__)

    def load(self) -> Self:
        """Load the rules and the models now, ahead of traffic, and return the ranker."""
        compile_rules(self.conventions.codes)
        if self.scorer != "calendar":
            self._module.load()
        if self.scorer == "combined":
            self._relevance.load()
        return self

    def parse(self, query: str, *, now: Now = None, during: During | None = None) -> Question:
        """The question as it is understood. Needs no model. `now` and `during` are as for `rank`."""
        check_query(query)
        clock = read_clock(now)
        window = read_window(during, self.conventions, clock.zone)
        return read_question(
            query, clock, self.conventions, during=window, prefer_current=self.prefer_current
        )

    def asks_time(self, query: str, *, now: Now = None) -> bool:
        """Whether `query` shows any sign of time. Needs no model.

        If not, `rank` changes nothing, unless `during`, `versions` or `half_life` asks for it.
        """
        return self.parse(query, now=now).timed

    def rank(
        self,
        query: str | Question,
        passages: Sequence[str | Candidate],
        *,
        scores: Sequence[float | None] | None = None,
        dates: Sequence[Any] | None = None,
        now: Now = None,
        top_n: int | None = None,
        contexts: Sequence[str | None] | None = None,
        during: During | None = None,
        versions: Sequence[Hashable | None] | None = None,
    ) -> list[RankedPassage]:
        """Rank `passages`, which come best first, and return them best first.

        Args:
            query: The question as it was asked, or what `parse` made of it.
            passages: The texts that the retriever found.
            scores: The retriever's scores. They are trusted only if all are there and agree with the order.
            dates: Each passage's date, in any form that metadata holds, or None.
            now: When the question is asked; by default, at this call. Its zone is the asker's.
            top_n: How many to return; by default, all.
            contexts: Each passage's title and headings, one on each line, or None.
            during: The first and last date that are wanted, in place of the question's. Either may be None.
            versions: For each passage, what the versions of its document share, such as a title, or None.
                Passages from another version than the one in force at the asked time are left out.
        """
        question = query if isinstance(query, Question) else self.parse(query, now=now, during=during)
        if top_n is not None and not (isinstance(top_n, Integral) and top_n >= 0):
            raise ValueError(f"top_n must be a whole number, 0 or more, not {top_n!r}")
        items = as_list("passages", passages)
        texts = checked_passages([each.text if isinstance(each, Candidate) else each for each in items])
        given, days = parallel("scores", scores, texts), parallel("dates", dates, texts)
        headings = checked_passages(
            [each or "" for each in parallel("contexts", contexts, texts)], "contexts"
        )
        documents = [
            item.version_of if isinstance(item, Candidate) else name
            for item, name in zip(items, parallel("versions", versions, texts), strict=True)
        ]
        needs_dates = question.timed or bool(self.half_life) or any(name is not None for name in documents)
        candidates = [
            item
            if isinstance(item, Candidate)
            else in_context(item, day, context * needs_dates, self.conventions)
            for item, day, context in zip(items, days, headings, strict=True)
        ]
        if not candidates:
            return []
        pool = read_pool(question, candidates, self.conventions) if needs_dates else []
        kept = in_force(question, pool, documents, self._warn) if pool else range(len(candidates))
        retriever = weigh_scores([given[at] for at in kept], len(kept))
        pool, documents = pool and [pool[at] for at in kept], [documents[at] for at in kept]
        ranking, explanations = self._order(question, pool, retriever, documents)
        padding = np.array([candidates[at].padding and not question.only_time for at in kept])
        ranked = results(kept, retriever, ranking, explanations, padding)
        return [each for each in ranked if not (self.strict and each.fit == "clash")][:top_n]

    def _order(
        self,
        question: Question,
        pool: Sequence[Passage],
        retriever: RetrieverScores,
        documents: Sequence[object],
    ) -> tuple[Ranking | None, list[Explanation]]:
        """The new order, or None where it stays, and why."""
        if not question.timed:
            if self.half_life:
                return by_half_life(question, pool, retriever, self.half_life)
            return None, [Explanation(question.said)] * len(retriever.semantic)
        self._timeless.note(pool)
        evidence = examine(question, pool, retriever, self.conventions, documents)
        if isinstance(evidence, str):
            return None, [Explanation(f"{question.said}; {evidence}, so the order stays")] * len(pool)
        ranking, evidence = self._scorer().rank(evidence)
        return ranking, explain(evidence)

    def _scorer(self) -> Scorer:
        if self.scorer == "calendar":
            return Scorer(self.alpha, self.conventions.codes)
        kind = Scorer if self.scorer == "combined" else TempsScorer
        return kind(self.alpha, self.conventions.codes, self._module, self._relevance)
