"""Whether 03/04/2020 is in March or April: the dates beside it may tell, and nothing is guessed."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np

from temps_rag.languages import table
from temps_rag.text.language import detect_language
from temps_rag.times import Conventions, Interval, find_dates, read_date, scan
from temps_rag.times.values import NUMERIC_DATE, day_first_in

REMEDY = "could be day first or month first: pass --day-first or --month-first"


def depends_on_order(written: str) -> bool:
    """Whether `written` holds a day and a month as numbers before a year."""
    return bool(NUMERIC_DATE.search(written))


def language_order(text: str, conventions: Conventions) -> bool | None:
    """Whether the language of `text` puts the day first. None where its writers differ, as in English."""
    code = detect_language(text, among=conventions.codes) if NUMERIC_DATE.search(text) else None
    return None if not code or table(code, "documents").get("day_order_varies") else day_first_in(code)


def doubtful_date(text: str, conventions: Conventions) -> str | None:
    """The first date in running text that the order would change, unless the language settles it."""
    if not NUMERIC_DATE.search(text) or language_order(text, conventions) is not None:
        return None
    readings = (scan(text, None, replace(conventions, day_first=order)) for order in (False, True))
    return next((text[a.start : a.end] for a, b in zip(*readings, strict=False) if a != b), None)


def settle(written: object, conventions: Conventions, line: int) -> object:
    """A date, or a path that may hold one, in a form that either order reads alike.

    It is a ValueError if that takes a guess.
    """
    in_name = isinstance(written, PurePath)
    readings = in_both_orders(written, conventions)
    if readings[0] == readings[1]:
        return readings[0] if in_name else written
    if conventions.day_first is None:
        raise ValueError(f"{'the date in its name' if in_name else f'line {line}: {written!r}'} {REMEDY}")
    days = readings[conventions.day_first]
    if isinstance(written, str) and days and days.first is not None and days.first == days.last:
        # Still text, so that a clock time and a zone survive.
        return NUMERIC_DATE.sub(str(np.datetime64(days.first, "D")), written, count=1)
    return days


def in_both_orders(written: object, conventions: Conventions) -> list[Interval | None]:
    """The days of a date or a path with the month first, and with the day first."""
    return [_read(written, replace(conventions, day_first=order)) for order in (False, True)]


def _read(written: object, conventions: Conventions) -> Interval | None:
    if isinstance(written, PurePath):
        (written,) = find_dates([{"path": written}], None, conventions)
    return read_date(written, conventions)
