"""Rules for dates, in digits or with the name of a month."""

import re

from temps_rag.languages.hooks import Decision
from temps_rag.times.days import months, one_day
from temps_rag.times.grammar import Found, Rule
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import full_year
from temps_rag.times.rules.years import year_of_implied_era
from temps_rag.times.terms import Term

_YEAR_LAST = re.compile(r"([0-9](?<![0-9./-][0-9])[0-9]?)[./-]([0-9][0-9]?)[./-][0-9]{4}")
_IN_A_CHAIN = re.compile(r"\d[-./:]\Z")


def _month_and_day(a: int, b: int, parser: Parser) -> tuple[int, int]:
    """Settled by the numbers, else by other dates in the text, else by the option, else by the language."""
    if a > 12 or b > 12:
        return (b, a) if a > 12 else (a, b)
    if "day_first" not in parser.facts:
        pairs = [(int(a), int(b)) for a, b in _YEAR_LAST.findall(parser.folded)]
        shown = {a > b for a, b in pairs if min(a, b) <= 12 < max(a, b) <= 31}
        chosen = parser.conventions.day_first
        usual = parser.vocabulary.day_first if chosen is None else chosen
        parser.facts["day_first"] = shown.pop() if len(shown) == 1 else usual
    return (b, a) if parser.facts["day_first"] else (a, b)


def _is_free(found: Found, parser: Parser, *, is_whole: bool = False) -> bool:
    """Whether the digits stand alone, and are not part of a version, a price or a telephone number."""
    is_tail = not parser.depth and _IN_A_CHAIN.search(parser.folded, max(found.start - 2, 0), found.start)
    if is_whole:  # No measure follows a day, a month and a whole year.
        return not (is_tail or parser.is_labelled(found.first) or parser.folded[found.start - 1] == "+")
    return not (is_tail or parser.is_amount(found.first) or parser.is_measured(found.next - 1))


def _numeric(found: Found, parser: Parser) -> Term | None:
    (a, b, c, mark), year_first = found.value("date"), parser.vocabulary.year_first
    if not (len(a) == 4 and mark == "-") and not _is_free(found, parser, is_whole=len(a + c) > 4):
        return None
    if len(a) == 4:
        is_count = len(c) > 2 or (not mark and parser.counts_things(found.first))
        return None if is_count else Term(found.end, one_day(int(a), int(b), int(c)))
    if year_first and (year := year_of_implied_era(int(a), parser)):
        return Term(found.end, one_day(year, int(b), int(c)))
    if len(a) == 3 or len(c) not in (2, 4) or (len(c) == 4 and not 1000 <= int(c) < 3000):
        return None
    if len(c) == 2 and year_first and parser.conventions.day_first is None:
        return Term(found.end, one_day(full_year(a, parser), int(b), int(c)))
    return Term(found.end, one_day(full_year(c, parser), *_month_and_day(int(a), int(b), parser)))


def _may_be_version(found: Found, parser: Parser) -> Decision | None:
    """1.12.20 is more often a version, and 10-12-14 a list of sizes."""
    a, b, c, mark = found.value("date")
    is_padded = len(a + b) == 4 and ("0" in (a[0], b[0]) or (parser.vocabulary.year_first and mark == "-"))
    if len(a) > 2 or len(c) == 4 or mark == "/" or is_padded or parser.depth or _is_all(found, parser):
        return None
    return None if parser.is_cued(found.first) or parser.has(found.first - 1, "the", "weekday") else "skip"


def _is_all(found: Found, parser: Parser) -> bool:
    return len(parser.text) < 40 and len(parser.text.strip()) == found.end - found.start


def _marked(found: Found, parser: Parser) -> Term:
    return Term(found.end, one_day(found.value("year"), found.value("month", "day"), found.value("day")))


