"""The period that a document reports on, which is not the day on which it came out."""

import re

from temps_rag.documents.headings import is_precise, plain
from temps_rag.timeline.vocabulary import document_words
from temps_rag.times import Conventions, Interval, scan

OPENING = 1500
"""Characters in which a document says what it is: a filing's cover page, a call's welcome."""

_ENDED = re.compile(rf"{document_words('period_ended')}.{{0,40}}", re.I)
_REPORT = re.compile(document_words("report"), re.I)
# "Welcome to our third quarter earnings call", "Acme today announced its results for fiscal 2023".
_ANNOUNCES = re.compile(
    "".join(f"(?=.*{document_words(key)})" for key in ("announces", "results", "period")), re.I | re.S
)
_REGISTRANT = re.compile(document_words("under_issuer"), re.I)
_SENTENCE = re.compile(r"\n\s*\n|(?<=[a-z]{3}[.!?])\s")
_LONGEST_TITLE = 12
# A fiscal quarter has 13 or 14 weeks, and a fiscal year 52 or 53.
_QUARTER_TO_YEAR = range(84, 372)


def reported_period(
    title: str, opening: str, date: Interval | None, conventions: Conventions
) -> Interval | None:
    """The quarter, half or year that a document's title or first lines say it reports on."""
    opening = opening[:OPENING]
    cover = " ".join(f"{title} {opening}".split())
    if not _REPORT.search(cover):
        return None
    anchor = date.last if date and is_precise(date) else None
    first_line = opening.lstrip().partition("\n")[0]
    titles = [title, first_line] if len(first_line.split()) <= _LONGEST_TITLE else [title]
    says = filter(_REPORT.search, [*titles, *filter(_ANNOUNCES.match, _SENTENCE.split(opening))])
    for words in (*_ENDED.findall(cover)[:1], *says):
        for mention in scan(" ".join(words.split()), anchor, conventions, question=True):
            first, last = mention.first, mention.last
            if first is not None and last is not None and last - first in _QUARTER_TO_YEAR:
                return Interval(first, last)
    return None


def issuer(opening: str) -> str:
    """The company whose name the cover of a filing with the SEC gives. Its pages say only "the Company"."""
    found = _REGISTRANT.search(opening, 0, OPENING)
    return plain(opening[: found.start()].rstrip().rpartition("\n")[2]).strip("#* ") if found else ""
