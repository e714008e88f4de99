"""A question while it is being read: each kind takes the words that it understands."""

import re
from collections.abc import Sequence

from temps_rag.clock import Clock
from temps_rag.display import one_line
from temps_rag.times import Conventions, Mention, find_cues

_LEADS_TO_A_TIME = re.compile(r"\b(?:in|on|during|as of|for|at)\s+(?:the\s+)?$", re.I)
_LONGEST_LEAD, _LONGEST_QUOTE = 16, 80


class QueryParser:
    """The text, the times that the grammar read in it, and the words that no kind has taken yet."""

    def __init__(
        self, text: str, mentions: Sequence[Mention], clock: Clock, conventions: Conventions, language: str
    ) -> None:
        self.text, self.clock, self.conventions, self.language = text, clock, conventions, language
        self.mentions = [mention for mention in mentions if mention.form != "present"]
        self.cues = find_cues(text, language, mentions) if language != "en" else []
        """Of a language that is given as tables."""
        self.rest = text
        """`text`, with spaces over what has been taken."""
        self.notes: list[str] = []
        """What could not be understood, for the reason."""

    def take(self, start: int, end: int) -> str:
        """Take a span and the preposition that leads to it, and return its words for a reason."""
        words = self.quote(start, end)
        if lead := _LEADS_TO_A_TIME.search(self.rest[max(start - _LONGEST_LEAD, 0) : start]):
            start -= len(lead[0])
        self.rest = self.rest[:start] + " " * (end - start) + self.rest[end:]
        return words

    def overrule(self, start: int, end: int) -> str:
        """Take a span, and forget the times that the grammar read in it."""
        self.mentions = [each for each in self.mentions if each.end <= start or end <= each.start]
        return self.take(start, end)

    def take_all(self, mentions: Sequence[Mention]) -> str:
        """Take times, and return their words for a reason."""
        return " and ".join(self.take(mention.start, mention.end) for mention in mentions)

    def quote(self, start: int, end: int) -> str:
        """A span's words, safe to show."""
        return one_line(self.text[start:end], _LONGEST_QUOTE)
