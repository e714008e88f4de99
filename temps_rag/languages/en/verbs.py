"""What the verb of an English sentence says about a time in it."""

import re

from temps_rag.languages import word_set
from temps_rag.languages.hooks import Context, Decision

_FUTURE, _PAST, _HOW_LONG, _COMES, _TAKEN_FROM, _STARTS_FROM, _PASSES_THROUGH = (
    word_set("en", "neighbours", "verbs", name)
    for name in ("future", "past", "how_long", "comes", "taken_from", "starts_from", "passes_through")
)
_FUTURE_PHRASES = (
    r"(?:going|expected|set|likely|plan|hope|intend|want|wants|need|needs|about|supposed|ready"
    r"|is|are|was|were) to"
    r"|(?:set|booked|expected) (?:for|on|in|by)|(?:could|might) (?!have|not)[a-z]+|may (?:be|continue)"
    r"|(?:delayed|adjourned|put off|remanded in custody|extended|moved|pushed(?: back)?) (?:until|to)"
    r"|see you|(?:can|could|should) (?:we|you)|to be(?= [a-z]+(?:ed|ld|en)\b)|won't|let's"
)
_PHRASE = re.compile(
    rf"(?P<future>{_FUTURE_PHRASES})\b|(?P<past>(?:didn|wasn)'t)"
    r"|(?P<under_way>(?:is|are|am|m|re|(?<=')s) (?:[a-z]+ing|on|in|at|off|out|away))\b"
)
_STARTS_PHRASE = frozenset(re.findall(r"(?<![ \w\[-])[a-z]+", _PHRASE.pattern)) - {"in", "on", "at", "for"}
_MAY_BE_VERB = _FUTURE | _PAST | _STARTS_PHRASE
_BLANKS = bytes(c if chr(c).isalnum() and c < 128 else 32 for c in range(256))
_NEW_CLAUSE = re.compile(r"\b(?:who|which|that|after|when|but|and|he|she|they|it|was|were|had)\b|,")
_REPORTS = re.compile(r"\bthat,? (?:[a-z]+ ){0,2}\Z")
_BEFORE_ADJECTIVE = (" the ", " a ", " an ", " its ", "ly ")
_IS_FROM = re.compile(
    r"(?:(?:\b(?:is|are|was|were|be)(?:n't)?|'s|'re)(?: (?:not|all|both|also|[a-z]+ly))?"
    r"|\b(?:is|are|was|were) (?:it|they|(?:this|that|these|those)(?: [a-z]+){0,2}(?<!ed)(?<!ing)))\s+\Z"
)


def _verbs(clause: str) -> list[tuple[str, int, int]]:
    """Each verb of a folded clause: "future", "past" or "under_way", and its span."""
    found: list[tuple[str, int, int]] = []
    words, at = f" {clause} ".encode("ascii", "replace").translate(_BLANKS).decode(), 0
    for word in [word for word in words.split() if word in _MAY_BE_VERB or word[-2:] == "ed"]:
        start = words.find(f" {word} ", at)
        at = end = start + len(word)
        if found and start < found[-1][2]:
            continue
        is_past = word in _PAST or (word[-2:] == "ed" and len(word) > 4 and word[-3] != "e")
        if word in _FUTURE:
            found.append(("future", start, end))
        elif word in _STARTS_PHRASE and (phrase := _PHRASE.match(clause, start)):
            found.append((str(phrase.lastgroup), *phrase.span()))
        elif is_past and not clause.endswith(" be ", 0, start):
            found.append(("past", start, end))
    return found


def tense(context: Context, start: int, end: int) -> int:
    """Above 0 if the nearest verb looks ahead, below if it looks back; 2 or -2 if it surely governs."""
    clause = context.clause_before(start)
    if clause.endswith(("as of ", "since ")):
        return -2
    verbs = _verbs(clause)
    if not verbs or _REPORTS.search(clause, verbs[-1][2]):
        if later := _verbs(context.clause_after(end)):
            return (-1 if later[0][0] == "past" else 1) * (2 if len(clause) < 20 else 1)
        if not verbs:
            return 0
    kind, first, last = verbs[-1]
    if kind == "under_way":  # "is flying on Friday", but not "is recovering after a fall on Friday".
        return -1 if _NEW_CLAUSE.search(clause, last) or len(clause) - last > 40 else 1
    # In "will open the renovated hall on Friday", the participle is an adjective.
    if len(verbs) > 1 and verbs[-2][0] == "future" and clause.endswith(_BEFORE_ADJECTIVE, 0, first):
        return 1
    is_sure = len(clause) - last < 40 and clause[first:last] not in ("said", "would", "has")
    return (1 if kind == "future" else -1) * (1 + is_sure)


def length_ahead(context: Context, start: int, end: int) -> Decision | None:
    """ "In two weeks" is a time if the sentence looks ahead; "built in two weeks" is only a length."""
    if context.folded.endswith("time", 0, end):
        return None
    clause, following = context.clause_before(start).split(), context.following(end)
    is_deadline = context.folded.startswith("within", start)
    if following == "-" or _HOW_LONG.intersection(clause[-6:]):
        return "skip"
    if is_deadline and "will" not in clause and not context.question:
        return "skip"
    direction, is_bare = tense(context, start, end), len(clause) < 2 and not following.isalpha()
    is_likely = is_bare or (not is_deadline and _COMES.intersection(clause))
    return None if direction > 0 or (direction == 0 and is_likely) else "skip"


def dates_a_thing(context: Context, start: int, end: int, is_past: bool | None, anchored: bool) -> bool:
    """ "A letter from 1994" and "up from 1994" name the period itself, where "mayor from 1994" starts one."""
    if not context.folded.startswith(("from", "thr"), start):
        return False
    previous = context.previous(start)
    if context.folded[start] == "t":
        return previous in _PASSES_THROUGH
    noun = previous.removesuffix("s")
    if previous in _STARTS_FROM or noun in _STARTS_FROM:
        return False
    if noun in _TAKEN_FROM or previous in ("%", "news"):
        return True
    if is_past is not False and _IS_FROM.search(context.folded, max(start - 50, 0), start):
        return True
    is_plural = noun != previous and len(noun) > 2 and noun[-1] not in "sui"
    return bool(is_past) and previous.isalpha() and (anchored or (context.question and is_plural))
