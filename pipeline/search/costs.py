"""What a layout costs, counted without building it. Of the heads, only the finest counts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pipeline.models.layout import Block, Layout


class Convolution(NamedTuple):
    inputs: int
    outputs: int
    kernel: int
    cells: int  # of its output
    extras: int  # parameters for each output: 2 for batch norm, 1 for a bias
    depthwise: bool = False

    @property
    def weights(self) -> int:
        return self.kernel**2 * self.outputs * (1 if self.depthwise else self.inputs)

    @property
    def macs(self) -> int:
        return self.weights * self.cells


def convolutions(layout: Layout, size: tuple[int, int]) -> Iterator[Convolution]:
    def cells(level: int) -> int:
        stride = layout.stride << level
        return -(-size[0] // stride) * -(-size[1] // stride)

    if layout.stride > 1:
        yield Convolution(3, layout.stem_width, layout.stride, cells(0), 2)
        yield Convolution(layout.scales[0].decoder[-1].width, layout.stride**2, 1, cells(0), 0)
    if layout.context:
        width = layout.scales[-1].encoder[-1].width
        yield Convolution(width, width, 1, 1, 1)
    for level, role, block, inputs in layout.placed():
        if role == "head" and level:
            continue
        runs_at = level - 1 if role == "up" and not block.pointwise else level
        for number, widths in enumerate(block.widths(inputs), start=1):
            logits = role == "head" and number == block.layers
            yield from _layer(block, *widths, cells(runs_at), logits)


def _layer(
    block: Block, inputs: int, outputs: int, cells: int, logits: bool
) -> Iterator[Convolution]:
    hidden = inputs * block.expansion
    if block.op == "mbconv":
        yield Convolution(inputs, hidden, 1, cells, 2)
    if block.op != "conv":
        yield Convolution(hidden, hidden, block.kernel, cells, 2, depthwise=True)
    if block.se:
        yield Convolution(hidden, block.squeezed(hidden), 1, 1, 1)
        yield Convolution(block.squeezed(hidden), hidden, 1, 1, 1)
    kernel = block.kernel if block.op == "conv" else 1
    yield Convolution(hidden, outputs, kernel, cells, 1 if logits else 2)


def count_parameters(layout: Layout) -> int:
    total = sum(conv.weights + conv.extras * conv.outputs for conv in convolutions(layout, (1, 1)))
    entries = (scale.down.width if scale.down else layout.entry_width for scale in layout.scales)
    return total + (2 * sum(entries) if layout.position else 0)


def count_macs(layout: Layout, size: tuple[int, int]) -> int:
    """The convolutions' multiply-adds for one picture of this width and height."""
    return sum(conv.macs for conv in convolutions(layout, size))
