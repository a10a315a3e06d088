"""Primitive meshes, and moving and joining them. Sizes are in metres."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from blender_gen.scene.description import Array, Material, Mesh, Strands

Part = TypeVar("Part", Mesh, Strands)

_BOX_CORNERS = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_BOX_QUADS = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)


def triangles(quads: Array) -> Array:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


_BOX_FACES = triangles(_BOX_QUADS)


def alike(vertices: Array, faces: Array, material: Material) -> Mesh:
    """One mesh of several shapes, (shapes, n, 3), that each have the same faces."""
    count, each = vertices.shape[:2]
    all_faces = faces + each * np.arange(count)[:, None, None]
    return Mesh(vertices.reshape(-1, 3), all_faces.reshape(-1, 3), material)


def box(centre: ArrayLike, size: ArrayLike, material: Material) -> Mesh:
    return Mesh(_BOX_CORNERS * np.asarray(size) + np.asarray(centre), _BOX_FACES, material)


def boxes(
    centres: ArrayLike, sizes: ArrayLike, material: Material, colours: Array | None = None
) -> Mesh:
    """Many boxes as one mesh: (n, 3) centres, one size or (n, 3), and perhaps (n, 3) colours."""
    corners = _BOX_CORNERS * np.reshape(sizes, (-1, 1, 3)) + np.reshape(centres, (-1, 1, 3))
    tints = None if colours is None else np.repeat(colours, 8, axis=0)
    return replace(alike(corners, _BOX_FACES, material), colours=tints)


def panel(centre: ArrayLike, width: float, height: float, material: Material) -> Mesh:
    """An upright rectangle that faces -y and shows its texture once."""
    uv = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    corners = (uv - 0.5) @ np.array([[width, 0, 0], [0, 0, height]]) + np.asarray(centre)
    return Mesh(corners, triangles(np.arange(4)[None]), material, uv=uv)


def sheet(grid: Array, material: Material, closed: bool = False, smooth: bool = True) -> Mesh:
    """A surface through a (rows, columns, 3) grid; `closed` joins the last column to the first."""
    rows, columns = grid.shape[:2]
    index = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        index = np.hstack([index, index[:, :1]])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    return Mesh(grid.reshape(-1, 3), triangles(quads.reshape(-1, 4)), material, smooth)


def lathe(centre: ArrayLike, profile: ArrayLike, material: Material, sides: int = 12) -> Mesh:
    """A (radius, height) profile, bottom first, turned about the vertical through `centre`."""
    radius, height = np.asarray(profile, dtype=float).T[:, :, None]
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    grid = np.stack([radius * np.cos(angle), radius * np.sin(angle), height + 0 * angle], axis=-1)
    return sheet(grid + np.asarray(centre), material, closed=True)


def ellipsoid(centre: ArrayLike, radii: ArrayLike, material: Material, sides: int = 12) -> Mesh:
    angle = np.linspace(0, np.pi, sides // 2 + 2)
    ball = lathe((0, 0, 0), np.stack([np.sin(angle), -np.cos(angle)], axis=1), material, sides)
    return replace(ball, vertices=ball.vertices * np.asarray(radii) + np.asarray(centre))


def cushion(centre: ArrayLike, size: ArrayLike, material: Material, puff: float = 0.3) -> Mesh:
    """A rounded box: sharp as `puff` nears 0, an ellipsoid at 1."""
    ball = _unit_ball()
    rounded = np.sign(ball.vertices) * np.abs(ball.vertices.round(9)) ** puff
    return Mesh(rounded * np.asarray(size) / 2 + np.asarray(centre), ball.faces, material, True)


@cache
def _unit_ball() -> Mesh:
    return ellipsoid((0, 0, 0), 1, Material(), sides=16)


def tube(path: ArrayLike, radius: ArrayLike, material: Material, sides: int = 6) -> Mesh:
    """An open pipe along an (n, 3) path, with one radius or one per point."""
    points = np.asarray(path, dtype=float)
    tangent = unit(np.gradient(points, axis=0))
    across = unit(np.cross(tangent, np.eye(3)[np.abs(tangent).max(axis=0).argmin()]))
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)[None, :, None]
    ring = across[:, None] * np.cos(angle) + np.cross(tangent, across)[:, None] * np.sin(angle)
    return sheet(points[:, None] + ring * np.reshape(radius, (-1, 1, 1)), material, closed=True)


def points_of(meshes: Iterable[Mesh]) -> Array:
    """(n, 3) every vertex, with copies written out."""
    return np.concatenate([_points_of(mesh) for mesh in meshes])


def _points_of(mesh: Mesh) -> Array:
    if mesh.copies is None:
        return mesh.vertices
    turned = mesh.vertices @ mesh.copies[:, :3, :3].transpose(0, 2, 1)
    return (turned + mesh.copies[:, None, :3, 3]).reshape(-1, 3)


def bounds_of(meshes: Iterable[Mesh]) -> Array:
    """(2, 3) the lowest and the highest corner."""
    points = points_of(meshes)
    return np.array([points.min(axis=0), points.max(axis=0)])


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def face_normals(corners: Array) -> Array:
    """Of (m, 3, 3) triangles, each as long as twice its area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def rotation(axis: ArrayLike, angle: float) -> Array:
    """(3, 3) right-handed turn by `angle` radians."""
    x, y, z = unit(np.asarray(axis, dtype=float))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def placement(position: ArrayLike, heading: float = 0.0) -> Array:
    """(4, 4): turn by `heading` radians about z, then move to `position`."""
    cos, sin = np.cos(heading), np.sin(heading)
    transform = np.array([[cos, -sin, 0, 0], [sin, cos, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
    transform[:3, 3] = position
    return transform


def leaning(position: ArrayLike, angle: float) -> Array:
    """(4, 4): tip the top back towards +y by `angle` radians, then move to `position`."""
    transform = placement(position)
    transform[:3, :3] = rotation((1, 0, 0), -angle)
    return transform


def moved(parts: Iterable[Part], transform: Array) -> list[Part]:
    """The parts under a (4, 4) transform that does not mirror."""
    return [_moved(part, transform) for part in parts]


def _moved(part: Part, transform: Array) -> Part:
    turn, shift = transform[:3, :3].T, transform[:3, 3]
    changes: dict[str, Any]
    if isinstance(part, Strands):
        changes = {"points": part.points @ turn + shift}
    elif part.copies is not None:
        changes = {"copies": transform @ part.copies}
    else:
        changes = {"vertices": part.vertices @ turn + shift}
    return replace(part, **changes)
