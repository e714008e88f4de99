"""The lines that open a message: a mail's header, the attribution of a quote, and a chat line's stamp."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from temps_rag.timeline.vocabulary import document_words as words

Kind = Literal["mail", "quote", "chat"]

_HALF = f"(?:{words('morning')}|{words('afternoon')})"
_DATE = (
    r"(?:\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}\.?|\d\d?[- ][^\W\d]{3,9}[- ]\d{2,4}|[^\W\d]{3,9} \d\d?, \d{4}"
    r"|\d{4}(?:[^\W\da-z] ?\d\d?){2}[^\W\da-z])"
)
_TIME = rf"(?:{_HALF} ?)?\d\d?:\d\d(?::\d\d)?(?:[^\S\n]?[ap]\.?\s?m\b\.?)?(?:Z| ?[+-]\d\d:?\d\d| UTC| GMT)?"
_STAMP = rf"(?:{_DATE}[, \xa0T]{{1,3}}{_TIME}|{_TIME}, {_DATE})"
_NAME = r"[^\W\d][^\n:]{0,40}?"
_CHAT = re.compile(
    rf"^[\ufeff\u200e]?(?:\[({_STAMP})\]"
    rf"|({_STAMP})(?: [-–] |(?=,?[ \t|]+(?:<\w|{_NAME}:\s)))"
    rf"|(?={_NAME}(?:, \[| [—–] )({_STAMP})\]?\r?$))",  # The speaker comes first, and the words below.
    re.M | re.I,
)
_CLOCK = re.compile(r"\d:\d\d")
_DIGIT = re.compile(r"\d")
_ENDS_IN_COLON = re.compile(r"[:：][ \t\r]*$|[:：](?= +>)", re.M)
_WROTE = re.compile(rf"{words('wrote')}|@[^\s<>]+> ?.$", re.I)
_ADDRESS = re.compile(r"<?[^\s<>]+@[^\s<>]+>?")
_QUOTED_BELOW = re.compile(r"\s*((?:> ?)*)")
_PREFIX = re.compile(r" {0,3}(?:> ?)*")
_LONGEST_LINE = 300

_FIELD_NAMES = {name: words(f"mail_{name}") for name in ("sender", "date", "subject", "other")}
_KNOWN_FIELD = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _FIELD_NAMES.items())
_FIELD = re.compile(
    rf"\ufeff?[> ]*\**(?:{_KNOWN_FIELD}|[\w-]+)[ \xa0]?[:：]\**[ \t]*(?P<value>[^\r\n]*)\r?\n?", re.I
)
_DATE_FIELD = re.compile(rf"^\ufeff?[> ]*\**{_FIELD_NAMES['date']}[ \xa0]?[:：]", re.M | re.I)
_FOLDED = re.compile(r"[ \t]+\S.*\n?")
_FORWARDED = re.compile(rf"^[> ]*(?:[-_ ]*{words('forwarded')}[-_ :]*|_{{20,}})[\s>]*\Z", re.M | re.I)
MBOX_SEPARATOR = "From "
"""Part of the mbox format, and the same in every language."""
_MBOX_LINE = re.compile(rf"^{MBOX_SEPARATOR}\S+ .*\d:\d\d.*\n\Z", re.M)
_LONGEST_HEADER = 20_000


class Header(NamedTuple):
    """`text[start:body]` opens a message."""

    start: int
    body: int
    kind: Kind
    written: str
    """The words that hold its date."""
    depth: int = 0
    """How many quote signs lead the lines of its message."""
    subject: tuple[int, int] = (0, 0)
    """Where its subject stands."""
    sender: str = ""


def find_headers(text: str) -> list[Header]:
    """What may open a message, in order. Whether it holds a date is not checked."""
    found: list[Header] = []
    for header in sorted([*_mail_headers(text), *_attributions(text), *_chat_stamps(text)]):
        if not found or header.start >= found[-1].body:
            found.append(header)
    return found


def depth_at(text: str, line: int) -> int:
    """How many quote signs lead the line that starts at `line`."""
    return found[0].count(">") if (found := _PREFIX.match(text, line)) else 0


def _line_start(text: str, at: int) -> int:
    """The start of the line that holds `at`. A very long line is not followed back to its start."""
    earliest = max(at - _LONGEST_LINE, 0)
    return text.rfind("\n", earliest, at) + 1 or earliest


def _chat_stamps(text: str) -> Iterator[Header]:
    for stamp in _CHAT.finditer(text) if _CLOCK.search(text) else ():
        group = stamp.lastindex or 0
        speaker = text[stamp.start() : stamp.start(group)].strip(" ,[—–\ufeff\u200e")
        yield Header(stamp.start(), max(stamp.end(), stamp.end(group)), "chat", stamp[group], sender=speaker)


def _attributions(text: str) -> Iterator[Header]:
    """Lines such as "On 3 March 2026, Otto wrote:", which mail programs may wrap once."""
    for colon in _ENDS_IN_COLON.finditer(text):
        start, end = _line_start(text, colon.start()), colon.start() + 1
        if start and not _DIGIT.search(_ADDRESS.sub("", text[start:end])):
            start = _line_start(text, start - 1)
        line = text[start:end]
        if not (_DIGIT.search(line) and _WROTE.search(line)):
            continue
        depth, below = depth_at(text, start), _QUOTED_BELOW.match(text, end)
        is_prefixed = below is not None and below[1].count(">") > depth
        # With no quote signs below it, only a clock time or an address tells it from a historian's sentence.
        if is_prefixed or _CLOCK.search(line) or "@" in line:
            written = re.sub(r"\s+(?:> ?)*", " ", _ADDRESS.sub("", line))
            yield Header(start, end, "quote", written, depth + is_prefixed)


def _mail_headers(text: str) -> Iterator[Header]:
    """Runs of fields that give a date, and a sender or a subject."""
    done = 0
    for dated in _DATE_FIELD.finditer(text):
        if dated.start() < done:
            continue
        start = _first_field(text, dated.start(), done)
        fields: dict[str, re.Match[str]] = {}
        done = start
        while line := _FIELD.match(text, done) or _FOLDED.match(text, done):
            name = next((name for name in _FIELD_NAMES if line.groupdict().get(name)), "other")
            if name in fields and name != "other":
                break
            fields[name], done = line, line.end()
        if "date" not in fields or not ("sender" in fields or "subject" in fields):
            continue
        depth, above = depth_at(text, start), max(start - _LONGEST_LINE, 0)
        forwarded = _FORWARDED.search(text, above, start)
        opening = forwarded or _MBOX_LINE.search(text, above, start)
        yield Header(
            opening.start() if opening else start,
            done,
            "quote" if forwarded or depth else "mail",
            fields["date"]["value"][:_LONGEST_LINE],
            depth,
            fields["subject"].span("value") if "subject" in fields else (0, 0),
            _sender(fields["sender"]) if "sender" in fields else "",
        )


def _first_field(text: str, at: int, earliest: int) -> int:
    """The start of the highest known field in the run of fields that holds the line at `at`."""
    start = at
    while at > max(earliest, start - _LONGEST_HEADER):
        at = text.rfind("\n", 0, at - 1) + 1
        if not (line := _FIELD.match(text, at) or _FOLDED.match(text, at)):
            break
        if any(line.groupdict().get(name) for name in _FIELD_NAMES):
            start = at
    return start


def _sender(field: re.Match[str]) -> str:
    """The field's name and the sender's, without the address: "From Dana Reyes"."""
    name = re.sub(r"(?<=\S)\s*<.*", "", field["value"][:_LONGEST_LINE]).strip('" \t')
    return name and f"{field['sender']} {name}"
