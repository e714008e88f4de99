"""LangChain's documents on their way into the ranker, and out."""

import math
import re
from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from langchain_core.documents import Document

from temps_rag.adapters.passages import Retrieved
from temps_rag.documents.stamps import without_stamp

if TYPE_CHECKING:
    from temps_rag.index import Hit
    from temps_rag.ranker import RankedPassage

SCORE, REASON = "relevance_score", "temporal_reason"
FIT, FIRST_DAY, LAST_DAY = "temporal_fit", "temporal_first_day", "temporal_last_day"

# These differ between two requests that find the same document.
_PER_REQUEST = re.compile("score|distance|similarity|^(?:last_accessed_at|captions|answers)$", re.IGNORECASE)


def as_passages(values: Iterable[Document]) -> list[Retrieved]:
    """Numbers that an earlier stage left are kept if they agree with the order, as distances do not."""
    documents = list(values)
    for value in documents:
        if not isinstance(value, Document):
            raise TypeError(f"can only rank a list of Documents, but got {type(value).__name__}")
    scores = [_number(each.metadata.get(SCORE, each.metadata.get("score"))) for each in documents]
    trusted = all(map(math.isfinite, scores)) and all(a >= b for a, b in pairwise(scores))
    return [
        Retrieved(each, each.page_content, each.metadata, score if trusted else None)
        for each, score in zip(documents, scores, strict=True)
    ]


def identity(document: Document) -> Hashable:
    kept = (item for item in document.metadata.items() if not _PER_REQUEST.search(str(item[0])))
    return document.id or repr(sorted(map(repr, kept))), document.page_content


def scored_copy(document: Document, text: str, result: "RankedPassage | Hit") -> Document:
    metadata = without_stamp(document.metadata)
    earlier = _number(metadata.get(SCORE))
    metadata[SCORE] = earlier if result.temporal is None and math.isfinite(earlier) else float(result.score)
    ranked_as = {
        REASON: None if result.temporal is None else result.reason,
        FIT: result.fit,
        FIRST_DAY: result.first_day,
        LAST_DAY: result.last_day,
    }
    if result.fit or result.temporal is not None:  # what an earlier stage of ours said no longer holds
        metadata = {key: value for key, value in metadata.items() if key not in ranked_as}
    metadata |= {key: str(value) for key, value in ranked_as.items() if value is not None}
    return document.model_copy(update={"page_content": text, "metadata": metadata})


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan
