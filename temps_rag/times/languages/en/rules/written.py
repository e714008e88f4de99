"""Dates with the month's name."""

from temps_rag.times.context import full_year
from temps_rag.times.days import around, months, one_day
from temps_rag.times.languages.en.grammar import Match, Pattern, Reader, Rule
from temps_rag.times.languages.en.words import (
    CARDINALS,
    FOUR_DIGITS,
    MONTHS,
    ORDINAL,
    SMALL_NUMBER,
    WEEKDAYS,
    number,
    word_set,
)
from temps_rag.times.languages.en.year_cues import is_compared, is_labelled, is_quantity, is_terse
from temps_rag.times.reading import Term

_YEAR = r"(?:(?:~,~|~[-/]~| of | )<year>(?![.:]\d|\x20?%|~<:era>))?"

_ALSO_WORDS = word_set("may march august mar jan dec sep")
_ALSO_NAMES = _ALSO_WORDS | word_set("april june")
_CUES = word_set(
    "in since until till during throughout through thru by before after from between for of around early "
    "late mid"
)
_SURE_CUES = word_set("in since until till during throughout early late mid")
_MOVES = word_set(
    "postponed delayed moved pushed extended rescheduled deferred slipped prior up back compared year months "
    "forward adjourned dates"
)
_COMPARES = word_set("with than to and or vs versus against")
_DETERMINERS = word_set("the a an its his her their our")
_NEUTRAL = word_set(
    "the a an his her its their our my your to and or is was on than about that with over as when but if "
    "then so while once now"
)
_AFTER_A_NAME = word_set(
    "said says told asked replied wrote thinks thought wants wanted likes loves called smiled who herself"
)
_NAMED_FOR_A_MONTH = word_set(
    "report meeting sales revenue figures results invoice invoices release issue edition update budget bill "
    "election elections deadline numbers data payroll rent statement newsletter outage incident minutes "
    "quarter delivery futures contract attack attacks offensive revolution uprising coup vote launch"
)
_NEXT_DAY = Pattern(r"<:to>(?:the )?")


def _date(match: Match, reader: Reader) -> Term | None:
    month, day = MONTHS[match["month"]], number(match["day"])
    if not reader.depth and match.start("day") < match.start("month") and _is_tail(reader, match.start()):
        is_cell = match["year"] and reader.folded[match.start() - 1] == ","
        if not is_cell:
            return None
    if match["year"] and not _counts(match, reader):
        return Term(match.end(), one_day(int(match["year"]), month, day))
    end = max(match.end("day"), match.end("month"))
    if match.start("day") > match.start("month") and match["day"].isdigit():
        if day > 31 or is_quantity(reader, end) or reader.following(end) in ("people", "men"):
            return None
    elif day > 31:
        return None
    weak = _may_be_verb(match, reader) or (match["day"].isalpha() and not _ends_phrase(match, reader, end))
    return Term(end, weak=weak, place=lambda year: one_day(year, month, day))


def _is_tail(reader: Reader, start: int) -> bool:
    """Whether the number at `start` belongs to what comes before it: "1.5", "$3", "version 2"."""
    before = reader.folded[start - 1]
    return (
        before in "$#%"
        or (before in ".:," and reader.folded[start - 2].isdigit())
        or is_labelled(reader, start)
    )


def _ends_phrase(match: Match, reader: Reader, end: int) -> bool:
    """Whether a day in words is one: "on May first", but not "in May first prize went..."."""
    if match.start("day") < match.start("month"):
        return " of " in match[0] or reader.previous(match.start()) == "on"
    return reader.previous(match.start()) == "on" or not reader.following(end).isalpha()


def _may_be_verb(match: Match, reader: Reader) -> bool:
    """ "These 2 may differ", "they march 20 abreast"."""
    if match["month"] not in ("may", "march", "mar") or not reader.text[match.start("month")].islower():
        return False
    if " of " in match[0] or reader.previous(match.start()) in _CUES | {"on"}:
        return False
    return match["month"] != "may" or reader.following(match.end()).isalpha() or match["day"].isalpha()


def _counts(match: Match, reader: Reader) -> bool:
    """Whether the "year" is a quantity: "on 5 May, 2000 soldiers landed"."""
    return is_quantity(
        reader,
        match.end(),
        plurals="," in match[0] and match["year"].endswith("00") and match["year"] != "2000",
    ) or (
        match["year"] == "2000"
        and "," in match[0]
        and reader.following(match.end()) in ("people", "men", "soldiers", "troops")
    )


def _joined(match: Match, reader: Reader) -> Term:
    year = full_year(match["y"], reader)
    return Term(match.end(), one_day(year, MONTHS[match["month"]], number(match["d"])))


