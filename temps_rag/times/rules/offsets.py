"""Rules for a length of time from the anchor, a time just mentioned or a stated date: "vor drei Tagen"."""

from temps_rag.languages.hooks import Decision
from temps_rag.times.days import around, months, nth_weekday, shift, working_day
from temps_rag.times.grammar import Found, Rule
from temps_rag.times.lengths import Length, from_anchor, from_term, window
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import latest, settle, soonest
from temps_rag.times.reference import is_any_period, is_news, last_mentioned
from temps_rag.times.rules.relative import BRIEF, goes_on_from_text
from temps_rag.times.terms import Term

_LENGTHS = (
    "about* count|few half:post_half? dash? unit|units post_half?",
    "about* count|few scale and? rest:number? unit:units",
    "about* length post_half?",
)
_STARTS_LENGTH = "count|few post_half|dash|scale? and? number? unit|units"
_AFTER_LENGTH = (
    "post_ago|post_ahead|post_soon|earlier|later|before|after|since|week_on|post_half|comma|and|count"
)


def length_at(index: int, parser: Parser) -> tuple[Length, Found] | None:
    """ "2 years and 3 months", and the last of its parts."""
    length, last = Length(), None
    for _ in range(4):
        if not (part := next(filter(None, (parser.match(pattern, index) for pattern in _LENGTHS)), None)):
            break
        last, index = part, part.next + parser.has(part.next, "comma")
        index += parser.has(index, "and")
        unit, count = part.value("length") or (part.value("unit", "units"), part.value("count", "few"))
        count = count * (part.value("scale") or 1) + (part.value("rest", "number") or 0)
        length.add(count + 0.5 * bool(part.roles("half") or part.roles("post_half")), unit)
        length.rough |= bool(part.roles("count")) and "count" not in part.roles("count")
    return (length, last) if last else None


