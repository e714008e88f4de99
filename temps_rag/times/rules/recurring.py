"""Rules for what comes round again: months, their days, weekdays, seasons and holidays."""

from temps_rag.languages.hooks import Decision
from temps_rag.text.stop_words import is_filed_by_month
from temps_rag.times.days import Days, around, months, one_day, unit_at
from temps_rag.times.grammar import Found, Rule
from temps_rag.times.parser import Parser
from temps_rag.times.parts import part_of, weekend_near
from temps_rag.times.recurrence import weekday_and_day
from temps_rag.times.reference import reference_time
from temps_rag.times.rules.dates import has_other_year
from temps_rag.times.terms import Term


def _month_term(month: int, end: int, *, weak: bool = False) -> Term:
    return Term(end, None, "month", weak, place=lambda year: months(year, month))


def _day_term(day: int, end: int, *, weak: bool) -> Term:
    return Term(end, weak=weak, cycle="month", place=lambda index: one_day(index // 12, index % 12 + 1, day))


def weekday_term(wanted: int, end: int) -> Term:
    """That day of any week."""
    return Term(end, cycle="week", place=lambda week: (unit_at(week, "week")[0] + wanted,) * 2)


def _may_be_name(found: Found, parser: Parser) -> Decision | None:
    """Whether a month or a weekday is somebody's name: "Julio Iglesias", "August Bebel"."""
    index = found.first
    if not parser.written_as(index).istitle() or parser.has(
        index - 1, "since", "until", "before", "after", "part", "step"
    ):
        return None
    if _is_keyword(found, parser):
        return None
    runs_on = parser.is_content(found.next) and parser.written_as(found.next).istitle()
    if parser.vocabulary.nouns_have_capitals:
        is_name = runs_on and "month" in found.roles("month")
        is_name = is_name and not (parser.is_cued(index) or parser.depth or parser.question)
    elif parser.vocabulary.months_have_capitals or parser.opens_sentence(index):
        is_name = runs_on
    else:
        is_cued = parser.has(index - 1, "at") and not parser.has(index - 1, "to")
        is_name = runs_on or not (is_cued or parser.depth)
    return "weak" if is_name else None


def _is_keyword(found: Found, parser: Parser) -> bool:
    """Whether a query of bare keywords asks for the month's papers: "Facture gaz Mars"."""
    if not (parser.question and found.roles("month")):
        return False
    words, code = parser.shape.split(), parser.vocabulary.code
    beside = (parser.written_as(index) for index in (found.first - 1, found.next))
    return (
        parser.vocabulary.stop_words.isdisjoint(words)
        and any(is_filed_by_month(word, code) for word in words)
        and all(is_filed_by_month(word, code) for word in beside if word.istitle())
    )


def _month(found: Found, parser: Parser) -> Term:
    return _month_term(found.value("month"), found.end, weak=has_other_year(found, parser))


def _marked_month(found: Found, parser: Parser) -> Term | None:
    month, last, index = found.value("day"), found.value("last", "day"), found.first
    if month > 12 or parser.has(index - 1, "nth") or (last and not month < last <= 12):
        return None
    if last:  # 1-8月
        return Term(found.end, None, "window", place=lambda year: months(year, month, last - month + 1))
    is_name = "spelt" in found.roles("day") and len(parser.written_as(found.next - 1)) == 1
    if is_name:  # 王一月 is a person, and 一月 also "one month".
        is_free = not parser.is_content(index - 1) and parser.written_as(index - 1) not in ("《", "「")
        is_name = parser.has(index - 1, "surname") or (month == 1 and not is_free)
    return _month_term(month, found.end, weak=is_name)


def _marked_day(found: Found, parser: Parser) -> Term | None:
    day, index = found.value("day", "spelt_day"), found.first
    if found.roles("day_word"):
        is_count = parser.is_amount(found.next - 1) or parser.counts_things(found.next - 1)
        if is_count or parser.has(index - 1, "every", "count") or "number" not in found.roles("day"):
            return None
        return parser.inner(found.index("day")) or _day_term(day, found.end, weak=False)
    is_length = parser.has(found.next, "duration", "count") or parser.has(index - 1, "about", "nth", "of")
    is_length = is_length and not (parser.has(found.next, "count") and parser.has(index - 1, "month_mark"))
    is_doubtful = "spelt" in found.roles("day") or "doubtful" in found.roles("day_mark")
    return _day_term(day, found.end, weak=is_length or is_doubtful)


def _day_of_month(found: Found, parser: Parser) -> Term | None:
    day, index, own = found.value("day", "spelt_day"), found.first, found.roles("day")
    if parser.vocabulary.year_first and parser.has(index - 1, "month", "month_mark"):
        is_count = parser.has(found.next, "quantity", "unit", "units") or parser.is_content(found.next)
        return None if is_count and not parser.vocabulary.has_spaces else _day_term(day, found.end, weak=True)
    is_marked = bool(found.roles("nth_mark")) or "ordinal" in own
    if parser.has(index - 1, "the") and (named := parser.match("comma? weekday", found.next)):
        return on_weekday(named.value("weekday"), day, found.start, named.end, parser)
    if not (is_marked or "digits" in own):
        return None
    if parser.match("to|dash|and|or|comma|slash the? day|spelt_day|date|day_month", found.next):
        return _day_term(day, found.end, weak=True)  # It gets its month from the other end of a range.
    is_definite = parser.has(index - 1, "the", "at") and not parser.has(index - 1, "to", "of")
    if (is_marked or is_definite) and parser.has(found.next, "of", "step"):
        return _day_term(day, found.end, weak=not is_definite or parser.has(found.next, "of"))
    if (
        "digits" not in own
        or parser.is_content(found.next)
        or not (parser.has(index - 1, "the") or (parser.depth and is_marked))
    ):
        return None
    is_last = parser.written_as(found.next) in (".", "?", "!")  # "Volveré el 25."
    is_sure = is_last and parser.has(index - 1, "the") and parser.marked_tense(found.start, found.end) > 0
    return _day_term(day, found.end, weak=not is_sure) if is_sure or is_marked else None


def on_weekday(wanted: int, day: int, start: int, end: int, parser: Parser) -> Term | None:
    """The nearest Friday the 13th."""
    base = reference_time(parser, start, end)
    centre = base.days[0] if base and base.days else parser.anchor
    days = None if centre is None else weekday_and_day(wanted, day, centre)
    return days and Term(end, days, anchored=base.anchored if base else True)


def _weekday_and_date(found: Found, parser: Parser) -> Term | None:
    is_bracketed = parser.written_as(found.next) == "("  # "Friday (22 May)"
    if is_bracketed and found.next == len(parser.tokens) - 1:
        parser.extend_run()
    date = parser.vocabulary.has_spaces and parser.inner(found.next + is_bracketed)
    if not date or date.grain != "day":
        return None
    if date.days and date.slack and date.anchored:  # "Monday two weeks from now"
        day = around(date.days[0], "week")[0] + found.value("weekday", "weekday_short")
        return Term(date.end, (day, day), anchored=True)
    has_digits = "0" in parser.shape[date.start : date.end]
    if (date.anchored and not has_digits) or not (date.days or (date.place and date.cycle == "year")):
        return None
    date.weak = False
    return date


def _weekday_and_day(found: Found, parser: Parser) -> Term | None:
    index = found.index("day")
    is_count = (parser.is_amount(index) and not found.roles("nth_mark")) or parser.counts_things(index)
    if (
        is_count
        or parser.has(found.next, "unit", "slash")
        or parser.match("to|dash|colon the? digits|unit", found.next)
    ):
        return None
    if parser.is_content(found.next) and "digits" not in found.roles("day"):
        return None
    return on_weekday(found.value("weekday"), found.value("day", "spelt_day"), found.start, found.end, parser)


def _weekday(found: Found, parser: Parser) -> Term | None:
    if parser.folded.startswith(" (", found.end) and (date := _weekday_and_date(found, parser)):
        return date
    if "weekday" not in found.roles("weekday"):
        is_free = not parser.is_content(found.next) and not parser.has(found.next, "unit", "slash")
        if not (is_free and (parser.depth or parser.is_cued(found.first))):
            return None
    return weekday_term(found.value("weekday", "weekday_short"), found.end)


def _season(found: Found, parser: Parser) -> Term:
    month = found.value("season")
    if month == 12 and (both := parser.match("of? year slash|dash second:year|short_year", found.next)):
        year = both.value("year")
        if both.value("second", "year", "short_year") in (year + 1, (year + 1) % 100):
            return Term(both.end, months(year, 12, 3), "season")
    return Term(found.end, None, "season", place=lambda year: months(year, month, 3))


def _is_one_season(found: Found, parser: Parser) -> Decision | None:
    """ "In summer" is every summer, unless a year or a tense says which."""
    if parser.match("of? year", found.next):
        return None
    is_cued = (
        parser.is_cued(found.first) or parser.has(found.first - 1, "the") or parser.has(found.first, "at")
    )
    is_cued = is_cued and found.end - found.start > 1 and not parser.has(found.next, "of")
    return None if is_cued and parser.marked_tense(found.start, found.end) else "weak"


def _holiday(found: Found, parser: Parser) -> Term:
    day_in = found.value("holiday")

    def place(year: int) -> Days | None:
        day = day_in(year)
        return None if day is None else (day, day)

    if found.roles("weekend_unit"):
        day = (
            Term(found.end, place(found.value("year")))
            if found.roles("year")
            else Term(found.end, place=place)
        )
        return part_of(day, weekend_near, "weekend")
    is_cued = parser.is_cued(found.first) and not parser.has(found.first - 1, "of")
    is_cued = is_cued or (parser.vocabulary.year_first and parser.has(found.next, "at", "post_before"))
    return Term(found.end, weak=not is_cued, place=place)


_STARTS_DATE = "day|spelt_day|date|day_month|day_word|month|month_short|year|number"

RULES = (
    Rule("month", ("es", "Llegó en marzo.", "2021-03"), ("month",), _month, _may_be_name),
    Rule(
        "numbered month",
        ("zh", "2020年1-8月", "2020-01/2020-08"),
        ("day month_mark", "day dash|to|slash last:day month_mark"),
        _marked_month,
    ),
    Rule(
        "weekday before a date",
        ("en", "Friday, 4 January 2019", "2019-01-04"),
        (f"weekday|weekday_short dot? comma|dash? the* >{_STARTS_DATE}",),
        _weekday_and_date,
    ),
    Rule(
        "weekday and day of the month",
        ("en", "Friday the 12th", "2021-11-12"),
        ("weekday comma? the* day_word? day|spelt_day nth_mark?",),
        _weekday_and_day,
    ),
    Rule(
        "weekday",
        ("nl", "Hij kwam vrijdag.", "2021-11-05"),
        ("weekday|weekday_in_short",),
        _weekday,
        _may_be_name,
    ),
    Rule("holiday", ("de", "Ostern 2018", "2018-04-01"), ("holiday year? weekend_unit", "holiday"), _holiday),
    Rule("season", ("it", "l'estate del 1969", "1969-06/1969-08"), ("season",), _season, _is_one_season),
    Rule(
        "marked day of the month",
        ("zh", "记者5日获悉", "2021-11-05"),
        ("day day_mark", "day_word day|spelt_day"),
        _marked_day,
    ),
    Rule(
        "day of the month",
        ("en", "It came on the 5th.", "2021-11-05"),
        (
            "day|spelt_day nth_mark? >to|dash|and|or|comma|slash|of|step",
            "<the|month|month_mark day|spelt_day nth_mark?",
            "day nth_mark",
        ),
        _day_of_month,
    ),
)
