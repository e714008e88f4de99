"""From terms to mentions: periods, ranges, open ends, and lists that share a year."""

import re
from collections.abc import Iterator

from temps_rag.times.days import civil, index_of, iso_week, months, one_day, years
from temps_rag.times.interval import Form, Mention
from temps_rag.times.lexicon.vocabulary import Roles
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import latest, settle, soonest
from temps_rag.times.rules.periods import century
from temps_rag.times.terms import Place, Term

_OPEN_FORMS: tuple[Form, ...] = ("since", "until", "before", "after")
_OPENERS = frozenset({*_OPEN_FORMS, "from", "between"})
_CLOSERS = frozenset({*(f"post_{form}" for form in _OPEN_FORMS), "and", "or", "dash"})
_LINKS = frozenset({"to", "dash", "slash", "and", "or", "comma"})
_NAMES = ("month", "weekday", "quarter", "half", "holiday", "date", "digits")
_TITLE = re.compile("[\u4e00-\u9fff]{2,8}[》」』]")
_ROUGH_YEARS = 2
_LONGEST_LIST = 6
_LONGEST_SHORT_RANGE = 30
"""Years, where the range crosses into the next century. In "1994–50" the second number is no year."""


def mentions_from(term: Term, parser: Parser, floor: int) -> Iterator[tuple[Term, Mention | None]]:
    """Each term read from `term` on, with its mention if it is a time. No words before `floor` are taken."""
    while True:
        if not (term.days or term.place) or _is_in_a_name(term, parser):
            yield term, None
            return
        opener, start = _opener(term, parser, floor)
        index = parser.index_at(term.end)
        link, other = parser.roles(index), None
        is_pause = "comma" in link or ("dot" in link and parser.folded[term.end - 2] == ".")  # "b.c.e. to"
        if is_pause and parser.has(index + 1, "to", "and", "or"):
            index, link = index + 1, parser.roles(index + 1)
        is_listed = "and" in link or "or" in link
        if not _LINKS.isdisjoint(link) and parser.roles(index + 1):
            joins = "to" in link or "dash" in link or ("and" in link and "between" in opener)
            joins = joins or ("slash" in link and parser.touches(index))
            range_start = start if _starts_range(opener) else term.start
            may_last = joins and not term.anchored and not (term.weak and term.cycle == "month")
            if may_last and (present := parser.match("the? present", index + 1)):
                settle(term, parser).end = present.end
                yield term, _open_ended(term, "since", range_start)
                return
            if joins or is_listed or term.place:
                other = _other_end(term, index, parser)
            if other and (joins or (is_listed and parser.has(parser.index_at(other.end), "post_between"))):
                if _is_routine(term, other, parser):
                    yield other, None
                    return
                if mention := _range(term, other, opener, range_start, link, parser):
                    yield _further(other, mention, opener, parser) if "dash" in link else (other, mention)
                    return
                if is_listed := "to" in link and "from" in opener and _is_just_before(other, term):
                    opener, start = {}, term.start  # "The change from 2019 to 2018" compares two years.
            if (
                other
                and ("slash" in link or not joins)
                and not ("comma" in link and parser.touches(index + 1))
            ):
                _share(term, other, parser)
        if term.weak and term.place:
            yield term, None
            return
        yield term, _single(settle(term, parser), opener, start, parser)
        if not (other and is_listed and _goes_on_to(term, other, parser)):
            return
        other.weak, floor, term = False, term.end, other


def _goes_on_to(term: Term, other: Term, parser: Parser) -> bool:
    """Whether a list goes on to `other`. If so, a day gets the month of the one before it."""
    # An incidental term is read afresh, now that there is a time to compare it with.
    if not term.days or term.weak or other.grain != term.grain or other.incidental or other.start < term.end:
        return False
    if other.place and other.weak and other.grain == "day":
        return False
    if other.place and other.cycle != "century" and (other.cycle == "month" or parser.vocabulary.year_first):
        other.days, other.anchored = other.place(index_of(term.days[0], other.cycle)), term.anchored
        other.place = None
    return True


