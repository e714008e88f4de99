"""A BERT or RoBERTa encoder, read from its files with neither torch nor transformers."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from temps_rag.model.graph import Graph
from temps_rag.model.hub import CONFIG, ENCODER_FILES, TOKENIZER, WEIGHTS

_FAMILIES = {"bert": "bert.", "roberta": "roberta.", "xlm-roberta": "roberta."}


def is_bert(folder: Path) -> bool:
    """Whether `Bert` computes the model in `folder`. Any other is for transformers."""
    if not all((folder / file).is_file() for file in ENCODER_FILES):
        return False
    config = _read_config(folder)
    return (
        config.get("model_type") in _FAMILIES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and "bfloat16" not in (config.get("dtype"), config.get("torch_dtype"))
        and "auto_map" not in config
    )


def _read_config(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / CONFIG).read_bytes()))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{folder / CONFIG} is damaged: {error}") from error


class StoredWeights(Mapping[str, np.ndarray]):
    """A safetensors file's floats, in single precision, read one by one so that they never all fill memory.

    Args:
        prefix: Left off the names that have it.
    """

    def __init__(self, path: Path, prefix: str = "") -> None:
        self._path = path
        try:
            with safe_open(path, "numpy") as file:
                stored = file.keys()
        except SafetensorError as error:
            raise ValueError(f"{path} is truncated or damaged: {error}") from error
        # Old checkpoints have other names for a layer norm's two parameters.
        self._stored = {
            name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): name
            for name in stored
        }

    def __getitem__(self, name: str) -> np.ndarray:
        with safe_open(self._path, "numpy") as file:
            return file.get_tensor(self._stored[name]).astype(np.float32, copy=False)

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


def read_tokenizer(folder: Path) -> Tokenizer:
    """The folder's tokenizer, which neither pads nor cuts."""
    try:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    except Exception as error:  # The library raises nothing more specific.
        raise ValueError(f"{folder / TOKENIZER} is damaged: {error}") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def readable(text: str, max_tokens: int) -> str:
    """As much of `text` as could fill `max_tokens`, without the lone surrogates that tokenizers refuse."""
    return text[: 20 * max_tokens].encode(errors="replace").decode()


def token_ids(tokenizer: Tokenizer, text: str, max_tokens: int) -> list[int]:
    """A text's first tokens, and always the one that closes it."""
    ids: list[int] = tokenizer.encode(readable(text, max_tokens)).ids
    return ids if len(ids) <= max_tokens else [*ids[: max_tokens - 1], ids[-1]]


class Bert:
    """One checkpoint, as the parts of a graph."""

    def __init__(self, folder: Path) -> None:
        config = _read_config(folder)
        prefix = _FAMILIES[config["model_type"]]
        self.weights = StoredWeights(folder / WEIGHTS, prefix)
        self.tokenizer = read_tokenizer(folder)
        self.width: int = config["hidden_size"]
        self.depth: int = config["num_hidden_layers"]
        self._heads, self._epsilon = config["num_attention_heads"], config.get("layer_norm_eps", 1e-12)
        first = 0 if prefix == "bert." else config["pad_token_id"] + 1
        self._positions = self.weights["embeddings.position_embeddings.weight"][first:]
        self.max_tokens = len(self._positions)

    def embedder(self) -> Callable[[list[int], list[int] | int], np.ndarray]:
        """From a text's token ids and segment ids to the value of `input`."""
        words, segments = (self.weights[f"embeddings.{k}_embeddings.weight"] for k in ("word", "token_type"))
        positions = self._positions
        return lambda ids, kinds: (
            words[ids] + segments.take(kinds, axis=0, mode="clip") + positions[: len(ids)]
        )[None]

    def input(self, graph: Graph) -> str:
        """Add an input for what `embedder` gives. Returns the states that enter the first layer."""
        return graph.norm(graph.input(), self.weights, "embeddings.LayerNorm", self._epsilon)

    def layers(
        self, graph: Graph, states: str, layers: range, *, int8: bool, first_token: bool = False
    ) -> str:
        """Add `layers` to `graph`. With `first_token`, the last one works out that token's state alone."""
        for number in layers:
            wanted = states
            if first_token and number == layers[-1]:
                wanted = graph.op("Gather", states, np.zeros(1, np.int64), axis=1)
            states = self._layer(graph, f"encoder.layer.{number}", states, wanted, int8)
        return states

    def _layer(self, graph: Graph, layer: str, states: str, wanted: str, int8: bool) -> str:
        def dense(values: str, name: str) -> str:
            return graph.dense(values, self.weights, f"{layer}.{name}", int8=int8)

        def add(values: str, change: str, name: str) -> str:
            total = graph.op("Add", values, dense(change, f"{name}.dense"))
            return graph.norm(total, self.weights, f"{layer}.{name}.LayerNorm", self._epsilon)

        key, value = dense(states, "attention.self.key"), dense(states, "attention.self.value")
        mixed = graph.attend(dense(wanted, "attention.self.query"), key, value, self._heads)
        states = add(wanted, mixed, "attention.output")
        return add(states, graph.gelu(dense(states, "intermediate.dense")), "output")
