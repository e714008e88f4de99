"""Text and Markdown: a passage for each paragraph, under the title, headings and dates above it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from temps_rag.folder.blocks import blocks, front_matter
from temps_rag.folder.chunks import Chunk, cut
from temps_rag.folder.date_fields import date_fields, dating_fields, record_dates
from temps_rag.folder.datelines import Entry, Heading, entries, heading, quoted_date
from temps_rag.folder.day_order import settle
from temps_rag.times import find_dates, read_date

# "Thanks, Dana" is no passage, but under its mail's subject it would look like a good one.
_SCRAP = re.compile(r"[^\d\n]{1,20},\s[^\d.]{1,30}")


class _Placed(NamedTuple):
    entry: Entry
    above: tuple[Heading, ...]


def read_prose(source: PurePath, text: str, date_keys: Sequence[str], day_first: bool | None) -> list[Chunk]:
    """A passage takes its date from its line or section, or else the front matter or the file's name."""
    fields, body = front_matter(text)
    record = [(1, fields)]
    keys = [key for key in date_keys if key in fields]
    keys = keys or dating_fields(record, date_fields(record, [key for key in fields if key != "title"]))
    (stated,) = record_dates(source, record, keys)
    (named,) = find_dates([{"path": source}])
    title = fields["title"] if isinstance(fields.get("title"), str) else ""
    placed = _joined(_place(body, stated, named)) or [_Placed(Entry(1, body), ())]
    chunks = []
    for entry, above in placed:
        precise = [each.date for each in above if each.precise]
        vague = [each.date for each in above if each.date and not named]
        own = entry.date or quoted_date(entry.text)
        date = own or next(reversed(precise), None) or stated or next(reversed(vague), source)
        top = title or ("" if any(each.level == 1 and each.words for each in above) else _words_in(source))
        context = [top, *(each.words for each in above)]
        chunks += cut(source, entry.line, entry.text, context, settle(date, day_first, entry.line))
    return chunks


def _place(body: str, stated: object, named: object) -> Iterator[_Placed]:
    above: tuple[Heading, ...] = ()
    for number, block in enumerate(blocks(body)):
        outer = [each.date for each in above if not block.level or each.level < block.level]
        year = next(filter(None, map(_year, [*reversed(outer), stated, named])), None)
        if number == 0 and block.level == 1 and stated:
            # A title's date is what the text is about; the front matter says when it was written.
            above = (Heading(1, block.text),)
            continue
        for part in [heading(block.level, block.text, year)] if block.level else entries(block, year):
            if isinstance(part, Heading):
                above = (*(each for each in above if each.level < part.level), part)
            elif part.text.strip():
                yield _Placed(part, above)


def _joined(parts: Iterator[_Placed]) -> list[_Placed]:
    """Lead-ins, greetings and sign-offs go with the paragraph beside them."""
    joined: list[_Placed] = []
    for entry, above in parts:
        last = joined[-1].entry if joined and joined[-1].above == above else None
        together = last and (last.text.rstrip().endswith((":", ",")) or _SCRAP.fullmatch(entry.text.strip()))
        if last and together and last.date == entry.date:
            joined[-1] = _Placed(last._replace(text=f"{last.text}\n{entry.text}"), above)
        else:
            joined.append(_Placed(entry, above))
    return joined


def _year(date: object) -> int | None:
    """The year of a month, a quarter or a year. A single day may be beside a new year, so it lends none."""
    days = read_date(date)
    if not days or days.first is None or days.last is None or days.last - days.first < 27:
        return None
    first, last = (np.array(days, "M8[D]").astype("M8[Y]").astype(int) + 1970).tolist()
    return first if first == last else None


def _words_in(source: PurePath) -> str:
    return " ".join(re.findall(r"[^\W\d_]{2,}", source.stem))
