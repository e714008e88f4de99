"""Users' text, made safe to show."""

import re

# C0 and C1 controls, and the marks that reorder a line's text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with its lines and tabs, and any other control characters spelt out."""
    return "\n".join("\t".join(map(_spelt_out, line.split("\t"))) for line in text.splitlines())


def _spelt_out(text: str) -> str:
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str, width: int | None = None) -> str:
    """`text` on one line of at most `width` characters, with control characters spelt out."""
    line = _spelt_out(" ".join(text.split()))
    return line if width is None or len(line) <= width else line[: width - 1] + "…"
