"""Times that are counted from events which the pool dates: "after the merger", "during the trip"."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from temps_rag.arrays import Bools, Floats
from temps_rag.intents.intent import Intent, Signals, TimeMatch
from temps_rag.intents.order import horizon, in_line
from temps_rag.intents.overlap import on_mention
from temps_rag.intents.parser import UNSURE
from temps_rag.intents.period import period
from temps_rag.intents.window import falling_in
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times.cues import cues_of, fold

# Less of the event's words than this is a chance overlap.
_ENOUGH = 0.5
# Times that fit the event's words equally well are told apart by their clauses, up to this many.
_MOST_TIES = 50
# Two passages fit some words alike if one holds this much of what the other does.
_ALIKE = 0.9
_UNDATED, _SAYS_SO = "no passage dates the event", "one passage speaks of both"


@dataclass(frozen=True)
class Event:
    """The words that name an event or a person."""

    words: str
    language: str
    which: int = 0
    """Of several occasions, 1 for the last and -1 for the first. 0 is the one that fits the words best."""

    def fit(self, times: Timeline, topic: Topic) -> Floats:
        """How much of the words each time speaks of, from 0 to 1. Its own clause counts twice."""
        wording = topic.of(self.words)
        return (2 * wording.in_clauses(wording.weights) + wording.coverage[times.owner]) / 3

    def locate(self, times: Timeline, topic: Topic) -> int | None:
        """The time that dates the event, if any does."""
        fit = self.fit(times, topic)
        if self.which and fit.max() >= _ENOUGH:
            occasions = np.flatnonzero(fit >= _ALIKE * fit.max())
            return int(occasions[np.argmax(self.which * horizon(times)[0][occasions])])
        ties = np.flatnonzero(fit >= max(fit.max() - 1e-9, _ENOUGH))[:_MOST_TIES].tolist()
        return min(ties, key=lambda row: self._preference(times, row), default=None)

    def gives_order(self, text: str) -> bool:
        """Whether a text itself says what came before or after something."""
        return bool(cues_of(self.language).find("gives_order", fold(text)))

    def _preference(self, times: Timeline, row: int) -> tuple[bool, bool, bool, int]:
        """A clause that says "after the merger" is not dated by the merger. Of the rest, the tersest is about
        the event, and not about a longer name that holds its words."""
        text = times.passages[times.owner[row]].text
        clause = text if times.is_date[row] else text[int(times.clause[0][row]) : int(times.clause[1][row])]
        clause = " ".join(clause.lower().split())
        is_reworded = self.words.lower() not in clause
        return self.gives_order(clause), is_reworded, bool(times.is_date[row]), clause.count(" ")


@dataclass(frozen=True, kw_only=True)
class AroundEvent(Intent):
    """The neighbour in time of the passage that dates the event."""

    event: Event
    direction: int
    """1 for after it, -1 for before."""
    days_away: tuple[float, float] | None = None
    """The least and the most days from it, where the question says: (1, 1) for "the day after"."""
    excludes_event: bool = False
    """Whether the question wants another occasion, as "again" does, and not the event's own passage."""

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        if (pivot := self.event.locate(times, topic)) is None:
            return _UNDATED
        owner, note = times.owner[pivot], _dated_by(times, [pivot])
        step, side = self._line(times, topic, pivot)
        word = "after" if self.direction > 0 else "before"
        if self.days_away:
            return replace(self._at_a_distance(times, topic, pivot, side), note=note)
        time_match = in_line(topic, step, side, (f"is nearest {word} it", f"is {word} it"))
        if self.excludes_event:
            return replace(time_match, match=side > 0, note=note)
        # A passage that goes on to tell what came before or after is most likely the answer itself.
        certainty = UNSURE if self.event.gives_order(times.passages[owner].text) else 1
        signals = time_match.signals.times(certainty)
        return replace(time_match, signals=signals, match=(side > 0) | (times.owner == owner), note=note)

    def _line(self, times: Timeline, topic: Topic, pivot: int) -> tuple[Floats, Floats]:
        """How many days each time is from the event, and how far it is on the asked side, from 0 to 1."""
        owner = times.owner[pivot]
        eligible = ~((times.owner == owner) & times.is_date)
        eligible[pivot] = False
        by_date = times.is_period[pivot] if times.is_date[pivot] else times.anchored[pivot]
        if by_date and not self.excludes_event and topic.of(self.event.words).action.any():
            # A message that tells of an event mostly tells what came of it too. Only a passage that says
            # more about the rest of the question may pass it.
            eligible &= (topic.action > topic.action[owner])[times.owner]
        first, last = horizon(times)
        # Of two times that start together, the one that ends sooner comes first.
        step = self.direction * (first - first[pivot] + 1e-6 * (last - last[pivot]))
        # What was said to end by the time the event began is before it, even in the same year.
        ends = times.is_period & (times.role < 0)
        side = np.where(ends & (step == 0), self.direction < 0, step > 0) * eligible
        return step, side * np.where(ends & (self.direction > 0), 0.5, 1)

    def _at_a_distance(self, times: Timeline, topic: Topic, pivot: int, side: Floats) -> TimeMatch:
        """The times that are `days_away` from the event. Failing those, the nearest to them leads."""
        assert self.days_away is not None
        first, last = horizon(times)
        edge = last[pivot] if self.direction > 0 else np.floor(first[pivot])
        away = self.direction * (np.floor(first) - edge)
        miss = np.maximum(self.days_away[0] - away, away - self.days_away[1]).clip(0)
        is_then = (miss == 0) & (times.owner != times.owner[pivot])
        nearest = in_line(topic, miss, np.maximum(side, is_then), ("is nearest to then", "is not from then"))
        inside = falling_in(times, is_then * 1.0, ("is from then", "is not from then"))
        return replace(
            nearest,
            signals=nearest.signals.join(inside.signals),
            match=is_then,
            near=nearest.match & ~is_then,
            words=[inside.words[0], *nearest.words],
        )


