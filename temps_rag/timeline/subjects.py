"""Whether a passage says what its subject is, or leaves that to its document."""

import re
from functools import cache

from temps_rag.languages import table
from temps_rag.text.stop_words import stop_words
from temps_rag.timeline.passage import Passage

_TITLE = re.compile(r"[^\n]{1,80}+(?<![.:!?,;])\n")
_PLAIN_WORD = re.compile(r"\b[a-z]{3,}")
# In characters: the longest list item, and how far into a passage a pronoun is looked for.
_LONGEST_ITEM, _OPENING = 160, 800


def title_of(passage: Passage) -> str:
    """The first line of its context, or of its text if that looks like a title. Empty if it has none."""
    if passage.context:
        return passage.context.partition("\n")[0]
    return title[0].rstrip() if (title := _TITLE.match(passage.text)) else ""


def is_anaphoric(text: str, language: str) -> bool:
    """Whether a text says "he" or "she", or is a bare list item, as the parts of one biography do."""
    if not (words := table(language, "topic")):
        return False
    body = text[title.end() :] if (title := _TITLE.match(text)) else text
    if len(body) < _LONGEST_ITEM and _list_words(language).issuperset(_PLAIN_WORD.findall(body)):
        return True
    return bool(_any_of(words["pronouns"]).search(f" {body[:_OPENING]}"))


def refers_back(text: str, language: str) -> bool:
    """Whether a text says "she" or "the firm", which may stand for anyone that a question names."""
    words = table(language, "topic")
    return bool(
        words
        and _any_of(words["pronouns"], words["article"], words["stand_ins"]).search(f" {text[:_OPENING]}")
    )


@cache
def _list_words(language: str) -> frozenset[str]:
    return stop_words(language).union(table(language, "topic")["list_words"].split())


@cache
def _any_of(pronouns: str, articles: str = "", nouns: str = "") -> re.Pattern[str]:
    phrases = [f"(?:{'|'.join(articles.split())}) (?:{'|'.join(nouns.split())})"] * bool(nouns)
    return re.compile(rf" (?:{'|'.join([*pronouns.split(), *phrases])})\b")
