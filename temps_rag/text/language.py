"""Which language a text is in.

Its script and its stop words settle most texts in microseconds. The rest go to py3langid, which takes
most of a second to load, and so is never asked about plain English.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from temps_rag.text.codes import ALIASES, MAIN, cldr_languages
from temps_rag.text.stop_words import (
    ALSO_ENGLISH,
    NAME_PARTS,
    QUESTION_WORDS,
    RARE_IN_ENGLISH,
    SHORT_MONTHS,
    SIGNS,
    is_filed_by_month,
    stop_words,
)

_GLANCE, _WINDOW = 200, 300
"""Characters read at a first look, and in each of the three windows of a second."""

_VOCABULARY = {code: stop_words(code) | set(words.split()) for code, words in SIGNS.items()}
_ENGLISH = _VOCABULARY["en"]
_NAME_PARTS = frozenset(NAME_PARTS.split())
_TIME_WORDS = frozenset(f"{SIGNS['en']} {SIGNS['de']}".split())
"""These have capitals without being names."""
_RARE = frozenset(RARE_IN_ENGLISH.split())
_DOUBTFUL = _RARE | set(ALSO_ENGLISH.split())
_FOREIGN = frozenset().union(*_VOCABULARY.values()) - _ENGLISH - _DOUBTFUL
_ONLY_ENGLISH = _ENGLISH.difference(*(words for code, words in _VOCABULARY.items() if code != "en"))
_ASKS = frozenset(" ".join(QUESTION_WORDS.values()).split())
_ANY_CASE = _TIME_WORDS | _ASKS
_FOREIGN_BYTES = frozenset(word.encode() for word in _FOREIGN)
_ENGLISH_BYTES = frozenset(word.encode() for word in _ENGLISH)
_ONLY_ENGLISH_BYTES = frozenset(word.encode() for word in _ONLY_ENGLISH)
_DOUBTFUL_BYTES = frozenset(word.encode() for word in _DOUBTFUL | _NAME_PARTS)
_ENGLISH_OPENINGS = ("What ", "How ", "Which ", "When ", "Who ", "Where ", "Why ")
_SENTENCE_ENDS = (".", "?", "!")
_SHORT_MONTH_BYTES = frozenset(" ".join(SHORT_MONTHS.values()).encode().split())
_SHORT_MONTH = f"({'|'.join(' '.join(SHORT_MONTHS.values()).split())})"
_SHORT_MONTH_DATE = re.compile(
    rf"\d[./-]? ?{_SHORT_MONTH}\.?[ /-]\d{{4}}|\d[/-]{_SHORT_MONTH}[/-]\d"
    rf"|\d{{4}}[/-]\d\d?[/-]{_SHORT_MONTH}\b|\b{_SHORT_MONTH}[/-]\d+[/-]\d"
)
_ASCII_WORDS = bytes(c | 32 if chr(c).isalpha() and c < 128 else c if c > 127 else 32 for c in range(256))

_UNUSUAL = re.compile(r"[¡¿À-ÖØ-öø-\u1fff\u2e80-\ud7ff\ufb50-\ufdff\ufe70-\ufefc\uff66-\uff9f]")
_WORD = re.compile(r"(?<![\w@/\\=.#])[^\W\d_]+(?![\w@/\\=(]|\.\w)")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u1f00-\u1fff\uac00-\ud7af\ufb50-\ufdff\ufe70-\ufefc]{2,}")
_HAN_OR_KANA = re.compile(r"[\u3041-\u30fa\u3400-\u9fff\uff66-\uff9f]+")
_KANA = re.compile(r"[\u3041-\u30fa\uff66-\uff9f]")
_JAPANESE_KANJI = re.compile(
    "令和|平成|昭和|大正|明治|先[週月]|来週|昨年|報告書|議事録|[曜売発円込駅歳険験経済対]"
)
_ALPHABETS = {
    "ko": re.compile("[\uac00-\ud7af ]+"),
    "el": re.compile("[\u0370-\u03ff ]+"),
    "th": re.compile("[\u0e00-\u0e7f ]+"),
    "ru": re.compile("(?=.*[ыэё])[а-яё ]+"),
}
"""Letters that only one large language writes with."""
_LETTER, _ASCII_LETTER = re.compile(r"[^\W\d_]"), re.compile("[A-Za-z]")
_LIST_ENTRY = re.compile(r"[-*] +(?:\d+ )?[A-ZÀ-Þ][^\n]*\s*\Z")
_DATED_CLAUSE = re.compile(r"\b[a-zà-ÿ]+ [12]\d\d\d|\d[./-]\d\d?[./-]\d")
_NATIVE_DATE = re.compile(r"\d ?[年月년월]|\d [\u0400-\u04ff]")
_FOREIGN_TIME_WORDS = frozenset(" ".join(SIGNS[code] for code in MAIN if code in SIGNS).split()) - _ENGLISH
_GERMAN_WAS = re.compile(r"Was (?:war|[a-zäöüß]+(?:t|te|en| d(?:er|ie|as|en|em))) ")
"""German's "what" before a verb, where English's "was" would have a subject."""
_LATIN = re.compile(r"(?<![A-Za-z0-9_./-])[A-Za-z][a-z]+(?=[ ,?\n]|\Z)")

_ALSO_A_NAME = frozenset("mars mai avril mardi mayo julio domingo abril mei juli augustus".split())
"""Months and weekdays of other languages that English uses as names or nouns."""
_MOST_KEYWORDS = 8
_NAME_ODDS = 11.0
"""The log odds by which the other keywords must be foreign, where such a word stands as a name would."""

_ENGLISH_ODDS = 1.5
"""How many foreign words it takes to outweigh an English one: English text quotes many foreign titles."""
_LEAST_SHARE = 0.06
"""In a long list of names, a foreign word or two is one more name."""
_CLEAR_LEAD = 2
"""A language that has this many more of the words than any other needs no second opinion."""
_PLAINLY = 4
"""With so many, there is no need to read on."""
_PROSE_WORDS = 20
"""English does not run to this many plain words without one of its stop words."""
_PER_WORD, _MAIN_PRIOR, _COMMON_PRIOR = 6.0, 12.0, 6.0
"""Added to py3langid's log odds, which on a few words favour small neighbours of the large languages."""
_COMMON = frozenset({*SIGNS, "ru", "uk", "ar", "fa", "hi", "ko", "he", "el", "th", "bn"})


