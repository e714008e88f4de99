"""A question, read once: its kind, and the rest of its words."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo

import numpy as np

from temps_rag.clock import Clock
from temps_rag.intents.as_of import read_as_of
from temps_rag.intents.change import any_change, read_change
from temps_rag.intents.current import StillCurrent
from temps_rag.intents.event_cues import (
    read_between_events,
    read_during_event,
    read_event,
    read_event_offset,
    read_sequence,
)
from temps_rag.intents.fiscal import ByFiscalYear
from temps_rag.intents.hours import read_hours
from temps_rag.intents.intent import Intent, TimeSearch
from temps_rag.intents.order_cues import current, read_in_force, read_order
from temps_rag.intents.parser import SURE, QueryParser
from temps_rag.intents.period import Periods, drop_quoted_times, read_periods
from temps_rag.intents.recurring import read_recurring
from temps_rag.intents.version import read_version
from temps_rag.intents.window import read_age, read_exclusions, read_operators, stated
from temps_rag.text.language import question_language
from temps_rag.text.words import content_words
from temps_rag.times import Conventions, Interval, Mention, scan, support
from temps_rag.times.cues import fold
from temps_rag.times.plain_text import plain_text

KINDS: Mapping[str, Callable[[QueryParser], Intent | None]] = {
    "operator": read_operators,
    "age": read_age,
    "version": read_version,
    "recurring": read_recurring,
    "event_offset": read_event_offset,
    "hours": read_hours,
    "exclusion": read_exclusions,
    "change": read_change,
    "current": read_in_force,
    "as_of": read_as_of,
    "period": read_periods,
    "sequence": read_sequence,
    "between_events": read_between_events,
    "event": read_event,
    "during_event": read_during_event,
}
"""Each kind's name and its parser. The first to find its kind wins, and `read_order` may narrow it."""

# These kinds ask for one time, or for whatever is from their times. The rest are about order or change.
_OF_ONE_VERSION = (
    None,
    "operator",
    "age",
    "recurring",
    "hours",
    "exclusion",
    "current",
    "latest",
    "as_of",
    "period",
)
# With basic support, "before 2015" is read as "2015", so a question's time is not sure.
_TRUST = {"full": SURE, "basic": 0.6, "none": 0.0}
# More distinct words than this are a pasted document, whose opening is topic enough.
_MOST_WORDS = 48


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Question:
    """A question as it is understood. `kind`, `topic` and `windows` are public."""

    text: str
    kind: str | None
    """Its name in the manual's table of kinds, such as "period" or "latest". None if it asks for no time."""
    topic: str
    """Its words, less those about time."""
    words: tuple[str, ...]
    """Those of them that a passage on its topic would hold."""
    language: str
    clock: Clock
    during: Interval | None
    """The window that the caller gave."""
    intent: Intent | None
    said: str
    """What was understood, as every reason starts."""
    fiscal: bool
    """Whether it names a fiscal period, whose days differ from one company to the next."""
    spans_versions: bool
    """Whether it is about order or change, and so needs several versions of a document."""

    def __repr__(self) -> str:
        windows = ", ".join(_shown(window) for window in self.windows)
        return f"Question(kind={self.kind!r}, topic={self.topic!r}, windows=[{windows}])"

    @property
    def windows(self) -> list[tuple[np.datetime64 | None, np.datetime64 | None]]:
        """The first and last day of each period that the answer lies in, with None at an open end.

        Empty where the question sets no limit, or may not be about time at all.
        """
        if self.intent is None or self.intent.certainty < SURE:
            return []
        limits = dict.fromkeys(each.days for each in self.intent.searches if each.days != (None, None))
        return [(_day(first), _day(last)) for first, last in limits]

    @property
    def today(self) -> int:
        return self.clock.today

    @property
    def zone(self) -> tzinfo | None:
        return self.clock.zone

    @property
    def timed(self) -> bool:
        """Whether ranking can change anything."""
        return self.intent is not None

    @property
    def only_time(self) -> bool:
        """Whether it asks for what is from a time, and names no topic."""
        return self.timed and not self.words

    @property
    def searches(self) -> tuple[TimeSearch, ...]:
        """What to ask a store for, beyond the plain request."""
        searches = self.intent.searches if self.intent else ()
        return tuple(each._replace(exhaustive=each.exhaustive or self.only_time) for each in searches)


