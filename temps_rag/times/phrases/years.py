"""Rules for years, decades and centuries."""

import re

from temps_rag.times.context import full_year
from temps_rag.times.days import civil, fiscal_months, months, years
from temps_rag.times.phrases.reader import Found, Reader, Rule
from temps_rag.times.reading import Term

_AREA_CODE = re.compile(r"0\d{2,4}")
_MODERN = range(1900, 2051)
_OLDEST_BARE = 300
"""A smaller number of years is more often an age or a length of time."""


def is_amount(index: int, reader: Reader) -> bool:
    """Whether the number at that token is a label, or is followed by what it counts."""
    start, end, *_ = reader.tokens[index]
    before, after = reader.folded[start - 1], reader.folded[end]
    if "a" <= before <= "z" or before in "+_" or "a" <= after <= "z" or after == "°":
        return True
    is_labelled = reader.has(index - 1, "label") and not reader.has(index - 2, "count")
    is_labelled = is_labelled or bool(_AREA_CODE.fullmatch(reader.written_as(index - 1)))
    is_counted = reader.has(index + 1, "quantity", "units") and not reader.has(index + 1, "at", "the", "of")
    return is_labelled or is_counted


def counts_things(index: int, reader: Reader) -> bool:
    """Whether a plural noun follows the number at that token."""
    plural = reader.vocabulary.plural
    return bool(plural and reader.is_content(index + 1) and plural.fullmatch(reader.written_as(index + 1)))


def _bare(found: Found, reader: Reader) -> Term | None:
    year, index = found.value("year"), found.first
    if is_amount(index, reader) or (reader.has(index - 1, "about") and not reader.has(index - 1, "around")):
        return None
    is_round, counts = (
        year % 100 == 0 or (year % 50 == 0 and year not in _MODERN),
        counts_things(index, reader),
    )
    if reader.depth:
        is_sure = not (is_round and counts) or reader.has(index - 1, "month", "month_short")
        return Term(found.end, years(year), "year") if is_sure else None
    is_cued = reader.is_cued(index)
    if year in _MODERN and not is_round:
        is_sure = True
    elif not reader.vocabulary.has_spaces or year > 2100:
        is_sure = False
    elif is_round or year > _MODERN.stop:
        is_alone = year == 2000 and not reader.is_content(index + 1) and reader.opens_sentence(index)
        is_sure = (is_cued and not counts) or is_alone
    elif reader.vocabulary.plural is None:
        is_sure = not reader.is_content(index + 1)
    elif is_cued and not reader.has(index - 1, "of"):
        is_sure = True
    else:  # Postcodes stand before a name.
        is_sure = not counts and not (reader.is_content(index + 1) and reader.written_as(index + 1).istitle())
    return Term(found.end, years(year), "year", not is_sure)


def _marked(found: Found, reader: Reader) -> Term | None:
    year, written = found.value("number"), reader.folded[slice(*reader.tokens[found.first][:2])]
    is_short = len(written) == 2 and (written[0] in "0〇零" or "short_year" in found.roles("number"))
    if is_short and (year < 10 or reader.match("day month_mark", found.next)):  # 08年, 98年3月
        return Term(found.end, years(full_year(str(year), reader)), "year")
    if year not in _MODERN or "year" not in found.roles("number"):
        is_length = reader.has(found.first - 1, "about", "nth") or reader.has(
            found.next, "duration", "post_ago"
        )
        is_length = is_length or year % (50 if year > 1000 else 10) == 0
        if not _OLDEST_BARE < year <= 2100 or not (year > 1000 or reader.vocabulary.year_first):
            return None
        return Term(found.end, years(year), "year", is_length and not reader.is_cued(found.first))
    is_rough = reader.has(found.first - 1, "about") and not reader.has(found.first - 1, "around")
    if year % 100 == 0 and (is_rough or reader.has(found.next, "duration")):
        return Term(found.end)
    return Term(found.end, years(year), "year")


def _named(found: Found, reader: Reader) -> Term | None:
    """ "The year 711", but not "each year 500 people"."""
    year, index = found.value("number"), found.index("number")
    if not 100 <= year < 2200 or is_amount(index, reader) or reader.has(found.first - 1, "count", "every"):
        return None
    if year < 1000 and (counts_things(index, reader) or not reader.is_cued(found.first)):
        return None
    longer = reader.inner(index)
    return longer if longer and longer.end > found.end else Term(found.end, years(year), "year")


def _spelt(found: Found, reader: Reader) -> Term | None:
    rest = found.value("number") or 0
    if rest > 99 or "digits" in found.roles("number") or not (reader.depth or reader.is_cued(found.first)):
        return None
    if is_amount(found.next - 1, reader) or counts_things(found.next - 1, reader):
        return None
    return Term(found.end, years(found.value("hundreds") + rest), "year")


def _with_era(found: Found, reader: Reader) -> Term | None:
    year = found.value("number")
    is_bc = found.roles("bc") or found.roles("post_bc")
    return Term(found.end, years(1 - year if is_bc else year), "year") if year else None


def business_year(year: int, reader: Reader) -> tuple[int, int]:
    """A year of accounts that is named for the year in which it starts."""
    return months(year, business_start(reader), 12)


