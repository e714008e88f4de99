"""A length of time from the anchor, the story or a stated date: "two days ago", "a year after May 1990"."""

from temps_rag.times.context import latest, settle, soonest
from temps_rag.times.days import around, months, nth_weekday, shift
from temps_rag.times.languages.en.grammar import Match, Pattern, Reader, Rule
from temps_rag.times.languages.en.sentences import clause_before, tense
from temps_rag.times.languages.en.words import (
    COUNT,
    SEASONS,
    UNITS,
    WEEKDAYS,
    amount,
    is_rough,
    number,
    word_set,
)
from temps_rag.times.lengths import Length, from_anchor, from_term
from temps_rag.times.reading import Term
from temps_rag.times.story import is_news, last_mentioned

_HALF = r"(?: and a half|-and-a-half)"
_LENGTH = Pattern(
    rf"<amount>(?P<half>{_HALF})?(?:-|~)(?P<unit><:unit>|(?:hours?|hrs?|minutes?|mins?)\b)(?P<more>{_HALF})?"
)
_AND = Pattern(r"(?:~,)? (?:and )?(?=\w)")
_DIRECTION = Pattern(
    r"(?: or so)? (?:(?P<ago>ago|back(?!(?:-| )(?:to|pay|and)))|(?P<ahead>from now|hence)"
    r"|(?P<back>earlier|previously|before(?:hand)?|prior(?: to)?)"
    r"|(?P<on>later|after(?:wards?)?|thereafter|from|on(?=~,)|(?<=a\x20week\x20)on(?= <:weekday>)))"
    r"|(?P<time>(?:'s?)? time)"
)
_GAP = Pattern(r" (?=\S)")
_TO_THE_DAY = Pattern(r" (?=(?:today|yesterday|tomorrow)\b)")
_ON_WEEKDAY = Pattern(r",? on <weekday>(?!,? \d| of| <:month>)")
_BRIEF = 200


