"""Calendar arithmetic on day numbers, for any year: `datetime` stops at year 1."""

from datetime import date
from functools import lru_cache

Days = tuple[int, int]
"""Inclusive first and last day."""

_EPOCH = date(1970, 1, 1).toordinal()
_CYCLE_DAYS = 146_097  # The Gregorian calendar repeats every 400 years.
_DAYS_BEFORE = (0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334)

LONGEST_OFFSET = 3_660_000
"""Ten thousand years, in days. A longer offset is no date."""

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200, "millennium": 12000}
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}


def day_number(value: date) -> int:
    """Days from 1970-01-01 to `value`; a datetime counts by its own wall clock."""
    return value.toordinal() - _EPOCH


def month_start(year: int, month: int) -> int:
    """The first day of a month, which may overflow: month 13 is the next January."""
    year += (month - 1) // 12
    month = (month - 1) % 12
    leaps = year if month > 1 else year - 1
    return year * 365 + leaps // 4 - leaps // 100 + leaps // 400 + _DAYS_BEFORE[month] - 719_527


def months(year: int, month: int, count: int = 1) -> Days:
    """`count` whole months, from the one named."""
    return month_start(year, month), month_start(year, month + count) - 1


@lru_cache(maxsize=4096)
def years(year: int, count: int = 1) -> Days:
    """`count` whole years, from the one named."""
    return month_start(year, 1), month_start(year + count, 1) - 1


def one_day(year: int, month: int, day: int) -> Days | None:
    """That day, or None if the calendar lacks it."""
    number = month_start(year, month) + day - 1
    if not 1 <= month <= 12 or day < 1 or (day > 28 and number >= month_start(year, month + 1)):
        return None
    return number, number


@lru_cache(maxsize=4096)
def civil(day: int) -> tuple[int, int, int]:
    """The year, month and day of the month."""
    cycles, rest = divmod(day + _EPOCH - 1, _CYCLE_DAYS)
    value = date.fromordinal(rest + 1)
    return value.year + 400 * cycles, value.month, value.day


def weekday(day: int) -> int:
    """0 for Monday."""
    return (day + 3) % 7


def shift(day: int, count: int, unit: str) -> int:
    """`day` moved by `count` units. A month after 31 January is the end of February."""
    if unit in DAYS_IN:
        return day + count * DAYS_IN[unit]
    year, month, day_of_month = civil(day)
    first, last = months(year, month + count * MONTHS_IN[unit])
    return min(first + day_of_month - 1, last)


def index_of(day: int, unit: str) -> int:
    """Which unit holds `day`, counted so that a year's index is its number. Weeks start on Monday."""
    if unit in DAYS_IN:
        return (day + 3) // DAYS_IN[unit]
    year, month, _ = civil(day)
    return (year * 12 + month - 1) // MONTHS_IN[unit]


def unit_at(index: int, unit: str) -> Days:
    """The days of the unit that `index_of` numbers so."""
    if unit in DAYS_IN:
        return index * DAYS_IN[unit] - 3, (index + 1) * DAYS_IN[unit] - 4
    return months(0, index * MONTHS_IN[unit] + 1, MONTHS_IN[unit])


def around(day: int, unit: str, step: int = 0) -> Days:
    """The calendar unit that holds `day`, or the one `step` units on."""
    return unit_at(index_of(day, unit) + step, unit)


def iso_week(year: int, week: int) -> Days | None:
    """An ISO 8601 week, or None if the year has no such week."""
    first, last = around(month_start(year, 1) + 3, "week", week - 1)
    return (first, last) if civil(first + 3)[0] == year else None


def nth_weekday(within: Days, nth: int, wanted: int) -> int:
    """The `nth` Monday (`wanted` 0) to Sunday (6) from the start of `within`; -1 is the last in it."""
    if nth < 0:
        return within[1] - (weekday(within[1]) - wanted) % 7
    return within[0] + (wanted - weekday(within[0])) % 7 + 7 * (nth - 1)


def working_day(day: int, count: int) -> int:
    """The `count`th day from Monday to Friday after `day`, or before it if `count` is negative."""
    week, place = divmod(day + 3, 7)
    weeks, place = divmod(min(place, 4 if count > 0 else 5) + count, 5)
    return (week + weeks) * 7 + place - 3


def fiscal_months(year: int, fiscal_start: int, skip: int = 0, count: int = 12) -> Days:
    """Months of a fiscal year, which is named for the calendar year in which it ends."""
    return months(year - (fiscal_start > 1), fiscal_start + skip, count)
