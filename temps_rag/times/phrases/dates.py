"""Rules for dates, in digits or with the name of a month."""

from temps_rag.times.context import full_year
from temps_rag.times.day_order import month_and_day
from temps_rag.times.days import months, one_day, years
from temps_rag.times.phrases.reader import Found, Reader, Rule
from temps_rag.times.phrases.years import counts_things, is_amount
from temps_rag.times.reading import Term


def _month_and_day(a: int, b: int, reader: Reader) -> tuple[int, int]:
    return month_and_day(a, b, reader, usual_day_first=reader.vocabulary.day_first)


def _numeric(found: Found, reader: Reader) -> Term | None:
    a, b, c, mark = found.value("date")
    if is_amount(found.first, reader) and not (len(a) == 4 and mark == "-"):
        return None
    if len(a) == 4:
        return Term(found.end, one_day(int(a), int(b), int(c)))
    if len(a) == 3 or len(c) not in (2, 4) or (len(c) == 4 and not 1000 <= int(c) < 2200):
        return None
    if len(c) == 2:  # 1.12.20 is more often a version, and 10-12-14 a list of sizes.
        is_cued = reader.depth or reader.is_cued(found.first) or reader.has(found.first - 1, "the")
        is_cued = is_cued or (reader.vocabulary.year_first and mark == "-" and len(a + b) == 4)
        if mark != "/" and not is_cued and not (len(a + b) == 4 and "0" in (a[0], b[0])):
            return None
        if reader.vocabulary.year_first and reader.conventions.day_first is None:
            return Term(found.end, one_day(full_year(a, reader), int(b), int(c)))
    return Term(found.end, one_day(full_year(c, reader), *_month_and_day(int(a), int(b), reader)))


def _marked_date(found: Found, reader: Reader) -> Term:
    return Term(found.end, one_day(found.value("year"), found.value("month", "day"), found.value("day")))


def _spaced(found: Found, reader: Reader) -> Term | None:
    """ "9 de 8 de 1971", and "09 08 1971" where it is no row of a table."""
    if (
        reader.has(found.first - 1, "count")
        or reader.has(found.next, "count")
        or reader.vocabulary.year_first
    ):
        return None
    if is_amount(found.next - 1, reader) or not 0 < found.value("b", "day", "ordinal") <= 12:
        return None
    year = found.value("year") or full_year(str(found.value("year", "short_year")), reader)
    if "year" not in found.roles("year") and found.value("year", "short_year") <= 31:
        return None
    if not (found.roles("of") or reader.written_as(found.first - 1).isalpha()):
        return None
    return Term(found.end, one_day(year, found.value("b", "day", "ordinal"), found.value("a", "day")))


def _year_and_month(found: Found, reader: Reader) -> Term | None:
    a, b = found.value("year_month")
    year, month = max(a, b), min(a, b)
    if is_amount(found.first, reader) or not (1900 <= year < 2100 and 1 <= month <= 12):
        return None
    if a == year and month == year % 100 + 1 and "." not in reader.written_as(found.first):
        return Term(found.end, years(year, 2), "window")  # 2009/10
    return Term(found.end, months(year, month), "month")


def _no_year(found: Found, reader: Reader) -> Term | None:
    index, written = found.first, reader.written_as(found.first)
    is_cued = reader.depth or reader.is_cued(index) or reader.has(index - 1, "the")
    is_cued = is_cued or (
        reader.vocabulary.year_first and reader.has(found.next, "at", "weekday_short", "to")
    )
    if not is_cued or reader.has(index - 1, "around") or written == "24/7" or is_amount(index, reader):
        return None
    if "/" in written and (reader.has(found.next, "of", "unit") or counts_things(index, reader)):
        return None  # A fraction.
    a, b = found.value("day_month")
    month, day = _month_and_day(a, b, reader)
    return Term(found.end, place=lambda year: one_day(year, month, day))


def _short_year(found: Found, reader: Reader) -> int | None:
    index = found.index("short_year")
    is_joined = reader.touches(index) or reader.text[reader.tokens[index][0] - 1] in "'’"
    if is_amount(index, reader) or not (is_joined or found.value("short_year") > 31):
        return None
    if not is_joined and (counts_things(index, reader) or reader.has(found.next, "dash", "to")):
        return None
    return full_year(reader.folded[slice(*reader.tokens[index][:2])], reader)


