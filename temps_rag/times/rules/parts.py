"""Rules for a part of another period: "Ende März", "the first Monday of June", "3月上旬"."""

from temps_rag.times.days import Days, around, nth_weekday, weekday, working_day
from temps_rag.times.grammar import Found, Rule
from temps_rag.times.parser import Parser
from temps_rag.times.parts import edge, inside, nth_run, part_of, share, week_of_year, weekend_near
from temps_rag.times.rules.relative import current, from_day
from temps_rag.times.terms import Term

_SHARES = {
    "early": (0, 1 / 3),
    "mid": (1 / 3, 2 / 3),
    "late": (2 / 3, 1),
    "first_half": (0, 1 / 2),
    "second_half": (1 / 2, 1),
}
_WHOLES = "unit:week_unit|month_unit|quarter_unit|year_unit|fiscal_unit|decade_unit|century_unit"
_RUNS = ("day", "week", "month", "quarter", "year", "decade")
_WHAT, _LINK = "count|few? what:unit|units|weekday", ">of|inside|year|month"

NTH = (
    f"nth? n:ordinal|number nth_mark? {_WHAT}",
    "count n:ordinal what:units",
    "n:opening count what:unit",
)
"""The words that pick the nth unit out of a period."""


def named_part(whole: Term, part: str, last: str | None = None) -> Term:
    """The start, the end, or one of `_SHARES`, which may run on to the `last` one: "mid to late"."""
    if whole.grain == "day":
        return whole
    if part in ("start", "end"):
        return edge(whole, end=part == "end")
    low, high = _SHARES[part]
    return part_of(whole, lambda days: share(days, low, max(high, _SHARES.get(last or part, (0, 0))[1])))


def nth_part(whole: Term, found: Found) -> Term | None:
    """The part of `whole` that a pattern of `NTH` picks."""
    own, what, count = found.roles("n"), found.roles("what"), found.value("count", "few")
    nth = 1 if "opening" in own else found.value("n", "ordinal", "number")
    unit = found.value("what", "unit", "units")
    if whole.grain == "day" or not _is_ordinal(found) or not -1 <= nth < 400:
        return None
    if "weekday" in what or unit in ("weekend", "workday"):

        def cut(days: Days) -> Days | None:
            if unit == "workday":
                return inside((working_day(days[1] + 1 if nth < 0 else days[0] - 1, nth),) * 2, days)
            day = nth_weekday(days, nth, what.get("weekday", 5))
            return inside((day, day + (unit == "weekend")), days)

        return None if count else part_of(whole, cut, "weekend" if unit == "weekend" else "day")
    if not count and "unit" in what and (unit == "half" or (unit == "quarter" and whole.grain != "year")):
        parts = 2 if unit == "half" else 4
        low = parts - 1 if nth < 0 else nth - 1
        grain = "half" if whole.grain == "year" else whole.grain
        if not 0 <= low < parts:
            return None
        return part_of(whole, lambda days: share(days, low / parts, (low + 1) / parts), grain)
    if unit not in _RUNS:
        return None
    if count or "unit" not in what:
        size = int(count or 3)
        if abs(nth) != 1 or not 0 < size < 400:
            return None
        return part_of(whole, lambda days: inside(nth_run(days, nth, size, unit), days), "window")
    if unit == "week" and whole.grain == "year":
        return part_of(whole, lambda days: inside(week_of_year(days, nth), (days[0] - 3, days[1])), unit)
    return part_of(whole, lambda days: inside(nth_run(days, nth, 1, unit), days), unit)


def _is_ordinal(found: Found) -> bool:
    own = found.roles("n")
    return "ordinal" in own or "number" not in own or bool(found.roles("nth") or found.roles("nth_mark"))


def _whole_at(index: int, parser: Parser) -> Term | None:
    """The period that a part is taken from, which may be just "the year"."""
    index += parser.has(index, "of", "dash")
    found = parser.match(f"the? {_WHOLES}", index)
    whole = None if found and not parser.roles(found.next) else parser.inner(index)
    if whole and (not found or whole.end > found.end):
        return whole if whole.form == "period" else None
    if not found or parser.has(found.next, "whose", "before", "after", "digits"):
        return None
    return current(found.value("unit"), found.start, found.end, parser)


def _part(found: Found, parser: Parser) -> Term | None:
    index = found.next + (parser.has(found.next, "inside") and not parser.has(found.next, "of", "the"))
    whole = _whole_at(index, parser)
    if whole is None or (whole.grain == "day" and (whole.weak or not parser.has(index, "weekday", "named"))):
        return None
    return named_part(whole, found.value("part"), found.value("last", "part"))


