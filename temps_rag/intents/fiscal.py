"""A fiscal period, where the passages' companies have different fiscal years."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from temps_rag.intents.intent import Intent, TimeMatch, either
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic


@dataclass(frozen=True, kw_only=True)
class ByFiscalYear(Intent):
    """Each passage is judged by the question as its own fiscal year reads it."""

    readings: Mapping[int | None, Intent]
    """By `Passage.fiscal_start`."""

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        parts = []
        for month, intent in self.readings.items():
            if isinstance(time_match := intent.compare(times, topic), str):
                return time_match
            own = np.array([passage.fiscal_start == month for passage in times.passages])[times.owner]
            parts.append(
                TimeMatch(
                    time_match.signals.times(own),
                    time_match.match & own,
                    time_match.near & own,
                    [(applies & own, words) for applies, words in time_match.words],
                    [group & own for group in time_match.groups],
                )
            )
        groups = [np.any(each, axis=0) for each in zip(*(part.groups for part in parts), strict=False)]
        return replace(either(parts), groups=groups)
