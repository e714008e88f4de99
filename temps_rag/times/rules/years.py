"""Rules for years: bare, marked, with an era, cut short or in words."""

import re

from temps_rag.languages.hooks import Decision
from temps_rag.times.days import civil, months, years
from temps_rag.times.grammar import Found, Rule
from temps_rag.times.lengths import business_start
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import full_year
from temps_rag.times.terms import Term

_MODERN = range(1900, 2051)
_OLDEST_BARE = 300
"""A smaller number of years is more often an age or a length of time."""
_NEAR = 60
"""Years. Three digits are a year if the text has just named one this close to it."""
_ARITHMETIC_BEFORE = re.compile(r"\d(?:,| ?[x*] ?)\Z")
_ARITHMETIC_AFTER = re.compile(r"(?:,| ?[x*] ?)\d|/\d+/[a-z]")
"""A decimal comma, a size such as 1920 x 1080, or the number of a law."""
_YEARS_OF_AN_ERA = range(35, 140)


def _bare(found: Found, parser: Parser) -> Term:
    return Term(found.end, years(found.value("year")), "year")


def _is_year(found: Found, parser: Parser) -> Decision:
    """Whether four digits are a year, by the words on either side."""
    year, index, folded = found.value("year"), found.first, parser.folded
    if parser.is_amount(index) or (parser.has(index - 1, "about") and not parser.has(index - 1, "around")):
        return "skip"
    if _ARITHMETIC_BEFORE.search(folded, max(found.start - 5, 0), found.start) or _ARITHMETIC_AFTER.match(
        folded, found.end
    ):
        return "skip"
    is_round = year % 100 == 0 or (year % 50 == 0 and year not in _MODERN)
    other = (is_round or year not in _MODERN) and parser.match("to|and|or|dash|at number", found.next)
    if (
        other
        and (parser.is_measured(other.next - 1) or parser.counts_things(other.next - 1))
        and other.value("number") % 50 == 0
    ):
        return "skip"  # "zwischen 1500 und 2000 Menschen"
    counts = parser.counts_things(index)
    if parser.depth:
        return "skip" if is_round and counts and not parser.has(index - 1, "month", "month_short") else "sure"
    is_cued = parser.is_cued(index)
    if year in _MODERN and not is_round:
        is_sure = True
    elif not parser.vocabulary.has_spaces or year > 2100:
        is_sure = False
    elif is_round or year > _MODERN.stop:
        is_alone = year == 2000 and not parser.is_content(index + 1) and parser.opens_sentence(index)
        is_sure = (is_cued and not counts) or is_alone
    elif "plural" not in parser.vocabulary.patterns:
        is_sure = not parser.is_content(index + 1)
    elif is_cued and not parser.has(index - 1, "of"):
        is_sure = True
    else:  # Postcodes stand before a name.
        is_sure = not counts and not (parser.is_content(index + 1) and parser.written_as(index + 1).istitle())
    return "sure" if is_sure else "weak"


def year_of_implied_era(nth: int, parser: Parser) -> int | None:
    """The year that Taiwan's 114年 means, if an official heading in the text shows that it counts so."""
    vocabulary = parser.vocabulary
    if nth not in _YEARS_OF_AN_ERA or not (headings := vocabulary.having("era_heading")):
        return None
    if "era" not in parser.facts:
        parser.facts["era"] = any(heading in parser.folded for heading in headings)
    return int(vocabulary.words[headings[0]]["era_heading"] + nth - 1) if parser.facts["era"] else None


def _marked(found: Found, parser: Parser) -> Term | None:
    year, index, own = found.value("number"), found.first, found.roles("number")
    has_month = parser.match("day month_mark", found.next)
    is_length = parser.has(index - 1, "about", "nth") or parser.has(found.next, "duration", "post_ago")
    if (has_month or (year >= 100 and not is_length)) and (implied := year_of_implied_era(year, parser)):
        return Term(found.end, years(implied), "year")
    written = parser.folded[found.start : parser.tokens[index][1]]
    if len(written) == 2 and (written[0] in "0〇零" or "short_year" in own) and (year < 10 or has_month):
        return Term(found.end, years(full_year(str(year), parser)), "year")  # 08年, 98年3月
    if year in _MODERN and "year" in own:
        is_rough = parser.has(index - 1, "about") and not parser.has(index - 1, "around")
        is_count = year % 100 == 0 and (is_rough or parser.has(found.next, "duration"))
        return Term(found.end, None if is_count else years(year), "year")
    is_dateline = has_month or (parser.opens_sentence(index) and parser.written_as(found.next) in ("，", ","))
    if not (99 if is_dateline else _OLDEST_BARE) < year <= 2100 or not (
        year > 1000 or parser.vocabulary.year_first
    ):
        return None
    is_length = is_length or year % (50 if year > 1000 else 10) == 0
    return Term(found.end, years(year), "year", is_length and not parser.is_cued(index))


