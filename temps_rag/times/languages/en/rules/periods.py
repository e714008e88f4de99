"""Decades, centuries, quarters, halves, fiscal years, sporting seasons and numbered weeks."""

import re

from temps_rag.times.context import full_year
from temps_rag.times.days import Days, civil, fiscal_months, iso_week, months, shift, years
from temps_rag.times.languages.en.grammar import Match, Pattern, Reader, Rule
from temps_rag.times.languages.en.rules.recurring import owner_at
from temps_rag.times.languages.en.rules.years import is_bc
from temps_rag.times.languages.en.sentences import clause_after, clause_before
from temps_rag.times.languages.en.words import DECADES, FOUR_DIGITS, ORDINAL, number, word_set
from temps_rag.times.languages.en.year_cues import is_compared, is_labelled, is_quantity, is_terse
from temps_rag.times.reading import Term

_PARTS = word_set("early mid late")
_AMOUNT_CUES = word_set("is was takes took after for = timeout every")
_NOT_YEARS = re.compile(
    r"\b(?:temperatures?|highs?|lows?|degrees|scores?|scor(?:ed|ing)|aged?|mph|percent|grades?)\b"
)
_BUSINESS = re.compile(
    r"\b(?:revenue|sale|profit|earning|loss|income|growth|gdp|econom|result|fiscal|financ|budget|forecast|"
    r"dividend|share|margin|target|report|spend|cost|ship|launch|release|roadmap|output|cent|million|billion|"
    r"compan|net\b|plan|goal(?=s)|okr|hir|churn|number|figure|review|deliver|expect)|[$%]"
)
_ACCOUNTS = re.compile(r"\b(?:revenue|earnings|fiscal|profit|sales|margin|guidance|investor|shareholder)")
_GAME = re.compile(r"\b(?:scor|touchdown|points?\b|game|match|goal\b|lead\b|led\b|foul|yard|play|moon|bowl)")
_FISCAL = r"(?:fy|f\.y\.|(?:fiscal|financial|tax)(?:(?: |-)years?)?)"
_LISTED_YEAR = Pattern(r"(?:~,~|,? (?:and|or) )<year>(?![.,:/-]\d)")
_YEARS = r"(?P<y>\d\d\d\d|'?\d\d)(?:~[-/]~(?P<z>\d\d\d\d|\d\d)(?![-/]\d))?"
_SEASON = r"(?:seasons?|campaign|(?:academic|school) year|term|session)"


def _decade(match: Match, reader: Reader) -> Term | None:
    year, start = int(match["y"]), match.start()
    previous = reader.previous(start)
    if (
        previous in ("$", "#")
        or is_labelled(reader, start)
        or year > 2190
        or (year < 1000 and previous != "the" and not reader.depth)
    ):
        return None
    if year % 100 == 0 and (reader.following(match.end()) == "of" or previous in _AMOUNT_CUES):
        return None  # "1000s of them", "the timeout is 1200s"
    if "'" in match[0] and previous != "the" and not reader.depth:
        return None  # "1990's best film"
    count = 100 if year % 100 == 0 and year != 2000 else 10
    first = 2 - year - count if is_bc(match["era"]) else year
    return Term(match.end(), years(first, count), "century" if count == 100 else "decade")


