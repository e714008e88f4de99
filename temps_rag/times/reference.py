"""The reference time: where a text stands in time, by its headings and the dates that it names."""

import re
from collections.abc import Iterator
from itertools import islice

from temps_rag.times.days import civil, month_start
from temps_rag.times.interval import Mention
from temps_rag.times.parser import Parser
from temps_rag.times.terms import Term

_SAMPLE = 20_000
_HEADING_START = re.compile(
    r"(?P<marked>#+ [^\n]*|=+ [^\n]*)"
    r"|[-*_\[( ]*(?:(?:date|dated|sent|posted|dat[au]m?|fecha|日期|日付|дата|날짜): *)?",
    re.ASCII,
)
_HEADING_END = re.compile(r"[*_\]): =#]*\n")
_OPENS_SENTENCE = re.compile(r"[\n.:!?][\"') ]*(?:[a-z]+,? ){0,3}\Z")
_CLOSE = 200
_MEMORY = 6
_YEAR = re.compile(r"[12](?<![0-9][12])[0-9]{3}(?![0-9])")
_LOOK_AHEAD = 2000


def is_news(parser: Parser) -> bool:
    """Whether the text speaks from its own day rather than telling a history."""
    if parser.heading and parser.heading.grain == "day":
        return True
    if "news" not in parser.facts:
        if parser.vocabulary.has_spaces:
            years = parser.shape.count(" 0000 ", 0, _SAMPLE)
        else:
            years = len(_YEAR.findall(parser.folded, 0, _SAMPLE))
        # It is news if it has a sign for every two years that it names. Its own year counts as two signs.
        needed = (max(years, 1) + 1) // 2
        if parser.anchor is not None:
            needed -= 2 * parser.folded.count(str(civil(parser.anchor)[0]), 0, _SAMPLE)
        signs = islice(_signs_of_news(parser.shape[:_SAMPLE], parser), max(needed, 0))
        parser.facts["news"] = len(list(signs)) >= needed
    return parser.facts["news"]


def _signs_of_news(sample: str, parser: Parser) -> Iterator[object]:
    """Each place where the text speaks from its own day: "said", "yesterday", "Friday", "last"."""
    vocabulary = parser.vocabulary
    if "news" in vocabulary.patterns:
        yield from vocabulary.pattern("news").finditer(sample)
        return
    yield from vocabulary.pattern("reports").finditer(sample)
    if vocabulary.has_spaces:
        yield from filter(parser.grammar.from_today.__contains__, sample.split())
    else:
        yield from (
            word for word in parser.grammar.from_today if len(word) > 1 for _ in range(sample.count(word))
        )


def is_any_period(parser: Parser, start: int, end: int) -> bool:
    """Whether words count from whenever a rule applies: "Cleaning is billed for the preceding month"."""
    last_time = parser.last_time
    if not parser.sentence_has("standing_rule", start) or (
        last_time and same_sentence(parser, last_time, start)
    ):
        return False
    return not last_time or parser.marked_tense(start, end) >= 0


def next_date(parser: Parser, position: int) -> int | None:
    """The middle of the next month that the text names with its year, if that comes soon."""
    found = parser.grammar.month_and_year.search(parser.folded, position, position + _LOOK_AHEAD)
    return month_start(int(found[2]), parser.vocabulary.words[found[1]]["month"]) + 14 if found else None


def _foretells(parser: Parser, start: int, end: int) -> bool:
    """Whether the sentence around these words is plainly in the future."""
    if "foretells" in parser.vocabulary.patterns:
        return parser.sentence_has("foretells", start)
    # A history may be told in the present, which many languages use for the future too.
    before = parser.reference
    return parser.marked_tense(start, end) > 0 and (
        not before or parser.marked_tense(before.start, before.end) <= 0
    )


def reference_time(parser: Parser, start: int, end: int) -> Term | None:
    """The earlier time that the words at `start` go on from, or None if they go from the anchor."""
    last_time, reference, anchor = parser.last_time, parser.reference, parser.anchor
    if last_time is None or last_time.days is None or anchor is None:
        return reference
    if last_time.anchored and last_time.grain == "year" and same_sentence(parser, last_time, start):
        return last_time
    if reference is None or reference.days is None:
        return reference
    if (heading := parser.heading) and heading.days and heading.grain != "day":
        is_under = heading.days[0] <= reference.days[0] <= heading.days[1]
        return reference if is_under or _is_close(parser, reference, start) else heading
    if is_news(parser):
        far = abs(reference.days[0] - anchor) > 366 and reference.grain != "year"
        return reference if far and reference is last_time and _is_close(parser, reference, start) else None
    if reference.days[1] < anchor and _foretells(parser, start, end):
        return None
    return reference


