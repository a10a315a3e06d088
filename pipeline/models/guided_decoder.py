"""The default decoder: features and the image to fp32 (B, 1, H, W) logits of σ.

A transformer's features are coarse. `Arrangement` reads from them where things are, and
`Outlines` looks at the image to draw their edges.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.head import Head

COARSE_WIDTH, EIGHTH_WIDTH, QUARTER_WIDTH, EARLY_WIDTH = 64, 48, 32, 32
CELL = 4  # pixels a side; depth is decoded for cells, and pixels choose among them
START_LOGIT = -2.2  # a depth of about 1, where the sigmoid still acts as an exponential


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, 3, stride, padding=1)
    nn.init.kaiming_normal_(conv.weight, nonlinearity="relu")
    return nn.Sequential(conv, nn.ReLU(inplace=True))


def _quiet_head(inputs: int) -> Head:
    head = Head(inputs, 1, 1)
    head.weight.data *= 0.1
    return head


def _mean(maps: Tensor) -> Tensor:
    return maps.mean(dim=(2, 3), keepdim=True)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = nn.Sequential(_conv(width, width), nn.Conv2d(width, width, 3, padding=1))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.change(x)


class _Attention(nn.Module):
    HEADS = 2

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ask = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        asked = self.ask(x.flatten(2).mT).unflatten(2, (3, self.HEADS, -1))
        attended = functional.scaled_dot_product_attention(*asked.permute(2, 0, 3, 1, 4))
        return x + self.merge(attended.transpose(1, 2).flatten(2)).mT.unflatten(2, x.shape[2:])


class Arrangement(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.project = nn.Conv2d(channels, COARSE_WIDTH, 1)
        self.context = nn.Conv2d(COARSE_WIDTH, COARSE_WIDTH, 1)
        self.relate = nn.Sequential(
            _Residual(COARSE_WIDTH), _Attention(COARSE_WIDTH), _Residual(COARSE_WIDTH)
        )
        self.head, self.level = _quiet_head(COARSE_WIDTH), Head(COARSE_WIDTH, 1, 1)
        nn.init.zeros_(self.level.weight)

    def forward(self, features: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Hidden features and logits, both at a sixteenth of the size."""
        x = self.project(torch.cat(features, dim=1))
        # Much of what tells a render from a photograph is shared by all of a picture's patches.
        # So their mean may set the overall scale, and nothing else.
        shared = _mean(x)
        x = x - shared
        x = self.relate(x + self.context(_mean(x.relu())))
        return x, self.head(x) + self.level(shared)


class _Doubling(nn.Module):
    """Twice the resolution: each coarse cell proposes four fine ones, and the image joins in."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.spread = nn.Conv2d(inputs, 4 * outputs, 1)
        self.refine = _Residual(outputs)

    def forward(self, coarse: Tensor, detail: Tensor) -> Tensor:
        return self.refine(functional.pixel_shuffle(self.spread(coarse), 2) + detail)


class Outlines(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.see_quarter = nn.Sequential(
            _conv(3 * CELL**2, QUARTER_WIDTH), _conv(QUARTER_WIDTH, QUARTER_WIDTH)
        )
        self.see_eighth = _conv(QUARTER_WIDTH, EIGHTH_WIDTH, stride=2)
        self.see_patches = nn.Conv2d(channels, EARLY_WIDTH, 1)
        self.to_eighth = _Doubling(COARSE_WIDTH + EARLY_WIDTH + 1, EIGHTH_WIDTH)
        self.to_quarter = _Doubling(EIGHTH_WIDTH, QUARTER_WIDTH)
        self.choose = nn.Conv2d(2 * QUARTER_WIDTH, 9 * CELL**2, 1)

    def forward(
        self, image: Tensor, early: Tensor, hidden: Tensor, logits: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For each cell: hidden features, and its pixels' votes for the nine nearest cells."""
        cells = functional.pixel_unshuffle((image - 0.45) / 0.225, CELL)
        quarter = self.see_quarter(cells.contiguous(memory_format=torch.channels_last))
        relief = (logits - _mean(logits)).to(hidden.dtype)
        x = torch.cat([hidden, self.see_patches(early), relief], dim=1)
        x = self.to_quarter(self.to_eighth(x, self.see_eighth(quarter)), quarter)
        return x, self.choose(torch.cat([x.relu(), quarter], dim=1))


class GuidedDecoder(nn.Module):
    def __init__(self, channels: tuple[int, ...]) -> None:
        """The first level is an early layer's, which still knows what lies where in a patch."""
        super().__init__()
        self.arrangement, self.outlines = Arrangement(sum(channels[1:])), Outlines(channels[0])
        self.head = _quiet_head(QUARTER_WIDTH)

    def forward(self, image: Tensor, features: list[Tensor]) -> list[Tensor]:
        hidden, coarse = self.arrangement(features[1:])
        fine, votes = self.outlines(image, features[0], hidden, coarse)
        coarse = functional.interpolate(coarse, scale_factor=4, mode="bilinear")
        return [_chosen(coarse + self.head(fine) + START_LOGIT, votes)]


def _chosen(logits: Tensor, votes: Tensor) -> Tensor:
    """Each pixel's mix of nine cells: a step can be one pixel wide, where resizing would blur."""
    height, width = logits.shape[2:]
    padded = functional.pad(logits, (1, 1, 1, 1), mode="replicate")[:, 0]
    around = [padded[:, y : y + height, x : x + width] for y in range(3) for x in range(3)]
    # (B, h, w, 9, 16): the layout that the convolution left, so nothing is copied.
    weights = votes.permute(0, 2, 3, 1).unflatten(3, (9, -1)).float().softmax(dim=3)
    fine = (weights * torch.stack(around, dim=3)[..., None]).sum(dim=3)
    return functional.pixel_shuffle(fine.permute(0, 3, 1, 2), CELL)
