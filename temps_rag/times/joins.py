"""How neighbouring terms make one: the day in its month and the month in its year, in either order."""

from temps_rag.times.days import Days, civil, shift, weekday
from temps_rag.times.lengths import from_term
from temps_rag.times.parser import Parser
from temps_rag.times.recurrence import settle, within
from temps_rag.times.rules.offsets import length_at
from temps_rag.times.rules.parts import NTH, named_part, nth_part, to_date
from temps_rag.times.rules.recurring import on_weekday, weekday_term
from temps_rag.times.rules.relative import stepped
from temps_rag.times.terms import Term

_MOST_JOINS = 6
_ONLY_LINKS = frozenset({"dot", "comma", "colon", "dash", "the", "of", "inside", "and", "or"})


def complete(term: Term, parser: Parser) -> Term:
    """Extend a term over the words after it that narrow it, or say which one it is."""
    for _ in range(_MOST_JOINS):
        index = parser.index_at(term.end)
        # A run ends in an unknown word, and most joins need a link and a known word after it.
        word = parser.roles(index)
        is_last = (
            not parser.roles(index + 1)
            and not _ONLY_LINKS.isdisjoint(word)
            and not parser.vocabulary.year_first
        )
        if not word or is_last or not (term.days or term.place or term.anchored):
            break
        longer = term.place and (_step_after(term, index, parser) or _owner_after(term, index, parser))
        if term.grain == "day":
            longer = longer or _weekday_after(term, index, parser)
        else:
            longer = longer or _part_after(term, index, parser) or _cut_after(term, index, parser)
        if not (longer := longer or _length_after(term, index, parser)):
            break
        longer.start, term = term.start, longer
    return term


def _placed(part: Term, owner: Term, end: int, parser: Parser) -> Term:
    """The occurrence of `part` in `owner`, which may itself be waiting for its year."""
    own, outer, conventions = part.place, owner.place, parser.conventions
    assert own

    def days_in(days: Days) -> Days | None:
        if part.grain == "week" and part.cycle == "year":
            return own(civil(days[0])[0])  # The first week may start in December.
        if part.grain not in ("quarter", "half") or not (sample := own(2001)):
            return within(part, days)
        year, month, _ = civil(days[0])
        if month == 1 and not (owner.fiscal or owner.calendar):
            return own(year)
        first_month = conventions.fiscal_start if part.fiscal or conventions.fiscal_quarters else 1
        skip, length = (civil(sample[0])[1] - first_month) % 12, 3 if part.grain == "quarter" else 6
        return shift(days[0], skip, "month"), shift(days[0], skip + length, "month") - 1

    term = Term(end, owner.days and days_in(owner.days), part.grain, anchored=owner.anchored)
    term.fiscal = owner.fiscal or part.fiscal
    if outer:
        term.cycle, term.place = owner.cycle, lambda index: (days := outer(index)) and days_in(days)
    return term


def _step_after(term: Term, index: int, parser: Parser) -> Term | None:
    """ "El lunes pasado", "on Friday last"."""
    word = parser.roles(index)
    if ("post_step" not in word and "post_then" not in word) or term.cycle not in ("week", "year"):
        return None
    if parser.has(index + 1, "unit", "units") or word.keys() & {"before", "after", "earlier", "later"}:
        return None
    if "final" in word and (term.weak or not parser.ends_phrase(index)):
        return None
    term.end = parser.tokens[index][1]
    return stepped(term, {role: value for role, value in word.items() if role != "span"}, parser, "post_")


def _owner_after(term: Term, index: int, parser: Parser) -> Term | None:
    """ "March of last year", "Montag nächster Woche"."""
    word = parser.roles(index)
    if parser.vocabulary.year_first or (term.cycle == "month" and "of" not in word and term.weak):
        return None
    is_link = "of" in word or "inside" in word
    is_joined = ("dash" in word or "slash" in word) and parser.touches(index)
    index += is_link or is_joined or ("comma" in word and term.grain != "month")
    # This also spares a long list of months or weekdays from being read as nested.
    if parser.has(index, "weekday", "season", "quarter") or (
        term.cycle != "month" and parser.has(index, "month")
    ):
        return None
    owner = parser.inner(index)
    if not owner or owner.grain != term.cycle or owner.form != "period" or owner.slack:
        return None
    if (owner.place and owner.weak) or (not is_link and parser.folded.startswith("'s", owner.end)):
        return None
    return _placed(term, owner, owner.end, parser)


