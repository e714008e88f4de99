"""Rules for dates in digits."""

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
    day, month, vocabulary = found.value("a", "day"), found.value("b", "day", "ordinal"), parser.vocabulary
    is_row = parser.has(found.first - 1, "count") or parser.has(found.next, "count")
    if is_row or vocabulary.year_first or parser.is_amount(found.next - 1) or not 0 < month <= 12:
        return None
    year = found.value("year", "short_year")
    if found.index("year") == found.first:
        is_date = found.end - found.start == len("2016 10 16") and parser.is_cued(found.first)
    else:
        is_in_prose = found.roles("of") or parser.written_as(found.first - 1).isalpha()
        is_date = bool(vocabulary.day_first and is_in_prose and year > 31)
    return Term(found.end, one_day(full_year(str(year), parser), month, day)) if is_date else None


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
    a, b = found.value("day_month") or (found.value("a", "day"), found.value("b", "day"))
    if not _is_free(found, parser) or (found.roles("slash") and _is_fraction(found, parser)):
        return None
    if found.roles("day_month") and parser.vocabulary.day_first and b > 12:
        return None  # "ab 9.30." is a clock time.
    famous = parser.vocabulary.famous_days.get(parser.folded[found.start : found.end])
    if famous and not parser.conventions.day_first:
        return Term(found.end, one_day(*map(int, famous.split("-"))))
    month, day = _month_and_day(a, b, parser)
    return Term(found.end, place=lambda year: one_day(year, month, day))


def _is_fraction(found: Found, parser: Parser) -> bool:
    """Whether 3/4 is a fraction, part of a score such as "6-3/4-6", or two days of one month."""
    written, first, after = parser.folded[found.start : found.end], found.first, found.next
    if " " in written or written == "24/7" or parser.has(after, "of", "unit", "slash"):
        return True
    if parser.counts_things(after - 1) or parser.match("nth_mark? month|month_short|day_mark", after):
        return True
    if parser.has(first - 2, "digits") and parser.touches(first) and not parser.has(first - 3, "slash"):
        return True
    return bool(parser.match("dash digits", after)) and not parser.has(after + 2, "slash", "dot")


def _needs_cue(found: Found, parser: Parser) -> Decision | None:
    is_cued = parser.depth or parser.is_cued(found.first) or parser.has(found.first - 1, "the")
    is_cued = is_cued or (
        parser.vocabulary.year_first and parser.has(found.next, "at", "weekday_short", "to")
    )
    return None if is_cued and not parser.has(found.first - 1, "around") else "skip"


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
        ("year_month", "year dash|slash day"),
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
        "date in loose digits",
        ("es", "9 de 8 de 1971", "1971-08-09"),
        ("a:day of? b:day of? year|short_year", "a:day nth_mark b:ordinal year", "year b:day a:day"),
        _loose,
    ),
)
