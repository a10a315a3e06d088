"""A camera as it was calibrated, and how its frames become a pinhole's."""

from __future__ import annotations

from dataclasses import astuple, dataclass, replace
from functools import cached_property, lru_cache

import cv2
import numpy as np

from blender_gen.calibration import require_shape
from blender_gen.errors import Refusal
from pipeline.geometry.camera import Camera
from pipeline.geometry.distortion import Distortion

_sources = lru_cache(maxsize=4)(Distortion.sources)


@dataclass(frozen=True)
class Calibration:
    lens: Camera  # of the frames as they were recorded
    distortion: Distortion | None = None
    origin: str = "camera"  # the file or key that refusals name

    @cached_property
    def camera(self) -> Camera:
        """Of the frames after `undistort`."""
        pinhole = self.distortion.pinhole(self.lens) if self.distortion else self.lens
        if pinhole is None:
            remedy = "check the coefficients' order and model"
            raise Refusal(f"{self.origin}: its distortion leaves no usable picture; {remedy}")
        return pinhole

    def undistort(self, image: np.ndarray) -> np.ndarray:
        """Takes a frame at any scale, and keeps its size."""
        if self.distortion is None:
            return image
        size = image.shape[1], image.shape[0]
        maps = _sources(self.distortion, self.lens.resized(*size), self.camera.resized(*size))
        return cv2.remap(image, *maps, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def fitted(self, width: int, height: int) -> Calibration:
        """For another resolution of the same shape."""
        require_shape(self.lens, width, height, self.origin)
        return replace(self, lens=self.lens.resized(width, height))

    def rotated(self, quarter_turns: int) -> Calibration:
        """For the frames turned counter-clockwise, as by `np.rot90`."""
        if quarter_turns % 4 == 0:
            return self
        fx, fy, cx, cy, width, height = astuple(self.lens)
        lens = Camera(fy, fx, cy, width - 1 - cx, height, width)
        distortion = self.distortion.rotated() if self.distortion else None
        return Calibration(lens, distortion, self.origin).rotated(quarter_turns - 1)
