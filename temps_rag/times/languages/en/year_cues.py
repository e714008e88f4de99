"""Whether four digits are a year, judged by the words on either side."""

import re
from collections.abc import Collection
from enum import Enum
from typing import NamedTuple

from temps_rag.times.languages.en.grammar import Pattern, Reader
from temps_rag.times.languages.en.words import UNITS, word_set


class Verdict(Enum):
    """DOUBTFUL is a year only as part of a range or a larger expression."""

    NO = 0
    DOUBTFUL = 1
    YES = 2


_MEASURES = frozenset(
    UNITS.keys() - {"year", "day", "night", "quarter", "month", "week", "century", "decade"}
) | word_set(
    "mm cm m km ft feet foot inch inches yd yds yards mi mile miles metre metres meter meters kilometres "
    "kilometers nm sq square cubic acres acre hectares ha mg g kg grams kilograms kilos lb lbs pounds oz "
    "ounces ton tons tonne tonnes ml litres liters gallons barrels cc hp bhp kw mw gw kwh mwh gwh watts watt "
    "volts kv mah hz khz mhz ghz rpm mph kph knots psi kpa kcal calories kj degrees kelvin lumens db px "
    "pixels dpi bit bits bytes kb mb gb tb kib mib gib kbps mbps gbps ms ns sec secs seconds min mins "
    "minutes hr hrs hours utc gmt est cet dollars euros yen yuan rupees francs pesos cents bucks usd eur gbp "
    "jpy chf cad aud inr percent pct per million billion trillion thousand times x pcs ppm rps qps "
    "each apiece dollar euro pound gram kilo litre liter gallon volt calorie lumen pixel byte hour minute "
    "yard"
)
_COUNTED = word_set(
    "people men women children persons soldiers troops casualties prisoners civilians residents inhabitants "
    "employees workers staff students pupils members users customers visitors guests passengers fans voters "
    "spectators participants attendees personnel police dead killed wounded others more pieces units items "
    "copies pages words lines rows records files requests tokens characters steps points votes seats rooms "
    "homes houses cars vehicles tanks aircraft guns horses ships books shares tickets cases entries samples "
    "infantry cavalry followers subscribers downloads views commits tests errors jobs runs goals iterations "
    "epochs connections threads nodes parts boxes sheep cattle species families households rounds"
)
_LABELS = word_set(
    "port room locker suite apartment apt flat unit box gate door floor seat desk bay lot plot block cell "
    "office building route highway road bus train flight line platform track channel station extension ext "
    "page pages p pp para paragraph section sec article chapter clause rule item row column col step figure "
    "fig table no nos nr num number numbers id ids code pin passcode password error errno status exit event "
    "ticket issue bug pr pull request case order invoice receipt account acct serial part sku model type "
    "series version ver v build revision rev release commit patch rfc iso iec ieee ansi din bs en pep cve kb "
    "jsr sp form resolution bill hr ordinance regulation decree patent isbn issn doi zip postcode tel "
    "phone fax call dial pid uid gid job task node host server process thread index offset seed size length "
    "width height depth limit max min timeout value count total score scored rating rated rank level "
    "badge tag label key sample batch experiment patient subject employee customer member user store branch "
    "local precinct district squadron hull engine asteroid nokia boeing rtx gtx geforce xeon intel cabin "
    "usd eur gbp rs inr chf aud cad price cost costs paid pay pays worth weighs weighed x times plus minus "
    "equals population pop elevation altitude capacity attendance room hall lab stand booth slot bin shelf "
    "windows excel outlook autocad peugeot "
    "po rma ref reference quote voucher coupon booking reservation confirmation tracking shipment claim "
    "rack aisle lane pier dock container entry record message document policy permit licence license"
)
_TITLES = word_set("policy record event release version edition series bill regulation model form document")
"""Labels that terse queries also put before a year: "travel policy 2021"."""
_AMOUNTS = _LABELS - _TITLES - word_set(
    "order case part issue station building office line article"
) | word_set(
    "amount sum average maximum minimum fee fine salary rent budget balance distance area weight speed "
    "crowd force army garrison strength crew fleet excess out range rate quota threshold multiple factor "
    "default defaults set rose fell grew increased decreased reduced raised dropped climbed jumped multiply "
    "multiplied divide divided add subtract counted rounded listens listening sold bought fined tally "
    "ranged ranges ranging varies vary varied grown risen owes"
)
_ALWAYS = word_set("in since until till til during throughout circa ca year years early late mid anno")
_OFTEN = word_set(
    "from between before after by for of to through around about c as and or than versus vs on into "
    "towards toward beyond pre post with either both"
)
_BOUNDS = word_set("from between before after by")
_DETERMINERS = word_set("the a an his her its their our my your this that s whose which every")
_DATED = word_set(
    "born died b d founded established est built published released copyright dated updated revised "
    "elected appointed married opened closed formed created retrieved accessed completed effective starting "
    "ending ended beginning due expires circa class vintage season budget edition results report revenue "
    "sales earnings election elections olympics census summit conference survey roadmap taxes said when"
)
_QUANTIFIERS = word_set("over under nearly almost approximately roughly some only least most all another at")
_NOT_PLURAL = word_set(
    "was is has as his its this thus us does plus versus vs whereas perhaps always sometimes afterwards "
    "onwards towards marks sees brings looks seems remains shows begins ends says feels comes means"
)
_RANGE_TAIL = Pattern(r"(?:~-~| (?:to|and|or) )(?:\d,\d\d\d|\d{1,5})(?!,\d)")
_JOINED_AFTER = re.compile(r"[.,:/*^]\d|[%+*=$]| ?%| [*x/+=] ?\d|-\d+-\d|-\d{3}\b|-\d{5}| \d{3,4}[ -]\d{3}")
_FIGURE_AFTER = re.compile(r" +\d")
_FIGURES = re.compile(r"\d+(?:[.,:/-]\d+)*(?: +\d+(?:[.,:/-]\d+)*)*")
_JOINED_BEFORE = re.compile(
    r"(?:[$#+=@^\\]|[$#] |\d[.,:/*-]|\d [*x+=] |\b\d{3}\)? |[a-z][.:/]|//| = |\d - )\Z"
)
_HEADING_OR_FIELD = re.compile(r"(?:\n[#=]+|(?:year|date) ?=+) ?\Z")
_EVENTS = word_set(
    "cup olympics olympiad games expo euro election elections conference conf summit festival fest fair show "
    "championship championships open tour prix awards award census survey budget report act congress forum "
    "marathon series league convention week day edition class contest eurovision outlook plan review"
)
_FUNCTION_WORDS = word_set(
    "in on at to for with is was and or of has had have are were will can a the . , ? !"
)
_AFTER_A_NOUN = _FUNCTION_WORDS - {"and", "or", "to", ",", "a", "the"}
_NOT_YEARS = _AMOUNTS | _LABELS
_DATING_ENDS = word_set("to from as least about around")
_DATING = re.compile(
    r"\b(?:dat(?:e[sd]?|ing) (?:back )?(?:to|from)|back (?:to|in)|as (?:early|late|recently|far back) as"
    r"|(?:since|until) (?:at least|about|around)) \Z"
)
_ZONE = Pattern(r"(?: [a-z]+,?){1,2} (?:utc|gmt)")
_LISTED = Pattern(r"(?:~,~| and )<year>(?=~[,.;)]| and)")
_SOFTWARE = re.compile(r"`\w|\b[A-Z][A-Za-z]{1,19} v?\d\d?\.\d|github\.com")
_STREET = re.compile(
    r" (?:[A-Z][\w.]* ){1,3}(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Drive|Lane|Way)\b"
)
_CODED = _LABELS - _TITLES | word_set("flights trains orders tickets")
_PLACES_AND_YEARS = word_set("us uk eu un ay ty hy my ye")
_VERBS = word_set("made make makes called compare compared covering covers including marked but so if while")
_ASKS = word_set("what who where when why how which is are was were does do did can")