def _named(found: Found, parser: Parser) -> Term | None:
    """ "The year 711" and "CY21", but not "each year 500 people"."""
    index = found.index("digits")
    year, is_calendar = parser.roles(index)["number"], "calendar" in found.roles("year_unit")
    if is_calendar and parser.has(index, "short_year") and parser.touches(index):
        year = full_year(f"{year:02}", parser)
    if not 100 <= year < 2200 or parser.is_amount(index) or parser.has(found.first - 1, "count", "every"):
        return None
    is_cued = parser.is_cued(found.first) or parser.has(found.first - 1, "article")
    if year < 1000 and (parser.counts_things(index) or not is_cued):
        return None
    if (longer := parser.inner(index)) and longer.end > found.end:
        return longer
    return Term(found.end, years(year), "year", calendar=is_calendar)


def _spelt(found: Found, parser: Parser) -> Term | None:
    rest, last = found.value("number") or 0, found.next - 1
    if rest > 99 or "digits" in found.roles("number") or parser.is_amount(last) or parser.counts_things(last):
        return None
    if "number" in found.roles("hundreds") and (rest < 10 or found.roles("and")):
        return None  # "Nineteen five" is no year.
    if not (parser.depth or parser.is_cued(found.first)) or parser.has(found.next, "scale"):
        return None
    return Term(found.end, years(found.value("hundreds") + rest), "year")


def _with_era(found: Found, parser: Parser) -> Term | None:
    year, is_bc = found.value("number"), "bc" in found.roles("era") or "post_bc" in found.roles("era")
    is_shared = found.roles("second")  # "499–493 BC"
    if not 0 < year < 100_000 or (is_shared and parser.depth):
        return None
    if "ad" in found.roles("era") and not (found.roles("year_mark") or parser.vocabulary.has_spaces):
        return None
    return Term(
        parser.tokens[found.first][1] if is_shared else found.end, years(1 - year if is_bc else year), "year"
    )


def _of_reign(found: Found, parser: Parser) -> Term | None:
    nth = found.value("number", "first_year")
    if not 0 < nth < 200:
        return None
    year = found.value("era") + nth - 1
    if "business_unit" in found.roles("year_mark"):
        return Term(found.end, months(year, business_start(parser), 12), "year", fiscal=True)
    return Term(found.end, years(year), "year")


def _cut_short(found: Found, parser: Parser) -> Term | None:
    index, folded = found.first, parser.folded
    if not parser.has_apostrophe(index) or folded[found.start - 2].isalnum() or folded[found.end] in "'\"":
        return None
    if not (parser.depth or parser.is_cued(index) or parser.has(index - 1, "of")) or parser.is_measured(
        index
    ):
        return None
    return Term(
        found.end, years(full_year(folded[found.start : found.end], parser)), "year", start=found.start - 1
    )


def _early(found: Found, parser: Parser) -> Term | None:
    index = found.first
    if (
        parser.is_content(index + 1)
        or parser.is_amount(index)
        or parser.has(index + 1, "unit", "slash", "of")
    ):
        return None
    return Term(found.end, years(found.value("early_year")), "year")


def _early_in_context(found: Found, parser: Parser) -> Term | None:
    """Three digits are a year where they end a date or a range, or where the text is already in that age."""
    index, year, before = found.first, found.value("early_year"), parser.last_time
    if parser.depth:
        index -= parser.has(index - 1, "comma", "dash", "to", "and")
        ends_date = parser.has(index - 1, "month") or (
            parser.has(index - 2, "month") and parser.has(index - 1, "day")
        )
        term = _early(found, parser) if ends_date or parser.has(index - 1, "early_year") else None
        return term and Term(term.end, term.days, "year", weak=True)
    if before and before.days and not before.anchored and parser.is_cued(index) and _early(found, parser):
        for candidate in (year, 1 - year):
            if abs(candidate - civil(before.days[0])[0]) <= _NEAR:
                return Term(found.end, years(candidate), "year")
    return None


RULES = (
    Rule(
        "year of a reign",
        ("ja", "令和3年", "2021"),
        ("era number|first_year year_mark|business_unit",),
        _of_reign,
    ),
    Rule(
        "year with an era",
        ("de", "44 v. Chr.", "-0043"),
        (
            "number era:post_bc|post_ad",
            "era:bc|ad dot? number year_mark?",
            "number to|dash|and|or second:digits era:post_bc|post_ad",
        ),
        _with_era,
    ),
    Rule(
        "number marked as a year",
        ("zh", "二〇一八年", "2018"),
        ("number year_mark", "number:year dot|dash year_mark"),
        _marked,
    ),
    Rule("the year", ("es", "en el año 711", "0711"), ("year_unit|year_word of? digits",), _named),
    Rule(
        "year in words",
        ("en", "in nineteen ninety-six", "1996"),
        ("hundreds and|dash? number", "hundreds"),
        _spelt,
    ),
    Rule("bare year", ("it", "nel 1994", "1994"), ("year",), _bare, _is_year),
    Rule("year cut short", ("en", "in '98", "1998"), ("short_year",), _cut_short),
    Rule(
        "early year in context", ("en", "25 December 800", "0800-12-25"), ("early_year",), _early_in_context
    ),
    Rule(
        "early year",
        ("en", "The abbey was founded in 910.", "0910"),
        ("early_year",),
        _early,
        lambda found, parser: "skip",  # Only a language's own checks can tell it from a count.
    ),
)
