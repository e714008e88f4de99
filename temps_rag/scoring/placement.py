"""Which of the dates in a passage is its own, for one question.

A reply that quotes an old mail, a run of chat lines and a notice with an effective date each have several.
The words of the question choose among them.
"""

from collections.abc import Sequence
from math import nan

import numpy as np

from temps_rag.intents import Question
from temps_rag.text.words import lower_case, occurrences
from temps_rag.timeline.messages import Message, Part, parts_of
from temps_rag.timeline.passage import Passage, anchor_of
from temps_rag.timeline.tense import is_event
from temps_rag.timeline.validity import find_limits, may_have_label, validity_of
from temps_rag.timeline.vocabulary import passage_words
from temps_rag.times import Conventions, Interval, read_date, time_of_day

Span = tuple[int, int]


def placed(
    passage: Passage, messages: Sequence[Message], question: Question, conventions: Conventions, language: str
) -> Passage:
    """`passage` with the dates of those of its parts that the question is about."""
    span = 0, len(passage.text)
    if messages:
        passage = passage._replace(published=next(iter(passage.dates), None))
        passage, span = _by_messages(passage, messages, question, conventions)
    if stated := _by_validity(passage, span, question, language):
        return stated
    return (
        passage._replace(is_event=is_event(passage.text[slice(*span)], language))
        if passage.dates
        else passage
    )


def _by_messages(
    passage: Passage, messages: Sequence[Message], question: Question, conventions: Conventions
) -> tuple[Passage, Span]:
    """The passage as its most topical messages date it, and where the best of them stands."""
    # A reply repeats its subject, so that says nothing of which message is meant.
    parts = [
        part
        for part in parts_of(passage.text, messages)
        if not part.message or part.start == part.message.body
    ]
    chosen = _topical(passage.text, parts, question)
    dates: list[Interval | None] = []
    for part in chosen:
        dates += (
            [read_date(part.message.moment, conventions, question.zone)] if part.message else passage.dates
        )
    best = chosen[0].message
    if best:
        # A quote has no clock time, so that it is never newer than the mail that it repeats.
        clock = best.header.kind != "quote" and time_of_day(best.moment, conventions, question.zone)
        passage = passage._replace(date=dates[0], clock=clock or nan)
    return passage._replace(dates=tuple(dict.fromkeys(filter(None, dates)))), chosen[0][:2]


def _topical(text: str, parts: Sequence[Part], question: Question) -> list[Part]:
    """The parts that the question is about, best first. A quote counts only if the reply adds nothing."""
    found = _offsets(text, question)
    said = [part for part in parts if any(map(str.isalnum, text[part.start : part.end]))] or parts
    held = {part: _held(found, part.start, part.end) for part in said}
    ranked = sorted(said, key=lambda part: (held[part], part.start), reverse=True)
    most = held[ranked[0]]
    own = [part for part in ranked if not part.message or part.message.header.kind != "quote"]
    # "The roof is now 9,400" is a new word on a topic that it barely names.
    updates = [part for part in own if held[part] and any(map(str.isdigit, text[part.start : part.end]))]
    return (
        [part for part in own if 2 * held[part] > most or not most]
        or updates
        or [part for part in said if held[part] == most]
    )


def _by_validity(passage: Passage, span: Span, question: Question, language: str) -> Passage | None:
    """The passage as dated by what `span` says of how long it holds; None where that does not apply."""
    text, written = passage.text, passage.date
    if written and anchor_of(written) is None:  # Its metadata gives a period of validity already.
        return None
    if not (written or may_have_label(text, passage.rows)):  # Only a field can date an undated text.
        return None
    if not (limits := find_limits(text, written, passage.rows, language)):
        return None
    if written and passage_words("asks_other_day", question.language).search(question.text.lower()):
        return None
    found = _offsets(text, question)

    def applies(start: int, end: int) -> bool:
        """Whether a clause is most of the span, or as much on the topic as the rest of it."""
        start, end = max(start, span[0]), min(end, span[1])
        inside = _held(found, start, end)
        outside = max(_held(found, span[0], start), _held(found, end, span[1]))
        return inside >= outside if inside or outside else 2 * (end - start) > span[1] - span[0]

    starts = passage.rows[:, -4]
    limits = [
        limit
        for limit in limits
        if (written or limit.is_label)
        and (limit.row is None or span[0] <= starts[limit.row] < span[1])
        and applies(*limit.clause)
    ]
    if not (days := validity_of(limits, written)):
        return None
    rows = np.delete(passage.rows, [limit.row for limit in limits if limit.row is not None], axis=0)
    effective = next((limit.opening for limit in limits if limit.is_label and limit.opening), None)
    published = passage.published or written
    return passage._replace(rows=rows, dates=(days,), clock=nan, published=published, effective=effective)


def _offsets(text: str, question: Question) -> list[list[int]]:
    """For each word of the question's topic, where the text holds it."""
    lower = lower_case(text)
    return [occurrences(word, question.language, lower) for word in question.words]


def _held(offsets: list[list[int]], start: int, end: int) -> int:
    """How many of the topic's words stand between two offsets."""
    return sum(any(start <= at < end for at in word) for word in offsets)
