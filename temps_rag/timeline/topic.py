"""How far each passage, and each time in it, is about what the question is about."""

import re
from collections import Counter
from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np

from temps_rag.arrays import Bools, Floats, Ints
from temps_rag.text.words import content_words
from temps_rag.timeline.subjects import is_anaphoric, refers_back, title_of
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.wording import Texts, Wording

# What a time keeps where its own clause holds none of the question's words that its passage does.
_ELSEWHERE = 0.75
# Rivals for "the latest" must be on the very topic. They count by this power of their share of the words, in
# pools of these sizes: in a large one, many partial rivals would add up.
_SHARPNESS, _SIZES = (3, 5), (5, 30)
# What is left of a rival that a dated passage names in passing.
_IN_PASSING = 0.15
# How much of a name a passage counts as holding where it says "she" or "the firm", and has no title.
_MAY_WELL = 0.85


class Topic:
    """The question's words, set against a pool.

    Args:
        words: The content words, in lower case.
        typed: The question as it was typed, whose capitals show which of them may be names.
        documents: For each passage, what the versions of its document share, where the caller has said so.
    """

    def __init__(
        self,
        words: Sequence[str],
        language: str,
        times: Timeline,
        typed: str = "",
        documents: Sequence[object] = (),
    ) -> None:
        self.language, self.times, self.texts = language, times, Texts(times)
        self._documents = documents or [None] * len(times.passages)
        self.wording = wording = Wording(words, language, self.texts, _common_words(typed))
        # With no title to say otherwise, "she" or "the firm" may well be whoever the question names.
        refers = np.array([refers_back(each.text, language) for each in times.passages])
        named = wording.is_name[:, None] & wording.holds.any(axis=1, keepdims=True)
        holds = np.maximum(wording.holds, _MAY_WELL * named * (refers & ~self.titled))
        self.overlap: Floats = _against_best(wording.weights @ holds)
        """The share of the question's words that each passage holds, against the best in the pool."""
        self.relevance: Floats = self.overlap
        """The one measure of what is on the topic, from 0 to 1: `overlap`, or more if a reader says so."""
        self.action: Floats = _against_best(wording.action @ wording.holds)
        """`overlap` without names."""
        self.names: Floats = _against_best((wording.weights * wording.is_name) @ holds)
        """`overlap` for the names alone."""
        name_weights = wording.weights * wording.is_name
        self.implied: Floats = name_weights @ (holds - wording.holds) / (name_weights.sum() or 1)
        """The share of the names that each passage only refers to."""

    def raised(self, least: Floats, updates: Sequence[int]) -> "Topic":
        """The same, where each passage is on the topic by at `least` so much, and `updates` wholly."""
        other = copy(self)
        is_update = np.isin(np.arange(len(least)), updates)
        for name in ("overlap", "action", "names"):
            setattr(other, name, np.maximum(getattr(self, name), is_update))
        other.relevance = np.maximum(other.overlap, least)
        other.__dict__.pop("rivalry", None)
        return other

    def of(self, phrase: str) -> Wording:
        """Another phrase, set against the same pool."""
        return Wording(content_words(phrase, self.language), self.language, self.texts)

    @cached_property
    def anaphoric(self) -> Bools:
        """Whether each passage leaves its subject to its document: it says "he", or is a bare list item."""
        return np.array([is_anaphoric(each.text, self.language) for each in self.times.passages])

    @cached_property
    def titled(self) -> Bools:
        """Whether each passage has a title, which says what its subject is."""
        return np.array([bool(title_of(each)) for each in self.times.passages])

    @cached_property
    def document(self) -> Ints:
        """For each passage, the first one that shares its title and its dates, as chunks of one record do."""
        first: dict[object, int] = {}
        keys = (
            (title, each.dates) if each.dates and (title := title_of(each)) else None
            for each in self.times.passages
        )
        return np.array([first.setdefault(key or at, at) for at, key in enumerate(keys)])

    @cached_property
    def series(self) -> Ints:
        """For each time, a number above 0 if its passage is one of a series, as a policy's versions are.

        A series is what the caller has named so, or a title that comes with several dates.
        """
        titles = [title_of(each) for each in self.times.passages]
        issues = Counter(titles[at] for at in set(self.document.tolist()) if self.times.has_date[at])
        numbers: dict[str | None, int] = {None: 0}
        names = (
            repr(name) if name is not None else title if title and issues[title] > 1 else None
            for name, title in zip(self._documents, titles, strict=True)
        )
        return np.array([numbers.setdefault(name, len(numbers)) for name in names])[self.times.owner]

    @cached_property
    def beside(self) -> Floats:
        """For each time, how many of its passage's topic words it speaks of, from 0 to 1."""
        held = (self.wording.action @ self.wording.holds)[self.times.owner]
        return np.where(held > 0, self.wording.in_clauses(self.wording.action) / held.clip(1e-9), 1)

    @cached_property
    def trust(self) -> Floats:
        """For each time, how far it dates what its passage says of the topic."""
        return self.times.weight * (_ELSEWHERE + (1 - _ELSEWHERE) * self.beside)

    @cached_property
    def placing(self) -> Floats:
        """For each time, how far it places its passage in time's order. A date does so, whatever the text."""
        times = self.times
        # Where a passage's date speaks of the topic as much as a time in its text, that time is in passing.
        dated = times.by_passage(self.beside * times.is_date)[times.owner]
        is_bare = (
            times.is_period
            & ~times.anchored
            & (times.by_passage(times.weight * times.is_date) > 0.5)[times.owner]
        )
        passing = ~times.is_date & (dated > 0) & ((dated > self.beside) | (dated == self.beside) & is_bare)
        # Each issue of a series looks back on the others, so only its own date places it.
        passing |= ~times.is_date & ~times.is_state & (self.series > 0) & (times.first <= times.written)
        named = self.trust * np.where(passing, _IN_PASSING, 1)
        return np.where(times.is_date, np.maximum(self.beside, times.weight), named)

    @cached_property
    def rivalry(self) -> Floats:
        """For each time, how far it can be the first or the last on the topic, or end an earlier state."""
        sharpness = np.interp(len(self.relevance), _SIZES, _SHARPNESS)
        # A date places a whole record, which is on the topic as far as its best chunk is.
        best = np.zeros(len(self.relevance))
        np.maximum.at(best, self.document, self.relevance)
        owner = self.times.owner
        return (
            np.where(self.times.is_date, best[self.document[owner]], self.relevance[owner]) ** sharpness
            * self.placing
        )


def _common_words(typed: str) -> set[str]:
    """The words that are no names: those in lower case, in a question whose writer does use capitals."""
    words = re.findall(r"\w+", typed)
    uses_capitals = any(word[0].isupper() and len(word) > 1 for word in words[1:])
    return {word for word in words if word.islower()} if uses_capitals else set()


def _against_best(shares: Floats) -> Floats:
    """`shares` over the highest of them. Where no passage holds a word, all are alike."""
    best = shares.max()
    return shares / best if best else np.ones_like(shares)
