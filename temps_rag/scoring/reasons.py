"""What each passage's time has to do with the question: as a label, as days and in words."""

import numpy as np

from temps_rag.intents.parser import SURE
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.results import Explanation

_STAYS = "no passage's time bears on it, so the order stays"
# A match that holds less than this of what the best holds of the question's words is said to be off topic.
_OFF_TOPIC = 0.2


def explain(evidence: Evidence) -> list[Explanation]:
    """An explanation of each passage, from the time that bears most on the question."""
    times, time_match, topic = evidence.times, evidence.time_match, evidence.topic
    asked, is_sure = evidence.question.said + time_match.note, evidence.intent.certainty == SURE
    no_time = "the passage has no time" if evidence.bears else _STAYS
    found = [Explanation(f"{asked}; {no_time}", "undated" if is_sure else None)] * len(times.passages)
    owners = np.flatnonzero(evidence.rows >= 0)
    rows = evidence.rows[owners]
    counts = ~times.incidental[rows]
    fits = np.select(
        [time_match.match[rows] & counts, time_match.near[rows] & counts], ["match", "near"], "clash"
    )
    phrases = [
        (~counts, "is only named in passing"),
        *((each[rows], says) for each, says in time_match.words),
    ]
    phrase = np.select([holds for holds, _ in phrases], [says for _, says in phrases], "does not fit")
    strays = (fits == "match") & (topic.relevance[owners] < _OFF_TOPIC) & ~topic.anaphoric[owners]
    columns = owners, rows, phrase, fits, strays, times.first[rows], times.last[rows]
    for owner, row, says, fit, is_stray, first, last in zip(
        *(each.tolist() for each in columns), strict=True
    ):
        why = f"{times.quote(row)} {says}{', but seems to be about something else' * is_stray}"
        reason = f"{asked}; {why if evidence.bears else _STAYS}"
        found[owner] = Explanation(reason, fit if is_sure else None, _day(first), _day(last))
    return found


def _day(day: float) -> np.datetime64 | None:
    return None if abs(day) == np.inf else np.datetime64(int(day), "D")