def _loose(found: Found, parser: Parser) -> Term | None:
    """ "9 de 8 de 1971", and "09 08 1971" where it is no row of a table."""
    if (
        parser.has(found.first - 1, "count")
        or parser.has(found.next, "count")
        or parser.vocabulary.year_first
    ):
        return None
    day, month = found.value("a", "day"), found.value("b", "day", "ordinal")
    if parser.is_amount(found.next - 1) or not 0 < month <= 12:
        return None
    if found.index("year") == found.first:
        is_padded = found.end - found.start == len("2016 10 16")
        return (
            Term(found.end, one_day(found.value("year"), month, day))
            if is_padded and parser.is_cued(found.first)
            else None
        )
    if not parser.vocabulary.day_first or not (
        found.roles("of") or parser.written_as(found.first - 1).isalpha()
    ):
        return None
    year = found.value("year", "short_year")
    return Term(found.end, one_day(full_year(str(year), parser), month, day)) if year > 31 else None


def _year_and_month(found: Found, parser: Parser) -> Term | None:
    pair = found.value("year_month") or (found.value("year"), found.value("day"))
    year, month, written = max(pair), min(pair), parser.text[found.start : found.end]
    if not (1900 <= year <= 2100 and month <= 12 and " " not in written and _is_free(found, parser)):
        return None
    if found.roles("year") and month > year % 100:  # 2001-05 may be five years, and 2009/10 is two.
        is_range = parser.written_as(found.first + 1) not in "-/" or parser.folded[found.start - 1] == "("
        if is_range or month == year % 100 + 1:
            return None
    return Term(found.end, months(year, month), "month")


def _no_year(found: Found, parser: Parser) -> Term | None:
    written, last = parser.folded[found.start : found.end], found.next - 1
    if "/" in written and (
        " " in written or written == "24/7" or parser.has(found.next, "of", "unit", "slash")
    ):
        return None
    if "/" in written and (
        parser.counts_things(last) or parser.match("nth_mark? month|month_short|day_mark", found.next)
    ):
        return None  # A fraction, or two days of one month.
    is_score = (
        parser.has(found.first - 2, "digits")
        and parser.touches(found.first)
        and not parser.has(found.first - 3, "slash")
    )
    if (
        (is_score and "/" in written)
        or not _is_free(found, parser)
        or (parser.match("dash digits", found.next) and not parser.has(found.next + 2, "slash", "dot"))
    ):
        return None
    if (day := parser.vocabulary.famous_days.get(written)) and not parser.conventions.day_first:
        return Term(found.end, one_day(*map(int, day.split("-"))))
    month, day_of_month = _month_and_day(
        *(found.value("day_month") or (found.value("a", "day"), found.value("b", "day"))), parser
    )
    if found.roles("day_month") and parser.vocabulary.day_first and found.value("day_month")[1] > 12:
        return None  # "ab 9.30." is a clock time.
    return Term(found.end, place=lambda year: one_day(year, month, day_of_month))


def _needs_cue(found: Found, parser: Parser) -> Decision | None:
    is_cued = parser.depth or parser.is_cued(found.first) or parser.has(found.first - 1, "the")
    is_cued = is_cued or (
        parser.vocabulary.year_first and parser.has(found.next, "at", "weekday_short", "to")
    )
    return None if is_cued and not parser.has(found.first - 1, "around") else "skip"


def _stated_year(found: Found, parser: Parser) -> int | None:
    """The year in a match, unless that number is an amount: "on 5 May, 2000 soldiers landed"."""
    if year := found.value("year"):
        index = found.index("year")
        may_count = year % 100 == 0 and (year != 2000 or parser.has(index - 1, "comma"))
        is_count = may_count and index == found.next - 1 and parser.counts_things(index)
        is_other = parser.is_measured(index) or parser.has(index + 1, "post_bc", "post_ad")
        return None if is_count or is_other else int(year)
    index = found.index("short_year")
    if parser.is_measured(index):
        return None
    may_be_other = found.value("short_year") <= 31 or parser.has(found.next, "dash", "to")
    if (may_be_other or parser.counts_things(index)) and not (
        parser.touches(index) or parser.has_apostrophe(index)
    ):
        return None
    return full_year(f"{found.value('short_year'):02}", parser)


