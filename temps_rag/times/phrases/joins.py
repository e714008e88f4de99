"""How neighbouring terms make one: the day in its month and the month in its year, in either order."""

from temps_rag.times.context import settle, within
from temps_rag.times.days import Days, civil, shift, weekday
from temps_rag.times.lengths import from_term
from temps_rag.times.phrases.offsets import length_at
from temps_rag.times.phrases.parts import NTH, named_part, nth_part, to_date
from temps_rag.times.phrases.reader import Reader
from temps_rag.times.phrases.recurring import on_weekday, weekday_term
from temps_rag.times.phrases.relative import stepped
from temps_rag.times.reading import Term

_MOST_JOINS = 6


def complete(term: Term, reader: Reader) -> Term:
    """Extend a term over the words after it that narrow it, or say which one it is."""
    for _ in range(_MOST_JOINS):
        index = reader.index_at(term.end)
        if not reader.tokens[index][3] or not (term.days or term.place or term.anchored):
            break
        for join in _JOINS:
            if longer := join(term, index, reader):
                break
        else:
            break
        longer.start, term = term.start, longer
    return term


def _placed(part: Term, owner: Term, end: int, reader: Reader) -> Term:
    """The occurrence of `part` in `owner`, which may itself be waiting for its year."""
    own, outer = part.place, owner.place
    assert own

    def days_in(days: Days) -> Days | None:
        if part.grain not in ("quarter", "half") or not (sample := own(2001)):
            return within(part, days)
        if not owner.fiscal:
            return own(civil(days[0])[0])
        first_month = reader.conventions.fiscal_start if reader.conventions.fiscal_quarters else 1
        skip, length = (civil(sample[0])[1] - first_month) % 12, 3 if part.grain == "quarter" else 6
        return shift(days[0], skip, "month"), shift(days[0], skip + length, "month") - 1

    term = Term(
        end, owner.days and days_in(owner.days), part.grain, anchored=owner.anchored, fiscal=owner.fiscal
    )
    if outer:
        term.cycle, term.place = owner.cycle, lambda index: (days := outer(index)) and days_in(days)
    return term


def _step_after(term: Term, index: int, reader: Reader) -> Term | None:
    """ "El lunes pasado"."""
    word = reader.roles(index)
    if not term.place or term.cycle not in ("week", "year") or not word.keys() & {"post_step", "post_then"}:
        return None
    if reader.has(index + 1, "unit", "units") or word.keys() & {"before", "after", "earlier", "later"}:
        return None
    term.end = reader.tokens[index][1]
    return stepped(term, {role: value for role, value in word.items() if role != "span"}, reader, "post_")


def _owner_after(term: Term, index: int, reader: Reader) -> Term | None:
    """ "Marzo de 2020", "Montag nächster Woche"."""
    if not term.place or reader.vocabulary.year_first:
        return None
    word = reader.roles(index)
    if term.cycle == "month" and "of" not in word and term.weak:
        return None
    is_joined = reader.has(index, "dash", "slash") and reader.touches(index)
    is_mark = is_joined or ("comma" in word and term.grain == "day")
    is_link = "of" in word or ("at" in word and "to" not in word)
    index += bool(is_mark or is_link)
    if reader.has(index, "weekday", "season") or (term.cycle != "month" and reader.has(index, "month")):
        return None
    owner = reader.inner(index)
    if not owner or owner.grain != term.cycle or owner.form != "period" or owner.slack:
        return None
    return None if owner.place and owner.weak else _placed(term, owner, owner.end, reader)


def _part_after(term: Term, index: int, reader: Reader) -> Term | None:
    """ "2020年3月", "nächste Woche Montag"."""
    if term.grain not in ("year", "month", "week", "century") or term.slack > 200:
        return None
    word, year_first = reader.roles(index), reader.vocabulary.year_first
    if term.grain == "week" and "post_weekday" in word and not reader.has(index + 1, "quantity", "unit"):
        day = weekday_term(word["post_weekday"], reader.tokens[index][1])
        return _placed(day, term, day.end, reader)
    if year_first:
        is_punctuated = term.grain == "year" and reader.vocabulary.has_spaces  # "2020-ж., 4-март"
        link = reader.match("dot? comma?" if is_punctuated else "of?", index)
        index = link.next if link else index
    elif term.grain != "month":
        index += ("at" in word and not word.keys() & {"to", "of"}) or (
            "dash" in word and term.grain == "week"
        )
    else:
        return None
    part = reader.inner(index)
    if not (part and part.place and part.cycle == term.grain):
        return None
    if not year_first and (part.weak or (term.weak and reader.has(reader.index_at(part.end), "year"))):
        return None
    return _placed(part, term, part.end, reader)


def _cut_after(term: Term, index: int, reader: Reader) -> Term | None:
    """ "3月末", "2015年の最初の週", "dit jaar tot nu toe"."""
    if term.grain == "day":
        return None
    if term.anchored and reader.has(index, "post_so_far"):
        term.end = reader.tokens[index][1]
        return to_date(term, reader)
    if not reader.vocabulary.year_first:
        return None
    index += reader.has(index, "of")
    if part := reader.roles(index).get("post_part"):
        cut: Term | None = named_part(term, part)
        end = reader.tokens[index][1]
    elif found := next(filter(None, (reader.match(pattern, index) for pattern in NTH)), None):
        cut, end = nth_part(term, found, reader), found.end
    else:
        return None
    if cut:
        cut.end = end
    return cut


def _weekday_after(term: Term, index: int, reader: Reader) -> Term | None:
    """ "Hoy lunes", "7月6日金曜日", "21日の月曜日"."""
    if term.grain != "day" or term.cycle == "week":
        return None
    year_first = reader.vocabulary.year_first
    found = reader.match("dot? of|comma? weekday|weekday_short" if year_first else "comma? weekday", index)
    if not found:
        return None
    wanted = found.value("weekday", "weekday_short")
    if weekday(term.days[0]) != wanted if term.days else not (year_first or term.anchored):
        return None
    if term.place and term.cycle == "month" and not reader.depth and (sample := term.place(0)):
        return on_weekday(wanted, civil(sample[0])[2], term.start, found.end, reader)
    if not year_first and reader.match("comma? the* day|date|day_month", found.next):
        return None  # The weekday opens a date of its own.
    term.end = found.end
    return term


def _length_after(term: Term, index: int, reader: Reader) -> Term | None:
    """ "今日から2日後"."""
    if not reader.vocabulary.year_first or not reader.has(index, "post_since", "of") or reader.depth:
        return None
    read = length_at(index + 1, reader)
    if not read or not reader.has(read[1].next, "post_ago", "post_ahead") or term.weak:
        return None
    way = reader.tokens[read[1].next]
    return from_term(read[0], -1 if "post_ago" in way[3] else 1, settle(term, reader), way[1], stated=True)


_JOINS = (_step_after, _owner_after, _part_after, _cut_after, _weekday_after, _length_after)
