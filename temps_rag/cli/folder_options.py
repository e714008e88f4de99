"""The options that say how to read a folder, which `search` and `audit` share."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from temps_rag.display import one_line

if TYPE_CHECKING:
    from temps_rag.cli.files.walk import Folder

logger = logging.getLogger(__name__)

_MOST_NAMED = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, help="a folder of text, Markdown, reST, HTML, PDF, mail and tables, or one file")
    add(
        "--text-key", action="append", default=[], metavar="FIELD", help="the field with the text; repeatable"
    )
    add(
        "--date-key",
        action="append",
        default=[],
        metavar="FIELD",
        help="the field with the date; repeat it for fallbacks, or for a start and an end",
    )
    order = parser.add_mutually_exclusive_group().add_argument
    order("--day-first", action="store_true", default=None, help="03/04/2020 is 3 April")
    order("--month-first", action="store_false", default=None, dest="day_first", help="03/04/2020 is March 4")
    add("--fiscal-start", type=int, default=1, metavar="MONTH", help="the fiscal year's first month, 1 to 12")
    add("--encoding", type=_encoding, default="utf-8-sig", help="of the files (default: UTF-8)")
    add("--language", metavar="CODE", help="such as de, en-GB or de,fr (default: detected)")


def read(arguments: argparse.Namespace, purpose: str) -> "Folder":
    from temps_rag.cli.files.walk import SUFFIXES, read_folder

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # It reports each flaw that it works around.
    folder = read_folder(
        arguments.folder,
        text_keys=arguments.text_key,
        date_keys=arguments.date_key,
        day_first=arguments.day_first,
        fiscal_start=arguments.fiscal_start,
        language=arguments.language,
        encoding=arguments.encoding,
        progress=True,
    )
    for problem in folder.problems:
        logger.warning("left out %s", one_line(problem, 400))
    if folder.skipped:
        logger.warning("%s", _skipped(folder.skipped))
    if not folder.chunks:
        cause = "no file was read" if folder.problems else f"the files read are {', '.join(SUFFIXES)}"
        raise ValueError(f"{arguments.folder} has no text to {purpose}; {cause}")
    return folder


def _skipped(files: Sequence[PurePath]) -> str:
    """One line that names the files of each kind that is not read, or the first few of them."""
    by_kind: dict[str, list[str]] = {}
    for file in files:
        by_kind.setdefault(file.suffix.lower(), []).append(file.as_posix())
    kinds = (
        ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if (more := len(names[_MOST_NAMED:])) else "")
        for names in by_kind.values()
    )
    return one_line(f"skipped {len(files)} file(s) of a kind that is not read: {'; '.join(kinds)}", 2000)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None
    return name
