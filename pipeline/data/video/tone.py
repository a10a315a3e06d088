"""HDR video signals (ITU-R BT.2100) as sRGB pictures."""

from __future__ import annotations

import numpy as np

from blender_gen import srgb

WHITE_NITS = 203  # of a sheet of paper in HDR video, which becomes sRGB's white
HLG_PEAK_NITS = 1000
KNEE = 0.7  # light above this share of white is compressed, so that highlights keep their texture
_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
_BT2020_TO_SRGB = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def hlg_nits(signal: np.ndarray) -> np.ndarray:
    """The displayed light of a (..., 3) hybrid log-gamma signal from 0 to 1."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return HLG_PEAK_NITS * scene * (scene @ _LUMINANCE)[..., None] ** 0.2


def pq_nits(signal: np.ndarray) -> np.ndarray:
    """The displayed light of a perceptual quantiser signal from 0 to 1."""
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return 10_000 * ratio ** (1 / 0.1593017578125)


def to_srgb(nits: np.ndarray) -> np.ndarray:
    """(..., 3) uint8, from light in BT.2020's primaries."""
    light = np.maximum(nits @ _BT2020_TO_SRGB.T / WHITE_NITS, 0)
    excess = np.maximum(light - KNEE, 0)
    light = np.minimum(light, KNEE) + excess / (1 + excess / (1 - KNEE))
    return np.round(255 * srgb.encode(light)).astype(np.uint8)
