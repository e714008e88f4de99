"""Rules for periods named from the anchor or from a time just mentioned: "ayer", "the following year"."""

from temps_rag.languages.hooks import Decision
from temps_rag.times.days import around, index_of, shift, weekday, working_day
from temps_rag.times.grammar import Found, Rule
from temps_rag.times.lengths import AS_LONG_AS, FISCAL, period_at
from temps_rag.times.lexicon.vocabulary import Roles
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import beside, from_mentioned, settle, this_one
from temps_rag.times.reference import is_any_period, is_news, last_mentioned, reference_time, same_sentence
from temps_rag.times.rules.recurring import weekday_term
from temps_rag.times.terms import Term

BRIEF = 200
"""Characters. In a text this short, "the next day" can only count from the text's own."""
_ROLLING = ("hour", "minute", "day", "week", "fortnight", "month", "year", "decade", "century", "millennium")
"""The units of which "the past" one runs up to the anchor. The past quarter or weekend is a whole one."""


def from_day(day: int | None, unit: str, step: int, end: int, parser: Parser) -> Term:
    """The `unit` that holds `day`, or the one `step` on."""
    days = None if day is None else period_at(day, unit, step, parser)
    grain = "day" if unit == "workday" else unit if unit == "weekend" else AS_LONG_AS.get(unit, unit)
    return Term(end, days, grain, anchored=True, fiscal=unit in FISCAL)


def current(unit: str, start: int, end: int, parser: Parser) -> Term:
    """ "The year": the one that a narrative has reached, or else the anchor's."""
    if base := reference_time(parser, start, end):
        return _from_base(base, unit, 0, end, parser)
    if is_any_period(parser, start, end):
        return Term(end, None, unit)
    is_reported = unit == "quarter" and not parser.question and parser.marked_tense(start, end) < 0
    return from_day(parser.anchor, unit, -is_reported, end, parser)


