"""Where in a frame things move by themselves, or keep pace with the camera."""

from __future__ import annotations

import cv2
import numpy as np

from pipeline.geometry.camera import Camera
from pipeline.geometry.motion import Motion
from pipeline.geometry.tracking import MAX_CORNERS

REACH = 1.2  # cells: the standard deviation of a corner's vote
QUORUM = 0.05  # corners a cell; with fewer, nothing is known against a region


def still_pixels(motion: Motion, camera: Camera) -> np.ndarray:
    """(H, W) bool: false where the nearby corners are mostly movers."""
    still, moving = (_votes(camera.pixels(rays), camera) for rays in (motion.rays, motion.movers))
    size = (camera.width, camera.height)
    return cv2.resize(np.maximum(still, QUORUM) - moving, size) > 0


def _votes(pixels: np.ndarray, camera: Camera) -> np.ndarray:
    """On a grid with about one cell for each corner."""
    height, width = camera.height, camera.width
    bins = np.ceil(np.array([height, width]) * np.sqrt(MAX_CORNERS / (height * width))).astype(int)
    columns, rows = pixels.T + 0.5
    counts, *_ = np.histogram2d(rows, columns, bins.tolist(), [[0, height], [0, width]])
    return cv2.GaussianBlur(counts.astype(np.float32), (0, 0), REACH)
