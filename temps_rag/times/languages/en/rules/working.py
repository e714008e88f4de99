"""Working days, Monday to Friday: "the previous working day", "three business days ago"."""

from temps_rag.times.context import settle
from temps_rag.times.days import Days, working_day
from temps_rag.times.languages.en.grammar import Match, Pattern, Reader, Rule
from temps_rag.times.languages.en.rules.parts import whole_at
from temps_rag.times.languages.en.rules.relative import is_owned
from temps_rag.times.languages.en.sentences import tense
from temps_rag.times.languages.en.words import COUNT, ORDINAL, is_rough, number, word_set
from temps_rag.times.parts import part_of
from temps_rag.times.reading import Term

_DAY = r"(?:(?:working|business|trading|banking)(?:-| )|work-?~|week)day"
_BACK = word_set("last past previous preceding prior")
_AHEAD = word_set("next following coming")
_FROM_A_TIME = word_set("previous preceding prior following next")
_GAP = Pattern(r" (?=\S)")
_LONGEST = 10_000


def _base(reader: Reader, *, told: bool) -> Term | None:
    """The day to count from: the one just mentioned if the words go on from it, or else the anchor."""
    focus = reader.focus
    if told and focus and focus.days and focus.days[0] == focus.days[1]:
        return focus
    return None if reader.anchor is None else Term(0, (reader.anchor, reader.anchor), anchored=True)


def _counted(base: Term | None, count: int, end: int, slack: int = 0) -> Term:
    if not (base and base.days and 0 < abs(count) < _LONGEST):
        return Term(end)
    day = working_day(base.days[count > 0], count)
    return Term(end, (day, day), anchored=base.anchored, slack=slack)


def _stated(reader: Reader, position: int) -> Term | None:
    gap = _GAP.match(reader.folded, position)
    base = gap and reader.inner(gap.end())
    return settle(base, reader) if base and (base.days or base.place) else None


def _of_period(match: Match, reader: Reader) -> Term | None:
    whole = whole_at(reader, match.end())
    if not whole or whole.grain == "day" or is_owned(reader, match.start()):
        return None
    if reader.folded.startswith("the ", match.end()) and tense(reader, *match.span()) >= 0 and whole.anchored:
        return Term(whole.end)  # "Pay is due on the last working day of the month."
    nth = -1 if match["n"] in ("last", "final") else number(match["n"])

    def cut(days: Days) -> Days | None:
        day = working_day(days[1] + 1 if nth < 0 else days[0] - 1, nth)
        return (day, day) if days[0] <= day <= days[1] else None

    return part_of(whole, cut, "day")


def _adjacent(match: Match, reader: Reader) -> Term:
    word, (start, end) = match["step"], match.span()
    count = -1 if word in _BACK else 1
    if match["link"]:
        base = _stated(reader, end)
        return _counted(base, -1 if match["link"] == "before" else 1, base.end if base else end)
    following = reader.following(end)
    # "Orders ship the next business day" is a promise about any day.
    is_habit = count > 0 and not reader.question and not tense(reader, start, end)
    if is_habit or is_owned(reader, start) or following in ("of", "delivery", "shipping", "service"):
        return Term(end)
    return _counted(_base(reader, told=word in _FROM_A_TIME), count, end)


def _window(match: Match, reader: Reader) -> Term:
    size, today, end = number(match["count"]), reader.anchor, match.end()
    is_other = is_owned(reader, match.start()) or reader.following(end) in ("of", "before", "after")
    if today is None or is_other or not 0 < size < _LONGEST:
        return Term(end)
    if match["step"] in _BACK:
        days = working_day(today + 1, -size), working_day(today + 1, -1)
    else:
        days = working_day(today, 1), working_day(today, size)
    return Term(end, days, "window", anchored=True, slack=int(is_rough(match["count"])))


def _offset(match: Match, reader: Reader) -> Term | None:
    way, (start, end), slack = match["way"], match.span(), int(is_rough(match["count"]))
    count = number(match["count"]) * (-1 if way in ("ago", "back", "earlier", "before") else 1)
    if way in ("before", "after", "from"):
        base = _stated(reader, end)
        return _counted(base, count, base.end, slack) if base and base.grain == "day" else None
    if way:
        return _counted(_base(reader, told=way in ("earlier", "later")), count, end, slack)
    if not reader.folded.endswith("in ", 0, start) or reader.previous(start) != "in":
        return None
    if tense(reader, start - 3, end) <= 0:
        return None  # "It was built in ten working days."
    term = _counted(_base(reader, told=False), count, end, slack)
    term.start = start - 3
    return term


RULES = (
    Rule(
        "nth working day of a period",
        ("the last business day of October 2021", "2021-10-29"),
        ORDINAL | {"last", "final"},
        rf"(?P<n><:nth>|last|final) {_DAY} (?:of|in) ",
        _of_period,
    ),
    Rule(
        "the last or next working day",
        ("the previous working day", "2021-11-08"),
        _BACK | _AHEAD | {"first"},
        rf"(?!first {_DAY}(?! after))(?P<step>[a-z]+) {_DAY}(?: (?P<link>before|after))?",
        _adjacent,
    ),
    Rule(
        "the last or next n working days",
        ("the last five working days", "2021-11-03/2021-11-09"),
        _BACK | _AHEAD,
        rf"(?P<step>[a-z]+) <count> {_DAY}s",
        _window,
    ),
    Rule(
        "n working days from a time",
        ("three business days ago", "2021-11-04"),
        COUNT,
        rf"<count> {_DAY}s?(?: (?P<way>ago|back|earlier|later|before|after|from))?",
        _offset,
    ),
)
