"""The five messages of ONNX's file format that a graph needs. The numbers are the fields of `onnx.proto`.

The `onnx` package writes the same bytes, but importing it takes as long as all the rest of a start.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

Attribute = int | float | list[int]

_FILE_VERSION = 8
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}


def tensor(name: str, array: np.ndarray) -> bytes:
    return _fields(1, array.shape) + _message({2: _TYPES[array.dtype.name], 8: name, 9: array.tobytes()})


def node(kind: str, inputs: Sequence[str], output: str, attributes: Mapping[str, Attribute]) -> bytes:
    """`kind` is an operator's name, after its domain if it has one: "com.microsoft.Gelu"."""
    domain, _, operator = kind.rpartition(".")
    written = (_attribute(name, value) for name, value in attributes.items())
    return _fields(1, inputs) + _message({2: output, 4: operator, 7: domain}) + _fields(5, written)


def model(
    nodes: Sequence[bytes],
    constants: Sequence[bytes],
    inputs: Sequence[str],
    outputs: Sequence[str],
    versions: Mapping[str, int],
) -> bytes:
    """Inputs and outputs are float32, of any shape. `versions` has each domain's operator set."""
    graph = [
        _fields(1, nodes),
        _message({2: "graph"}),
        _fields(5, constants),
        _fields(11, map(_floats, inputs)),
        _fields(12, map(_floats, outputs)),
    ]
    sets = (_message({1: domain, 2: version}) for domain, version in versions.items())
    return _message({1: _FILE_VERSION, 7: b"".join(graph)}) + _fields(8, sets)


def _floats(name: str) -> bytes:
    return _message({1: name, 2: _message({1: _message({1: _TYPES["float32"]})})})


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, list):
        return _message({1: name, 20: 7}) + _fields(8, value)
    return _message({1: name, 20: 2, 3: value} if isinstance(value, int) else {1: name, 20: 1, 2: value})


def _message(fields: Mapping[int, int | float | str | bytes]) -> bytes:
    return b"".join(_fields(number, [value]) for number, value in fields.items())


def _fields(number: int, values: Iterable[int | float | str | bytes]) -> bytes:
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value % 2**64)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
