"""An ONNX graph in 8-bit integers, where that costs little accuracy."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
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
    """`examples` set the range of each activation."""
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
            # A transformer's residual stream has outliers that 8 bits cannot hold.
            extra_options={"OpTypesToExcludeOutputQuantization": ["MatMul"]},
        )
        return onnx.load(result)


def _is_no_advice(record: logging.LogRecord) -> bool:
    """The quantiser asks for an optimised graph, which the exporter has already made."""
    return "pre-processing" not in record.getMessage()


def _integer_nodes(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """Layers with weights, and the glue between convolutions."""
    weights = {weight.name for weight in graph.initializer}
    nodes: list[onnx.NodeProto] = []
    integers: set[str] = set()
    for node in _before_the_heads(graph):
        operands = set(node.input) - weights - {""}
        if node.op_type == "Conv" or (node.op_type in _GLUE and operands <= integers):
            nodes.append(node)
            integers.update(node.output)
        elif node.op_type == "MatMul" and node.input[1] in weights and nodes:
            nodes.append(node)  # but not the very first, which resize the picture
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
