"""The record that every evaluation works on: what a retriever found for a question, and what is right."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from temps_rag.clock import Now
from temps_rag.ranker import RankedPassage, TemporalRanker
from temps_rag.scoring.candidate import Candidate


@dataclass(frozen=True)
class LabelledPool:
    """One `rank` call and its right answers."""

    query: str
    now: Now
    candidates: Sequence[Candidate]
    """Best first."""
    scores: Sequence[float | None] | None
    gold: Sequence[int]
    """Positions of the answers; empty where the retriever missed them all."""
    _: KW_ONLY
    ids: Sequence[str] = ()
    """Each candidate's id, where the corpus has them."""
    tags: Mapping[str, Any] = field(default_factory=dict)
    """What a report breaks its figures down by, such as the kind of question."""

    @property
    def texts(self) -> list[str]:
        return [candidate.text for candidate in self.candidates]

    def rank(self, ranker: TemporalRanker) -> list[RankedPassage]:
        return ranker.rank(self.query, self.candidates, scores=self.scores, now=self.now)
