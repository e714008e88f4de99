"""The other end of a range, which may leave out what it shares with the first: "1948–53"."""

from temps_rag.times.days import Days, civil, iso_week, months, one_day, years
from temps_rag.times.parser import Parser
from temps_rag.times.rules.periods import century
from temps_rag.times.terms import Term

_LONGEST_SHORT_RANGE = 30
"""Years, where the range crosses into the next century. In "1994–50" the second number is no year."""


def other_end(term: Term, link: int, parser: Parser) -> Term | None:
    """The term after a link, which may be cut short."""
    index, other = link + 1, parser.inner(link + 1)
    if other and (not (other.days or other.place) or other.form == "since"):
        other = None
    if other and not (other.cycle == "month" and term.grain in ("day", "month", "week", "year")):
        return other
    if parser.has(link, "comma"):
        return other
    if term.grain == "century" and (nth := parser.match("the? roman post_bc?", index)):  # "siglos XV y XVI"
        short: Term | None = century(nth.value("roman"), nth.end, is_bc=bool(nth.roles("post_bc")))
    elif term.grain == "day":
        short = _short_day(term, link, parser)
    elif not parser.has(index, "digits") or parser.is_measured(index):
        short = None
    elif term.grain == "year":
        short = _short_year(term, link, parser)
    else:
        short = _short_month_or_week(term, link, parser)
    if short:
        short.start = parser.tokens[index][0]
    return short or other


def _short_year(term: Term, link: int, parser: Parser) -> Term | None:
    """The end of "1948–53" or "1941–5"."""
    index, digits = link + 1, parser.written_as(link + 1)
    is_tight = parser.has(link, "dash", "slash") and parser.touches(link) and parser.touches(index)
    is_clear = len(digits) == 2 and (parser.has_apostrophe(index) or parser.ends_phrase(index))
    if not term.days or len(digits) > 2 or not (is_tight or (is_clear and parser.has(link, "dash", "to"))):
        return None
    year, scale = civil(term.days[0])[0], 10 ** len(digits)
    later = year + (parser.roles(index)["number"] - year) % scale
    horizon = 2030 if parser.anchor is None else civil(parser.anchor)[0] + 10
    wraps = later // scale != year // scale and (scale == 10 or later - year > _LONGEST_SHORT_RANGE)
    is_chain = parser.match("dash|slash digits", index + 1) and parser.touches(index + 1)
    if not year < later <= max(year + 10, horizon) or wraps or is_chain:
        return None
    return Term(parser.tokens[index + parser.has(index + 1, "year_mark")][1], years(later), "year")


def _short_day(term: Term, link: int, parser: Parser) -> Term | None:
    """The end of "May 3–5, 2020", "2026-08-11/12" or "2026-08-30/09-02"."""
    sample = term.days or (term.place and term.cycle == "year" and term.place(2000))
    if not sample or term.anchored:
        return None
    (year, month, first), is_date = civil(sample[0]), parser.has(link - 1, "date")
    if is_date and (found := parser.match("month:day dash|slash|dot day", link + 1)):
        return Term(found.end, one_day(year, found.value("month", "day"), found.value("day")))
    if not (found := parser.match("the? day nth_mark|day_mark?", link + 1)) or found.value("day") <= first:
        return None
    if is_date:
        first_part, _, _, mark = parser.roles(link - 1)["date"]
        # In a path or a file name, the same mark again leads to an hour or a serial number.
        is_linked = parser.has(link, "dash", "slash", "to") and parser.written_as(link) != mark
        is_day = len(first_part) == 4 and is_linked and (parser.touches(link) or parser.ends_phrase(link + 1))
    else:
        is_marked = parser.has(link - 1, "day") and parser.has(found.next - 1, "day_mark")  # 8月11/12日
        is_day = is_marked or parser.vocabulary.month_first
    if not is_day or parser.is_measured(found.next - 1) or parser.counts_things(found.next - 1):
        return None
    day, stated = found.value("day"), parser.match("comma? year", found.next)
    if stated or term.days:
        return Term((stated or found).end, one_day(stated.value("year") if stated else year, month, day))
    return Term(found.end, place=lambda year: one_day(year, month, day))


def _short_month_or_week(term: Term, link: int, parser: Parser) -> Term | None:
    """The end of "2026-03/05" or "weeks 12–14"."""
    number, end = parser.roles(link + 1)["number"], parser.tokens[link + 1][1]
    sample = term.days or (term.place and term.place(2004))
    if not sample or not parser.has(link - 1, "day", "short_year") or parser.counts_things(link + 1):
        return None
    year, month, _ = civil(sample[0] + 3)

    def place(year: int) -> Days | None:
        return iso_week(year, number) if term.grain == "week" else months(year, number)

    is_week = term.grain == "week" and not term.anchored and sample < (place(year) or sample)
    is_tight = parser.touches(link) and parser.touches(link + 1)
    if not (is_week or (term.grain == "month" and month < number <= 12 and is_tight)):
        return None
    if term.days:
        return Term(end, place(year), term.grain)
    return parser.complete(Term(end, None, term.grain, place=place), parser)