def detect_language(text: str, among: Sequence[str] | None = None, likely: str | None = None) -> str:
    """The code of the language that `text` is mostly in, out of `among` if that is given.

    A text that shows no language, such as "Q3 2021" or a few nouns, is in the `likely` one: pass that of
    its surroundings. Failing that it is English, or the first of an `among` without English.
    """
    if among and len(among) == 1:
        return among[0]
    if among and likely not in among:
        likely = None if "en" in among else among[0]
    if (likely is None or likely == "en") and _is_plain_english(text):
        return "en"
    if len(text) > _WINDOW and (code := _by_opening(text[:_WINDOW], among)):
        return code
    if len(text) > 3 * _WINDOW:
        third = len(text) // 3
        text = "\n".join(text[start : start + _WINDOW] for start in (0, third, 2 * third))
    return _detect(text, tuple(among or ()), likely or "en")


def question_language(text: str, among: Sequence[str] | None = None) -> str:
    """The language of a question, which may be only a few keywords.

    Keywords have no stop words to go by, and a month of one language can be a name in another: "facture gaz
    mars" asks for March, and "mars rover" does not. So the words beside such a month decide.
    """
    words = _WORD.findall(text) if text.isascii() else []
    lower = [word.lower() for word in words]
    at = next((at for at, word in enumerate(lower) if word in _ALSO_A_NAME), None)
    if at is None or len(words) > _MOST_KEYWORDS or (among and "en" not in among):
        return detect_language(text, among)
    rest = lower[:at] + lower[at + 1 :]
    owners = [
        code for code in MAIN if lower[at] in _VOCABULARY.get(code, ()) and (not among or code in among)
    ]
    if not (owners and rest and _ENGLISH.isdisjoint(rest) and _FOREIGN.isdisjoint(rest)):
        return detect_language(text, among)
    is_last = at == len(words) - 1
    filed = {word: code for code in reversed(owners) for word in rest if is_filed_by_month(word, code)}
    is_name = not is_last and words[at].istitle() and words[at + 1].istitle() and lower[at + 1] not in filed
    if is_name and not re.search(r"\d", text):
        return "en"
    if filed:
        return next(iter(filed.values()))
    import py3langid

    odds = dict(py3langid.rank(f" {' '.join(rest)} "))
    best = max(owners, key=odds.__getitem__)
    # Keywords end with their month, and a name mostly stands before its noun.
    needed = 0 if is_last else _NAME_ODDS
    needed -= _NAME_ODDS * bool(re.search(rf"\d {words[at]}|{words[at]} \d", text))
    needed -= _NAME_ODDS / 2 * (is_last and lower[at] not in _DOUBTFUL)
    return best if odds[best] - odds["en"] > needed else "en"


