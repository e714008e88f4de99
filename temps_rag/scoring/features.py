"""The one table of features: of each passage, and of the pool for the gate. docs/ranking.md prints it."""

from collections.abc import Callable
from math import log
from typing import Literal, NamedTuple

import numpy as np

from temps_rag.arrays import Floats
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.retriever_scores import FULL_POOL

Part = Literal["retriever", "topic", "time", "pool"]
# A passage is as well worded as the best if it holds this much of what that one holds of the question.
_TWIN = 0.8
# With less than this it starts to be off the topic.
_OFF_TOPIC = 0.3
# Any day has passages on every subject, so one off the topic loses this much of what its date would give.
_ANYTHING_HAS_A_DATE = 0.7


class Feature(NamedTuple):
    """A number from 0 to 1, or from -1 where `says` tells so. Outside the pool's, more is always better."""

    name: str
    part: Part
    says: str
    example: str
    value: Callable[[Evidence], Floats | float]


def _signal(name: str) -> Callable[[Evidence], Floats]:
    return lambda e: e.best(name)


def _first_and_best(e: Evidence) -> Floats:
    semantic = e.retriever.semantic
    return (semantic > semantic[1:].max(initial=0)) * (e.topic.words >= 1) * 1.0


def _every_part(e: Evidence) -> Floats:
    if groups := e.time_match.groups:
        return np.mean([e.times.by_passage(group * 1.0) for group in groups], axis=0)
    return np.sqrt(e.best("opens") * e.best("closes"))


def _fits_among_twins(e: Evidence) -> Floats:
    return np.maximum(e.fits, e.best("holds")) * e.topic.words**2 * (e.topic.words > _TWIN).mean()


def _clash(e: Evidence) -> Floats:
    spared = np.maximum(e.time_match.match, e.time_match.near / 2) * ~e.times.aside
    return e.has_time * (
        np.maximum(e.times.by_passage(spared * (1 + e.topic.beside) / 2), e.best("holds")) - 1
    )


def _strays(e: Evidence) -> Floats:
    """From 1, where a passage holds none of the question's words, to 0."""
    return (1 - e.topic.words / _OFF_TOPIC).clip(0)


def _off_topic(e: Evidence) -> Floats:
    return -e.fits * _strays(e) * ~e.topic.leans


def _dated(e: Evidence) -> Floats:
    return e.best("dated") * (1 - _ANYTHING_HAS_A_DATE * _strays(e))


def smallness(e: Evidence) -> float:
    """1 for a pool of one, down to 0 for a full one."""
    return max(1 - log(len(e.fits)) / log(FULL_POOL), 0)


def _first_leads(e: Evidence) -> float:
    return float(e.topic.words[0] - e.topic.words[1:].max(initial=0))


