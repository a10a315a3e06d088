"""The one training loop: schedule, guards and resume. It reports through callbacks."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.data import Dataset

from blender_gen.errors import Refusal
from pipeline.runtime.device import Hardware
from pipeline.runtime.memory import keep_freed_memory
from pipeline.runtime.team import member
from pipeline.training.checkpoint import Checkpoint, History, Progress
from pipeline.training.gradients import Gradients, GraphedGradients, Losses
from pipeline.training.loader import loader, loader_workers
from pipeline.training.schedule import Schedule

CURVE_POINTS = 100
MAX_BAD_STEPS = 10  # in a row
MAX_GRADIENT_NORM = 1.0

Callback = Callable[[int, History], None]  # the steps done, and the losses so far


class Objective(ABC, Dataset):
    """What to learn. Item `step` is that step's batch: tensors, in tuples and dicts.

    Items are made without the networks, perhaps in another process. Drawn through
    `Schedule.sampling`, they hold only this process's share of the batch.
    """

    networks: nn.Module
    loads_ahead = True  # in other processes, where that pays

    @abstractmethod
    def losses(self, batch: Any) -> dict[str, Tensor]:
        """Scalars to record. `total` is minimised."""

    def parameter_groups(self) -> list[tuple[nn.Module, float]]:
        """The modules that learn, each with its multiple of the learning rate."""
        return [(self.networks, 1.0)]

    def optimiser(self, schedule: Schedule) -> torch.optim.Optimizer:
        """Each group's `factor` is its multiple of the learning rate."""
        groups = [
            {"params": [p for p in module.parameters() if p.requires_grad], "factor": factor}
            for module, factor in self.parameter_groups()
        ]
        return torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)


def train(
    objective: Objective,
    schedule: Schedule,
    hardware: Hardware,
    checkpoint_path: Path | None,
    callbacks: Iterable[Callback] = (),
) -> History:
    """Carries on from the checkpoint if there is one, and ends as an unbroken run would."""
    keep_freed_memory()
    hardware.place(objective.networks)
    optimiser = objective.optimiser(schedule)
    checkpoint = Checkpoint(checkpoint_path, schedule, objective.networks, optimiser)
    restored = checkpoint.restore(hardware.device)
    first, history, recent = restored.steps, restored.history, restored.recent
    gradients = _gradients(objective, schedule, optimiser, hardware)
    bad_steps = 0
    workers = loader_workers(hardware) if objective.loads_ahead else 0
    for step, batch in enumerate(loader(objective, range(first, schedule.steps), workers), first):
        torch.manual_seed((schedule.seed << 32) + step)
        if losses := gradients(hardware.move(batch)):
            _update(optimiser, schedule.lr * schedule.lr_factor(step))
            recent.append(losses)
        bad_steps = 0 if losses else bad_steps + 1
        if bad_steps >= min(MAX_BAD_STEPS, schedule.steps):
            raise Refusal(f"step {step + 1}: the loss is NaN {bad_steps} times running; lower lr")
        if recent and (step + 1) % math.ceil(schedule.steps / CURVE_POINTS) == 0:
            history.append({"step": step + 1, **_means(recent)})
            recent.clear()
        if losses and checkpoint.is_due():
            checkpoint.save(Progress(step + 1, history, recent))
        for callback in callbacks if member().writes else ():
            callback(step + 1, history)
    checkpoint.save(Progress(schedule.steps, history), finished=True)
    return history


def _gradients(
    objective: Objective, schedule: Schedule, optimiser: torch.optim.Optimizer, hardware: Hardware
) -> Gradients:
    limit = MAX_GRADIENT_NORM if schedule.decay == "linear" else math.inf
    compiled = schedule.compile and hardware.device.type == "cuda"
    losses = torch.compile(objective.losses) if compiled else objective.losses
    # A loss may wait for the other processes, which a recorded graph is not trusted to do.
    kind = GraphedGradients if compiled and member().size == 1 else Gradients
    return kind(objective.networks, losses, optimiser, hardware, limit)


def _update(optimiser: torch.optim.Optimizer, lr: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = lr * group["factor"]
    optimiser.step()


def _means(steps: list[Losses]) -> Losses:
    return {name: fmean(losses[name] for losses in steps) for name in steps[0]}
