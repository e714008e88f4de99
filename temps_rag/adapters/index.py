"""The options of the retrievers that search a `TemporalIndex`."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, PositiveInt, model_validator

from temps_rag.adapters.options import AskingOptions
from temps_rag.adapters.passages import shown
from temps_rag.documents import as_candidates
from temps_rag.intents import Question
from temps_rag.ranker import TemporalRanker
from temps_rag.times.metadata import Metadata

if TYPE_CHECKING:
    from temps_rag.index import Hit

Where = Callable[[Metadata], bool] | None

POOL_SIZE = 30


def _checked_index(index: object) -> object:
    from temps_rag.index import TemporalIndex  # here, so that the other components need no FAISS

    if not isinstance(index, TemporalIndex):
        raise ValueError(f"index must be a TemporalIndex, not {type(index).__name__}")
    return index


class IndexOptions(AskingOptions):
    index: Annotated[Any, AfterValidator(_checked_index)]
    """The `TemporalIndex`. Its ranker says how passages are read and scored."""
    pool_size: PositiveInt = POOL_SIZE
    """How many candidates a search takes by similarity, and again by time."""
    where: Where = None
    """A test on a passage's metadata, such as its tenant, that every result passes."""
    strict: bool = False
    """Whether to leave out what clashes with the asked time, even if the index's ranker does not."""
    prefer_current: bool = False
    """Whether a question with no time asks for what still holds, even if not for the index's ranker."""

    @model_validator(mode="after")
    def _check_half_life(self) -> Self:
        ranker = self._ranker()
        TemporalRanker(prefer_current=ranker.prefer_current, half_life=ranker.half_life)
        return self

    def _ranker(self) -> TemporalRanker:
        """The index's, with our own options on top."""
        ranker = copy.copy(self.index.ranker)
        ranker.prefer_current = self.prefer_current or ranker.prefer_current
        ranker.half_life = ranker.half_life if self.half_life is None else self.half_life
        return ranker

    def _search(self, question: Question, vector: Any, top_n: int, where: Where = None) -> "list[Hit]":
        tests = [test for test in (self.where, where) if test]
        passes = (lambda metadata: all(test(metadata) for test in tests)) if tests else None
        size = max(self.pool_size, top_n)
        strict = self.strict and question.timed
        hits = self.index._search(
            question,
            vector,
            top_n=size if strict else top_n,
            pool_size=size,
            where=passes,
            ranker=self._ranker(),
            versions=self._versions(),
        )
        return [hit for hit in hits if not (strict and hit.fit == "clash")][:top_n]

    def _shown(self, hit: "Hit") -> str:
        if not self.show_dates:
            return hit.text
        [candidate] = as_candidates(
            [hit.text], [hit.metadata], lambda _: _date(hit), self._conventions(), self._warn_once
        )
        return shown(self, candidate)


def _date(hit: "Hit") -> Any:
    return (hit.date["start"], hit.date["end"]) if isinstance(hit.date, dict) else hit.date
