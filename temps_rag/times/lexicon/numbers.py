"""The roles of digits and of Chinese numerals."""

import re

from temps_rag.times.lexicon.vocabulary import Roles

_DIGITS = dict(zip("〇零一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_SCALES = {"十": 10, "百": 100, "千": 1000}
NUMERALS = "".join(_DIGITS | _SCALES)

_CLOCK = r"(?:t\d\d(?::?\d\d){0,2}(?:[.,]\d{1,9})?(?:z|[+-]\d\d(?::?\d\d)?)?)?"
_MONTH, _YEAR = r"(?:1[0-2]|0?[1-9])", r"(?:19|20)\d\d"
_FORMS = (
    r"\d++(?![-/.,:_t]| [-/.])",  # Most numbers, so it goes first.
    rf"\d{{4}} ?(?P<a>[-/._]) ?\d\d? ?(?P=a) ?\d\d?{_CLOCK}(?!\d|\.\d)",  # 2021-03-04
    rf"{_YEAR}[01]\d[0-3]\d{_CLOCK}(?!\d|\.\d)",  # 20210304T1015
    r"\d\d? ?(?P<b>[-/.]) ?\d\d? ?(?P=b) ?(?:\d{4}|(?<! )\d\d)(?!\d|\.\d|(?P=b)\d\d?(?![\d/.-]))",  # 4/3/21
    rf"(?:{_YEAR}\.{_MONTH}|{_MONTH}[-/.]{_YEAR})(?!\d|[./:]\d|-\d+(?![\d/.]))",  # 2021.03, 03/2021
    rf"\d\d?\.\d\d?\.(?!\d)|\d\d?\. {_MONTH}\.(?=[,)])",  # 28.10.
    r"(?<!\d[-/])\d{1,3}(?:,\d\d\d)+(?:\.\d+)?(?!\d)",  # 1,200
    r"\d{1,3},\d\d?(?![\d/-]| [a-z]{3,9} \d{4})",  # 1,5, unless a date is the next cell
    r"\d+(?:[.:]\d+)+",  # Versions and clock times.
    r"\d++(?!-\d{4}-\d\d-\d\d\b)(?:-\d+){2,}+(?![/.]\d)|\d{1,3}(?:/\d+){2,}+|\d+",  # Telephones.
)
DIGITS = "|".join(_FORMS)
"""A run of digits and the marks among them. It is taken whole, so that no part of an amount is read alone."""

_DATE = re.compile(
    r"(\d{1,4}) ?([-/._]) ?(\d\d?) ?\2 ?(\d{1,4})(?:t.*)?|((?:19|20)\d\d)()(\d\d)(\d\d)(?:t.*)?"
)
_PAIR = re.compile(r"(\d{1,4})[-/.] ?(\d{1,4})(\.?)")
_GROUPED = re.compile(r"\d{1,3}(?:,\d\d\d){1,2}")
_DECIMAL = re.compile(r"\d\d?(?:,\d|\.\d\d?)")
_YEAR_AND_MONTH = re.compile(rf"{_YEAR}\.{_MONTH}|{_MONTH}[-/.]{_YEAR}")
_LONGEST_COUNT = 9

SAMPLES = "0 05 5 13 45 450 1994 3000 1,200 1,5 1.2.2020 2020.01 1.2. 〇 五 十三 四十五 四百 一九九四 三千"
"""A number for each set of roles that a number can have."""


def roles_of_number(written: str) -> Roles:
    """What a token of `DIGITS` or of `NUMERALS` can be. Nothing, if it is neither."""
    if not written.strip(NUMERALS):
        return _whole(_numeral(written), len(written), spelt=True) if len(written) <= 8 else {}
    if date := _DATE.fullmatch(written):
        a, mark, b, c = (part for part in date.groups() if part is not None)
        return {"date": (a, b, c, mark)}
    if written.isascii() and written.isdigit():
        return _whole(int(written), len(written), spelt=False) if len(written) <= _LONGEST_COUNT else {}
    if (pair := _PAIR.fullmatch(written)) and (pair[3] or _YEAR_AND_MONTH.fullmatch(written)):
        return {"day_month" if pair[3] else "year_month": (int(pair[1]), int(pair[2]))}
    if _GROUPED.fullmatch(written):
        return dict.fromkeys(("number", "count"), int(written.replace(",", "")))
    return {"count": float(written.replace(",", "."))} if _DECIMAL.fullmatch(written) else {}


def _whole(value: int, length: int, *, spelt: bool) -> Roles:
    roles: Roles = {"number": value, "count": value, "spelt" if spelt else "digits": True}
    if 1 <= value <= 31 and length <= 2 + spelt:
        roles["day"] = value
    if length == 2 and not spelt:
        roles["short_year"] = value
    if length == 3 and value >= 100 and not spelt:
        roles["early_year"] = value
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
