"""A run's state in one safetensors file, replaced in one step so that the last good one survives anything."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from temps_rag.files import replacing

CHECKPOINT = "checkpoint.safetensors"
_FORMAT_VERSION = 1

Optimizers = Sequence[torch.optim.Optimizer]


def save_checkpoint(
    folder: Path, run: dict[str, Any], step: int, network: nn.Module, optimizers: Optimizers
) -> None:
    """`run` is whatever must be the same for training to go on from here."""
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for which, optimizer in enumerate(optimizers):
        for number, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{which}/{number}/{name}": tensor for name, tensor in state.items()}
    state = {"format_version": _FORMAT_VERSION, "step": step, **run}
    with replacing(folder / CHECKPOINT) as draft:
        save_file(tensors, draft, {"run": json.dumps(state)})


def load_checkpoint(folder: Path, run: dict[str, Any], network: nn.Module, optimizers: Optimizers) -> int:
    """Restore the folder's checkpoint, and return the number of steps done: 0 if there is none."""
    path = folder / CHECKPOINT
    if not path.exists():
        return 0
    try:
        with safe_open(path, "pt") as file:
            saved = json.loads((file.metadata() or {})["run"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError, ValueError) as error:
        raise ValueError(f"{path} is truncated or damaged: {error}") from error
    if saved["format_version"] > _FORMAT_VERSION:
        raise ValueError(f"{path} has the newer format version {saved['format_version']}; upgrade temps-rag")
    if changed := [name for name, value in run.items() if saved.get(name, value) != value]:
        raise ValueError(f"{folder} holds a run with another {', '.join(changed)}; train into a new folder")
    weights: dict[str, torch.Tensor] = {}
    states: list[dict[int, dict[str, torch.Tensor]]] = [{} for _ in optimizers]
    for name, tensor in tensors.items():
        match name.split("/"):
            case ["network", key]:
                weights[key] = tensor
            case ["optimizer", which, number, key]:
                states[int(which)].setdefault(int(number), {})[key] = tensor
    network.load_state_dict(weights)
    for optimizer, state in zip(optimizers, states, strict=True):
        optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    return int(saved["step"])
