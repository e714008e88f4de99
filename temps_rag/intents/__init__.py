"""What a question asks of time."""

from temps_rag.intents.question import Question, Search

__all__ = ["Question", "Search"]
