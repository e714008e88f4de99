"""One pass over a text: find the words that every time needs, and try the rules only there."""

import re
from functools import cache

from temps_rag.times.folding import fold
from temps_rag.times.grammar import Reader, Term, index_rules
from temps_rag.times.interval import USUAL, Conventions, Mention
from temps_rag.times.ranges import mentions_from
from temps_rag.times.rules import LINKS, RULES, TRIGGERS
from temps_rag.times.rules.recurring import complete
from temps_rag.times.story import leave_section, remember
from temps_rag.times.words import any_of

_INDEX = index_rules(RULES)
_LEADS = (_INDEX.keys() | LINKS) - TRIGGERS - {key for key in _INDEX if key[0] == "0"}
_MAX_LEAD_WORDS, _LEAD_WIDTH = 7, 60


@cache
def _triggers() -> re.Pattern[str]:
    return re.compile(rf" (?:0+|[hqw](?=0)|{any_of(TRIGGERS)}(?![a-z]))")


def scan(
    text: str, anchor: int | None, conventions: Conventions = USUAL, *, question: bool = False
) -> list[Mention]:
    """The times in `text`, in order and without overlap.

    `anchor` is the day number on which it was written; without one, relative words are left out.
    `question` reads it as a user's query, which may be terse and looks to the past.
    """
    text = f"\n{text}\n"
    folded, shape = fold(text)
    search = _triggers().search
    trigger = search(shape)
    if trigger is None:
        return []
    reader = Reader(text, folded, shape, anchor, anchor, conventions, question, _INDEX, complete)
    mentions: list[Mention] = []
    floor = 0
    while trigger:
        position = trigger.end()
        if reader.section_end and position > reader.section_end:
            leave_section(reader)
        if first := _term_around(reader, trigger.start() + 1, floor):
            for term, mention in mentions_from(first, reader, floor):
                floor = position = max(term.end, position)
                if mention:
                    mentions.append(mention)
                    remember(term, mention, reader)
        trigger = search(shape, position - 1)
    return mentions


def _term_around(reader: Reader, trigger: int, floor: int) -> Term | None:
    """The term that starts furthest back among the words that lead up to a trigger."""
    shape, start = reader.shape, trigger
    starts: list[int] = []
    low = max(trigger - _LEAD_WIDTH, floor)
    for word in reversed(shape[low:trigger].rsplit(None, _MAX_LEAD_WORDS)[-_MAX_LEAD_WORDS:]):
        if word not in _LEADS:
            break
        start = shape.rindex(word, low, start)
        if word in _INDEX and shape[start - 1] == " ":
            starts.append(start)
    for start in reversed(starts):
        term = reader.term_at(start)
        # One that stops short must lead on to the trigger, as "three" does in "three and six months ended".
        if term and (term.end > trigger or not reader.foreseen.keys().isdisjoint(range(term.end, trigger))):
            return term
    return reader.term_at(trigger)
