"""Casting rays at a description's triangles."""

import numpy as np

from blender_gen.scene.shapes import face_normals, points_of


def corners_of(meshes):
    """(n, 3, 3) every triangle."""
    each = (points_of([m]).reshape(-1, len(m.vertices), 3)[:, m.faces] for m in meshes)
    return np.concatenate([corners.reshape(-1, 3, 3) for corners in each])


def first_hits(corners, origins, directions):
    """For each ray, the multiple of its direction at which it meets a triangle, or infinity."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals, moments = face_normals(corners), np.cross(origins, directions)
    with np.errstate(all="ignore"):
        scale = -1 / (directions @ normals.T)
        u = (moments @ second.T - directions @ np.cross(second, corners[:, 0]).T) * scale
        v = (directions @ np.cross(first, corners[:, 0]).T - moments @ first.T) * scale
        length = (origins @ normals.T - (corners[:, 0] * normals).sum(1)) * scale
        inside = np.minimum(np.minimum(u, v), 1 - u - v) > -1e-9  # no slipping through a seam
        return np.where(inside & (length > 0), length, np.inf).min(axis=-1, initial=np.inf)


def crosses(corners, start, end):
    """Whether a segment passes through any triangle."""
    for axis, (low, high) in enumerate(np.sort([start, end], axis=0).T):  # most are nowhere near
        a, b, c = corners[..., axis].T
        beside = ((a < low) & (b < low) & (c < low)) | ((a > high) & (b > high) & (c > high))
        corners = corners[~beside]
    return first_hits(corners, start, end - start) <= 1
