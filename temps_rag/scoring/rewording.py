"""Short passages that are on the topic in other words than the question's: "switched to Helix".

Only the few that time favours are looked at. Their meaning comes from the sentence vectors of the module's
backbone, whose cosines, unlike a reader's scores, have a known scale.
"""

import re

import numpy as np

from temps_rag.arrays import Floats
from temps_rag.model.lazy import LazyModule
from temps_rag.model.windows import opening_words
from temps_rag.scoring.evidence import Evidence
from temps_rag.text.words import terms

_CHANGE = re.compile(
    r"\b(?:switch|mov|chang|migrat|upgrad|relocat|transferr|replac|renam|swapp|trad|join|supersed|succeed|retir"
    r"|resign|rais|lower|increas|reduc|settl|adopt|accept|promot|ditch|dropp|cancell?|appoint|hir|start|stopp"
    r"|hand|updat|revis|reset|extend|shorten)(?:e?d|es|ing)\b"
    r"|\b(?:(?:took|taken|takes) over|no longer|instead|now|new|left|quit|sold|gave up|stepped down|became"
    r"|signed (?:up|with)|(?:up|down|cut|rose|fell) to|in charge|any ?more)\b"
)
# So many of the retriever's best are looked at, up to this many characters long; and so many are read.
_HEAD, _SHORT, _MOST_READ = 10, 400, 4
_QUESTION_WORDS = 40
# The cosines at which a passage starts to be, and surely is, on the topic. One that tells of a change to
# something needs less.
_RELATED, _RELATED_UPDATE = (0.18, 0.36), (0.08, 0.17)
# What an update gains by naming what the question names.
_SAME_SUBJECT = 0.06
# An update is about something else if another is nearer the topic by the second of these.
_BEHIND = 0.08, 0.14
# How far a passage is on the topic by its meaning alone, and an update that nothing ties to the topic.
_BY_MEANING, _UNTIED = 0.8, 0.6
_FEW_WORDS = 0.4
_CAPITALISED = re.compile(r"(?<=\s)[A-Z]\w+")


def reworded(evidence: Evidence, module: LazyModule | None) -> Floats | None:
    """How far each passage is on the topic whatever its words; None if that adds nothing."""
    question, topic, passages = evidence.question, evidence.topic, evidence.times.passages
    if question.language != "en" or question.only_time:
        return None
    stated = passages[int(topic.words.argmax())].text[:_SHORT]
    favoured = (evidence.fits > 0) | (evidence.best("holds") > 0.5)
    head = [
        at
        for at, passage in enumerate(passages[:_HEAD])
        if len(passage.text) <= _SHORT and favoured[at] and topic.words[at] < 1
    ]
    updates = [
        at for at in head if evidence.intent.follows_updates and _CHANGE.search(passages[at].text.lower())
    ]
    own = (
        {word for word in terms(stated) if not word.isdigit()} - set(terms(question.topic))
        if updates
        else set()
    )
    # "Traded in the Skoda" is tied to the topic by a word of the passage that it replaces.
    tied = [at for at in updates if not own.isdisjoint(terms(passages[at].text))]
    loose = [at for at in updates if at not in tied and topic.names[at] > 0]
    # Anything can be the newest, but few passages are from a named time: those may hold some of the words.
    few = _FEW_WORDS * (evidence.best("dated") > 0.5) * (evidence.time_match.signals.leads is None)
    wordless = [
        at for at in head if at not in updates and topic.action[at] <= few[at] and topic.names[at] > 0
    ]
    least = np.zeros(len(passages))
    least[loose] = np.where(topic.words[loose] > 0, not tied, _UNTIED)
    read = (updates if loose else []) + wordless
    if module and (cosines := _cosines(evidence, stated, read[:_MOST_READ], module)):
        nearest = max((cosines.get(at, 0) for at in updates), default=0)
        for at, cosine in cosines.items():
            if at in loose:
                least[at] = np.interp(
                    cosine + _SAME_SUBJECT * (topic.words[at] > 0), _RELATED_UPDATE, (0, 1)
                ) * np.interp(nearest - cosine, _BEHIND, (1, 0))
            elif at in wordless:
                least[at] = np.interp(cosine, _RELATED, (0, _BY_MEANING))
    least[tied] = 1
    return least if (least > topic.words).any() else None


def _cosines(evidence: Evidence, stated: str, positions: list[int], module: LazyModule) -> dict[int, float]:
    """Of each passage with the question and with the best-worded passage. The question's names are left out,
    since all that is said of one person would be alike."""
    if not positions:
        return {}
    names = set(_CAPITALISED.findall(evidence.question.topic))
    texts = [opening_words(evidence.question.topic, _QUESTION_WORDS), opening_words(stated)]
    for position in positions:
        words = opening_words(evidence.times.passages[position].text).split()
        texts.append(" ".join(word for word in words if word.removesuffix("'s").strip(".,:") not in names))
    vectors = [each.topic for each in module.read([(text, None) for text in texts], topics=True)]
    if any(vector is None for vector in vectors):
        return {}
    asked, best, *told = np.array(vectors)
    # Rounded, so that they do not depend on what else was in the batch.
    return dict(zip(positions, np.round(told @ (asked + best) / 2, 2).tolist(), strict=True))
