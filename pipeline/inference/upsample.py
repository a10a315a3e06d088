"""Depth at a picture's full size, with its steps moved onto the picture's own edges.

A surface is interpolated. A pixel near a step takes the depth of one side or the other, never a
mixture, and its colour decides which. Only that decision is made at full size.
"""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from pipeline.geometry.resize import EDGE_RATIO, resize_image

Maps = Sequence[np.ndarray]

REACH = 2  # coarse pixels: how far a step may move, and half the width of a network's soft edge
COLOUR_RADIUS = 5  # coarse pixels over which colour is related to depth
COLOUR_NOISE = 6.0  # 8-bit levels; smaller differences say nothing
DECISION_PIXELS = 3_000_000  # finer than this, a photograph's colour is mostly noise
_STEP = np.float32(np.log(EDGE_RATIO))
_SLOPE_SHARE = 0.7  # of the depth range in twice the reach; a plane has half of it within reach


def upsample(depth: np.ndarray, image: np.ndarray) -> np.ndarray:
    """(h, w) positive, finite depth to the size of the (H, W, 3) uint8 image."""
    size = image.shape[1], image.shape[0]
    if depth.shape == image.shape[:2]:
        return depth
    soft = np.log(depth)
    at_step = _find_steps(depth)
    own = _without_ramps(soft, at_step)
    near, far = _extremes(own, REACH)
    guess = _guess_from_colour(soft, image)
    result = cv2.resize(np.exp(-own), size)  # inverse depth is linear on a plane
    np.reciprocal(result, out=result)
    spread = _Spreader(size)
    would_mix = (_range(own, 1) > _STEP) & (at_step | _is_abrupt(depth, 1))
    cv2.copyTo(spread(np.exp(own)), spread(would_mix.view(np.uint8)), result)
    for side, beyond, never in ((near, cv2.CMP_LT, -1e9), (far, cv2.CMP_GT, 1e9)):
        halfway = np.where(at_step & (np.abs(side - own) > _STEP), (side + own) / 2, never)
        crosses = cv2.compare(guess, spread(halfway.astype(np.float32)), beyond)
        cv2.copyTo(spread(np.exp(side)), crosses, result)
    return result


class _Spreader:
    """Gives each fine pixel its coarse cell's value. A result lasts until the next of its type."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._buffers: dict[np.dtype, np.ndarray] = {}

    def __call__(self, cells: np.ndarray) -> np.ndarray:
        buffer = self._buffers.get(cells.dtype)
        buffer = cv2.resize(cells, self._size, buffer, interpolation=cv2.INTER_NEAREST_EXACT)
        self._buffers[cells.dtype] = buffer
        return buffer


def _extremes(values: np.ndarray, radius: int) -> tuple[np.ndarray, np.ndarray]:
    around = np.ones((2 * radius + 1,) * 2, np.uint8)
    return cv2.erode(values, around), cv2.dilate(values, around)


def _range(values: np.ndarray, radius: int) -> np.ndarray:
    least, most = _extremes(values, radius)
    return most - least


def _is_abrupt(depth: np.ndarray, radius: int) -> np.ndarray:
    """Distant ground is as steep as an occlusion, but evenly so."""
    inverse = 1 / depth
    return _range(inverse, radius) > _SLOPE_SHARE * _range(inverse, 2 * radius)


def _find_steps(depth: np.ndarray) -> np.ndarray:
    """Cells within reach of an occlusion."""
    steps = (_is_abrupt(depth, REACH) & (_range(np.log(depth), 1) > _STEP)).view(np.uint8)
    return _extremes(cv2.medianBlur(steps, 3), REACH)[1] > 0


def _without_ramps(log_depth: np.ndarray, at_step: np.ndarray) -> np.ndarray:
    """A cell that hangs between a nearer and a farther neighbour joins the closer surface."""
    near, far = _extremes(log_depth, 1)
    hangs = at_step & (np.minimum(log_depth - near, far - log_depth) > _STEP / 4)
    near, far = _extremes(log_depth, REACH)
    joined = np.where(hangs, np.where(2 * log_depth < near + far, near, far), log_depth)
    return np.where(hangs, cv2.medianBlur(joined, 5), log_depth)


def _guess_from_colour(log_depth: np.ndarray, image: np.ndarray) -> np.ndarray:
    """Log depth at full size: as the colour predicts it, so far as the colour does."""
    (height, width), (rows, columns) = image.shape[:2], log_depth.shape
    zoom = (DECISION_PIXELS / (width * height)) ** 0.5
    if zoom < 0.8:
        image = resize_image(image, (round(width * zoom), round(height * zoom)))
    size = image.shape[1], image.shape[0]
    *slopes, offset = _colour_model(log_depth, resize_image(image, (columns, rows)))
    guess, term = cv2.resize(offset, size), None
    for slope, channel in zip(slopes, cv2.split(image), strict=True):
        term = cv2.resize(slope, size, term)  # in place: fresh memory costs more than the sums
        np.add(guess, np.multiply(term, channel, out=term), out=guess)
    return guess if size == (width, height) else cv2.resize(guess, (width, height))


def _colour_model(values: np.ndarray, image: np.ndarray) -> list[np.ndarray]:
    """Three slopes and an offset for each cell: He, Sun and Tang's guided filter."""
    colours = cv2.split(image.astype(np.float32))
    means, mean = [_mean(colour) for colour in colours], _mean(values)
    shared = [_mean(c * values) - m * mean for c, m in zip(colours, means, strict=True)]
    covariance = [
        _mean(colours[i] * colours[j]) - means[i] * means[j] + (i == j) * COLOUR_NOISE**2
        for i in range(3)
        for j in range(i, 3)
    ]
    slopes = _solve(covariance, shared)
    offset = mean - _dot(slopes, means)
    explained = _dot(slopes, shared) / (_mean(values * values) - mean * mean + _STEP**2 / 100)
    slopes, offset = [_mean(slope) for slope in slopes], _mean(offset)
    # Where colour explains little the filter only blurs, which would erase what is thin.
    doubt = 1 - _mean(explained.clip(0, 1))
    return [*slopes, offset + doubt * (values - offset - _dot(slopes, colours))]


def _mean(values: np.ndarray) -> np.ndarray:
    return cv2.blur(values, (2 * COLOUR_RADIUS + 1,) * 2)


def _dot(first: Maps, second: Maps) -> np.ndarray:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


def _solve(upper: Maps, target: Maps) -> list[np.ndarray]:
    """A symmetric 3×3 system in each cell, by cofactors; LAPACK would take one cell at a time."""
    a, b, c, d, e, f = upper
    xx, xy, xz = d * f - e * e, c * e - b * f, b * e - c * d
    yy, yz, zz = a * f - c * c, b * c - a * e, a * d - b * b
    determinant = a * xx + b * xy + c * xz
    return [_dot(row, target) / determinant for row in ((xx, xy, xz), (xy, yy, yz), (xz, yz, zz))]
