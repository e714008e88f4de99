from math import log2

import pytest

from temps_rag.eval.metrics import run_of, score_answer, score_run


@pytest.mark.parametrize(
    ("response", "gold", "em", "f1", "containment"),
    [
        ("The  Labour Party.", "labour party", 1, 1, 1),
        ("Newton D. Baker", "Newton D . Baker", 1, 1, 1),
        # Five words against two, two shared: precision 2/5, recall 1.
        ("He was in the Labour Party", "Labour Party", 0, 4 / 7, 1),
        ("Labour", "Labour Party", 0, 2 / 3, 0),
        ("Party Labour", "Labour Party", 0, 1, 0),
        # A word counts as often as both have it: precision 1/3, recall 1/2.
        ("York York York", "New York", 0, 2 / 5, 0),
        # Punctuation is dropped, not turned into a space, and only the ASCII kind.
        ("Rolls-Royce", "Rolls Royce", 0, 0, 0),
        ("1990–91", "1990-91", 0, 0, 0),
        # Articles go only as whole words; containment is of strings, not words.
        ("Anatolia", "tolia", 0, 0, 1),
        ("", "Labour", 0, 0, 0),
        ("Labour", "The", 0, 0, 0),
    ],
)
def test_answer_measures(response, gold, em, f1, containment):
    assert score_answer(response, gold) == pytest.approx({"EM": em, "F1": f1, "containment": containment})


def test_retrieval_measures_follow_the_ranks_given():
    qrels = {"second": {"a": 1}, "graded": {"a": 1, "f": 2, "b": 0}, "missed": {"z": 1}}
    run = run_of({"missed": list("abc"), "graded": list("bcadef"), "second": list("zab")})
    scores = {name: values.tolist() for name, values in score_run(qrels, run, cutoffs=(1, 5)).items()}
    assert scores["MRR"] == pytest.approx([1 / 2, 1 / 3, 0])
    assert scores["NDCG@5"] == pytest.approx([1 / log2(3), (1 / log2(4)) / (2 + 1 / log2(3)), 0])
    assert (scores["R@5"], scores["P@5"], scores["R@1"]) == ([1, 0.5, 0], [0.2, 0.2, 0], [0, 0, 0])
