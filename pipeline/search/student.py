"""Training a searched network from a random start, in a trial or in distillation."""

from __future__ import annotations

import math
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import update_bn
from torch.utils.data import default_collate

from pipeline.losses.labelled import differences, relative_error
from pipeline.losses.masked import masked_mean
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.layout import Layout
from pipeline.models.searched import SearchedDecoder, build_blocks
from pipeline.runtime.device import Hardware
from pipeline.runtime.team import Member
from pipeline.search.course import Course, Lessons
from pipeline.search.lessons import mixed
from pipeline.training.batches import LabelBatch, as_images
from pipeline.training.loop import Objective
from pipeline.training.muon import Muon
from pipeline.training.schedule import Schedule

LOG_FLOOR = 0.1  # of the mean inverse depth: keeps the sky from dominating a log error
SHARP_SHARE = 0.25  # of a batch. The loss on every pixel costs more than the network does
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
        """Every process mixes the joined batch: its own share may be a single picture."""
        joined = Member().positions(step, self.course.batch)
        batch = default_collate([self.pictures[position] for position in joined])
        rng = np.random.default_rng([self.course.seed, joined[0], 1])
        share = list(self.sampling.positions(0))
        return LabelBatch(*(part[share] for part in mixed(batch, self.lessons, rng)))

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

    def logits(self, image: Tensor, sharp: int) -> list[Tensor]:
        """For the pixels of the first `sharp` pictures, then from each head, the finest first."""
        decoded = self.decoder.decode(self.model.encoder(image))
        heads = (self.decoder.head, *self.coarse_heads)
        cells = [head(scale) for head, scale in zip(heads, decoded, strict=True)]
        return [self.decoder.spread(cells[0][:sharp], decoded[0][:sharp], image.shape[2:]), *cells]

    def losses(self, batch: LabelBatch) -> dict[str, Tensor]:
        with self.hardware.autocast():
            logits = self.logits(as_images(batch.image), math.ceil(SHARP_SHARE * len(batch.image)))
        sparse = batch.depth[..., ::4, ::4]
        floor = LOG_FLOOR * masked_mean(self._inverse_label(sparse), sparse > 0)
        errors = [self._error(scale, batch.depth, floor) for scale in logits]
        pixels, finest, *coarser = (error.relative() for error in errors)
        depth = torch.lerp(finest, pixels, SHARP_SHARE)
        edges = differences(errors[0].log, errors[0].label > 0)
        coarse = sum(coarser) / max(1, len(coarser))
        total = depth + self.course.edges * edges + COARSE_WEIGHT * coarse
        return {"total": total, "depth": depth, "edges": edges}

    def _inverse_label(self, label: Tensor) -> Tensor:
        return 1 / label.clamp(*self.model.card.architecture.depth_range)

    def _error(self, logits: Tensor, label: Tensor, floor: Tensor) -> _Error:
        label = functional.interpolate(label[: len(logits)], logits.shape[2:], mode="nearest-exact")
        predicted, floor = self.model.inverse_depth(logits.sigmoid()), floor[: len(logits)]
        return _Error(((predicted + floor) / (self._inverse_label(label) + floor)).log(), label)


class _Error(NamedTuple):
    log: Tensor  # (B, 1, h, w), of inverse depth
    label: Tensor  # at the same size

    def relative(self) -> Tensor:
        return masked_mean(relative_error(self.log, self.label.isfinite()), self.label > 0).mean()
