"""The three ways in which a holiday is fixed. Each gives a function from the year to the day."""

from collections.abc import Callable

from temps_rag.times.days import month_start, months, nth_weekday


def fixed(month: int, day: int) -> Callable[[int], int]:
    """The same date each year."""
    return lambda year: month_start(year, month) + day - 1


def floating(month: int, nth: int, weekday: int, plus: int = 0) -> Callable[[int], int]:
    """`plus` days after the `nth` Monday (`weekday` 0) to Sunday (6) of a month; -1 is the last."""
    return lambda year: nth_weekday(months(year, month), nth, weekday) + plus


def from_easter(plus: int) -> Callable[[int], int | None]:
    """`plus` days after Western Easter Sunday."""

    def day(year: int) -> int | None:
        from dateutil.easter import easter

        if not 1583 <= year <= 4099:
            return None
        sunday = easter(year)
        return month_start(year, sunday.month) + sunday.day - 1 + plus

    return day
