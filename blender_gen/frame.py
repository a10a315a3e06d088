"""A rendered view, and developing its light into a picture as a camera would."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from blender_gen import srgb
from blender_gen.scene.description import Array

MID_GREY = 0.18
_LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)
_SHOULDER = 0.5  # the tone curve is linear up to here, then rolls off towards white


@dataclass(frozen=True, eq=False)
class Frame:
    radiance: Array  # (height, width, 3) linear
    depth: Array  # (height, width) planar z in metres; +inf for sky
    person: Array  # (height, width) instance number, or 0


def metered_gain(frames: list[Frame], target: float = MID_GREY) -> float:
    """One exposure for all the frames. As in a phone, people count most and highlights little."""
    luminance = np.stack([frame.radiance[::4, ::4] @ _LUMA for frame in frames])
    sky = np.stack([np.isinf(frame.depth[::4, ::4]) for frame in frames])
    people = np.stack([frame.person[::4, ::4] > 0 for frame in frames])
    weights = np.select([sky, people], [0.2, 2.5], 1.0)
    clipped = np.clip(luminance, 0, np.percentile(luminance, 90))
    level = np.average(np.sqrt(clipped), weights=weights) ** 2
    return target / max(float(level), 1e-9)


def develop(radiance: Array, gain: float) -> Array:
    """Linear light to (height, width, 3) 8-bit sRGB."""
    light = np.maximum(radiance * np.float32(gain), 0)
    excess = np.maximum(light - _SHOULDER, 0) / (1 - _SHOULDER)
    toned = np.minimum(light, _SHOULDER) + (1 - _SHOULDER) * excess / np.sqrt(1 + excess * excess)
    return (_softened(srgb.encode(toned)) * 255 + 0.5).astype(np.uint8)


def _softened(image: Array) -> Array:
    """With the renderer's box filter, a point spreads over a standard deviation of half a pixel."""
    padded = np.pad(image, ((1, 1), (1, 1), (0, 0)), mode="edge")
    rows = (padded[:-2] + 10 * padded[1:-1] + padded[2:]) / 12
    return (rows[:, :-2] + 10 * rows[:, 1:-1] + rows[:, 2:]) / 12
