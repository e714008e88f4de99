"""From a text to its times, in whichever language it is."""

from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module

from temps_rag.text.codes import MAIN
from temps_rag.text.language import detect_language, load_detector
from temps_rag.times.cues import cues_of
from temps_rag.times.grammar import Grammar
from temps_rag.times.interval import USUAL, Conventions, Mention
from temps_rag.times.joins import complete
from temps_rag.times.lexicon.spelling import fold, shape_of
from temps_rag.times.lexicon.tables import vocabulary_of
from temps_rag.times.mentions import mentions_from
from temps_rag.times.parser import Parser
from temps_rag.times.plain_text import plain_text
from temps_rag.times.reference import leave_section, remember
from temps_rag.times.rules import RULES


@lru_cache(maxsize=64)
def grammar_of(language: str) -> Grammar:
    """The grammar of a language that has full or basic support."""
    return Grammar(vocabulary_of(language), RULES)


def compile_rules(languages: Sequence[str] | None) -> None:
    """Do now what the first text in each of these languages would wait for. None is all with full support."""
    if not languages or len(languages) > 1:
        load_detector()
        import_module("temps_rag.times.lexicon.cldr")  # Babel's import is half the wait for basic support.
    for language in languages or MAIN:
        grammar_of(language).compile_all()
    for language in languages or ("en",):
        cues_of(language).compile_all()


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
    grammar = grammar_of(language or detect_language(plain, conventions.codes))
    padded = f"\n{plain}\n"
    folded = fold(padded)
    shape = shape_of(folded)
    triggers, letters = grammar.lexer.triggers.find(folded, shape)
    if not triggers:
        return []
    parser = Parser(
        text=padded,
        folded=folded,
        shape=shape,
        question=question,
        grammar=grammar,
        vocabulary=grammar.vocabulary,
        conventions=conventions,
        complete=complete,
        written=anchor,
        anchor=anchor,
    )
    mentions: list[Mention] = []
    floor = position = 0
    for trigger in triggers:
        if trigger >= position:
            parser.start_run(grammar.lexer.run_around(padded, folded, letters, trigger, floor))
            _read_run(parser, floor, mentions)
            floor, position, _, _ = parser.tokens[-1]
    if restore:
        spans = [restore(each.start, each.end) for each in mentions]
        return [
            each._replace(start=start, end=end) for each, (start, end) in zip(mentions, spans, strict=True)
        ]
    return mentions


def _read_run(parser: Parser, floor: int, mentions: list[Mention]) -> None:
    """Add the mentions in the parser's run of tokens. No words before `floor` are taken."""
    if parser.section_end and parser.tokens[1][0] > parser.section_end:
        leave_section(parser)
    index, rules_for = 1, parser.grammar.rules_for
    while len(pair := parser.codes[index : index + 2]) == 2:
        first = rules_for(pair) and parser.term_at(index)
        index += 1
        if first:
            for term, mention in mentions_from(first, parser, floor):
                floor = term.end
                if mention:
                    mentions.append(mention)
                    remember(term, mention, parser)
            index = max(index, parser.index_at(floor))
