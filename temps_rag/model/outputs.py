"""What goes into the network besides the text, and what comes out, whichever runtime computes it."""

import re
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar, get_args

import numpy as np

from temps_rag.times.days import month_start
from temps_rag.times.interval import Form

if TYPE_CHECKING:
    from torch import Tensor

Array = TypeVar("Array", np.ndarray, "Tensor")

FORMS: tuple[Form | None, ...] = (None, *get_args(Form))
"""What the `form` head tells apart. None is a text with no time."""
ROLES = (0, 1, -1)
"""What the `role` head tells apart: a time that leaves the state described as it is, starts it, ends it."""
FACETS = ("span", "start", "end")

ANCHOR_DIMENSIONS = 32
_ANCHOR_EPOCH = month_start(1000, 1)
DIGITS, NO_DIGIT = 4, 10
_NUMBER = re.compile(r"(?:##)?([0-9]{1,4})(?:s|st|nd|rd|th)?")


class Outputs(NamedTuple, Generic[Array]):
    """The heads' values. A model with free Gaussians has only the first two."""

    mean: Array
    deviation: Array
    form: Array | None = None
    role: Array | None = None
    days: Array | None = None
    """Log-probabilities of shape (texts, first and last day, `frames.CLASSES`)."""


def encode_anchors(anchors: np.ndarray, base: float) -> np.ndarray:
    """Sines and cosines of the days since 1 January 1000. `anchors` are day numbers; NaN gives zeros."""
    rates = base ** -(np.arange(0, ANCHOR_DIMENSIONS, 2) / ANCHOR_DIMENSIONS)
    angles = (anchors.astype(float)[:, None] - _ANCHOR_EPOCH) * rates
    return np.nan_to_num(np.concatenate([np.sin(angles), np.cos(angles)], axis=-1)).astype(np.float32)


def spell_numbers(vocabulary: dict[str, int]) -> np.ndarray:
    """Each token's last `DIGITS` digits, units first. The backbone's states for 1994 and 1995 are alike."""
    table = np.full((max(vocabulary.values()) + 1, DIGITS), NO_DIGIT)
    for token, row in vocabulary.items():
        if number := _NUMBER.fullmatch(token):
            table[row, : len(number[1])] = [int(digit) for digit in reversed(number[1])]
    return table


def gaussians(outputs: Outputs[Array], facets: Array | None) -> tuple[Array, Array]:
    """Means and deviations, of shape (texts, facets, dimensions).

    On the calendar, `facets` has the first and last day of each facet, and the heads widen and
    move its Gaussian: "joined in 1994" speaks of the years after, too.
    """
    if facets is None:
        return outputs.mean[:, None], outputs.deviation[:, None]
    first, stop = facets[..., 0], facets[..., 1] + 1
    deviation = (stop - first) / 12**0.5 * outputs.deviation
    return ((first + stop) / 2 + outputs.mean * deviation)[..., None], deviation[..., None]
