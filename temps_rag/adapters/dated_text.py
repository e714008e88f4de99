"""A passage as an LLM should read it: its date in front, and its relative words resolved."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from temps_rag.adapters.markup import is_prose, prose_of
from temps_rag.scoring.candidate import Candidate
from temps_rag.text.language import detect_language
from temps_rag.timeline.messages import find_messages, parts_of
from temps_rag.timeline.passage import anchor_of
from temps_rag.timeline.tense import is_event
from temps_rag.timeline.vocabulary import entries, passage_words
from temps_rag.times import Conventions, Interval, Mention, read_date, scan

_UNKNOWN = Interval(None, None)
_YEAR = re.compile(r"\d{3}")
_POSSESSIVE = re.compile(r"['’]s\b")
_LENGTHS = "hours", "days", "weeks", "months", "years", "other_lengths"
_DIGIT = re.compile(r"\d")
_QUOTE_SIGN = re.compile(r"\s*>")
_NEAR = 200
"""How far a sentence is followed on either side of a time, in characters."""
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？]|\n(?![a-z])")


def with_dates(candidate: Candidate, conventions: Conventions) -> str:
    """The text in the form `2023-04-19: We shipped yesterday (2023-04-18).`

    Days are those of the date's own zone, since that is where its writer's "yesterday" was. Only words that
    point from the day of writing are resolved, and only in prose. A text in this form stays as it is.
    """
    dates = candidate.sections or _document_date(candidate, conventions)
    if candidate.fiscal_start:
        conventions = replace(conventions, fiscal_start=candidate.fiscal_start)
    label = ", ".join(dict.fromkeys(map(iso_period, dates))) + ": " if dates else ""
    text = candidate.text.removeprefix(label)
    notes = dict(_notes(text, dates, conventions))
    cuts = [0, *sorted(notes), len(text)]
    return label + "".join(notes.get(start, "") + text[start:end] for start, end in pairwise(cuts))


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


def _notes(text: str, dates: Sequence[Interval], conventions: Conventions) -> Iterator[tuple[int, str]]:
    """Each note that the text still lacks, after the offset at which it goes."""
    language, prose = detect_language(text, conventions.codes), None
    for start, end, written, is_message in _by_date(text, dates, conventions):
        for mention in _certain(text[start:end], written, conventions, language):
            prose = prose or prose_of(text)
            first, last = start + mention.start, start + mention.end
            # Whatever is quoted with no date was written on a day that is not known.
            is_quoted = not is_message and _QUOTE_SIGN.match(text, text.rfind("\n", 0, first) + 1)
            if (
                is_quoted
                or not is_prose(prose, first, last)
                or not _counts_from_today(text, first, last, language)
            ):
                continue
            note = f" ({iso_period(Interval(mention.first, mention.last))})"
            last = possessive.end() if (possessive := _POSSESSIVE.match(text, last)) else last
            if not text.startswith(note, last):
                yield last, note


def _by_date(
    text: str, dates: Sequence[Interval], conventions: Conventions
) -> Iterator[tuple[int, int, Interval, bool]]:
    """Each stretch of the text, the days when it was written, and whether it is a dated message."""
    messages = find_messages(text, anchor_of(dates[0]) if dates else None, conventions)
    own = [days for days in dates if all(days != each.days for each in messages)] or dates[:1] or [_UNKNOWN]
    sections = list(_by_section(text, own, conventions))
    for start, end, message in parts_of(text, messages):
        if not message:
            overlaps = ((max(start, low), min(end, high), days) for low, high, days in sections)
            yield from ((low, high, days, False) for low, high, days in overlaps if low < high)
        elif not message.guessed:
            yield start, end, message.days, True


def _by_section(
    text: str, dates: Sequence[Interval], conventions: Conventions
) -> Iterator[tuple[int, int, Interval]]:
    """The text, cut at its later sections' headings, each part with the days when it was written."""
    start, written = 0, dates[0]
    mentions = iter(scan(text, written.first, conventions) if len(dates) > 1 else ())
    for at, section in enumerate(dates[1:]):
        heading = next((each for each in mentions if (each.first, each.last) == section), None)
        if heading is None:  # The rest may be from any of the sections that are left.
            firsts, lasts = zip(*dates[at:], strict=True)
            written = Interval(min(firsts), max(lasts))
            break
        line = max(text.rfind("\n", 0, heading.start) + 1, start)
        yield start, line, written
        start, written = line, section
    yield start, len(text), written


def _certain(text: str, written: Interval, conventions: Conventions, language: str) -> list[Mention]:
    """The times with no year of their own that every day in `written` reads alike.

    In a text of "2015", "last year" is known and "yesterday" is not.
    """
    readings = [scan(text, anchor, conventions, language=language) for anchor in dict.fromkeys(written)]
    agreed = {mention[:4] for mention in readings[-1]}
    return [
        mention
        for mention in readings[0]
        if mention.form != "present" and mention[:4] in agreed and not _YEAR.search(text, *mention[:2])
    ]


def _counts_from_today(text: str, start: int, end: int, language: str) -> bool:
    """Whether the time at these offsets points from the day of writing, as "within 30 days" does not."""
    words = text[start:end]
    if not entries("passages", "from_today", language):
        return not _DIGIT.search(words)
    before = _SENTENCE_END.split(text[max(start - _NEAR, 0) : start])[-1]
    sentence = before + words + _SENTENCE_END.split(text[end : end + _NEAR])[0]
    if passage_words("conditions", language).search(sentence.lower()):
        return False
    if passage_words("from_today", language).search(
        f"{before}{words}".lower().replace("’", "'"), len(before)
    ):
        is_title = words.istitle() and before.rstrip(" ")[-1:].isalpha()
        return not is_title
    # "On Friday" and "in March" are one day or month in a report, but every one in a timetable or a rule.
    is_length = any(passage_words(key, language).search(words.lower()) for key in _LENGTHS)
    return not is_length and is_event(sentence, language)
