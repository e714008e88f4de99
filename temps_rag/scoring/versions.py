"""Which version of each document was in force at the asked time. Each is from its date until the next one."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import inf
from numbers import Number

from temps_rag.intents import Question
from temps_rag.timeline.passage import Passage
from temps_rag.warn import WarnOnce

_UNDATED = "A version of %.80r has no date, so all versions of that document are ranked. Give each its date."
_MIXED = (
    "The values that name documents must be all strings or all numbers, but there are %s. "
    "All versions are ranked."
)


def in_force(
    question: Question, passages: Sequence[Passage], documents: Sequence[object], warn: WarnOnce
) -> list[int]:
    """The positions of the passages that are not from another version than the asked one.

    `documents` has what the versions of each passage's document share, or None where it has no versions.
    """
    wanted, left_out = _wanted_days(question), set[int]()
    for name, positions in _by_document(documents, warn).items():
        starts = dict(zip(positions, _starts([passages[at] for at in positions]), strict=True))
        days = sorted({day for day in starts.values() if day is not None})
        if None in starts.values():
            if days:
                warn(_UNDATED, name)
            continue
        spans = zip(days, [*days[1:], inf], strict=True)
        kept = {start for start, stop in spans for first, last in wanted if start <= last and first < stop}
        # Before the first version none was in force. The first stays, so that the document is not lost.
        left_out |= {at for at, day in starts.items() if day not in (kept or days[:1])}
    return [at for at in range(len(passages)) if at not in left_out]


def _wanted_days(question: Question) -> list[tuple[float, float]]:
    """The runs of days whose versions are wanted. "As of" and "the latest" want only their last day."""
    if question.spans_versions:
        return [(-inf, inf)]
    wanted: list[tuple[float, float]] = []
    for search in question.searches if question.windows else ():
        first, last = search.days
        end = question.today if last is None else last
        start = end if search.end == "latest" else -inf if first is None else first
        wanted.append((start, max(start, end)))
    return wanted or [(question.today, question.today)]


def _by_document(documents: Sequence[object], warn: WarnOnce) -> dict[Hashable, list[int]]:
    """The positions of each document's passages. Empty if the names are of mixed types, like 7 and "7"."""
    named = {at: name for at, name in enumerate(documents) if name is not None}
    kinds = {"number" if isinstance(name, Number) else type(name).__name__ for name in named.values()}
    groups = defaultdict(list)
    try:
        for at, name in named.items():
            groups[name].append(at)
    except TypeError:
        groups.clear()
    if len(kinds) > 1 or (named and not groups):
        warn(_MIXED, " and ".join(sorted(kinds)))
        return {}
    groups.pop("", None)
    return groups


def _starts(passages: Sequence[Passage]) -> list[int | None]:
    """The day from which each passage's version is in force.

    The chunks of a version share a day of publication, but only one of them gives its effective date.
    """
    given = [each.published or next(iter(each.dates), None) for each in passages]
    effective = {date: each.effective for date, each in zip(given, passages, strict=True) if each.effective}
    dates = (each.effective or effective.get(date, date) for date, each in zip(given, passages, strict=True))
    return [date.first if date else None for date in dates]
