"""The paper's decoder: features to fp32 (B, 1, h, w) logits of σ, the finest scale first."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.head import Head


def _reflected(inputs: int, outputs: int) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, 3, padding=1, padding_mode="reflect")
    return nn.Sequential(conv, nn.ELU(inplace=True))


class PyramidDecoder(nn.Module):
    """The paper's five-level decoder, with an output at each of four scales."""

    WIDTHS = (16, 32, 64, 128, 256)

    def __init__(self, channels: tuple[int, ...]) -> None:
        super().__init__()
        below, skips = (*self.WIDTHS[1:], channels[-1]), (0, *channels[:-1])
        self.upconvs = nn.ModuleList(map(_reflected, below, self.WIDTHS))
        joined = [width + skip for width, skip in zip(self.WIDTHS, skips, strict=True)]
        self.iconvs = nn.ModuleList(map(_reflected, joined, self.WIDTHS))
        self.heads = nn.ModuleList(
            Head(width, 1, 3, padding=1, padding_mode="reflect") for width in self.WIDTHS[:4]
        )

    def forward(self, image: Tensor, features: list[Tensor]) -> list[Tensor]:
        x, logits = features[-1], []
        for level in reversed(range(len(self.WIDTHS))):
            x = functional.interpolate(self.upconvs[level](x), scale_factor=2)
            x = self.iconvs[level](torch.cat([x, features[level - 1]], dim=1) if level else x)
            if level < len(self.heads):
                logits.append(self.heads[level](x))
        return logits[::-1]
