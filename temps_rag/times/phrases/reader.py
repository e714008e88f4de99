"""What a rule is, and the reader that applies the rules to a run of tokens."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from temps_rag.times.interval import Form
from temps_rag.times.phrases.lexer import UNKNOWN, Lexer, Token
from temps_rag.times.phrases.vocabulary import Roles, Vocabulary
from temps_rag.times.reading import Reading, Term
from temps_rag.times.word_trees import any_of

_MAX_DEPTH = 4
_CLAUSE_END = re.compile("[,;:，、；]")
_YEAR = re.compile(r"(?<!\d)[12]\d\d\d(?!\d)")

CUES = ("at", "since", "until", "before", "after", "between", "from", "to", "around")
"""The roles of words that a time is likely to follow."""


class Rule(NamedTuple):
    """Patterns over roles (see `Lexer.compile`), and the function that gives their meaning."""

    name: str
    example: tuple[str, str, str]
    """A language, a text, and its days when read on Tuesday 2021-11-09."""
    patterns: tuple[str, ...]
    resolve: Callable[[Found, Reader], Term | None]
    """Returns None to let the next pattern try."""


class Found:
    """The tokens that a pattern has matched."""

    __slots__ = ("_match", "_tokens", "end", "first", "next")

    def __init__(self, match: re.Match[str], tokens: list[Token]) -> None:
        self._match, self._tokens = match, tokens
        self.first, self.next = match.span()
        """Indexes of its first token and of the one after its last."""
        self.end = tokens[self.next - 1][1]
        """The offset in the text at which it ends."""

    def roles(self, name: str) -> Roles:
        """The roles of the token in that group; none if the group is absent."""
        match = self._match
        return self._tokens[match.start(name)][3] if name in match.re.groupindex and match[name] else {}

    def index(self, name: str) -> int:
        """The index of the token in that group."""
        return self._match.start(name)

    def value(self, name: str, *roles: str) -> Any:
        """That token's value in the role `name`, or else in the first of `roles` that it has; or None."""
        own = self.roles(name)
        for role in (name, *roles):
            if role in own:
                return own[role]
        return None


class Grammar:
    """The rules, compiled for one language."""

    def __init__(self, vocabulary: Vocabulary, rules: Iterable[Rule]) -> None:
        self.vocabulary, self.lexer = vocabulary, Lexer(vocabulary)
        self.patterns: dict[str, Callable[[str, int], re.Match[str] | None]] = {}
        self.rules: dict[str, list[tuple[Callable[[str, int], re.Match[str] | None], Rule]]] = {}
        """The rules that can start at a token, by its code."""
        for rule in rules:
            for pattern in rule.patterns:
                match, starts = self.lexer.compile(pattern)
                for code in starts:
                    self.rules.setdefault(code, []).append((match, rule))

    @cached_property
    def from_today(self) -> re.Pattern[str]:
        """Words that a report uses and a history does not."""
        vocabulary = self.vocabulary
        steps = [word for word in vocabulary.having("step") if vocabulary.words[word]["step"]]
        words = any_of([*vocabulary.having("named", "weekday", "post_step"), *steps])
        edge = r"\b" if vocabulary.has_spaces else ""
        return re.compile(f"{edge}(?:{words}|{vocabulary.reports or '(?!)'}){edge}")


