"""Groups as tensors: frozen token states, the teacher's labels, and which passage should win."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from temps_rag.model.backbone import Backbone, Tokens
from temps_rag.model.decoding import facets_of, named_days
from temps_rag.model.frames import BY_DAYS, CERTAIN, FRAMES, GRAINS, IMPOSSIBLE, STARTS, namings
from temps_rag.model.outputs import FORMS, ROLES
from temps_rag.timeline.gaussians import gaussian, kl, similarity, two_way_kl
from temps_rag.times.days import Days
from temps_rag.train.examples import Example, Group
from temps_rag.train.settings import Settings

UNLABELLED = -100
# Texts of like length go through the network together, so that little of it is padding.
_CHUNK = 48
# Labels of a passage that does not overlap the question, against 1 for one that does.
_UNDATED, _BEGAN_EARLIER, _NEAR = 0.01, 0.15, 0.05
_STATE_LASTS = 6 * 365


@dataclass(frozen=True)
class Batch:
    """Texts are in order of length; `questions` and `windows` are positions among them."""

    chunks: Sequence[Tokens]
    anchors: Tensor
    forms: Tensor
    roles: Tensor
    facets: Tensor
    namings: Tensor
    grains: Tensor
    questions: Tensor
    windows: Tensor
    owners: Tensor
    """The passage of each window."""
    labels: Tensor
    """Shape (questions, passages): higher is better, and NaN is a pair that is not compared."""


def make_batch(groups: Sequence[Group], backbone: Backbone, settings: Settings) -> Batch:
    """Run the backbone over the groups' texts. The states are kept in half precision."""
    questions = [question for group in groups for question in group.questions]
    passages = [passage for group in groups for passage in group.passages]
    examples = [*questions, *(window for passage in passages for window in passage)]
    order = np.argsort([len(example.text) for example in examples], kind="stable")
    examples, place = [examples[position] for position in order], torch.from_numpy(np.argsort(order))
    chunks = []
    for start in range(0, len(examples), _CHUNK):
        texts = [each.text for each in examples[start : start + _CHUNK]]
        tokens = backbone.encode(texts, settings.model.max_tokens, settings.model.backbone_layers)
        chunks.append(tokens._replace(states=tokens.states.half()))
    tensors = [
        torch.tensor(np.array([each.anchor for each in examples], dtype=float)),
        torch.tensor([FORMS.index(each.mention and each.mention.form) for each in examples]),
        torch.tensor([UNLABELLED if each.role is None else ROLES.index(each.role) for each in examples]),
        torch.tensor([facets_of(each.mention, each.anchor) for each in examples], dtype=torch.float32),
        torch.from_numpy(
            np.stack([_namings(each) for each in examples]) if settings.model.on_calendar else np.empty(0)
        ),
        torch.tensor([_grains(each) for each in examples]),
        place[: len(questions)],
        place[len(questions) :],
        torch.repeat_interleave(torch.tensor([len(passage) for passage in passages])),
        torch.from_numpy(_labels(groups, questions, [passage[0] for passage in passages], settings)).float(),
    ]
    return Batch(chunks, *(tensor.to(backbone.device) for tensor in tensors))


def _namings(example: Example) -> np.ndarray:
    if example.mention is None:
        return np.full((2, FRAMES, 6, 3), CERTAIN, dtype=np.int16)
    table = _namings_of(named_days(example.mention), example.anchor if example.mention.anchored else None)
    if example.names_weekday:
        # A count of days names "last Friday" one time in seven, and the network would settle for that.
        table = table.copy()
        table[:, BY_DAYS] = IMPOSSIBLE
    return table


@lru_cache(maxsize=20_000)
def _namings_of(days: Days, anchor: int | None) -> np.ndarray:
    return np.array([namings(days[0], anchor, days[1]), namings(days[1], anchor, None)], dtype=np.int16)


def _grains(example: Example) -> list[int]:
    mention = example.mention
    if not (mention and mention.form == "range" and mention.opening and mention.closing):
        return [CERTAIN, CERTAIN]
    lengths = [last - first for first, last in (mention.opening, mention.closing)]
    return [
        STARTS["grain"] + GRAINS.index("year" if n > 150 else "month" if n > 10 else "day") for n in lengths
    ]


def _labels(
    groups: Sequence[Group], questions: Sequence[Example], passages: Sequence[Example], settings: Settings
) -> np.ndarray:
    group_of = np.repeat(np.arange(len(groups)), [len(group.questions) for group in groups])
    sizes = [len(group.passages) for group in groups]
    own = group_of[:, None] == np.repeat(np.arange(len(groups)), sizes)
    if groups[0].gold is not None:
        gold = (
            np.array([answer for group in groups for answer in group.gold or ()])
            + (np.cumsum(sizes) - sizes)[group_of]
        )
        return np.where(own, np.arange(len(passages)) == gold[:, None], np.nan)
    first, last = np.array([each.span for each in questions], dtype=float).T[..., None]
    other_first, other_last = np.array([each.span for each in passages], dtype=float).T
    pair = *gaussian(first, last), *gaussian(other_first, other_last)
    if settings.labels == "paper":
        labels = similarity(kl(*pair))
    else:
        overlap = (np.minimum(last, other_last) - np.maximum(first, other_first) + 1).clip(0)
        lengths = last - first + 1, other_last - other_first + 1
        # Inside and containing both score well, and the same days best.
        labels = overlap / np.minimum(*lengths) * (np.minimum(*lengths) / np.maximum(*lengths)) ** 0.15
        starts = np.array([each.role == 1 for each in passages])
        began = starts & (other_last < first) & (first - other_last < _STATE_LASTS) & (lengths[0] > 27)
        labels = np.maximum.reduce([labels, _BEGAN_EARLIER * began, _NEAR * similarity(two_way_kl(*pair))])
        labels[:, [each.mention is None and each.anchor is None for each in passages]] = _UNDATED
    # The listwise loss also takes every other group's passages as negatives.
    return labels if settings.loss == "listwise" else np.where(own, labels, np.nan)
