"""The few named weights that turn signals into a temporal score. `eval/fit_weights.py` fits them."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from temps_rag.scoring.gaussians import Floats

DOUBTS = (
    "words_missing",  # the passage holds fewer of the question's words than the best does
    "no_words",  # it holds none of them, and another holds nearly all
    "words_far",  # the words around this time hold fewer than the best time's do
    "action_far",  # the same, counting no names
    "dated_words_missing",  # where every passage has a date, a fit alone says little, so these count again
    "dated_words_far",
    "dated_low_score",  # the retriever scored it far below its best
    "overruled",  # it is the day of publication, and the text names its own time
    "vague",  # it is a lifespan, or a decade or a century that was not asked for
    "crowded",  # it is one of many times in its passage
    "nameless",  # the passage names fewer people and places than others do, and the question may want one
    "terse",  # the passage is a list item, so that its words cannot be judged
    "unrelated",  # it holds none of the words, and the module finds no likeness of meaning either
    "less_related",  # the module finds this dated passage further from the question than the best
)
"""Reasons to think that a time is not about the asked thing, each from 0 to about 1."""

MATCHES = (
    "inside", "inside_range", "published", "contains", "likeness", "same_range", "foremost", "near",
    "dated_near", "told_soon_after", "began", "started", "ahead", "opens", "opens_exactly", "opens_a_state",
    "closes", "closes_a_state", "agreement",
)  # fmt: skip
"""Signals that a time has by itself. See `signals.py`."""

CONTESTS = ("holds", "holds_over_range", "side", "nearest")
"""Signals that a time wins from its rivals, which makes sense only among passages on the same topic."""

PAIRS = {"both_ends": ("opens", "closes"), "brackets": ("began", "ahead")}
"""Signals that two times of one passage give together."""

SIGNALS = (*MATCHES, *CONTESTS, *PAIRS)


@dataclass(frozen=True)
class Weights:
    """One scorer's weights, each array in the order of the names above."""

    doubts: Floats
    contest_doubts: Floats
    signals: Floats
    clash: float
    """What a dated passage loses, against an undated one, when another fits and it does not."""


@cache
def fitted(scorer: str) -> Weights:
    """The shipped weights of `calendar` or `combined`."""
    named = json.loads(files(__package__).joinpath("weights.json").read_bytes())[scorer]
    groups = [("doubts", DOUBTS), ("contest_doubts", DOUBTS), ("signals", SIGNALS)]
    doubts, contest_doubts, signals = (
        np.array([named[key].get(n, 0.0) for n in names]) for key, names in groups
    )
    return Weights(doubts, contest_doubts, signals, named["clash"])
