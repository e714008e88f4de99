"""The one table of features: of each passage, and of the pool for the gate. docs/ranking.md prints it."""

from collections.abc import Callable
from math import log
from typing import NamedTuple

import numpy as np

from temps_rag.arrays import Floats
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.retriever_scores import FULL_POOL, weigh_scores

# A reader's logits run over about this range, from an unrelated passage to a fair answer.
LOGITS = 12
UNRELATED = -11.3
"""The logit of a passage that has nothing to do with the question."""
# Within so much of that, a passage is ruled out by this share, if the best is this far above it.
_NEARLY, _VETO, _CLEARLY = (0.3, 1.0), 0.7, 4
# What the subject's name adds to the reader's score, for a passage that is so far above an unrelated one.
_A_NAME, _ON_THE_SUBJECT = 0.7, (1, 5)
# So many of the retriever's best show what kind of passage the answer is.
_HEAD = 5
# With less than this of the topic, a passage starts to lose what its time would give it.
_OFF_TOPIC = 0.3
# What the module's fit loses where the rules find that a time is not even near.
_SURE_CLASH = 0.3
# The fit of a state that began earlier and still held, where a stated match has 1; from this chance on.
_STILL_HELD, _LIKELY = 0.6, 0.25
# Where this share of a pool says "he" or "she", a passage may be on the topic without any of its words.
_A_BIOGRAPHY = 0.4


class Feature(NamedTuple):
    """A number from 0 to 1, or from -1 where `says` tells so. Of a passage's, more is always better."""

    name: str
    says: str
    value: Callable[[Evidence], Floats | float]


def _retriever(e: Evidence) -> Floats:
    """Texts that differ only in their numbers count as one passage, with the best of their scores.

    The difference between them is noise, and many copies of one text do not make a full pool.
    """
    first: dict[tuple[bytes, str], int] = {}
    keys = (
        (each.text.encode(errors="ignore").translate(None, b"0123456789"), each.context)
        for each in e.times.passages
    )
    distinct, copy_of = np.unique(
        [first.setdefault(key, at) for at, key in enumerate(keys)], return_inverse=True
    )
    scores = [e.retriever.incoming[at] for at in distinct] if e.retriever.trusted else None
    return weigh_scores(scores, len(distinct)).semantic[copy_of]


def _reader(e: Evidence) -> Floats:
    if e.reader is None:
        return np.zeros(len(e.has_time))
    score = 1 + (e.reader - np.nanmax(e.reader)) / LOGITS
    # The reader cannot know who "the firm" is, and marks down a passage that may well be about the subject.
    # In a biography that befalls most passages alike, and the gate allows for it.
    unnamed = (
        e.topic.implied * (1 - _is_biography(e)) * np.interp(e.reader - UNRELATED, _ON_THE_SUBJECT, (0, 1))
    )
    return np.nan_to_num(score + _A_NAME * unnamed).clip(-1, 1)


def _is_biography(e: Evidence) -> float:
    """From 0 to 1: how far the pool's passages leave their subject unsaid."""
    return min(e.topic.anaphoric.mean() / _A_BIOGRAPHY, 1)


def unrelated(e: Evidence) -> Floats | float:
    """How far the reader rules each passage out, whatever its words, once it has found a better one."""
    if e.reader is None or np.nanmax(e.reader) < UNRELATED + _CLEARLY:
        return 0.0
    return np.nan_to_num(np.interp(e.reader - UNRELATED, _NEARLY, (_VETO, 0)))


def _on_topic(e: Evidence) -> Floats:
    """From 0, for a passage that has nothing to do with the question, to 1."""
    excused = _is_biography(e)
    return (excused + (1 - excused) * (e.topic.relevance / _OFF_TOPIC).clip(max=1)) * (1 - unrelated(e))


