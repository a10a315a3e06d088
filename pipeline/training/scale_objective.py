"""Stage 3: learning the factor from a frozen model's relative depth to metres."""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn

from pipeline.losses.labelled import Comparison
from pipeline.runtime.team import joined_mean
from pipeline.training.batches import LabelBatch, LabelBatches
from pipeline.training.forward import Forward
from pipeline.training.loop import Objective

MEAN_RATIO_SAMPLES = 256


class ScaleObjective(Objective):
    def __init__(
        self, forward: Forward, head: nn.Module, batches: LabelBatches, power: float = 1.0
    ) -> None:
        self.forward, self.networks, self.batches, self.power = forward, head, batches, power
        forward.hardware.place(forward.model)

    def __getitem__(self, step: int) -> LabelBatch:
        return self.batches(step)

    def losses(self, batch: LabelBatch) -> dict[str, Tensor]:
        features, log_ratio = self._measure(batch)
        with self.forward.hardware.autocast():
            scale = self.networks(features)
        return {"total": (scale.log() - log_ratio).abs().pow(self.power).mean()}

    def mean_ratio(self) -> float:
        """The geometric mean of label over prediction, on the first batches."""
        samples = min(MEAN_RATIO_SAMPLES, sum(len(part.trainable) for part in self.batches.sets))
        steps = range(math.ceil(samples / self.batches.sampling.batch))
        batches = (self.forward.hardware.move(self[step]) for step in steps)
        return joined_mean(torch.cat([self._measure(batch)[1] for batch in batches])).exp().item()

    @torch.no_grad()
    def _measure(self, batch: LabelBatch) -> tuple[Tensor, Tensor]:
        """The encoder's last features, and (B,) the log of the right factor."""
        model, features = self.forward.model, self.forward.features(batch.image)
        inverse = model.inverse_depth(self.forward(batch.image, features)[0])
        pair = Comparison(inverse, batch.depth, model.card.architecture.depth_range)
        return features[-1], pair.log_median_ratio
