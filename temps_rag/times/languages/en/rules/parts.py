"""A part of another period: "early 2021", "the end of May", "the first Monday of June"."""

from temps_rag.times.days import around, nth_weekday, weekday, years
from temps_rag.times.languages.en.grammar import Match, Pattern, Reader, Rule
from temps_rag.times.languages.en.rules.relative import current
from temps_rag.times.languages.en.words import ORDINAL, UNITS, WEEKDAYS, number, word_set
from temps_rag.times.parts import edge, inside, nth_run, part_of, share, week_of_year, weekend_near
from temps_rag.times.reading import Term

_THE_UNIT = Pattern(r"the (?P<unit>week|month|quarter|year|decade|century)(?! (?:of|\d|before|after))")
_BARE_UNIT = Pattern(r"(?P<unit>week|month|quarter|year)(?! \d)")
_DEADLINES = word_set("by at before until")
_THIRDS = {"early": 0, "mid": 1, "middle": 1, "late": 2}
_OPENINGS = word_set("beginning start outset dawn")
_LAST = word_set("last final closing")


def whole_at(reader: Reader, position: int) -> Term | None:
    """The period that a part is taken from, which may be just "the year"."""
    if not (found := _THE_UNIT.match(reader.folded, position)):
        return reader.inner(position)
    return current(reader, position, found.end(), found["unit"])


def _is_period(whole: Term | None, reader: Reader) -> bool:
    if whole is None or whole.form != "period":
        return False
    is_verb = whole.weak and reader.text[whole.start : whole.end] in ("may", "march", "fall")
    return not (is_verb and reader.following(whole.end) in ("be", "have", "not", "on", "to", "into"))


def _third(match: Match, reader: Reader) -> Term | None:
    whole = whole_at(reader, match.end())
    if not (whole and _is_period(whole, reader)) or (
        reader.previous(match.start()) in ("as", "too", "his", "her") and whole.grain == "day"
    ):
        return None
    if reader.folded.startswith("as ", match.end()):
        return None
    low = _THIRDS[match["a"]]
    high = max(_THIRDS[match["b"] or match["a"]], low) + 1
    part = part_of(whole, lambda days: share(days, low / 3, high / 3))
    part.weak = (
        whole.weak
        and whole.grain == "season"
        and reader.previous(match.start()) != "the"
        and not reader.focus
    )
    return part


def _edge(match: Match, reader: Reader) -> Term | None:
    whole = whole_at(reader, match.end())
    if bare := reader.previous(match.start()) in _DEADLINES and _BARE_UNIT.match(reader.folded, match.end()):
        whole = whole or current(reader, match.end(), bare.end(), bare["unit"])
    if not (whole and _is_period(whole, reader)):
        return None
    if (
        whole.grain == "year"
        and reader.previous(whole.start) == "the"
        and reader.shape[whole.start : whole.end] == "0000"
    ):
        return None  # "the end of the 1994 season"
    return edge(whole, end=match["edge"] not in _OPENINGS)


def _year_end(match: Match, reader: Reader) -> Term | None:
    whole = current(reader, *match.span(), match["unit"])
    if match["year"]:
        whole = Term(match.end(), years(int(match["year"])), "year")
    elif reader.previous(match.start()) not in _DEADLINES:
        return None
    return part_of(whole, lambda days: share(days, 5 / 6, 1))


def _turn(match: Match, reader: Reader) -> Term | None:
    year = (number(match["nth"]) - 1) * 100 if match["nth"] else 2000
    return Term(match.end(), years(year - 5, 10), "decade")


def _within(match: Match, reader: Reader) -> Term | None:
    """ "Later that year" is read as that year."""
    whole = whole_at(reader, match.end())
    if whole is None or whole.form != "period":
        return None
    whole.weak = False
    return whole


def _rest(match: Match, reader: Reader) -> Term | None:
    whole = whole_at(reader, match.end())
    if not (whole and whole.days and whole.anchored and reader.anchor is not None):
        return whole
    today = reader.anchor
    return part_of(whole, lambda days: (today, days[1]) if days[0] <= today <= days[1] else days)


def _fraction(match: Match, reader: Reader) -> Term | None:
    whole = whole_at(reader, match.end())
    if not (whole and _is_period(whole, reader)) or whole.grain == "day":
        return None
    parts = {"half": 2, "part": 2, "third": 3, "quarter": 4}[match["part"]]
    nth = (
        1
        if match["n"] in ("early", "earlier")
        else parts
        if match["n"] in _LAST | {"latter", "later"}
        else number(match["n"])
    )
    return part_of(whole, lambda days: share(days, (nth - 1) / parts, nth / parts)) if nth <= parts else None


