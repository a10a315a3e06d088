"""The paper's decoder: features to fp32 (B, 1, h, w) logits of σ, the finest scale first."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.head import Head

_REPEAT, _REFLECT = 1, 2  # kinds of padding, by how far in a border pixel's source lies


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
        """Training takes a cheaper way to the same numbers; this one exports as plain layers."""
        if self.training:
            return self._folded(features)
        x, logits = features[-1], []
        for level in reversed(range(len(self.WIDTHS))):
            x = functional.interpolate(self.upconvs[level](x), scale_factor=2)
            x = self.iconvs[level](torch.cat([x, features[level - 1]], dim=1) if level else x)
            if level < len(self.heads):
                logits.append(self.heads[level](x))
        return logits[::-1]

    def _folded(self, features: list[Tensor]) -> list[Tensor]:
        """Nothing is upsampled or concatenated, and each level comes out ready padded."""
        padded, logits = _pad(features[-1], _REFLECT), []
        for level in reversed(range(len(self.WIDTHS))):
            upconv, iconv = self.upconvs[level][0], self.iconvs[level][0]  # type: ignore[index]
            x = functional.elu_(functional.conv2d(padded, upconv.weight, upconv.bias))
            own, skip = iconv.weight.tensor_split([self.WIDTHS[level]], dim=1)
            x = _convolve_doubled(x, own, iconv.bias)
            if level:
                x += functional.conv2d(_pad(features[level - 1], _REFLECT), skip, padding=1)
            padded = functional.elu_(_FillBorder.apply(x, _REFLECT))
            if level < len(self.heads):
                logits.append(_apply_head(self.heads[level], padded))
        return logits[::-1]


class _FillBorder(torch.autograd.Function):
    """Overwrites the outermost pixels with those `inset` further in."""

    @staticmethod
    def forward(context: Any, x: Tensor, inset: int) -> Tensor:
        context.inset = inset
        context.mark_dirty(x)
        for lines in (x, x.mT):
            lines[..., 0], lines[..., -1] = lines[..., inset], lines[..., -1 - inset]
        return x

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        gradient, inset = gradients[0].clone(), context.inset
        for lines in (gradient.mT, gradient):
            for outer, inner in ((0, inset), (-1, -1 - inset)):
                lines[..., inner] += lines[..., outer]
                lines[..., outer] = 0
        return gradient, None


def _pad(x: Tensor, inset: int) -> Tensor:
    """By one pixel. torch's own reflection goes through fp32 under autocast, and is slow."""
    return _FillBorder.apply(functional.pad(x, (1, 1, 1, 1)), inset)


def _convolve_doubled(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """A reflected 3×3 convolution of `x` at twice its size, inside a spare border of one pixel.

    Neighbouring taps fall on copies of one pixel, so adding their weights first saves 5/9.
    """
    for axis in (2, 3):
        first, middle, last = weight.unbind(axis)
        weight = torch.stack([last, middle + last, first + middle, first], dim=axis)
    weight = weight.transpose(0, 1).contiguous(memory_format=torch.channels_last)
    return functional.conv_transpose2d(_pad(x, _REPEAT), weight, bias, stride=2, padding=2)


def _apply_head(head: Any, padded: Tensor) -> Tensor:
    """Channel by channel: a convolution with one output would use one lane of each vector."""
    with torch.autocast(padded.device.type, enabled=False):
        filters = head.weight.transpose(0, 1)
        parts = functional.conv2d(padded.float(), filters, groups=len(filters))
        return parts.sum(1, keepdim=True) + head.bias
