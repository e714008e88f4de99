"""Days and periods named from the anchor, or from the story so far: "yesterday", "the following year"."""

from temps_rag.times.days import Days, around, civil, fiscal_months, months, shift, weekday
from temps_rag.times.grammar import Match, Pattern, Reader, Rule, Term
from temps_rag.times.sentences import clause_before, tense
from temps_rag.times.story import is_news, last_mentioned, story
from temps_rag.times.words import UNITS, number, word_set

_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_STEPS = {"last": -1, "previous": -1, "preceding": -1, "prior": -1, "past": -1}
_STEPS |= {"this": 0, "current": 0, "that": 0, "same": 0, "present": 0}
_STEPS |= {"next": 1, "following": 1, "coming": 1, "upcoming": 1, "subsequent": 1}
_IN_STORY = word_set("previous preceding prior that same following subsequent")
_OWNERS = word_set("his her their its our my your whose every each any a 's s")
_WINDOW_CUES = word_set("in over during for within throughout of from across")
_KINDS = r"(?:(?P<kind>calendar|fiscal|financial|tax|academic|school|work|working|business)~)?"
_PERIOD = (
    r"(?P<unit>(?:day|week(?:-?end)?|fortnight|month|quarter|year|decade|century|season|fy|<:daypart>)\b)"
)
_MOST_DAYS = 3_660_000
"""Ten thousand years: a longer offset is no date."""

_ORDERED = Pattern(r" (?:of|in (?:office|charge|power|school|college)|before(?! last)|after(?! next))")
_PRESENT_FILLER = Pattern(
    r"~,| (?:that|and (?:then|again)|then|let|lets|you|we|i|add|click|open|run|take|turn|press|go|try|put|"
    r"select|type|enter|stir|mix|pour|imagine|suppose|consider|look|listen|what|for|to|if|here|this)"
)


def period_at(day: int, unit: str, kind: str | None, step: int, reader: Reader) -> Days:
    """The unit that holds `day`, or the one `step` on; `kind` is "fiscal", "academic" and the like."""
    if unit == "weekend":
        monday = around(day, "week", step)[0]
        return monday + 5, monday + 6
    year, month, _ = civil(day)
    if unit == "season" or (unit == "year" and kind in ("academic", "school")):
        return months(year - (month < 7) + step, 7, 12)
    if kind in ("fiscal", "financial", "tax") and unit in ("year", "quarter"):
        start, length = reader.conventions.fiscal_start, 12 if unit == "year" else 3
        passed = (month - start) % 12
        named = year + (1 < start <= month)
        return fiscal_months(named, start, passed - passed % length + step * length, length)
    first, last = around(day, unit, step)
    return (first, last - 2) if unit == "week" and kind in ("work", "working", "business") else (first, last)


def _unit_of(match: Match) -> tuple[str, str | None]:
    word = match["unit"].replace("-", "")
    if word == "fy":
        return "year", "fiscal"
    return (word if word in ("weekend", "season") else UNITS.get(word, "day")), match["kind"]


def _named_day(match: Match, reader: Reader) -> Term | None:
    start, previous = match.start(), reader.previous(match.start())
    is_title = (
        reader.text[start].isupper()
        and previous.isalpha()
        and reader.text[start - len(previous) - 1].isupper()
    )
    if reader.anchor is None or previous in ("no", "a", "better") or (previous == "the" and not reader.depth):
        return Term(match.end())
    if (
        is_title
        and (previous in _PAPERS or reader.text[start - 2].isupper())
        and not reader.text[start + 1].isupper()
    ):
        return Term(match.end())  # USA Today
    if (
        reader.text[start : match.end("word")].istitle()
        and previous.isalpha()
        and reader.text[start - len(previous) - 1].islower()
    ):
        if reader.text[start - 1] == " " and previous not in _BEFORE_A_DAY:
            return Term(match.end())  # "The Beatles sang Yesterday."
    day = reader.anchor + _DAYS[match["word"]]
    return Term(match.end(), (day, day), anchored=True)


