"""What is known of one pool, before it is weighed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from temps_rag.arrays import Bools, Floats, Ints
from temps_rag.intents import Intent, Question, TimeMatch
from temps_rag.scoring.retriever_scores import RetrieverScores
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic

# Below this, a signal is noise: nothing in the pool is near the asked time or in force at it.
_NOISE = 0.1


@dataclass(frozen=True)
class Evidence:
    """A question's words and times, set against a pool's. Arrays have an entry for each passage."""

    question: Question
    intent: Intent
    retriever: RetrieverScores
    times: Timeline
    topic: Topic
    time_match: TimeMatch

    def best(self, signal: str) -> Floats:
        """The most that any of a passage's times shows of a signal, as far as that time is trusted."""
        if signal not in self._best:
            values = getattr(self.time_match.signals, signal)
            trust = self.topic.placing if signal == "leads" else self.topic.trust
            nothing = np.zeros(len(self.times.passages))
            self._best[signal] = nothing if values is None else self.times.by_passage(values * trust)
        return self._best[signal]

    @cached_property
    def _best(self) -> dict[str, Floats]:
        return {}

    @cached_property
    def bears(self) -> bool:
        """Whether any time is near the asked one, or in force at it."""
        signals = self.time_match.signals._replace(before=None, after=None)
        return any(values is not None and values.max(initial=0) >= _NOISE for values in signals)

    @cached_property
    def has_time(self) -> Bools:
        return np.bincount(self.times.owner, minlength=len(self.times.passages)) > 0

    @cached_property
    def fits(self) -> Floats:
        """How well the best of a passage's times fits the asked one. The second in line fits little."""
        return np.max([*map(self.best, ("inside", "contains", "dated")), self.best("leads") ** 2], axis=0)

    @cached_property
    def rows(self) -> Ints:
        """The time of each passage that bears most on the question; -1 where it has none."""
        time_match = self.time_match
        support = sum((values for values in time_match.signals if values is not None), 0 * self.times.role)
        return self.times.best_rows(
            (4 * time_match.match + 2 * time_match.near) * ~self.times.aside + support * self.topic.trust / 8
        )


def examine(
    question: Question, intent: Intent, retriever: RetrieverScores, times: Timeline, topic: Topic
) -> Evidence | str:
    """The evidence; or, where the question cannot be judged against this pool, why."""
    if not len(times):
        return Evidence(question, intent, retriever, times, topic, TimeMatch.of_nothing())
    with np.errstate(all="ignore"):  # Open ends are infinite, and absent ones are NaN.
        time_match = intent.compare(times, topic)
    return (
        time_match
        if isinstance(time_match, str)
        else Evidence(question, intent, retriever, times, topic, time_match)
    )
