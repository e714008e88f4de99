"""Holidays with a fixed rule. Where countries differ, the day is that of the United States."""

from collections.abc import Callable

from temps_rag.times.days import Days, month_start, months, nth_weekday
from temps_rag.times.grammar import Match, Pattern, Reader, Rule, Term
from temps_rag.times.rules.parts import weekend_near
from temps_rag.times.rules.recurring import owner_at
from temps_rag.times.words import word_set


def _fixed(month: int, day: int) -> Callable[[int], int]:
    return lambda year: month_start(year, month) + day - 1


def _floating(month: int, nth: int, weekday: int, plus: int = 0) -> Callable[[int], int]:
    return lambda year: nth_weekday(months(year, month), nth, weekday) + plus


def _easter(plus: int) -> Callable[[int], int | None]:
    def day(year: int) -> int | None:
        from dateutil.easter import easter

        if not 1583 <= year <= 4099:
            return None
        sunday = easter(year)
        return month_start(year, sunday.month) + sunday.day - 1 + plus

    return day


_S = r"(?:\x20?'?s)?"
_AT = r"(?:(?<=before\x20)|(?<=after\x20)|(?<=\x20(?:at|on)\x20))"
_HOLIDAYS: dict[str, Callable[[int], int | None]] = {
    rf"new year{_S} eve": _fixed(12, 31),
    rf"new year{_S} day|{_AT}new year{_S}": _fixed(1, 1),
    rf"valentine{_S} day": _fixed(2, 14),
    rf"(?:st\.?|saint) patrick{_S}(?: day|(?= 20\d\d))": _fixed(3, 17),
    r"good friday": _easter(-2),
    r"easter monday": _easter(1),
    r"easter(?: sunday| day)?": _easter(0),
    r"earth day": _fixed(4, 22),
    r"memorial day": _floating(5, -1, 0),
    r"juneteenth": _fixed(6, 19),
    r"independence day": _fixed(7, 4),
    r"bastille day": _fixed(7, 14),
    r"labor day": _floating(9, 1, 0),
    r"halloween": _fixed(10, 31),
    rf"(?:veteran{_S}|armistice|remembrance) day": _fixed(11, 11),
    r"thanksgiving(?: day)?": _floating(11, 4, 3),
    r"black friday": _floating(11, 4, 3, plus=1),
    r"cyber monday": _floating(11, 4, 3, plus=4),
    r"(?:christmas|xmas) eve": _fixed(12, 24),
    r"(?:christmas|xmas)(?: day| morning)?": _fixed(12, 25),
    r"boxing day": _fixed(12, 26),
}
TRIGGERS = word_set("christmas xmas easter thanksgiving halloween juneteenth")
_STARTS = TRIGGERS | word_set(
    "new valentine valentines st saint good earth memorial independence bastille labor veteran veterans "
    "armistice remembrance black cyber boxing"
)
_CUES = word_set("on at by since until till before after over during from for around between to")
_GOES_ON = word_set("the a an and or but we i he she they it in at to with when last this next of was is")


_WEEKEND = Pattern(r"(?: <year>)? weekend")


def _holiday(match: Match, reader: Reader) -> Term | None:
    day_in = list(_HOLIDAYS.values())[int(str(match.lastgroup)[1:])]

    def place(year: int) -> Days | None:
        day = day_in(year)
        return None if day is None else (day, day)

    if weekend := _WEEKEND.match(reader.folded, match.end()):
        if weekend["year"]:
            days = place(int(weekend["year"]))
            return Term(weekend.end(), days and weekend_near(days), "weekend")
        return Term(
            weekend.end(), None, "weekend", place=lambda year: (days := place(year)) and weekend_near(days)
        )
    following = reader.following(match.end())
    runs_on = following.isalpha() and following not in _GOES_ON and not owner_at(reader, match.end(), "year")
    is_sure = reader.depth or match[0].endswith(("day", "eve"))
    if runs_on and (reader.text[match.end() + 1].isupper() or not is_sure):
        return None  # Easter Island, a Christmas tree
    return Term(match.end(), weak=reader.previous(match.start()) not in _CUES, place=place)


RULES = (
    Rule(
        "holiday",
        ("Easter 2018", "2018-04-01"),
        _STARTS,
        "|".join(f"(?P<h{index}>{name})" for index, name in enumerate(_HOLIDAYS)),
        _holiday,
    ),
)
