"""The periods of accounts: "nine months ended June 30, 2023 and 2022", and a table's column heads."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from temps_rag.times.days import DAYS_IN, MONTHS_IN, Days, fiscal_months, months, one_day, shift
from temps_rag.times.grammar import Found, Rule
from temps_rag.times.lengths import AS_LONG_AS, FISCAL
from temps_rag.times.parser import Parser
from temps_rag.times.parts import part_of
from temps_rag.times.terms import Term

_T = TypeVar("_T")

_HEAD = "n:number? dash? fiscal_word? unit|units period? ending"
_CLOSING_DAYS = ("month dot? day nth_mark?", "day nth_mark? month")
_BESIDE = re.compile(r",?\s*|\.,? ")
_LISTED = re.compile(r"(?:[\s,|]|\(\d\))*")
_TWO_YEARS = re.compile(r"[,\s|]{1,30}(?:19|20)\d\d[ |]{1,20}(?:19|20)\d\d\b")
_WIDEST_GAP, _MOST_TOKENS, _MOST_LENGTHS, _MOST_YEARS_APART = 120, 150, 6, 10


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


def _length(head: Found) -> _Length | None:
    size, kind = head.value("n", "number"), head.value("unit", "units")
    unit, fiscal = AS_LONG_AS.get(kind, kind), kind in FISCAL or bool(head.roles("fiscal_word"))
    if size is None:
        size = None if unit == "day" or head.roles("dash") else 1
    if not size or size > 99 or not (unit in DAYS_IN or unit in MONTHS_IN or unit == "half"):
        return None
    if unit in DAYS_IN:
        return _Length(size, unit, fiscal)
    return _Length(size * MONTHS_IN.get(unit, 6), "month", fiscal)


def _read_heads(parser: Parser, index: int, end: int, heads: _Heads) -> _Heads:
    """Gather lengths, closing days and years, for as long as only a table's trimmings lie between them."""
    folded, day_start = parser.folded, None
    for _ in range(_MOST_TOKENS):
        if index >= len(parser.tokens) - 1 and parser.tokens[-1][1] < len(folded):
            parser.extend_run()
        start, after, _, roles = parser.tokens[index]
        is_last = after >= len(folded) or (folded[start] in ".;!?" and folded[after].isspace())
        if is_last or start > end + _WIDEST_GAP:
            break
        if 1900 <= roles.get("year", 0) < 2100:
            if not (_may_lie_between(parser, end, index, heads) and _is_column(index, parser, heads)):
                break
            is_dated = day_start is not None and _BESIDE.fullmatch(folded, end, start)
            heads.years.append((day_start if day_start and is_dated else start, after, roles["year"]))
            index, end, day_start = index + 1, after, None
        elif (day := _closing_day(parser, index)) and _may_lie_between(parser, end, index, heads):
            heads.closing_days.append((day.value("month"), day.value("day")))
            index, end, day_start = day.next, day.end, start
        elif (head := parser.match(_HEAD, index)) and (length := _length(head)):
            if (
                heads.years
                or len(heads.lengths) >= _MOST_LENGTHS
                or not _may_lie_between(parser, end, index, heads)
            ):
                break
            heads.lengths.append(length)
            index, end = head.next, head.end
        elif folded[start].isdigit() and folded[start - 1] + folded[after] != "()":
            break
        else:
            index += 1
    if heads.years and day_start is not None:
        heads.closing_days.pop()
    return heads


def _closing_day(parser: Parser, index: int) -> Found | None:
    found = parser.match(_CLOSING_DAYS[0], index) or parser.match(_CLOSING_DAYS[1], index)
    return found or (parser.match("month comma? year", index) and parser.match("month", index))


def _may_lie_between(parser: Parser, start: int, index: int, heads: _Heads) -> bool:
    """Whether the gap up to a token is a list's commas, other cells, or labels such as "(In millions)"."""
    end = parser.tokens[index - parser.has(index - 1, "and", "or", "versus")][0]
    if _LISTED.fullmatch(parser.folded, start, max(start, end)):
        return True
    gap = parser.text[start:end]
    if "|" in gap or "\t" in gap:
        return not (heads.years and "\n" in gap)
    words = re.sub(r"\([^)]*\)", "", gap).split()
    return not heads.years and "\n" in gap and not any(word[0].islower() for word in words)


