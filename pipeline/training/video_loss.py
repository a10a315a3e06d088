"""What unlabelled video teaches: a depth map must explain how the neighbouring frames look."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from pipeline.geometry.warp import invert, rigid_transform, sample, warp
from pipeline.losses.photometric import PhotometricError, least_error, smoothness
from pipeline.losses.points import point_loss, point_scale
from pipeline.models.pose import PoseNetwork
from pipeline.runtime.device import Hardware
from pipeline.training.batches import VideoBatch, as_images


def predicted_transforms(pose: PoseNetwork, batch: VideoBatch, hardware: Hardware) -> list[Tensor]:
    """(B, 4, 4) from the target to the earlier frame, and to the later one."""
    earlier, target, later = (as_images(batch.jittered(frame)) for frame in range(3))
    with hardware.autocast():
        motions = pose(earlier, target), pose(target, later)
    arriving, leaving = (rigid_transform(motion[:, :3], motion[:, 3:]) for motion in motions)
    return [invert(arriving), leaving]


def match_points(inverse_depth: Tensor, batch: VideoBatch) -> tuple[Tensor, list[Tensor]]:
    """The loss on the solved points, and the solved transforms in the prediction's scale."""
    _, _, solved, uncertainty, real = batch.points.unbind(2)
    predicted = sample(inverse_depth, batch.points[:, None, :, :2]).flatten(1)
    scale = point_scale(predicted, solved, uncertainty, real > 0)
    turn, shift = batch.transforms.split([3, 1], dim=3)
    transforms = torch.cat([turn, shift / scale[..., None, None]], dim=3)
    return point_loss(predicted / scale, solved, uncertainty, real > 0), list(transforms.unbind(1))


def image_losses(
    sigmas: list[Tensor],
    to_inverse_depth: Callable[[Tensor], Tensor],
    transforms: list[Tensor],
    batch: VideoBatch,
) -> dict[str, Tensor]:
    """The photometric and smoothness terms, each a mean over the decoder's scales."""
    earlier, target, later = (as_images(frame).contiguous() for frame in batch.frames.unbind(1))
    error = PhotometricError(target)
    unwarped = torch.minimum(error(earlier), error(later))
    unwarped = unwarped + 1e-5 * torch.randn_like(unwarped[:1])  # breaks ties with the warped ones
    unwarped = unwarped * batch.still  # 0 always wins, which keeps movers out
    photometric = smooth = target.new_zeros(())
    for scale, sigma in enumerate(sigmas):
        full = functional.interpolate(sigma, target.shape[2:], mode="bilinear") if scale else sigma
        inverse_depth = to_inverse_depth(full)
        warped = [
            error(warp(source, inverse_depth, transform, batch.intrinsics))
            for source, transform in zip((earlier, later), transforms, strict=True)
        ]
        photometric = photometric + least_error(warped, unwarped)
        small = functional.avg_pool2d(target, 2**scale) if scale else target
        smooth = smooth + smoothness(sigma, small) / 2**scale
    return {"photometric": photometric / len(sigmas), "smoothness": smooth / len(sigmas)}
