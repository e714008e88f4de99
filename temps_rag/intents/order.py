"""A place in time's order: the latest, what holds now or held then, the first, the next, the second."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from temps_rag.arrays import Bools, Floats
from temps_rag.intents.intent import Intent, Signals, TimeMatch, either, lead, unreplaced
from temps_rag.timeline.passage import YEAR
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval
from temps_rag.times.cues import fold

ALMOST_A_DAY = 0.9999
# An open end is closed this far out, where a time must be put in order.
_HORIZON = 4 * YEAR
# What is left of a state that is said to have ended.
_OVER = 0.4
# A time is the first in line if those ahead of it add up to less than half of a rival as good as itself.
_LEADS = 2 / 3
# Words are a name if one of so many top passages uses them, and holds this much of the topic.
_HEAD, _ON_TOPIC = 3, 0.8
# A passage is counted as one of a series if it holds this much of what the best holds of its words.
_ONE_OF_THEM = 0.7


class Line(NamedTuple):
    """Times in the order that a question counts them."""

    distance: Floats
    """The least comes first."""
    side: Floats
    """How far each time takes part, from 0 to 1."""
    valid: Bools | bool = True
    """Whether it can be a match, as a state that has ended cannot."""


@dataclass(frozen=True, kw_only=True)
class Order(Intent):
    """Some places in the line of times on the topic."""

    words: tuple[str, str]
    """How a reason describes the first in line, and the rest."""
    places: tuple[int, ...] = (1,)
    """Counted from 1: (2,) for the last but one, and (1, 2) for the last two."""
    series: str = ""
    """The words that say what is counted, as "board meeting" does in "the second board meeting"."""
    phrase: str = ""
    """The cue and the word after it, if the pair may turn out to be a name."""
    quoted: tuple[int, ...] = ()
    """Days that are part of the topic, as the end of 2030 is in "first promised a freeze through 2030"."""
    within: Intent | None = None
    """The asked time, in "the first release of 2020"."""

    @property
    def lasts(self) -> bool:
        """Whether the answer is something that holds until it is replaced."""
        return False

    def queue(self, times: Timeline, topic: Topic) -> Line:
        """The order in which this kind counts."""
        raise NotImplementedError

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        outer = self.within.compare(times, topic) if self.within else None
        if self._is_name(times, topic):
            return outer if outer and self.searches else f"the passages use '{self.phrase}' as a name"
        if isinstance(outer, str):
            return outer
        if outer is None:
            return self._at_places(times, topic, np.ones(len(times)))
        inside = outer.match & (times.is_period | ~np.any(outer.match & times.is_period))
        if isinstance(inner := self._at_places(times, topic, inside * 1.0), str):
            return outer
        leads = inner.signals.leads
        assert leads is not None
        signals = outer.signals.times((1 + leads) / 2)._replace(leads=leads)
        words = [(applies & inside, words) for applies, words in inner.words]
        return replace(outer, signals=signals, words=[*words, *outer.words], groups=inner.groups)

    def first_in_line(self, times: Timeline, topic: Topic, among: Floats) -> TimeMatch:
        """The match on the first place."""
        distance, side, valid = self._line(times, topic)
        return in_line(topic, distance, side * among, self.words, valid, lasts=self.lasts)

    def _at_places(self, times: Timeline, topic: Topic, among: Floats) -> TimeMatch | str:
        if self.places == (1,):
            return self.first_in_line(times, topic, among)
        distance, side, _ = self._line(times, topic)
        counts = side * among > 0
        steps = np.unique(distance[self._members(times, topic, counts)])
        matches = []
        for place, step in enumerate(steps.tolist(), start=1):
            if place in self.places:
                words = self.words[0] if place == 1 else f"is number {place} in that order", self.words[1]
                matches.append(in_line(topic, distance, counts * (distance == step) * 1.0, words))
        if not matches:
            return f"the passages date fewer than {self.places[0]} of them"
        time_match = either(matches)
        return replace(time_match, words=[*time_match.words, (counts, "has another place in that order")])

    def _line(self, times: Timeline, topic: Topic) -> Line:
        """The queue. Where dated passages name a quoted day, only they count, each by when it was written."""
        line = self.queue(times, topic)
        is_stated = ~(times.is_date & times.is_period)
        covers = [is_stated & (times.first <= day) & (day <= times.last) for day in self.quoted]
        written = (
            times.is_date & np.isin(times.owner, times.owner[np.any(covers, axis=0)]) if covers else None
        )
        if written is None or not written.any():
            return line
        row = times.best_rows(written * 1.0)[times.owner]
        return Line(line.distance[row], (line.side * written)[row], times.is_date)

    def _members(self, times: Timeline, topic: Topic, counts: Bools) -> Bools:
        """The times that each date one of the series. A passage with a date of its own gives at most one."""
        placing = topic.placing * counts
        is_best = times.best_rows(placing)[times.owner] == np.arange(len(times))
        rows = (placing > 0.5) & (is_best | ~times.has_date[times.owner])
        words, series = topic.relevance[times.owner], topic.of(self.series).coverage[times.owner]
        # A meeting is counted even if it did not discuss the topic.
        return rows & ((words >= _ONE_OF_THEM * (words * rows).max()) | (series >= _ONE_OF_THEM))

    def _is_name(self, times: Timeline, topic: Topic) -> bool:
        """Whether a top passage on the topic says "first stage" too: a name, or the answer outright."""
        head = zip(times.passages[:_HEAD], topic.relevance, strict=False)
        return bool(self.phrase) and any(
            words >= _ON_TOPIC and _as_words(self.phrase) in _as_words(passage.text)
            for passage, words in head
        )


@dataclass(frozen=True, kw_only=True)
class Latest(Order):
    """The last to have begun by the end of `days`, if it was not over by their start."""

    days: tuple[float, float]
    words: tuple[str, str] = "is the newest", "is older"
    has_happened: bool = False
    """Whether the answer is something that took place, so that a plan is not it."""

    @property
    def lasts(self) -> bool:
        return not self.has_happened

    def queue(self, times: Timeline, topic: Topic) -> Line:
        first, last = self.days
        start, _ = horizon(times)
        over = ~times.is_period & (times.last < first)
        ended = over | (times.is_period & (times.role < 0) & (times.last < first))
        side = (start <= last) * np.where(ended, _OVER, 1)
        if self.has_happened:
            side = side * ~_only_planned(times, topic, last)
        # A stated end is news too, but what began at that time is newer.
        latest = np.where(over, times.closing[0], start) - ended
        still = ~times.is_period & (start <= last) & (times.last >= first) & np.isfinite(times.last)
        return Line(np.where(still, 0, last + 1 - latest), side * 1.0, ~ended)


@dataclass(frozen=True, kw_only=True)
class Earliest(Order):
    """The first on the topic."""

    words: tuple[str, str] = "is the oldest", "is later"

    def queue(self, times: Timeline, topic: Topic) -> Line:
        return Line(horizon(times)[0], np.ones(len(times)))


@dataclass(frozen=True, kw_only=True)
class Next(Order):
    """The nearest that is still ahead."""

    now: float
    """Days, with the fraction of the day that has passed."""
    words: tuple[str, str] = "is the next", "is further ahead"

    def queue(self, times: Timeline, topic: Topic) -> Line:
        start, _ = horizon(times)
        today = np.floor(self.now)
        # A note that was written today is not ahead, but "the test is today" and "in September" may be.
        under_way = ~times.is_date & np.isfinite(times.last) & (times.last >= today)
        side = np.where(start > self.now, 1, under_way * np.where(times.first == today, 1, _OVER))
        return Line(start.clip(self.now), side)

    def first_in_line(self, times: Timeline, topic: Topic, among: Floats) -> TimeMatch:
        time_match, ahead = (
            super().first_in_line(times, topic, among),
            self.queue(times, topic).side * among > 0,
        )
        return replace(time_match, match=ahead, words=[*time_match.words, (~ahead, "is past")])


def _only_planned(times: Timeline, topic: Topic, today: float) -> Bools:
    """The dates of passages that only plan something on the topic, if others say what took place."""
    ahead = ~times.is_date & times.is_period & (times.first > today) & (topic.placing > 0.5)
    # A date keeps more than half of its weight where part of the text is outside the plan's clause.
    plans = times.is_date & (times.by_passage(ahead * 1.0)[times.owner] > 0) & (times.weight < 0.6)
    reports = topic.rivalry * ~plans * (times.first <= today)
    return plans & (reports.max() >= (topic.rivalry * plans).max() / 2)


def _as_words(text: str) -> str:
    """`text`, so that `in` finds one phrase in another however its words are separated."""
    return " ".join(fold(text).replace("-", " ").split())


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
    topic: Topic,
    distance: Floats,
    side: Floats,
    words: tuple[str, str],
    valid: Bools | bool = True,
    *,
    lasts: bool = False,
) -> TimeMatch:
    """The match where times on the right `side` queue by `distance`, and the first on the topic leads.

    A reason gives `words[0]` to that one time alone, and `words[1]` to those behind it.
    """
    rivals = topic.rivalry * side
    place = unreplaced(distance, rivals, topic) if lasts else lead(distance, rivals, topic.rivalry)
    in_it, first = side > 0, (side > 0) & (place >= _LEADS)
    leader = np.argmax(first * side * place * (topic.rivalry + 1e-9))
    is_leaders = topic.times.owner == topic.times.owner[leader]
    described = [
        (first & is_leaders, words[0]),
        (in_it & (distance == distance[leader]), "ties with the one that leads"),
        (in_it & (distance < distance[leader]), "would lead, but says less of the topic"),
        (in_it, words[1]),
    ]
    return TimeMatch(Signals(leads=side * place), first & valid, np.zeros(len(side), bool), described)


def horizon(times: Timeline) -> tuple[Floats, Floats]:
    """Each time's start, to the clock where it has one, and its last day. Open ends are closed."""
    reach = np.minimum(times.reach, _HORIZON)
    first = np.where(np.isinf(times.first), times.last - reach, times.first)
    return first + np.nan_to_num(times.clock), np.where(np.isinf(times.last), first + reach, times.last)
