"""A question while it is being read: each kind takes the words that it understands."""

from collections.abc import Iterator, Sequence

from temps_rag.clock import Clock
from temps_rag.display import one_line
from temps_rag.times import Conventions, Mention
from temps_rag.times.cues import TIME_MARK, Found, cues_of, fold

SURE, UNSURE = 1.0, 0.25
"""The certainty of words that ask about time, and of words that only may."""
MOST_PERIODS = 12
_LONGEST_QUOTE = 80


class QueryParser:
    """The text, the times that the grammar read in it, and the words that no kind has taken yet."""

    def __init__(
        self, text: str, mentions: Sequence[Mention], clock: Clock, conventions: Conventions, language: str
    ) -> None:
        self.text, self.clock, self.conventions, self.language = text, clock, conventions, language
        self.cues = cues_of(language)
        self.notes: list[str] = []
        """What could not be understood, for the reason."""
        self.mentions = [mention for mention in mentions if mention.form != "present"]
        self.quoted: list[Mention] = []
        """Times that are part of the topic, and set no limit."""
        self.rest = text
        """`text`, with spaces over what has been taken."""
        self.folded = self._outside_times = fold(text)
        """`rest`, as cues match it."""
        for idiom in self.cues.find_all("idioms", self.folded):
            self._outside_times = _covered(self._outside_times, idiom.start, idiom.end, "_")
        for mention in self.mentions:
            self._outside_times = _covered(self._outside_times, mention.start, mention.end, TIME_MARK)
        if len(self.mentions) > MOST_PERIODS:
            self.notes.append(f"only the first {MOST_PERIODS} of {len(self.mentions)} times were read")
            del self.mentions[MOST_PERIODS:]

    def find(self, name: str) -> Found | None:
        """The first match of a cue. It may hold words that the grammar read too: "over 30 days ago"."""
        return self.cues.find(name, self.folded)

    def find_outside_times(self, name: str) -> Iterator[Found]:
        """The matches of a cue that are part of no time and no idiom, as "last" is in "last week"."""
        return self.cues.find_all(name, self._outside_times)

    def find_around(self, name: str, start: int, end: int) -> Found | None:
        """The first match of a cue whose `<time>` is this span."""
        return self.cues.find(name, _covered(self.folded, start, end, TIME_MARK))

    def take(self, start: int, end: int) -> str:
        """Take a span and the preposition that goes with it, and return its words for a reason."""
        words = self.quote(start, end)
        lead, tail = self.cues.ends("at", self.folded, start), self.cues.starts("post_at", self.folded, end)
        span = lead.start if lead else start, tail.end if tail else end
        self.rest, self.folded, self._outside_times = (
            _covered(text, *span, " ") for text in (self.rest, self.folded, self._outside_times)
        )
        return words

    def take_cue(self, found: Found) -> str:
        """Take a cue, but for its `<topic>`: "two reviews ago" is still about reviews."""
        kept = [edge for slot in found.slots if slot.name == "topic" for edge in (slot.start, slot.end)]
        edges = [found.start, *kept, found.end]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if start < end:
                self.overrule(start, end)
        return self.quote(found.start, found.end)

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


def _covered(text: str, start: int, end: int, cover: str) -> str:
    return text[:start] + cover * (end - start) + text[end:]
