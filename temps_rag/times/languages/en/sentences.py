"""The sentence around a time, and whether its verbs look back or ahead."""

import re

from temps_rag.times.languages.en.grammar import Reader
from temps_rag.times.languages.en.words import word_set
from temps_rag.times.word_trees import any_of

_FUTURE = word_set(
    "will ll shall won't gonna upcoming forthcoming tomorrow due scheduled slated planned plans planning "
    "expects expect intends hopes aims begins starts opens closes ends expires resumes arrives leaves "
    "departs launches meets takes comes goes deadline let's lets remind postponed rescheduled await awaits "
    "resume reconvene faces returns would must predict predicts forecast forecasts pending"
)
_FUTURE_PHRASES = (
    r"(?:going|expected|set|likely|plan|hope|intend|want|wants|need|needs|about|supposed|ready"
    r"|is|are|was|were) to"
    r"|(?:set|booked|expected) (?:for|on|in|by)|(?:could|might) (?!have|not)[a-z]+|may (?:be|continue)"
    r"|(?:delayed|adjourned|put off|remanded in custody|extended|moved|pushed(?: back)?) (?:until|to)"
    r"|see you|(?:can|could|should) (?:we|you)|to be(?= [a-z]+(?:ed|ld|en)\b)"
)
_UNDER_WAY = r"(?:is|are|am|m|re|(?<=')s) (?:[a-z]+ing|on|in|at|off|out|away)"
_PAST = word_set(
    "was were had did didn't wasn't said told went came took made gave got saw met left began won lost fell "
    "rose sold bought held found sent spent broke ran wrote spoke paid built led became brought flew drove "
    "struck shot threw grew kept knew thought felt heard ate sank fought withdrew swore been ago since has "
    "drew beat caught chose stood taken given seen shown known written born done begun slept taught"
)
_VERB = re.compile(
    rf"\b(?:(?P<future>{any_of(_FUTURE)}|{_FUTURE_PHRASES})|(?P<under_way>{_UNDER_WAY})"
    rf"|(?<!\bbe )(?P<past>{any_of(_PAST)}|[a-z]{{2,}}[^e\W]ed))\b"
)
_NEW_CLAUSE = re.compile(r"\b(?:who|which|that|after|when|but|and|he|she|they|it|was|were|had)\b|,")
_REPORTS = re.compile(r"\bthat,? (?:[a-z]+ ){0,2}\Z")
_BEFORE_ADJECTIVE = (" the ", " a ", " an ", " its ", "ly ")


def clause_before(reader: Reader, position: int) -> str:
    """The sentence up to `position`, from any semicolon."""
    return reader.folded[reader.sentence_start(position) : position].rpartition("; ")[2]


def clause_after(reader: Reader, position: int) -> str:
    """The sentence from `position` on, up to any semicolon."""
    return reader.folded[position : reader.sentence_end(position)].partition("; ")[0]


def tense(reader: Reader, start: int, end: int) -> int:
    """Above 0 if the nearest verb looks ahead, below if it looks back; 2 or -2 if it surely governs."""
    clause = clause_before(reader, start)
    if clause.endswith(("as of ", "since ")):
        return -2
    verbs = list(_VERB.finditer(clause))
    if not verbs or _REPORTS.search(clause, verbs[-1].end()):
        if verb := _VERB.search(clause_after(reader, end)):
            return (-1 if verb["past"] else 1) * (2 if len(clause) < 20 else 1)
        if not verbs:
            return 0
    last = verbs[-1]
    if last["under_way"]:  # "is flying on Friday", but not "is recovering after a fall on Friday".
        return -1 if _NEW_CLAUSE.search(clause, last.end()) or len(clause) - last.end() > 40 else 1
    # In "will open the renovated hall on Friday", the participle is an adjective.
    if len(verbs) > 1 and verbs[-2]["future"] and clause.endswith(_BEFORE_ADJECTIVE, 0, last.start()):
        return 1
    is_sure = len(clause) - last.end() < 40 and last[0] not in ("said", "would", "has")
    return (1 if last["future"] else -1) * (1 + is_sure)
