"""Whether a time word is a name or a verb instead: "Theresa May", "they march", "the Audi Q3"."""

import re
from collections.abc import Collection

from temps_rag.languages import table, word_set
from temps_rag.languages.en.years import is_terse
from temps_rag.languages.hooks import Context, Decision

_AFTER_A_DAY = word_set("en", "neighbours", "names", "after_a_day")
_AFTER_A_NAME = word_set("en", "neighbours", "names", "after_a_name")
_ALSO_WORDS = word_set("en", "neighbours", "names", "also_words")
_BEFORE_A_NAME = word_set("en", "neighbours", "names", "before_a_name")
_COMPARES = word_set("en", "neighbours", "names", "compares")
_CUES = word_set("en", "neighbours", "names", "cues")
_EPITHETS = word_set("en", "neighbours", "names", "epithets")
_MOVES = word_set("en", "neighbours", "names", "moves")
_NAMED_FOR_A_MONTH = word_set("en", "neighbours", "names", "named_for_a_month")
_NEUTRAL = word_set("en", "neighbours", "names", "neutral")
_PAPERS = word_set("en", "neighbours", "names", "papers")
_SURE_CUES = word_set("en", "neighbours", "names", "sure_cues")
_TITLES = word_set("en", "neighbours", "names", "titles")
_VERBS = word_set("en", "neighbours", "names", "verbs")
_MONTHS = frozenset(", ".join(table("en", "times")["month"].values()).split(", "))
_ALSO_NAMES = _ALSO_WORDS | {"april", "june"}
_AFTER_A_WORD = _VERBS | _AFTER_A_NAME | set("on the a an it he she they madness '".split())
_DAY_CUES = frozenset(
    "on by until till since before after from last next this due for through to and or".split()
)
_VERSUS = r",? (?:vs?\.?|versus|and|or|against|compared (?:to|with)) "
_COMPARED_AFTER = re.compile(rf"(?: ?/ ?|{_VERSUS})([a-z]+)\d?\b")
_COMPARED_BEFORE = re.compile(rf"([a-z]+)\d?{_VERSUS}\Z")
_VERB_IN_A_DATE = re.compile(r"\b(?:may|march|mar)\b")
_LOWER_CASE_WORD = re.compile(r"\b(?!(?:the|and|for|of|in|on|to|at)\b)[a-z]{2}")
_BUSINESS, _ACCOUNTS, _GAME, _MARKUP = (
    re.compile(table("en", "neighbours")["quarters"][name], re.VERBOSE)
    for name in ("business", "accounts", "game", "markup")
)


def _is_compared(context: Context, start: int, end: int, kind: Collection[str]) -> bool:
    """Whether the word is set against another of its `kind`: "March vs July", "Q1 and Q3"."""
    after = _COMPARED_AFTER.match(context.folded, end)
    before = _COMPARED_BEFORE.search(context.folded, max(start - 30, 0), start)
    return bool((after and after[1] in kind) or (before and before[1] in kind))


def _follows_capital(context: Context, start: int, previous: str) -> bool:
    return previous.isalpha() and context.text[start - len(previous) - 1].isupper()


def month(context: Context, start: int, end: int) -> Decision:
    """A month's name with no day or year."""
    text, word = context.text, context.folded[start:end]
    previous, following = context.previous(start), context.following(end)
    if previous in ("$", "#", "@", "_", "/") and not context.depth:
        return "skip"
    if word in _ALSO_NAMES and previous not in _SURE_CUES:
        gap = end + (text[end] == " ")
        starts_name = text[gap].isupper() and text[gap + 1 : gap + 2].islower() and text[start + 1].islower()
        if (starts_name and following not in _MONTHS) or (following in _AFTER_A_NAME and not context.depth):
            return "skip"
    if word == "may" and (text[start].islower() or following in ("i", "we", "you")) and following in _VERBS:
        return "skip"
    is_sure = _is_month(context, start, word, previous, following)
    return "sure" if is_sure or _is_search_word(context, start, end, previous, following) else "weak"