def _time_fit(e: Evidence) -> Floats:
    """The mean of the module's fit and the rules' overlap, which err on different passages."""
    fit = np.maximum(e.best("inside"), e.best("contains"))
    if e.module is not None:
        doubt = _SURE_CLASH * (-2 * _clash(e) - 1).clip(0)
        fit = np.where(np.isnan(e.module), fit, (fit + e.module * (1 - doubt)) / 2)
    # A Gaussian cannot tell that nothing has replaced a state: "became mayor in 1990", for 1996.
    holds = e.best("holds") * ~e.times.has_date
    return _on_topic(e) * np.maximum(fit, _STILL_HELD * holds * (holds > _LIKELY))


def _ends(e: Evidence) -> Floats:
    """Texts tell when something began far more often than when it ended, so the start counts most."""
    return _on_topic(e) * (2 * e.best("opens") + np.sqrt(e.best("opens") * e.best("closes"))) / 3


def _dated(e: Evidence) -> Floats:
    """A date in the asked time counts in full, even if the text names other times in passing."""
    return np.maximum(e.best("dated"), e.from_then)


def _clash(e: Evidence) -> Floats:
    spared = np.maximum(e.time_match.match, e.time_match.near / 2) * ~e.times.incidental
    spared = e.times.by_passage(spared * (1 + e.topic.beside) / 2)
    return e.has_time * (np.maximum(spared, e.best("holds")) - 1)


TOPIC = (
    Feature(
        "retriever",
        "Its score between the pool's lowest and highest, or its rank",
        _retriever,
    ),
    Feature(
        "words", "The question's words that it holds, by their rarity in the pool", lambda e: e.topic.overlap
    ),
    Feature("reader", "From -1: the reader's score, against the best that it gave", _reader),
    Feature(
        "other_subject",
        "From -1: it has a title, and lacks the question's names even so",
        lambda e: (e.topic.names - 1) * e.topic.titled,
    ),
)
TIME = (
    Feature(
        "time_fit",
        "How well the times in its text fit the asked one, by the TEMPS module and the rules",
        _time_fit,
    ),
    Feature("ends", "It names the start of an asked range, and perhaps its end too", _ends),
    Feature(
        "dated",
        "Its own date, or a time such as 'yesterday' that counts from it, is in the asked time",
        _dated,
    ),
    Feature("holds", "It began earlier, and nothing on the topic has replaced it", lambda e: e.best("holds")),
    Feature(
        "spans",
        "It names a time shortly before the asked one, and a time shortly after",
        lambda e: np.sqrt(e.best("before") * e.best("after")) * _on_topic(e),
    ),
    Feature(
        "leads",
        "It is first in line on the topic: the newest, the oldest, the next",
        lambda e: e.best("leads") * (e.topic.relevance / _OFF_TOPIC).clip(max=1),
    ),
    Feature("clash", "From -1: it has times, and none of them fits. An undated passage has 0", _clash),
)
POOL = (
    Feature("constant", "Always 1", lambda e: 1.0),
    Feature(
        "anaphoric",
        "The share of passages that say 'he' or 'she', or are bare list items, as in one biography",
        lambda e: float(e.topic.anaphoric.mean()),
    ),
    Feature(
        "fitting",
        "The share whose time matches",
        lambda e: float((e.times.by_passage(e.time_match.match * e.times.weight) > 0.5).mean()),
    ),
    Feature(
        "have_dates",
        "The share of the first five with a date of their own",
        lambda e: float(e.times.has_date[:_HEAD].mean()),
    ),
    Feature(
        "small",
        "How far the pool is from having fifty passages",
        lambda e: max(1 - log(len(e.has_time), FULL_POOL), 0),
    ),
)
FEATURES = (*TOPIC, *TIME)
NAMES = tuple(feature.name for feature in FEATURES)
IS_TIME = np.array([feature in TIME for feature in FEATURES])


def measure(evidence: Evidence) -> tuple[Floats, Floats]:
    """The passages' features, of shape (passages, `FEATURES`), and the pool's."""
    table = np.column_stack([feature.value(evidence) for feature in FEATURES])
    return table, np.array([feature.value(evidence) for feature in POOL], dtype=float)
