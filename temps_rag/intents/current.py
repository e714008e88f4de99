"""What still holds, for a question that asks for no time: `prefer_current`."""

from dataclasses import dataclass

import numpy as np

from temps_rag.arrays import Floats
from temps_rag.intents.intent import Signals, TimeMatch
from temps_rag.intents.order import Latest
from temps_rag.text.words import terms
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic

# Two passages start to state the same thing, and surely do, where the shorter shares so much of its words.
_SAME = 0.3, 0.6
# So many of the passages that are most on the topic are compared, by so many of their first characters.
_MOST, _OPENING = 100, 2000
# What is left of a passage's place in line once a newer one has replaced it.
_REPLACED = 0.2


@dataclass(frozen=True, kw_only=True)
class StillCurrent(Latest):
    """A passage gives way only to a newer one that states the same thing. Age alone costs it nothing."""

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        distance, side, valid = self.queue(times, topic)
        counts = side * topic.placing
        # Each passage stands where its newest time on the topic does.
        rows = times.best_rows(np.where(counts > 0.5, -distance, -np.inf))
        place = np.where((rows >= 0) & (counts[rows] > 0.5), distance[rows], np.inf)
        replaced = (_same_thing(times, topic) * (place < place[:, None])).max(axis=1)[times.owner]
        match = (side > 0) & valid & (replaced < 0.5)
        words = [(match, "may still hold"), (side > 0, "has been replaced")]
        leads = side * (1 - (1 - _REPLACED) * replaced)
        return TimeMatch(Signals(leads=leads), match, np.zeros_like(match), words)


def _same_thing(times: Timeline, topic: Topic) -> Floats:
    """For each passage, how far each other one states the same thing about the topic, from 0 to 1."""
    chosen = np.argsort(-topic.relevance, kind="stable")[:_MOST]
    stems = [set(terms(times.passages[at].text[:_OPENING], topic.language)) for at in chosen]
    shared = np.array([[len(one & two) / (min(len(one), len(two)) or 1) for two in stems] for one in stems])
    words = topic.relevance[chosen]
    same = np.zeros((len(topic.relevance),) * 2)
    same[np.ix_(chosen, chosen)] = (
        np.interp(shared, _SAME, (0, 1)) * (words / words[:, None].clip(1e-6)).clip(max=1) ** 2
    )
    return same
