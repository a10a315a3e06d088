"""Muon (Jordan et al., 2024): momentum with every direction of a layer's update made equally long.

From a random start, it takes a small convolutional network further than Adam in as many steps.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
NEWTON_SCHULZ, ROUNDS = (3.4445, -4.7750, 2.0315), 4
VECTOR_STEP = 0.5  # of the learning rate, for each bias and gain


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with all but the tiniest singular values brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    # The iteration runs on the small Gram matrix, so the wide one is multiplied only twice.
    matrix = matrix / (matrix.norm() + 1e-12)
    gram, (a, b, c) = matrix @ matrix.T, NEWTON_SCHULZ
    whitening = torch.eye(len(gram), device=gram.device)
    for _ in range(ROUNDS):
        factor = torch.addmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal().add_(a)
        whitening, gram = factor @ whitening, factor @ gram @ factor
    return whitening @ matrix


def _direction(update: Tensor) -> Tensor:
    if update.dim() == 1:
        return update * (VECTOR_STEP * math.sqrt(len(update)) / (update.norm() + 1e-12))
    rows = update.flatten(1)
    return orthogonalised(rows).view(update.shape) * math.sqrt(max(1, len(rows) / rows.shape[1]))


class Muon(torch.optim.Optimizer):
    """Torch's own takes neither convolutions nor vectors."""

    def __init__(self, groups: Iterable[dict[str, Any]], weight_decay: float) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                if not (state := self.state[parameter]):
                    state["momentum"] = torch.zeros_like(parameter)
                momentum = state["momentum"].lerp_(parameter.grad, 1 - MOMENTUM)
                direction = _direction(parameter.grad.lerp(momentum, MOMENTUM))  # Nesterov's
                if parameter.dim() > 1:
                    parameter.mul_(1 - group["lr"] * group["weight_decay"])
                parameter.sub_(direction, alpha=group["lr"])