def _month_of_year(match: Match, reader: Reader) -> Term | None:
    if (
        match["y"].isdigit()
        and len(match["y"]) == 4
        and is_quantity(reader, match.end(), plurals=match["y"].endswith("00") and match["y"] != "2000")
    ):
        return None
    return Term(match.end(), months(full_year(match["y"], reader), MONTHS[match["month"]]), "month")


def _year_then_month(match: Match, reader: Reader) -> Term | None:
    if match["month"] in ("may", "march") and not reader.text[match.start("month")].isupper():
        return None
    if match["d"]:
        return _joined(match, reader)
    return None if is_labelled(reader, match.start()) else _month_of_year(match, reader)


def _first_of_two_days(match: Match, reader: Reader) -> Term | None:
    link = _NEXT_DAY.match(reader.folded, match.end())
    other = link and not _is_tail(reader, match.start()) and reader.inner(link.end())
    sample = other and other.grain == "day" and (other.days or (other.place and other.place(2000)))
    day = number(match["day"])
    if not sample or day >= number(match["other"]):
        return None
    month = MONTHS[match["month"]]
    return Term(match.end(), place=lambda year: one_day(year, month, day))


def _month_alone(match: Match, reader: Reader) -> Term | None:
    start, end, word = match.start(), match.end(), match["month"]
    previous, following = reader.previous(start), reader.following(end)
    text = reader.text
    if previous in ("$", "#", "@", "_", "/") and not reader.depth:
        return None
    gap = end + (text[end] == " ")
    starts_name = text[gap].isupper() and text[gap + 1 : gap + 2].islower() and text[start + 1].islower()
    if word in _ALSO_NAMES and starts_name and previous not in _SURE_CUES and following not in MONTHS:
        return None
    if following in _AFTER_A_NAME and word in _ALSO_NAMES and previous not in _SURE_CUES and not reader.depth:
        return None
    if word == "may" and (text[start].islower() or following in ("i", "we", "you")) and following in _VERBS:
        return None
    month = MONTHS[word]
    weak = not (
        _is_month(word, previous, following, text[start].isupper(), reader, start)
        or _is_keyword(match, previous, following, reader)
    )
    return Term(end, None, "month", weak, place=lambda year: months(year, month))


_VERBS = word_set("i we you be have not also or well need want help take seem vary cause include contain")


_BEFORE_A_NAME = word_set(
    "with to from by ask tell call email meet dear hi hello thanks mr mrs ms miss dr aunt about theresa "
    "brian james cape the a s long salt protest death wedding funeral imperial pride i we you it they that"
)
_AFTER_A_WORD = _VERBS | _AFTER_A_NAME | word_set("on the a an it he she they madness '")


def _is_keyword(match: Match, previous: str, following: str, reader: Reader) -> bool:
    """Whether it is a month among search words: "standup notes august", "March vs July"."""
    start, end = match.span()
    if not reader.question and (
        previous != reader.text[start - len(previous) - 1 : start - 1] or not previous.isalpha()
    ):
        return False
    if reader.question and is_compared(reader, start, end, MONTHS):
        return True
    if not is_terse(reader) or previous in _BEFORE_A_NAME or following in _AFTER_A_WORD:
        return False
    is_inside = previous.isalpha() and following.isalpha()
    return reader.text[start].isupper() or not (is_inside and match[0] in ("may", "march"))


def _is_month(word: str, previous: str, following: str, capital: bool, reader: Reader, start: int) -> bool:
    if previous in _SURE_CUES:
        return True
    is_short = len(word) < 5 and word not in ("may", "june", "july")
    if previous in _COMPARES and reader.focus and reader.focus.grain == "month":
        return capital or reader.question
    if previous in _DETERMINERS and capital and not is_short and following.isalpha():
        return following not in ("for", "on", "of", "to", "against")  # "the March on Rome"
    if previous in _CUES:
        if word in _ALSO_NAMES and previous in ("by", "from", "for", "of", "after", "before"):
            return (capital or reader.question) and following != "'" and word not in ("jan", "mar")
        return capital or word not in ("may", "march", "mar")
    if following in _NAMED_FOR_A_MONTH:
        return capital or word not in _ALSO_WORDS or reader.question
    if word in _ALSO_NAMES or is_short:
        if not previous.isalpha():  # A heading, or a label in a list.
            return capital and previous in "\n#*-" and following in ("\n", ":") and not is_short
        is_moved = previous == "to" and bool(_MOVES.intersection(reader.words_before(start)))
        return capital and is_moved and not is_short and following != "'"
    is_surname = previous.isalpha() and reader.text[start - len(previous) - 1].isupper()
    return not is_surname or previous in _NEUTRAL


