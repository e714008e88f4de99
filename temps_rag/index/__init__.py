"""FAISS search that knows time."""

from temps_rag.index.temporal_index import Hit, TemporalIndex
from temps_rag.pickles import publish

__all__ = ["Hit", "TemporalIndex"]
publish(__name__)