_BEFORE_A_DAY = word_set("of from for since until by due")
_PAPERS = word_set("usa russia india psychology christianity history science physics")


def _stepped(match: Match, reader: Reader) -> Term | None:
    word, (unit, kind), end = match["step"], _unit_of(match), match.end()
    step, previous = _STEPS[word], reader.previous(match.start())
    is_daypart = unit == "day" and match["unit"] != "day"
    if word not in ("this", "that") and (
        previous in _OWNERS and (previous != "s" or unit != "year" or word == "last")
    ):
        return Term(end)
    if word in ("last", "next", "same", "past") and previous == "the" and _ORDERED.match(reader.folded, end):
        return Term(end)
    if (
        reader.folded[end] == "-"
        and reader.following(end + 1) not in ("to", "on")
        and reader.folded[end + 1].isalpha()
    ):
        return None  # "next day-care"
    goes_on = word == "next" and (unit == "day" or (previous == "the" and _is_told(match, reader)))
    if word in _IN_STORY or goes_on:
        return _in_story(match, reader, unit, kind)
    if reader.anchor is None:
        return Term(end)
    if word == "past" or (word in ("last", "next", "coming") and previous == "the" and kind is None):
        is_window = word == "past" or reader.depth or reader.previous(match.start() - 4) in _WINDOW_CUES
        if unit in ("weekend", "season", "quarter") or (word == "coming" and unit in ("year", "week")):
            pass
        elif is_window and not is_daypart:
            return _window(end, reader.anchor, step, unit, 0)
        else:
            return Term(end)
    if unit == "day":
        if word == "this" and not is_daypart:
            return _in_story(match, reader, unit, kind) if previous == "on" and reader.focus else Term(end)
        if word != "this" and (word, match["unit"]) not in (("last", "night"), ("last", "evening")):
            return Term(end)
    if word == "present":
        return None
    if (
        unit == "weekend"
        and word == "this"
        and weekday(reader.anchor) < 4
        and tense(reader, match.start(), end) < 0
    ):
        step = -1
    return Term(end, period_at(reader.anchor, unit, kind, step, reader), _grain(unit), anchored=True)


def _grain(unit: str) -> str:
    return "year" if unit == "season" else unit


def _is_told(match: Match, reader: Reader) -> bool:
    """Whether "the next year" goes on from a story, and not from today."""
    if reader.focus is None or reader.focus.anchored:
        return False
    return reader.anchor is None or not is_news(reader) or tense(reader, *match.span()) < 0


def _in_story(match: Match, reader: Reader, unit: str, kind: str | None) -> Term:
    step, end = _STEPS[match["step"]], match.end()
    told = last_mentioned(reader, match.start()) if step else reader.focus
    if (
        reader.following(end) in ("as", "of", "delivery", "shipping")
        or reader.folded[match.end("step")] == "-"
    ):
        return Term(end)
    if not (told and told.days):
        if reader.anchor is None or step == 0 or unit == "day":
            return Term(end)
        if step > 0 and tense(reader, match.start(), end) < 0:
            return Term(end)
        return Term(end, period_at(reader.anchor, unit, kind, step, reader), _grain(unit), anchored=True)
    first, last = told.days
    if unit == "season" and last - first in (364, 365):
        return Term(
            end,
            (shift(first, step, "year"), shift(last + 1, step, "year") - 1),
            "year",
            anchored=told.anchored,
        )
    day = last if step > 0 and last - first < 300 else first if unit == "day" else (first + last) // 2
    days = period_at(day, unit, kind, step, reader)
    if last - first > max(days[1] - days[0] + 3, 6 * (unit == "weekend")) or (
        unit == "day" and last - first > 1
    ):
        return Term(end)
    return Term(end, days, _grain(unit), anchored=told.anchored, looks_back=step < 0)


