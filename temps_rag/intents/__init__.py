"""What a question asks of time. Each kind is read and judged in one file."""

from temps_rag.intents.intent import Intent, TimeMatch, TimeSearch
from temps_rag.intents.question import Question, for_fiscal_years, read_question

__all__ = ["Intent", "Question", "TimeMatch", "TimeSearch", "for_fiscal_years", "read_question"]