PASSAGE = (
    Feature(
        "retriever",
        "retriever",
        "Its score between the pool's lowest and highest, or its rank",
        "The first result has 1",
        lambda e: e.retriever.semantic,
    ),
    Feature(
        "first_and_best",
        "topic",
        "The retriever put it first, and none holds more of the question's words",
        "The one paragraph on Tesla's prize",
        _first_and_best,
    ),
    Feature(
        "words",
        "topic",
        "The question's words that it holds, by rarity in the pool, against the best",
        "'entry' and 'fee'",
        lambda e: e.topic.words,
    ),
    Feature(
        "action", "topic", "The same without names", "'coached', but not 'Reyes'", lambda e: e.topic.action
    ),
    Feature("names", "topic", "The same for names alone", "'Reyes'", lambda e: e.topic.names),
    Feature(
        "other_subject",
        "topic",
        "From -1: it has a title, and lacks the question's names even so",
        "Another firm's filing",
        lambda e: (e.topic.names - 1) * e.topic.titled,
    ),
    Feature(
        "inside",
        "time",
        "A time in its text lies in the asked time",
        "'3 May 1996' for 1996",
        _signal("inside"),
    ),
    Feature(
        "contains",
        "time",
        "A time in its text contains the asked time",
        "'1994 to 1998' for 1996",
        _signal("contains"),
    ),
    Feature(
        "dated",
        "time",
        "Its own date, or a time that counts from it, lies in the asked time",
        "A note of Tuesday for 'last week'",
        _dated,
    ),
    Feature(
        "holds",
        "time",
        "It began earlier, and nothing on the topic began in between",
        "'became mayor in 1990' for 1996",
        _signal("holds"),
    ),
    Feature(
        "spans",
        "time",
        "It names a time shortly before the asked point, and one shortly after",
        "'joined in 1994 … left in 1998' for 1996",
        lambda e: np.sqrt(e.best("before") * e.best("after")),
    ),
    Feature(
        "near",
        "time",
        "It is next to the asked time, or was written just after it",
        "1997 for 1996",
        _signal("near"),
    ),
    Feature(
        "opens", "time", "It names the start of the asked range", "1994 for '1994 to 1998'", _signal("opens")
    ),
    Feature(
        "opens_exactly",
        "time",
        "The same, to the month or the day",
        "'May 1994' for 'May 1994 to 1998'",
        _signal("opens_exactly"),
    ),
    Feature(
        "turns",
        "time",
        "Something is said to begin at the range's start, or to end at its end",
        "'resigned in 1998' for '1994 to 1998'",
        _signal("turns"),
    ),
    Feature(
        "every_part",
        "time",
        "It has both ends of the asked range, or the share that it has of several periods",
        "A table of 2018 and 2019",
        _every_part,
    ),
    Feature(
        "leads",
        "time",
        "It is first in line among passages on the topic: the newest, the oldest, the nearest",
        "The last audit for 'latest audit'",
        lambda e: e.best("leads") * (1 - _strays(e)),
    ),
    Feature(
        "fits_among_twins",
        "time",
        "Its time fits and it holds the question's words, times the share of the pool that is "
        "worded as well as the best",
        "One of fifty audits",
        _fits_among_twins,
    ),
    Feature(
        "off_topic",
        "time",
        "From -1: its time fits, but it holds few of the question's words",
        "A lunch menu from the asked day",
        _off_topic,
    ),
    Feature(
        "clash",
        "time",
        "From -1: it has times, and none that speaks of the topic matches or is near. An undated "
        "passage has 0",
        "2011 for 1996",
        _clash,
    ),
)

MODELS = (
    Feature(
        "module",
        "time",
        "From -1: how much better than usual the TEMPS module finds that its time agrees",
        "'took the helm in 1994' for 1996",
        lambda e: 0.0,
    ),
    Feature(
        "reader",
        "topic",
        "The relevance reader's score, between the shortlist's lowest and highest. In a small pool, "
        "a clash gains little",
        "The sentence that gives the fee",
        lambda e: 0.0,
    ),
)
"""These are 0 until a model has read the passage."""

POOL = (
    Feature("constant", "pool", "Always 1", "Any pool", lambda e: 1.0),
    Feature(
        "first_leads",
        "pool",
        "From -1: how far the first passage's words beat the best of the rest",
        "One clear answer",
        _first_leads,
    ),
    Feature(
        "named",
        "pool",
        "The share of passages that hold the question's names",
        "One company's filings",
        lambda e: float(e.topic.names.mean()),
    ),
    Feature(
        "leaning",
        "pool",
        "The share that leave their subject to their document: they say 'he' or 'she', or are bare "
        "list items",
        "One biography",
        lambda e: float(e.topic.leans.mean()),
    ),
    Feature(
        "fitting",
        "pool",
        "The share of passages whose time matches",
        "Reports that all name 2019",
        lambda e: float((e.times.by_passage(e.time_match.match * e.times.weight) > 0.5).mean()),
    ),
    Feature(
        "range_asked",
        "pool",
        "The question names both ends of a range",
        "'from 1994 to 1998'",
        lambda e: e.time_match.signals.opens is not None,
    ),
    Feature(
        "order_asked",
        "pool",
        "The question asks for a place in time's order",
        "'latest', 'before 1990'",
        lambda e: e.time_match.signals.leads is not None,
    ),
    Feature(
        "small",
        "pool",
        "How far the pool is from having fifty passages",
        "A pool of three",
        smallness,
    ),
    Feature(
        "have_dates",
        "pool",
        "The share of passages with a date of their own",
        "A chat log",
        lambda e: float(e.times.has_date.mean()),
    ),
)

FEATURES = (*PASSAGE, *MODELS)
NAMES = tuple(feature.name for feature in FEATURES)


def measure(evidence: Evidence) -> tuple[Floats, Floats]:
    """The passages' features, of shape (passages, `FEATURES`), and the pool's."""
    table = np.empty((len(evidence.times.passages), len(FEATURES)))
    for column, feature in enumerate(FEATURES):
        table[:, column] = feature.value(evidence)
    return table, np.array([feature.value(evidence) for feature in POOL], dtype=float)