def is_quantity(reader: Reader, end: int, *, plurals: bool = False) -> bool:
    """Whether the number that ends here measures or counts what follows; `plurals` takes any plural."""
    word = reader.following(end + (reader.folded[end] == "-"))
    if word in _MEASURES:
        return reader.text[end + 1 : end + 2].islower() or len(word) in (2, 3) or word in ("w", "v")
    return plurals and (word in _COUNTED or _is_plural(word))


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


def judge(reader: Reader, start: int, end: int) -> Verdict:
    """Weigh the number at `start:end`."""
    folded = reader.folded
    year = int(folded[start:end])
    if _heads_column(folded, start, end):
        return Verdict.YES
    if _JOINED_AFTER.match(folded, end) and not (folded[end] == "/" and folded[end + 1 : end + 5].isdigit()):
        return Verdict.NO
    tail = _RANGE_TAIL.match(folded, end)
    last = tail.end() if tail else end
    following = reader.following(last)
    may_measure = following in _MEASURES or following == "-"
    if may_measure and is_quantity(reader, last) and folded[last - 4 : last].isdigit():
        return Verdict.NO
    is_round = year % 100 == 0 or (year % 50 == 0 and year < 1900)
    if reader.depth:
        return Verdict.NO if is_round and following in _COUNTED else Verdict.DOUBTFUL
    if folded[end] == "-" and reader.following(end + 1) + "s" in _COUNTED:
        return Verdict.NO  # "a 1200-page report"
    if folded[end] == "-" and reader.text[end + 1].islower() and reader.text[end + 2].isupper():
        return Verdict.NO  # "2019-nCoV"
    previous = reader.previous(start)
    if "edition" in (previous, following) and _is_about_software(reader):
        return Verdict.NO  # Software editions are named for years, and outlive them.
    if previous in _ALWAYS and year <= 2200 and not is_round:
        return Verdict.YES
    counts = following in _COUNTED or (_is_plural(following) and reader.text[last + 1].islower())
    number = _Number(start, end, last, year, previous, following, is_round, 1900 <= year <= 2040, counts)
    return _by_neighbours(number, reader)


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


