"""All that the grammar knows of one language."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

Roles = dict[str, Any]
"""What a word can be, and its value as that: {"month": 3}. A role that has no value holds True."""


@dataclass(kw_only=True)
class Vocabulary:
    """A language's words, and the few facts about its writing that the rules depend on."""

    words: dict[str, Roles] = field(default_factory=dict)
    stems: dict[str, Roles] = field(default_factory=dict)
    """Month names without their endings, for a language whose cases nobody has listed."""
    counted: dict[tuple[str, str], tuple[str, int]] = field(default_factory=dict)
    """The unit and direction for the words before and after the number in "3 days ago"."""
    stop_words: frozenset[str] = frozenset()
    day_first: bool = True
    year_first: bool = False
    """Whether a date runs from the large to the small, as 2021年3月4日 does."""
    has_spaces: bool = True
    has_particles: bool = False
    """Whether words have spaces before them, but endings joined on."""
    months_have_capitals: bool = False
    nouns_have_capitals: bool = False
    business_year: int = 1
    """The month that starts a year such as Japan's 年度, which is named for its start."""
    plural: re.Pattern[str] | None = None
    verbs: re.Pattern[str] | None = None
    """Matches in the group `past` or `future`."""
    verb_is_last: bool = False
    unmarked_tense: int = 0
    """1 where a weekday in a sentence with no known verb lies ahead."""
    reports: str = ""
    """A pattern for "said" and the like."""

    def add(self, role: str, value: Any, phrases: Iterable[str]) -> None:
        """Give the phrases a role, unless they have it."""
        for phrase in phrases:
            if phrase:
                self.words.setdefault(phrase, {}).setdefault(role, value)

    def having(self, *roles: str) -> list[str]:
        """The phrases that have any of these roles."""
        wanted = set(roles)
        return [phrase for phrase, own in self.words.items() if not wanted.isdisjoint(own)]
