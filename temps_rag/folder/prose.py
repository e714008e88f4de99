"""Text and Markdown: a passage for each paragraph, under the title, headings and dates above it."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt

from temps_rag.folder.chunks import Chunk, cut
from temps_rag.times import Conventions, find_dates, scan

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(\s*(?:#.*\n)*[\w\"' -]+[:=][\s\S]*?)^\1[ \t]*$", re.M)
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])
_DATE_LABEL = re.compile(r"\W*(?:(?:date|dated|published|posted|sent|updated)(?: on)?\b)?\W*", re.I)
_LONGEST_DATELINE = 80
_BELOW_HEADINGS = 7


class _Heading(NamedTuple):
    level: int
    words: str
    date: str | None
    """The words that name its day or month, or else a wider period."""
    precise: bool


def read_prose(source: PurePath, text: str, date_keys: Sequence[str]) -> list[Chunk]:
    """A passage takes its date from its section, or else the front matter, the title or the file's name."""
    fields, body = _front_matter(text)
    keys = [key for key in date_keys if key in fields]
    (stated,) = find_dates([fields], keys or None)
    chunks: list[Chunk] = []
    above: list[_Heading] = []
    title = fields.get("title") if isinstance(fields.get("title"), str) else None
    for number, (line, level, block) in enumerate(_blocks(body)):
        if level:
            above = [heading for heading in above if heading.level < level]
            heading = _heading(level, block, above)
            is_title = number == 0 and level == 1 and bool(heading.words)
            above.append(heading._replace(precise=False) if is_title and stated else heading)
            continue
        precise = [heading.date for heading in above if heading.precise]
        vague = [heading.date for heading in above if heading.date]
        date = precise[-1] if precise else stated or _named_or(source, vague)
        top = title or ("" if any(h.level == 1 and h.words for h in above) else _words_in_name(source))
        chunks += cut(source, line, block, [top, *(heading.words for heading in above)], date)
    if not chunks and above:
        return cut(source, 1, body, [], stated or source)
    return chunks


def _named_or(source: PurePath, vague: list[str]) -> object:
    return vague[-1] if vague and not find_dates([{"path": source}])[0] else source


def _words_in_name(source: PurePath) -> str:
    return " ".join(re.findall(r"[^\W\d_]{2,}", source.stem))


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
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
    return {key.lower(): value for key, value in fields.items()}, "\n" * found[0].count("\n") + text[
        found.end() :
    ]


def _blocks(text: str) -> Iterator[tuple[int, int, str]]:
    """Each block's line, its level as a heading or 0, and its text. A date alone on a line is a heading."""
    lines = text.split("\n")
    for token in _MARKDOWN.parse(text):
        if token.level or not token.map or token.type == "hr":
            continue
        start, end = token.map
        if token.type == "heading_open" and end - start <= 2:
            yield start + 1, int(token.tag[1]), lines[start].strip("# \t")
            continue
        for at in range(start, end):
            # Within a paragraph, a date alone on a line may just be where a sentence was wrapped.
            apart = at == start or lines[at - 1].rstrip().endswith((".", "!", "?")) or ":" in lines[at][:12]
            if token.type == "paragraph_open" and apart and _is_dateline(lines[at]):
                if at > start:
                    yield start + 1, 0, "\n".join(lines[start:at])
                yield at + 1, _BELOW_HEADINGS, lines[at]
                start = at + 1
        yield start + 1, 0, "\n".join(lines[start:end])


def _is_dateline(line: str) -> bool:
    if len(line) > _LONGEST_DATELINE:
        return False
    heading = _heading(_BELOW_HEADINGS, line, [])
    return heading.precise and not heading.words


def _heading(level: int, text: str, above: list[_Heading]) -> _Heading:
    """A heading's date, and its words unless they are only that. "3 March" under "2024" is in that year."""
    years = [heading.date for heading in above if heading.date and heading.date.isdecimal()]
    for words in (text, *(f"{text} {year}" for year in years[-1:])):
        times = [
            time
            for time in scan(words, None, Conventions(), question=text.isdecimal())
            if time.form == "period"
        ]
        if len(times) == 1 and times[0].first is not None and times[0].last is not None:
            start, end = times[0].start, times[0].end
            precise = times[0].last - times[0].first < 31
            if start < len(text) and (precise or words is text):
                only_date = _DATE_LABEL.fullmatch(words[:start]) and not re.search(r"[^\W\d]{4}", words[end:])
                return _Heading(level, "" if only_date else text, words[start:end], precise)
    return _Heading(level, text, None, False)
