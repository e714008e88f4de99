"""Where a model runs: ONNX Runtime has the CPU, and torch any other device."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from temps_rag.forks import guard_torch

if TYPE_CHECKING:
    import torch


def is_cpu(device: str | None) -> bool:
    """A ranker's default is the CPU, since looking for a GPU would mean importing torch."""
    return device is None or str(device) == "cpu"


def pick_device(device: str | None) -> "torch.device":
    """The named device or, for None, CUDA where there is one."""
    import torch

    guard_torch()
    try:
        chosen = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=chosen)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"cannot use device={device!r}: {error}") from error
    return chosen


@contextmanager
def no_progress_bars() -> Iterator[None]:
    """transformers draws one for every model that it loads."""
    from transformers.utils import logging

    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()
