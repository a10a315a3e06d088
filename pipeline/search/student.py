"""Training a searched network from a random start, in a trial or in distillation."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import update_bn
from torch.utils.data import default_collate

from pipeline.losses.labelled import differences
from pipeline.losses.masked import masked_mean
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.layout import Layout
from pipeline.models.searched import SearchedDecoder, build_blocks
from pipeline.runtime.device import Hardware
from pipeline.search.course import Course, Lessons
from pipeline.search.lessons import mixed
from pipeline.training.batches import LabelBatch, as_images
from pipeline.training.loop import Objective
from pipeline.training.muon import Muon
from pipeline.training.schedule import Schedule

LOG_FLOOR = 0.1  # of the mean inverse depth: keeps the sky from dominating a log error
COARSE_WEIGHT = 0.5  # of all the coarser heads together
DETAIL_LR = 0.1  # at the full rate, its steps would draw the grid of cells into the depth
START_PICTURES, SETTLING_BATCHES = 16, 32


class Pictures(Protocol):
    def __getitem__(self, position: int) -> LabelBatch: ...


def new_student(layout: Layout, architecture: Architecture, seed: int) -> DepthModel:
    torch.manual_seed(seed)
    return DepthModel(Card(architecture=architecture, layout=layout, unit="metres"))


class Student(Objective):
    """Every scale's head learns metric depth. Only the finest stays in the model."""

    def __init__(
        self, model: DepthModel, pictures: Pictures, lessons: Lessons, course: Course, on: Hardware
    ) -> None:
        self.model, self.hardware, self.course = model.train(), on, course
        self.pictures, self.lessons, self.sampling = pictures, lessons, course.schedule.sampling
        self.coarse_heads = self.build_coarse_heads()
        self.networks = nn.ModuleList([model, self.coarse_heads])
        self._start_at_typical_depth()

    def build_coarse_heads(self) -> nn.ModuleList:
        layout = self.model.card.layout
        assert layout
        return nn.ModuleList(build_blocks(layout, n, "head") for n in range(1, len(layout.scales)))

    @property
    def decoder(self) -> SearchedDecoder:
        assert isinstance(self.model.decoder, SearchedDecoder)
        return self.model.decoder

    def logit_layers(self) -> list[nn.Module]:
        return [[*head.modules()][-2] for head in (self.decoder.head, *self.coarse_heads)]

    @torch.no_grad()
    def _start_at_typical_depth(self) -> None:
        depths = torch.cat([self.pictures[n].depth.flatten() for n in range(START_PICTURES)])
        near, far = self.model.card.architecture.depth_range
        typical = depths[depths > 0].clamp(2 * near, far / 2).log().mean().nan_to_num().exp()
        for layer in self.logit_layers():
            assert isinstance(layer, nn.Conv2d) and layer.bias is not None
            layer.weight.mul_(0.1)
            layer.bias.fill_(math.log(near / (typical - near)))

    def __getitem__(self, step: int) -> LabelBatch:
        positions = self.sampling.positions(step)
        batch = default_collate([self.pictures[position] for position in positions])
        rng = np.random.default_rng([self.course.seed, positions[0], 1])
        return mixed(batch, self.lessons, rng)

    def settle_statistics(self) -> None:
        """Batch norm's, afresh from whole pictures: training left those of its last mixed ones."""
        size = self.course.batch
        firsts = range(0, size * min(SETTLING_BATCHES, self.course.steps), size)
        batches = (torch.stack([self.pictures[n + i].image for i in range(size)]) for n in firsts)
        update_bn(map(as_images, batches), self.model, self.hardware.device)

    def optimiser(self, schedule: Schedule) -> torch.optim.Optimizer:
        named = list(self.networks.named_parameters())
        groups = [
            {"params": [p for name, p in named if ".detail." not in name], "factor": 1.0},
            {"params": [p for name, p in named if ".detail." in name], "factor": DETAIL_LR},
        ]
        return Muon(groups, schedule.weight_decay)

    def logits(self, image: Tensor) -> list[Tensor]:
        finest, *coarser = self.decoder.decode(self.model.encoder(image))
        others = [head(scale) for head, scale in zip(self.coarse_heads, coarser, strict=True)]
        return [self.decoder.logits(image, finest), *others]

    def losses(self, batch: LabelBatch) -> dict[str, Tensor]:
        with self.hardware.autocast():
            logits = self.logits(as_images(batch.image))
        known = batch.depth > 0
        label = 1 / batch.depth.clamp(*self.model.card.architecture.depth_range)
        floor = LOG_FLOOR * masked_mean(label, known)
        target = torch.where(known, (label + floor).log(), torch.nan)
        errors = [self._error(scale, target, floor) for scale in logits]
        finest, *coarser = (masked_mean(error.abs(), known).mean() for error, known in errors)
        terms = {"depth": finest, "edges": differences(*errors[0])}
        total = finest + self.course.edges * terms["edges"]
        return {"total": total + COARSE_WEIGHT * sum(coarser) / max(1, len(coarser)), **terms}

    def _error(self, logits: Tensor, target: Tensor, floor: Tensor) -> tuple[Tensor, Tensor]:
        """In log inverse depth at the size of `logits`, and where it is known."""
        target = functional.interpolate(target, logits.shape[2:], mode="nearest-exact")
        predicted = (self.model.inverse_depth(logits.sigmoid()) + floor).log()
        return predicted - target.nan_to_num(), ~target.isnan()
