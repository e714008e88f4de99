"""The period that a document reports on, which is not the day on which it came out."""

import re

import numpy as np
from dateutil.relativedelta import relativedelta

from temps_rag.documents.headings import dates_in, is_precise, plain
from temps_rag.times import Conventions, Interval, day_number, scan

OPENING = 1500
"""Characters in which a document says what it is: a filing's cover page, a call's welcome."""

_MONTHS_IN = {
    "quarter": 3,
    "three": 3,
    "six": 6,
    "half": 6,
    "nine": 9,
    "twelve": 12,
    "year": 12,
    "annual": 12,
}
_ENDED = re.compile(
    rf"\bfor the (?:fiscal |financial |first |second |third |fourth )*({'|'.join(_MONTHS_IN)})"
    r"(?:ly)?(?:[ -](?:period|months?|year))* end(?:ed|ing):? (?:on )?",
    re.I,
)
_REPORT = re.compile(
    r"\b(?:earnings|results|report|conference call|10-?[qk]|(?:share|stock)holder letter)\b", re.I
)
# "Welcome to our third quarter earnings call", "Acme today announced its results for fiscal 2023".
_ANNOUNCES = re.compile(
    r"(?=.*\b(?:welcome|announce[sd]|report(?:s|ed)|discuss)\b)(?=.*\b(?:earnings|results|call)\b)"
    r"(?=.*\b(?:quarter|q[1-4]|fiscal|full[ -]year|half))",
    re.I | re.S,
)
_REGISTRANT = re.compile(r"\(exact name of (?:the )?(?:registrant|issuer)", re.I)
_SENTENCE = re.compile(r"\n\s*\n|(?<=[a-z]{3}[.!?])\s")
_LONGEST_TITLE = 12
# A fiscal quarter has 13 or 14 weeks, and a fiscal year 52 or 53.
_QUARTER_TO_YEAR = range(84, 372)


def reported_period(
    title: str, opening: str, date: Interval | None, conventions: Conventions
) -> Interval | None:
    """The quarter, half or year that a document's title or first lines say it reports on."""
    opening = opening[:OPENING]
    cover = " ".join(f"{title} {opening}".split())
    if not _REPORT.search(cover):
        return None
    if days := _period_ended(cover, conventions):
        return days
    anchor = date.last if date and is_precise(date) else None
    first_line = opening.lstrip().partition("\n")[0]
    titles = [title, first_line] if len(first_line.split()) <= _LONGEST_TITLE else [title]
    for words in (*titles, *filter(_ANNOUNCES.match, _SENTENCE.split(opening))):
        if _REPORT.search(words):
            for mention in scan(" ".join(words.split()), anchor, conventions, question=True):
                first, last = mention.first, mention.last
                if first is not None and last is not None and last - first in _QUARTER_TO_YEAR:
                    return Interval(first, last)
    return None


def issuer(opening: str) -> str:
    """The company whose name the cover of a filing with the SEC gives. Its pages say only "the Company"."""
    found = _REGISTRANT.search(opening, 0, OPENING)
    return plain(opening[: found.start()].rstrip().rpartition("\n")[2]).strip("#* ") if found else ""


def _period_ended(cover: str, conventions: Conventions) -> Interval | None:
    found = _ENDED.search(cover)
    dates = dates_in(cover[found.end() : found.end() + 40], conventions) if found else []
    if not found or not dates or dates[0].start or not dates[0].precise:
        return None
    last = dates[0].days.last
    try:
        following = np.datetime64(last, "D").item() + relativedelta(days=1)
        return Interval(day_number(following - relativedelta(months=_MONTHS_IN[found[1].lower()])), last)
    except (OverflowError, TypeError, ValueError):  # Outside the years 1 to 9999.
        return None
