"""Rules for a length of time from the anchor, the story or a stated date: "vor drei Tagen"."""

from temps_rag.times.context import settle
from temps_rag.times.days import shift, working_day
from temps_rag.times.lengths import Length, from_anchor, from_term, window
from temps_rag.times.phrases.reader import Found, Reader, Rule
from temps_rag.times.phrases.relative import BRIEF, LENGTHS
from temps_rag.times.reading import Term
from temps_rag.times.story import is_news, last_mentioned

_LENGTH = "about* count|few unit|units post_half?"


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
        length.add(count, LENGTHS.get(unit, unit))
    return length


def length_at(index: int, reader: Reader) -> tuple[Length, Found] | None:
    """ "2 years and 3 months", and the last of its parts."""
    length, last = Length(), None
    for _ in range(3):
        if not (part := reader.match(_LENGTH, index)):
            break
        last, index = part, part.next + reader.has(part.next, "and", "comma")
        _length_of(
            part.value("count", "few") + 0.5 * bool(part.roles("post_half")),
            part.value("unit", "units"),
            length,
        )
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
    is_from_today = "post_ahead" in way or (len(reader.text) < BRIEF and not reader.question)
    if direction > 0:  # Not "失踪35年后", which counts from an event.
        tense, is_bound = reader.marked_tense(start, end), reader.is_content(found.first - 1)
        is_from_today = is_from_today and (tense > 0 or (tense == 0 and (reader.question or not is_bound)))
    return _from_today(length, last, direction, end, reader) if is_from_today else Term(end)


def _counted(found: Found, reader: Reader) -> Term | None:
    """CLDR's "3 days ago", whose words are known only as a pair."""
    meaning = reader.vocabulary.counted.get((found.value("counting") or "", found.value("counted") or ""))
    if meaning is None or 1900 <= found.value("count") <= 2100:
        return None
    length = _length_of(found.value("count"), meaning[0], Length())
    return None if length.is_absurd() else from_anchor(length, meaning[1], found.end, reader)


RULES = (
    Rule(
        "the past or next n units",
        ("fr", "les trois derniers mois", "2021-08-09/2021-11-09"),
        ("span count|few? units|unit", "count|few span units|unit", "count units span:post_step"),
        _window,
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
)
