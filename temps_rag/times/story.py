"""Where a text stands in time as it goes on: its headings, its thread, and the asides that leave it."""

import re

from temps_rag.times.days import civil
from temps_rag.times.interval import Mention
from temps_rag.times.reading import Reading, Term

_SAMPLE = 20_000
_HEADING_START = re.compile(
    r"(?P<marked>#+ [^\n]*|=+ [^\n]*)|[-*_\[( ]*(?:(?:date|dated|sent|posted|dat[au]m?|fecha|日期|日付): *)?",
    re.ASCII,
)
_HEADING_END = re.compile(r"[*_\]): =#]*\n")
_OPENS_SENTENCE = re.compile(r"[\n.:!?][\"') ]*(?:[a-z]+,? ){0,3}\Z")
_CLOSE = 200
_MEMORY = 6


def is_news(reader: Reading) -> bool:
    """Whether the text speaks from its own day rather than telling a history."""
    if reader.heading and reader.heading.grain == "day":
        return True
    if reader.is_news is None:
        cues, years = reader.signs_of_news(_SAMPLE)
        if reader.anchor is not None:
            cues += 2 * reader.folded.count(str(civil(reader.anchor)[0]), 0, _SAMPLE)
        reader.is_news = 2 * cues >= max(years, 1)
    return reader.is_news


def story(reader: Reading, start: int, end: int) -> Term | None:
    """The earlier time that the words at `start` go on from, or None if they go from the anchor."""
    focus, thread, anchor = reader.focus, reader.thread, reader.anchor
    if focus is None or focus.days is None or anchor is None:
        return thread
    if focus.anchored and focus.grain == "year" and same_sentence(reader, focus, start):
        return focus
    if thread is None or thread.days is None:
        return thread
    if (heading := reader.heading) and heading.days and heading.grain != "day":
        is_under = heading.days[0] <= thread.days[0] <= heading.days[1]
        return thread if is_under or _is_close(reader, thread, start) else heading
    if is_news(reader):
        far = abs(thread.days[0] - anchor) > 366 and thread.grain != "year"
        return thread if far and thread is focus and _is_close(reader, thread, start) else None
    if thread.days[1] < anchor and reader.foretells(start, end):
        return None
    return thread


def last_mentioned(reader: Reading, position: int) -> Term | None:
    """What "a year earlier" counts from. A report soon comes back to its own day."""
    focus, anchor = reader.focus, reader.anchor
    if focus and anchor is not None and position - focus.end > 2 * _CLOSE and is_news(reader):
        return Term(position, (anchor, anchor), anchored=True)
    return focus


def _is_close(reader: Reading, earlier: Term, position: int) -> bool:
    return position - earlier.end < _CLOSE and reader.folded.find("\n\n", earlier.end, position) < 0


def same_sentence(reader: Reading, earlier: Term, position: int) -> bool:
    """Whether no sentence ends between a term and `position`."""
    return len(reader.clause_before(position)) >= position - earlier.end


def before_jump(reader: Reading) -> Term | None:
    """Where the story stood before it named another year in mid-sentence: it may well come back."""
    later = reader.thread
    for earlier in reversed(reader.earlier[-_MEMORY:]):
        assert later and later.days and earlier.days
        if _OPENS_SENTENCE.search(reader.folded, max(later.start - 30, 0), later.start):
            return None
        if civil(earlier.days[0])[0] != civil(later.days[0])[0]:
            return earlier
        later = earlier
    return None


def remember(term: Term, mention: Mention, reader: Reading) -> None:
    """Let later words go on from this time, unless it is the present or part of a link."""
    if (
        mention.form == "present"
        or term.days is None
        or (reader.folded[term.start - 1] in "/-" and reader.folded[term.start - 2].isalpha())
    ):
        return
    if not term.anchored and _is_heading(term, reader):
        _enter_section(term, reader)
        return
    if reader.focus and _is_aside(term, mention, reader):
        return
    reader.focus, thread = term, reader.thread
    if term.anchored or (thread and term.looks_back):
        return
    if thread and thread.days:
        if term.grain == "year" and term.days[0] <= thread.days[0] <= term.days[1]:
            return  # The thread already says more.
        reader.earlier.append(thread)
    reader.thread = term


def _enter_section(heading: Term, reader: Reading) -> None:
    """A heading's date holds up to the next dated heading, or the next Markdown one of its rank."""
    assert heading.days
    leave_section(reader)
    reader.heading = reader.focus = reader.thread = heading
    if heading.grain == "day":
        reader.anchor = heading.days[0]
    line = reader.folded[reader.folded.rfind("\n", 0, heading.start) + 1 : heading.start]
    if (rank := len(line) - len(line.lstrip("#"))) and rank <= 6:
        found = re.compile(rf"\n#{{1,{rank}}} ").search(reader.folded, heading.end)
        reader.section_end = found.start() if found else None


def leave_section(reader: Reading) -> None:
    """Go back to the text's own day."""
    reader.heading = reader.focus = reader.thread = reader.section_end = None
    reader.anchor = reader.written
    reader.earlier.clear()


def _is_heading(term: Term, reader: Reading) -> bool:
    line = reader.folded.rfind("\n", max(term.start - 80, 0), term.start)
    if line < 0 or (line + 14 < term.start and reader.folded[line + 1] not in "#="):
        return False
    if not (opening := _HEADING_START.fullmatch(reader.folded, line + 1, term.start)):
        return False
    return bool(opening["marked"] or _HEADING_END.match(reader.folded, term.end))


def _is_aside(term: Term, mention: Mention, reader: Reading) -> bool:
    """Whether a story only glances at this time, and goes on from where it was."""
    if term.is_aside or term.grain in ("decade", "century"):
        return True
    return reader.is_aside(term, mention.form, mention.start + 1)
