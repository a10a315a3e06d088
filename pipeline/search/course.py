"""The settings of a searched network's training: what it learns from, and how."""

from __future__ import annotations

from typing import Annotated

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from pipeline.models.card import Architecture, TrainingSize
from pipeline.runtime.settings import NO_SOURCE, Settings
from pipeline.training.schedule import Schedule

DEPTH_RANGE = (0.1, 200.0)  # metres, for the canonical lens
Share = Annotated[float, Field(ge=0, le=1)]


class Lessons(Settings):
    size: TrainingSize | None = None
    """The small model's training size, or null for network.size."""
    labelled: str = "synthetic"
    """The labelled source, or none."""
    mixed_in: str = NO_SOURCE
    """A second one, which supplies half of the labelled pictures, or none."""
    video: str = NO_SOURCE
    """The video that models/metric labels, or none."""
    video_frames: Annotated[int, Field(ge=2)] = 5000
    """The most frames that it labels, evenly spread."""
    video_share: Share = 0.5
    """The share of the pictures that come from the video."""
    zoom: Annotated[float, Field(ge=1, le=4)] = 1.4
    """The closest crop."""
    tilt: Share = 1.0
    """How freely a crop slides up and down. 0 suits a camera that is fixed to a car."""
    mixing: Share = 0.5
    """The share of the pictures that get a strip of another, and that get things from another."""
    repaint: Share = 0.0
    """The share in which near things get another texture. It suits streets."""

    @model_validator(mode="after")
    def _check_sources(self) -> Lessons:
        if not self.shares():
            raise ValueError("has no source; name a labelled one or a video")
        return self

    def architecture(self, network: Architecture) -> Architecture:
        """The student's. Its camera is canonical whatever the teacher's, since crops zoom."""
        size = self.size or network.size
        return Architecture(encoder="searched", size=size, depth_range=DEPTH_RANGE)

    def shares(self) -> dict[str, float]:
        """Each source's share of the pictures."""
        labelled = [*dict.fromkeys(n for n in (self.labelled, self.mixed_in) if n != NO_SOURCE)]
        video = 0.0 if self.video == NO_SOURCE else self.video_share if labelled else 1.0
        shares = {self.video: video, **{name: (1 - video) / len(labelled) for name in labelled}}
        return {name: share for name, share in shares.items() if share}


class Course(Settings):
    steps: PositiveInt
    batch: PositiveInt = 8
    lr: PositiveFloat = 0.02
    """Of the Muon optimiser, whose rates are some twenty times Adam's."""
    weight_decay: NonNegativeFloat = 0.05
    edges: NonNegativeFloat = 1.0
    """Weight of the differences between neighbours, beside the relative error itself."""
    seed: NonNegativeInt = 0

    @property
    def schedule(self) -> Schedule:
        return Schedule(**self.model_dump(include=set(Schedule.model_fields)), views=0)
