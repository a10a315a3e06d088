"""Joins a scene's many small parts into a few large meshes: Blender charges by the object."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np

from blender_gen.scene.description import Array, Material, Mesh, Scene, Strands, Texture, midway
from blender_gen.scene.shapes import face_normals, triangles, unit

Finish = Literal["matte", "glossy", "metal", "glowing", "hair"]

_MATTE_FROM = 0.75  # roughness at which a highlight is too faint to pay for
_PLANE_AXES = np.array([[1, 2], [0, 2], [0, 1]])


@dataclass(frozen=True, eq=False)
class Batch:
    """Triangles that share one shader."""

    finish: Finish
    texture: Texture | None
    person: int
    vertices: Array  # (n, 3)
    faces: Array  # (m, 3)
    smooth: Array  # (m,) bool
    paint: Array  # (n, 4): colour, then roughness (or the strength of a glow)
    uv: Array | None = None  # (m, 3, 2)
    normals: Array | None = None  # (n, 3), for hair
    copies: Array | None = None  # (k, 4, 4)


def batches(scene: Scene) -> list[Batch]:
    groups: dict[object, list[Batch]] = defaultdict(list)
    eye = midway(scene.views).pose[:3, 3]
    parts = [_from_mesh(mesh) for mesh in scene.meshes if _is_drawn(mesh)]
    parts += [_ribbons(strands, eye) for strands in scene.strands if len(strands.points)]
    for part in parts:
        texture = part.texture and part.texture.name
        copies = None if part.copies is None else part.copies.tobytes()
        groups[part.finish, texture, part.person, copies].append(part)
    return [_joined(group) for group in groups.values()]


def _is_drawn(mesh: Mesh) -> bool:
    return len(mesh.faces) > 0 and (mesh.copies is None or len(mesh.copies) > 0)


def _finish(material: Material) -> Finish:
    if material.emission > 0:
        return "glowing"
    if material.metallic:
        return "metal"
    return "matte" if material.roughness >= _MATTE_FROM else "glossy"


def _from_mesh(mesh: Mesh) -> Batch:
    material = mesh.material
    paint = np.empty((len(mesh.vertices), 4), np.float32)
    paint[:] = (*material.colour, material.emission or material.roughness)
    if mesh.colours is not None:
        paint[:, :3] *= mesh.colours
    smooth = np.full(len(mesh.faces), mesh.smooth)
    uv = _corner_uv(mesh) if material.texture else None
    return Batch(
        _finish(material), material.texture, mesh.person, mesh.vertices, mesh.faces, smooth, paint,
        uv, copies=mesh.copies,
    )  # fmt: skip


def _corner_uv(mesh: Mesh) -> Array:
    if mesh.uv is not None:
        return mesh.uv[mesh.faces]
    corners = mesh.vertices[mesh.faces]
    normal = face_normals(corners)
    # The bias settles faces at exactly 45 degrees, which would otherwise flip at random.
    axes = _PLANE_AXES[(np.abs(normal) * (1.0, 1.001, 1.002)).argmax(axis=1)]
    return np.take_along_axis(corners, axes[:, None], axis=2) / mesh.material.tile


def _ribbons(strands: Strands, eye: Array) -> Batch:
    """Strands as strips that face the camera, which every Blender version draws alike."""
    points = strands.points.astype(np.float32)
    count, length = points.shape[:2]
    tangent = unit(np.gradient(points, axis=1))
    radius = strands.radius * np.linspace(1, 0.35, length)[:, None]
    across = unit(np.cross(tangent, points - eye)) * radius
    vertices = np.stack([points - across, points + across], axis=2)
    index = np.arange(count * length * 2).reshape(count, length, 2)
    quads = np.stack([index[:, :-1, 0], index[:, :-1, 1], index[:, 1:, 1], index[:, 1:, 0]], -1)
    faces = triangles(quads.reshape(-1, 4))

    # Shade the strands as the outside of one mass of hair, each a little different.
    outward = unit(points - points[:, 0].mean(axis=0))
    normals = unit(outward - 0.9 * tangent * np.sum(outward * tangent, axis=-1, keepdims=True))
    paint = np.full((count, 4), strands.material.roughness, np.float32)
    paint[:, :3] = np.random.default_rng(0).uniform(0.7, 1.3, (count, 1)) * strands.material.colour
    return Batch(
        "hair", None, strands.person, vertices.reshape(-1, 3), faces, np.zeros(len(faces), bool),
        paint.repeat(2 * length, axis=0), normals=normals.reshape(-1, 3).repeat(2, axis=0),
    )  # fmt: skip


def _joined(parts: list[Batch]) -> Batch:
    first = parts[0]
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]])
    faces = np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)])
    arrays = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in ("vertices", "smooth", "paint", "uv", "normals")
        if getattr(first, name) is not None
    }
    return Batch(
        first.finish, first.texture, first.person, faces=faces, copies=first.copies, **arrays
    )
