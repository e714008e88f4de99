"""Words that ask for a time without naming one: the latest, the first, before or after an event."""

import re
from typing import Literal, NamedTuple

from temps_rag.intents.parser import QueryParser
from temps_rag.times import Mention

SURE, UNSURE = 1.0, 0.2


class Cue(NamedTuple):
    """Where the words are, what they ask for, and how surely they are about time."""

    start: int
    end: int
    kind: Literal["latest", "earliest", "next", "before", "after"]
    certainty: float
    phrase: str = ""
    """The event; or, after "first" and "last", the pair of words that may turn out to be a name."""


_OWNER = r"(?:\b(?:the|our|my|his|her|their|your|its|very)|['’]s|s['’])\s+"
# Things that have a first and a last in space or in a list.
_NOT_IN_TIME = (
    r"(?!\s*-)(?!\s+(?:names?|words?|letters?|characters?|digits?|lines?|rows?|columns?|pages?|paragraphs?"
    r"|chapters?|sections?|sentences?|items?|elements?|entry|index|arguments?|parameters?|bytes?|bits?|steps?"
    r"|floor|aid|class|place|resort|mile|stop|lady|person|principles?|language|gear|base|half|few|two|three"
    r"|four|five|ten|of|\d+)\b)(?=\s+\w)"
)
_NOT_A_FLOW = (
    r"(?!\s+(?:accounts?|assets?|liabilit\w+|ratio|draw|flows?|density|rating|limit|sensor"
    r"|(?:working )?directory|thread|in|of|is|was|through|at|does|and|to|that)\b)(?=\s+\w)"
)
# "The last day of the trip" ends the trip, which need not be the newest thing told about it.
_PART_OF_AN_EVENT = r"\s+(?:day|night|morning|evening|week|weekend|month|year)s?\s+of\b"
# "The next step" is next in a procedure, and "who was the next king" in a story.
_NOT_AHEAD = (
    r"(?!\s+(?:to|door|level|generation|gen|stage|phase|move|best|biggest|largest|highest|one|time)\b)"
)
_NO_PAST = r"^(?!.*\b(?:was|were|did|had|happened|came)\b).*?"
_AHEAD = (
    r"up-?coming|forthcoming|(?<!keeps )coming(?: up| soon| next|(?=\W*$))|soonest|due (?:next|soon)"
    r"|(?:still|lies?|is|are|['’]s) ahead(?! of (?!me|us))|(?:still|yet) to (?:come|happen)"
    r"|in the (?:near )?future|(?:(?<=my )|(?<=our )|(?<=any ))future|approaching(?=\W*$)|imminent"
    r"|from (?:now|today) on(?:wards?)?|going forward|(?<=have )left|(?<=are )(?:left|remaining)(?=\W*$)"
    r"|(?<=^when )will|(?:lined up|on the horizon)(?=\W*$)"
)
_ASKS_WHEN = r"^\W*(?:when|what|which|where)\b(?!.*\b(?:should|happens?)\b)[^?]*?\s"
_NEXT = re.compile(rf"\bnext\b{_NOT_AHEAD}(?!\s+steps?\b)", re.I)
_WHEN_DID = r"\b(?:did|was|were|have|has|had)\b[^?.,;]{1,80}?\s"

