"""`find_times`: the grammar's public face."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

from temps_rag.times.interval import USUAL, Conventions
from temps_rag.times.scanner import scan
from temps_rag.times.values import read_date

if TYPE_CHECKING:
    import numpy as np


_LONGEST_QUESTION = 300


@dataclass(frozen=True, slots=True)
class TimeExpression:
    """A time that a text names."""

    text: str
    span: tuple[int, int]
    """Character offsets into the text as given: `text[start:end]`."""
    first_day: np.datetime64 | None
    """Inclusive; None at an open end. Years BC are astronomical: 1 BC is year 0."""
    last_day: np.datetime64 | None


@lru_cache(maxsize=4096)
def _as_date(day: int | None) -> np.datetime64 | None:
    import numpy as np

    return None if day is None else np.datetime64(day, "D")


def find_times(
    text: str,
    anchor: date | str | None = None,
    *,
    day_first: bool | None = None,
    fiscal_start: int = 1,
    language: str | Sequence[str] | None = None,
) -> list[TimeExpression]:
    """The times that `text` names, in order.

    Args:
        text: A short one that ends in "?" is read as the ranker reads a query.
        anchor: The day it was written. Without one, "yesterday" and the like are left out.
        day_first: Read 03/04/2021 as 3 April, unless the text shows otherwise. None is the
            language's own order: month first in English.
        fiscal_start: The month in which the fiscal year starts.
        language: A code such as "de", or a list of those to choose from. None detects it.
    """
    if not isinstance(text, str):
        raise TypeError(f"text must be a string, not {type(text).__name__}")
    is_usual = day_first is None and fiscal_start == 1 and language is None
    conventions = (
        USUAL if is_usual else Conventions(day_first=day_first, fiscal_start=fiscal_start, language=language)
    )
    written = read_date(anchor, conventions)
    if written and (written.first is None or written.first != written.last):
        raise ValueError(f"anchor must be one day, not {anchor!r}")
    is_question = len(text) <= _LONGEST_QUESTION and text.rstrip().endswith(("?", "？", "؟"))
    return [
        TimeExpression(
            text[mention.start : mention.end],
            (mention.start, mention.end),
            _as_date(mention.first),
            _as_date(mention.last),
        )
        for mention in scan(text, written.first if written else None, conventions, question=is_question)
    ]
