"""Rules for a period's match in another year or month: "this time last year", "the year-ago quarter"."""

from temps_rag.times.days import DAYS_IN, Days, civil, shift
from temps_rag.times.grammar import Found, Rule
from temps_rag.times.lengths import AS_LONG_AS, period_at
from temps_rag.times.parser import Parser
from temps_rag.times.reference import last_mentioned
from temps_rag.times.terms import Term

_LONGEST = {"day": 1, "weekend": 4, "week": 8, "month": 32, "quarter": 98}
_ABOUT = {"year": 14, "quarter": 3}
"""Days either side that "this time last year" takes in."""


def _what(found: Found) -> str:
    """The kind of period: a unit, "period", or "time" for a rough point."""
    what: str = found.value("what", "period", "unit")
    return AS_LONG_AS[what] if what == "fiscal_quarter" else what


def _base(found: Found, parser: Parser) -> Term | None:
    """The period to be matched: the one just mentioned, or else the anchor's."""
    what, word = _what(found), found.roles("same")
    is_this = "step" in word
    if not is_this and (base := last_mentioned(parser, found.start)) and base.days:
        size = base.days[1] - base.days[0] + 1
        if what not in _LONGEST or _LONGEST[what] * 0.8 < size <= _LONGEST[what]:
            return base
        if size < _LONGEST[what]:
            return Term(0, period_at(base.days[0], what, 0, parser), what, anchored=base.anchored)
        if not base.anchored:
            return None
    if parser.anchor is None or "points_back" in word or what not in (*_LONGEST, "period", "time"):
        return None
    if what == "period" and not (parser.question or is_this):
        return None
    unit = what if what in _LONGEST else "day"
    # Company news compares the quarter that has just ended.
    step = -(unit == "quarter" and not is_this and not parser.question)
    return Term(0, period_at(parser.anchor, unit, step, parser), unit, anchored=True)


def _moved(base: Term, count: int, cycle: str, end: int) -> Term:
    assert base.days
    first, last = base.days
    if cycle in DAYS_IN or first == last:
        days: Days = shift(first, count, cycle), shift(last, count, cycle)
    elif base.grain in ("week", "weekend"):  # It keeps its weekdays.
        weeks = round((shift(first, count, cycle) - first) / 7)
        days = first + 7 * weeks, last + 7 * weeks
    else:
        days = shift(first, count, cycle), max(shift(last + 1, count, cycle) - 1, shift(first, count, cycle))
    return Term(end, days, base.grain, anchored=base.anchored, fiscal=base.fiscal, incidental=True)


def _same(found: Found, parser: Parser) -> Term | None:
    what, cycle = _what(found), found.value("cycle", "unit", "units") or "year"
    cycle = "year" if cycle == "fiscal" else cycle
    if cycle not in ("year", "quarter", "month", "week") or what in (cycle, "fiscal"):
        return None
    base = _base(found, parser)
    if not (base and base.days):
        return None
    first, last = base.days
    if found.roles("year"):
        count = found.value("year") - civil(last)[0]
    elif way := found.roles("way"):
        count = int(found.value("count") or 1) * (1 if "later" in way else -1)
    elif not (count := found.value("step", "then", "span", "post_step", "post_then")):
        return None
    elif count < 0 and cycle == "year" and parser.anchor is not None and "then" not in found.roles("step"):
        # "Last year" is the one before the anchor's.
        count = civil(parser.anchor)[0] - 1 - civil(last)[0] or -1
        count = count if parser.question else min(count, -1)
    if abs(count) > 1000 or last - first > shift(0, 1, cycle) + 7:
        return None
    term = _moved(base, count, cycle, found.end)
    if term.days and first == last and what != "day" and (about := _ABOUT.get(cycle)):
        term.days, term.grain = (term.days[0] - about, term.days[1] + about), "window"
    return term


def _year_before(found: Found, parser: Parser) -> Term | None:
    base = found.value("then") in (None, -1) and _what(found) != "year" and _base(found, parser)
    return _moved(base, -1, "year", found.end) if base and base.days else None


def _year_on_year(found: Found, parser: Parser) -> Term:
    """A question that asks how August did year on year needs the August before, too."""
    base = parser.last_time
    if not (parser.question and base and base.days) or base.days[1] - base.days[0] > 371:
        return Term(found.end)
    return _moved(base, -1, "year", found.end)


_SAME = "same what:unit|period comma|of|inside|from?"

RULES = (
    Rule(
        "the same period in another",
        ("en", "the same month last year", "2020-11"),
        (
            "same what:unit|period of|inside year",
            f"{_SAME} the? step|then|span cycle:unit",
            f"{_SAME} the? cycle:unit step:post_step",
            f"{_SAME} count|the cycle:unit|units way:post_ago|earlier|later",
        ),
        _same,
    ),
    Rule(
        "the year-ago period",
        ("en", "Sales in May 2021 beat the prior-year period.", "2021-05 2020-05"),
        ("year_unit dash? post_ago|earlier what:unit|period", "then dash? year_unit what:unit|period"),
        _year_before,
    ),
    Rule(
        "year on year",
        ("en", "How did May 2021 do year on year?", "2021-05 2020-05"),
        ("year_on_year",),
        _year_on_year,
    ),
)
