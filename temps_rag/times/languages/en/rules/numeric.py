"""Dates in digits."""

import re

from temps_rag.times.context import full_year
from temps_rag.times.day_order import month_and_day
from temps_rag.times.days import civil, iso_week, months, one_day
from temps_rag.times.languages.en.grammar import Match, Reader, Rule
from temps_rag.times.languages.en.words import FOUR_DIGITS, SMALL_NUMBER, WEEKDAYS, word_set
from temps_rag.times.languages.en.year_cues import is_labelled, is_quantity
from temps_rag.times.reading import Term

_TIME = r"(?:t\d\d(?::?\d\d){0,2}(?:[.,]\d{1,9})?(?:z|[+-]\d\d(?::?\d\d)?)?)?"
_ALONE = r"(?![-./,:]\d)"
_IN_A_CHAIN = re.compile(r"(?:\d[-./:]|[$#+]|\bv\.?)\Z")
_DATE_CUES = word_set("on since until till by before after from due dated date born expires effective")
_SURE_CUES = _DATE_CUES - {"since", "from", "before", "after", "on"}
_MONTH_CUES = _DATE_CUES | word_set("in during for of to between through exp")
_DOTTED_CUES = word_set("in during dated date month since until expires")
_VERSIONS_AND_SUMS = word_set(
    "version versions release build firmware driver upgrade upgraded upgrading downgrade update updated "
    "install installed running runs requires pinned bump bumped price cost costs total subtotal balance "
    "amount fee paid pay owes owed worth sum average rate rose fell closed index charged refunded usd eur gbp"
)
_DATED_THINGS = word_set(
    "note minute report invoice statement meeting log journal diary budget payroll period"
)
_MEASURED = re.compile(r" ?[%$]")
_DECIMAL = re.compile(r"\d+\.\d+")
_DOTTED = re.compile(r"\d{4}\.(?:0[1-9]|1[0-2])|(?:0[1-9]|1[0-2])\.\d{4}")


def _is_free(match: Match, reader: Reader) -> bool:
    """Whether the digits stand alone, and are not the tail of a version, a price or a phone number."""
    start = match.start()
    if reader.depth:
        return True
    return not _IN_A_CHAIN.search(reader.folded, max(start - 2, 0), start) and not is_labelled(reader, start)


def _is_cued(match: Match, reader: Reader, cues: frozenset[str]) -> bool:
    previous = reader.previous(match.start())
    is_all = len(reader.text) < 40 and len(reader.text.strip()) == len(match[0])
    return previous in cues or previous in WEEKDAYS or is_all


def _year_first(match: Match, reader: Reader) -> Term:
    days = one_day(int(match["year"]), int(match["m"]), int(match["d"]))
    is_iso = match["mark"] == "-" and len(match["m"] + match["d"]) == 4
    return Term(match.end(), days if is_iso or _is_free(match, reader) else None)


def _compact(match: Match, reader: Reader) -> Term:
    is_date = _is_free(match, reader) and not is_quantity(reader, match.end(), plurals=True)
    return Term(match.end(), one_day(int(match["y"]), int(match["m"]), int(match["d"])) if is_date else None)


def _month_and_day(match: Match, reader: Reader) -> tuple[int, int]:
    return month_and_day(int(match["a"]), int(match["b"]), reader, usual_day_first=False)


def _year_last(match: Match, reader: Reader) -> Term:
    if not _is_free(match, reader) or is_quantity(reader, match.end()):
        return Term(match.end())
    if len(match["y"]) == 2 and match["mark"] != "/":
        # 1.12.20 is more often a version, and 10-12-14 a list of sizes.
        padded = len(match["a"] + match["b"]) == 4 and "0" in (match["a"][0], match["b"][0])
        is_on = reader.previous(match.start()) == "on" and len(match["a"]) == 2
        if not (padded or is_on or reader.depth or _is_cued(match, reader, _SURE_CUES)):
            return Term(match.end())
    return Term(match.end(), one_day(full_year(match["y"], reader), *_month_and_day(match, reader)))


def _no_year(match: Match, reader: Reader) -> Term | None:
    previous = reader.previous(match.start())
    if not (previous in ("on", "due", "until", "till", "since", "this", "next") or previous in WEEKDAYS):
        return None
    if (
        match[0] == "24/7"
        or is_quantity(reader, match.end(), plurals=True)
        or reader.following(match.end()) == "of"
    ):
        return None
    if match[0] == "9/11" and not reader.conventions.day_first:
        return Term(match.end(), one_day(2001, 9, 11))
    month, day = _month_and_day(match, reader)
    return Term(match.end(), place=lambda year: one_day(year, month, day))


def _month(match: Match, reader: Reader) -> Term | None:
    year, month = int(match["year"]), int(match["m"])
    if not (1900 <= year <= 2100 and _is_free(match, reader)) or is_quantity(reader, match.end()):
        return None
    if match.start("m") > match.start("year") and month > year % 100:  # 2001-05 may be five years.
        is_hyphen = reader.text[match.end("year")] in "-/"
        if not is_hyphen or month == year % 100 + 1 or reader.previous(match.start()) in ("(", "during"):
            return None
    elif match[0][1] == "/" and not (reader.depth or _is_cued(match, reader, _MONTH_CUES - {"of", "by"})):
        return None  # 1/2000 may be a fraction.
    return Term(match.end(), months(year, month), "month")


