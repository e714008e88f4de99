"""Which March, which Friday: the occurrence that the anchor or the reference time points to."""

from math import log1p

from temps_rag.times.days import Days, around, civil, index_of, month_start, weekday
from temps_rag.times.parser import Parser
from temps_rag.times.reference import before_jump, next_date, reference_time, same_sentence
from temps_rag.times.terms import Term


def occurrences(term: Term, day: int) -> list[Days]:
    """The days of a recurring term in the cycles around `day`, in order."""
    assert term.place
    index = index_of(day, term.cycle)
    found = [days for step in (-1, 0, 1) if (days := term.place(index + step))]
    if len(found) < 3:  # 29 February, or the 31st.
        found = [days for step in range(-8, 9) if (days := term.place(index + step))]
    return found


def latest(term: Term, day: int) -> Days | None:
    """The last occurrence that starts on or before `day`."""
    return next((days for days in reversed(occurrences(term, day)) if days[0] <= day), None)


def soonest(term: Term, day: int) -> Days | None:
    """The first occurrence that ends on or after `day`."""
    return next((days for days in occurrences(term, day) if days[1] >= day), None)


def nearest(term: Term, day: int) -> Days | None:
    """The occurrence closest to `day`."""
    return min(occurrences(term, day), key=lambda days: max(days[0] - day, day - days[1]), default=None)


def within(term: Term, days: Days) -> Days | None:
    """The occurrence that belongs to the year, month or week `days`."""
    assert term.place
    own = term.place(index_of(days[0], term.cycle))
    return own if own is None or own[1] >= days[0] else soonest(term, days[0])


def beside(term: Term, day: int, direction: int) -> Days | None:
    """The closest occurrence wholly after `day`, or wholly before it."""
    days = soonest(term, day + 1) if direction > 0 else latest(term, day - 1)
    if days and days[0] <= day <= days[1]:
        return soonest(term, days[1] + 1) if direction > 0 else latest(term, days[0] - 1)
    return days


def this_one(term: Term, anchor: int, direction: int) -> Days | None:
    """ "This spring", "this Friday": the one under way, or the one that the tense `direction` points to."""
    assert term.place
    before, after = latest(term, anchor), soonest(term, anchor)
    if before == after:
        return before
    if term.grain == "day" and term.cycle == "year":
        return nearest(term, anchor)
    own = term.place(index_of(anchor, term.cycle))
    if direction > 0 and after and after[0] - anchor < 270:
        return after
    if direction < 0 and own == after and term.grain != "month":
        return before
    return own


def from_mentioned(term: Term, step: int, base: Term) -> Term:
    """The occurrence before (-1), at (0) or after (1) a time that the text has mentioned."""
    assert base.days and term.place
    first, last = base.days
    if last - first > (6 if term.cycle == "week" else 366):
        return Term(term.end)
    if step == 0:
        days = term.place(index_of(first, term.cycle)) if last - first > 300 else nearest(term, first)
    else:
        days = beside(term, last, 1) if step > 0 else beside(term, first, -1)
    return Term(term.end, days, term.grain, anchored=base.anchored)


def weekday_and_day(wanted: int, day: int, centre: int) -> Days | None:
    """The Friday the 13th (`wanted` 4, `day` 13) nearest to `centre`, within two months of it."""
    year, month, _ = civil(centre)
    found = [month_start(year, month + step) + day - 1 for step in range(-2, 3)]
    found = [each for each in found if weekday(each) == wanted and civil(each)[2] == day]
    return (min(found, key=lambda each: abs(each - centre)),) * 2 if found else None


def full_year(digits: str, parser: Parser) -> int:
    """A year from its last two digits: the nearest one, with a preference for the past."""
    year = int(digits.lstrip("'"))
    if len(digits) > 3:
        return year
    latest = 2049 if parser.anchor is None else civil(parser.anchor)[0] + 20
    return latest - (latest - year) % 100


def settle(term: Term, parser: Parser) -> Term:
    """Give a recurring term the days that its context suggests, if there is any context."""
    if term.place and term.cycle == "century":
        term.days, term.place = _in_likely_century(term, parser), None
    elif term.place and _is_habit(term, parser):
        term.place = None
    elif term.place:
        base, last_time = reference_time(parser, term.start, term.end), parser.last_time
        if (
            term.cycle == "month"
            and last_time
            and _is_within(last_time, "month")
            and same_sentence(parser, last_time, term.start)
        ):
            base = last_time  # "on 15 March and again on the 22nd"
        if reported := _reported(term, base, parser):
            term.days, term.anchored = reported, True
        elif base and base.days and (term.cycle == "year" or _is_within(base, term.cycle)):
            term.days, term.anchored = _in_narrative(term, base, parser), base.anchored
        elif parser.anchor is not None and not (base and _is_long_ago(base, parser)):
            term.days, term.anchored = _from_anchor(term, parser.anchor, parser), True
        term.place = None
    return term