def _is_month(context: Context, start: int, word: str, previous: str, following: str) -> bool:
    if previous in _SURE_CUES:
        return True
    capital, is_short = context.text[start].isupper(), len(word) < 5 and word not in ("may", "june", "july")
    if previous in _COMPARES and context.last_grain == "month":
        return capital or context.question
    if (
        previous in ("the", "a", "an", "its", "his", "her", "their", "our")
        and capital
        and not is_short
        and following.isalpha()
    ):
        return following not in ("for", "on", "of", "to", "against")  # "the March on Rome"
    if previous in _CUES:
        if word in _ALSO_NAMES and previous in ("by", "from", "for", "of", "after", "before"):
            return (capital or context.question) and following != "'" and word not in ("jan", "mar")
        return capital or word not in ("may", "march", "mar")
    if following in _NAMED_FOR_A_MONTH:
        return capital or word not in _ALSO_WORDS or context.question
    if word in _ALSO_NAMES or is_short:
        if not previous.isalpha():  # A heading, or a label in a list.
            return capital and previous in "\n#*-" and following in ("\n", ":") and not is_short
        is_moved = previous == "to" and bool(_MOVES.intersection(context.words_before(start)))
        return capital and is_moved and not is_short and following != "'"
    return not _follows_capital(context, start, previous) or previous in _NEUTRAL


def _is_search_word(context: Context, start: int, end: int, previous: str, following: str) -> bool:
    """Whether it is a month among search words: "standup notes august", "March vs July"."""
    if context.question:
        if _is_compared(context, start, end, _MONTHS):
            return True
    elif not previous.isalpha() or previous != context.text[start - len(previous) - 1 : start - 1]:
        return False
    if not is_terse(context) or previous in _BEFORE_A_NAME or following in _AFTER_A_WORD:
        return False
    is_inside = previous.isalpha() and following.isalpha()
    return context.text[start].isupper() or not (is_inside and context.folded[start:end] in ("may", "march"))


def day_and_month(context: Context, start: int, end: int) -> Decision | None:
    """A date with no year, but not "these 2 may differ" or "in May first prize went to him"."""
    written, previous = context.text[start:end], context.previous(start)
    is_spelt, runs_on = "0" not in context.shape[start:end], context.following(end).isalpha()
    if " of " in written or previous == "on":
        return None
    if (
        is_spelt
        and context.following(end) not in ("nineteen", "twenty", "two")
        and (runs_on or context.following(start) not in _MONTHS)
    ):
        return "skip"
    verb = previous not in _CUES and _VERB_IN_A_DATE.search(written)
    return "weak" if verb and (verb[0] != "may" or runs_on or is_spelt) else None


def weekday(context: Context, start: int, end: int) -> Decision | None:
    """Not "on a Friday", "the Sunday Times", "Bloody Sunday" or "he sat"."""
    text, word = context.text, context.following(start)
    previous, following = context.previous(start), context.following(end)
    runs_on = following == "-" or (following.isalpha() and following not in _AFTER_A_DAY)
    if (previous == "a" and not runs_on) or (previous in ("0st", "0nd", "0rd", "0th") and not context.depth):
        return "none"
    if previous in _EPITHETS and _follows_capital(context, start, previous):
        return "none"
    starts_name = text[end] == " " and text[end + 1].isupper()
    if starts_name and following not in _AFTER_A_DAY and following not in ("on", *_MONTHS):
        if previous in (".", "\n", '"') and text[end + 2].islower():
            return "none"
        is_title = following in _TITLES or text[start:end].endswith(" Night")
        if previous == "the" or (previous not in _DAY_CUES and is_title):
            return "none"
    if word in ("sat", "sun", "wed", "mon", "weds"):
        return "sure" if previous in ("on", "until", "by") and not runs_on else "weak"
    return "weak" if word in ("tue", "thu", "thur") and previous not in _DAY_CUES else None


def _is_brand(context: Context, start: int, end: int) -> bool:
    """ "Arcadia NOW", "Google Now" and "NOW TV", in a sentence that is not all in capitals or title case."""
    text, previous = context.text, context.previous(start)
    if text[start].islower() or not _LOWER_CASE_WORD.search(text, max(start - 40, 0), end + 40):
        return False
    if text[start - 1] == " " and _follows_capital(context, start, previous):
        return previous not in ("and", "but", "so", "by", "for", "until", "i", "it")
    return text[start:end].isupper() and text[end] == " " and text[end + 1].isupper() and text[end + 2] != " "


