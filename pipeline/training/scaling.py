"""The settings of stage 3."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field, model_validator

from pipeline.models.card import HeadName
from pipeline.runtime.settings import NO_SOURCE
from pipeline.training.schedule import Schedule


class Scaling(Schedule):
    source: str = "synthetic"
    """The labelled source."""
    head: HeadName = "scalenet"
    """scalenet, mean_ratio (one factor for all pictures; needs no steps), or none."""
    error_power: Annotated[float, Field(ge=1)] = 1.0
    """ScaleNet's loss is the error of the log factor, to this power."""

    @property
    def gives_metres(self) -> bool:
        return self.head == "mean_ratio" or (self.head == "scalenet" and self.steps > 0)

    @model_validator(mode="after")
    def _check_source(self) -> Scaling:
        if self.head != "none" and self.source == NO_SOURCE:
            raise ValueError("has a head but no source; name a labelled one")
        return self
