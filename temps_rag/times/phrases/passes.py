"""One pass over a text: find the words that every time needs, and try the rules only there."""

from functools import lru_cache

from temps_rag.times.interval import Conventions, Mention
from temps_rag.times.phrases import dates, offsets, parts, recurring, relative, years
from temps_rag.times.phrases.joins import complete
from temps_rag.times.phrases.links import mentions_from
from temps_rag.times.phrases.reader import Grammar, Reader
from temps_rag.times.phrases.spelling import fold
from temps_rag.times.phrases.tables import load_vocabulary
from temps_rag.times.story import leave_section, remember

_FAMILIES = (parts, relative, offsets, years, dates, recurring)
_PLACES = {"date with marks": -1, "bare year": 1, "day of the month": 1}
RULES = sorted(
    (rule for family in _FAMILIES for rule in family.RULES), key=lambda rule: _PLACES.get(rule.name, 0)
)
"""Where two fit, the earlier one wins. The commonest date goes first, for speed, and a number alone last."""


@lru_cache(maxsize=64)
def grammar_of(language: str) -> Grammar:
    """The compiled grammar of a language that has full or basic support."""
    return Grammar(load_vocabulary(language), RULES)


def read_phrases(
    text: str, anchor: int | None, conventions: Conventions, question: bool, language: str
) -> list[Mention]:
    """The times in a text that is not English; see `scanner.scan`."""
    grammar, text = grammar_of(language), f"\n{text}\n"
    lexer, folded = grammar.lexer, fold(text)
    reader = Reader(
        text=text,
        folded=folded,
        written=anchor,
        anchor=anchor,
        conventions=conventions,
        question=question,
        grammar=grammar,
        vocabulary=grammar.vocabulary,
        complete=complete,
    )
    mentions: list[Mention] = []
    floor = position = 0
    while trigger := lexer.find_trigger(folded, position):
        tokens = lexer.tokens_around(folded, text, trigger.start(), floor)
        reader.start_run(tokens)
        index = 1
        while index < len(tokens) - 1:
            if reader.section_end and tokens[index][0] > reader.section_end:
                leave_section(reader)
            if first := reader.term_at(index):
                for term, mention in mentions_from(first, reader, floor):
                    floor = term.end
                    if mention:
                        mentions.append(mention)
                        remember(term, mention, reader)
            index = max(index + 1, reader.index_at(floor)) if first else index + 1
        floor = tokens[-1][0]
        position = max(tokens[-1][1], trigger.start() + 1)
    return mentions
