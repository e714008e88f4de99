"""What an agent's search tool takes, and the text that it gives back."""

import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import date, datetime
from textwrap import indent
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from temps_rag.adapters.options import During
from temps_rag.arguments import MAX_QUESTION_CHARACTERS
from temps_rag.display import one_line, printable
from temps_rag.times.metadata import Metadata

_SOURCE_KEYS = "source", "file_path", "file_name", "filename", "url", "title"
_PAGE_KEYS = "page_label", "page"
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?")
_NOTHING_GIVEN = "", "none", "null"  # what models write for an argument that they mean to leave out


class ToolArguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    query: str = Field(description="What to look for, in plain words.")
    start: str | None = Field(None, description="The first day to search, as YYYY-MM-DD. Optional.")
    end: str | None = Field(None, description="The last day to search, as YYYY-MM-DD. Optional.")


class BadArgumentError(ValueError):
    """Its message is for the agent."""


class Found(NamedTuple):
    text: str
    metadata: Metadata
    id: str | None
    fit: str | None
    first_day: str | None
    last_day: str | None


def read_arguments(query: str, start: object, end: object) -> During:
    """Check a call, and return the days from the first of `start` to the last of `end`.

    Each of those is an ISO year, month, day or moment.
    """
    if len(query) > MAX_QUESTION_CHARACTERS:
        raise BadArgumentError(
            f"Error: query has {len(query):,} characters, over the limit of {MAX_QUESTION_CHARACTERS:,}. "
            "Call again with a short question or a few keywords."
        )
    (first, _), (_, last) = _days("start", start), _days("end", end)
    if first and last and first > last:
        raise BadArgumentError(f"Error: start ({first}) is after end ({last}). Swap them and call again.")
    return (first, last) if first or last else None


def report(found: Sequence[Found], window: During) -> str:
    """Numbered passages. A passage's lines are indented, so that none can pass for a heading of ours."""
    if window:
        found = [each for each in found if each.fit != "clash"]
    fits = {each.fit for each in found}
    entries = [
        f"{number}. {_heading(each)}\n{indent(printable(each.text), '   ')}"
        for number, each in enumerate(found, 1)
    ]
    if (window or fits - {None}) and "match" not in fits:
        others = " These passages are from other times, or undated:" if found else ""
        entries.insert(0, f"Nothing found covers {_span(*window) if window else 'the asked time'}.{others}")
    return "\n\n".join(entries) or "Nothing found."


def _heading(found: Found) -> str:
    metadata = found.metadata
    source = next((metadata[key] for key in _SOURCE_KEYS if metadata.get(key)), found.id or "unknown")
    page = next((f", page {metadata[key]}" for key in _PAGE_KEYS if metadata.get(key) is not None), "")
    heading = f"Source: {one_line(f'{source}{page}', 200)}"
    if found.first_day or found.last_day:
        return f"{heading}; about {_span(found.first_day, found.last_day)}"
    return f"{heading}; undated" if found.fit == "undated" else heading


def _span(first: object, last: object) -> str:
    if first and last:
        return f"{first}" if first == last else f"{first} to {last}"
    return f"the time from {first}" if first else f"the time until {last}"


def _days(name: str, value: object) -> tuple[date | None, date | None]:
    text = str(value).strip()
    if text.lower() in _NOTHING_GIVEN:
        return None, None
    try:
        if not (match := _YEAR_OR_MONTH.fullmatch(text)):
            day = datetime.fromisoformat(text).date()
            return day, day
        year, month = int(match[1]), int(match[2] or 12)
        return date(year, int(match[2] or 1), 1), date(year, month, monthrange(year, month)[1])
    except ValueError:
        raise BadArgumentError(
            f"Error: {name}={one_line(text, 40)!r} is not an ISO date that exists. "
            f"Call again with {name} as YYYY-MM-DD, such as 2023-04-19, or without it."
        ) from None
