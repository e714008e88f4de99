"""A question, read once: its kind, and the rest of its words."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo
from math import inf

import numpy as np

from temps_rag.clock import Clock
from temps_rag.intents.as_of import read_as_of
from temps_rag.intents.change import read_change
from temps_rag.intents.cues import SURE, find_extreme
from temps_rag.intents.event import read_event
from temps_rag.intents.fiscal import ByFiscalYear
from temps_rag.intents.hours import read_hours
from temps_rag.intents.intent import Intent, TimeSearch
from temps_rag.intents.order import ALMOST_A_DAY, Earliest, Latest, Next
from temps_rag.intents.parser import QueryParser
from temps_rag.intents.period import Periods, read_periods
from temps_rag.intents.recurring import read_recurring
from temps_rag.intents.version import read_version
from temps_rag.intents.window import read_age, read_exclusions, read_operators, stated
from temps_rag.text.language import question_language
from temps_rag.text.words import content_words
from temps_rag.times import Conventions, Interval, scan, support

# A question whose only words are these asks for whatever is from its time.
_IDLE = frozenset(
    """accomplish accomplished achieve achieved activities activity brief busy came catch chat chatted
    chatting come day deal dealing dealt events everything focus focused focusing going highlights important
    key like look looked main mind month new news note noted notes occupied occurred overview place progress
    recall recap remember remind review roundup rundown speak spend spent spoke stuff summary things think
    thinking took update updates week work worked working write writing written wrote""".split()
)
# More distinct words than this are a pasted document, whose opening is topic enough.
_MOST_WORDS = 48
_OF_A_SERIES = re.compile("last|latest|newest|recent", re.I)


_ORDER_OR_CHANGE = frozenset({"earliest", "next", "event", "change", "version"})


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
    def spans_versions(self) -> bool:
        """Whether it is about order or change, and so needs several versions of a document."""
        return self.kind in _ORDER_OR_CHANGE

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


KINDS: Mapping[str, Callable[[QueryParser], Intent | None]] = {
    "operator": read_operators, "age": read_age, "version": read_version, "recurring": read_recurring,
    "hours": read_hours, "exclusion": read_exclusions, "change": read_change, "as_of": read_as_of,
    "period": read_periods, "event": read_event,
}  # fmt: skip
"""The readers of a question's time. The first that finds its kind wins."""
_ANY_LANGUAGE = read_operators, read_as_of, read_periods, read_event
# With basic support, "before 2015" is read as "2015", so a question's time is not sure.
_TRUST = {"full": SURE, "basic": 0.6, "none": 0.0}


def read_question(
    text: str,
    clock: Clock,
    conventions: Conventions,
    *,
    during: Interval | None = None,
    prefer_current: bool = False,
) -> Question:
    """What `text` wants of time. `during` overrides the times that it names."""
    language = question_language(text, conventions.codes)
    mentions = scan(text, clock.today, conventions, question=True, language=language)
    parser = QueryParser(text, mentions, clock, conventions, language)
    readings = (
        (name, read(parser)) for name, read in KINDS.items() if language == "en" or read in _ANY_LANGUAGE
    )
    kind, intent = next((each for each in readings if each[1]), (None, None))
    if isinstance(intent, Periods) and intent.mentions and (trust := _TRUST[support(language)]) < SURE:
        intent = replace(intent, certainty=trust, searches=()) if trust else None
    if during:
        kind, intent = "period", stated(f"asked for a given window ({_shown(map(_day, during))})", during)
    if extreme := _read_extreme(parser, intent):
        kind, intent = type(extreme).__name__.lower(), extreme
    if intent is None and prefer_current:
        kind, intent = "latest", _latest(parser, said="asked for what is current (prefer_current)")
    topic = re.sub(r"\s+(?=[?.,!])", "", " ".join(parser.rest.split())) if intent else text
    words = content_words(topic, language)[:_MOST_WORDS] if intent else []
    return Question(
        text=text,
        kind=kind if intent else None,
        topic=topic,
        words=() if _IDLE.issuperset(words) else tuple(words),
        language=language,
        clock=clock,
        during=during,
        intent=intent,
        said="; ".join([intent.said if intent else "no time asked", *parser.notes]),
        fiscal=during is None and any(mention.fiscal for mention in mentions),
    )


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


def _latest(parser: QueryParser, said: str) -> Latest:
    today = parser.clock.today
    return Latest(
        said=said,
        searches=(TimeSearch(Interval(None, today), "latest"),),
        follows_updates=True,
        days=(today, today + ALMOST_A_DAY),
    )


def _read_extreme(parser: QueryParser, within: Intent | None) -> Intent | None:
    """The latest, the first or the next: of all time, or `within` the time that the question names."""
    if within and not (within.searches and len(within.searches) == 1 and not any(within.searches[0][1:])):
        return None
    if not (cue := find_extreme(parser)):
        return None
    if within and (
        not (cue.certainty == SURE or cue.phrase)
        or any(mention.form == "range" for mention in within.mentions)
    ):
        return None
    said = f"asked for the {cue.kind} ('{parser.take(cue.start, cue.end)}')"
    today, intent = parser.clock.today, _latest(parser, said)
    # "The latest audit" is one of a series. "Her editor now" may have been replaced in other words.
    found: Latest | Earliest | Next = replace(
        intent, follows_updates=not _OF_A_SERIES.search(parser.text, cue.start, cue.end)
    )
    if cue.kind == "earliest":
        found = Earliest(said=said, searches=(TimeSearch(Interval(None, None), "earliest"),))
    elif cue.kind == "next":
        ahead = TimeSearch(Interval(today, None), "earliest")
        found = Next(said=said, searches=(ahead,), now=today + (parser.clock.time or 0))
    found = replace(found, certainty=cue.certainty, phrase=cue.phrase)
    if within is None:
        return found if cue.certainty == SURE else replace(found, searches=())
    if isinstance(found, Latest):
        found = replace(found, days=(-inf, 1e9), follows_updates=False)
    return replace(
        found,
        said=f"{within.said}, and {said.removeprefix('asked ')}",
        searches=(within.searches[0]._replace(end=found.searches[0].end),),
        certainty=within.certainty,
        mentions=within.mentions,
        within=within,
    )
