"""A photograph as a lens with a wide aperture would have taken it.

Blur has no fine detail, so it is worked out at a lower resolution. What is in focus keeps the
photograph's own pixels.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from blender_gen import srgb
from blender_gen.pinhole import FULL_FRAME_DIAGONAL_MM
from blender_gen.pools import cores
from pipeline.geometry.camera import Camera
from pipeline.inference.defocus import defocus, sharp_share

WORKING_SIDE = 1024  # pixels; the most along the longer side at which blur is worked out
LARGEST_RADIUS = 0.04  # of the longer side
HIGHLIGHT_GAIN = 6.0  # how much brighter than white a small clipped light is taken to be
_PLEASING_RADIUS = 0.012  # of the longer side, at the horizon
_WIDEST_F_NUMBER = 0.95
_BAND_CELLS = 24  # working rows at a time, so that a large photograph is never held in floats

_SRGB_CURVE = srgb.decode(np.arange(256) / 255)
_TO_LIGHT = _SRGB_CURVE.astype(np.float32)
_TO_CODE = np.interp(np.linspace(0, 1, 2**16), _SRGB_CURVE, np.arange(256)).round().astype(np.uint8)


@dataclass(frozen=True)
class ThinLens:
    """On a full-frame camera with the picture's field of view."""

    camera: Camera
    f_number: float
    focus: float  # metres

    @classmethod
    def for_portrait(cls, camera: Camera, focus: float) -> ThinLens:
        """With the f-number that blurs the background clearly, if a real lens could."""
        wanted = _PLEASING_RADIUS * max(camera.width, camera.height)
        f_number = cls(camera, 1, focus).radius_per_dioptre / focus / wanted
        return cls(camera, max(_WIDEST_F_NUMBER, round(f_number, 1)), focus)

    @property
    def aperture(self) -> float:
        """Its diameter in metres."""
        diagonal = math.hypot(self.camera.width, self.camera.height)
        return self.camera.focal / diagonal * FULL_FRAME_DIAGONAL_MM / 1000 / self.f_number

    @property
    def radius_per_dioptre(self) -> float:
        return self.aperture / 2 * self.camera.focal

    def radius(self, depth: np.ndarray) -> np.ndarray:
        """Of a point's disc, in pixels. Negative in front of the plane in focus."""
        largest = LARGEST_RADIUS * max(self.camera.width, self.camera.height)
        return np.clip(self.radius_per_dioptre * (1 / self.focus - 1 / depth), -largest, largest)


def bokeh(image: np.ndarray, depth: np.ndarray, lens: ThinLens) -> np.ndarray:
    """(H, W, 3) uint8 from the same, and its (H, W) float32 metres. Sky may be infinite."""
    step = math.ceil(max(depth.shape) / WORKING_SIDE)  # fine pixels a side of a working cell
    rows, columns = (np.minimum(np.arange(0, n, step) + step // 2, n - 1) for n in depth.shape)
    radius = lens.radius(depth[rows][:, columns]) / step
    light = np.vstack(_by_bands(len(rows), lambda cells: _working_light(image, cells, step)))
    under, front = defocus(light * _highlight_gain(light, radius)[..., None], radius)

    def finish(cells: slice) -> np.ndarray:
        start, stop = max(0, cells.start - 1), cells.stop + 1  # a margin, for interpolation
        fine = slice(start * step, stop * step)
        share = _sharp_with_outline(lens.radius(depth[fine]) / step, step)
        band = _composite(image[fine], share, under[start:stop], front[start:stop], step)
        return band[(cells.start - start) * step : (cells.stop - start) * step]

    return np.vstack(_by_bands(len(rows), finish))


def _by_bands(rows: int, work: Callable[[slice], np.ndarray]) -> list[np.ndarray]:
    bands = (slice(top, top + _BAND_CELLS) for top in range(0, rows, _BAND_CELLS))
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, bands))


def _working_light(image: np.ndarray, cells: slice, step: int) -> np.ndarray:
    band = image[cells.start * step : cells.stop * step]
    below, right = (-side % step for side in band.shape[:2])
    light = cv2.LUT(cv2.copyMakeBorder(band, 0, below, 0, right, cv2.BORDER_REPLICATE), _TO_LIGHT)
    return cv2.resize(light, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)


def _highlight_gain(light: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """A lamp or a glint was clipped to white, and without its true light makes no bright disc.

    A large white area is more likely a shirt or a wall, and is left as it is.
    """
    clipped = np.clip((cv2.cvtColor(light, cv2.COLOR_RGB2GRAY) - 0.85) / 0.12, 0, 1)
    around = max(radius.shape) // 50 * 2 + 5
    alone = np.clip(1.5 - 8 * cv2.blur(clipped, (around, around)), 0, 1)
    alone = cv2.erode(alone, np.ones((around, around), np.uint8))  # nor a large area's corner
    return 1 + (HIGHLIGHT_GAIN - 1) * clipped * alone * np.clip(np.abs(radius) / 2 - 1, 0, 1)


def _sharp_with_outline(radius: np.ndarray, step: int) -> np.ndarray:
    """The sharp part fades out over what is behind it, which keeps the photograph's soft edge."""
    share = sharp_share(radius)
    fading = 2 * cv2.blur(share, (step + 2 | 1,) * 2) * (radius > 0)
    return np.clip(fading, share, 1)


def _composite(
    image: np.ndarray, share: np.ndarray, under: np.ndarray, front: np.ndarray, step: int
) -> np.ndarray:
    def enlarged(cells: np.ndarray) -> np.ndarray:
        return cv2.resize(cells, None, fx=step, fy=step)[: image.shape[0], : image.shape[1]]

    light = cv2.blendLinear(cv2.LUT(image, _TO_LIGHT), enlarged(under), share, 1 - share)
    if front.any():
        clear = cv2.cvtColor(enlarged(1 - front[..., 3]), cv2.COLOR_GRAY2RGB)
        light = light * clear + enlarged(np.ascontiguousarray(front[..., :3]))
    return _TO_CODE[cv2.addWeighted(light, 65535, light, 0, 0, dtype=cv2.CV_16U)]  # saturates
