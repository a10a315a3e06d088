"""The processes that train one model together under torchrun. Alone, nothing here does anything."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, distributed


@dataclass(frozen=True)
class Member:
    """This process's place in the team."""

    rank: int = 0
    size: int = 1
    writes: bool = True  # the first process on each machine, which has its own copy of the project

    def positions(self, step: int, batch: int) -> range:
        """Its share of the joined batch, as positions in the run's sequence of samples."""
        return range(step * batch + self.rank, (step + 1) * batch, self.size)


def member() -> Member:
    if not distributed.is_initialized():
        return Member()
    first = distributed.get_node_local_rank() == 0
    return Member(distributed.get_rank(), distributed.get_world_size(), first)


def average(tensors: list[Tensor]) -> None:
    """Replaces each fp32 tensor by its mean over the team, in one message."""
    if distributed.is_initialized():
        flat = torch.cat([tensor.flatten() for tensor in tensors]) / distributed.get_world_size()
        distributed.all_reduce(flat)
        for tensor, mean in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(mean.view(tensor.shape))


class _Averaged(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, value: Tensor) -> Tensor:
        average([mean := value.clone()])
        return mean

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return _Averaged.forward(context, gradients[0])


def joined_mean(values: Tensor) -> Tensor:
    """The mean over the joined batch, with its gradient, for a loss that couples samples."""
    return _Averaged.apply(values.mean()) if distributed.is_initialized() else values.mean()


def from_first(content: bytes, device: torch.device) -> bytes:
    """Every process gets the first one's `content`."""
    if not distributed.is_initialized():
        return content
    length = torch.tensor(len(content), device=device)
    distributed.broadcast(length, 0)
    padded = bytearray(content[: int(length)].ljust(int(length) + 1))  # a buffer cannot be empty
    message = torch.frombuffer(padded, dtype=torch.uint8).to(device)
    distributed.broadcast(message, 0)
    return message[:-1].cpu().numpy().tobytes()
