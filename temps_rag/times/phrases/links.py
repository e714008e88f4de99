"""The words that make ranges, open ends, and lists that share a year."""

import re
from collections.abc import Iterator

from temps_rag.times.context import latest, settle
from temps_rag.times.days import civil, index_of, years
from temps_rag.times.interval import Form, Mention
from temps_rag.times.phrases.reader import Reader
from temps_rag.times.phrases.vocabulary import Roles
from temps_rag.times.phrases.years import century, is_amount, usual_century
from temps_rag.times.ranges import closed_range, is_redated, open_ended, period
from temps_rag.times.reading import Term

_OPEN_FORMS: tuple[Form, ...] = ("since", "until", "before", "after")
_TITLE = re.compile("[《「『][\u4e00-\u9fff]{2,8}[》」』]")
_ROUGH_YEARS = 2
_LONGEST_LIST = 6
_LONGEST_SHORT_RANGE = 40
"""Years. In "1994–50" the second number is no year."""


def mentions_from(term: Term, reader: Reader, floor: int) -> Iterator[tuple[Term, Mention | None]]:
    """Each term read from `term` on, with its mention if it is a time. No words before `floor` are taken."""
    while True:
        if _is_in_a_name(term, reader):
            yield term, None
            return
        opener, start = _opener(term, reader, floor)
        index = reader.index_at(term.end)
        index += reader.has(index, "comma") and reader.has(index + 1, "to")
        link, other = reader.roles(index), None
        if link and (term.days or term.place):
            is_between = "and" in link and "between" in opener
            joins = (
                is_between or "to" in link or "dash" in link or ("slash" in link and reader.touches(index))
            )
            may_last = joins and not term.anchored and not (term.weak and term.place)
            if may_last and (present := reader.match("the? present", index + 1)):
                _settle(term, reader).end = present.end
                yield term, open_ended(term, "since", start if _starts_range(opener) else term.start)
                return
            if joins or link.keys() & {"and", "or", "comma"}:
                other = _other_end(term, index, reader)
            if other and (
                joins or ("and" in link and reader.has(reader.index_at(other.end), "post_between"))
            ):
                if _is_routine(term, other, reader):
                    yield other, None
                    return
                if mention := _range(term, other, opener, start, link, reader):
                    yield other, mention
                    return
                other = None
            elif other:
                _share(term, other, reader)
        if term.weak and term.place:
            yield term, None
            return
        yield term, _single(_settle(term, reader), opener, start, reader)
        if not (other and term.days and not term.weak and other.grain == term.grain) or "comma" in link:
            return
        if other.place and other.cycle != "century" and not (other.weak and other.grain == "day"):
            other.days, other.anchored = other.place(index_of(term.days[0], other.cycle)), term.anchored
            other.place = None
        elif other.weak and other.place:
            return
        other.weak, floor, term = False, term.end, other


def _settle(term: Term, reader: Reader) -> Term:
    if term.place and term.cycle == "century":
        usual_century(term, reader)
    return settle(term, reader)


def _is_in_a_name(term: Term, reader: Reader) -> bool:
    """ "Plaza de Mayo", "Straße des 17. Juni", "Frau Mai", 《今日说法》."""
    index = reader.index_at(term.start) - 1
    if term.grain != "year" and _TITLE.match(reader.text, term.start - 1) and reader.text[term.end].isalpha():
        return True
    if term.anchored or term.grain not in ("day", "month"):
        return False
    if reader.has(index, "of") and reader.has(index - 1, "name"):
        return term.grain == "day" or not reader.text[term.start : term.end].islower()
    return (
        reader.has(index, "name")
        and not (reader.written_as(index) + reader.text[term.start : term.end]).islower()
    )


def _opener(term: Term, reader: Reader, floor: int) -> tuple[Roles, int]:
    """The roles of the word such as "since" before a term, and where it starts."""
    first = reader.index_at(term.start)
    index = first - 1
    if reader.has(index, "the", "around") and not reader.has(index, "from", "to", *_OPEN_FORMS):
        is_bare_year = term.grain == "year" and term.end - term.start == 4
        if is_bare_year and reader.has(index, "the") and reader.vocabulary.nouns_have_capitals:
            return {}, term.start  # "nach der 1994 beschlossenen Reform"
        index -= 1
    roles, start = reader.roles(index), reader.tokens[max(index, 0)][0]
    if "doubtful" in roles and (term.anchored or term.place):
        return {}, term.start  # Dutch "voor morgen" is "for tomorrow".
    return (roles, start) if start >= floor else ({}, term.start)


def _starts_range(opener: Roles) -> bool:
    return not opener.keys().isdisjoint(("from", "between", "since"))


