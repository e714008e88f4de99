"""One pass over English text: find the words that every time needs, and try the rules only there."""

import re
from functools import cache

from temps_rag.times.days import month_start
from temps_rag.times.interval import Conventions, Form, Mention
from temps_rag.times.languages.en.folding import fold
from temps_rag.times.languages.en.grammar import Reader, index_rules
from temps_rag.times.languages.en.links import mentions_from
from temps_rag.times.languages.en.rules import LINKS, RULES, TRIGGERS
from temps_rag.times.languages.en.rules.recurring import complete
from temps_rag.times.languages.en.sentences import clause_after, clause_before, tense
from temps_rag.times.languages.en.words import MONTHS, any_of
from temps_rag.times.reading import Term
from temps_rag.times.story import leave_section, remember

_INDEX = index_rules(RULES)
_LEADS = (_INDEX.keys() | LINKS) - TRIGGERS - {key for key in _INDEX if key[0] == "0"}
_MAX_LEAD_WORDS, _LEAD_WIDTH = 7, 60


@cache
def _triggers() -> re.Pattern[str]:
    return re.compile(rf" (?:0+|[hqw](?=0)|{any_of(TRIGGERS)}(?![a-z]))")


# Reports and messages speak from the day they were written; histories name their years.
_FROM_TODAY = re.compile(
    r" (?:said|says|yesterday|today|tomorrow|tonight|ago|(?:mon|tues|wednes|thurs|fri|satur|sun)day(?! +0)"
    r"|(?<!the )(?:last|this|next) (?:week|month|year|night)|(?:i|we) (?:m|am|re|ve|ll|just))(?= )"
)


_NEXT_DATE = re.compile(rf" ({any_of(MONTHS)})(?: \d\d?(?:st|nd|rd|th)?)?(?: ?,)? ([12]\d\d\d)\b")


_HABIT_BEFORE = re.compile(
    r"\b(?:every|each|annually|usually|typically|normally|traditionally) (?:[a-z]+ ){0,3}\Z"
)


_HABIT_AFTER = re.compile(r",? (?:of )?(?:every|each) (?:week|month|year)\b")


_ASKS_AHEAD = re.compile(
    r"\b(?:will|ll|shall|going to|upcoming|due|scheduled|planned|planning|expected|coming"
    r"|expires?|starts|begins|(?:my|your|our|any|have) plans?"
    r"|(?:is|are|am) (?:[a-z]+ ){0,3}(?:[a-z]+ing|free|available|open|on)"
    r"|what'?s (?:on|happening)|(?:can|could|should) (?:we|i)|(?:can|could) you (?:come|make|meet|do|join)"
    r"|do (?:i|we|you) have|how about|let'?s)\b"
)


_ASKS_BACK = re.compile(r"\b(?:did|was|were|had|happened)\b")


_LOOK_AHEAD = 2000


class English(Reader):
    """What the engine asks about English sentences."""

    __slots__ = ()
    clause_before = clause_before
    tense = tense

    def asks_ahead(self, term: Term) -> bool:
        sentence = clause_before(self, term.start) + clause_after(self, term.start)
        return bool(_ASKS_AHEAD.search(sentence)) and not _ASKS_BACK.search(sentence)

    def foretells(self, start: int, end: int) -> bool:
        return " will " in clause_before(self, start) + clause_after(self, end)

    def is_habit(self, term: Term) -> bool:
        before = _HABIT_BEFORE.search(self.folded, max(term.start - 36, 0), term.start)
        if before and before[0].startswith(("every", "each")):  # But not "every order from May".
            return before[0].count(" ") < 3 or before[0].split()[1] in ("year", "week", "month")
        return bool(before or _HABIT_AFTER.match(self.folded, term.end))

    def is_aside(self, term: Term, form: Form, start: int) -> bool:
        if form == "since" and self.folded.startswith("since", start):
            return True
        is_bare = term.grain == "year" and term.end - term.start == 4
        return is_bare and self.previous(term.start) in ("the", "(", "a")

    def signs_of_news(self, end: int) -> tuple[int, int]:
        sample = self.shape[:end]
        return len(_FROM_TODAY.findall(sample)), sample.count(" 0000 ")

    def next_date(self, position: int) -> int | None:
        found = _NEXT_DATE.search(self.folded, position, position + _LOOK_AHEAD)
        return month_start(int(found[2]), MONTHS[found[1]]) + 14 if found else None


def compile_english() -> None:
    """Compile the patterns that are otherwise compiled when a text first needs them."""
    for choice in set(_INDEX.values()):
        choice.first("", 0)
        for pattern, _ in choice.rules:
            pattern.match("", 0)


def read_english(text: str, anchor: int | None, conventions: Conventions, question: bool) -> list[Mention]:
    """The times in English text; see `scanner.scan`."""
    text = f"\n{text}\n"
    folded, shape = fold(text)
    search = _triggers().search
    trigger = search(shape)
    if trigger is None:
        return []
    reader = English(
        text=text,
        folded=folded,
        shape=shape,
        written=anchor,
        anchor=anchor,
        conventions=conventions,
        question=question,
        rules=_INDEX,
        complete=complete,
    )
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
    low = trigger - _LEAD_WIDTH if trigger - _LEAD_WIDTH > floor else floor
    before = shape[low:trigger]
    if before.rstrip().rpartition(" ")[2] not in _LEADS:  # As with most triggers.
        return reader.term_at(trigger)
    starts: list[int] = []
    for word in reversed(before.rsplit(None, _MAX_LEAD_WORDS)[-_MAX_LEAD_WORDS:]):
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
