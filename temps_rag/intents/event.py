"""Before or after an event or a person that the pool dates: "after the merger", "before Reyes"."""

import re
from dataclasses import dataclass, replace

import numpy as np

from temps_rag.intents.cues import UNSURE, find_event
from temps_rag.intents.intent import Intent, TimeMatch
from temps_rag.intents.order import horizon, in_line
from temps_rag.intents.parser import QueryParser
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic

# Less of the event's words than this is a chance overlap.
_ENOUGH = 0.5
_TELLS_SEQUENCE = re.compile(
    r"\b(?:after|before|then|later|earlier|previously|succe\w+|replac\w+|follow\w+|prece\w+)\b"
)
# Times that fit the event's words equally well are told apart by their clauses, up to this many.
_MOST_TIES = 50


@dataclass(frozen=True, kw_only=True)
class AroundEvent(Intent):
    """The neighbour in time of the passage that dates the event."""

    event: str
    direction: int
    """1 for after it, -1 for before."""

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch | str:
        wording = topic.of(self.event)
        fit = (2 * wording.in_clauses(wording.weights) + wording.coverage[times.owner]) / 3
        if fit.max() < _ENOUGH:
            return "no passage dates the event"
        ties = np.flatnonzero(fit >= fit.max() - 1e-9)[:_MOST_TIES].tolist()
        pivot = min(ties, key=lambda row: self._preference(times, row))
        owner = times.owner[pivot]
        eligible = ~((times.owner == owner) & times.is_date)
        eligible[pivot] = False
        by_date = times.is_period[pivot] if times.is_date[pivot] else times.anchored[pivot]
        if by_date and wording.action.any():
            # A message that tells of an event mostly tells what came of it too. Only a passage that says
            # more about the rest of the question may pass it.
            eligible &= (topic.action > topic.action[owner])[times.owner]
        first, last = horizon(times)
        # Of two times that start together, the one that ends sooner comes first.
        step = self.direction * (first - first[pivot] + 1e-6 * (last - last[pivot]))
        # What was said to end by the time the event began is before it, even in the same year.
        ends = times.is_period & (times.role < 0)
        side = np.where(ends & (step == 0), self.direction < 0, step > 0) * eligible
        side = side * np.where(ends & (self.direction > 0), 0.5, 1)
        word = "after" if self.direction > 0 else "before"
        time_match = in_line(topic, step, side, (f"is nearest {word} it", f"is {word} it"))
        # A passage that goes on to tell what came before or after is most likely the answer itself.
        certainty = UNSURE if _TELLS_SEQUENCE.search(times.passages[owner].text.lower()) else 1
        signals = time_match.signals.times(certainty)
        match = (side > 0) | (times.owner == owner)
        return replace(time_match, signals=signals, match=match, note=f", dated {times.quote(pivot)}")

    def _preference(self, times: Timeline, row: int) -> tuple[bool, bool, bool, int]:
        """A clause that says "after the merger" is not dated by the merger. Of the rest, the tersest is about
        the event, and not about a longer name that holds its words."""
        text = times.passages[times.owner[row]].text
        clause = text if times.is_date[row] else text[int(times.clause[0][row]) : int(times.clause[1][row])]
        clause = " ".join(clause.lower().split())
        told = bool(_TELLS_SEQUENCE.search(clause))
        return told, self.event.lower() not in clause, bool(times.is_date[row]), clause.count(" ")


def read_event(parser: QueryParser) -> AroundEvent | None:
    """The event that the answer should precede or follow, if any."""
    if parser.mentions or not (cue := find_event(parser)):
        return None
    return AroundEvent(
        said=f"asked {cue.kind} an event ('{parser.take(cue.start, cue.end)}')",
        certainty=cue.certainty,
        event=" ".join(cue.phrase.split()),
        direction=1 if cue.kind == "after" else -1,
    )
