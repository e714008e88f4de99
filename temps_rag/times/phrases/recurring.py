"""Rules for what comes round again: months, their days, weekdays, seasons, quarters and holidays."""

from temps_rag.times.context import full_year, weekday_and_day
from temps_rag.times.days import civil, fiscal_months, iso_week, months, one_day, unit_at
from temps_rag.times.phrases.dates import has_other_year
from temps_rag.times.phrases.reader import Found, Reader, Rule
from temps_rag.times.phrases.years import counts_things, is_amount
from temps_rag.times.reading import Term
from temps_rag.times.story import story


def month_term(month: int, end: int, *, weak: bool = False) -> Term:
    """That month of any year."""
    return Term(end, None, "month", weak, place=lambda year: months(year, month))


def _is_name(found: Found, reader: Reader) -> bool:
    """Whether a month or a weekday is somebody's name: "Julio Iglesias", "August Bebel"."""
    index, word = found.first, reader.written_as(found.first)
    if not word.istitle() or reader.has(index - 1, "since", "until", "before", "after", "part", "step"):
        return False
    is_cued = reader.has(index - 1, "at") and not reader.has(index - 1, "to")
    runs_on = reader.is_content(found.next) and reader.written_as(found.next).istitle()
    if reader.vocabulary.nouns_have_capitals:
        is_first_name = runs_on and not reader.is_cued(index) and not reader.depth and not reader.question
        return is_first_name and "month" in found.roles("month")
    if reader.vocabulary.months_have_capitals or reader.opens_sentence(index):
        return runs_on
    return runs_on or not (is_cued or reader.depth)


def _month(found: Found, reader: Reader) -> Term:
    return month_term(
        found.value("month"), found.end, weak=_is_name(found, reader) or has_other_year(found, reader)
    )


def _marked_month(found: Found, reader: Reader) -> Term | None:
    month, last, index = found.value("day"), found.value("last", "day"), found.first
    if month > 12 or reader.has(index - 1, "nth") or (last and not month < last <= 12):
        return None
    if last:  # 1-8月
        return Term(found.end, None, "window", place=lambda year: months(year, month, last - month + 1))
    is_name = "spelt" in found.roles("day") and len(reader.written_as(found.next - 1)) == 1
    if is_name:  # 王一月 is a person, and 一月 also "one month".
        is_free = not reader.is_content(index - 1) and reader.written_as(index - 1) not in ("《", "「")
        is_name = reader.has(index - 1, "surname") or (month == 1 and not is_free)
    return month_term(month, found.end, weak=is_name)


