"""What a further request asks a store for, and how the stores that both frameworks use are told."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal, NamedTuple

from temps_rag.documents.stamps import FIRST, LAST, Metadata, closed
from temps_rag.intents import TimeSearch
from temps_rag.times import Interval

# Elasticsearch refuses more.
MOST_CANDIDATES = 10_000
_RANK_WINDOW = 10
# Azure's semantic ranker scores only so many. The rest come with no score, on which LangChain fails.
MOST_SEMANTIC_RESULTS = 50


class Condition(NamedTuple):
    """A test on one key of the metadata. The operators are named as in MongoDB."""

    key: str
    operator: Literal["lte", "gte", "in"]
    value: Any

    def holds(self, metadata: Metadata) -> bool:
        if (own := metadata.get(self.key)) is None:
            return False
        if self.operator == "in":
            return own in self.value
        return bool(own <= self.value if self.operator == "lte" else own >= self.value)


class StoreFilter(NamedTuple):
    """The passages that overlap some days and, if `documents` are named, are versions of one of them."""

    search: TimeSearch
    documents: tuple[Hashable, ...] = ()

    @property
    def days(self) -> tuple[int, int]:
        return closed(self.search.days)

    def on_stamps(self) -> list[Condition]:
        first, last = self.days
        return [Condition(FIRST, "lte", last), Condition(LAST, "gte", first)]


ANY_FILTER = StoreFilter(TimeSearch(Interval(0, 0)))
"""For finding out whether a child can be filtered at all."""


def for_elasticsearch(conditions: Sequence[Condition], own: Any) -> list[dict[str, Any]]:
    """The user's own clause or clauses, and then ours."""
    clauses = list(own) if isinstance(own, list) else [own] if own else []
    for key, operator, value in conditions:
        if operator == "in":
            suffix = ".keyword" if isinstance(value[0], str) else ""
            clauses.append({"terms": {f"metadata.{key}{suffix}": value}})
        else:
            clauses.append({"range": {f"metadata.{key}": {operator: value}}})
    return clauses


def wider_elasticsearch_query(
    size: int, candidates: int, own: Callable[..., Any] | None, body: dict[str, Any], query: Any
) -> dict[str, Any]:
    """A `custom_query` that lifts the limits under which the server refuses `size` results."""
    if "knn" in body:
        least = max(body["knn"].get("num_candidates", 0), candidates)
        body = body | {"knn": body["knn"] | {"num_candidates": least}}
    if fusion := body.get("retriever", {}).get("rrf"):
        members = [
            wider_elasticsearch_query(size, candidates, None, each, query) for each in fusion["retrievers"]
        ]
        window = max(fusion.get("rank_window_size", _RANK_WINDOW), size)
        body = body | {"retriever": {"rrf": fusion | {"retrievers": members, "rank_window_size": window}}}
    return own(body, query) if own else body
