"""Words that ask for a time without naming one, in the languages that are given as tables."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Literal, NamedTuple

from temps_rag.times.interval import Mention
from temps_rag.times.phrases.spelling import fold, key, phrases, typed_forms
from temps_rag.times.phrases.tables import read_table
from temps_rag.times.plain_text import plain_text
from temps_rag.times.word_trees import any_of

Kind = Literal["latest", "first", "next", "now", "before", "after", "as_of"]

_CLAUSE_END = re.compile(r"[,;:?!¿，、；：？！。]|\.(?=\s*\Z)|\Z")
_REACH = 200
"""Characters read on either side of a cue. With no limit, a text full of cues would take quadratic time."""


class Cue(NamedTuple):
    """One such word or phrase."""

    start: int
    end: int
    kind: Kind
    sure: bool
    """False for a word that is often not about time, such as German "nach"."""
    event: tuple[int, int] | None = None
    """For "before" and "after", the span of the words that name the event."""


class _Table(NamedTuple):
    pattern: re.Pattern[str]
    meanings: dict[str, tuple[Kind, bool] | None]
    event_first: bool


@lru_cache(maxsize=64)
def _table(language: str) -> _Table | None:
    if not (table := read_table(language, "cues")):
        return None
    meanings: dict[str, tuple[Kind, bool] | None] = dict.fromkeys(phrases(table.get("other", "")))
    for sureness in ("sure", "unsure"):
        for kind, listed in table.get(sureness, {}).items():
            for phrase in phrases(listed):
                meanings.setdefault(phrase, (kind, sureness == "sure"))
    for phrase, meaning in list(meanings.items()):
        for form in typed_forms(phrase):
            meanings.setdefault(form, meaning)
    words = any_of(meanings).replace("\\ ", r"[\s-]+")
    edge = "" if all(phrase[0] > "\u2e80" for phrase in meanings) else r"\b"
    return _Table(re.compile(f"{edge}{words}{edge}"), meanings, table.get("event_first", False))


def find_cues(text: str, language: str, mentions: Sequence[Mention] = ()) -> list[Cue]:
    """The cues of a question, in order. There are none for English, or for a language with basic support.

    Words that belong to one of `mentions`, as "letzte" does in "letzte Woche", are no cues.
    """
    if (table := _table(language)) is None:
        return []
    plain, restore = plain_text(text)
    cues = []
    for match in table.pattern.finditer(fold(plain)):
        start, end = restore(*match.span()) if restore else match.span()
        if (meaning := table.meanings[key(match[0])]) is None or _is_name(plain, *match.span()):
            continue
        kind, sure = meaning
        taken = mentions[
            bisect_right(mentions, start, key=attrgetter("end")) : bisect_left(
                mentions, end, key=attrgetter("start")
            )
        ]
        if any(kind != "now" or each.form != "present" for each in taken):
            continue
        event = _event(text, start, end, first=table.event_first) if kind in ("before", "after") else None
        if event or kind not in ("before", "after"):
            cues.append(Cue(start, end, kind, sure, event))
    return cues


def _is_name(text: str, start: int, end: int) -> bool:
    """Whether a capital in mid-sentence marks the word as part of a name: "die Erste Bank"."""
    following = text[end : end + _REACH].lstrip()[:1]
    is_first = not text[max(start - _REACH, 0) : start].rstrip()[-1:].isalpha()
    return text[start:end].istitle() and not is_first and following.isupper()


def _event(text: str, start: int, end: int, *, first: bool) -> tuple[int, int] | None:
    """The rest of the clause, on the side where the language puts the event."""
    if first:
        low = max(start - _REACH, 0)
        span = (
            low + max((mark.end() for mark in _CLAUSE_END.finditer(text[low:start]) if mark[0]), default=0),
            start,
        )
    else:
        span = end, next(_CLAUSE_END.finditer(text, end, end + _REACH)).start()
    words = text[slice(*span)]
    lead = len(words) - len(words.lstrip(" '’"))
    return (span[0] + lead, span[0] + len(words.rstrip())) if len(words.strip()) > 1 else None
