"""Periods named from the anchor or the story so far: "last month", "the following year", "the past week"."""

import re

from temps_rag.times.days import (
    shift,
    weekday,
    years,
)
from temps_rag.times.languages.en.grammar import Match, Pattern, Reader, Rule
from temps_rag.times.languages.en.sentences import clause_after, clause_before, tense
from temps_rag.times.languages.en.words import UNITS, is_rough, number, word_set
from temps_rag.times.lengths import FISCAL, period_at, window
from temps_rag.times.reading import Term
from temps_rag.times.story import is_news, last_mentioned, same_sentence, story

_STEPS = (
    dict.fromkeys(word_set("last previous preceding prior past trailing"), -1)
    | dict.fromkeys(word_set("this current that same"), 0)
    | dict.fromkeys(word_set("next following coming upcoming subsequent"), 1)
)
_IN_STORY = word_set("previous preceding prior that same following subsequent")
_OWNERS = word_set("his their its our my your whose every each any a")
_BEFORE_AN_OWNER = word_set('in during on for of throughout was is spent . , "') | {"\n"}
_BEFORE_IS = word_set("it that what he she there who when")
_WINDOW_CUES = word_set("in over during for within throughout of from across")
_ORDERED = Pattern(r" (?:of|in (?:office|charge|power|school|college)|before(?! last)|after(?! next))")
_COMPOUND = Pattern(r"-(?!to\b|on\b)[a-z]+")

_THE_UNIT_CUES = {"day": ("for",), "week": ("for", "in")} | dict.fromkeys(
    ("month", "quarter", "year"), ("for", "in", "during")
)
_CLOSES = word_set(". , ; ? ! ) and but was were rose fell he she they we") | {"\n"}

_STANDING_RULE = re.compile(
    r"\b(?:shall|must|each|every|monthly|annually|whenever|in arrears"
    r"|(?:is|are|be) (?:billed|invoiced|charged|calculated|payable|due|paid|based))\b"
)

_KINDS = r"(?:(?P<kind>calendar|fiscal|financial|tax|academic|school|work|working|business)~)?"
_PERIOD = (
    r"(?P<unit>(?:day|week(?:-?end)?|fortnight|month|quarter|year|decade|century|season|fy|<:daypart>)\b)"
)
_TO_DATE = "(?:year|quarter|month|week)"


def _unit_of(match: Match) -> tuple[str, str | None]:
    word = match["unit"].replace("-", "")
    if word == "fy":
        return "year", "fiscal"
    return (word if word in ("weekend", "season") else UNITS.get(word, "day")), match["kind"]


def _from_day(match: Match, reader: Reader, day: int | None, step: int, *, anchored: bool = True) -> Term:
    unit, kind = _unit_of(match)
    days = None if day is None else period_at(day, unit, kind, step, reader)
    return Term(
        match.end(), days, "year" if unit == "season" else unit, anchored=anchored, fiscal=kind in FISCAL
    )


def is_owned(reader: Reader, start: int) -> bool:
    """ "His last year" is no time of the calendar's; "I saw her last year" and "it's next week" are."""
    previous = reader.previous(start)
    if previous == "her":
        return reader.previous(start - 4) in _BEFORE_AN_OWNER
    if previous == "s":
        return reader.previous(start - 3) not in _BEFORE_IS
    return previous in _OWNERS


def _is_told(match: Match, reader: Reader) -> bool:
    """Whether "the next year" goes on from a story, and not from today."""
    if reader.focus is None or reader.focus.anchored:
        return False
    return reader.anchor is None or not is_news(reader) or tense(reader, *match.span()) < 0


def _is_any_period(match: Match, reader: Reader) -> bool:
    """Whether it counts from whenever a rule applies: "Cleaning is billed for the preceding month"."""
    if reader.focus and same_sentence(reader, reader.focus, match.start()):
        return False
    if _STANDING_RULE.search(clause_before(reader, match.start()) + clause_after(reader, match.end())):
        return tense(reader, *match.span()) >= 0 or not reader.focus
    return match["step"] in ("preceding", "subsequent") and not (reader.focus or reader.question)


