"""How each time in a pool stands to one asked period."""

import numpy as np

from temps_rag.arrays import Bools, Floats
from temps_rag.intents.intent import Signals, TimeMatch, fade, lead
from temps_rag.intents.order import beyond
from temps_rag.timeline.gaussians import nearness
from temps_rag.timeline.passage import YEAR
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval, Mention

# Days over which a state fades to a half: one that is said to begin or end, and any other.
_STATE_FADES, _EVENT_FADES = 25 * YEAR, 4 * YEAR
# News of a day is mostly told within this many days.
_TOLD_WITHIN = 10.0
# Two times in a passage tell one story around the asked time if each is within this many days of it.
_STORY = 15 * YEAR
_A_SEASON = 100
# A rough time is met if it comes this close to it.
_ROUGHLY = 0.45
# A period longer than this many days, and than twice the asked one, is a backdrop and not a date.
_BACKDROP = 800


def on_mention(times: Timeline, topic: Topic, asked: Mention) -> TimeMatch:
    """How each time stands to one asked time."""
    if asked.first is None or asked.last is None:
        return beyond(times, topic, Interval(asked.first, asked.last))
    first, last = asked.first, asked.last
    length, asked_length = times.last - times.first + 1, last - first + 1
    overlap = (np.minimum(times.last, last) - np.maximum(times.first, first) + 1).clip(0)
    gap = np.maximum(times.first - last, first - times.last).clip(0)
    # "Two months ago" is as good as met a few days either side of its day.
    slack = times.slack + asked.slack
    roughly = (slack > 0) * 0.5 ** ((gap / slack.clip(1)) ** 2)
    met = np.maximum(overlap / np.minimum(length, asked_length), roughly)
    narrower = length <= asked_length + 2 * slack + 1
    published = times.is_date & times.is_period
    own = published | (times.anchored & times.is_period)
    # The wider a period is than the asked one, the less it says of it.
    vague = np.where(times.is_period, fade(np.log(length / asked_length).clip(0) ** 2, 16), 1)
    vague *= np.where(times.is_period & (length > max(_BACKDROP, 2 * asked_length)), 0.2, 1)
    # "Since 1990" in a text is a state that may have ended, which is what `holds` weighs.
    supposed = np.isinf(times.last) & ~times.is_date & (times.first < first)
    lasting = fade(np.where(supposed, first - times.first, times.last - last).clip(0), times.reach)
    stated = met * vague * lasting * np.where(supposed, 0.2, 1)
    likeness = np.nan_to_num(overlap / (length + asked_length - overlap)) * ~published
    holds = _holds(times, topic, first, (met > 0.5) & ~supposed, narrower)
    told = ~times.is_date & ~times.aside & (asked.form != "range")
    # "The second quarter" overrules a date when a quarter is asked, but "tomorrow" does not.
    elsewhere = times.by_passage(times.anchored * (met == 0) * (length > 0.9 * asked_length))[times.owner] > 0
    soon_after = published * (times.first > last) * fade(gap, _TOLD_WITHIN) ** 2
    signals = Signals(
        inside=met * narrower * ~own,
        contains=stated * ~narrower * ~own,
        dated=met * vague * own * np.where(published & elsewhere, times.weight**2, 1),
        holds=holds,
        before=told * (times.first <= first) * (times.first > first - _STORY) * 1.0,
        after=told * (times.last >= last) * (times.last < last + _STORY) * 1.0,
        near=np.maximum(np.where(gap > 0, _near_end(times, first, last), 0), soon_after),
    )
    if asked.form == "range" and asked.opening and asked.closing:
        signals = signals.join(_ends(times, asked.opening, asked.closing))
    in_force = times.is_state(holds > 0.5)
    match = ((overlap > 0) | (roughly >= _ROUGHLY)) & ~supposed & (lasting > 0.5) | in_force
    near = ~match & (gap <= asked_length) & ~supposed
    ends = (signals.opens, "start"), (signals.closes, "end")
    words = [
        (likeness > 0.99, "matches it"),
        (match & ~narrower & (overlap >= asked_length), "contains it"),
        *((each > 0.9, f"matches its {end}") for each, end in ends if each is not None),
        (match & narrower & ~in_force, "falls in it"),
        (match & ~in_force, "overlaps it"),
        (in_force | (holds > 0.5) & ~times.is_date, "began earlier and may still hold"),
        (near, "is near it"),
    ]
    return TimeMatch(signals, match, near, words)


def _near_end(times: Timeline, first: float, last: float) -> Floats:
    """Nearness of the asked period to the end of each time that faces it."""
    earlier = times.last < first
    facing = (np.where(earlier, times.closing[side], times.opening[side]) for side in (0, 1))
    return np.nan_to_num(nearness(first, last, *facing))


def _holds(times: Timeline, topic: Topic, first: float, meets: Bools, narrower: Bools) -> Floats:
    """Signs of a state that began before the asked period, has no stated end, and has not been replaced."""
    fades = np.minimum(np.where((times.role != 0) | times.is_date, _STATE_FADES, _EVENT_FADES), times.reach)
    began = np.where(np.isinf(times.last), times.first < first, times.is_period & (times.last < first))
    began = np.nan_to_num(began * (times.role >= 0) * fade((first - times.opening[1]).clip(0), fades))
    # Whatever began later, and no later than the asked period, has taken over. News from the period itself
    # does so even in other words.
    news = meets * narrower * times.has_date[times.owner] * times.weight * (0.3 + topic.words[times.owner])
    successors = np.maximum(((times.first < first) | meets) * topic.rivalry, news) * np.isfinite(times.first)
    age = np.where(np.isfinite(times.first), -times.first, 0)
    return began * lead(age, successors, topic.rivalry) ** 2


def _ends(times: Timeline, opening: tuple[int, int], closing: tuple[int, int]) -> Signals:
    """Signs that a time is the start or the end of an asked range."""

    def near(asked: tuple[int, int], ends: tuple[Floats, Floats]) -> Floats:
        precise = ends[1] - ends[0] < max(asked[1] - asked[0] + 1, 2 * YEAR)
        return np.nan_to_num(nearness(*asked, *ends)) * precise * ~(times.is_date & times.is_period)

    opens = near(opening, times.opening) * np.where(times.role < 0, 0.5, 1)
    closes = near(closing, times.closing) * np.where(times.role > 0, 0.25, 1)
    return Signals(
        opens=opens,
        opens_exactly=opens * (np.maximum(times.opening[1] - times.opening[0], np.ptp(opening)) < _A_SEASON),
        closes=closes,
        turns=np.maximum(opens * (times.role > 0), closes * (times.role < 0)),
    )
