"""The frozen sentence encoder under the module, on torch: for training, and for any device but the CPU."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoTokenizer, BertModel

from temps_rag.model.bert import token_ids
from temps_rag.model.devices import no_progress_bars
from temps_rag.model.folder import backbone_folder, fingerprint
from temps_rag.model.outputs import spell_numbers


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


class Backbone:
    """A BERT encoder that can stop at any layer."""

    def __init__(self, name: str, device: torch.device) -> None:
        with backbone_folder(name) as folder, no_progress_bars():
            self._tokenizer = AutoTokenizer.from_pretrained(folder)
            self._bert = BertModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
        self._bert.to(device).eval().requires_grad_(False)
        self._cut: dict[int | None, BertModel] = {None: self._bert}
        self.device = device
        self.width: int = self._bert.config.hidden_size
        # Settings that change between calls would make the tokenizer unsafe to share between threads.
        self._tokenizer.backend_tokenizer.no_padding()
        self._tokenizer.backend_tokenizer.no_truncation()
        self._digits = torch.from_numpy(spell_numbers(self._tokenizer.get_vocab())).to(device)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self._bert.encoder.layer[0].attention.self.query.weight.cpu().numpy())

    def save(self, folder: Path) -> None:
        with no_progress_bars():
            self._bert.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    @torch.no_grad()
    def encode(self, texts: Sequence[str], max_tokens: int, layers: int | None = None) -> Tokens:
        """The states that leave the first `layers` layers; by default, the last layer."""
        rows = [
            torch.tensor(token_ids(self._tokenizer.backend_tokenizer, text, max_tokens)) for text in texts
        ]
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1).to(self.device)
        mask = ids >= 0
        states = self._first(layers)(input_ids=ids * mask, attention_mask=mask.long()).last_hidden_state
        return Tokens(states[mask], mask.sum(1), self._digits[ids[mask]])

    def _first(self, layers: int | None) -> BertModel:
        if layers not in self._cut:
            # The memo makes the copy share the weights.
            shorter = deepcopy(self._bert, {id(each): each for each in self._bert.parameters()})
            del shorter.encoder.layer[layers:]
            self._cut[layers] = shorter
        return self._cut[layers]
