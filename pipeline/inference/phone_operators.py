"""Operators that Core ML or NNAPI lack, spelt with ones that they have.

Each operator that they lack cuts the graph in two, and the data goes back to the CPU at each cut.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import onnx
import torch
from onnxscript import opset18

op: Any = opset18  # its annotations leave out the lists and numbers that it takes
Value = Any  # a tensor of the graph that is being built


def _line(x: Value, axis: int, index: int) -> Value:
    return op.Slice(x, [index], [index + 1], [axis])


def _select(x: Value, dim: int, index: int) -> Value:
    return op.Squeeze(_line(x, dim, index % x.shape[dim]), [dim])


def _pad(x: Value, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> Value:
    """`pad` is torch's: before and after, from the last axis backwards."""
    axes = [len(x.shape) - 1 - number for number in range(len(pad) // 2)]
    if mode == "constant":
        return op.Pad(x, [*pad[::2], *pad[1::2]], float(value or 0), axes)
    step, sides = {"reflect": 1, "replicate": 0}[mode], list(x.shape)
    for axis, before, after in zip(axes, pad[::2], pad[1::2], strict=True):
        first = [step * offset for offset in range(before, 0, -1)]
        last = [sides[axis] - 1 - step * offset for offset in range(1, after + 1)]
        lines = [_line(x, axis, index) for index in first + last]
        x = op.Concat(*lines[:before], x, *lines[before:], axis=axis)
    return x


def _pixel_unshuffle(x: Value, downscale_factor: int) -> Value:
    """In five dimensions, which is Core ML's limit; the usual way takes six."""
    (batch, channels, height, width), step = x.shape, downscale_factor
    rows, columns = height // step, width // step
    cells = op.Reshape(x, [batch * channels, rows, step, columns, step])
    cells = op.Transpose(cells, perm=[0, 2, 4, 1, 3])
    return op.Reshape(cells, [batch, channels * step**2, rows, columns])


def _pixel_shuffle(x: Value, upscale_factor: int) -> Value:
    """NNAPI has only the order DCR, which for a result of one channel is torch's too."""
    order = "DCR" if x.shape[1] == upscale_factor**2 else "CRD"
    return op.DepthToSpace(x, blocksize=upscale_factor, mode=order)


def _softplus(x: Value) -> Value:
    return op.Softplus(x)


def _reciprocal(x: Value) -> Value:
    return op.Div(1.0, x)


TRANSLATIONS: dict[Callable, Callable] = {
    torch.ops.aten.select.int: _select,
    torch.ops.aten.pad.default: _pad,
    torch.ops.aten.pixel_unshuffle.default: _pixel_unshuffle,
    torch.ops.aten.pixel_shuffle.default: _pixel_shuffle,
    torch.ops.aten.softplus.default: _softplus,
    torch.ops.aten.reciprocal.default: _reciprocal,
}


def name_absent_inputs(graph: onnx.GraphProto) -> None:
    """ONNX Runtime's check for phones takes a Resize's absent input for one of unknown shape."""
    resizes = [node for node in graph.node if node.op_type == "Resize"]
    for node in resizes:
        node.input[:] = [name or "absent" for name in node.input]
    if resizes:
        graph.initializer.append(onnx.helper.make_tensor("absent", onnx.TensorProto.FLOAT, [0], []))
