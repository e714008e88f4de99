"""From terms to mentions: periods, ranges, open ends, and lists that share a year."""

import re
from collections.abc import Iterator

from temps_rag.times.days import index_of
from temps_rag.times.interval import Mention
from temps_rag.times.lexicon.vocabulary import Roles
from temps_rag.times.mentions.open_ends import opener_before, single_mention, up_to_the_present
from temps_rag.times.mentions.ranges import closed_range, is_routine, with_further_range
from temps_rag.times.mentions.short_ends import other_end
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import latest, settle
from temps_rag.times.terms import Term

_LINKS = frozenset({"to", "dash", "slash", "and", "or", "comma", "dot"})
_TITLE = re.compile("[\u4e00-\u9fff]{2,8}[》」』]")
_LONGEST_LIST = 6


def mentions_from(term: Term, parser: Parser, floor: int) -> Iterator[tuple[Term, Mention | None]]:
    """Each term read from `term` on, with its mention if it is a time. No words before `floor` are taken."""
    while (term.days or term.place) and not _is_in_a_name(term, parser):
        parser.start_expression()
        opener, start = opener_before(term, parser, floor)
        index, link = _link_after(term, parser)
        other, is_listed = None, "and" in link or "or" in link
        is_range = "to" in link or "dash" in link or ("and" in link and "between" in opener)
        is_range = is_range or ("slash" in link and parser.touches(index))
        if is_range and (mention := up_to_the_present(term, index, opener, start, parser)):
            yield term, mention
            return
        if is_range or is_listed or (link and term.place):
            other = other_end(term, index, parser)
        if other and (is_range or (is_listed and parser.has(parser.index_at(other.end), "post_between"))):
            if is_routine(term, other, parser):
                yield other, None
                return
            if mention := closed_range(term, other, opener, start, link, parser):
                yield (
                    with_further_range(other, mention, opener, parser) if "dash" in link else (other, mention)
                )
                return
            if is_listed := "to" in link and "from" in opener and _is_just_before(other, term):
                opener, start = {}, term.start  # "The change from 2019 to 2018" compares two years.
        is_cell = "comma" in link and parser.touches(index + 1)
        if other and ("slash" in link or not is_range) and not is_cell:
            _share(term, other, parser)
        if term.weak and term.place:
            break
        yield term, single_mention(settle(term, parser), opener, start, parser)
        if not (other and is_listed and _goes_on_to(term, other, parser)):
            return
        other.weak, floor, term = False, term.end, other
    yield term, None


def _link_after(term: Term, parser: Parser) -> tuple[int, Roles]:
    """The index and the roles of the word that may link a term to another. No roles if there is none."""
    index = parser.index_at(term.end)
    link = parser.roles(index)
    if _LINKS.isdisjoint(link) or not parser.roles(index + 1):
        return index, {}
    is_pause = "comma" in link or ("dot" in link and parser.folded[term.end - 2] == ".")  # "b.c.e. to"
    if is_pause and parser.has(index + 1, "to", "and", "or"):
        return index + 1, parser.roles(index + 1)
    return index, {} if "dot" in link else link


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
        following = parser.has(link, "and", "or", "comma", "slash") and other_end(other, link, parser)
        if not following:
            return
        other = following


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