def _other_end(term: Term, link: int, reader: Reader) -> Term | None:
    """The term after a link, which may be cut short: "1948–53"."""
    index = link + 1
    short = reader.roles(index).get("short_year")
    is_tight = reader.has(link, "dash", "slash") and reader.touches(link) and reader.touches(index)
    if short is not None and is_tight and term.grain == "year" and term.days:
        year = civil(term.days[0])[0]
        gap = (short - year) % 100
        if 0 < gap <= _LONGEST_SHORT_RANGE and not is_amount(index, reader):
            last = index + reader.has(index + 1, "year_mark")
            return Term(reader.tokens[last][1], years(year + gap), "year", start=reader.tokens[index][0])
    if term.grain == "century" and (
        nth := reader.match("the? roman post_bc?", index)
    ):  # "los siglos XV y XVI"
        short_form = century(nth.value("roman"), nth.end, is_bc=bool(nth.roles("post_bc")))
        short_form.start = reader.tokens[index][0]
        return reader.inner(index) or short_form
    other = reader.inner(index)
    return other if other and (other.days or other.place) and other.form != "since" else None


def _share(term: Term, other: Term, reader: Reader) -> None:
    """Give "3" in "3 and 5 May" the month that ends its list, and "May" in "May and June 1944" the year."""
    for _ in range(_LONGEST_LIST):
        if not term.place or other.grain != term.grain or reader.vocabulary.year_first:
            return
        if term.cycle == "month" and other.cycle == "year" and other.place and not other.weak:
            settle(other, reader)
        if other.days:
            if term.cycle == "month" or (term.cycle == "year" and not other.anchored):
                term.days, term.place = latest(term, other.days[0]), None
                term.weak, term.anchored = False, other.anchored
            return
        link = reader.index_at(other.end)
        following = reader.has(link, "and", "or", "comma") and _other_end(other, link, reader)
        if not following:
            return
        other = following


def _is_routine(term: Term, other: Term, reader: Reader) -> bool:
    """ "Montag bis Freitag" is every week."""
    is_weekly = term.place and other.place and term.cycle == other.cycle == "week"
    return bool(is_weekly) and not reader.question and reader.marked_tense(term.start, other.end) >= 0


def _range(term: Term, other: Term, opener: Roles, start: int, link: Roles, reader: Reader) -> Mention | None:
    nth = reader.roles(reader.index_at(term.start)).get("day")
    if term.weak and nth and other.grain == "century":  # "vom 15. bis zum 17. Jahrhundert"
        term.days, term.place, term.grain = century(nth, term.end).days, None, "century"
    if term.weak and term.grain != other.grain:
        return None
    if term.weak and other.weak and (term.cycle == "month" or not _starts_range(opener)) and term.place:
        return None
    if other.weak and other.cycle == "month" and not reader.vocabulary.year_first:
        return None
    if term.grain == other.grain == "year" and term.days and other.days:
        first, last = civil(term.days[0])[0], civil(other.days[0])[0]
        if (term.weak and not opener and first % 100 == 0) or ("slash" in link and last != first + 1):
            return None  # "1000-2000"
    elif "slash" in link and term.grain != other.grain:
        return None
    if term.place and other.grain == "year" and not _starts_range(opener):
        return None
    for each in (term, other):
        if each.cycle == "century":
            _settle(each, reader)
    if term.place and term.cycle == "month" and other.cycle == "year":
        settle(other, reader)
        if not other.days:
            return None
        term.days, term.place = latest(term, other.days[0]), None
    closer = reader.index_at(other.end)
    mention = closed_range(term, other, start if _starts_range(opener) else term.start, reader)
    if mention and reader.has(closer, "post_between", "post_until"):
        other.end = reader.tokens[closer][1]
        return mention._replace(end=other.end - 1)
    return mention


def _single(term: Term, opener: Roles, start: int, reader: Reader) -> Mention | None:
    if term.days is None:
        return None
    if term.anchored and is_redated(reader):
        term.anchored = False
    index = reader.index_at(term.end)
    closer = reader.roles(index)
    form = next((form for form in _OPEN_FORMS if form in opener), None)
    after = next((form for form in _OPEN_FORMS if f"post_{form}" in closer), None)
    if after and not term.weak and ("doubtful" not in closer or "from" in opener):
        term.end = reader.tokens[index][1]
        if after == "before" and reader.roles(index - 1).get("post_part") == "end":
            after = "until"  # 3月底前 is "by the end of March".
        return open_ended(term, after, start if form or "from" in opener else term.start)
    if term.weak:
        return None
    if term.form == "since":
        return open_ended(term, "since", term.start)
    if form:
        return open_ended(term, form, start)
    if term.grain == "year":
        if "dash" in closer and reader.touches(index) and reader.written_as(index + 1) in (")", "]"):
            term.end = reader.tokens[index][1]
            return open_ended(term, "since", term.start)
        if reader.has(reader.index_at(term.start) - 1, "around"):
            term.slack = _ROUGH_YEARS * 365
    return period(term)
