"""A question, read once: its kind, and the rest of its words."""

import re
from collections.abc import Callable, Sequence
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
from temps_rag.text.language import detect_language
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A question's demand on time."""

    text: str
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


KINDS: Sequence[Callable[[QueryParser], Intent | None]] = (
    read_operators, read_age, read_version, read_recurring, read_hours, read_exclusions, read_change,
    read_as_of, read_periods, read_event,
)  # fmt: skip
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
    language = detect_language(text, conventions.codes)
    mentions = scan(text, clock.today, conventions, question=True, language=language)
    parser = QueryParser(text, mentions, clock, conventions, language)
    intent = next(
        filter(None, (read(parser) for read in KINDS if language == "en" or read in _ANY_LANGUAGE)), None
    )
    if isinstance(intent, Periods) and intent.mentions and (trust := _TRUST[support(language)]) < SURE:
        intent = replace(intent, certainty=trust, searches=()) if trust else None
    if during:
        intent = stated(f"asked for a given window ({_shown(during)})", during)
    intent = _read_extreme(parser, intent) or intent
    if intent is None and prefer_current:
        intent = _latest(parser, said="asked for what is current (prefer_current)")
    topic = re.sub(r"\s+(?=[?.,!])", "", " ".join(parser.rest.split())) if intent else text
    words = content_words(topic, language)[:_MOST_WORDS] if intent else []
    return Question(
        text=text,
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


def _shown(days: Interval) -> str:
    return " to ".join("…" if day is None else str(np.datetime64(day, "D")) for day in days)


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