def _two_steps(match: Match, reader: Reader) -> Term:
    if reader.anchor is None:
        return Term(match.end())
    unit, kind = _unit_of(match)
    days = period_at(reader.anchor, unit, kind, -2 if match["last"] else 2, reader)
    return Term(match.end(), days, _grain(unit), anchored=True)


def _window(end: int, day: int, count: int, unit: str, slack: int, *, anchored: bool = True) -> Term:
    other = shift(day, count, unit) if abs(count) <= _MOST_DAYS else None
    if other is None or not 0 < abs(other - day) <= _MOST_DAYS:
        return Term(end)
    return Term(end, (min(day, other), max(day, other)), "window", anchored=anchored, slack=slack)


def _counted_window(match: Match, reader: Reader) -> Term | None:
    word, end, count = match["step"], match.end(), match["count"]
    previous = reader.previous(match.start())
    if previous in _OWNERS or reader.following(end) in ("of", "before") or (count or "").startswith("half"):
        return Term(end)
    if count is None and (word in ("last", "these", "previous", "following") or match["span"][-1] != "s"):
        return None
    if count in ("a", "an") or (word in ("following", "prior") and previous != "the"):
        return None  # "past a year", "following ten years at the bank"
    if count and "." in count:
        return Term(end)
    size = number(count) if count else 3
    unit = UNITS.get(match["span"])
    if unit is None:
        size, unit = -(-size // 24), "day"
    direction = -1 if word in ("these", "recent") else _STEPS[word]
    if word == "these" and tense(reader, match.start(), end) > 0:
        direction = 1
    rough = count is None or count.endswith(("few", "several", "couple", "of"))
    slack = shift(0, 1, unit) if rough else 0
    if word in _IN_STORY or (word == "next" and _is_told(match, reader)):
        told = reader.focus
        if told and told.days:
            if told.days[1] - told.days[0] > shift(0, 1, unit) + 3:
                return Term(end)
            return _window(
                end, told.days[direction > 0], direction * size, unit, slack, anchored=told.anchored
            )
    if reader.anchor is None or (
        direction > 0
        and not reader.question
        and tense(reader, match.start(), end) < 0
        and previous == "the"
        and word != "coming"
        and " said " not in clause_before(reader, end)
    ):
        return Term(end)
    return _window(end, reader.anchor, direction * size, unit, slack)


def _to_date(match: Match, reader: Reader) -> Term:
    if reader.anchor is None:
        return Term(match.end())
    unit = {"y": "year", "q": "quarter", "m": "month", "w": "week"}[
        (match["a"] or match["b"] or match["c"] or match["d"])[0]
    ]
    first = period_at(
        reader.anchor, unit, "fiscal" if "fiscal" in match[0] or match[0] == "fytd" else None, 0, reader
    )[0]
    return Term(match.end(), (first, reader.anchor), "window", anchored=True)


def _the_weekend(match: Match, reader: Reader) -> Term | None:
    start = match.start()
    cued = reader.previous(start) == "the" and reader.previous(start - 4) in (
        "over",
        "at",
        "during",
        "on",
        "for",
        "by",
        "since",
        "until",
        "before",
        "after",
    )
    direction = tense(reader, start, match.end())
    is_habit = not direction and reader.previous(start - 4) in ("at", "on", "during")
    if reader.previous(start) != "the" or is_habit or (not cued and reader.following(match.end()).isalpha()):
        return None
    if reader.anchor is None or reader.following(match.end()) == "of":
        return None
    step = -1 if direction < 0 and weekday(reader.anchor) < 5 else 0
    return Term(
        match.end(), period_at(reader.anchor, "weekend", None, step, reader), "weekend", anchored=True
    )


def current(reader: Reader, start: int, end: int, unit: str) -> Term:
    """ "The year" or "the month": the one that the story has reached, or else the anchor's."""
    told = story(reader, start, end)
    if told and told.days:
        days = around(told.days[0], unit)
        fits = told.days[1] - told.days[0] <= days[1] - days[0]
        return Term(end, days if fits else None, unit, anchored=told.anchored)
    return Term(end, None if reader.anchor is None else around(reader.anchor, unit), unit, anchored=True)


def _the_unit(match: Match, reader: Reader) -> Term | None:
    start, unit = match.start(), match["unit"]
    if reader.previous(start) != "the" or reader.following(match.end()) not in _CLOSES:
        return None
    cue = reader.previous(start - 4)
    if cue not in _THE_UNIT_CUES[unit] or "many" in clause_before(reader, start):
        return None
    return current(reader, start, match.end(), unit)


_CLOSES = word_set(". , ; ? ! ) and but was were rose fell he she they we") | {"\n"}
_THE_UNIT_CUES = {"day": {"for"}, "week": {"for", "in"}} | {
    unit: {"for", "in", "during"} for unit in ("month", "quarter", "year")
}


def _other_day(match: Match, reader: Reader) -> Term | None:
    if reader.previous(match.start()) != "the" or reader.following(match.end()) == "of":
        return None
    days = None if reader.anchor is None else (reader.anchor - 7, reader.anchor - 1)
    return Term(match.end(), days, "window", anchored=True, slack=2)


def _present(match: Match, reader: Reader) -> Term | None:
    start, end = match.span()
    if match[0] == "now":
        previous = reader.previous(start)
        opens = not previous.isalpha() or previous in ("ok", "okay", "so", "and", "every")
        filler = _PRESENT_FILLER.match(reader.folded, end)
        if filler and (opens or filler[0].endswith(("then", "again"))):
            return None
    elif match[0].endswith("moment") and reader.following(end) in ("of", "when", "that", "the", "he", "she"):
        return None
    if reader.anchor is None:
        return Term(end)
    return Term(end, (reader.anchor, reader.anchor), anchored=True, form="present")


RULES = (
    Rule(
        "today, yesterday, tomorrow",
        ("yesterday evening", "2021-11-08"),
        _DAYS,
        r"(?P<word>[a-z]+)(?: <:daypart>)?",
        _named_day,
    ),
    Rule(
        "period to date",
        ("year to date", "2021-01-01/2021-11-09"),
        word_set("year quarter month week fiscal ytd qtd mtd fytd so this"),
        r"(?:(?:this )?(?:fiscal )?(?P<a>year|quarter|month|week)(?:-| )to(?:-| )date|f?(?P<b>[yqm])td"
        r"|so far this (?:fiscal )?(?P<c>year|quarter|month|week)|this (?P<d>year|quarter|month|week),? (?:so|thus) far)",
        _to_date,
    ),
    Rule(
        "the past or next n units",
        ("the past six weeks", "2021-09-28/2021-11-09"),
        word_set("past last previous preceding prior next coming upcoming following these recent"),
        r"(?P<step>[a-z]+) (?:<count>(?:-|~))?(?P<span><:unit>|hours|hrs|h)",
        _counted_window,
    ),
    Rule(
        "last, this or next unit",
        ("last month", "2021-10"),
        _STEPS,
        rf"(?:th(?:is|at) (?=past|last|coming|same))?(?P<step>[a-z]+)(?: |-){_KINDS}{_PERIOD}",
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
        "the weekend",
        ("It rained over the weekend.", "2021-11-06/2021-11-07"),
        {"weekend"},
        "weekend",
        _the_weekend,
    ),
    Rule(
        "the unit",
        ("Sales rose during the year.", "2021"),
        _THE_UNIT_CUES,
        r"(?P<unit>[a-z]+)",
        _the_unit,
    ),
    Rule(
        "the other day",
        ("the other day", "2021-11-02/2021-11-08"),
        {"other"},
        r"other (?:day|night)",
        _other_day,
    ),
    Rule(
        "the present",
        ("at the moment", "2021-11-09"),
        word_set("now currently presently nowadays at these right"),
        r"(?:right )?now|currently|presently|nowadays|these days|at (?:the moment|present|the present (?:time|moment))",
        _present,
    ),
)