def _dotted_month(match: Match, reader: Reader) -> Term | None:
    """2026.04 and 04.2026 are that month, unless they are a version or an amount."""
    (start, end), year = match.span(), int(match["year"])
    previous, words = reader.previous(start), reader.words_before(start, 32)[-4:]
    latest = 2040 if reader.anchor is None else civil(reader.anchor)[0] + 10
    if not (1950 <= year <= latest and _is_free(match, reader)) or is_quantity(reader, end):
        return None
    if previous in ("$", "%", "=", "*", "+") or _MEASURED.match(reader.folded, end):
        return None
    if not (reader.depth or previous in _DOTTED_CUES):
        is_name = (
            previous.isalpha() and previous not in _MONTH_CUES and _names_product(start, previous, reader)
        )
        is_figure = previous in ("is", "was", "at") or _is_among_figures(start, end, reader)
        if len(match["m"]) < 2 or is_name or is_figure or _VERSIONS_AND_SUMS.intersection(words):
            return None
    return Term(end, months(year, int(match["m"])), "month")


def _names_product(start: int, previous: str, reader: Reader) -> bool:
    """ "Ubuntu 2022.04", but not "Minutes 2022.04"."""
    is_capital = reader.text[start - len(previous) - 1].isupper()
    return is_capital and previous.removesuffix("s") not in _DATED_THINGS


def _is_among_figures(start: int, end: int, reader: Reader) -> bool:
    nearby = reader.folded[max(start - 16, 0) : start] + " " + reader.folded[end : end + 16]
    return any(not _DOTTED.fullmatch(figure) for figure in _DECIMAL.findall(nearby))


def _week(match: Match, reader: Reader) -> Term:
    week = iso_week(int(match["year"]), int(match["w"]))
    if week and match["d"]:
        return Term(match.end(), (week[0] + int(match["d"]) - 1,) * 2)
    return Term(match.end(), week, "week")


RULES = (
    Rule(
        "year first",
        ("2021-03-04T10:00:00Z", "2021-03-04"),
        FOUR_DIGITS,
        rf"<year>\x20?(?P<mark>[-/._])\x20?(?P<m>\d\d?)\x20?(?P=mark)\x20?(?P<d>\d\d?){_TIME}(?!\.\d)",
        _year_first,
    ),
    Rule(
        "year first, with spaces",
        ("on 2016 10 16", "2016-10-16"),
        FOUR_DIGITS,
        r"(?<=on\x20)<year>(?P<mark>\x20)(?P<m>[01]\d)\x20(?P<d>[0-3]\d)(?!\x20?\d)",
        _year_first,
    ),
    Rule(
        "compact date",
        ("20161016", "2016-10-16"),
        {"0" * 8},
        rf"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d){_TIME}(?!\.\d)",
        _compact,
    ),
    Rule(
        "year last",
        ("25/12/2020", "2020-12-25"),
        SMALL_NUMBER,
        r"(?P<a>\d\d?)\x20?(?P<mark>[-/.])\x20?(?P<b>\d\d?)\x20?(?P=mark)\x20?"
        r"(?P<y>[12]\d\d\d|(?<!\x20)\d\d)(?!(?P=mark)\d(?!\d?(?P=mark)\d\d?(?P=mark))|\.\d)",
        _year_last,
    ),
    Rule(
        "ISO week",
        ("2021-W05", "2021-02-01/2021-02-07"),
        FOUR_DIGITS,
        r"<year>(?:-|\x20)?w(?P<w>\d\d)(?:-?(?P<d>[1-7]))?",
        _week,
    ),
    Rule(
        "year and month",
        ("2015-03", "2015-03"),
        FOUR_DIGITS,
        r"<year>[-/](?P<m>0?[1-9]|1[0-2])(?![-./:]\d)",
        _month,
    ),
    Rule(
        "month and year",
        ("03/2015", "2015-03"),
        SMALL_NUMBER,
        r"(?P<m>0?[1-9]|1[0-2])[-/]<year>(?![./:]\d|-\d+(?![\d/]))",
        _month,
    ),
    Rule(
        "year, dot and month",
        ("notes from 2021.04", "2021-04"),
        FOUR_DIGITS,
        r"<year>\.(?P<m>0?[1-9]|1[0-2])(?![./:]\d)",
        _dotted_month,
    ),
    Rule(
        "month, dot and year",
        ("dated 04.2021", "2021-04"),
        SMALL_NUMBER,
        r"(?P<m>0?[1-9]|1[0-2])\.<year>(?![./:]\d)",
        _dotted_month,
    ),
    Rule(
        "digits with no year",
        ("It shipped on 10/28.", "2021-10-28"),
        SMALL_NUMBER,
        rf"(?P<a>\d\d?)/(?P<b>\d\d?){_ALONE}",
        _no_year,
    ),
)
