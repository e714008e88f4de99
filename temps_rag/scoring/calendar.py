"""The `calendar` scorer: exact and explainable, from the dates that rules read. It never imports torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from temps_rag.scoring import signals
from temps_rag.scoring.cues import UNSURE
from temps_rag.scoring.doubts import foremost, word_doubts
from temps_rag.scoring.events import find_pivot
from temps_rag.scoring.evidence import ROW_SIGNALS, Evidence, by_passage, on_topic, temporal_score, trusted
from temps_rag.scoring.fusion import fuse
from temps_rag.scoring.gaussians import Floats
from temps_rag.scoring.pool import Pool, Verdict
from temps_rag.scoring.question import Question
from temps_rag.scoring.reasons import asked_for, explain, unchanged
from temps_rag.scoring.weights import DOUBTS, Weights, fitted
from temps_rag.scoring.words import Terms, fold

# Below this, a signal is noise: nothing in the pool is near the asked time or in force at it.
_NOISE = 0.1
# A period's best passage is put ahead of the rest if its temporal score reaches this.
_CLEAR_FIT = 0.4
# What the module mostly says of a time that fits by the rules.
_USUAL_AGREEMENT = 0.25
_FITS = [ROW_SIGNALS.index(name) for name in ("inside", "inside_range", "published", "contains")]
_SUPPOSED = [ROW_SIGNALS.index(name) for name in ("began", "started", "holds", "holds_over_range")]
_NEARBY = [ROW_SIGNALS.index(name) for name in ("near", "dated_near", "told_soon_after")]
_NO_MATCH_ALONE = [ROW_SIGNALS.index(name) for name in ("ahead", "began", "agreement")]


@dataclass(frozen=True)
class Case:
    """A question's evidence against a pool: one `Evidence` for each period that it asks about."""

    parts: Sequence[Evidence]
    pivot_row: int | None = None
    looked_at: frozenset[int] = frozenset()
    """The passages that the module read."""

    @property
    def whole(self) -> Evidence:
        first, *others = self.parts
        if not others:
            return first
        return Evidence(
            first.doubts, np.max([part.signals for part in self.parts], axis=0), first.owner, first.pool
        )


class CalendarScorer:
    """Scores a pool by its times and the words around them."""

    def score(self, question: Question, pool: Pool, alpha: float) -> Verdict:
        weights = fitted("calendar")
        return judge(question, pool, self.examine(question, pool, weights, alpha), weights, alpha)

    def examine(self, question: Question, pool: Pool, weights: Weights, alpha: float) -> Case | None:
        """The evidence, before it is weighed."""
        return gather(question, pool, word_doubts(question, pool), weights)


def gather(
    question: Question, pool: Pool, doubts: Floats, weights: Weights, agreement: Floats | None = None
) -> Case | None:
    """The evidence that the question's kind calls for; None if the pool has none.

    `agreement` is the module's similarity of each time to the asked one, and NaN where it read none.
    """
    times = pool.timeline
    if not len(times):
        return None
    rivalry = on_topic(doubts, weights.contest_doubts) ** 2
    pivot_row = None
    with np.errstate(all="ignore"):  # Open ends are infinite, and absent ones are NaN.
        if question.mentions:
            plausible = on_topic(doubts, weights.doubts) ** 2 * pool.has_date[times.owner]
            found = _named_times(question, pool, rivalry, plausible)
        elif question.kind in ("latest", "earliest"):
            found = [_extreme(question, pool, rivalry)]
        else:
            pivot_row, around_event = _around_event(question, pool, rivalry)
            found = [around_event]
    parts = []
    for each in found:
        table = np.zeros((len(times), len(ROW_SIGNALS)))
        for name, values in each.items():
            table[:, ROW_SIGNALS.index(name)] = values
        fits = table[:, _FITS].max(axis=1)
        table[:, ROW_SIGNALS.index("foremost")] = surest = fits * foremost(doubts)
        # Where a time surely answers, no state from before it need be supposed to hold.
        table[np.ix_(fits == 0, _SUPPOSED)] *= 1 - surest.max()
        if agreement is not None:
            expected = np.where(np.isnan(agreement), _USUAL_AGREEMENT * fits, agreement)
            table[:, ROW_SIGNALS.index("agreement")] = (
                expected * ~times.is_date * np.where(fits, 1, 1 - surest.max())
            )
        table[:, ROW_SIGNALS.index("dated_near")] = each.get("near", 0) * pool.has_date[times.owner]
        # Being published near the asked time says nothing of a text that names another time.
        table[:, _NEARBY] *= 1 - doubts[:, [DOUBTS.index("overruled")]].clip(0, 1) * (fits == 0)[:, None]
        if np.delete(table, _NO_MATCH_ALONE, axis=1).max() >= _NOISE:
            parts.append(Evidence(doubts, table, times.owner, np.zeros(len(pool.passages), dtype=np.intp)))
    return Case(parts, pivot_row) if parts else None


