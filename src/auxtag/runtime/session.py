"""An ONNX graph, run on the caller's thread."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

# ONNX Runtime reports to its maker, from a thread of its own, unless this is set as it starts.
_QUIET = "ORT_DISABLE_TELEMETRY"
_was_set = _QUIET in os.environ
os.environ.setdefault(_QUIET, "1")
try:
    import onnxruntime
finally:
    if not _was_set:
        del os.environ[_QUIET]


class Graph(NamedTuple):
    """Holds an ONNX graph and its weights."""

    content: bytes
    """What an `.onnx` file holds."""
    weights: Mapping[str, NDArray[Any]] = {}
    """The weights that `content` leaves out, by name."""


class Session:
    """Runs a graph. It starts no thread, so it survives a fork. Threads may share it."""

    def __init__(self, graph: Graph) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # which would be kept for each shape of batch
        weights = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, graph.weights.values()))
        options.add_external_initializers(list(graph.weights), weights)  # which get copied
        providers = ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(graph.content, options, providers)
        self.inputs = [given.name for given in self._session.get_inputs()]
        self.widths: list[int] = [output.shape[-1] for output in self._session.get_outputs()]

    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """Run the graph, and leave out any inputs that it does not take."""
        return list(self._session.run(None, {name: inputs[name] for name in self.inputs}))