def _written(found: Found, reader: Reader) -> Term | None:
    day, month = found.value("day", "spelt_day"), found.value("month", "month_short")
    year, is_short = found.value("year"), "month" not in found.roles("month")
    if found.roles("joined") and not (reader.touches(found.first + 1) and reader.touches(found.first + 2)):
        return None
    if found.roles("short_year") and not (year := _short_year(found, reader)):
        return None
    if year:
        return None if is_amount(found.next - 1, reader) else Term(found.end, one_day(year, month, day))
    has_year = reader.match("dot? of|comma|dash|slash? year", found.next)
    if not has_year and "day" not in found.roles("day"):
        is_count = "number" in found.roles("day") and not found.roles("of")
        if is_short or (is_count and not (reader.is_cued(found.first) or reader.has(found.first - 1, "the"))):
            return None  # "un mar", "sei maggio"
    if is_short and not has_year:
        is_word = (
            reader.written_as(found.next).isalpha()
            and not reader.has(found.next, "to")
            and not found.roles("nth_mark")
        )
        if is_word and not (
            reader.is_cued(found.first) or reader.depth or reader.has(found.first - 1, "the")
        ):
            return None  # "3 set decisivi"
    if has_other_year(found, reader):
        return None
    end = reader.tokens[found.next][1] if is_short and has_year and has_year.roles("dot") else found.end
    return Term(end, place=lambda year: one_day(year, month, day))


def has_other_year(found: Found, reader: Reader) -> bool:
    """Whether a year of another calendar follows, such as Thailand's 2564."""
    number = reader.roles(found.next)
    return (
        "year" not in number and 2200 <= number.get("number", 0) < 6000 and not is_amount(found.next, reader)
    )


def _month_and_year(found: Found, reader: Reader) -> Term | None:
    month, year = found.value("month", "month_short"), found.value("year") or _short_year(found, reader)
    if not year or is_amount(found.next - 1, reader):
        return None
    return Term(found.end, months(year, month), "month")


_MONTH, _DAY, _MARK = "month|month_short", "day|spelt_day", "dash|slash"

RULES = (
    Rule(
        "date with marks",
        ("ja", "2021年3月4日", "2021-03-04"),
        ("year year_mark month:day month_mark day day_mark",),
        _marked_date,
    ),
    Rule("date in digits", ("es", "03/04/2021", "2021-04-03"), ("date",), _numeric),
    Rule("year and month in digits", ("fr", "03/2015", "2015-03"), ("year_month",), _year_and_month),
    Rule("digits with no year", ("de", "Es kam am 28.10. an.", "2021-10-28"), ("day_month",), _no_year),
    Rule(
        "date with a month's name",
        ("de", "3. Mai 2020", "2020-05-03"),
        (
            f"day {_MARK} {_MONTH} dot? {_MARK} year",
            f"day {_MARK} {_MONTH} dot? {_MARK} short_year",
            f"day {_MARK} year {_MARK} {_MONTH}",
            f"year {_MARK} {_MONTH} {_MARK} day",
            f"year {_MARK} day {_MARK} {_MONTH}",
            f"{_MONTH} {_MARK} year {_MARK} day",
            f"{_MONTH} dot|{_MARK}? {_DAY} comma|of|{_MARK}? year",
            "year dot|dash? year_mark? dot? comma? month:month_short dot? day",
            f"day dash|comma {_MONTH} comma? year",
            f"{_DAY} nth_mark|dot? of? {_MONTH} dot? of? short_year",
            f"{_DAY} nth_mark|dot? of? {_MONTH}",
            "day joined:dash month",
        ),
        _written,
    ),
    Rule(
        "date in loose digits",
        ("es", "9 de 8 de 1971", "1971-08-09"),
        ("a:day of? b:day of? year|short_year", "a:day nth_mark b:ordinal year"),
        _spaced,
    ),
    Rule(
        "month and year",
        ("fr", "en juillet 98", "1998-07"),
        (f"{_MONTH} dot? of|{_MARK}? year", f"{_MONTH} dot? of|dash? short_year"),
        _month_and_year,
    ),
)
