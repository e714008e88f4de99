"""The periods of accounts: "nine months ended June 30, 2023 and 2022", and a table's column heads."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from temps_rag.times.days import Days, fiscal_months, months, one_day, shift
from temps_rag.times.languages.en.grammar import Match, Pattern, Reader, Rule
from temps_rag.times.languages.en.words import CARDINALS, MONTHS, SMALL_NUMBER, number, word_set
from temps_rag.times.languages.en.year_cues import is_quantity
from temps_rag.times.parts import part_of
from temps_rag.times.reading import Term

_T = TypeVar("_T")

_HEAD = (
    r"(?:(?P<n><:spelt>|(?<!\d[.,])\d\d?)(?:-| )(?:fiscal )?(?P<counted>day|week|month|quarter|year)"
    r"(?:s|(?<=-day)|(?<=-week)|(?<=-month)|(?<=-year)|(?= period)|(?<=one\x20month))(?: periods?)?"
    r"|(?:(?:fiscal|financial) )?(?P<named>year|half(?:-| )year|quarter|month|(?:quarterly|annual) period)s?)"
    r" (?P<link>ended|ending|to)(?P<on> (?:on|in))?"
)
_NEXT_HEAD = Pattern(_HEAD)
_MONTHS_NAMED = {"y": 12, "a": 12, "h": 6, "q": 3, "m": 1}
_MONTH_FIRST = r"<month><:dot>~(?P<d>\d\d?)(?:st|nd|rd|th)?"
_DAY_FIRST = r"(?P<d>\d\d?)(?:st|nd|rd|th)? <month>"
_CLOSING_DAYS = (Pattern(_MONTH_FIRST), Pattern(_DAY_FIRST), Pattern(r"<month>(?P<d>)(?=,? \d{4})"))
_YEAR = Pattern(r"(?:19|20)\d\d(?![.,:/-]\d|~%)")
_TWO_YEARS = r"(?=[,\s|]{1,30}(?:19|20)\d\d[\x20|]{1,20}(?:19|20)\d\d\b)"
_STOP = re.compile(r"\(\d\)|[a-z]+|\d|[.;!?]\s")
_BESIDE = re.compile(r",?\s*|\.,? ")
_LISTED = re.compile(r"(?:[\s,|]|\(\d\))*(?:(?:and|or|vs\.?|versus)\s+)?")
_WIDEST_GAP, _MOST_PIECES, _MOST_YEARS_APART = 120, 60, 10
_COVERS = word_set("for in during over")


class _Length(NamedTuple):
    size: int
    unit: str
    fiscal: bool = False

    def up_to(self, last: int) -> Days:
        return shift(last + 1, -self.size, self.unit), last


@dataclass
class _Heads:
    """What stands over a table's columns. Each row may have fewer cells than the one under it."""

    lengths: list[_Length]
    closing_days: list[tuple[int, int | None]] = field(default_factory=list)
    years: list[tuple[int, int, int]] = field(default_factory=list)
    """Each column's start, end and year."""


def _length(head: Match) -> _Length:
    fiscal = "fiscal" in head[0] or "financial" in head[0]
    if head["n"]:
        return _Length(number(head["n"]), head["counted"], fiscal)
    return _Length(_MONTHS_NAMED[head["named"][0]], "month", fiscal)


def _read_heads(reader: Reader, position: int, heads: _Heads) -> _Heads:
    """Gather lengths, closing days and years, for as long as only a table's trimmings lie between them."""
    folded, end, day_start = reader.folded, position, None
    for _ in range(_MOST_PIECES):
        stop = _STOP.search(folded, position, end + _WIDEST_GAP)
        if not stop or stop[0][0] in ".;!?":
            break
        start, position = stop.span()
        is_next = _may_lie_between(reader, end, start, heads)
        if year := _YEAR.match(folded, start):
            if not (is_next and _is_column(year, reader, heads)):
                break
            is_dated = day_start is not None and _BESIDE.fullmatch(folded, end, start)
            heads.years.append((day_start if day_start and is_dated else start, year.end(), int(year[0])))
            position = end = year.end()
            day_start = None
        elif is_next and (day := _closing_day(folded, start)):
            heads.closing_days.append((MONTHS[day["month"]], int(day["d"]) if day["d"] else None))
            position = end = day.end()
            day_start = start
        elif head := _NEXT_HEAD.match(folded, start):
            if heads.years or not is_next:
                break
            heads.lengths.append(_length(head))
            position = end = head.end()
        elif stop[0].isdigit():
            break
    if heads.years and day_start is not None:
        heads.closing_days.pop()
    return heads


def _closing_day(folded: str, start: int) -> Match | None:
    return next((found for pattern in _CLOSING_DAYS if (found := pattern.match(folded, start))), None)


def _may_lie_between(reader: Reader, start: int, end: int, heads: _Heads) -> bool:
    """Whether the gap is a list's commas, other cells of the head, or labels such as "(In millions)"."""
    if _LISTED.fullmatch(reader.folded, start, end):
        return True
    gap = reader.text[start:end]
    if "|" in gap or "\t" in gap:
        return not (heads.years and "\n" in gap)
    words = re.sub(r"\([^)]*\)", "", gap).split()
    return not heads.years and "\n" in gap and not any(word[0].islower() for word in words)


