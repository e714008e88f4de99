"""Where a phrase's words are in a pool, and so which passages and times are on its topic."""

import re
from collections.abc import Container, Sequence
from functools import cached_property

import numpy as np

from temps_rag.arrays import Bools, Floats, Ints
from temps_rag.text.words import is_light, lower_case, occurrences
from temps_rag.timeline.table import Timeline

_LIGHT_WEIGHT = 0.2
# A small pool says little of how rare a word is, so it counts as having so many more passages without it.
_PRIOR = 8
# Two of the words in a row count once more where a passage has them within so many characters.
_TOGETHER, _PAIR_WEIGHT = 6, 0.5

_TITLE = re.compile(r"\w+(?:,? [A-Z][\w.]*){0,3}(?:\n|: )")


class Texts:
    """A pool's texts, each followed by its context, as one string to search."""

    def __init__(self, times: Timeline) -> None:
        self.times = times
        parts = [part for passage in times.passages for part in (passage.text, passage.context)]
        self.joined = "\n".join(parts)
        self.lower = lower_case(self.joined)
        lengths = np.array([len(part) + 1 for part in parts])
        self.starts: Ints = np.cumsum(lengths) - lengths
        """Of passage i's text at 2i, and of its context at 2i + 1."""

    def is_name(self, offsets: Sequence[int]) -> bool:
        """Whether the word at these places is never in lower case, and has a capital that no sentence needs.

        The question is not consulted, since people type names in any case.
        """
        text = self.joined
        return all(text[at].isupper() for at in offsets) and any(
            (text[max(at - 2, 0) : at].strip()[-1:].isalnum() and text[at - 1] != "\n")
            or bool(_TITLE.match(text, at))
            for at in offsets
        )


class Wording:
    """The words of one phrase, each weighed by how rare it is in the pool."""

    def __init__(
        self, words: Sequence[str], language: str, texts: Texts, not_names: Container[str] = ()
    ) -> None:
        self.texts = texts
        found = [occurrences(word, language, texts.lower) for word in words]
        named = [word not in not_names and texts.is_name(at) for word, at in zip(words, found, strict=True)]
        light = [is_light(word, language) for word in words]
        pairs = {
            at: _followed(found[at], found[at + 1], len(words[at]) + _TOGETHER, texts.starts)
            for at in range(len(words) - 1)
            if not (light[at] or light[at + 1])
        }
        paired = [at for at, offsets in pairs.items() if offsets]
        found += [pairs[at] for at in paired]
        weights = np.array([*(_LIGHT_WEIGHT if each else 1 for each in light), *[_PAIR_WEIGHT] * len(paired)])
        self.word: Ints = np.repeat(np.arange(len(found)), [len(each) for each in found])
        self.offset: Ints = np.array([offset for each in found for offset in each], dtype=np.intp)
        """With `word`: every place where one of the words stands."""
        self.part: Ints = np.searchsorted(texts.starts, self.offset, side="right") - 1
        count = len(texts.times.passages)
        self.holds: Bools = np.zeros((len(found), count), dtype=bool)
        self.holds[self.word, self.part // 2] = True
        holders = self.holds.sum(axis=1)
        self.is_name: Bools = np.array([*named, *(named[at] and named[at + 1] for at in paired)], dtype=bool)
        # A word that no passage holds tells none apart, but shows that even the best lacks part of it.
        self.weights: Floats = _shares(
            weights * np.log1p((count + _PRIOR) / (holders + 1)) * np.where(holders, 1, 0.5)
        )
        self.coverage: Floats = self.weights @ self.holds
        """The share of the words that each passage holds."""

    @cached_property
    def action(self) -> Floats:
        """The weights of the words that say what happened, and not to whom."""
        return _shares(self.weights * ~self.is_name)

    def in_clauses(self, weights: Floats) -> Floats:
        """For each time, the sum of `weights` over the words that it speaks of.

        A time speaks of its clause, a date of what no named time does, and both of the context.
        """
        times, total = self.texts.times, np.zeros(len(self.texts.times))
        base = self.texts.starts[2 * times.owner[: times.named]]
        starts, ends = (np.append(base + edge[: times.named], -1) for edge in times.clause)
        row = np.searchsorted(starts[:-1], self.offset, side="right") - 1
        inside = self.offset < ends[row]
        yields = np.append((times.incidental | times.anchored)[: times.named], True)
        for word in np.flatnonzero(weights * self.holds.any(axis=1)).tolist():
            own = self.word == word
            free, titled = np.zeros((2, len(times.passages)), dtype=bool)
            free[self.part[own & (~inside | yields[row])] // 2] = True
            titled[self.part[own & (self.part % 2 == 1)] // 2] = True
            spoken = titled[times.owner] | (free[times.owner] & times.is_date)
            spoken[row[own & inside]] = True
            total += weights[word] * spoken
        return total


def _followed(firsts: Sequence[int], seconds: Sequence[int], within: int, parts: Ints) -> list[int]:
    """The `firsts` that one of `seconds` follows closely, before the next of `parts` starts."""
    if not (firsts and (starts := set(seconds))):
        return []
    ends = np.append(parts, np.iinfo(np.intp).max)[np.searchsorted(parts, firsts, side="right")].tolist()
    reaches = (range(at + 1, min(at + within, end)) for at, end in zip(firsts, ends, strict=True))
    return [at for at, reach in zip(firsts, reaches, strict=True) if not starts.isdisjoint(reach)]


def _shares(weights: Floats) -> Floats:
    return weights / (weights.sum() or 1)
