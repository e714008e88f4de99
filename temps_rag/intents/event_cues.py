"""Reading the events that a question counts from."""

from temps_rag.intents.event import AroundEvent, Event, TwoEvents, WithinEvents
from temps_rag.intents.order_cues import find_order, is_name
from temps_rag.intents.parser import SURE, UNSURE, QueryParser
from temps_rag.text.words import content_words
from temps_rag.times.cues import Found
from temps_rag.times.days import shift

Span = tuple[int, int]

_LONGEST_EVENT = 200
# "Two weeks after" is met within this share of a week either way.
_SLACK = 0.45


def read_sequence(parser: QueryParser) -> TwoEvents | None:
    """ "Did A happen before B?", "Which came first, A or B?", "How long passed between A and B?"."""
    if parser.mentions:
        return None
    spans, direction = None, 0
    if cue := next(parser.find_outside_times("which_first"), None):
        spans = _choices(parser, cue)
    elif parser.find("how_long") and (cue := next(parser.find_outside_times("time_between"), None)):
        spans = _split(parser, _event_of(parser, cue))
    elif (cue := _find_side(parser)) and cue.sure and parser.find("yes_or_no") and not parser.find("again"):
        direction = -1 if _side(cue) == "before" else 1
        spans = _clause(parser, cue, before=not parser.cues.event_first), _event_of(parser, cue)
    if cue is None or spans is None:
        return None
    one, two = (_event(parser, span) for span in spans)
    if not (one and two):
        return None
    said = f"asked about two events ('{parser.take_cue(cue)}')"
    return TwoEvents(said=said, events=(one, two), direction=direction)


def read_event_offset(parser: QueryParser) -> AroundEvent | None:
    """ "The day after the marathon", "two weeks before the launch", "on the same day as the storm"."""
    if parser.mentions or not (cue := next(parser.find_outside_times("event_offset"), None)):
        return None
    unit = shift(0, 1, cue.value("unit", "day"))
    days = unit * float(cue.value("count", "1"))
    if not (_side(cue) or cue.value("within")):
        away = 1.0 - unit, unit - 1.0
    elif cue.value("count") and not cue.value("within"):
        away = days - _SLACK * unit, days + _SLACK * unit
    else:
        away = 1.0, days + _SLACK * unit * (not cue.value("within"))
    return _around(parser, cue, away)


def read_event(parser: QueryParser) -> AroundEvent | None:
    """The event that the answer should precede or follow, if any."""
    cue = None if parser.mentions else _find_side(parser)
    return cue and _around(parser, cue, None)


def read_between_events(parser: QueryParser) -> WithinEvents | None:
    """ "Between moving house and starting the job"."""
    if parser.mentions or not (cue := next(parser.find_outside_times("between_events"), None)):
        return None
    span = _event_of(parser, cue)
    one, two = (_event(parser, part) for part in _split(parser, span) or (span[:1] * 2,) * 2)
    if not (one and two):
        return None
    return WithinEvents(said=f"asked between two events ('{_take(parser, cue, span)}')", events=(one, two))


def read_during_event(parser: QueryParser) -> WithinEvents | None:
    """ "During the trip", "while the lift was out"."""
    if parser.mentions or not (cue := next(parser.find_outside_times("during_event"), None)):
        return None
    span, order = _event_of(parser, cue), find_order(parser)
    if order and order.found.sure and span[0] <= order.found.start < span[1]:
        return None  # "During the last audit" asks for the last audit.
    if not (event := _event(parser, span)):
        return None
    return WithinEvents(said=f"asked during an event ('{_take(parser, cue, span)}')", events=(event,))


def _find_side(parser: QueryParser) -> Found | None:
    """The first "before" or "after", unless it counts a place, as in "the one before the latest"."""
    cue = min(parser.find_outside_times("event"), key=lambda each: (not each.sure, each.start), default=None)
    return None if cue is None or parser.find("not_a_sequence") or _counts_a_place(parser, cue) else cue


