"""The frozen sentence encoder under the module."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoTokenizer, BertModel
from transformers.utils import logging as transformers_logging

from temps_rag.model.hub import fetch

_FILES = [
    "config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
]


DIGITS, NO_DIGIT = 4, 10
_NUMBER = re.compile(r"(?:##)?([0-9]{1,4})(?:s|st|nd|rd|th)?")


class Tokens(NamedTuple):
    """The token states of several texts, end to end."""

    states: Tensor
    """Shape (tokens of all texts, width)."""
    lengths: Tensor
    digits: Tensor
    """Shape (tokens of all texts, `DIGITS`): a number's last digits, units first. `NO_DIGIT` pads."""

    def layout(self) -> tuple[Tensor, Tensor]:
        """For a padded batch: where each position's state is, and whether it is a real token."""
        positions = torch.arange(int(self.lengths.max()), device=self.lengths.device)
        mask = positions < self.lengths[:, None]
        return ((self.lengths.cumsum(0) - self.lengths)[:, None] + positions) * mask, mask

    def means(self) -> Tensor:
        """Each text's mean state, at unit length."""
        index, mask = self.layout()
        return functional.normalize((self.states[index] * mask[..., None]).sum(1), dim=-1)


class _Dense:
    """Linear layers side by side. With AVX-512, oneDNN runs them up to twice as fast as torch's default."""

    def __init__(self, *layers: nn.Linear) -> None:
        weight, bias = torch.cat([each.weight for each in layers]), torch.cat([each.bias for each in layers])
        wide = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.backends.mkldnn.is_available()
        self._weights = [each.to_mkldnn() if wide and each.is_cpu else each for each in (weight, bias)]

    def __call__(self, states: Tensor) -> Tensor:
        if self._weights[0].is_mkldnn:
            return functional.linear(states.to_mkldnn(), *self._weights).to_dense()
        return functional.linear(states, *self._weights)


class _Layer:
    """One BERT layer over texts that lie end to end. Only attention sees a padded batch."""

    def __init__(self, layer: Any, heads: int) -> None:
        attention = layer.attention
        self._heads = heads
        self._project = _Dense(attention.self.query, attention.self.key, attention.self.value)
        self._merge, self._first_norm = _Dense(attention.output.dense), attention.output.LayerNorm
        self._widen, self._activate = _Dense(layer.intermediate.dense), layer.intermediate.intermediate_act_fn
        self._narrow, self._second_norm = _Dense(layer.output.dense), layer.output.LayerNorm

    def __call__(self, states: Tensor, index: Tensor, mask: Tensor) -> Tensor:
        query, key, value = (
            self._project(states)[index].unflatten(-1, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=mask[:, None, None, :])
        states = self._first_norm(states + self._merge(mixed.transpose(1, 2)[mask].flatten(1)))
        return self._second_norm(states + self._narrow(self._activate(self._widen(states))))


class Backbone:
    """A BERT-style encoder that can stop at any layer, and spends nothing on padding."""

    def __init__(self, name: str, device: torch.device) -> None:
        try:
            folder = fetch(name, _FILES[:3], also=_FILES)
            self._tokenizer = AutoTokenizer.from_pretrained(folder)
            self._bert = _load_quietly(folder).to(device).eval().requires_grad_(False)
        except (OSError, ValueError, SafetensorError) as error:
            raise OSError(
                f'cannot load the backbone {name!r}; scorer="calendar" needs no model. The cause: {error}'
            ) from error
        self.device = device
        self.width: int = self._bert.config.hidden_size
        self._layers = [
            _Layer(layer, self._bert.config.num_attention_heads) for layer in self._bert.encoder.layer
        ]
        # Settings that change between calls would make the tokenizer unsafe to share between threads.
        self._tokenizer.backend_tokenizer.no_padding()
        self._tokenizer.backend_tokenizer.no_truncation()
        self._digits = _spell_numbers(self._tokenizer.get_vocab()).to(device)

    @property
    def fingerprint(self) -> str:
        sample = self._bert.encoder.layer[0].attention.self.query.weight[:8]
        return hashlib.sha256(sample.cpu().numpy().tobytes()).hexdigest()[:16]

    def save(self, folder: Path) -> None:
        self._bert.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    @torch.no_grad()
    def embed(self, texts: Sequence[str], max_tokens: int) -> Tokens:
        """The states that enter the first layer."""
        encode = self._tokenizer.backend_tokenizer.encode
        rows = [encode(text[: 20 * max_tokens].encode(errors="replace").decode()).ids for text in texts]
        rows = [row if len(row) <= max_tokens else [*row[: max_tokens - 1], row[-1]] for row in rows]
        ids = torch.tensor([[token for row in rows for token in row]], device=self.device)
        positions = torch.tensor(
            [[position for row in rows for position in range(len(row))]], device=self.device
        )
        states = self._bert.embeddings(
            input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids)
        )
        return Tokens(
            states[0], torch.tensor([len(row) for row in rows], device=self.device), self._digits[ids[0]]
        )

    @torch.no_grad()
    def run(self, tokens: Tokens, start: int = 0, stop: int | None = None) -> Tokens:
        """Pass `tokens` through the layers from `start` up to `stop`."""
        states = tokens.states
        index, mask = tokens.layout()
        for layer in self._layers[start:stop]:
            states = layer(states, index, mask)
        return tokens._replace(states=states)


def _spell_numbers(vocabulary: dict[str, int]) -> Tensor:
    """Each token's digits. The backbone's states for 1994 and 1995 are nearly the same."""
    table = np.full((max(vocabulary.values()) + 1, DIGITS), NO_DIGIT)
    for token, row in vocabulary.items():
        if number := _NUMBER.fullmatch(token):
            table[row, : len(number[1])] = [int(digit) for digit in reversed(number[1])]
    return torch.from_numpy(table)


def _load_quietly(folder: Path) -> BertModel:
    shown = transformers_logging.is_progress_bar_enabled()
    transformers_logging.disable_progress_bar()
    try:
        return BertModel.from_pretrained(folder, use_safetensors=True)
    finally:
        if shown:
            transformers_logging.enable_progress_bar()
