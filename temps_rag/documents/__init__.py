"""Chunks into dated passages, for the stampers and for `temps-rag search` alike."""

from temps_rag.documents.candidates import as_candidates, in_context

__all__ = ["as_candidates", "in_context"]