# (kind, certainty, pattern whose group is the cue). The first that matches wins.
_EXTREMES: list[tuple[Literal["latest", "earliest", "next"], float, re.Pattern[str]]] = [
    (kind, certainty, re.compile(pattern, re.I))  # type: ignore[misc]
    for kind, certainty, pattern in [
        ("next", SURE, rf"{_NO_PAST}\b({_AHEAD})\b"),
        ("next", SURE, rf"{_NO_PAST}(?:{_OWNER}|^\W*)(next){_NOT_AHEAD}{_NOT_IN_TIME}"),
        ("next", SURE, r"\b((?:have|has)(?:n['’]t| not) (?:yet )?(?:happened|taken place)(?: yet)?)"),
        ("next", SURE, rf"{_NO_PAST}{_ASKS_WHEN}(?<!the )(?<!do )(next)\b(?!\s+to\b)"),
        ("latest", SURE, r"(?<!at the )\b(latest|newest|most[\s-]+recent(?:ly)?|most up[\s-]to[\s-]date)\b"),
        (
            "latest",
            SURE,
            r"\b(currently|presently|nowadays|these days|at present|at the moment|as things stand)\b",
        ),
        (
            "latest",
            SURE,
            r"(?<=\w)(?<!\bfor)(?<!\bby)(?<!\buntil),?\s+((?:right |as of )?now)\b(?!\s+(?:that|on)\b)",
        ),
        ("latest", SURE, rf"(?:{_OWNER}|^\W*)(current|present-day){_NOT_A_FLOW}"),
        ("earliest", SURE, r"(?<!at the )\b(earliest)\b(?!\s+(?:i|we|you|possible)\b)"),
        ("latest", UNSURE, rf"{_OWNER}(last){_PART_OF_AN_EVENT}"),
        ("earliest", UNSURE, rf"{_OWNER}(first){_PART_OF_AN_EVENT}"),
        ("latest", SURE, rf"(?:{_OWNER}|^\W*)(last){_NOT_IN_TIME}"),
        ("earliest", SURE, rf"(?:{_OWNER}|^\W*)(first|original){_NOT_IN_TIME}"),
        ("earliest", SURE, rf"{_OWNER}(original)(?=\s+(?:names?|place|language)\b)"),
        (
            "latest",
            SURE,
            rf"(?<!how long ){_WHEN_DID}(?<!at )(last)(?!\s+(?:for|until|long\w*)\b){_NOT_IN_TIME}",
        ),
        (
            "earliest",
            SURE,
            rf"(?:{_WHEN_DID}|^(?:who|(?:which|what) \w+)\s+)(?<!at )(?<!the )(first){_NOT_IN_TIME}",
        ),
        ("earliest", SURE, r"\b(originally)\b"),
        (
            "earliest",
            SURE,
            r"^\W*(?:which|what)\b(?!.*\b(?:or|do|should)\b).*\b(?:\w+ed|came)\b.*\s(first)\W*$",
        ),
        ("earliest", SURE, r"\b(?:which|what) (?:version|release)\b[^?,]{0,60}\b(introduced)\b"),
        ("earliest", UNSURE, r"^\W*when did (?:i|we|you|they) (start|begin) \w+ing\b"),
        ("earliest", UNSURE, r"\b(oldest|initial(?:ly)?|at first)\b"),
        ("earliest", UNSURE, r"\b(?:did|was|were|came|\w+ed)\b[^?,]{0,80}\s(first)\W*$"),
        (
            "latest",
            SURE,
            r"^(?!.*\bhow long\b).*?\b(?:\w+ed|ran|came|went|left|spoke|sent)(?: \w+)?\s(?<!at )(last)\W*$",
        ),
        ("latest", UNSURE, r"\b(recent(?:ly)?|lately|any ?more|still)\b"),
    ]
]
_ANY_EXTREME = re.compile(
    r"la(?:te|st)|newest|recent|date\b|current|present|now|these days|moment|stand|earliest|first|original"
    r"|oldest|initial|more|still|next|com(?:e|ing)|soon|ahead|future|happen"
    r"|approach|imminent|from today|forward|left|remaining|will|lined|horizon|place|introduced|start|begin",
    re.I,
)

