"""From a text to its times, in whichever language it is."""

from temps_rag.times.interval import USUAL, Conventions, Mention
from temps_rag.times.languages.en.reader import read_english


def scan(
    text: str, anchor: int | None, conventions: Conventions = USUAL, *, question: bool = False
) -> list[Mention]:
    """The times in `text`, in order and without overlap.

    `anchor` is the day number on which it was written; without one, relative words are left out.
    `question` reads it as a user's query, which may be terse and looks to the past.
    """
    return read_english(text, anchor, conventions, question)