def last_mentioned(parser: Parser, position: int) -> Term | None:
    """What "a year earlier" counts from. A report soon comes back to its own day."""
    last_time, anchor = parser.last_time, parser.anchor
    if last_time and anchor is not None and position - last_time.end > 2 * _CLOSE and is_news(parser):
        return Term(position, (anchor, anchor), anchored=True)
    return last_time


def _is_close(parser: Parser, earlier: Term, position: int) -> bool:
    return position - earlier.end < _CLOSE and parser.folded.find("\n\n", earlier.end, position) < 0


def same_sentence(parser: Parser, earlier: Term, position: int) -> bool:
    """Whether no sentence ends between a term and `position`."""
    return len(parser.clause_before(position)) >= position - earlier.end


def before_jump(parser: Parser) -> Term | None:
    """The reference time before the text named another year in mid-sentence: it may well come back."""
    later = parser.reference
    for earlier in reversed(parser.earlier[-_MEMORY:]):
        assert later and later.days and earlier.days
        if _OPENS_SENTENCE.search(parser.folded, max(later.start - 30, 0), later.start):
            return None
        if civil(earlier.days[0])[0] != civil(later.days[0])[0]:
            return earlier
        later = earlier
    return None


def remember(term: Term, mention: Mention, parser: Parser) -> None:
    """Let later words go on from this time, unless it is the present or part of a link."""
    if (
        mention.form == "present"
        or term.days is None
        or (parser.folded[term.start - 1] in "/-" and parser.folded[term.start - 2].isalpha())
    ):
        return
    if not term.anchored and _is_heading(term, parser):
        _enter_section(term, parser)
        return
    if parser.last_time and _is_incidental(term, mention, parser):
        return
    parser.last_time, reference = term, parser.reference
    if term.anchored or (reference and term.looks_back):
        return
    if reference and reference.days:
        if term.grain == "year" and term.days[0] <= reference.days[0] <= term.days[1]:
            return  # The reference time already says more.
        parser.earlier.append(reference)
    parser.reference = term


def _enter_section(heading: Term, parser: Parser) -> None:
    """A heading's date holds up to the next dated heading, or the next Markdown one of its rank."""
    assert heading.days
    leave_section(parser)
    parser.heading = parser.last_time = parser.reference = heading
    if heading.grain == "day":
        parser.anchor = heading.days[0]
    line = parser.folded[parser.folded.rfind("\n", 0, heading.start) + 1 : heading.start]
    if (rank := len(line) - len(line.lstrip("#"))) and rank <= 6:
        found = re.compile(rf"\n#{{1,{rank}}} ").search(parser.folded, heading.end)
        parser.section_end = found.start() if found else None


def leave_section(parser: Parser) -> None:
    """Go back to the text's own day."""
    parser.heading = parser.last_time = parser.reference = parser.section_end = None
    parser.anchor = parser.written
    parser.earlier.clear()


def _is_heading(term: Term, parser: Parser) -> bool:
    line = parser.folded.rfind("\n", max(term.start - 80, 0), term.start)
    if line < 0 or (line + 14 < term.start and parser.folded[line + 1] not in "#="):
        return False
    if not (opening := _HEADING_START.fullmatch(parser.folded, line + 1, term.start)):
        return False
    return bool(opening["marked"] or _HEADING_END.match(parser.folded, term.end))


def _is_incidental(term: Term, mention: Mention, parser: Parser) -> bool:
    """Whether a narrative only glances at this time, and goes on from where it was."""
    if term.incidental or term.grain in ("decade", "century"):
        return True
    index = parser.index_at(term.start)
    if mention.form == "since":  # "the worst since 1929", but not "mayor from 1929"
        opener = parser.roles(parser.index_at(mention.start + 1))
        return ("since" in opener and "starting" not in opener) or parser.vocabulary.year_first
    is_bare_year = term.grain == "year" and term.end - term.start == 4
    return is_bare_year and (parser.folded[term.start - 1] == "(" or parser.has(index - 1, "article"))
