"""The relevance reader: how well a short text answers a question, whatever its words."""

import logging
import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from temps_rag.forks import process_lock
from temps_rag.model.devices import is_cpu
from temps_rag.model.hub import (
    CONFIG,
    ENCODER_FILES,
    FAST_READER,
    READER,
    REVISIONS,
    cached,
    fetch,
    is_hub_name,
    version,
)
from temps_rag.warn import WarnOnce

logger = logging.getLogger(__name__)

ReaderFunction = Callable[[str, list[str]], ArrayLike]
ReaderSource = str | os.PathLike[str] | ReaderFunction | Literal[False] | None

_USUAL_SPREAD = 5.0
_loading = process_lock()


class Relevance:
    """A ranker's hold on its reader. Nothing is loaded before it is needed.

    `reader` is None for the default, False for none, a cross-encoder's hub name or folder, or a function
    from a question and texts to their scores.
    """

    def __init__(self, reader: ReaderSource = None, device: str | None = None) -> None:
        check_reader(reader)
        self._source, self._device = reader, None if is_cpu(device) else device
        self._loaded: ReaderFunction | None = None
        self._warn = WarnOnce(__name__)

    @property
    def is_named(self) -> bool:
        """Whether the user chose this reader."""
        return self._source is not None

    @property
    def gives_logits(self) -> bool:
        """Whether a score means the same in every call. A function's may be on any scale."""
        return not callable(self._source)

    def load(self) -> ReaderFunction | None:
        """The reader, or None if there is none. A named one that cannot be loaded raises OSError."""
        if self._source is False:
            return None
        if callable(self._source):
            return self._source
        if self._loaded is None:
            with _loading:
                if self._source is None:
                    self._loaded = _default(self._device)
                else:
                    name = os.fspath(self._source)
                    self._loaded = _named(name, self._device, version(name))
        return self._loaded

    def score(self, question: str, texts: Sequence[str]) -> np.ndarray | None:
        """A logit for each text; None if there are none to trust."""
        if not texts or (reader := self.load()) is None:
            return None
        given: Any = reader(question, list(texts))
        try:
            # `tolist` takes a tensor from any device, and `list` a generator.
            scores = np.array(given.tolist() if hasattr(given, "tolist") else list(given), dtype=float)
        except (TypeError, ValueError):
            return self._distrust(f"a {type(given).__name__} that is not a list of numbers")
        if scores.shape not in ((len(texts),), (len(texts), 1)):
            return self._distrust(f"scores of shape {scores.shape} for {len(texts)} texts")
        if not np.isfinite(scores).all():
            return self._distrust("a score that is NaN or infinite")
        return scores.ravel() if self.gives_logits else _as_logits(scores.ravel())

    def _distrust(self, what: str) -> Any:
        self._warn("The reader returned %s. Whenever it does, passages are ranked without it.", what)
        return None


def _as_logits(scores: np.ndarray) -> np.ndarray:
    """Scores on an unknown scale, spread as a cross-encoder's mostly are over a shortlist."""
    # Halved, so that the range of any two floats is itself a float.
    return _USUAL_SPREAD * ((scores / 2 - scores.min() / 2) / (scores.max() / 2 - scores.min() / 2 or 1))


def check_reader(reader: object) -> None:
    """Raise at once for a reader that can never load. Loads nothing."""
    if isinstance(reader, str | os.PathLike):
        if not is_hub_name(name := os.fspath(reader)):
            try:
                fetch(name, [CONFIG])
            except FileNotFoundError as error:
                raise FileNotFoundError(
                    f"cannot load the reader {name!r}: {error}. A hub name has the form owner/model."
                ) from error
    elif not (reader is None or reader is False or callable(reader)):
        raise TypeError(
            "reader must be a cross-encoder's hub name or folder, a function (question, texts) -> scores, "
            f"None for the default or False for none, not {reader!r}"
        )


@lru_cache(maxsize=4)
def _default(device: str | None) -> ReaderFunction | None:
    try:
        return _named(READER, device, None)
    except OSError as error:
        # The earlier default may be all that an offline machine has.
        if cached(FAST_READER, ENCODER_FILES, REVISIONS[FAST_READER]):
            logger.warning(
                "Ranking with the cached reader %r; name it in reader= to choose that. %s", FAST_READER, error
            )
            return _named(FAST_READER, device, None)
        logger.warning("Ranking without a relevance reader; pass reader=False to choose that. %s", error)
        return None


@lru_cache(maxsize=4)
def _named(name: str, device: str | None, version: object) -> ReaderFunction:
    from temps_rag.model.cross_encoders import load_cross_encoder

    try:
        return load_cross_encoder(name, device)
    except Exception as error:  # The errors of transformers and ONNX Runtime have no common base.
        raise OSError(f"cannot load the reader {name!r}: {error}") from error
