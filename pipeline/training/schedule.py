"""The settings that every training has. Like all settings, they load without torch."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from pipeline.runtime.settings import NO_SOURCE, Settings

if TYPE_CHECKING:
    from pipeline.training.batches import Sampling


class Schedule(Settings):
    steps: NonNegativeInt
    """0 passes the model on unchanged."""
    batch: PositiveInt = 4
    lr: PositiveFloat = 1e-3
    decay: Literal["linear", "step"] = "linear"
    """linear: a warm-up, then down to 0, with clipped gradients. step: a tenth after 3/4."""
    weight_decay: NonNegativeFloat = 0.0
    views: NonNegativeInt = 2
    """Augmented views of each sample; a frozen encoder runs once for each. 0: always new."""
    camera_effects: bool = True
    """Crop labelled pictures, and give them a real camera's exposure, noise and JPEG."""
    mixed_in: str = NO_SOURCE
    """A second labelled source, such as VKITTI2 beside the renders, or none."""
    mixed_share: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The share of labelled samples that come from it."""
    compile: bool = False
    """On a GPU, compile the step and replay it as a CUDA graph. Meant for long runs."""
    seed: NonNegativeInt = 0

    @property
    def sampling(self) -> Sampling:
        from pipeline.training.batches import Sampling

        return Sampling(self.batch, self.seed, self.views, self.camera_effects, self.mixed_share)

    def lr_factor(self, step: int) -> float:
        done = step / self.steps
        if self.decay == "step":
            return 1.0 if done < 0.75 else 0.1
        return min((done + 1 / self.steps) / 0.05, 1.0, (1 - done) / 0.8)
