"""Scores for each query: the reciprocal rank, ir-measures' other measures, and TimeQA's for answers."""

import re
import string
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from urllib.parse import quote

import numpy as np

from temps_rag.eval.data import Query
from temps_rag.extras import needs_extra

ANSWER_MEASURES = ("EM", "F1", "containment")

# Both by query id and then passage id.
Qrels = dict[str, dict[str, int]]
Run = dict[str, dict[str, float]]

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def reciprocal_rank(order: Iterable[object], gold: Container[object]) -> float:
    """One over the rank of the first of `order` that is in `gold`, or 0 if none is."""
    return next((1 / rank for rank, each in enumerate(order, start=1) if each in gold), 0.0)


def normalise(answer: str) -> str:
    """Lower case, without ASCII punctuation or articles, with single spaces."""
    return " ".join(re.sub(r"\b(?:a|an|the)\b", " ", answer.lower().translate(_NO_PUNCTUATION)).split())


def score_answer(response: str, gold: str) -> dict[str, float]:
    """Exact match, F1 over words, and whether the response contains the gold string; each from 0 to 1."""
    said, wanted = normalise(response), normalise(gold)
    if not said or not wanted:
        return dict.fromkeys(ANSWER_MEASURES, float(said == wanted))
    shared = (Counter(said.split()) & Counter(wanted.split())).total()
    f1 = 2 * shared / (len(said.split()) + len(wanted.split()))
    return {"EM": float(said == wanted), "F1": f1, "containment": float(wanted in said)}


@lru_cache(maxsize=100_000)
def _trec_id(name: str) -> str:
    """TREC files are split at spaces, so those and other unsafe characters are percent-encoded."""
    return quote(name, safe=string.punctuation.replace("%", ""), errors="backslashreplace")


def qrels_of(queries: Iterable[Query]) -> Qrels:
    return {
        _trec_id(query.id): {_trec_id(id): grade for id, grade in query.gold.items()} for query in queries
    }


def run_of(rankings: Mapping[str, Sequence[str]]) -> Run:
    """Scores that fall strictly with rank, since evaluators break ties in different ways."""
    return {
        _trec_id(query): {_trec_id(id): float(len(ids) - rank) for rank, id in enumerate(ids)}
        for query, ids in rankings.items()
    }


def score_run(qrels: Qrels, run: Run, cutoffs: Sequence[int] = (5,)) -> dict[str, np.ndarray]:
    """MRR, and NDCG, R and P at each cut-off: one value for each query, in the order of `qrels`."""
    with needs_extra("eval"):
        import ir_measures

    names: dict[ir_measures.Measure, str] = {}
    for k in cutoffs:
        names |= {ir_measures.nDCG @ k: f"NDCG@{k}", ir_measures.R @ k: f"R@{k}", ir_measures.P @ k: f"P@{k}"}
    values = {(m.measure, m.query_id): m.value for m in ir_measures.iter_calc(list(names), qrels, run)}
    relevant = {query: {id for id, grade in gold.items() if grade > 0} for query, gold in qrels.items()}
    return {"MRR": np.array([reciprocal_rank(run[query], relevant[query]) for query in qrels])} | {
        name: np.array([values[measure, query] for query in qrels]) for measure, name in names.items()
    }


def trec_qrels(qrels: Qrels) -> str:
    return "".join(f"{query} 0 {id} {grade}\n" for query, gold in qrels.items() for id, grade in gold.items())


def trec_run(run: Run, tag: str) -> str:
    return "".join(
        f"{query} Q0 {id} {rank} {score:.0f} {tag}\n"
        for query, scores in run.items()
        for rank, (id, score) in enumerate(scores.items(), start=1)
    )