def _by_neighbours(number: _Number, reader: Reader) -> Verdict:
    start, end, _, year, previous, following, is_round, is_modern, counts = number
    folded = reader.folded
    if previous in _ALWAYS and year <= 2200:
        is_odds = folded.endswith((" 1 in ", " one in ", "\n1 in ", "\none in "), 0, start)
        is_count = (
            counts and reader.text.startswith("in ", start - 3) and (following in _COUNTED or year != 2000)
        )
        return Verdict.NO if is_odds or is_count else Verdict.YES
    if not previous.isalpha():
        if folded.endswith(("pre-", "post-", "mid-"), 0, start):
            return _verdict(year <= 2200)
        if previous in "#=" and _HEADING_OR_FIELD.search(folded, max(start - 12, 0), start):
            return _verdict(year <= 2100 and (previous == "=" or folded[start - 1] == " "))
        if _JOINED_BEFORE.search(folded, max(start - 6, 0), start):
            return Verdict.NO
    if previous in _DETERMINERS:
        return _after_determiner(number)
    is_unlikely = is_round or not is_modern
    if _STREET.match(reader.text, end) or (
        following in _COUNTED and (is_unlikely or previous not in _BOUNDS)
    ):
        return Verdict.NO
    if counts and is_unlikely and previous not in ("by", "before", "after"):
        return Verdict.NO
    if previous in _DATING_ENDS and year <= 2100 and _DATING.search(folded, max(start - 24, 0), start):
        return Verdict.YES
    listed = None if is_unlikely else _LISTED.match(folded, end)
    if listed and 0 < int(listed["year"]) - year < 30 and previous.removesuffix("s") not in _NOT_YEARS:
        return Verdict.YES
    if previous in _OFTEN:
        return _after_preposition(previous, _words_in_sentence(reader, start), year, is_round)
    return _after_word(number, reader) if previous.isalpha() else _after_mark(number, reader)


