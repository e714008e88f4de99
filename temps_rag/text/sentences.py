"""The one sentence splitter."""

import re

from temps_rag.languages import codes_with, word_set

_ABBREVIATIONS = sorted(
    word for code in codes_with("words") for word in word_set(code, "words", "abbreviations")
)
_NO_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
# A full stop after an initial or a title ends no sentence, and neither does a wrapped line.
_END = re.compile(
    r"[.!?。！？\n](?:"
    rf"(?<=[.!?])(?<!\b[A-Za-z]\.)(?<!\b[A-Z][rts]\.){_NO_ABBREVIATION}[\"'”’)\]]*(?=\s)"
    r"|(?<=[。！？])[”’」』）]*"
    r"|(?<=\n)(?=[ \t]*(?:\r?\n|[#*|•>-]|\d+[.)] |\d{4}|[A-Z][\w .]{0,24}: ))"
    r")"
)


def sentence_ends(text: str) -> list[int]:
    """The offset just past each sentence, in order. The last is `len(text)`.

    A blank line ends a sentence, and so does the start of a list item, a table row or a speaker's turn.
    """
    ends = [match.end() for match in _END.finditer(text)]
    return ends if ends and ends[-1] == len(text) else [*ends, len(text)]
