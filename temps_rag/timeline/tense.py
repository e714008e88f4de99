"""Whether a text reports a past event, which belongs to its day, or states something that holds on."""

import re
from functools import lru_cache

from temps_rag.timeline.vocabulary import passage_words

_OPENING = 600
"""Characters that are read."""
_CLAUSE_END = re.compile(r"[.!?;:,](?!\S)|[|。！？；：，]|\n(?![a-z])")
_LEAST_PAST = 1 / 3
"""A report goes on to comment in the present, but a policy has only the odd clause in the past."""


def is_event(text: str, language: str) -> bool:
    """Whether `text` clearly reports a past event: its first verb does, and enough of those that follow.

    A change of state ("became", "raised the rate to") is no event, since what it brought about lasts.
    A text with no verb, or in a language with no table, is none either.
    """
    return _opens_with_event(text[:_OPENING], language)


@lru_cache(maxsize=8192)
def _opens_with_event(text: str, language: str) -> bool:
    clauses = (
        clause
        for part in _CLAUSE_END.split(text.replace("’", "'"))
        for clause in passage_words("conjunctions", language).split(part)
    )
    tenses = (past for clause in clauses if (past := _is_past(clause, language)) is not None)
    if not next(tenses, False):
        return False
    rest = list(tenses)
    return 1 + sum(rest) >= _LEAST_PAST * (1 + len(rest))


def _is_past(clause: str, language: str) -> bool | None:
    """None where the clause shows no tense."""
    # Capitals are kept after the first, since they tell a name or a German noun from a verb.
    clause = " ".join(clause.split()).lstrip("-*>#\"'([¿¡ ")
    clause = clause[:1].lower() + clause[1:]
    if passage_words("changes", language).search(clause):
        return False
    if passage_words("perfect", language).search(clause):
        return True
    if passage_words("present", language).search(clause):
        return False
    verbs = passage_words("not_verbs", language).sub("_", clause)
    return True if passage_words("past", language).search(verbs) else None
