"""Whether 03/04/2020 is in March or April: the dates beside it may tell, and nothing is guessed."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from temps_rag.text.language import detect_language
from temps_rag.times import Conventions, Interval, find_dates, read_date, scan

REMEDY = "could be day first or month first: pass --day-first or --month-first"
_NUMERIC_DATE = re.compile(r"(?<!\d)(?<!\d[-/.])(\d\d?) ?([-/._]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?!\d|\2\d)")


def shown_order(texts: Iterable[str]) -> bool | None:
    """Whether the day comes first, if the dates in `texts` show one order and not the other."""
    orders = {
        int(first) > 12
        for text in texts
        for first, separator, second, year in _NUMERIC_DATE.findall(text)
        # 1.13.10 is more often a version than a date.
        if 1 <= min(int(first), int(second)) <= 12 < max(int(first), int(second)) <= 31
        and (separator != "." or len(year) == 4)
    }
    return orders.pop() if len(orders) == 1 else None


def depends_on_order(written: str) -> bool:
    """Whether `written` holds a day and a month as numbers before a year."""
    return bool(_NUMERIC_DATE.search(written))


def language_order(text: str, conventions: Conventions) -> bool | None:
    """Whether the language of `text` puts the day first. None for English, whose writers differ."""
    code = detect_language(text, among=conventions.codes) if _NUMERIC_DATE.search(text) else "en"
    if code == "en":
        return None
    return read_date("02/01/1970", Conventions(language=code)) == Interval(1, 1)


def doubtful_date(text: str, conventions: Conventions) -> str | None:
    """The first date in running text that the order would change, unless the language settles it."""
    if not _NUMERIC_DATE.search(text) or language_order(text, conventions) is not None:
        return None
    readings = (scan(text, None, replace(conventions, day_first=order)) for order in (False, True))
    return next((text[a.start : a.end] for a, b in zip(*readings, strict=False) if a != b), None)


def settle(written: object, conventions: Conventions, line: int) -> object:
    """A date, or a path that may hold one, in a form that either order reads alike.

    It is a ValueError if that takes a guess.
    """
    in_name = isinstance(written, PurePath)
    readings = [_read(written, replace(conventions, day_first=order)) for order in (False, True)]
    if readings[0] == readings[1]:
        return readings[0] if in_name else written
    if conventions.day_first is None:
        raise ValueError(f"{'the date in its name' if in_name else f'line {line}: {written!r}'} {REMEDY}")
    days = readings[conventions.day_first]
    if isinstance(written, str) and days and days.first is not None and days.first == days.last:
        # Still text, so that a clock time and a zone survive.
        return _NUMERIC_DATE.sub(str(np.datetime64(days.first, "D")), written, count=1)
    return days


def _read(written: object, conventions: Conventions) -> Interval | None:
    if isinstance(written, PurePath):
        (written,) = find_dates([{"path": written}], None, conventions)
    return read_date(written, conventions)