def now(context: Context, start: int, end: int) -> Decision | None:
    """The present, unless it is part of a brand."""
    return "skip" if context.folded[start:end] == "now" and _is_brand(context, start, end) else None


def named_day(context: Context, start: int, end: int) -> Decision | None:
    """Not "no tomorrow", "USA Today" or "they sang Yesterday"; but a headline's "What Happened Yesterday"."""
    previous, word, text = context.previous(start), context.following(start), context.text
    if word not in ("yesterday", "today", "tonight", "tomorrow"):
        return None
    if previous in ("no", "a", "better") or (previous == "the" and not context.depth):
        return "none"
    if previous.isalpha() and text[start - 1] == " " and text[start : start + len(word)].istitle():
        if not _follows_capital(context, start, previous):
            return None if previous in ("of", "from", "for", "since", "until", "by", "due") else "none"
        return "none" if previous in _PAPERS else None
    return "none" if previous in _PAPERS and _is_brand(context, start, start + len(word)) else None


def quarter(context: Context, start: int, end: int) -> Decision | None:
    """With no year, a quarter or a half must be of business, and not of a game, a quiz or a web page."""
    words, previous, following = context.folded[start:end], context.previous(start), context.following(end)
    if previous in ("audi", "<", "/", "$") and not context.depth and not words[:4].isdigit():
        return "skip"
    if "00" in context.shape[start:end] or " of " in words or "fiscal" in words:
        return None
    is_half = words.endswith("half") or ("h" in words[:2] and len(words) == 2)
    is_owned = previous in ("last", "this", "next") or "00" in context.shape[start - 5 : start]
    if context.depth and is_owned and not words.endswith("half"):
        return "sure"
    sentence = context.clause_before(start) + context.clause_after(end)
    is_business = bool(_BUSINESS.search(sentence))
    if len(words) > 2:  # In words.
        is_likely = context.question or _ACCOUNTS.search(context.folded, max(start - 400, 0), end + 400)
        is_sure = is_business or (is_likely and not _GAME.search(sentence))
        return "sure" if is_sure and not is_half and following not in ("final", "finals") else "weak"
    is_cued = previous in (
        "in",
        "during",
        "for",
        "since",
        "until",
        "by",
        "before",
        "after",
        "of",
        "from",
        "between",
    )
    is_compared = context.question and _is_compared(context, start, end, ("q", "h"))
    if is_half:
        is_sure = not _MARKUP.search(context.folded) if is_compared else is_cued and is_business
    else:
        is_search_word = is_compared or (context.question and is_terse(context))
        is_sure = (
            is_cued
            or is_business
            or (is_search_word and previous not in word_set("en", "neighbours", "quarters", "numbered"))
        )
    return "sure" if is_sure and following not in (":", ")") else "weak"


def numbered_week(context: Context, start: int, end: int) -> Decision | None:
    """With no year, "week 3" is as often of a course, unless business or a question is about it."""
    words, after = context.folded[start:end], context.folded[end : end + 20]
    if "0000" in context.shape[start:end] or re.match(
        r",? (?:of |in )?(?:\d{4}|(?:last|this|next) year)", after
    ):
        return None if words[0].isalpha() or words[:4].isdigit() else "skip"
    if words.startswith(("cw", "calendar", "iso", "kw")):
        return None
    if (
        words[0].isdigit()
        or context.following(end) == "of"
        or (words[1].isdigit() and not context.depth and context.previous(start) not in _CUES)
    ):
        return "skip"
    sentence = context.clause_before(start) + context.clause_after(end)
    if words.startswith("weeks") and not context.question:
        return "skip"
    is_asked = context.question and not re.search(
        table("en", "neighbours")["quarters"]["course"], sentence, re.VERBOSE
    )
    return None if is_asked or context.depth or _BUSINESS.search(sentence) else "skip"
