"""Every file of a folder, each read by its kind. One that cannot be read costs only itself."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from tqdm import tqdm

from temps_rag.cli.files.chunks import FileChunk
from temps_rag.cli.files.draft import Draft
from temps_rag.cli.files.html import read_html
from temps_rag.cli.files.mail import read_mail, read_mailbox
from temps_rag.cli.files.pdf import read_pdf
from temps_rag.cli.files.prose import read_markdown, read_prose
from temps_rag.cli.files.records import read_records
from temps_rag.cli.files.rst import read_rst
from temps_rag.cli.files.tables import csv_records, json_records
from temps_rag.documents.day_order import language_order
from temps_rag.times import Conventions
from temps_rag.times.values import shown_order

_TABLES = {".csv": csv_records, ".tsv": csv_records, ".jsonl": json_records, ".ndjson": json_records}
_PROSE = dict.fromkeys((".txt", ".md", ".markdown"), read_markdown)
_PROSE |= {".rst": read_rst, ".html": read_html, ".htm": read_html}
_MAIL = {".eml": read_mail, ".mbox": read_mailbox}
SUFFIXES = (*_PROSE, ".pdf", *_MAIL, *_TABLES)
# A log saved from a terminal keeps its colour codes, which would run into its words and dates.
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_INSTALLED = ("node_modules", "site-packages")
_ENCODING_REMEDY = "save it as UTF-8, or name its encoding with --encoding"


@dataclass
class Folder:
    chunks: list[FileChunk] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """A message for each file that was left out."""
    skipped: list[PurePath] = field(default_factory=list)
    """The files of a kind that is not read."""
    day_first: bool | None = None
    """As it was given, or as the folder's dates show it; None if they don't."""


def read_folder(
    root: Path,
    *,
    text_keys: Sequence[str] = (),
    date_keys: Sequence[str] = (),
    day_first: bool | None = None,
    fiscal_start: int = 1,
    language: str | None = None,
    encoding: str = "utf-8-sig",
    progress: bool = False,
) -> Folder:
    """Read the files under `root`, or the one file that it names. Hidden files and packages are skipped."""
    if not root.exists():
        raise FileNotFoundError(f"{root} does not exist")
    folder = Folder()
    text_keys, date_keys = ([key.strip().lower() for key in keys] for keys in (text_keys, date_keys))
    files = list(_files(root, lambda error: folder.problems.append(f"{error.filename}: {error.strerror}")))
    conventions = Conventions(day_first=day_first, fiscal_start=fiscal_start, language=language)
    contents: list[tuple[PurePath, Draft | str]] = []
    for path in tqdm(files, desc="opening", unit="file", delay=1, disable=not progress):
        source = PurePath(path.relative_to(root if root.is_dir() else root.parent))
        if path.suffix.lower() not in SUFFIXES:
            folder.skipped.append(source)
            continue
        with _leaving_out(source, folder):
            contents += [(source, content) for content in _contents(path, encoding)]
    # A table's dates come from one program, so they vouch for each other; so do those of one person's notes.
    notes = shown_order(
        "\n".join([str(source), str(each.fields), *each.lines])
        for source, each in contents
        if isinstance(each, Draft)
    )
    orders = set()
    for source, content in tqdm(contents, desc="reading", unit="file", delay=1, disable=not progress):
        shown = notes if isinstance(content, Draft) else shown_order([str(source), content])
        order = next((each for each in (conventions.day_first, shown) if each is not None), None)
        orders.add(order)
        if order is None:
            text = "\n".join(content.lines) if isinstance(content, Draft) else content
            order = language_order(f"{source}\n{text}", conventions)
        own = replace(conventions, day_first=order)
        with _leaving_out(source, folder):
            if isinstance(content, Draft):
                folder.chunks += read_prose(source, content, date_keys, own)
            else:
                records = _TABLES[source.suffix.lower()](content)
                folder.chunks += read_records(source, records, text_keys, date_keys, own)
    orders.discard(None)
    folder.day_first = orders.pop() if len(orders) == 1 else conventions.day_first
    return folder


@contextmanager
def _leaving_out(source: PurePath, folder: Folder) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        folder.problems.append(f"{source}: {getattr(error, 'strerror', None) or error}")


def _files(root: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    walk = os.walk(root, onerror=on_error) if root.is_dir() else [(str(root.parent), [], [root.name])]
    for parent, folders, names in walk:
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _INSTALLED)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _contents(path: Path, encoding: str) -> Sequence[Draft | str]:
    """The documents in a file: prose as Markdown, and a table as it is written."""
    if path.exists() and not path.is_file():
        raise ValueError("it is not a regular file")
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        return [read_pdf(path)]
    if suffix in _MAIL:
        return _MAIL[suffix](path.read_bytes(), encoding)
    text = _text(path, encoding)
    return [_PROSE[suffix](text) if suffix in _PROSE else text]


def _text(path: Path, encoding: str) -> str:
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError as error:
        name = encoding.removesuffix("-sig").upper()
        raise ValueError(f"it is not {name} text: {_ENCODING_REMEDY}") from error
    if "\0" in text:
        raise ValueError(f"it holds NUL bytes, as binary and UTF-16 files do: {_ENCODING_REMEDY}")
    return _COLOUR.sub("", text)
