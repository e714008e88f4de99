"""From terms to mentions: periods, ranges and open ends, in any language."""

from temps_rag.times.context import latest, settle, soonest
from temps_rag.times.days import Days
from temps_rag.times.interval import Form, Mention
from temps_rag.times.reading import Reading, Term


def period(term: Term) -> Mention:
    """The mention of a term that stands alone."""
    days = term.days
    assert days
    return Mention(
        term.start - 1, term.end - 1, *days, term.form, days, days, term.anchored, term.slack, term.fiscal
    )


def closed_range(term: Term, other: Term, start: int, reader: Reading) -> Mention | None:
    """From one term to the other, either of which may take its year or month from its partner.

    None if it would run backwards. Otherwise `other` is stretched over the words of both.
    """
    opening, closing, anchored = term.days, other.days, term.anchored or other.anchored
    if term.place and closing and not (other.anchored and term.cycle != "year"):
        opening = latest(term, closing[0])
    elif term.place:
        place = latest(term, closing[0]) if closing else None
        opening = settle(term, reader).days
        if opening and closing and opening[0] > closing[0]:
            opening = place  # "from Monday to Wednesday last week"
        anchored = anchored or term.anchored
    if other.place and opening:
        closing = soonest(other, opening[1] + (term.grain == other.grain))
    if not (opening and closing) or opening[0] > closing[0] or opening[1] > closing[1]:
        return None
    other.days, other.place, other.anchored = closing, None, anchored
    other.start = term.start
    return Mention(
        start - 1,
        other.end - 1,
        opening[0],
        closing[1],
        "range",
        opening,
        closing,
        anchored and not is_redated(reader),
        max(term.slack, other.slack),
        term.fiscal or other.fiscal,
    )


def open_ended(term: Term, form: Form, start: int) -> Mention | None:
    """The time since, after, until or before a term. Its words begin at `start`."""
    days: Days | None = term.days
    if days is None:
        return None
    ends = {
        "since": (days[0], None, form, days, None),
        "after": (days[1] + 1, None, form, days, None),
        "until": (None, days[1], form, None, days),
        "before": (None, days[0] - 1, form, None, days),
    }[form]
    return Mention(start - 1, term.end - 1, *ends, term.anchored, term.slack, term.fiscal)


def is_redated(reader: Reading) -> bool:
    """Whether a heading has taken the anchor's place, so that the days no longer depend on it."""
    return reader.heading is not None and reader.heading.grain == "day"
