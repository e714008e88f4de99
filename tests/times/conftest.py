import numpy as np
import pytest

from temps_rag import find_times


def _day_after(period):
    return (period + np.timedelta64(1, np.datetime_data(period.dtype)[0])).astype("M8[D]")


def _days(notation):
    """ "2020-03" is that month, "2020/2021-06" runs from one to the other, and ".." is an open end."""
    start, _, end = notation.partition("/")
    first, last = (None if part == ".." else np.datetime64(part) for part in (start, end or start))
    return (
        None if first is None else first.astype("M8[D]"),
        None if last is None else _day_after(last) - np.timedelta64(1, "D"),
    )


@pytest.fixture(scope="session")
def reads():
    """Asserts that a text, written on Tuesday 2021-11-09, names exactly these space-separated times."""

    def check(text, expected, anchor="2021-11-09", **options):
        found = find_times(text, anchor, **options)
        assert [(each.first_day, each.last_day) for each in found] == [*map(_days, expected.split())], found

    return check


@pytest.fixture(scope="session")
def parse_days():
    return _days