def _weekday(match: Match, reader: Reader) -> Term | None:
    dated = reader.inner(match.end())
    if not (dated and dated.grain == "day" and dated.cycle == "year" and (dated.days or dated.place)):
        return None
    if dated.days and dated.slack:  # "Monday two weeks from now"
        day = around(dated.days[0], "week")[0] + WEEKDAYS[match["weekday"]]
        return Term(dated.end, (day, day), anchored=True) if dated.anchored else None
    if dated.anchored and "0" not in reader.shape[dated.start : dated.end]:
        return None
    dated.weak = False
    return dated


RULES = (
    Rule(
        "joined day, month and year",
        ("05-Aug-16", "2016-08-05"),
        SMALL_NUMBER,
        r"(?P<d>\d\d?)(?P<mark>[-/.]?)<month>(?P=mark)(?P<y>[12]\d\d\d|\d\d)",
        _joined,
    ),
    Rule(
        "joined month, day and year",
        ("Sep-23-2020", "2020-09-23"),
        MONTHS,
        r"<month>(?P<mark>[-/.])(?P<d>\d\d?)(?P=mark)(?P<y>[12]\d\d\d|\d\d)",
        _joined,
    ),
    Rule(
        "joined, with the year elsewhere",
        ("2020/23/Sep", "2020-09-23"),
        FOUR_DIGITS,
        r"(?P<y><:year>)(?P<mark>[-/])(?P<d>\d\d?)(?P=mark)<month>",
        _joined,
    ),
    Rule(
        "joined, with the year between",
        ("September-2020-23", "2020-09-23"),
        MONTHS,
        r"<month>(?P<mark>[-/])(?P<y><:year>)(?P=mark)(?P<d>\d\d?)(?![-/])",
        _joined,
    ),
    Rule(
        "day, month and short year",
        ("15 April of 87", "1987-04-15"),
        ORDINAL,
        r"(?P<d><:day>) (?:of )?<month> of (?P<y>[4-9]\d)(?=~[^\w\s]|\s*\Z)",
        _joined,
    ),
    Rule(
        "day and month",
        ("the 4th of July, 1995", "1995-07-04"),
        ORDINAL,
        rf"<day>(?:(?: day)? of |-|\.?~)<month>(?:<:dot>(?=~,?~\d{{4}}))?{_YEAR}",
        _date,
    ),
    Rule(
        "day in words and month",
        ("on twenty five January 1986", "1986-01-25"),
        CARDINALS,
        rf"(?P<day><:spelt>) <month>{_YEAR}",
        _date,
    ),
    Rule(
        "first of two days",
        ("3–5 May 2020", "2020-05-03/2020-05-05"),
        ORDINAL,
        r"<day>(?=<:to>(?:the )?(?P<other><:day>)(?: of)? <month>)",
        _first_of_two_days,
    ),
    Rule(
        "month and year",
        ("Jan, 2010", "2010-01"),
        MONTHS,
        r"<month><:dot>(?:~[,/-]~| of |~)(?P<y><:year>(?![.:]\d|\x20?%|~<:era>)"
        r"|'\d\d|(?<=of\x20)[4-9]\d(?=~[^\w\s%]|\s*\Z))",
        _month_of_year,
    ),
    Rule(
        "month and day",
        ("Dec. 31 , 1994", "1994-12-31"),
        MONTHS,
        rf"<month><:dot>(?:-|~)(?:the )?<day>{_YEAR}",
        _date,
    ),
    Rule(
        "month and day in words",
        ("on January twenty five, 1986", "1986-01-25"),
        MONTHS,
        rf"<month> (?P<day><:spelt>)(?! (?:hundred|thousand|<:unit>))(?<!teen){_YEAR}",
        _date,
    ),
    Rule(
        "year, then month",
        ("2019/Aug/01", "2019-08-01"),
        FOUR_DIGITS,
        r"(?P<y><:year>)(?P<mark>[-/\x20])<month>(?:(?P=mark)(?P<d>\d\d?))?(?!\.?~\d)",
        _year_then_month,
    ),
    Rule(
        "joined, with the year between and the day first",
        ("23-2020-September", "2020-09-23"),
        SMALL_NUMBER,
        r"(?P<d>\d\d?)(?P<mark>[-/])(?P<y><:year>)(?P=mark)<month>",
        _joined,
    ),
    Rule("month alone", ("It shipped in October.", "2021-10"), MONTHS, r"<month>", _month_alone),
    Rule(
        "weekday before a date",
        ("Friday, 4 January 2019", "2019-01-04"),
        WEEKDAYS,
        r"<weekday>\.?(?: <:daypart>)?(?:~[,(-]~| )(?!<:weekday>)",
        _weekday,
    ),
)
