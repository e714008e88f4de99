"""A named time: "in 1996", "last week", "from 1994 to 1998", "before 1990", "in 2018 and 2023"."""

import re
from dataclasses import dataclass
from itertools import pairwise

from temps_rag.intents.intent import Intent, TimeMatch, TimeSearch, either
from temps_rag.intents.overlap import on_mention
from temps_rag.intents.parser import QueryParser
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.topic import Topic
from temps_rag.times import Interval, Mention

MOST_PERIODS = 12
_A_WEEKEND = 3
# "the driver born in 1986" and "the 1984 film" tell which one is meant, not which time is asked about.
_DESCRIBES = re.compile(
    r"(?:\b(?:born|founded|built|established|formed|created|launched|opened|died)\b[^,;?]{0,30}|\([^)]*)$",
    re.I,
)
_NAMES_A_WORK = re.compile(
    r"(?: [\w-]+){0,2} (?:film|movie|novel|book|album|song|single|hit|play|musical|opera|game|series|sitcom"
    r"|show|painting|poem|memoir|classic|thriller|comedy|drama|documentary|remake|bestseller|model)\b",
    re.I,
)
_DETERMINER = re.compile(r"(?:\b(?:the|a|an|his|her|their|its|my|our|which|that)|['’]s)\s+$", re.I)
_JOINS = re.compile(
    r"\b(?:and|or|vs|versus|than|to|with|against)\b(?:\W+\w+){0,3}\W*$|^\W*$|^\W*\w{1,3}\W*$", re.I
)


@dataclass(frozen=True, kw_only=True)
class Periods(Intent):
    """What falls in the asked time, or was in force during it."""

    asked: tuple[Mention, ...]

    def compare(self, times: Timeline, topic: Topic) -> TimeMatch:
        return either([on_mention(times, topic, mention) for mention in self.asked])


def read_periods(parser: QueryParser) -> Periods | None:
    """The times that the grammar read, if the answer must fit any."""
    if not (asked := _choose(parser)):
        return None
    parser.take_all([each for each in parser.mentions if not _names_a_work(parser.text, each)])
    days = [
        first
        for _, _, first, last, *_ in asked
        if first is not None and last is not None and last - first < _A_WEEKEND
    ]
    return Periods(
        said=f"asked {parser.take_all(asked)}",
        searches=tuple(TimeSearch(Interval(each.first, each.last)) for each in asked),
        mentions=asked,
        asked=asked,
        habits_near=min(days, default=None),
    )


def _choose(parser: QueryParser) -> tuple[Mention, ...]:
    """The times that the answer must fit, without those that only describe its subject."""
    text, named = parser.text, parser.mentions
    if len(named) > MOST_PERIODS:
        parser.notes.append(f"only the first {MOST_PERIODS} of {len(named)} times were read")
        named = named[:MOST_PERIODS]
    plain = [mention for mention in named if not _names_a_work(text, mention)]
    if len(plain) == 2 and (both := _between(*plain)):
        return (both,)
    if parser.language != "en" or all(_JOINS.search(text[a.end : b.start]) for a, b in pairwise(plain)):
        return tuple(plain)
    leads = zip([0, *(mention.end for mention in plain)], plain, strict=False)
    direct = [m for after, m in leads if not _DESCRIBES.search(text, max(m.start - 50, after), m.start)]
    return tuple([mention for mention in direct if mention.form == "range"] or direct or plain)


def _names_a_work(text: str, mention: Mention) -> bool:
    return bool(
        text[mention.start : mention.end].isdigit()
        and _NAMES_A_WORK.match(text, mention.end)
        and _DETERMINER.search(text, max(mention.start - 10, 0), mention.start)
    )


def _between(one: Mention, two: Mention) -> Mention | None:
    """The period that "after A but before B" leaves; None for any other pair, or if it leaves nothing."""
    lower, upper = (one, two) if one.last is None else (two, one)
    if lower.last is not None or upper.first is not None or lower.first is None or upper.last is None:
        return None
    return None if lower.first > upper.last else period(lower.first, upper.last, one.start, two.end)


def period(first: int, last: int, start: int = 0, end: int = 0) -> Mention:
    """Days, as if the grammar had read them at a span."""
    return Mention(start, end, first, last, "period", (first, last), (first, last))
