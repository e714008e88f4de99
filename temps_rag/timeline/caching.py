"""A cache for what is read from a text, whose memory is bounded however long the texts are."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

Read = TypeVar("Read", bound=Callable[..., Any])


def cached_by_text(read: Read) -> Read:
    """Cache a function of a text and other hashable arguments: many short texts, and a few long ones."""
    short, long = lru_cache(maxsize=8192)(read), lru_cache(maxsize=256)(read)

    @wraps(read)
    def cached(text: str, *others: Any) -> Any:
        return (short if len(text) <= 2_000 else long if len(text) <= 50_000 else read)(text, *others)

    return cast(Read, cached)
