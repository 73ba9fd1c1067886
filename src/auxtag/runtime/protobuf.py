"""Writing an ONNX graph. The numbers of the fields are those of `onnx.proto`.

The `onnx` package does this too, but importing it takes longer than all the rest of start-up. The
tests check with it what is written here.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

IR_VERSION, OPSET = 8, 17
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}

Operand = str | NDArray[Any] | np.generic
"""A value's name, or a constant."""


class Graph:
    """`graph.Add(a, b)` adds a node of that operator, and gives the name of its result."""

    def __init__(self, outer: "Graph | None" = None) -> None:
        self._numbers: Iterator[int] = outer._numbers if outer else count()
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []
        self._inputs: list[bytes] = []
        self._outputs: list[bytes] = []

    def __getattr__(self, operator: str) -> Callable[..., str]:
        return lambda *inputs, **attributes: self.node(operator, inputs, 1, attributes)[0]

    def input(self, name: str | None, dtype: str, *shape: int | str) -> str:
        self._inputs.append(_declared(name := name or self._new_name(), dtype, shape))
        return name

    def output(self, name: str | None, value: str, *shape: int | str) -> None:
        name = name or self._new_name()
        self._nodes.append(_message({1: value, 2: name, 4: "Identity"}))
        self._outputs.append(_declared(name, "float32", shape))

    def node(
        self, operator: str, inputs: Sequence[Operand], results: int, attributes: Mapping[str, Any]
    ) -> list[str]:
        names = [self._new_name() for _ in range(results)]
        settings = [_attribute(*item) for item in attributes.items()]
        self._nodes.append(
            _message({1: list(map(self._named, inputs)), 2: names, 4: operator, 5: settings})
        )
        return names

    def as_model(self) -> bytes:
        """What an `.onnx` file holds."""
        return _message({1: IR_VERSION, 2: "auxtag", 7: self._as_graph(), 8: _message({2: OPSET})})

    def _as_graph(self) -> bytes:
        parts = {1: self._nodes, 5: self._constants, 11: self._inputs, 12: self._outputs}
        return _message({2: "tagger", **parts})

    def _named(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        name, array = self._new_name(), np.asarray(operand)
        content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
        self._constants.append(
            _message({1: list(array.shape), 2: _TYPES[array.dtype.name], 8: name, 9: content})
        )
        return name

    def _new_name(self) -> str:
        return f"v{next(self._numbers)}"


def _declared(name: str, dtype: str, shape: Sequence[int | str]) -> bytes:
    sizes = [_message({2 if isinstance(size, str) else 1: size}) for size in shape]
    tensor = _message({1: _TYPES[dtype], 2: _message({1: sizes})})
    return _message({1: name, 2: _message({1: tensor})})


def _attribute(name: str, value: int | str | list[int] | Graph) -> bytes:
    field, kind = {int: (3, 2), str: (4, 3), Graph: (6, 5), list: (8, 7)}[type(value)]
    content = value._as_graph() if isinstance(value, Graph) else value
    return _message({1: name, field: content, 20: kind})


def _message(fields: Mapping[int, Any]) -> bytes:
    """Each field is a whole number, text, bytes, or a list of one of those."""
    parts = []
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                parts += [_varint(number << 3), _varint(value % 2**64)]
            else:
                content = value.encode() if isinstance(value, str) else value
                parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
