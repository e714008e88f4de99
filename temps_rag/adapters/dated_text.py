"""A passage as an LLM should read it: its date in front, and its relative words resolved."""

from dataclasses import replace

import numpy as np

from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Conventions, Interval, Mention, read_date, scan


def with_dates(candidate: Candidate, conventions: Conventions) -> str:
    """The text in the form `2023-04-19: We shipped yesterday (2023-04-18).`

    Days are those of the date's own zone, since that is where its writer's "yesterday" was. A text that
    is in this form already stays as it is.
    """
    dates = candidate.sections or _document_date(candidate, conventions)
    if candidate.fiscal_start:
        conventions = replace(conventions, fiscal_start=candidate.fiscal_start)
    label = ", ".join(dict.fromkeys(map(iso_period, dates))) + ": " if dates else ""
    text, pieces, done = candidate.text.removeprefix(label), [label], 0
    for mention in _relative(text, dates[0] if dates else Interval(None, None), conventions):
        note = f" ({iso_period(Interval(mention.first, mention.last))})"
        if not text.startswith(note, mention.end):
            pieces += [text[done : mention.end], note]
            done = mention.end
    return "".join(pieces) + text[done:]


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
    return (days,) if days and days != Interval(None, None) else ()


def _relative(text: str, written: Interval, conventions: Conventions) -> list[Mention]:
    """The times that depend on the day of writing, where all days in `written` give the same reading.

    In a text of "2015", "last year" is known and "yesterday" is not.
    """
    readings = [scan(text, anchor, conventions) for anchor in dict.fromkeys(written)]
    agreed = {mention[:4] for mention in readings[-1]}
    return [
        mention
        for mention in readings[0]
        if mention.anchored and mention.form != "present" and mention[:4] in agreed
    ]
