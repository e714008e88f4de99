"""Figures on what training never saw: held-out frames, verbs, phrases, prose and TimeQA train articles."""

import random
from collections.abc import Sequence

import numpy as np
import torch

from temps_rag.model.backbone import Backbone
from temps_rag.model.decoding import decode, facets_of
from temps_rag.model.network import TempsNetwork, as_arrays
from temps_rag.times.days import Days
from temps_rag.train.batches import UNLABELLED, Batch, make_batch
from temps_rag.train.corpus import Corpus
from temps_rag.train.examples import Generator, Group, moved, unit_of
from temps_rag.train.losses import distances, run_network
from temps_rag.train.sentences import share_of
from temps_rag.train.settings import Settings

_NEAR_MISSES = 10


def relative_groups(generator: Generator, count: int, seed: int) -> list[Group]:
    """Relative questions, each with a passage that spells its days and ten that miss by 1 to 5 lengths."""
    rng = random.Random(seed)
    groups: list[Group] = []
    while len(groups) < count:
        question = generator.written(rng, asks=True)
        if question.mention and question.mention.anchored and question.mention.form == "period":
            spans = [question.span, *_near_misses(question.span)]
            passages = [[passage] for span in spans if (passage := generator.spelt(rng, span))]
            if len(passages) == 1 + _NEAR_MISSES:
                groups.append(Group([question], passages, [0]))
    return groups


def _near_misses(days: Days) -> list[Days]:
    unit, length = unit_of(days)
    return [
        moved(days, step * length, unit) for step in range(-_NEAR_MISSES // 2, _NEAR_MISSES // 2 + 1) if step
    ]


class Validation:
    """Built once a run; the same for every seed and recipe."""

    def __init__(self, corpus: Corpus, backbone: Backbone, settings: Settings) -> None:
        generator = Generator(Settings(typo_share=0.0), corpus.dated, corpus.undated, held_out=True)
        count = min(300, settings.groups_per_shard)

        def batches(groups: Sequence[Group], size: int) -> list[Batch]:
            return [
                make_batch(groups[at : at + size], backbone, settings) for at in range(0, len(groups), size)
            ]

        self._relative = batches(relative_groups(generator, count, seed=0), 25)
        self._articles = batches(share_of(corpus.articles, held_out=True)[: settings.groups_per_shard], 2)

    @torch.no_grad()
    def figures(self, network: TempsNetwork) -> dict[str, float]:
        """Each from 0 to 1, and higher is better."""
        network.eval()
        relative, articles = (self._score(network, batches) for batches in (self._relative, self._articles))
        network.train()
        found: dict[str, Sequence[float]] = {
            "relative_first": [rank == 1 for rank in relative["ranks"]],
            "timeqa_mrr": [1 / rank for rank in articles["ranks"]],
            "templates_read": relative["read"],
            "prose_read": articles["read"],
            "roles": relative["roles"],
        }
        return {name: round(float(np.mean(values)), 4) for name, values in found.items() if values}

    @staticmethod
    def _score(network: TempsNetwork, batches: Sequence[Batch]) -> dict[str, list[float]]:
        found: dict[str, list[float]] = {"ranks": [], "read": [], "roles": []}
        for batch in batches:
            outputs, facets = run_network(network, batch), None
            if outputs.role is not None:
                anchors = [None if np.isnan(anchor) else int(anchor) for anchor in batch.anchors.tolist()]
                read = zip(decode(as_arrays(outputs), anchors), anchors, strict=True)
                facets = batch.facets.new_tensor([facets_of(mention, anchor) for mention, anchor in read])
                found["read"] += (facets == batch.facets)[:, 0].all(-1)[batch.forms > 0].tolist()
                found["roles"] += (outputs.role.argmax(-1) == batch.roles)[batch.roles != UNLABELLED].tolist()
            far = distances(outputs, batch, facets, two_way=True).masked_fill(batch.labels.isnan(), torch.inf)
            # A tie counts against the answer.
            found["ranks"] += (far <= far[batch.labels == 1][:, None]).sum(1).tolist()
        return found
