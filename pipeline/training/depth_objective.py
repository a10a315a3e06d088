"""Stages 1 and 2: learning depth from video, from synthetic labels, or from both at once."""

from __future__ import annotations

import math
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor, nn
from torch.nn import functional

from pipeline.losses.labelled import LABEL_LOSSES, METRIC_LOSSES, Alignment, Comparison
from pipeline.models.guided_decoder import GuidedDecoder
from pipeline.models.pose import PoseNetwork
from pipeline.runtime.settings import Settings
from pipeline.runtime.team import joined_mean
from pipeline.training.batches import LabelBatch, LabelBatches, Sampling, VideoBatch, VideoBatches
from pipeline.training.forward import Forward
from pipeline.training.loop import Objective, Schedule
from pipeline.training.two_optimisers import MuonAndAdam
from pipeline.training.video_loss import VideoLoss, image_losses, match_points, predicted_transforms

ANCHOR_WEIGHT = 0.02
MUON_LR = 10.0  # times the schedule's


class SyntheticLoss(Settings):
    gradient: NonNegativeFloat = 0.0
    """The paper's: differences of inverse depth, after the label is aligned in scale."""
    log_gradient: NonNegativeFloat = 2.0
    """Differences of log depth, which weighs near and far edges alike."""
    aligned_l1: NonNegativeFloat = 0.0
    aligned_log: NonNegativeFloat = 1.0
    aligned_relative: NonNegativeFloat = 0.0
    """As aligned_log, but too far costs more than too near, as it does in AbsRel."""
    shared_scale: NonNegativeFloat = 0.3
    """Asks for one scale across pictures, whichever it is, which leaves stage 3 less to do."""
    l1: NonNegativeFloat = 0.0
    """With silog, the paper's baselines: no alignment, so the decoder itself learns metres."""
    silog: NonNegativeFloat = 0.0

    @property
    def teaches_metres(self) -> bool:
        return any(getattr(self, name) for name in METRIC_LOSSES)


class Recipe(Schedule):
    video_ratio: PositiveFloat = 1.0
    """The triplets of a step, as a multiple of `batch`."""
    encoder_lr: NonNegativeFloat = 0.0
    """The encoder's multiple of lr. 0 freezes it, and its features are cached."""
    alignment: Alignment = "median"
    """A label takes the prediction's scale by the ratio of medians, or of geometric means."""
    synthetic_statistics: bool = False
    """Let synthetic batches move batch-norm statistics, even though there is video."""
    video_loss: VideoLoss = VideoLoss()
    synthetic_loss: SyntheticLoss = SyntheticLoss()

    @property
    def video_sampling(self) -> Sampling:
        return replace(self.sampling, batch=math.ceil(self.batch * self.video_ratio))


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
                sigmas = self.forward(part.jittered[:, 1] if from_video else part.image)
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
