"""From candidates to passages: each is read once, with its dates."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from math import nan

from temps_rag.intents import Question
from temps_rag.scoring.candidate import Candidate
from temps_rag.scoring.placement import placed
from temps_rag.text.language import detect_language
from temps_rag.timeline.caching import cached_by_text
from temps_rag.timeline.habits import find_habits
from temps_rag.timeline.messages import find_messages
from temps_rag.timeline.passage import Passage, anchor_of, read_times, rows_of
from temps_rag.times import Conventions, Interval, Mention, scan, time_of_day
from temps_rag.times.values import in_order_of, real_date, shown_order
from temps_rag.warn import WarnOnce

logger = logging.getLogger(__name__)

# A context is a title and headings. More than this is not read for times.
_LONGEST_CONTEXT = 500
# One small pool with no times may be chance.
_ENOUGH_POOLS, _ENOUGH_PASSAGES, _NEARLY_NOTHING = 3, 20, 0.05
_language_of = cached_by_text(detect_language)


class TimelessPools:
    """Warns once if questions ask about time and nearly nothing in their pools has one."""

    def __init__(self) -> None:
        self._pools = self._passages = self._timed = 0
        self._warn = WarnOnce(__name__)

    def note(self, passages: Sequence[Passage]) -> None:
        """Count the pool of a question about time."""
        self._pools += 1
        self._passages += len(passages)
        self._timed += sum(bool(len(each.rows) or each.dates or each.reported) for each in passages)
        seen_enough = self._pools >= _ENOUGH_POOLS or self._passages >= _ENOUGH_PASSAGES
        if seen_enough and self._timed <= _NEARLY_NOTHING * self._passages:
            self._warn(
                "Questions ask about time, but only %d of %d retrieved passages had a date or named a time. "
                "Run TemporalStamper after your splitter, put each document's date in its metadata (date_key "
                "names the key), or pass dates= or contexts= to rank.",
                self._timed,
                self._passages,
            )


def read_pool(question: Question, candidates: Sequence[Candidate], conventions: Conventions) -> list[Passage]:
    """Read each text with its dates. A date that cannot be read leaves its passage undated."""
    passages, unreadable = [], []
    order = _order_of_messages(candidates, conventions)
    usual = conventions_of(conventions, None, question.fiscal)
    for position, candidate in enumerate(candidates):
        start = candidate.fiscal_start
        own = conventions_of(conventions, start, question.fiscal) if start else usual
        # A text that shows no language, such as "Umsatz 2021", is in the question's; and so is its date.
        language = _language_of(candidate.text, own.codes, question.language)
        try:
            date = real_date(candidate.date, in_order_of(language, candidate.date, own), question.zone)
        except ValueError:
            date = None
            unreadable.append((position, candidate.date))
        if order is not None and not (date or candidate.sections):
            own = replace(own, day_first=order)
        passages.append(_read(question, candidate, date, own, language))
    warn_of_unreadable(unreadable)
    return passages


def warn_of_unreadable(dates: Sequence[tuple[int, object]]) -> None:
    """One warning for all of a call's dates that cannot be read, each given with its position."""
    if dates:
        message = "dates[%d] = %.80r is not a date that can be read; %d passage(s) count as undated"
        logger.warning(message, *dates[0], len(dates))


@lru_cache(maxsize=256)
def conventions_of(conventions: Conventions, fiscal_start: int | None, fiscal: bool) -> Conventions:
    """How to read a document with its own fiscal year. For a fiscal question, its quarters are fiscal too."""
    return replace(conventions, fiscal_start=fiscal_start or conventions.fiscal_start, fiscal_quarters=fiscal)


def _order_of_messages(candidates: Sequence[Candidate], conventions: Conventions) -> bool | None:
    """Whether the day comes first in a chat that was cut into undated lines, if its stamps show it."""
    if conventions.day_first is not None:
        return None
    texts = (each.text for each in candidates if each.date is None and not each.sections)
    return shown_order(
        each.header.written for text in texts for each in find_messages(text, None, conventions)
    )


def _read(
    question: Question, candidate: Candidate, date: Interval | None, conventions: Conventions, language: str
) -> Passage:
    text, sections = candidate.text, candidate.sections
    messages = find_messages(text, anchor_of(sections[0] if sections else date), conventions)
    if messages:  # A stamp lists their days too, but those do not date the text around them.
        days = {message.days for message in messages}
        sections = tuple(section for section in sections if section not in days)
    anchor = sections[0] if sections else date
    is_own = date is not None and anchor == date
    clock = (time_of_day(candidate.date, conventions, question.zone) if is_own else 0) or nan
    dates = sections or ((date,) if date else ())
    if candidate.context and not (sections or candidate.reported):
        dates += _titled(candidate.context[:_LONGEST_CONTEXT], anchor_of(date), conventions)
    mentions = None if messages else _mentions(question, candidate, anchor_of(anchor), conventions)
    rows = (
        read_times(text, anchor, conventions, language, messages)
        if mentions is None
        else rows_of(text, anchor, mentions, language)
    )
    dates = tuple(dict.fromkeys(dates))
    passage = Passage(
        text, candidate.context, rows, anchor, dates, candidate.reported, clock, candidate.fiscal_start
    )
    return placed(passage, messages, question, conventions, language)


def _mentions(
    question: Question, candidate: Candidate, anchor: int | None, conventions: Conventions
) -> Sequence[Mention] | None:
    """A text's stored times, and its habits if those are asked for. None means that it must be read."""
    mentions = None if question.fiscal else candidate.mentions
    near = question.intent.habits_near if question.intent else None
    if near is not None and (habits := find_habits(candidate.text, near, question.language)):
        named = scan(candidate.text, anchor, conventions) if mentions is None else mentions
        apart = [m for m in named if not any(m.start < habit.end and habit.start < m.end for habit in habits)]
        return sorted([*apart, *habits], key=lambda mention: mention.start)
    return mentions


@lru_cache(maxsize=4096)
def _titled(context: str, anchor: int | None, conventions: Conventions) -> tuple[Interval, ...]:
    """The periods that a title names. They date the whole passage."""
    mentions = scan(context, anchor, conventions)
    return tuple(Interval(each.first, each.last) for each in mentions if each.form != "present")
