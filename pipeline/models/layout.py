"""A searched network's description: a pyramid of scales, each made of blocks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, model_validator

from pipeline.runtime.files import digest_values
from pipeline.runtime.settings import Settings

MAX_SCALES = 5
Width = Annotated[int, Field(ge=1, le=1024)]


class Block(Settings):
    """Layers of one operation. The width changes in the last of them."""

    op: Literal["conv", "sepconv", "mbconv"] = "conv"
    layers: Annotated[int, Field(ge=1, le=8)] = 1
    kernel: Literal[1, 3, 5, 7] = 3
    expansion: Annotated[int, Field(ge=1, le=8)] = 1
    se: bool = False
    width: Width = 1

    @model_validator(mode="after")
    def _check_expansion(self) -> Block:
        if self.expansion > 1 and self.op != "mbconv":
            raise ValueError("only mbconv has an expansion")
        return self

    @property
    def pointwise(self) -> bool:
        """Such a block gives the same result before enlarging as after, for a quarter the work."""
        return self.kernel == 1 and not self.se

    def widths(self, inputs: int) -> list[tuple[int, int]]:
        """Each layer's input and output channels."""
        return [(inputs, inputs)] * (self.layers - 1) + [(inputs, self.width)]

    @staticmethod
    def squeezed(channels: int) -> int:
        return max(1, channels // 4)


class Scale(Settings):
    down: Block | None = None
    encoder: Annotated[tuple[Block, ...], Field(min_length=1, max_length=2)]
    decoder: Annotated[tuple[Block, ...], Field(min_length=1, max_length=2)]
    head: Block = Block(kernel=1)
    up: Block | None = None


class Placed(NamedTuple):
    """A block in its network."""

    level: int  # of its scale; 0 is the finest
    role: str  # the field of `Scale` that holds it
    block: Block
    inputs: int


class Layout(Settings):
    stride: Literal[1, 2, 4, 8] = 1  # of the finest scale; above 1, a stem makes cells of pixels
    stem_width: Width = 16
    position: bool = False  # tell each scale where in the picture it is
    context: bool = False  # tell the coarsest scale about the whole picture
    scales: Annotated[tuple[Scale, ...], Field(min_length=1, max_length=MAX_SCALES)]

    @model_validator(mode="after")
    def _check_scales(self) -> Layout:
        for level, scale in enumerate(self.scales):
            if {scale.down is None, scale.up is None} != {level == 0}:
                raise ValueError("every scale but the first has a `down` and an `up` block")
            if scale.head.width != 1:
                raise ValueError("a head gives depth, so its width is 1")
        return self

    @property
    def name(self) -> str:
        return digest_values(self.model_dump())[:10]

    @property
    def entry_width(self) -> int:
        return self.stem_width if self.stride > 1 else 3

    def placed(self) -> Iterator[Placed]:
        """Every block, with the number of channels that reach it."""
        width = self.entry_width
        for level, scale in enumerate(self.scales):
            entering = [("down", scale.down)] if scale.down else []
            for role, block in (*entering, *(("encoder", block) for block in scale.encoder)):
                yield Placed(level, role, block, width)
                width = block.width
        from_below = 0
        for level, scale in reversed(list(enumerate(self.scales))):
            width = scale.encoder[-1].width + from_below
            for block in scale.decoder:
                yield Placed(level, "decoder", block, width)
                width = block.width
            yield Placed(level, "head", scale.head, width)
            if scale.up:
                yield Placed(level, "up", scale.up, width)
                from_below = scale.up.width
