"""Rules for decades, centuries, quarters, halves, fiscal and academic years, and numbered weeks."""

from temps_rag.languages.hooks import Decision
from temps_rag.times.days import Days, fiscal_months, iso_week, months, shift, years
from temps_rag.times.grammar import Found, Rule
from temps_rag.times.lengths import business_start
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import full_year
from temps_rag.times.terms import Term

_MOST_YEARS_APART = 10


def _decade(found: Found, parser: Parser) -> Term | None:
    start, index = found.value("decade", "number") + (found.value("hundreds") or 0), found.first
    if ("decade" not in found.roles("decade") and start % 10) or start >= 2200 or parser.is_labelled(index):
        return None
    if found.roles("decade_word"):  # Not "3 años 20 días", nor "los años 2010 y 2011".
        other = parser.match("and|dash|to year", found.next)
        if parser.has(index - 1, "count") or (other and other.value("year") % 10) or 100 <= start < 1000:
            return None
        if parser.is_amount(found.next - 1):
            return None
    if start < 100 and "digits" in found.roles("decade") and "short_year" not in found.roles("decade"):
        return None
    if start >= 100:
        if start < 1000 and not (parser.depth or parser.has(index - 1, "article")):
            return None
        size = 100 if parser.vocabulary.hundreds_are_centuries and start % 100 == 0 and start != 2000 else 10
        first = 2 - start - size if found.roles("post_bc") else start
        return Term(found.end, years(first, size), "century" if size == 100 else "decade")
    term = Term(found.end, None, "decade", cycle="century", place=lambda nth: years(nth * 100 + start, 10))
    term.start = found.start - (parser.has_apostrophe(index) and not parser.folded[found.start - 2].isalpha())
    return term


def _is_decade(found: Found, parser: Parser) -> Decision | None:
    """ "Ein 50er Pack" is none."""
    if not (
        "short_year" in found.roles("decade") and found.roles("post_decade") and parser.vocabulary.has_spaces
    ):
        return None
    is_short = len(parser.written_as(found.next - 1).split()) == 1
    return "skip" if is_short and not parser.has(found.first - 1, "the", "and", "part") else None


def century(nth: int, end: int, *, is_bc: bool = False, size: int = 100) -> Term:
    """The nth century, or millennium."""
    first = 1 - size * nth if is_bc else max(size * (nth - 1), 1)
    return Term(end, years(first, size if is_bc else size * nth - first), "century")


def _century(found: Found, parser: Parser) -> Term | None:
    if start := found.value("century"):  # "il Novecento"
        is_name = parser.written_as(found.first).istitle() and not parser.opens_sentence(found.first)
        return Term(found.end, years(start, 100), "century") if is_name or parser.depth else None
    nth, is_bc = found.value("n", "ordinal", "roman", "number"), found.roles("bc") or found.roles("post_bc")
    is_count = (
        found.index("n") == found.first and "number" in found.roles("n") and not found.roles("nth_mark")
    )
    if not 0 < nth <= 40 or (is_count and not parser.vocabulary.year_first):
        return None
    # In "the 15th to the 17th century" this is the first of the two.
    end = parser.tokens[found.index("link") - 1][1] if found.roles("link") else found.end
    return century(
        nth, end, is_bc=bool(is_bc), size=1000 if "millennium_unit" in found.roles("unit") else 100
    )


