"""Augmentation for a network that starts from nothing and sees few scenes.

Each change takes away a shortcut that holds in the training pictures and nowhere else.
"""

from __future__ import annotations

import cv2
import numpy as np

Picture = tuple[np.ndarray, np.ndarray]  # (H, W, 3) uint8 and (H, W) depth, changed in place
CLEARLY_NEARER = 0.8  # a ratio of depths; two floors never differ by as much
STRIP_WIDTHS = (0.2, 0.65)  # as shares of the picture


def relit(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Another spread of tones, then broad patches of light and shade."""
    if rng.random() < 0.7:
        ranks = np.cumsum(cv2.calcHist([image], [1], None, [256], [0, 256]))
        tones = (ranks / ranks[-1]) ** rng.uniform(1, 3.5)
        tones += rng.uniform(0, 0.6) * (np.linspace(0, 1, 256) - tones)
        image = cv2.LUT(image, (255 * tones).round().astype(np.uint8))
    light = rng.normal(0, 0.3) + rng.normal(0, 0.5, (3, 8, 1)) + rng.normal(0, 0.12, (3, 8, 3))
    gains = cv2.resize(np.exp(light, dtype=np.float32), image.shape[1::-1])
    return cv2.multiply(image, gains, dtype=cv2.CV_8U)


def _strip(width: int, span: int, rng: np.random.Generator) -> slice:
    left = rng.integers(width - span + 1)
    return slice(left, left + span)


def splice(picture: Picture, other: Picture, rng: np.random.Generator) -> None:
    """An upright strip of `other`. Rows keep their meaning, but no scene can be recalled whole."""
    width = picture[1].shape[1]
    strip = _strip(width, round(width * rng.uniform(*STRIP_WIDTHS)), rng)
    for own, theirs in zip(picture, other, strict=True):
        own[:, strip] = theirs[:, strip]


def insert(picture: Picture, other: Picture, rng: np.random.Generator) -> None:
    """Things from `other`, moved sideways, wherever they would stand in front."""
    width = picture[1].shape[1]
    span = round(width * rng.uniform(*STRIP_WIDTHS))
    here, there = _strip(width, span, rng), _strip(width, span, rng)
    arriving = other[1][:, there]
    in_front = (arriving > 0) & (arriving < CLEARLY_NEARER * picture[1][:, here])
    for own, theirs in zip(picture, other, strict=True):
        cv2.copyTo(theirs[:, there], in_front.view(np.uint8), own[:, here])


def repaint(picture: Picture, other: Picture, rng: np.random.Generator) -> None:
    """Near things on one side get a background's texture, so that leaves need not mean far."""
    (image, depth), (height, width) = picture, picture[1].shape
    span = round(width * rng.uniform(0.3, 0.6))
    side = slice(span) if rng.random() < 0.5 else slice(width - span, None)
    row_depths = np.sort(depth[:, ::8], axis=1)
    behind = row_depths[:, [row_depths.shape[1] * 5 // 6]]  # the floor, in the rows that show it
    limit = np.minimum(CLEARLY_NEARER * behind, rng.uniform(1, 3) * np.median(depth[::4, ::4]))
    chosen = (depth[:, side] > 0) & (depth[:, side] < limit)
    rows, columns = max(1, round(height / rng.uniform(2, 3))), max(1, width // 5)
    patch = other[0][:rows, _strip(width, columns, rng)]
    texture = cv2.copyMakeBorder(patch, 0, height, 0, span, cv2.BORDER_REFLECT)[:height, :span]
    cv2.copyTo(texture, chosen.view(np.uint8), image[:, side])
