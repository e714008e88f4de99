"""Rules for periods named from the anchor or the story so far: "ayer", "nächste Woche"."""

from temps_rag.times.context import beside, from_story, settle, this_one
from temps_rag.times.days import Days, around, civil, index_of, months, weekday, working_day
from temps_rag.times.lengths import period_at
from temps_rag.times.phrases.reader import Found, Reader, Rule
from temps_rag.times.phrases.recurring import weekday_term
from temps_rag.times.phrases.years import business_start
from temps_rag.times.reading import Term
from temps_rag.times.story import is_news, last_mentioned, same_sentence, story

_KINDS = {"fiscal": ("year", "fiscal"), "workweek": ("week", "work")}
LENGTHS = {"fiscal": "year", "business": "year", "workweek": "week", "weekend": "week"}
BRIEF = 200
"""Characters. In a text this short, "the next day" can only count from the text's own."""


def _unit_at(day: int, unit: str, step: int, reader: Reader) -> Days | None:
    year, month, _ = civil(day)
    if unit == "business":
        start = business_start(reader)
        return months(year - (month < start) + step, start, 12)
    if unit == "half":
        return months(year, (1 if month < 7 else 7) + 6 * step, 6)
    if unit in ("hour", "workday"):
        return (working_day(day, step),) * 2 if unit == "workday" and step else None
    unit, kind = _KINDS.get(unit, (unit, None))
    return period_at(day, unit, kind, step, reader)


def from_day(day: int | None, unit: str, step: int, end: int, reader: Reader) -> Term:
    """The `unit` that holds `day`, or the one `step` on."""
    days = None if day is None else _unit_at(day, unit, step, reader)
    grain = "day" if unit == "workday" else unit if unit == "weekend" else LENGTHS.get(unit, unit)
    return Term(end, days, grain, anchored=True, fiscal=unit in ("fiscal", "business"))


def current(unit: str, start: int, end: int, reader: Reader) -> Term:
    """ "The year": the one that the story has reached, or else the anchor's."""
    told = story(reader, start, end)
    return _from_told(told, unit, 0, end, reader) if told else from_day(reader.anchor, unit, 0, end, reader)


