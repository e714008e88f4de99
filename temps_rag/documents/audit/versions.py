"""Documents that look like versions of each other, and the metadata key that would tie them together.

Each document is reduced to its smallest hashes of 16-byte runs (a bottom-k MinHash sketch), and is compared
only with the last few that share a hash or a title with it. So the work grows in line with the corpus.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise
from numbers import Real

import numpy as np

from temps_rag.documents.audit.survey import Document
from temps_rag.documents.metadata import titles

_SKETCH, _INDEXED = 64, 4
_RUN = 16
_MOST_CHARACTERS = 50_000
_LEAST_BYTES = 200
"""Shorter texts are alike too easily, as log lines are, unless a title says that they belong together."""
_ALIKE, _ALIKE_UNDER_ONE_TITLE = 0.6, 0.3
"""Jaccard similarities."""
_LEAST_AGREEMENT = 0.75
# Two large odd numbers, which spread the runs evenly over 64 bits.
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def version_groups(documents: Sequence[Document]) -> list[list[int]]:
    """The positions of each set of similar documents that are not all copies from one date, oldest first."""
    sketches = [_sketch(document) for document in documents]
    order, parents = _by_date(documents), list(range(len(documents)))
    last_with: dict[Hashable, int] = {}

    def root(at: int) -> int:
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at

    for at in order:
        size, sketch = sketches[at]
        least = dict.fromkeys(sketch[:_INDEXED].tolist() if size >= _LEAST_BYTES else [], _ALIKE)
        least |= dict.fromkeys(titles(documents[at].fields)[:1], _ALIKE_UNDER_ONE_TITLE)
        for other, needed in {last_with[key]: least[key] for key in least if key in last_with}.items():
            if root(other) != root(at) and _similarity(sketch, sketches[other][1]) >= needed:
                parents[root(at)] = root(other)
        last_with |= dict.fromkeys(least, at)
    groups = defaultdict(list)
    for at in order:
        groups[root(at)].append(at)
    return [
        group
        for group in groups.values()
        if len({_day(documents[at]) or sketches[at][1].tobytes() for at in group}) > 1
    ]


def shared_key(documents: Sequence[Document], groups: Sequence[Sequence[int]]) -> str | None:
    """The key whose value is the same within groups and differs between them, if there is one.

    A key that unrelated documents share, such as a language, would make each replace the one before it.
    """
    group_of = {at: number for number, group in enumerate(groups) for at in group}
    links, order, scores = sum(len(group) - 1 for group in groups), _by_date(documents), {}
    for key in dict.fromkeys(key for group in groups for key in documents[group[0]].fields):
        by_value = defaultdict(list)
        for at in order:
            if (value := value_of(documents[at], key)) is not None:
                by_value[value].append(group_of.get(at, -1 - at))
        agree = [before == after for run in by_value.values() for before, after in pairwise(run)]
        if sum(agree) >= max(links / 2, _LEAST_AGREEMENT * len(agree)):
            # Where keys do equally well, a title or an id is likelier to hold for documents yet to come.
            scores[key] = 2 * sum(agree) - len(agree), bool(titles({key: "a"})) or key.lower().endswith("id")
    return max(scores, key=scores.__getitem__, default=None)


def value_of(document: Document, key: str) -> Hashable | None:
    value: Hashable = document.fields.get(key)
    is_name = isinstance(value, str | Real) and value != ""
    return value if is_name else None


def _day(document: Document) -> tuple[int] | tuple[()]:
    days = document.days or document.chunks[0].days
    return (days.first,) if days and days.first is not None else ()


def _by_date(documents: Sequence[Document]) -> list[int]:
    return sorted(range(len(documents)), key=lambda at: _day(documents[at]))


def _sketch(document: Document) -> tuple[int, np.ndarray]:
    """Its length in bytes, and its smallest hashes in order."""
    text = " ".join(chunk.text for chunk in document.chunks)[:_MOST_CHARACTERS]
    data = " ".join(text.lower().split()).encode(errors="replace").ljust(_RUN)
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # The eight bytes from each offset.
    hashes = (words[:-8] * _MIXERS[0] ^ words[8:]) * _MIXERS[1]
    hashes.sort()
    return len(data), hashes[np.append(True, hashes[1:] != hashes[:-1])][:_SKETCH].copy()


def _similarity(one: np.ndarray, other: np.ndarray) -> float:
    ours, theirs = set(one.tolist()), set(other.tolist())
    smallest = sorted(ours | theirs)[:_SKETCH]
    return len((ours & theirs).intersection(smallest)) / len(smallest)
