"""The one formula, for ranking and for fitting, and its fitted weights."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from temps_rag.arrays import Floats
from temps_rag.scoring.features import FEATURES, POOL

WEIGHTS = Path(__file__).with_name("weights.json")


class Weights(NamedTuple):
    """One set of the formula's numbers."""

    passage: Floats
    """Shape (`FEATURES`, 2): for a pool where time decides, and for one where topic does."""
    pool: Floats
    """Shape (`POOL`,)."""

    def gate(self, pool: Floats) -> Floats:
        """How far time decides, from 0 to 1, given one pool's features or a row of them for each pool."""
        return 1 / (1 + np.exp(-pool @ self.pool))

    def mixed(self, pool: Floats) -> Floats:
        """g · w₁ + (1 − g) · w₂: what each of a passage's features is multiplied by in this pool."""
        gate = self.gate(pool)[..., None]
        return gate * self.passage[:, 0] + (1 - gate) * self.passage[:, 1]


class Fitted(NamedTuple):
    """A reader deserves more weight than word overlap does, so each has its own set."""

    words: Weights
    reader: Weights

    def to_json(self) -> str:
        """One line for each feature."""
        sets = []
        for name, weights in self._asdict().items():
            rows = zip((*FEATURES, *POOL), (*weights.passage, *weights.pool), strict=True)
            lines = (
                f'    "{each.name}": {json.dumps((np.round(values, 2) + 0).tolist())}'
                for each, values in rows
            )
            sets.append(f'  "{name}": {{\n' + ",\n".join(lines) + "\n  }")
        return "{\n" + ",\n".join(sets) + "\n}\n"


@cache
def fitted() -> Fitted:
    """The weights that the package ships."""
    sets = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return Fitted(*(_weights(sets[name]) for name in Fitted._fields))


def _weights(values: Mapping[str, object]) -> Weights:
    return Weights(*(np.array([values[feature.name] for feature in part]) for part in (FEATURES, POOL)))
