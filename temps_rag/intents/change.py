"""A change over time: "How has the fee changed since 2019?"."""

from dataclasses import dataclass, replace

import numpy as np

from temps_rag.intents.intent import Intent, TimeMatch, TimeSearch
from temps_rag.intents.order import horizon
from temps_rag.intents.parser import QueryParser
from temps_rag.intents.period import read_periods
from temps_rag.intents.window import Within
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval
from temps_rag.times.interval import ALL_TIME

# So many passages are shown from different parts of the period.
_PARTS = 5
# A passage counts as one of them if it holds this much of what the best holds of the question's words.
_ON_TOPIC = 0.6
_SHORTEST = 28


@dataclass(frozen=True, kw_only=True)
class Change(Intent):
    """Passages on the topic, spread over the asked time."""

    within: Intent

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        time_match = self.within.compare(times, topic)
        if isinstance(time_match, str):
            return time_match
        days = horizon(times)[0]
        counted = time_match.match & ((topic.relevance[times.owner] >= _ON_TOPIC) & (topic.placing > 0.5))
        if not counted.any():
            return time_match
        # The ends first, and then always the day that is farthest from those chosen.
        chosen = [days[counted].min(), days[counted].max()]
        while len(chosen) < _PARTS:
            chosen.append(days[counted][np.abs(days[counted, None] - chosen).min(axis=1).argmax()])
        nearest = np.abs(days[:, None] - np.unique(chosen)).argmin(axis=1)
        return replace(time_match, groups=[counted & (nearest == part) for part in range(len(set(chosen)))])


def read_change(parser: QueryParser) -> Change | None:
    """A question about how something changed, over one long period or over all time."""
    over_time = parser.find("over_time")
    changed = parser.find("changed") if over_time or parser.mentions else parser.find("has_changed")
    if not (over_time or changed) or len(parser.mentions) > 1:
        return None
    days = Interval(*parser.mentions[0][2:4]) if parser.mentions else ALL_TIME
    if days.first is not None and days.last is not None and days.last - days.first < _SHORTEST:
        return None
    periods = read_periods(parser)
    for cue in filter(None, (over_time, changed)):
        parser.take_cue(cue)
    within = periods if periods and None not in days else Within(said="", windows=(days,))
    return Change(
        said=f"asked for a change over time{periods.said.replace('asked', ',', 1) if periods else ''}",
        searches=(TimeSearch(days, exhaustive=True),) * bool(periods),
        mentions=within.mentions,
        within=within,
    )


def any_change() -> Change:
    """The intent of "What changed in the policy?", which names no time."""
    return Change(said="asked for a change over time", within=Within(said="", windows=(ALL_TIME,)))
