"""Where prose states the date of what follows: a heading, a mail's header, a dateline, a log's entry."""

import re
from collections.abc import Iterator
from email import message_from_string
from typing import NamedTuple

from temps_rag.folder.blocks import Block
from temps_rag.folder.date_fields import is_date
from temps_rag.times import Conventions, scan

# A mail's header and a dateline rank below Markdown's six levels of heading.
_MAIL, _DATELINE = 7, 8
_LABEL = re.compile(r"\W*(?:(?:date|dated|published|posted|sent|updated)(?: on)?\b)?\W*", re.I)
_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+")
_CLOCK = re.compile(
    r"(?:T|,? +(?:at )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m\b)?(?: ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d)\b)?",
    re.I,
)
_SEPARATOR = re.compile(r"[*_\])]*(?:\s*[:|–—-][*_]*(?!\S)|(?<=\])|\t)\s*")
_ATTRIBUTION = re.compile(r"On ([\s\S]{8,200}?)wrote:\s*>")
_PUNCTUATION = " \t*_:,.|–—-"
_DATE_WITHIN = 80


class Heading(NamedTuple):
    """What holds for the text below it, until the next heading of its level."""

    level: int
    words: str
    date: str | None = None
    precise: bool = False
    """Whether the date is a month or less."""


class Entry(NamedTuple):
    line: int
    text: str
    date: str | None = None


class _Date(NamedTuple):
    start: int
    end: int
    written: str
    precise: bool


def heading(level: int, text: str, year: int | None) -> Heading:
    """A heading's date, and its words. A day or a month is taken out of them."""
    dates = _dates(text, year)
    if len(dates) != 1:
        return Heading(level, text)
    start, end, written, precise = dates[0]
    if precise:
        rest = re.sub(r"\(\s*\)|\[\s*\]", "", f"{text[:start]} {text[end:]}").strip(_PUNCTUATION)
        text = "" if _LABEL.fullmatch(rest) else rest
    return Heading(level, text, written, precise)


def entries(block: Block, year: int | None) -> Iterator[Heading | Entry]:
    """`block`, cut at a mail's header, at each date alone on a line, and at each line that a date leads."""
    if block.verbatim:
        yield Entry(block.line, block.text)
        return
    lines = block.text.split("\n")
    header, skipped = _mail_header(lines)
    if header:
        yield header
    start, date = skipped, None
    for at in range(skipped, len(lines)):
        line = lines[at]
        # Within a paragraph, a date at the start of a line may just be where a sentence was wrapped.
        apart = at == start or date or lines[at - 1].rstrip().endswith((".", "!", "?", ":"))
        bullet = _BULLET.match(line)
        led = (
            _led_by_date(line[bullet.end() if bullet else 0 :], year)
            if apart or bullet or ":" in line[:12]
            else None
        )
        if led or (bullet and date and not line[0].isspace()):
            yield Entry(block.line + start, "\n".join(lines[start:at]), date)
            start, date = at, None
        if led and led[1]:
            date, lines[at] = led
        elif led:
            yield Heading(_DATELINE, "", led[0], precise=True)
            start = at + 1
    yield Entry(block.line + start, "\n".join(lines[start:]), date)


def quoted_date(text: str) -> str | None:
    """When a quotation under "On 4 March 2024, Dana wrote:" was written."""
    found = _ATTRIBUTION.match(text)
    return next((date.written for date in _dates(found[1], None) if date.precise), None) if found else None


def _mail_header(lines: list[str]) -> tuple[Heading | None, int]:
    """The header that `lines` open with, if any, and how many lines it takes."""
    banner = int(lines[0].startswith("--"))  # "-----Original Message-----"
    mail = message_from_string("\n".join(lines[banner:]))
    date = " ".join(str(mail["date"] or mail["sent"] or "").split())
    if not (mail["from"] or mail["subject"]) or not is_date(date):
        return None, 0
    subject = re.sub(r"(?i)^(?:(?:re|fwd?):\s*)+", "", str(mail["subject"] or "").strip())
    sender = re.sub(r"(?<=\S)\s*<.*", "", str(mail["from"] or "")).strip('" \t')
    is_field = re.compile(r"[!-9;-~]+:|[ \t]|From ").match
    taken = next((at for at in range(banner, len(lines)) if not is_field(lines[at])), len(lines))
    words = ". ".join(filter(None, [subject, sender and f"From {sender}"]))
    return Heading(_MAIL, words, date, precise=True), taken


def _led_by_date(line: str, year: int | None) -> tuple[str, str] | None:
    """The day or month that opens `line` without being part of a sentence, and the rest of the line."""
    if not re.search(r"\d", line[:40]):
        return None
    dates = _dates(line[:_DATE_WITHIN], year)
    if not dates or not dates[0].precise or not _LABEL.fullmatch(line[: dates[0].start]):
        return None
    rest = line[dates[0].end :]
    if not re.search(r"\w", rest):
        return dates[0].written, ""
    if mark := _SEPARATOR.match(rest):
        return dates[0].written, rest[mark.end() :]
    if re.match(r"[*_]*\s+[^a-z\s]", rest) or (":" in dates[0].written and rest[0].isspace()):
        return dates[0].written, rest.lstrip("*_")
    return None


def _dates(text: str, year: int | None) -> list[_Date]:
    """The closed periods that `text` names. "3 March" is in `year`, where one is known."""
    found = []
    for time in scan(text, None, Conventions(), question=text.isdecimal()):
        if time.first is not None and time.last is not None:
            clock = _CLOCK.match(text, time.end)
            end = clock.end() if clock and is_date(text[time.start : clock.end()]) else time.end
            found.append(_Date(time.start, end, text[time.start : end], time.last - time.first < 31))
    if not found and year:
        end = len(re.split(r"[:|–—]| - ", text)[0].rstrip(_PUNCTUATION))
        dated = _dates(f"{text[:end]} {year}", None)
        found = [date._replace(end=end) for date in dated if date.precise and date.start < end < date.end]
    return found
