"""A date as programs store it, read at its own precision: "2015" is a year."""

import re
import time
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from email.utils import parsedate_to_datetime
from functools import lru_cache
from numbers import Real
from typing import Any

from temps_rag.display import one_line
from temps_rag.times.days import civil, day_number, months, one_day, years
from temps_rag.times.interval import USUAL, Conventions, Interval
from temps_rag.times.scanner import scan

_MAX_LENGTH = 200
_BLANKS = frozenset({"", "-", "--", "n/a", "na", "nan", "nat", "none", "null", "unknown", "undated", "n.d."})
_OPEN_ENDS = frozenset({"present", "now", "current", "ongoing", "open"})
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]*)?")
_ISO_MONTH = re.compile(r"([0-9]{4})[-/](0[1-9]|1[0-2])")
_PDF = re.compile(r"D:(\d{4})(\d\d)?(\d\d)?(?:(\d{2,6})(?:(Z)[\d']*|([+-]\d\d)'?(\d\d)?'?)?)?")
_MAIL = re.compile(r"(?:\w{3},? +)?\d\d? [A-Za-z]{3} \d{2,4} \d\d?:\d\d")
_CTIME = re.compile(
    r"\w{3} (?P<month>[A-Za-z]{3}) +(?P<day>\d\d?) (?P<clock>[\d:]{5,8}) (?:(?P<zone>\S+) )?(?P<year>\d{4})"
)
_EXIF = re.compile(r"\d{4}:\d\d:\d\d ")
_ZONED_CLOCK = re.compile(
    r"(\d\d?):(\d\d)[\d:.]* ?([ap]m)? ?(?:(?:utc|gmt)? ?([+-])(\d\d?):?(\d\d)?\b|(z|utc|gmt|[ecmp][sd]t)\b)",
    re.I,
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_date(value: object, conventions: Conventions = USUAL, zone: tzinfo | None = None) -> Interval | None:
    """The days of a stored date or period of validity; None for a blank; ValueError if unreadable.

    A value with a zone is moved to `zone`, if given, before its day is taken.
    """
    if value is None:
        return None
    try:
        read = _read(value, conventions)
        if isinstance(read, datetime):
            day = day_number(read.astimezone(zone) if zone and read.tzinfo else read)
            return Interval(day, day)
        if type(read) is tuple:
            return _period(read[0], read[1], conventions, zone)
    except (ValueError, OverflowError, RecursionError) as error:
        raise ValueError(f"cannot read {one_line(repr(value), 80)} as a date") from error
    return read  # type: ignore[return-value]


def time_of_day(value: object, conventions: Conventions, zone: tzinfo | None = None) -> float:
    """How far into its day a readable value lies, from 0 to 1; 0 if it has no clock time."""
    read = None if value is None else _read(value, conventions)
    if not isinstance(read, datetime):
        return 0.0
    moment = read.astimezone(zone) if zone and read.tzinfo else read
    return (moment.hour * 3600 + moment.minute * 60 + moment.second) / 86_400


def _read(value: Any, conventions: Conventions) -> Interval | datetime | tuple[object, object] | None:
    if isinstance(value, str):
        if len(value) > _MAX_LENGTH:
            raise ValueError("too long")
        return _read_string(value, conventions.day_first, conventions.fiscal_start)
    if isinstance(value, date):
        if value != value:  # pandas.NaT
            return None
        return value if isinstance(value, datetime) else Interval(day_number(value), day_number(value))
    if isinstance(value, Interval):
        return value
    if isinstance(value, time.struct_time):  # Feed parsers give these in UTC.
        return datetime(*value[:5], tzinfo=UTC) - timedelta(seconds=value.tm_gmtoff or 0)
    if isinstance(value, Mapping) and ("start" in value or "end" in value):
        return value.get("start"), value.get("end")
    if isinstance(value, tuple | list) and len(value) <= 2:
        return (value[0], value[-1]) if value else None
    if isinstance(value, tuple | list) and len(value) == 9 and all(type(part) is int for part in value):
        return _read(time.struct_time(value), conventions)  # As it comes back from JSON.
    if getattr(getattr(value, "dtype", None), "kind", None) == "M" and value.shape == ():
        return _read_numpy(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        return None if value != value else _read_number(float(value))
    if type(value).__name__ == "NAType":  # pandas.NA
        return None
    raise ValueError("not a kind of date")


def _period(start: object, end: object, conventions: Conventions, zone: tzinfo | None) -> Interval | None:
    if isinstance(end, str) and end.strip().lower() in _OPEN_ENDS:
        end = None
    opening, closing = read_date(start, conventions, zone), read_date(end, conventions, zone)
    first, last = opening.first if opening else None, closing.last if closing else None
    if first is not None and last is not None and first > last:
        raise ValueError("it ends before it starts")
    return Interval(first, last) if opening or closing else None


def _read_numpy(value: Any) -> Interval | None:
    if value != value:
        return None
    first, following = (int(moment.astype("M8[D]").astype("i8")) for moment in (value, value + 1))
    return Interval(first, max(first, following - 1))


def _read_number(value: float) -> Interval | datetime | None:
    whole = int(value)
    if whole == value:
        if whole == 0:  # What stores that forbid nulls hold instead.
            return None
        if 100 <= whole <= 9999:
            return Interval(*years(whole))
        if 1000_01 <= whole <= 2999_12 and 1 <= whole % 100 <= 12:
            return Interval(*months(*divmod(whole, 100)))
        if 1000_01_01 <= whole <= 2999_12_31:
            if days := one_day(whole // 10_000, whole // 100 % 100, whole % 100):
                return Interval(*days)
            raise ValueError("no such day")
        if 1900 * 10**10 <= whole < 2100 * 10**10:
            return datetime.strptime(str(whole), "%Y%m%d%H%M%S")
    if abs(value) < 1e7:
        raise ValueError("neither a year nor a likely epoch time")
    while abs(value) >= 1e11:  # Milli-, micro- or nanoseconds.
        value /= 1000
    return _EPOCH + timedelta(seconds=value)


@lru_cache(maxsize=16_384)
def _read_string(text: str, day_first: bool, fiscal_start: int) -> Interval | datetime | None:
    text = text.strip(" \t\r\n\xa0\ufeff\"'")
    if text.lower() in _BLANKS:
        return None
    if _NUMBER.fullmatch(text):
        return _read_number(float(text))
    if month := _ISO_MONTH.fullmatch(text):
        return Interval(*months(int(month[1]), int(month[2])))
    if pdf := _PDF.fullmatch(text):
        day = "".join(filter(None, pdf.groups()[:3]))
        if not pdf[4]:
            return _read_number(int(day))
        return datetime.fromisoformat(f"{day}T{pdf[4]}{pdf[5] or pdf[6] or ''}{pdf[7] or ''}")
    if stamp := _CTIME.fullmatch(text):
        text = stamp.expand(r"\g<day> \g<month> \g<year> \g<clock> \g<zone>").strip()
    elif _EXIF.match(text):
        text = text.replace(":", "-", 2)
    if _MAIL.match(text) and not text.lower().endswith(("am", "pm")):
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=UTC) if text.endswith("-0000") else moment
    if "W" not in text:  # `fromisoformat` takes a whole week for its Monday.
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    return _read_written(text, Conventions(day_first=day_first, fiscal_start=fiscal_start))


def _read_written(text: str, conventions: Conventions) -> Interval | datetime:
    mentions = scan(text, None, conventions, question=True)
    if len(mentions) != 1:
        raise ValueError("not one date")
    first, last = mentions[0].first, mentions[0].last
    if first is not None and first == last and (clock := _ZONED_CLOCK.search(text)):
        hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "pm") if clock[3] else int(clock[1])
        zone = clock[7] or f"{clock[4]}{clock[5]:0>2}{clock[6] or '00'}"
        year, month, day = civil(first)
        return parsedate_to_datetime(f"1 Jan 2000 {hour}:{clock[2]} {zone}").replace(year, month, day)
    return Interval(first, last)
