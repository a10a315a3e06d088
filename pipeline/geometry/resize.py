"""Resizing images and depth maps. Sizes are (width, height)."""

from __future__ import annotations

import math

import cv2
import numpy as np

EDGE_RATIO = 1.1  # a larger step between neighbours is an occlusion, not a slope


def shrunk(size: tuple[int, int], pixels: int) -> tuple[int, int]:
    """The same shape with about that many pixels, unless it has fewer already."""
    zoom = min(1, math.sqrt(pixels / math.prod(size)))
    return max(1, round(size[0] * zoom)), max(1, round(size[1] * zoom))


def resize_image(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    shrinking = size[0] * size[1] < image.shape[0] * image.shape[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)


def resize_label(depth: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Each pixel takes the value under its centre: edges, sky and unknown never blend."""
    rows = ((np.arange(size[1]) + 0.5) * depth.shape[0] / size[1]).astype(int)
    columns = ((np.arange(size[0]) + 0.5) * depth.shape[1] / size[0]).astype(int)
    return depth[rows][:, columns]


def resize_bilinear(depth: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Interpolates inverse depth, which is exact on planes but blends across edges."""
    return 1 / cv2.resize(1 / depth, size, interpolation=cv2.INTER_LINEAR)


def resize_prediction(depth: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Smooth on surfaces, and one side or the other at edges. `depth` is positive and finite."""
    around = np.ones((3, 3), np.uint8)
    near, far = cv2.erode(depth, around), cv2.dilate(depth, around)
    at_edge = resize_label(far > near * EDGE_RATIO**2, size)
    return np.where(at_edge, resize_label(depth, size), resize_bilinear(depth, size))
