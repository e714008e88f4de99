"""What it takes to change a child retriever for one request, in either framework."""

import copy
import inspect
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from temps_rag.documents.stamps import FIRST, LAST
from temps_rag.intents import Question
from temps_rag.text.words import terms

Part = TypeVar("Part")


class Window(NamedTuple):
    """The inclusive days that a passage's stamp must overlap. An open end is a very distant day."""

    first: int
    last: int

    def for_elasticsearch(self) -> list[dict[str, Any]]:
        return [
            {"range": {f"metadata.{FIRST}": {"lte": self.last}}},
            {"range": {f"metadata.{LAST}": {"gte": self.first}}},
        ]


def is_stock(*parts: object) -> bool:
    """Whether these are the frameworks' own classes.

    A user's subclass may supply a default filter, such as a tenant's, that a time filter would replace.
    """
    return all(type(part).__module__.startswith(("langchain_", "llama_index.")) for part in parts)


@dataclass
class Rewrite:
    """One request's changes to a copy of the child, and what was found there."""

    question: Question
    size: int
    """The least number of results to ask for. A child that asks for more is left so."""
    window: Window | None = None
    memory: dict[Hashable, Any] = field(default_factory=dict)
    """What the child's LLM steps answered. All requests for one question share it."""

    own_size: int | None = None
    """How many results the child was set to return. None if that is out of reach."""
    filtered: int = 0
    """How many of the child's searches took the window."""
    padding: set[Hashable] = field(default_factory=set)
    """The identities of results that are no hits."""
    delegated: bool = False
    """Whether a part of the child widens and filters by a plan of its own."""
    _remembered: int = 0

    @property
    def widening(self) -> bool:
        """If not, the first results must stay: MMR's candidates and a fusion's inputs are left alone."""
        return self.question.timed or self.window is not None

    def wider(self, own: int) -> int:
        self.own_size = max(own, self.own_size or 0)
        return max(own, self.size)

    def shares_a_word(self, query: str, text: str) -> bool:
        """Whether `text` has a word of `query` in any inflection. Words about time do not count."""
        language = self.question.language
        time_words = set(terms(self.question.text, language)).difference(terms(self.question.topic, language))
        return not set(terms(query, language)).difference(time_words).isdisjoint(terms(text, language))

    def remembering(self, part: Part, *methods: str) -> Part:
        """A copy of `part` whose `methods` work out each answer once, however many requests are made."""
        # Every rewrite for a question walks the child in the same order, so a count names the part.
        self._remembered += 1
        clone = copy.copy(part)
        for name in methods:
            if hasattr(part, name):
                vars(clone)[name] = _once(getattr(part, name), self.memory, self._remembered)
        return clone


def _once(method: Callable[..., Any], memory: dict[Hashable, Any], part: int) -> Callable[..., Any]:
    def call(query: Any, *arguments: Any, **options: Any) -> Any:
        if (key := (part, str(query))) not in memory:
            memory[key] = method(query, *arguments, **options)
        return _unshared(memory[key])

    async def acall(query: Any, *arguments: Any, **options: Any) -> Any:
        if (key := (part, str(query))) not in memory:
            memory[key] = await method(query, *arguments, **options)
        return _unshared(memory[key])

    return acall if inspect.iscoroutinefunction(method) else call


def _unshared(answer: Any) -> Any:
    """`MultiQueryRetriever` appends to the list of queries that it is given."""
    return list(answer) if isinstance(answer, list) else answer
