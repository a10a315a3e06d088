"""The pinhole camera that goes with every image."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from blender_gen.pinhole import FULL_FRAME_DIAGONAL_MM, Intrinsics


@dataclass(frozen=True)
class Camera(Intrinsics):
    """fx, fy, cx, cy, width and height, in pixels."""

    @classmethod
    def from_focal_px(cls, focal: float, width: int, height: int) -> Camera:
        return cls(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height)

    @classmethod
    def from_focal_35mm(cls, focal_mm: float, width: int, height: int) -> Camera:
        focal = focal_mm * math.hypot(width, height) / FULL_FRAME_DIAGONAL_MM
        return cls.from_focal_px(focal, width, height)

    @classmethod
    def from_fov(cls, degrees: float, width: int, height: int) -> Camera:
        """`degrees` spans the longer side."""
        focal = max(width, height) / 2 / math.tan(math.radians(degrees) / 2)
        return cls.from_focal_px(focal, width, height)

    @property
    def focal(self) -> float:
        return math.sqrt(self.fx * self.fy)

    @property
    def fov(self) -> float:
        """Degrees across the longer side."""
        span = self.width / self.fx if self.width >= self.height else self.height / self.fy
        return math.degrees(2 * math.atan(span / 2))

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])

    def resized(self, width: int, height: int) -> Camera:
        x, y = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return Camera(self.fx * x, self.fy * y, cx, cy, width, height)

    def cropped(self, left: int, top: int, width: int, height: int) -> Camera:
        return replace(self, cx=self.cx - left, cy=self.cy - top, width=width, height=height)

    def flipped(self) -> Camera:
        return replace(self, cx=self.width - 1 - self.cx)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) pixels to (..., 2) x/z and y/z."""
        return (pixels - (self.cx, self.cy)) / (self.fx, self.fy)

    def pixels(self, rays: np.ndarray) -> np.ndarray:
        return rays * (self.fx, self.fy) + (self.cx, self.cy)
