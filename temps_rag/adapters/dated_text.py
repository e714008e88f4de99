"""A passage as an LLM should read it: its date in front, and its relative words resolved."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Conventions, Interval, Mention, read_date, scan

_UNKNOWN = Interval(None, None)
_YEAR = re.compile(r"\d{3}")
_POSSESSIVE = re.compile(r"['’]s\b")
# A note inside `date.today()` or a link would break it.
_CODE_BEFORE, _CODE_AFTER = re.compile(r"(?:\w\.|[/_=`])\Z"), re.compile(r"[(/_=`]|\.\w")


def with_dates(candidate: Candidate, conventions: Conventions) -> str:
    """The text in the form `2023-04-19: We shipped yesterday (2023-04-18).`

    Days are those of the date's own zone, since that is where its writer's "yesterday" was. A text that
    is in this form already stays as it is.
    """
    dates = candidate.sections or _document_date(candidate, conventions)
    if candidate.fiscal_start:
        conventions = replace(conventions, fiscal_start=candidate.fiscal_start)
    label = ", ".join(dict.fromkeys(map(iso_period, dates))) + ": " if dates else ""
    parts = _by_section(candidate.text.removeprefix(label), dates or (_UNKNOWN,), conventions)
    return label + "".join(_resolved(text, written, conventions) for text, written in parts)


def iso_period(days: Interval) -> str:
    """A day, a month or a year in ISO form; any other period by its ends."""
    first, last = (None if day is None else np.datetime64(day, "D") for day in days)
    if first is None or last is None:
        return f"until {last}" if first is None else f"from {first}"
    for unit in "DMY":
        whole = first.astype(f"datetime64[{unit}]")
        if whole == first and whole + np.timedelta64(1, unit) == last + np.timedelta64(1, "D"):  # type: ignore[call-overload]
            return str(whole)
    return f"{first} to {last}"


def _document_date(candidate: Candidate, conventions: Conventions) -> tuple[Interval, ...]:
    try:
        days = read_date(candidate.date, conventions)
    except ValueError:
        return ()
    return (days,) if days and days != _UNKNOWN else ()


def _by_section(
    text: str, dates: Sequence[Interval], conventions: Conventions
) -> Iterator[tuple[str, Interval]]:
    """The text, cut at its later sections' headings, each part with the days when it was written."""
    start, written = 0, dates[0]
    mentions = iter(scan(text, written.first, conventions) if len(dates) > 1 else ())
    for at, section in enumerate(dates[1:]):
        heading = next((each for each in mentions if (each.first, each.last) == section), None)
        if heading is None:  # the rest may be from any of the sections that are left
            firsts, lasts = zip(*dates[at:], strict=True)
            written = Interval(min(firsts), max(lasts))
            break
        line = max(text.rfind("\n", 0, heading.start) + 1, start)
        yield text[start:line], written
        start, written = line, section
    yield text[start:], written


def _resolved(text: str, written: Interval, conventions: Conventions) -> str:
    pieces, done = [], 0
    for mention in _relative(text, written, conventions):
        note = f" ({iso_period(Interval(mention.first, mention.last))})"
        end = possessive.end() if (possessive := _POSSESSIVE.match(text, mention.end)) else mention.end
        in_code = _CODE_BEFORE.search(text, max(mention.start - 2, 0), mention.start) or _CODE_AFTER.match(
            text, end
        )
        if not (in_code or text.startswith(note, end)):
            pieces += [text[done:end], note]
            done = end
    return "".join(pieces) + text[done:]


def _relative(text: str, written: Interval, conventions: Conventions) -> list[Mention]:
    """The times that depend on the day of writing, where all days in `written` give the same reading.

    In a text of "2015", "last year" is known and "yesterday" is not.
    """
    readings = [scan(text, anchor, conventions) for anchor in dict.fromkeys(written)]
    agreed = {mention[:4] for mention in readings[-1]}
    return [
        mention
        for mention in readings[0]
        if mention.form != "present" and mention[:4] in agreed and _needs_context(text, mention, conventions)
    ]


def _needs_context(text: str, mention: Mention, conventions: Conventions) -> bool:
    """Whether it leans on the day of writing, or on a heading or a date earlier in the text."""
    words = text[mention.start : mention.end]
    return mention.anchored or not (_YEAR.search(words) or scan(words, None, conventions))
