"""What `rank` returns, and how a scorer's opinion becomes that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from temps_rag.arrays import Bools, Floats, Ints
from temps_rag.scoring.retriever_scores import RetrieverScores
from temps_rag.scoring.rules import behind

Fit = Literal["match", "near", "clash", "undated"]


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
    contributions: dict[str, float] = field(default_factory=dict, hash=False)
    """What each feature and rule added, by name. Passages are ordered by the sum, which `score` puts on the
    retriever's range. Empty where time played no part."""


class Explanation(NamedTuple):
    """What one passage's time has to do with the question, as `RankedPassage` has it."""

    reason: str
    fit: Fit | None = None
    first_day: np.datetime64 | None = None
    last_day: np.datetime64 | None = None


class Ranking(NamedTuple):
    """A scorer's opinion of a pool."""

    order: Ints
    contributions: Mapping[str, Floats]
    """What each feature adds to each passage's score. The scores are handed out along `order`."""
    temporal: Floats
    """Time's part, from 0 to 1."""
    used_module: frozenset[int] = frozenset()
    """The passages that the module read."""


def results(
    positions: Sequence[int],
    retriever: RetrieverScores,
    ranking: Ranking | None,
    explanations: Sequence[Explanation],
    padding: Bools,
) -> list[RankedPassage]:
    """The pool, best first. `positions` are its passages' indexes. Padding never outranks a real hit."""
    semantic = retriever.semantic.tolist()
    if ranking is None:
        return [
            RankedPassage(index, score, own, None, explanation.reason, False, *explanation[1:])
            for index, score, own, explanation in zip(
                positions, retriever.incoming, semantic, explanations, strict=True
            )
        ]
    order = ranking.order[np.argsort(padding[ranking.order], kind="stable")].tolist()
    contributions = dict(ranking.contributions)
    if padding.any():
        contributions["padding"] = behind(np.sum(list(contributions.values()), axis=0), padding, ~padding)
    table = np.array(list(contributions.values()))
    scores = retriever.rescale(np.sort(table.sum(axis=0))[::-1]).tolist()
    temporal, rows = ranking.temporal.tolist(), table.T.tolist()
    return [
        RankedPassage(
            positions[at],
            score,
            semantic[at],
            temporal[at],
            explanations[at].reason,
            at in ranking.used_module,
            explanations[at].fit,
            explanations[at].first_day,
            explanations[at].last_day,
            dict(zip(contributions, rows[at], strict=True)),
        )
        for at, score in zip(order, scores, strict=True)
    ]
