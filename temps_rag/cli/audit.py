"""`temps-rag audit FOLDER`: what dates your own files, and what looks wrong with that."""

import argparse
import json
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from temps_rag.cli import folder_options

if TYPE_CHECKING:
    from temps_rag.cli.files.chunks import FileChunk
    from temps_rag.documents.audit.findings import Finding
    from temps_rag.documents.audit.survey import DatedChunk, Document
    from temps_rag.times import Conventions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    folder_options.add_arguments(parser)
    add = parser.add_argument
    add("--now", metavar="DATE", help="dates after this ISO date are in the future (default: today)")
    add("--version-key", metavar="FIELD", help="the field that the versions of one document share")
    add("--json", action="store_true", help="print the report as JSON")


def run(arguments: argparse.Namespace) -> int:
    """Files that cannot be read are among the findings, and make the exit status 1."""
    from tqdm import tqdm

    from temps_rag.clock import read_clock
    from temps_rag.documents.audit.findings import Checks
    from temps_rag.eval.audit import summarise
    from temps_rag.times import Conventions

    today = read_clock(arguments.now).today
    folder = folder_options.read(arguments, "audit")
    conventions = Conventions(
        day_first=folder.day_first, fiscal_start=arguments.fiscal_start, language=arguments.language
    )
    chunks = tqdm(folder.chunks, desc="auditing", unit="chunk", delay=1)
    by_document = groupby(chunks, lambda chunk: id(chunk.origin))
    documents = [_document(list(group), conventions) for _, group in by_document]
    version_key = arguments.version_key and arguments.version_key.strip().lower()
    checks = Checks(documents, conventions, today, version_key, _as_flag)
    report = summarise(documents, [*_left_out(folder.problems), *checks.findings()])
    print(json.dumps(report) if arguments.json else report)
    return 1 if folder.problems else 0


def _document(chunks: Sequence["FileChunk"], conventions: "Conventions") -> "Document":
    from temps_rag.documents.audit import survey
    from temps_rag.times import read_date

    first, path = chunks[0], chunks[0].source.as_posix()
    own = next((chunk.date for chunk in chunks if not chunk.by_heading), first.origin.date)
    return survey.Document(
        name=path if first.origin.is_whole_file else f"{path}:{first.line}",
        fields=survey.flattened(first.origin.fields),
        date_keys=first.origin.date_keys,
        days=read_date(own, conventions),
        in_name=survey.date_in_name([path], conventions) if first.origin.is_whole_file else None,
        chunks=[_dated(chunk, conventions) for chunk in chunks],
        # A file whose own date is ambiguous has been left out.
        ambiguous=survey.ambiguous_date([], [chunk.text for chunk in chunks], conventions),
    )


def _dated(chunk: "FileChunk", conventions: "Conventions") -> "DatedChunk":
    from temps_rag.documents.audit import survey
    from temps_rag.times import Interval, read_date, scan

    if days := read_date(chunk.date, conventions):
        source = survey.dated_by(chunk.origin.date_keys)
        is_new = chunk.by_heading and days != chunk.origin.date
        return survey.DatedChunk(chunk.text, survey.HEADING if is_new else source, days, chunk.by_heading)
    if chunk.reported:
        return survey.DatedChunk(chunk.text, survey.REPORTED, chunk.reported)
    named = (Interval(each.first, each.last) for each in scan(chunk.text, None, conventions))
    days = next((each for each in named if each != (None, None)), None)
    return survey.DatedChunk(chunk.text, survey.TEXT if days else survey.UNDATED, days)


def _left_out(problems: Sequence[str]) -> Iterator["Finding"]:
    from temps_rag.documents.audit.findings import counted, finding
    from temps_rag.documents.day_order import REMEDY

    if found := [problem.removesuffix(f" {REMEDY}") for problem in problems if problem.endswith(REMEDY)]:
        message = f"A date that could be day first or month first keeps {counted(len(found), 'file')} out."
        yield finding("ambiguous", len(found), message, found[0], "Pass --day-first or --month-first.")
    if found := [problem for problem in problems if not problem.endswith(REMEDY)]:
        message = f"{counted(len(found), 'file')} cannot be read."
        yield finding(
            "unreadable", len(found), message, found[0], "Save each as UTF-8 text, or pass --encoding."
        )


def _as_flag(name: str, value: object) -> str:
    if name == "day_first":
        return "--day-first" if value else "--month-first"
    values = value if isinstance(value, list) else [value]
    return " ".join(f"--{name.replace('_', '-')} {shlex.quote(str(each))}" for each in values)
