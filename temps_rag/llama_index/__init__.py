"""Ranking by time for LlamaIndex."""

from temps_rag.extras import needs_extra

with needs_extra("llama-index"):
    import llama_index.core  # noqa: F401

from temps_rag.llama_index.checks import audit, evaluate
from temps_rag.llama_index.index import TemporalIndexRetriever
from temps_rag.llama_index.reranker import TemporalReranker
from temps_rag.llama_index.retriever import TemporalRetriever
from temps_rag.llama_index.stamper import TemporalStamper
from temps_rag.llama_index.tool import temporal_tool
from temps_rag.pickles import publish

__all__ = [
    "TemporalIndexRetriever",
    "TemporalReranker",
    "TemporalRetriever",
    "TemporalStamper",
    "audit",
    "evaluate",
    "temporal_tool",
]
publish(__name__)