def _after_determiner(number: _Number) -> Verdict:
    """ "The 1905 treaty" is dated; "the 1500" and "the 1200 soldiers" are not."""
    if number.following in _COUNTED and (number.is_round or not number.is_modern):
        return Verdict.NO
    stands_alone = number.following in _AFTER_A_NOUN and number.last == number.end and number.previous != "s"
    is_count = number.is_round and number.year != 2000 and number.counts
    return _verdict(number.year <= 2060 and not stands_alone and not is_count)


def _after_word(number: _Number, reader: Reader) -> Verdict:
    start, end, last, year, previous, following, is_round, is_modern, counts = number
    words, terse = _words_in_sentence(reader, start), is_terse(reader)
    if last > end and previous.removesuffix("s") in _AMOUNTS:
        return Verdict.NO
    if previous in _LABELS and not (previous in _TITLES and is_modern and terse):
        return Verdict.NO
    if _is_code(number, words, reader):
        return Verdict.DOUBTFUL
    if previous in _QUANTIFIERS:
        return _verdict(is_modern and not is_round and previous in ("over", "all") and not counts)
    if previous in ("is", "was", "be"):
        return _verdict(year <= 2100 and not {"year", "it", "date", "how", "why"}.isdisjoint(words[-4:]))
    if previous in _DATED:
        return _verdict(year <= 2100)
    if (counts or previous in _AMOUNTS) and not terse:
        return _verdict(counts and reader.question and is_modern)
    if reader.text[start - len(previous) - 1].isupper():
        return Verdict.NO if _names_product(words, following, is_round, reader) else _verdict(is_modern)
    if 1700 <= year <= 2040 and not is_round:
        describes = following.isalpha() and following not in _FUNCTION_WORDS  # "the original 1965 design"
        if describes and (_DETERMINERS.intersection(words[-3:]) or reader.text[last + 1].isupper()):
            return Verdict.YES
        if previous.endswith("ed") and following in (")", ",", ";"):
            return Verdict.YES
    return _verdict(is_modern and (terse or previous in _ASKS or previous in _VERBS))


def _is_code(number: _Number, words: list[str], reader: Reader) -> bool:
    """Whether the letters before it make it an identifier: "flight BA 2016", "Is LH 2019 late?"."""
    letters = number.previous
    if len(letters) > 3 or letters in _FUNCTION_WORDS or letters in _PLACES_AND_YEARS:
        return False
    is_capitals = reader.text[number.start - len(letters) - 1 : number.start].isupper()
    if len(words) > 1 and words[-2] in _CODED:
        return is_capitals or len(letters) == 2
    is_described = number.counts or number.following in _DATED or number.following in _EVENTS
    return len(letters) == 2 and is_capitals and not is_described and not is_terse(reader)


def _words_in_sentence(reader: Reader, position: int) -> list[str]:
    low = max(position - 40, 0)
    return reader.shape[max(reader.folded.rfind(". ", low, position), low) : position].split()


def _is_about_software(reader: Reader) -> bool:
    if reader.is_software is None:
        reader.is_software = bool(_SOFTWARE.search(reader.text))
    return reader.is_software


def _names_product(words: list[str], following: str, is_round: bool, reader: Reader) -> bool:
    """ "The Brewmaster 2000" is a thing, where "the World Cup 2018" and "RustConf 2020" are dated."""
    if not words or words[-1] in _EVENTS or (following in _EVENTS and following != "edition"):
        return False
    return (
        is_round
        or _is_about_software(reader)
        or (len(words) > 1 and words[-2] in _DETERMINERS - {"s", "that"})
    )


def _verdict(likely: bool) -> Verdict:
    return Verdict.YES if likely else Verdict.DOUBTFUL


