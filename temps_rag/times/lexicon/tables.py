"""A language's `times.toml`, read into its vocabulary. languages/README.md describes the file."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal

from temps_rag.languages import codes_with, table
from temps_rag.languages.hooks import hooks_of
from temps_rag.text.codes import cldr_languages
from temps_rag.text.stop_words import stop_words
from temps_rag.times.holidays import fixed, floating, from_easter
from temps_rag.times.lexicon.checks import Check
from temps_rag.times.lexicon.numbers import roles_of_number
from temps_rag.times.lexicon.spelling import key, phrases, typed_forms
from temps_rag.times.lexicon.vocabulary import Vocabulary

Support = Literal["full", "basic", "none"]

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi".split()
_PUNCTUATION = {"dot": ".", "comma": ",", "colon": ":", "dash": "- -- ~ .. ->", "slash": "/"}
_CURRENCIES = ["$", "usd", "eur", "gbp", "chf"]
_MAIL_MONTHS = "january february march april may june july august september october november december".split()
"""Programs and mail headers write these, whole or in three letters, in a text of any language."""
_NOT_ROLES = ("words", "patterns", "check", "ordinal_ending", "famous_days", "compound")


def support(code: str) -> Support:
    """How well a language is read: "full" with tables of its own, "basic" with CLDR's data alone."""
    if code in codes_with("times"):
        return "full"
    return "basic" if code in cldr_languages() else "none"


def read_number(words: str, language: str) -> float | None:
    """The value of "12", "twenty-one", "einem" or "十二". None if the words are no count."""
    phrase = key(words)
    roles = vocabulary_of(language).words.get(phrase, {})
    value: float | None = (roles if "count" in roles or not phrase else roles_of_number(phrase)).get("count")
    return value


@lru_cache(maxsize=64)
def vocabulary_of(code: str) -> Vocabulary:
    """A language's own tables, with CLDR's data for whatever they leave out."""
    tables = table(code, "times")
    vocabulary = Vocabulary(code=code, stop_words=stop_words(code), hooks=hooks_of(code))
    if "named" in tables:
        _add_tables(vocabulary, tables)
    else:
        from temps_rag.times.lexicon import cldr  # Babel takes longer to load than a whole grammar.

        cldr.add_writing(vocabulary, code)
        cldr.add_names(vocabulary, code)
        cldr.add_month_cases(vocabulary, table(code, "words").get("month_endings", "").split())
        _add_tables(vocabulary, tables)
        cldr.add_basics(vocabulary, code)
    _add_numbers(vocabulary, tables)
    _add_derived(vocabulary)
    return vocabulary


def _unit_and(value: Callable[[str], Any]) -> Callable[[str], tuple[str, Any]]:
    return lambda name: (name.split()[0], value(name.split()[1]))


def _holiday(name: str) -> Callable[[int], int | None]:
    """ "12-25", "easter -2", or "5 2 6" for the second Sunday in May."""
    if name.startswith("easter"):
        return from_easter(int(name.split()[1]))
    return floating(*map(int, name.split())) if " " in name else fixed(*map(int, name.split("-")))


_VALUES: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["unit", "units", "period", "part", "post_part", "prefix", "or_open"], str),
    **dict.fromkeys(["length", "named", "named_then", "named_before_a_day"], _unit_and(int)),
    "part_of": _unit_and(str),
    "count": float,
    "holiday": _holiday,
}
"""How the keys of a table are read, where they are not whole numbers."""


def _add_tables(vocabulary: Vocabulary, tables: dict[str, Any]) -> None:
    for role, listed in tables.get("words", {}).items():
        vocabulary.add(role, True, phrases(listed))
    for name, entries in tables.items():
        if isinstance(entries, dict) and name not in _NOT_ROLES:
            for value, listed in entries.items():
                vocabulary.add(name, _VALUES.get(name, int)(value), phrases(listed))
        elif hasattr(vocabulary, name) and name != "words":
            setattr(vocabulary, name, entries)
    for entry in tables.get("check", ()):
        vocabulary.checks.setdefault(entry["rule"], []).append(Check(entry))
    if "past" in (patterns := vocabulary.patterns):
        edge = r"\b" if vocabulary.has_spaces else ""
        either = f"{edge}(?:(?P<future>{patterns['future']})|(?P<past>{patterns['past']})){edge}"
        vocabulary.patterns = patterns | {"verb": either}


def _add_numbers(vocabulary: Vocabulary, tables: dict[str, Any]) -> None:
    """The numbers up to 99, the ordinals up to 31 and the years, from the few that a table lists."""
    add, words, compound = vocabulary.add, vocabulary.words, tables.get("compound", "")
    numbers = {word: words[word]["number"] for word in vocabulary.having("number")}
    ones = [(word, value) for word, value in numbers.items() if value < 10]
    tens = [(word, value) for word, value in numbers.items() if value >= 20 and value % 10 == 0]
    teens = [(word, value) for word, value in numbers.items() if 10 < value < 20]
    for template in filter(None, compound.split(", ")):
        small = teens if "{teen}" in template else ones  # French has "soixante-douze".
        joined = {template.format(one=one, teen=one, ten=ten): a + b for one, a in small for ten, b in tens}
        numbers = joined | numbers
    endings = [
        (int(least), list(phrases(listed))) for least, listed in tables.get("ordinal_ending", {}).items()
    ]
    for word, value in numbers.items():
        add("number", value, [word])
        add("count", value, [word])
        for own in [own for least, own in sorted(endings) if least <= value <= 31][-1:]:
            add("ordinal", value, (word + ending for ending in own))
    if compound and " " not in compound.replace(", ", ""):  # Then years are one word too.
        for start in vocabulary.having("hundreds"):
            for word, value in numbers.items():
                add("hundreds", words[start]["hundreds"] + value, [start + word])
    for role in ("number", "ordinal"):
        for word in vocabulary.having(role):
            add("spelt_day", words[word][role], [word] if 1 <= words[word][role] <= 31 else [])


def _add_derived(vocabulary: Vocabulary) -> None:
    """What follows from the tables, and what every language shares."""
    add, words, having = vocabulary.add, vocabulary.words, vocabulary.having
    for word in having("unit"):
        add(f"{words[word]['unit']}_unit", True, [word])
    add("whose", True, [] if having("whose") else having("of"))
    add(
        "inside", True, [] if having("inside") else [word for word in having("at") if "to" not in words[word]]
    )
    if vocabulary.has_spaces and vocabulary.roman_numerals:
        marks = ["", *(mark for mark in having("nth_mark") if mark.isalpha())]
        for value, numeral in enumerate(_ROMAN, 1):
            add("roman", value, (numeral + mark for mark in marks))
    for role, marks_of_role in _PUNCTUATION.items():
        add(role, True, marks_of_role.split())
    add("iso_week", True, ["w"])
    add("quantity", True, ["%", *_CURRENCIES])
    add("label", True, ["#", *_CURRENCIES])
    for month, name in enumerate(_MAIL_MONTHS, 1):
        add("month_short", month, (form for form in (name, name[:3]) if "month" not in words.get(form, ())))
    for word, roles in list(words.items()) if vocabulary.has_spaces else ():
        for form in () if word.isascii() else typed_forms(word):
            if form not in words:
                for role, value in roles.items():
                    add(role, value, [form])
