"""The code that a language may bring for what its tables cannot say, and the view of a text that it gets.

A language that needs any has a module `<code>/hooks.py`, with a `Hooks` named `HOOKS`.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import Literal

Decision = Literal["sure", "weak", "none", "skip"]
"""What to make of words that a rule has read. A weak time counts only inside a range or a longer expression.
"none" uses the words up as no time, and "skip" leaves them to the next rule."""

_WORD = re.compile(r"[^\W\d_]{1,16}|0{1,16}|")


@dataclass(slots=True, kw_only=True)
class Context(ABC):
    """A text that is being read. Its three forms line up, and have a line break added at each end."""

    text: str
    folded: str
    """In lower case, with plain spaces, digits, dashes and quotes, and "$" for every currency sign."""
    shape: str
    """The folded text with 0 for each digit and a space for each punctuation mark."""
    question: bool
    depth: int = 0
    """How many expressions enclose the one being read."""
    facts: dict[str, bool] = field(default_factory=dict)
    """What has been found out about the whole text, so that it is searched only once."""

    @property
    @abstractmethod
    def last_grain(self) -> str:
        """The unit of the last time mentioned, such as "month"; "" if there has been none."""

    @abstractmethod
    def clause_before(self, position: int) -> str:
        """The folded sentence up to `position`, from any semicolon."""

    @abstractmethod
    def clause_after(self, position: int) -> str:
        """The folded sentence from `position` on, up to any semicolon."""

    @abstractmethod
    def is_measured_at(self, start: int) -> bool:
        """Whether the number that starts here is followed by a measure, such as "km"."""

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

    def following(self, position: int) -> str:
        """The word just after `position`, or the punctuation mark if one comes between."""
        folded = self.folded
        if folded[position : position + 1] == " ":
            after = folded[position : position + 24]
            position += len(after) - len(after.lstrip(" "))
        if folded[position : position + 1] == "\n" and self.text[position + 1 : position + 2].islower():
            position += 1
        return _WORD.match(self.shape, position)[0] or folded[position : position + 1]  # type: ignore[index]


@dataclass(frozen=True, kw_only=True)
class Hooks:
    """Each function takes the context and the offsets of the words in question."""

    checks: Mapping[str, Callable[[Context, int, int], Decision | None]] = field(default_factory=dict)
    """By a rule's name, a test that takes the place of the rule's own guard. None accepts the reading."""
    tense: Callable[[Context, int, int], int] | None = None
    """Above 0 if the verb of these words looks ahead, below if it looks back; 2 or -2 if that is sure."""
    dates_a_thing: Callable[[Context, int, int, bool | None, bool], bool] | None = None
    """Whether the "from" or "through" that starts the words opens no range: "a letter from 1994". It is also
    told whether the time has begun (None without an anchor), and whether it counts from the anchor."""


def hooks_of(code: str) -> Hooks:
    """A language's hooks. Most have none."""
    package = f"{__package__}.{code}"
    has_hooks = code.isalpha() and find_spec(package) and find_spec(f"{package}.hooks")
    return import_module(f"{package}.hooks").HOOKS if has_hooks else Hooks()
