"""A change over time: "How has the fee changed since 2019?"."""

import re
from dataclasses import dataclass, replace

import numpy as np

from temps_rag.intents.intent import Intent, TimeMatch, TimeSearch
from temps_rag.intents.order import horizon
from temps_rag.intents.parser import QueryParser
from temps_rag.intents.period import Periods, read_periods
from temps_rag.intents.window import Within
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval

_OVER_TIME = re.compile(
    r"\b(?:(?:over|through(?:out)?|across) (?:time|the (?:years|months|decades))"
    r"|(?:year|month) by (?:year|month)|timeline of)\b",
    re.I,
)
_CHANGED = re.compile(
    r"\bhow (?:much )?(?:has|have|had|did)\b[^?]{1,120}?\b(?P<verb>chang|evolv|develop|gr[eo]w|mov"
    r"|shift|var[iy]|progress|trend|fluctuat|ris|f[ae]ll|improv|increas|decreas)\w*"
    r"|\b(?P<noun>trends?|evolution|history|trajectory|progression|development)\b",
    re.I,
)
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
        counted = time_match.match & ((topic.words[times.owner] >= _ON_TOPIC) & (topic.placing > 0.5))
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
    explicit, changed = _OVER_TIME.search(parser.rest), _CHANGED.search(parser.rest)
    if not (explicit or changed) or len(parser.mentions) > 1:
        return None
    days = Interval(*parser.mentions[0][2:4]) if parser.mentions else Interval(None, None)
    is_short = days.first is not None and days.last is not None and days.last - days.first < _SHORTEST
    if is_short or not (
        explicit or parser.mentions or (changed and changed["verb"] and "how ha" in changed[0].lower())
    ):
        return None
    within: Intent | None = Within(said="", windows=(days,))
    said = ""
    if periods := read_periods(parser):
        said = periods.said.removeprefix("asked")
        within = periods if None not in days else within
    if explicit:
        parser.take(*explicit.span())
    if changed:
        parser.take(changed.start(changed.lastgroup or 0), changed.end())
    assert isinstance(within, Periods | Within)
    return Change(
        said=f"asked for a change over time{said and ','}{said}",
        searches=(TimeSearch(days, exhaustive=True),) * bool(parser.mentions),
        mentions=within.mentions,
        within=within,
    )