def _is_just_before(other: Term, term: Term) -> bool:
    """Whether `other` is a period like `term`, in the ten years before it."""
    if not (term.days and other.days and term.grain == other.grain):
        return False
    return 0 < term.days[0] - other.days[0] <= 3660


def _is_in_a_name(term: Term, parser: Parser) -> bool:
    """ "Plaza de Mayo", "Straße des 17. Juni", "Frau Mai", 《今日说法》."""
    if parser.text[term.start - 1] in "《「『" and term.grain != "year" and parser.text[term.end].isalpha():
        return bool(_TITLE.match(parser.text, term.start))
    if term.anchored or term.grain not in ("day", "month") or "name" not in parser.vocabulary.by_role:
        return False
    index, written = parser.index_at(term.start) - 1, parser.text[term.start : term.end]
    if parser.has(index, "of") and parser.has(index - 1, "name"):
        return term.grain == "day" or not written.islower()
    return parser.has(index, "name") and not (parser.written_as(index) + written).islower()


def _opener(term: Term, parser: Parser, floor: int) -> tuple[Roles, int]:
    """The roles of the word such as "since" before a term, and where it starts."""
    first = parser.index_at(term.start)
    index, before = first - 1, parser.roles(first - 1)
    if "dash" in before and (prefix := parser.roles(index - 1).get("prefix")):  # "pre-1990"
        start = parser.tokens[index - 1][0]
        return ({prefix: True}, start) if start >= floor and parser.touches(index) else ({}, term.start)
    names_event = False
    if ("the" in before or "around" in before) and _OPENERS.isdisjoint(before) and "to" not in before:
        index -= 1
        # "After the 1994 election" is a time in 1994, unless the language gives every year an article.
        is_bare_year = term.grain == "year" and term.end - term.start == 4
        names_event = (
            is_bare_year
            and "the" in before
            and ("article" in before or parser.vocabulary.nouns_have_capitals)
        )
    roles, start = parser.roles(index), parser.tokens[max(index, 0)][0]
    if names_event and not (
        "article" in before
        and (_is_since(roles) or ("until" in roles and parser.written_as(index).isalpha()))
    ):
        roles = {}
    if "doubtful" in roles and (term.anchored or term.place):
        roles = {}  # Dutch "voor morgen" is "for tomorrow".
    if start >= floor and not _OPENERS.isdisjoint(roles):
        return roles, start
    # The "the" of "the March report" belongs to the report.
    if "article" in before and parser.tokens[first - 1][0] >= floor:
        is_own = parser.has(first + 1, "nth_mark") or term.grain in ("decade", "century")
        term.start = parser.tokens[first - 1][0] if is_own or not parser.has(first, *_NAMES) else term.start
    return {}, term.start


def _is_since(roles: Roles) -> bool:
    return "since" in roles and "starting" not in roles


def _starts_range(opener: Roles) -> bool:
    return "from" in opener or "between" in opener or "since" in opener


def _other_end(term: Term, link: int, parser: Parser) -> Term | None:
    """The term after a link, which may be cut short."""
    index, other = link + 1, parser.inner(link + 1)
    if (other and not (other.days or other.place)) or (other and other.form == "since"):
        other = None
    if other and not (other.cycle == "month" and term.grain in ("day", "month", "week", "year")):
        return other
    if parser.has(link, "comma"):
        return other
    if term.grain == "century" and (nth := parser.match("the? roman post_bc?", index)):  # "siglos XV y XVI"
        short: Term | None = century(nth.value("roman"), nth.end, is_bc=bool(nth.roles("post_bc")))
    elif term.grain == "day":
        short = _short_day(term, link, parser)
    elif not parser.has(index, "digits") or parser.is_measured(index):
        short = None
    else:
        short = (
            _short_year(term, link, parser)
            if term.grain == "year"
            else _short_month_or_week(term, link, parser)
        )
    if short:
        short.start = parser.tokens[index][0]
    return short or other


