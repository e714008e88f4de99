"""A version that the documents date: "as of v2.3", "since 1.10"."""

import re
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from temps_rag.intents.as_of import in_force
from temps_rag.intents.intent import Intent, TimeMatch
from temps_rag.intents.order import beyond
from temps_rag.intents.overlap import on_mention
from temps_rag.intents.parser import QueryParser
from temps_rag.intents.period import period
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval

# A version dates a passage if it stands this near the start of a line, or in its context.
_HEADING = 24
_MOST_MENTIONS = 200


@dataclass(frozen=True, kw_only=True)
class Version(Intent):
    """As for the day of the version."""

    side: str
    """One of "in", "as_of", "after", "before" and "until"."""
    versions: tuple[str, ...]

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        rows = [_row_of(version, times, topic) for version in self.versions]
        if None in rows:
            return f"no passage dates version {self.versions[rows.index(None)]}"
        days = sorted(int(edge[row]) for row in rows for edge in (times.first, times.last))
        first, last = days[0], days[-1]
        if len(rows) > 1 or self.side == "in":
            time_match = on_mention(times, topic, period(first, last))
        elif self.side == "as_of":
            time_match = in_force(times, topic, period(first, last))
        elif self.side == "after":
            time_match = beyond(times, topic, Interval(last + 1, None))
        else:
            time_match = beyond(times, topic, Interval(None, last if self.side == "until" else first - 1))
        return replace(time_match, note=f", dated {np.datetime64(first, 'D')}")


def _row_of(version: str, times: Timeline, topic: Topic) -> int | None:
    """The time of the passage that is headed by the version, or failing that, that names it beside a time."""
    pattern = re.compile(rf"{re.escape(version)}(?<![\d.]{'.' * len(version)})((?:\.\d+)*)(?![\da-z]|\.\d)")
    texts, found = topic.texts, []
    for match in islice(pattern.finditer(texts.lower), _MOST_MENTIONS):
        part = int(np.searchsorted(texts.starts, match.start(), side="right")) - 1
        offset = match.start() - texts.starts[part]
        own = np.flatnonzero((times.owner == part // 2) & times.is_period)
        beside = own[(times.clause[0][own] <= offset) & (offset < times.clause[1][own]) & (part % 2 == 0)]
        heads = part % 2 == 1 or match.start() - texts.lower.rfind("\n", 0, match.start()) <= _HEADING
        for row in (beside if len(beside) else own[times.is_date[own]])[:1].tolist():
            found.append((bool(match[1].strip(".0")), not (heads or len(beside)), times.first[row], row))
    return min(found)[-1] if found else None


def read_version(parser: QueryParser) -> Version | None:
    """The version, or the two, that a question counts from."""
    if not (any(map(str.isdigit, parser.folded)) and (cue := parser.find("version"))):
        return None
    side = cue.value("version_side") or cue.value("marked_side")
    # A bare number may be an amount or a date, so it yields to any time that the question names.
    if parser.mentions and (side == "in" or not cue.values("marked_version")):
        return None
    # What is "in 1.10" mostly says so, and then the number is part of the topic.
    versions = tuple(slot.value for slot in cue.slots if slot.name in ("dotted", "number"))
    stays = side == "in" and len(versions) == 1
    return Version(
        said=f"asked by version ('{parser.quote(cue.start, cue.end) if stays else parser.take_cue(cue)}')",
        side=side,
        versions=versions,
    )
