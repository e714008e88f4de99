"""The layout of text and Markdown: front matter, and blocks that can stand alone."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from temps_rag.cli.files.chunks import labelled
from temps_rag.extras import needs_extra

with needs_extra("search"):
    import yaml
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(\s*(?:#.*\n)*[\w\"' -]+[:=][\s\S]*?)^\1[ \t]*$", re.M)
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])


class Block(NamedTuple):
    line: int
    """Counted from 0."""
    text: str


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The fields, and the text with blank lines in their place."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        # BaseLoader keeps every value a string, so that "2015" stays a year and a bad day is no crash.
        fields = tomllib.loads(found[2]) if found[1] == "+++" else yaml.load(found[2], yaml.BaseLoader)
    except (tomllib.TOMLDecodeError, yaml.YAMLError) as error:
        raise ValueError(f"its front matter cannot be read: {error}") from error
    if not isinstance(fields, dict):
        return {}, text
    body = "\n" * found[0].count("\n") + text[found.end() :]
    return {key.lower(): value for key, value in fields.items()}, body


def blocks(text: str, first_line: int) -> Iterator[Block]:
    """Each paragraph, list, quotation, code block and row of a table, in text that has no headings."""
    lines, tokens = text.split("\n"), _MARKDOWN.parse(text)
    for at, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr":
            continue
        start, end = token.map
        if token.type == "table_open":
            yield from _rows(tokens, at, first_line)
        elif token.type == "fence":
            yield Block(start + 1 + first_line, token.content.rstrip("\n"))
        else:
            yield Block(start + first_line, "\n".join(lines[start:end]))


def _rows(tokens: Sequence[Token], at: int, first_line: int) -> Iterator[Block]:
    rows: list[tuple[int, list[str]]] = []
    while (token := tokens[at]).type != "table_close":
        if token.type == "tr_open" and token.map:
            rows.append((token.map[0] + first_line, []))
        elif token.type == "inline":
            rows[-1][1].append(token.content)
        at += 1
    for line, cells in rows[1:]:
        yield Block(line, labelled(zip(rows[0][1], cells, strict=True)))
