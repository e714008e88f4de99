"""Rules for a part of another period: "Ende März", "la primera semana de 2021", "3月上旬"."""

from temps_rag.times.days import around, nth_weekday
from temps_rag.times.parts import edge, inside, nth_run, part_of, share, week_of_year, weekend_near
from temps_rag.times.phrases.reader import Found, Reader, Rule
from temps_rag.times.phrases.relative import current
from temps_rag.times.reading import Term

_SHARES = {
    "early": (0, 1 / 3),
    "mid": (1 / 3, 2 / 3),
    "late": (2 / 3, 1),
    "first_half": (0, 1 / 2),
    "second_half": (1 / 2, 1),
}
_WHOLES = "unit:week_unit|month_unit|quarter_unit|year_unit|fiscal_unit|decade_unit|century_unit"
_RUNS = ("day", "week", "month", "quarter", "year", "decade")

NTH = (
    "nth? n:ordinal|number nth_mark? count? what:unit|units|weekday",
    "count n:ordinal what:units",
    "n:opening count what:unit",
)
"""The words that pick the nth unit out of a period."""


def named_part(whole: Term, part: str) -> Term:
    """The start, the end, or one of `_SHARES`."""
    if whole.grain == "day":
        return whole
    if part in ("start", "end"):
        return edge(whole, end=part == "end")
    return part_of(whole, lambda days: share(days, *_SHARES[part]))


def nth_part(whole: Term, found: Found, reader: Reader) -> Term | None:
    """The part of `whole` that a pattern of `NTH` picks."""
    own, what, count = found.roles("n"), found.roles("what"), found.value("count")
    nth = 1 if "opening" in own else found.value("n", "ordinal", "number")
    if "ordinal" not in own and "number" in own and not (found.roles("nth") or found.roles("nth_mark")):
        return None
    if whole.grain == "day" or not -1 <= nth < 400:
        return None
    unit = found.value("what", "unit", "units")
    if "weekday" in what or unit == "weekend":
        wanted, extra = what.get("weekday", 5), unit == "weekend"
        return part_of(
            whole,
            lambda days: inside((day := nth_weekday(days, nth, wanted), day + extra), days),
            "weekend" if extra else "day",
        )
    if unit == "half" and not count:
        half = part_of(whole, lambda days: share(days, *_SHARES["first_half" if nth == 1 else "second_half"]))
        half.grain = "half" if whole.grain == "year" else whole.grain
        return half if nth in (-1, 1, 2) else None
    if unit not in _RUNS:
        return None
    if count or "unit" not in what:
        size = int(count or 3)
        is_run = abs(nth) == 1 and 0 < size < 400
        return (
            part_of(whole, lambda days: inside(nth_run(days, nth, size, unit), days), "window")
            if is_run
            else None
        )
    if unit == "week" and whole.grain == "year":
        return part_of(whole, lambda days: inside(week_of_year(days, nth), (days[0] - 3, days[1])), unit)
    return part_of(whole, lambda days: inside(nth_run(days, nth, 1, unit), days), unit)


def _whole_at(index: int, reader: Reader) -> Term | None:
    """The period that a part is taken from, which may be just "the year"."""
    index += reader.has(index, "of") or (reader.has(index, "dash") and reader.touches(index))
    whole = reader.inner(index)
    if whole and whole.grain != "day" and (whole.days or whole.place or whole.anchored):
        return whole if whole.form == "period" else None
    found = not whole and reader.match(f"the? {_WHOLES}", index)
    if not found or reader.has(found.next, "whose", "before", "after"):
        return whole
    return current(found.value("unit"), reader.tokens[index][0], found.end, reader)


def _part(found: Found, reader: Reader) -> Term | None:
    whole = _whole_at(found.next, reader)
    if whole is None or (whole.grain == "day" and (whole.weak or not reader.has(found.next, "weekday"))):
        return None
    return named_part(whole, found.value("part"))


