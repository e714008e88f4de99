"""The roles of digits and of Chinese numerals."""

import re

from temps_rag.times.phrases.vocabulary import Roles

_DIGITS = dict(zip("〇零一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_SCALES = {"十": 10, "百": 100, "千": 1000}
NUMERAL = f"[{''.join(_DIGITS | _SCALES)}]"

_CLOCK = r"(?:t\d\d:[\d:.]+(?:z|[+-]\d\d:?\d\d)?)?"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:19|20)\d\d"
DIGITS = "|".join(
    [
        *(rf"\d{{4}}{mark}\d\d?{mark}\d\d?{_CLOCK}(?!\d|{mark}\d)" for mark in ("-", "/", r"\. ?")),
        *(
            rf"\d\d?{mark}\d\d?{mark}(?:\d{{4}}|\d\d)(?!\d|{mark}\d\d?(?![\d/.-]))"
            for mark in ("-", "/", r"\.")
        ),
        r"\d\d?\. ?\d\d?\. \d{4}(?!\d)",
        rf"(?:{_YEAR}[-/.]{_MONTH}|{_MONTH}[-/.]{_YEAR})(?!\d|[.,/]\d|-\d\d?(?![\d/.]))",
        r"\d\d?\.\d\d?\.(?!\d)|\d\d?\. (?:1[0-2]|0?[1-9])\.(?=[,)])|\d\d?/\d\d?(?![\d/]|[.,]\d)",
        r"\d+(?:[.,:]\d+)+|\d+(?:[-/]\d+){2,}|\d+",
    ]
)
"""Dates, then amounts and telephone numbers, which are taken whole so that no part is read alone."""

_DATE = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})(?:t.*)?")
_PAIR = re.compile(r"(\d{1,4})([-/.]) ?(\d{1,4})(\.?)")
_LONGEST_COUNT = 5

SAMPLES = "0 05 5 13 45 450 1994 3000 123456 1,5 1.2.2020 2020-01 1/2 〇 五 十三 四十五 四百 一九九四 三千"
"""A number for each set of roles that a number can have."""


def roles_of_number(written: str) -> Roles:
    """What a token of `DIGITS` or of numerals can be."""
    if not written.isascii():
        return _whole(_numeral(written), len(written), spelt=True) if len(written) <= 8 else {}
    if written.isdigit():
        return _whole(int(written), len(written), spelt=False) if len(written) <= _LONGEST_COUNT else {}
    if date := _DATE.fullmatch(written):
        return {"date": (date[1], date[3], date[4], date[2])}
    if (pair := _PAIR.fullmatch(written)) and (pair[2] != "." or pair[4] or len(written) == 7):
        if len(pair[1]) == 4 or len(pair[3]) == 4:
            return {"year_month": (int(pair[1]), int(pair[3]))}
        if len(pair[1]) < 3 and len(pair[3]) < 3:
            return {"day_month": (int(pair[1]), int(pair[3]))}
    return {"count": float(written.replace(",", "."))} if re.fullmatch(r"\d\d?[.,]\d", written) else {}


def _whole(value: int, length: int, *, spelt: bool) -> Roles:
    roles: Roles = {"number": value, "count": value, "spelt" if spelt else "digits": True}
    if 1 <= value <= 31 and length <= 2 + spelt:
        roles["day"] = value
    if length == 2 and not spelt:
        roles["short_year"] = value
    if 1000 <= value < 2200 and length == 4:
        roles["year"] = value
    return roles


def _numeral(written: str) -> int:
    """十二 is counted; 二〇一八 is read digit by digit."""
    if _SCALES.keys().isdisjoint(written):
        return int("".join(str(_DIGITS[character]) for character in written))
    total = digit = 0
    for character in written:
        if character in _SCALES:
            total, digit = total + (digit or 1) * _SCALES[character], 0
        else:
            digit = _DIGITS[character]
    return total + digit
