"""What a model says of one picture."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pipeline.geometry.camera import Camera


@dataclass(frozen=True)
class Prediction:
    depth: np.ndarray  # (H, W) float32 planar z
    unit: Literal["metres", "relative"]
    camera: Camera | None
    sky: float = math.inf  # depth from here on is sky, which a model puts near its far limit
