"""The text of a mail, and of a mailbox, by the standard library."""

import codecs
import re
from email import message_from_bytes, policy
from email.message import EmailMessage

from temps_rag.cli.files.draft import Draft
from temps_rag.cli.files.html import read_html

_SEPARATOR = re.compile(rb"^(?=From \S+ .*\d:\d\d.*\n[\w-]+:)", re.M)
_ESCAPED = re.compile(rb"^>(?=>*From )", re.M)
_END_OF_HEADER = re.compile(rb"\n\n")


def read_mailbox(data: bytes, encoding: str) -> list[Draft]:
    """A draft for each mail of an mbox file."""
    drafts, line = [], 1
    for mail in _SEPARATOR.split(_tidy(data)):
        if mail.strip():
            drafts += read_mail(_ESCAPED.sub(b"", mail), encoding, line)
        line += mail.count(b"\n")
    return drafts


def read_mail(data: bytes, encoding: str, line: int = 1) -> list[Draft]:
    """The body of the mail that starts on `line`, under its subject and sender. Attachments are not read.

    `encoding` is for a body that names none.
    """
    data = _tidy(data) + b"\n"
    line, data = line + data.count(b"\n") - data.lstrip().count(b"\n"), data.lstrip()
    mail = message_from_bytes(data, policy=policy.default)
    # The raw fields are taken, since the parsed ones raise on malformed addresses and drop an unusual date.
    fields = {name.lower(): value for name, value in mail.raw_items()}
    if not fields.keys() & {"from", "date", "subject"}:
        raise ValueError(f"line {line} starts no mail: it has no From, Date or Subject field")
    subject, sender = _decoded(fields.get("subject", "")), _decoded(fields.get("from", ""))
    sender = re.sub(r"(?<=\S)\s*<.*", "", sender).strip('" ')
    draft = Draft({"title": ". ".join(filter(None, [subject, sender and f"From {sender}"]))})
    if "date" in fields:
        draft.fields["date"] = " ".join(fields["date"].split())
    # A line of an encoded body is no line of the file, so there the mail's first line is cited.
    is_encoded = fields.get("content-transfer-encoding", "").lower() in ("base64", "quoted-printable")
    is_plain = mail.get_content_type() == "text/plain" and not is_encoded
    header = _END_OF_HEADER.search(data)
    first = line + data.count(b"\n", 0, header.end()) if is_plain and header else None
    for below, words in enumerate((_body(mail, encoding).rstrip() or subject).splitlines()):
        draft.add(words, line if first is None else first + below)
        if not words.strip():
            draft.end_paragraph()
    return [draft]


def _tidy(data: bytes) -> bytes:
    return b"\n".join(data.removeprefix(codecs.BOM_UTF8).splitlines())


def _decoded(field: str) -> str:
    """A field as plain text: unfolded, and with its encoded words decoded."""
    return str(policy.default.header_fetch_parse("subject", field)).strip()


def _body(mail: EmailMessage, encoding: str) -> str:
    if (part := mail.get_body(("plain", "html"))) is None:
        return ""
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    try:
        text = payload.decode(part.get_content_charset(encoding), "replace")
    except LookupError:  # Such as "unknown-8bit". One odd mail must not cost a whole mailbox.
        text = payload.decode(encoding, "replace")
    return "\n".join(read_html(text).lines) if part.get_content_subtype() == "html" else text
