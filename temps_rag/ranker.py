"""`TemporalRanker` and its result type."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, Self, get_args

import numpy as np

from temps_rag.clock import Now, read_clock
from temps_rag.intents import Question, Search
from temps_rag.model.protocol import TemporalModel
from temps_rag.model.reader import LazyReader
from temps_rag.scoring.calendar import CalendarScorer
from temps_rag.scoring.candidate import Candidate
from temps_rag.scoring.combined import CombinedScorer
from temps_rag.scoring.fusion import DEFAULT_ALPHA, Standing, fuse, lift, rescale, weigh_scores
from temps_rag.scoring.pool import Scorer, read_pool
from temps_rag.scoring.question import understand
from temps_rag.scoring.reasons import NO_TIME
from temps_rag.scoring.rereading import reread_question
from temps_rag.scoring.suspects import find_suspects
from temps_rag.scoring.temps import TempsScorer
from temps_rag.scoring.words import fold
from temps_rag.text.words import terms
from temps_rag.times import Conventions, Interval, Mention, scan

ScorerName = Literal["combined", "temps", "calendar"]
_WITH_MODULE: dict[str, Callable[[LazyReader], Scorer]] = {"combined": CombinedScorer, "temps": TempsScorer}

MAX_QUESTION_CHARACTERS = 10_000
MAX_PASSAGE_CHARACTERS = 1_000_000
MAX_POOL_PASSAGES = 10_000
MAX_POOL_CHARACTERS = 20_000_000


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
    used_module: bool
    """Whether the TEMPS module read this passage."""
    fit: Literal["match", "near", "clash", "undated"] | None = None
    first_day: np.datetime64 | None = None
    last_day: np.datetime64 | None = None


class TemporalRanker:
    """Reranks passages by how well their times fit a question's.

    A ranker is cheap to build and safe to share between threads. Its model is loaded on first
    use, once a process.

    Args:
        scorer: `calendar` uses the dates that the rules read, `temps` the learned module, `combined` both.
        alpha: Time's share of the fused score, from 0 to 1. None is the default, 0.8.
        model: A model folder, a hub name or a `TemporalModel`. None is the bundled model.
        device: A torch device. None is CUDA where there is one.
        day_first: Read 03/04/2020 as 3 April where the text does not settle it.
        fiscal_start: The month, 1 to 12, in which the fiscal year starts.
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
        reader: Any = None,
        strict: bool = False,
        prefer_current: bool = False,
        language: str | Sequence[str] | None = None,
    ) -> None:
        if scorer not in get_args(ScorerName):
            raise ValueError(f"unknown scorer {scorer!r}: choose from {', '.join(get_args(ScorerName))}")
        if alpha is not None and not (isinstance(alpha, Real) and 0 <= alpha <= 1):
            raise ValueError(f"alpha must be a number from 0 to 1, not {alpha!r}")
        self.scorer = scorer
        self.strict = strict
        self.alpha = DEFAULT_ALPHA if alpha is None else float(alpha)
        self.conventions = Conventions(day_first=bool(day_first), fiscal_start=fiscal_start)
        self._reader = LazyReader(model, device)
        self._scorer: Scorer = (
            CalendarScorer() if scorer == "calendar" else _WITH_MODULE[scorer](self._reader)
        )

    def load(self) -> Self:
        """Load the model now, ahead of traffic, and return the ranker."""
        if self.scorer != "calendar":
            self._reader.load()
        return self

    def asks_time(self, query: str, *, now: Now = None) -> bool:
        """Whether `query` shows any sign of time. If not, `rank` changes nothing. Needs no model."""
        _check_query(query)
        today = read_clock(now).today
        mentions = scan(query, today, self.conventions, question=True)
        if understand(query, today, mentions):
            return True
        return self.scorer != "calendar" and bool(find_suspects(fold(query), mentions))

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
        during: tuple[Any, Any] | None = None,
    ) -> list[RankedPassage]:
        """Rank `passages`, which come best first, and return them best first.

        Args:
            query: The question, as it was asked.
            passages: The texts that the retriever found.
            scores: The retriever's scores. They are trusted only if all are there and agree with the order.
            dates: Each passage's date, in any form that metadata holds, or None.
            now: When the question is asked; by default, at this call. Its zone is the asker's.
            top_n: How many to return; by default, all.
        """
        question = self._read(query, now=now, during=during)
        texts = _checked_passages(passages)
        days = _parallel("dates", dates, texts) or [None] * len(texts)
        return self._rank(question, list(map(Candidate, texts, days)), scores=scores, top_n=top_n)

    def _read(self, query: str, *, now: Now = None, during: tuple[Any, Any] | None = None) -> Question:
        _check_query(query)
        clock = read_clock(now)
        mentions: Sequence[Mention] = scan(query, clock.today, self.conventions, question=True)
        if self.scorer != "calendar":
            mentions = reread_question(query, clock.today, mentions, self._reader)
        read = understand(query, clock.today, mentions)
        topic = read.topic if read else query
        only_time = bool(read and read.mentions and not terms(topic))
        searches: tuple[Search, ...] = ()
        if read:
            end = read.cue.kind if read.cue and read.cue.kind in ("latest", "earliest") else None
            periods = read.periods or [Interval(None, clock.today)] * bool(end)
            searches = tuple(Search(days, end, only_time) for days in periods)  # type: ignore[arg-type]
        return Question(
            text=query,
            topic=topic,
            today=clock.today,
            zone=clock.zone,
            timed=bool(read),
            only_time=only_time,
            searches=searches,
            intent=read,
        )

    def _rank(
        self,
        asked: Question,
        candidates: Sequence[Candidate],
        *,
        scores: Sequence[float | None] | None = None,
        top_n: int | None = None,
    ) -> list[RankedPassage]:
        texts = _checked_passages([each.text for each in candidates])
        given_scores = _parallel("scores", scores, texts)
        given_dates = [each.sections[0] if each.sections else each.date for each in candidates]
        if top_n is not None and not (isinstance(top_n, Integral) and top_n >= 0):
            raise ValueError(f"top_n must be a whole number, 0 or more, not {top_n!r}")
        if not texts:
            return []
        standing, question = weigh_scores(given_scores, len(texts)), asked.intent
        if question is None:
            return _as_they_came(standing, [NO_TIME] * len(texts), frozenset())[:top_n]
        pool = read_pool(question, texts, given_dates, standing, self.conventions, asked.zone)
        verdict = self._scorer.score(question, pool, self.alpha)
        if verdict.temporal is None:
            return _as_they_came(standing, verdict.reasons, verdict.looked_at)[:top_n]
        fused = lift(fuse(standing.semantic, verdict.temporal, self.alpha), verdict.leaders)
        final, semantic, temporal = (
            values.tolist()
            for values in (rescale(fused, standing.scale), standing.semantic, verdict.temporal)
        )
        return [
            RankedPassage(i, final[i], semantic[i], temporal[i], verdict.reasons[i], i in verdict.looked_at)
            for i in np.argsort(-fused, kind="stable")[:top_n].tolist()
        ]


