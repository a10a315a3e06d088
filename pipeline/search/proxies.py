"""Scores of an untrained network, from one small batch. All are positive, and higher is better."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.depth import DepthModel
from pipeline.models.searched import SearchedDecoder
from pipeline.training.batches import LabelBatch, as_images

PICTURES = 16  # so that a unit's code over the batch fits one small integer
RIDGE = 1e-2


def _codes(model: DepthModel, batch: LabelBatch, use: Callable[[Tensor], None]) -> None:
    """Gives `use` each ReLU's (B, units) pattern of which units fire."""
    for layer in model.modules():
        if isinstance(layer, nn.ReLU):
            layer.register_forward_hook(lambda _, __, out: use((out > 0).flatten(1)))
    model(as_images(batch.image))


def _kernel(model: DepthModel, batch: LabelBatch) -> Tensor:
    """(B, B): how many units fire alike for each two pictures."""
    kernel = torch.eye(len(batch.image), dtype=torch.float64)  # finite even if pictures repeat

    def add(code: Tensor) -> None:
        signs = 2 * code.float() - 1
        kernel.add_(((signs @ signs.T).double() + code.shape[1]) / 2)

    _codes(model, batch, add)
    return kernel


def naswot(model: DepthModel, batch: LabelBatch) -> float:
    """Mellor et al.: the log-determinant of the kernel of the pictures' activation codes."""
    return float(_kernel(model, batch).logdet())


def contrast(model: DepthModel, batch: LabelBatch) -> float:
    """NASWOT for each unit, in 0..1. NASWOT itself mostly counts units, which make a net slow."""
    kernel = _kernel(model, batch)
    return float(((kernel / kernel[0, 0]).logdet() / len(kernel)).exp())


def swap(model: DepthModel, batch: LabelBatch) -> float:
    """Peng et al.: how many different patterns the units make across the pictures."""
    bits = 2.0 ** torch.arange(len(batch.image))
    seen = torch.zeros(2 ** len(batch.image), dtype=torch.bool)

    def add(code: Tensor) -> None:
        seen[(bits @ code.float()).long()] = True

    _codes(model, batch, add)
    return float(seen.sum())


def probe(model: DepthModel, batch: LabelBatch) -> float:
    """How well least squares reads log depth from the features that the finest head gets.

    It is fitted on half of the pictures and scored on the others, as one over the mean error.
    """
    assert isinstance(model.decoder, SearchedDecoder)
    features = model.decoder.decode(model.encoder(as_images(batch.image)))[0]
    depth = functional.interpolate(batch.depth, features.shape[2:], mode="nearest-exact")[:, 0]
    features = functional.pad(features.permute(0, 2, 3, 1), (0, 1), value=1.0).double()
    target = depth.clamp(*model.card.architecture.depth_range).log().double()
    halves = zip(features.chunk(2), target.chunk(2), (depth > 0).chunk(2), strict=True)
    (x, y), (other_x, other_y) = ((x[known], y[known]) for x, y, known in halves)
    ridge = RIDGE * (len(x) + 1) * torch.eye(x.shape[1])
    weights = torch.linalg.solve(x.T @ x + ridge, x.T @ (y - y.mean()))
    return 1 / (float((other_x @ weights + y.mean() - other_y).abs().mean().nan_to_num()) + 1e-6)


PROXIES = {proxy.__name__: torch.no_grad()(proxy) for proxy in (naswot, contrast, swap, probe)}
