"""Whether digits are a year, judged by the words on either side."""

import re
from typing import NamedTuple

from temps_rag.languages import word_set
from temps_rag.languages.hooks import Context, Decision

_COUNTED = word_set("en", "neighbours", "years", "counted")
_LABELS = word_set("en", "neighbours", "years", "labels")
_TITLES = word_set("en", "neighbours", "years", "titles")
_AMOUNTS = word_set("en", "neighbours", "years", "amounts")
_ALWAYS = word_set("en", "neighbours", "years", "always")
_OFTEN = word_set("en", "neighbours", "years", "often")
_DETERMINERS = word_set("en", "neighbours", "years", "determiners")
_DATED = word_set("en", "neighbours", "years", "dated")
_QUANTIFIERS = word_set("en", "neighbours", "years", "quantifiers")
_NOT_PLURAL = word_set("en", "neighbours", "years", "not_plural")
_EVENTS = word_set("en", "neighbours", "years", "events")
_FUNCTION_WORDS = word_set("en", "neighbours", "years", "function_words")
_PLACES_AND_YEARS = word_set("en", "neighbours", "years", "places_and_years")
_VERBS = word_set("en", "neighbours", "years", "verbs")
_ASKS = word_set("en", "neighbours", "years", "asks")
_VERSIONS_AND_SUMS = word_set("en", "neighbours", "years", "versions_and_sums")
_DATED_THINGS = word_set("en", "neighbours", "years", "dated_things")
_AMOUNTS |= (
    _LABELS - _TITLES - {"order", "case", "part", "issue", "station", "building", "office", "line", "article"}
)
_NOT_YEARS = _AMOUNTS | _LABELS
_CODED = _LABELS - _TITLES | {"flights", "trains", "orders", "tickets"}
_AFTER_A_NOUN = _FUNCTION_WORDS - {"and", "or", "to", ",", "a", "the"}

_RANGE_TAIL = re.compile(r"(?: ?- ?|\s(?:to|and|or)\s)(?:\d,\d\d\d|\d{1,5})(?!,?\d|[a-z])")
_LISTED = re.compile(r"(?: ?,\s?| and )([12]\d\d\d)(?= ?[,.;)]| and)")
_ZONE = re.compile(r"(?: [a-z]+,?){1,2} (?:utc|gmt)\b")
_DECIMAL = re.compile(r"\d+\.\d+")
_DOTTED_MONTH = re.compile(r"\d{4}\.(?:0[1-9]|1[0-2])|(?:0[1-9]|1[0-2])\.\d{4}")
_JOINED_AFTER = re.compile(r"[.,:/*^]\d|[%+*=$]| ?%| [*x/+=] ?\d|-\d+-\d|-\d{3}\b|-\d{5}| \d{3,4}[ -]\d{3}")
_FIGURE_AFTER = re.compile(r" +\d")
_FIGURES = re.compile(r"\d+(?:[.,:/-]\d+)*(?: +\d+(?:[.,:/-]\d+)*)*")
_JOINED_BEFORE = re.compile(
    r"(?:[$#+=@^\\]|[$#] |\d[.,:/*-]|\d [*x+=] |\b\d{3}\)? |[a-z][.:/]|//| = |\d - )\Z"
)
_HEADING_OR_FIELD = re.compile(r"(?:\n[#=]+|(?:year|date) ?=+) ?\Z")
_DATING = re.compile(
    r"\b(?:dat(?:e[sd]?|ing) (?:back )?(?:to|from)|back (?:to|in)|as (?:early|late|recently|far back) as"
    r"|(?:since|until) (?:at least|about|around)) \Z"
)
_CODE = re.compile(r"`\w")
_POINT = re.compile(r"\.\d")
_VERSION = re.compile(r"\b[A-Z][A-Za-z]{1,19} v?\d\d?\Z")
_STREET = re.compile(
    r" (?:[A-Z][\w.]* ){1,3}(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Drive|Lane|Way)\b"
)


