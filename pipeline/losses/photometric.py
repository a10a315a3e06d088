"""Stage 1's losses on images. Images are (B, 3, H, W) in 0..1."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

SSIM_SHARE, SSIM_C1, SSIM_C2 = 0.85, 1e-4, 9e-4
CPU_PIXELS = 1 << 17  # compared at once, so that the many passes over them stay in the cache


def _reflect(image: Tensor) -> Tensor:
    return functional.pad(image, (1, 1, 1, 1), mode="reflect")


def _window_sum(padded: Tensor) -> Tensor:
    """Over 3×3, by slices: several times faster than `avg_pool2d` on a CPU."""
    rows = (padded[..., :-2, :] + padded[..., 1:-1, :]).add_(padded[..., 2:, :])
    return (rows[..., :-2] + rows[..., 1:-1]).add_(rows[..., 2:])


def _scale_border(image: Tensor, factor: float) -> Tensor:
    """In place. The corners are scaled twice."""
    for edge in (image[..., 0, :], image[..., -1, :], image[..., 0], image[..., -1]):
        edge.mul_(factor)
    return image


class _Target:
    """The target's parts of SSIM. In the comments it is y, the image is x, and E is a 3×3 mean."""

    def __init__(self, image: Tensor) -> None:
        self.image, self.padded = image, _reflect(image)
        self.mean = _window_sum(self.padded) / 9
        self.mean_term = self.mean.square() + SSIM_C1
        self.constant = image.new_full((), (SSIM_C1 + SSIM_C2) / 9)
        self.square_term = torch.addcmul(self.constant, self.padded, self.padded, value=1 / 9)

    def factors(self, image: Tensor) -> tuple[Tensor, ...]:
        """9 E[x], and the a, b, c and d of SSIM = ab / cd."""
        padded = _reflect(image)
        total = _window_sum(padded)
        a = torch.addcmul(image.new_full((), SSIM_C1), total, self.mean, value=2 / 9)
        c = torch.addcmul(self.mean_term, total, total, value=1 / 81)
        b = _window_sum(torch.addcmul(self.constant, padded, self.padded, value=2 / 9)).sub_(a)
        d = _window_sum(torch.addcmul(self.square_term, padded, padded, value=1 / 9)).sub_(c)
        return total, a, b, c, d


class _Error(torch.autograd.Function):
    """With its derivative written out, which takes a fraction of autograd's passes and memory."""

    @staticmethod
    def forward(context: Any, image: Tensor, target: _Target) -> Tensor:
        total, a, b, c, d = target.factors(image)
        below = (c * d).reciprocal_()
        by_product = a * below
        similarity = by_product * b
        if context.needs_input_grad[0]:
            # Half the slope of SSIM along E[x], E[xy] and, negated and whole, E[x²].
            by_square = similarity / d
            by_mean = b.sub_(a).mul_(target.mean)
            by_mean.addcmul_(d.sub_(c).mul_(similarity), total, value=-1 / 9).mul_(below)
            context.save_for_backward(image, target.image, by_mean, by_product, by_square)
        error = (image - target.image).abs_()
        error.sub_(similarity.clamp_(-1, 1), alpha=SSIM_SHARE / 2 / (1 - SSIM_SHARE))
        return error.sum(1, keepdim=True).mul_((1 - SSIM_SHARE) / 3).add_(SSIM_SHARE / 2)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        image, target, *slopes = context.saved_tensors
        # The transpose of a reflected window sum is the same sum, between a doubling and a
        # halving of the border.
        weight = _scale_border(gradients[0] * (-SSIM_SHARE / 27), 2)
        by_mean, by_product, by_square = (_window_sum(_reflect(s * weight)) for s in slopes)
        result = by_mean.addcmul_(by_product, target).addcmul_(by_square, image, value=-1)
        sign, share = (image - target).sign_(), (1 - SSIM_SHARE) / 3
        return _scale_border(result, 0.5).addcmul_(sign, gradients[0], value=share), None


class PhotometricError:
    """Compares images with one target, whose own statistics are computed once."""

    def __init__(self, target: Tensor) -> None:
        self.group = max(1, CPU_PIXELS // target[0, 0].numel()) if target.is_cpu else len(target)
        self.targets = [_Target(part) for part in target.split(self.group)]

    def __call__(self, image: Tensor) -> Tensor:
        """(B, 1, H, W): 0.85 of the SSIM distance and 0.15 of L1."""
        return torch.cat(list(map(_Error.apply, image.split(self.group), self.targets)))


def least_error(warped: list[Tensor], unwarped: Tensor) -> Tensor:
    """The mean of each pixel's least error. Where `unwarped` wins, nothing moved: no gradient."""
    for error in warped:
        unwarped = unwarped - (unwarped - error).relu()  # `minimum` has a slow derivative
    return unwarped.mean()


def smoothness(sigma: Tensor, image: Tensor) -> Tensor:
    """Slopes of the mean-normalised (B, 1, H, W) σ, excused at the image's edges."""
    sigma = sigma / (sigma.mean(dim=(2, 3), keepdim=True) + 1e-7)
    across, down = (
        (sigma.diff(dim=axis).abs() * (-image.diff(dim=axis).abs().mean(1, True)).exp()).mean()
        for axis in (3, 2)
    )
    return across + down
