"""What it takes to change a child retriever for one request, in either framework."""

import copy
import inspect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

from temps_rag.adapters.deep_search import DeepSearch
from temps_rag.adapters.filters import Condition, StoreFilter
from temps_rag.adapters.options import PoolOptions
from temps_rag.intents import Question
from temps_rag.text.words import terms
from temps_rag.times.metadata import Metadata

Part = TypeVar("Part")


def package_and_class(part: object) -> list[tuple[str, str]]:
    """The top package and the name of each of its classes, so that a store is known without importing it."""
    return [(kind.__module__.partition(".")[0], kind.__name__) for kind in type(part).__mro__]


def search_text(question: Question) -> str:
    """What to search a window for. The time words would favour passages that merely name a date."""
    # "Fare in 1996?" leaves "Fare?", which a keyword search that splits at spaces would not match.
    topic = question.topic.strip(" ?!.,:;¿¡？！。、，")
    return topic if question.timed and any(map(str.isalpha, topic)) else question.text


@dataclass
class Rewrite:
    """One request's changes to a copy of the child, and what was found there."""

    options: PoolOptions
    question: Question
    size: int
    """The least number of results to ask for. A child that asks for more is left so."""
    filter: StoreFilter | None = None
    stamped: bool = True
    """Whether a store may be asked to filter on stamps."""
    memory: dict[Hashable, Any] = field(default_factory=dict)
    """What the child's LLM steps and deep searches answered. All requests for one question share it."""

    own_size: int | None = None
    """How many results the child was set to return. None if that is out of reach."""
    grown: bool = False
    """Whether any part of the child now asks for more than it did."""
    filtered: int = 0
    """How many of the child's searches took the filter."""
    costly: bool = False
    """Whether any of those is a request to a store, and not a look at a deep search."""
    searchable: int = 0
    """How many passages the deep searches cover."""
    obstacle: str = ""
    """Why a store could not take the filter, where more can be said than in general."""
    padding: set[Hashable] = field(default_factory=set)
    """The identities of results that are no hits."""
    delegated: bool = False
    """Whether a part of the child widens and filters by a plan of its own."""

    # Every rewrite for a question walks the child in the same order, so a count names a part.
    _steps: "count[int]" = field(default_factory=count)
    _searches: "count[int]" = field(default_factory=count)

    @property
    def widening(self) -> bool:
        """If not, the first results must stay: MMR's candidates and a fusion's inputs are left alone."""
        return self.options._reorders(self.question) or self.filter is not None

    def wider(self, own: int, most: int | None = None) -> int:
        """How many results to ask of a search that was set to `own`, and can give at `most` so many."""
        size = max(own, min(self.size, most or self.size))
        self.own_size, self.grown = max(own, self.own_size or 0), self.grown or size > own
        return size

    def trusts(self, *parts: object) -> bool:
        """Whether these may be filtered: they are the frameworks' own classes, or the user insists.

        A user's subclass may supply a default filter, such as a tenant's, that a time filter would replace.
        """
        stock = all(type(part).__module__.startswith(("langchain_", "llama_index.")) for part in parts)
        return stock or bool(self.options.time_filter)

    def conditions(self) -> list[Condition]:
        """The filter as a store is to apply it. Empty if there is nothing that a store could test."""
        if self.filter is None:
            return []
        conditions = self.filter.on_stamps() if self.stamped else []
        if self.options.version_key and self.filter.documents:
            conditions.append(Condition(self.options.version_key, "in", list(self.filter.documents)))
        return conditions

    def took_conditions(self) -> None:
        self.filtered += 1
        self.costly = True

    def deep_search(
        self, total: int, metadata: Callable[[Any], Metadata], text: Callable[[Any], str]
    ) -> DeepSearch:
        """The rankings of the search at hand, which has `total` passages and takes the filter so."""
        self.searchable += total
        self.filtered += 1
        search = DeepSearch(self.options, self.question, metadata, text)
        return self.memory.setdefault(("search", next(self._searches)), search)

    def as_member(self, rewrite: Callable[[], Part], nothing: Part) -> Part:
        """A retriever inside a fusion. One that cannot take the filter would only repeat itself."""
        filtered = self.filtered
        member = rewrite()
        return nothing if self.filter and self.filtered == filtered else member

    def without_padding(self, hits: Sequence[Part], padding: dict[int, Hashable], inside: bool) -> list[Part]:
        """A keyword search's hits. `padding` has the place and identity of those that only fill its count.

        They are noted for the ranker. A filtered request drops them, and so does a search `inside` a fusion,
        which would reward them. A request for versions keeps them: any passage shows that a version exists.
        """
        if not self.widening or self.question.only_time:
            return list(hits)
        if not (self.filter and self.filter.documents) and (inside or self.filter):
            return [hit for at, hit in enumerate(hits) if at not in padding]
        self.padding.update(padding.values())
        return list(hits)

    def shares_a_word(self, query: str, text: str) -> bool:
        """Whether `text` has a word of `query` in any inflection. Words about time do not count."""
        language = self.question.language
        time_words = set(terms(self.question.text, language)).difference(terms(self.question.topic, language))
        return not set(terms(query, language)).difference(time_words).isdisjoint(terms(text, language))

    def remembering(self, part: Part, *methods: str) -> Part:
        """A copy of `part` whose `methods` are each called `once`."""
        clone = copy.copy(part)
        vars(clone).update({name: self.once(getattr(part, name)) for name in methods if hasattr(part, name)})
        return clone

    def once(self, method: Callable[..., Any]) -> Callable[..., Any]:
        """A step that may call an LLM, made to work out its answer once however many requests are made."""
        step, memory = next(self._steps), self.memory

        def key(query: Any) -> Hashable:
            return step, self.question.text if str(query) == search_text(self.question) else str(query)

        def call(query: Any, *arguments: Any, **options: Any) -> Any:
            if key(query) not in memory:
                memory[key(query)] = method(query, *arguments, **options)
            return _unshared(memory[key(query)])

        async def acall(query: Any, *arguments: Any, **options: Any) -> Any:
            if key(query) not in memory:
                memory[key(query)] = await method(query, *arguments, **options)
            return _unshared(memory[key(query)])

        return acall if inspect.iscoroutinefunction(method) else call


def _unshared(answer: Any) -> Any:
    """`MultiQueryRetriever` appends to the list of queries that it is given."""
    return list(answer) if isinstance(answer, list) else answer