def _is_plural(word: str) -> bool:
    return len(word) > 3 and word[-1] == "s" and word[-2] not in "sui" and word not in _NOT_PLURAL


class _Number(NamedTuple):
    """Four digits and their neighbours. `last` and `following` are past any second end: "1500 to 2000"."""

    start: int
    end: int
    last: int
    year: int
    previous: str
    following: str
    is_round: bool
    is_modern: bool
    counts: bool
    """Whether a plural follows."""


def bare_year(context: Context, start: int, end: int) -> Decision:
    """Whether the four digits at `start:end` are a year."""
    folded = context.folded
    year = int(folded[start:end])
    if _heads_column(folded, start, end):
        return "sure"
    if _JOINED_AFTER.match(folded, end) and not (folded[end] == "/" and folded[end + 1 : end + 5].isdigit()):
        return "skip"
    tail = _RANGE_TAIL.match(folded, end)
    last = tail.end() if tail else end
    following = context.following(last)
    if folded[last - 4 : last].isdigit() and context.is_measured_at(last - 4):
        return "skip"
    is_round = year % 100 == 0 or (year % 50 == 0 and year < 1900)
    if context.depth:
        return "skip" if is_round and following in _COUNTED else "weak"
    if folded[end] == "-" and context.following(end + 1) + "s" in _COUNTED:
        return "skip"  # "a 1200-page report"
    if folded[end] == "-" and context.text[end + 1].islower() and context.text[end + 2].isupper():
        return "skip"  # "2019-nCoV"
    previous = context.previous(start)
    if "edition" in (previous, following) and _is_about_software(context):
        return "skip"  # Software editions are named for years, and outlive them.
    if previous in _ALWAYS and year <= 2200 and not is_round:
        return "sure"
    counts = following in _COUNTED or (_is_plural(following) and context.text[last + 1].islower())
    number = _Number(start, end, last, year, previous, following, is_round, 1900 <= year <= 2040, counts)
    return _by_neighbours(number, context)


def _heads_column(folded: str, start: int, end: int) -> bool:
    """Whether the number is one of a row of near years, "2023 2022 2023 2022", or a row's first cell."""
    if folded[start : start + 2] not in ("19", "20"):
        return False
    if folded[start - 1] == "\n" and folded.startswith(" |", end):
        return True
    if not (
        _FIGURE_AFTER.match(folded, end) or (folded[start - 1] == " " and folded[start - 2] in "0123456789 ")
    ):
        return False
    for row in _FIGURES.finditer(folded, max(start - 80, 0), end + 80):
        if row.start() <= start < row.end():
            figures = row[0].split()
            if not all(len(figure) == 4 and figure.isdigit() for figure in figures):
                return False
            years = [int(figure) for figure in figures]
            return 0 < max(years) - min(years) <= 10 and max(years) <= 2060
    return False


def _by_neighbours(number: _Number, context: Context) -> Decision:
    start, end, _, year, previous, following, is_round, is_modern, counts = number
    folded = context.folded
    if previous in _ALWAYS and year <= 2200:
        is_odds = folded.endswith((" 1 in ", " one in ", "\n1 in ", "\none in "), 0, start)
        is_count = (
            counts and context.text.startswith("in ", start - 3) and (following in _COUNTED or year != 2000)
        )
        return "skip" if is_odds or is_count else "sure"
    if not previous.isalpha():
        if folded.endswith(("pre-", "post-", "mid-"), 0, start):
            return _sure_if(year <= 2200)
        if previous in "#=" and _HEADING_OR_FIELD.search(folded, max(start - 12, 0), start):
            return _sure_if(year <= 2100 and (previous == "=" or folded[start - 1] == " "))
        if _JOINED_BEFORE.search(folded, max(start - 6, 0), start):
            return "skip"
    if previous in _DETERMINERS:
        return _after_determiner(number)
    is_unlikely = is_round or not is_modern
    if _STREET.match(context.text, end) or (
        following in _COUNTED
        and (is_unlikely or previous not in ("from", "between", "before", "after", "by"))
    ):
        return "skip"
    if counts and is_unlikely and previous not in ("by", "before", "after"):
        return "skip"
    if (
        previous in ("to", "from", "as", "least", "about", "around")
        and year <= 2100
        and _DATING.search(folded, max(start - 24, 0), start)
    ):
        return "sure"
    listed = None if is_unlikely else _LISTED.match(folded, end)
    if listed and 0 < int(listed[1]) - year < 30 and previous.removesuffix("s") not in _NOT_YEARS:
        return "sure"
    if previous in _OFTEN:
        return _after_preposition(previous, _words_in_sentence(context, start), year, is_round)
    return _after_word(number, context) if previous.isalpha() else _after_punctuation(number, context)


