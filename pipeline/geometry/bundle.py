"""Bundle adjustment of the views around one target frame."""

from __future__ import annotations

import copy

import cv2
import numpy as np

MIN_POINTS = 30


class Bundle:
    """Robust Gauss-Newton over the neighbours' poses and one inverse depth a point."""

    def __init__(self, rays: np.ndarray, observed: np.ndarray, noise: float) -> None:
        self.rays = np.column_stack([rays, np.ones(len(rays))])  # (N, 3)
        self.seen = np.isfinite(observed).all(axis=2)  # (views, N)
        self.observed = np.nan_to_num(observed)  # (views, N, 2)
        self.noise = noise
        self.transforms = np.tile(np.eye(4), (len(observed), 1, 1))
        self.inverse_depth = np.zeros(len(rays))

    def subset(self, chosen: np.ndarray) -> Bundle:
        part = copy.copy(self)
        part.rays, part.inverse_depth = self.rays[chosen], self.inverse_depth[chosen]
        part.seen, part.observed = self.seen[:, chosen], self.observed[:, chosen]
        part.transforms = self.transforms.copy()
        return part

    def start_from(self, view: int) -> bool:
        """One neighbour's pose by the essential matrix, the others' from the points it gives."""
        shared = self.seen.all(axis=0)
        if shared.sum() < MIN_POINTS:
            return False
        here, there = self.rays[shared, :2], self.observed[view, shared]
        essential, inliers = cv2.findEssentialMat(
            here, there, np.eye(3), cv2.USAC_DEFAULT, 0.99, self.noise
        )
        if essential is None:
            return False
        _, turn, shift, *_ = cv2.recoverPose(
            essential[:3], here, there, np.eye(3), distanceThresh=1e4, mask=inliers
        )
        self.transforms[view, :3] = np.hstack([turn, shift])
        self._triangulate(view)
        others = [other for other in range(len(self.seen)) if other != view]
        if not all(self._locate(other, shared & (self.inverse_depth > 1e-3)) for other in others):
            return False
        self._triangulate(others[0] if view else others[-1])  # the far end of the run
        return True

    def start_at(self, transforms: np.ndarray) -> None:
        """Given poses, and the depths that suit all the views best."""
        self.transforms = transforms.copy()
        for view in range(len(transforms)):
            self._triangulate(view)
        error, _, by_depth = self.linearise()
        curvature = np.square(by_depth).sum(axis=(0, 2)) + 1e-6
        self.inverse_depth -= (by_depth * error).sum(axis=(0, 2)) / curvature

    def _triangulate(self, view: int) -> None:
        turned, shift = self.rays @ self.transforms[view, :3, :3].T, self.transforms[view, :3, 3]
        along = shift[:2] - self.observed[view] * shift[2]
        gap = self.observed[view] * turned[:, 2:] - turned[:, :2]
        solved = (along * gap).sum(axis=1) / (np.square(along).sum(axis=1) + 1e-12)
        self.inverse_depth = np.where(self.seen[view], solved, self.inverse_depth)

    def _locate(self, view: int, known: np.ndarray) -> bool:
        if known.sum() < MIN_POINTS:
            return False
        points = self.rays[known] / self.inverse_depth[known, None]
        found, turn, shift, _ = cv2.solvePnPRansac(
            points,
            self.observed[view, known],
            np.eye(3),
            np.zeros(4),
            reprojectionError=4 * self.noise,
        )
        if found:
            self.transforms[view, :3] = np.hstack([cv2.Rodrigues(turn)[0], shift])
        return found

    def linearise(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Errors (views, N, 2) in units of the noise, and their slopes by pose and by depth."""
        turned = self.rays @ self.transforms[:, :3, :3].transpose(0, 2, 1)
        shift = self.transforms[:, None, :3, 3]
        point = turned + shift * self.inverse_depth[:, None]
        z = np.maximum(point[..., 2:], 1e-3)
        landed = point[..., :2] / z
        scale = self.seen[..., None] / self.noise
        by_point = (np.eye(2, 3) - landed[..., None] * (0, 0, 1)) * (scale / z)[..., None]
        by_turn = np.cross(turned[:, :, None], by_point)
        by_pose = np.concatenate([by_turn, by_point * self.inverse_depth[:, None, None]], axis=3)
        return (landed - self.observed) * scale, by_pose, (by_point * shift[:, :, None]).sum(axis=3)

    def improve(self) -> None:
        error, by_pose, by_depth = self.linearise()
        weight = 1 / np.sqrt(1 + np.square(error).sum(axis=2, keepdims=True))  # Cauchy
        error, by_pose, by_depth = error * weight, by_pose * weight[..., None], by_depth * weight
        # Eliminate the depths (Schur complement), which leaves six unknowns a view.
        depth_curvature = np.square(by_depth).sum(axis=(0, 2)) + 1e-6
        depth_slope = (by_depth * error).sum(axis=(0, 2))
        coupling = np.einsum("vnc,vncp->vpn", by_depth, by_pose).reshape(-1, len(self.rays))
        by_view = by_pose.reshape(len(by_pose), -1, 6)
        curvature = np.zeros((len(coupling),) * 2)
        for first, rows in zip(range(0, len(coupling), 6), by_view, strict=True):
            curvature[first : first + 6, first : first + 6] = rows.T @ rows
        damping = np.diag(1e-6 * curvature.diagonal() + 1e-9)  # nothing else fixes the scale
        reduced = curvature + damping - (coupling / depth_curvature) @ coupling.T
        slope = np.einsum("vnc,vncp->vp", error, by_pose).ravel()
        step = np.linalg.solve(reduced, coupling @ (depth_slope / depth_curvature) - slope)
        self.inverse_depth -= (depth_slope + step @ coupling) / depth_curvature
        for transform, change in zip(self.transforms, step.reshape(-1, 6), strict=True):
            transform[:3, :3] = cv2.Rodrigues(change[:3])[0] @ transform[:3, :3]
            transform[:3, 3] += change[3:]

    def cost(self) -> float:
        error, _, by_depth = self.linearise()
        behind = np.minimum(self.inverse_depth, 0)[:, None] * by_depth
        return float(np.log1p(np.square(error).sum(axis=2) + np.square(behind).sum(axis=2)).sum())