def _from_base(base: Term, unit: str, step: int, end: int, parser: Parser) -> Term:
    if base.days is None:
        return Term(end, None, unit)
    first, last = base.days
    if unit == "season" and last - first in (364, 365):
        days = shift(first, step, "year"), shift(last + 1, step, "year") - 1
        return Term(end, days, "year", anchored=base.anchored)
    term = from_day(last if step > 0 and last - first < 300 else (first + last) // 2, unit, step, end, parser)
    term.anchored, term.looks_back = base.anchored, step < 0
    room = 1 if term.grain == "day" or not term.days else max(term.days[1] - term.days[0] + 3, 6)
    return term if last - first <= room else Term(end, None, unit)  # Which day is "the next day" after 1994?


def _from_mentioned(unit: str, step: int, start: int, end: int, parser: Parser) -> Term:
    if is_any_period(parser, start, end):
        return Term(end)
    base = last_mentioned(parser, start) if step < 0 else parser.last_time
    # A report compares with the year before its own, whatever it has last mentioned.
    if base and step < 0 and unit != "day" and is_news(parser) and not same_sentence(parser, base, start):
        base = None
    if base and (unit != "workday" or base.grain == "day"):
        term = _from_base(base, unit, step, end, parser)
    else:
        is_lost = step == 0 or (step > 0 and parser.marked_tense(start, end) < 0)
        is_lost = is_lost or (unit == "day" and len(parser.text) > BRIEF)
        term = from_day(None if is_lost else parser.anchor, unit, step, end, parser)
    term.incidental = step < 0 and is_news(parser)
    return term


def goes_on_from_text(word: Roles, found: Found, parser: Parser) -> bool:
    """Whether "following" or "the next" counts from a time just mentioned, and not from today."""
    if "then" not in word or "step" in word or "span" not in word:
        return "then" in word and "step" not in word
    if parser.last_time is None or parser.last_time.anchored:
        return False
    return parser.anchor is None or not is_news(parser) or parser.marked_tense(found.start, found.end) < 0


def _named(found: Found, parser: Parser) -> Term:
    roles = found.roles("named")
    if parser.has(found.first - 1, "every"):
        return Term(found.end)
    if "named_then" in roles and "named" not in roles:
        unit, step = roles["named_then"]
        term = _from_mentioned(unit, step, found.start, found.end, parser)
        term.incidental = step < 0  # "Vorjahr" and 前一日 serve comparisons.
        return term
    unit, step = found.value("named", "named_before_a_day")
    return from_day(parser.anchor, unit, step, found.end, parser)


def _may_be_title(found: Found, parser: Parser) -> Decision | None:
    """ "Am frühen Morgen", "el diario Hoy"."""
    index, (unit, _) = found.first, found.value("named", "named_before_a_day") or ("", 0)
    is_title = unit == "day" and parser.written_as(index).istitle() and not parser.opens_sentence(index)
    return "none" if is_title and not parser.written_as(index - 1).istitle() else None


def _named_weekday(found: Found, parser: Parser) -> Term:
    wanted, step = found.value("named_weekday")
    term = weekday_term(wanted, found.end)
    term.start = found.start
    return stepped(term, {"step": step}, parser)


def _present(found: Found, parser: Parser) -> Term:
    days = None if parser.anchor is None else (parser.anchor, parser.anchor)
    return Term(found.end, days, anchored=True, form="present")


def _recently(found: Found, parser: Parser) -> Term:
    days = None if parser.anchor is None else (parser.anchor - 7, parser.anchor - 1)
    return Term(found.end, days, "window", anchored=True, slack=2)


def _stepped_unit(found: Found, parser: Parser) -> Term | None:
    unit, start, end, anchor = found.value("unit"), found.start, found.end, parser.anchor
    is_after = bool(found.roles("post_step"))
    word = found.roles("post_step") or found.roles("step")
    then, step = (word.get(f"post_{role}" if is_after else role) for role in ("then", "step"))
    if is_after and "final" in word:
        return None
    if parser.has(found.first - 1, "every", "owner") and step != 0 and then != 0:
        return Term(end)  # "his last year"
    if "ordinal" in word and parser.has(found.next, "whose") and not parser.depth and "distant" not in word:
        return Term(end)  # "the last year of the war"
    if is_after and parser.has(found.next, "the") and word.keys() & {"after", "before"}:
        return None  # "l'anno dopo la guerra"
    if step is None and not is_after and not goes_on_from_text(word, found, parser):
        if unit in _ROLLING and not (unit == "day" and then):
            return None
        step = word["span"]
    if (
        step is None
        or (unit in ("day", "workday") and step > 0)
        or (unit == "day" and step == 0 and parser.is_cued(found.first))
    ):
        return _from_mentioned(unit, then or step or 0, start, end, parser)
    if (
        unit == "day"
        or "doubtful" in found.roles("unit")
        or ("habitual" in word and is_any_period(parser, start, end))
    ):
        return Term(end)
    if unit == "weekend" and anchor is not None and weekday(anchor) < 5:
        if step == 0:
            step = -(weekday(anchor) < 4 and parser.marked_tense(start, end) < 0)
        elif step == 1:
            step = int("by_week" in word)  # Otherwise it is the coming one.
    return from_day(anchor, unit, step, end, parser)


def stepped(term: Term, word: Roles, parser: Parser, prefix: str = "") -> Term:
    """The last, this or next one of a recurring term, by the roles of the `word` that says so."""
    assert term.place
    step, anchor, by_week = word.get(f"{prefix}step"), parser.anchor, "by_week" in word
    if step is None and f"{prefix}then" in word:
        step, by_week = word[f"{prefix}then"], True
        if parser.last_time and parser.last_time.days:
            return from_mentioned(term, step, parser.last_time)
        anchor = anchor if step else None
    elif step is None:
        step = word["span"]
    if anchor is None:
        days = None
    elif step == 0:
        days = this_one(term, anchor, parser.marked_tense(term.start, term.end))
    elif term.cycle == "week" and (by_week or abs(step) > 1):
        days = term.place(index_of(anchor, "week") + step)
    else:
        # In talk, nobody calls yesterday "last Monday". A report may, as it is read later.
        is_talk = parser.question and "distant" not in parser.vocabulary.by_role
        is_talk = is_talk and not parser.has(parser.index_at(term.start) - 2, "step")
        skip = term.cycle == "week" and (is_talk or "distant" in word)
        days = beside(term, anchor + step * skip, step)
        if days and abs(step) > 1:
            days = beside(term, days[0], step)
    return Term(term.end, days, term.grain, anchored=True, start=term.start)


def _which(found: Found, parser: Parser) -> Term | None:
    index = found.next
    term = parser.inner(index)
    if term is None or term.start != parser.tokens[index][0] or parser.has(found.first - 1, "every"):
        return None
    word = found.roles("second") or found.roles("step")
    if not term.place:  # "this Friday, 15 June 2018"
        is_date = term.grain == "day" and not term.anchored and "step" in word
        return term if is_date and not parser.has(index, "digits", "date") else None
    if term.cycle in ("month", "century") or (term.weak and term.grain in ("quarter", "half")):
        return None
    if "step" not in word and "span" not in word and "doubtful" in word:
        return None  # Dutch "dat" is also "that" as in "said that".
    is_dated = term.cycle == "year" and parser.has(index, "weekday")
    return stepped(term, {"step": 0} if is_dated else word, parser)


def _unit_beside(found: Found, parser: Parser) -> Term | None:
    """ "The day after Christmas", "the year before last", and "antes de ayer", which leaves the day out."""
    unit, step = found.value("unit") or "day", 1 if "after" in found.roles("way") else -1
    if parser.has(found.first - 1, "count"):
        return None
    if not (base := parser.inner(found.next)):
        is_second = found.roles("unit") and parser.roles(found.next).get("step") == step
        return (
            from_day(parser.anchor, unit, 2 * step, parser.tokens[found.next][1], parser)
            if is_second
            else None
        )
    if (base.weak and not base.place) or not (days := settle(base, parser).days):
        return None
    if not found.roles("unit") and parser.roles(found.next).get("named") != ("day", step):
        return None
    if unit == "workday":
        return Term(base.end, (working_day(days[step > 0], step),) * 2, anchored=base.anchored)
    if unit == "week" and base.grain == "day":
        week = (days[0] + 1, days[0] + 7) if step > 0 else (days[0] - 7, days[0] - 1)
        return Term(base.end, week, "week", anchored=base.anchored)
    term = _from_base(base, unit, step, base.end, parser)
    term.looks_back = False
    return term if term.days else None


def _the_weekend(found: Found, parser: Parser) -> Term | None:
    anchor, index = parser.anchor, found.first
    if anchor is None or parser.has(found.next, "whose") or parser.has(index - 1, "every_week"):
        return None
    tense = parser.marked_tense(found.start, found.end)
    if found.value("unit") == "workweek":
        return from_day(anchor, "workweek", 0, found.end, parser) if tense else None
    if not (parser.is_cued(index) or parser.has(index - 1, "the") or not parser.vocabulary.has_spaces):
        return None
    sunday = around(anchor, "week", -1 if tense < 0 and weekday(anchor) < 5 else 0)[1]
    return Term(found.end, (sunday - 1, sunday), "weekend", anchored=True)


def _needs_tense(found: Found, parser: Parser) -> Decision | None:
    is_one = parser.vocabulary.present_looks_ahead or parser.marked_tense(found.start, found.end)
    return None if is_one else "skip"


def _the_unit(found: Found, parser: Parser) -> Term | None:
    index = found.first
    if not parser.has(index - 2, "at") or parser.has(index - 2, "to", "of"):
        return None
    if parser.is_content(found.next):
        return None
    return current(found.value("unit"), found.start, found.end, parser)


def _ends_sentence(found: Found, parser: Parser) -> Decision | None:
    """ "Sales rose during the year", but not "twice in the year"."""
    is_last = parser.written_as(found.next) in (".", "?", "!", "\n", "")
    is_rate = parser.has(found.first - 3, "quantity", "units", "unit", "count")
    return None if is_last and not is_rate and found.value("unit") != "day" else "skip"


_RECURRING = "month|weekday|weekday_short|season|holiday|quarter|half|day|spelt_day|day_month|day_word|part"

RULES = (
    Rule(
        "one word for a period",
        ("zh", "上个月", "2021-10"),
        ("named|named_then", "named:named_before_a_day weekday"),
        _named,
        _may_be_title,
    ),
    Rule(
        "one phrase for a weekday",
        ("pl", "w zeszły piątek", "2021-11-05"),
        ("named_weekday",),
        _named_weekday,
    ),
    Rule("the present", ("de", "derzeit", "2021-11-09"), ("now",), _present),
    Rule("the other day", ("en", "the other day", "2021-11-02/2021-11-08"), ("recently",), _recently),
    Rule(
        "the unit before or after a time",
        ("nl", "de dag na Pasen 2018", "2018-04-02"),
        ("unit way:before|after", "step|then|span|ordinal unit:workday_unit way:before|after", "way:beside"),
        _unit_beside,
    ),
    Rule(
        "last, this or next unit",
        ("de", "im vergangenen Jahr", "2020"),
        ("step? unit dash? post_step|post_then", "step|then|span dash? unit"),
        _stepped_unit,
    ),
    Rule(
        "last, this or next one",
        ("nl", "afgelopen vrijdag", "2021-11-05"),
        (f"step second:step|span >{_RECURRING}", f"step|then|span >{_RECURRING}"),
        _which,
    ),
    Rule(
        "the weekend",
        ("de", "Am Wochenende war es kalt.", "2021-11-06/2021-11-07"),
        ("unit:weekend_unit|workweek_unit",),
        _the_weekend,
        _needs_tense,
    ),
    Rule(
        "the unit",
        ("es", "Las ventas subieron durante el año.", "2021"),
        ("<the unit:year_unit|quarter_unit|month_unit|week_unit|day_unit",),
        _the_unit,
        _ends_sentence,
    ),
)