def _ends_sentence(found: Found, parser: Parser) -> bool:
    """Whether a full stop in the match follows a month's whole name, so that the rest is another sentence."""
    after = found.index("month") + 1
    return (
        after < found.next
        and parser.has(after, "dot")
        and not parser.touches(after + 1)
        and not _is_short(found)
    )


def _is_short(found: Found) -> bool:
    return "month_short" in found.roles("month")


def _with_year(found: Found, parser: Parser) -> Term | None:
    if _ends_sentence(found, parser) or not (year := _stated_year(found, parser)):
        return None
    if (
        found.index("day") == found.first
        and parser.has(found.first - 1, "label")
        and parser.touches(found.first)
    ):
        return None  # "$3 May 2020"
    month, day = found.value("month", "month_short"), found.value("day", "spelt_day")
    return Term(found.end, one_day(year, month, day))


def _day_then_month(found: Found, parser: Parser) -> Term | None:
    index, is_short = found.first, "month" not in found.roles("month")
    if found.roles("dash") and not (parser.touches(index + 1) and parser.touches(index + 2)):
        return None
    if parser.folded[found.start - 1] == "%" or parser.is_labelled(index) or has_other_year(found, parser):
        return None
    is_cued = parser.is_cued(index) or parser.has(index - 1, "the") or parser.has(found.next, "hundreds")
    may_count = "number" in found.roles("day") and not found.roles("of") and not is_cued
    if "day" not in found.roles("day") and (is_short or may_count):
        return None  # "un mar", "sei maggio"
    runs_on = parser.written_as(found.next).isalpha() and not parser.has(found.next, "to")
    if is_short and runs_on and not (found.roles("nth_mark") or is_cued or parser.depth):
        return None  # "3 set decisivi"
    return _in_any_year(found)


def _month_then_day(found: Found, parser: Parser) -> Term | None:
    index = found.index("day")
    if not parser.vocabulary.month_first or _ends_sentence(found, parser) or parser.has_apostrophe(index):
        return None
    if not found.roles("nth_mark") and (parser.is_measured(index) or parser.has(found.next, "scale")):
        return None
    return None if "day" not in found.roles("day") and parser.has(found.next, "unit") else _in_any_year(found)


def _in_any_year(found: Found) -> Term:
    month, day = found.value("month", "month_short"), found.value("day", "spelt_day")
    return Term(found.end, place=lambda year: one_day(year, month, day))


def has_other_year(found: Found, parser: Parser) -> bool:
    """Whether a year of another calendar follows, such as Thailand's 2564."""
    number = parser.roles(found.next)
    is_large = "digits" in number and 2200 <= number["number"] < 6000
    return is_large and not parser.is_amount(found.next) and not parser.counts_things(found.next)


def _month_of_year(found: Found, parser: Parser) -> Term | None:
    if "comma" in found.roles("comma") and not parser.vocabulary.month_first:
        return None
    if _ends_sentence(found, parser) or not (year := _stated_year(found, parser)):
        return None
    return Term(found.end, months(year, found.value("month", "month_short")), "month")


def _year_then_month(found: Found, parser: Parser) -> Term | None:
    if (
        not parser.vocabulary.month_first
        or parser.is_labelled(found.first)
        or parser.match("dot? digits", found.next)
    ):
        return None
    if found.roles("dash") and not parser.touches(found.next - 1):
        return None
    return Term(found.end, months(found.value("year"), found.value("month")), "month")


def _joined(found: Found, parser: Parser) -> Term | None:
    """ "Sep-12-2020", whose digits the lexer takes for a month and a year."""
    day, year = found.value("year_month")
    is_joined = day < year and parser.touches(found.next - 1) and parser.touches(found.next - 2)
    return Term(found.end, one_day(year, found.value("month", "month_short"), day)) if is_joined else None


