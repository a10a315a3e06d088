"""Depth as a picture: near is warm, far is cool, sky and unknown are black."""

from __future__ import annotations

import math

import cv2
import numpy as np
from PIL import Image

from pipeline.inference.prediction import Prediction

LONGEST_SIDE = 2048  # pixels; a larger picture's preview is scaled down
_GREYS, _HUES = 16, 240  # the palette: black to white for lettering, then far to near
_TURBO = cv2.applyColorMap(np.arange(8, 8 + _HUES, dtype=np.uint8), cv2.COLORMAP_TURBO)
_PALETTE = np.vstack(
    [np.linspace([0] * 3, [255] * 3, _GREYS), _TURBO.reshape(-1, 3)[:, ::-1]]
).astype(np.uint8)


def depth_limits(depth: np.ndarray, sky: float = np.inf) -> tuple[float, float]:
    """The nearest and farthest depth worth a colour, from surfaces alone."""
    some = depth.ravel()[:: 1 + depth.size // 20_000]
    surfaces = some[(some > 0) & (some < sky)]
    if not surfaces.size:
        return 1.0, 2.0
    near, median, far = np.quantile(surfaces, [0.01, 0.5, 0.97])
    far = min(far, 10 * median)  # the horizon would take every colour
    return float(near), float(max(far, near * 1.01))


def colourise(depth: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    """(H, W) to (H, W, 3) uint8 RGB, even in log depth."""
    return _PALETTE[_shades(depth, limits, np.inf)]


def _shades(depth: np.ndarray, limits: tuple[float, float], sky: float) -> np.ndarray:
    """(H, W) places in the palette."""
    near, far = limits
    nearness = np.log(far / depth.clip(near, far)) * np.float32((_HUES - 1) / np.log(far / near))
    return (nearness.astype(np.uint8) + _GREYS) * ((depth > 0) & (depth < sky))


def with_scale(prediction: Prediction, limits: tuple[float, float]) -> Image.Image:
    """The coloured depth, over a bar that says what the colours mean."""
    step = math.ceil(max(prediction.depth.shape) / LONGEST_SIDE)
    depth = prediction.depth[::step, ::step]
    width, unit = depth.shape[1], "m" if prediction.unit == "metres" else "rel."
    height = max(14, width // 36)
    ramp = np.geomspace(*limits, width)
    legend = np.zeros((height // 2 + height, width), np.uint8)
    legend[: height // 2] = _shades(ramp, limits, np.inf)
    font, size, stroke = cv2.FONT_HERSHEY_SIMPLEX, height / 36, 1 + height // 30
    for share in (0, 0.5, 1):
        text = f"{ramp[round(share * (width - 1))]:.3g} {unit}"
        left = round(share * (width - cv2.getTextSize(text, font, size, stroke)[0][0]))
        corner = (left, height - height // 5)
        cv2.putText(legend[-height:], text, corner, font, size, (_GREYS - 1,), stroke, cv2.LINE_AA)
    picture = Image.fromarray(np.vstack([_shades(depth, limits, prediction.sky), legend]))
    picture.putpalette(_PALETTE.tobytes())
    return picture


def side_by_side(image: np.ndarray, depth: np.ndarray) -> np.ndarray:
    return np.hstack([image, colourise(depth, depth_limits(depth))])


def stacked(rows: list[np.ndarray]) -> np.ndarray:
    width = max(row.shape[1] for row in rows)
    return np.vstack([np.pad(row, ((0, 2), (0, width - row.shape[1]), (0, 0))) for row in rows])
