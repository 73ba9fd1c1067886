"""A model's network as two ONNX graphs: one reads distinct words, and one reads sentences.

They do what `nn.recurrent` does. `exports/templates/inputs.md` lists their inputs and outputs.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from auxtag.runtime.arrays import Floats
from auxtag.spec.config import Architecture, Task
from auxtag.spec.drafts import GraphDraft, Operand

Weights = Mapping[str, NDArray[Any]]
"""A network's arrays, by the names of its parameters."""

TABLE = "embedder.features"
_SIDE_BY_SIDE = np.array([0, 0, -1])
# With 8 bits, the sum of two products overflows on x86 processors that lack VNNI.
_LARGEST_WEIGHT = 63
_LOOKUP_REACH = 4.0
"""Where a lookup's numbers are clipped in 8 bits. Their root mean square is about 0.3."""
_OPEN = 50.0
"""A bias that saturates a gate."""


def words_graph(
    architecture: Architecture, weights: Weights, *, by_word: Sequence[int], whole: bool
) -> GraphDraft | None:
    """Draft the graph that gives a word's vector, unless that is only what is pretrained.

    Args:
        architecture: The network's layers. If it sums its inputs, the graph takes the pretrained
            ones too.
        weights: The network's weights.
        by_word: The width of each pretrained input that depends on the word alone.
        whole: Whether the graph holds the table of features, which is otherwise an input. That
            table is most of a model, and loading it as a constant holds several copies at once.
    """
    graph = GraphDraft()
    parts = []
    if architecture.features:
        rows = graph.input("features", "int64", "words", len(architecture.features))
        table = weights[TABLE]
        given = table if whole else graph.input("table", "float32", *table.shape)
        summands = graph.Gather(given, rows)
        parts.append(graph.ReduceSum(summands, np.array([1]), keepdims=0))
    if architecture.characters:
        spellings = graph.input("spellings", "int64", "characters", "words")
        chars = graph.Gather(weights["embedder.chars"], spellings)
        lengths = graph.input("lengths", "int32", "words")
        _, last = _bi_lstm(graph, chars, lengths, _Layer.of(weights, "embedder.speller"))
        parts.append(graph.Flatten(graph.Transpose(last, perm=[1, 0, 2])))
    if architecture.combine == "concat":
        if not parts:
            return None
        graph.output("vectors", graph.Concat(*parts, axis=1), "words", sum(_learnt(architecture)))
        return graph
    if by_word:
        parts.append(graph.input("looked_up", "float32", "words", sum(by_word)))
    count = len(_learnt(architecture)) + len(by_word)
    projection = _projection(architecture, weights, range(count))
    summed = graph.MatMul(graph.Concat(*parts, axis=1), projection)
    graph.output("vectors", summed, "words", architecture.word_width)
    return graph


