"""Words that look like a time but that the rules cannot read, such as "Febuary 2020", read by the module."""

from collections.abc import Sequence
from dataclasses import replace

from temps_rag.model.protocol import Reading
from temps_rag.model.reader import LazyReader
from temps_rag.model.windows import question_window, surroundings, window
from temps_rag.scoring.passage import describe
from temps_rag.scoring.pool import Pool
from temps_rag.scoring.suspects import MOST_SUSPECTS, find_suspects
from temps_rag.scoring.words import fold
from temps_rag.times import Mention

_SURE_ENOUGH = 0.5


def reread_question(
    text: str, today: int, mentions: Sequence[Mention], reader: LazyReader
) -> Sequence[Mention]:
    """`mentions`, with those that the module reads in the question's suspect words."""
    if not (suspects := find_suspects(fold(text), mentions)):
        return mentions
    readings = reader.read([(question_window(text, each), today) for each in suspects], topics=False)
    return _merged(mentions, suspects, readings)


def reread_pool(pool: Pool, reader: LazyReader) -> Pool:
    """`pool`, with the times that the module reads in its suspect words. The best passages go first."""
    passages, left = list(pool.passages), MOST_SUSPECTS
    for position, passage in enumerate(pool.passages):
        if suspects := find_suspects(passage.folded, passage.mentions)[:left]:
            left -= len(suspects)
            spans = sorted([*_apart(passage.mentions, suspects), *suspects], key=lambda span: span.start)
            around = dict(zip(spans, surroundings(passage.text, spans), strict=True))
            windows = [(window(passage.text, each, around[each]), passage.anchor) for each in suspects]
            mentions = _merged(passage.mentions, suspects, reader.read(windows, topics=False))
            passages[position] = describe(passage.text, passage.date, passage.anchor, mentions)
    return pool if left == MOST_SUSPECTS else replace(pool, passages=passages)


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
