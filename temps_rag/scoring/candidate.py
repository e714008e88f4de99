"""A passage as it is handed to the ranker."""

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from temps_rag.times import Interval, Mention


@dataclass(frozen=True, slots=True)
class Candidate:
    """A text, and what its document says of it."""

    text: str
    date: Any = None
    """The document's date or period of validity, in any form that metadata holds."""
    _: KW_ONLY
    context: str = ""
    """Its title and headings."""
    sections: tuple[Interval, ...] = ()
    """The dates of the headings and datelines that it falls under. The first anchors its relative words."""
    reported: Interval | None = None
    """The period that its document reports on."""
    fiscal_start: int | None = None
    mentions: Sequence[Mention] | None = None
    """The times in `text`, where they have been read already."""
    padding: bool = False
    """Whether it only fills a widened request, and is no hit."""
    version_of: Hashable | None = None
    """What the versions of its document share, such as a title. None if it has no versions."""