def _is_column(index: int, parser: Parser, heads: _Heads) -> bool:
    if not heads.years:
        return not parser.match("dash|slash digits", index + 1)
    year = parser.roles(index)["year"]
    is_count = parser.is_measured(index) or (year % 100 == 0 and parser.counts_things(index))
    return abs(year - heads.years[-1][2]) <= _MOST_YEARS_APART and not is_count


def _spread(cells: list[_T], years: list[int]) -> list[_T]:
    """The cell over each column. Cells share out years that repeat; otherwise the last takes the rest."""
    width = len(years) // len(cells)
    if len(years) % len(cells) or len(set(years)) == len(years):
        width = 1
    return [cells[min(column // width, len(cells) - 1)] for column in range(len(years))]


def _columns(heads: _Heads, parser: Parser) -> Term | None:
    """The first column's term. The others are left with the parser, for when it gets there."""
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
        start = parser.conventions.fiscal_start if lengths[0].fiscal else 1
        closes = [fiscal_months(year, start) for year in years]
    else:
        return None
    first, *others = (
        Term(end, close and length.up_to(close[1]), _grain(length), start=start, fiscal=length.fiscal)
        for (start, end, _), length, close in zip(heads.years, lengths, closes, strict=True)
    )
    parser.foreseen.update((term.start, term) for term in others)
    return first


def _grain(length: _Length) -> str:
    return "day" if length[:2] == (1, "day") else "window"


def _period_ending(found: Found, parser: Parser) -> Term | None:
    if not (length := _length(found)):
        return None
    unit = found.index("unit")
    is_broken = "digits" in found.roles("n") and "\n" in parser.folded[found.start : parser.tokens[unit][0]]
    if is_broken and parser.written_as(unit).istitle():
        return None  # The number is a table's last figure, and "Years Ended" heads the next line.
    is_covered = parser.has(found.first - 1, "the") and parser.has(found.first - 2, "covering")
    link = found.roles("ending")
    if "to" in link and not is_covered:
        return None  # "extended by three months to 30 June"
    if "doubtful" in link and not (found.roles("n") or length.fiscal or is_covered or length.unit == "week"):
        return None  # "The school year ended in June."
    if first := _columns(_read_heads(parser, found.next, found.end, _Heads([length])), parser):
        return first
    end = parser.inner(found.next + parser.has(found.next, "comma"))
    if not end or end.grain not in ("day", "month"):
        return None
    term = part_of(end, lambda days: length.up_to(days[1]), "window")
    term.fiscal = length.fiscal
    return term


def _shorter_period(found: Found, parser: Parser) -> Term | None:
    size, unit = found.value("number"), found.value("unit", "units")
    longer = parser.inner(found.index("longer")) if 0 < size < 100 and unit in ("week", "month") else None
    if not (longer and longer.days and longer.grain == "window"):
        return None
    parser.foreseen[longer.start] = longer
    end = parser.tokens[found.index("and") - 1][1]
    return Term(end, _Length(size, unit).up_to(longer.days[1]), "window", anchored=longer.anchored)


def _day_over_years(found: Found, parser: Parser) -> Term | None:
    if not _TWO_YEARS.match(parser.folded, found.end):
        return None
    return _columns(_read_heads(parser, found.first, found.start, _Heads([_Length(1, "day")])), parser)


RULES = (
    Rule(
        "period ending",
        ("en", "the six months ended June 30, 2020", "2020-01/2020-06"),
        (_HEAD,),
        _period_ending,
    ),
    Rule(
        "first of two periods with one end",
        ("en", "three and nine months ended March 31, 2022", "2022-01/2022-03 2021-07/2022-03"),
        ("number dash? and|or longer:number dash? unit|units period? ending",),
        _shorter_period,
    ),
    Rule(
        "day over a row of years",
        ("en", "December 31,\n2020 2019", "2020-12-31 2019-12-31"),
        _CLOSING_DAYS,
        _day_over_years,
    ),
)
