"""The English words that make ranges, open ends, and lists that share a year."""

import re
from collections.abc import Iterator

from temps_rag.times.context import latest, settle
from temps_rag.times.days import civil, one_day, years
from temps_rag.times.interval import Form, Mention
from temps_rag.times.languages.en.grammar import Pattern, Reader
from temps_rag.times.languages.en.sentences import clause_before, tense
from temps_rag.times.languages.en.words import MONTHS, WEEKDAYS, number, word_set
from temps_rag.times.languages.en.year_cues import is_quantity
from temps_rag.times.ranges import closed_range, is_redated, open_ended, period
from temps_rag.times.reading import Term
from temps_rag.times.word_trees import any_of

_LINK = Pattern(
    r"(?P<dash>~--?~)|(?:~,|(?<=\.[a-z])\.)? "
    r"(?:(?P<to>(?:up )?(?:to|until|till|til|through|thru)(?: to| and including)?)"
    r"|(?P<list>and|or|&)) |~(?P<comma>[,/])~"
)
_PRESENT = Pattern(r"(?:the )?(?:present(?:(?:-| )day| time)?|now|today|date|current|ongoing|this day)")
_OPEN_DASH = Pattern(r"~-(?=\x20*[)\]:]|\x20*\n\Z)")
_SHORT_YEAR = Pattern(r"'?(?P<digits>\d\d?)(?![.,:/-]\d|~%)")
_SHORT_DAY = Pattern(r"(?:the )?<day>(?! (?:of )?<:month>)(?:(?:~,~| )<year>)?")
_ONWARDS = Pattern(
    r" (?:(?P<since>onwards?|forwards?|on(?=~[,.;)])"
    r"|(?:and|or) (?:later|after|beyond|newer|since)(?=~[^\w\s]|\s*\Z))"
    r"|(?:and|or) (?:earlier|before|prior|older)(?=~[^\w\s]|\s*\Z))"
)

_ROUGHLY, _ROUGH_YEARS = word_set("around circa roughly approximately"), 2
_YEAR_AHEAD = re.compile(" 0000")
_ONE_OFF = re.compile(r"\b(?:will|ll|going to|away|off|out|i'm|i am|we're)\b")

_OPENERS: dict[str, Form] = {
    **dict.fromkeys(["since", "ever since", "from", "starting from", "as from", "on or after"], "since"),
    **dict.fromkeys(["starting", "starting in", "starting on", "beginning in", "beginning on"], "since"),
    **dict.fromkeys(["in or after", "no earlier than", "not earlier than", "not before"], "since"),
    **dict.fromkeys(["until", "till", "til", "up to", "up until", "up till", "through", "thru"], "until"),
    **dict.fromkeys(["on or before", "in or before", "no later than", "not later than"], "until"),
    **dict.fromkeys(["up to and including"], "until"),
    **dict.fromkeys(["before", "prior to", "earlier than", "older than", "pre"], "before"),
    **dict.fromkeys(["after", "later than", "newer than", "subsequent to", "post", "beyond"], "after"),
    "between": "range",
}
# "In" and "on" are common, so the words before them stand for "starting in" and the like.
_OPENER_ENDS = frozenset(word for opener in _OPENERS for word in opener.split()[-2:]) - {
    "in",
    "on",
    "or",
    "to",
    "as",
    "and",
}
_OPENER = re.compile(rf"(?<![a-z0])({any_of(_OPENERS)}) +(the +)?\Z")

# "A letter from 1994" and "up from 1994" name the period itself, where "mayor from 1994" starts one.
_TAKEN_FROM = word_set(
    "letter report photo photograph picture image note email mail message memo document file data figure "
    "number result record recording minute article paper post story song album film movie book map video "
    "invoice receipt statement log ticket news item entry entrie study survey census version edition copy "
    "draft transcript summary summarie slide update change sale order transaction payment bill quote clip "
    "interview speech meeting call conversation chat review feedback comment issue alert incident error "
    "one those anything everything something stat statistic metric revenue earning highlight event model "
    "footage painting poster car wine contract policy policie budget forecast estimate plan agenda lesson "
    "date dated dating up down rose fell increase increased decrease decreased unchanged changed differ "
    "different percent moved postponed delayed over away apart back memory memorie newspaper diary release "
    "scan screenshot recording slip stub certificate come came"
)
_STARTS_FROM = word_set(
    "effective effect valid force apply applie applied applicable available payable run start begin commence "
    "operate open closed banned mandatory compulsory required"
)
_PASSES_THROUGH = word_set("all midway halfway way partway go going went walk talk read look you us")
_IS_FROM = re.compile(
    r"(?:(?:\b(?:is|are|was|were|be)(?:n't)?|'s|'re)(?: (?:not|all|both|also|[a-z]+ly))?"
    r"|\b(?:is|are|was|were) (?:it|they|(?:this|that|these|those)(?: [a-z]+){0,2}(?<!ed)(?<!ing)))\s+\Z"
)


