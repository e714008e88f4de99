"""`evaluate`: does ranking by time help the user's own retriever, and with which options?"""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from temps_rag.adapters.options import PoolOptions
from temps_rag.display import one_line
from temps_rag.eval.questions import LabelledQuestion, Questions, read_questions
from temps_rag.eval.report import Row, Summary, Table
from temps_rag.eval.statistics import SEED, interval
from temps_rag.eval.trial import Ranked, Trial, UserRetriever

ALONE, FILTERED, OURS, TUNED = "alone", "filtered", "temps-rag", "tuned"

# One of each group is chosen in turn. The last two options exclude each other, so they share a group.
_CHOICES: list[list[dict[str, Any]]] = [
    [{"alpha": alpha} for alpha in (0.4, 0.6, 0.8, 0.95)],
    [{"strict": True}, {"strict": False}],
    [
        {"prefer_current": False, "half_life": None},
        {"prefer_current": True, "half_life": None},
        *({"prefer_current": False, "half_life": days} for days in (30, 365, 1825)),
    ],
]
_LEAST_GAIN = 0.01
"""In MRR. An option that gains less on a few dozen questions has only met some luck."""
_LEAST_TO_TUNE = 4
_MOST_SHOWN, _WIDTH = 5, 100


class Evaluation(Summary):
    def _parts(self) -> Iterator[Table | str]:
        rows = [
            {"": name, "MRR": _shown(arm, "mrr"), "hit rate": _shown(arm, "hit_rate")}
            | {"gain in MRR": "" if name == ALONE else _shown(arm, "gain", "+")}
            for name, arm in self["arms"].items()
        ]
        yield Table(f"{len(self['questions']):,} question(s), top {self['k']}, with 95% intervals", rows)
        if (chosen := self["tuned_options"]) is not None:
            options = ", ".join(f"{name}={value!r}" for name, value in chosen.items())
            yield f"Tuned on {self['tuned_on']:,} other questions: {options or 'no change helped'}."
        worse = self["worse"]
        yield f"Better on {self['better']:,}, worse on {len(worse):,}" + ":."[not worse]
        for each in worse[:_MOST_SHOWN]:
            lines = [
                f"- {one_line(each['query'], _WIDTH)}",
                f"The answer fell from rank {each['rank_before']} to {each['rank_after'] or 'none'}: "
                + each["reason"],
                *(
                    [f"First now: {one_line(each['first'], _WIDTH)} ({each['first_reason']})"]
                    if each["first"]
                    else []
                ),
            ]
            yield "\n  ".join(one_line(line, 400) for line in lines)
        if worse[_MOST_SHOWN:]:
            yield f"{len(worse) - _MOST_SHOWN:,} more are under 'worse'."
        yield from map(one_line, self["notes"])


def evaluate_retriever(
    retriever: UserRetriever, questions: Questions, *, tune: bool, fixed: Collection[str], progress: bool
) -> Evaluation:
    """`fixed` names the options that tuning must leave alone."""
    asked = read_questions(questions)
    if corpus := retriever.corpus():
        _check_labels(asked, {name for passage in corpus for name in retriever.names(passage)})
    tuning, reported = _halves(asked) if tune else ([], asked)
    arms = {OURS: retriever.options}
    chosen = _tuned(retriever, tuning, fixed, progress) if tune else None
    if chosen is not None:
        arms[TUNED] = retriever.options.model_copy(update=chosen)
    scores: dict[str, list[float]] = {name: [] for name in (ALONE, FILTERED, *arms)}
    worse, missed, seen, depth = [], [], set[str](), 0
    for question in tqdm(reported, "evaluating", unit="question", delay=1, disable=not progress):
        trial = Trial(retriever, question)
        scores[ALONE].append(trial.alone)
        scores[FILTERED].append(trial.filtered())
        for name, options in arms.items():
            ranked = trial.ranked(options)
            scores[name].append(ranked.score)
        worse += [(trial.alone - ranked.score, _loss(trial, ranked))] if ranked.score < trial.alone else []
        missed += [] if trial.was_found else [question]
        seen, depth = seen | trial.seen, max(depth, trial.depth)
    if not (seen or corpus):
        raise ValueError(_nothing_named(trial))
    table = {name: np.array(values) for name, values in scores.items()}
    return Evaluation(
        k=depth,
        arms={name: _measures(values, table[ALONE]) for name, values in table.items()},
        tuned_options=chosen,
        tuned_on=len(tuning),
        better=int((table[list(arms)[-1]] > table[ALONE]).sum()),
        worse=[row for _, row in sorted(worse, key=lambda each: -each[0])],
        notes=list(_notes(reported, missed, None if corpus else seen)),
        questions=[
            {"query": each.query} | {name: _rank(values[at]) for name, values in scores.items()}
            for at, each in enumerate(reported)
        ],
    )


