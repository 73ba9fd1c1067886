"""An ONNX graph as plain values, which become a file's bytes only on demand.

Importing `onnx` takes longer than all the rest of start-up. So a model stores each of its graphs
under the `key` of its draft, without the weights, and tagging needs only the key and the weights.
"""

import hashlib
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

IR_VERSION = 8
OPSET = 17
_OWN_DOMAINS = {"DynamicQuantizeLSTM": "com.microsoft"}

Operand = str | NDArray[Any] | np.generic
"""A value's name, or a constant."""


class GraphDraft:
    """An ONNX graph that is being written.

    `draft.Add(a, b)` adds a node of that operator, and gives the name of its result.
    """

    def __init__(self) -> None:
        self.weights: dict[str, NDArray[Any]] = {}
        self._constants: dict[str, NDArray[Any]] = {}
        self._nodes: list[dict[str, Any]] = []
        self._inputs: list[tuple[str, str, Sequence[int | str]]] = []
        self._outputs: list[tuple[str, str, Sequence[int | str]]] = []
        self._names = map("v{}".format, count())

    def __getattr__(self, operator: str) -> Callable[..., str]:
        return lambda *inputs, **attributes: self.node(operator, inputs, 1, **attributes)[0]

    def input(self, name: str, dtype: str, *shape: int | str) -> str:
        """Declare an input, and give its name."""
        self._inputs.append((name, dtype, shape))
        return name

    def output(self, name: str, value: str, *shape: int | str) -> None:
        """Declare that a value is an output."""
        self._nodes.append({"op_type": "Identity", "inputs": [value], "outputs": [name]})
        self._outputs.append((name, "float32", shape))

    def node(
        self, operator: str, inputs: Sequence[Operand], results: int, **attributes: Any
    ) -> list[str]:
        """Add a node, and give the names of its first `results` outputs."""
        outputs = [next(self._names) for _ in range(results)]
        node = {"op_type": operator, "inputs": list(map(self._named, inputs)), "outputs": outputs}
        self._nodes.append(node | {"domain": _OWN_DOMAINS.get(operator, "")} | attributes)
        return outputs

    def key(self) -> str:
        """Hash all that decides the graph, short of the values of its weights."""
        constants = {name: array.tolist() for name, array in self._constants.items()}
        shapes = {name: array.shape for name, array in self.weights.items()}
        content = self._nodes, self._inputs, self._outputs, constants, shapes
        return hashlib.sha256(repr(content).encode()).hexdigest()[:16]

    def as_onnx(self, *, whole: bool) -> bytes:
        """Write an `.onnx` file. Unless it is `whole`, a session must be given the weights."""
        from onnx import TensorProto, helper, numpy_helper

        def declared(name: str, dtype: str, shape: Sequence[int | str]) -> Any:
            kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
            return helper.make_tensor_value_info(name, kind, shape)

        def left_out(array: NDArray[Any], name: str) -> Any:
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            tensor = TensorProto(name=name, data_type=kind, dims=array.shape)
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value="weights")
            return tensor

        weight = numpy_helper.from_array if whole else left_out
        tensors = [numpy_helper.from_array(array, name) for name, array in self._constants.items()]
        tensors += [weight(array, name) for name, array in self.weights.items()]
        nodes = [helper.make_node(**node) for node in self._nodes]
        inputs = [declared(*each) for each in self._inputs]
        outputs = [declared(*each) for each in self._outputs]
        domains = sorted({node.domain for node in nodes})
        model = helper.make_model(
            helper.make_graph(nodes, "tag", inputs, outputs, tensors),
            ir_version=IR_VERSION,
            producer_name="auxtag",
            opset_imports=[helper.make_opsetid(name, 1 if name else OPSET) for name in domains],
        )
        return bytes(model.SerializeToString())

    def _named(self, operand: Operand) -> str:
        """Give an operand's name, after storing it as a constant or a weight if it is an array."""
        if isinstance(operand, str):
            return operand
        name = next(self._names)
        if operand.ndim == 0 or operand.dtype == np.int64:  # such as a shape, or an axis
            self._constants[name] = np.asarray(operand)
        else:
            self.weights[name] = np.ascontiguousarray(operand)
        return name
