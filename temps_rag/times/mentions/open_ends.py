"""A term that is in no range: a period, or the time since, until, before or after it."""

from temps_rag.times.interval import Form, Mention
from temps_rag.times.lexicon.vocabulary import Roles
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import settle
from temps_rag.times.terms import Term

_OPEN_FORMS: tuple[Form, ...] = ("since", "until", "before", "after")
_OPENERS = frozenset({*_OPEN_FORMS, "from", "between"})
_CLOSERS = frozenset({*(f"post_{form}" for form in _OPEN_FORMS), "and", "or", "dash"})
_NAMES = ("month", "weekday", "quarter", "half", "holiday", "date", "digits")
_ROUGH_YEARS = 2


def opener_before(term: Term, parser: Parser, floor: int) -> tuple[Roles, int]:
    """The roles of the word such as "since" before a term, and where it starts."""
    first = parser.index_at(term.start)
    index, before = first - 1, parser.roles(first - 1)
    if "dash" in before and (prefix := parser.roles(index - 1).get("prefix")):  # "pre-1990"
        start = parser.tokens[index - 1][0]
        return ({prefix: True}, start) if start >= floor and parser.touches(index) else ({}, term.start)
    index -= ("the" in before or "around" in before) and _OPENERS.isdisjoint(before) and "to" not in before
    roles, start = parser.roles(index), parser.tokens[max(index, 0)][0]
    if "the" in before and index < first - 1 and _names_event(term, before, index, parser):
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


def _names_event(term: Term, article: Roles, opener: int, parser: Parser) -> bool:
    """ "After the 1994 election" is a time in 1994, unless the language gives every year an article."""
    if term.grain != "year" or term.end - term.start != 4:
        return False
    if "article" not in article:
        return parser.vocabulary.nouns_have_capitals
    return not parser.has(opener, "before_an_event")


def _is_since(roles: Roles) -> bool:
    return "since" in roles and "starting" not in roles


def starts_range(opener: Roles) -> bool:
    """Whether the word before a range is part of it."""
    return "from" in opener or "between" in opener or "since" in opener


def up_to_the_present(term: Term, link: int, opener: Roles, start: int, parser: Parser) -> Mention | None:
    """ "2017–present", "from 2017 to date"."""
    if term.anchored or (term.weak and term.cycle == "month"):
        return None
    if not (present := parser.match("the? present", link + 1)):
        return None
    settle(term, parser).end = present.end
    return _open_ended(term, "since", start if starts_range(opener) else term.start)


def single_mention(term: Term, opener: Roles, start: int, parser: Parser) -> Mention | None:
    """The mention of a term, with the `opener` that starts at `start`."""
    if (days := term.days) is None:
        return None
    if term.anchored and is_redated(parser):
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
        is_last = parser.tokens[index + 1][1] >= len(parser.text)
        is_open = is_last or parser.written_as(index + 1) in (")", "]", ":")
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


def is_redated(parser: Parser) -> bool:
    """Whether a heading has taken the anchor's place, so that the days no longer depend on it."""
    return parser.heading is not None and parser.heading.grain == "day"
