"""The default decoder: features and the image to fp32 (B, 1, H, W) logits of σ."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.head import Head


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, 3, stride, padding=1)
    nn.init.kaiming_normal_(conv.weight, nonlinearity="relu")
    return nn.Sequential(conv, nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = nn.Sequential(_conv(width, width), nn.Conv2d(width, width, 3, padding=1))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.change(x)


class _Doubling(nn.Module):
    """Twice the resolution: each coarse cell proposes four fine ones, and the image joins in."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.spread = nn.ConvTranspose2d(inputs, outputs, 2, 2)
        self.refine = _Residual(outputs)

    def forward(self, coarse: Tensor, detail: Tensor) -> Tensor:
        return self.refine(self.spread(coarse) + detail)


class GuidedDecoder(nn.Module):
    """For a transformer's coarse features: a small network on the image supplies the edges.

    Depth is decoded at a quarter of the size. Each pixel then chooses among the nine nearest
    coarse values, which can make a step one pixel wide where interpolation would blur it.
    """

    WIDTH, FACTOR = 128, 4
    START_LOGIT = -2.2  # a depth of about 1, where the sigmoid still acts as an exponential

    def __init__(self, channels: tuple[int, ...]) -> None:
        super().__init__()
        self.see_quarter = nn.Sequential(_conv(3 * self.FACTOR**2, 48), _conv(48, 48))
        self.see_eighth = _conv(48, 64, stride=2)
        self.project = nn.Conv2d(sum(channels), self.WIDTH, 1)
        self.context = nn.Linear(self.WIDTH, self.WIDTH)
        self.coarse = nn.Sequential(_Residual(self.WIDTH), _Residual(self.WIDTH))
        self.to_eighth, self.to_quarter = _Doubling(self.WIDTH, 64), _Doubling(64, 48)
        self.coarse_head, self.head = Head(self.WIDTH, 1, 1), Head(48, 1, 1)
        self.choose = nn.Conv2d(2 * 48, 9 * self.FACTOR**2, 1)
        for head in (self.coarse_head, self.head):
            head.weight.data *= 0.1

    def forward(self, image: Tensor, features: list[Tensor]) -> list[Tensor]:
        cells = functional.pixel_unshuffle((image - 0.45) / 0.225, self.FACTOR)
        quarter = self.see_quarter(cells.contiguous(memory_format=torch.channels_last))
        x = self.project(torch.cat(features, dim=1))
        x = self.coarse(x + self.context(x.relu().mean(dim=(2, 3)))[..., None, None])
        coarse = functional.interpolate(self.coarse_head(x), scale_factor=4, mode="bilinear")
        x = self.to_quarter(self.to_eighth(x, self.see_eighth(quarter)), quarter)
        logits = coarse + self.head(x) + self.START_LOGIT
        return [self._upsample(logits, self.choose(torch.cat([x.relu(), quarter], dim=1)))]

    def _upsample(self, logits: Tensor, choices: Tensor) -> Tensor:
        height, width = logits.shape[2:]
        padded = functional.pad(logits, (1, 1, 1, 1), mode="replicate")[:, 0]
        around = [padded[:, y : y + height, x : x + width] for y in range(3) for x in range(3)]
        # (B, h, w, 9, 16): the layout that the convolution left, so nothing is copied.
        weights = choices.permute(0, 2, 3, 1).unflatten(3, (9, -1)).float().softmax(dim=3)
        fine = (weights * torch.stack(around, dim=3)[..., None]).sum(dim=3)
        return functional.pixel_shuffle(fine.permute(0, 3, 1, 2), self.FACTOR)
