"""The few words of a passage that the relevance reader sees."""

from bisect import bisect_right
from collections import defaultdict

from temps_rag.scoring.evidence import Evidence
from temps_rag.text.sentences import sentence_ends

# The characters of a title or an opening, which name who "he" or "the company" is.
_SUBJECT = 60
# A sentence that holds the matching time counts as if it held this share of the question's words.
_HOLDS_THE_TIME = 0.4
# So many times as much of a context as of an opening is shown, since all of it names the subject.
_CONTEXT = 2


def snippet(evidence: Evidence, position: int, length: int) -> str:
    """A passage's subject, and the `length` characters that best cover the question's words and time."""
    passage = evidence.times.passages[position]
    text, subject = passage.text, _cut(" ".join(passage.context.split()), _CONTEXT * _SUBJECT)
    if len(text) > _SUBJECT + length:
        spans = _best_spans(text, _hits(evidence, position), length)
        if not subject and spans[0][0]:
            subject = _cut(text[: spans[0][0]].strip(), _SUBJECT)
        text = " ".join(text[start:end].strip() for start, end in spans)
    return f"{subject}: {text}" if subject else text


def _hits(evidence: Evidence, position: int) -> list[tuple[int, int, float]]:
    """The offset, the number and the weight of each of the question's words in a passage, and of its time."""
    times, wording = evidence.times, evidence.topic.wording
    own = wording.part == 2 * position
    words = wording.word[own]
    offsets = wording.offset[own] - wording.texts.starts[2 * position]
    hits = list(zip(offsets.tolist(), words.tolist(), wording.weights[words].tolist(), strict=True))
    if 0 <= (row := evidence.rows[position]) < times.named and evidence.time_match.match[row]:
        hits.append((times.passages[position].span(times.own_row(row))[0].start, -1, _HOLDS_THE_TIME))
    return hits


def _best_spans(text: str, hits: list[tuple[int, int, float]], length: int) -> list[tuple[int, int]]:
    """Sentences in their order, each chosen for the words that it adds. The last runs on to fill the room."""
    stops = [0, *sentence_ends(text)]
    held: dict[tuple[int, int], dict[int, float]] = defaultdict(dict)
    for offset, word, weight in sorted(hits):
        number = bisect_right(stops, offset)
        # A sentence that is too long to show is taken in parts.
        start = offset - (offset - stops[number - 1]) % length
        held[start, min(stops[number], start + length)][word] = weight
    chosen: list[tuple[int, int]] = []
    room, seen = length, set[int]()
    while gains := {
        span: gain
        for span, words in held.items()
        if span[1] - span[0] <= room and (gain := sum(words[word] for word in words.keys() - seen))
    }:
        chosen.append(best := max(gains, key=gains.__getitem__))
        room -= best[1] - best[0]
        seen.update(held[best])
    *earlier, (start, end) = sorted(chosen) or [(0, 0)]
    return [*earlier, (start, end + room)]


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rpartition(" ")[0] or text[:most]
