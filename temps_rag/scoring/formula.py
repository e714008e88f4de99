"""The one formula, for ranking and for fitting, and its fitted weights."""

import json
from functools import cache
from math import e
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from temps_rag.arrays import Floats
from temps_rag.scoring.features import FEATURES, POOL

DEFAULT_ALPHA = 0.8
"""The weights are fitted for this. Another `alpha` scales them."""
WEIGHTS = Path(__file__).with_name("weights.json")
IS_TIME = np.array([feature.part == "time" for feature in FEATURES])


class Weights(NamedTuple):
    """Arrays, or tensors while they are fitted."""

    passage: Any
    """Shape (`FEATURES`, 2): for a pool where time decides, and for one where topic does."""
    pool: Any
    """Shape (`POOL`,)."""

    def to_json(self) -> str:
        """One line for each feature."""
        rows = [*zip(FEATURES, self.passage, strict=True), *zip(POOL, self.pool, strict=True)]
        lines = [
            f'  "{feature.name}": {json.dumps((np.round(values, 2) + 0).tolist())}'
            for feature, values in rows
        ]
        return "{\n" + ",\n".join(lines) + "\n}\n"


@cache
def fitted() -> Weights:
    """The weights that the package ships."""
    values = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return Weights(*(np.array([values[feature.name] for feature in part]) for part in (FEATURES, POOL)))


def formula(passages: Any, pool: Any, weights: Weights) -> Any:
    """g · (w₁ · x) + (1 − g) · (w₂ · x), where g is how far time decides in the pool.

    `pool` is one pool's features, or a row of them for each passage.
    """
    gate = 1 / (1 + e ** -(pool @ weights.pool))
    both = passages @ weights.passage
    return gate * both[:, 0] + (1 - gate) * both[:, 1]


def emphasis(alpha: float, certainty: float) -> Floats:
    """What each feature is multiplied by. At 0 only the retriever is left, and at 1 only time."""
    retriever, time = (1 - alpha) / (1 - DEFAULT_ALPHA), alpha / DEFAULT_ALPHA
    by_part = {"retriever": retriever, "topic": min(retriever, time) * certainty, "time": time * certainty}
    return np.array([by_part[feature.part] for feature in FEATURES])
