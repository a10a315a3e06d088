"""The settings of stages 1 and 2."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from pipeline.losses.names import METRIC_LOSSES, Alignment
from pipeline.runtime.settings import NO_SOURCE, Settings
from pipeline.training.schedule import Schedule

if TYPE_CHECKING:
    from pipeline.training.batches import Sampling


class VideoLoss(Settings):
    pose: Literal["solved", "network"] = "solved"
    """solved: camera motion comes once from tracked corners. network: the paper's pose network."""
    photometric: NonNegativeFloat = 1.0
    smoothness: NonNegativeFloat = 1e-3
    points: NonNegativeFloat = 1.0
    """Weight of the corners' triangulated depth. Needs solved poses."""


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
    def video_batch(self) -> int:
        return math.ceil(self.batch * self.video_ratio)

    @property
    def video_sampling(self) -> Sampling:
        return replace(self.sampling, batch=self.video_batch)


class Training(Recipe):
    video: str = NO_SOURCE
    """The source of unlabelled video, or none."""
    synthetic: str = NO_SOURCE
    """The source of labelled pairs, or none."""
    allow_collapse: bool = False
    """Keep a model whose depth is one constant, as the ablation does in order to score it."""

    @model_validator(mode="after")
    def _check_sources(self) -> Training:
        if self.steps and self.video == self.synthetic == NO_SOURCE:
            raise ValueError("has steps but no source; name a video or a synthetic one")
        return self
