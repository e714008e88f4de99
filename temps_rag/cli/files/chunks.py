"""What every file is read into, and how long text is cut."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple
from unicodedata import normalize

from temps_rag.documents import stamps
from temps_rag.text.sentences import sentence_ends
from temps_rag.times import Interval

MAX_CHARACTERS = 1000
"""About what a small embedding model reads before it truncates."""
_MAX_CONTEXT = 200


class Place(NamedTuple):
    line: int
    """In its file, or on its page."""
    page: int | None = None


class Sentence(NamedTuple):
    text: str
    place: Place


class Origin(NamedTuple):
    """The document, mail or record that a passage was cut from, as an audit needs it."""

    fields: Mapping[str, Any]
    date_keys: tuple[str, ...]
    """Those of the fields that date it."""
    date: object = None
    is_whole_file: bool = True


@dataclass(frozen=True, slots=True)
class FileChunk:
    """One passage of a file."""

    source: PurePath
    sentences: tuple[Sentence, ...]
    context: str
    """The title and headings above it, or the other fields of its record."""
    date: object
    """As `TemporalIndex.add` takes it, or None."""
    origin: Origin
    reported: Interval | None = None
    """The period that its file reports on."""
    by_heading: bool = False
    """Whether `date` is that of a heading or a dateline."""

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def line(self) -> int:
        return self.sentences[0].place.line

    def stamp(self) -> dict[str, object]:
        """Metadata that gives an index its context as already read, so that no heading dates it again."""
        reported = stamps.write_periods([self.reported] if self.reported else [])
        return {stamps.VERSION: stamps.FORMAT, stamps.CONTEXT: self.context, stamps.REPORTED: reported}


def cut(
    source: PurePath,
    text: str,
    place_of: Callable[[int], Place],
    context: list[str],
    date: object,
    origin: Origin,
    reported: Interval | None = None,
    by_heading: bool = False,
) -> list[FileChunk]:
    """`text` in parts of at most `MAX_CHARACTERS`, cut between sentences where it can be.

    `place_of` says where each of its lines is, counted from 0.
    """
    parts: list[list[Sentence]] = []
    length = MAX_CHARACTERS
    for line, words in _sentences(text):
        if length + len(words) >= MAX_CHARACTERS:
            parts.append([])
            length = -1
        parts[-1].append(Sentence(words, place_of(line)))
        length += 1 + len(words)
    heading = ". ".join(dict.fromkeys(filter(None, map(_tidy, context))))[:_MAX_CONTEXT]
    chunks = (FileChunk(source, tuple(part), heading, date, origin, reported, by_heading) for part in parts)
    return [chunk for chunk in chunks if any(map(str.isalnum, chunk.text))]


def _sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence after its line. One that is too long, such as a table, comes line by line."""
    line = start = 0
    for end in sentence_ends(text):
        written = text[start:end]
        if len(words := _tidy(written)) > MAX_CHARACTERS:
            for below, row in enumerate(written.split("\n")):
                yield from ((line + below, part) for part in textwrap.wrap(_tidy(row), MAX_CHARACTERS))
        elif words:
            yield line + written.count("\n", 0, len(written) - len(written.lstrip())), words
        line, start = line + written.count("\n"), end


def labelled(fields: Iterable[tuple[str, str]]) -> str:
    """A row as text, with a sentence for each field, so that a date in one does not speak for the others."""
    return " ".join(f"{name[:1].upper()}{name[1:]}: {words.rstrip('.')}." for name, words in fields if words)


def _tidy(text: str) -> str:
    # JSON may hold half of a surrogate pair, which no tokenizer accepts.
    return " ".join(normalize("NFC", text).encode(errors="replace").decode().split())
