"""How each time in a pool stands to one asked period."""

import numpy as np

from temps_rag.arrays import Floats
from temps_rag.intents.intent import Signals, TimeMatch, fade, unreplaced
from temps_rag.intents.order import beyond
from temps_rag.timeline.gaussians import nearness
from temps_rag.timeline.passage import YEAR
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval, Mention

# Days over which a state fades to a half: one that is said to begin or end, and any other.
_STATE_FADES, _EVENT_FADES = 25 * YEAR, 4 * YEAR
# How far what an event brought about is taken to hold, beside a state.
_EVENT_HOLDS = 0.5
# News of a day is mostly told within this many days.
_NEWS_WITHIN = 10.0
# Two times in a passage surround the asked time if each is within this many days of it.
_AROUND = 15 * YEAR
_A_SEASON, _A_QUARTER = 100, (85, 95)
# A time that is this near the start or the end of an asked range is said to match it.
_SAME_END = 0.45
# A rough time is met if it comes this close to it.
_ROUGHLY = 0.45
# A period longer than this many days, and than twice the asked one, is a backdrop and not a date.
_BACKDROP = 800


def on_mention(times: Timeline, topic: Topic, asked: Mention) -> TimeMatch:
    """How each time stands to one asked time."""
    if asked.first is None or asked.last is None:
        return beyond(times, topic, Interval(asked.first, asked.last))
    days = _Overlap(times, asked.first, asked.last, asked.slack)
    holds = _holds(times, topic, days)
    around = ~times.is_date & ~times.incidental & (asked.form != "range")
    signals = _meeting(times, days)._replace(
        holds=holds,
        before=around * (times.first <= days.first) * (times.first > days.first - _AROUND) * 1.0,
        after=around * (times.last >= days.last) * (times.last < days.last + _AROUND) * 1.0,
        near=_near(times, days),
    )
    if asked.form == "range" and asked.opening and asked.closing:
        signals = signals.join(_ends(times, asked.opening, asked.closing))
    in_force = times.is_state & (holds > 0.5)
    touches = (days.shared > 0) | (days.roughly >= _ROUGHLY)
    match = touches & ~days.may_have_ended & (days.lasting > 0.5) | in_force
    near = ~match & (days.gap <= days.asked_length) & ~days.may_have_ended
    is_same = (times.first == days.first) & (times.last == days.last) & ~(times.is_date & times.is_period)
    ends = (signals.opens, "start"), (signals.closes, "end")
    words = [
        (is_same, "matches it"),
        (match & ~days.narrower & (days.shared >= days.asked_length), "contains it"),
        *((each > _SAME_END, f"matches its {end}") for each, end in ends if each is not None),
        (match & days.narrower & ~in_force, "falls in it"),
        (match & ~in_force, "overlaps it"),
        (in_force, "began earlier and may still hold"),
        (near, "is near it"),
    ]
    return TimeMatch(signals, match, near, words)


class _Overlap:
    """The days of each time in a pool, set against those of one asked period."""

    def __init__(self, times: Timeline, first: int, last: int, slack: int) -> None:
        self.first, self.last = first, last
        self.length, self.asked_length = times.last - times.first + 1, last - first + 1
        self.shared = (np.minimum(times.last, last) - np.maximum(times.first, first) + 1).clip(0)
        self.gap = np.maximum(times.first - last, first - times.last).clip(0)
        leeway = times.slack + slack
        self.roughly = (leeway > 0) * 0.5 ** ((self.gap / leeway.clip(1)) ** 2)
        """From 1 to 0: "two months ago" is as good as met a few days either side of its day."""
        # Of several records near a rough time, the nearest is meant.
        nearly = self.roughly * np.where(times.is_date, fade(self.gap, 2 * leeway), 1)
        self.met = np.maximum(self.shared / np.minimum(self.length, self.asked_length), nearly)
        """The share of the shorter of the two that lies in the other."""
        self.narrower = self.length <= self.asked_length + 2 * leeway + 1
        self.may_have_ended = np.isinf(times.last) & ~times.is_date & (times.first < first)
        """As "since 1990" in a text may have, by the asked time. `_holds` weighs that."""
        apart = np.where(self.may_have_ended, first - times.first, times.last - last)
        self.lasting = fade(apart.clip(0), times.reach)
        """From 1 to 0: how far an open end reaches the asked time. "After 1613" is not about 1996."""