def _part_of_year(found: Found, parser: Parser) -> Term | None:
    own, unit = found.roles("n"), found.roles("unit")
    nth = found.value("n", "quarter", "quarter_short", "half", "ordinal", "roman", "number")
    kind = unit.get("unit") or unit.get("units") or ("half" if "half" in own else "quarter")
    length = {"half": 6, "quarter": 3, "fiscal_quarter": 3}.get(kind)
    is_count = unit and "number" in own and found.index("n") < found.index("unit")
    if not length or not 0 < nth * length <= 12:
        return None
    if is_count and not (found.roles("nth_mark") or parser.vocabulary.year_first):
        return None
    fiscal = bool(found.roles("fiscal_word")) or kind == "fiscal_quarter"
    start = parser.conventions.fiscal_start if fiscal or parser.conventions.fiscal_quarters else 1

    def place(year: int) -> Days:
        return fiscal_months(year, start, (nth - 1) * length, length)

    grain = "quarter" if length == 3 else "half"
    if year := found.value("year"):
        is_other = parser.vocabulary.year_first or parser.match("of? year|fiscal_unit", found.next)
        return None if is_other else Term(found.end, place(year), grain)
    code = not unit and parser.match("slash|dash? short_year", found.next)
    is_joined = parser.touches(found.next) or parser.has_apostrophe(found.next)
    if code and is_joined and not parser.is_measured(code.next - 1):
        return Term(
            code.end, place(full_year(f"{code.value('short_year'):02}", parser)), grain, fiscal=fiscal
        )
    is_sure = "doubtful" not in unit and bool(unit or "quarter" in own or "half" in own)
    term = Term(found.end, None, grain, not is_sure, place=place, fiscal=fiscal)
    is_plural = bool(unit) and "unit" not in unit
    if not (is_plural or (unit and parser.has(found.next, "of") and not parser.vocabulary.year_first)):
        return term
    # "The first half of the war" and "the third quarters of" need a year, or are for another rule.
    term = parser.complete(term, parser)
    return None if term.place else _repeated(term, parser) if is_plural else term


def _repeated(term: Term, parser: Parser) -> Term:
    """Let each year listed after "fiscal 2023" or "the third quarters of 2023" be such a period too."""
    index = parser.index_at(term.end)
    named = parser.roles(index - 1).get("year")
    while term.days and named and (listed := parser.match("comma? and|or? year", index)):
        step, index = listed.value("year") - named, listed.next
        if not 0 < abs(step) <= _MOST_YEARS_APART or listed.index("year") == listed.first:
            break
        days = shift(term.days[0], step, "year"), shift(term.days[1] + 1, step, "year") - 1
        start = parser.tokens[index - 1][0]
        parser.foreseen[start] = Term(listed.end, days, term.grain, start=start, fiscal=term.fiscal)
    return term


def _is_next(found: Found, year: int) -> bool:
    return found.value("second", "year", "short_year") in (year + 1, (year + 1) % 100)


def _fiscal(found: Found, parser: Parser) -> Term | None:
    index, start = found.index("year"), parser.conventions.fiscal_start
    year = full_year(f"{parser.roles(index)['number']:02}", parser)
    is_code = (
        parser.touches(index) or parser.has_apostrophe(index) or len(parser.written_as(found.first)) <= 2
    )
    may_count = "short_year" in found.roles("year") and not is_code  # "fiscal 22 units"
    if year < 1700 or (may_count and (parser.is_measured(index) or parser.counts_things(index))):
        return None
    if may_count and not parser.has(found.first, "fiscal_word"):
        return None
    if found.roles("business_unit"):  # It is named for the year in which it starts.
        return Term(found.end, months(year, business_start(parser), 12), "year", fiscal=True)
    if not found.roles("second"):
        return _repeated(Term(found.end, fiscal_months(year, start), "year", fiscal=True), parser)
    # Written across two years, it cannot be the calendar year.
    days = fiscal_months(year + 1, start if start > 1 else 7)
    return Term(found.end, days, "year", fiscal=True) if _is_next(found, year) else None


def _split_year(found: Found, parser: Parser) -> Term | None:
    year, start = found.value("year"), parser.vocabulary.split_year
    if not start or not _is_next(found, year) or parser.match("dash|slash digits", found.next):
        return None
    is_amount = parser.is_labelled(found.first) or parser.is_measured(found.next - 1)
    return None if is_amount else Term(found.end, months(year, start, 12), "year")


def _is_split_year(found: Found, parser: Parser) -> Decision | None:
    """With a dash and no word for a season, 1994–95 is two whole years."""
    return None if found.roles("unit") or "slash" in found.roles("dash") else "skip"


def _numbered_week(found: Found, parser: Parser) -> Term | None:
    week, year = found.value("year_month") or (found.value("number"), found.value("year"))
    last, is_label = found.next - 1, "week_label" in found.roles("unit")
    if not 0 < week < 54 or (parser.has(found.first - 1, "count", "every") and not is_label):
        return None
    if parser.match("nth_mark|comma? month", found.next):
        return None  # The number is a day.
    if "iso_week" in found.roles("unit") and not (is_label or parser.touches(found.index("number"))):
        return None
    if year:  # "2021-W05-3", "KW 12/2026"
        days, day = iso_week(year, week), found.value("day")
        if day and (day > 7 or not days):
            return None
        return Term(found.end, (days[0] + day - 1,) * 2) if day and days else Term(found.end, days, "week")
    if found.index("number") == last and (
        parser.is_measured(last) or (parser.counts_things(last) and not is_label)
    ):
        return None
    return Term(found.end, None, "week", place=lambda year: iso_week(year, week))


