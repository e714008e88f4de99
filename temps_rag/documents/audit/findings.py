"""What looks wrong with a corpus's dates. Each finding has an example, and says what would mend it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np

from temps_rag.display import one_line
from temps_rag.documents.audit.survey import FILE_NAME, HEADING, TEXT, UNDATED, Document, dated_by
from temps_rag.documents.audit.versions import shared_key, value_of, version_groups
from temps_rag.documents.chunks import SOURCE_KEYS
from temps_rag.documents.date_fields import SAMPLE, holds_dates
from temps_rag.documents.metadata import headers, titles
from temps_rag.documents.stamping import NO_SOURCE
from temps_rag.documents.stamps import OPEN
from temps_rag.times import Conventions, Interval, read_date
from temps_rag.times.values import shown_order

_AT_ODDS = 31
"""Days. Minutes are filed some time after the meeting, and a post is drafted before it is published."""
_SAME_SHARE, _LEAST_DOCUMENTS = 0.9, 3
_FILE_SYSTEM = re.compile(r"creation_date|last_modified(?:_date)?|last_accessed.*|processing_timestamp")
_NO_DATE = re.compile(r"(?:^|[_.])(?:id|idx|index|offset|page|version|release)$", re.I)
_WIDTH = 80


class Finding(TypedDict):
    kind: str
    count: int
    """Of the chunks, documents or values that `message` speaks of."""
    message: str
    example: str
    remedy: str


def finding(kind: str, count: int, message: str, example: str, remedy: str) -> Finding:
    return Finding(kind=kind, count=count, message=message, example=example, remedy=remedy)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def as_keyword(name: str, value: object) -> str:
    return f"{name}={value!r}"


def shown_days(days: Interval) -> str:
    ends = ("…" if day is None else str(np.datetime64(day, "D")) for day in days)
    return " to ".join(dict.fromkeys(ends))


@dataclass
class Checks:
    """The checks of one corpus."""

    documents: Sequence[Document]
    conventions: Conventions
    today: int
    version_key: str | None = None
    option: Callable[[str, object], str] = as_keyword
    """How the user passes an option: as a keyword, or as a flag."""

    def findings(self) -> Iterator[Finding]:
        """Those that change the most come first."""
        yield from self._same_date()
        yield from self._unused_keys()
        yield from self._undated()
        yield from self._unstamped()
        yield from self._ambiguous()
        yield from self._conflicts()
        yield from self._future()
        yield from self._versions()

    def _days(self, value: object) -> Interval | None:
        try:
            return read_date(value, self.conventions)
        except ValueError:
            return None

    @cached_property
    def _unused(self) -> dict[str, list[Document]]:
        """The keys that hold dates and date nothing, each with the documents that have it."""
        used, holders = {key for each in self.documents for key in each.date_keys}, defaultdict(list)
        for document in self.documents:
            for key, value in document.fields.items():
                if key not in used and value is not None and not (isinstance(value, str) and not value):
                    holders[key].append(document)
        return {key: found for key, found in holders.items() if self._adds_dates(key, _sample(found))}

    def _adds_dates(self, key: str, sample: Sequence[Document]) -> bool:
        if key.lower() in SOURCE_KEYS or titles({key: "a"}) or headers({key: "a"}) or _NO_DATE.search(key):
            return False
        return holds_dates(key, [each.fields[key] for each in sample]) and any(
            self._days(each.fields[key]) not in (None, each.days) for each in sample
        )

    def _use(self, key: str) -> str:
        """The option that dates by `key`, and keeps the dates of the documents that lack it."""
        lacking = (each for each in self.documents if key not in each.fields and len(each.date_keys) == 1)
        others = list(dict.fromkeys(each.date_keys[0] for each in lacking))
        return self.option("date_key", [key, *others] if others else key)

    def _is_time_of_loading(self, key: str) -> bool:
        """Whether an unused key is the file system's, or has one date for several documents."""
        sample = _sample(self._unused[key])
        is_constant = len({self._days(each.fields[key]) for each in sample}) == 1
        return bool(_FILE_SYSTEM.fullmatch(key)) or (is_constant and len(sample) >= _LEAST_DOCUMENTS)

    def _replacement(self) -> str:
        """How to stop using a key whose dates are wrong."""
        for key in self._unused:
            if not self._is_time_of_loading(key):
                return f"pass {self._use(key)}"
        return f"name the right key with {self.option('date_key', 'KEY')}, or delete the wrong one"

    def _same_date(self) -> Iterator[Finding]:
        by_source = defaultdict(list)
        for document in self.documents:
            if document.days:
                by_source[document.date_keys].append(document)
        for keys, found in by_source.items():
            days, count = Counter(each.days for each in found).most_common(1)[0]
            example = next(each for each in found if each.days == days)
            if days and count >= max(_LEAST_DOCUMENTS, _SAME_SHARE * len(found)):
                source = dated_by(keys) if keys or example.in_name == days else "date_key"
                yield finding(
                    "same date",
                    count,
                    f"The {source} gives {counted(count, 'document')} one date, {shown_days(days)}.",
                    example.name,
                    f"If that is only when they were loaded or exported, {self._replacement()}.",
                )

    def _unused_keys(self) -> Iterator[Finding]:
        for key, holders in self._unused.items():
            remedy = f"If it is the document's date, pass {self._use(key)}."
            if self._is_time_of_loading(key):
                remedy = f"It may only say when the files were loaded or copied. {remedy}"
                if all(each.days for each in holders):
                    remedy = (
                        "It may only say when the files were loaded or copied, so it is best left unused."
                    )
            yield finding(
                "unused key",
                len(holders),
                f"The key {key!r} looks like a date in {counted(len(holders), 'document')}, and is not used.",
                f"{holders[0].name}: {one_line(str(holders[0].fields[key]), _WIDTH)}",
                remedy,
            )

    def _undated(self) -> Iterator[Finding]:
        found = [
            (each, chunk) for each in self.documents for chunk in each.chunks if chunk.dated_by == UNDATED
        ]
        for document, chunk in found[:1]:
            yield finding(
                "undated",
                len(found),
                f"Nothing dates {counted(len(found), 'chunk')}, so a filter by time cannot find them.",
                f"{document.name}: {one_line(chunk.text, _WIDTH)}",
                f"Give each document a 'date', or name its key with {self.option('date_key', 'KEY')}.",
            )

    def _unstamped(self) -> Iterator[Finding]:
        found = [(each, chunk) for each in self.documents for chunk in each.chunks if chunk.lacks_stamp]
        for document, chunk in found[:1]:
            yield finding(
                "not stamped",
                len(found),
                f"Without a stamp, {counted(len(found), 'chunk')} may lose the date of a heading or a cover.",
                f"{document.name}: {one_line(chunk.text, _WIDTH)}",
                "Pass the chunks through TemporalStamper() before you index them.",
            )

    def _ambiguous(self) -> Iterator[Finding]:
        found = [each for each in self.documents if each.ambiguous]
        for document in found[:1]:
            values = (str(each.fields[key]) for each in self.documents for key in each.date_keys)
            order = shown_order([*values, *(each.name for each in self.documents)])
            either = " or ".join(self.option("day_first", each) for each in (True, False))
            yield finding(
                "ambiguous",
                len(found),
                f"Dates in {counted(len(found), 'document')} could be day first, and are read month first.",
                f"{document.name}: {document.ambiguous}",
                f"Pass {either}."
                if order is None
                else f"Pass {self.option('day_first', order)}, as the other documents' dates are written.",
            )

    def _conflicts(self) -> Iterator[Finding]:
        found = defaultdict(list)
        for document in self.documents:
            headings = [chunk.days for chunk in document.chunks if chunk.under_heading]
            for source, dates in (FILE_NAME, [document.in_name]), (HEADING, headings):
                # A changelog has many dates. It is enough that one of them agrees.
                if document.date_keys and dates and all(_are_apart(document.days, each) for each in dates):
                    found[document.date_keys, source].append((document, dates[0]))
        for (keys, source), cases in found.items():
            document, other = cases[0]
            assert document.days and other
            yield finding(
                "conflict",
                len(cases),
                f"The {dated_by(keys)} is over a month from the {source}'s date in "
                f"{counted(len(cases), 'document')}. The {'key' if source == FILE_NAME else source} wins.",
                f"{document.name}: {shown_days(document.days)} against {shown_days(other)}",
                f"If the key is wrong, correct it or {self._replacement()}.",
            )

    def _future(self) -> Iterator[Finding]:
        # Running text may well speak of the future. One day more allows for any time zone.
        found = [
            (document, chunk.dated_by, chunk.days)
            for document in self.documents
            for chunk in document.chunks
            if chunk.days and chunk.dated_by != TEXT and (chunk.days.first or -OPEN) > self.today + 1
        ]
        for document, source, days in found[:1]:
            remedy = f"correct the date or {self._replacement()}"
            if document.ambiguous:
                remedy = f"pass {self.option('day_first', True)}"
            yield finding(
                "future",
                len(found),
                f"The date of {counted(len(found), 'chunk')} is in the future.",
                f"{document.name}: {shown_days(days)}, by its {source}",
                f"Unless that is a plan, or a rule that is yet to take effect, {remedy}.",
            )

    def _versions(self) -> Iterator[Finding]:
        groups = [group for group in version_groups(self.documents) if not self._is_tied(group)]
        if groups:
            count, key = sum(map(len, groups)), shared_key(self.documents, groups)
            largest = [self.documents[at] for at in max(groups, key=len)]
            names = [
                each.name + (f" ({shown_days(each.days)})" if each.days else "") for each in largest[-2:]
            ]
            needs = [] if key else ["give the versions of each one value under a key"]
            needs += [] if all(each.days for each in largest) else ["give each its date"]
            yield finding(
                "versions",
                count,
                f"{count:,} documents look like versions of each other, in {counted(len(groups), 'group')}.",
                " and ".join(names),
                f"If each replaces the one before, {''.join(f'{need}, and ' for need in needs)}"
                f"pass {as_keyword('version_key', key or 'KEY')} to the retriever. "
                "Leave it off for a series, such as monthly reports, whose earlier parts still hold.",
            )

    def _is_tied(self, group: Sequence[int]) -> bool:
        """Whether `version_key` already shows these to be versions."""
        values = [self.version_key and value_of(self.documents[at], self.version_key) for at in group]
        return None not in values and len(set(values)) < len(values)


