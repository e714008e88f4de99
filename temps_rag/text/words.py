"""The words that carry a text's topic."""

import re
from functools import lru_cache

import Stemmer

_STOP_WORDS = frozenset(
    """a about after against all also am an and any anything are around as at back be been before being
    between both but by can compare compared could d did do does doing done during each ever for from get give
    go got had happen happened happening has have he her here hers him his how i if in into is it its know
    ll m many may me might much my no not of on or our out over period please re s shall she should show since
    so some something t tell than that the their them then there these they this those through till time to
    until up us ve versus vs was we went were what when where which while who whom whose why will with would
    year years you your say says said discuss discussed mention mentioned talk talked told""".split()
)
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"([{_UNSPACED}]+)|[^\W_{_UNSPACED}]+")


@lru_cache(maxsize=50_000)
def stem(word: str, language: str) -> str:
    """The Snowball stem of a lower-case word; the word itself where its language has no stemmer."""
    try:
        return str(Stemmer.Stemmer(language, 0).stemWord(word))
    except KeyError:
        return word


def terms(text: str, language: str = "en") -> list[str]:
    """The distinct stems of the content words, in order. Scripts without spaces give pairs of characters."""
    found: list[str] = []
    for match in _WORD.finditer(text.lower()):
        if run := match[1]:
            found += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
        elif match[0] not in _STOP_WORDS:
            found.append(stem(match[0], language))
    return list(dict.fromkeys(found))
