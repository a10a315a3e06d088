"""An ONNX graph in 8-bit integers, where that costs little accuracy."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

Inputs = dict[str, np.ndarray]
# Between two integer convolutions these stay in integers, which saves converting there and back.
_GLUE = {"Relu", "Clip", "Add", "Mul", "Concat", "Resize", "MaxPool"}


class _Reader(CalibrationDataReader):
    def __init__(self, examples: Iterator[Inputs]) -> None:
        self._examples = examples

    def get_next(self) -> Inputs | None:
        return next(self._examples, None)


def quantise(graph: onnx.ModelProto, examples: Iterator[Inputs]) -> onnx.ModelProto:
    """Weights and activations. `examples` set the range of each activation."""
    nodes = _integer_nodes(graph.graph)
    logging.getLogger().addFilter(_is_no_advice)
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(graph, source)
        quantize_static(
            source,
            result,
            _Reader(examples),
            op_types_to_quantize=sorted({node.op_type for node in nodes}),
            nodes_to_quantize=[node.name for node in nodes],
            per_channel=True,
            reduce_range=True,  # full-range weights overflow on x86 processors without VNNI
            activation_type=QuantType.QUInt8,
        )
        return onnx.load(result)


def quantise_weights(graph: onnx.GraphProto) -> None:
    """For a transformer, whose activations have outliers that 8 bits cannot hold.

    The file shrinks as much. A runtime restores the floats as it loads it.
    """
    stored = {weight.name: weight for weight in graph.initializer}
    # The products before the first convolution resize the picture.
    layers = dropwhile(lambda node: node.op_type != "Conv", _before_the_heads(graph))
    summed_axes = {
        node.input[1]: (1, 2, 3) if node.op_type == "Conv" else (0,)
        for node in layers
        if node.op_type in ("Conv", "MatMul") and node.input[1] in stored
    }
    for name, axes in summed_axes.items():
        values = numpy_helper.to_array(stored[name])
        step = np.abs(values).max(axis=axes, keepdims=True).clip(1e-12) / np.float32(127)
        levels, floats, steps = (f"{name}.{part}" for part in ("levels", "floats", "steps"))
        stored[name].CopyFrom(numpy_helper.from_array(np.rint(values / step).astype("i1"), levels))
        graph.initializer.append(numpy_helper.from_array(step, steps))
        graph.node.insert(0, helper.make_node("Mul", [floats, steps], [name]))
        graph.node.insert(
            0, helper.make_node("Cast", [levels], [floats], to=onnx.TensorProto.FLOAT)
        )


def _is_no_advice(record: logging.LogRecord) -> bool:
    """The quantiser asks for an optimised graph, which the exporter has already made."""
    return "pre-processing" not in record.getMessage()


def _integer_nodes(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """Convolutions, and the glue between them."""
    weights = {weight.name for weight in graph.initializer}
    nodes: list[onnx.NodeProto] = []
    integers: set[str] = set()
    for node in _before_the_heads(graph):
        operands = set(node.input) - weights - {""}
        if node.op_type == "Conv" or (node.op_type in _GLUE and operands <= integers):
            nodes.append(node)
            integers.update(node.output)
    return nodes


def _before_the_heads(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """The last convolutions and all after them stay in floats: 256 levels would show as steps."""
    nodes, convolved = [], set[str]()
    for node in reversed(graph.node):
        if feeds_one := not convolved.isdisjoint(node.output):
            nodes.append(node)
        if feeds_one or node.op_type == "Conv":
            convolved.update(node.input)
    return nodes[::-1]
