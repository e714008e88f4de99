"""A date as programs store it, read at its own precision: "2015" is a year."""

import re
import time
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import cache, lru_cache
from numbers import Real
from typing import Any

from temps_rag.display import one_line
from temps_rag.languages import codes_with
from temps_rag.text.language import detect_language
from temps_rag.text.stop_words import QUESTION_WORDS
from temps_rag.times.days import civil, day_number, months, one_day, years
from temps_rag.times.interval import USUAL, Conventions, Interval, Mention
from temps_rag.times.scanner import scan
from temps_rag.times.zones import CLOCK, clock_in

_MAX_LENGTH = 200
_BLANKS = frozenset({"", "-", "--", "n/a", "na", "nan", "nat", "none", "null", "unknown", "undated", "n.d."})
_OPEN_ENDS = frozenset(
    "present, the present, to present, present day, now, today, to date, till date, current, currently, "
    "ongoing, open, open-ended, indefinite, indefinitely, infinity, no end, never, until further notice, "
    "actual, actualidad, presente, hoy, heute, aktuell, laufend, unbefristet, présent, aujourd'hui, "
    "en cours, atual, hoje, oggi, attuale, in corso, heden, 至今, 现在, 現在".split(", ")
)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u061c\u202a\u202b\u202c"))

# What programs write for "no date" and "no end": their first day, and any day of their last year.
_NEVER_BEFORE, _NEVER_AFTER = day_number(date.min), day_number(date(9999, 1, 1))
_LAST_YEAR = re.compile(
    r"(?:\d\d?[-/. ]){2}9999\b.*|.*\bdec\w*[-/., \d]{1,6}9999\b.*|9999[-/.]12[-/.]31\b.*", re.I
)
_LAST_DAY = Interval(day_number(date.max), day_number(date.max))
_LAST_EPOCH_DAY = range((day_number(date.max) - 1) * 86_400, (day_number(date.max) + 2) * 86_400)

_SERIALS = range(20_000, 60_000)
"""The numbers that a spreadsheet gives the days from 1954 to 2064."""
_SERIAL_ZERO = date(1899, 12, 30)

_NUMBER = re.compile(r"-?\d+(\.\d*)?")
_MONTH = re.compile(r"(?P<year>\d{4})(?:[-/]|(?<=19\d\d|20\d\d)\.)(?P<month>0[1-9]|1[0-2])")
_MONTH_FIRST = re.compile(r"(?P<month>0[1-9]|1[0-2])\.(?P<year>(?:19|20)\d\d)")
_PDF = re.compile(
    r"(?:D:|(?=\d{10}))(\d{4})(\d\d)?(\d\d)?(?:(\d{2,6})(?:(Z)[\d']*|([+-]\d\d)'?(\d\d)?'?)?)?", re.ASCII
)
_MAIL_SHORT_YEAR = re.compile(r"(\d\d?) ([A-Za-z]{3}) (\d\d)(?= \d\d?:\d\d)")
_CTIME = re.compile(r"\w{3} ([A-Za-z]{3}) +(\d\d?) ([\d:]{5,8}(?: \S+)?) (\d{4})")
_DAY_WORD_YEAR = re.compile(r"\b(?:\d\d?\W+[^\W\d]{3,}|[^\W\d]{3,}\W+\d\d?)\W+(\d{4})\b")
_ISO_T = re.compile(r"(?<=\d)T(?=\d)")
# As a spreadsheet shows a month: "Mar-23".
_SHORT_MONTH = re.compile(r"([^\W\d]{3,10})\.?(?:[-/]| ?['’])(\d\d)")
_EXIF = re.compile(r"\d{4}:\d\d:\d\d ")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NUMERIC_DATE = re.compile(r"(?<!\d)(?<!\d[-/.])(\d\d?) ?([-/._]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?!\d|\2\d)")
"""A day and a month as numbers, in either order, before a year."""

_Read = Interval | datetime | tuple[object, object] | None


class Validity(Interval):
    """A period with a stated end. It lapses then, even if it is as long as a week or a year."""

    __slots__ = ()


def read_date(value: object, conventions: Conventions = USUAL, zone: tzinfo | None = None) -> Interval | None:
    """The days of a stored date or period of validity; None for a blank; ValueError if unreadable.

    A value with a zone is moved to `zone`, if given, before its day is taken.
    """
    if value is None:
        return None
    try:
        read = _read(value, conventions)
        if isinstance(read, datetime):
            day = day_number(_moved(read, zone))
            return Interval(day, day)
        if type(read) is tuple:
            return _period(read[0], read[1], conventions, zone)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"cannot read {one_line(repr(value), 80)} as a date{_hint(value)}") from error
    return read  # type: ignore[return-value]


def read_moment(
    value: object, conventions: Conventions = USUAL, zone: tzinfo | None = None
) -> datetime | None:
    """A readable value as a datetime, moved to `zone` if both have one; None if it names only days."""
    read = None if value is None else _read(value, conventions)
    return _moved(read, zone) if isinstance(read, datetime) else None


