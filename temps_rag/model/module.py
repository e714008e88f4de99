"""`TempsModel`: a backbone and a trained network, and the folder that holds them."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from temps_rag.files import replacing, write_whole
from temps_rag.model.backbone import Backbone
from temps_rag.model.config import ModelConfig
from temps_rag.model.decoding import decode, facets_of
from temps_rag.model.hub import BUNDLED, CONFIG, WEIGHTS, fetch
from temps_rag.model.network import TempsNetwork, gaussians
from temps_rag.model.protocol import Reading
from temps_rag.times import day_number

_BATCH = 128


def pick_device(device: str | None) -> torch.device:
    """The named device or, for None, CUDA where there is one."""
    try:
        chosen = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=chosen)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"cannot use device={device!r}: {error}") from error
    return chosen


class TempsModel:
    """The TEMPS module. Get one from `from_pretrained`."""

    def __init__(self, backbone: Backbone, network: TempsNetwork) -> None:
        self._backbone = backbone
        self._network = network

    @classmethod
    def from_pretrained(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        backbone: str | os.PathLike[str] | None = None,
        device: str | None = None,
    ) -> Self:
        """Load a model folder or a hub name; by default, the bundled model.

        The backbone is `backbone`, else the folder's own `backbone/`, else the one that its config names.
        """
        name = os.fspath(BUNDLED if model is None else model)
        folder = fetch(name, [CONFIG, WEIGHTS])
        config = ModelConfig.read(folder / CONFIG)
        try:
            weights = load_file(folder / WEIGHTS)
        except SafetensorError as error:
            raise ValueError(f"{folder / WEIGHTS} is truncated or damaged: {error}") from error
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise ValueError(f"{folder / WEIGHTS} is damaged: it holds values that are not finite")
        source = os.fspath(
            backbone or (folder / "backbone" if (folder / "backbone").is_dir() else config.backbone)
        )
        frozen = Backbone(source, pick_device(device))
        if frozen.fingerprint != config.backbone_fingerprint:
            raise ValueError(f"wrong backbone: {source} is not the one that {name} was trained on")
        try:
            # On the meta device, building the layers draws nothing from the caller's random generator.
            with torch.device("meta"):
                network = TempsNetwork(config, frozen.width)
            network.load_state_dict(weights, assign=True)
        except RuntimeError as error:
            raise ValueError(f"{folder / WEIGHTS} does not fit its {CONFIG}: {error}") from error
        return cls(frozen, network.to(frozen.device, torch.float32).eval())

    def save_pretrained(self, folder: str | os.PathLike[str], *, with_backbone: bool = False) -> None:
        """Write the model to `folder`. With its backbone, the folder works with no network and no cache."""
        target = Path(folder)
        weights = {name: tensor.cpu().half() for name, tensor in self._network.state_dict().items()}
        write_whole(target / WEIGHTS, save(weights))
        write_whole(target / CONFIG, self._network.config.to_json())
        if with_backbone:
            with replacing(target / "backbone") as draft:
                self._backbone.save(draft)

    def encode(self, texts: Sequence[str], anchors: Sequence[date | None]) -> tuple[np.ndarray, np.ndarray]:
        """Means and deviations, of shape (texts, facets, dimensions).

        The bundled model gives three facets (span, start and end) of one dimension, in days from 1970-01-01.
        """
        if len(texts) != len(anchors):
            raise ValueError(f"there are {len(texts)} texts but {len(anchors)} anchors")
        days = [None if anchor is None else day_number(anchor) for anchor in anchors]
        readings = self._read(texts, days, topics=False)
        return np.array([each.mean for each in readings]), np.array([each.deviation for each in readings])

    def _read(self, texts: Sequence[str], anchors: Sequence[int | None], *, topics: bool) -> list[Reading]:
        """All that the module knows of each text. Its topic costs the rest of the backbone's layers."""
        order = sorted(range(len(texts)), key=lambda position: len(texts[position]))
        found: dict[int, Reading] = {}
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            readings = self._read_batch([texts[i] for i in batch], [anchors[i] for i in batch], topics)
            found.update(zip(batch, readings, strict=True))
        return [found[position] for position in range(len(texts))]

    @torch.inference_mode()
    def _read_batch(self, texts: Sequence[str], anchors: Sequence[int | None], topics: bool) -> list[Reading]:
        config, backbone = self._network.config, self._backbone
        tokens = backbone.run(backbone.embed(texts, config.max_tokens), stop=config.backbone_layers)
        outputs = self._network(tokens, torch.tensor(np.array(anchors, dtype=float)))
        vectors = backbone.run(tokens, start=config.backbone_layers).means().cpu().numpy() if topics else None
        facets, decoded, roles = None, None, None
        if outputs.role is not None:
            decoded = decode(outputs, anchors)
            days = [facets_of(each.mention, anchor) for each, anchor in zip(decoded, anchors, strict=True)]
            facets = torch.tensor(days, dtype=torch.float32, device=backbone.device)
            chances = outputs.role.softmax(-1)
            roles = (chances[:, 1] - chances[:, 2]).tolist()
        means, deviations = (each.cpu().double().numpy() for each in gaussians(outputs, facets))
        return [
            Reading(
                means[i].copy(),
                deviations[i].copy(),
                None if vectors is None else vectors[i].copy(),
                decoded[i].mention if decoded else None,
                decoded[i].confidence if decoded else 0.0,
                roles[i] if roles else None,
            )
            for i in range(len(texts))
        ]
