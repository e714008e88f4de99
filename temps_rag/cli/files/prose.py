"""Prose: a passage for each paragraph, under the title, headings and dates above it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from temps_rag.cli.files.blocks import Block, blocks, front_matter
from temps_rag.cli.files.chunks import FileChunk, Origin, Place, cut
from temps_rag.cli.files.date_fields import date_fields, dating_fields, keys_of, record_dates
from temps_rag.cli.files.draft import Draft
from temps_rag.documents.day_order import depends_on_order, settle
from temps_rag.documents.headings import Date
from temps_rag.documents.metadata import words_in_name
from temps_rag.documents.outline import dating, read_document
from temps_rag.documents.reports import issuer
from temps_rag.times import Conventions, find_dates, read_date

# "Thanks, Dana" is no passage, but under its mail's subject it would look like a good one.
_SCRAP = re.compile(r"[^\d\n]{1,20},\s[^\d.]{1,30}")


def read_markdown(text: str) -> Draft:
    fields, body = front_matter(text)
    lines = body.split("\n")
    return Draft(fields, lines=lines, places=[Place(line + 1) for line in range(len(lines))])


def read_prose(
    source: PurePath, draft: Draft, date_keys: Sequence[str], conventions: Conventions
) -> list[FileChunk]:
    """A passage takes its date from its line or section, or else the front matter or the file's name."""
    fields, text = draft.fields, "\n".join(draft.lines)
    if not text.strip():
        return []
    record = [(1, fields)]
    keys = [key for key in date_keys if key in fields]
    keys = keys or dating_fields(record, date_fields(record, [key for key in fields if key != "title"]))
    (stated,) = record_dates(source, record, keys)
    named, exported = find_dates([{"path": source}, {"creationdate": draft.exported}], None, conventions)
    whole = stated or (source if named else exported)
    days = read_date(stated or named or exported, conventions)
    origin = Origin(fields, keys_of(fields, keys, stated), days)
    if exported and not (stated or named):
        origin = Origin(fields | {"creationdate": exported}, ("creationdate",), days)
    title = issuer(text) or (fields["title"] if isinstance(fields.get("title"), str) else "")
    name = words_in_name({"source": source})
    sections, reported = read_document(text, title, days, conventions)

    def chunks_of(block: Block, context: list[str], own: Date | None) -> list[FileChunk]:
        date = settle(_value(own) if own else whole, conventions, draft.places[block.line].line)
        return cut(
            source,
            block.text,
            lambda below: draft.places[block.line + below],
            context,
            date,
            origin,
            reported,
            bool(own),
        )

    chunks, line = [], 0
    for (start, body, end, above), following in zip(sections, [*sections[1:], None], strict=True):
        is_empty = above and above[-1].words and not text[body:end].strip()
        if is_empty and not (following and above[-1] in following.above):
            body = start  # A heading with nothing under it is a passage of its own.
        heading = dating(above, days)
        has_title = any(each.level == 1 and each.words for each in above)
        # A forwarded mail has its own subject and sender.
        is_forwarded = above and above[-1].style == "quote" and above[-1].words
        words = [each.words for each in above if not (is_forwarded and each.style == "mail")]
        context = [title or ("" if has_title else name), *words]
        for block in _joined(blocks(text[body:end], line + text.count("\n", start, body))):
            chunks += chunks_of(block, context, heading.date if heading else None)
        line += text.count("\n", start, end)
    return chunks or chunks_of(Block(0, text), [title or name], None)


def _value(date: Date) -> object:
    """Its days, as they were read in the file's language; or its text, if it has a clock or an order."""
    return date.written if ":" in date.written or depends_on_order(date.written) else date.days


def _joined(parts: Iterator[Block]) -> list[Block]:
    """Lead-ins, greetings and sign-offs go with the paragraph beside them."""
    joined: list[Block] = []
    for block in parts:
        if joined and (joined[-1].text.rstrip().endswith((":", ",")) or _SCRAP.fullmatch(block.text.strip())):
            line, text = joined[-1]
            breaks = "\n" * (block.line - line - text.count("\n"))
            joined[-1] = Block(line, f"{text}{breaks}{block.text}")
        else:
            joined.append(block)
    return joined
