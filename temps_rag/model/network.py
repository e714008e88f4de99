"""The trained part of the TEMPS module: pooling, the anchor's encoding and the heads."""

from typing import NamedTuple, get_args

import torch
from torch import Tensor, nn

from temps_rag.model.backbone import DIGITS, NO_DIGIT, Tokens
from temps_rag.model.config import ModelConfig
from temps_rag.model.frames import CLASSES, FIELDS
from temps_rag.times.days import month_start
from temps_rag.times.interval import Form

FORMS: tuple[Form | None, ...] = (None, *get_args(Form))
"""What the `form` head tells apart. None is a text with no time."""
ROLES = (0, 1, -1)
"""What the `role` head tells apart: a time that leaves the state described as it is, starts it, ends it."""
FACETS = ("span", "start", "end")

_ANCHOR_DIMENSIONS = 32
_ANCHOR_EPOCH = month_start(1000, 1)


class Outputs(NamedTuple):
    """The heads' values. A model with free Gaussians has only the first two."""

    mean: Tensor
    log_deviation: Tensor
    form: Tensor | None = None
    role: Tensor | None = None
    days: Tensor | None = None
    """Log-probabilities of shape (texts, first and last day, `frames.CLASSES`)."""


def encode_anchors(anchors: Tensor, base: float) -> Tensor:
    """Sines and cosines of the days since 1 January 1000. `anchors` are day numbers; NaN gives zeros."""
    rates = base ** -(torch.arange(0, _ANCHOR_DIMENSIONS, 2, dtype=torch.float64) / _ANCHOR_DIMENSIONS)
    angles = (anchors.cpu().double()[:, None] - _ANCHOR_EPOCH) * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1).nan_to_num().float()


class TempsNetwork(nn.Module):
    """Frozen token states and an anchor in; a Gaussian out."""

    def __init__(self, config: ModelConfig, backbone_width: int) -> None:
        super().__init__()
        self.config = config
        width = config.token_width if config.mixing_layers else backbone_width
        self.narrow = nn.Linear(backbone_width, width) if config.mixing_layers else nn.Identity()
        if config.spells_numbers:
            self.digits = nn.Linear(DIGITS * NO_DIGIT, width, bias=False)
            nn.init.normal_(self.digits.weight, std=0.3)
        self.mixing = nn.ModuleList(
            nn.TransformerEncoderLayer(width, 4, 2 * width, 0.0, "gelu", batch_first=True, norm_first=True)
            for _ in range(config.mixing_layers)
        )
        self.norm = nn.LayerNorm(width)
        self.attention = nn.Linear(width, config.pooling_heads)
        self.trunk = nn.Sequential(
            nn.Linear(width * config.pooling_heads + _ANCHOR_DIMENSIONS, config.width),
            nn.GELU(),
            nn.Linear(config.width, config.width),
            nn.GELU(),
            nn.LayerNorm(config.width),
        )
        self.mean = nn.Linear(config.width, config.dimensions or len(FACETS))
        self.deviation = nn.Linear(config.width, config.dimensions or len(FACETS))
        if config.on_calendar:
            self.form = nn.Linear(config.width, len(FORMS))
            self.role = nn.Linear(config.width, len(ROLES))
            self.days = nn.Linear(config.width, 2 * CLASSES)

    def forward(self, tokens: Tokens, anchors: Tensor) -> Outputs:
        index, mask = tokens.layout()
        states = self.narrow(tokens.states)
        if self.config.spells_numbers:
            digits = nn.functional.one_hot(tokens.digits, NO_DIGIT + 1)[..., :NO_DIGIT]
            states = states + self.digits(digits.flatten(1).float())
        states = states[index]
        for layer in self.mixing:
            states = layer(states, src_key_padding_mask=~mask)
        states = self.norm(states)
        attention = self.attention(states).masked_fill(~mask[..., None], -torch.inf).softmax(dim=1)
        pooled = (attention.transpose(1, 2) @ states).flatten(1)
        hidden = self.trunk(
            torch.cat([pooled, encode_anchors(anchors, self.config.anchor_base).to(pooled)], dim=-1)
        )
        mean, deviation = self.mean(hidden).float(), self.deviation(hidden).float()
        if not self.config.on_calendar:
            return Outputs(mean, 6 * torch.tanh(deviation / 6))
        fields = self.days(hidden).float().unflatten(-1, (2, CLASSES)).split(list(FIELDS.values()), dim=-1)
        days = torch.cat([field.log_softmax(-1) for field in fields], dim=-1)
        # From a third as wide as the days that were read to about 400 times as wide.
        widening = 7 * torch.sigmoid(deviation - 1.5) - 1
        return Outputs(
            2 * torch.tanh(mean / 2), widening, self.form(hidden).float(), self.role(hidden).float(), days
        )


def gaussians(outputs: Outputs, facets: Tensor | None) -> tuple[Tensor, Tensor]:
    """Means and deviations, of shape (texts, facets, dimensions).

    On the calendar, `facets` has the first and last day of each facet, and the heads widen and
    move its Gaussian: "joined in 1994" speaks of the years after, too.
    """
    if facets is None:
        return outputs.mean[:, None], outputs.log_deviation.exp()[:, None]
    first, stop = facets[..., 0], facets[..., 1] + 1
    deviation = (stop - first) / 12**0.5 * outputs.log_deviation.exp()
    return ((first + stop) / 2 + outputs.mean * deviation)[..., None], deviation[..., None]
