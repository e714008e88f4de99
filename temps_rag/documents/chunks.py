"""Chunks put back into their documents: which belong together, in what order, and the text that they make."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

from temps_rag.documents.headings import plain
from temps_rag.documents.metadata import headers
from temps_rag.documents.stamps import Metadata
from temps_rag.timeline.vocabulary import document_words

SOURCE_KEYS = (
    *("source", "file_path", "filepath", "path", "file_name", "filename", "file", "url", "link"),
    *("doc_id", "document_id", "source_id"),
)
# Records, mails and posts may share a source.
_RECORD_KEYS = ("row", "seq_num", "message_id", "title", "subject")
_PAGE_KEYS = ("page", "page_number", "page_label")
_LONGEST_GAP = 8
"""Characters of white space that a splitter may drop between two chunks."""
_HEADING_LINE = re.compile(r"^ {0,3}#+[ \t]+(.*)", re.M)
_FIRST_WORD = re.compile(r"\S{1,20}")
_UNFINISHED = re.compile(rf" {document_words('unfinished')}$")
_SURE_OVERLAP = 12


class Chunk(NamedTuple):
    """A chunk as a splitter leaves it, with what its framework knows of its place."""

    text: str
    metadata: Metadata
    start: object = None
    """Its offset in its document or page."""
    parent: str | None = None
    """The id of the document or page that it was cut from."""
    id: str | None = None
    previous: str | None = None
    """The id of the chunk before it."""


def documents_of(chunks: Sequence[Chunk], dates: Sequence[object]) -> Iterator[list[int]]:
    """For each document, the indexes of its chunks, in reading order."""
    groups: dict[Hashable, list[int]] = {}
    group: list[int] = []
    unnamed: list[list[int]] = []
    for at, (chunk, date) in enumerate(zip(chunks, dates, strict=True)):
        if name := identity(chunk):
            group = groups.setdefault((name, repr(date)), [])
        elif not (unnamed and group is unnamed[-1] and _continues(chunks[at - 1], chunk)):
            unnamed.append(group := [])
        group.append(at)
    for group in groups.values():
        yield from _in_order(chunks, group) if len(group) > 1 else [group]
    yield from unnamed


def identity(chunk: Chunk) -> tuple[str, ...]:
    """What tells its document from others; empty where nothing does."""
    sources, records = _identifying_keys(tuple(chunk.metadata))
    source = tuple(str(value) for key in sources if (value := chunk.metadata[key]) not in (None, ""))
    # A loader gives each page of a file an id of its own.
    parent = () if not chunk.parent or (source and _page(chunk) is not None) else (chunk.parent,)
    return (*source, *parent, *(str(chunk.metadata[key]) for key in records)) if source or parent else ()


@lru_cache(maxsize=256)
def _identifying_keys(keys: tuple[Any, ...]) -> tuple[list[str], list[str]]:
    names = {key.lower(): key for key in keys if isinstance(key, str)}
    return [names[key] for key in SOURCE_KEYS if key in names], [
        names[key] for key in _RECORD_KEYS if key in names
    ]


def _offset(value: object) -> int | None:
    if isinstance(value, str):
        return int(value) if value.isdecimal() and len(value) < 18 else None
    return int(float(value)) if isinstance(value, Real) and 0 <= float(value) < 1e18 else None


def _page(chunk: Chunk) -> object:
    return next((chunk.metadata[key] for key in _PAGE_KEYS if key in chunk.metadata), None)


def _continues(before: Chunk, chunk: Chunk) -> bool:
    """Whether `chunk` is shown to follow on from `before`, though neither names a source."""
    if chunk.previous:
        return chunk.previous == before.id
    earlier, start = _offset(before.start), _offset(chunk.start)
    return (
        earlier is not None
        and start is not None
        and earlier < start <= earlier + len(before.text) + _LONGEST_GAP
    )


def _in_order(chunks: Sequence[Chunk], group: list[int]) -> Iterator[list[int]]:
    by_page: dict[str, list[int]] = {}
    for at in group:
        by_page.setdefault(str(_page(chunks[at])), []).append(at)
    pages = sorted(by_page, key=int) if all(_offset(page) is not None for page in by_page) else by_page
    ordered = [at for page in pages for at in _page_in_order(chunks, by_page[page])]
    document: list[int] = []
    opened: set[Hashable] = set()
    for at in ordered:
        # Offsets start again on each page and under each header. Elsewhere, another document has begun.
        if chunks[at].start == 0 and not chunks[at].parent:
            part = str(_page(chunks[at])), tuple(headers(chunks[at].metadata))
            if part in opened and not part[1]:
                yield document
                document, opened = [], set()
            opened.add(part)
        document.append(at)
    yield document


def _page_in_order(chunks: Sequence[Chunk], page: list[int]) -> list[int]:
    """By their offsets if each has its own, or else along the links between them, or else as they came."""
    offsets = {_offset(chunks[at].start): at for at in page}
    if None not in offsets and len(offsets) == len(page):
        return [offsets[offset] for offset in sorted(offsets)]  # type: ignore[type-var]
    ids = {chunks[at].id for at in page} - {None}
    following = {chunks[at].previous: at for at in page if chunks[at].previous in ids}
    linked = set(following.values())
    ordered = []
    for head in page:
        at = None if head in linked else head
        while at is not None:
            ordered.append(at)
            at = following.pop(chunks[at].id, None)
    return ordered if len(ordered) == len(page) else page  # Links may form a ring.


def rejoin(chunks: Sequence[Chunk]) -> tuple[str, list[int]]:
    """The text that a document's chunks were cut from, as nearly as they show it, and where each starts.

    What two of them share appears once, and headings that a splitter moved to the metadata are put back.
    """
    parts: list[str] = []
    starts, length = [], 0
    for before, chunk in zip([Chunk("", {}), *chunks], chunks, strict=False):
        headings = _moved_headings(before, chunk)
        shared = 0 if headings or not length else _overlap(before, chunk)
        gap = "" if shared or not length else _gap(before, chunk)
        starts.append(length + len(gap) + len(headings) - shared)
        parts.append(f"{gap}{headings}{chunk.text[shared:]}")
        length += len(parts[-1])
    return "".join(parts), starts


def _distance(before: Chunk, chunk: Chunk) -> int | None:
    """From the end of one to the start of the next, where their offsets say."""
    earlier, start = _offset(before.start), _offset(chunk.start)
    if earlier is None or start is None or start <= earlier or _page(before) != _page(chunk):
        return None
    return start - earlier - len(before.text)


def _gap(before: Chunk, chunk: Chunk) -> str:
    """The white space that the splitter dropped: a paragraph's end, unless something shows otherwise."""
    distance = _distance(before, chunk)
    if distance == 0:
        return ""
    runs_on = distance == 1 or chunk.text.startswith(("---", "===")) or _UNFINISHED.search(before.text[-8:])
    return "\n" if runs_on else "\n\n"