def _short_year(term: Term, link: int, parser: Parser) -> Term | None:
    """The end of "1948–53" or "1941–5"."""
    index, digits = link + 1, parser.written_as(link + 1)
    is_tight = parser.has(link, "dash", "slash") and parser.touches(link) and parser.touches(index)
    is_clear = len(digits) == 2 and (parser.has_apostrophe(index) or parser.ends_phrase(index))
    if not term.days or len(digits) > 2 or not (is_tight or (is_clear and parser.has(link, "dash", "to"))):
        return None
    year, scale = civil(term.days[0])[0], 10 ** len(digits)
    later = year + (parser.roles(index)["number"] - year) % scale
    horizon = 2030 if parser.anchor is None else civil(parser.anchor)[0] + 10
    wraps = later // scale != year // scale and (scale == 10 or later - year > _LONGEST_SHORT_RANGE)
    if (
        later <= year
        or wraps
        or later > max(year + 10, horizon)
        or parser.match("dash|slash digits", index + 1)
    ):
        return None
    return Term(parser.tokens[index + parser.has(index + 1, "year_mark")][1], years(later), "year")


def _short_day(term: Term, link: int, parser: Parser) -> Term | None:
    """The end of "May 3–5, 2020", "2026-08-11/12" or "2026-08-30/09-02"."""
    sample = term.days or (term.place and term.cycle == "year" and term.place(2000))
    if not sample or term.anchored:
        return None
    (year, month, first), is_date = civil(sample[0]), parser.has(link - 1, "date")
    if is_date and (found := parser.match("month:day dash|slash|dot day", link + 1)):
        return Term(found.end, one_day(year, found.value("month", "day"), found.value("day")))
    if not (found := parser.match("the? day nth_mark|day_mark?", link + 1)) or found.value("day") <= first:
        return None
    if is_date:
        # In a path or a file name, the same mark again leads to an hour or a serial number.
        date = parser.roles(link - 1)["date"]
        if (
            len(date[0]) != 4
            or parser.written_as(link) == date[3]
            or not parser.has(link, "dash", "slash", "to")
        ):
            return None
    elif not (
        parser.vocabulary.month_first
        or (parser.has(link - 1, "day") and parser.has(found.next - 1, "day_mark"))
    ):
        return None
    if parser.is_measured(found.next - 1) or parser.counts_things(found.next - 1):
        return None
    day, stated = found.value("day"), parser.match("comma? year", found.next)
    if stated or term.days:
        return Term((stated or found).end, one_day(stated.value("year") if stated else year, month, day))
    return Term(found.end, place=lambda year: one_day(year, month, day))


def _short_month_or_week(term: Term, link: int, parser: Parser) -> Term | None:
    """The end of "2026-03/05" or "weeks 12–14"."""
    number, end = parser.roles(link + 1)["number"], parser.tokens[link + 1][1]
    sample = term.days or (term.place and term.place(2004))
    if not sample or not parser.has(link - 1, "day", "short_year") or parser.counts_things(link + 1):
        return None
    year, month, _ = civil(sample[0] + 3)
    place: Place
    if term.grain == "week" and not term.anchored and sample < (iso_week(year, number) or sample):
        place = lambda year: iso_week(year, number)  # noqa: E731
    elif term.grain == "month" and month < number <= 12 and parser.touches(link) and parser.touches(link + 1):
        place = lambda year: months(year, number)  # noqa: E731
    else:
        return None
    if term.days:
        return Term(end, place(year), term.grain)
    return parser.complete(Term(end, None, term.grain, place=place), parser)


def _share(term: Term, other: Term, parser: Parser) -> None:
    """Give "3" in "3 and 5 May" the month that ends its list, and "May" in "May and June 1944" the year."""
    for _ in range(_LONGEST_LIST):
        if not term.place or other.grain != term.grain or parser.vocabulary.year_first:
            return
        if term.cycle == "month" and other.cycle == "year" and other.place and not other.weak:
            settle(other, parser)
        term.weak = term.weak and (other.weak or term.cycle == "month")
        if other.days:
            if term.cycle == "month" or (term.cycle == "year" and not other.anchored):
                term.days, term.place = latest(term, other.days[0]), None
                term.weak, term.anchored = False, other.anchored
            return
        link = parser.index_at(other.end)
        link += parser.has(link, "comma") and parser.has(link + 1, "and", "or")
        following = parser.has(link, "and", "or", "comma", "slash") and _other_end(other, link, parser)
        if not following:
            return
        other = following