def _named_times(question: Question, pool: Pool, rivalry: Floats, plausible: Floats) -> list[signals.Signals]:
    times, clock = pool.timeline, pool.clock[pool.timeline.owner]
    found = []
    for asked in question.mentions:
        if asked.first is None:
            assert asked.last is not None
            found.append(signals.towards(times, asked.last, -1, rivalry))
        elif asked.last is None:
            found.append(signals.towards(times, asked.first, 1, rivalry))
        elif question.kind == "as_of":
            found.append(signals.in_force(times, asked.first, asked.last, clock, rivalry))
        else:
            found.append(signals.during(times, asked, rivalry, plausible))
        if question.cue and question.kind != "as_of" and asked.form != "range":
            # "The first release of 2020": the extreme among the times that fit.
            fits = np.max(
                [found[-1].get(name, 0 * clock) for name in ("inside", "published", "side")], axis=0
            )
            if extreme := _extreme(question, pool, rivalry * fits):
                found[-1]["nearest"] = extreme["nearest"] * fits
    return found


def _extreme(question: Question, pool: Pool, rivalry: Floats) -> signals.Signals:
    cue, times = question.cue, pool.timeline
    assert cue is not None
    # Where the best passages say "first aid" or "last name" too, the words are a name or already the answer.
    phrase = f" {' '.join(fold(cue.phrase).split())} "
    if cue.phrase and any(phrase in passage.folded for passage in pool.passages[:3]):
        return {}
    if phrase.startswith(" first ") and " first " in pool.passages[0].folded:
        return {}
    clock = pool.clock[times.owner]
    if cue.kind == "earliest":
        found = signals.earliest(times, clock, rivalry)
    else:
        found = signals.in_force(times, question.today, question.today, clock, rivalry)
    return {name: values * cue.certainty for name, values in found.items()}


def _around_event(question: Question, pool: Pool, rivalry: Floats) -> tuple[int | None, signals.Signals]:
    assert question.cue is not None
    pivot, times = find_pivot(question.cue.phrase, pool), pool.timeline
    if pivot is None:
        return None, {}
    eligible, owner = 1 - pivot.same_event, times.owner[pivot.row]
    if pivot.is_news:
        # A message that tells of an event mostly tells what came of it too. Only a passage that says
        # more about the rest of the question may pass it.
        terms = Terms(question.topic, [passage.folded for passage in pool.passages])
        says = terms.without_names([passage.text for passage in pool.passages]) @ terms.found
        eligible *= (says > says[owner])[times.owner]
    direction = 1 if question.kind == "after_event" else -1
    found = signals.sequence(times, pivot.row, direction, pool.clock[times.owner], rivalry, eligible)
    certainty = UNSURE if pivot.self_contained else 1
    return pivot.row, {name: values * certainty for name, values in found.items()}


def weigh(evidence: Evidence, weights: Weights) -> tuple[Floats, Floats]:
    """Each passage's temporal score, and each time's support."""
    support = trusted(evidence, weights)
    temporal = temporal_score(evidence, by_passage(evidence, support), weights)
    return temporal, support @ weights.signals[: len(ROW_SIGNALS)]


def judge(question: Question, pool: Pool, case: Case | None, weights: Weights, alpha: float) -> Verdict:
    """Weigh the evidence, and say why."""
    if case is None:
        return Verdict(None, [unchanged(question)] * len(pool.passages))
    evidence = case.whole
    temporal, support = weigh(evidence, weights)
    leaders = []
    for part in case.parts if len(case.parts) > 1 and alpha else ():
        fit, _ = weigh(part, weights)
        if fit[leader := int(fuse(pool.standing.semantic, fit, alpha).argmax())] >= _CLEAR_FIT:
            leaders.append(leader)
    asked = asked_for(question, pool, case.pivot_row)
    trust = support / (evidence.signals @ weights.signals[: len(ROW_SIGNALS)]).clip(1e-9)
    reasons = explain(asked, question, pool, evidence.signals, support, trust)
    return Verdict(temporal, reasons, case.looked_at, sorted(set(leaders)))
