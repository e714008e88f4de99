"""The TEMPS module on ONNX Runtime. `network.py` is the same network on torch; a test holds them equal."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from temps_rag.model.bert import Bert, token_ids
from temps_rag.model.config import MIXING_HEADS, ModelConfig
from temps_rag.model.decoding import readings
from temps_rag.model.folder import ModelFolder, fingerprint
from temps_rag.model.frames import CLASSES, FIELDS, STARTS
from temps_rag.model.graph import Graph, Weights
from temps_rag.model.outputs import DIGITS, NO_DIGIT, Outputs, encode_anchors, spell_numbers
from temps_rag.model.protocol import Reading

_EPSILON = 1e-5
_ONE_HOT = np.eye(NO_DIGIT + 1, NO_DIGIT, dtype=np.float32)


class CompiledModule:
    """A module and the layers of its backbone, ready to read."""

    def __init__(self, folder: ModelFolder, bert: Bert, *, int8: bool = True) -> None:
        folder.check_backbone(fingerprint(bert.weights["encoder.layer.0.attention.self.query.weight"]))
        self._config = config = folder.config
        self._tokenizer, self._embed = bert.tokenizer, bert.embedder()
        self._digits = spell_numbers(bert.tokenizer.get_vocab())
        graph, depth = Graph(), min(config.backbone_layers, bert.depth)
        states = bert.layers(graph, bert.input(graph), range(depth), int8=int8)
        if problem := _misfit(config, folder.weights):
            raise folder.misfit(problem)
        self._run = graph.compile(*_network(graph, states, config, folder.weights))

    def read(self, texts: Sequence[str], anchors: Sequence[int | None]) -> list[Reading]:
        """Each text's Gaussians. An anchor is a day's number."""
        rows = []
        encoded = encode_anchors(np.array(anchors, dtype=float), self._config.anchor_base)
        for text, anchor in zip(texts, encoded, strict=True):
            ids = token_ids(self._tokenizer, text, self._config.max_tokens)
            digits = _ONE_HOT[self._digits[ids]].reshape(1, -1, DIGITS * NO_DIGIT)
            rows.append(self._run(self._embed(ids, 0), digits, anchor[None]))
        return readings(_outputs(*map(np.concatenate, zip(*rows, strict=True))), anchors)


def _misfit(config: ModelConfig, weights: Weights) -> str | None:
    """The first of the config's sizes that the weights do not have."""

    def rows(name: str) -> int:
        return len(weights.get(f"{name}.weight", ()))

    found = {
        "width": rows("trunk.0"),
        "pooling_heads": rows("attention"),
        "mixing_layers": sum(name.endswith(".linear1.weight") for name in weights),
        "token_width": rows("narrow") or config.token_width,
        "spells_numbers": bool(rows("digits")),
        "dimensions": 0 if rows("days") else rows("mean"),
    }
    return next((f"{name} is {size}" for name, size in found.items() if size != getattr(config, name)), None)


def _network(graph: Graph, states: str, config: ModelConfig, weights: Weights) -> list[str]:
    """Add the trained part, and its two inputs: the digits and the anchor. Returns the heads."""

    def dense(values: str, name: str) -> str:
        return graph.dense(values, weights, name)

    def norm(values: str, name: str) -> str:
        return graph.norm(values, weights, name, _EPSILON)

    digits, anchor = graph.input(), graph.input()
    if config.mixing_layers:
        states = dense(states, "narrow")
    if config.spells_numbers:
        states = graph.op("Add", states, graph.op("MatMul", digits, weights["digits.weight"].T))
    for layer in (f"mixing.{number}" for number in range(config.mixing_layers)):
        parts = (np.split(weights[f"{layer}.self_attn.in_proj_{kind}"], 3) for kind in ("weight", "bias"))
        query, key, value = map(partial(graph.linear, norm(states, f"{layer}.norm1")), *parts)
        mixed = graph.attend(query, key, value, MIXING_HEADS)
        states = graph.op("Add", states, dense(mixed, f"{layer}.self_attn.out_proj"))
        wide = graph.gelu(dense(norm(states, f"{layer}.norm2"), f"{layer}.linear1"))
        states = graph.op("Add", states, dense(wide, f"{layer}.linear2"))
    states = norm(states, "norm")
    attention = graph.op("Softmax", graph.op("Transpose", dense(states, "attention"), perm=[0, 2, 1]))
    pooled = graph.op("Concat", graph.op("Flatten", graph.op("MatMul", attention, states)), anchor, axis=1)
    hidden = norm(graph.gelu(dense(graph.gelu(dense(pooled, "trunk.0")), "trunk.2")), "trunk.4")
    heads = ["mean", "deviation", *(["form", "role", "days"] if config.on_calendar else [])]
    return [dense(hidden, head) for head in heads]


def _outputs(mean: np.ndarray, deviation: np.ndarray, *calendar: np.ndarray) -> Outputs[np.ndarray]:
    if not calendar:
        return Outputs(mean, np.exp(6 * np.tanh(deviation / 6)))
    form, role, days = calendar
    days = days.reshape(-1, 2, CLASSES)
    totals = np.logaddexp.reduceat(days, list(STARTS.values()), axis=-1)
    days = days - totals.repeat(list(FIELDS.values()), axis=-1)
    widening = 3.5 * np.tanh((deviation - 1.5) / 2) + 2.5  # 7 sigmoid(x - 1.5) - 1, which cannot overflow.
    return Outputs(2 * np.tanh(mean / 2), np.exp(widening), form, role, days)