def sentences_graph(
    architecture: Architecture,
    weights: Weights,
    *,
    by_word: Sequence[int],
    by_token: Sequence[int],
    heads: Mapping[int, Task],
    int8: bool,
) -> GraphDraft:
    """Draft the graph that scores a batch of sentences.

    Args:
        architecture: The network's layers.
        weights: The network's weights.
        by_word: The width of each pretrained input that depends on the word alone.
        by_token: The width of each other pretrained input.
        heads: The tasks to score, by the place of their heads.
        int8: Whether the bi-LSTMs run in 8 bits.
    """
    graph = GraphDraft()
    of_word = [*_learnt(architecture), *by_word]
    is_summed = architecture.combine != "concat"
    width = (architecture.word_width if is_summed else sum(of_word)) + sum(by_token)
    inputs = graph.input("inputs", "float32", "time", "sentences", width)
    lengths = graph.input("lengths", "int32", "sentences")
    reach = _reach(architecture, weights, has_lookups=bool(by_word or by_token)) if int8 else 0.0
    if is_summed:
        width = architecture.word_width
        count = len(of_word) + len(by_token)
        share = 1 / count if architecture.combine == "mean" else 1
        if by_token or share != 1:
            rest = _projection(architecture, weights, range(len(of_word), count))
            summing = np.vstack([np.eye(width, dtype=np.float32), rest]) * share
            inputs = graph.MatMul(inputs, summing)
        every = _projection(architecture, weights, range(count)) * share
        reach *= float(np.linalg.norm(every, axis=0).max())
    feeders = sum(name.startswith("hints.") for name in weights)
    for place in range(feeders):
        fed = graph.input(f"hints{place}", "int64", "time", "sentences")
        inputs = graph.Add(inputs, graph.Gather(weights[f"hints.{place}"], fed))
        reach += _largest(weights[f"hints.{place}"])

    states = [inputs]
    for depth in range(max(task.layer for task in heads.values())):
        layer = _Layer.of(weights, f"encoder.{depth}")
        if int8:
            both = _bi_lstm_in_8_bits(graph, states[-1], lengths, layer, reach)
        else:
            both, _ = _bi_lstm(graph, states[-1], lengths, layer)
        reach = reach + 1 if architecture.residual else 1
        output = graph.Reshape(graph.Transpose(both, perm=[0, 2, 1, 3]), _SIDE_BY_SIDE)
        if architecture.residual:
            spare = 0 if depth else 2 * architecture.hidden_width - width
            output = graph.Add(output, graph.Pad(states[-1], np.array([0, 0, 0, 0, 0, spare])))
        states.append(output)

    for number, (place, task) in enumerate(heads.items()):
        weight = weights[f"outputs.{place}.weight"]
        bias = weights[f"outputs.{place}.bias"]
        scores = _head(graph, task, states[task.layer], lengths, weight, bias)
        graph.output(f"scores{number}", scores, "time", "sentences", task.width)
    return graph


def _learnt(architecture: Architecture) -> list[int]:
    """List the widths of the learnt parts of a word's vector."""
    widths = []
    if architecture.features:
        widths.append(architecture.word_width)
    if architecture.characters:
        widths.append(2 * architecture.char_hidden_width)
    return widths


def _projection(architecture: Architecture, weights: Weights, parts: range) -> Floats:
    """Make the matrix [their widths, word_width] that sums some parts of a token's input."""
    same = np.eye(architecture.word_width, dtype=np.float32)
    each = (weights.get(f"embedder.projections.{part}", same) for part in parts)
    return np.vstack([same[:0], *each])


def _head(
    graph: GraphDraft, task: Task, states: str, lengths: str, weight: Floats, bias: Floats
) -> str:
    """Add the nodes that give a task's scores [time, sentences, labels]."""
    direction = task.traits.direction
    if direction is not None:  # The states of the other direction meet zeros.
        weight = np.vstack([weight * (half == direction) for half in (0, 1)])
    if not task.traits.per_sentence:
        return graph.Add(graph.MatMul(states, weight), bias)
    ones = graph.Expand(np.int32(1), graph.Shape(states, end=2))
    is_real = graph.LessOrEqual(graph.CumSum(ones, np.int64(0)), lengths)
    real = graph.Where(graph.Unsqueeze(is_real, np.array([2])), states, np.float32(-np.inf))
    pooled = graph.Expand(graph.ReduceMax(real, axes=[0]), graph.Shape(states))
    return graph.Add(graph.MatMul(pooled, weight), bias)


class _Layer(NamedTuple):
    """A bi-LSTM's weights, with the gates in ONNX's order: input, output, forget and cell."""

    from_input: Floats
    from_state: Floats
    """Both are [2, inputs, gates]."""
    bias: Floats
    """[2, gates]"""

    @classmethod
    def of(cls, weights: Weights, name: str) -> "_Layer":
        """Take the layer of this name from a network's weights, and reorder its gates."""
        width = weights[f"{name}.hidden_weight"].shape[1]
        gates = np.arange(4 * width).reshape(4, width)[[0, 3, 1, 2]].ravel()
        return cls(
            np.stack(np.hsplit(weights[f"{name}.input_weight"], 2))[..., gates],
            weights[f"{name}.hidden_weight"][..., gates],
            weights[f"{name}.bias"].reshape(2, -1)[:, gates],
        )

    @property
    def both_biases(self) -> Floats:
        """The biases that ONNX takes: one for the input, and zeros for the state."""
        return np.hstack([self.bias, np.zeros_like(self.bias)])

    @property
    def settings(self) -> dict[str, Any]:
        """The attributes of its ONNX node."""
        return {"hidden_size": self.from_state.shape[1], "direction": "bidirectional"}


