"""A user's labelled questions, and whether a retrieved passage answers one."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any
from unicodedata import normalize

from temps_rag.clock import Now, read_clock
from temps_rag.documents.chunks import SOURCE_KEYS
from temps_rag.eval.data import located, read_records

Questions = Iterable[Mapping[str, Any]] | str | os.PathLike[str]

_NAME_KEYS = frozenset({*SOURCE_KEYS, "id"})


@dataclass(frozen=True)
class LabelledQuestion:
    query: str
    relevant: tuple[str, ...]
    now: Now
    evidence: str

    def is_answered_by(self, names: set[str], text: str) -> bool:
        return not names.isdisjoint(self.relevant) and _folded(self.evidence) in _folded(text)


def read_questions(questions: Questions) -> list[LabelledQuestion]:
    """From mappings, or from a JSON Lines file of them."""
    if isinstance(questions, str | os.PathLike):
        found = read_records(Path(questions), _question)
    else:
        found = []
        for number, row in enumerate([questions] if isinstance(questions, Mapping) else questions, start=1):
            with located(f"question {number}"):
                found.append(_question(row))
    if not found:
        raise ValueError(
            "There are no questions. Each is like {'query': '...', 'relevant': ['a source or an id']}."
        )
    return found


def names_of(ids: Iterable[object], metadata: Mapping[str, Any]) -> Iterator[str]:
    """All that a label may call a passage: an id, a source, or the end of a source's path."""
    sources = (value for key, value in metadata.items() if str(key).lower() in _NAME_KEYS)
    for name in (_name(each) for each in (*sources, *ids) if not _is_blank(each)):
        yield name
        yield from (name[slash.end() :] for slash in re.finditer("/(?=.)", name))


def _question(row: Mapping[str, Any]) -> LabelledQuestion:
    if not isinstance(row, Mapping):
        raise TypeError(f"it must be a dict with 'query' and 'relevant', not {type(row).__name__}")
    query, relevant, now, evidence = (row.get(key) for key in ("query", "relevant", "now", "evidence"))
    keys = ", ".join(map(repr, row))
    if not (isinstance(query, str) and query.strip()):
        raise ValueError(f"it has no text under 'query'. Its keys are {keys}")
    labels = relevant if isinstance(relevant, Iterable) and not isinstance(relevant, str) else [relevant]
    if isinstance(relevant, Mapping):  # Grades by id, as in a qrels file.
        labels = [label for label, grade in relevant.items() if grade > 0]
    if not (names := tuple(dict.fromkeys(_name(label) for label in labels if not _is_blank(label)))):
        raise ValueError(
            f"{query!r:.80} has no label: put the ids or sources that answer it under 'relevant'. "
            f"Its keys are {keys}"
        )
    if not (_is_blank(evidence) or isinstance(evidence, str)):
        raise TypeError(f"'evidence' must be one string, not {type(evidence).__name__}")
    now = None if _is_blank(now) else now
    read_clock(now)
    return LabelledQuestion(query, names, now, "" if _is_blank(evidence) else str(evidence))


def _is_blank(value: object) -> bool:
    """None, white space, or what pandas puts in an empty cell."""
    return value is None or (
        not value.strip() if isinstance(value, str) else str(value) in ("nan", "NaT", "<NA>")
    )


def _name(value: object) -> str:
    # A column of whole numbers becomes one of floats in a spreadsheet, and in some stores.
    value = (
        int(value)
        if isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
        else value
    )
    return normalize("NFC", str(value)).strip().replace("\\", "/").removeprefix("./")


def _folded(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split())
