"""Which March, which Friday: the occurrence that the anchor or the story so far points to."""

from collections.abc import Iterator
from math import log1p

from temps_rag.times.days import Days, civil, index_of, month_start, weekday
from temps_rag.times.reading import Reading, Term
from temps_rag.times.story import before_jump, same_sentence, story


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


def from_story(term: Term, step: int, told: Term) -> Term:
    """The occurrence before (-1), at (0) or after (1) a time that the text has mentioned."""
    assert told.days and term.place
    first, last = told.days
    if last - first > (6 if term.cycle == "week" else 366):
        return Term(term.end)
    if step == 0:
        days = term.place(index_of(first, term.cycle)) if last - first > 300 else nearest(term, first)
    else:
        days = beside(term, last, 1) if step > 0 else beside(term, first, -1)
    return Term(term.end, days, term.grain, anchored=told.anchored)


def weekday_and_day(wanted: int, day: int, centre: int) -> Days | None:
    """The Friday the 13th (`wanted` 4, `day` 13) nearest to `centre`, within two months of it."""
    year, month, _ = civil(centre)
    found = [month_start(year, month + step) + day - 1 for step in range(-2, 3)]
    found = [each for each in found if weekday(each) == wanted and civil(each)[2] == day]
    return (min(found, key=lambda each: abs(each - centre)),) * 2 if found else None


def full_year(digits: str, reader: Reading) -> int:
    """A year from its last two digits: the nearest one, leaning to the past."""
    year = int(digits.lstrip("'"))
    if len(digits) > 3:
        return year
    latest = 2049 if reader.anchor is None else civil(reader.anchor)[0] + 20
    return latest - (latest - year) % 100


def settle(term: Term, reader: Reading) -> Term:
    """Give a recurring term the days that its context suggests, if there is any context."""
    if term.place and reader.is_habit(term):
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


def _reported(term: Term, told: Term | None, reader: Reading) -> Days | None:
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


def _is_long_ago(told: Term, reader: Reading) -> bool:
    """Whether a weekday here belongs to a history that does not say which week it has reached."""
    assert told.days and reader.anchor is not None
    return not reader.question and told.days[1] < reader.anchor - 366


def _is_within(term: Term, cycle: str) -> bool:
    return term.days is not None and term.days[1] - term.days[0] < (7 if cycle == "week" else 31)


def _in_story(term: Term, told: Term, reader: Reading) -> Days | None:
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
    ahead = reader.next_date(term.end)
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


def _from_anchor(term: Term, anchor: int, reader: Reading) -> Days | None:
    direction = reader.tense(term.start, term.end)
    if reader.question:
        return soonest(term, anchor) if direction >= 0 and reader.asks_ahead(term) else latest(term, anchor)
    if direction == 0:
        return nearest(term, anchor - 60) if term.cycle == "year" else latest(term, anchor)
    days = soonest(term, anchor) if direction > 0 else latest(term, anchor)
    # A doubtful verb does not outweigh ten months.
    return nearest(term, anchor) if days and abs(direction) == 1 and abs(days[0] - anchor) > 300 else days