def _from_told(told: Term, unit: str, step: int, end: int, reader: Reader) -> Term:
    if told.days is None:
        return Term(end)
    first, last = told.days
    term = from_day(last if step > 0 and last - first < 300 else (first + last) // 2, unit, step, end, reader)
    term.anchored, term.looks_back = told.anchored, step < 0
    room = 1 if unit == "day" or not term.days else max(term.days[1] - term.days[0] + 3, 6)
    return term if last - first <= room else Term(end)  # Which day is "the next day" after 1994?


def _in_story(unit: str, step: int, start: int, end: int, reader: Reader) -> Term:
    told = last_mentioned(reader, start) if step < 0 else reader.focus
    # A report compares with the year before its own, whatever it has last mentioned.
    if told and step < 0 and unit != "day" and is_news(reader) and not same_sentence(reader, told, start):
        told = None
    if told:
        term = _from_told(told, unit, step, end, reader)
    else:
        is_lost = step == 0 or (step > 0 and reader.marked_tense(start, end) < 0)
        is_lost = is_lost or (unit == "day" and len(reader.text) > BRIEF)
        term = from_day(None if is_lost else reader.anchor, unit, step, end, reader)
    term.is_aside = step < 0
    return term


def _named(found: Found, reader: Reader) -> Term | None:
    index, roles = found.first, found.roles("named")
    if "named_then" in roles and "named" not in roles:
        unit, step = roles["named_then"]
        return _in_story(unit, step, reader.tokens[index][0], found.end, reader)
    unit, step = found.value("named", "named_before_a_day")
    word = reader.written_as(index)
    is_title = word.istitle() and not reader.opens_sentence(index) and unit == "day"
    if reader.has(index - 1, "every") or (is_title and not reader.written_as(index - 1).istitle()):
        return Term(found.end)  # "am frühen Morgen", "el diario Hoy"
    return from_day(reader.anchor, unit, step, found.end, reader)


def _named_weekday(found: Found, reader: Reader) -> Term:
    wanted, step = found.value("named_weekday")
    term = weekday_term(wanted, found.end)
    term.start = reader.tokens[found.first][0]
    return stepped(term, {"step": step}, reader)


def _present(found: Found, reader: Reader) -> Term:
    days = None if reader.anchor is None else (reader.anchor, reader.anchor)
    return Term(found.end, days, anchored=True, form="present")


def _stepped_unit(found: Found, reader: Reader) -> Term | None:
    unit, start = found.value("unit"), reader.tokens[found.first][0]
    word = found.roles("post_step") or found.roles("step")
    if reader.has(found.first - 1, "every"):
        return Term(found.end)  # "his last year"
    if "ordinal" in word and reader.has(found.next, "whose") and not reader.depth:
        return Term(found.end)  # "the last year of the war"
    is_after = bool(found.roles("post_step"))
    then, step = (word.get(f"post_{role}" if is_after else role) for role in ("then", "step"))
    if step is None and then is None:  # "El último trimestre" is a quarter, and "el último año" 365 days.
        if unit not in ("quarter", "half", "weekend"):
            return None
        step = word["span"]
    if step is None or (unit == "day" and step > 0):
        if is_after and reader.has(found.next, "the") and word.keys() & {"after", "before"}:
            return None  # "l'anno dopo la guerra"
        return _in_story(unit, then or step or 0, start, found.end, reader)
    if unit == "day" or "doubtful" in found.roles("unit"):
        return Term(found.end)
    if unit == "weekend" and step == 0 and reader.anchor is not None and weekday(reader.anchor) < 5:
        step = -(reader.marked_tense(start, found.end) < 0)
    if unit == "weekend" and step == 1 and reader.anchor is not None and weekday(reader.anchor) < 5:
        step = int("by_week" in word)  # The coming one.
    return from_day(reader.anchor, unit, step, found.end, reader)


def stepped(term: Term, word: dict[str, int], reader: Reader, prefix: str = "") -> Term:
    """The last, this or next one of a recurring term, by the roles of the `word` that says so."""
    assert term.place
    step, anchor = word.get(f"{prefix}step", word.get("span")), reader.anchor
    by_week = "by_week" in word
    if step is None:
        step, by_week = word[f"{prefix}then"], True
        if reader.focus and reader.focus.days:
            return from_story(term, step, reader.focus)
        anchor = anchor if step else None
    if anchor is None:
        days = None
    elif step == 0:
        days = this_one(term, anchor, reader.marked_tense(term.start, term.end))
    elif term.cycle == "week" and (by_week or abs(step) > 1):
        days = term.place(index_of(anchor, "week") + step)
    else:
        # In talk, nobody calls yesterday "last Monday". A report may, as it is read later.
        skip = (
            term.cycle == "week"
            and reader.question
            and not reader.has(reader.index_at(term.start) - 2, "step")
        )
        days = beside(term, anchor + step * skip, step)
        if days and abs(step) > 1:
            days = beside(term, days[0], step)
    return Term(term.end, days, term.grain, anchored=True, start=term.start)


def _which(found: Found, reader: Reader) -> Term | None:
    term = reader.inner(found.next)
    if term is None or term.start != reader.tokens[found.next][0] or reader.has(found.first - 1, "every"):
        return None
    word = found.roles("second") or found.roles("step")
    if not term.place:  # "diesen Freitag, den 3. Mai 2019"
        return term if term.grain == "day" and not term.anchored else None
    if term.cycle in ("month", "century") or (term.weak and term.grain in ("quarter", "half")):
        return None
    if "step" not in word and "span" not in word and "doubtful" in word:
        return None  # Dutch "dat" is also "that" as in "said that".
    is_dated = term.cycle == "year" and reader.has(found.next, "weekday")
    return stepped(term, {"step": 0} if is_dated else word, reader)


def _unit_beside(found: Found, reader: Reader) -> Term | None:
    """ "The day after Christmas", and "antes de ayer", which leaves the day out."""
    unit, step = found.value("unit") or "day", -1 if "before" in found.roles("way") else 1
    base = reader.inner(found.next)
    if not base or reader.has(found.first - 1, "count") or (base.weak and not base.place):
        return None
    if not found.roles("unit") and reader.roles(found.next).get("named") != ("day", step):
        return None
    term = _from_told(settle(base, reader), unit, step, base.end, reader)
    return term if term.days else None


def _the_weekend(found: Found, reader: Reader) -> Term | None:
    anchor, index = reader.anchor, found.first
    is_cued = reader.is_cued(index) or reader.has(index - 1, "the") or not reader.vocabulary.has_spaces
    if found.value("unit") == "workweek":
        is_one = anchor is not None and reader.marked_tense(reader.tokens[index][0], found.end)
        return from_day(anchor, "workweek", 0, found.end, reader) if is_one else None
    if (
        anchor is None
        or not is_cued
        or reader.has(found.next, "whose")
        or reader.has(index - 1, "every_week")
    ):
        return None
    tense = reader.marked_tense(reader.tokens[index][0], found.end)
    if not (tense or reader.vocabulary.unmarked_tense):
        return None
    sunday = around(anchor, "week", -1 if tense < 0 and weekday(anchor) < 5 else 0)[1]
    return Term(found.end, (sunday - 1, sunday), "weekend", anchored=True)


def _the_unit(found: Found, reader: Reader) -> Term | None:
    """ "Sales rose during the year", but not "twice in the year"."""
    unit, index = found.value("unit"), found.first
    if not (reader.has(index - 1, "the") and reader.has(index - 2, "at")) or reader.has(
        index - 2, "to", "of"
    ):
        return None
    is_last = reader.written_as(found.next) in (".", "?", "!", "\n", "")
    if not is_last or reader.has(index - 3, "quantity", "units", "unit", "count"):
        return None
    return current(unit, reader.tokens[index][0], found.end, reader)


RULES = (
    Rule(
        "one word for a period",
        ("zh", "上个月", "2021-10"),
        ("named|named_then", "named:named_before_a_day weekday"),
        _named,
    ),
    Rule(
        "one phrase for a weekday",
        ("ru", "в прошлую пятницу", "2021-11-05"),
        ("named_weekday",),
        _named_weekday,
    ),
    Rule("the present", ("de", "derzeit", "2021-11-09"), ("now",), _present),
    Rule(
        "the unit before or after",
        ("nl", "de dag na Pasen 2018", "2018-04-02"),
        ("unit way:before|after", "way:beside"),
        _unit_beside,
    ),
    Rule(
        "last, this or next unit",
        ("de", "im vergangenen Jahr", "2020"),
        (
            "step? unit dash? post_step|post_then",
            "step|then|span unit",
        ),
        _stepped_unit,
    ),
    Rule(
        "last, this or next one",
        ("nl", "afgelopen vrijdag", "2021-11-05"),
        ("step second:step", "step|then|span"),
        _which,
    ),
    Rule(
        "the weekend",
        ("de", "Am Wochenende war es kalt.", "2021-11-06/2021-11-07"),
        ("unit:weekend_unit|workweek_unit",),
        _the_weekend,
    ),
    Rule(
        "the unit",
        ("es", "Las ventas subieron durante el año.", "2021"),
        ("unit:year_unit|quarter_unit|month_unit|week_unit",),
        _the_unit,
    ),
)