def _after_determiner(number: _Number) -> Decision:
    """ "The 1905 treaty" is dated; "the 1500" and "the 1200 soldiers" are not."""
    if number.following in _COUNTED and (number.is_round or not number.is_modern):
        return "skip"
    stands_alone = number.following in _AFTER_A_NOUN and number.last == number.end and number.previous != "s"
    is_count = number.is_round and number.year != 2000 and number.counts
    return _sure_if(number.year <= 2060 and not stands_alone and not is_count)


def _after_word(number: _Number, context: Context) -> Decision:
    start, end, last, year, previous, following, is_round, is_modern, counts = number
    words, terse = _words_in_sentence(context, start), is_terse(context)
    if last > end and previous.removesuffix("s") in _AMOUNTS:
        return "skip"
    if previous in _LABELS and not (previous in _TITLES and is_modern and terse):
        return "skip"
    if _is_code(number, words, context):
        return "weak"
    if previous in _QUANTIFIERS:
        return _sure_if(is_modern and not is_round and previous in ("over", "all") and not counts)
    if previous in ("is", "was", "be"):
        return _sure_if(year <= 2100 and not {"year", "it", "date", "how", "why"}.isdisjoint(words[-4:]))
    if previous in _DATED:
        return _sure_if(year <= 2100)
    if (counts or previous in _AMOUNTS) and not terse:
        return _sure_if(counts and context.question and is_modern)
    if context.text[start - len(previous) - 1].isupper():
        return "skip" if _names_product(words, following, is_round, context) else _sure_if(is_modern)
    if 1700 <= year <= 2040 and not is_round:
        describes = following.isalpha() and following not in _FUNCTION_WORDS  # "the original 1965 design"
        if describes and (_DETERMINERS.intersection(words[-3:]) or context.text[last + 1].isupper()):
            return "sure"
        if previous.endswith("ed") and following in (")", ",", ";"):
            return "sure"
    return _sure_if(is_modern and (terse or previous in _ASKS or previous in _VERBS))


def _is_code(number: _Number, words: list[str], context: Context) -> bool:
    """Whether the letters before it make it an identifier: "flight BA 2016", "Is LH 2019 late?"."""
    letters = number.previous
    if len(letters) > 3 or letters in _FUNCTION_WORDS or letters in _PLACES_AND_YEARS:
        return False
    is_capitals = context.text[number.start - len(letters) - 1 : number.start].isupper()
    if len(words) > 1 and words[-2] in _CODED:
        return is_capitals or len(letters) == 2
    is_described = number.counts or number.following in _DATED or number.following in _EVENTS
    return len(letters) == 2 and is_capitals and not is_described and not is_terse(context)


def _words_in_sentence(context: Context, position: int) -> list[str]:
    low = max(position - 40, 0)
    return context.shape[max(context.folded.rfind(". ", low, position), low) : position].split()


def _is_about_software(context: Context) -> bool:
    if "software" not in context.facts:
        text = context.text
        versions = (
            _VERSION.search(text, max(point.start() - 24, 0), point.start())
            for point in _POINT.finditer(text)
        )
        context.facts["software"] = bool("github.com" in text or _CODE.search(text) or any(versions))
    return context.facts["software"]