def _counts_a_place(parser: QueryParser, cue: Found) -> bool:
    order = find_order(parser)
    return (
        order is not None and order.found.sure and order.found.start < cue.end and cue.start < order.found.end
    )


def _side(cue: Found) -> str:
    """ "before" or "after", from whichever list of the cue gives one."""
    return next(
        (slot.value for slot in cue.slots if slot.name in ("side", "bare_side", "day_beside", "precedes")), ""
    )


def _around(parser: QueryParser, cue: Found, days_away: tuple[float, float] | None) -> AroundEvent | None:
    span, again = _event_of(parser, cue), parser.find("again")
    if not (event := _event(parser, span)):
        return None
    if again:
        parser.take_cue(again)
    side = _side(cue) or "after"
    # In "Has it happened again since the outage?", the event is all the topic that there is.
    is_topic = again and not content_words(
        parser.rest[: min(span[0], cue.start)] + parser.rest[max(span[1], cue.end) :], parser.language
    )
    words = _take(parser, cue, cue[:2] if is_topic else span)
    return AroundEvent(
        said=f"asked {'at a distance from' if days_away else side} an event ('{words}')",
        certainty=SURE if cue.sure else UNSURE,
        event=event,
        direction=1 if side == "after" else -1,
        days_away=days_away,
        excludes_event=bool(again or days_away),
    )


def _event_of(parser: QueryParser, cue: Found) -> Span:
    return _clause(parser, cue, before=parser.cues.event_first)


def _clause(parser: QueryParser, cue: Found, *, before: bool) -> Span:
    """The rest of the clause on one side of a cue."""
    # A clause that opens the question runs on into it: "After the merger who ran the mill?"
    opens = not parser.folded[: cue.start].strip(" ¿")
    names = ["sentence_end", "clause_end", *["opening_end"] * opens]
    stops = [stop for name in names for stop in parser.cues.find_all(name, parser.folded)]
    # The comma in "ordered it, before we left" ends no clause that is wanted.
    start, end = len(parser.folded[: cue.start].rstrip(" ,、")), cue.end + 1
    if before:
        return max([start - _LONGEST_EVENT, 0, *(stop.end for stop in stops if stop.end < start)]), cue.start
    return cue.end, min(
        [end + _LONGEST_EVENT, len(parser.text), *(stop.start for stop in stops if stop.start > end)]
    )


def _choices(parser: QueryParser, cue: Found) -> tuple[Span, Span] | None:
    """The two sides of "or", or else of "and", without the cue that stands before or after them."""
    if not (joint := parser.find("or") or parser.find("and")):
        return None
    (start, _), (_, end) = _clause(parser, joint, before=True), _clause(parser, joint, before=False)
    start, end = (max(start, cue.end), end) if cue.end <= joint.start else (start, min(end, cue.start))
    return (start, _own_start(joint)), (joint.end, end)


def _split(parser: QueryParser, span: Span) -> tuple[Span, Span] | None:
    """The two sides of the first "and" in a span."""
    joint = next(parser.cues.find_all("and", parser.folded[: span[1]], span[0]), None)
    return joint and ((span[0], _own_start(joint)), (joint.end, span[1]))


def _own_start(joint: Found) -> int:
    """Where "and" itself starts. In Korean it is the ending of a word of the topic."""
    return max([joint.start, *(slot.end for slot in joint.slots if slot.name == "topic")])


def _event(parser: QueryParser, span: Span) -> Event | None:
    """The event that a span names. "The last repair" is the newest of the repairs."""
    start, end = span
    words, which = parser.rest[start:end], 0
    for name, sign in (("latest", 1), ("earliest", -1)):
        for cue in parser.find_outside_times(name):
            if cue.sure and start <= cue.start and cue.end < end and not is_name(parser, cue):
                words, which = parser.rest[start : cue.start] + parser.rest[cue.end : end], sign
    words = " ".join(words.split()).strip("'’")
    return Event(words, parser.language, which) if content_words(words, parser.language) else None


def _take(parser: QueryParser, cue: Found, span: Span) -> str:
    return parser.take(min(cue.start, span[0]), max(cue.end, span[1])).strip()
