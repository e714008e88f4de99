"""All that the grammar knows of one language."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from temps_rag.languages.hooks import Hooks
from temps_rag.times.lexicon.checks import Check

Roles = dict[str, Any]
"""What a word can be, and its value as that: {"month": 3}. A role that has no value holds True."""


@dataclass(kw_only=True)
class Vocabulary:
    """A language's words, and the few facts about its writing that the rules depend on."""

    code: str
    words: dict[str, Roles] = field(default_factory=dict)
    by_role: dict[str, list[str]] = field(default_factory=dict)
    stems: dict[str, Roles] = field(default_factory=dict)
    """Month names without their endings, for a language whose cases nobody has listed."""
    counted: dict[tuple[str, str], tuple[str, int]] = field(default_factory=dict)
    """The unit and direction for the words before and after the number in CLDR's "3 days ago"."""
    stop_words: frozenset[str] = frozenset()
    patterns: dict[str, str] = field(default_factory=dict)
    """Regular expressions by name, such as `plural` and `past`."""
    checks: dict[str, list[Check]] = field(default_factory=dict)
    """By the name of the rule that they apply to."""
    hooks: Hooks = field(default_factory=Hooks)
    _compiled: dict[str, re.Pattern[str]] = field(default_factory=dict)

    # A table sets the rest at its top. languages/README.md describes them.
    day_first: bool = True
    month_first: bool = False
    year_first: bool = False
    has_spaces: bool = True
    has_particles: bool = False
    months_have_capitals: bool = False
    nouns_have_capitals: bool = False
    hundreds_are_centuries: bool = False
    roman_numerals: bool = True
    verb_is_last: bool = False
    present_looks_ahead: bool = False
    business_year: int = 1
    split_year: int | None = None
    famous_days: dict[str, str] = field(default_factory=dict)

    def add(self, role: str, value: Any, phrases: Iterable[str]) -> None:
        """Give the phrases a role, unless they have it."""
        for phrase in phrases:
            if phrase and role not in (roles := self.words.setdefault(phrase, {})):
                roles[role] = value
                self.by_role.setdefault(role, []).append(phrase)

    def having(self, *roles: str) -> list[str]:
        """The phrases that have any of these roles."""
        return [phrase for role in roles for phrase in self.by_role.get(role, ())]

    def pattern(self, name: str) -> re.Pattern[str]:
        """One of `patterns`, compiled when first needed. It matches nothing if the language lacks it."""
        if name not in self._compiled:
            self._compiled[name] = re.compile(self.patterns.get(name, "(?!)"), re.VERBOSE)
        return self._compiled[name]