def _is_plain_english(text: str) -> bool:
    """Whether a glance at the text's start and middle finds nothing that calls for a closer look."""
    glance = text
    if len(text) > _GLANCE:
        middle = len(text) // 2
        if text.count(" the ", 0, 3 * _WINDOW) >= _PLAINLY and text.find(" the ", middle) > 0:
            return True
        glance = text[: _GLANCE // 2] + text[middle : middle + _GLANCE // 2]
    elif text.startswith(_ENGLISH_OPENINGS) and text.isascii():
        return True
    if (not glance.isascii() and _UNUSUAL.search(glance)) or _GERMAN_WAS.match(glance):
        return False
    words = glance.encode(errors="ignore").translate(_ASCII_WORDS).split()
    if not _FOREIGN_BYTES.isdisjoint(words):
        own, foreign = _ONLY_ENGLISH_BYTES.intersection(words), _FOREIGN_BYTES.intersection(words)
        return len(own) >= _PLAINLY * len(foreign)
    if len(words) >= _PROSE_WORDS:
        return not _ENGLISH_BYTES.isdisjoint(words)
    is_plain = not _ONLY_ENGLISH_BYTES.isdisjoint(words) or _DOUBTFUL_BYTES.isdisjoint(words)
    return is_plain and _SHORT_MONTH_BYTES.isdisjoint(words)


def _by_opening(text: str, among: Sequence[str] | None) -> str | None:
    """The language of a long text, if its first lines have no English and are plainly in one other."""
    words = set(text.lower().split())
    if not _ONLY_ENGLISH.isdisjoint(words) or len(_FOREIGN & words) < _PLAINLY:
        return None
    (second, _), (best, code) = sorted((len(known & words), code) for code, known in _VOCABULARY.items())[-2:]
    return code if code in MAIN and best >= second + _PLAINLY and (not among or code in among) else None


@lru_cache(maxsize=1024)
def _detect(text: str, among: tuple[str, ...], likely: str) -> str:
    if likely == "en" and _is_listed_title(text):
        return "en"
    if not text.isascii():
        if code := _by_script(text, among, likely):
            return code
        text = unicodedata.normalize("NFKC", text).replace("İ", "I")  # Its lower case is two characters.
    words = _WORD.findall(text)
    present = set(" ".join(words).lower().split())
    votes = {code: len(known & present) for code, known in _VOCABULARY.items() if not among or code in among}
    date = _SHORT_MONTH_DATE.search(text.lower()) if len(words) < _PROSE_WORDS else None
    if date and _ONLY_ENGLISH.isdisjoint(present - {date[date.lastindex or 0]}):
        owners = [code for code in votes if date[date.lastindex or 0] in SHORT_MONTHS.get(code, "").split()]
        if owners:
            return max(owners, key=lambda code: votes[code] + (code == likely))
    if not _is_foreign(text, words, votes):
        return "en" if "en" in votes and not _ONLY_ENGLISH.isdisjoint(present) else likely
    best, second, *_ = [*sorted(votes.values(), reverse=True), 0, 0]
    leader = max(votes, key=votes.__getitem__, default=likely)
    if leader in MAIN and best >= second + _CLEAR_LEAD and 5 * best >= min(len(present), 40):
        return leader
    return _by_model(text, among, votes | {likely: votes.get(likely, 0) + (likely != "en")})


def _is_listed_title(text: str) -> bool:
    """Whether it is an entry in a list of works, whose words say nothing of the document's language."""
    if not _LIST_ENTRY.match(text) or _DATED_CLAUSE.search(text):
        return False
    return _FOREIGN_TIME_WORDS.isdisjoint(_WORD.findall(text.lower())) and not _NATIVE_DATE.search(text)


def _by_script(text: str, among: tuple[str, ...], likely: str) -> str | None:
    """The language, if the text is in a script other than Latin. Names and code in Latin count for little."""
    han = "".join(_HAN_OR_KANA.findall(text))
    other = [] if 2 * len(han) > len(text) else _OTHER_SCRIPT.findall(text)
    if not han and not other:
        return None
    first = _LETTER.search(text)
    if first and first[0].isascii() and len(_ASCII_LETTER.findall(text)) > 4 * len(han) + len("".join(other)):
        return None  # A name given in its own script too.
    against = 0.0
    for word in () if 2 * len(han) > len(text) else _LATIN.findall(text):
        is_stop_word = word.lower() in _ENGLISH and (word.islower() or word.lower() in _ANY_CASE)
        against += 3 if is_stop_word else 1 if word.islower() else 0.5
    if max(len(han) / 2, len(other)) < against or (len(han) + len(other)) * 30 < len(text):
        return None
    if len(other) > len(han) / 2:
        words = " ".join(word for word in other if not word.isdecimal())
        own = (code for code, alphabet in _ALPHABETS.items() if alphabet.fullmatch(words.lower()))
        if (code := next(own, None)) and (not among or code in among) and likely in ("en", code):
            return code
        return _by_model(words, among, {likely: 1, "en": -100})
    is_short = len(han) < 40
    is_japanese = len(_KANA.findall(han)) * 20 > len(han) or (
        is_short and (likely == "ja" or _JAPANESE_KANJI.search(han))
    )
    order = ("ja", "zh") if is_japanese else ("zh", "ja")
    return next((code for code in order if not among or code in among), None)


def _is_foreign(text: str, words: list[str], votes: dict[str, int]) -> bool:
    """Whether the words outside names speak for another language than English."""
    rival = max((code for code in votes if code != "en"), key=votes.__getitem__, default=None)
    shared = _VOCABULARY[rival] if rival and votes[rival] else frozenset()
    is_shouted = text.isupper() or (text.istitle() and text.endswith("?"))
    english, foreign, doubtful, plain = 0, 2.0 * ("¿" in text) + bool(_GERMAN_WAS.match(text)), 0.0, 0
    for position, (word, following) in enumerate(zip(words, [*words[1:], "-"], strict=False)):
        lower = word.lower()
        if word != lower and not is_shouted:
            is_first = position == 0 and (lower in _ASKS or not following.istitle())
            if not (is_first or (lower in _TIME_WORDS and (position or f"{word} {following}" not in text))):
                doubtful += 0.25 * (position == 0 and lower in _FOREIGN)  # "Im August", or "São Paulo"
                continue
        plain += 1
        if lower in _ENGLISH:
            english += lower not in shared
        elif lower in _NAME_PARTS:
            doubtful += 0.25 if following.istitle() else 0.5
        elif lower in _FOREIGN:
            foreign += 1
        elif lower in _DOUBTFUL:
            doubtful += 0.5 * (lower in shared and (len(word) > 1 or doubtful > 0))
        elif (is_shouted or word.islower()) and not word.isascii() and len(word) > 1:
            foreign += 0.5 if word.replace("é", "").isascii() else 1  # "café" is English too.
    if foreign + doubtful >= max(
        1.0 if foreign else 1.5, _ENGLISH_ODDS * english + 0.5, _LEAST_SHARE * len(words)
    ):
        return True
    if doubtful >= 0.5 and len(words) > 1 and _ONLY_ENGLISH.isdisjoint(word.lower() for word in words):
        # A sentence of English would have one of its own stop words. Keywords need not.
        own = [words[0].lower(), *(word for word in words[1:] if word.islower())]
        is_odd = any(len(word) > 1 and (word in _RARE or word in _NAME_PARTS) for word in own)
        signs = is_odd + (doubtful >= 1) + text.endswith(_SENTENCE_ENDS)
        if signs >= 2:
            return True
    return not english and plain >= _PROSE_WORDS and plain > 0.7 * len(text.split()) and ". " in text


def load_detector() -> None:
    """Load now the model that a text of unclear language would wait for."""
    _by_model("text", (), {})


def _by_model(text: str, among: tuple[str, ...], votes: dict[str, int]) -> str:
    import py3langid

    allowed = among or cldr_languages()
    scores = {
        code: score + _prior(code) + _PER_WORD * votes.get(code, 0)
        for name, score in py3langid.rank(text.encode(errors="ignore")[:_GLANCE].decode(errors="ignore"))
        if (code := ALIASES.get(name, name)) in allowed
    }
    return max(scores, key=scores.__getitem__) if scores else among[0]


def _prior(code: str) -> float:
    # Full support does not make Russian likelier than Ukrainian, which shares its script.
    return _MAIN_PRIOR if code in MAIN and code in SIGNS else _COMMON_PRIOR if code in _COMMON else 0.0