@dataclass(frozen=True, kw_only=True)
class WithinEvents(Intent):
    """What falls between two events, or during one."""

    events: tuple[Event, ...]

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        located = [event.locate(times, topic) for event in self.events]
        pivots = [row for row in located if row is not None]
        if len(set(pivots)) < len(self.events):
            return _UNDATED
        first, last = horizon(times)
        is_event = np.isin(times.owner, times.owner[pivots])
        if len(pivots) == 2:
            earlier, later = sorted(pivots, key=first.__getitem__)
            start, end = max(first[earlier], last[earlier]), first[later]
        else:
            is_event = self._parts(times, topic, pivots[0])
            start, end = np.floor(first[is_event].min()), last[is_event].max()
            # A passage that names both the event and the topic is the answer, whatever its time.
            if topic.action.min() < _ALIKE * topic.action.max() <= topic.action[times.owner[pivots[0]]]:
                return _SAYS_SO
        start, end = sorted((int(np.floor(start)), int(np.floor(end))))
        time_match = on_mention(times, topic, period(start, end))
        return replace(
            time_match,
            signals=time_match.signals.times(~is_event),
            match=time_match.match | is_event,
            words=[(is_event, "dates the event"), *time_match.words],
            note=_dated_by(times, pivots),
        )

    def _parts(self, times: Timeline, topic: Topic, pivot: int) -> Bools:
        """The times that mark out one event: its own period, or the days of the passages that name it."""
        fit = self.events[0].fit(times, topic)
        lasts = (fit >= _ENOUGH) & (times.last > times.first) & ~times.is_date
        if lasts.any():
            return np.arange(len(times)) == np.argmax(fit * lasts)
        names_it = times.by_passage(fit)[times.owner] >= fit[pivot] / 3
        return names_it & (~times.is_date | (times.by_passage(~times.is_date * 1.0)[times.owner] == 0))


@dataclass(frozen=True, kw_only=True)
class TwoEvents(Intent):
    """The order of two events, or the time between them. The answer needs the best passage on each."""

    events: tuple[Event, Event]
    direction: int = 0
    """1 if the question is whether the first came after the second, and -1 for before."""

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        one, two = (topic.of(event.words).coverage for event in self.events)
        rows, start = times.best_rows(topic.placing), horizon(times)[0]
        second = int(two.argmax())
        # Where the first event took place more than once, an occasion on the asked side answers the question.
        on_that_side = (rows >= 0) & (self.direction * (start[rows] - start[rows[second]]) > 0)
        first = int(np.argmax(one * np.where(on_that_side, 1, _ALIKE)))
        if min(one[first], two[second]) == 0 or min(rows[first], rows[second]) < 0:
            return "the passages do not date both events"
        if one[second] >= _ALIKE * one[first] or two[first] >= _ALIKE * two[second]:
            return _SAYS_SO
        groups = [times.owner == first, times.owner == second]
        everything = np.ones(len(times), bool)
        return TimeMatch(
            Signals(leads=np.maximum(groups[0], _ALIKE * groups[1])),
            match=everything,
            near=~everything,
            words=[(groups[0] | groups[1], "dates one of them"), (everything, "dates neither")],
            groups=groups,
        )


def _dated_by(times: Timeline, rows: Iterable[int]) -> str:
    """What a reason adds about the times that date an event."""
    return f", dated by {' and '.join(times.quote(row).rstrip(',') for row in rows)}"
