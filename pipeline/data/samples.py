"""What every reader yields."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.geometry.camera import Camera


@dataclass(frozen=True)
class Frame:
    name: str  # what precedes its first slash is the scene
    image: np.ndarray  # (H, W, 3) uint8 sRGB
    camera: Camera
    depth: np.ndarray | None = None  # (H, W) float32 metres; +inf is sky, 0 is unknown


@dataclass(frozen=True)
class Source:
    """A data set whose frames are read when asked for."""

    frames: Sequence[Callable[[], Frame]]
    licence: str
    triplets: Sequence[tuple[int, int, int]] = ()  # of video: earlier, target and later frame
    held_out: Sequence[int] = ()  # frames that training leaves alone
    protocol: str = "dense"  # how its labels are scored
