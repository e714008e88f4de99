"""From a text to its times, in whichever language it is."""

from collections.abc import Sequence

from temps_rag.text.codes import MAIN
from temps_rag.text.language import detect_language, load_detector
from temps_rag.times.interval import USUAL, Conventions, Mention
from temps_rag.times.languages.en.reader import compile_english, read_english
from temps_rag.times.misspellings import corrected
from temps_rag.times.plain_text import Restore, plain_text


def compile_rules(languages: Sequence[str] | None) -> None:
    """Do now what the first text in each of these languages would wait for. None is all with full support."""
    if not languages or len(languages) > 1:
        load_detector()
    for language in languages or MAIN:
        if language == "en":
            compile_english()
        scan("2020", None, language=language)


def scan(
    text: str,
    anchor: int | None,
    conventions: Conventions = USUAL,
    *,
    question: bool = False,
    language: str | None = None,
) -> list[Mention]:
    """The times in `text`, in order and without overlap.

    `anchor` is the day number on which it was written; without one, relative words are left out.
    `question` reads it as a user's query, which may be terse and looks to the past.
    `language` is its code, if the caller has already detected it.
    """
    plain, restore = plain_text(text)
    language = language or detect_language(plain, conventions.codes)
    if language == "en":
        spelt, unspell = corrected(plain, language)
        mentions = _restored(read_english(spelt, anchor, conventions, question), unspell)
    else:
        from temps_rag.times.phrases.passes import read_phrases  # English need not wait for these rules.

        mentions = read_phrases(plain, anchor, conventions, question, language)
    return _restored(mentions, restore)


def _restored(mentions: list[Mention], restore: Restore | None) -> list[Mention]:
    if restore is None:
        return mentions
    return [Mention(*restore(each.start, each.end), *each[2:]) for each in mentions]
