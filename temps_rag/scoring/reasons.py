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
    times, time_match = evidence.times, evidence.time_match
    asked, is_sure = evidence.question.said + time_match.note, evidence.intent.certainty == SURE
    undated = Explanation(
        f"{asked}; {'the passage has no time' if evidence.bears else _STAYS}", "undated" if is_sure else None
    )
    found = [undated] * len(times.passages)
    owners = np.flatnonzero(evidence.rows >= 0)
    rows = evidence.rows[owners]
    words = [*(told for _, told in time_match.words), "does not fit"]
    told = np.array([*(applies[rows] for applies, _ in time_match.words), np.ones(len(rows), bool)]).argmax(
        axis=0
    )
    counts = ~times.aside[rows]
    fits = np.select(
        [time_match.match[rows] & counts, time_match.near[rows] & counts], ["match", "near"], "clash"
    )
    aside = (fits == "match") & (evidence.topic.words[owners] < _OFF_TOPIC) & ~evidence.topic.leans[owners]
    columns = owners, rows, told, fits, aside, times.first[rows], times.last[rows]
    for owner, row, which, fit, is_aside, first, last in zip(
        *(each.tolist() for each in columns), strict=True
    ):
        why = f"{times.quote(row)} {words[which]}{', but seems to be about something else' * is_aside}"
        found[owner] = Explanation(
            f"{asked}; {why if evidence.bears else _STAYS}", fit if is_sure else None, _day(first), _day(last)
        )
    return found


def _day(day: float) -> np.datetime64 | None:
    return None if abs(day) == np.inf else np.datetime64(int(day), "D")
