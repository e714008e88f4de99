"""One passage's times, each tied to the words around it. Readings are cached by text and date."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf, nan
from typing import NamedTuple

from temps_rag.model.windows import Surroundings, surroundings
from temps_rag.scoring.words import fold, is_terse, name_density
from temps_rag.times import scan
from temps_rag.times.interval import Conventions, Interval, Mention

_STARTS = frozenset(
    """adopted appointed arrived assumed became become becomes began begin beginning begins created effective
    elected enrolled entered established formed founded hired inaugurated introduced join joined joining joins
    launched married moved named opened promoted raised redesignated relocated renamed replaced replacing
    signed start started starting starts succeeded succeeding switched sworn took transferred""".split()
)
_ENDS = frozenset(
    """abolished cancelled ceased closed death decommissioned demolished departed died disbanded discontinued
    dismissed dissolved divorced ended ending ends expired expires fired graduated graduating leaves leaving
    left ousted quit repealed resignation resigned resigning retired retirement retires retiring sacked
    stepped stopped withdrawn withdrew""".split()
)
_ROLE_OF_WORD = dict.fromkeys(_STARTS, 1.0) | dict.fromkeys(_ENDS, -1.0)
_ROLE_OF_FORM = {"since": 1.0, "after": 1.0, "until": -1.0, "before": -1.0, "range": 0.0, "present": 0.0}
# How long what an open range says is taken to hold, in days: "after 1613" is not about 1996.
_REACH = {"since": 60 * 365.0, "until": 15 * 365.0, "after": 3 * 365.0, "before": 3 * 365.0}
_CALENDAR_UNITS = frozenset([1, 7, 28, 29, 30, 31, 90, 91, 92, 365, 366])
_UNKNOWN = nan, nan

COLUMNS = (
    "first", "last", "opening_first", "opening_last", "closing_first", "closing_last",
    "slack", "reach", "role", "is_period", "is_date", "overruled", "shifted", "is_lifespan",
)  # fmt: skip


class Passage(NamedTuple):
    """A passage as the scorers see it. `rows` and `clauses` have an entry a mention, then the date's."""

    text: str
    folded: str
    date: Interval | None
    anchor: int | None
    mentions: Sequence[Mention]
    around: Sequence[Surroundings]
    rows: list[tuple[float, ...]]
    """Numbers in the order of `COLUMNS`. Of a date, `overruled` is the share of the text that names a time
    of its own, and `shifted` the share that names one relative to it."""
    clauses: list[str]
    """Folded words that each time speaks of. The date speaks of the sentences that name no time."""
    terse: bool = False
    names: float = 0.0


class Scanned(str):
    """A text that brings the times that were read in it under `date`, so that it is not scanned again."""

    date: Interval | None
    mentions: Sequence[Mention]


def read_passage(text: str, date: Interval | None, conventions: Conventions) -> Passage:
    """Read `text`, with `date` as the anchor of its relative words."""
    read = _read_short if len(text) <= 2_000 else _read_long if len(text) <= 50_000 else _read
    return read(text, date, conventions)


def forget_passages() -> None:
    """Empty the caches, as a benchmark of unseen passages must."""
    _read_short.cache_clear()
    _read_long.cache_clear()


def _read(text: str, date: Interval | None, conventions: Conventions) -> Passage:
    anchor = None
    if date and date.first is not None and date.last is not None and _is_unit(date):
        anchor = (date.first + date.last) // 2
    if isinstance(text, Scanned) and text.date == date:
        return describe(text, date, anchor, text.mentions)
    return describe(text, date, anchor, scan(text, anchor, conventions))


# Two sizes, so that the bound on entries is also a bound on memory.
_read_short = lru_cache(maxsize=8192)(_read)
_read_long = lru_cache(maxsize=256)(_read)


def describe(text: str, date: Interval | None, anchor: int | None, mentions: Sequence[Mention]) -> Passage:
    """A passage, given the times that were read in it."""
    folded = fold(text)
    if not mentions and not date:
        return Passage(text, folded, None, None, (), (), [], [])
    around = surroundings(text, mentions)
    doubt = anchor - date.first if date and date.first is not None and anchor is not None else 0
    rows = [
        _row(text, mention, _role(folded, mention, near), doubt)
        for mention, near in zip(mentions, around, strict=True)
    ]
    clauses = [f"{folded[near.clause_start : near.clause_end + 1]} " for near in around]
    if date:
        rest = _without(folded, [n for m, n in zip(mentions, around, strict=True) if not m.anchored])
        undated = _without(folded, [n for m, n in zip(mentions, around, strict=True) if m.form != "present"])
        overruled, shifted = 1 - len(rest) / len(folded), (len(rest) - len(undated)) / len(folded)
        rows.append(_date_row(date, max(overruled, 0), max(shifted, 0)))
        clauses.append(rest)
    return Passage(
        text,
        folded,
        date,
        anchor,
        mentions,
        around,
        rows,
        clauses,
        not date and is_terse(text),
        name_density(text),
    )


def _without(folded: str, sentences: Sequence[Surroundings]) -> str:
    edges = [
        0,
        *(edge for near in sentences for edge in (near.sentence_start, near.sentence_end)),
        len(folded),
    ]
    return "".join(folded[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _role(folded: str, mention: Mention, near: Surroundings) -> float:
    """1 if the time starts the state described, -1 if it ends it, 0 if the words don't say."""
    if mention.form != "period":
        return _ROLE_OF_FORM[mention.form]
    before = folded[max(near.clause_start, mention.start - 120) : mention.start + 1].split()
    after = folded[mention.end + 1 : min(near.clause_end + 1, mention.end + 80)].split()
    for word in (*reversed(before), *after):
        if word in _ROLE_OF_WORD:
            return _ROLE_OF_WORD[word]
    return 0.0


def _row(text: str, mention: Mention, role: float, doubt: int) -> tuple[float, ...]:
    first = -inf if mention.first is None else mention.first
    last = inf if mention.last is None else mention.last
    # "Yesterday" in a text that is only known to be from 2015 may be any day of that year.
    slack = mention.slack + (doubt if mention.anchored and last - first < doubt else 0)
    is_period = mention.form in ("period", "present")
    lifespan = not is_period and 30 * 365 < last - first < 110 * 365 and _in_brackets(text, mention.start)
    ends = *(mention.opening or _UNKNOWN), *(mention.closing or _UNKNOWN)
    return first, last, *ends, slack, _REACH.get(mention.form, inf), role, is_period, False, 0, 0, lifespan


def _in_brackets(text: str, offset: int) -> bool:
    start = max(offset - 120, 0)
    return text.rfind("(", start, offset) > text.rfind(")", start, offset)


def _date_row(date: Interval, overruled: float, shifted: float) -> tuple[float, ...]:
    first = -inf if date.first is None else date.first
    last = inf if date.last is None else date.last
    if _is_unit(date):
        return first, last, first, last, first, last, 0, inf, 0, True, True, overruled, shifted, False
    opening = _UNKNOWN if date.first is None else (first, first)
    closing = _UNKNOWN if date.last is None else (last, last)
    return first, last, *opening, *closing, 0, inf, 0, False, True, 0, 0, False


def _is_unit(date: Interval) -> bool:
    """Whether this is a date of some precision, and not a period of validity."""
    return date.first is not None and date.last is not None and date.last - date.first + 1 in _CALENDAR_UNITS
