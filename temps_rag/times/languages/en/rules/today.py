"""The anchor's own day and those beside it: "yesterday", "now", "over the weekend"."""

import re

from temps_rag.times.days import around, weekday
from temps_rag.times.languages.en.grammar import Match, Pattern, Reader, Rule
from temps_rag.times.languages.en.sentences import tense
from temps_rag.times.languages.en.words import word_set
from temps_rag.times.reading import Term

_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_BEFORE_A_DAY = word_set("of from for since until by due")
_PAPERS = word_set("usa russia india psychology christianity history science physics")
_LOWER_CASE_WORD = re.compile(r"\b(?!(?:the|and|for|of|in|on|to|at)\b)[a-z]{2}")
_BEFORE_NOW = word_set("and but so by for until i it")
_WEEKEND_CUES = word_set("over at during on for by since until before after")
_FILLER = Pattern(
    r"~,| (?:that|and (?:then|again)|then|let|lets|you|we|i|add|click|open|run|take|turn|press|go|try|put|"
    r"select|type|enter|stir|mix|pour|imagine|suppose|consider|look|listen|what|for|to|if|here|this)"
)


def _named_day(match: Match, reader: Reader) -> Term:
    previous = reader.previous(match.start())
    is_noun = previous in ("no", "a", "better") or (previous == "the" and not reader.depth)
    is_name = _is_title(match, previous, reader) or (
        previous in _PAPERS and _is_brand(*match.span("word"), reader)
    )
    if reader.anchor is None or is_noun or is_name:
        return Term(match.end())
    day = reader.anchor + _DAYS[match["word"]]
    return Term(match.end(), (day, day), anchored=True)


def _is_title(match: Match, previous: str, reader: Reader) -> bool:
    """ "USA Today", "they sang Yesterday"; but not a headline's "What Happened Yesterday"."""
    start, text = match.start(), reader.text
    if not (previous.isalpha() and text[start - 1] == " " and text[start : match.end("word")].istitle()):
        return False
    if text[start - len(previous) - 1].islower():
        return previous not in _BEFORE_A_DAY
    return previous in _PAPERS


def _is_brand(start: int, end: int, reader: Reader) -> bool:
    """ "Arcadia NOW", "Google Now" and "NOW TV", in a sentence that is not all in capitals or title case."""
    text, previous = reader.text, reader.previous(start)
    if text[start].islower() or not _LOWER_CASE_WORD.search(text, max(start - 40, 0), end + 40):
        return False
    if previous.isalpha() and text[start - 1] == " " and text[start - len(previous) - 1].isupper():
        return previous not in _BEFORE_NOW
    return text[start:end].isupper() and text[end] == " " and text[end + 1].isupper() and text[end + 2] != " "


def _other_day(match: Match, reader: Reader) -> Term | None:
    if reader.previous(match.start()) != "the" or reader.following(match.end()) == "of":
        return None
    days = None if reader.anchor is None else (reader.anchor - 7, reader.anchor - 1)
    return Term(match.end(), days, "window", anchored=True, slack=2)


def _the_weekend(match: Match, reader: Reader) -> Term | None:
    cue, following = reader.before_the(match.start()), reader.following(match.end())
    if (
        reader.anchor is None
        or not cue
        or following == "of"
        or (cue not in _WEEKEND_CUES and following.isalpha())
    ):
        return None
    direction = tense(reader, *match.span())
    if direction == 0 and cue in ("at", "on", "during"):
        return None  # "We rest at the weekend."
    sunday = around(reader.anchor, "week", -1 if direction < 0 and weekday(reader.anchor) < 5 else 0)[1]
    return Term(match.end(), (sunday - 1, sunday), "weekend", anchored=True)


def _present(match: Match, reader: Reader) -> Term | None:
    start, end = match.span()
    if match[0] == "now" and _is_brand(start, end, reader):
        return None
    if match[0] == "now" and (filler := _FILLER.match(reader.folded, end)):
        previous = reader.previous(start)
        opens = not previous.isalpha() or previous in ("ok", "okay", "so", "and", "every")
        if opens or filler[0].endswith(("and then", "again", "that")):
            return None
    if match[0].endswith("moment") and reader.following(end) in ("of", "when", "that", "the", "he", "she"):
        return None
    days = None if reader.anchor is None else (reader.anchor, reader.anchor)
    return Term(end, days, anchored=True, form="present")


RULES = (
    Rule(
        "named day",
        ("yesterday evening", "2021-11-08"),
        _DAYS,
        r"(?P<word>[a-z]+)(?: <:daypart>)?",
        _named_day,
    ),
    Rule(
        "the other day",
        ("the other day", "2021-11-02/2021-11-08"),
        {"other"},
        r"other (?:day|night)",
        _other_day,
    ),
    Rule(
        "the weekend",
        ("It rained over the weekend.", "2021-11-06/2021-11-07"),
        {"weekend"},
        "weekend",
        _the_weekend,
    ),
    Rule(
        "the present",
        ("at the moment", "2021-11-09"),
        word_set("now currently presently nowadays at these right"),
        r"(?:right )?now(?!-[a-z])|currently|presently|nowadays|these days"
        r"|at (?:the moment|present|the present (?:time|moment))",
        _present,
    ),
)
