"""A picture at the network's size. It is never rounded, so an exported graph can do the same."""

from __future__ import annotations

import numpy as np

from pipeline.geometry.resize import resize_image

_BAND_ROWS = 64  # at a time, since a large photograph in floats would fill the memory


def network_input(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """(H, W, 3) uint8 to (h, w, 3) float32 in 0..1."""
    bands = (image[top : top + _BAND_ROWS] for top in range(0, len(image), _BAND_ROWS))
    narrowed = [resize_image(band.astype(np.float32), (size[0], len(band))) for band in bands]
    return resize_image(np.vstack(narrowed), size) / np.float32(255)


def resampling_matrix(old: int, new: int) -> np.ndarray:
    """(new, old): what `network_input` does along one side."""
    return resize_image(np.eye(old, dtype=np.float32), (old, new))
