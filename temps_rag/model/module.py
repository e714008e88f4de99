"""`TempsModel`: a backbone and a trained network, and the folder that holds them."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import torch
from safetensors.torch import save

from temps_rag.files import replacing, write_whole
from temps_rag.model.backbone import Backbone
from temps_rag.model.decoding import readings
from temps_rag.model.devices import pick_device
from temps_rag.model.folder import ModelFolder
from temps_rag.model.hub import CONFIG, WEIGHTS
from temps_rag.model.network import TempsNetwork, as_arrays
from temps_rag.model.protocol import Reading
from temps_rag.old_pickles import model_state
from temps_rag.times import day_number

_BATCH = 128


class TempsModel:
    """The TEMPS module on torch, in full precision. Get one from `from_pretrained`."""

    __module__ = "temps_rag.model"  # The name that a pickle holds.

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
        folder = ModelFolder(model, backbone)
        frozen = Backbone(folder.backbone, pick_device(device))
        folder.check_backbone(frozen.fingerprint)
        try:
            # On the meta device, building the layers draws nothing from the caller's random generator.
            with torch.device("meta"):
                network = TempsNetwork(folder.config, frozen.width)
            weights = {name: torch.from_numpy(each) for name, each in folder.weights.items()}
            network.load_state_dict(weights, assign=True)
        except RuntimeError as error:
            raise folder.misfit(error) from error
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

    def __getstate__(self) -> dict[str, Any]:
        """The model's folder, backbone included, in place of torch's and our own private classes."""
        with TemporaryDirectory() as folder:
            self.save_pretrained(folder, with_backbone=True)
            paths = (path for path in Path(folder).rglob("*") if path.is_file())
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        return {"files": files, "device": str(self._backbone.device)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "files" not in state:
            vars(self).update(model_state(state))
            return
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in state["files"].items():
                write_whole(Path(folder, name), content)
            vars(self).update(vars(TempsModel.from_pretrained(folder, device=state["device"])))

    def encode(self, texts: Sequence[str], anchors: Sequence[date | None]) -> tuple[np.ndarray, np.ndarray]:
        """Means and deviations, of shape (texts, facets, dimensions).

        The bundled model gives three facets (span, start and end) of one dimension, in days from 1970-01-01.
        """
        if len(texts) != len(anchors):
            raise ValueError(f"there are {len(texts)} texts but {len(anchors)} anchors")
        days = [None if anchor is None else day_number(anchor) for anchor in anchors]
        found = self._read(texts, days)
        return np.array([each.mean for each in found]), np.array([each.deviation for each in found])

    def _read(self, texts: Sequence[str], anchors: Sequence[int | None]) -> list[Reading]:
        """Each text's Gaussians. An anchor is a day's number."""
        order = sorted(range(len(texts)), key=lambda position: len(texts[position]))
        found: dict[int, Reading] = {}
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            read = self._read_batch([texts[i] for i in batch], [anchors[i] for i in batch])
            found.update(zip(batch, read, strict=True))
        return [found[position] for position in range(len(texts))]

    @torch.inference_mode()
    def _read_batch(self, texts: Sequence[str], anchors: Sequence[int | None]) -> list[Reading]:
        config, backbone = self._network.config, self._backbone
        tokens = backbone.encode(texts, config.max_tokens, config.backbone_layers)
        outputs = self._network(tokens, torch.tensor(np.array(anchors, dtype=float)))
        return readings(as_arrays(outputs), anchors)
