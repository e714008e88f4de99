"""A language's exceptions to the rules, as its table lists them under `[[check]]`."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from temps_rag.languages.hooks import Context, Decision

Tense = Callable[[int, int], int]
_Test = Callable[[Any, Context, int, int, Tense], object]

_REACH = 40

_TESTS: dict[str, _Test] = {
    "nested": lambda wanted, text, start, end, tense: bool(text.depth) == wanted,
    "question": lambda wanted, text, start, end, tense: text.question == wanted,
    "after_a_time": lambda wanted, text, start, end, tense: bool(text.last_grain) == wanted,
    "words": lambda pattern, text, start, end, tense: pattern.fullmatch(text.folded, start, end),
    "cased": lambda pattern, text, start, end, tense: pattern.match(text.text, start),
    "after": lambda pattern, text, start, end, tense: pattern.match(text.folded, end),
    "previous": lambda words, text, start, end, tense: text.previous(start) in words,
    "not_previous": lambda words, text, start, end, tense: text.previous(start) not in words,
    "following": lambda words, text, start, end, tense: text.following(end) in words,
    "before": lambda pattern, text, start, end, tense: pattern.search(
        text.folded, max(start - _REACH, 0), start
    ),
    "sentence": lambda pattern, text, start, end, tense: pattern.search(
        text.clause_before(start) + text.clause_after(start)
    ),
    "tensed": lambda wanted, text, start, end, tense: bool(tense(start, end)) == wanted,
}
"""The conditions that a check can set, the cheapest first."""


class Check:
    """A decision about a rule's reading, for when all of some conditions hold."""

    def __init__(self, entry: Mapping[str, Any]) -> None:
        if unknown := entry.keys() - {*_TESTS, "rule", "example", "decision"}:
            raise ValueError(f"a check of the rule {entry['rule']!r} has unknown keys: {sorted(unknown)}")
        self._entry = entry
        self.decision: Decision = entry["decision"]

    @cached_property
    def _conditions(self) -> list[tuple[_Test, Any]]:
        return [
            (test, _parsed(name, self._entry[name])) for name, test in _TESTS.items() if name in self._entry
        ]

    def holds(self, text: Context, start: int, end: int, tense: Tense) -> bool:
        """Whether it applies to the words between these offsets."""
        for test, value in self._conditions:  # noqa: SIM110, a generator would double the time
            if not test(value, text, start, end, tense):
                return False
        return True


def _parsed(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if name in ("previous", "not_previous", "following"):
        return frozenset(value.split())
    # A pattern of several lines is laid out freely. In one line, a space also matches a line break.
    source = value if "\n" in value else value.replace(" ", r"\s").replace("#", r"\#")
    return re.compile(rf"(?:{source})\Z" if name == "before" else source, re.VERBOSE | re.DOTALL)
