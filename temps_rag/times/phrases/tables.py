"""A language's folder of tables, read into its vocabulary. docs/languages.md describes the files."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

from temps_rag.text.codes import cldr_languages
from temps_rag.text.stop_words import stop_words
from temps_rag.times import languages
from temps_rag.times.holidays import fixed, floating, from_easter
from temps_rag.times.languages.en.words import MONTHS
from temps_rag.times.phrases.spelling import phrases, typed_forms
from temps_rag.times.phrases.vocabulary import Vocabulary

Support = Literal["full", "basic", "none"]

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi".split()
_PUNCTUATION = {".": "dot", ",": "comma", "،": "comma", "-": "dash", "~": "dash", "/": "slash"}
_CURRENCIES = "$ € £ ¥ ₽ ₹ ₩ usd eur gbp chf".split()


def read_table(code: str, name: str) -> dict[str, Any]:
    """One file of a language's folder; empty if there is none."""
    path = _path(code, name)
    return tomllib.loads(path.read_text(encoding="utf-8")) if path else {}


def _path(code: str, name: str) -> Path | None:
    paths = (Path(folder, code, f"{name}.toml") for folder in languages.__path__)
    return next((path for path in paths if code.isalpha() and path.is_file()), None)


@cache
def support(code: str) -> Support:
    """How well a language is read: "full" with a folder of its own, "basic" with CLDR's data alone."""
    if code == "en" or _path(code, "words"):
        return "full"
    return "basic" if code in cldr_languages() else "none"


def load_vocabulary(code: str) -> Vocabulary:
    """CLDR's words for a language, and those of its tables."""
    from temps_rag.times.phrases import cldr

    tables = read_table(code, "words")
    vocabulary = Vocabulary(stop_words=stop_words(code))
    cldr.add_writing(vocabulary, code)
    if "month_mark" not in tables.get("words", ()):
        cldr.add_names(vocabulary, code)
    _add_tables(vocabulary, tables)
    if "named" not in tables:
        cldr.add_basics(vocabulary, code)
    _add_derived(vocabulary, tables)
    return vocabulary


def _unit_and(value: Callable[[str], Any]) -> Callable[[str], tuple[str, Any]]:
    return lambda key: (key.split()[0], value(key.split()[1]))


def _holiday(key: str) -> Callable[[int], int | None]:
    """ "12-25", "easter -2", or "5 2 6" for the second Sunday in May."""
    if key.startswith("easter"):
        return from_easter(int(key.split()[1]))
    return floating(*map(int, key.split())) if " " in key else fixed(*map(int, key.split("-")))


_VALUES: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["unit", "units", "part", "post_part"], str),
    **dict.fromkeys(["named", "named_then", "named_before_a_day"], _unit_and(int)),
    "part_of": _unit_and(str),
    "count": float,
    "holiday": _holiday,
}
"""How the keys of a table are read, where they are not whole numbers."""


def _add_tables(vocabulary: Vocabulary, tables: dict[str, Any]) -> None:
    for role, listed in tables.get("words", {}).items():
        vocabulary.add(role, True, phrases(listed))
    for role, table in tables.items():
        if isinstance(table, dict) and role not in ("words", "verbs", "ordinal_ending"):
            for key, listed in table.items():
                vocabulary.add(role, _VALUES.get(role, int)(key), phrases(listed))
    vocabulary.nouns_have_capitals = tables.get("nouns_have_capitals", False)
    vocabulary.business_year = tables.get("business_year", 1)
    vocabulary.plural = re.compile(tables["plural"]) if "plural" in tables else None
    if verbs := tables.get("verbs"):
        edge = r"\b" if vocabulary.has_spaces else ""
        either = f"(?P<future>{verbs['future']})|(?P<past>{verbs['past']})"
        vocabulary.verbs = re.compile(f"{edge}(?:{either}){edge}", re.VERBOSE)
        vocabulary.verb_is_last = verbs.get("last", False)
        vocabulary.unmarked_tense = int(verbs.get("unmarked") == "future")
        vocabulary.reports = verbs.get("reports", "")


def _add_derived(vocabulary: Vocabulary, tables: dict[str, Any]) -> None:
    """What follows from the tables, and what every language shares."""
    add, words = vocabulary.add, vocabulary.words
    numbers = {word: words[word]["number"] for word in vocabulary.having("number")}
    ones = [(word, value) for word, value in numbers.items() if value < 10]
    tens = [(word, value) for word, value in numbers.items() if value >= 20 and value % 10 == 0]
    teens = [(word, value) for word, value in numbers.items() if 10 < value < 20]
    for template in filter(None, tables.get("compound", "").split(", ")):
        small = teens if "{teen}" in template else ones  # French has "soixante-douze".
        joined = {template.format(one=one, teen=one, ten=ten): a + b for one, a in small for ten, b in tens}
        numbers = joined | numbers
    endings = sorted((int(least), listed) for least, listed in tables.get("ordinal_ending", {}).items())
    for word, value in numbers.items():
        add("number", value, [word])
        add("count", value, [word])
        for listed in [listed for least, listed in endings if least <= value <= 31][-1:]:
            add("ordinal", value, (word + ending for ending in phrases(listed)))
    if " " not in tables.get("compound", " ").replace(", ", ""):  # Then years are one word too.
        for start, base in [(word, words[word]["hundreds"]) for word in vocabulary.having("hundreds")]:
            for word, value in numbers.items():
                add("hundreds", base + value, [start + word])
    for role in ("number", "ordinal"):
        for word in vocabulary.having(role):
            add("spelt_day", words[word][role], [word] if 1 <= words[word][role] <= 31 else [])
    for word in vocabulary.having("unit"):
        add(f"{words[word]['unit']}_unit", True, [word])
    add("whose", True, [] if vocabulary.having("whose") else vocabulary.having("of"))
    if vocabulary.has_spaces:
        marks = ["", *(mark for mark in vocabulary.having("nth_mark") if mark.isalpha())]
        for value, numeral in enumerate(_ROMAN, 1):
            add("roman", value, (numeral + mark for mark in marks))
    for mark, role in _PUNCTUATION.items():
        add(role, True, [mark])
    add("quantity", True, ["%", *_CURRENCIES])
    add("label", True, ["#", "§", "№", *_CURRENCIES])
    for word, month in MONTHS.items():  # Programs and mail headers write English dates in any text.
        add("month_short", month, [] if "month" in words.get(word, ()) else [word])
    for word, roles in list(words.items()):
        for form in () if word.isascii() else typed_forms(word):
            words.setdefault(form, roles)