def _in_likely_century(decade: Term, parser: Parser) -> Days | None:
    """ "The eighties" are those nearest to a decade just named, or else the last before 2020."""
    assert decade.place
    if parser.last_time and parser.last_time.days and parser.last_time.grain == "decade":
        return nearest(decade, parser.last_time.days[0])
    return latest(decade, month_start(2019, 1))


def _is_habit(term: Term, parser: Parser) -> bool:
    """Whether a recurring term is every such time: "every Monday", "held annually in May"."""
    index, pattern = parser.index_at(term.start) - 1, parser.vocabulary.pattern
    if parser.has(index, "every") or (parser.has(index, "at", "of") and parser.has(index - 1, "every")):
        return True
    return bool(
        (term.cycle == "week" and parser.has(index, "every_week"))
        or pattern("habit_after").match(parser.folded, term.end)
        or pattern("habit_before").search(parser.folded, max(term.start - 36, 0), term.start)
    )


_REPORTED_WITHIN = 100
"""Days after a quarter's end in which it is the one being reported on."""


def _reported(term: Term, base: Term | None, parser: Parser) -> Days | None:
    """The quarter that has just ended, if it fits and the text is not plainly about another year."""
    anchor = parser.anchor
    if term.grain not in ("quarter", "half") or anchor is None or parser.question:
        return None
    if base and base.days:
        is_stated = base is parser.heading or (
            base.grain == "year" and same_sentence(parser, base, term.start)
        )
        if is_stated or base.days[1] < anchor - 2 * 366 or base.days[0] > anchor:
            return None
    days = latest(term, anchor)
    return days if days and 0 < anchor - days[1] <= _REPORTED_WITHIN else None


def _is_long_ago(base: Term, parser: Parser) -> bool:
    """Whether a weekday here belongs to a history that does not say which week it has reached."""
    assert base.days and parser.anchor is not None
    return not parser.question and base.days[1] < parser.anchor - 366


def _is_within(term: Term, cycle: str) -> bool:
    return term.days is not None and term.days[1] - term.days[0] < (7 if cycle == "week" else 31)


def _in_narrative(term: Term, base: Term, parser: Parser) -> Days | None:
    assert term.place and base.days
    first, last = base.days
    if parser.heading and parser.heading.days and parser.heading.grain == term.cycle:
        return soonest(term, parser.heading.days[0])
    if term.cycle == "week":
        return soonest(term, first)
    if term.cycle == "month":
        return term.place(index_of(first, "month"))
    if last - first > 400:
        return None
    starts = [(base, 0.0)]
    if (
        base is parser.reference
        and not same_sentence(parser, base, term.start)
        and (left := before_jump(parser))
    ):
        starts.append((left, _RETURN))
    ahead = next_date(parser, term.end)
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
    if best and parser.anchor is not None and first <= parser.anchor < best[0]:
        return _from_anchor(term, parser.anchor, parser)  # A narrative cannot run past its writer.
    return best


# A narrative takes short steps, forward more readily than back, and seldom crosses into a year unannounced.
# The next stated date pulls too, which brings it back from a glance at another year.
_BACKWARD, _NEW_YEAR, _AHEAD, _RETURN = 1.5, 0.4, 0.7, 0.3


def _stretch(start: Days, end: Days) -> float:
    """How unlikely a narrative is to step from one time to the other."""
    forward, back = end[0] - start[1], start[0] - end[1]
    cost = log1p(max(forward, _BACKWARD * back, 0) / 60)
    return cost + _NEW_YEAR * (cost > 0 and civil(start[0])[0] != civil(end[0])[0])


def _asks_ahead(term: Term, parser: Parser) -> bool:
    """Whether a question about the term is about what is to come."""
    if "asks_ahead" not in parser.vocabulary.patterns:
        return parser.marked_tense(term.start, term.end) > 0
    return parser.sentence_has("asks_ahead", term.start) and not parser.sentence_has("asks_back", term.start)


def _from_anchor(term: Term, anchor: int, parser: Parser) -> Days | None:
    direction = parser.tense(term.start, term.end)
    if parser.question:
        return soonest(term, anchor) if direction >= 0 and _asks_ahead(term, parser) else latest(term, anchor)
    if direction == 0 and term.grain == "week":
        return within(term, around(anchor, term.cycle))
    if direction == 0:
        return nearest(term, anchor - 60) if term.cycle == "year" else latest(term, anchor)
    days = soonest(term, anchor) if direction > 0 else latest(term, anchor)
    # A doubtful verb does not outweigh ten months.
    return nearest(term, anchor) if days and abs(direction) == 1 and abs(days[0] - anchor) > 300 else days
