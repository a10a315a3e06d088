"""Losses against a depth label. Each takes a `Comparison` and gives a scalar."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import torch
from torch import Tensor

from pipeline.losses.masked import masked_mean, masked_median
from pipeline.losses.names import Alignment
from pipeline.runtime.team import joined_mean

GRADIENT_SCALES = 4
SILOG_LAMBDA = 0.5
LOG_FLOOR = 0.03  # of the median inverse depth: keeps the sky from dominating a log error


class Comparison:
    """A prediction beside its label, with what the losses share computed once."""

    def __init__(
        self,
        inverse: Tensor,
        label: Tensor,
        depth_range: tuple[float, float],
        alignment: Alignment = "median",
    ) -> None:
        """Both (B, 1, H, W): predicted inverse depth, and depth with +inf sky and 0 unknown."""
        self.inverse, self.alignment = inverse, alignment
        self.near, self.far = depth_range
        self.known = label > 0
        self.surface = self.known & label.isfinite()
        self.inverse_label = torch.where(self.surface, 1 / label, 0)

    def _median(self, values: Tensor) -> Tensor:
        return masked_median(values[..., ::4, ::4], self.surface[..., ::4, ::4])

    @cached_property
    def median(self) -> Tensor:
        return self._median(self.inverse)

    @cached_property
    def aligned(self) -> Tensor:
        """The inverse label in the prediction's own scale, with sky at the far limit."""
        if self.alignment == "median":
            ratio = self.median / self._median(self.inverse_label)
        else:
            ratio = self.log_ratio.detach().exp()[:, None, None, None]
        return (self.inverse_label * ratio).clamp(min=1 / self.far)

    @cached_property
    def shape(self) -> Tensor:
        """The prediction, with the gradient along its overall scale taken out.

        The label follows the scale, so that part of the gradient never comes to rest: it would
        shrink every difference until the depth sat at the far limit.
        """
        log_scale = masked_mean(self.inverse.log(), self.surface)
        return self.inverse * (log_scale.detach() - log_scale).exp()

    @cached_property
    def aligned_log_error(self) -> Tensor:
        floor = LOG_FLOOR * self.median
        return ((self.shape + floor) / (self.aligned + floor)).log()

    @cached_property
    def unaligned(self) -> Tensor:
        """The label as depth, with sky (and unknown, which is masked) at the far limit."""
        return 1 / self.inverse_label.clamp(min=1 / self.far)

    @cached_property
    def log_ratio(self) -> Tensor:
        """(B,): the mean log of label over prediction, on surfaces."""
        return masked_mean((self.unaligned * self.inverse).log(), self.surface).flatten()

    @property
    def log_median_ratio(self) -> Tensor:
        """(B,): like `log_ratio`, but the median, without gradient."""
        return self._median(self.inverse / self.inverse_label).log().flatten()

    def share_too_near(self) -> Tensor:
        """Of the aligned label's pixels: those that the decoder's range cannot reach."""
        return (self.aligned > 1 / self.near).float().mean()


def differences(error: Tensor, known: Tensor) -> Tensor:
    """L1 of the error's horizontal and vertical differences, averaged over several scales."""
    total = error.new_zeros(())
    for _ in range(GRADIENT_SCALES):
        across, down = known[..., 1:] & known[..., :-1], known[..., 1:, :] & known[..., :-1, :]
        total = total + masked_mean(error.diff(dim=3).abs(), across).mean()
        total = total + masked_mean(error.diff(dim=2).abs(), down).mean()
        error, known = error[..., ::2, ::2], known[..., ::2, ::2]
    return total / GRADIENT_SCALES


def relative_error(log_error: Tensor, surface: Tensor) -> Tensor:
    """AbsRel, from the error in log inverse depth. In doubt it prefers the nearer depth.

    Gross errors and sky stay in logs.
    """
    too_far = -log_error
    relative = too_far.clamp(max=1).expm1().abs() + math.e * (too_far - 1).relu()
    return torch.where(surface, relative, too_far.abs())


def gradient(pair: Comparison) -> Tensor:
    return differences((pair.shape - pair.aligned) / pair.median, pair.known)


def log_gradient(pair: Comparison) -> Tensor:
    return differences(pair.aligned_log_error, pair.known)


def aligned_l1(pair: Comparison) -> Tensor:
    return masked_mean((pair.shape - pair.aligned).abs() / pair.median, pair.known).mean()


def aligned_log(pair: Comparison) -> Tensor:
    return masked_mean(pair.aligned_log_error.abs(), pair.known).mean()


def aligned_relative(pair: Comparison) -> Tensor:
    return masked_mean(relative_error(pair.aligned_log_error, pair.surface), pair.known).mean()


def shared_scale(pair: Comparison) -> Tensor:
    return (pair.log_ratio - joined_mean(pair.log_ratio)).abs().mean()


def l1(pair: Comparison) -> Tensor:
    return masked_mean((1 / pair.inverse - pair.unaligned).abs(), pair.known).mean()


def silog(pair: Comparison) -> Tensor:
    error = (pair.unaligned * pair.inverse).log()
    mean_square, mean = masked_mean(error.square(), pair.known), masked_mean(error, pair.known)
    return (mean_square - SILOG_LAMBDA * mean.square()).mean()


LABEL_LOSSES: dict[str, Callable[[Comparison], Tensor]] = {
    loss.__name__: loss
    for loss in (
        *(gradient, log_gradient, aligned_l1, aligned_log, aligned_relative),
        *(shared_scale, l1, silog),
    )
}
