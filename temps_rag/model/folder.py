"""A TEMPS module's folder, opened and checked."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from temps_rag.model.bert import StoredWeights
from temps_rag.model.config import ModelConfig
from temps_rag.model.hub import BUNDLED, CONFIG, ENCODER_FILES, TOKENIZER_SETTINGS, WEIGHTS, fetch

Location = str | os.PathLike[str] | None


class ModelFolder:
    """A model folder or a hub name; by default, the bundled model.

    The backbone is `backbone`, else the folder's own `backbone/`, else the one that its config names.
    """

    def __init__(self, model: Location, backbone: Location = None) -> None:
        self._name = os.fspath(BUNDLED if model is None else model)
        self._path = fetch(self._name, [CONFIG, WEIGHTS])
        self.config = ModelConfig.read(self._path / CONFIG)
        self.weights = dict(StoredWeights(self._path / WEIGHTS))
        if not all(np.isfinite(each).all() for each in self.weights.values()):
            raise ValueError(f"{self._path / WEIGHTS} is damaged: it holds values that are not finite")
        own = self._path / "backbone"
        self.backbone = os.fspath(backbone or (own if own.is_dir() else self.config.backbone))

    def check_backbone(self, found: str) -> None:
        """`found` is the loaded backbone's `fingerprint`."""
        if found != self.config.backbone_fingerprint:
            raise ValueError(
                f"wrong backbone: {self.backbone} is not the one that {self._name} was trained on"
            )

    def misfit(self, cause: object) -> ValueError:
        return ValueError(f"{self._path / WEIGHTS} does not fit its {CONFIG}: {cause}")


def fingerprint(first_query_weight: np.ndarray) -> str:
    """Tells one backbone from another."""
    return hashlib.sha256(first_query_weight[:8].tobytes()).hexdigest()[:16]


@contextmanager
def backbone_folder(name: str) -> Iterator[Path]:
    """The backbone's files. A failure to fetch or to load them says what needs no model."""
    try:
        yield fetch(name, ENCODER_FILES, also=TOKENIZER_SETTINGS)
    except (OSError, ValueError, SafetensorError) as error:
        raise OSError(
            f'cannot load the backbone {name!r}; scorer="calendar" needs no model. The cause: {error}'
        ) from error
