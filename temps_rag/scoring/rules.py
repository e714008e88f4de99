"""The rules that hold whatever the formula says. Each gives what it adds to every passage's score."""

import numpy as np

from temps_rag.arrays import Bools, Floats
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.features import unrelated

# How far a passage must be on the topic to pass one whose time clashes, and to pass any other.
_RELATED, _ON_TOPIC = 0.15, 0.3
# Periods of so many days or more, such as quarters, are mostly reported on after they end.
_REPORTED_LATER = 85
_JUST = 0.01


def behind(scores: Floats, losers: Bools, winners: Bools) -> Floats:
    """What puts all of `losers` just behind all of `winners`, and keeps their own order."""
    gap = scores.max(where=losers, initial=-np.inf) - scores.min(where=winners, initial=np.inf)
    return np.where(losers, min(-gap - _JUST, 0), 0.0)


def record_first(scores: Floats, evidence: Evidence) -> Floats:
    """Among dated passages, one on the topic from the asked time beats any from another time.

    If there is none, the one in force then does. A later report on the asked period is spared.
    """
    times, found = evidence.times, evidence.time_match
    topic = evidence.topic.relevance * (1 - unrelated(evidence))
    searches = evidence.question.searches
    if not (evidence.question.windows and times.has_date.any()) or any(each.end for each in searches):
        return np.zeros(len(scores))

    def any_of(rows: Bools) -> Bools:
        return times.by_passage(rows * 1.0) > 0

    from_then, (about_then, about_other) = evidence.from_then, _about(evidence)
    winners = (from_then > 0.8) & ~about_other & (topic >= _ON_TOPIC)
    change = behind(scores, times.has_date & (from_then < 0.4) & ~about_then, winners)
    clashes = times.has_date & ~any_of((found.match | found.near) & ~times.incidental)
    return change + behind(
        scores + change, clashes, any_of(found.match & times.is_record) & (topic >= _RELATED)
    )


def _about(evidence: Evidence) -> tuple[Bools, Bools]:
    """Which passages report on the asked period, and which only on another of its length.

    A call in November is about the third quarter, and the call in August is about the second.
    """
    times, match = evidence.times, evidence.time_match.match
    days = [each.days for each in evidence.question.searches]
    asked = max(np.inf if first is None or last is None else last - first + 1 for first, last in days)
    length = times.last - times.first + 1
    alike = times.is_period & ~times.incidental & (length > asked / 2) & (length < 2 * asked)
    then, other = (times.by_passage(alike * rows * 1.0) > 0 for rows in (match, ~match))
    return then & (asked >= _REPORTED_LATER), other & ~then


def each_period(scores: Floats, evidence: Evidence) -> Floats:
    """Where several periods or events are asked, the best passage of each comes straight after the first."""
    times, shown = evidence.times, np.arange(len(scores)) == scores.argmax()
    for group in evidence.time_match.groups:
        members = (times.by_passage(group * times.weight) > 0.5) & (evidence.topic.relevance >= _ON_TOPIC)
        shown[np.where(members, scores, -np.inf).argmax()] |= members.any()
    return behind(scores, ~shown, shown) if shown.sum() > 1 else np.zeros(len(scores))
