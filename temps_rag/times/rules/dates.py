"""Rules for dates with the name of a month."""

from temps_rag.times.days import months, one_day
from temps_rag.times.grammar import Found, Rule
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import full_year
from temps_rag.times.terms import Term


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
    has_stop = after < found.next and parser.has(after, "dot") and not parser.touches(after + 1)
    return has_stop and "month_short" not in found.roles("month")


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
)