@dataclass(slots=True, kw_only=True)
class Reader(Reading):
    """One pass over a text in a language that is given as tables."""

    grammar: Grammar
    vocabulary: Vocabulary
    complete: Callable[[Term, Reader], Term]
    """Extends a term over the words after it that say more."""
    tokens: list[Token] = field(default_factory=list)
    """The run being read. Its first and last are unknown words."""
    codes: str = ""

    def start_run(self, tokens: list[Token]) -> None:
        """Move on to these tokens."""
        self.tokens, self.codes = tokens, "".join([token[2] for token in tokens])

    def term_at(self, index: int) -> Term | None:
        """The term of the first rule that applies at a token."""
        for match, rule in self.grammar.rules.get(self.codes[index], ()):
            if (found := match(self.codes, index)) and (
                term := rule.resolve(Found(found, self.tokens), self)
            ):
                term.start = self.tokens[index][0]
                return self.complete(term, self)
        return None

    def inner(self, index: int) -> Term | None:
        """The term at a token, after any "the", as a part of a larger expression."""
        if self.depth >= _MAX_DEPTH:
            return None
        self.depth += 1
        term = self.term_at(index) or (self.term_at(index + 1) if self.has(index, "the") else None)
        self.depth -= 1
        return term

    def match(self, pattern: str, index: int) -> Found | None:
        """The tokens from `index` on that fit a pattern."""
        patterns = self.grammar.patterns
        if pattern not in patterns:
            patterns[pattern] = self.grammar.lexer.compile(pattern)[0]
        found = patterns[pattern](self.codes, index)
        return Found(found, self.tokens) if found else None

    def roles(self, index: int) -> Roles:
        """What the token at `index` can be; nothing outside the run."""
        return self.tokens[index][3] if 0 <= index < len(self.tokens) else {}

    def has(self, index: int, *roles: str) -> bool:
        """Whether that token has any of the roles."""
        return 0 <= index < len(self.tokens) and not self.tokens[index][3].keys().isdisjoint(roles)

    def index_at(self, position: int) -> int:
        """The index of the first token that starts at or after an offset."""
        return min(bisect_left(self.tokens, (position,), 1), len(self.tokens) - 1)

    def written_as(self, index: int) -> str:
        """The token as the text has it."""
        start, end, *_ = self.tokens[index]
        return self.text[start:end]

    def touches(self, index: int) -> bool:
        """Whether no space parts that token from the one before."""
        return self.tokens[index - 1][1] == self.tokens[index][0]

    def is_cued(self, index: int) -> bool:
        """Whether "in", "since" or the like comes before that token."""
        return self.has(index - 1, *CUES) or (self.has(index - 1, "the") and self.has(index - 2, *CUES))

    def is_content(self, index: int) -> bool:
        """Whether that token is a word, and none of the tables' or the language's little ones."""
        word = self.written_as(index)
        return (
            self.codes[index] == UNKNOWN and word.isalpha() and word.lower() not in self.vocabulary.stop_words
        )

    def opens_sentence(self, index: int) -> bool:
        """Whether that token has a capital letter only for where it stands."""
        start = self.tokens[index][0]
        before = self.folded[max(start - 3, 0) : start].rstrip(" ")[-1:]
        return not (before.isalnum() or before == ",")

    def marked_tense(self, start: int, end: int) -> int:
        """1 or -1 by the nearest verb that the tables know, in the clause or else in the sentence; or 0."""
        verbs, is_last = self.vocabulary.verbs, self.vocabulary.verb_is_last
        if verbs is None:
            return 0
        opening = self.sentence_start(start)
        before = "" if is_last else self.text[opening:start].lstrip('¿¡"“„« \n')
        after = self.text[end : self.sentence_end(end)]
        is_noun = self.vocabulary.nouns_have_capitals and not self.question
        if not is_noun or before.partition(" ")[0].lower() in self.vocabulary.stop_words:
            before = before[:1].lower() + before[1:]
        clauses = _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after.lstrip(", "), maxsplit=1)[0] + "."
        for head, tail in (clauses, (before, after))[is_last:]:
            # One search, since a perfect tense may stand on both sides of the time.
            found = list(verbs.finditer(f"{head} {tail}"))
            if earlier := [verb for verb in found if verb.start() < len(head)]:
                return 1 if earlier[-1]["future"] else -1
            if found:
                return 1 if found[-is_last]["future"] else -1
        return 0

    def tense(self, start: int, end: int) -> int:
        marked, index = self.marked_tense(start, end), self.index_at(start)
        is_weekday = "weekday" in self.tokens[index][3] and self.tokens[index][1] == end
        is_ahead = is_weekday or self.has(index - 1, "until", "since")
        return marked or (self.vocabulary.unmarked_tense if is_ahead else 0)

    def asks_ahead(self, term: Term) -> bool:
        return self.marked_tense(term.start, term.end) > 0

    def foretells(self, start: int, end: int) -> bool:
        # A history may be told in the present, which many languages use for the future too.
        told = self.thread
        return self.marked_tense(start, end) > 0 and (
            not told or self.marked_tense(told.start, told.end) <= 0
        )

    def is_habit(self, term: Term) -> bool:
        index = self.index_at(term.start) - 1
        if self.has(index, "every") or (self.has(index, "at", "of") and self.has(index - 1, "every")):
            return True
        return term.cycle == "week" and self.has(index, "every_week")

    def is_aside(self, term: Term, form: Form, start: int) -> bool:
        return form == "since" or self.folded[term.start - 1] == "("

    def signs_of_news(self, end: int) -> tuple[int, int]:
        return len(self.grammar.from_today.findall(self.folded, 0, end)), len(
            _YEAR.findall(self.folded, 0, end)
        )