def business_start(reader: Reader) -> int:
    """The month in which such a year starts: the option's, if that is set, or else the language's."""
    chosen = reader.conventions.fiscal_start
    return chosen if chosen > 1 else reader.vocabulary.business_year


def _of_reign(found: Found, reader: Reader) -> Term | None:
    nth = found.value("number", "first_year")
    if not 0 < nth < 200:
        return None
    year = found.value("era") + nth - 1
    if "business_unit" in found.roles("year_mark"):
        return Term(found.end, business_year(year, reader), "year", fiscal=True)
    return Term(found.end, years(year), "year")


def _fiscal(found: Found, reader: Reader) -> Term | None:
    year, start = found.value("year"), reader.conventions.fiscal_start
    if found.roles("business_unit"):
        return Term(found.end, business_year(year, reader), "year", fiscal=True)
    if found.roles("year_month"):
        year, second = found.value("year_month")
    else:
        second = found.value("second", "year", "short_year")
    if second is None:
        return Term(found.end, fiscal_months(year, start), "year", fiscal=True)
    if second not in (year + 1, (year + 1) % 100):
        return None
    return Term(found.end, fiscal_months(year + 1, start if start > 1 else 7), "year", fiscal=True)


def _decade(found: Found, reader: Reader) -> Term | None:
    start = found.value("decade", "number")
    if start % 10 or not (start < 100 or 1000 <= start < 2200):
        return None
    if found.roles("decade_word"):  # Not "3 años 20 días", nor "los años 2010 y 2011".
        other = reader.match("and|dash|to year", found.next)
        if reader.has(found.first - 1, "count") or (other and other.value("year") % 10):
            return None
        if is_amount(found.next - 1, reader):
            return None
    if start >= 1000:
        return Term(found.end, years(start, 10), "decade")
    is_short = found.roles("post_decade") and len(reader.written_as(found.next - 1).split()) == 1
    if is_short and reader.vocabulary.has_spaces and not reader.has(found.first - 1, "the", "and", "part"):
        return None  # "ein 50er Pack"
    return Term(
        found.end, None, "decade", cycle="century", place=lambda index: years(index * 100 + start, 10)
    )


def usual_century(term: Term, reader: Reader) -> None:
    """Give "the eighties" its days, if nothing has said which century's."""
    assert term.place
    recent = term.place(20)
    assert recent
    term.days, term.place = recent if civil(recent[0])[0] < 2020 else term.place(19), None


def century(nth: int, end: int, *, is_bc: bool = False) -> Term:
    """The nth century."""
    return Term(end, years(1 - 100 * nth if is_bc else 100 * (nth - 1), 100), "century")


def _century(found: Found, reader: Reader) -> Term | None:
    if start := found.value("century"):  # "il Novecento"
        is_name = reader.written_as(found.first).istitle() and not reader.opens_sentence(found.first)
        return Term(found.end, years(start, 100), "century") if is_name or reader.depth else None
    nth, is_bc = found.value("n", "ordinal", "roman", "number"), found.roles("bc") or found.roles("post_bc")
    is_count = (
        found.index("n") == found.first and "number" in found.roles("n") and not found.roles("nth_mark")
    )
    if not 0 < nth < 23 or (is_count and not reader.vocabulary.year_first):
        return None
    return century(nth, found.end, is_bc=bool(is_bc))


RULES = (
    Rule(
        "year of a reign",
        ("ja", "令和3年", "2021"),
        ("era number|first_year year_mark|business_unit",),
        _of_reign,
    ),
    Rule(
        "century",
        ("es", "el siglo XIX", "1800/1899"),
        (
            "bc? n:ordinal|roman|number nth_mark? century_unit dot? post_bc",
            "bc? n:ordinal|roman|number nth_mark? century_unit",
            "century_unit dot? n:roman|ordinal|digits post_bc?",
            "century",
        ),
        _century,
    ),
    Rule(
        "year with an era",
        ("de", "44 v. Chr.", "-0043"),
        ("number post_bc", "number post_ad", "bc number year_mark?", "ad number year_mark"),
        _with_era,
    ),
    Rule(
        "decade",
        ("fr", "les années 80", "1980/1989"),
        ("decade_word decade:number", "decade:number post_decade", "decade"),
        _decade,
    ),
    Rule(
        "fiscal year",
        ("de", "Geschäftsjahr 2020/21", "2020-07/2021-06"),
        (
            "fiscal_unit year slash|dash second:year|short_year",
            "fiscal_unit year_month",
            "fiscal_unit of? year",
            "year business_unit",
            "year year_mark? fiscal_unit",
        ),
        _fiscal,
    ),
    Rule(
        "number marked as a year",
        ("zh", "二〇一八年", "2018"),
        ("number year_mark", "number:year dot|dash year_mark"),
        _marked,
    ),
    Rule("the year", ("es", "en el año 711", "0711"), ("year_unit|year_word number",), _named),
    Rule(
        "year in words", ("pt", "em dois mil e vinte", "2020"), ("hundreds and? number", "hundreds"), _spelt
    ),
    Rule("bare year", ("it", "nel 1994", "1994"), ("year",), _bare),
)
