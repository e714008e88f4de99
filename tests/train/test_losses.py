import math
import random

import pytest
import torch

from temps_rag.times import scan
from temps_rag.train.batches import _labels
from temps_rag.train.examples import Generator, Group, label
from temps_rag.train.losses import cosent, listwise
from temps_rag.train.optimizers import _orthogonal
from temps_rag.train.settings import Settings, load_settings


def labels_of(question, passages, settings):
    asked, told = label(question, 0), [label(passage, None) for passage in passages]
    return _labels([Group([asked], [[each] for each in told])], [asked], told, settings)[0]


def test_cosent_is_the_papers_formula():
    scores, labels = torch.tensor([0.5, 0.6, 0.1]), torch.tensor([1.0, 0.2, 0.2])
    assert cosent(scores, labels) == pytest.approx(
        math.log(1 + math.exp(20 * 0.1) + math.exp(20 * -0.4)), rel=1e-5
    )


def test_the_listwise_loss_leaves_out_pairs_that_are_not_compared():
    loss = listwise(torch.tensor([[0.0, 1.0, 0.0]]), torch.tensor([[1.0, 0.0, math.nan]]))
    assert loss == pytest.approx(math.log(1 + math.exp(-3)), rel=1e-5)


def test_our_labels_favour_inside_and_containing_and_the_papers_do_not():
    passages = ["in 2020", "on 8 January 2020", "from 2018 to 2023", "no time", "in 1990"]
    same, inside, containing, undated, far = labels_of("in 2020?", passages, Settings())
    assert same > containing > inside > 0.3 > undated > far
    _, inside, _, _, far = labels_of("in 2020?", passages, load_settings("paper"))
    assert (1 / inside, 1 / far) == pytest.approx((2.5e5, 5.4e3), rel=0.03)


def test_the_papers_tuples_have_one_positive_and_four_negatives():
    settings, rng = load_settings("paper"), random.Random(0)
    for group in (Generator(settings, [], []).group(rng) for _ in range(50)):
        labels = _labels([group], group.questions, [each for (each,) in group.passages], settings)[0]
        assert len(labels) == 5
        assert labels[0] > 0.9


def test_labels_are_the_rules_reading_and_a_seed_repeats_them():
    generator = Generator(Settings(typo_share=0.0), [], [])
    examples = [generator.written(random.Random(seed), asks=True) for seed in range(100)]
    assert examples == [generator.written(random.Random(seed), asks=True) for seed in range(100)]
    assert all([each.mention] == scan(each.text, each.anchor, question=True) for each in examples)


def test_muon_evens_out_the_singular_values():
    matrix = torch.randn(40, 8, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, 1.5, 8)
    values = torch.linalg.svdvals(_orthogonal(matrix))
    assert 0.6 < values.min() < values.max() < 1.3
