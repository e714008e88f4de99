"""Holidays with a fixed rule. Where countries differ, the day is that of the United States."""

from collections.abc import Callable

from temps_rag.times.days import Days
from temps_rag.times.holidays import fixed, floating, from_easter
from temps_rag.times.languages.en.grammar import Match, Pattern, Reader, Rule
from temps_rag.times.languages.en.rules.recurring import owner_at
from temps_rag.times.languages.en.words import word_set
from temps_rag.times.parts import weekend_near
from temps_rag.times.reading import Term

_S = r"(?:\x20?'?s)?"
_AT = r"(?:(?<=before\x20)|(?<=after\x20)|(?<=\x20(?:at|on)\x20))"
_HOLIDAYS: dict[str, Callable[[int], int | None]] = {
    rf"new year{_S} eve": fixed(12, 31),
    rf"new year{_S} day|{_AT}new year{_S}": fixed(1, 1),
    rf"valentine{_S} day": fixed(2, 14),
    rf"(?:st\.?|saint) patrick{_S}(?: day|(?= 20\d\d))": fixed(3, 17),
    r"good friday": from_easter(-2),
    r"easter monday": from_easter(1),
    r"easter(?: sunday| day)?": from_easter(0),
    r"earth day": fixed(4, 22),
    r"memorial day": floating(5, -1, 0),
    r"juneteenth": fixed(6, 19),
    r"independence day": fixed(7, 4),
    r"bastille day": fixed(7, 14),
    r"labor day": floating(9, 1, 0),
    r"halloween": fixed(10, 31),
    rf"(?:veteran{_S}|armistice|remembrance) day": fixed(11, 11),
    r"thanksgiving(?: day)?": floating(11, 4, 3),
    r"black friday": floating(11, 4, 3, plus=1),
    r"cyber monday": floating(11, 4, 3, plus=4),
    r"(?:christmas|xmas) eve": fixed(12, 24),
    r"(?:christmas|xmas)(?: day| morning)?": fixed(12, 25),
    r"boxing day": fixed(12, 26),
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
