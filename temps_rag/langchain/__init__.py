"""Ranking by time for LangChain."""

from temps_rag.extras import needs_extra

with needs_extra("langchain"):
    import langchain_core  # noqa: F401

from temps_rag.langchain.checks import audit, evaluate
from temps_rag.langchain.index import TemporalIndexRetriever
from temps_rag.langchain.reranker import TemporalReranker
from temps_rag.langchain.retriever import TemporalRetriever
from temps_rag.langchain.stamper import TemporalStamper
from temps_rag.langchain.tool import temporal_tool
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
