"""From a batch to gradients: directly, or replayed as a CUDA graph."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map

from pipeline.runtime.device import Hardware
from pipeline.runtime.team import average, member

Losses = dict[str, float]
LossFunction = Callable[[Any], dict[str, Tensor]]


class Gradients:
    """Leaves the joined batch's clipped gradients in the networks' parameters."""

    def __init__(
        self,
        networks: nn.Module,
        losses: LossFunction,
        optimiser: torch.optim.Optimizer,
        hardware: Hardware,
        limit: float,
    ) -> None:
        self.networks, self.losses, self.optimiser, self.limit = networks, losses, optimiser, limit
        self.scaler = torch.GradScaler(hardware.device.type, enabled=hardware.dtype == torch.half)
        self.statistics = [buffer for buffer in networks.buffers() if buffer.is_floating_point()]
        self.earlier_statistics = [buffer.clone() for buffer in self.statistics]

    def __call__(self, batch: Any) -> Losses | None:
        """None if anything is not finite on any process; batch-norm statistics are then kept."""
        _copy(self.earlier_statistics, self.statistics)
        scale = self.scaler.get_scale()
        while True:
            losses, norm = self._attempt(batch)
            finite = all(map(math.isfinite, losses.values()))
            if finite and math.isfinite(norm):
                return losses
            _copy(self.statistics, self.earlier_statistics)
            # If only scaled fp16 gradients overflowed, the batch is good and the scale now lower.
            if not (finite and self.scaler.get_scale() > 1):
                self.scaler.update(scale)  # the batch was at fault, and a low scale would underflow
                return None

    def _attempt(self, batch: Any) -> tuple[Losses, float]:
        """The losses, and the gradient's norm."""
        names, values = self._compute(batch)
        if member().size > 1:
            self._join(values)
        self.scaler.unscale_(self.optimiser)
        norm = nn.utils.clip_grad_norm_(self.networks.parameters(), self.limit)
        self.scaler.update()
        return dict(zip(names, values.tolist(), strict=True)), norm.item()

    def _compute(self, batch: Any) -> tuple[list[str], Tensor]:
        """The losses' names and values."""
        self.networks.zero_grad()
        losses = self.losses(batch)
        self.scaler.scale(losses["total"]).backward()
        return list(losses), torch.stack(list(losses.values())).detach()

    def _join(self, values: Tensor) -> None:
        """The statistics' changes are averaged, so that frozen ones stay exactly as they are."""
        pairs = list(zip(self.statistics, self.earlier_statistics, strict=True))
        changes = [now - earlier for now, earlier in pairs]
        gradients = [p.grad for p in self.networks.parameters() if p.grad is not None]
        average([values, *changes, *gradients])
        for (now, earlier), change in zip(pairs, changes, strict=True):
            torch.add(earlier, change, out=now)


class GraphedGradients(Gradients):
    """A step is thousands of small kernels, which a GPU runs faster than Python can launch."""

    graph: torch.cuda.CUDAGraph | None = None

    def _compute(self, batch: Any) -> tuple[list[str], Tensor]:
        if self.graph is None:
            self.graph = self._record(batch)
        tree_map(Tensor.copy_, self.batch, batch)
        self.graph.replay()
        return self.result

    def _record(self, batch: Any) -> torch.cuda.CUDAGraph:
        self.batch = tree_map(Tensor.clone, batch)
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream), torch.backends.cudnn.flags(enabled=True, benchmark=True):
            for _ in range(2):  # compiling and choosing kernels cannot be recorded
                super()._compute(self.batch)
            # The loader's thread pins memory meanwhile, which the default mode forbids.
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                self.result = super()._compute(self.batch)
        torch.cuda.current_stream().wait_stream(stream)
        _copy(self.statistics, self.earlier_statistics)
        return graph


def _copy(targets: list[Tensor], sources: list[Tensor]) -> None:
    if targets:
        torch._foreach_copy_(targets, sources)