def _part_of_current(found: Found, reader: Reader) -> Term:
    unit, part = found.value("part_of")
    if part == "so_far":
        return to_date(current(unit, reader.tokens[found.first][0], found.end, reader), reader)
    year = unit == "year" and reader.match("year", found.next) and reader.inner(found.next)
    return named_part(year or current(unit, reader.tokens[found.first][0], found.end, reader), part)


def _nth(found: Found, reader: Reader) -> Term | None:
    start = reader.tokens[found.first][0]
    if found.roles("n").get("opening") and found.value("what", "unit") in ("quarter", "month"):
        return nth_part(current("year", start, found.end, reader), found, reader)  # 前三季度
    is_linked = reader.has(found.next, "of", "at", "year") and not reader.has(found.next, "to")
    if not is_linked or reader.vocabulary.year_first or reader.has(found.first - 1, "every"):
        return None
    whole = _whole_at(found.next + (not reader.has(found.next, "of", "year")), reader)
    if whole is None or (whole.weak and whole.place):
        return None
    is_numbered = found.value("what", "unit") in ("quarter", "half") and found.value("n", "ordinal") != -1
    if is_numbered and whole.grain == "year" and reader.conventions.fiscal_quarters and not whole.fiscal:
        return None  # The rule for quarters knows when the fiscal year starts.
    if (
        "weekday" in found.roles("what")
        and whole.anchored
        and reader.has(reader.index_at(whole.start), "the", "unit")
    ):
        return Term(whole.end)  # "The first Monday of the month" is every month.
    return nth_part(whole, found, reader)


def _week_of(found: Found, reader: Reader) -> Term | None:
    day = reader.inner(found.next)
    if not day or day.grain != "day" or day.cycle != "year" or day.weak or reader.vocabulary.year_first:
        return None
    if reader.has(reader.index_at(day.end), "to", "dash"):
        return None
    if found.value("unit") == "weekend":
        return part_of(day, weekend_near, "weekend")
    return part_of(day, lambda days: around(days[0], "week"), "week")


def _around_today(found: Found, reader: Reader) -> Term | None:
    """ "Later this year" is read as this year; "the rest of" and "so far" end at the anchor."""
    word, today = reader.roles(found.first), reader.anchor
    whole = _whole_at(found.next, reader)
    if whole is None or not (whole.days and whole.anchored and today is not None):
        return None
    if "rest" in word and whole.days[0] <= today <= whole.days[1]:
        whole.days = today, whole.days[1]
    return to_date(whole, reader) if "so_far" in word else whole


def to_date(whole: Term, reader: Reader) -> Term:
    """A period that is under way, up to the anchor."""
    if whole.days and reader.anchor is not None and whole.days[0] <= reader.anchor <= whole.days[1]:
        whole.days, whole.grain = (whole.days[0], reader.anchor), "window"
    return whole


def _unit_to_date(found: Found, reader: Reader) -> Term:
    return to_date(current(found.value("unit"), reader.tokens[found.first][0], found.end, reader), reader)


RULES = (
    Rule("nth unit of a period", ("de", "der erste Montag im Juni 2020", "2020-06-01"), NTH, _nth),
    Rule(
        "the week of a day",
        ("fr", "la semaine du 3 mars 2021", "2021-03-01/2021-03-07"),
        ("unit:week_unit|weekend_unit of",),
        _week_of,
    ),
    Rule("start, middle or end", ("de", "Ende März 2020", "2020-03-23/2020-03-31"), ("part",), _part),
    Rule("an edge of the year", ("ja", "年末", "2021-11/2021-12"), ("part_of",), _part_of_current),
    Rule(
        "earlier, later, or the rest",
        ("es", "el resto del año", "2021-11-09/2021-12-31"),
        ("within|rest|so_far",),
        _around_today,
    ),
    Rule(
        "the unit to date",
        ("nl", "het jaar tot nu toe", "2021-01-01/2021-11-09"),
        (f"{_WHOLES} post_so_far",),
        _unit_to_date,
    ),
)