def from_warnings(warnings: Iterable[str]) -> Iterator[Finding]:
    """What the stamper would log, with one finding for all the values of a key that cannot be read."""
    by_subject = defaultdict(list)
    for message in sorted(warnings):
        by_subject[message.partition(": ")[0]].append(one_line(message, 300))
    for subject, messages in by_subject.items():
        if subject == NO_SOURCE:
            message, _, remedy = NO_SOURCE.partition(". ")
            yield finding(
                "no source", 1, f"{message}.", "a chunk that follows one with a dated heading", remedy
            )
        else:
            message = f"Some metadata is ignored, for {counted(len(messages), 'reason')}."
            if subject != messages[0]:
                message = f"The {subject} has {counted(len(messages), 'value')} that cannot be used."
            remedy = (
                "Write dates as 2024-03-31, or pass date_key=: the right key, or a function that reads them."
            )
            yield finding("unreadable", len(messages), message, messages[0], remedy)


def _sample(documents: Sequence[Document]) -> Sequence[Document]:
    return documents[:: max(len(documents) // SAMPLE, 1)]


def _are_apart(one: Interval | None, other: Interval | None) -> bool:
    if not (one and other):
        return False
    gaps = (
        a.first - b.last
        for a, b in ((one, other), (other, one))
        if a.first is not None and b.last is not None
    )
    return max(gaps, default=0) > _AT_ODDS
