"""`half_life`: where a question asks for no time, a passage's score fades with its age."""

from collections.abc import Sequence

import numpy as np

from temps_rag.intents import Question
from temps_rag.scoring.results import Explanation, Ranking
from temps_rag.scoring.retriever_scores import RetrieverScores
from temps_rag.timeline.passage import Passage


def by_half_life(
    question: Question, passages: Sequence[Passage], retriever: RetrieverScores, half_life: float
) -> tuple[Ranking | None, list[Explanation]]:
    """The retriever's scores, halved for each `half_life` days of age. None if no passage has a date."""
    ages = np.array([_age(passage, question.today) for passage in passages])
    if (undated := np.isnan(ages)).all():
        return None, [Explanation(f"{question.said}; no passage has a date, so the order stays")] * len(ages)
    ages[undated] = np.median(ages[~undated])
    # Counted from the youngest, and ordered by logarithms, since many halvings leave nothing of a float.
    with np.errstate(all="ignore"):
        halvings = (ages - ages.min()) / half_life
        order = np.argsort(halvings - np.log2(retriever.semantic), kind="stable")
        scores, kept = retriever.semantic * 0.5**halvings, 0.5 ** (ages / half_life)
    parts = {"retriever": retriever.semantic, "half_life": scores - retriever.semantic}
    explanations = [
        Explanation(f"{question.said}; it {'counts as' if guess else 'is'} {age:,.0f} days old (half_life)")
        for age, guess in zip(ages.tolist(), undated.tolist(), strict=True)
    ]
    return Ranking(order, parts, kept), explanations


def _age(passage: Passage, today: int) -> float:
    """In days, from the middle of its date or the start of its validity. NaN if it has neither."""
    days = passage.anchor, *(day for date in passage.dates for day in date)
    return next((max(today - day, 0.0) for day in days if day is not None), np.nan)
