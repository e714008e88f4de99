"""Which March, which Friday: the occurrence that the anchor or the story so far points to."""

import re
from collections.abc import Iterator
from math import log1p

from temps_rag.times.days import Days, civil, index_of
from temps_rag.times.grammar import Reader, Term
from temps_rag.times.sentences import clause_after, clause_before, tense
from temps_rag.times.story import before_jump, next_date, same_sentence, story


def occurrences(term: Term, day: int) -> Iterator[Days]:
    """The days of a recurring term in the cycles around `day`, in order."""
    assert term.place
    index = index_of(day, term.cycle)
    found = [days for step in (-1, 0, 1) if (days := term.place(index + step))]
    if len(found) < 3:  # 29 February, or the 31st.
        found = [days for step in range(-8, 9) if (days := term.place(index + step))]
    return iter(found)


def latest(term: Term, day: int) -> Days | None:
    """The last occurrence that starts on or before `day`."""
    return max((days for days in occurrences(term, day) if days[0] <= day), default=None)


def soonest(term: Term, day: int) -> Days | None:
    """The first occurrence that ends on or after `day`."""
    return next((days for days in occurrences(term, day) if days[1] >= day), None)


def nearest(term: Term, day: int) -> Days | None:
    """The occurrence closest to `day`."""
    return min(occurrences(term, day), key=lambda days: max(days[0] - day, day - days[1]), default=None)


def settle(term: Term, reader: Reader) -> Term:
    """Give a recurring term the days that its context suggests, if there is any context."""
    if term.place and _is_habit(term, reader):
        term.place = None
    elif term.place:
        told, focus = story(reader, term.start, term.end), reader.focus
        if (
            term.cycle == "month"
            and focus
            and _is_within(focus, "month")
            and same_sentence(reader, focus, term.start)
        ):
            told = focus  # "on 15 March and again on the 22nd"
        if reported := _reported(term, told, reader):
            term.days, term.anchored = reported, True
        elif told and told.days and (term.cycle == "year" or _is_within(told, term.cycle)):
            term.days, term.anchored = _in_story(term, told, reader), told.anchored
        elif reader.anchor is not None and not (told and _is_long_ago(told, reader)):
            term.days, term.anchored = _from_anchor(term, reader.anchor, reader), True
        term.place = None
    return term


_REPORTED_WITHIN = 100
"""Days after a quarter's end in which it is the one being reported on."""


def _reported(term: Term, told: Term | None, reader: Reader) -> Days | None:
    """The quarter that has just ended, if it fits and the text is not plainly about another year."""
    anchor = reader.anchor
    if term.grain not in ("quarter", "half") or anchor is None or reader.question:
        return None
    if told and told.days:
        is_stated = told is reader.heading or (
            told.grain == "year" and same_sentence(reader, told, term.start)
        )
        if is_stated or told.days[1] < anchor - 2 * 366 or told.days[0] > anchor:
            return None
    days = latest(term, anchor)
    return days if days and 0 < anchor - days[1] <= _REPORTED_WITHIN else None


_HABIT_BEFORE = re.compile(
    r"\b(?:every|each|annually|usually|typically|normally|traditionally) (?:[a-z]+ ){0,3}\Z"
)
_HABIT_AFTER = re.compile(r",? (?:of )?(?:every|each) (?:week|month|year)\b")


def _is_habit(term: Term, reader: Reader) -> bool:
    """Whether it is every such time: "held annually in May", "on Tuesday every week"."""
    before = _HABIT_BEFORE.search(reader.folded, max(term.start - 36, 0), term.start)
    if before and before[0].startswith(("every", "each")):  # But not "every order from May".
        return before[0].count(" ") < 3 or before[0].split()[1] in ("year", "week", "month")
    return bool(before or _HABIT_AFTER.match(reader.folded, term.end))


def _is_long_ago(told: Term, reader: Reader) -> bool:
    """Whether a weekday here belongs to a history that does not say which week it has reached."""
    assert told.days and reader.anchor is not None
    return not reader.question and told.days[1] < reader.anchor - 366


def _is_within(term: Term, cycle: str) -> bool:
    return term.days is not None and term.days[1] - term.days[0] < (7 if cycle == "week" else 31)


def _in_story(term: Term, told: Term, reader: Reader) -> Days | None:
    assert term.place and told.days
    first, last = told.days
    if reader.heading and reader.heading.days and reader.heading.grain == term.cycle:
        return soonest(term, reader.heading.days[0])
    if term.cycle == "week":
        return soonest(term, first)
    if term.cycle == "month":
        return term.place(index_of(first, "month"))
    if last - first > 400:
        return None
    starts = [(told, 0.0)]
    if (
        told is reader.thread
        and not same_sentence(reader, told, term.start)
        and (left := before_jump(reader))
    ):
        starts.append((left, _RETURN))
    ahead = next_date(reader, term.end)
    choices = [
        (
            cost
            + _stretch(start.days, days)
            + (0 if ahead is None else _AHEAD * _stretch(days, (ahead, ahead))),
            days,
        )
        for start, cost in starts
        if start.days and start.days[1] - start.days[0] <= 400
        for days in occurrences(term, start.days[0])
        if start.days[1] - start.days[0] < 300 or start.days[0] <= days[0] <= start.days[1]
    ]
    best = min(choices)[1] if choices else None
    if best and reader.anchor is not None and first <= reader.anchor < best[0]:
        return _from_anchor(term, reader.anchor, reader)  # A story cannot run past its writer.
    return best


# A story takes short steps, forward more readily than back, and seldom crosses into a year unannounced.
# The next stated date pulls too, which brings the story back from a glance at another year.
_BACKWARD, _NEW_YEAR, _AHEAD, _RETURN = 1.5, 0.4, 0.7, 0.3


def _stretch(start: Days, end: Days) -> float:
    """How unlikely a story is to step from one time to the other."""
    forward, back = end[0] - start[1], start[0] - end[1]
    cost = log1p(max(forward, _BACKWARD * back, 0) / 60)
    return cost + _NEW_YEAR * (cost > 0 and civil(start[0])[0] != civil(end[0])[0])


def _from_anchor(term: Term, anchor: int, reader: Reader) -> Days | None:
    direction = tense(reader, term.start, term.end)
    if reader.question:
        return soonest(term, anchor) if direction >= 0 and _asks_ahead(reader, term) else latest(term, anchor)
    if direction == 0:
        return nearest(term, anchor - 60) if term.cycle == "year" else latest(term, anchor)
    days = soonest(term, anchor) if direction > 0 else latest(term, anchor)
    # A doubtful verb does not outweigh ten months.
    return nearest(term, anchor) if days and abs(direction) == 1 and abs(days[0] - anchor) > 300 else days


_ASKS_AHEAD = re.compile(
    r"\b(?:will|ll|shall|going to|upcoming|due|scheduled|planned|planning|expected|coming"
    r"|expires?|starts|begins|(?:my|your|our|any|have) plans?"
    r"|(?:is|are|am) (?:[a-z]+ ){0,3}(?:[a-z]+ing|free|available|open|on)"
    r"|what'?s (?:on|happening)|(?:can|could|should) (?:we|i)|(?:can|could) you (?:come|make|meet|do|join)"
    r"|do (?:i|we|you) have|how about|let'?s)\b"
)
_ASKS_BACK = re.compile(r"\b(?:did|was|were|had|happened)\b")


def _asks_ahead(reader: Reader, term: Term) -> bool:
    sentence = clause_before(reader, term.start) + clause_after(reader, term.start)
    return bool(_ASKS_AHEAD.search(sentence)) and not _ASKS_BACK.search(sentence)