_DATE_WORDS = frozenset({*MONTHS, *WEEKDAYS, "q", "h", "fy", "christmas", "easter"})


def mentions_from(term: Term, reader: Reader, floor: int) -> Iterator[tuple[Term, Mention | None]]:
    """Each term read from `term` on, with its mention if it is a time."""
    while True:
        opener, start = _opener(term, reader, floor)
        link = _LINK.match(reader.folded, term.end)
        other, is_listed = None, bool(link and link["list"])
        if link and (term.days or term.place):
            joins = bool(link["dash"] or link["to"] or (link["list"] == "and" and opener == "between"))
            joins = joins or (link[0] == "/" and reader.folded[term.end - 3] == "-")  # An ISO 8601 interval.
            if joins and (present := _PRESENT.match(reader.folded, link.end())):
                settle(term, reader)
                term.end = present.end()
                yield (
                    term,
                    open_ended(
                        term, "since", start if opener in ("from", "between", "since") else term.start
                    ),
                )
                return
            if joins or link["list"] or term.place:
                other = _other_end(term, link.end(), reader, short=not link["comma"])
            if other and joins and _is_routine(term, other, reader):
                yield other, None
                return
            if other and joins and (mention := _range(term, other, opener, start, reader)):
                yield _further(other, mention, opener, reader) if link["dash"] else (other, mention)
                return
            if other and link["to"] and opener == "from" and _is_recent(other, term):
                # "The change from 2019 to 2018" compares two years.
                opener, start, is_listed = "", term.start, True
            if other and not joins:
                _share(term, other, reader)
        if term.weak and term.place:
            yield term, None
            return
        yield term, _single(settle(term, reader), opener, start, reader)
        if not (other and is_listed and term.days and not term.weak) or other.is_aside:
            return  # An aside is read afresh, now that there is a term to compare it with.
        other.weak, floor, term = False, term.end, other


def _is_recent(other: Term, term: Term) -> bool:
    """Whether `other` is a period like `term`, in the ten years before it."""
    if not (term.days and other.days and term.grain == other.grain):
        return False
    return 0 < term.days[0] - other.days[0] <= 3660


def _opener(term: Term, reader: Reader, floor: int) -> tuple[str, int]:
    """The words such as "since" before a term, and where they start."""
    low = max(term.start - 30, floor)
    before = reader.shape[low : term.start]
    words = before.rsplit(None, 3)
    if not _OPENER_ENDS.isdisjoint(words[-3:]) and (found := _OPENER.search(before)):
        start = low + found.start()
        gap = reader.folded[low + found.end(1) : term.start].replace("the", "").strip(" '")
        # "After the 1994 election" is a time in 1994.
        names_event = found[2] and reader.folded[term.start : term.end].isdigit()
        if gap in (("-",) if found[1] in ("pre", "post") else ("", "\n")) and (
            not names_event or found[1] in ("since", "until")
        ):
            return found[1], start
    if words and words[-1] == "the" and before.endswith("the ") and not _is_attribute(term, reader):
        term.start -= 4
    return "", term.start


def _is_attribute(term: Term, reader: Reader) -> bool:
    """Whether a "the" before the term belongs to a noun after it: "the March report"."""
    word = reader.following(term.start)
    if word in ("0", "00"):
        return not reader.folded.endswith(("th", "st", "nd", "rd", "s", "century"), 0, term.end)
    return term.grain != "decade" and term.grain != "century" and (word in _DATE_WORDS or word[0] == "0")


def _other_end(term: Term, position: int, reader: Reader, *, short: bool) -> Term | None:
    """The term after a link, which may be cut short: "1948–53", "May 3–5"."""
    other = reader.inner(position)
    if other and (other.days or other.place) and not (other.cycle == "month" and term.grain == "day"):
        return other
    if not short:
        return None
    if term.grain == "year" and term.days and (found := _SHORT_YEAR.match(reader.folded, position)):
        year, scale = civil(term.days[0])[0], 10 ** len(found["digits"])
        later = year + (int(found["digits"]) - year) % scale
        wraps = later // scale != year // scale
        tight = reader.folded[position - 1] in "-'" or (scale == 100 and reader.following(found.end()) < "a")
        is_far = later - year > 10 and later > (
            2030 if reader.anchor is None else civil(reader.anchor)[0] + 10
        )
        if tight and later > year and not is_far and not (wraps and (scale == 10 or later - year > 30)):
            return Term(found.end(), years(later), "year", start=position)
    if term.grain == "day" and (found := _SHORT_DAY.match(reader.folded, position)):
        sample = term.days or (term.place and term.cycle == "year" and term.place(2000))
        if sample and not is_quantity(reader, found.end("day"), plurals=True):
            (year, month, first), day = civil(sample[0]), number(found["day"])
            if day > first and (found["year"] or term.days):
                days = one_day(int(found["year"] or year), month, day)
                return Term(found.end(), days, anchored=term.anchored, start=position)
            if day > first:
                return Term(found.end(), place=lambda year: one_day(year, month, day), start=position)
    return other if other and (other.days or other.place) else None


