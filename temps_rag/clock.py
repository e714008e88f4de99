"""The moment at which a question is asked."""

import os
import time
from datetime import date, datetime, tzinfo
from functools import lru_cache
from typing import NamedTuple

from dateutil import tz

from temps_rag.times import day_number, time_of_day
from temps_rag.times.interval import USUAL

Now = date | datetime | str | None


class Clock(NamedTuple):
    """The asker's day, the zone in which passages' dates are counted, and how far into the day it is."""

    today: int
    zone: tzinfo | None
    time: float | None = None
    """From 0 to 1; None where only the day is known."""


def read_clock(now: Now) -> Clock:
    """`now` is a date, a datetime or an ISO string; None is this moment, in the machine's zone."""
    if now is None:
        now = datetime.now(_machine_zone(os.environ.get("TZ"), time.tzname))
    elif isinstance(now, str):
        try:
            now = datetime.fromisoformat(now.strip())
        except ValueError:
            raise ValueError(f"now={now!r:.60} is not an ISO date or time, such as '2021-11-09'") from None
    if not isinstance(now, date):
        raise TypeError(f"now must be a date, a datetime or an ISO string, not {type(now).__name__}")
    zone = now.tzinfo if isinstance(now, datetime) else None
    return Clock(day_number(now), zone, time_of_day(now, USUAL) or None)


@lru_cache(maxsize=1)
def _machine_zone(*settings: object) -> tzinfo:
    """The zone with its rules, since today's offset is wrong for a date in the other half of the year.

    `settings` only key the cache. Where no zone file is named, the C library knows the rule.
    """
    zone = tz.gettz()
    return zone if isinstance(zone, tz.tzfile) else tz.tzlocal()