def _meeting(times: Timeline, days: _Overlap) -> Signals:
    """Signs, from 0 to 1, that a time lies in the asked one or contains it."""
    is_own = times.is_date | (times.anchored & times.is_period)
    # The wider a period is than the asked one, the less it says of it.
    width = fade(np.log(days.length / days.asked_length).clip(0) ** 2, 16)
    is_backdrop = days.length > max(_BACKDROP, 2 * days.asked_length)
    met = days.met * np.where(times.is_period, width * np.where(is_backdrop, 0.2, 1), 1)
    stated = met * days.lasting * np.where(days.may_have_ended, 0.2, 1)
    # "The second quarter" overrules a date when a quarter is asked, but "tomorrow" does not.
    is_quarter = (
        times.is_period & ~times.is_date & (days.length > _A_QUARTER[0]) & (days.length < _A_QUARTER[1])
    )
    other_periods = (times.anchored | is_quarter) * (days.met == 0) * (days.length > 0.9 * days.asked_length)
    overruled = times.is_date & times.is_period & (times.by_passage(other_periods)[times.owner] > 0)
    dated = np.where(days.narrower | times.is_period, met, stated) * np.where(overruled, times.weight**2, 1)
    return Signals(
        inside=days.met * days.narrower * ~is_own,
        contains=stated * ~days.narrower * ~is_own,
        dated=dated * is_own,
    )


def _near(times: Timeline, days: _Overlap) -> Floats:
    """From 0 to 1: a time is next to the asked one, or its passage was written just after it."""
    earlier = times.last < days.first
    facing = (np.where(earlier, times.closing[side], times.opening[side]) for side in (0, 1))
    next_to = np.nan_to_num(nearness(days.first, days.last, *facing)) * (days.gap > 0)
    soon_after = (
        times.is_date * times.is_period * (times.first > days.last) * fade(days.gap, _NEWS_WITHIN) ** 2
    )
    return np.maximum(next_to, soon_after)


def _holds(times: Timeline, topic: Topic, days: _Overlap) -> Floats:
    """Signs of a state that began before the asked period, has no stated end, and has not been replaced."""
    first, meets = days.first, (days.met > 0.5) & ~days.may_have_ended
    fades = np.where((times.role != 0) | times.is_date, _STATE_FADES, _EVENT_FADES)
    fades = np.where(np.isfinite(times.reach), times.reach, fades)
    began = np.where(np.isinf(times.last), times.first < first, times.is_period & (times.last < first))
    began = np.nan_to_num(began * (times.role >= 0) * fade((first - times.opening[1]).clip(0), fades))
    # Whatever began later, and no later than the asked period, has taken over. In a dated text that is its
    # date, or a state that it says began: the other times that it names replace nothing.
    counts = (times.is_date | times.is_state | ~times.has_date[times.owner]) & np.isfinite(times.first)
    news = meets * days.narrower * times.is_date * times.weight * topic.relevance[times.owner] ** 2
    successors = np.maximum(((times.first < first) | meets) * topic.rivalry, news) * counts
    age = np.where(np.isfinite(times.first), -times.first, 0)
    return began * np.where(times.is_state, 1, _EVENT_HOLDS) * unreplaced(age, successors, topic) ** 2


def _ends(times: Timeline, opening: tuple[int, int], closing: tuple[int, int]) -> Signals:
    """Signs that a time is the start or the end of an asked range."""

    def near(asked: tuple[int, int], ends: tuple[Floats, Floats]) -> Floats:
        precise = ends[1] - ends[0] < max(asked[1] - asked[0] + 1, 2 * YEAR)
        return np.nan_to_num(nearness(*asked, *ends)) * precise * ~(times.is_date & times.is_period)

    opens = near(opening, times.opening) * np.where(times.role < 0, 0.5, 1)
    closes = near(closing, times.closing) * np.where(times.role > 0, 0.25, 1)
    is_exact = np.maximum(times.opening[1] - times.opening[0], np.ptp(opening)) < _A_SEASON
    # To name the month as well as the year, or to say that something began then, is a surer sign.
    return Signals(opens=opens * (0.5 + 0.35 * is_exact + 0.15 * (times.role > 0)), closes=closes)
