"""Runs of whole days, and the mentions of them in a text.

A day is an integer that counts from 1970-01-01 in the proleptic Gregorian calendar, as
`numpy.datetime64[D]` does, so years BC need no special case.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple, cast

from temps_rag.text.codes import language_codes, regional_day_first


class Interval(NamedTuple):
    """Inclusive days; None at an open end."""

    first: int | None
    last: int | None


ALL_TIME = Interval(None, None)


def ends_of(days: tuple[int | None, int | None]) -> tuple[float, float]:
    """The first and the last day, with an infinity at an open end."""
    return -inf if days[0] is None else days[0], inf if days[1] is None else days[1]


def hull(periods: Iterable[Interval]) -> Interval:
    """The shortest interval that holds all of one or more periods."""
    firsts, lasts = zip(*periods, strict=True)
    return Interval(None if None in firsts else min(firsts), None if None in lasts else max(lasts))


@dataclass(frozen=True, slots=True, kw_only=True)
class Conventions:
    """How to read what a text leaves open."""

    day_first: bool | None = None
    """Whether 03/04/2021 is 3 April. None leaves it to the language: month first in English."""
    fiscal_start: int = 1
    language: str | Sequence[str] | None = None
    """A code, or the codes to choose from; None for any. It is kept as `codes`, a tuple of bare codes."""
    fiscal_quarters: bool = False
    """Whether a quarter that is marked neither way belongs to the fiscal year."""

    def __post_init__(self) -> None:
        if self.fiscal_start not in range(1, 13):
            raise ValueError(f"fiscal_start must be a month from 1 to 12, not {self.fiscal_start!r}")
        tag = self.language
        object.__setattr__(self, "language", language_codes(tag))
        if self.day_first is None and isinstance(tag, str):
            object.__setattr__(self, "day_first", regional_day_first(tag))

    @property
    def codes(self) -> tuple[str, ...] | None:
        """The languages that a text may be in; None for any."""
        return cast("tuple[str, ...] | None", self.language)


USUAL = Conventions()

Form = Literal["period", "range", "since", "until", "after", "before", "present"]


class Mention(NamedTuple):
    """One time expression, with what ranking needs to know beyond its days."""

    start: int
    """Character offset of its first word, including "from", "since", "before" and the like."""
    end: int
    first: int | None
    last: int | None
    form: Form
    """`period` is one unit ("1994", "Q3 2022", "the past six weeks"); `range` names both ends;
    `since` also covers "from 1994" and "1994 to the present"; `present` is "now" or "currently"."""
    opening: tuple[int, int] | None
    """Days of the period named at the start: all of 1994 in "from 1994 to 1998", "since 1994" and
    "after 1994". The whole expression for `period` and `present`; None for `until` and `before`."""
    closing: tuple[int, int] | None
    """The same for the end; None for `since` and `after`."""
    anchored: bool = False
    """Whether the days depend on the anchor."""
    slack: int = 0
    """Days by which the writer may be off either way: about 15 for "two months ago", 0 for a date."""
    fiscal: bool = False
    """Whether the text marks it as fiscal, as in "Q2 FY23" and "fiscal 2023"."""
