"""How far each passage, and each time in it, is about what the question is about."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property

import numpy as np

from temps_rag.arrays import Bools, Floats
from temps_rag.text.stop_words import stop_words
from temps_rag.text.words import content_words, stem
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.wording import Texts, Wording

# What a time keeps where its own clause holds none of the question's words that its passage does.
_ELSEWHERE = 0.4
# Rivals for "the latest" must be on the very topic: half the words make an eighth of a rival.
_SHARPNESS = 3
_CHANGE = re.compile(
    r"\b(?:switch|mov|chang|migrat|upgrad|relocat|transferr|replac|renam|swapp|trad|join|supersed|succeed)"
    r"(?:e?d|es|ing)\b|\b(?:took|taken|takes|handed) over|\bno longer|\binstead\b|\bfrom now on|\bnow\b"
    r"|\b(?:left|quit|ditched|dropped|sold|gave up|stepped down|cancell?ed|became|started|appointed|hired)\b"
    r"|\bnew\b"
)
# An update is looked for among so many of the retriever's best, and may be this long.
_HEAD, _SHORT = 10, 400
# How far an update is on the topic if it names what the best passage names, and if it only tells of a change.
_LINKED, _UNLINKED = 1.0, 0.6
_IN_OTHER_WORDS = 0.8
_PRONOUN = re.compile(r" (?:[Hh](?:e|is|er)|[Ss]he)\b")
_PLAIN_WORD = re.compile(r"\b[a-z]{3,}")
_LIST_WORDS = stop_words("en") | {"present", "current", "incumbent", "acting", "interim", "van", "von", "der"}
_LONGEST_ITEM = 160


class Topic:
    """The question's words, set against a pool."""

    def __init__(self, words: Sequence[str], language: str, times: Timeline, *, updates: bool) -> None:
        self.language, self.times, self.texts = language, times, Texts(times)
        self.wording = wording = Wording(words, language, self.texts)
        self.words: Floats = _against_best(wording.coverage)
        """The share of the question's words that each passage holds, against the best in the pool."""
        self.action: Floats = _against_best(wording.action @ wording.holds)
        """The same without names."""
        names = wording.weights * wording.is_name
        self.names: Floats = _against_best(names @ wording.holds)
        """The same for the names alone."""
        self._by_words = self.words, self.action
        short = [len(passage.text) <= _SHORT and at < _HEAD for at, passage in enumerate(times.passages)]
        self.is_wordless: Bools = np.array(short) & (self.action == 0) & (self.names > 0)
        """Short passages near the top that may be on the topic in other words."""
        self._changes = (
            self._updates({stem(word, language) for word in words}) * 1.0
            if updates and words
            else np.zeros(len(short))
        )
        self._raise(self._changes)

    def with_meanings(self, meanings: Mapping[int, float]) -> "Topic":
        """The same, given how far some wordless passages are on the topic: 1 is surely."""
        raised, best = self._changes.copy(), max(meanings.values())
        for position, meaning in meanings.items():
            # Of two updates, the one that is nearer the topic is the real one.
            raised[position] = max(
                raised[position] * np.exp(meaning - best), _IN_OTHER_WORDS * min(meaning, 1)
            )
        other = copy(self)
        other.__dict__.pop("rivalry", None)
        other._raise(raised)
        return other

    def _raise(self, raised: Floats) -> None:
        self.words, self.action = (np.maximum(values, raised) for values in self._by_words)

    @cached_property
    def leans(self) -> Bools:
        """Whether each passage leaves its subject to its document: it says "he", or is a bare list item."""
        return np.array([_leans(passage.text) for passage in self.times.passages])

    def of(self, phrase: str) -> Wording:
        """Another phrase, set against the same pool."""
        return Wording(content_words(phrase, self.language), self.language, self.texts)

    @cached_property
    def beside(self) -> Floats:
        """For each time, how many of its passage's topic words it speaks of, from 0 to 1."""
        action = self.wording.action
        held = (action @ self.wording.holds)[self.times.owner]
        return np.where(held > 0, self.wording.in_clauses(action) / held.clip(1e-9), 1)

    @cached_property
    def trust(self) -> Floats:
        """For each time, how far it dates what its passage says of the topic."""
        return self.times.weight * (_ELSEWHERE + (1 - _ELSEWHERE) * self.beside)

    @cached_property
    def placing(self) -> Floats:
        """For each time, how far it places its passage in time's order. A date does so however long its text."""
        return np.where(self.times.is_date, np.maximum(self.beside, self.times.weight), self.trust)

    @cached_property
    def rivalry(self) -> Floats:
        """For each time, how far it can be the first or the last on the topic, or end an earlier state."""
        times = self.times
        # Where a passage's date speaks of the topic as much as a time in its text does, that time is in passing.
        dated = times.by_passage(self.beside * times.is_date)[times.owner]
        passing = ~times.is_date & times.is_period & ~times.anchored & (dated >= self.beside) & (dated > 0)
        return self.words[times.owner] ** _SHARPNESS * self.placing * np.where(passing, _ELSEWHERE**2, 1)

    def _updates(self, asked: set[str]) -> Floats:
        """How far each passage tells of a change to what the best-worded one says: "switched to Helix"."""
        passages, raised = self.times.passages, np.zeros(len(self.words))
        stated = set(self._stems(passages[int(self.words.argmax())].text)) - asked
        for position, passage in enumerate(passages[:_HEAD]):
            if len(passage.text) <= _SHORT and _CHANGE.search(passage.text.lower()):
                linked = self.words[position] > 0 or not stated.isdisjoint(self._stems(passage.text))
                raised[position] = (_LINKED if linked else _UNLINKED) * (linked or self.names[position])
        return raised

    def _stems(self, text: str) -> list[str]:
        words = content_words(text[:_SHORT], self.language)
        return [stem(word, self.language) for word in words if not word.isdigit()]


def _leans(text: str) -> bool:
    if (
        len(text) < _LONGEST_ITEM
        and text.isascii() | ("–" in text)
        and _LIST_WORDS.issuperset(_PLAIN_WORD.findall(text))
    ):
        return True
    return bool(_PRONOUN.search(f" {text[: 2 * _SHORT]}"))


def _against_best(shares: Floats) -> Floats:
    """`shares` over the highest of them. Where no passage holds a word, all are alike."""
    best = shares.max()
    return shares / best if best else np.ones_like(shares)