def _read_length(reader: Reader, position: int) -> tuple[Length, int]:
    """ "2 years, 1 month and 21 days", and where it ends."""
    length, end = Length(), position
    for _ in range(4):
        if not (part := _LENGTH.match(reader.folded, position)):
            break
        words = part["amount"]
        count = amount(words) + 0.5 * bool(part["half"] or part["more"])
        if part["unit"] in UNITS:
            length.add(count, UNITS[part["unit"]])
        else:
            length.add(count // (24 if part["unit"][0] == "h" else 1440), "day")
        length.rough |= is_rough(words)
        end = part.end()
        if not (link := _AND.match(reader.folded, end)):
            break
        position = link.end()
    return length, end


def _offset(match: Match, reader: Reader) -> Term | None:
    start = match.start()
    if reader.folded[start - 1] in ".,$" and reader.shape[start - 2] == "0":
        return None
    length, end = _read_length(reader, start)
    if end == start:
        return None
    way = _DIRECTION.match(reader.folded, end)
    if way is None or way["time"]:
        return _ahead(length, start, way.end() if way else end, reader, certain=way is not None)
    if length.is_absurd():
        return Term(way.end())
    if way["ago"] or way["ahead"]:
        if way[0].endswith("back") and reader.words_before(start)[-1:] in (["us"], ["them"], ["it"]):
            return None
        if (
            way["ago"]
            and (day := _TO_THE_DAY.match(reader.folded, way.end()))
            and (base := reader.inner(day.end()))
        ):
            return from_term(length, -1, base, base.end, stated=True)
        return _on_weekday(from_anchor(length, -1 if way["ago"] else 1, way.end(), reader), reader)
    return _from_other(length, way, start, reader)


def _on_weekday(term: Term, reader: Reader) -> Term:
    """ "In three weeks on Friday" is the Friday of that week."""
    if term.days and term.grain == "day" and (found := _ON_WEEKDAY.match(reader.folded, term.end)):
        day = around(term.days[0], "week")[0] + WEEKDAYS[found["weekday"]]
        term.days, term.end, term.slack = (day, day), found.end(), 0
    return term


def _ahead(length: Length, start: int, end: int, reader: Reader, *, certain: bool) -> Term | None:
    """ "In two weeks" is a time if the sentence looks ahead; "built in two weeks" is a duration."""
    previous = reader.previous(start)
    lead = len(previous) + 1
    if (
        previous in ("about", "around", "roughly", "just", "another", "exactly")
        and reader.previous(start - lead) == "in"
    ):
        previous, lead = "in", lead + 3
    if previous not in ("in", "within") or length.is_absurd():
        return None
    if not reader.folded.startswith(previous, start - lead) or not (length.months or length.days):
        return None
    if not certain:
        clause = clause_before(reader, start - lead).split()
        direction = tense(reader, start - lead, end)
        if direction < 0 or reader.following(end) in ("of", "-") or _HOW_LONG.intersection(clause[-6:]):
            return None
        is_bare = len(clause) < 2 and not reader.following(end).isalpha()
        if direction == 0 and not (is_bare or (previous == "in" and _COMES.intersection(clause))):
            return None
        if previous == "within" and "will" not in clause and not reader.question:
            return None
    if previous == "within" and reader.anchor is not None:
        term = Term(end, (reader.anchor, length.moved(reader.anchor, 1)), "window", anchored=True)
    else:
        term = from_anchor(length, 1, end, reader, exact=True)
    term.start = start - lead
    return _on_weekday(term, reader)


_HOW_LONG = word_set(
    "first many much can could how times once twice worst best highest lowest biggest largest most learn"
)
_COMES = word_set("is back happens happening ready again me us meet call start leave expire due arrive")


def _from_other(length: Length, way: Match, start: int, reader: Reader) -> Term | None:
    direction, word, end = -1 if way["back"] else 1, way[0].split()[-1], way.end()
    gap = word in ("before", "after", "from", "to", "on") and _GAP.match(reader.folded, end)
    if gap and (base := reader.inner(gap.end())) and (base.days or base.place):
        if word == "from" and (
            base.grain != "day" or reader.following(base.end) in ("to", "until", "-", "through")
        ):
            return None  # "for six years from 1990"
        if reader.previous(start) in ("for", "the", "first", "last") or _names_event(base, reader):
            return None
        if word in ("from", "on") and base.cycle == "week" and base.place and reader.anchor is not None:
            base.days, base.place, base.anchored = soonest(base, reader.anchor), None, True
        term = from_term(length, direction, settle(base, reader), base.end, stated=True)
        return term and _on_weekday(term, reader)
    following = reader.following(end)
    if word in ("from", "to") or (word in ("before", "after") and following.isalnum()):
        return None
    if following == "than":
        return Term(end)
    if told := last_mentioned(reader, start) if direction < 0 else reader.focus:
        term = from_term(length, direction, told, end, stated=False)
        is_ahead = term and term.days and reader.written is not None and term.days[0] > reader.written
        return Term(end) if is_ahead and tense(reader, start, end) < 0 and not told.anchored else term
    # With no time mentioned, a text's own day is the last one; in a question or a history it is not.
    is_brief = len(reader.text) < _BRIEF or is_news(reader)
    if not (reader.question or tense(reader, start, end)):
        return Term(end)  # "Soak the beans the night before."
    if (
        (reader.question and word not in ("before", "after"))
        or not is_brief
        or (direction < 0 and not length.months and length.days > 1)
    ):
        return Term(end)
    return from_anchor(length, direction, end, reader, exact=direction > 0)


def _names_event(base: Term, reader: Reader) -> bool:
    """ "Two days after the 1994 election" is not counted from the year."""
    return base.grain != "day" and reader.previous(base.start) == "the" and reader.shape[base.start] == "0"


def _one_unit(match: Match, reader: Reader) -> Term | None:
    if reader.previous(match.start()) != "the":
        return None
    length = Length()
    length.add(1, UNITS[match["unit"]])
    way = _DIRECTION.match(reader.folded, match.end())
    assert way
    gap = _GAP.match(reader.folded, way.end())
    base = gap and reader.inner(gap.end())
    if not base:
        return _from_other(length, way, match.start() - 4, reader)
    if not (base := settle(base, reader)).days or base.days[1] - base.days[0] > shift(0, 1, length.unit) + 3:
        return None
    back = bool(way["back"])
    if length.unit == "week" and base.grain == "day":
        day = base.days[0]
        return Term(
            base.end, (day - 7, day - 1) if back else (day + 1, day + 7), "week", anchored=base.anchored
        )
    days = around(base.days[0], length.unit, -1 if back else 1)
    return Term(base.end, days, length.unit, anchored=base.anchored)


def _nth_last(match: Match, reader: Reader) -> Term:
    count, word = number(match["count"]), match["what"]
    if reader.anchor is None or not 0 < count < 1000:
        return Term(match.end())
    if word in SEASONS:
        season = Term(0, place=lambda year: months(year, SEASONS[word], 3))
        first = shift((latest(season, shift(reader.anchor, -3, "month")) or (0, 0))[0], 1 - count, "year")
        return Term(match.end(), (first, shift(first, 3, "month") - 1), "season", anchored=True)
    extra = word == "weekend"
    last = nth_weekday((0, reader.anchor - 1), -1, WEEKDAYS.get(word, 6)) - 7 * (count - 1)
    return Term(match.end(), (last - extra, last), "weekend" if extra else "day", anchored=True)


RULES = (
    Rule(
        "n weekends ago",
        ("two weekends ago", "2021-10-30/2021-10-31"),
        COUNT,
        r"<count> (?P<what>weekend|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
        r"|spring|summer|autumn|winter)s ago",
        _nth_last,
    ),
    Rule(
        "n units from a time",
        ("three days ago", "2021-11-06"),
        COUNT | {"00000"},
        rf"(?=<:amount>{_HALF}?(?:-|~)(?:<:unit>|hour|hr|min))",
        _offset,
    ),
    Rule(
        "the unit before or after",
        ("the day before yesterday", "2021-11-07"),
        word_set("day night week month year"),
        r"<unit>(?= (?:before|after)\b)",
        _one_unit,
    ),
)
