"""Rules for times counted from the anchor or from the story so far."""

from temps_rag.times.context import beside, from_story, settle, this_one
from temps_rag.times.days import Days, around, civil, index_of, months, shift, weekday, working_day
from temps_rag.times.lengths import Length, from_anchor, from_term, period_at, window
from temps_rag.times.phrases.dates import weekday_term
from temps_rag.times.phrases.reader import Found, Reader, Rule
from temps_rag.times.phrases.years import business_start
from temps_rag.times.reading import Term
from temps_rag.times.story import is_news, last_mentioned, same_sentence, story

_KINDS = {"fiscal": ("year", "fiscal"), "workweek": ("week", "work")}
_LENGTHS = {"fiscal": "year", "business": "year", "workweek": "week", "weekend": "week"}
_LENGTH = "about* count|few unit|units"
_BRIEF = 200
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
    grain = "day" if unit == "workday" else unit if unit == "weekend" else _LENGTHS.get(unit, unit)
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
        is_lost = is_lost or (unit == "day" and len(reader.text) > _BRIEF)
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


def _window(found: Found, reader: Reader) -> Term | None:
    unit, count = found.value("units", "unit"), found.value("count", "few")
    is_plural = "units" in found.roles("units")
    if count is None and (not reader.vocabulary.has_spaces or (unit == "day" and not is_plural)):
        return None
    if reader.has(found.first - 1, "every") or reader.anchor is None:
        return Term(found.end)
    if "ordinal" in found.roles("span") and reader.has(found.next, "whose"):
        return Term(found.end)  # "the last three years of his life"
    start = reader.tokens[found.first][0]
    if (
        found.value("span", "post_step") > 0
        and not is_news(reader)
        and reader.marked_tense(start, found.end) < 0
    ):
        return Term(found.end)  # "He spent the next two years abroad."
    is_rough = is_plural if count is None else "count" not in found.roles("count")
    count, step = (3 if is_rough else 1) if count is None else count, found.value("span", "post_step")
    if unit == "workday":
        days = sorted((reader.anchor, working_day(reader.anchor, step * max(int(count), 1))))
        return Term(found.end, (days[0], days[1]), "window", anchored=True)
    length = _length_of(-(-count // 24) * 24 if unit == "hour" else count, unit, Length())
    if length.is_absurd():
        return Term(found.end)
    slack = shift(0, 1, length.unit) if is_rough else 0
    return window(found.end, reader.anchor, length.moved(reader.anchor, step) - reader.anchor, "day", slack)


def _length_of(count: float, unit: str, length: Length) -> Length:
    if unit in ("hour", "workday"):
        length.add(count // 24 if unit == "hour" else count, "day")
    elif unit == "half":
        length.add(6 * count, "month")
    else:
        length.add(count, _LENGTHS.get(unit, unit))
    return length


def length_at(index: int, reader: Reader) -> tuple[Length, Found] | None:
    """ "2 years and 3 months", and the last of its parts."""
    length, last = Length(), None
    for _ in range(3):
        if not (part := reader.match(_LENGTH, index)):
            break
        last, index = part, part.next + reader.has(part.next, "and", "comma")
        _length_of(part.value("count", "few"), part.value("unit", "units"), length)
        length.rough |= "count" not in part.roles("count")
    return (length, last) if last and not length.is_absurd() else None


def _from_today(length: Length, last: Found, direction: int, end: int, reader: Reader) -> Term:
    if last.value("unit", "units") == "workday" and reader.anchor is not None and length.days:
        return Term(end, (working_day(reader.anchor, direction * length.days),) * 2, anchored=True)
    return from_anchor(length, direction, end, reader)


def _before_length(found: Found, reader: Reader) -> Term | None:
    """ "Hace tres días", "in zwei Wochen", "depuis deux ans"."""
    word, start = found.roles("way"), reader.tokens[found.first][0]
    if not (read := length_at(found.first + 1, reader)):
        return None
    length, last = read
    if "ago" in word:
        end = reader.tokens[last.next][1] if reader.has(last.next, "post_ago") else last.end
        return _from_today(length, last, -1, end, reader)
    if reader.has(last.next, "since", "before", "after") and _counted_from(length, last, start, reader):
        return None
    if "lasting" in word:
        term = _from_today(length, last, -1, last.end, reader)
        term.form = "since"
        return term
    tense = reader.marked_tense(start, last.end)
    is_likely = len(reader.text) < last.end - start + 4  # It is all that the text says.
    is_likely = is_likely or "ahead" in word or reader.question or reader.vocabulary.unmarked_tense > 0
    if tense < 0 or (tense == 0 and not is_likely) or reader.has(last.next, "of"):
        return None  # "built in two years"
    return _from_today(length, last, 1, last.end, reader)


def _counted_from(length: Length, last: Found, start: int, reader: Reader) -> Term | None:
    """ "Three days after 12 January"."""
    base = reader.inner(last.next + 1)
    if not base or not (base.days or base.place) or (base.weak and base.place):
        return None
    if not reader.has(last.next, "before", "after") and base.grain != "day":
        return None  # "for six years from 1990"
    return from_term(
        length, -1 if reader.has(last.next, "before") else 1, settle(base, reader), base.end, stated=True
    )


def _after_length(found: Found, reader: Reader) -> Term | None:
    """ "Tre giorni fa", "zwei Jahre später", "三天前"."""
    start, roles = reader.tokens[found.first][0], found.roles("unit")
    is_date = "day_mark" in roles and reader.has(found.first - 1, "month_mark", "named", "to", "dash")
    is_year = "year_mark" in roles and 1900 <= found.roles("count").get("year", 0) <= 2100
    if (
        is_date
        or is_year
        or reader.has(found.first - 1, "nth")
        or not (read := length_at(found.first, reader))
    ):
        return None
    length, last = read
    way, end = reader.roles(last.next), reader.tokens[last.next][1]
    if "post_ago" in way:
        return _from_today(length, last, -1, end, reader)
    if "post_soon" in way and reader.marked_tense(start, end) > 0:
        return _from_today(length, last, 1, end, reader)
    if way.keys() & {"before", "after", "since"} and (term := _counted_from(length, last, start, reader)):
        return term
    if not way.keys() & {"post_ahead", "earlier", "later"}:
        return None
    if way.keys() & {"before", "after"} and reader.has(last.next + 1, "the", "of", "every"):
        return None  # "deux jours après le vote"
    direction = -1 if "earlier" in way else 1
    told = last_mentioned(reader, start) if direction < 0 else reader.focus
    if told and not ("post_ahead" in way and is_news(reader)):
        return from_term(length, direction, told, end, stated=False)
    is_from_today = "post_ahead" in way or (len(reader.text) < _BRIEF and not reader.question)
    if direction > 0:  # Not "失踪35年后", which counts from an event.
        tense, is_bound = reader.marked_tense(start, end), reader.is_content(found.first - 1)
        is_from_today = is_from_today and (tense > 0 or (tense == 0 and (reader.question or not is_bound)))
    return _from_today(length, last, direction, end, reader) if is_from_today else Term(end)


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


def _counted(found: Found, reader: Reader) -> Term | None:
    """CLDR's "3 days ago", whose words are known only as a pair."""
    meaning = reader.vocabulary.counted.get((found.value("counting") or "", found.value("counted") or ""))
    if meaning is None or 1900 <= found.value("count") <= 2100:
        return None
    length = _length_of(found.value("count"), meaning[0], Length())
    return None if length.is_absurd() else from_anchor(length, meaning[1], found.end, reader)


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
        "the past or next n units",
        ("fr", "les trois derniers mois", "2021-08-09/2021-11-09"),
        ("span count|few? units|unit", "count|few span units|unit", "count units span:post_step"),
        _window,
    ),
    Rule(
        "last, this or next one",
        ("nl", "afgelopen vrijdag", "2021-11-05"),
        ("step second:step", "step|then|span"),
        _which,
    ),
    Rule(
        "a word, then a length",
        ("fr", "il y a trois jours", "2021-11-06"),
        (f"way:ago|ahead|soon|lasting {_LENGTH}",),
        _before_length,
    ),
    Rule("a length, then a word", ("it", "due anni fa", "2019"), ("count|few unit|units",), _after_length),
    Rule(
        "a length in CLDR's words",
        ("ru", "3 дня назад", "2021-11-06"),
        ("counting count counted", "count counted", "counting count"),
        _counted,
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
