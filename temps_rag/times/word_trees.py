"""A list of words as a regular expression that is quick to match."""

import re
from collections.abc import Iterable
from itertools import groupby


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of `words`, as a tree of shared beginnings: `re` tries alternatives in turn."""
    ordered = sorted(set(words))
    branches = [
        re.escape(letter) + any_of(word[1:] for word in group)
        for letter, group in groupby(filter(None, ordered), key=lambda word: word[0])
    ]
    if not branches or (len(branches) == 1 and ordered[0]):
        return "".join(branches)
    return f"(?:{'|'.join(branches)})" + ("" if ordered[0] else "?")
