"""The ways to order a retriever's candidates that the evaluation compares."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from temps_rag.clock import read_clock
from temps_rag.embedding import OutputCache, loading
from temps_rag.eval.pools import LabelledPool
from temps_rag.extras import needs_torch
from temps_rag.ranker import RankedPassage, TemporalRanker
from temps_rag.timeline.gaussians import gaussian, kl, similarity
from temps_rag.times import Conventions, read_date, scan
from temps_rag.times.interval import ALL_TIME

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
PAPER_ALPHA = 0.6
# `TemporalRanker` options by arm.
RANKERS: dict[str, dict[str, Any]] = {
    "calendar": {"scorer": "calendar"},
    "temps": {"scorer": "temps"},
    "combined": {"scorer": "combined"},
    "time-alone": {"scorer": "temps", "alpha": 1.0},
}
# The arms that have an α to choose.
FUSED = ("rules", "calendar", "temps", "combined")


class Ordering(NamedTuple):
    """One arm's order for one query."""

    order: np.ndarray
    """Positions among the candidates, best first."""
    used_module: bool = False
    reason: str = ""
    """The ranker's reason for its first passage."""

    @classmethod
    def of(cls, results: Sequence[RankedPassage]) -> "Ordering":
        order = np.array([result.index for result in results])
        return cls(order, any(result.used_module for result in results), results[0].reason)


def rerank(
    arm: str, found: Sequence[LabelledPool], options: Mapping[str, Any], progress: bool = False
) -> Iterator[Ordering]:
    """One ranking for each query, made as it is taken. `options` are `TemporalRanker`'s."""
    if arm == "retriever":
        return (Ordering(np.arange(len(each.candidates))) for each in found)
    if arm == "cross-encoder":
        return iter(_cross_encoder(found, options.get("device"), progress))
    if arm in ("rules", "rules-alone"):
        return map(partial(_rules, TemporalRanker(**options).conventions, alpha_of(arm, options)), found)
    ranker = TemporalRanker(**{**options, **RANKERS[arm]})
    return (Ordering.of(each.rank(ranker)) for each in found)


def prepare(arms: Iterable[str], options: Mapping[str, Any]) -> None:
    """Load what the arms need, so that a bad option or model fails before any long work."""
    TemporalRanker(**options)
    for arm in RANKERS.keys() & arms:
        TemporalRanker(**{**options, **RANKERS[arm]}).load()


def alpha_of(arm: str, options: Mapping[str, Any]) -> float:
    """The weight that an arm gives to time."""
    if arm in ("retriever", "cross-encoder"):
        return 0.0
    if arm == "rules-alone":
        return 1.0
    if arm == "rules":
        return PAPER_ALPHA if options.get("alpha") is None else options["alpha"]
    return TemporalRanker(**{**options, **RANKERS[arm]}).alpha


def _rules(conventions: Conventions, alpha: float, found: LabelledPool) -> Ordering:
    """The paper's control: one Gaussian over a text's dates, KL from the question's, min-max fusion."""
    today = read_clock(found.now).today
    temporal = np.zeros(len(found.candidates))
    if asked := _hull(found.query, today, conventions):
        for index, passage in enumerate(found.candidates):
            dated = read_date(passage.date, conventions) or ALL_TIME
            if named := _hull(passage.text, dated.first, conventions) or _bounds(dated):
                temporal[index] = similarity(kl(*gaussian(*asked), *gaussian(*named)))
    fused = (1 - alpha) * _min_max(np.array(found.scores)) + alpha * _min_max(temporal)
    return Ordering(np.argsort(-fused, kind="stable"))


@lru_cache(maxsize=50_000)
def _hull(text: str, anchor: int | None, conventions: Conventions) -> tuple[int, int] | None:
    return _bounds(day for time in scan(text, anchor, conventions) for day in (time.first, time.last))


def _bounds(days: Iterable[int | None]) -> tuple[int, int] | None:
    known = [day for day in days if day is not None]
    return (min(known), max(known)) if known else None


def _min_max(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / (np.ptp(values) or 1.0)


def _cross_encoder(found: Sequence[LabelledPool], device: str | None, progress: bool) -> list[Ordering]:
    """By the cross-encoder's score alone. Scores are cached on disk, like embeddings."""

    @lru_cache(maxsize=1)
    def model() -> Any:
        with needs_torch("The cross-encoder arm", "sentence-transformers"):
            from sentence_transformers import CrossEncoder

        with loading(CROSS_ENCODER, device):
            return CrossEncoder(CROSS_ENCODER, device=device)

    pairs = [(each.query, text) for each in found for text in each.texts]
    scores = OutputCache(CROSS_ENCODER).fetch(
        "pairs", pairs, lambda batch: model().predict(batch, batch_size=8, show_progress_bar=False), progress
    )
    by_query = np.split(scores[:, 0], np.cumsum([len(each.candidates) for each in found])[:-1])
    return [Ordering(np.argsort(-row, kind="stable")) for row in by_query]
