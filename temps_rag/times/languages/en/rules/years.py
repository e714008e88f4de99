"""Years: bare, with an era, abbreviated or in words."""

from temps_rag.times.context import full_year
from temps_rag.times.days import civil, years
from temps_rag.times.languages.en.grammar import Match, Reader, Rule
from temps_rag.times.languages.en.words import FOUR_DIGITS, MONTHS, NUMBER, SMALL_NUMBER, number, word_set
from temps_rag.times.languages.en.year_cues import Verdict, is_quantity, judge
from temps_rag.times.reading import Term

_CUES = word_set("in since until till from by of before after during year")
_DIGITS = r"(?P<y>\d{1,2},\d\d\d|\d{1,5})"


def is_bc(era: str | None) -> bool:
    """Whether an era counts backwards."""
    return era is not None and era[0] == "b"


def _bare(match: Match, reader: Reader) -> Term | None:
    verdict = judge(reader, *match.span())
    if verdict is Verdict.NO:
        return None
    return Term(match.end(), years(int(match[0])), "year", verdict is Verdict.DOUBTFUL)


def _with_era(match: Match, reader: Reader) -> Term | None:
    year = number(match["y"])
    written = reader.text[match.start("era") : match.end("era")]
    if reader.depth and match.end() < match.start("era"):
        return None  # The era is that of a later year, and this one is part of something else.
    if not year or (written in ("ad", "ce", "Ad") and reader.previous(match.start()) not in _CUES):
        return None
    if (
        match.start("era") > match.start("y")
        and match["era"] in ("ce", "ad")
        and reader.previous(match.start()) not in _CUES
        and is_quantity(reader, match.end(), plurals=True)
    ):
        return None  # "20 CE credits"
    if written == "ad" and reader.following(match.end()).isalpha() and not reader.question:
        return None  # "in 30 ad campaigns"
    return Term(match.end(), years(1 - year if is_bc(match["era"]) else year), "year")


def _named(match: Match, reader: Reader) -> Term | None:
    digits = match["y"]
    if match[0].startswith("cy") and len(digits) == 2:
        return Term(match.end(), years(full_year(digits, reader)), "year")
    if is_quantity(reader, match.end()) or (len(digits) < 4 and reader.previous(match.start()) != "the"):
        return None
    if (longer := reader.inner(match.start("y"))) and longer.end > match.end():
        return longer if longer.grain == "year" else None
    return Term(match.end(), years(int(digits)), "year")


def _short(match: Match, reader: Reader) -> Term | None:
    if not reader.depth and reader.previous(match.start() - 1) not in _CUES:
        return None
    return Term(match.end(), years(full_year(match[0], reader)), "year", start=match.start() - 1)


def _early(match: Match, reader: Reader) -> Term | None:
    """Three digits are a year after "in" and a verb of history, or when the story is already there."""
    year, words = int(match[0]), reader.words_before(match.start())
    following = reader.following(match.end())
    if is_quantity(reader, match.end(), plurals=True) or (
        following.isalpha() and following not in _AFTER_YEAR
    ):
        return None
    if reader.depth:
        return (
            Term(match.end(), years(year), "year", weak=True)
            if words[-1:] != ["0000"] and _after_date(words)
            else None
        )
    if not words or words[-1] not in _CUES - {"of"}:
        return None
    if reader.focus and reader.focus.days and not reader.focus.anchored:
        told = civil(reader.focus.days[0])[0]
        for candidate in (year, 1 - year):
            if abs(candidate - told) <= 60:
                return Term(match.end(), years(candidate), "year")
    opens = reader.text.startswith("In ", match.start() - 3) and following in (",", "the")
    if opens or (words[-1] != "by" and _HISTORY.intersection(words)):
        return Term(match.end(), years(year), "year")
    return None


def _before_1000(match: Match, reader: Reader) -> Term | None:
    is_round = match[0].endswith("0") and match["last"].endswith("0")
    if is_round or not (
        reader.previous(match.start()) == "(" or _HISTORY.intersection(reader.words_before(match.start()))
    ):
        return None
    return Term(match.end(), years(int(match[0])), "year")


def _after_date(words: list[str]) -> bool:
    return (
        bool(words)
        and words[-1] != "of"
        and (words[-1] in MONTHS or (len(words) > 1 and words[-2] in MONTHS) or "000" in words[-2:])
    )


_AFTER_YEAR = word_set("the a an he she they it and to by when after at in was with as until")
_HISTORY = word_set(
    "born died founded built crowned reigned ruled conquered invaded sacked destroyed consecrated besieged "
    "emperor king queen pope bishop caliph dynasty empire battle abbey monastery captured defeated"
)


def _spelt(match: Match, reader: Reader) -> Term | None:
    if is_quantity(reader, match.end(), plurals=True):
        return None
    year = number(match["high"]) * (1000 if match["high"] == "two" else 100)
    year += number(match["low"]) if match["low"] else 0
    cued = reader.previous(match.start()) in _CUES - {"of", "by", "from"}
    return Term(match.end(), years(year), "year", weak=not cued)


RULES = (
    Rule("year and era", ("44 BC", "-0043"), NUMBER | {"00000"}, rf"{_DIGITS}~<era>", _with_era),
    Rule(
        "era and year",
        ("AD 79", "0079"),
        {"ad", "a"},
        r"(?P<era>a\.?d\.?)~(?P<y>\d{1,4})(?![.,]\d)",
        _with_era,
    ),
    Rule(
        "first of two years with one era",
        ("499–493 BC", "-0498/-0492"),
        NUMBER,
        rf"{_DIGITS}(?=<:to>\d{{1,4}}~<era>)",
        _with_era,
    ),
    Rule(
        "first year of a range into the 1000s",
        ("the Song dynasty (960–1279)", "0960/1279"),
        {"000"},
        r"[6-9]\d\d(?=(?:~-~| to )(?P<last>1[0-4]\d\d)~[).,])",
        _before_1000,
    ),
    Rule("year", ("in 1994", "1994"), FOUR_DIGITS, r"<year>", _bare),
    Rule(
        "the year n",
        ("in the year 800", "0800"),
        {"year", "calendar", "cy"},
        r"(?:(?:calendar )?year(?: of)? |calendar (?=\d{4})|cy~)(?P<y>\d{1,4})(?![.,]\d)",
        _named,
    ),
    Rule("year cut short", ("in '98", "1998"), SMALL_NUMBER, r"(?<=')\d\d(?!['\"])", _short),
    Rule(
        "year before 1000",
        ("The abbey was founded in 910.", "0910"),
        {"000"},
        r"[1-9]\d\d(?![.,:/]\d|~%)",
        _early,
    ),
    Rule(
        "year in words",
        ("in nineteen ninety-six", "1996"),
        word_set("fifteen sixteen seventeen eighteen nineteen twenty"),
        r"(?P<high>[a-z]+)(?: hundred(?: and)? | oh(?:-| )"
        r"|(?:-| )(?!(?:one|two|three|four|five|six|seven|eight|nine)\b))(?P<low><:spelt>)",
        _spelt,
    ),
    Rule(
        "two thousand and n",
        ("in two thousand and five", "2005"),
        {"two"},
        r"(?P<high>two) thousand(?: (?:and )?(?P<low><:spelt>))?(?! hundred)",
        _spelt,
    ),
)
