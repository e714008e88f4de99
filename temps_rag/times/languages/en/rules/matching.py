"""A period's match in another year or month: "this time last year", "the same month a year earlier"."""

from temps_rag.times.days import DAYS_IN, Days, civil, shift
from temps_rag.times.languages.en.grammar import Match, Reader, Rule
from temps_rag.times.languages.en.words import number, word_set
from temps_rag.times.lengths import period_at
from temps_rag.times.reading import Term
from temps_rag.times.story import last_mentioned

_SAME = word_set("this that same corresponding comparable equivalent")
_WHAT = r"(?P<what>day|date|weekend|week|month|quarter|half|season|time|point|stage|period)"
_CYCLE = r"(?:fiscal )?(?P<cycle>year|quarter|month|week)"
_LONGEST = {"day": 1, "weekend": 4, "week": 8, "month": 32, "quarter": 98}
_ABOUT = {"year": 14, "quarter": 3}
"""Days either side that "this time last year" takes in."""


def _base(what: str, word: str, start: int, reader: Reader) -> Term | None:
    """The period to be matched: the one just mentioned, or else the anchor's."""
    told = None if word == "this" else last_mentioned(reader, start)
    if told and told.days:
        size = told.days[1] - told.days[0] + 1
        if what not in _LONGEST or _LONGEST[what] * 0.8 < size <= _LONGEST[what]:
            return told
        if size < _LONGEST[what]:
            return Term(0, period_at(told.days[0], what, None, 0, reader), what, anchored=told.anchored)
        if not told.anchored:
            return None
    if reader.anchor is None or word == "that" or what in ("half", "season"):
        return None
    if what == "period" and not (reader.question or word == "this"):
        return None
    unit = what if what in _LONGEST else "day"
    # Company news compares the quarter that has just ended.
    step = -(unit == "quarter" and word != "this" and not reader.question)
    return Term(0, period_at(reader.anchor, unit, None, step, reader), unit, anchored=True)


def _moved(base: Term, count: int, cycle: str, end: int) -> Term:
    assert base.days
    first, last = base.days
    if cycle in DAYS_IN or first == last:
        days: Days = shift(first, count, cycle), shift(last, count, cycle)
    elif base.grain in ("week", "weekend"):  # It keeps its weekdays.
        weeks = round((shift(first, count, cycle) - first) / 7)
        days = first + 7 * weeks, last + 7 * weeks
    else:
        days = shift(first, count, cycle), max(shift(last + 1, count, cycle) - 1, shift(first, count, cycle))
    return Term(end, days, base.grain, anchored=base.anchored, fiscal=base.fiscal, is_aside=True)


def _same(match: Match, reader: Reader) -> Term | None:
    what, cycle = {"date": "day"}.get(match["what"], match["what"]), match["cycle"] or "year"
    base = _base(what, match["same"], match.start(), reader)
    if not (base and base.days) or what == cycle:
        return None
    first, last = base.days
    if match["year"]:
        count = int(match["year"]) - civil(last)[0]
    elif match["count"]:
        count = number(match["count"]) * (1 if match["way"] == "later" else -1)
    else:
        count = 1 if match["step"] in ("next", "following") else -1
        if match["step"] == "last" and cycle == "year" and reader.anchor is not None:
            count = civil(reader.anchor)[0] - 1 - civil(last)[0] or -1
            count = min(count, -1) if not reader.question else count
    if abs(count) > 1000 or last - first > shift(0, 1, cycle) + 7:
        return None
    term = _moved(base, count, cycle, match.end())
    if term.days and first == last and what != "day" and (about := _ABOUT.get(cycle)):
        term.days, term.grain = (term.days[0] - about, term.days[1] + about), "window"
    return term


def _year_before(match: Match, reader: Reader) -> Term | None:
    base = _base(match["what"], "same", match.start(), reader)
    return base and _moved(base, -1, "year", match.end())


def _year_on_year(match: Match, reader: Reader) -> Term:
    """A question that asks how August did year on year needs the August before, too."""
    told = reader.focus
    if not (reader.question and told and told.days) or told.days[1] - told.days[0] > 371:
        return Term(match.end())
    return _moved(told, -1, "year", match.end())


RULES = (
    Rule(
        "the same period in another",
        ("the same month last year", "2020-11"),
        _SAME,
        rf"(?:this (?=same))?(?P<same>[a-z]+) (?:fiscal )?{_WHAT}(?:,| (?:of|in|from))? "
        rf"(?:(?<=(?:in|of)\x20)<year>|(?:(?:the )?(?P<step>last|next|previous|prior|preceding|following) "
        rf"|<count> (?=(?:fiscal )?[a-z]+ (?P<way>ago|earlier|before|back|prior|later))"
        rf"|the (?=[a-z]+ before)){_CYCLE}s?(?: (?:ago|earlier|before(?! \w)|back|prior|later))?)",
        _same,
    ),
    Rule(
        "the year-ago period",
        ("Sales in May 2021 beat the prior-year period.", "2021-05 2020-05"),
        word_set("year prior"),
        rf"(?:year(?:-| )(?:earlier|ago)|prior(?:-| )year) {_WHAT}",
        _year_before,
    ),
    Rule(
        "year on year",
        ("How did May 2021 do year on year?", "2021-05 2020-05"),
        word_set("year yoy"),
        r"year(?:-| )(?:on|over)(?:-| )year|yoy",
        _year_on_year,
    ),
)
