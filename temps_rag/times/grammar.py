"""What a grammar is made of: rules, the terms that they yield, and the reader that applies them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from temps_rag.times.days import Days
from temps_rag.times.interval import Conventions, Form
from temps_rag.times.words import FRAGMENTS

Match = re.Match[str]
Place = Callable[[int], Days | None]

_MAX_DEPTH = 6
_KEY = re.compile("[a-z]{1,16}|0{1,16}|")
_GAP = r"(?:\x20++\n?+|\n)\x20*+"
_THE = re.compile(f"the{_GAP}'?|'")


class Pattern:
    """A regular expression over folded text, compiled when first used.

    A space stands for any gap short of a blank line, and `~` for a gap that may be absent.
    `<name>` and `<:name>` are `words.FRAGMENTS`. A match never ends inside a word.
    """

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def match(self) -> Callable[[str, int], Match | None]:
        """Match at a position."""
        source = re.sub(r"(?<!\?P)<(:?)([a-z]+)>", _fragment, self.source)
        source = source.replace(" ", f"(?:{_GAP})").replace("~", r"(?:\x20*+\n?+\x20*+)")
        return re.compile(f"(?:{source})(?:(?![a-z0-9])|(?<![a-z0-9]))", re.ASCII).match


def _fragment(match: Match) -> str:
    return f"(?:{FRAGMENTS[match[2]]})" if match[1] else f"(?P<{match[2]}>{FRAGMENTS[match[2]]})"


@dataclass(slots=True)
class Term:
    """One time as read so far. With no days and no `place` it is no time, but its words are used up."""

    end: int
    days: Days | None = None
    grain: str = "day"
    """The unit that it names: day, week, month, quarter, year and so on."""
    weak: bool = False
    """Whether it needs support, as "May" or "1500" does: a range, or a larger expression around it."""
    anchored: bool = False
    slack: int = 0
    place: Place | None = None
    """For what comes round again ("March", "the 5th", "Friday"): its days in the nth `cycle`."""
    cycle: str = "year"
    form: Form = "period"
    start: int = 0
    looks_back: bool = False
    """Whether it glances back from the story, as "a year earlier" does, and leaves the story where it is."""


@dataclass(frozen=True)
class Rule:
    """A named pattern, the words that it can start with, and the function that gives its meaning."""

    name: str
    example: tuple[str, str]
    """A text, and its days when read on Tuesday 2021-11-09: "2020-03" or "2020-03-01/2020-04-15"."""
    starts: Collection[str]
    pattern: str
    resolve: Callable[[Match, Reader], Term | None]
    """Returns None to let the next rule try."""


Index = Mapping[str, Sequence[tuple[Pattern, Rule]]]


def index_rules(rules: Iterable[Rule]) -> Index:
    """The rules that each word can start, in the order given."""
    index: dict[str, list[tuple[Pattern, Rule]]] = {}
    for rule in rules:
        pattern = Pattern(rule.pattern)
        for word in rule.starts:
            index.setdefault(word, []).append((pattern, rule))
    return index


@dataclass
class Reader:
    """One pass over one text. The three strings line up, and have a line break added at each end."""

    text: str
    folded: str
    shape: str
    anchor: int | None
    conventions: Conventions
    question: bool
    rules: Index
    complete: Callable[[Term, Reader], Term]
    """Extends a recurring term over the words that say which one it is."""
    focus: Term | None = None
    """The last time mentioned, which "that year" and "two days later" go on from."""
    thread: Term | None = None
    """Where the story stands, which a month with no year goes on from."""
    before_jump: Term | None = None
    """Where it stood before a mention, in mid-sentence, of another year: it may well come back."""
    heading: Term | None = None
    """The date of the heading that the reader is under."""
    depth: int = 0
    """How many expressions enclose the one being read."""
    is_news: bool | None = None
    day_first: bool | None = None

    def term_at(self, start: int) -> Term | None:
        """The term of the first rule that applies at `start`."""
        key = _KEY.match(self.shape, start)[0]  # type: ignore[index]
        for pattern, rule in self.rules.get(key, ()):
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
        before = self.folded[max(position - 24, 0) : position].rstrip(" ")
        if before[-1:] == "\n" and before[-2:-1].isalpha():  # A wrapped line.
            before = before[:-1]
        if not before[-1:].isalnum():
            return before[-1:] or "\n"
        end = max(position - 24, 0) + len(before)
        return self.shape[end - len(before) : end].rpartition(" ")[2]

    def following(self, position: int) -> str:
        """The word just after `position`, or the punctuation mark if one comes between."""
        after = self.folded[position : position + 24]
        position += len(after) - len(after.lstrip(" "))
        if self.folded[position : position + 1] == "\n" and self.text[position + 1 : position + 2].islower():
            position += 1
        return _KEY.match(self.shape, position)[0] or self.folded[position : position + 1]  # type: ignore[index]
