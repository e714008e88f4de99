"""The frozen sentence encoder under the module."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from torch import Tensor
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


class Tokens(NamedTuple):
    """The token states of several texts, end to end."""

    states: Tensor
    """Shape (tokens of all texts, width)."""
    lengths: Tensor

    def layout(self) -> tuple[Tensor, Tensor]:
        """For a padded batch: where each position's state is, and whether it is a real token."""
        positions = torch.arange(int(self.lengths.max()), device=self.lengths.device)
        mask = positions < self.lengths[:, None]
        return ((self.lengths.cumsum(0) - self.lengths)[:, None] + positions) * mask, mask

    def means(self) -> Tensor:
        """Each text's mean state, at unit length."""
        index, mask = self.layout()
        return functional.normalize((self.states[index] * mask[..., None]).sum(1), dim=-1)


class Backbone:
    """A BERT-style encoder that can stop at any layer, and spends nothing on padding."""

    def __init__(self, name: str, device: torch.device) -> None:
        try:
            folder = fetch(name, _FILES, needs=_FILES[:3])
            self._tokenizer = AutoTokenizer.from_pretrained(folder)
            self._bert = _load_quietly(folder).to(device).eval().requires_grad_(False)
        except (OSError, ValueError, SafetensorError) as error:
            raise OSError(
                f'cannot load the backbone {name!r}; scorer="calendar" needs no model. The cause: {error}'
            ) from error
        self.device = device
        self.width: int = self._bert.config.hidden_size
        self.depth: int = self._bert.config.num_hidden_layers
        # Settings that change between calls would make the tokenizer unsafe to share between threads.
        self._tokenizer.backend_tokenizer.no_padding()
        self._tokenizer.backend_tokenizer.no_truncation()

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
        return Tokens(states[0], torch.tensor([len(row) for row in rows], device=self.device))

    @torch.no_grad()
    def run(self, tokens: Tokens, start: int = 0, stop: int | None = None) -> Tokens:
        """Pass `tokens` through the layers from `start` up to `stop`. Only attention sees a padded batch."""
        states = tokens.states
        index, mask = tokens.layout()
        shape = *index.shape, self._bert.config.num_attention_heads, -1
        for layer in list(self._bert.encoder.layer)[start:stop]:
            attention = layer.attention.self
            query, key, value = (
                project(states)[index].view(shape).transpose(1, 2)
                for project in (attention.query, attention.key, attention.value)
            )
            mixed = functional.scaled_dot_product_attention(
                query, key, value, attn_mask=mask[:, None, None, :]
            )
            states = layer.attention.output(mixed.transpose(1, 2)[mask].flatten(1), states)
            states = layer.output(layer.intermediate(states), states)
        return Tokens(states, tokens.lengths)


def _load_quietly(folder: Path) -> BertModel:
    shown = transformers_logging.is_progress_bar_enabled()
    transformers_logging.disable_progress_bar()
    try:
        return BertModel.from_pretrained(folder, use_safetensors=True)
    finally:
        if shown:
            transformers_logging.enable_progress_bar()
