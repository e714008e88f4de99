"""A framework's documents or nodes, on their way through the ranker."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from temps_rag.adapters.dated_text import with_dates
from temps_rag.adapters.options import AskingOptions, RankingOptions
from temps_rag.documents import as_candidates
from temps_rag.intents import Question
from temps_rag.ranker import RankedPassage
from temps_rag.scoring.candidate import Candidate
from temps_rag.times.metadata import Metadata


class Retrieved(NamedTuple):
    """What ranking needs of a document or a node."""

    item: Any
    text: str
    metadata: Metadata
    score: float | None
    padding: bool = False
    """Whether it only fills a keyword search's count, and is no hit."""


class Ranked(NamedTuple):
    """One result."""

    item: Any
    text: str
    """What the LLM is to read."""
    result: RankedPassage


def merged(pool: list[Retrieved], added: list[Retrieved]) -> list[Retrieved]:
    """What a further request added was too weak for the plain one, so it goes below that, in its own order.

    But another copy of a text in the pool goes beside it, since a fusion keeps only one, of any date.
    """
    places = {each.text: at for at, each in enumerate(pool)}
    rows = [*enumerate(pool), *((places.get(each.text, len(pool)), each) for each in added)]
    rows.sort(key=lambda row: row[0])
    scores = [each.score for _, each in rows if each.score is not None and math.isfinite(each.score)]
    own = [each.score or 0 for each in pool]
    if len(scores) < len(rows) or own != sorted(own, reverse=True):
        return [each for _, each in rows]
    # The added scores cannot be compared with the pool's: the query differs, and so does a fusion's scale.
    scores = [own[at] if at < len(pool) else score for (at, _), score in zip(rows, scores, strict=True)]
    return [
        each._replace(score=score) for (_, each), score in zip(rows, accumulate(scores, min), strict=True)
    ]


def read(options: AskingOptions, passages: Sequence[Retrieved]) -> list[Candidate]:
    texts, metadatas = [each.text for each in passages], [each.metadata for each in passages]
    found = as_candidates(texts, metadatas, options.date_key, options._conventions(), options._warn_once)
    found = [
        replace(each, padding=True) if passage.padding else each
        for passage, each in zip(passages, found, strict=True)
    ]
    return versions.mark(found, metadatas) if (versions := options._versions()) else found


def rank(
    options: RankingOptions, question: Question, passages: Sequence[Retrieved], top_n: int | None
) -> list[Ranked]:
    """The best of `passages`, best first."""
    needs_dates = options._reorders(question) or options.show_dates
    candidates = read(options, passages) if needs_dates else [Candidate(each.text) for each in passages]
    ranker = options._ranker()
    results = ranker.rank(question, candidates, scores=[each.score for each in passages], top_n=top_n)
    return [
        Ranked(passages[result.index].item, shown(options, candidates[result.index]), result)
        for result in results
    ]


def shown(options: AskingOptions, candidate: Candidate) -> str:
    return with_dates(candidate, options._conventions()) if options.show_dates else candidate.text
