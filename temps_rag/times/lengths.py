"""Counting from one time to another: "two days ago", "the past six weeks", "next quarter"."""

from temps_rag.times.days import (
    DAYS_IN,
    LONGEST_OFFSET,
    MONTHS_IN,
    Days,
    around,
    civil,
    months,
    shift,
    working_day,
)
from temps_rag.times.parser import Parser
from temps_rag.times.terms import Term

FISCAL = ("fiscal", "fiscal_quarter", "business")
AS_LONG_AS = {
    **dict.fromkeys(["fiscal", "business", "academic", "season"], "year"),
    **dict.fromkeys(["workweek", "weekend"], "week"),
    "fiscal_quarter": "quarter",
}
"""The plain unit that has the length of each special one."""
_IN_A_DAY = {"hour": 24, "minute": 1440}


class Length:
    """Months and days, and the smallest unit that was named."""

    def __init__(self) -> None:
        self.months = self.days = self.workdays = 0
        self.unit, self.rough = "day", False

    def add(self, count: float, unit: str) -> None:
        unit = AS_LONG_AS.get(unit, unit)
        if unit in _IN_A_DAY:
            self.add(count // _IN_A_DAY[unit], "day")
        elif unit == "half":
            self.add(6 * count, "month")
        elif unit == "workday":
            self.workdays += int(count)
        elif unit in MONTHS_IN:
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
        day = shift(day, direction * self.months, "month") + direction * self.days
        return working_day(day, direction * self.workdays) if self.workdays else day


def from_anchor(length: Length, direction: int, end: int, parser: Parser, *, exact: bool = False) -> Term:
    """The time that lies `length` before the anchor (`direction` -1) or after it (1)."""
    if parser.anchor is None:
        return Term(end)
    day = length.moved(parser.anchor, direction)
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
    """The time that lies `length` from `base`, which is `stated` in the same phrase or else earlier."""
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


def period_at(day: int, unit: str, step: int, parser: Parser) -> Days | None:
    """The unit that holds `day`, or the one `step` on. Any unit of the tables will do."""
    if unit in ("hour", "minute", "workday"):
        return (working_day(day, step),) * 2 if unit == "workday" and step else None
    if unit in ("weekend", "workweek"):
        monday, sunday = around(day, "week", step)
        return (sunday - 1, sunday) if unit == "weekend" else (monday, monday + 4)
    conventions = parser.conventions
    start, length = {
        "half": (1, 6),
        "academic": (7, 12),
        "season": (7, 12),
        "business": (business_start(parser), 12),
        "fiscal": (conventions.fiscal_start, 12),
        "fiscal_quarter": (conventions.fiscal_start, 3),
        "quarter": (conventions.fiscal_start if conventions.fiscal_quarters else 1, 3),
    }.get(unit, (0, 0))
    if not length:
        return around(day, unit, step)
    year, month, _ = civil(day)
    return months(year, month - (month - start) % length + step * length, length)


def business_start(parser: Parser) -> int:
    """The month that starts a year such as Japan's 年度: the option's if set, or else the language's."""
    chosen = parser.conventions.fiscal_start
    return chosen if chosen > 1 else parser.vocabulary.business_year
