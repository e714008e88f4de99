"""A place in time's order: the latest, what holds now or held then, the first, the next."""

import re
from dataclasses import dataclass, replace

import numpy as np

from temps_rag.arrays import Bools, Floats
from temps_rag.intents.intent import Intent, Signals, TimeMatch, lead
from temps_rag.timeline.passage import YEAR
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval

ALMOST_A_DAY = 0.9999
# An open end is closed this far out, where a time must be put in order.
_HORIZON = 4 * YEAR
# What is left of a state that is said to have ended.
_OVER = 0.4
# A time is the first in line if those ahead of it add up to less than half of a rival as good as itself.
_LEADS = 2 / 3
_HEAD, _ON_TOPIC = 3, 0.8


@dataclass(frozen=True, kw_only=True)
class Extreme(Intent):
    """An end of the line of times on the topic."""

    phrase: str = ""
    """After "first" or "last", the pair of words that may turn out to be a name."""
    within: Intent | None = None
    """The asked time, in "the first release of 2020"."""

    def line(self, times: Timeline, topic: Topic, among: Floats) -> TimeMatch:
        raise NotImplementedError

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        outer = self.within.compare(times, topic) if self.within else None
        if self._is_name(topic):
            return outer or f"the passages use '{self.phrase}' as a name"
        if not isinstance(outer, TimeMatch):
            return outer or self.line(times, topic, np.ones(len(times)))
        inside = outer.match & (times.is_period | ~np.any(outer.match & times.is_period))
        inner = self.line(times, topic, inside * 1.0)
        leads = inner.signals.leads
        assert leads is not None
        signals = outer.signals.times((1 + leads) / 2)._replace(leads=leads)
        return replace(outer, signals=signals, words=[*inner.words[:1], *outer.words])

    def _is_name(self, topic: Topic) -> bool:
        """Whether a top passage on the topic says "first stage" too: a name, or the answer outright."""
        if not self.phrase:
            return False
        pattern = re.compile(r"\b" + r"[\s-]+".join(map(re.escape, self.phrase.split())) + r"\b", re.I)
        head = zip(topic.times.passages[:_HEAD], topic.words, strict=False)
        return any(words >= _ON_TOPIC and pattern.search(passage.text) for passage, words in head)


@dataclass(frozen=True, kw_only=True)
class Latest(Extreme):
    """The last to have begun by the end of `days`, if it was not over by their start."""

    days: tuple[float, float]
    told: tuple[str, str] = "is the newest", "is older"

    def line(self, times: Timeline, topic: Topic, among: Floats) -> TimeMatch:
        first, last = self.days
        start, _ = horizon(times)
        over = ~times.is_period & (times.last < first)
        ended = over | (times.is_period & (times.role < 0) & (times.last < first))
        side = among * (start <= last) * np.where(ended, _OVER, 1)
        # A stated end is news too, but what began at that time is newer.
        latest = np.where(over, times.closing[0], start) - ended
        still = ~times.is_period & (start <= last) & (times.last >= first) & np.isfinite(times.last)
        return in_line(topic, np.where(still, 0, last + 1 - latest), side, self.told, ~ended)


@dataclass(frozen=True, kw_only=True)
class Earliest(Extreme):
    """The first on the topic."""

    def line(self, times: Timeline, topic: Topic, among: Floats) -> TimeMatch:
        return in_line(topic, horizon(times)[0], among, ("is the oldest", "is later"))


@dataclass(frozen=True, kw_only=True)
class Next(Extreme):
    """The nearest that is still ahead."""

    now: float
    """Days, with the fraction of the day that has passed."""

    def line(self, times: Timeline, topic: Topic, among: Floats) -> TimeMatch:
        start, _ = horizon(times)
        today = np.floor(self.now)
        # A note that was written today is not ahead, but "the test is today" and "in September" may be.
        under_way = ~times.is_date & np.isfinite(times.last) & (times.last >= today)
        side = among * np.where(start > self.now, 1, under_way * np.where(times.first == today, 1, _OVER))
        time_match = in_line(topic, start.clip(self.now), side, ("is the next", "is further ahead"))
        return replace(time_match, match=side > 0, words=[*time_match.words, (side == 0, "is past")])


def beyond(times: Timeline, topic: Topic, days: Interval) -> TimeMatch:
    """The times inside `days`, which are open at one end; those nearest the other end lead."""
    first, last = horizon(times)
    first = np.floor(first)
    if days.first is not None:
        near, far, word = first - days.first, last - days.first, "after"
    else:
        assert days.last is not None
        near, far, word = days.last - last, days.last - first, "before"
    share = ((far + 1) / (far - near + 1)).clip(0, 1)
    side = np.where(far >= 0, np.minimum(2 * share**0.5, 1), 0)
    # A time that straddles the boundary is nearest, unless it is only the same month or year.
    side *= np.where(times.is_period & (near < 0), share, 1)
    # What ends after the boundary belongs before it.
    side *= np.where(times.is_period & (times.role < 0) & (word == "after"), 0.5, 1)
    time_match = in_line(topic, near.clip(0), side, (f"is nearest {word} it", f"is {word} it"))
    return replace(time_match, match=far >= 0)


def in_line(
    topic: Topic, distance: Floats, side: Floats, told: tuple[str, str], valid: Bools | bool = True
) -> TimeMatch:
    """The match where times on the right `side` queue by `distance`, and the first on the topic leads."""
    place = lead(distance, topic.rivalry * side, topic.rivalry)
    first = (side > 0) & (place >= _LEADS)
    words = [(first, told[0]), (side > 0, told[1])]
    return TimeMatch(Signals(leads=side * place), first & valid, np.zeros(len(side), bool), words)


def horizon(times: Timeline) -> tuple[Floats, Floats]:
    """Each time's start, to the clock where it has one, and its last day. Open ends are closed."""
    reach = np.minimum(times.reach, _HORIZON)
    first = np.where(np.isinf(times.first), times.last - reach, times.first)
    return first + np.nan_to_num(times.clock), np.where(np.isinf(times.last), first + reach, times.last)