def _window(found: Found, parser: Parser) -> Term | None:
    unit, count = found.value("units", "unit"), found.value("count", "few")
    start, end = found.start, found.end
    if found.roles("length"):
        unit, count = found.value("length")
    word, is_plural = found.roles("span"), "units" in found.roles("units")
    step = found.value("span", "then", "post_step")
    is_one_day = unit == "day" and not is_plural and ("ordinal" in word or "step" in word)  # "the last day"
    if count is None and (not parser.vocabulary.has_spaces or "span" not in word or is_one_day):
        return None
    if ("span" not in word and not step) or ("final" in word and found.index("span") > found.first):
        return None
    if parser.has(found.first - 1, "every", "owner") or (
        "ordinal" in word and parser.has(found.next, "whose")
    ):
        return Term(end)  # "the last three years of his life"
    is_rough = is_plural if count is None else found.roles("count").keys() & {"few", "count"} == {"few"}
    count = (3 if is_rough else 1) if count is None else count
    step = step or (1 if parser.marked_tense(start, end) > 0 else -1)  # "these two weeks"
    length = Length()
    length.add(-(-count // 24) * 24 if unit == "hour" else count, unit)
    slack, from_text = shift(0, 1, length.unit) if is_rough else 0, goes_on_from_text(word, found, parser)
    if length.is_absurd() or ("span" not in word and is_any_period(parser, start, end)):
        return Term(end)
    if from_text and (base := parser.last_time) and base.days:
        if base.days[1] - base.days[0] > shift(0, 1, length.unit) + 3:
            return Term(end)
        day = base.days[step > 0]
        return window(end, day, length.moved(day, step) - day, "day", slack, anchored=base.anchored)
    if (today := parser.anchor) is None:
        return Term(end)
    if step > 0 and "then" in word and not parser.question and parser.marked_tense(start, end) < -1:
        return Term(end)  # Surely in the past, and so not counted from today.
    if length.workdays:
        first, last = (working_day(today + (step < 0), step * each) for each in (1, length.workdays))
        return Term(end, (min(first, last), max(first, last)), "window", anchored=True, slack=slack)
    return window(end, today, length.moved(today, step) - today, "day", slack)


def _is_history(found: Found, parser: Parser) -> Decision | None:
    """ "He spent the next two years abroad" does not count from today."""
    if found.value("span", "then", "post_step") <= 0 or (
        parser.last_time and "span" not in found.roles("span")
    ):
        return None
    return "none" if not is_news(parser) and parser.marked_tense(found.start, found.end) < 0 else None


def _ago(found: Found, parser: Parser) -> Term | None:
    """ "Hace tres días", "depuis deux ans"."""
    if not (read := length_at(found.first + 1, parser)) or read[0].is_absurd():
        return None
    length, last = read
    if "ago" in found.roles("way"):
        end = parser.tokens[last.next][1] if parser.has(last.next, "post_ago") else last.end
        return from_anchor(length, -1, end, parser)
    if _counted_from(length, last, parser):
        return None
    term = from_anchor(length, -1, last.end, parser)
    term.form = "since"
    return term


def _ahead(found: Found, parser: Parser) -> Term | None:
    """ "In zwei Wochen", "within three days"."""
    if not (read := length_at(found.first + 1, parser)) or read[0].is_absurd():
        return None
    length, last = read
    if parser.has(last.next, "of", "post_ago", "earlier", "later") or _counted_from(length, last, parser):
        return None
    end = (parser.match("possessive? post_in", last.next) or last).end
    if "deadline" in found.roles("way") and parser.anchor is not None:
        return Term(end, (parser.anchor, length.moved(parser.anchor, 1)), "window", anchored=True)
    return _on_weekday(from_anchor(length, 1, end, parser), parser)


def _on_weekday(term: Term, parser: Parser) -> Term:
    """ "In three weeks on Friday" is the Friday of that week."""
    found = parser.match("comma? week_on weekday", parser.index_at(term.end))
    if found and term.days and term.grain == "day" and not parser.match("comma? digits|of|month", found.next):
        day = around(term.days[0], "week")[0] + found.value("weekday")
        term.days, term.end, term.slack = (day, day), found.end, 0
    return term


def _looks_ahead(found: Found, parser: Parser) -> Decision | None:
    """ "Built in two years" is only a length of time."""
    tense = parser.marked_tense(found.start, found.end)
    is_all = len(parser.text) < found.end - found.start + 4
    is_likely = (
        is_all or "ahead" in found.roles("way") or parser.question or parser.vocabulary.present_looks_ahead
    )
    return None if tense > 0 or (tense == 0 and is_likely) else "skip"


def _counted_from(length: Length, last: Found, parser: Parser) -> Term | None:
    """ "Three days after 12 January", "a week from Friday", "two years from now"."""
    way = parser.roles(last.next)
    is_onward = "since" in way or (
        "week_on" in way and length.days == 7 and parser.has(last.next + 1, "weekday")
    )
    base = (is_onward or "before" in way or "after" in way) and parser.inner(last.next + 1)
    if not base or not (base.days or base.place or base.anchored) or (base.weak and base.place):
        return None
    if "before" not in way and "after" not in way:
        if base.grain != "day" or parser.has(parser.index_at(base.end), "to", "dash"):
            return None  # "for six years from 1990"
        if base.form == "present":
            return from_anchor(length, 1, base.end, parser)
        if base.cycle == "week" and base.place and parser.anchor is not None:
            base.days, base.place, base.anchored = soonest(base, parser.anchor), None, True
    elif base.grain != "day" and parser.has(last.next + 1, "article") and parser.has(last.next + 2, "year"):
        return None  # "Two days after the 1994 election" is not counted from the year.
    return from_term(length, -1 if "before" in way else 1, settle(base, parser), base.end, stated=True)


def _after_length(found: Found, parser: Parser) -> Term | None:
    """ "Tre giorni fa", "two years later", "三天前"."""
    index, roles = found.first, found.roles("unit")
    is_date = "day_mark" in roles and parser.has(index - 1, "month_mark", "named", "to", "dash")
    is_year = "year_mark" in roles and 1900 <= found.roles("count").get("year", 0) <= 2100
    if is_date or is_year or parser.has(index - 1, "nth") or not (read := length_at(index, parser)):
        return None
    length, last = read
    way, end = parser.roles(last.next), parser.tokens[last.next][1]
    if not way:
        return None
    if length.is_absurd():
        return Term(last.end)
    if "post_ago" in way:
        if parser.roles(last.next + 1).get("named", ("",))[0] == "day":
            base = parser.inner(last.next + 1)  # "a week ago today"
            return base and from_term(length, -1, base, base.end, stated=True)
        return _on_weekday(from_anchor(length, -1, end, parser), parser)
    if "post_soon" in way and parser.marked_tense(found.start, end) > 0:
        return from_anchor(length, 1, end, parser)
    if term := _counted_from(length, last, parser):
        return _on_weekday(term, parser)
    if "post_ahead" not in way and "earlier" not in way and "later" not in way:
        return None
    if ("before" in way or "after" in way) and parser.has(last.next + 1, "the", "of", "every"):
        return None  # "deux jours après le vote"
    return _earlier_or_later(length, way, found, end, parser)


def _earlier_or_later(length: Length, way: dict[str, object], found: Found, end: int, parser: Parser) -> Term:
    start, direction = found.start, -1 if "earlier" in way else 1
    base = last_mentioned(parser, start) if direction < 0 else parser.last_time
    if base and not ("post_ahead" in way and is_news(parser)):
        term = from_term(length, direction, base, end, stated=False) or Term(end)
        is_ahead = term.days and parser.written is not None and term.days[0] > parser.written
        return Term(end) if is_ahead and not base.anchored and parser.marked_tense(start, end) < 0 else term
    # With no time mentioned, a brief text's own day is the last one. In a question or a history it is not.
    is_from_today = "post_ahead" in way or (len(parser.text) < BRIEF and not parser.question)
    is_from_today = is_from_today or (
        direction < 0 and length.months > 0 and not parser.question and is_news(parser)
    )
    return from_anchor(length, direction, end, parser) if is_from_today else Term(end)


def _counts_from_event(found: Found, parser: Parser) -> Decision | None:
    """ "失踪35年后" and "zwei Jahre später starb er" do not count from today."""
    last = parser.index_at(found.end) - 1
    if not parser.has(last, "later", "post_ahead") or (
        parser.last_time and not (parser.has(last, "post_ahead") and is_news(parser))
    ):
        return None
    tense, is_bound = parser.marked_tense(found.start, found.end), parser.is_content(found.first - 1)
    return None if tense > 0 or (tense == 0 and (parser.question or not is_bound)) else "none"


def _nth_last(found: Found, parser: Parser) -> Term:
    count, what, anchor = int(found.value("count", "few")), found.roles("what"), parser.anchor
    if anchor is None or not 0 < count < 1000:
        return Term(found.end)
    if "seasons" in what:
        season = Term(0, place=lambda year: months(year, what["seasons"], 3))
        first = shift((latest(season, shift(anchor, -3, "month")) or (0, 0))[0], 1 - count, "year")
        return Term(found.end, (first, shift(first, 3, "month") - 1), "season", anchored=True)
    is_weekend = "weekdays" not in what
    last = nth_weekday((0, anchor - 1), -1, what.get("weekdays", 6)) - 7 * (count - 1)
    return Term(found.end, (last - is_weekend, last), "weekend" if is_weekend else "day", anchored=True)


def _counted(found: Found, parser: Parser) -> Term | None:
    """CLDR's "3 days ago", whose words are known only as a pair."""
    meaning = parser.vocabulary.counted.get((found.value("counting") or "", found.value("counted") or ""))
    if meaning is None or 1900 <= found.value("count") <= 2100:
        return None
    length = Length()
    length.add(found.value("count"), meaning[0])
    return None if length.is_absurd() else from_anchor(length, meaning[1], found.end, parser)


RULES = (
    Rule(
        "the past or next n units",
        ("fr", "les trois derniers mois", "2021-08-09/2021-11-09"),
        (
            "span|then count|few? dash? units|unit",
            "count|few span units|unit",
            "count units span:post_step",
            "span length",
        ),
        _window,
        _is_history,
    ),
    Rule(
        "n weekends ago",
        ("en", "two weekends ago", "2021-10-30/2021-10-31"),
        ("count|few what:weekends|weekdays|seasons post_ago",),
        _nth_last,
    ),
    Rule(
        "a length ago",
        ("fr", "il y a trois jours", "2021-11-06"),
        (f"way:ago|lasting about* {_STARTS_LENGTH}", "way:ago|lasting about* length"),
        _ago,
    ),
    Rule(
        "a length ahead",
        ("en", "We launch in 3 weeks' time.", "2021-11-30"),
        (f"way:ahead|soon|deadline about* {_STARTS_LENGTH}", "way:ahead|soon about* length"),
        _ahead,
        _looks_ahead,
    ),
    Rule(
        "a length, then a word",
        ("it", "due anni fa", "2019"),
        (f"{_STARTS_LENGTH} >{_AFTER_LENGTH}", f"length >{_AFTER_LENGTH}"),
        _after_length,
        _counts_from_event,
    ),
    Rule(
        "a length in CLDR's words",
        ("pl", "3 dni temu", "2021-11-06"),
        ("counting count counted", "count counted", "counting count"),
        _counted,
    ),
)
