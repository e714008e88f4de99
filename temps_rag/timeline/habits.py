"""Habits, such as "on Thursdays". The grammar leaves them out, since they name no day."""

from collections.abc import Iterator
from typing import NamedTuple

from temps_rag.times import Mention
from temps_rag.times.cues import Cues, Found, cues_of, fold
from temps_rag.times.days import weekday


class Habit(NamedTuple):
    """Where a habit stands in a text, and its days of the week, from Monday as 0."""

    start: int
    end: int
    weekdays: set[int]


def habits_in(folded: str, cues: Cues, name: str = "habit") -> Iterator[Habit]:
    """Each match of the cue `name`, with the days that follow it: "Mondays to Wednesdays, and Fridays"."""
    end = 0
    for found in sorted(cues.find_all(name, folded)):
        if found.start < end:
            continue
        days, end = _weekdays(found), found.end
        while more := cues.starts("more_weekdays", folded, end):
            added, end = _weekdays(more), more.end
            if more.values("through"):
                added = [day % 7 for day in range(days[-1], added[-1] + 1 + 7 * (added[-1] < days[-1]))]
            days += added
        yield Habit(found.start, end, set(days))


def _weekdays(found: Found) -> list[int]:
    return [int(day) for value in found.values("weekday") for day in value.split()]


def find_habits(text: str, near: int, language: str) -> list[Mention]:
    """For each weekday of each habit in `text`, the first such day from `near` on."""
    days = (
        (habit, near + (day - weekday(near)) % 7)
        for habit in habits_in(fold(text), cues_of(language))
        for day in sorted(habit.weekdays)
    )
    return [Mention(*habit[:2], day, day, "period", (day, day), (day, day)) for habit, day in days]
