"""What a model says of one picture."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pipeline.geometry.camera import Camera


@dataclass(frozen=True)
class Prediction:
    depth: np.ndarray  # (H, W) float32 planar z
    unit: Literal["metres", "relative"]
    camera: Camera | None