def _short_decade(match: Match, reader: Reader) -> Term | None:
    start = match.start()
    marked = reader.folded[start - 1] == "'"
    words = [word for word in reader.words_before(start) if word not in _PARTS and word != "to"]
    follows = bool(words) and words[-1] in ("and", "or") and reader.focus and reader.focus.grain == "decade"
    chained = reader.depth and bool(words) and words[-1].endswith("0s")
    # "Late nineties design", but not "her late nineties".
    parted = reader.previous(start) in _PARTS and (not words or words[-1] in ("in", "from", "of", "since"))
    if not (marked or follows or chained or parted or words[-1:] in (["the"], ["roaring"], ["swinging"])):
        return None
    if not marked and _NOT_YEARS.search(clause_before(reader, start)):
        return None
    tens = 0 if match[0] == "noughties" else DECADES.get(match[0]) or int(match[0][:2])
    year = 1900 + tens if tens >= 20 else 2000 + tens
    if reader.focus and reader.focus.days and reader.focus.grain == "decade":
        told = civil(reader.focus.days[0])[0]
        year = min(
            (told // 100 * 100 + tens + step for step in (-100, 0, 100)), key=lambda each: abs(each - told)
        )
    return Term(match.end(), years(year, 10), "decade", start=start - marked)


def _hundreds(match: Match, reader: Reader) -> Term:
    year = 100 * number(match["high"])
    if match["tens"] == "hundreds":
        return Term(match.end(), years(year, 100), "century")
    return Term(match.end(), years(year + DECADES[match["tens"]], 10), "decade")


def _century(match: Match, reader: Reader) -> Term | None:
    nth, size = number(match["nth"]), 1000 if match["big"].startswith("mill") else 100
    previous = reader.previous(match.start())
    if (
        not nth
        or nth > 40
        or previous in ("his", "her", "their", "its")
        or reader.following(match.end()) == "fox"
    ):
        return None
    if is_bc(match["era"]):
        return Term(match.end(), years(1 - nth * size, size), "century")
    first = max((nth - 1) * size, 1)
    return Term(match.end(), years(first, nth * size - first), "century")


def _slice(year: Days, nth: int, length: int) -> Days:
    return shift(year[0], (nth - 1) * length, "month"), shift(year[0], nth * length, "month") - 1


def _in_year(match: Match, reader: Reader, nth: int, length: int, *, weak: bool) -> Term | None:
    """The `nth` run of `length` months in the year that follows, or in any year."""
    if nth * length > 12:
        return None
    grain = "quarter" if length == 3 else "half"
    fiscal = "fiscal" in match[0]
    start = _year_start(reader, fiscal=fiscal)
    if owner := owner_at(reader, match.end(), "year"):
        days = owner.days
        is_calendar = reader.folded.startswith(("calendar", "cy"), owner.start)
        if days and start > 1 and civil(days[0])[1] == 1 and not is_calendar:
            days = fiscal_months(civil(days[0])[0], start)
        term = Term(owner.end, days and _slice(days, nth, length), grain, anchored=owner.anchored)
        term.fiscal = fiscal or owner.fiscal
        return _repeated(term, reader) if match[0].endswith("s") else term

    def place(year: int) -> Days:
        return _slice(fiscal_months(year, start), nth, length)

    return Term(match.end(), None, grain, weak and not fiscal, place=place, fiscal=fiscal)


def _year_start(reader: Reader, *, fiscal: bool) -> int:
    """The month from which quarters and halves are counted."""
    return reader.conventions.fiscal_start if fiscal or reader.conventions.fiscal_quarters else 1


def _repeated(term: Term, reader: Reader) -> Term:
    """Let each year listed after "fiscal 2023" or "the third quarters of 2023" be such a period too."""
    named, end = reader.folded[term.end - 4 : term.end], term.end
    while term.days and named.isdigit() and (listed := _LISTED_YEAR.match(reader.folded, end)):
        step, end = int(listed["year"]) - int(named), listed.end()
        if not 0 < abs(step) <= 10:
            break
        days = shift(term.days[0], step, "year"), shift(term.days[1] + 1, step, "year") - 1
        start = listed.start("year")
        reader.foreseen[start] = Term(end, days, term.grain, start=start, fiscal=term.fiscal)
    return term


def _sentence(match: Match, reader: Reader) -> str:
    return clause_before(reader, match.start()) + clause_after(reader, match.end())


def _is_business(match: Match, reader: Reader) -> bool:
    return bool(_BUSINESS.search(_sentence(match, reader)))


def _is_of_a_year(match: Match, reader: Reader) -> bool:
    """Whether a quarter with no year is one of a year's, and not of a game's."""
    if _is_business(match, reader):
        return True
    is_likely = reader.question or _ACCOUNTS.search(
        reader.folded, max(match.start() - 400, 0), match.end() + 400
    )
    return bool(is_likely) and not _GAME.search(_sentence(match, reader))


def _coded(match: Match, reader: Reader) -> Term | None:
    nth, length = int(match["n"]), 3 if match["letter"] == "q" else 6
    if nth * length > 12 or (reader.previous(match.start()) in ("audi", "<", "/", "$") and not reader.depth):
        return None
    if digits := match["y"]:
        return _of_year(match, reader, digits, nth, length)
    cued = reader.previous(match.start()) in _QUARTER_CUES and (length == 3 or _is_business(match, reader))
    is_keyword = reader.question and (is_terse(reader) or is_compared(reader, *match.span(), _CODES))
    is_label = is_labelled(reader, match.start()) or reader.previous(match.start()) in _NUMBERED
    weak = not (cued or (length == 3 and (_is_business(match, reader) or (is_keyword and not is_label))))
    if length == 6 and is_keyword and is_compared(reader, *match.span(), _CODES):
        weak = bool(_MARKUP.search(reader.folded))
    return _in_year(match, reader, nth, length, weak=weak or reader.following(match.end()) in (":", ")"))


_CODES = word_set("q h")
_NUMBERED = word_set("question answer survey exam quiz transistor")
_MARKUP = re.compile(r"\b(?:html|css|head(?:ing|er)|tag|seo|font)")
_QUARTER_CUES = word_set("in during for since until by before after of from between")


def _spelt_part(match: Match, reader: Reader) -> Term | None:
    length = 3 if match["part"][0] == "q" else 6
    nth = 12 // length if match["n"] in ("last", "final", "latter") else number(match["n"])
    owner = owner_at(reader, match.end(), "year")
    if not owner and (
        match["n"] == "last" or match[0].endswith("s") or reader.following(match.end()) == "of"
    ):
        return None
    weak = (
        length == 6
        or not _is_of_a_year(match, reader)
        or reader.following(match.end()) in ("final", "finals")
    )
    return _in_year(match, reader, nth, length, weak=weak)


def _year_then_part(match: Match, reader: Reader) -> Term | None:
    nth, length = number(match["n"] or match["nth"]), 6 if match["letter"] == "h" else 3
    if nth * length > 12:
        return None
    return _of_year(match, reader, match["y"], nth, length)


def _of_year(match: Match, reader: Reader, digits: str, nth: int, length: int) -> Term:
    fiscal = bool(match["fiscal"]) or "fiscal" in match[0]
    year = fiscal_months(full_year(digits, reader), _year_start(reader, fiscal=fiscal))
    return Term(match.end(), _slice(year, nth, length), "quarter" if length == 3 else "half", fiscal=fiscal)


def _is_next(match: Match, year: int) -> bool:
    return int(match["z"]) in (year + 1, (year + 1) % 100)


def _fiscal(match: Match, reader: Reader) -> Term | None:
    year, start, end = full_year(match["y"], reader), reader.conventions.fiscal_start, match.end()
    may_count = len(match["y"]) < 4 and not match[0].startswith("fy")  # "fiscal 22 units"
    if not 1700 <= year <= 2200 or (may_count and is_quantity(reader, end, plurals=True)):
        return None
    if match["z"] and _is_next(match, year):
        # Written across two years, it cannot be the calendar year.
        return Term(end, fiscal_months(year + 1, start if start > 1 else 7), "year", fiscal=True)
    if match["z"] and match.end("z") == end:
        end = match.end("y")
    return _repeated(Term(end, fiscal_months(year, start), "year", fiscal=True), reader)


def _sporting(match: Match, reader: Reader) -> Term | None:
    year = int(match["y"])
    if not _is_next(match, year) or is_labelled(reader, match.start()) or is_quantity(reader, match.end()):
        return None
    return Term(match.end(), months(year, 7, 12), "year")


def _week(match: Match, reader: Reader) -> Term | None:
    week = int(match["w"])
    if not 1 <= week <= 53 or is_quantity(reader, match.end(), plurals=True):
        return None
    if owner := owner_at(reader, match.end(), "year"):
        days = owner.days and iso_week(civil(owner.days[0])[0], week)
        return Term(owner.end, days, "week", anchored=owner.anchored)
    # Alone, "week 3" is as often of a course or a pregnancy.
    is_calendar = match["kind"] or (reader.following(match.end()) != "of" and _is_business(match, reader))
    if not is_calendar or reader.anchor is None:
        return None
    return Term(match.end(), iso_week(civil(reader.anchor)[0], week), "week", anchored=True)


_CODE_YEAR = r"(?:(?:[-/]|\x20(?=f|')|)(?P<fiscal>fy\x20?)?(?P<y>(?:19|20)\d\d|'?\d\d))?"

RULES = (
    Rule(
        "decade",
        ("the 1960s", "1960/1969"),
        {"000", "0000"},
        r"(?P<y>[1-9]\d\d?0)(?:\x20?')?s(?: <era>)?",
        _decade,
    ),
    Rule(
        "decade cut short",
        ("the '90s", "1990/1999"),
        {"00", "noughties", *DECADES},
        r"\d0'?s|[a-z]+ties",
        _short_decade,
    ),
    Rule(
        "decade in words",
        ("the nineteen-sixties", "1960/1969"),
        word_set("fourteen fifteen sixteen seventeen eighteen nineteen twenty"),
        rf"(?P<high>[a-z]+)(?:-| )(?P<tens>hundreds|{'|'.join(DECADES)})",
        _hundreds,
    ),
    Rule(
        "century",
        ("the 19th century", "1800/1899"),
        ORDINAL,
        r"<nth>(?:~-~| )(?P<big>century|centuries|millennium|cent\.|c\.)(?: <era>)?",
        _century,
    ),
    Rule(
        "first of two centuries",
        ("from the 15th to the 17th century", "1400/1699"),
        ORDINAL,
        r"<nth>(?=-?<:to>(?:the )?(?:(?:early|mid|late)(?:-| ))?"
        r"<:nth>(?:~-~| )(?P<big>centur[a-z]+)(?: <era>)?)",
        _century,
    ),
    Rule(
        "quarter or half in code",
        ("Q3 2022", "2022-07/2022-09"),
        {"q", "h", "fiscal"},
        rf"(?:fiscal )?(?P<letter>[qh])(?P<n>[1-4]){_CODE_YEAR}",
        _coded,
    ),
    Rule(
        "the same, number first",
        ("1H21", "2021-01/2021-06"),
        {"0"},
        rf"(?P<n>[1-4])(?P<letter>q|h(?=\x20?(?:'|fy|20\d\d)|\d\d(?<![3-5]\d|00|15)\b)){_CODE_YEAR}",
        _coded,
    ),
    Rule(
        "quarter or half in words",
        ("the third quarter of 2022", "2022-07/2022-09"),
        word_set("0 first second third fourth last final latter fiscal"),
        r"(?:fiscal )?(?P<n><:nth>|last|final|latter)(?:-| )(?:fiscal )?(?P<part>quarters?|qtr|half)",
        _spelt_part,
    ),
    Rule(
        "numbered quarter",
        ("quarter 3 of 2021", "2021-07/2021-09"),
        {"quarter", "qtr"},
        r"(?P<part>quarter|qtr)\.?~(?P<n>[1-4])",
        _spelt_part,
    ),
    Rule(
        "year, then quarter or half",
        ("2022-Q3", "2022-07/2022-09"),
        {"0000", "fy", "fiscal"},
        rf"(?P<fiscal>{_FISCAL}~)?(?P<y><:year>|(?<=[y\x20])\d\d)"
        r"(?:(?:[-/]|,?~)(?P<letter>[qh])(?P<n>[1-4])(?!\x20\d\d)|(?:'s)? <nth>(?:-| )quarter)",
        _year_then_part,
    ),
    Rule(
        "fiscal year",
        ("FY2021", "2021"),
        word_set("fy f fiscal financial tax"),
        rf"(?!tax \d|financial \d){_FISCAL}(?:-| of |~){_YEARS}",
        _fiscal,
    ),
    Rule(
        "year, then fiscal",
        ("the 2019 fiscal year", "2019"),
        FOUR_DIGITS,
        rf"{_YEARS} (?:fy|(?:fiscal|financial|tax) year)",
        _fiscal,
    ),
    Rule(
        "sporting or academic season",
        ("the 1994–95 season", "1994-07/1995-06"),
        FOUR_DIGITS,
        r"(?P<y><:year>)(?:~/~|~-~(?=\d+ (?:(?!and |the |in |to )[a-z0-9.']+ ){0,4}?"
        rf"(?:{_SEASON}|league|liga|bundesliga|cup|championship|serie)\b))"
        rf"(?P<z>\d\d\d\d|\d\d)(?![-/]\d)(?: {_SEASON})?",
        _sporting,
    ),
    Rule(
        "season, then its years",
        ("academic year 2019-2020", "2019-07/2020-06"),
        word_set("season academic school ay"),
        r"(?:season|ay|(?:academic|school) year)(?: of)? (?P<y><:year>)~[-/]~(?P<z>\d\d\d\d|\d\d)",
        _sporting,
    ),
    Rule(
        "numbered week",
        ("week 3 of 2027", "2027-01-18/2027-01-24"),
        word_set("week wk w cw calendar iso"),
        r"(?:(?P<kind>(?:calendar|iso) week |cw~)|week |wk\.?~|w(?=\d\d?,? \d{4}))(?P<w>\d\d?)(?![.:]\d)",
        _week,
    ),
)
