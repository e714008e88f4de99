"""Parts of a period: its thirds, its edges, its nth week."""

from collections.abc import Callable

from temps_rag.times.days import Days, around, civil, months, shift, weekday, years
from temps_rag.times.terms import Term


def part_of(whole: Term, cut: Callable[[Days], Days | None], grain: str | None = None) -> Term:
    """`whole` cut down, now or once it is known which one is meant."""
    place = whole.place
    part = Term(
        whole.end, whole.days and cut(whole.days), grain or whole.grain, False, whole.anchored, whole.slack
    )
    part.fiscal = whole.fiscal
    if place:
        part.cycle, part.place = whole.cycle, lambda index: (days := place(index)) and cut(days)
    return part


def share(days: Days, low: float, high: float) -> Days:
    """The stretch between two fractions of a period, in whole years or months where it has enough."""
    first, last = days
    year, month, _ = civil(first)
    if last - first > 3000:
        count = round((last - first) / 365.25)
        return years(year + round(low * count), round(high * count) - round(low * count))
    if last - first > 80:
        count = round((last - first) / 30.44)
        start = min(round(low * count), count - 1)
        return months(year, month + start, max(round(high * count) - start, 1))
    count = last - first + 1
    start = min(round(low * count), count - 1)
    if 28 <= count <= 31:  # The 1st, 11th and 21st, whatever the month.
        return first + round(low * 30), last if high == 1 else first + round(high * 30) - 1
    return first + start, first + max(round(high * count) - 1, start)


def nth_run(days: Days, nth: int, size: int, unit: str) -> Days:
    """The `nth` run of `size` units from the start of `days`; -1 is the last."""
    if nth < 0:
        return shift(days[1] + 1, -size, unit), days[1]
    return shift(days[0], (nth - 1) * size, unit), min(shift(days[0], nth * size, unit) - 1, days[1])


def week_of_year(days: Days, nth: int) -> Days:
    """The `nth` ISO week of the year `days`; -1 is the last."""
    return around(days[1] - 3, "week") if nth < 0 else around(days[0] + 3, "week", nth - 1)


def inside(part: Days, whole: Days) -> Days | None:
    """`part`, if it starts within `whole`."""
    return part if whole[0] <= part[0] <= min(whole[1], part[1]) else None


def weekend_near(days: Days) -> Days:
    """The nearest weekend, stretched to take in the day if that is a Thursday, Friday or Monday."""
    day = days[0]
    saturday = around(day - 2, "week")[0] + 5
    return (
        (min(day, saturday), max(day, saturday + 1))
        if weekday(day) not in (1, 2)
        else (saturday, saturday + 1)
    )


def edge(whole: Term, *, end: bool) -> Term:
    """The start or the end of a period: a quarter of a month or a week, a sixth of anything longer."""
    size = 1 / 4 if whole.grain in ("month", "week", "weekend") else 1 / 6
    return part_of(whole, lambda days: share(days, 1 - size, 1) if end else share(days, 0, size))