def _year_first(found: Found, parser: Parser) -> Term | None:
    """Where dates mostly end in their year, this one may belong to the words before: "(1990) May 5, 1991"."""
    is_plain = found.next - found.first == 3 and not parser.match("nth_mark? comma? year|month", found.next)
    return _with_year(found, parser) if is_plain or not parser.vocabulary.month_first else None


_MONTH, _DAY, _MARK = "month|month_short", "day|spelt_day", "dash|slash"
_LINK = f"of|comma|{_MARK}?"

RULES = (
    Rule(
        "date with marks",
        ("ja", "2021年3月4日", "2021-03-04"),
        ("year year_mark month:day month_mark day day_mark",),
        _marked,
    ),
    Rule("date in digits", ("es", "03/04/2021", "2021-04-03"), ("date",), _numeric, _may_be_version),
    Rule(
        "year and month in digits",
        ("fr", "03/2015", "2015-03"),
        ("year_month", f"year {_MARK} day"),
        _year_and_month,
    ),
    Rule(
        "digits with no year",
        ("de", "Es kam am 28.10. an.", "2021-10-28"),
        ("day_month", "a:day slash b:day"),
        _no_year,
        _needs_cue,
    ),
    Rule(
        "written date",
        ("en", "the 4th of July, 1995", "1995-07-04"),
        (
            f"{_DAY} nth_mark|dot? day_unit? {_LINK} {_MONTH} dot? {_LINK} year year_mark?",
            f"{_MONTH} dot|{_MARK}? the? {_DAY} nth_mark? comma|of|dot|{_MARK}? year",
            f"day {_MARK}|dot {_MONTH} dot? {_MARK}? short_year",
            f"{_DAY} nth_mark|dot? of? {_MONTH} dot? of? short_year",
            f"{_MONTH} {_MARK}|dot day {_MARK}|dot short_year",
            f"day {_MARK} year {_MARK} {_MONTH}",
            f"year {_MARK} {_MONTH} {_MARK} day",
            f"year {_MARK} day {_MARK} {_MONTH}",
            f"{_MONTH} {_MARK} year {_MARK} day",
        ),
        _with_year,
    ),
    Rule(
        "written date, year first",
        ("hu", "2020. márc. 4.", "2020-03-04"),
        (f"year dot|dash? year_mark? dot? comma? {_MONTH} dot? day day_mark?",),
        _year_first,
    ),
    Rule("joined date", ("en", "Sep-12-2020", "2020-09-12"), (f"{_MONTH} {_MARK}|dot year_month",), _joined),
    Rule(
        "month and year",
        ("fr", "en juillet 98", "1998-07"),
        (f"{_MONTH} dot? comma|of|{_MARK}? year year_mark?",),
        _month_of_year,
    ),
    Rule(
        "day and month",
        ("de", "Sie kam am 3. Mai.", "2021-05-03"),
        (f"{_DAY} nth_mark|dot? day_unit? of? {_MONTH}", "day dash month"),
        _day_then_month,
    ),
    Rule(
        "month and day",
        ("en", "She came on May 3rd.", "2021-05-03"),
        (f"month dot|dash? the? {_DAY} nth_mark?",),
        _month_then_day,
    ),
    Rule(
        "month and short year",
        ("en", "Nov '19", "2019-11"),
        (f"{_MONTH} dot? of|dash? short_year",),
        _month_of_year,
    ),
    Rule("year, then month", ("en", "2019 August", "2019-08"), (f"year {_MARK}? month",), _year_then_month),
    Rule(
        "date in loose digits",
        ("es", "9 de 8 de 1971", "1971-08-09"),
        ("a:day of? b:day of? year|short_year", "a:day nth_mark b:ordinal year", "year b:day a:day"),
        _loose,
    ),
)