def time_of_day(value: object, conventions: Conventions, zone: tzinfo | None = None) -> float:
    """How far into its day a readable value lies, from 0 to 1; 0 if it has no clock time."""
    moment = read_moment(value, conventions, zone)
    return (moment.hour * 3600 + moment.minute * 60 + moment.second) / 86_400 if moment else 0.0


def moment_in(line: str, anchor: int | None, conventions: Conventions, language: str) -> date | None:
    """The first day that a line names, as a datetime if it has a clock time too.

    Programs write such lines in their own language, so others are tried where `language` finds no day.
    """
    words = CLOCK.sub(" ", _ISO_T.sub(" ", line))
    if NUMERIC_DATE.search(words) and conventions.day_first is None:
        conventions = replace(conventions, day_first=day_first_in(language))
    others = (conventions.codes or codes_with("documents")) if re.search(r"\d{4}", words) else ()
    codes = dict.fromkeys([language, detect_language(words, conventions.codes), "en", *others])
    # A day with its year comes first: a weekday may be all that the wrong language understands of the line.
    for near, code in [*((None, code) for code in codes), (anchor, language)]:
        for mention in scan(words, near, conventions, question=True, language=code):
            day = mention.first
            if day is not None and day == mention.last and _NEVER_BEFORE < day < _NEVER_AFTER:
                clock = clock_in(line)
                return datetime.combine(date(*civil(day)), clock) if clock else date(*civil(day))
    return None


def shown_order(texts: Iterable[str]) -> bool | None:
    """Whether the day comes first, if the dates in `texts` show one order and not the other."""
    orders = {
        int(first) > 12
        for text in texts
        for first, separator, second, year in NUMERIC_DATE.findall(text)
        # 1.13.10 is more often a version than a date.
        if 1 <= min(int(first), int(second)) <= 12 < max(int(first), int(second)) <= 31
        and (separator != "." or len(year) == 4)
    }
    return orders.pop() if len(orders) == 1 else None


@cache
def day_first_in(language: str) -> bool:
    """Whether a language reads 03/04/2020 as 3 April."""
    return read_date("02/01/1970", Conventions(language=language)) == Interval(1, 1)


def in_order_of(language: str, value: object, conventions: Conventions) -> Conventions:
    """How to read the date of a text in `language`: in that language's order, unless the caller chose one."""
    is_open = conventions.day_first is None and isinstance(value, str)
    return replace(conventions, day_first=True) if is_open and day_first_in(language) else conventions


def real_date(value: object, conventions: Conventions, zone: tzinfo | None = None) -> Interval | None:
    """As `read_date`, but None for a placeholder too."""
    days = read_date(value, conventions, zone)
    return None if days is None or is_placeholder(days) else days


def is_open_end(value: object) -> bool:
    """Whether it is a word such as "present", which is no date but can end a period."""
    return isinstance(value, str) and value.strip(" \t\r\n\xa0.\"'").lower() in _OPEN_ENDS


def is_placeholder(days: Interval) -> bool:
    """Whether these are the days that programs write for "no date": 0001-01-01, or any in 9999."""
    return days.last == _NEVER_BEFORE or (days.first is not None and days.first >= _NEVER_AFTER)


def serial_date(value: object) -> date | None:
    """The day that a spreadsheet would mean by this number, if it is a likely one."""
    if not isinstance(value, str | Real | Decimal) or not re.fullmatch(r"\d{5}(\.\d*)?", str(value).strip()):
        return None
    whole = int(float(value))
    return _SERIAL_ZERO + timedelta(whole) if whole in _SERIALS else None


def _hint(value: object) -> str:
    day = serial_date(value)
    return f" (if it is a spreadsheet's number for {day}, save the column as dates)" if day else ""


def _moved(moment: datetime, zone: tzinfo | None) -> datetime:
    """A placeholder stays where it is: there is no day beyond it to move to."""
    if zone and moment.tzinfo and _NEVER_BEFORE + 1 < day_number(moment) < _NEVER_AFTER:
        return moment.astimezone(zone)
    return moment