def _stepped(match: Match, reader: Reader) -> Term | None:
    word, unit, (start, end) = match["step"], _unit_of(match)[0], match.span()
    step, cue = _STEPS[word], reader.before_the(start)
    if _COMPOUND.match(reader.folded, end):
        return None  # "next day-care"
    if word not in ("this", "that") and is_owned(reader, start):
        return Term(end)
    if cue and word not in _IN_STORY and _ORDERED.match(reader.folded, end):
        return Term(end)  # "the last year of the war"
    if (word in _IN_STORY or word == "current") and _is_any_period(match, reader):
        return Term(end)
    if word in _IN_STORY or (word == "next" and (unit == "day" or (cue and _is_told(match, reader)))):
        return _in_story(match, reader)
    if reader.anchor is None:
        return Term(end)
    rolls = word in ("past", "trailing") or (cue and word in ("last", "next") and match["kind"] is None)
    if rolls and unit not in ("weekend", "season", "quarter"):
        is_window = (word not in ("last", "next") or reader.depth or cue in _WINDOW_CUES) and match[
            "unit"
        ] != "night"
        return window(end, reader.anchor, step, unit) if is_window else Term(end)
    if unit == "day" and match["unit"] == "day":
        return _in_story(match, reader) if word == "this" and reader.previous(start) == "on" else Term(end)
    if unit == "day" and word != "this" and not (word == "last" and match["unit"] in ("night", "evening")):
        return Term(end)
    if (word, unit) == ("this", "weekend") and weekday(reader.anchor) < 4 and tense(reader, start, end) < 0:
        step = -1
    return _from_day(match, reader, reader.anchor, step)


def _in_story(match: Match, reader: Reader) -> Term:
    step, unit, end = _STEPS[match["step"]], _unit_of(match)[0], match.end()
    if (
        reader.following(end) in ("as", "of", "delivery", "shipping")
        or reader.folded[match.end("step")] == "-"
    ):
        return Term(end)
    told = last_mentioned(reader, match.start()) if step < 0 else reader.focus
    if not (told and told.days):
        is_lost = step == 0 or unit == "day" or (step > 0 and tense(reader, *match.span()) < 0)
        return _from_day(match, reader, None if is_lost else reader.anchor, step)
    first, last = told.days
    if unit == "season" and last - first in (364, 365):
        days = shift(first, step, "year"), shift(last + 1, step, "year") - 1
        return Term(end, days, "year", anchored=told.anchored)
    day = last if step > 0 and last - first < 300 else (first + last) // 2
    term = _from_day(match, reader, day, step, anchored=told.anchored)
    assert term.days
    room = 1 if unit == "day" else max(term.days[1] - term.days[0] + 3, 6)
    term.looks_back = step < 0
    return term if last - first <= room else Term(end)  # Which day is "the next day" after 1994?


def _two_steps(match: Match, reader: Reader) -> Term:
    return _from_day(match, reader, reader.anchor, -2 if match["last"] else 2)


