"""What a question asks of time. Each kind is read and judged in one file."""

from temps_rag.intents.intent import Bearing, Intent, Search
from temps_rag.intents.question import Question, read_question

__all__ = ["Bearing", "Intent", "Question", "Search", "read_question"]
