"""The trained part of the TEMPS module: pooling, the anchor's encoding and the heads."""

import numpy as np
import torch
from torch import Tensor, nn

from temps_rag.model.backbone import Tokens
from temps_rag.model.config import MIXING_HEADS, ModelConfig
from temps_rag.model.frames import CLASSES, FIELDS
from temps_rag.model.outputs import (
    ANCHOR_DIMENSIONS,
    DIGITS,
    FACETS,
    FORMS,
    NO_DIGIT,
    ROLES,
    Outputs,
    encode_anchors,
)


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
            nn.TransformerEncoderLayer(
                width, MIXING_HEADS, 2 * width, 0.0, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(config.mixing_layers)
        )
        self.norm = nn.LayerNorm(width)
        self.attention = nn.Linear(width, config.pooling_heads)
        self.trunk = nn.Sequential(
            nn.Linear(width * config.pooling_heads + ANCHOR_DIMENSIONS, config.width),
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

    def forward(self, tokens: Tokens, anchors: Tensor) -> Outputs[Tensor]:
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
        encoded = torch.from_numpy(encode_anchors(anchors.cpu().numpy(), self.config.anchor_base))
        hidden = self.trunk(torch.cat([pooled, encoded.to(pooled)], dim=-1))
        mean, deviation = self.mean(hidden).float(), self.deviation(hidden).float()
        if not self.config.on_calendar:
            return Outputs(mean, (6 * torch.tanh(deviation / 6)).exp())
        fields = self.days(hidden).float().unflatten(-1, (2, CLASSES)).split(list(FIELDS.values()), dim=-1)
        days = torch.cat([field.log_softmax(-1) for field in fields], dim=-1)
        # From a third as wide as the days that were read to about 400 times as wide.
        widening = 7 * torch.sigmoid(deviation - 1.5) - 1
        return Outputs(
            2 * torch.tanh(mean / 2),
            widening.exp(),
            self.form(hidden).float(),
            self.role(hidden).float(),
            days,
        )


def as_arrays(outputs: Outputs[Tensor]) -> Outputs[np.ndarray]:
    return Outputs(*(each.cpu().numpy() for each in outputs if each is not None))
