"""The grammar's vocabulary: what each word means, and the pattern fragments built from it."""

from temps_rag.times.word_trees import any_of


def word_set(words: str) -> frozenset[str]:
    """The words of a string."""
    return frozenset(words.split())


def _numbered(words: str, start: int = 1, step: int = 1) -> dict[str, int]:
    return {form: start + i * step for i, forms in enumerate(words.split()) for form in forms.split("/")}


MONTHS = _numbered(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sep/sept "
    "october/oct november/nov december/dec"
)
WEEKDAYS = _numbered(
    "monday/mon tuesday/tue/tues wednesday/wed/weds thursday/thu/thur/thurs friday/fri saturday/sat "
    "sunday/sun",
    start=0,
)
SEASONS = _numbered("spring summer autumn/fall winter", start=3, step=3)
"""The month in which each starts."""

_ONES = _numbered("one two three four five six seven eight nine")
_TEENS = _numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
CARDINALS = _ONES | _TEENS | _TENS
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
) | {"thirtieth": 30}
DECADES = _numbered("twenties thirties forties fifties sixties seventies eighties nineties", 20, 10)
ROUGH_COUNTS = {"couple": 2, "few": 3, "several": 4}
_VALUES = CARDINALS | ORDINALS | ROUGH_COUNTS

UNITS = {
    form: forms.split("/")[0]
    for forms in word_set(
        "day/days/night/nights week/weeks/wk/wks fortnight/fortnights month/months/mos quarter/quarters "
        "year/years/yr/yrs decade/decades century/centuries millennium/millennia"
    )
    for form in forms.split("/")
}
DAY_PARTS = word_set("morning afternoon evening night")

# A rule says which words it can start with. A run of digits counts as that many zeros.
SMALL_NUMBER = word_set("0 00")
FOUR_DIGITS = word_set("0000")
NUMBER = word_set("0 00 000 0000")
ORDINAL = SMALL_NUMBER | {*ORDINALS, "twenty", "thirty"}
COUNT = NUMBER | {*CARDINALS, *ROUGH_COUNTS, "a", "an", "half"}

_UNDER_100 = rf"(?:{any_of(_TENS)}(?:(?:-| ){any_of(_ONES)}\b)?|{any_of(_ONES | _TEENS)})\b"
_NTH = rf"(?:\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)(?:-| ))?{any_of(ORDINALS)})\b"
_CLOCK = r"\d\d?(?::\d\d){1,2}"
_COUNT = (
    rf"(?<!\d[.,])(?:\d{{1,3}}(?:,\d\d\d){{1,2}}|\d{{1,9}})|(?:a )?(?:couple(?: of)?|few)|several"
    rf"|(?:an?|{_UNDER_100})(?: (?:hundred|thousand|dozen)(?: (?:and )?{_UNDER_100})?)?"
)

FRAGMENTS = {
    "month": rf"{any_of(MONTHS)}(?![a-z])",
    "weekday": rf"{any_of(WEEKDAYS)}\b",
    "season": rf"{any_of(SEASONS)}\b",
    "unit": rf"{any_of(UNITS)}\b",
    "daypart": rf"{any_of(DAY_PARTS)}\b",
    "nth": _NTH,
    "day": rf"(?:{_NTH}|\d\d?(?!\d|[.:]\d|,\d\d\d\b|~%))",
    "spelt": _UNDER_100,
    "year": r"[12]\d\d\d(?!\d)",
    "count": _COUNT,
    "amount": rf"\d{{1,9}}\.\d{{1,9}}|half an?|{_COUNT}",
    "era": r"(?:b~\.?~c(?:~\.?~e)?|a~\.?~d|c~\.?~e)\b",
    "clock": _CLOCK,
    "dot": r"(?:(?<![a-z]{5})(?<!may|une|uly)~\.)?",
    "to": r"(?:~--?~| (?:to|through|thru|until|till|and|or|&) )",
}
"""`<name>` in a rule's pattern captures one of these under that name, and `<:name>` only matches it."""


def is_rough(count: str) -> bool:
    """Whether a count is "a few" or the like."""
    return count.endswith((*ROUGH_COUNTS, " of"))


def amount(words: str) -> float:
    """The value of an `<amount>`, which unlike a `<count>` may be "2.5" or "half a"."""
    return 0.5 if words.startswith("half") else float(words) if "." in words else number(words)


def number(words: str) -> int:
    """The value of "21st", "1,200", "twenty-first", "a couple of" or "two hundred and five"."""
    if words[0].isdigit():
        return int(words.rstrip("stndrh").replace(",", ""))
    total = 0
    for word in words.replace("-", " ").split():
        if scale := {"dozen": 12, "hundred": 100, "thousand": 1000}.get(word):
            total = (total or 1) * scale
        else:
            total += _VALUES.get(word, 0)
    return total if total else 1
