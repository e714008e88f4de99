"""The requests for one question.

A store returns its most similar passages and cannot sort by time. The first or last passage on a topic is
found by asking again in an ever narrower window. Only the order of each answer is used, never a score.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice, pairwise
from math import inf, isfinite
from typing import Generic, Literal, TypeVar

from temps_rag.arguments import MAX_POOL_PASSAGES
from temps_rag.intents import Question, TimeSearch
from temps_rag.reach.contenders import contenders, steps_of
from temps_rag.reach.passage_days import PassageDays
from temps_rag.reach.topic import on_topic
from temps_rag.reach.windows import away, days_inside, joined, overlaps, with_boundary
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Conventions, Interval
from temps_rag.times.interval import ALL_TIME

Item = TypeVar("Item")

MOST_REQUESTS = 4
"""For first, latest, next and only-a-time questions, after the plain request."""
# So many results at the top of an answer are trusted to be what the question is about, whatever their words.
_HEAD = 5
# A narrowed request asks for so many times the usual number, of which few are kept. An embedding ranks
# a long chunk far down if it holds the asked name in a single line.
_DEPTH = 4
# But for no more than this, which is the largest page that several stores give.
_MOST_RESULTS = 1000
# So many on-topic passages nearest the wanted end join the pool.
_NEAREST = 10


@dataclass(slots=True, eq=False)
class _Found(Generic[Item]):
    item: Item
    days: PassageDays


class Reach(Generic[Item]):
    """Gathers one question's pool. The caller makes the requests, so that it may be sync or async:

        for window in reach.windows():
            reach.add(reach.size passages that overlap the window, best first)
        pool = reach.pool()

    Args:
        question: What is asked.
        plain: The store's answer with no window, best first.
        size: How many passages an ordinary request asks for.
        conventions: How dates are read.
        read: Turns items into candidates. It sees each item once.
        identity: Equal for two items that are one passage.
        apart: For where requests are cheap: ask for each of several periods on its own, and for what is
            nearest the boundary of "before" or "after".
        looks_back: Look for what was in force before the asked period even if a record from within it was
            found, since that may be of another series. It takes several requests.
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
        looks_back: bool = False,
    ) -> None:
        self._question, self._conventions, self._apart = question, conventions, apart
        self._read, self._identity, self._looks_back = read, identity, looks_back
        self._searches, self._steps = question.searches, steps_of(question)
        if apart:
            self._searches = with_boundary(self._searches)
        elif len(self._searches) > MOST_REQUESTS or not any(map(_reaches, self._searches)):
            self._searches = joined(self._searches)
        self._found: dict[Hashable, _Found[Item]] = {}
        self._answers: list[list[_Found[Item]]] = []
        self.add(plain)
        self._plain = self._answers[0]
        self.size = self._usual_size = size
        """How many passages to ask for in the current window."""
        self.end: Literal["latest", "earliest"] | None = None
        """The end of the current window that is wanted, for a store that can break ties by time."""
        self._narrowed: dict[int, TimeSearch] = {}
        """The answers of which only the passages near an end are worth ranking, with that end's search."""
        self._topic = on_topic(question, [])
        self._last_request = 0

    def windows(self) -> Iterator[Interval]:
        """The days to ask for next. `add` each answer before taking the next window."""
        requests = MOST_REQUESTS if self._apart else MOST_REQUESTS // max(len(self._searches), 1)
        for search in self._searches:
            yield from self._windows_of(search, requests)
        if before := self._search_for_what_was_in_force():
            self._searches += (before,)
            self._narrowed[len(self._answers)] = before
            yield from self._windows_of(before, requests if self._apart else requests - 1)

    def _windows_of(self, search: TimeSearch, requests: int) -> Iterator[Interval]:
        self.size, self._last_request = self._usual_size, len(self._answers) + requests
        self.end = search.end
        if search.end:
            windows = self._towards_the_end(search)
        else:
            windows = self._whole(search) if search.exhaustive else iter([search.days])
        yield from (window for window in islice(windows, requests) if window != ALL_TIME)

    def _search_for_what_was_in_force(self) -> TimeSearch | None:
        """The latest before the asked period, unless something on the topic is from within it."""
        if len(self._searches) != 1 or _reaches(search := self._searches[0]):
            return None
        first, last = search.days
        if first is None or last is None:
            return None
        for found in self._on_topic():
            is_proof = not (self._looks_back and found.days.own)
            if is_proof and overlaps(found.days.own or found.days.named, search.days):
                return None
        return TimeSearch(Interval(None, first - 1), "latest")

    def add(self, items: Sequence[Item]) -> None:
        """Take the answer to the last window, best first."""
        by_key: dict[Hashable, Item] = {}
        for item in items:
            by_key.setdefault(self._identity(item), item)
        new = {key: item for key, item in by_key.items() if key not in self._found}
        for (key, item), candidate in zip(new.items(), self._read(list(new.values())), strict=True):
            self._found[key] = _Found(item, PassageDays(candidate, self._question, self._conventions))
        self._answers.append([self._found[key] for key in by_key])

    def pool(self) -> list[tuple[Item, Candidate]]:
        """The plain answer in its order, and then what the windows added that is worth ranking."""
        kept = list(self._plain)
        for search in self._searches:
            if search.end and len(self._answers) > 1:
                placed = self._placed(search, self._on_topic())
                # Whole days, and one more than is counted: clock times may decide, and rule the nearest out.
                days = [day for day, _ in placed]
                reached = sorted(set(days))[: self._steps + 1] + days[:_NEAREST]
                kept += [found for day, found in placed[: self._usual_size] if day <= max(reached)]
        for number, answer in enumerate(self._answers[1:], start=1):
            kept += self._contenders(self._narrowed[number], answer) if number in self._narrowed else answer
        return [(found.item, found.days.candidate) for found in dict.fromkeys(kept)][:MAX_POOL_PASSAGES]

    def _contenders(self, search: TimeSearch, answer: list[_Found[Item]]) -> list[_Found[Item]]:
        """The head of an answer, and what could be the wanted end although its words differ."""
        days = [min(days_inside(each.days.own, search), default=None) for each in answer]
        titles = [each.days.candidate.context.partition("\n")[0] for each in answer]
        places = {*range(min(_HEAD, len(answer))), *contenders(days, titles, self._steps)}
        return [answer[at] for at in sorted(places)]

    @property
    def _requests_left(self) -> int:
        return self._last_request - len(self._answers)

    @property
    def _was_whole(self) -> bool:
        """Whether the last answer held all of its window. A store may cap an answer below what was asked."""
        *earlier, last = map(len, self._answers)
        return last < min(self.size, max(earlier) or self.size)

    def _whole(self, search: TimeSearch) -> Iterator[Interval]:
        """The window, and then its parts if it holds more than one answer can."""
        yield search.days
        (first, last), parts = search.days, self._requests_left
        if first is not None and last is not None and first < last and parts > 1 and not self._was_whole:
            edges = sorted({first + (last + 1 - first) * part // parts for part in range(parts + 1)})
            yield from (Interval(start, stop - 1) for start, stop in pairwise(edges))

    def _towards_the_end(self, search: TimeSearch) -> Iterator[Interval]:
        """The whole window if the plain answer has little of it; narrower ones; then the nearest day."""
        if self._apart or 2 * len(self._placed(search, self._plain)) <= len(self._plain):
            if self._apart:
                self._narrowed[len(self._answers)] = search
            yield Interval(None, self._question.today) if search.days == ALL_TIME else search.days
            if self._was_whole:
                return
        self.size = deeper(self.size)
        yield from self._closing_in(search)
        if _is_crowded(days := self._days_on_topic(search)):
            yield self._narrow(search, days[0], days[0])

    def _closing_in(self, search: TimeSearch) -> Iterator[Interval]:
        """Windows over the days between the wanted end and the nearest on-topic passages that are known.

        Days are counted away from that end (see `away`), so that less is nearer for first and latest alike.
        `near` and `far` bound what is left to search. While asking for all of it finds something nearer, it
        shrinks. Once that fails, it is asked for in slices, where a passage has fewer rivals.
        """
        near, edge = away(search.days, search)
        asked = (inf, inf)
        while self._requests_left:
            # Where no passage has the topic's words, half of the requests look for them anywhere.
            days = self._days_on_topic(search)
            if not self._topic.is_met and self._requests_left > MOST_REQUESTS // 2:
                days = []
            # The window keeps one on-topic day to spare, so that a false match cannot shut the answer out.
            distinct = sorted(set(days))
            far = distinct[self._steps] if len(distinct) > self._steps + 1 else edge
            if self._steps == 1 and _is_crowded(days):
                far = days[0] - 1
            if days and (width := self._width_if_in_order(search)):
                yield from self._bisecting(search, near, width)
                return
            stop = far
            if far >= asked[1] or far == edge:
                seen = [day for day, _ in self._placed(search, self._found.values()) if near <= day <= far]
                parts = self._requests_left if days else MOST_REQUESTS // 2
                stop = seen[len(seen) // parts] if seen and parts > 1 else far
            if stop < near or (near, stop) == asked or not (isfinite(near) or isfinite(stop)):
                return
            yield self._narrow(search, near, stop)
            if stop == far and (self._was_whole or not isfinite(far)):
                return
            asked = near, far
            if stop < far:
                near = stop + 1

    def _bisecting(self, search: TimeSearch, near: float, width: float) -> Iterator[Interval]:
        """For a store that returns equal passages farthest first, so that a full answer shows only that there
        are more. It takes a window that holds some, but no more than the `width` days that an answer can.
        """
        empty, is_first = near, True  # Nothing on topic is nearer than `empty`.
        while (best := self._days_on_topic(search)[0]) > empty:
            # Later requests can cover so many days, on whichever side of this one the end proves to be.
            covered = width * (2 ** (self._requests_left - 1) - 1)
            stop = best - 1 - min(covered, max(best - empty - width, 0) // 2)
            if isfinite(near):  # The passages more often go on to near the end than stop far short of it.
                stop = min(stop, empty + width - 1 + (0 if is_first else covered))
            is_first = False
            yield self._narrow(search, near, stop)
            if self._days_on_topic(search)[0] == best:
                empty = stop + 1
            elif self._was_whole:
                return

    def _narrow(self, search: TimeSearch, near: float, far: float) -> Interval:
        """These days as a window, noted as that of the next answer."""
        self._narrowed[len(self._answers)] = search
        ends = (-far, -near) if search.end == "latest" else (near, far)
        return Interval(*(int(day) if isfinite(day) else None for day in ends))

    def _width_if_in_order(self, search: TimeSearch) -> float:
        """How many days an answer will hold, if the last was all on topic and ran towards the wanted end."""
        answer = self._answers[-1]
        day_of = {found: day for day, found in self._placed(search, answer)}
        days = [day_of[found] for found in answer if found in day_of]
        if len(days) < _NEAREST or days != sorted(days, reverse=True) or set(answer) - set(self._on_topic()):
            return 0
        return (days[0] - days[-1]) * self.size // len(answer)

    def _days_on_topic(self, search: TimeSearch) -> list[float]:
        return [day for day, _ in self._placed(search, self._on_topic())]

    def _on_topic(self) -> list[_Found[Item]]:
        if len(self._topic.passages) < len(self._found):
            self._topic = on_topic(self._question, [found.days.candidate for found in self._found.values()])
        return list(compress(self._found.values(), self._topic.passages))

    def _placed(
        self, search: TimeSearch, passages: Iterable[_Found[Item]]
    ) -> list[tuple[float, _Found[Item]]]:
        """Those of `passages` that have a day in the search, each after that day, nearest the end first.

        A passage's own date places it. The times that it names do so only if that date is outside the search.
        """
        placed = []
        for found in passages:
            if days := days_inside(found.days.own, search) or days_inside(found.days.named, search):
                placed.append((min(days), found))
        return sorted(placed, key=lambda each: each[0])


def deeper(size: int) -> int:
    """How many results to ask for where few of them will be kept."""
    return max(size, min(_DEPTH * size, _MOST_RESULTS))


def _is_crowded(days: Sequence[float]) -> bool:
    """Whether the nearest day has so many passages that they could fill any window that holds it."""
    return len(days) >= _NEAREST and days[0] == days[_NEAREST - 1]


def _reaches(search: TimeSearch) -> bool:
    return bool(search.end or search.exhaustive)
