"""The commonest words of each language: they say which language a text is in, and nothing of its topic."""

from functools import cache
from math import inf

from temps_rag.languages import codes_with, table, word_set


def _by_language(key: str) -> dict[str, str]:
    """One entry of each `words.toml` that has it. Where a text fits two languages alike, the earlier wins."""
    codes = sorted(codes_with("words"), key=lambda code: table(code, "words").get("priority", inf))
    return {code: table(code, "words")[key] for code in codes if key in table(code, "words")}


QUESTION_WORDS = _by_language("asks")
"""The words that make a sentence a question."""
SIGNS = _by_language("signs")
"""Further words that give a language away: its time words, which may be all that a keyword query has, and
for a language with basic support a few of its commonest."""
SHORT_MONTHS = _by_language("short_months")
"""Short names of months that English lacks. They count only inside a date: "23/set/2020"."""
ALSO_ENGLISH, RARE_IN_ENGLISH, NAME_PARTS = (
    table("en", "words")[key] for key in ("also_english", "rare_in_english", "name_parts")
)
"""Foreign words that English text holds often, now and then, and in names."""


@cache
def stop_words(language: str) -> frozenset[str]:
    """The words that carry no topic, question words included; none for a language without full support.

    Where a script has no spaces, or joins particles to words, cut these out of the text, longest first.
    """
    return word_set(language, "words", "stop") | word_set(language, "words", "asks")


def is_filed_by_month(word: str, language: str) -> bool:
    """Whether a word such as "facture" shows that a month's name among the same keywords is the month."""
    listed, word = word_set(language, "words", "filed"), word.lower()
    return word in listed or any(word.endswith(each[1:]) for each in listed if each[0] == "*")