def _is_routine(term: Term, other: Term, parser: Parser) -> bool:
    """ "Open Monday to Friday" is every week."""
    if not (term.place and other.place and term.cycle == other.cycle == "week") or parser.question:
        return False
    return parser.marked_tense(term.start, other.end) >= 0 and not parser.sentence_has("one_off", term.start)


def _may_join(term: Term, other: Term, opener: Roles, link: Roles, parser: Parser) -> bool:
    """Whether two terms are sure enough, and alike enough, to be the ends of one range."""
    if term.weak and term.grain != other.grain and (other.weak or term.place):
        return False
    if term.weak and other.weak and term.place:
        is_named = term.grain in ("month", "quarter") or _starts_range(opener)
        if term.cycle == "month" or not is_named:
            return False
    if other.weak and other.cycle == "month" and not parser.vocabulary.year_first:
        return False
    if term.place and other.grain == "year" and not _starts_range(opener):
        return False
    if term.weak and term.grain == "year" and not opener and parser.folded.endswith("00", 0, term.end):
        return False  # "1000-2000"
    if "slash" in link and (
        term.grain != other.grain or (term.days and other.place and other.cycle != "month")
    ):
        return False
    if term.cycle == "month" and other.cycle == "year" and "to" not in link and "and" not in link:
        # In "won 6-3 May 5" the first number is no day.
        first, last = term.place and term.place(0), other.days or (other.place and other.place(2000))
        return bool(first and last and civil(first[0])[2] < civil(last[0])[2])
    return True


def _range(term: Term, other: Term, opener: Roles, start: int, link: Roles, parser: Parser) -> Mention | None:
    """From one term to the other, either of which may take its year or month from its partner.

    None if they make no range. Otherwise `other` is stretched over the words of both.
    """
    if not _may_join(term, other, opener, link, parser):
        return None
    are_stated = term.days and other.days and term.grain != "year"
    if term.cycle == "century" and not other.days:
        settle(term, parser)
    if term.place and term.cycle == "month" and other.cycle == "year" and not settle(other, parser).days:
        return None
    opening, closing, anchored = term.days, other.days, term.anchored or other.anchored
    if term.place and closing and not (other.anchored and term.cycle == "week"):
        opening = latest(term, closing[0])
    elif term.place:
        fallback = latest(term, closing[0]) if closing else None
        opening = settle(term, parser).days
        if opening and closing and opening[0] > closing[0]:
            opening = fallback  # "from Monday to Wednesday last week"
        anchored = anchored or term.anchored
    if other.place and opening:
        closing = soonest(other, opening[1] + (term.grain == other.grain))
    if not (opening and closing) or opening[0] > closing[0] or opening[1] > closing[1]:
        return None
    if "slash" in link and not are_stated and term.grain != "day" and closing[0] != opening[1] + 1:
        return None  # "Q1/Q3" is a list.
    closer = parser.index_at(other.end)
    if parser.has(closer, "post_between", "post_until"):
        other.end = parser.tokens[closer][1]
    other.days, other.place, other.anchored, other.start = closing, None, anchored, term.start
    anchored = anchored and not _is_redated(parser)
    slack, fiscal = max(term.slack, other.slack), term.fiscal or other.fiscal
    return Mention(
        start - 1, other.end - 1, opening[0], closing[1], "range", opening, closing, anchored, slack, fiscal
    )


