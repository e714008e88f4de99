"""What every file is read into, and how long text is cut."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from unicodedata import normalize

MAX_CHARACTERS = 1000
"""About what a small embedding model reads before it truncates."""
_MAX_CONTEXT = 200
# After a sentence, or before a line that starts a list item, a table row or a log entry.
_BREAK = re.compile(r"(?<=[.!?])\s+(?=[^a-z\d\s])|\n(?=[ \t]*[-*+|\[\d])")


@dataclass(frozen=True, slots=True)
class Chunk:
    """One passage of a file."""

    source: PurePath
    line: int
    """Where its paragraph or record starts."""
    text: str
    context: str
    """The title and headings above it, or the other fields of its record."""
    date: object
    """As `TemporalIndex.add` takes it, or None."""


def cut(source: PurePath, line: int, text: str, context: list[str], date: object) -> list[Chunk]:
    """`text` in pieces of at most `MAX_CHARACTERS`, cut between sentences where it can be."""
    pieces: list[str] = []
    for sentence in map(_tidy, _BREAK.split(text)):
        for part in textwrap.wrap(sentence, MAX_CHARACTERS) if len(sentence) > MAX_CHARACTERS else [sentence]:
            if pieces and len(pieces[-1]) + len(part) < MAX_CHARACTERS:
                pieces[-1] = f"{pieces[-1]} {part}".strip()
            else:
                pieces.append(part)
    heading = ". ".join(dict.fromkeys(filter(None, map(_tidy, context))))[:_MAX_CONTEXT]
    return [Chunk(source, line, piece, heading, date) for piece in pieces if any(map(str.isalnum, piece))]


def labelled(fields: Iterable[tuple[str, str]]) -> str:
    """A row as text, with a sentence for each field, so that a date in one does not speak for the others."""
    return " ".join(f"{name[:1].upper()}{name[1:]}: {words.rstrip('.')}." for name, words in fields if words)


def _tidy(text: str) -> str:
    # JSON may hold half of a surrogate pair, which no tokenizer accepts.
    return " ".join(normalize("NFC", text).encode(errors="replace").decode().split())
