"""Which March, which Friday: the choice between the anchor and the story so far, and past or future."""

import re
from collections.abc import Iterator

from temps_rag.times.days import Days, civil, index_of
from temps_rag.times.grammar import Reader, Term
from temps_rag.times.words import any_of, word_set

_FUTURE = word_set(
    "will ll shall won't gonna upcoming forthcoming tomorrow due scheduled slated planned plans planning "
    "expects expect intends hopes aims begins starts opens closes ends expires resumes arrives leaves "
    "departs launches meets takes comes goes deadline let's lets remind postponed rescheduled await awaits"
)
_FUTURE_PHRASES = (
    r"(?:going|expected|set|likely|plan|hope|intend|want|need|needs|about|is|are|supposed|ready) to"
    r"|see you|(?:is|are|am|'m|'re|'s) (?:[a-z]+ing|on|in|at)|(?:can|could|should) (?:we|you)|must|would"
)
_PAST = word_set(
    "was were had did didn't wasn't said told went came took made gave got saw met left began won lost fell "
    "rose sold bought held found sent spent broke ran wrote spoke paid built led became brought flew drove "
    "struck shot threw grew kept knew thought felt heard ate sank fought withdrew swore been ago since has"
)
_TENSE = re.compile(
    rf"\b(?:(?P<future>{any_of(_FUTURE)}|{_FUTURE_PHRASES})|(?<!\bbe )(?:{any_of(_PAST)}|[a-z]{{2,}}[^e\W]ed))\b"
)
_SENTENCE_END = re.compile(r"(?<!\b[a-z])(?<!\b(?:mr|ms|dr|st))(?<!\bmrs)[.!?;][\"')]*\s|\n\s*[\n*#-]")
_REACH = 200

# Reports speak from the day they were written; histories name their years.
_FROM_TODAY = re.compile(
    r" (?:said|says|yesterday|today|tomorrow|tonight|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?<!the )(?:last|this|next) (?:week|month|year|night))(?= )"
)
_SAMPLE = 20_000


def clause_before(reader: Reader, position: int) -> str:
    """The sentence up to `position`, within reach."""
    return _SENTENCE_END.split(reader.folded[max(position - _REACH, 0) : position])[-1]


def clause_after(reader: Reader, position: int) -> str:
    """The sentence from `position` on, within reach."""
    return _SENTENCE_END.split(reader.folded[position : position + _REACH], maxsplit=1)[0]


def tense(reader: Reader, start: int, end: int) -> int:
    """1 if the nearest verb looks ahead, -1 if it looks back, 0 if there is no telling."""
    before = list(_TENSE.finditer(clause_before(reader, start)))
    if before and before[-1][0].endswith(("ing", " on", " in", " at")) and len(before) > 1:
        # "will be arriving" and "said it is on Friday" look ahead, but nothing more than that.
        return 1 if before[-1].end() > len(before[-1].string) - 30 else -1
    verb = before[-1] if before else _TENSE.search(clause_after(reader, end))
    return 0 if verb is None else 1 if verb["future"] else -1


def is_news(reader: Reader) -> bool:
    """Whether the text speaks from its own day rather than telling a history."""
    if reader.is_news is None:
        sample = reader.shape[:_SAMPLE]
        reader.is_news = 2 * len(_FROM_TODAY.findall(sample)) >= max(sample.count(" 0000 "), 1)
    return reader.is_news


def story(reader: Reader, start: int, end: int) -> Term | None:
    """The earlier time that the words at `start` go on from, or None if they go from the anchor."""
    focus, anchor = reader.focus, reader.anchor
    if focus is None or focus.days is None or anchor is None:
        return focus
    if focus.anchored:
        return focus if focus.grain == "year" and _same_sentence(reader, focus, start) else None
    if reader.heading and reader.heading.grain != "day":
        return focus
    if is_news(reader):
        far = abs(focus.days[0] - anchor) > 366 and focus.grain != "year"
        return focus if far and _same_sentence(reader, focus, start) else None
    if focus.days[1] < anchor and " will " in clause_before(reader, start) + clause_after(reader, end):
        return None
    return focus


def _same_sentence(reader: Reader, earlier: Term, position: int) -> bool:
    return len(clause_before(reader, position)) >= position - earlier.end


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
    if term.place:
        told = story(reader, term.start, term.end)
        if told and told.days and (term.cycle == "year" or _is_within(told, term.cycle)):
            term.days, term.anchored = _in_story(term, told, reader), told.anchored
        elif reader.anchor is not None:
            term.days, term.anchored = _from_anchor(term, reader.anchor, reader), True
        term.place = None
    return term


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
    if last - first > 300:
        return soonest(term, first) if civil(first)[1] > 1 else term.place(civil(first)[0])
    # A story mostly moves forward, but steps back a few months readily, above all within its year.
    same_year = term.place(civil(first)[0])
    if same_year and -185 < same_year[1] - first and same_year[0] - last < 270:
        return same_year
    return nearest(term, first + 30)


def _from_anchor(term: Term, anchor: int, reader: Reader) -> Days | None:
    direction = tense(reader, term.start, term.end)
    if direction > 0 and not (reader.question and _asks_about_past(reader, term)):
        return soonest(term, anchor)
    if direction == 0 and not reader.question and term.cycle == "year":
        return nearest(term, anchor - 60)
    return latest(term, anchor)


_ASKS_AHEAD = re.compile(
    r"\b(?:will|ll|shall|going to|upcoming|due|scheduled|planned|plans?|planning|expected|deadline|coming"
    r"|(?:is|are|am) (?:[a-z]+ ){0,3}[a-z]+ing|what's (?:on|happening)|expires?|starts|begins)\b"
)


def _asks_about_past(reader: Reader, term: Term) -> bool:
    return not _ASKS_AHEAD.search(clause_before(reader, term.start) + clause_after(reader, term.start))
