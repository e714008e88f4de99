"""The training loop: on a CPU, on CUDA with mixed precision, or in several processes under `torchrun`."""

import json
import math
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from torch import distributed, nn
from tqdm import tqdm

from temps_rag.files import write_whole
from temps_rag.model.backbone import Backbone
from temps_rag.model.devices import pick_device
from temps_rag.model.hub import WEIGHTS
from temps_rag.model.module import TempsModel
from temps_rag.model.network import TempsNetwork
from temps_rag.train.batches import Batch, make_batch
from temps_rag.train.card import model_card
from temps_rag.train.checkpoint import CHECKPOINT, load_checkpoint, save_checkpoint
from temps_rag.train.corpus import Corpus
from temps_rag.train.examples import Generator
from temps_rag.train.losses import Objective
from temps_rag.train.optimizers import make_optimizers
from temps_rag.train.sentences import share_of
from temps_rag.train.settings import Settings
from temps_rag.train.validation import Validation


class Stream:
    """One process's batches, in an order that depends on the seed alone."""

    def __init__(
        self, settings: Settings, corpus: Corpus, backbone: Backbone, rank: int, processes: int
    ) -> None:
        self._settings, self._backbone, self._rank = settings, backbone, rank
        self._generator = Generator(settings, corpus.dated, corpus.undated)
        self._articles = share_of(corpus.articles, held_out=False)
        self._article_batches = int(len(self._articles) * settings.article_share / processes)
        self._template_batches = math.ceil(settings.groups_per_shard / settings.groups_per_batch)
        self._steps_per_shard = (self._article_batches + self._template_batches) * settings.passes
        self.steps = self._steps_per_shard * settings.shards * settings.epochs

    def after(self, done: int) -> Iterator[Batch]:
        """The batches of the steps that are still to do."""
        settings = self._settings
        for turn in range(done // self._steps_per_shard, settings.shards * settings.epochs):
            rng = random.Random(f"{settings.seed}/{turn % settings.shards}/{self._rank}")
            batches = self._build(rng)
            order = [batch for _ in range(settings.passes) for batch in rng.sample(batches, len(batches))]
            yield from order[max(done - turn * self._steps_per_shard, 0) :]

    def _build(self, rng: random.Random) -> list[Batch]:
        articles = rng.sample(self._articles, self._article_batches)
        batches = [make_batch([article], self._backbone, self._settings) for article in articles]
        for _ in tqdm(range(self._template_batches), "building", leave=False, disable=self._rank > 0 or None):
            groups = [self._generator.group(rng) for _ in range(self._settings.groups_per_batch)]
            batches.append(make_batch(groups, self._backbone, self._settings))
        return batches


@contextmanager
def _processes(device: str | None) -> Iterator[tuple[torch.device, int, int]]:
    """This process's device, its rank and the number of processes."""
    chosen = pick_device(device)
    if "WORLD_SIZE" not in os.environ:
        yield chosen, 0, 1
        return
    if chosen.type == "cuda":
        chosen = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(chosen)
    distributed.init_process_group("nccl" if chosen.type == "cuda" else "gloo")
    try:
        yield chosen, distributed.get_rank(), distributed.get_world_size()
    finally:
        distributed.destroy_process_group()


def train(
    settings: Settings,
    corpus: Corpus,
    folder: Path,
    *,
    start_from: str | None = None,
    device: str | None = None,
) -> dict[str, float] | None:
    """Train into `folder`, going on from any checkpoint there. Returns the first process's figures."""
    if (folder / WEIGHTS).exists() and not (folder / CHECKPOINT).exists():
        raise FileExistsError(f"{folder} already holds a model; train into a new folder")
    with _processes(device) as (chosen, rank, processes):
        torch.manual_seed(settings.seed)
        model = _starting_model(settings, start_from, chosen)
        settings = replace(settings, model=model._network.config)
        stream = Stream(settings, corpus, model._backbone, rank, processes)
        validation = None if rank else Validation(corpus, model._backbone, settings)
        sizes = [len(corpus.dated), len(corpus.undated), len(corpus.articles)]
        run = json.loads(json.dumps({**asdict(settings), "corpus": sizes, "number of processes": processes}))
        folder.mkdir(parents=True, exist_ok=True)
        _optimise(model._network.train(), settings, stream, validation, folder, run, chosen)
        if validation is None:
            return None
        figures = validation.figures(model._network)
        model.save_pretrained(folder)
        card = model_card(settings, corpus.sources, figures, start_from and Path(start_from).name)
        write_whole(folder / "README.md", card)
        return figures


def _starting_model(settings: Settings, start_from: str | None, device: torch.device) -> TempsModel:
    if start_from:
        return TempsModel.from_pretrained(None if start_from == "bundled" else start_from, device=str(device))
    backbone = Backbone(settings.model.backbone, device)
    config = replace(settings.model, backbone_fingerprint=backbone.fingerprint)
    return TempsModel(backbone, TempsNetwork(config, backbone.width).to(device))


def _optimise(
    network: TempsNetwork,
    settings: Settings,
    stream: Stream,
    validation: Validation | None,
    folder: Path,
    run: dict[str, Any],
    device: torch.device,
) -> None:
    optimizers = make_optimizers(network, settings)
    done = load_checkpoint(folder, run, network, optimizers)
    objective: nn.Module = Objective(network, settings)
    if distributed.is_available() and distributed.is_initialized():
        objective = nn.parallel.DistributedDataParallel(objective)
    mixed = device.type == "cuda"
    scaler = torch.amp.GradScaler(device.type, enabled=mixed)
    bar = tqdm(stream.after(done), "training", stream.steps, initial=done, disable=validation is None or None)
    for step, batch in enumerate(bar, done + 1):
        with torch.autocast(device.type, torch.float16, enabled=mixed):
            loss = objective(batch)
        if not loss.isfinite():
            raise ValueError(
                f"the loss turned to NaN at step {step}; any checkpoint in {folder} is from before that. "
                "Try a lower learning_rate."
            )
        network.zero_grad()
        scaler.scale(loss).backward()
        rate = min(step / max(settings.warm_up * stream.steps, 1), 1 - (step - 1) / stream.steps)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = settings.learning_rate * rate
            scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimizer in optimizers:
            scaler.step(optimizer)
        scaler.update()
        if validation and (step % settings.checkpoint_every == 0 or step == stream.steps):
            if not all(parameter.isfinite().all() for parameter in network.parameters()):
                raise ValueError(f"the weights turned to NaN at step {step}. Try a lower learning_rate.")
            save_checkpoint(folder, run, step, network, optimizers)
            figures = {"step": step, "loss": round(loss.item(), 3), **validation.figures(network)}
            bar.set_postfix(figures)
            with (folder / "validation.jsonl").open("a", encoding="utf-8") as log:
                log.write(json.dumps(figures) + "\n")
