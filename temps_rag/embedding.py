"""Sentence embeddings from any sentence-transformers model, cached on disk."""

import hashlib
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import diskcache
import numpy as np
from numpy.typing import ArrayLike, NDArray
from platformdirs import user_cache_path
from tqdm.auto import tqdm

from temps_rag.extras import needs_torch
from temps_rag.forks import guard_torch
from temps_rag.model.devices import is_cpu
from temps_rag.model.hub import BACKBONE
from temps_rag.warn import WarnOnce

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

    from temps_rag.model.sentences import SentenceEncoder

__all__ = ["Embedder"]


Vectors = NDArray[np.float32]

_INSTRUCTION = "Instruct: Given a web search query, retrieve relevant passages that answer the query\nQuery: "
# Families whose model cards ask for prefixes that their configuration files leave out.
_PREFIXES = {
    r"sfr-embedding|e5-.*instruct": (_INSTRUCTION, ""),
    r"\be5-(small|base|large)": ("query: ", "passage: "),
    r"\bbge-(small|base|large)-en": ("Represent this sentence for searching relevant passages: ", ""),
}
_TEXTS_PER_WRITE = 256
_STORE = "outputs-v2"


def cache_folder() -> Path:
    """Where downloads and embeddings are kept: `temps-rag` in the user's cache folder."""
    return user_cache_path("temps-rag")


class OutputCache:
    """A model's outputs on disk, which threads and processes can share.

    Past `max_bytes` the oldest outputs go. A cache that cannot be used costs a warning, and time.
    """

    def __init__(self, model: str, folder: str | Path | None = None, *, max_bytes: int = 4 << 30) -> None:
        self._model = _identity(model)
        self._path = (cache_folder() if folder is None else Path(folder)) / _STORE
        self._max_bytes = max_bytes
        self._warn = WarnOnce(__name__)

    def fetch(
        self,
        role: str,
        inputs: Sequence[tuple[str, ...]],
        compute: Callable[[list[tuple[str, ...]]], ArrayLike],
        progress: bool = False,
    ) -> Vectors:
        """One row for each input. New ones are computed once, longest first, and saved as they come."""
        keys = {item: hashlib.sha256(ascii((self._model, role, item)).encode()).digest() for item in inputs}
        found = self._read(list(keys.values()))
        new = sorted(
            (item for item in keys if keys[item] not in found), key=lambda item: -sum(map(len, item))
        )
        with tqdm(total=len(new), desc=role, unit="text", disable=not (progress and new)) as bar:
            for start in range(0, len(new), _TEXTS_PER_WRITE):
                batch = new[start : start + _TEXTS_PER_WRITE]
                rows = np.asarray(compute(batch), dtype="<f4")
                fresh = {keys[item]: row.tobytes() for item, row in zip(batch, rows, strict=True)}
                self._save(fresh)
                found |= fresh
                bar.update(len(batch))
        return np.array([np.frombuffer(found[keys[item]], dtype="<f4") for item in inputs], dtype=np.float32)

    def _read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        with self._optional(), self._open() as store:
            return {key: value for key in keys if (value := store.get(key)) is not None}
        return {}

    def _save(self, rows: dict[bytes, bytes]) -> None:
        with self._optional(), self._open() as store, store.transact():
            for key, value in rows.items():
                store.set(key, value)

    def _open(self) -> diskcache.Cache:
        return diskcache.Cache(self._path, size_limit=self._max_bytes, disk=_Bytes)

    @contextmanager
    def _optional(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, diskcache.Timeout) as error:
            self._warn("Going on without the cache %s, which is safe to delete: %s", self._path, error)


class _Bytes(diskcache.Disk):
    """Never unpickles: whoever can write to a shared cache folder must not be able to run code."""

    def fetch(self, mode: int, filename: str, value: bytes, read: bool) -> bytes | None:
        return None if mode == diskcache.core.MODE_PICKLE else super().fetch(mode, filename, value, read)


def _identity(model: str) -> str:
    """A hub name, or a folder with the state of its files, so that a retrained model starts afresh."""
    folder = Path(model)
    if not folder.is_dir():
        return model
    files = sorted(file for file in folder.resolve().rglob("*") if file.is_file())
    state = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(ascii(state).encode()).hexdigest()


@contextmanager
def loading(what: str, device: str | None) -> Iterator[None]:
    """Name the model in a failure to load it. torch asserts when it was built without the device."""
    try:
        yield
    except (OSError, RuntimeError, AssertionError) as error:
        raise OSError(f"cannot load {what}{f' on {device!r}' if device else ''}: {error}") from error


class Embedder:
    """Embeds with a model's own pooling and prefixes. The model loads when a text is not in the cache.

    `name` is a hub name or a folder. The default runs on ONNX Runtime unless `device` names an accelerator;
    any other needs sentence-transformers. `cache_dir` defaults to the user's cache folder.
    """

    def __init__(
        self, name: str = BACKBONE, *, device: str | None = None, cache_dir: str | Path | None = None
    ) -> None:
        self.name = name
        self._device = device
        self._cache = OutputCache(name, cache_dir)
        known = [pair for family, pair in _PREFIXES.items() if re.search(family, name, re.IGNORECASE)]
        self._query_prefix: str | None = known[0][0] if known else None
        self._passage_prefix: str | None = known[0][1] if known else None

    def embed_passages(self, texts: Sequence[str], progress: bool = False) -> Vectors:
        """Unit vectors, one row for each text."""
        return self._embed("passages", texts, self._passage_prefix, progress)

    def embed_queries(self, texts: Sequence[str], progress: bool = False) -> Vectors:
        """Unit vectors, one row for each text."""
        return self._embed("queries", texts, self._query_prefix, progress)

    def _embed(self, role: str, texts: Sequence[str], prefix: str | None, progress: bool) -> Vectors:
        if isinstance(texts, str):
            raise TypeError("texts must be a list of strings, not one string")
        if len(texts) == 0:
            return self._embed(role, [""], prefix, progress=False)[:0]

        def compute(batch: list[tuple[str, ...]]) -> ArrayLike:
            if self.name == BACKBONE and is_cpu(self._device):
                return self._compiled.encode([text for (text,) in batch])
            encode = self._model.encode_query if role == "queries" else self._model.encode_document
            return encode(
                [text for (text,) in batch],
                prompt=prefix,
                batch_size=8 if self._model.device.type == "cpu" else 32,
                normalize_embeddings=True,
                show_progress_bar=False,
            )

        return self._cache.fetch(role, [(text,) for text in texts], compute, progress)

    @cached_property
    def _compiled(self) -> "SentenceEncoder":
        from temps_rag.model.sentences import SentenceEncoder

        with loading(f"the embedding model {self.name!r}", None):
            return SentenceEncoder()

    @cached_property
    def _model(self) -> "SentenceTransformer":
        feature = (
            f"device={self._device!r}" if self.name == BACKBONE else f"The embedding model {self.name!r}"
        )
        with needs_torch(feature, "sentence-transformers"):
            from sentence_transformers import SentenceTransformer

        guard_torch()
        with loading(f"the embedding model {self.name!r}", self._device):
            return SentenceTransformer(self.name, device=self._device)