def _halves(asked: Sequence[LabelledQuestion]) -> tuple[list[LabelledQuestion], list[LabelledQuestion]]:
    """A seeded split. A question that is asked twice stays on one side, or tuning would have seen it."""
    queries = sorted({each.query for each in asked})
    if len(queries) < _LEAST_TO_TUNE:
        raise ValueError(f"tune=True takes at least {_LEAST_TO_TUNE} different questions, not {len(queries)}")
    tuning = set(random.Random(SEED).sample(queries, len(queries) // 2))
    return [each for each in asked if each.query in tuning], [
        each for each in asked if each.query not in tuning
    ]


def _tuned(
    retriever: UserRetriever, asked: Sequence[LabelledQuestion], fixed: Collection[str], progress: bool
) -> dict[str, Any]:
    """The changes to the retriever's options that raise MRR on these questions."""
    groups = [group for group in _CHOICES if group[0].keys().isdisjoint(fixed)]
    total = len(asked) * (1 + sum(map(len, groups)))
    trials: dict[int, Trial] = {}
    known: dict[tuple[tuple[str, Any], ...], float] = {}
    with tqdm(total=total, desc="tuning", unit="ranking", delay=1, disable=not progress) as bar:

        def mrr(changes: Mapping[str, Any]) -> float:
            key = tuple(changes.items())
            if key in known:
                bar.update(len(asked))
                return known[key]
            options, scores = retriever.options.model_copy(update=changes), []
            for at, question in enumerate(asked):
                trials[at] = trials.get(at) or Trial(retriever, question)
                scores.append(trials[at].ranked(options).score)
                bar.update()
            return known.setdefault(key, float(np.mean(scores)))

        chosen: dict[str, Any] = {}
        best = mrr(chosen)
        for group in groups:
            tried = [chosen | _changes(retriever.options, choice) for choice in group]
            score, changes = max(zip(map(mrr, tried), tried, strict=True), key=lambda each: each[0])
            if score >= best + _LEAST_GAIN:
                best, chosen = score, changes
    return chosen


def _changes(options: PoolOptions, choice: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in choice.items() if value != getattr(options._ranker(), name)}


def _measures(scores: np.ndarray, alone: np.ndarray) -> Row:
    row: Row = {}
    for name, values in {"mrr": scores, "hit_rate": (scores > 0) * 1.0, "gain": scores - alone}.items():
        row |= {name: float(values.mean()), f"{name}_interval": interval(values)}
    return row


def _shown(arm: Row, name: str, sign: str = "") -> str:
    spread = arm[f"{name}_interval"]
    return f"{arm[name]:{sign}.3f}" + (f" [{spread[0]:{sign}.2f}, {spread[1]:{sign}.2f}]" if spread else "")


def _rank(reciprocal: float) -> int | None:
    return round(1 / reciprocal) if reciprocal else None


def _loss(trial: Trial, ranked: Ranked) -> Row:
    """Where the answer went and why, and what took the first place."""
    pool, results, _ = ranked
    answers = [(rank, each.reason) for rank, each in enumerate(results, start=1) if each.index in pool.gold]
    left_out = "strict or version_key left it out" if pool.gold else "the wider request did not return it"
    rank, reason = answers[0] if answers else (None, left_out)
    return {
        "query": trial.asked.query,
        "rank_before": _rank(trial.alone),
        "rank_after": rank,
        "reason": reason,
        "first": pool.candidates[results[0].index].text if results else None,
        "first_reason": results[0].reason if results else None,
    }


def _check_labels(asked: Sequence[LabelledQuestion], names: set[str]) -> None:
    unknown = {label: each for each in reversed(asked) for label in each.relevant if label not in names}
    if unknown:
        label, question = unknown.popitem()
        close = get_close_matches(label, names, 1)
        hint = f"Did you mean {close[0]!r}?" if close else _what_labels_are(names)
        more = f" Nor do {len(unknown):,} more." * bool(unknown)
        raise ValueError(f"The label {label!r} of {question.query!r:.80} names no document.{more} {hint}")


def _nothing_named(trial: Trial) -> str:
    return (
        f"No label, such as {trial.asked.relevant[0]!r}, names any document that was retrieved. "
        + _what_labels_are(trial.example_names)
    )


def _what_labels_are(names: Collection[str]) -> str:
    if not names:
        return "No document with an id or a source was found. Put a 'source' in each one's metadata."
    example = min(names, key=lambda name: ("." not in name, len(name), name))  # A file's name, if any.
    return f"A label is a document's id or source, such as {example!r}."


def _notes(
    asked: Sequence[LabelledQuestion], missed: Sequence[LabelledQuestion], seen: set[str] | None
) -> Iterator[str]:
    """`seen` has the labels that named a retrieved document. It is None if all are known to name one."""
    labels = dict.fromkeys(label for each in asked for label in each.relevant)
    if seen is not None and (unseen := [label for label in labels if label not in seen]):
        yield (
            f"{len(unseen):,} label(s) name no document that was retrieved. Check that the store has them: "
            + ", ".join(map(repr, unseen[:_MOST_SHOWN]))
        )
    if missed:
        yield (
            f"No request found an answer to {len(missed):,} question(s), such as {missed[0].query!r:.100}. "
            "Ranking cannot help there: check their labels and evidence, or raise pool_size."
        )
