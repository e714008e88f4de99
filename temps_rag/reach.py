"""Which windows of days to ask a store for, so that the pool holds what a question about time needs.

A store returns its most similar passages and cannot sort by time. The first or last passage on a topic is
found by asking again in an ever narrower window. Only the order of each answer is used, never a score.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf, isfinite
from typing import Generic, TypeVar

import numpy as np

from temps_rag.arguments import MAX_POOL_PASSAGES
from temps_rag.intents import Question, Search
from temps_rag.scoring.candidate import Candidate
from temps_rag.text.words import terms
from temps_rag.times import Conventions, Interval, read_date, scan

Item = TypeVar("Item")

MOST_REQUESTS = 4
"""For first, latest, next and only-a-time questions, after the plain request."""
# So many results at the top of an answer are trusted to be what the question is about, whatever their words.
_HEAD = 5
# A passage is on topic if it holds this much of what the best of those holds of the question's words.
_ON_TOPIC = 0.75
# A window keeps so many on-topic days inside it, so that a false match or two cannot shut the answer out.
_RUNNERS_UP = 3
# So many on-topic passages nearest the wanted end join the pool.
_NEAREST = 10
# A window that leaves fewer passages by less than this factor shows that the store's order follows time.
_LEAST_SHRINKING = 4
_ALL_TIME = Interval(None, None)


@dataclass(slots=True, eq=False)
class _Found(Generic[Item]):
    item: Item
    candidate: Candidate
    words: list[bool] | None = None
    """Which of the topic's words it holds, once that has been needed."""
    dated: list[Interval] | None = None
    named: list[Interval] | None = None


