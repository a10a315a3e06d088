"""Rigid motion, and warping one view into another. Batched, differentiable, fp32."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

NEAREST = 1e-3  # a point's depth in the source view, over its depth in the target view


def rigid_transform(axis_angle: Tensor, translation: Tensor) -> Tensor:
    """(B, 3) radians and (B, 3) to (B, 4, 4), which rotates and then translates."""
    angle = (axis_angle.square().sum(1) + 1e-14).sqrt()[:, None, None]
    identity = torch.eye(3, device=axis_angle.device, dtype=axis_angle.dtype)
    cross = torch.linalg.cross(identity[None], axis_angle[:, None]) / angle
    rotation = identity + angle.sin() * cross + (1 - angle.cos()) * cross @ cross
    return _assemble(rotation, translation[:, :, None])


def invert(transform: Tensor) -> Tensor:
    """The inverse of (B, 4, 4) rigid transforms."""
    rotation = transform[:, :3, :3].mT
    return _assemble(rotation, -rotation @ transform[:, :3, 3:])


def _assemble(rotation: Tensor, translation: Tensor) -> Tensor:
    last_row = torch.eye(4, device=rotation.device, dtype=rotation.dtype)[3:]
    top = torch.cat([rotation, translation], dim=2)
    return torch.cat([top, last_row.expand(len(top), 1, 4)], dim=1)


def _grid_matrix(image: Tensor) -> Tensor:
    """(3, 3) from homogeneous pixels to `grid_sample`'s -1..1."""
    x, y, one = torch.eye(3, device=image.device, dtype=image.dtype)
    height, width = image.shape[-2:]
    return torch.stack([(2 * x + one) / width - one, (2 * y + one) / height - one, one])


def _sample_grid(image: Tensor, planes: Tensor) -> Tensor:
    """At (B, 2, h, w) places in -1..1."""
    # A NaN place crashes torch's backward pass. The gradient is still NaN, so the step is skipped.
    planes.detach().nan_to_num_()
    grid = planes.permute(0, 2, 3, 1)
    return functional.grid_sample(image, grid, padding_mode="border", align_corners=False)


def sample(image: Tensor, pixels: Tensor) -> Tensor:
    """Bilinear values of (B, C, H, W) at (B, h, w, 2) pixels; outside repeats the border."""
    matrix = _grid_matrix(image)[:2, :, None, None]
    scale = matrix[:, 0] + matrix[:, 1]
    return _sample_grid(image, pixels.permute(0, 3, 1, 2) * scale + matrix[:, 2])


def _project(inverse_depth: Tensor, projection: Tensor, intrinsics: Tensor) -> Tensor:
    """The target's pixels through a (B, 3, 4) projection: (B, 2, H, W)."""
    height, width = inverse_depth.shape[-2:]
    fx, _, cx, _, fy, cy, *_ = intrinsics.flatten(1)[..., None, None, None].unbind(1)
    columns = (torch.arange(width, device=projection.device) - cx) / fx
    rows = (torch.arange(height, device=projection.device)[:, None] - cy) / fy

    def apply(row: Tensor) -> Tensor:
        across, down, ahead, shift = row[..., None, None, None].unbind(1)
        return torch.addcmul(across * columns + (down * rows + ahead), shift, inverse_depth)

    x, y, z = map(apply, projection.unbind(1))
    # Points behind the source camera land far outside its image.
    nearness = functional.threshold(z, NEAREST, NEAREST).reciprocal()
    return torch.cat([x * nearness, y * nearness], dim=1)


def warp(source: Tensor, inverse_depth: Tensor, transform: Tensor, intrinsics: Tensor) -> Tensor:
    """The target view, painted with the (B, C, H, W) source image.

    inverse_depth: (B, 1, H, W) of the target; 0 is infinitely far.
    transform: (B, 4, 4) from target to source coordinates, in the depth's unit.
    intrinsics: (B, 3, 3), shared by both views.
    """
    projection = _grid_matrix(source) @ intrinsics @ transform[:, :3]
    return _sample_grid(source, _project(inverse_depth, projection, intrinsics))
