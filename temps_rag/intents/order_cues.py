"""Reading a place in time's order: the latest, the first, the next, the last but one, the last two."""

import re
from dataclasses import replace
from math import inf
from typing import NamedTuple

from temps_rag.intents.event import AroundEvent
from temps_rag.intents.intent import Intent, TimeSearch
from temps_rag.intents.order import ALMOST_A_DAY, Earliest, Latest, Next, Order
from temps_rag.intents.parser import SURE, UNSURE, QueryParser
from temps_rag.times import Interval
from temps_rag.times.cues import Found
from temps_rag.times.interval import ALL_TIME

# For each cue, its kind and the end that it counts from. Of two that are equally sure, the first wins.
_CUES = {
    "nth_latest": ("nth", "latest"),
    "last_n": ("last_n", "latest"),
    "first_n": ("first_n", "earliest"),
    "next": ("next", "next"),
    "nth_earliest": ("nth", "earliest"),
    "latest": ("latest", "latest"),
    "earliest": ("earliest", "earliest"),
    "current": ("current", "latest"),
    "previous": ("nth", "latest"),
}
_MOST_PLACES = 12
_QUOTED = re.compile('"[^"]+"|“[^”]+”|«[^»]+»|《[^》]+》|「[^」]+」')
_FAR_AHEAD = 1e9


class OrderCue(NamedTuple):
    """The words that ask for a place in order."""

    found: Found
    kind: str
    end: str
    """Where the counting starts: "latest", "earliest" or "next"."""
    places: tuple[int, ...] = (1,)


def find_order(parser: QueryParser) -> OrderCue | None:
    """The surest such words, if there are any."""
    unsure = None
    for name, (kind, end) in _CUES.items():
        for found in parser.find_outside_times(name):
            if (places := _places(kind, found)) and not is_name(parser, found):
                if found.sure:
                    return OrderCue(found, kind, end, places)
                unsure = unsure or OrderCue(found, kind, end, places)
    return unsure


def _places(kind: str, found: Found) -> tuple[int, ...]:
    if kind not in ("nth", "last_n", "first_n"):
        return (1,)
    count = float(found.value("place") or found.value("ordinal") or found.value("count", "2"))
    if count not in range(2, _MOST_PLACES + 1):
        return ()
    return (int(count),) if kind == "nth" else tuple(range(1, int(count) + 1))


def is_name(parser: QueryParser, found: Found) -> bool:
    """Whether a capital or quotation marks make the words part of a name, as in "the First National Bank"."""
    text = parser.text
    if any(each.start() < found.start < each.end() < len(text) - 1 for each in _QUOTED.finditer(text)):
        return True
    if not text[found.start : found.end].istitle() or text[: found.start].rstrip(" ¿¡")[-1:] in ".?!":
        return False
    if parser.cues.nouns_have_capitals:
        return text[found.end :].lstrip()[:1].isupper()
    words = text.split()
    return "".join(words[1:2]).islower() or any(word.islower() and len(word) > 3 for word in words)


def current(parser: QueryParser, said: str, kind: type[Latest] = Latest) -> Latest:
    """The intent of a question about what holds now."""
    today = parser.clock.today
    return kind(
        said=said,
        searches=(TimeSearch(Interval(None, today), "latest"),),
        days=(today, today + ALMOST_A_DAY),
    )


def read_in_force(parser: QueryParser) -> Latest | None:
    """ "In force today" asks what holds now, and not what was written today."""
    today = parser.clock.today
    if [mention[2:4] for mention in parser.mentions] != [(today, today)]:
        return None
    cue = parser.find_around("as_of", *parser.mentions[0][:2])
    return cue and current(parser, f"asked for the latest ('{parser.take_cue(cue)}')")


def read_order(parser: QueryParser, within: Intent | None) -> tuple[str, Intent] | None:
    """The kind and the intent of a place in order: of all time, or `within` what the question names."""
    if within is None:
        cue = find_order(parser)
        return cue and (cue.kind, _order(parser, cue))
    is_event = isinstance(within, AroundEvent)
    is_one_period = [search[1:] for search in within.searches] == [(None, False)]
    if not (is_event or is_one_period) or any(mention.form == "range" for mention in within.mentions):
        return None
    cue = find_order(parser)
    if is_event or within.searches[0].days.last is None:
        # "The next change after 2020" is the first from then on, and need not be ahead of today.
        following = next(parser.find_outside_times("following"), cue and cue.end == "next" and cue.found)
        cue = OrderCue(following, "earliest", "earliest") if following else cue
    if cue is None or not (cue.found.sure or cue.found.may_be_name) or (is_event and cue.kind == "current"):
        return None
    order = _order(parser, cue)
    said = f"{within.said}, and {order.said.removeprefix('asked ')}"
    if isinstance(within, AroundEvent):
        within = replace(within, excludes_event=True)
    if isinstance(order, Latest):
        order = replace(order, days=(-inf, parser.clock.today + 1 if is_event else _FAR_AHEAD))
    searches = tuple(search._replace(end=order.searches[0].end) for search in within.searches)
    return "event" if is_event else cue.kind, replace(
        order,
        said=said,
        searches=searches,
        certainty=within.certainty,
        mentions=within.mentions,
        within=within,
    )


def _order(parser: QueryParser, cue: OrderCue) -> Order:
    found, today = cue.found, parser.clock.today
    following = parser.rest[found.end :].split() if parser.cues.spaced else parser.rest[found.end :][:2]
    phrase = parser.text[found.start : found.end] + " " * parser.cues.spaced + "".join(following[:1])
    wanted = f"number {cue.places[0]} from the {cue.end}" if cue.kind == "nth" else f"the {cue.end}"
    said = f"asked for {wanted}{f' {len(cue.places)}' * (len(cue.places) > 1)} ('{parser.take_cue(found)}')"
    order: Order
    if cue.end == "earliest":
        order = Earliest(said=said, searches=(TimeSearch(ALL_TIME, "earliest"),))
    elif cue.end == "next":
        ahead = TimeSearch(Interval(today, None), "earliest")
        order = Next(said=said, searches=(ahead,), now=today + (parser.clock.time or 0))
    elif cue.kind == "current":
        order = current(parser, said)
    else:
        order = replace(current(parser, said), has_happened=not parser.find("about_plans"))
    return replace(
        order,
        places=cue.places,
        quoted=tuple(day for each in parser.quoted for day in (each.first, each.last) if day is not None),
        series=found.value("topic") or parser.rest[found.end :],
        phrase=phrase.rstrip("?.,!;: ") if found.may_be_name and following else "",
        certainty=SURE if found.sure else UNSURE,
        searches=order.searches if found.sure or found.may_be_name else (),
    )