def _after_preposition(previous: str, words: list[str], year: int, is_round: bool) -> Verdict:
    head = words[-2] if len(words) > 1 else ""
    if previous in ("before", "after"):
        return _verdict(year <= 2200)
    if head in _AMOUNTS or head.removesuffix("s") in _AMOUNTS:
        ordinary = (
            1900 <= year <= 2040 and not is_round and previous in ("for", "from", "between", "by", "through")
        )
        return Verdict.YES if ordinary and head not in ("port", "ports", "pages") else Verdict.NO
    if previous in ("and", "or") and head == "0000" and len(words) > 2 and words[-3].rstrip("s") in _AMOUNTS:
        return Verdict.NO
    if previous in ("to", "on", "with", "than", "about", "as", "into", "and", "or"):
        # "What was the limit up to 2005?" ends a time; "raise the limit to 2005" does not.
        is_until = head == "up" and 1900 <= year <= 2040 and not {"was", "were"}.isdisjoint(words[:-3])
        if _AMOUNTS.intersection(words[-4:]) and previous in ("to", "on", "as") and not is_until:
            return Verdict.DOUBTFUL
        return _verdict((1700 if previous != "about" else 1000) <= year <= 2060 and not is_round)
    return _verdict(year <= 2100 and (not is_round or year >= 1800 or previous in ("by", "around", "c")))


def _after_mark(number: _Number, reader: Reader) -> Verdict:
    mark, start, year, is_round = number.previous, number.start, number.year, number.is_round
    words = reader.words_before(start)
    head = words[-1] if words else ""
    if mark == "-" and reader.folded[start - 2].isalpha():
        return Verdict.DOUBTFUL
    if mark == "." and head in ("c", "ca", "b", "d", "fl", "est"):
        return _verdict(year <= 2100)
    abbreviates = mark == "." and len(head) <= 3
    if (mark in ":0" or abbreviates) and head in _LABELS and head not in _TITLES:
        return Verdict.NO
    if mark == "(" and _ZONE.match(reader.folded, number.end):
        return Verdict.NO  # A clock time: "(2024 Friday, UTC)".
    if mark[0] == "0":
        return Verdict.DOUBTFUL
    return _verdict(
        1000 <= year <= 2060 and (not is_round or year >= 1800) and (year >= 1500 or mark in "(,")
    )


def is_terse(reader: Reader) -> bool:
    """Whether the text is a few search words rather than a sentence."""
    if len(reader.shape) > 120:
        return False
    words = reader.shape.split()
    if not reader.question and (len(words) > 4 or reader.folded[-2] in ".!"):
        return False
    return not _ASKS.intersection(words)


_COMPARED_AFTER = Pattern(
    r"(?:~/~|,? (?:vs?\.?|versus|and|or|against|compared (?:to|with)) )(?P<other>[a-z]+)\d?"
)
_COMPARED_BEFORE = re.compile(r"([a-z]+)\d?,? (?:vs?\.?|versus|and|or|against|compared (?:to|with)) \Z")


def is_compared(reader: Reader, start: int, end: int, kind: Collection[str]) -> bool:
    """Whether the word is set against another of its `kind`: "March vs July", "Q1 and Q3"."""
    after = _COMPARED_AFTER.match(reader.folded, end)
    before = _COMPARED_BEFORE.search(reader.folded, max(start - 30, 0), start)
    return bool((after and after["other"] in kind) or (before and before[1] in kind))


def is_labelled(reader: Reader, start: int) -> bool:
    """Whether the word before a number says that it identifies something: "version", "ticket"."""
    words = [word for word in reader.words_before(start, 24) if word != "is"]
    return bool(words) and words[-1] in _IDENTIFIERS and reader.folded[start - 1] in " :#."


_IDENTIFIERS = word_set(
    "version ver v build firmware no nr number id code serial part sku model order invoice ticket account "
    "case ref reference tel phone fax call ip section rule clause score pin isbn rfc regulation directive"
)