def _share(term: Term, other: Term, reader: Reader) -> None:
    """Give "May" in "May, June and July 1944" the year that ends its list."""
    for _ in range(6):
        if not term.place or other.grain != term.grain:
            return
        term.weak = term.weak and other.weak and not other.days
        if other.days:
            if term.cycle == "year" and not other.anchored:
                term.days, term.place = latest(term, other.days[0]), None
            return
        if not _YEAR_AHEAD.search(reader.shape, other.end, other.end + 80):
            return
        link = _LINK.match(reader.folded, other.end)
        following = link and _other_end(other, link.end(), reader, short=not link["comma"])
        if not following:
            return
        other = following


def _range(term: Term, other: Term, opener: str, start: int, reader: Reader) -> Mention | None:
    if term.weak and other.weak and term.grain != other.grain:
        return None
    if term.weak and term.grain == "year" and not opener and reader.folded.endswith("00", 0, term.end):
        return None  # "1000-2000"
    is_dated = other.days and not (other.anchored and term.cycle != "year")
    if term.place and is_dated and other.grain == "year" and opener not in ("from", "between"):
        return None
    return closed_range(term, other, start if opener in ("from", "between", "since") else term.start, reader)


def _is_routine(term: Term, other: Term, reader: Reader) -> bool:
    """ "Open Monday to Friday" is every week."""
    if not (term.place and other.place and term.cycle == other.cycle == "week") or reader.question:
        return False
    return tense(reader, term.start, other.end) >= 0 and not _ONE_OFF.search(
        clause_before(reader, term.start)
    )


def _further(end: Term, mention: Mention, opener: str, reader: Reader) -> tuple[Term, Mention]:
    """One range for "from 1998–99 to 2003–04"."""
    link = _LINK.match(reader.folded, end.end)
    if not (link and end.grain == "year" and (link["to"] or (link["list"] and opener == "between"))):
        return end, mention
    last = reader.inner(link.end())
    if not (last and last.days and last.grain == "year" and last.days[0] > (mention.last or 0) - 366):
        return end, mention
    closing = last.days
    dash = _LINK.match(reader.folded, last.end)
    if dash and dash["dash"] and (second := _other_end(last, dash.end(), reader, short=True)):
        last, closing = second, (closing[0], (second.days or closing)[1])
    if mention.first is None or mention.last is None or closing[1] < max(mention.last, closing[0]):
        return end, mention
    return last, mention._replace(
        end=last.end - 1, last=closing[1], opening=(mention.first, mention.last), closing=closing
    )


def _single(term: Term, opener: str, start: int, reader: Reader) -> Mention | None:
    days = term.days
    if days is None:
        return None
    if term.anchored and is_redated(reader):
        term.anchored = False
    form = _OPENERS[opener] if opener else "range"
    if reader.folded[term.end] in " -":
        if onwards := _ONWARDS.match(reader.folded, term.end):
            term.end = onwards.end()
            return open_ended(term, "since" if onwards["since"] else "until", start)
        if term.grain == "year" and (dash := _OPEN_DASH.match(reader.folded, term.end)):
            term.end = dash.end()
            return open_ended(term, "since", start)
    if term.weak:
        return None
    if form != "range" and term.form == "period" and not _names_period(term, opener, start, reader):
        return open_ended(term, form, start)
    if form != "range" and term.form == "present" and opener != "from":
        return open_ended(term, form, start)
    if term.grain == "year" and reader.previous(term.start) in _ROUGHLY:
        term.slack = _ROUGH_YEARS * 365
    return period(term)


def _names_period(term: Term, opener: str, start: int, reader: Reader) -> bool:
    """Whether the opener belongs to other words, and leaves the period as it is."""
    assert term.days
    if reader.folded.startswith("'s", term.end):  # "after Monday's vote"
        return opener != "since"
    if opener in ("through", "thru"):
        return reader.previous(start) in _PASSES_THROUGH
    if opener != "from":
        return False
    previous = reader.previous(start)
    noun = previous.removesuffix("s")
    if previous in _STARTS_FROM or noun in _STARTS_FROM:
        return False
    if noun in _TAKEN_FROM or previous in ("%", "news"):
        return True
    is_past = reader.anchor is not None and term.days[0] <= reader.anchor
    if (is_past or reader.anchor is None) and _IS_FROM.search(reader.folded, max(start - 50, 0), start):
        return True
    is_plural = noun != previous and len(noun) > 2 and noun[-1] not in "sui"
    return is_past and previous.isalpha() and (term.anchored or (reader.question and is_plural))