def _part_after(term: Term, index: int, parser: Parser) -> Term | None:
    """ "2020年3月", "2022-Q3", "next week on Monday"."""
    if term.grain not in ("year", "month", "week", "century") or term.slack > 200:
        return None
    word, year_first = parser.roles(index), parser.vocabulary.year_first
    if term.grain == "week" and "post_weekday" in word and not parser.has(index + 1, "quantity", "unit"):
        day = weekday_term(word["post_weekday"], parser.tokens[index][1])
        return _placed(day, term, day.end, parser)
    if year_first:
        is_punctuated = term.grain == "year" and parser.vocabulary.has_spaces  # "2020-ж., 4-март"
        link = parser.match("dot? comma?" if is_punctuated else "of?", index)
        index = link.next if link else index
    elif term.grain == "month":
        return None
    elif "inside" in word and "of" not in word and not term.weak:
        index += 1
    if term.grain == "week":
        link = parser.match("dash|comma inside? weekday", index)
        index = link.next - 1 if link else index
    elif parser.has(index + 1, "quarter", "half", "week_label", "ordinal"):
        index += parser.has(index, "possessive") or (
            parser.has(index, "dash", "slash") and parser.touches(index)
        )
    part = parser.inner(index)
    if not (part and part.place and part.cycle == term.grain):
        return None
    if not year_first and (part.weak or (term.weak and parser.has(parser.index_at(part.end), "year"))):
        return None
    return _placed(part, term, part.end, parser)


def _cut_after(term: Term, index: int, parser: Parser) -> Term | None:
    """ "3月末", "2015年の最初の週", "this year so far"."""
    if term.anchored and parser.has(index, "post_so_far"):
        term.end = parser.tokens[index][1]
        return to_date(term, parser)
    if not parser.vocabulary.year_first:
        return None
    index += parser.has(index, "of")
    if part := parser.roles(index).get("post_part"):
        cut: Term | None = named_part(term, part)
        end = parser.tokens[index][1]
    elif found := next(filter(None, (parser.match(pattern, index) for pattern in NTH)), None):
        cut, end = nth_part(term, found), found.end
    else:
        return None
    if cut:
        cut.end = end
    return cut


def _weekday_after(term: Term, index: int, parser: Parser) -> Term | None:
    """ "Hoy lunes", "7月6日金曜日", "21日の月曜日"."""
    year_first = parser.vocabulary.year_first
    pattern = "dot? of|comma? weekday|weekday_short" if year_first else "comma? weekday"
    if term.cycle == "week" or not (found := parser.match(pattern, index)):
        return None
    wanted = found.value("weekday", "weekday_short")
    if not year_first and parser.match("comma? the* day|date|day_month|month", found.next):
        return None  # The weekday opens a date of its own.
    if weekday(term.days[0]) != wanted if term.days else not (year_first or term.anchored):
        return None
    if term.place and term.cycle == "month" and not parser.depth and (sample := term.place(0)):
        return on_weekday(wanted, civil(sample[0])[2], term.start, found.end, parser)
    term.end = found.end
    return term


def _length_after(term: Term, index: int, parser: Parser) -> Term | None:
    """ "今日から2日後"."""
    if not parser.vocabulary.year_first or not parser.has(index, "post_since", "of") or parser.depth:
        return None
    read = length_at(index + 1, parser)
    if not read or not parser.has(read[1].next, "post_ago", "post_ahead") or term.weak:
        return None
    way = parser.tokens[read[1].next]
    return from_term(read[0], -1 if "post_ago" in way[3] else 1, settle(term, parser), way[1], stated=True)
