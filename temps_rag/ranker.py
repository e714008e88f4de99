"""`TemporalRanker` and its result type."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, Self, get_args

import numpy as np

from temps_rag.arguments import During, as_list, check_query, checked_passages, parallel, read_window
from temps_rag.arrays import Bools
from temps_rag.clock import Now, read_clock
from temps_rag.documents.candidates import in_context
from temps_rag.intents import Question, for_fiscal_years, read_question
from temps_rag.model.lazy import LazyModule
from temps_rag.model.protocol import TemporalModel
from temps_rag.model.relevance import ReaderSource, Relevance
from temps_rag.pickles import PickledAsOptions
from temps_rag.scoring.candidate import Candidate
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.formula import DEFAULT_ALPHA
from temps_rag.scoring.pool import TimelessPools, read_pool
from temps_rag.scoring.reasons import Account, Fit, accounts
from temps_rag.scoring.retriever_scores import Ranking, RetrieverScores, rescale, weigh_scores
from temps_rag.scoring.scorer import Scorer
from temps_rag.scoring.temps import judge_by_module
from temps_rag.timeline.table import Timeline
from temps_rag.times import Conventions, compile_rules

ScorerName = Literal["combined", "temps", "calendar"]


@dataclass(frozen=True, slots=True)
class RankedPassage:
    """One passage's place in a ranking. Higher is better in every number."""

    index: int
    """Its position in the `passages` that were given."""
    score: float
    """The fused score, on the range of the scores that came in, or from 0 to 1 if only an order did."""
    semantic: float
    """The retriever's part, from 0 to 1."""
    temporal: float | None
    """Time's part, from 0 to 1. None where time played no part, and order and scores stayed."""
    reason: str
    """The kind of question that was understood, and what the passage's time has to do with it."""
    used_module: bool
    """Whether the TEMPS module read this passage."""
    fit: Fit | None = None
    """`match` if it overlaps the asked time or was in force then, `near` if it is within one length of that
    period, `clash` for any other time, or `undated`. None where no time was surely asked."""
    first_day: np.datetime64 | None = None
    """The first day of the time that `fit` speaks of; None at an open end, or if there is no such time."""
    last_day: np.datetime64 | None = None
    """Its last day, likewise."""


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
    ) -> None:
        self._keep_options(locals())
        if scorer not in get_args(ScorerName):
            raise ValueError(f"unknown scorer {scorer!r}: choose from {', '.join(get_args(ScorerName))}")
        if alpha is not None and not (isinstance(alpha, Real) and 0 <= alpha <= 1):
            raise ValueError(f"alpha must be a number from 0 to 1, not {alpha!r}")
        self.scorer, self.strict, self.prefer_current = scorer, strict, prefer_current
        self.alpha = DEFAULT_ALPHA if alpha is None else float(alpha)
        self.conventions = Conventions(day_first=day_first, fiscal_start=fiscal_start, language=language)
        self._module, self._relevance = LazyModule(model, device), Relevance(reader, device)
        self._reads_any_language = reader is not None
        self._timeless = TimelessPools()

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
        """Whether `query` shows any sign of time. If not, `rank` changes nothing. Needs no model."""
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
        """
        question = query if isinstance(query, Question) else self.parse(query, now=now, during=during)
        items = as_list("passages", passages)
        texts = checked_passages([each.text if isinstance(each, Candidate) else each for each in items])
        nothing = [None] * len(texts)
        days = parallel("dates", dates, texts) or nothing
        headings = parallel("contexts", contexts, texts) or nothing
        headings = checked_passages([each or "" for each in headings], "contexts")
        candidates = [
            item
            if isinstance(item, Candidate)
            else in_context(item, date, context * question.timed, self.conventions)
            for item, date, context in zip(items, days, headings, strict=True)
        ]
        given = parallel("scores", scores, texts)
        if top_n is not None and not (isinstance(top_n, Integral) and top_n >= 0):
            raise ValueError(f"top_n must be a whole number, 0 or more, not {top_n!r}")
        if not texts:
            return []
        retriever, ranking = weigh_scores(given, len(texts)), None
        evidence = self._examine(question, candidates, retriever)
        if isinstance(evidence, str):
            told = [Account(evidence)] * len(texts)
        else:
            told, ranking = accounts(evidence), self._judge(evidence)
        padding = np.array([candidate.padding and not question.only_time for candidate in candidates])
        results = _results(retriever, ranking, told, padding)
        return [result for result in results if not (self.strict and result.fit == "clash")][:top_n]

    def _examine(
        self, question: Question, candidates: Sequence[Candidate], retriever: RetrieverScores
    ) -> Evidence | str:
        """The evidence, or the reason why the order stays."""
        if question.intent is None:
            return question.said
        passages = read_pool(question, candidates, self.conventions)
        self._timeless.note(passages)
        intent = for_fiscal_years(question, self.conventions, {each.fiscal_start for each in candidates})
        evidence = self._scorer(question).examine(question, intent, retriever, Timeline(passages))
        return f"{question.said}; {evidence}, so the order stays" if isinstance(evidence, str) else evidence

    def _trusts_module(self, language: str) -> bool:
        return self.scorer != "calendar" and language == "en"

    def _scorer(self, question: Question) -> Scorer:
        """The English models are not trusted on other languages. A reader that the user names is."""
        if self.scorer != "combined":
            return Scorer()
        is_english = question.language == "en"
        return Scorer(
            self._module if is_english else None,
            self._relevance if is_english or self._reads_any_language else None,
        )

    def _judge(self, evidence: Evidence) -> Ranking | None:
        if self.scorer == "temps" and self._trusts_module(evidence.question.language):
            return judge_by_module(evidence, self.alpha, self._module)
        return self._scorer(evidence.question).judge(evidence, self.alpha, self.conventions.codes)


def _results(
    retriever: RetrieverScores, ranking: Ranking | None, told: Sequence[Account], padding: Bools
) -> list[RankedPassage]:
    """Every passage, best first. Padding never outranks a real hit."""
    semantic = retriever.semantic.tolist()
    if ranking is None:
        rows = zip(retriever.incoming, semantic, told, strict=True)
        return [
            RankedPassage(i, score, own, None, account.reason, False, *account[1:])
            for i, (score, own, account) in enumerate(rows)
        ]
    order = ranking.order[np.argsort(padding[ranking.order], kind="stable")].tolist()
    scores = rescale(np.sort(ranking.scores)[::-1], retriever.scale).tolist()
    temporal = ranking.temporal.tolist()
    return [
        RankedPassage(i, score, semantic[i], temporal[i], told[i].reason, i in ranking.read, *told[i][1:])
        for i, score in zip(order, scores, strict=True)
    ]