_EVENT = r"\s+(?P<event>[^\s?;][^?;]{1,200})"
_EVENTS: list[tuple[Literal["before", "after"], re.Pattern[str]]] = [
    (
        "before",
        re.compile(rf"\b(?:before|prior to|preceded|preceding|predecessor (?:of|to)){_EVENT}", re.I),
    ),
    (
        "after",
        re.compile(
            rf"\b(?:after|(?<!the )following|succeeded|replaced|followed|took over from|successor (?:of|to)"
            rf"|since){_EVENT}",
            re.I,
        ),
    ),
]
# A span of time, an idiom or an instruction, where the words of the event are the topic itself.
_NO_SEQUENCE = re.compile(
    r"\b(?:(?:named|look\w*|modell?ed|sought|take[ns]?)\s+after|how (?:long|soon|many (?:\w+ )?"
    r"(?:minutes|hours|days|weeks|months|years))|should|must|(?:can|do|shall) (?:i|we|you)|how to)\b",
    re.I,
)


_AS_OF = re.compile(
    r"\b(?:as (?:of|at|on)|(?:in (?:force|effect|place)|valid) (?:on|in|at))\s+(?:the\s+)?$", re.I
)


_EXTREME_OF: dict[str, Literal["latest", "earliest", "next"]] = {
    "latest": "latest",
    "now": "latest",
    "first": "earliest",
    "next": "next",
}


def says_as_of(parser: QueryParser, mention: Mention) -> bool:
    """Whether a time is asked for what was in force at it."""
    if parser.language != "en":
        return any(
            cue.kind == "as_of" and max(mention.start - cue.end, cue.start - mention.end) < 6
            for cue in parser.cues
        )
    return bool(_AS_OF.search(parser.text, 0, mention.start))


def find_extreme(parser: QueryParser) -> Cue | None:
    """The words that ask for the newest, the oldest or the next, if any."""
    if parser.language != "en":
        found = [
            Cue(c.start, c.end, _EXTREME_OF[c.kind], SURE if c.sure else UNSURE)
            for c in parser.cues
            if c.kind in _EXTREME_OF
        ]
        return max(found, key=lambda cue: cue.certainty, default=None)
    text = parser.rest
    if any(mention.last is None for mention in parser.mentions) and (ahead := _NEXT.search(text)):
        return Cue(*ahead.span(), "earliest", SURE)  # "The next change after 2020" is the first from then on.
    if not _ANY_EXTREME.search(text):
        return None
    for kind, certainty, pattern in _EXTREMES:
        match = pattern.search(text)
        if match and not _is_name(text, *match.span(1)):
            ambiguous = match[1].lower() in ("first", "last", "original")
            phrase = " ".join(text[match.start(1) :].split()[:2]) if ambiguous else ""
            return Cue(*match.span(1), kind, certainty, phrase)
    return None


def find_event(parser: QueryParser) -> Cue | None:
    """The event that the answer should precede or follow, if any."""
    text = parser.rest
    for cue in parser.cues:
        if cue.event and cue.kind in ("before", "after"):
            span = min(cue.start, cue.event[0]), max(cue.end, cue.event[1])
            return Cue(*span, cue.kind, SURE if cue.sure else UNSURE, text[slice(*cue.event)])
    if parser.language != "en":
        return None
    found = [(match.start(), kind, match) for kind, pattern in _EVENTS if (match := pattern.search(text))]
    if not found or _NO_SEQUENCE.search(text):
        return None
    start, kind, match = min(found, key=lambda each: each[0])
    # "After the merger, who ..." ends at the comma; "succeeded Amadi as manager" at the role.
    opens_question = not text[:start].strip()
    end = (
        r",|\s(?:who|what|which|where|how)\b"
        if opens_question
        else r",\s*(?:who|what|which|where|how)\b|\sas\s"
    )
    event = re.split(end, match["event"], maxsplit=1, flags=re.I)[0]
    return Cue(start, match.start("event") + len(event), kind, SURE, event.strip())


def _is_name(text: str, start: int, end: int) -> bool:
    """Whether a capital marks the word as part of a name, as in "the First National Bank"."""
    in_sentence_case = any(word.islower() and len(word) > 3 for word in text.split())
    return (
        text[start:end].istitle()
        and in_sentence_case
        and text[:start].rstrip()[-1:] not in ("", ".", "?", "!")
    )
