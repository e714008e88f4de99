"""A model behind a cache, loaded on first use and shared by every ranker that names it."""

import os
import sys
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache, partial
from typing import Any

import numpy as np
from cachetools import LRUCache

from temps_rag.extras import needs_torch
from temps_rag.forks import guard_torch, process_lock
from temps_rag.model.devices import is_cpu
from temps_rag.model.hub import CONFIG, WEIGHTS, fetch, is_hub_name, version
from temps_rag.model.protocol import Reading, TemporalModel

ModelSource = str | os.PathLike[str] | TemporalModel | None
AnchoredText = tuple[str, int | None]
"""A short text and its anchor."""

# Under 1 KB each.
_CACHED_WINDOWS = 20_000
_loading, _caching = process_lock(), process_lock()


class CachedModule:
    """Reads windows with one model, and remembers the readings."""

    def __init__(self, read: Callable[..., list[Reading]]) -> None:
        self._read = read
        self._cache: LRUCache[AnchoredText, Reading] = LRUCache(_CACHED_WINDOWS)

    def read(self, windows: Sequence[AnchoredText]) -> list[Reading]:
        with _caching:
            found = {window: self._cache.get(window) for window in windows}
        fresh = {}
        if missing := [window for window, reading in found.items() if reading is None]:
            fresh = dict(zip(missing, self._read(*zip(*missing, strict=True)), strict=True))
            with _caching:
                self._cache.update(fresh)
        return [found[window] or fresh[window] for window in windows]


class _Identity:
    """Makes any object a cache key, and keeps it alive for as long as it is one."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.value is self.value


class LazyModule:
    """A ranker's hold on its model. Nothing is loaded before the first read."""

    def __init__(self, model: ModelSource, device: str | None) -> None:
        _check_source(model)
        self._source = model, None if is_cpu(device) else device
        self._loaded: CachedModule | None = None

    def load(self) -> CachedModule:
        self._loaded = self._loaded or _shared(*self._source)
        return self._loaded

    def read(self, windows: Sequence[AnchoredText]) -> list[Reading]:
        return self.load().read(windows)


def _check_source(model: ModelSource) -> None:
    """Raise at once for a model that can never load. Loads nothing."""
    if isinstance(model, str | os.PathLike):
        if not is_hub_name(os.fspath(model)):
            fetch(os.fspath(model), [CONFIG, WEIGHTS])
    elif model is not None and not isinstance(model, TemporalModel):
        raise TypeError(
            "model must be a folder, a hub name or an object with encode(texts, anchors), "
            f"not {type(model).__name__}"
        )


def _shared(model: ModelSource, device: str | None) -> CachedModule:
    """The one copy of this model on this device."""
    with _loading:
        if model is None:
            return _load(None, device, None)
        if not isinstance(model, str | os.PathLike):
            return _wrap(_Identity(model))
        name = os.fspath(model)
        return _load(name, device, version(name))


@lru_cache(maxsize=4)
def _load(name: str | None, device: str | None, version: object) -> CachedModule:
    from temps_rag.model.bert import Bert, is_bert
    from temps_rag.model.compiled import CompiledModule
    from temps_rag.model.folder import ModelFolder, backbone_folder

    if device is None:
        folder = ModelFolder(name)
        with backbone_folder(folder.backbone) as files:
            bert = Bert(files) if is_bert(files) else None
        if bert:
            return CachedModule(CompiledModule(folder, bert).read)

    with needs_torch(f"device={device!r}" if device else f"The backbone of {name}"):
        from temps_rag.model.module import TempsModel

    return CachedModule(TempsModel.from_pretrained(name, device=device or "cpu")._read)


@lru_cache(maxsize=4)
def _wrap(model: _Identity) -> CachedModule:
    if "torch" in sys.modules:
        guard_torch()
    # Without importing it: a user's own torch model may run where transformers is not installed.
    if type(model.value) is getattr(sys.modules.get("temps_rag.model.module"), "TempsModel", None):
        return CachedModule(model.value._read)
    return CachedModule(partial(_read_gaussians, model.value))


def _read_gaussians(
    model: TemporalModel, texts: Sequence[str], anchors: Sequence[int | None]
) -> list[Reading]:
    days = [None if anchor is None else np.datetime64(anchor, "D").item() for anchor in anchors]
    encoded = model.encode(list(texts), [day if isinstance(day, date) else None for day in days])
    means, deviations = (
        np.array(each.tolist() if hasattr(each, "tolist") else each, dtype=float) for each in encoded
    )
    if means.shape != deviations.shape or means.ndim not in (2, 3) or len(means) != len(texts):
        raise ValueError(
            f"the model gave means of shape {means.shape} and deviations of shape {deviations.shape} "
            f"for {len(texts)} texts; each must be (texts, dimensions)"
        )
    if not (np.isfinite(means).all() and np.isfinite(deviations).all() and (deviations > 0).all()):
        raise ValueError("the model gave a mean that is not finite or a deviation that is not positive")
    return [Reading(np.atleast_2d(m), np.atleast_2d(d)) for m, d in zip(means, deviations, strict=True)]
