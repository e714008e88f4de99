"""A time as far as it has been read."""

from collections.abc import Callable
from dataclasses import dataclass

from temps_rag.times.days import Days
from temps_rag.times.interval import Form

Place = Callable[[int], Days | None]


@dataclass(slots=True)
class Term:
    """With no days and no `place` it is no time, but its words are used up."""

    end: int
    days: Days | None = None
    grain: str = "day"
    """The unit that it names: day, week, month, quarter, year and so on."""
    weak: bool = False
    """Whether it needs support, as "May" or "1500" does: a range, or a larger expression around it."""
    anchored: bool = False
    slack: int = 0
    place: Place | None = None
    """For what comes round again ("March", "the 5th", "Friday"): its days in the nth `cycle`."""
    cycle: str = "year"
    form: Form = "period"
    start: int = 0
    looks_back: bool = False
    """Whether it glances back, as "a year earlier" does, and leaves the reference time where it is."""
    incidental: bool = False
    """Whether it only serves a comparison, so that nothing later is counted from it."""
    fiscal: bool = False
    calendar: bool = False
    """Whether the text marks it as not fiscal: "calendar 2021"."""