def read_question(
    text: str,
    clock: Clock,
    conventions: Conventions,
    *,
    during: Interval | None = None,
    prefer_current: bool = False,
) -> Question:
    """What `text` wants of time. `during` overrides the times that it names."""
    plain, restore = plain_text(text)
    language = question_language(plain, conventions.codes)
    mentions = scan(plain, clock.today, conventions, question=True, language=language)
    parser = QueryParser(plain, mentions, clock, conventions, language)
    asks_change = parser.find("what_changed") is not None
    kind, intent = _read_kind(parser, during)
    if intent is None and asks_change:
        kind, intent = "change", any_change()
    if intent is None and prefer_current:
        kind, intent = "current", current(parser, "asked for what is current (prefer_current)", StillCurrent)
    if intent and restore:
        in_text = (Mention._make((*restore(each.start, each.end), *each[2:])) for each in intent.mentions)
        intent = replace(intent, mentions=tuple(in_text))
    topic = re.sub(r"\s+(?=[?.,!])", "", " ".join(parser.rest.split())) if intent else text
    return Question(
        text=text,
        kind=kind,
        topic=topic,
        words=_topic_words(topic, parser) if intent else (),
        language=language,
        clock=clock,
        during=during,
        intent=intent,
        said="; ".join([intent.said if intent else "no time asked", *parser.notes]),
        fiscal=during is None and any(mention.fiscal for mention in mentions),
        spans_versions=asks_change or kind not in _OF_ONE_VERSION,
    )


def _read_kind(parser: QueryParser, during: Interval | None) -> tuple[str | None, Intent | None]:
    drop_quoted_times(parser)
    readings = ((name, read(parser)) for name, read in KINDS.items())
    kind, intent = next((each for each in readings if each[1]), (None, None))
    if isinstance(intent, Periods) and intent.mentions and (trust := _TRUST[support(parser.language)]) < SURE:
        kind, intent = (kind, replace(intent, certainty=trust, searches=())) if trust else (None, None)
    if during:
        kind, intent = "period", stated(f"asked for a given window ({_shown(map(_day, during))})", during)
    return read_order(parser, intent) or (kind, intent)


def _topic_words(topic: str, parser: QueryParser) -> tuple[str, ...]:
    """None of them where all are like "happen" or "work on": such a question wants whatever is from then."""
    folded = fold(topic)
    for idle in parser.cues.find_all("idle", folded):
        folded = folded[: idle.start] + " " * (idle.end - idle.start) + folded[idle.end :]
    has_topic = content_words(folded, parser.language)
    return tuple(content_words(topic, parser.language)[:_MOST_WORDS]) if has_topic else ()


def for_fiscal_years(question: Question, conventions: Conventions, starts: set[int | None]) -> Intent:
    """The question's intent. A fiscal one means other days for each month in which a fiscal year `starts`."""
    intent = question.intent
    assert intent is not None
    if not question.fiscal or starts <= {None, conventions.fiscal_start}:
        return intent
    readings = {}
    for month in sorted(starts, key=lambda month: month or 0):
        own = replace(conventions, fiscal_start=month or conventions.fiscal_start)
        readings[month] = read_question(question.text, question.clock, own).intent or intent
    return ByFiscalYear(said=intent.said, certainty=intent.certainty, readings=readings)


def _day(day: int | None) -> np.datetime64 | None:
    return None if day is None else np.datetime64(day, "D")


def _shown(days: Iterable[np.datetime64 | None]) -> str:
    return " to ".join("…" if day is None else str(day) for day in days)
