"""What a text says of how long it holds: "Effective date: …", "backdated to …", "valid for 7 days"."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cache
from math import isinf, isnan
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from temps_rag.arrays import Floats
from temps_rag.text.sentences import sentence_ends
from temps_rag.text.words import lower_case
from temps_rag.timeline.caching import cached_by_text
from temps_rag.timeline.passage import COLUMNS
from temps_rag.timeline.tense import is_event
from temps_rag.timeline.vocabulary import WORD_END, WORD_START, any_entry, entries, passage_words
from temps_rag.times import Interval, day_number
from temps_rag.times.values import Validity

_NOTICE = 400
"""A text of up to this many characters is one notice, so a stated validity is that of all of it."""
_LONGEST_MONTH = 31
_UNITS = "hours", "days", "weeks", "months", "years"
_LONGEST_GAP = 8
_GAP = re.compile(rf"[^\w.]{{0,{_LONGEST_GAP}}}")
_LABEL_END = re.compile(r"[*_ ]*[:：|]")
_REST_OF_LINE = re.compile(r"[^\w\n]*(?:\n|\Z)")
_MORE_THAN_A_CUE = re.compile(r"(?:[^\w\n]*+\w++){12}")
_FIRST, _LAST, _OPENING, _START, _END = map(COLUMNS.index, ("first", "last", "opening_first", "start", "end"))
_EPOCH = date(1970, 1, 1)
_CUES = "takes_effect", "takes_effect_after", "expires", "expires_after"


class Limit(NamedTuple):
    """One statement of when a text starts or stops holding."""

    clause: tuple[int, int]
    """Offsets of the words that it speaks of."""
    opening: Interval | None = None
    """The day or month in which it starts."""
    last: int | None = None
    row: int | None = None
    """The row of the text's times that says no more than this does."""
    is_label: bool = False
    """Whether it is a field of the document, and no part of a sentence."""
    words: tuple[int, int] = (0, 0)
    """Offsets of its date."""


def find_limits(text: str, written: Interval | None, rows: Floats, language: str) -> list[Limit]:
    """The limits that `text` states. `written` is its date, and `rows` are its times."""
    is_notice = written is not None and len(text) <= _NOTICE
    cues = _cues(text, language) if len(rows) else ()
    times = rows.tolist() if cues or is_notice else []
    limits = [
        limit for at, time in enumerate(times if cues else ()) if (limit := _limit(text, at, time, cues))
    ]
    if is_notice and written and written.first is not None:
        for last in _lifetimes(text, written.first, language):
            same = (at for at, time in enumerate(times) if time[_LAST] == last)  # As in "expires in 30 days".
            limits.append(Limit((0, len(text)), last=last, row=next(same, None)))
        # A plain "until Friday" starts at the text's date, and so is the only time that names no opening.
        limits += [
            Limit((int(time[-2]), int(time[-1])), last=int(time[_LAST]), row=at)
            for at, time in enumerate(times)
            if isnan(time[_OPENING]) and not isinf(time[_FIRST]) and not is_event(text, language)
        ]
    return limits


def may_have_label(text: str, rows: Floats) -> bool:
    """Whether any limit could be a field. This is much cheaper than looking for the limits."""
    for time in rows.tolist():
        start, end = int(time[_START]), int(time[_END])
        if _LABEL_END.search(text, max(start - _LONGEST_GAP, 0), start):
            return True
        line = text.rfind("\n", 0, start) + 1
        if _REST_OF_LINE.match(text, end) and not _MORE_THAN_A_CUE.match(text, line, start):
            return True
    return False


def may_take_effect(text: str, language: str) -> bool:
    """Whether `text` has any words for an effective date. This is much cheaper than reading its times."""
    return any(cue == "takes_effect" for cue, _, _ in _cues(text, language))


def validity_of(limits: list[Limit], written: Interval | None) -> Interval | None:
    """The day from which a text holds, or the period in which it does.

    None where the limits give several starts or ends, or an end before the start.
    """
    openings = {limit.opening for limit in limits if limit.opening}
    lasts = {limit.last for limit in limits if limit.last is not None}
    if not limits or len(openings) > 1 or len(lasts) > 1:
        return None
    opening = next(iter(openings), written)
    if not lasts or not opening or opening.first is None:
        return None if lasts else opening
    last = lasts.pop()
    return Validity(opening.first, last) if opening.first <= last else None