def _as_they_came(
    standing: Standing, reasons: Sequence[str], looked_at: frozenset[int]
) -> list[RankedPassage]:
    rows = zip(standing.incoming, standing.semantic.tolist(), reasons, strict=True)
    return [
        RankedPassage(i, score, semantic, None, reason, i in looked_at)
        for i, (score, semantic, reason) in enumerate(rows)
    ]


def _check_query(query: str) -> None:
    if not isinstance(query, str):
        raise TypeError(f"query must be a string, not {type(query).__name__}")
    _check_limit("the question", len(query), MAX_QUESTION_CHARACTERS, "characters")


def _checked_passages(passages: Sequence[str]) -> list[str]:
    texts = _as_list("passages", passages)
    _check_limit("the pool", len(texts), MAX_POOL_PASSAGES, "passages")
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"passages[{position}] must be a string, not {type(text).__name__}")
        if len(text) > MAX_PASSAGE_CHARACTERS:
            _check_limit(f"passages[{position}]", len(text), MAX_PASSAGE_CHARACTERS, "characters")
    _check_limit("the pool", sum(map(len, texts)), MAX_POOL_CHARACTERS, "characters")
    return texts


def _check_limit(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(f"{what} has {size:,} {unit}, over the limit of {limit:,}")


def _parallel(name: str, values: Sequence[Any] | None, texts: list[str]) -> list[Any] | None:
    if values is None:
        return None
    items = _as_list(name, values)
    if len(items) != len(texts):
        raise ValueError(f"{name} has length {len(items)}, but there are {len(texts)} passages")
    return items


def _as_list(name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list, with an item a passage, not {type(values).__name__}")
    return list(values)
