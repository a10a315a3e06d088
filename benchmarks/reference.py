"""The paper's stage-1 loss, written plainly. Tests hold the tuned one to it."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

from pipeline.models.depth import DepthModel
from pipeline.models.pose import PoseNetwork


def plain_loss(
    model: DepthModel, pose: PoseNetwork, frames: list[Tensor], jittered: list[Tensor], k: Tensor
) -> Tensor:
    """`frames` and `jittered` are the earlier, target and later (B, 3, H, W); `k` is (B, 3, 3)."""
    earlier, target, later = frames
    model.decoder.eval()  # its plain layers
    sigmas = model.sigmas(jittered[1], model.encoder(jittered[1]))
    to_earlier = _transform(pose(jittered[0], jittered[1])).inverse()
    to_later = _transform(pose(jittered[1], jittered[2]))
    total = target.new_zeros(())
    for scale, sigma in enumerate(sigmas):
        full = functional.interpolate(sigma, target.shape[2:], mode="bilinear")
        depth = 1 / (0.01 + 9.99 * full)
        errors = []
        for source, transform in ((earlier, to_earlier), (later, to_later)):
            errors.append(plain_error(_warp(source, depth, transform, k), target))
            errors.append(plain_error(source, target) + 1e-5 * torch.randn_like(depth))
        total = total + torch.cat(errors, dim=1).min(dim=1).values.mean()
        total = total + 1e-3 / 2**scale * _smoothness(
            sigma, functional.avg_pool2d(target, 2**scale)
        )
    return total / len(sigmas)


def _transform(motion: Tensor) -> Tensor:
    x, y, z = motion[:, :3].unbind(1)
    zero = torch.zeros_like(x)
    cross = torch.stack([zero, -z, y, z, zero, -x, -y, x, zero], dim=1).view(-1, 3, 3)
    transform = torch.eye(4, device=motion.device).repeat(len(motion), 1, 1)
    transform[:, :3, :3] = torch.linalg.matrix_exp(cross)
    transform[:, :3, 3] = motion[:, 3:]
    return transform


def _warp(source: Tensor, depth: Tensor, transform: Tensor, k: Tensor) -> Tensor:
    height, width = depth.shape[2:]
    rows, columns = (torch.arange(n, device=depth.device).float() for n in (height, width))
    y, x = torch.meshgrid(rows, columns, indexing="ij")
    points = k.inverse() @ torch.stack([x, y, torch.ones_like(x)]).flatten(1) * depth.flatten(2)
    seen = k @ (transform[:, :3, :3] @ points + transform[:, :3, 3:])
    u, v = (seen[:, :2] / (seen[:, 2:] + 1e-7)).unflatten(2, (height, width)).unbind(1)
    grid = torch.stack([u / (width - 1), v / (height - 1)], dim=3) * 2 - 1
    return functional.grid_sample(source, grid, padding_mode="border", align_corners=True)


def plain_error(image: Tensor, target: Tensor) -> Tensor:
    x, y = (functional.pad(picture, (1, 1, 1, 1), mode="reflect") for picture in (image, target))
    mx, my, xx, yy, xy = (functional.avg_pool2d(v, 3, 1) for v in (x, y, x * x, y * y, x * y))
    above = (2 * mx * my + 1e-4) * (2 * (xy - mx * my) + 9e-4)
    below = (mx**2 + my**2 + 1e-4) * (xx - mx**2 + yy - my**2 + 9e-4)
    distance = ((1 - above / below) / 2).clamp(0, 1)
    return 0.85 * distance.mean(1, True) + 0.15 * (image - target).abs().mean(1, True)


def _smoothness(sigma: Tensor, image: Tensor) -> Tensor:
    sigma = sigma / (sigma.mean((2, 3), True) + 1e-7)
    across = (sigma[..., 1:] - sigma[..., :-1]).abs()
    down = (sigma[..., 1:, :] - sigma[..., :-1, :]).abs()
    across = across * torch.exp(-(image[..., 1:] - image[..., :-1]).abs().mean(1, True))
    down = down * torch.exp(-(image[..., 1:, :] - image[..., :-1, :]).abs().mean(1, True))
    return across.mean() + down.mean()