def _bi_lstm(graph: GraphDraft, inputs: str, lengths: str, layer: _Layer) -> list[str]:
    """Give all states [time, 2, sequences, width], and the last ones [2, sequences, width]."""
    weights = layer.from_input.mT, layer.from_state.mT, layer.both_biases
    return graph.node("LSTM", [inputs, *weights, lengths], 2, **layer.settings)


def _bi_lstm_in_8_bits(
    graph: GraphDraft, inputs: str, lengths: str, layer: _Layer, reach: float
) -> str:
    """Give all states [time, 2, sequences, width], each as if its sequence were alone.

    ONNX Runtime rounds inputs and states to 256 steps between the least and the greatest in the
    batch. So the inputs are clipped to ±`reach`, and gain two columns that hold just those values.
    """
    low, high = np.float32(-reach), np.float32(reach)
    inputs = graph.Clip(inputs, low, high)
    for edge in (low, high):
        inputs = graph.Pad(inputs, np.array([0, 0, 0, 0, 0, 1]), edge)
    wider = _with_extremes(layer)
    from_input, *input_scaling = _in_8_bits(wider.from_input)
    from_state, *state_scaling = _in_8_bits(wider.from_state)
    unused = ["", "", ""]  # the first state, the first cell and the peepholes
    given: list[Operand] = [inputs, from_input, from_state, wider.both_biases, lengths, *unused]
    (both,) = graph.node(
        "DynamicQuantizeLSTM", [*given, *input_scaling, *state_scaling], 1, **wider.settings
    )
    return graph.Slice(both, np.array([0]), np.array([-2]), np.array([3]))


def _with_extremes(layer: _Layer) -> _Layer:
    """Add two inputs and two units, none of which any unit reads.

    The units' gates are wide open, so after t steps their states are ±tanh(t), which no other
    state can pass. The rounding of states thus depends on the step alone.
    """

    def widened(weight: Floats, rows: int) -> Floats:
        by_gate = weight.reshape(2, weight.shape[1], 4, -1)
        padded = np.pad(by_gate, [(0, 0), (0, rows), (0, 0), (0, 2)])
        return padded.reshape(2, padded.shape[1], -1)

    bias = widened(layer.bias[:, None], 0).reshape(2, 4, -1)
    bias[:, :, -2:] = _OPEN
    bias[:, 3, -1] = -_OPEN  # The last unit's cell falls, while the other's rises.
    return _Layer(widened(layer.from_input, 2), widened(layer.from_state, 2), bias.reshape(2, -1))


def _reach(architecture: Architecture, weights: Weights, *, has_lookups: bool) -> float:
    """Estimate how far from 0 a token's input gets. A word's features add up like a random walk."""
    reaches = []
    if architecture.characters:
        reaches.append(1.0)
    if has_lookups:
        reaches.append(_LOOKUP_REACH)
    if architecture.features:
        reaches.append(len(architecture.features) ** 0.5 * _largest(weights[TABLE]))
    return max(reaches)


def _largest(table: Floats) -> float:
    return float(max(table.max(), -table.min()))


def _in_8_bits(weight: Floats) -> tuple[NDArray[Any], ...]:
    """Round weights [2, inputs, gates] to whole numbers, and give each gate's scale and zero."""
    scales = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT + 1e-12
    rounded = np.rint(weight / scales[:, None]).astype(np.int8)
    return rounded, scales, np.zeros_like(scales, np.int8)