def _overlap(before: Chunk, chunk: Chunk) -> int:
    """How many characters at the start of `chunk` repeat the end of `before`."""
    distance = _distance(before, chunk)
    if distance is not None and (distance >= 0 or chunk.text.startswith(before.text[distance:])):
        return max(-distance, 0)
    if not (word := _FIRST_WORD.match(chunk.text)):
        return 0
    at = before.text.find(word[0], max(len(before.text) - len(chunk.text), 0))
    while at >= 0:
        shared = len(before.text) - at
        if chunk.text.startswith(before.text[at : at + 50]) and chunk.text.startswith(before.text[at:]):
            whole_words = before.text[at - 1 : at].isspace() and not chunk.text[shared : shared + 1].strip()
            if whole_words or shared >= _SURE_OVERLAP:
                return shared
        at = before.text.find(word[0], at + 1)
    return 0


def _moved_headings(before: Chunk, chunk: Chunk) -> str:
    above = headers(chunk.metadata)
    if not above or above == (earlier := headers(before.metadata)):
        return ""
    kept = next(
        (n for n, (old, new) in enumerate(zip(earlier, above, strict=False)) if old != new), len(earlier)
    )
    in_text = {plain(line) for each in (before, chunk) for line in _HEADING_LINE.findall(each.text)}
    # Fewer headers than before mean a return to the innermost of them.
    changed = above[min(kept, len(above) - 1) :] if not in_text else above[kept:]
    return "".join(f"{'#' * level} {words}\n\n" for level, words in changed if words not in in_text)