def day_term(day: int, end: int, *, weak: bool) -> Term:
    """That day of any month."""
    return Term(end, weak=weak, cycle="month", place=lambda index: one_day(index // 12, index % 12 + 1, day))


def _day_of_month(found: Found, reader: Reader) -> Term | None:
    day, index = found.value("day", "spelt_day"), found.first
    if found.roles("day_word"):
        is_count = is_amount(found.next - 1, reader) or counts_things(found.next - 1, reader)
        if is_count or reader.has(index - 1, "every", "count") or not found.roles("day").keys() & {"number"}:
            return None
        return reader.inner(found.index("day")) or day_term(day, found.end, weak=False)
    if found.roles("day_mark"):
        is_length = reader.has(found.next, "duration", "count") or reader.has(index - 1, "about", "nth", "of")
        is_length = is_length and not (
            reader.has(found.next, "count") and reader.has(index - 1, "month_mark")
        )
        is_doubtful = "spelt" in found.roles("day") or "doubtful" in found.roles("day_mark")
        return day_term(day, found.end, weak=is_length or is_doubtful)
    if reader.vocabulary.year_first and reader.has(index - 1, "month", "month_mark"):
        is_count = reader.has(found.next, "quantity", "unit", "units") or reader.is_content(found.next)
        return None if is_count and not reader.vocabulary.has_spaces else day_term(day, found.end, weak=True)
    if reader.has(index - 1, "the") and (named := reader.match("comma? weekday", found.next)):
        return on_weekday(named.value("weekday"), day, reader.tokens[index][0], named.end, reader)
    if not (found.roles("nth_mark") or "ordinal" in found.roles("day") or "digits" in found.roles("day")):
        return None
    goes_on = reader.match("to|dash|and|or|comma|slash the? day|spelt_day|date|day_month", found.next)
    is_marked = found.roles("nth_mark") or "ordinal" in found.roles("day")
    is_definite = reader.has(index - 1, "the", "at") and not reader.has(index - 1, "to", "of")
    if goes_on or ((is_marked or is_definite) and reader.has(found.next, "of", "step")):
        return day_term(day, found.end, weak=bool(goes_on) or not is_definite or reader.has(found.next, "of"))
    # "Volveré el 25."
    is_last = reader.written_as(found.next) in (".", "?", "!") and "digits" in found.roles("day")
    if (
        is_last
        and reader.has(index - 1, "the")
        and reader.marked_tense(reader.tokens[index][0], found.end) > 0
    ):
        return day_term(day, found.end, weak=False)
    return None


def weekday_term(wanted: int, end: int, *, weak: bool = False) -> Term:
    """That day of any week."""
    return Term(end, weak=weak, cycle="week", place=lambda week: (unit_at(week, "week")[0] + wanted,) * 2)


def on_weekday(wanted: int, day: int, start: int, end: int, reader: Reader) -> Term | None:
    """The nearest Friday the 13th."""
    told = story(reader, start, end)
    centre = told.days[0] if told and told.days else reader.anchor
    days = None if centre is None else weekday_and_day(wanted, day, centre)
    return days and Term(end, days, anchored=told.anchored if told else True)


def _weekday(found: Found, reader: Reader) -> Term | None:
    wanted, start = found.value("weekday", "weekday_short"), reader.tokens[found.first][0]
    link = reader.match(
        "dot? comma? the* day|spelt_day|date|day_month|day_word|month|month_short|year", found.next
    )
    if link and reader.vocabulary.has_spaces:
        date = reader.inner(link.next - 1)
        if date and date.grain == "day" and not date.anchored and (date.days or date.cycle == "year"):
            return date
    if "weekday" not in found.roles("weekday"):
        is_sure = "weekday_in_short" in found.roles("weekday") and not reader.is_content(found.next)
        is_sure = is_sure and (reader.depth > 0 or reader.is_cued(found.first))
        return weekday_term(wanted, found.end) if is_sure and not reader.has(found.next, "unit") else None
    if day := reader.match("comma? the* day_word? day|spelt_day nth_mark?", found.next):
        index = day.index("day")
        is_count = is_amount(index, reader) and not day.roles("nth_mark")
        is_day = not (is_count or counts_things(index, reader) or reader.has(day.next, "to", "dash", "unit"))
        is_day = is_day and ("digits" in day.roles("day") or not reader.is_content(day.next))
        if is_day and (term := on_weekday(wanted, day.value("day", "spelt_day"), start, day.end, reader)):
            return term
    return weekday_term(wanted, found.end, weak=_is_name(found, reader))


def _season(found: Found, reader: Reader) -> Term:
    month, start = found.value("season"), reader.tokens[found.first][0]
    term = Term(found.end, None, "season", True, place=lambda year: months(year, month, 3))
    if month == 12 and (both := reader.match("of? year slash|dash second:year|short_year", found.next)):
        year = both.value("year")
        if both.value("second", "year", "short_year") in (year + 1, (year + 1) % 100):
            return Term(both.end, months(year, 12, 3), "season")
    # "In summer" is every summer, unless a tense says which.
    is_cued = reader.is_cued(found.first) or reader.has(found.first - 1, "the")
    if is_cued and found.end - start > 1 and not reader.has(found.next, "of"):
        term.weak = not reader.marked_tense(start, found.end)
    return term


def _part_of_year(found: Found, reader: Reader) -> Term | None:
    nth, unit = (
        found.value("n", "quarter", "quarter_short", "half", "ordinal", "roman", "number"),
        found.roles("unit"),
    )
    own = found.roles("n")
    length = 6 if "half" in own or "half_unit" in unit else 3
    if unit and "number" in own and not (found.roles("nth_mark") or reader.vocabulary.year_first):
        return None
    if not 0 < nth * length <= 12:
        return None
    start = reader.conventions.fiscal_start if reader.conventions.fiscal_quarters else 1

    def place(year: int) -> tuple[int, int]:
        return fiscal_months(year, start, (nth - 1) * length, length)

    grain = "quarter" if length == 3 else "half"
    code = not unit and reader.match("slash|dash? short_year", found.next)
    if code and reader.touches(found.next) and not is_amount(code.next - 1, reader):
        return Term(code.end, place(full_year(str(code.value("short_year")), reader)), grain)
    weak = "doubtful" in unit or (not unit and "quarter" not in own and "half" not in own)
    return Term(found.end, None, grain, weak, place=place)


def _numbered_week(found: Found, reader: Reader) -> Term | None:
    week, index = found.value("number"), found.index("number")
    is_count = index == found.next - 1 and (is_amount(index, reader) or counts_things(index, reader))
    if is_count or reader.has(found.first - 1, "count", "every") or not 0 < week < 54:
        return None
    term = reader.complete(Term(found.end, None, "week", place=lambda year: iso_week(year, week)), reader)
    if not term.place:
        return term
    if index == found.first or reader.anchor is None or reader.is_content(found.next):
        return None  # "in der 3. Woche" may be of anything.
    return Term(found.end, iso_week(civil(reader.anchor)[0], week), "week", anchored=True)


def _holiday(found: Found, reader: Reader) -> Term:
    day_in = found.value("holiday")

    def place(year: int) -> tuple[int, int] | None:
        day = day_in(year)
        return None if day is None else (day, day)

    is_cued = reader.is_cued(found.first) and not reader.has(found.first - 1, "of")
    return Term(found.end, weak=not (is_cued or reader.has(found.next, "at", "post_before")), place=place)


RULES = (
    Rule("month", ("es", "Llegó en marzo.", "2021-03"), ("month",), _month),
    Rule(
        "numbered month",
        ("zh", "2020年1-8月", "2020-01/2020-08"),
        ("day month_mark", "day dash|to last:day month_mark"),
        _marked_month,
    ),
    Rule(
        "quarter or half",
        ("pt", "o terceiro trimestre de 2020", "2020-07/2020-09"),
        ("n:quarter|quarter_short|half", "nth? n:ordinal|roman|number nth_mark? unit:quarter_unit|half_unit"),
        _part_of_year,
    ),
    Rule(
        "numbered week",
        ("de", "KW 5 2021", "2021-02-01/2021-02-07"),
        ("week_unit number", "number nth_mark week_unit", "nth number week_unit"),
        _numbered_week,
    ),
    Rule("weekday", ("nl", "Hij kwam vrijdag.", "2021-11-05"), ("weekday|weekday_short",), _weekday),
    Rule("holiday", ("de", "Ostern 2018", "2018-04-01"), ("holiday",), _holiday),
    Rule("season", ("it", "l'estate del 1969", "1969-06/1969-08"), ("season",), _season),
    Rule(
        "day of the month",
        ("zh", "记者5日获悉", "2021-11-05"),
        ("day day_mark", "day_word day|spelt_day", "day|spelt_day nth_mark?"),
        _day_of_month,
    ),
)
