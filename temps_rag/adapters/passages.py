"""A framework's documents or nodes, on their way through the ranker."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from temps_rag.adapters.dated_text import with_dates
from temps_rag.adapters.options import AskingOptions, Metadata, RankingOptions
from temps_rag.documents import as_candidates
from temps_rag.intents import Question
from temps_rag.ranker import RankedPassage
from temps_rag.scoring.candidate import Candidate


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


def read(options: AskingOptions, passages: Sequence[Retrieved]) -> list[Candidate]:
    texts, metadatas = [each.text for each in passages], [each.metadata for each in passages]
    found = as_candidates(texts, metadatas, options.date_key, options._conventions(), options._warned.dates)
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
