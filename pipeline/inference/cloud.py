"""A picture and its depth as coloured points."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from pipeline.inference.prediction import Prediction
from pipeline.runtime.files import atomic

GRAZING_DEGREES = 2  # a surface seen at less than this cannot be told from a step in depth
_AXES, _COLOURS = ("x", "y", "z"), ("red", "green", "blue")


def coloured_points(image: np.ndarray, prediction: Prediction) -> tuple[np.ndarray, np.ndarray]:
    """(N, 3) float32 points in the camera's axes, and their (N, 3) uint8 colours.

    Sky, unknown depth and the pixels beside a step are left out. `image` has the depth's size.
    """
    depth, camera = prediction.depth, prediction.camera
    assert camera is not None, "points need the camera's rays"
    known = np.where(depth > 0, depth, np.float32(np.inf))
    neighbours = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    steepest = 1 + 1 / (camera.focal * np.tan(np.radians(GRAZING_DEGREES)))
    nearest, farthest = cv2.erode(known, neighbours), cv2.dilate(depth, neighbours)
    on_surface = (known < steepest * nearest) & (farthest < steepest * known)
    # A soft edge has shallow tails, so one more pixel goes.
    on_surface = cv2.erode(on_surface.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    rows, columns = np.nonzero(on_surface & (known < prediction.sky))
    rays = camera.rays(np.column_stack([columns, rows]))
    points = np.column_stack([rays, np.ones(len(rays))]) * depth[rows, columns, None]
    return points.astype(np.float32), image[rows, columns]


def write_ply(path: Path, points: np.ndarray, colours: np.ndarray, unit: str) -> None:
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"comment unit: {unit}; x right, y down, z forward",
        f"element vertex {len(points)}",
        *(f"property float {name}" for name in _AXES),
        *(f"property uchar {name}" for name in _COLOURS),
        "end_header\n",
    ]
    vertices = np.empty(len(points), [("point", "<f4", 3), ("colour", "u1", 3)])
    vertices["point"], vertices["colour"] = points, colours
    with atomic(path) as scratch:
        scratch.write_bytes("\n".join(header).encode() + vertices.tobytes())
