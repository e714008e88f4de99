"""Which windows of days to ask a store for, so that the pool holds what a question about time needs."""

from temps_rag.reach.passage_days import PassageDays
from temps_rag.reach.planner import MOST_REQUESTS, Reach, deeper
from temps_rag.reach.versions import VersionReach

__all__ = ["MOST_REQUESTS", "PassageDays", "Reach", "VersionReach", "deeper"]