def _counted_window(match: Match, reader: Reader) -> Term | None:
    word, count, (start, end) = match["step"], match["count"] or "", match.span()
    if not count and (word in ("last", "these", "previous", "following") or match["span"][-1] != "s"):
        return None
    if count in ("a", "an") or (word in ("following", "prior") and not reader.before_the(start)):
        return None  # "past a year", "following ten years at the bank"
    if is_owned(reader, start) or reader.following(end) in ("of", "before"):
        return Term(end)
    if word in _IN_STORY and _is_any_period(match, reader):
        return Term(end)
    size, unit = number(count or "few"), UNITS.get(match["span"])
    if unit is None:  # Hours.
        size, unit = -(-size // 24), "day"
    size *= _STEPS.get(word) or (1 if word == "these" and tense(reader, start, end) > 0 else -1)
    slack = shift(0, 1, unit) if is_rough(count or "few") else 0
    told = reader.focus if word in _IN_STORY or (word == "next" and _is_told(match, reader)) else None
    if told and told.days:
        if told.days[1] - told.days[0] > shift(0, 1, unit) + 3:
            return Term(end)
        return window(end, told.days[size > 0], size, unit, slack, anchored=told.anchored)
    is_history = word in ("next", "following") and not reader.question and tense(reader, start, end) < -1
    if reader.anchor is None or is_history:  # "He spent the next two years abroad."
        return Term(end)
    return window(end, reader.anchor, size, unit, slack)


def _to_date(match: Match, reader: Reader) -> Term:
    if reader.anchor is None:
        return Term(match.end())
    unit = {"y": "year", "q": "quarter", "m": "month", "w": "week"}[match[str(match.lastgroup)][0]]
    kind = "fiscal" if "fiscal" in match[0] or match[0][0] == "f" else None
    first = period_at(reader.anchor, unit, kind, 0, reader)[0]
    return Term(match.end(), (first, reader.anchor), "window", anchored=True, fiscal=bool(kind))


def _named_year_to_date(match: Match, reader: Reader) -> Term:
    first, last = years(int(match["year"]))
    if reader.anchor is not None and first <= reader.anchor <= last:
        return Term(match.end(), (first, reader.anchor), "window", anchored=True)
    return Term(match.end(), (first, last), "year")


def _reported_quarter(match: Match, reader: Reader) -> Term | None:
    """Company news speaks of the quarter just ended."""
    if reader.anchor is None or reader.question:
        return None
    days = period_at(reader.anchor, "quarter", None, -1, reader)
    return Term(match.end(), days, "quarter", anchored=True)


def current(reader: Reader, start: int, end: int, unit: str) -> Term:
    """ "The year" or "the month": the one that the story has reached, or else the anchor's."""
    told = story(reader, start, end)
    if told and told.days:
        days = period_at(told.days[0], unit, None, 0, reader)
        fits = told.days[1] - told.days[0] <= days[1] - days[0]
        return Term(end, days if fits else None, unit, anchored=told.anchored)
    if reader.anchor is None:
        return Term(end, None, unit, anchored=True)
    is_reported = unit == "quarter" and not reader.question and tense(reader, start, end) < 0
    return Term(end, period_at(reader.anchor, unit, None, -is_reported, reader), unit, anchored=True)


def _the_unit(match: Match, reader: Reader) -> Term | None:
    start, end = match.span()
    if reader.before_the(start) not in _THE_UNIT_CUES[match[0]] or reader.following(end) not in _CLOSES:
        return None
    return None if "many" in clause_before(reader, start) else current(reader, start, end, match[0])


RULES = (
    Rule(
        "a named year to date",
        ("YTD 2021", "2021-01-01/2021-11-09"),
        word_set("year ytd"),
        r"(?:ytd|year(?:-| )to(?:-| )date) <year>",
        _named_year_to_date,
    ),
    Rule(
        "period to date",
        ("year to date", "2021-01-01/2021-11-09"),
        word_set("year quarter month week fiscal ytd qtd mtd fytd so this"),
        rf"(?:this )?(?:fiscal )?(?P<a>{_TO_DATE})(?:-| )to(?:-| )date|f?(?P<b>[yqm])td"
        rf"|so far this (?:fiscal )?(?P<c>{_TO_DATE})|this (?P<d>{_TO_DATE}),? (?:so|thus) far",
        _to_date,
    ),
    Rule(
        "the past or next n units",
        ("the past six weeks", "2021-09-28/2021-11-09"),
        word_set("past last previous preceding prior trailing next coming upcoming following these recent"),
        r"(?P<step>[a-z]+) (?:<count>(?:-|~))?(?P<span><:unit>|hours|hrs|h)",
        _counted_window,
    ),
    Rule(
        "last, this or next unit",
        ("last month", "2021-10"),
        _STEPS,
        rf"(?:th(?:is|at) (?=(?:past|last|coming|same)\b))?(?P<step>[a-z]+)(?: |-){_KINDS}{_PERIOD}",
        _stepped,
    ),
    Rule(
        "the unit before last",
        ("the year before last", "2019"),
        word_set("week weekend month quarter year night season"),
        rf"{_KINDS}{_PERIOD} (?:(?P<last>before last)|after next)(?! <:unit>| <:month>| <:weekday>)",
        _two_steps,
    ),
    Rule(
        "the quarter reported on",
        ("Sales rose in the latest quarter.", "2021-07/2021-09"),
        {"latest"},
        r"latest quarter",
        _reported_quarter,
    ),
    Rule("the unit", ("Sales rose during the year.", "2021"), _THE_UNIT_CUES, r"[a-z]+", _the_unit),
)
