"""The words that carry a text's topic, and where a text holds them."""

import re
import unicodedata
from functools import cache, lru_cache
from os.path import commonprefix

import Stemmer

from temps_rag.languages import word_set
from temps_rag.text.stop_words import stop_words

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Accents and vowel signs are parts of words, but not letters to `re`.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_SPACED = re.compile(rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])+")
_WORD = re.compile(rf"([{_UNSPACED}]+)|\d+(?:\.\d+)+|{_SPACED.pattern}")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
# A shorter start than this is shared by too many words to search for.
_SHORTEST_START, _LONG_START = 3, 6


@lru_cache(maxsize=50_000)
def stem(word: str, language: str) -> str:
    """The Snowball stem of a lower-case word; the word itself where its language has no stemmer."""
    word = unicodedata.normalize("NFC", word)
    try:
        return str(Stemmer.Stemmer(language, 0).stemWord(word))
    except KeyError:
        return word


def lower_case(text: str) -> str:
    """In lower case, with the same offsets. İ is the one letter that `str.lower` makes two characters."""
    return text.replace("İ", "i").lower()


def content_words(text: str, language: str = "en") -> list[str]:
    """The lower-case words that carry the topic, in order, one for each stem.

    Scripts without spaces give pairs of characters.
    """
    common, cut = _no_topic(language)
    text = lower_case(unicodedata.normalize("NFKC", text))
    found: dict[str, str] = {}
    for match in _WORD.finditer(cut.sub(" ", text) if cut else text):
        if run := match[1]:
            found |= {(pair := run[at : at + 2]): pair for at in range(max(len(run) - 1, 1))}
        elif match[0] not in common:
            found.setdefault(stem(match[0], language), match[0])
    return list(found.values())


def is_light(word: str, language: str) -> bool:
    """Whether a content word says only that something happened, and not to what."""
    return stem(word, language) in _light_stems(language)


@cache
def _light_stems(language: str) -> frozenset[str]:
    return frozenset(stem(word, language) for word in word_set(language, "words", "light"))


def terms(text: str, language: str = "en") -> list[str]:
    """The stems of the content words."""
    return [stem(word, language) for word in content_words(text, language)]


@cache
def _no_topic(language: str) -> tuple[frozenset[str], re.Pattern[str] | None]:
    """The words that carry no topic, and a pattern for those that are written without spaces."""
    words = stop_words(language) | word_set(language, "words", "framing")
    unspaced = sorted(filter(_IS_UNSPACED.match, words), key=lambda word: (-len(word), word))
    return words, re.compile("|".join(unspaced)) if unspaced else None


def occurrences(word: str, language: str, lower: str) -> list[int]:
    """The offsets at which the lower-case text holds a content word, in any inflection."""
    if _IS_UNSPACED.match(word):
        return [match.start() for match in re.finditer(re.escape(word), lower)]
    found = []
    for start, wanted in _searches(word, language):
        # Other languages build on a stem more freely: "Bürgermeisterin", "alcaldesa".
        is_open = language != "en" and len(start) >= _LONG_START
        at = lower.find(start)
        while at >= 0:
            whole = None if at and _SPACED.match(lower, at - 1, at) else _WORD.match(lower, at)
            if whole and (is_open or stem(whole[0], language) == wanted):
                found.append(at)
            at = lower.find(start, at + len(start))
    return found


@cache
def _other_forms(language: str) -> dict[str, str]:
    """ "Ran" for "run", and "run" for "ran"."""
    pairs = [pair.split("/") for pair in sorted(word_set(language, "words", "irregular"))]
    return {word: other for pair in pairs for word, other in (pair, pair[::-1])}


@lru_cache(maxsize=4096)
def _searches(word: str, language: str) -> tuple[tuple[str, str], ...]:
    """How the inflections of `word` start, each with the stem that they have."""
    other = _other_forms(language).get(word) or _other_forms(language).get(stem(word, language))
    found: dict[str, str] = {}
    for form in filter(None, (word, other)):
        wanted = stem(form, language)
        shared = commonprefix([form, wanted])  # noqa: RUF071, these are no paths
        # "fee" and "fees" start alike; "use" and "using" part a letter before the end of their stem.
        starts = [shared.removesuffix("e") if len(shared) > _SHORTEST_START else shared]
        if len(shared) < _SHORTEST_START:
            starts = [form[: len(wanted)], wanted]
        for start in starts:
            found |= dict.fromkeys((start, unicodedata.normalize("NFD", start)), wanted)
    return tuple(found.items())
