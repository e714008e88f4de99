"""The state of one pass over a text, and what the engine needs to know of the text's language."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

from temps_rag.text.sentences import sentence_ends
from temps_rag.times.days import Days
from temps_rag.times.interval import Conventions, Form

_REACH = 200

Place = Callable[[int], Days | None]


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
    is_aside: bool = False
    """Whether it only serves a comparison, so that nothing later is counted from it."""
    fiscal: bool = False


@dataclass(slots=True, kw_only=True)
class Reading(ABC):
    """One pass over one text. The two strings line up, and have a line break added at each end."""

    text: str
    folded: str
    written: int | None
    """The text's own day."""
    anchor: int | None
    """The same, or the day of the heading that the reader is under."""
    conventions: Conventions
    question: bool
    focus: Term | None = None
    """The last time mentioned, which "that year" and "two days later" go on from."""
    thread: Term | None = None
    """Where the story stands, which a month with no year goes on from."""
    earlier: list[Term] = field(default_factory=list)
    """Where it stood before, since the last heading."""
    heading: Term | None = None
    """The date of the heading that the reader is under."""
    section_end: int | None = None
    depth: int = 0
    """How many expressions enclose the one being read."""
    is_news: bool | None = None
    day_first: bool | None = None
    """These two are facts about the whole text, found when first needed."""

    def sentence_start(self, position: int) -> int:
        """Where the sentence that holds `position` starts, within reach."""
        low = max(position - _REACH, 0)
        ends = sentence_ends(self.text[low : position + 1])
        return low + max((end for end in ends if end <= position - low), default=0)

    def sentence_end(self, position: int) -> int:
        """Where it ends, within reach."""
        return position + sentence_ends(self.text[position : position + _REACH])[0]

    def clause_before(self, position: int) -> str:
        """The folded sentence up to `position`."""
        return self.folded[self.sentence_start(position) : position]

    @abstractmethod
    def tense(self, start: int, end: int) -> int:
        """Above 0 if the verb of these words looks ahead, below if it looks back; 2 or -2 if that is sure."""

    @abstractmethod
    def asks_ahead(self, term: Term) -> bool:
        """Whether a question about the term is about what is to come."""

    @abstractmethod
    def foretells(self, start: int, end: int) -> bool:
        """Whether the sentence around these words is plainly in the future."""

    @abstractmethod
    def is_habit(self, term: Term) -> bool:
        """Whether a recurring term is every such time: "held annually in May"."""

    @abstractmethod
    def is_aside(self, term: Term, form: Form, start: int) -> bool:
        """Whether the words from `start` only glance at a time: "the 1905 treaty", "the worst since 1929"."""

    @abstractmethod
    def signs_of_news(self, end: int) -> tuple[int, int]:
        """How many words before `end` speak from the writer's day ("said", "ago"), and how many are years."""

    def next_date(self, position: int) -> int | None:
        """The middle of the next month that the text names with its year, if that comes soon."""
        return None
