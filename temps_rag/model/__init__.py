"""The TEMPS module: its network, folder format and bundled weights. Only `TempsModel` loads torch."""

from typing import TYPE_CHECKING, Any

from temps_rag.extras import needs_torch
from temps_rag.model.protocol import TemporalModel

if TYPE_CHECKING:
    from temps_rag.model.module import TempsModel

__all__ = ["TemporalModel", "TempsModel"]


def __getattr__(name: str) -> Any:
    if name == "TempsModel":
        with needs_torch("TempsModel"):
            from temps_rag.model.module import TempsModel

        return TempsModel
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
