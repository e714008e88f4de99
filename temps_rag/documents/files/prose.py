"""Prose: a passage for each paragraph, under the title, headings and dates above it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from temps_rag.documents.day_order import settle
from temps_rag.documents.files.blocks import Block, blocks, front_matter
from temps_rag.documents.files.chunks import Chunk, cut
from temps_rag.documents.files.date_fields import date_fields, dating_fields, record_dates
from temps_rag.documents.metadata import words_in_name
from temps_rag.documents.outline import dating, outline
from temps_rag.times import Conventions, find_dates, read_date

# "Thanks, Dana" is no passage, but under its mail's subject it would look like a good one.
_SCRAP = re.compile(r"[^\d\n]{1,20},\s[^\d.]{1,30}")


def read_prose(source: PurePath, text: str, date_keys: Sequence[str], day_first: bool | None) -> list[Chunk]:
    """A passage takes its date from its line or section, or else the front matter or the file's name."""
    fields, body = front_matter(text)
    record = [(1, fields)]
    keys = [key for key in date_keys if key in fields]
    keys = keys or dating_fields(record, date_fields(record, [key for key in fields if key != "title"]))
    (stated,) = record_dates(source, record, keys)
    days = read_date(stated or find_dates([{"path": source}])[0])
    title = fields["title"] if isinstance(fields.get("title"), str) else ""
    name = words_in_name({"source": source})
    chunks, line = [], 1
    for start, opening, end, above in outline(body, days, Conventions(day_first=bool(day_first))):
        heading = dating(above, dated=days is not None)
        date = heading.date.written if heading and heading.date else stated or source
        has_title = any(each.level == 1 and each.words for each in above)
        context = [title or ("" if has_title else name), *(each.words for each in above)]
        first_line = line + body.count("\n", start, opening)
        for block in _joined(blocks(body[opening:end], first_line)):
            chunks += cut(source, block.line, block.text, context, settle(date, day_first, block.line))
        line += body.count("\n", start, end)
    if chunks or not body.strip():
        return chunks
    return cut(source, 1, body, [title or name], settle(stated or source, day_first, 1))


def _joined(parts: Iterator[Block]) -> list[Block]:
    """Lead-ins, greetings and sign-offs go with the paragraph beside them."""
    joined: list[Block] = []
    for block in parts:
        if joined and (joined[-1].text.rstrip().endswith((":", ",")) or _SCRAP.fullmatch(block.text.strip())):
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text}\n{block.text}")
        else:
            joined.append(block)
    return joined
