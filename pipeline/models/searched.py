"""The network that a `Layout` describes, as an encoder and a decoder."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.blocks import build_block
from pipeline.models.head import Head
from pipeline.models.layout import Layout


def build_blocks(layout: Layout, level: int, role: str) -> nn.Sequential:
    wanted = (placed for placed in layout.placed() if (placed.level, placed.role) == (level, role))
    return nn.Sequential(*map(build_block, wanted))


class _Stem(nn.Sequential):
    """One cell for each square of pixels. Its batch norm stands in for a mean and a deviation."""

    def __init__(self, stride: int, width: int) -> None:
        cells = nn.Conv2d(3, width, stride, stride, bias=False)
        super().__init__(cells, nn.BatchNorm2d(width), nn.ReLU(inplace=True))
        self.stride = stride

    def forward(self, input: Tensor) -> Tensor:
        below, right = (-side % self.stride for side in input.shape[2:])
        if below or right:
            input = functional.pad(input, (0, right, 0, below), mode="replicate")
        # Nearly a logarithm, which Core ML lacks: an edge in shadow then looks as it does in light.
        return super().forward((input + 0.01).sqrt().sqrt() - 0.75)


class _Position(nn.Module):
    """Adds the row, and the distance from the middle column: depth follows both."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.row, self.column = (nn.Parameter(0.3 * torch.randn(channels)) for _ in range(2))

    def forward(self, x: Tensor) -> Tensor:
        rows, columns = (
            (2 * torch.arange(side, device=x.device) + 1) / side - 1 for side in x.shape[2:]
        )
        place = rows[:, None, None] * self.row + (columns.abs()[:, None] - 0.5) * self.column
        return x + place[None].permute(0, 3, 1, 2).to(x.dtype)


class _Context(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.summary = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(channels, channels, 1))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.summary(x)


class SearchedEncoder(nn.Module):
    mean, std = (0.0,) * 3, (1.0,) * 3

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.channels = tuple(scale.encoder[-1].width for scale in layout.scales)
        self.scales = nn.ModuleList(self._scale(layout, n) for n in range(len(layout.scales)))

    def _scale(self, layout: Layout, level: int) -> nn.Sequential:
        steps, down = nn.Sequential(), layout.scales[level].down
        if down:
            steps.extend([nn.MaxPool2d(3, 2, 1), build_blocks(layout, level, "down")])
        elif layout.stride > 1:
            steps.append(_Stem(layout.stride, layout.stem_width))
        if layout.position:
            steps.append(_Position(down.width if down else layout.entry_width))
        steps.append(build_blocks(layout, level, "encoder"))
        if layout.context and level == len(layout.scales) - 1:
            steps.append(_Context(self.channels[-1]))
        return steps

    def forward(self, image: Tensor) -> list[Tensor]:
        """(B, 3, H, W) in 0..1, of any size, to each scale's features, the finest first."""
        features = [image]
        for scale in self.scales:
            features.append(scale(features[-1]))
        return features[1:]


class SearchedDecoder(nn.Module):
    """Holds the finest head alone: the others serve training, which builds them."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        levels = range(len(layout.scales))
        self.layout = layout
        self.scales = nn.ModuleList(build_blocks(layout, level, "decoder") for level in levels)
        self.ups = nn.ModuleList(build_blocks(layout, level, "up") for level in levels[1:])
        self.head = build_blocks(layout, 0, "head")
        self.detail = None
        if layout.stride > 1:  # the light last scale: each cell corrects its own pixels
            self.detail = Head(layout.scales[0].decoder[-1].width, layout.stride**2, 1, bias=False)
            nn.init.zeros_(self.detail.weight)

    def forward(self, image: Tensor, features: list[Tensor]) -> list[Tensor]:
        finest = self.decode(features)[0]
        return [self.spread(self.head(finest), finest, image.shape[2:])]

    def decode(self, features: list[Tensor]) -> list[Tensor]:
        """What each scale's head reads, the finest first."""
        decoded = [self.scales[-1](features[-1])]
        for level in reversed(range(len(self.ups))):
            raised = self._raise(level, decoded[0], features[level].shape[2:])
            decoded.insert(0, self.scales[level](torch.cat([features[level], raised], dim=1)))
        return decoded

    def _raise(self, level: int, coarse: Tensor, size: torch.Size) -> Tensor:
        block = self.layout.scales[level + 1].up
        if block and block.pointwise:
            return functional.interpolate(self.ups[level](coarse), size)
        return self.ups[level](functional.interpolate(coarse, size))

    def spread(self, cells: Tensor, finest: Tensor, size: torch.Size) -> Tensor:
        """The head's logits for the cells, to fp32 (B, 1, H, W) logits for the pixels."""
        if self.detail is None:
            return cells
        stride, (height, width) = self.layout.stride, size
        smooth = functional.interpolate(cells, scale_factor=stride, mode="bilinear")
        logits = smooth + functional.pixel_shuffle(self.detail(finest), stride)
        return logits if logits.shape[2:] == (height, width) else logits[..., :height, :width]