def _is_column(year: Match, reader: Reader, heads: _Heads) -> bool:
    if not heads.years:
        return True
    is_near = abs(int(year[0]) - heads.years[-1][2]) <= _MOST_YEARS_APART
    return is_near and not is_quantity(reader, year.end(), plurals=year[0].endswith("00"))


def _spread(cells: list[_T], years: list[int]) -> list[_T]:
    """The cell over each column. Cells share out years that repeat; otherwise the last takes the rest."""
    width = len(years) // len(cells)
    if len(years) % len(cells) or len(set(years)) == len(years):
        width = 1
    return [cells[min(column // width, len(cells) - 1)] for column in range(len(years))]


def _columns(heads: _Heads, reader: Reader) -> Term | None:
    """The first column's term. The others are left with the reader, for when it gets there."""
    years = [year for _, _, year in heads.years]
    if not years:
        return None
    lengths = _spread(heads.lengths, years)
    closes: list[Days | None]
    if heads.closing_days:
        closes = [
            months(year, month) if day is None else one_day(year, month, day) or one_day(year, month, day - 1)
            for year, (month, day) in zip(years, _spread(heads.closing_days, years), strict=True)
        ]
    elif all(length[:2] == (12, "month") for length in lengths):  # "fiscal years ended 2019 and 2018"
        start = reader.conventions.fiscal_start if lengths[0].fiscal else 1
        closes = [fiscal_months(year, start) for year in years]
    else:
        return None
    first, *others = (
        Term(end, close and length.up_to(close[1]), _grain(length), start=start, fiscal=length.fiscal)
        for (start, end, _), length, close in zip(heads.years, lengths, closes, strict=True)
    )
    reader.foreseen.update((term.start, term) for term in others)
    return first


def _grain(length: _Length) -> str:
    return "day" if length[:2] == (1, "day") else "window"


def _period_ending(match: Match, reader: Reader) -> Term | None:
    start, length = match.start(), _length(match)
    if not length.size:
        return None
    if match["n"] and match["n"].isdigit() and _is_row_above(match, reader):
        return None
    is_covered = reader.before_the(start) in _COVERS
    if match["link"] == "to" and not is_covered:
        return None  # "extended by three months to 30 June"
    if match["on"] and match["link"] == "ended" and not (match["n"] or length.fiscal or is_covered):
        return None  # "The school year ended in June."
    if first := _columns(_read_heads(reader, match.end(), _Heads([length])), reader):
        return first
    gap = _BESIDE.match(reader.folded, match.end())
    end = gap and reader.inner(gap.end())
    if not end or end.grain not in ("day", "month"):
        return None
    term = part_of(end, lambda days: length.up_to(days[1]), "window")
    term.fiscal = length.fiscal
    return term


def _is_row_above(match: Match, reader: Reader) -> bool:
    """Whether the count is a table's last figure, with "Years Ended" heading the next line."""
    unit = match.start("counted")
    return "\n" in reader.folded[match.end("n") : unit] and reader.text[unit].isupper()


def _shorter_period(match: Match, reader: Reader) -> Term | None:
    longer = reader.inner(match.end())
    if not (longer and longer.days and longer.grain == "window" and number(match["n"])):
        return None
    days = _Length(number(match["n"]), match["counted"]).up_to(longer.days[1])
    reader.foreseen[longer.start] = longer
    return Term(match.start("and"), days, "window", anchored=longer.anchored)


def _day_over_years(match: Match, reader: Reader) -> Term | None:
    return _columns(_read_heads(reader, match.start(), _Heads([_Length(1, "day")])), reader)


_COUNTS = SMALL_NUMBER | CARDINALS.keys()

RULES = (
    Rule(
        "period ending",
        ("the six months ended June 30, 2020", "2020-01/2020-06"),
        _COUNTS | word_set("year years half quarter quarters quarterly annual month fiscal financial"),
        _HEAD,
        _period_ending,
    ),
    Rule(
        "first of two periods with one end",
        ("three and nine months ended March 31, 2022", "2022-01/2022-03 2021-07/2022-03"),
        _COUNTS,
        r"(?P<n><:spelt>|\d\d?)-?(?P<and> (?:and|or) )(?=(?:<:spelt>|\d\d?)(?:-| )"
        r"(?P<counted>week|month)s?(?: periods?)? end(?:ed|ing)\b)",
        _shorter_period,
    ),
    Rule(
        "month and day over a row of years",
        ("December 31,\n2020 2019", "2020-12-31 2019-12-31"),
        MONTHS,
        _MONTH_FIRST + _TWO_YEARS,
        _day_over_years,
    ),
    Rule(
        "day and month over a row of years",
        ("31 March | \n | 2020 | 2019", "2020-03-31 2019-03-31"),
        SMALL_NUMBER,
        _DAY_FIRST + _TWO_YEARS,
        _day_over_years,
    ),
)
