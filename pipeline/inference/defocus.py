"""Light spread into discs, layer by layer, so that what is nearer hides what is farther.

A radius is in pixels and signed: positive behind the plane in focus, negative in front of it.
Colour is linear. A layer is (h, w, 4): colour times coverage, then coverage.
"""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

_GROWTH = 1.25  # from one layer's radius to the next, once that is more than a pixel
_TINY = np.float32(1e-4)  # above the noise of a convolution by Fourier transform
_MIXED_WEIGHT = np.float32(0.02)


def sharp_share(radius: np.ndarray) -> np.ndarray:
    """How much of a pixel is left unblurred. Just in front of focus it lies under its own blur."""
    behind = np.clip(1 - np.square(np.maximum(radius, 0)), 0, 1)
    return np.minimum(behind, np.clip(2 + radius, 0, 1))


def defocus(light: np.ndarray, radius: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (h, w, 3) blurred picture that goes under the sharp part, and the layer over it."""
    # A pixel beside something nearer holds some of its colour, which would spread as a halo.
    is_mixed = radius - cv2.erode(radius, np.ones((3, 3), np.uint8)) > 1.5
    trust = np.where(is_mixed, _MIXED_WEIGHT, np.float32(1))
    behind = _stack(light, radius, trust, _radii(radius.max())[::-1])
    own = np.dstack([light, np.ones_like(radius)])
    under = _colour(behind + _TINY * own)
    front = _stack(light, radius, trust, -_radii(-radius.min()))
    if (hidden := radius < -1).any():
        sharp = sharp_share(radius)
        seen = cv2.blendLinear(light, under, sharp, 1 - sharp)
        under[hidden] = _filled(seen, trust * ~hidden)[hidden]
    return under, front


def _radii(largest: float) -> np.ndarray:
    """From 1 up to the first that is not under `largest`."""
    radii = [1.0] if largest > 0 else []
    while radii and radii[-1] < largest:
        radii.append(max(radii[-1] + 1, radii[-1] * _GROWTH))
    return np.array(radii)


def _shares(radius: np.ndarray, radii: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each of `radii`, far to near: each pixel's share in it, and in it and all behind it.

    A pixel is split between two layers so that its blur has the right area.
    """
    area = radius * np.abs(radius)
    bounds = sorted([0.0, *(radii * np.abs(radii)).tolist()], reverse=True)

    def up_to(number: int) -> np.ndarray:
        if not 0 <= number < len(bounds) - 1:
            return np.full_like(area, number >= 0)
        return np.clip((area - bounds[number + 1]) / (bounds[number] - bounds[number + 1]), 0, 1)

    farther = up_to(-1)
    for number, bound in enumerate(bounds):
        so_far = up_to(number)
        if bound:
            yield so_far - farther, so_far
        farther = so_far


def _stack(
    light: np.ndarray, radius: np.ndarray, trust: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    """The layers of `radii`, each blurred and laid over those behind it.

    Each is divided by the blurred coverage of itself and all behind it, as by Ikoma and others
    (2021). That continues it behind nearer things, and leaves no seam between layers.
    `trust` weighs a pixel's colour, but not its coverage.
    """
    whole = np.zeros((*radius.shape, 4), np.float32)
    solid = cv2.cvtColor(light, cv2.COLOR_RGB2RGBA)
    for size, (share, so_far) in zip(np.abs(radii), _shares(radius, radii), strict=True):
        if not share.any():
            continue
        disc, box = _disc(size), _surroundings(share > 0, int(size) + 2)
        layer = cv2.filter2D(_times(solid[box], share[box] * trust[box]), -1, disc)
        own, all_behind = (cv2.filter2D(part[box], -1, disc) for part in (share, so_far))
        opacity = np.where(own > _TINY, own / np.maximum(all_behind, own + _TINY**2), 0)
        layer = _times(layer, opacity / np.maximum(layer[..., 3], _TINY * _MIXED_WEIGHT))
        whole[box] = layer + _times(whole[box], 1 - layer[..., 3])
    return whole


def _disc(radius: float) -> np.ndarray:
    offsets = np.arange(-np.ceil(radius), np.ceil(radius) + 1, dtype=np.float32)
    disc = np.clip(np.float32(radius + 0.5) - np.hypot(offsets, offsets[:, None]), 0, 1)
    return disc / disc.sum()


def _surroundings(mask: np.ndarray, margin: int) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    rows = slice(max(0, top - margin), top + height + margin)
    return rows, slice(max(0, left - margin), left + width + margin)


def _times(layer: np.ndarray, factor: np.ndarray) -> np.ndarray:
    return cv2.multiply(layer, cv2.merge([factor.astype(np.float32)] * 4))


def _colour(layer: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(_times(layer, 1 / np.maximum(layer[..., 3], 1e-12))[..., :3])


def _filled(light: np.ndarray, known: np.ndarray) -> np.ndarray:
    """What is not known takes the colour of the nearest pixels that are, from a pyramid."""
    levels = [_times(cv2.cvtColor(light, cv2.COLOR_RGB2RGBA), known + _TINY**2)]
    while min(levels[-1].shape[:2]) > 1:
        levels.append(cv2.pyrDown(levels[-1]))
    filled = levels.pop()
    for level in reversed(levels):
        filled = level + np.float32(0.05) * cv2.resize(filled, level.shape[1::-1])
    return _colour(filled)
