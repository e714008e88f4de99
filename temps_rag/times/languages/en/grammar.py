"""What a grammar is made of: rules, the terms that they yield, and the reader that applies them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from temps_rag.times.languages.en.words import FRAGMENTS
from temps_rag.times.reading import Reading, Term

Match = re.Match[str]

_MAX_DEPTH = 5
_KEY = re.compile("[a-z]{1,16}|0{1,16}|")
_GAP = r"(?:\x20++\n?+|\n)\x20*+"
_THE = re.compile(f"the{_GAP}'?|'")


class Pattern:
    """A regular expression over folded text, compiled when first used.

    A space stands for any gap short of a blank line, and `~` for a gap that may be absent.
    `<name>` and `<:name>` are `words.FRAGMENTS`. A match never ends inside a word.
    Only a group named `mark` can be referred back to.
    """

    def __init__(self, source: str) -> None:
        self.source = source

    def expanded(self) -> str:
        """The pattern as `re` takes it."""
        source = re.sub(r"(?<!\?P)<(:?)([a-z]+)>", _fragment, self.source)
        source = source.replace(" ", f"(?:{_GAP})").replace("~", r"(?:\x20*+\n?+\x20*+)")
        return f"(?:{source})(?:(?![a-z0-9])|(?<![a-z0-9]))"

    @cached_property
    def match(self) -> Callable[[str, int], Match | None]:
        """Match at a position."""
        return re.compile(self.expanded(), re.ASCII).match


def _fragment(match: Match) -> str:
    return f"(?:{FRAGMENTS[match[2]]})" if match[1] else f"(?P<{match[2]}>{FRAGMENTS[match[2]]})"


@dataclass(frozen=True, eq=False)
class Rule:
    """A named pattern, the words that it can start with, and the function that gives its meaning."""

    name: str
    example: tuple[str, str]
    """A text, and its days when read on Tuesday 2021-11-09: "2020-03" or "2020-03-01/2020-04-15"."""
    starts: Collection[str]
    pattern: str
    resolve: Callable[[Match, Reader], Term | None]
    """Returns None to let the next rule try."""


class Choice:
    """The rules that one word can start, in order."""

    def __init__(self, rules: Sequence[tuple[Pattern, Rule]]) -> None:
        self.rules = rules

    @cached_property
    def first(self) -> Callable[[str, int], Match | None]:
        """All the patterns as one, which finds the first that fits in one call: `lastgroup` is "_n"."""
        branches = []
        for n, (pattern, _) in enumerate(self.rules):
            source = re.sub(r"\(\?P<(?!mark>)\w+>", "(?:", pattern.expanded())
            branches.append(re.sub(r"(?<=\?P[<=])mark", f"mark{n}", source) + f"(?P<_{n}>)")
        return re.compile("|".join(branches), re.ASCII).match


Index = Mapping[str, Choice]


def index_rules(rules: Iterable[Rule]) -> Index:
    """The choice that each word opens. Words that start the same rules share one."""
    by_word: dict[str, tuple[tuple[Pattern, Rule], ...]] = {}
    for rule in rules:
        pattern = Pattern(rule.pattern)
        for word in rule.starts:
            by_word[word] = (*by_word.get(word, ()), (pattern, rule))
    choices = {rules: Choice(rules) for rules in by_word.values()}
    return {word: choices[rules] for word, rules in by_word.items()}


@dataclass(slots=True, kw_only=True)
class Reader(Reading):
    """One pass over English text, as its rules see it."""

    shape: str
    """The folded text with 0 for a digit and a space for all but letters."""
    rules: Index
    complete: Callable[[Term, Reader], Term]
    """Extends a recurring term over the words that say which one it is."""
    foreseen: dict[int, Term] = field(default_factory=dict)
    """Terms that earlier words have settled, by their start: 2022 in "years ended June 2023 and 2022"."""
    is_software: bool | None = None
    """A fact about the whole text, found when first needed."""

    def term_at(self, start: int) -> Term | None:
        """The term of the first rule that applies at `start`."""
        if start in self.foreseen:
            return replace(self.foreseen[start])
        choice = self.rules.get(_KEY.match(self.shape, start)[0])  # type: ignore[index]
        if choice is None or (first := choice.first(self.folded, start)) is None:
            return None
        for pattern, rule in choice.rules[int(str(first.lastgroup)[1:]) :]:
            if (match := pattern.match(self.folded, start)) and (term := rule.resolve(match, self)):
                term.start = min(term.start or start, start)
                return self.complete(term, self) if term.place else term
        return None

    def inner(self, start: int) -> Term | None:
        """The term at `start`, after any "the", as a part of a larger expression."""
        if self.depth >= _MAX_DEPTH:
            return None
        if the := _THE.match(self.folded, start):
            start = the.end()
        self.depth += 1
        term = self.term_at(start)
        self.depth -= 1
        return term

    def words_before(self, position: int, width: int = 40) -> list[str]:
        """The last few words before `position`, with zeros for digits."""
        return self.shape[max(position - width, 0) : position].split()

    def previous(self, position: int) -> str:
        """The word just before `position`, or the punctuation mark if one comes between."""
        low = position - 24 if position > 24 else 0
        before = self.folded[low:position].rstrip(" ")
        if not before[-1:].isalnum():
            if not (before[-1:] == "\n" and before[-2:-1].isalpha()):  # Unless the line is only wrapped.
                return before[-1:] or "\n"
            before = before[:-1]
        return self.shape[low : low + len(before)].rpartition(" ")[2]

    def before_the(self, position: int) -> str:
        """What comes before the "the" just before `position`; "" if there is no "the"."""
        if self.previous(position) != "the":
            return ""
        return self.previous(self.folded.rindex("the", 0, position))

    def following(self, position: int) -> str:
        """The word just after `position`, or the punctuation mark if one comes between."""
        folded = self.folded
        if folded[position : position + 1] == " ":
            after = folded[position : position + 24]
            position += len(after) - len(after.lstrip(" "))
        if folded[position : position + 1] == "\n" and self.text[position + 1 : position + 2].islower():
            position += 1
        return _KEY.match(self.shape, position)[0] or folded[position : position + 1]  # type: ignore[index]
