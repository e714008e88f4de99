"""Counting from one time to another: "two days ago", "the past six weeks", "next quarter"."""

from temps_rag.times.days import (
    DAYS_IN,
    LONGEST_OFFSET,
    MONTHS_IN,
    Days,
    around,
    civil,
    fiscal_months,
    months,
    shift,
)
from temps_rag.times.reading import Reading, Term

FISCAL = frozenset({"fiscal", "financial", "tax"})


class Length:
    """Months and days, and the smallest unit that was named."""

    def __init__(self) -> None:
        self.months = self.days = 0
        self.unit, self.rough = "day", False

    def add(self, count: float, unit: str) -> None:
        if unit in MONTHS_IN:
            whole, part = divmod(count * MONTHS_IN[unit], 1)
            self.months += int(whole)
            self.days += round(part * 30)
            self.unit = "week" if part else "month" if count % 1 and unit == "year" else unit
        else:
            self.days += round(count * DAYS_IN[unit])
            self.unit = "week" if unit == "fortnight" else unit

    def is_absurd(self) -> bool:
        return self.moved(0, 1) > LONGEST_OFFSET

    def moved(self, day: int, direction: int) -> int:
        return shift(day, direction * self.months, "month") + direction * self.days


def from_anchor(length: Length, direction: int, end: int, reader: Reading, *, exact: bool = False) -> Term:
    """The time that lies `length` before the anchor (`direction` -1) or after it (1)."""
    if reader.anchor is None:
        return Term(end)
    day = length.moved(reader.anchor, direction)
    term = _point(length, day, end, exact=exact or direction > 0)
    term.anchored = True
    return term


def _point(length: Length, day: int, end: int, *, exact: bool) -> Term:
    """Two years ago is a year and two months ago a month, but two weeks ago is a day, give or take."""
    unit = length.unit
    size = shift(0, 1, unit)
    if length.rough:
        grain = unit if unit in ("day", "month") or size < 365 else "year"
        first, last = shift(day, -1, unit), shift(day, 1, unit)
        if unit in MONTHS_IN:
            first, last = around(first, grain)[0], around(last, grain)[1]
        return Term(end, (first, last), "window", slack=size // 2)
    if exact or unit not in MONTHS_IN:
        return Term(end, (day, day), slack=size // 2)
    grain = unit if size < 365 else "year"
    return Term(end, around(day, grain), grain, slack=size // 2)


def from_term(length: Length, direction: int, base: Term, end: int, *, stated: bool) -> Term | None:
    """The time that lies `length` from `base`, which is `stated` in the same phrase or was told earlier."""
    if base.days is None:
        return Term(end)
    first, last = base.days
    if last - first > shift(0, 1, length.unit) + 3:
        if stated:
            return None
        if last - first > 31 or length.days < 14:
            return Term(end)
        length.unit = "month"
    if stated and not length.rough:
        days: Days = length.moved(first, direction), length.moved(last + 1, direction) - 1
        term = Term(end, (days[0], days[0]) if first == last else days, base.grain)
    else:
        term = _point(length, length.moved((first + last) // 2, direction), end, exact=False)
    term.anchored, term.looks_back = base.anchored, direction < 0 and not stated
    return term


def window(end: int, day: int, count: int, unit: str, slack: int = 0, *, anchored: bool = True) -> Term:
    """The days from `day` to `count` units after it, or before it."""
    other = shift(day, count, unit)
    if not 0 < abs(other - day) <= LONGEST_OFFSET:
        return Term(end)
    return Term(end, (min(day, other), max(day, other)), "window", anchored=anchored, slack=slack)


def period_at(day: int, unit: str, kind: str | None, step: int, reader: Reading) -> Days:
    """The unit that holds `day`, or the one `step` on; `kind` is "fiscal", "academic" and the like."""
    if unit == "weekend":
        sunday = around(day, "week", step)[1]
        return sunday - 1, sunday
    year, month, _ = civil(day)
    if unit == "season" or (unit == "year" and kind in ("academic", "school")):
        return months(year - (month < 7) + step, 7, 12)
    is_fiscal = kind in FISCAL or (unit == "quarter" and kind is None and reader.conventions.fiscal_quarters)
    if is_fiscal and unit in ("year", "quarter"):
        start, length = reader.conventions.fiscal_start, 12 if unit == "year" else 3
        passed = (month - start) % 12
        named = year + (1 < start <= month)
        return fiscal_months(named, start, passed - passed % length + step * length, length)
    first, last = around(day, unit, step)
    return (first, last - 2) if unit == "week" and kind in ("work", "working", "business") else (first, last)
