"""From the network's choices to a time on the calendar, and from a time to its three facets."""

from collections.abc import Sequence

import numpy as np

from temps_rag.model.frames import FIELDS, GRAINS, STARTS, name_day
from temps_rag.model.outputs import FORMS, Outputs, gaussians
from temps_rag.model.protocol import Reading
from temps_rag.times.days import Days, around, years
from temps_rag.times.interval import Form, Mention

# An undated text is as wide as this before the deviation head has its say.
_ANY_TIME = years(1850, 200)
_OPEN_END_DAYS = 4 * 365


def readings(outputs: Outputs[np.ndarray], anchors: Sequence[int | None]) -> list[Reading]:
    """Each text's Gaussians, from the network's outputs."""
    facets = None
    if outputs.days is not None:
        facets = np.array(list(map(facets_of, decode(outputs, anchors), anchors)))
    means, deviations = gaussians(outputs, facets)
    return list(map(Reading, means.astype(float), deviations.astype(float)))


def decode(outputs: Outputs[np.ndarray], anchors: Sequence[int | None]) -> list[Mention | None]:
    """Each text's likeliest time, or None if it has none. The mentions have no offsets."""
    assert outputs.form is not None and outputs.days is not None
    fields = np.split(outputs.days, list(STARTS.values())[1:], -1)
    choices = np.stack([field.argmax(-1) for field in fields], -1).tolist()
    found: list[Mention | None] = []
    for form, ends, anchor in zip(outputs.form.argmax(-1).tolist(), choices, anchors, strict=True):
        first_fields, last_fields = (dict(zip(FIELDS, end, strict=True)) for end in ends)
        last = name_day(last_fields, anchor, None)
        first = name_day(first_fields, anchor, last)
        if (named := FORMS[form]) is None or first is None or last is None:
            found.append(None)
            continue
        days = min(first, last), max(first, last)
        grains = GRAINS[first_fields["grain"]], GRAINS[last_fields["grain"]]
        found.append(_mention(named, days, grains, bool(last_fields["frame"])))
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