def _part_of_current(found: Found, parser: Parser) -> Term:
    unit, part = found.value("part_of") or (found.value("unit"), "so_far")
    whole = unit == "year" and parser.has(found.next, "year") and parser.inner(found.next)
    if part != "so_far":
        return named_part(whole or current(unit, found.start, found.end, parser), part)
    term = to_date(whole or from_day(parser.anchor, unit, 0, found.end, parser), parser)
    term.weak = False
    return term


def to_date(whole: Term, parser: Parser) -> Term:
    """A period that is under way, up to the anchor."""
    if whole.days and parser.anchor is not None and whole.days[0] <= parser.anchor <= whole.days[1]:
        whole.days, whole.grain, whole.anchored = (whole.days[0], parser.anchor), "window", True
    return whole


def _nth(found: Found, parser: Parser) -> Term | None:
    if "opening" in found.roles("n") and found.value("what", "unit") in ("quarter", "month"):
        return nth_part(current("year", found.start, found.end, parser), found)  # 前三季度
    link = parser.roles(found.next)
    if (
        parser.vocabulary.year_first
        or not _is_ordinal(found)
        or parser.has(found.first - 1, "every", "owner")
    ):
        return None
    if "of" not in link and "distant" in found.roles("n"):
        return None  # "last week in May"
    if not ("of" in link or "inside" in link or parser.has(found.next, "year", "month")):
        return None
    index = found.next + ("inside" in link and "of" not in link)
    whole = _whole_at(index, parser)
    if whole is None or (whole.weak and whole.place and whole.grain not in ("month", "season")):
        return None
    is_day = "weekday" in found.roles("what") or found.value("what", "unit") == "workday"
    is_any = is_day and whole.anchored and parser.match("of? the? unit", index)
    if is_any and parser.marked_tense(found.start, found.end) >= 0:
        return Term(whole.end)  # "The first Monday of the month" is every month.
    return nth_part(whole, found)


def _week_of(found: Found, parser: Parser) -> Term | None:
    day = parser.inner(found.next)
    if not day or day.grain != "day" or day.cycle == "week" or day.weak or parser.vocabulary.year_first:
        return None
    if parser.match("to|dash the? day|date|month|day_month|weekday", parser.index_at(day.end)):
        return None
    if found.value("unit") == "weekend":
        return part_of(day, weekend_near, "weekend")
    if "week_from" in found.roles("of"):
        return part_of(day, lambda days: (days[0], days[0] + 6), "week")
    # A week that is named by a Sunday starts there.
    return part_of(day, lambda days: around(days[0] + (weekday(days[0]) == 6), "week"), "week")


def _around_today(found: Found, parser: Parser) -> Term | None:
    """ "Later this year" is read as this year; "the rest of" and "so far" end at the anchor."""
    word, today = parser.roles(found.first), parser.anchor
    is_linked = "within" in word and parser.has(found.next, "inside")
    if (
        "within" in word
        and not is_linked
        and parser.has(found.next, "digits", "month", "weekday", "season", "dash")
    ):
        return None
    whole = _whole_at(found.next + is_linked + (is_linked and parser.has(found.next + 1, "inside")), parser)
    if whole is None or not (whole.days or whole.place) or ("so_far" in word and not whole.anchored):
        return None
    if "rest" in word and whole.days and whole.anchored and today is not None:
        whole.days = (today, whole.days[1]) if whole.days[0] <= today <= whole.days[1] else whole.days
    whole.weak = False
    return to_date(whole, parser) if "so_far" in word else whole


RULES = (
    Rule(
        "nth unit of a period",
        ("de", "der erste Montag im Juni 2020", "2020-06-01"),
        (f"n:ordinal nth_mark? {_WHAT} {_LINK}", f"n:number nth_mark {_WHAT} {_LINK}", *NTH[1:]),
        _nth,
    ),
    Rule(
        "the week of a day",
        ("fr", "la semaine du 3 mars 2021", "2021-03-01/2021-03-07"),
        ("unit:week_unit|weekend_unit of|week_from",),
        _week_of,
    ),
    Rule(
        "start, middle or end",
        ("de", "Ende März 2020", "2020-03-23/2020-03-31"),
        ("part dash? to|and|or|dash|slash dash? last:part", "part"),
        _part,
    ),
    Rule(
        "part of the current period",
        ("nl", "het jaar tot nu toe", "2021-01-01/2021-11-09"),
        ("part_of", f"{_WHOLES} dash? post_so_far"),
        _part_of_current,
    ),
    Rule(
        "earlier, later, or the rest",
        ("es", "el resto del año", "2021-11-09/2021-12-31"),
        ("within|rest|so_far",),
        _around_today,
    ),
)
