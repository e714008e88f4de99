"""Which of the passages that a store returned are on the question's topic, by their words.

A narrow window is filled with whatever it holds, so a place in an answer says little.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from temps_rag.text.words import is_light, occurrences

# "When was X first added?" is about X, and hardly about adding.
_LIGHT_WEIGHT = 0.1
# Two of the question's words in a row count once more where a passage has them so many characters apart.
_TOGETHER = 6
# A passage is on topic if it holds this much of what the best one holds.
_ENOUGH = 0.8


class Topic:
    """The question's words, and which of them each passage so far holds."""

    def __init__(self, words: Sequence[str], language: str) -> None:
        self._words, self._language = words, language
        light = [is_light(word, language) for word in words]
        self._pairs = [at for at, pair in enumerate(pairwise(light)) if not any(pair)]
        self._light = np.array([*light, *[False] * len(self._pairs)], dtype=bool) & (not all(light))
        self._rows: list[list[bool]] = []

    def read(self, text: str) -> None:
        """Take the next passage."""
        lower = text.lower()
        offsets = [occurrences(word, self._language, lower) for word in self._words]
        together = [_follows(offsets[at], offsets[at + 1], len(self._words[at])) for at in self._pairs]
        self._rows.append([*map(bool, offsets), *together])

    @property
    def is_met(self) -> bool:
        """Whether any passage holds a word that says what the question is about, if it has one."""
        return not self._words or bool(self._holds()[:, ~self._light].any())

    def on_topic(self) -> NDArray[np.bool_]:
        """For each passage. Where none holds any of the words, words cannot tell, and all are."""
        holds = self._holds()
        weights = np.log1p(len(holds) / holds.sum(axis=0).clip(1))  # A rare word counts for more.
        held = holds @ np.where(self._light, _LIGHT_WEIGHT * weights, weights)
        return held >= _ENOUGH * held.max(initial=0)

    def _holds(self) -> NDArray[np.float64]:
        return np.array(self._rows, dtype=float).reshape(len(self._rows), len(self._light))


def _follows(firsts: Sequence[int], seconds: Sequence[int], length: int) -> bool:
    starts = set(seconds)
    return any(not starts.isdisjoint(range(first + 1, first + length + _TOGETHER)) for first in firsts)
