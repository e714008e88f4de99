"""ONNX Runtime graphs, built from a model's own weights as it loads, so that no other file is needed.

A graph reads one text at a time, on the caller's thread. Nothing is spent on padding, a text has the same
result in any pool, and there is no thread pool for a fork to lose.
"""

from collections.abc import Callable, Mapping
from itertools import count

import numpy as np
import onnxruntime

from temps_rag.model import onnx_format

Weights = Mapping[str, np.ndarray]
Compiled = Callable[..., list[np.ndarray]]
"""Takes a graph's inputs in order, and gives its outputs."""

_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_LEVELS = 127
# An x86 CPU without VNNI adds pairs of products in 16 bits, which weights of more than 7 bits can overflow.
_WEIGHT_LEVELS = 64
_STEP, _ZERO = np.array(1 / _LEVELS, np.float32), np.array(128, np.uint8)
_TINY = np.array(1e-9, np.float32)


class Graph:
    """Each method adds operators, and returns the name of their result. States are (1, tokens, width)."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []
        self._inputs: list[str] = []
        self._names = map(str, count())
        self._rounded: dict[str, tuple[str, str]] = {}

    def input(self) -> str:
        self._inputs.append(next(self._names))
        return self._inputs[-1]

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: onnx_format.Attribute) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(onnx_format.node(kind, names, name := next(self._names), attributes))
        return name

    def linear(self, states: str, weight: np.ndarray, bias: np.ndarray, *, int8: bool = False) -> str:
        product = self._int8_product(states, weight) if int8 else self.op("MatMul", states, weight.T)
        return self.op("Add", product, bias)

    def dense(self, states: str, weights: Weights, name: str, *, int8: bool = False) -> str:
        """The linear layer `name`."""
        return self.linear(states, weights[f"{name}.weight"], weights[f"{name}.bias"], int8=int8)

    def norm(self, states: str, weights: Weights, name: str, epsilon: float) -> str:
        scale, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return self.op("LayerNormalization", states, scale, bias, epsilon=float(epsilon))

    def gelu(self, states: str) -> str:
        return self.op("com.microsoft.Gelu", states)

    def attend(self, query: str, key: str, value: str, heads: int) -> str:
        return self.op("com.microsoft.MultiHeadAttention", query, key, value, num_heads=heads)

    def compile(self, *outputs: str) -> Compiled:
        """The graph as a function that threads can share."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every length of text.
        inputs = self._inputs
        model = onnx_format.model(self._nodes, self._constants, inputs, outputs, _OPERATOR_SETS)
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        return lambda *values: session.run(outputs, dict(zip(inputs, values, strict=True)))

    def _int8_product(self, states: str, weight: np.ndarray) -> str:
        """Each token has a scale of its own. With one for a text, BERT's few huge values triple the error."""
        if states not in self._rounded:
            largest = self.op("Max", self.op("ReduceMax", self.op("Abs", states), axes=[-1]), _TINY)
            rounded = self.op("QuantizeLinear", self.op("Div", states, largest), _STEP, _ZERO)
            self._rounded[states] = rounded, largest
        rounded, largest = self._rounded[states]
        steps = np.maximum(np.abs(weight).max(axis=1), _TINY) / _WEIGHT_LEVELS
        levels = np.rint(weight / steps[:, None]).astype(np.int8).T
        product = self.op("com.microsoft.MatMulIntegerToFloat", rounded, levels, _STEP, steps, _ZERO)
        return self.op("Mul", product, largest)

    def _constant(self, value: np.ndarray) -> str:
        self._constants.append(onnx_format.tensor(name := next(self._names), value))
        return name
