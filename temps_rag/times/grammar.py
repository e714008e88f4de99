"""What a rule is, and the rules as they apply to one language's tokens."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from temps_rag.languages.hooks import Decision
from temps_rag.times.lexicon.lexer import Lexer, Token
from temps_rag.times.lexicon.vocabulary import Roles, Vocabulary
from temps_rag.times.terms import Term
from temps_rag.times.word_trees import any_of

if TYPE_CHECKING:
    from temps_rag.times.parser import Parser

_ELEMENT = re.compile(r"([<>]?)(?:(\w+):)?([\w|]+)([?*]?)")


class Rule(NamedTuple):
    """Patterns over the roles of tokens, and the function that gives their meaning.

    A pattern is a row of elements such as `day`, `month|month_short`, `of?`, `the*` and `n:count|few`.
    Each is a group, named as it says or else for its first role. `<the` at the start and `>of` at the end
    must stand beside the match, and are not part of it.
    """

    name: str
    example: tuple[str, str, str]
    """A language, a text, and its days when read on Tuesday 2021-11-09."""
    patterns: tuple[str, ...]
    resolve: Callable[[Found, Parser], Term | None]
    """Returns None to let the next pattern try."""
    guard: Callable[[Found, Parser], Decision | None] | None = None
    """Tells the time from its look-alikes, unless the language has a check or a hook for this rule."""


class Found:
    """The tokens that a pattern has matched."""

    __slots__ = ("_groups", "_match", "_tokens", "end", "first", "next", "start")

    def __init__(self, match: re.Match[str], groups: dict[str, int], tokens: list[Token]) -> None:
        self._match, self._groups, self._tokens = match, groups, tokens
        self.first, self.next = first, after = match.span()
        """Indexes of its first token and of the one after its last."""
        self.start, self.end = tokens[first][0], tokens[after - 1][1]
        """Its offsets in the text."""

    def roles(self, name: str) -> Roles:
        """The roles of the token in that group; none if the group is absent."""
        if name in self._groups:
            first, after = self._match.span(self._groups[name])
            if after > first:
                return self._tokens[first][3]
        return {}

    def index(self, name: str) -> int:
        """The index of the token in that group."""
        return self._match.start(self._groups[name])

    def value(self, name: str, *roles: str) -> Any:
        """That token's value in the role `name`, or else in the first of `roles` that it has; or None."""
        if own := self.roles(name):
            if name in own:
                return own[name]
            for role in roles:
                if role in own:
                    return own[role]
        return None


class _Element(NamedTuple):
    name: str
    roles: frozenset[str]
    repeat: str
    side: str


class Pattern(NamedTuple):
    """A pattern as a regular expression over the codes of tokens."""

    match: Callable[[str, int], re.Match[str] | None]
    groups: dict[str, int]


class Grammar:
    """The rules for one language. Each pattern is compiled when a text first needs it."""

    def __init__(self, vocabulary: Vocabulary, rules: Iterable[Rule]) -> None:
        self.vocabulary, self.lexer = vocabulary, Lexer(vocabulary)
        self._roles = {code: roles for roles, code in self.lexer.codes.items()}
        known = frozenset().union(*self._roles.values())
        self._rules = [
            (pattern, rule)
            for rule in rules
            for pattern in rule.patterns
            if all(element.repeat or element.roles & known for element in _elements(pattern))
        ]
        self.pattern, self.rules_for = cache(self._compile), cache(self._rules_for)
        self._starting = cache(self._rules_starting)

    def _compile(self, pattern: str) -> Pattern:
        source = ""
        groups: dict[str, int] = {}
        for number, (name, wanted, repeat, side) in enumerate(_elements(pattern), 1):
            codes = "".join(code for code, roles in self._roles.items() if not wanted.isdisjoint(roles))
            any_code = f"[{re.escape(codes)}]" if codes else r"[^\s\S]"
            group = f"({any_code}{repeat.replace('*', '{0,3}')})"
            source += {"<": f"(?<={group})", ">": f"(?={group})"}.get(side, group)
            groups.setdefault(name, number)
        return Pattern(re.compile(source).match, groups)

    def _rules_starting(self, code: str) -> list[tuple[str, Rule]]:
        return [each for each in self._rules if _can_start(_elements(each[0]), [self._roles[code]])]

    def _rules_for(self, codes: str) -> list[tuple[Pattern, Rule]]:
        """The patterns that can start with two tokens, in the rules' order."""
        roles = [self._roles[code] for code in codes]
        fitting = (each for each in self._starting(codes[0]) if _can_start(_elements(each[0]), roles))
        return [(self.pattern(pattern), rule) for pattern, rule in fitting]

    def compile_all(self) -> None:
        """Do now what would otherwise be spread over the first few texts."""
        for pattern, _ in self._rules:
            self.pattern(pattern)
        for code in self._roles:
            self._starting(code)
        for name in self.vocabulary.patterns.keys() - {"past", "future"}:
            self.vocabulary.pattern(name)

    @cached_property
    def from_today(self) -> frozenset[str]:
        """Words that a report uses and a history does not: "yesterday", "Friday", "last"."""
        vocabulary = self.vocabulary
        steps = [word for word in vocabulary.having("step") if vocabulary.words[word]["step"]]
        return frozenset([*vocabulary.having("named", "weekday", "post_step"), *steps])

    @cached_property
    def month_and_year(self) -> re.Pattern[str]:
        """A month's name and its year, with any day between them."""
        months, links = (any_of(self.vocabulary.having(role)) or "(?!)" for role in ("month", "of"))
        return re.compile(rf" ({months})(?: \d\d?[a-z]{{0,2}})?(?: ?,| {links})? ([12]\d\d\d)\b")


@cache
def _elements(pattern: str) -> tuple[_Element, ...]:
    return tuple(
        _Element(name or roles.split("|")[0], frozenset(roles.split("|")), repeat, side)
        for side, name, roles, repeat in _ELEMENT.findall(pattern)
    )


def _can_start(elements: Sequence[_Element], tokens: Sequence[frozenset[str]]) -> bool:
    """Whether a match can start with tokens of these roles, or end among them."""
    if not tokens:
        return True
    for at, (_, wanted, repeat, side) in enumerate(elements):
        if side == "<":
            continue
        if not wanted.isdisjoint(tokens[0]) and _can_start(elements[at + (repeat != "*") :], tokens[1:]):
            return True
        if not repeat:
            return False
    return True
