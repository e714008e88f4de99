"""What was in force at a time: "as of March 2023"."""

from dataclasses import dataclass, replace

import numpy as np

from temps_rag.intents.intent import Intent, TimeMatch, TimeSearch
from temps_rag.intents.order import ALMOST_A_DAY, Latest
from temps_rag.intents.overlap import on_mention
from temps_rag.intents.parser import QueryParser
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval, Mention


@dataclass(frozen=True, kw_only=True)
class AsOf(Intent):
    """The newest by the end of a period, or what names the period itself."""

    asked: Mention

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch:
        return in_force(times, topic, self.asked)


def in_force(times: Timeline, topic: Topic, asked: Mention) -> TimeMatch:
    """How each time stands to "as of" a period."""
    assert asked.first is not None and asked.last is not None
    newest = Latest(
        said="", days=(asked.first, asked.last + ALMOST_A_DAY), words=("is the newest by then", "is older")
    )
    line, named = newest.first_in_line(times, topic, np.ones(len(times))), on_mention(times, topic, asked)
    signals = line.signals._replace(inside=named.signals.inside, contains=named.signals.contains)
    return replace(
        line,
        signals=signals,
        match=line.match | named.match,
        near=named.near,
        words=[*line.words, *named.words],
    )


def read_as_of(parser: QueryParser) -> AsOf | None:
    """The one period that a question asks "as of"."""
    if len(parser.mentions) != 1:
        return None
    asked = parser.mentions[0]
    if asked.first is None or asked.last is None or not (cue := parser.find_around("as_of", *asked[:2])):
        return None
    parser.take(cue.start, cue.end)
    return AsOf(
        said=f"asked as of {parser.quote(asked.start, asked.end)}",
        searches=(TimeSearch(Interval(None, asked.last), "latest"),),
        mentions=(asked,),
        asked=asked,
    )
