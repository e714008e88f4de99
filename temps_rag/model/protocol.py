"""What `model=` accepts besides a folder or a hub name, and what a model says of a text."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike


@runtime_checkable
class TemporalModel(Protocol):
    """Anything that maps texts and their anchors to diagonal Gaussians."""

    def encode(self, texts: Sequence[str], anchors: Sequence[date | None]) -> tuple[ArrayLike, ArrayLike]:
        """Means and standard deviations, each of shape (texts, dimensions). An undated text's anchor is None.

        A shape of (texts, facets, dimensions) gives each text several Gaussians, compared facet by facet.
        """
        ...


class Reading(NamedTuple):
    """The Gaussians that a model gives one text."""

    mean: np.ndarray
    """Shape (facets, dimensions)."""
    deviation: np.ndarray