class Reach(Generic[Item]):
    """Gathers one question's pool. The caller makes the requests, so that it may be sync or async:

        for window in reach.windows():
            reach.add(passages that overlap the window, best first)
        pool = reach.pool()

    Args:
        question: What is asked.
        plain: The store's answer with no window, best first.
        size: How many passages each request asks for.
        conventions: How dates are read.
        read: Turns items into candidates. It sees each item once.
        identity: Equal for two items that are one passage.
        apart: Ask for each of several periods on its own, where requests are cheap.
    """

    def __init__(
        self,
        question: Question,
        plain: Sequence[Item],
        *,
        size: int,
        conventions: Conventions,
        read: Callable[[list[Item]], list[Candidate]],
        identity: Callable[[Item], Hashable],
        apart: bool = False,
    ) -> None:
        self._question, self._conventions, self._apart = question, conventions, apart
        self._read, self._identity = read, identity
        self._found: dict[Hashable, _Found[Item]] = {}
        self._answers: list[list[_Found[Item]]] = []
        self.add(plain)
        self._plain = self._answers[0]
        self._full = min(size, len(plain)) or size
        """An answer that is shorter than this holds everything in its window."""
        self._narrowed: set[int] = set()
        """The answers of which only the head and the on-topic passages are worth ranking."""
        self._topic = [] if question.only_time else terms(question.topic)

    def windows(self) -> Iterator[Interval]:
        """The days to ask for next. `add` each answer before taking the next window."""
        searches = self._question.searches
        if not self._apart and (len(searches) > MOST_REQUESTS or not any(map(_reaches, searches))):
            searches = _joined(searches)
        for search in searches:
            requests = MOST_REQUESTS if self._apart else max(MOST_REQUESTS // len(searches), 1)
            if search.end:
                windows = self._towards_the_end(search)
            else:
                windows = self._whole(search, requests - 1) if search.exhaustive else iter([search.days])
            for _, window in zip(range(requests), windows, strict=False):
                if window != _ALL_TIME:
                    yield window

    def add(self, items: Sequence[Item]) -> None:
        """Take the answer to the last window, best first."""
        by_key: dict[Hashable, Item] = {}
        for item in items:
            by_key.setdefault(self._identity(item), item)
        new = {key: item for key, item in by_key.items() if key not in self._found}
        for (key, item), candidate in zip(new.items(), self._read(list(new.values())), strict=True):
            self._found[key] = _Found(item, candidate)
        self._answers.append([self._found[key] for key in by_key])

    def pool(self) -> list[tuple[Item, Candidate]]:
        """The plain answer in its order, and then what the windows added that is worth ranking."""
        kept = list(self._plain)
        for search in self._question.searches:
            if search.end and len(self._answers) > 1:
                kept += [found for _, found in self._placed(search, self._on_topic())[:_NEAREST]]
        for number, answer in enumerate(self._answers[1:], start=1):
            kept += answer[:_HEAD] if number in self._narrowed else answer
        return [(found.item, found.candidate) for found in dict.fromkeys(kept)][:MAX_POOL_PASSAGES]

    def _whole(self, search: Search, parts: int) -> Iterator[Interval]:
        """The window, and then its parts if it holds more than one answer can."""
        yield search.days
        first, last = search.days
        if first is not None and last is not None and len(self._answers[-1]) >= self._full:
            edges = sorted({first + (last + 1 - first) * part // parts for part in range(parts + 1)})
            if len(edges) > 2:
                yield from (Interval(start, stop - 1) for start, stop in pairwise(edges))

    def _towards_the_end(self, search: Search) -> Iterator[Interval]:
        """Windows that all hold the wanted end of `search.days`, each narrower than the last.

        Days are counted away from that end (see `_away`), so that less is nearer for first and latest alike.
        """
        end, edge = _away(search.days, search)
        if 2 * len(self._placed(search, self._plain)) <= len(self._plain) and search.days != _ALL_TIME:
            yield search.days
            if len(self._answers[-1]) < self._full:
                return
        spread = inf
        while days := sorted({day for day, _ in self._placed(search, self._on_topic())}):
            before, spread = spread, self._spread(search)
            if isfinite(end) and spread * _LEAST_SHRINKING > before and end + spread < days[0]:
                yield from self._from_the_end(search, end, spread, days[0])
                return
            cut = days[:_RUNNERS_UP][-1]
            if cut >= edge:
                cut = days[0] - 1
            if not end <= cut < edge:
                return
            edge = cut
            yield self._narrow(search, edge)
            if len(self._answers[-1]) < self._full:
                return

    def _from_the_end(self, search: Search, end: float, width: float, best: float) -> Iterator[Interval]:
        """Ever wider windows, for a store that returns equal passages in order of time, farthest first."""
        while end + width < best:
            yield self._narrow(search, end + width // 2)
            if self._placed(search, self._on_topic())[0][0] < best:
                return
            width *= _LEAST_SHRINKING

    def _narrow(self, search: Search, edge: float) -> Interval:
        """The part of the search that is no farther than `edge`, noted as the window of the next answer."""
        self._narrowed.add(len(self._answers))
        first, last = search.days
        return Interval(-int(edge), last) if search.end == "latest" else Interval(first, int(edge))

    def _spread(self, search: Search) -> float:
        """How many days the last answer covers if all of it is on topic; otherwise, infinity."""
        answer = self._answers[-1]
        days = [day for day, _ in self._placed(search, answer)]
        return days[-1] - days[0] + 2 if days and set(answer) <= set(self._on_topic()) else inf

    def _on_topic(self) -> list[_Found[Item]]:
        """What has been found that holds the question's words as the best results do.

        Where those hold none of them, words cannot tell, and everything counts.
        """
        everything = list(self._found.values())
        if not (self._topic and everything):
            return everything
        holds = np.array([self._words(found) for found in everything], dtype=float).reshape(
            -1, len(self._topic)
        )
        head = holds[:_HEAD]
        # A word counts if the store's best results share it, and the more so the rarer it is in the rest.
        weights = head.sum(axis=0) * np.log1p(len(holds) / holds.sum(axis=0).clip(1))
        enough = holds @ weights >= _ON_TOPIC * (head @ weights).max()
        return [found for found, on_topic in zip(everything, enough, strict=True) if on_topic]

    def _words(self, found: _Found[Item]) -> list[bool]:
        if found.words is None:
            held = set(terms(f"{found.candidate.context}\n{found.candidate.text}"))
            found.words = [word in held for word in self._topic]
        return found.words

    def _placed(self, search: Search, passages: Iterable[_Found[Item]]) -> list[tuple[float, _Found[Item]]]:
        """Those of `passages` that have a day in the search, each after that day, nearest the end first.

        A passage's own date places it. The times that it names do so only if that date is outside the search.
        """
        placed = []
        for found in passages:
            if days := _days_inside(self._dated(found), search) or _days_inside(self._named(found), search):
                placed.append((min(days), found))
        return sorted(placed, key=lambda each: each[0])

    def _dated(self, found: _Found[Item]) -> list[Interval]:
        if found.dated is None:
            try:
                date = read_date(found.candidate.date, self._conventions, self._question.zone)
            except ValueError:
                date = None
            found.dated = list(found.candidate.sections) or ([date] if date else [])
        return found.dated

    def _named(self, found: _Found[Item]) -> list[Interval]:
        if found.named is None:
            candidate = found.candidate
            anchor = next((days.first for days in self._dated(found)), None)
            conventions = replace(
                self._conventions, fiscal_start=candidate.fiscal_start or self._conventions.fiscal_start
            )
            mentions = candidate.mentions
            if mentions is None:
                mentions = scan(candidate.text, anchor, conventions)
            mentions = [*mentions, *scan(candidate.context, anchor, conventions)]
            found.named = [Interval(m.first, m.last) for m in mentions if m.form != "present"]
        return found.named


def _reaches(search: Search) -> bool:
    return bool(search.end or search.exhaustive)


def _joined(searches: Sequence[Search]) -> tuple[Search, ...]:
    """One search that covers them all; or two, around the widest gap, where one would cover all time."""
    if len(searches) < 2:
        return tuple(searches)
    periods = sorted((search.days for search in searches), key=lambda days: _ends(days)[0])
    groups = [periods]
    if _hull(periods) == _ALL_TIME:
        gaps = [_ends(later)[0] - _ends(earlier)[1] for earlier, later in pairwise(periods)]
        widest = gaps.index(max(gaps)) + 1
        groups = [periods[:widest], periods[widest:]]
    return tuple(searches[0]._replace(days=_hull(group)) for group in groups)


def _hull(periods: Sequence[Interval]) -> Interval:
    firsts, lasts = zip(*periods, strict=True)
    return Interval(None if None in firsts else min(firsts), None if None in lasts else max(lasts))


def _ends(days: Interval) -> tuple[float, float]:
    return -inf if days.first is None else days.first, inf if days.last is None else days.last


def _away(days: Interval, search: Search) -> tuple[float, float]:
    """The nearer and the farther end of `days`, on a scale that grows away from the end that is wanted."""
    first, last = _ends(days)
    return (-last, -first) if search.end == "latest" else (first, last)


def _days_inside(periods: Iterable[Interval], search: Search) -> list[float]:
    """For each period that overlaps the search, the day that places it there, counted as in `_away`.

    That is its first day, which for "the latest" makes "since 2019" an event of 2019 and not of today.
    """
    low, high = _ends(search.days)
    days = []
    for first, last in map(_ends, periods):
        if first <= high and last >= low and isfinite(day := max(first if isfinite(first) else last, low)):
            days.append(-min(day, high) if search.end == "latest" else min(day, high))
    return days
