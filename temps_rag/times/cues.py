"""Cues: the words by which a question shows its kind. They are data, in `languages/<code>/questions.toml`.

`languages/questions.toml` holds what all languages share, and describes the format.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import Any, NamedTuple

from temps_rag.languages import table
from temps_rag.times.lexicon.tables import read_number, vocabulary_of
from temps_rag.times.word_trees import any_of

TIME_MARK = "\ue000"
"""Stands for each character of a time that the grammar read, in a text where `<time>` is to match it."""

_LETTER = r"[^\W\d]"
_NOT_INSIDE_A_WORD = rf"(?!(?<={_LETTER}){_LETTER})"
_SYNTAX = {
    "{": "(?:",
    "|": "|",
    "}": ")",
    "*": r"\w*",
    "...": r"[^?.,;!。、]{0,80}?",
    "^": r"^\W*",
    "$": r"\W*$",
}
_SLOTS = {
    "time": f"{TIME_MARK}++",
    "word": r"\w++",
    "topic": r"\w{1,24}?(?:[\s-]\w{1,24}?){0,2}?",
    "number": r"(?<![\d.,])\d{1,4}(?:\.\d)?(?!\.?\d)",
    "hour": r"(?<![\d:])\d\d?(?!\d)",
    "minute": r"\d\d(?!\d)",
    "dotted": r"(?<![\d.])\d{1,4}(?:\.\d{1,4}){1,3}(?:[a-z]{1,2}\d+)?(?!\.?\d)",
    "operand": r"\"[^\"]{1,40}\"| ?\d\S*|\S+",
}
_TOKEN = re.compile(r"\\.|<\w+>|\.\.\.|\s+|.")
_WRAPPED = re.compile(r"\n\s*\|")
_COMMA = re.compile(r"(?<!\\),")
# Apostrophes, dashes, and the wide forms of ASCII that Chinese and Japanese keyboards type.
_PLAIN = dict.fromkeys("’ʼ´`", "'") | dict.fromkeys(map(chr, range(0x2010, 0x2016)), "-") | {"İ": "i"}
_PLAIN |= {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_NOT_PLAIN = re.compile(f"[{''.join(_PLAIN)}]")
_SPELT_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}
# In characters: how far back from a cue `after` and `not_after` look.
_LOOK_BACK = 120


class Slot(NamedTuple):
    """The part of a match that one `<name>` of its pattern stands for."""

    name: str
    start: int
    end: int
    value: str
    """What its list gives after "=", or else the words themselves."""


class Found(NamedTuple):
    """One match of a cue."""

    start: int
    end: int
    slots: tuple[Slot, ...]
    sure: bool
    """False for words that are often not about time."""
    may_be_name: bool
    """Whether the words ask nothing if the passages use them too, as with "the first stage"."""

    def values(self, name: str) -> list[str]:
        """The value of each slot of that name, in order."""
        return [slot.value for slot in self.slots if slot.name == name]

    def value(self, name: str, default: str = "") -> str:
        """The value of the first slot of that name."""
        return next(iter(self.values(name)), default)

    def inside(self, outer: Slot) -> "Found":
        """The part of the match that one slot holds."""
        slots = tuple(slot for slot in self.slots if outer.start <= slot.start < outer.end)
        return self._replace(start=outer.start, end=outer.end, slots=slots)


def fold(text: str) -> str:
    """The form of `text` that cues match: in lower case, with plain punctuation, and of the same length."""
    return (text if text.isascii() else _NOT_PLAIN.sub(lambda match: _PLAIN[match[0]], text)).lower()


class Cues:
    """One language's cues. Each pattern is compiled when it is first needed."""

    def __init__(self, language: str) -> None:
        shared, own = table("", "questions"), table(language, "questions")
        self._language = language
        self.spaced: bool = own.get("spaced", True)
        self.event_first: bool = own.get("event_first", False)
        self.nouns_have_capitals: bool = own.get("nouns_have_capitals", False)
        self._lists: dict[str, str] = shared["lists"] | own.get("lists", {})
        self._cues: dict[str, list[dict[str, Any]]] = {
            name: [{"words": phrases}] for name, phrases in self._lists.items()
        }
        for name, cues in (*own.items(), *shared.items()):
            if isinstance(cues, list):
                self._cues.setdefault(name, []).extend(cues)
        self._edge = _NOT_INSIDE_A_WORD if self.spaced else ""
        self._frames = {
            "words": rf"(?:^|(?!\s)){self._edge}(?:%s){self._edge}",
            "before": rf"\s*+(?:%s){self._edge}",
            "after": rf"(?:^|(?!\s)){self._edge}(?:%s)\s*+\Z",
            "whole": "%s",
        }
        self._needles: dict[str, set[str]] = {}
        self._compiled: dict[tuple[str, str], tuple[re.Pattern[str], list[str]]] = {}

    def compile_all(self) -> None:
        """Do now what would otherwise be spread over the first few hundred questions."""
        for name in self._cues.keys() - self._lists.keys():
            for cue in self._cues[name]:
                self._needles_of(cue["words"])
                self._compile(cue["words"], "words")

    def find(self, name: str, text: str) -> Found | None:
        """The first match of the first cue, or of the list, of that name. `text` is folded."""
        return next(self.find_all(name, text), None)

    def find_all(self, name: str, text: str, start: int = 0) -> Iterator[Found]:
        """Every match from `start` on, cue by cue."""
        for cue in self._cues.get(name, ()):
            if not any(map(text.__contains__, self._needles_of(cue["words"]))):
                continue
            pattern, slots = self._compile(cue["words"], "words")
            if pattern.search(text, start) and self._suits(cue, text):
                for match in pattern.finditer(text, start):
                    if self._has_neighbours(cue, text, *match.span()):
                        yield self._found(cue, match, slots)

    def starts(self, name: str, text: str, at: int) -> Found | None:
        """The match of a list that stands at `at`, or after the spaces there."""
        if name not in self._lists:
            return None
        pattern, slots = self._compile(self._lists[name], "before")
        return (match := pattern.match(text, at)) and self._found({}, match, slots)

    def ends(self, name: str, text: str, at: int) -> Found | None:
        """The match of a list that ends at `at`, or before the spaces there."""
        if name not in self._lists:
            return None
        pattern, slots = self._compile(self._lists[name], "after")
        return (match := pattern.search(text, max(at - _LOOK_BACK, 0), at)) and self._found({}, match, slots)

    def _suits(self, cue: dict[str, Any], text: str) -> bool:
        """Whether the question as a whole has what the cue needs, and nothing that rules it out."""
        return all(
            bool(self._compile(cue[key], "words")[0].search(text)) == wanted
            for key, wanted in (("needs", True), ("unless", False))
            if key in cue
        )

    def _has_neighbours(self, cue: dict[str, Any], text: str, start: int, end: int) -> bool:
        back = max(start - _LOOK_BACK, 0)
        return all(
            bool(self._compile(cue[key], "before")[0].match(text, end)) == wanted
            for key, wanted in (("before", True), ("not_before", False))
            if key in cue
        ) and all(
            bool(self._compile(cue[key], "after")[0].search(text, back, start)) == wanted
            for key, wanted in (("after", True), ("not_after", False))
            if key in cue
        )

    def _found(self, cue: dict[str, Any], match: re.Match[str], names: list[str]) -> Found:
        slots = tuple(
            Slot(name, *match.span(group), self._value(name, match[group].strip()))
            for group, name in enumerate(names, start=1)
            if match[group] is not None
        )
        start = match.end() - len(match[0].lstrip())
        end = start + len(match[0].strip())
        return Found(start, end, slots, cue.get("sure", True), cue.get("may_be_name", False))

    def _value(self, name: str, words: str) -> str:
        for phrase, value in _entries(self._lists.get(name, "")):
            if value and self._compile(phrase, "whole")[0].fullmatch(words):
                return value
        number = read_number(words, self._language) if name == "count" and words[:1].isalpha() else None
        return words if number is None else f"{number:g}"

    def _needles_of(self, phrases: str) -> set[str]:
        """Strings of which every match holds one. Looking for them is far quicker than the pattern."""
        if phrases not in self._needles:
            tokens = _TOKEN.findall("|".join(phrase for phrase, _ in _entries(phrases)))
            self._needles[phrases] = self._needles_in(iter(tokens))
        return self._needles[phrases]

    def _needles_in(self, tokens: Iterator[str]) -> set[str]:
        """Read choices up to their closing brace. Each gives the needles of its most telling part."""
        needles: set[str] = set()
        best, letters = {""}, ""
        for token in chain(tokens, "}"):
            if len(token) == 1 and token not in _SYNTAX and token.strip() and _as_typed(token)[0] != "(":
                letters += token
                continue
            part = {TIME_MARK * (token == "<time>")}
            if token == "{":
                part = self._needles_in(tokens)
            elif token[1:-1] in self._lists:
                part = self._needles_of(self._lists[token[1:-1]])
            best, letters = max(best, {letters}, part, key=lambda each: min(map(len, each))), ""
            if token in ("|", "}"):
                needles, best = needles | best, {""}
            if token == "}":
                break
        return needles

    def _compile(self, phrases: str, frame: str) -> tuple[re.Pattern[str], list[str]]:
        """The pattern, and the name of the slot that each of its groups captures."""
        if (key := (phrases, frame)) not in self._compiled:
            slots: list[str] = []
            self._compiled[key] = re.compile(self._frames[frame] % self._regex(phrases, slots)), slots
        return self._compiled[key]

    def _regex(self, phrases: str, slots: list[str]) -> str:
        return "|".join(
            "".join(self._token(token, slots) for token in _TOKEN.findall(phrase))
            for phrase, _ in _entries(phrases)
        )

    @cached_property
    def _numerals(self) -> str:
        """A pattern for the numbers that the grammar can read in words."""
        return any_of(vocabulary_of(self._language).having("count")).replace(re.escape(" "), r"[\s'-]++")

    def _token(self, token: str, slots: list[str]) -> str:
        if token.isspace():
            return rf"[\s'-]*+{self._edge}"
        if token in _SYNTAX:
            return _SYNTAX[token]
        if token[0] == "\\":
            return re.escape(token[1])
        if len(token) == 1:
            return _as_typed(token)
        slots.append(name := token[1:-1])
        if name == "numeral":
            return f"({self._numerals})"
        return f"({_SLOTS[name] if name in _SLOTS else self._regex(self._lists[name], slots)})"


@cache
def cues_of(language: str) -> Cues:
    """A language with no table has only the cues that all share, such as search operators."""
    return Cues(language)


@cache
def _entries(phrases: str) -> list[tuple[str, str]]:
    """Each phrase of a list, with its value or an empty string."""
    phrases = _WRAPPED.sub("|", phrases)
    entries = (entry.partition("=") for entry in _COMMA.split(phrases) if entry.strip())
    return [(phrase.strip(), value.strip()) for phrase, _, value in entries]


def _as_typed(letter: str) -> str:
    """A pattern for a letter, also as it comes from a keyboard that lacks it: "a" or "ae" for "ä"."""
    bare = unicodedata.normalize("NFD", letter)[0] if letter < "\u0250" or letter == "\u0451" else letter
    forms = dict.fromkeys((letter, _SPELT_OUT.get(letter, letter), bare))
    return re.escape(letter) if len(forms) == 1 else f"(?:{'|'.join(forms)})"