def _limit(text: str, row: int, values: list[float], cues: Sequence[tuple[str, int, int]]) -> Limit | None:
    """The limit that a time is, if one of the `cues` stands beside it."""
    time = dict(zip(COLUMNS, values, strict=True))
    start, end = int(time["start"]), int(time["end"])
    clause = int(time["clause_start"]), int(time["clause_end"])
    whole = (0, len(text)) if len(text) <= _NOTICE else clause
    last = None if isinf(time["last"]) else int(time["last"])
    for cue, cue_start, cue_end in cues:
        if cue.endswith("_after"):
            touches = start < cue_start <= end or bool(_GAP.fullmatch(text, end, cue_start))
        else:
            touches = cue_start <= start and (start <= cue_end or bool(_GAP.fullmatch(text, cue_end, start)))
        if not touches:
            continue
        line = text.rfind("\n", 0, cue_start) + 1
        is_alone = not any(map(str.isalnum, text[line:cue_start])) and _REST_OF_LINE.match(text, end)
        is_label = bool(is_alone or (cue_end <= start and _LABEL_END.match(text, cue_end)))
        if cue.startswith("expires"):
            return (
                None
                if last is None
                else Limit((0, len(text)) if is_label else whole, None, last, row, is_label)
            )
        side = "closing" if isnan(time["opening_first"]) else "opening"
        first_day, last_day = time[f"{side}_first"], time[f"{side}_last"]
        if last_day - first_day < _LONGEST_MONTH:
            last = last if side == "opening" and time["last"] > last_day else None  # "valid from … to …"
            opening = Interval(int(first_day), int(last_day))
            return Limit((0, len(text)) if is_label else clause, opening, last, row, is_label, (start, end))
    return None


@cached_by_text
def _cues(text: str, language: str) -> tuple[tuple[str, int, int], ...]:
    """Each word of `_CUES` in the text: its list, and its offsets."""
    found = _cue_words(language).finditer(_folded(text))
    return tuple((str(cue.lastgroup), *cue.span()) for cue in found)


@cache
def _cue_words(language: str) -> re.Pattern[str]:
    # "Effective until" must be tried before "effective".
    lists = "|".join(f"(?P<{key}>{any_entry('passages', key, language)})" for key in reversed(_CUES))
    return re.compile(f"{WORD_START}(?:{lists}){WORD_END}")


def _folded(text: str) -> str:
    return lower_case(text).replace("’", "'")


@cached_by_text
def _lifetimes(text: str, first: int, language: str) -> tuple[int, ...]:
    """The last day of each length of time for which a notice of the day `first` says that it holds."""
    folded = _folded(text)
    return tuple(
        last
        for found in _lifetime(language).finditer(folded)
        if (found["lead"] or found["tail"])
        and not passage_words("general", language).search(_sentence_at(folded, found.start()))
        for last in _last_day(first, found, language)
    )


@cache
def _lifetime(language: str) -> re.Pattern[str]:
    lead, count, tail = (any_entry("passages", key, language) for key in ("lasts", "counts", "lasts_after"))
    units = "|".join(f"(?P<{unit}>{any_entry('passages', unit, language)})" for unit in _UNITS)
    return re.compile(
        rf"{WORD_START}(?P<lead>{lead}[:： ]*)?(?<![\d.,])(?P<count>\d{{1,3}}|{count}) ?(?:{units}){WORD_END}"
        rf"(?P<tail> ?{tail})?"
    )


def _sentence_at(text: str, at: int) -> str:
    ends = [0, *sentence_ends(text)]
    return text[max(end for end in ends if end <= at) : min(end for end in ends if end > at)].strip()


def _last_day(first: int, length: re.Match[str], language: str) -> Iterator[int]:
    """The day on which a length that starts on `first` runs out; nothing if that is off the calendar."""
    words = enumerate(entries("passages", "counts", language), start=1)
    count = next((number for number, word in words if re.fullmatch(word, length["count"])), 0)
    unit = next(unit for unit in _UNITS if length[unit])
    try:
        step = relativedelta(**{unit: count or int(length["count"])})  # type: ignore[arg-type]
        yield day_number(_EPOCH + timedelta(first) + step)
    except (ValueError, OverflowError):
        return
