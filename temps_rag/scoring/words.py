"""The words of a question, and how many of them a stretch of text holds."""

import re
import string
from collections.abc import Sequence

import numpy as np

from temps_rag.scoring.gaussians import Floats

_SPACES = str.maketrans(dict.fromkeys(string.punctuation + string.whitespace + "\xa0‘’“”–—…«»", " "))
_STOP_WORDS = frozenset(
    """a about after against all also am an and any anything are around as at back be been before being
    between both but by can compare compared could d did do does doing done during each ever for from get give
    go got had happen happened happening has have he her here hers him his how i if in into is it its know
    ll m many may me might much my no not of on or our out over period please re s shall she should show since
    so some something t tell than that the their them then there these they this those through till time to
    until up us ve versus vs was we went were what when where which while who whom whose why will with would
    year years you your""".split()
)
_LIST_WORDS = _STOP_WORDS | {"present", "current", "incumbent", "acting", "interim", "van", "von", "der"}
_ENDING = re.compile(
    r"(?<=\w{3})(?:(?<=([^aeiouls]))\1)?(?:ations?|ments?|ions?|ing|ie[sd]|e[sd]|[eo]rs?|[sey])$"
)
_IRREGULAR = [
    group.split()
    for group in """run ran, lead led, win won, buy bought, sell sold, hold held, build built, make made,
    say said, take took, write wrote, teach taught, meet met, pay paid, spend spent, leave left, lose lost,
    find found, begin began, see saw, send sent, grow grew, choose chose, break broke, speak spoke, fly flew,
    eat ate, drive drove, fall fell, rise rose""".split(",")
]
_OTHER_FORM = {word: other for pair in _IRREGULAR for word, other in (pair, pair[::-1])}
_PLAIN_WORD = re.compile(r"\b[a-z]{3,}")
_CAPITAL = re.compile(r" [A-Z]")
# More distinct words than this are a pasted document, whose opening is topic enough.
_MOST_TERMS = 48


def fold(text: str) -> str:
    """Lower-case words between spaces. A character at offset i of `text` is at i + 1."""
    # İ is the one letter whose lower case is two characters.
    return f" {text.replace('İ', 'i').lower().translate(_SPACES)} "


def _needles(word: str) -> tuple[str, ...]:
    """What to look for in folded text to find `word` or an inflection of it."""
    stem = _ENDING.sub("", word)
    if word[-1].isdigit():
        return (f" {word} ",)
    forms = [f" {stem}"] if len(stem) > 3 else [f" {stem} ", f" {stem}s ", f" {stem}e", f" {word} "]
    if other := _OTHER_FORM.get(word) or _OTHER_FORM.get(stem):
        forms += [f" {other} ", f" {other}s "]
    return tuple(dict.fromkeys(forms))


def is_terse(text: str) -> bool:
    """Whether `text` is a list item or a heading: names and numbers, whose topic is told elsewhere."""
    return len(text) < 160 and _LIST_WORDS.issuperset(_PLAIN_WORD.findall(text))


def name_density(text: str) -> float:
    """From 0 to 1, which is a capital at every seventh word or more often."""
    opening = text[:1000]
    return min(7 * len(_CAPITAL.findall(opening)) / (opening.count(" ") + 1), 1)


class Terms:
    """The content words of a phrase, each weighted by how rare it is in a pool."""

    def __init__(self, phrase: str, pool: Sequence[str]) -> None:
        words = [word for word in dict.fromkeys(fold(phrase).split()) if word not in _STOP_WORDS]
        self._needles = [_needles(word) for word in words[:_MOST_TERMS]]
        self.found: Floats = self.find(pool)
        counts = self.found.sum(axis=1)
        # A word that no passage holds tells none apart, but shows that even the best is not the whole story.
        self.weights: Floats = shares(np.log1p((len(pool) + 1) / counts.clip(1)) * np.where(counts, 1, 0.5))
        self.coverage: Floats = self.weights @ self.found
        """The share of the words that each passage of the pool holds, from 0 to 1."""

    def find(self, texts: Sequence[str]) -> Floats:
        """1 where a folded text holds a word. Shape (words, texts)."""
        found = np.zeros((len(self._needles), len(texts)))
        for row, needles in zip(found, self._needles, strict=True):
            row[[i for needle in needles for i, text in enumerate(texts) if needle in text]] = 1
        return found

    def without_names(self, unfolded: Sequence[str]) -> Floats:
        """The weights of the words that say what happened, and not to whom.

        A name is a word that the pool never writes in lower case, however the question does.
        """
        plain = [
            not row.any() or any(n.rstrip() in unfolded[i] for i in row.nonzero()[0] for n in needles)
            for row, needles in zip(self.found, self._needles, strict=True)
        ]
        return shares(self.weights * plain)


def shares(weights: Floats) -> Floats:
    """`weights`, made to sum to 1 unless all are 0."""
    return weights / (weights.sum() or 1)
