"""Words that look like a time but that the rules cannot read, such as "Febuary 2020", read by the module."""

from collections.abc import Sequence

from temps_rag.model.lazy import LazyModule
from temps_rag.model.protocol import Reading
from temps_rag.model.windows import question_window, surroundings, window
from temps_rag.scoring.suspects import MOST_SUSPECTS, find_suspects, has_suspects
from temps_rag.timeline.passage import Passage, rows_of
from temps_rag.times import Conventions, Mention, scan

_SURE_ENOUGH = 0.5


def reread_question(
    text: str, today: int, mentions: Sequence[Mention], module: LazyModule
) -> Sequence[Mention]:
    """`mentions`, with those that the module reads in the question's suspect words."""
    if not (suspects := find_suspects(text, mentions)):
        return mentions
    readings = module.read([(question_window(text, each), today) for each in suspects], topics=False)
    return _merged(mentions, suspects, readings)


def reread_pool(passages: Sequence[Passage], conventions: Conventions, module: LazyModule) -> list[Passage]:
    """`passages`, with the times that the module reads in their suspect words. The best go first."""
    found, left = list(passages), MOST_SUSPECTS
    for position, passage in enumerate(passages):
        if left and has_suspects(passage.text):
            read = scan(passage.text, passage.anchor, conventions)
            if suspects := find_suspects(passage.text, read)[:left]:
                left -= len(suspects)
                spans = sorted([*_apart(read, suspects), *suspects], key=lambda span: span.start)
                around = dict(zip(spans, surroundings(passage.text, spans), strict=True))
                windows = [(window(passage.text, each, around[each]), passage.anchor) for each in suspects]
                mentions = _merged(read, suspects, module.read(windows, topics=False))
                found[position] = passage._replace(rows=rows_of(passage.text, passage.date, mentions))
    return found


def _merged(
    mentions: Sequence[Mention], suspects: Sequence[Mention], readings: Sequence[Reading]
) -> list[Mention]:
    read = [
        reading.mention._replace(start=suspect.start, end=suspect.end)
        for suspect, reading in zip(suspects, readings, strict=True)
        if reading.mention and reading.confidence >= _SURE_ENOUGH
    ]
    return sorted([*_apart(mentions, read), *read], key=lambda mention: mention.start)


def _apart(mentions: Sequence[Mention], others: Sequence[Mention]) -> list[Mention]:
    return [m for m in mentions if not any(m.start < other.end and other.start < m.end for other in others)]
