"""Stages 1 and 2: learning depth from video, from synthetic labels, or from both at once."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.losses.labelled import LABEL_LOSSES, Comparison
from pipeline.models.guided_decoder import GuidedDecoder
from pipeline.models.pose import PoseNetwork
from pipeline.runtime.team import joined_mean
from pipeline.training.batches import LabelBatch, LabelBatches, VideoBatch, VideoBatches
from pipeline.training.forward import Forward
from pipeline.training.loop import Objective
from pipeline.training.recipe import Recipe
from pipeline.training.schedule import Schedule
from pipeline.training.two_optimisers import MuonAndAdam
from pipeline.training.video_loss import image_losses, match_points, predicted_transforms

ANCHOR_WEIGHT = 0.02
MUON_LR = 10.0  # times the schedule's


class DepthObjective(Objective):
    def __init__(
        self,
        forward: Forward,
        recipe: Recipe,
        video: VideoBatches | None,
        synthetic: LabelBatches | None,
        pose: PoseNetwork | None,
    ) -> None:
        self.forward, self.model, self.recipe, self.pose = forward, forward.model, recipe, pose
        self.sources = {"video": video, "synthetic": synthetic}
        self.networks = nn.ModuleList([self.model, *([pose] if pose else [])])
        self.weights = {**recipe.video_loss.model_dump(), **recipe.synthetic_loss.model_dump()}
        # The pose network and the metric losses each settle the scale. Without them it would
        # drift to the end of the decoder's range, so one source holds it near 1.
        settled = pose or (synthetic and recipe.synthetic_loss.teaches_metres)
        self.anchored = None if settled else "synthetic" if synthetic else "video"

    def __getitem__(self, step: int) -> dict[str, Any]:
        return {name: batches(step) for name, batches in self.sources.items() if batches}

    def parameter_groups(self) -> list[tuple[nn.Module, float]]:
        groups = [(self.model.encoder, self.recipe.encoder_lr), (self.model.decoder, 1.0)]
        return [*groups, *([(self.pose, 1.0)] if self.pose else [])]

    def optimiser(self, schedule: Schedule) -> torch.optim.Optimizer:
        if not isinstance(self.model.decoder, GuidedDecoder):
            return super().optimiser(schedule)
        matrices = [p for p in self.model.decoder.outlines.parameters() if p.dim() > 1]
        taken = set(matrices)
        others = [
            {**group, "params": [p for p in group["params"] if p not in taken]}
            for group in super().optimiser(schedule).param_groups
        ]
        muon = [{"params": matrices, "factor": MUON_LR}]
        return MuonAndAdam(muon, others, schedule.weight_decay)

    def losses(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        terms: dict[str, Tensor] = {}
        for name, part in batch.items():
            from_video = isinstance(part, VideoBatch)
            counts = from_video or "video" not in batch or self.recipe.synthetic_statistics
            with nullcontext() if counts else self.forward.keeping_statistics():
                sigmas = self.forward(part.jittered(1) if from_video else part.image)
            terms |= (self._video_terms if from_video else self._label_terms)(sigmas, part)
            if name == self.anchored:
                terms["anchor"] = joined_mean(self.model.inverse_depth(sigmas[0]).log()).square()
        weights = {**self.weights, "anchor": ANCHOR_WEIGHT, "share_too_near": 0.0}
        total = torch.stack([weights[name] * value for name, value in terms.items()]).sum()
        return {"total": total, **terms}

    def _video_terms(self, sigmas: list[Tensor], batch: VideoBatch) -> dict[str, Tensor]:
        terms = {}
        if self.pose:
            transforms = predicted_transforms(self.pose, batch, self.forward.hardware)
        else:
            terms["points"], transforms = match_points(self.model.inverse_depth(sigmas[0]), batch)
        if self.weights["photometric"] or self.pose:
            terms |= image_losses(sigmas, self.model.inverse_depth, transforms, batch)
        return terms

    def _label_terms(self, sigmas: list[Tensor], batch: LabelBatch) -> dict[str, Tensor]:
        size, limits = batch.depth.shape[2:], self.model.card.architecture.depth_range
        coarser = [functional.interpolate(sigma, size, mode="bilinear") for sigma in sigmas[1:]]
        pairs = [
            Comparison(self.model.inverse_depth(sigma), batch.depth, limits, self.recipe.alignment)
            for sigma in (sigmas[0], *coarser)
        ]
        terms = {
            name: sum(map(loss, pairs[1:]), loss(pairs[0])) / len(pairs)
            for name, loss in LABEL_LOSSES.items()
            if self.weights[name]
        }
        return {**terms, "share_too_near": pairs[0].share_too_near()}
