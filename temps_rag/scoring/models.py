"""What the two models say of the few passages that could still come first."""

from dataclasses import replace

import numpy as np

from temps_rag.arrays import Ints
from temps_rag.intents import Question
from temps_rag.model.lazy import AnchoredText, LazyModule
from temps_rag.model.relevance import Relevance
from temps_rag.model.windows import plain_period, question_window, window
from temps_rag.scoring.evidence import Evidence
from temps_rag.scoring.features import LOGITS, UNRELATED
from temps_rag.scoring.snippets import snippet
from temps_rag.scoring.temps import distances, nearest_rows
from temps_rag.text.words import terms
from temps_rag.times import Mention

# The module reads so many of a passage's times. More change nothing.
_WINDOWS = 2
# The module finds even a distant time to agree this much.
_NO_FIT = 0.2
# Both models' results are rounded, so that they do not depend on the last bits of a float.
_DIGITS = 2
# Passages are all on the topic if most hold this much of its words.
_ALIKE = 0.8
# An update is looked for among so many of the retriever's best, if it is as short as a note, in characters.
_HEAD, _NOTE = 10, 200
# From this logit on, the reader finds a note to be about the same thing as the statement before it.
_SAME_THING = -2.7


def with_module(evidence: Evidence, shortlist: Ints, module: LazyModule) -> Evidence:
    """The evidence, with how well the times in each shortlisted text agree with the asked one.

    A passage's own date is exact, and an order, such as "the first", is no Gaussian: the rules judge those.
    """
    times = evidence.times
    read = [at for at in shortlist.tolist() if len(times.passages[at].rows)]
    if not (evidence.intent.mentions and read):
        return evidence
    rows = [nearest_rows(evidence, at, _WINDOWS) for at in read]
    asked = [_asked(evidence.question, mention) for mention in evidence.intent.mentions]
    plainly = not all(map(_is_plain, evidence.intent.mentions))
    windows = [_window(evidence, row, plainly) for own in rows for row in own.tolist()]
    readings = module.read([*windows, *(each for each, _ in asked)])
    far = distances(readings[len(windows) :], readings[: len(windows)])
    for number, (_, span_only) in enumerate(asked):
        if span_only:
            far[number] = far[number, :, :1]
    far -= 2 * np.log(evidence.topic.trust[np.concatenate(rows)])[:, None]
    counts = np.array([len(own) for own in rows])
    # Each facet takes its own best window: one sentence may tell the start, and another the end.
    nearest = np.minimum.reduceat(far, np.cumsum(counts) - counts, axis=1).mean(axis=2)
    fits = np.full(len(times.passages), np.nan)
    # This puts the module's fit on the same scale as the rules' overlap, where a clash has none.
    fits[read] = ((np.exp(-nearest / 2).max(axis=0) - _NO_FIT) / (1 - _NO_FIT)).clip(0).round(_DIGITS)
    return replace(evidence, module=fits)


def _is_plain(mention: Mention) -> bool:
    """The module reads a calendar date well. The rules are surer of "Q3 FY23" and "last Friday"."""
    return mention.form != "period" or not (mention.anchored or mention.fiscal or _is_several(mention))


def _is_several(mention: Mention) -> bool:
    """Whether a period is no single day, month or year, and so is told as a range."""
    return (_plainly(mention) or "").startswith("from")


def _plainly(mention: Mention) -> str | None:
    first, last = mention.first, mention.last
    return None if first is None or last is None else plain_period(first, last)


def _asked(question: Question, mention: Mention) -> tuple[AnchoredText, bool]:
    """What the module reads of a time in the question, and whether its start and its end mean nothing."""
    if _is_plain(mention) or not (plain := _plainly(mention)):
        return (question_window(question.text, mention), question.today), False
    return (f"{plain}?" if _is_several(mention) else f"in {plain}?", question.today), _is_several(mention)


def _window(evidence: Evidence, row: int, plainly: bool) -> AnchoredText:
    """A time in its clause, in plain words if the question's time was put so."""
    times = evidence.times
    passage = times.passages[times.owner[row]]
    plain = (
        plain_period(int(times.first[row]), int(times.last[row]))
        if plainly and times.is_period[row]
        else None
    )
    mention, clause = passage.span(times.own_row(row))
    return window(passage.text, mention, clause, plain), None if plain else passage.anchor


def with_reader(evidence: Evidence, shortlist: Ints, reader: Relevance, length: int) -> Evidence:
    """The evidence, with how relevant each shortlisted passage is, by `length` characters of it."""
    stated, updates = _updates(evidence, reader)
    positions = list(dict.fromkeys([*shortlist.tolist(), *[stated] * bool(updates)]))
    if len(positions) + len(updates) < 2:
        return evidence
    if (
        scores := reader.score(_for_the_reader(evidence), [snippet(evidence, at, length) for at in positions])
    ) is None:
        return evidence
    logits = np.full(len(evidence.times.passages), np.nan)
    logits[positions] = scores.round(_DIGITS)
    logits[updates] = np.fmax(logits[updates], logits[stated])
    least = np.nan_to_num(1 - (np.nanmax(logits) - logits) / max(np.nanmax(logits) - UNRELATED, LOGITS))
    return replace(evidence, reader=logits).on(evidence.topic.raised(least, updates))


def _for_the_reader(evidence: Evidence) -> str:
    """The question less its time, since a reader favours whatever repeats the digits.

    Words of order stay, as they are often part of the topic: "the first president", "after the road trip".
    But among undated facts that are all on the topic, "after Ruiz" would only favour the one about Ruiz.
    """
    question = evidence.question
    is_order = evidence.time_match.signals.leads is not None and not evidence.intent.mentions
    are_alike = np.median(evidence.topic.overlap) > _ALIKE and not evidence.times.has_date.any()
    return question.text if is_order and not (are_alike and question.kind == "event") else question.topic


def _updates(evidence: Evidence, reader: Relevance) -> tuple[int, list[int]]:
    """The passage that best states what is asked, and the later notes that speak of it in other words.

    "We went with Marriage's, not Heygate" answers "Who supplies our flour?" only beside the note that names
    Heygate. So the reader is given that note after the question, as in pseudo-relevance feedback.
    """
    passages, language = evidence.times.passages, evidence.question.language
    at = int(evidence.topic.relevance.argmax())
    stated = passages[at]
    if evidence.question.kind not in ("current", "as_of") or not reader.gives_logits:
        return at, []
    if stated.anchor is None or len(stated.text) > _NOTE:
        return at, []
    asked = terms(evidence.question.topic, language)
    frame = set(terms(stated.text, language))
    notes = [
        position
        for position, note in enumerate(passages[:_HEAD])
        if len(note.text) <= _NOTE and (note.anchor or stated.anchor) > stated.anchor
        # A note that is mostly in the same words is a parallel statement, which the question alone can judge.
        if 2 * len(frame & (own := set(terms(note.text, language)).difference(asked))) < len(own)
    ]
    scores = reader.score(f"{evidence.question.text} {stated.text}", [passages[each].text for each in notes])
    return at, [] if scores is None else np.compress(scores >= _SAME_THING, notes).tolist()