def _read(value: Any, conventions: Conventions) -> _Read:
    if isinstance(value, str):
        if len(value) > _MAX_LENGTH:
            raise ValueError("too long")
        return _read_string(value, conventions)
    if isinstance(value, date):
        if value != value:  # pandas.NaT
            return None
        return value if isinstance(value, datetime) else Interval(day_number(value), day_number(value))
    if value is None or isinstance(value, Interval):
        return value
    if isinstance(value, bytes | bytearray):
        return _read(value.decode(), conventions)
    if isinstance(value, time.struct_time):  # Feed parsers give these in UTC.
        return datetime(*value[:5], tzinfo=UTC) - timedelta(seconds=value.tm_gmtoff or 0)
    if isinstance(value, Mapping) and ("start" in value or "end" in value):
        return value.get("start"), value.get("end")
    if isinstance(value, tuple | list | set | frozenset) and len(value) <= 1:
        return _read(next(iter(value), None), conventions)
    if isinstance(value, tuple | list) and len(value) == 2:
        return value[0], value[1]
    if isinstance(value, tuple | list) and len(value) == 9 and all(type(part) is int for part in value):
        return _read(time.struct_time(value), conventions)  # As it comes back from JSON.
    if getattr(value, "ndim", None) == 1 and len(value) <= 2:  # A list, as it comes back from Parquet.
        return _read(list(value), conventions)
    if getattr(getattr(value, "dtype", None), "kind", None) == "M" and value.shape == ():
        return _read_numpy(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        return None if value != value else _read_number(float(value))
    if type(value).__name__ == "NAType":  # pandas.NA
        return None
    raise ValueError("not a kind of date")


def _period(start: object, end: object, conventions: Conventions, zone: tzinfo | None) -> Interval | None:
    ends = (read_date(each, conventions, zone) for each in (start, None if is_open_end(end) else end))
    opening, closing = (None if days is None or is_placeholder(days) else days for days in ends)
    first, last = opening.first if opening else None, closing.last if closing else None
    if first is not None and last is not None and first > last:
        raise ValueError("it ends before it starts")
    kind = Interval if opening == closing else Validity
    return kind(first, last) if opening or closing else None


def _read_numpy(value: Any) -> Interval | datetime | None:
    if value != value:
        return None
    import numpy as np

    unit = np.datetime_data(value.dtype)[0]
    if unit not in ("Y", "M", "W", "D") and isinstance(moment := value.astype("M8[s]").item(), datetime):
        return moment
    step = np.timedelta64(1, unit)  # type: ignore[call-overload]
    first, following = (int(moment.astype("M8[D]").astype("i8")) for moment in (value, value + step))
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
        if 1900 * 10**8 <= whole < 2100 * 10**8:  # Otherwise these are milliseconds in 1976.
            with suppress(ValueError):
                return datetime.strptime(f"{whole}00", "%Y%m%d%H%M%S")
    if 9999_12_31 in (whole, whole // 10**6) or whole in _LAST_EPOCH_DAY or whole // 1000 in _LAST_EPOCH_DAY:
        return _LAST_DAY
    if abs(value) < 1e7:
        raise ValueError("neither a year nor a likely epoch time")
    while abs(value) >= 1e11:  # Milli-, micro- or nanoseconds.
        value /= 1000
    return _EPOCH + timedelta(seconds=value)


@lru_cache(maxsize=16_384)
def _read_string(text: str, conventions: Conventions) -> Interval | datetime | None:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_INVISIBLE)
    text = text.strip(" \t\r\n\"'")
    if text.lower() in _BLANKS:
        return None
    if month := _MONTH.fullmatch(text) or _MONTH_FIRST.fullmatch(text):
        return Interval(*months(int(month["year"]), int(month["month"])))
    if _NUMBER.fullmatch(text):
        return _read_number(float(text))
    if "9999" in text and _LAST_YEAR.fullmatch(text):
        return _LAST_DAY
    if pdf := _PDF.fullmatch(text):
        day = "".join(filter(None, pdf.groups()[:3]))
        if not pdf[4]:
            return _read_number(int(day))
        return datetime.fromisoformat(f"{day}T{pdf[4]}{pdf[5] or pdf[6] or ''}{pdf[7] or ''}")
    if stamp := _CTIME.fullmatch(text):
        text = stamp.expand(r"\2 \1 \4 \3")
    elif month := _SHORT_MONTH.fullmatch(text):
        return _read_short_month(month[1], int(month[2]), conventions)
    elif _EXIF.match(text):
        text = text.replace(":", "-", 2)
    if "W" not in text:  # `fromisoformat` takes a whole week for its Monday.
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    return _read_written(_MAIL_SHORT_YEAR.sub(r"\1-\2-\3", text), conventions)


def _read_short_month(name: str, year: int, conventions: Conventions) -> Interval | datetime:
    """Two digits are a year from 1969 to 2068, as `strptime` has it."""
    year += 1900 if year >= 69 else 2000
    for mention in _times_in(f"15 {name} {year}", conventions):
        if mention.first is not None and mention.first == mention.last:
            return Interval(*months(*civil(mention.first)[:2]))
    return _read_written(f"{name}-{year % 100:02}", conventions)


def _read_written(text: str, conventions: Conventions) -> Interval | datetime:
    mentions = _times_in(CLOCK.sub(" ", _ISO_T.sub(" ", text)), conventions)
    if len(mentions) != 1:
        raise ValueError("not one date")
    first, last = mentions[0].first, mentions[0].last
    if first is not None and first == last and first >= _NEVER_BEFORE and (clock := clock_in(text)):
        return datetime.combine(date(*civil(first)), clock)
    return Interval(first, last)


def _times_in(text: str, conventions: Conventions) -> list[Mention]:
    """A date is too short to show its language, so where only the year was understood, others are tried."""
    mentions = scan(text, None, conventions, question=True)
    whole = _DAY_WORD_YEAR.search(text)
    if whole and all(mention.start >= whole.start(1) for mention in mentions):
        for code in ("en", *(conventions.codes or QUESTION_WORDS)):
            other = scan(text, None, conventions, question=True, language=code)
            if len(other) == 1 and other[0].start <= whole.start():
                return other
    return mentions
