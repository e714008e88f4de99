"""The word lists of `languages/<code>/passages.toml` and `documents.toml`, as regular expressions.

A list is one string, with a comma and white space between its entries. An entry is a word, or a small regular
expression where one word has many forms. `languages/en/` says what belongs in each list.
"""

import re
from functools import cache
from itertools import groupby

from temps_rag.languages import codes_with, table

# Only in these alphabets do spaces part the words. Korean has spaces, but its endings are joined to the word.
_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ]"
WORD_START, WORD_END = f"(?<!{_LETTER})", f"(?!{_LETTER})"
_NOTHING = "(?!)"


def entries(name: str, key: str, language: str | None = None) -> list[str]:
    """The list `key` of the table `name`, in one language or in all."""
    lists = (table(code, name).get(key, "") for code in ([language] if language else codes_with(name)))
    return [entry for each in lists for entry in re.split(r",\s+", each.strip()) if entry]


def any_entry(name: str, key: str, language: str | None = None) -> str:
    """A pattern for any entry of a list. It matches nothing where the list is empty."""
    # `re` tries alternatives one by one, so those that share a first letter are tried as one.
    ordered = sorted(
        set(entries(name, key, language)), key=lambda entry: (_initial(entry), -len(entry), entry)
    )
    branches = [
        f"{initial}(?:{'|'.join(entry[len(initial) :] for entry in group)})"
        for initial, group in groupby(ordered, _initial)
    ]
    return f"(?:{'|'.join(branches) or _NOTHING})"


def _initial(entry: str) -> str:
    """The letter that every match of `entry` starts with, if that is plain to see."""
    is_plain = entry[0].isalpha() and entry[1:2] not in ("?", "*", "+", "{")
    return entry[0] if is_plain and "|" not in entry.partition("(")[0] else ""


@cache
def passage_words(key: str, language: str) -> re.Pattern[str]:
    """Finds the entries of a list in `passages.toml`, as whole words. Case counts."""
    return re.compile(f"{WORD_START}{any_entry('passages', key, language)}{WORD_END}")


def document_words(key: str) -> str:
    """A pattern for the entries of a list in `documents.toml`, as whole words, in every language."""
    return f"(?:{WORD_START}{any_entry('documents', key)}{WORD_END})"
