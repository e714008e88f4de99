"""The messages in a text that have dates of their own: mails, quoted and forwarded mail, and chat lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from temps_rag.text.language import detect_language
from temps_rag.timeline.caching import cached_by_text
from temps_rag.timeline.message_headers import MBOX_SEPARATOR, Header, depth_at, find_headers
from temps_rag.timeline.vocabulary import document_words
from temps_rag.times import Conventions, Interval, Mention, day_number, scan
from temps_rag.times.values import NUMERIC_DATE, moment_in, shown_order

_MORNING, _AFTERNOON = document_words("morning"), document_words("afternoon")
_HALF_FIRST = re.compile(rf"(?:{_MORNING}|(?P<late>{_AFTERNOON})) ?(?P<clock>\d\d?:\d\d(?::\d\d)?)")
_SPACED_HALF = re.compile(r"(?<=\d)\s([ap])\.?\s?m\b\.?", re.I)
_LINE_WITH_TEXT = re.compile(r"^[> \t]*[^>\s].*", re.M)
_PARAGRAPH_END = re.compile(r"\n[ \t\r]*\n|\n\s*```")


class Message(NamedTuple):
    """`text[start:body]` is its header, and `text[body:end]` what it says.

    A message that another interrupts, as a quote does a reply, goes on as a second one with no header.
    """

    start: int
    body: int
    end: int
    header: Header
    moment: date
    """A datetime where the header has a clock time."""
    guessed: str = ""
    """The date as it is written, where nothing showed whether its day or its month comes first."""

    @property
    def days(self) -> Interval:
        """Its day, in its writer's zone."""
        return Interval(day_number(self.moment), day_number(self.moment))


class Part(NamedTuple):
    """A stretch of a text, and the message that it belongs to, if any."""

    start: int
    end: int
    message: Message | None = None


def find_messages(text: str, near: int | None, conventions: Conventions) -> tuple[Message, ...]:
    """The messages in `text`, in order. `near` is the day of its document. One with no date is not listed."""
    # Every kind of header has a colon, and most prose has none.
    return _messages(text, near, conventions) if ":" in text or "：" in text else ()


@cached_by_text
def _messages(text: str, near: int | None, conventions: Conventions) -> tuple[Message, ...]:
    if not (headers := find_headers(text)):
        return ()
    opened, enclosing, opening = [], near, len(text) - len(text.lstrip())
    for message in _dated(text, headers, near, conventions):
        day, header = day_number(message.moment), message.header
        # Many mail programs quote by printing the older mail's header, and nothing else, under the reply.
        is_older = enclosing is not None and day < enclosing and header.start > opening
        if header.kind == "mail" and is_older and not text.startswith(MBOX_SEPARATOR, header.start):
            message = message._replace(header=header._replace(kind="quote"))
        elif header.kind == "mail":
            enclosing = day
        opened.append(message)
    return tuple(_with_ends(text, opened))


def parts_of(text: str, messages: Sequence[Message]) -> Iterator[Part]:
    """Each message's subject and body, and the text between messages. The rest of a header is left out."""
    done = 0
    for message in messages:
        if text[done : message.start].strip():
            yield Part(done, message.start)
        if message.start < message.header.subject[1] <= message.body:
            yield Part(*message.header.subject, message)
        yield Part(message.body, message.end, message)
        done = message.end
    if text[done:].strip():
        yield Part(done, len(text))


def scan_by_message(text: str, anchor: int | None, conventions: Conventions) -> list[Mention]:
    """As `scan`, but a message's relative words count from its own day, which its header names."""
    if not (messages := find_messages(text, anchor, conventions)):
        return scan(text, anchor, conventions)
    found = [
        Mention(each.start, each.body, day, day, "period", (day, day), (day, day))
        for each in messages
        if each.start < each.body and (day := each.days.first) is not None
    ]
    for start, end, message in parts_of(text, messages):
        mentions = scan(text[start:end], message.days.first if message else anchor, conventions)
        found += [each._replace(start=start + each.start, end=start + each.end) for each in mentions]
    return sorted(found, key=lambda mention: mention.start)


def _dated(text: str, headers: list[Header], near: int | None, conventions: Conventions) -> list[Message]:
    """The headers that hold a day, as empty messages. All are read in one order of day and month."""
    language = detect_language(text, conventions.codes)

    def read(order: bool | None) -> list[Message]:
        own = replace(conventions, day_first=order)
        moments = ((each, _moment(each.written, near, own, language)) for each in headers)
        return [Message(each.start, each.body, each.body, each, moment) for each, moment in moments if moment]

    order = conventions.day_first
    if order is None:
        order = shown_order(header.written for header in headers)
    if order is None and any(NUMERIC_DATE.search(header.written) for header in headers):
        order = shown_order([text])
        if order is None:
            # On a tie the first wins, which is the order of the text's language.
            likeliest = min(map(read, (None, False, True)), key=lambda each: _implausibility(each, near))
            is_guess = near is None and read(False) != read(True)
            return [_as_guess(message) for message in likeliest] if is_guess else likeliest
    return read(order)


def _as_guess(message: Message) -> Message:
    written = NUMERIC_DATE.search(message.header.written)
    return message._replace(guessed=written[0]) if written else message


def _implausibility(messages: Sequence[Message], near: int | None) -> tuple[int, int]:
    """How many quotes are later than their reply, and how far apart the messages lie, in days."""
    days = [day_number(message.moment) for message in messages]
    if near is None:
        return 0, sum(abs(one - other) for one, other in pairwise(days))
    late = sum(
        day > near + 1 for day, each in zip(days, messages, strict=True) if each.header.kind == "quote"
    )
    return late, sum(abs(one - other) for one, other in pairwise([near, *days]))


def _moment(written: str, near: int | None, conventions: Conventions, language: str) -> date | None:
    written = _HALF_FIRST.sub(lambda found: f" {found['clock']} {'pm' if found['late'] else 'am'}", written)
    return moment_in(_SPACED_HALF.sub(r" \1m", written), near, conventions, language)


def _with_ends(text: str, opened: Sequence[Message]) -> Iterator[Message]:
    """Each line belongs to the latest header that has no more quote signs than it has."""
    is_export = bool(opened) and not text[: opened[0].start].strip()
    owners: dict[int, Message] = {}
    for message, limit in zip(opened, [*(each.start for each in opened[1:]), len(text)], strict=False):
        depth = message.header.depth
        if message.header.kind == "chat":
            # Where a few lines of a chat or a log are pasted into a document, the document goes on below.
            gap = None if is_export else _PARAGRAPH_END.search(text, message.body, limit)
            yield message._replace(end=gap.start() + 1 if gap else limit)
            continue
        owners = {level: owner for level, owner in owners.items() if level < depth} | {depth: message}
        current: Message | None = message
        for line in _LINE_WITH_TEXT.finditer(text, message.body, limit):
            signs = depth_at(text, line.start())
            owner = owners.get(max((level for level in owners if level <= signs), default=-1))
            if (owner and owner.header) != (current and current.header):
                yield from [current._replace(end=line.start())] if current else ()
                current = owner and owner._replace(start=line.start(), body=line.start())
        yield from [current._replace(end=limit)] if current else ()
