"""`TemporalRanker` and its result type."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, Self, get_args

import numpy as np

from temps_rag.arguments import Window, check_query, checked_passages, parallel, read_window
from temps_rag.arrays import Bools
from temps_rag.clock import Clock, Now, read_clock
from temps_rag.documents.candidates import in_context
from temps_rag.intents import Intent, Question, read_question
from temps_rag.intents.fiscal import ByFiscalYear
from temps_rag.model.lazy import LazyModule
from temps_rag.model.protocol import TemporalModel
from temps_rag.model.relevance import ReaderSource, Relevance
from temps_rag.scoring.candidate import Candidate
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.formula import DEFAULT_ALPHA
from temps_rag.scoring.pool import TimelessPools, conventions_of, read_pool
from temps_rag.scoring.reasons import Account, Fit, accounts
from temps_rag.scoring.rereading import reread_pool, reread_question
from temps_rag.scoring.scorer import Scorer
from temps_rag.scoring.standing import Standing, Verdict, rescale, weigh_scores
from temps_rag.scoring.suspects import find_suspects
from temps_rag.scoring.temps import judge_by_module
from temps_rag.text.language import detect_language
from temps_rag.text.stop_words import stop_words
from temps_rag.timeline.table import Timeline
from temps_rag.times import Conventions, Interval, Mention, compile_rules, scan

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


class TemporalRanker:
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

    def asks_time(self, query: str, *, now: Now = None) -> bool:
        """Whether `query` shows any sign of time. If not, `rank` changes nothing. Needs no model."""
        check_query(query)
        clock, language = read_clock(now), detect_language(query, self.conventions.codes)
        mentions = scan(query, clock.today, self.conventions, question=True, language=language)
        if read_question(
            query, mentions, clock, self.conventions, language, prefer_current=self.prefer_current
        ).timed:
            return True
        return self._trusts_module(language) and bool(find_suspects(query, mentions))

    def rank(
        self,
        query: str,
        passages: Sequence[str],
        *,
        scores: Sequence[float | None] | None = None,
        dates: Sequence[Any] | None = None,
        now: Now = None,
        top_n: int | None = None,
        contexts: Sequence[str | None] | None = None,
        during: Window | None = None,
    ) -> list[RankedPassage]:
        """Rank `passages`, which come best first, and return them best first.

        Args:
            query: The question, as it was asked.
            passages: The texts that the retriever found.
            scores: The retriever's scores. They are trusted only if all are there and agree with the order.
            dates: Each passage's date, in any form that metadata holds, or None.
            now: When the question is asked; by default, at this call. Its zone is the asker's.
            top_n: How many to return; by default, all.
            contexts: Each passage's title and headings, one on each line, or None.
            during: The first and last date that are wanted, in place of the question's. Either may be None.
        """
        check_query(query)
        texts = checked_passages(passages)
        nothing = [None] * len(texts)
        days = parallel("dates", dates, texts) or nothing
        headings = parallel("contexts", contexts, texts) or nothing
        headings = checked_passages([each or "" for each in headings], "contexts")
        question = self._beside(self._read(query, now=now, during=during), texts)
        candidates = [
            in_context(text, date, context * question.timed, self.conventions)
            for text, date, context in zip(texts, days, headings, strict=True)
        ]
        return self._rank(question, candidates, scores=scores, top_n=top_n)

    def _read(self, query: str, *, now: Now = None, during: Window | None = None) -> Question:
        check_query(query)
        clock = read_clock(now)
        window = read_window(during, self.conventions, clock.zone)
        language = detect_language(query, self.conventions.codes)
        return self._understand(query, clock, self.conventions, window, language)

    def _beside(self, question: Question, texts: Sequence[str]) -> Question:
        """Keywords that show no language, such as "facture gaz mars", are in that of the best passage."""
        if question.language != "en" or not (
            texts and stop_words("en").isdisjoint(question.text.lower().split())
        ):
            return question
        codes = self.conventions.codes
        language = detect_language(question.text, codes, detect_language(texts[0], codes))
        if language == "en":
            return question
        return self._understand(question.text, question.clock, self.conventions, question.during, language)

    def _understand(
        self, query: str, clock: Clock, conventions: Conventions, window: Interval | None, language: str
    ) -> Question:
        mentions: Sequence[Mention] = scan(query, clock.today, conventions, question=True, language=language)
        if self._trusts_module(language):
            mentions = reread_question(query, clock.today, mentions, self._module)
        return read_question(
            query, mentions, clock, conventions, language, during=window, prefer_current=self.prefer_current
        )

    def _trusts_module(self, language: str) -> bool:
        return self.scorer != "calendar" and language == "en"

    def _rank(
        self,
        question: Question,
        candidates: Sequence[Candidate],
        *,
        scores: Sequence[float | None] | None = None,
        top_n: int | None = None,
    ) -> list[RankedPassage]:
        texts = checked_passages([candidate.text for candidate in candidates])
        given = parallel("scores", scores, texts)
        if top_n is not None and not (isinstance(top_n, Integral) and top_n >= 0):
            raise ValueError(f"top_n must be a whole number, 0 or more, not {top_n!r}")
        if not texts:
            return []
        standing, verdict = weigh_scores(given, len(texts)), None
        question = self._beside(question, texts)
        evidence = self._examine(question, candidates, standing)
        if isinstance(evidence, str):
            told = [Account(evidence)] * len(texts)
        else:
            told, verdict = accounts(evidence), self._judge(evidence)
        padding = np.array([candidate.padding and not question.only_time for candidate in candidates])
        results = _results(standing, verdict, told, padding)
        return [result for result in results if not (self.strict and result.fit == "clash")][:top_n]

    def _examine(
        self, question: Question, candidates: Sequence[Candidate], standing: Standing
    ) -> Evidence | str:
        """The evidence, or the reason why the order stays."""
        if question.intent is None:
            return question.said
        passages = read_pool(question, candidates, self.conventions)
        if self._trusts_module(question.language):
            passages = reread_pool(passages, self.conventions, self._module)
        self._timeless.note(passages)
        intent = self._by_fiscal_year(question, question.intent, {each.fiscal_start for each in candidates})
        evidence = self._scorer(question).examine(question, intent, standing, Timeline(passages))
        return f"{question.said}; {evidence}, so the order stays" if isinstance(evidence, str) else evidence

    def _by_fiscal_year(self, question: Question, intent: Intent, starts: set[int | None]) -> Intent:
        """A fiscal question means other days for each fiscal year that the documents have."""
        if not question.fiscal or starts <= {None, self.conventions.fiscal_start}:
            return intent
        readings = {}
        for month in sorted(starts, key=lambda month: month or 0):
            conventions = conventions_of(self.conventions, month, False)
            again = self._understand(question.text, question.clock, conventions, None, question.language)
            readings[month] = again.intent or intent
        return ByFiscalYear(said=intent.said, certainty=intent.certainty, readings=readings)

    def _scorer(self, question: Question) -> Scorer:
        """The English models are not trusted on other languages. A reader that the user names is."""
        if self.scorer != "combined":
            return Scorer()
        is_english = question.language == "en"
        return Scorer(
            self._module if is_english else None,
            self._relevance if is_english or self._reads_any_language else None,
        )

    def _judge(self, evidence: Evidence) -> Verdict | None:
        if self.scorer == "temps" and self._trusts_module(evidence.question.language):
            return judge_by_module(evidence, self.alpha, self._module)
        return self._scorer(evidence.question).judge(evidence, self.alpha, self.conventions.codes)


def _results(
    standing: Standing, verdict: Verdict | None, told: Sequence[Account], padding: Bools
) -> list[RankedPassage]:
    """Every passage, best first. Padding never outranks a real hit."""
    semantic = standing.semantic.tolist()
    if verdict is None:
        rows = zip(standing.incoming, semantic, told, strict=True)
        return [
            RankedPassage(i, score, own, None, account.reason, False, *account[1:])
            for i, (score, own, account) in enumerate(rows)
        ]
    order = verdict.order[np.argsort(padding[verdict.order], kind="stable")].tolist()
    scores = rescale(np.sort(verdict.scores)[::-1], standing.scale).tolist()
    temporal = verdict.temporal.tolist()
    return [
        RankedPassage(i, score, semantic[i], temporal[i], told[i].reason, i in verdict.read, *told[i][1:])
        for i, score in zip(order, scores, strict=True)
    ]
