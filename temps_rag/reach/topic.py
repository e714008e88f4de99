"""Which of the passages that a store returned are on the question's topic, by the ranker's measure of words.

A narrow window is filled with whatever it holds, so a place in an answer says little.
"""

from collections.abc import Sequence
from typing import NamedTuple

from temps_rag.intents import Question
from temps_rag.scoring.candidate import Candidate
from temps_rag.text.words import is_light
from temps_rag.timeline.passage import Passage, rows_of
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.wording import Texts, Wording

# A passage is on topic if it holds this much of what the best one holds.
_ENOUGH = 0.8


class OnTopic(NamedTuple):
    """What words tell of some passages."""

    passages: list[bool]
    """Where none holds any of the words, words cannot tell, and all are."""
    is_met: bool
    """Whether any holds a word that says what the question is about, if it has one."""


def on_topic(question: Question, candidates: Sequence[Candidate]) -> OnTopic:
    words, language = question.words, question.language
    if not (words and candidates):
        return OnTopic([True] * len(candidates), not words)
    timeless = [Passage(each.text, each.context, rows_of(each.text, None, ())) for each in candidates]
    wording = Wording(words, language, Texts(Timeline(timeless)))
    telling = [at for at, word in enumerate(words) if not is_light(word, language)] or list(range(len(words)))
    enough = wording.coverage >= _ENOUGH * wording.coverage.max()
    return OnTopic(enough.tolist(), bool(wording.holds[telling].any()))
