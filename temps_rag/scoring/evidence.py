"""What is known of one pool, before it is weighed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from temps_rag.arrays import Bools, Floats, Ints
from temps_rag.intents import Intent, Question, TimeMatch, for_fiscal_years
from temps_rag.scoring.retriever_scores import RetrieverScores
from temps_rag.text.language import detect_language
from temps_rag.timeline.passage import Passage
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Conventions

# Below this, a signal is noise: nothing in the pool is near the asked time or in force at it.
_NOISE = 0.1
# Words cannot judge a pool if one of so many at its top is in another language and shares under half of them.
_HEAD, _SHARED = 3, 0.5


@dataclass(frozen=True)
class Evidence:
    """A question's words and times, set against a pool's. Arrays have an entry for each passage."""

    question: Question
    intent: Intent
    retriever: RetrieverScores
    times: Timeline
    topic: Topic
    time_match: TimeMatch
    module: Floats | None = None
    """How well the TEMPS module finds each passage's time to fit, from 0 to 1. NaN where it did not read."""
    reader: Floats | None = None
    """The reader's logit for each passage. NaN where it did not read."""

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
    def rows(self) -> Ints:
        """The time of each passage that bears most on the question; -1 where it has none."""
        time_match, counts = self.time_match, ~self.times.incidental
        support = sum((values for values in time_match.signals if values is not None), 0 * self.times.role)
        fits = (4 * time_match.match + 2 * time_match.near) * counts
        return self.times.best_rows(fits + support * self.topic.trust / 8)

    @cached_property
    def has_time(self) -> Bools:
        return np.bincount(self.times.owner, minlength=len(self.times.passages)) > 0

    @cached_property
    def from_then(self) -> Floats:
        """How far each passage's own date is in the asked time, unless all its text is about another time."""
        dated, times = self.time_match.signals.dated, self.times
        return times.by_passage((0 if dated is None else dated) * times.is_record * 1.0)

    def is_foreign(self, among: Sequence[str] | None) -> bool:
        """Whether the best passages are in another language than the question. `among` limits the choice."""
        language = self.question.language
        head = zip(self.times.passages[:_HEAD], self.topic.wording.coverage, strict=False)
        return not self.question.only_time and any(
            shared < _SHARED and detect_language(passage.text, among, language) != language
            for passage, shared in head
        )

    def on(self, topic: Topic) -> "Evidence":
        """The same pool, compared again now that more is known of what is on the topic."""
        again = _compare(self.intent, topic)
        return self if isinstance(again, str) else replace(self, topic=topic, time_match=again)


def examine(
    question: Question,
    pool: Sequence[Passage],
    retriever: RetrieverScores,
    conventions: Conventions,
    documents: Sequence[object] = (),
) -> Evidence | str:
    """The evidence for a question about time; or, where it cannot be judged against this pool, why."""
    intent = for_fiscal_years(question, conventions, {each.fiscal_start for each in pool})
    topic = Topic(question.words, question.language, times := Timeline(pool), question.text, documents)
    found = _compare(intent, topic)
    return found if isinstance(found, str) else Evidence(question, intent, retriever, times, topic, found)


def _compare(intent: Intent, topic: Topic) -> TimeMatch | str:
    with np.errstate(all="ignore"):  # Open ends are infinite, and absent ones are NaN.
        return intent.compare(topic.times, topic) if len(topic.times) else TimeMatch.of_nothing()
