"""What a question asks of time: its kind, the periods that it names, and the rest of its words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from temps_rag.scoring.cues import Cue, find_event, find_extreme
from temps_rag.times import scan
from temps_rag.times.interval import Conventions, Interval, Mention

Kind = Literal["during", "as_of", "before", "after", "latest", "earliest", "before_event", "after_event"]

_AS_OF = re.compile(
    r"\b(?:as (?:of|at|on)|(?:in (?:force|effect|place)|valid) (?:on|in|at))\s+(?:the\s+)?$", re.I
)
# "the driver born in 1986" tells which driver, not which time is asked about.
_DESCRIBES = re.compile(
    r"(?:\b(?:born|founded|built|established|formed|created|launched|opened|died)\b[^,;?]{0,30}|\([^)]*)$",
    re.I,
)
_JOINS = re.compile(r"\b(?:and|or|vs|versus|than|to|with|against)\b(?:\W+\w+){0,3}\W*$|^\W*$", re.I)
_KIND_OF_FORM: dict[str, Kind] = {"before": "before", "until": "before", "after": "after", "since": "after"}
_MOST_PERIODS = 12


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A question's demand on time."""

    text: str
    today: int
    kind: Kind
    topic: str
    """The question without its time words."""
    mentions: tuple[Mention, ...] = ()
    """The times asked about; none for the latest, the earliest and the event kinds."""
    cue: Cue | None = None
    """The words that ask for an extreme or name an event. Beside `mentions`, an extreme within them."""

    @property
    def periods(self) -> tuple[Interval, ...]:
        """The days asked about."""
        return tuple(Interval(mention.first, mention.last) for mention in self.mentions)


def read_question(text: str, today: int, conventions: Conventions) -> Question | None:
    """What `text`, asked on the day `today`, wants of time; None if it shows no sign of time."""
    return understand(text, today, scan(text, today, conventions, question=True))


def understand(text: str, today: int, mentions: Sequence[Mention]) -> Question | None:
    """The same, given the times that were read in `text`."""
    rest = text
    for mention in mentions:
        if mention.form != "present":
            rest = _blank(rest, mention.start, mention.end)
    asked = _asked(text, mentions)
    cue = find_extreme(rest) if asked else find_event(rest) or find_extreme(rest)
    if cue:
        rest = _blank(rest, cue.start, cue.end)
    if asked:
        kind = _KIND_OF_FORM.get(asked[0].form, "during") if len(asked) == 1 else "during"
        if kind == "during" and _AS_OF.search(text, 0, asked[0].start):
            kind = "as_of"
    elif cue:
        kind = cue.kind
    else:
        return None
    topic = re.sub(r"\s+(?=[?.,!])", "", " ".join(rest.split()))
    return Question(text=text, today=today, kind=kind, topic=topic, mentions=asked, cue=cue)


def _blank(text: str, start: int, end: int) -> str:
    """`text` with spaces over a span and the preposition that led to it."""
    if lead := re.search(
        r"\b(?:in|on|during|as of|for|at)\s+(?:the\s+)?$", text[max(start - 16, 0) : start], re.I
    ):
        start -= len(lead[0])
    return text[:start] + " " * (end - start) + text[end:]


def _asked(text: str, mentions: Sequence[Mention]) -> tuple[Mention, ...]:
    """The mentions that the answer must fit, without those that only describe the subject."""
    named = [mention for mention in mentions if mention.form != "present"][:_MOST_PERIODS]
    if len(named) < 2:
        return tuple(named)
    if len(named) == 2 and (both := _between(*named)) is not None:
        return both
    if all(_JOINS.search(text[one.end : two.start]) for one, two in pairwise(named)):
        return tuple(named)
    ranges = [mention for mention in named if mention.form == "range"]
    leads = zip([0, *(mention.end for mention in named)], named, strict=False)
    direct = [m for after, m in leads if not _DESCRIBES.search(text, max(m.start - 50, after), m.start)]
    return tuple([mention for mention in ranges if mention in direct] or direct or named)


def _between(one: Mention, two: Mention) -> tuple[Mention, ...] | None:
    """The range that "after A but before B" leaves; None for any other pair, or if it leaves nothing."""
    lower, upper = (one, two) if one.last is None else (two, one)
    if lower.last is not None or upper.first is not None or lower.first is None or upper.last is None:
        return None
    if lower.first > upper.last:
        return None
    days = lower.first, upper.last
    return (Mention(one.start, two.end, *days, "period", days, days),)
