"""From the network's choices to a time on the calendar, and from a time to its three facets."""

from collections.abc import Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from temps_rag.model.frames import FIELDS, GRAINS, STARTS, name_day
from temps_rag.model.outputs import FORMS, Outputs, gaussians
from temps_rag.model.protocol import Reading
from temps_rag.times.days import Days, around, years
from temps_rag.times.interval import Form, Mention

# An undated text is as wide as this before the deviation head has its say.
_ANY_TIME = years(1850, 200)
_OPEN_END_DAYS = 4 * 365


class Decoded(NamedTuple):
    """The time that the network read in a text, and its probability for that reading."""

    mention: Mention | None
    confidence: float


def readings(
    outputs: Outputs[np.ndarray], anchors: Sequence[int | None], topics: Sequence[np.ndarray]
) -> list[Reading]:
    """What the network's outputs say of each text. `topics` is empty where they were not asked for."""
    facets, decoded, roles = None, None, None
    if outputs.role is not None:
        decoded = decode(outputs, anchors)
        facets = np.array([facets_of(each.mention, day) for each, day in zip(decoded, anchors, strict=True)])
        chances = np.exp(_log_softmax(outputs.role))
        roles = (chances[:, 1] - chances[:, 2]).tolist()
    means, deviations = gaussians(outputs, facets)
    return [
        Reading(
            means[i].astype(float),
            deviations[i].astype(float),
            topics[i] if topics else None,
            decoded[i].mention if decoded else None,
            decoded[i].confidence if decoded else 0.0,
            roles[i] if roles else None,
        )
        for i in range(len(anchors))
    ]


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def decode(outputs: Outputs[np.ndarray], anchors: Sequence[int | None]) -> list[Decoded]:
    """Each text's likeliest time. The mentions have no offsets."""
    assert outputs.form is not None and outputs.days is not None
    starts = list(STARTS.values())
    choices = np.stack([field.argmax(-1) for field in np.split(outputs.days, starts[1:], -1)], -1).tolist()
    chances = np.maximum.reduceat(outputs.days, starts, axis=-1).tolist()
    form_chances, forms = _log_softmax(outputs.form).max(-1).tolist(), outputs.form.argmax(-1).tolist()
    found = []
    for form, chance, ends, end_chances, anchor in zip(
        forms, form_chances, choices, chances, anchors, strict=True
    ):
        first_fields, last_fields = (dict(zip(FIELDS, end, strict=True)) for end in ends)
        last = name_day(last_fields, anchor, None)
        first = last and name_day(first_fields, anchor, last[0])
        if (named := FORMS[form]) is None or not first or not last:
            found.append(Decoded(None, exp(chance)))
            continue
        chance += sum(value for name, value in zip(FIELDS, end_chances[1], strict=True) if name in last[1])
        days = min(first[0], last[0]), max(first[0], last[0])
        grains = GRAINS[first_fields["grain"]], GRAINS[last_fields["grain"]]
        found.append(Decoded(_mention(named, days, grains, bool(last_fields["frame"])), exp(chance)))
    return found


def _mention(form: Form, days: Days, grains: tuple[str, str], anchored: bool) -> Mention:
    first, last = days
    if form == "range":
        return Mention(0, 0, first, last, form, around(first, grains[0]), around(last, grains[1]), anchored)
    if form in ("since", "after"):
        return Mention(0, 0, first if form == "since" else last + 1, None, form, days, None, anchored)
    if form in ("until", "before"):
        return Mention(0, 0, None, last if form == "until" else first - 1, form, None, days, anchored)
    return Mention(0, 0, first, last, form, days, days, anchored)


def named_days(mention: Mention) -> Days:
    """The days that the words name, which the network learns: 1990 in "before 1990"."""
    if mention.first is not None and mention.last is not None:
        return mention.first, mention.last
    named = mention.opening or mention.closing
    assert named is not None
    return named


def facets_of(mention: Mention | None, anchor: int | None) -> tuple[Days, Days, Days]:
    """The days of the span, the start and the end. A text with no time stands at its anchor, if any."""
    if mention is None:
        return (_ANY_TIME if anchor is None else (anchor, anchor),) * 3
    span = named_days(mention)
    if mention.last is None and mention.first is not None:
        span = mention.first, mention.first + _OPEN_END_DAYS
    elif mention.first is None and mention.last is not None:
        span = mention.last - _OPEN_END_DAYS, mention.last
    return span, mention.opening or span, mention.closing or span
