"""FAISS search that knows time."""

from temps_rag.index.temporal_index import Hit, TemporalIndex

__all__ = ["Hit", "TemporalIndex"]