def _nth_unit(match: Match, reader: Reader) -> Term | None:
    whole = whole_at(reader, match.end())
    if not (whole and _is_period(whole, reader)) or whole.grain == "day":
        return None
    if match["link"] == "in" and match["n"] == "last" and reader.previous(match.start()) != "the":
        return None
    if reader.previous(match.start()) in ("his", "her", "their", "its", "my", "our", "every", "each"):
        return None
    nth = -1 if match["n"] in _LAST else number(match["n"])
    word, count = match["what"], match["count"]
    if word in WEEKDAYS or word == "weekend":
        if reader.folded.startswith("the ", match.end()) and not whole.place and whole.grain == "month":
            return Term(whole.end)  # "the first Monday of the month" is every month.
        wanted, extra = WEEKDAYS.get(word, 5), word == "weekend"
        cut = lambda days: ((day := nth_weekday(days, nth, wanted)), day + extra)  # noqa: E731
        return part_of(whole, lambda days: inside(cut(days), days), "weekend" if extra else "day")
    unit = UNITS[word]
    if count or word.endswith("s"):
        size = number(count) if count else 3
        if abs(nth) != 1 or size > 400:
            return None
        return part_of(whole, lambda days: inside(nth_run(days, nth, size, unit), days), "window")
    if unit == "week" and whole.grain == "year":
        return part_of(whole, lambda days: inside(week_of_year(days, nth), (days[0] - 3, days[1])), unit)
    return part_of(whole, lambda days: inside(nth_run(days, nth, 1, unit), days), unit)


def _week_of(match: Match, reader: Reader) -> Term | None:
    day = reader.inner(match.end())
    if not day or day.grain != "day" or reader.following(day.end) == "-":
        return None
    if match["what"] == "weekend":
        return part_of(day, weekend_near, "weekend")
    if match["link"] in ("ending", "ended"):
        return part_of(day, lambda days: (days[0] - 6, days[0]), "week")
    if match["link"] == "of":
        return part_of(day, lambda days: around(days[0] + (weekday(days[0]) == 6), "week"), "week")
    return part_of(day, lambda days: (days[0], days[0] + 6), "week")


_NTH = r"(?P<n><:nth>|last|final|closing)"

RULES = (
    Rule(
        "first or second half",
        ("the second half of the 19th century", "1850/1899"),
        word_set("0 first second third last final latter later early earlier"),
        r"(?P<n><:nth>|last|final|latter|later|early|earlier) (?P<part>half|part|third|quarter) of ",
        _fraction,
    ),
    Rule(
        "early, mid or late",
        ("in the late 1970s", "1977/1979"),
        _THIRDS,
        r"(?P<a>early|mid|late|middle(?= of))(?:(?:-?<:to>|-to-|/)(?P<b>mid|late))?"
        r"(?: (?:in|on|of) |~-~| |(?=\d))",
        _third,
    ),
    Rule(
        "start or end",
        ("at the end of 2019", "2019-11/2019-12"),
        _OPENINGS | {"end", "close"},
        r"(?P<edge>[a-z]+)(?: of |(?<=end)-(?=\d))",
        _edge,
    ),
    Rule(
        "year end",
        ("by year-end", "2021-11/2021-12"),
        {"year", "month"},
        r"<unit>(?:'s)?(?:-| )end(?: <year>)?",
        _year_end,
    ),
    Rule(
        "turn of a century",
        ("the turn of the 20th century", "1895/1904"),
        {"turn"},
        r"turn of the (?:<nth> century|millennium)",
        _turn,
    ),
    Rule(
        "earlier or later in a period",
        ("earlier this year", "2021"),
        {"earlier", "later"},
        r"(?P<way>[a-z]+) (?:on )?(?:in |(?=th|today|tonight))",
        _within,
    ),
    Rule(
        "the rest of a period",
        ("the rest of the year", "2021-11-09/2021-12-31"),
        {"rest", "remainder"},
        r"[a-z]+ of ",
        _rest,
    ),
    Rule(
        "nth unit of a period",
        ("the first Monday of June 2020", "2020-06-01"),
        ORDINAL | _LAST,
        rf"{_NTH} (?:<count> )?(?P<what><:unit>|<:weekday>|weekend) (?P<link>of|in) ",
        _nth_unit,
    ),
    Rule(
        "the week of a day",
        ("the week of 3 March 2021", "2021-03-01/2021-03-07"),
        {"week", "weekend"},
        r"(?P<what>week|weekend) (?P<link>of|ending|ended|beginning|commencing|starting) (?:on )?",
        _week_of,
    ),
)