def _names_product(words: list[str], following: str, is_round: bool, context: Context) -> bool:
    """ "The Brewmaster 2000" is a thing, where "the World Cup 2018" and "RustConf 2020" are dated."""
    if not words or words[-1] in _EVENTS or (following in _EVENTS and following != "edition"):
        return False
    return (
        is_round
        or _is_about_software(context)
        or (len(words) > 1 and words[-2] in _DETERMINERS - {"s", "that"})
    )


def _sure_if(likely: bool) -> Decision:
    return "sure" if likely else "weak"


def _after_preposition(previous: str, words: list[str], year: int, is_round: bool) -> Decision:
    head = words[-2] if len(words) > 1 else ""
    if previous in ("before", "after"):
        return _sure_if(year <= 2200)
    if head in _AMOUNTS or head.removesuffix("s") in _AMOUNTS:
        ordinary = (
            1900 <= year <= 2040 and not is_round and previous in ("for", "from", "between", "by", "through")
        )
        return "sure" if ordinary and head not in ("port", "ports", "pages") else "skip"
    if previous in ("and", "or") and head == "0000" and len(words) > 2 and words[-3].rstrip("s") in _AMOUNTS:
        return "skip"
    if previous in ("to", "on", "with", "than", "about", "as", "into", "and", "or"):
        # "What was the limit up to 2005?" ends a time; "raise the limit to 2005" does not.
        is_until = head == "up" and 1900 <= year <= 2040 and not {"was", "were"}.isdisjoint(words[:-3])
        if _AMOUNTS.intersection(words[-4:]) and previous in ("to", "on", "as") and not is_until:
            return "weak"
        return _sure_if((1700 if previous != "about" else 1000) <= year <= 2060 and not is_round)
    return _sure_if(year <= 2100 and (not is_round or year >= 1800 or previous in ("by", "around", "c")))


def _after_punctuation(number: _Number, context: Context) -> Decision:
    mark, start, year, is_round = number.previous, number.start, number.year, number.is_round
    words = context.words_before(start)
    head = words[-1] if words else ""
    if mark == "-" and context.folded[start - 2].isalpha():
        return "weak"
    if mark == "." and head in ("c", "ca", "b", "d", "fl", "est"):
        return _sure_if(year <= 2100)
    abbreviates = mark == "." and len(head) <= 3
    if (mark in ":0" or abbreviates) and head in _LABELS and head not in _TITLES:
        return "skip"
    if mark == "(" and _ZONE.match(context.folded, number.end):
        return "skip"  # A clock time: "(2024 Friday, UTC)".
    if mark[0] == "0":
        return "weak"
    return _sure_if(
        1000 <= year <= 2060 and (not is_round or year >= 1800) and (year >= 1500 or mark in "(,")
    )


def is_terse(context: Context) -> bool:
    """Whether the text is a few search words rather than a sentence."""
    if len(context.shape) > 120:
        return False
    words = context.shape.split()
    if not context.question and (len(words) > 4 or context.folded[-2] in ".!"):
        return False
    return not _ASKS.intersection(words)


def dotted_month(context: Context, start: int, end: int) -> Decision | None:
    """2026.04 and 04.2026 are that month, unless they are a version or an amount."""
    folded, previous = context.folded, context.previous(start)
    if (
        "." not in folded[start:end]
        or context.depth
        or previous in ("in", "during", "dated", "date", "month", "since", "until", "expires")
    ):
        return None
    is_capital = previous.isalpha() and context.text[start - len(previous) - 1].isupper()
    is_product = is_capital and previous not in _OFTEN and previous.removesuffix("s") not in _DATED_THINGS
    nearby = _DECIMAL.findall(f"{folded[max(start - 16, 0) : end + 16]}")
    is_figure = previous in ("is", "was", "at", "%", "=", "*") or not all(
        map(_DOTTED_MONTH.fullmatch, nearby)
    )
    return (
        "skip"
        if is_product or is_figure or _VERSIONS_AND_SUMS.intersection(context.words_before(start, 32)[-4:])
        else None
    )
