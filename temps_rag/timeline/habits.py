"""Habits, such as "on Thursdays". The grammar leaves them out, since they name no day."""

import re

from temps_rag.times import Mention
from temps_rag.times.days import weekday

_NAMES = "monday tuesday wednesday thursday friday saturday sunday".split()
_DAYS_OF = {name: {number} for number, name in enumerate(_NAMES)} | {
    "weekend": {5, 6},
    "weekday": {0, 1, 2, 3, 4},
    "workday": {0, 1, 2, 3, 4},
}
_DAY = re.compile("|".join(_DAYS_OF))
_ONE = f"(?:{_DAY.pattern})"
_MORE = rf"(?:(?:, |,? and |,? or | & | to | through |[-–/]){_ONE}s?)*"
HABIT = re.compile(
    rf"\b(?:(?:every|each|on a(?: typical| normal)?) (?:other )?{_ONE}"
    rf"|{_ONE}(?:s| (?:morning|afternoon|evening|night)s)){_MORE}\b"
)
"""For lower-case text."""
_RUN = re.compile(rf"({_ONE})s?(?: to | through |[-–])({_ONE})")
_SIGNS = ("days", "ends", "every ", "each ", "ings", "nights", "noons")


def weekdays_in(words: str) -> set[int]:
    """The days of the week that a habit names, from Monday as 0."""
    days = {day for name in _DAY.findall(words) for day in _DAYS_OF[name]}
    for start, end in _RUN.findall(words):
        low, high = min(_DAYS_OF[start]), max(_DAYS_OF[end])
        days |= {day % 7 for day in range(low, high + 1 + 7 * (high < low))}
    return days


def find_habits(text: str, near: int) -> list[Mention]:
    """For each weekday of each habit in `text`, the first such day from `near` on."""
    lower = text.replace("İ", "i").lower()
    if not any(sign in lower for sign in _SIGNS):
        return []
    days = (
        (match.span(), near + (day - weekday(near)) % 7)
        for match in HABIT.finditer(lower)
        for day in sorted(weekdays_in(match[0]))
    )
    return [Mention(*span, day, day, "period", (day, day), (day, day)) for span, day in days]
