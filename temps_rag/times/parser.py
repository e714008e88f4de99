"""The state of one pass over a text, and what the rules can ask about the tokens and sentences in it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from temps_rag.languages.hooks import Context, Decision
from temps_rag.text.sentences import sentence_ends
from temps_rag.times.grammar import Found, Grammar, Rule
from temps_rag.times.interval import Conventions
from temps_rag.times.lexicon.lexer import UNKNOWN, Token
from temps_rag.times.lexicon.vocabulary import Roles, Vocabulary
from temps_rag.times.terms import Term

_MAX_DEPTH, _MOST_NESTED = 5, 40
"""How deep an expression nests, and how many parts are tried for it. Repeated words would explode."""
_BLANKS: tuple[Roles, ...] = ({},) * 4
_SENTENCE_REACH, _LONGEST_ABBREVIATION = 200, 5
_CLAUSE_END = re.compile("[,;:，、；]")
_AREA_CODE = re.compile(r"0\d{2,4}")
_LATIN = frozenset("abcdefghijklmnopqrstuvwxyz0123456789")

CUES = ("at", "since", "until", "before", "after", "between", "from", "to", "around")
"""The roles of words that a time is likely to follow."""


@dataclass(slots=True, kw_only=True)
class Parser(Context):
    """One pass over one text."""

    grammar: Grammar
    vocabulary: Vocabulary
    conventions: Conventions
    complete: Callable[[Term, Parser], Term]
    """Extends a term over the words after it that say more."""
    written: int | None
    """The text's own day."""
    anchor: int | None
    """The same, or the day of the heading that the parser is under."""
    tokens: list[Token] = field(default_factory=list)
    """The run being read. Its first and last are unknown words."""
    codes: str = ""
    _starts: list[int] = field(default_factory=list)
    _roles: list[Roles] = field(default_factory=list)
    _nested: int = 0
    foreseen: dict[int, Term] = field(default_factory=dict)
    """Terms that earlier words have settled, by their start: 2022 in "years ended June 2023 and 2022"."""
    last_time: Term | None = None
    """The last time mentioned, which "that year" and "two days later" count from."""
    reference: Term | None = None
    """The time that a narrative has reached, which gives its year to a month that has none."""
    earlier: list[Term] = field(default_factory=list)
    """The reference times before it, since the last heading."""
    heading: Term | None = None
    """The date of the heading that the parser is under."""
    section_end: int | None = None

    # Reading terms.

    def start_run(self, tokens: list[Token]) -> None:
        """Move on to these tokens."""
        starts, _, codes, roles = zip(*tokens, strict=True)
        # The rules look a few tokens beyond either end. A negative index wraps round to the same blanks.
        self.tokens, self.codes, self._starts, self._roles = (
            tokens,
            "".join(codes),
            [*starts],
            [*roles, *_BLANKS],
        )

    def start_expression(self) -> None:
        """Allow a fresh number of nested readings."""
        self._nested = 0

    def extend_run(self) -> None:
        """Read on past the unknown word that ends the run, up to the next one."""
        for token in self.grammar.lexer.read_on(self.text, self.folded, self.tokens[-1:])[1:]:
            self._roles.insert(len(self.tokens), token[3])
            self._starts.append(token[0])
            self.tokens.append(token)
            self.codes += token[2]

    def term_at(self, index: int) -> Term | None:
        """The term of the first rule that applies at a token."""
        codes, tokens = self.codes, self.tokens
        if index >= len(codes) - 1:
            return None
        start = tokens[index][0]
        if not self.depth:
            self.start_expression()
        if start in self.foreseen:
            return replace(self.foreseen[start])
        for pattern, rule in self.grammar.rules_for(codes[index : index + 2]):
            if not (match := pattern.match(codes, index)):
                continue
            found = Found(match, pattern.groups, tokens)
            if not (term := rule.resolve(found, self)):
                continue
            term.start = min(term.start or start, start)
            found.end = term.end
            if decision := self._decide(rule, found):
                if decision == "skip":
                    continue
                if decision == "none":
                    return Term(term.end, start=start)
                term.weak = decision == "weak"
            term = self.complete(term, self)
            if not self._splits_word(start, term.end):
                return term
        return None

    def _decide(self, rule: Rule, found: Found) -> Decision | None:
        """By the first of the language's checks that holds, or else its hook, or else the rule's guard."""
        for check in self.vocabulary.checks.get(rule.name, ()):
            if check.holds(self, found.start, found.end, self.marked_tense):
                return check.decision
        if hook := self.vocabulary.hooks.checks.get(rule.name):
            return hook(self, found.start, found.end)
        return rule.guard(found, self) if rule.guard else None

    def _splits_word(self, start: int, end: int) -> bool:
        """Whether letters or digits run on across either offset, as in a hash or a part number."""
        folded = self.folded
        runs_in = folded[start - 1] in _LATIN and folded[start] in _LATIN and not self.depth
        runs_on = folded[end] in _LATIN and folded[end - 1] in _LATIN
        if runs_on and self.depth:  # A larger expression may go on, as "Q3" does in "FY21Q3".
            runs_on = not self.roles(self.index_at(end))
        return (runs_in or runs_on) and self.vocabulary.has_spaces

    def inner(self, index: int) -> Term | None:
        """The term at a token, after any "the", as a part of a larger expression."""
        self._nested += 1
        if self.depth >= _MAX_DEPTH or self._nested > _MOST_NESTED:
            return None
        self.depth += 1
        term = self.term_at(index) or (self.term_at(index + 1) if self.has(index, "the") else None)
        self.depth -= 1
        return term

    # Questions about tokens.

    def match(self, pattern: str, index: int) -> Found | None:
        """The tokens from `index` on that fit a pattern."""
        compiled = self.grammar.pattern(pattern)
        match = compiled.match(self.codes, index)
        return Found(match, compiled.groups, self.tokens) if match else None

    def roles(self, index: int) -> Roles:
        """What the token at `index` can be; nothing outside the run."""
        return self._roles[index]

    def has(self, index: int, *roles: str) -> bool:
        """Whether that token has any of the roles."""
        own = self._roles[index]
        return not own.keys().isdisjoint(roles) if own else False

    def index_at(self, position: int) -> int:
        """The index of the first token that starts at or after an offset."""
        return bisect_left(self._starts, position, 1, len(self.codes) - 1)

    def written_as(self, index: int) -> str:
        """The token as the text has it."""
        token = self.tokens[index]
        return self.text[token[0] : token[1]]

    def touches(self, index: int) -> bool:
        """Whether no space parts that token from the one before."""
        return self.tokens[index - 1][1] == self.tokens[index][0]

    def has_apostrophe(self, index: int) -> bool:
        """Whether an apostrophe stands just before that token."""
        return self.folded[self.tokens[index][0] - 1] == "'"

    def is_cued(self, index: int) -> bool:
        """Whether "in", "since" or the like comes before that token."""
        return self.has(index - 1, *CUES) or (self.has(index - 1, "the") and self.has(index - 2, *CUES))

    def is_content(self, index: int) -> bool:
        """Whether that token is a word, and neither in the tables nor a stop word."""
        if self.codes[index] != UNKNOWN:
            return False
        word = self.written_as(index)
        return word.isalpha() and word.lower() not in self.vocabulary.stop_words

    def opens_sentence(self, index: int) -> bool:
        """Whether that token has a capital letter only for where it stands."""
        start = self.tokens[index][0]
        before = self.folded[max(start - 3, 0) : start].rstrip(" '")[-1:]
        return not (before.isalnum() or before == ",")

    def ends_phrase(self, index: int) -> bool:
        """Whether punctuation or the line's end follows that token."""
        return self.following(self.tokens[index][1]) in ("", *'.,;:!?)"\n|')

    def is_labelled(self, index: int) -> bool:
        """Whether the word before a number says that it identifies something: "version", "ticket:"."""
        index -= self.has(index - 1, "colon")
        if not self.has(index - 1, "label") or self.has(index - 2, "digits", "number"):
            return False
        start = self.tokens[index - 1][0]
        return not self.folded.startswith(("\n# ", "## "), start - 1)  # That is a heading.

    def is_measured(self, index: int) -> bool:
        """Whether a measure follows the number at that token: "2019 m", "a 1200-page report"."""
        if self.folded[self.tokens[index][1]] == "°":
            return True
        if not self._roles[index + 1]:
            return False
        index += 1 + (self.has(index + 1, "dash") and self.touches(index + 1) and self.touches(index + 2))
        if not self.has(index, "quantity", "units") or self.has(index, "at", "the", "of"):
            return False
        word, after = self.written_as(index), self.following(self.tokens[index][1])
        if self.has(index, "label") and (
            after[:1] in ("0", "(", "'") or self.folded[self.tokens[index][1]].isalpha()
        ):
            return False  # The currency is the next figure's, or a column's: "2019 €m".
        return self.vocabulary.nouns_have_capitals or len(word) <= 3 or not word.istitle()

    def is_amount(self, index: int) -> bool:
        """Whether the number at that token is a label, a measure or the tail of a longer code."""
        start, end, _, _ = self.tokens[index]
        before, after = self.folded[start - 1], self.folded[end]
        if before in "+_" or (
            not self.vocabulary.has_spaces and ("a" <= before <= "z" or "a" <= after <= "z")
        ):
            return True
        is_local_number = self.has(index - 1, "digits") and _AREA_CODE.fullmatch(self.written_as(index - 1))
        return bool(is_local_number) or self.is_labelled(index) or self.is_measured(index)

    def is_measured_at(self, start: int) -> bool:
        index = self.index_at(start)
        return index < len(self.tokens) - 1 and self.is_measured(index)

    def counts_things(self, index: int) -> bool:
        """Whether a plural noun follows the number at that token."""
        plural = self.vocabulary.pattern("plural")
        return self.is_content(index + 1) and bool(plural.fullmatch(self.written_as(index + 1)))

    # Questions about sentences.

    @property
    def last_grain(self) -> str:
        return self.last_time.grain if self.last_time else ""

    def sentence_start(self, position: int) -> int:
        """Where the sentence that holds `position` starts, within reach."""
        reach = max(position - _SENTENCE_REACH, 0)
        likely = max(self.text.rfind(". ", reach, position), self.text.rfind("\n\n", reach, position))
        for low in (
            (likely - _LONGEST_ABBREVIATION, reach) if likely - _LONGEST_ABBREVIATION > reach else (reach,)
        ):
            if ends := sentence_ends(self.text[low : position + 1])[:-1]:
                return low + ends[-1]
        return reach

    def sentence_end(self, position: int) -> int:
        """Where it ends, within reach."""
        return position + sentence_ends(self.text[position : position + _SENTENCE_REACH])[0]

    def clause_before(self, position: int) -> str:
        return self.folded[self.sentence_start(position) : position].rpartition("; ")[2]

    def clause_after(self, position: int) -> str:
        return self.folded[position : self.sentence_end(position)].partition("; ")[0]

    def sentence_has(self, name: str, position: int) -> bool:
        """Whether the sentence around `position` holds one of the language's patterns."""
        if name not in self.vocabulary.patterns:
            return False
        return bool(
            self.vocabulary.pattern(name).search(self.clause_before(position) + self.clause_after(position))
        )

    def marked_tense(self, start: int, end: int) -> int:
        """Above 0 if the verb of these words looks ahead, below if it looks back; 2 or -2 if that is sure."""
        vocabulary, is_last = self.vocabulary, self.vocabulary.verb_is_last
        if vocabulary.hooks.tense:
            return vocabulary.hooks.tense(self, start, end)
        if "verb" not in vocabulary.patterns:
            return 0
        before = "" if is_last else self.text[self.sentence_start(start) : start].lstrip('¿¡"“„« \n')
        after = self.text[end : self.sentence_end(end)]
        is_noun = vocabulary.nouns_have_capitals and not self.question
        if not is_noun or before.partition(" ")[0].lower() in vocabulary.stop_words:
            before = before[:1].lower() + before[1:]
        clauses = _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after.lstrip(", "), maxsplit=1)[0] + "."
        for head, tail in (clauses, (before, after))[is_last:]:
            # One search, since a perfect tense may stand on both sides of the time.
            found = list(vocabulary.pattern("verb").finditer(f"{head} {tail}"))
            if earlier := [verb for verb in found if verb.start() < len(head)]:
                return 1 if earlier[-1]["future"] else -1
            if found:
                return 1 if found[-is_last]["future"] else -1
        return 0

    def tense(self, start: int, end: int) -> int:
        """The same, but a weekday or a deadline with no known verb lies ahead where the language says so."""
        if (marked := self.marked_tense(start, end)) or not self.vocabulary.present_looks_ahead:
            return marked
        index = self.index_at(start)
        is_weekday = "weekday" in self.tokens[index][3] and self.tokens[index][1] == end
        return int(is_weekday or self.has(index - 1, "until", "since"))