def _is_calendar_week(found: Found, parser: Parser) -> Decision | None:
    """With no year, "week 3" or "the 3rd week" may be of a course, a pregnancy or anything else."""
    has_year = (
        found.roles("year") or found.roles("year_month") or parser.match("comma|of|slash? year", found.next)
    )
    if has_year or found.roles("unit").keys() & {"week_label", "post_week"}:
        return None
    if parser.has(found.next, "whose") and not parser.vocabulary.year_first:
        return None if (owner := parser.inner(found.next + 1)) and owner.grain == "year" else "skip"
    if parser.vocabulary.year_first:
        is_bound = parser.is_content(found.first - 1) or parser.has(found.first - 1, "about")
        return "skip" if not parser.question and (is_bound or parser.is_content(found.next)) else None
    is_numbered = found.index("number") > found.first
    is_asked = parser.question and (is_numbered or parser.is_cued(found.first))
    return None if is_asked or (is_numbered and not parser.is_content(found.next)) else "skip"


_NTH = "n:ordinal|roman|number nth_mark? dash?"
_CENTURY = "unit:century_unit|millennium_unit"
_TWO_YEARS = "year|short_year dash|slash second:year|short_year"
_WEEK = "unit:week_unit|week_label"

RULES = (
    Rule(
        "century",
        ("es", "el siglo XIX", "1800/1899"),
        (
            f"bc? {_NTH} {_CENTURY} dot? post_bc",
            f"bc? {_NTH} {_CENTURY} post_ad?",
            "century_unit dot? n:roman|ordinal|digits post_bc?",
            "century",
        ),
        _century,
    ),
    Rule(
        "first of two centuries",
        ("en", "from the 15th to the 17th century", "1400/1699"),
        (f"{_NTH} link:to|dash|and|or the? part? dash? {_NTH} century_unit post_bc?",),
        _century,
    ),
    Rule(
        "decade",
        ("fr", "les années 80", "1980/1989"),
        (
            "decade_word decade:number",
            "decade:number post_decade post_bc?",
            "hundreds dash? decade",
            "decade",
        ),
        _decade,
        _is_decade,
    ),
    Rule(
        "quarter or half",
        ("pt", "o terceiro trimestre de 2020", "2020-07/2020-09"),
        (
            "fiscal_word? n:quarter|quarter_short|half",
            "year slash|dash? n:quarter|half",
            f"fiscal_word? nth? {_NTH} unit:quarter_unit|half_unit|fiscal_quarter_unit",
            "n:ordinal unit:units",
            "unit:quarter_unit dot? n:digits",
        ),
        _part_of_year,
    ),
    Rule(
        "fiscal year",
        ("de", "Geschäftsjahr 2020/21", "2020-07/2021-06"),
        (
            f"fiscal_unit|fiscal_word of|dash? {_TWO_YEARS}",
            "fiscal_unit|fiscal_word of|dash? year|short_year",
            "year dash|slash second:year|short_year fiscal_unit",
            "year business_unit",
            "year year_mark? fiscal_unit",
        ),
        _fiscal,
    ),
    Rule(
        "sporting or academic year",
        ("en", "the 1994–95 season", "1994-07/1995-06"),
        (
            "unit:season_unit|academic_unit of? year dash|slash second:year|short_year",
            "year dash|slash second:year|short_year unit:season_unit|academic_unit?",
        ),
        _split_year,
        _is_split_year,
    ),
    Rule(
        "numbered week",
        ("de", "KW 5 2021", "2021-02-01/2021-02-07"),
        (
            "year dash? unit:iso_week number dash day",
            "year dash|slash? unit:week_label|iso_week number",
            f"{_WEEK} dot|colon? year_month",
            f"{_WEEK} dot|colon? number slash year",
            f"{_WEEK} dot|colon? number",
            f"number nth_mark {_WEEK}",
            f"nth number {_WEEK}",
            "number unit:post_week",
        ),
        _numbered_week,
        _is_calendar_week,
    ),
)
