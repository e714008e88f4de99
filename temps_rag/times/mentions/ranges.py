"""Two terms as one range."""

from temps_rag.times.days import civil
from temps_rag.times.interval import Mention
from temps_rag.times.lexicon.vocabulary import Roles
from temps_rag.times.mentions.open_ends import is_redated, starts_range
from temps_rag.times.mentions.short_ends import other_end
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import latest, settle, soonest
from temps_rag.times.terms import Term


def is_routine(term: Term, other: Term, parser: Parser) -> bool:
    """ "Open Monday to Friday" is every week."""
    if not (term.place and other.place and term.cycle == other.cycle == "week") or parser.question:
        return False
    return parser.marked_tense(term.start, other.end) >= 0 and not parser.sentence_has("one_off", term.start)


def _may_join(term: Term, other: Term, opener: Roles, link: Roles, parser: Parser) -> bool:
    """Whether two terms are sure enough, and alike enough, to be the ends of one range."""
    if term.weak and term.grain != other.grain and (other.weak or term.place):
        return False
    if term.weak and other.weak and term.place:
        is_named = term.grain in ("month", "quarter") or starts_range(opener)
        if term.cycle == "month" or not is_named:
            return False
    if other.weak and other.cycle == "month" and not parser.vocabulary.year_first:
        return False
    if term.place and other.grain == "year" and not starts_range(opener):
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


def closed_range(
    term: Term, other: Term, opener: Roles, start: int, link: Roles, parser: Parser
) -> Mention | None:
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
    start = start if starts_range(opener) else term.start
    anchored = anchored and not is_redated(parser)
    slack, fiscal = max(term.slack, other.slack), term.fiscal or other.fiscal
    return Mention(
        start - 1, other.end - 1, opening[0], closing[1], "range", opening, closing, anchored, slack, fiscal
    )


def with_further_range(end: Term, mention: Mention, opener: Roles, parser: Parser) -> tuple[Term, Mention]:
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
    if parser.has(dash, "dash") and (second := other_end(last, dash, parser)):
        last, closing = second, (closing[0], (second.days or closing)[1])
    if closing[1] < max(mention.last, closing[0]):
        return end, mention
    opening = mention.first, mention.last
    return last, mention._replace(end=last.end - 1, last=closing[1], opening=opening, closing=closing)
