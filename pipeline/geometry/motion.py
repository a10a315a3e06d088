"""A triplet's camera motion and sparse depth, from its tracks alone, up to one scale."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pipeline.geometry.bundle import MIN_POINTS, Bundle
from pipeline.geometry.camera import Camera
from pipeline.geometry.tracking import PARALLAX_QUANTILE

MIN_PARALLAX_PX = 1.0  # of the nearer points; under this the camera stood still or only turned
NOISE_PX = 0.5
MAX_ERROR = 1.5  # times the noise
ITERATIONS = 8
SLOW_SHARE = 0.5  # of the distance that the faster corners travel in the picture
PACING_SHARE = 0.3  # of the parallax that a still point at the median depth would have there


@dataclass(frozen=True)
class Motion:
    """The unit of length is the median depth of the points."""

    transforms: np.ndarray  # (2, 4, 4) from the target to the earlier and the later frame
    rays: np.ndarray  # (N, 2) x/z and y/z in the target
    inverse_depth: np.ndarray  # (N,)
    uncertainty: np.ndarray  # (N,) of the inverse depth; large near the direction of travel
    movers: np.ndarray  # (M, 2) rays of the corners that may not be still

    def mirrored(self) -> Motion:
        """The motion of the same frames flipped left to right."""
        mirror = np.diag([-1.0, 1, 1, 1])
        rays, movers = self.rays * (-1, 1), self.movers * (-1, 1)
        return replace(self, transforms=mirror @ self.transforms @ mirror, rays=rays, movers=movers)


def solve_motion(corners: np.ndarray, matches: np.ndarray, camera: Camera) -> Motion | None:
    """From the result of `track`. None if the tracks do not determine any depth."""
    seen = np.isfinite(matches).all(axis=2).any(axis=0)
    if seen.sum() < MIN_POINTS:
        return None
    rays, observed = camera.rays(corners[seen]), camera.rays(matches[:, seen])
    everything = Bundle(rays, observed, NOISE_PX / camera.focal)
    # What keeps pace with the camera hardly moves in the picture, and may fill most of it.
    # So the faster corners alone say how the camera moved.
    travel = np.nanmax(np.linalg.norm(observed - rays, axis=2), axis=0)
    slow = travel < SLOW_SHARE * np.quantile(travel, PARALLAX_QUANTILE)
    if not (first := _solved(everything, ~slow)):
        return None
    everything.start_at(first.transforms)
    still = _still(everything, travel, slow)
    if still.sum() < MIN_POINTS:
        return None
    bundle = everything.subset(still)
    for _ in range(ITERATIONS // 2):
        bundle.improve()
    followed = slow | everything.seen.all(axis=0)  # a fast track that got lost may just be wrong
    return _motion_of(bundle, rays[followed & ~still])


def _solved(everything: Bundle, chosen: np.ndarray) -> Bundle | None:
    # A mostly flat scene gives two views a false twin solution, so start from each neighbour.
    bundles = [everything.subset(chosen) for _ in everything.seen]
    started = [bundle for view, bundle in enumerate(bundles) if bundle.start_from(view)]
    for bundle in started * ITERATIONS:
        bundle.improve()
    return min(started, key=Bundle.cost, default=None)


def _measured(bundle: Bundle) -> tuple[np.ndarray, np.ndarray]:
    """(N,) each: whether a still point explains the track, and its inverse depth's uncertainty."""
    error, _, by_depth = bundle.linearise()
    uncertainty = 1 / np.sqrt(np.square(by_depth).sum(axis=(0, 2)) + 1e-12)
    fits = np.linalg.norm(error, axis=2).max(axis=0) < MAX_ERROR
    return fits & (bundle.inverse_depth > -uncertainty), uncertainty


def _still(bundle: Bundle, travel: np.ndarray, slow: np.ndarray) -> np.ndarray:
    """Keeping pace looks like being very far, or where the camera aims: neither is trusted."""
    fits, uncertainty = _measured(bundle)
    if not fits.any():
        return fits
    parallax = bundle.noise / uncertainty / np.sqrt(bundle.seen.sum(axis=0))  # for each unit
    usual = parallax * np.median(bundle.inverse_depth[fits])
    return fits & ~(slow & (travel < PACING_SHARE * usual))


def _motion_of(bundle: Bundle, movers: np.ndarray) -> Motion | None:
    kept, uncertainty = _measured(bundle)
    inverse_depth, uncertainty = bundle.inverse_depth[kept].clip(0), uncertainty[kept]
    if kept.sum() < MIN_POINTS or not (unit := np.median(inverse_depth)) > 0:
        return None
    # A shift that all points share could as well be a turn, so only its spread counts.
    spread = np.subtract(*np.quantile(inverse_depth, [0.9, 0.1]))
    if spread / np.median(uncertainty) * NOISE_PX < MIN_PARALLAX_PX:
        return None
    transforms = bundle.transforms.copy()
    transforms[:, :3, 3] *= unit
    rays = bundle.rays[kept, :2]
    return Motion(transforms, rays, inverse_depth / unit, uncertainty / unit, movers)
