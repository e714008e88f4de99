"""Time words as people mistype and shorten them: "Febuary", "lst yr", "tmrw"."""

import re
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase

from temps_rag.languages import table, word_set

_WORD_BEFORE = re.compile(r"(\w+)[ ,.-]{1,2}\Z")
_WORD_AFTER = re.compile(r"[ ,.-]{0,2}(\w+)")
_LONGEST_ACRONYM = 4


def _slips(word: str, *, any_letter: bool) -> Iterator[str]:
    """The ways in which `word` gets mistyped. Its first letter stays."""
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield from (head + tail, head + letter * 2 + tail, head + tail[:1] + letter + tail[1:])
        if any_letter:
            swaps = "aeiou" if letter in "aeiouy" else ascii_lowercase
            yield from (head + other + tail for other in swaps)
            yield from (head + extra + letter + tail for extra in "aeiour")


@cache
def shorthand(language: str) -> dict[str, list[str]]:
    """The short forms of each time word."""
    return {
        word: forms.split() for word, forms in table(language, "misspellings").get("shorthand", {}).items()
    }


def _listed(language: str, name: str) -> frozenset[str]:
    return word_set(language, "misspellings", name)


@cache
def misspellings(language: str) -> dict[str, str]:
    """Each wrong or short spelling, with the word that it stands for."""
    long, short = _listed(language, "long"), _listed(language, "short")
    found = {slip: word for word in sorted(long | short) for slip in _slips(word, any_letter=word in long)}
    found |= {form: word for word, forms in shorthand(language).items() for form in forms}
    real = _listed(language, "real") | long | short
    return {slip: word for slip, word in found.items() if slip not in real}


def is_slip(text: str, start: int, end: int, language: str) -> bool:
    """Whether one of the `misspellings` is meant as its time word here, and not as an acronym or as code."""
    written, known = text[start:end], misspellings(language)
    if text[start - 1 : start] in ("_", "`", "$", "@", "#") or text[end : end + 1] in ("_", "`", "(", "="):
        return False
    before = _WORD_BEFORE.search(text, max(start - 16, 0), start)
    after = _WORD_AFTER.match(text, end)
    beside = [found[1] for found in (before, after) if found]
    if written.isupper() and len(written) <= _LONGEST_ACRONYM and not "".join(beside).isupper():
        return any(word[0].isdigit() for word in beside)
    if known[written.lower()] in _listed(language, "long") | _listed(language, "alone"):
        return True
    neighbours = _listed(language, "neighbours") | _listed(language, "short") | _listed(language, "long")
    return any(word[0].isdigit() or known.get(word.lower(), word.lower()) in neighbours for word in beside)
