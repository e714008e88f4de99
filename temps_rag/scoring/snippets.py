"""The few words of a passage that the relevance reader sees."""

from bisect import bisect_right
from collections import defaultdict

from temps_rag.scoring.evidence import Evidence
from temps_rag.text.sentences import sentence_ends

# In characters: the title or the opening, which name what "he" or "the company" is, and the sentences.
_SUBJECT, _SENTENCES = 50, 260
# A sentence that holds the matching time counts as if it held this share of the question's words.
_HOLDS_THE_TIME = 0.4


def snippet(evidence: Evidence, position: int) -> str:
    """A passage's subject, and its text from the sentence that best covers the question's words and time."""
    passage, wording = evidence.times.passages[position], evidence.topic.wording
    text, start = passage.text, 0
    if len(text) > _SUBJECT + _SENTENCES:
        own = wording.part == 2 * position
        offsets = (wording.offset[own] - wording.texts.starts[2 * position]).tolist()
        marks = [
            (at, word, wording.weights[word])
            for at, word in zip(offsets, wording.word[own].tolist(), strict=True)
        ]
        if 0 <= (row := evidence.rows[position]) < evidence.times.named and evidence.time_match.match[row]:
            marks.append((passage.span(evidence.times.own_row(row))[0].start, -1, _HOLDS_THE_TIME))
        start = _best_start(text, sorted(marks))
    subject = " ".join(passage.context.split()) or (text[:start] if start > _SUBJECT else "")
    body = text[start : start + _SENTENCES] if subject else text[: _SUBJECT + _SENTENCES]
    return f"{_whole_words(subject, _SUBJECT)}: {body}" if subject else body


def _best_start(text: str, marks: list[tuple[int, int, float]]) -> int:
    """Where the sentence with the weightiest marks starts; in a long one, shortly before its first mark."""
    starts = [0, *sentence_ends(text)]
    held: dict[int, dict[int, float]] = defaultdict(dict)
    for offset, word, weight in marks:
        start = starts[bisect_right(starts, offset) - 1]
        held[start + (offset - start) // _SENTENCES * _SENTENCES][word] = weight
    return max(held, key=lambda start: sum(held[start].values()), default=0)


def _whole_words(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rpartition(" ")[0] or text[:most]