def _further(end: Term, mention: Mention, opener: Roles, parser: Parser) -> tuple[Term, Mention]:
    """One range for "from 1998–99 to 2003–04"."""
    link = parser.index_at(end.end)
    if end.grain != "year" or not (
        parser.has(link, "to") or (parser.has(link, "and") and "between" in opener)
    ):
        return end, mention
    last = parser.inner(link + 1)
    assert mention.first is not None and mention.last is not None
    if not (last and last.days and last.grain == "year" and last.days[0] > mention.last - 366):
        return end, mention
    closing, dash = last.days, parser.index_at(last.end)
    if parser.has(dash, "dash") and (second := _other_end(last, dash, parser)):
        last, closing = second, (closing[0], (second.days or closing)[1])
    if closing[1] < max(mention.last, closing[0]):
        return end, mention
    opening = mention.first, mention.last
    return last, mention._replace(end=last.end - 1, last=closing[1], opening=opening, closing=closing)


def _single(term: Term, opener: Roles, start: int, parser: Parser) -> Mention | None:
    """The mention of a term that is in no range: a period, or the time since, until, before or after it."""
    if (days := term.days) is None:
        return None
    if term.anchored and _is_redated(parser):
        term.anchored = False
    if after := _closing_form(term, opener, parser):
        return _open_ended(term, after, start)
    if term.weak:
        return None
    if term.form == "since":
        return _open_ended(term, "since", term.start)
    form = next((form for form in _OPEN_FORMS if form in opener), None) if opener else None
    if form and not _dates_a_thing(term, opener, start, parser):
        return _open_ended(term, form, start)
    if term.grain == "year" and parser.has(parser.index_at(term.start) - 1, "around"):
        term.slack = _ROUGH_YEARS * 365
    return Mention(
        term.start - 1, term.end - 1, *days, term.form, days, days, term.anchored, term.slack, term.fiscal
    )


def _closing_form(term: Term, opener: Roles, parser: Parser) -> Form | None:
    """The open end that the words after a term give it: "onwards", 以前. The term is stretched over them."""
    index = parser.index_at(term.end)
    closer = parser.roles(index)
    if _CLOSERS.isdisjoint(closer):
        return None
    form = next((form for form in _OPEN_FORMS if f"post_{form}" in closer), None)
    if form:
        if (term.weak and term.grain != "year") or ("doubtful" in closer and "from" not in opener):
            return None
        if "final" in closer and not parser.ends_phrase(index):
            return None  # "the mid-2013 forward guidance"
        if term.weak and parser.vocabulary.year_first:
            return None
        if form == "before" and parser.roles(index - 1).get("post_part") == "end":
            form = "until"  # 3月底前 is "by the end of March".
    elif "dash" in closer:  # "(1999–)"
        is_open = parser.written_as(index + 1) in (")", "]", ":") or parser.tokens[index + 1][1] >= len(
            parser.text
        )
        form = "since" if term.grain == "year" and is_open else None
    elif parser.has(index + 1, "or_open") and parser.ends_phrase(index + 1):  # "2019 or later"
        index += 1
        form = parser.roles(index)["or_open"]
    if form:
        term.end = parser.tokens[index][1]
    return form


def _dates_a_thing(term: Term, opener: Roles, start: int, parser: Parser) -> bool:
    """Whether the opener belongs to other words, and leaves the period as it is."""
    assert term.days
    if parser.folded.startswith("'s", term.end):  # "after Monday's vote"
        return not _is_since(opener)
    hook, is_past = parser.vocabulary.hooks.dates_a_thing, None
    if parser.anchor is not None:
        is_past = term.days[0] <= parser.anchor
    if term.form == "present":
        return "from" in opener and "starting" in opener
    return bool(hook and hook(parser, start, term.end, is_past, term.anchored))


def _open_ended(term: Term, form: Form, start: int) -> Mention | None:
    """The time since, after, until or before a term. Its words begin at `start`."""
    if (days := term.days) is None:
        return None
    ends = {
        "since": (days[0], None, form, days, None),
        "after": (days[1] + 1, None, form, days, None),
        "until": (None, days[1], form, None, days),
        "before": (None, days[0] - 1, form, None, days),
    }[form]
    return Mention(start - 1, term.end - 1, *ends, term.anchored, term.slack, term.fiscal)


def _is_redated(parser: Parser) -> bool:
    """Whether a heading has taken the anchor's place, so that the days no longer depend on it."""
    return parser.heading is not None and parser.heading.grain == "day"
