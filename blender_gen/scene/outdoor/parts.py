"""Many small shapes at once, joined into few meshes, and colours from palettes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from blender_gen.scene.chance import log_uniform, pick
from blender_gen.scene.description import Array, Colour, Material, Mesh, triple
from blender_gen.scene.shapes import alike, box, triangles, unit
from blender_gen.scene.textures import texture

_CUBE = box((0, 0, 0), (1, 1, 1), Material())


def varied(rng: Generator, palette: Sequence[Colour], spread: float = 0.2) -> Colour:
    """One of the palette's colours, somewhat lighter or darker and a little off in hue."""
    factor = np.exp(rng.normal(0, spread) + rng.normal(0, spread / 5, 3))
    return triple(np.minimum(np.array(pick(rng, palette)) * factor, 0.88))


def window_glass(rng: Generator, tile: float) -> Material:
    """Opaque, so that depth stops at it, with dim shapes for what lies behind."""
    level = log_uniform(rng, 0.015, 0.11)
    return Material((level * 0.85, level, level * 1.05), texture("patches", 0), tile, 0.05)


def points(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Array:
    """(..., 3) from coordinates that broadcast together."""
    result = np.empty((*np.broadcast(x, y, z).shape, 3))
    result[..., 0], result[..., 1], result[..., 2] = x, y, z
    return result


def panels(corners: ArrayLike, material: Material) -> Mesh:
    """Separate quadrilaterals from (..., 4, 3) corners."""
    return alike(np.reshape(corners, (-1, 4, 3)), triangles(np.arange(4)[None]), material)


def bars(starts: ArrayLike, ends: ArrayLike, radius: float, material: Material) -> Mesh:
    """Straight rods of square section between pairs of points."""
    first, last = np.broadcast_arrays(np.reshape(starts, (-1, 3)), np.reshape(ends, (-1, 3)))
    along = unit(last - first)
    across = unit(np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)]))
    axes = np.stack([last - first, across * 2 * radius, np.cross(along, across) * 2 * radius], 1)
    return alike(_CUBE.vertices @ axes + (first + last)[:, None] / 2, _CUBE.faces, material)


def placements(positions: ArrayLike, headings: ArrayLike, scales: ArrayLike = 1.0) -> Array:
    """(k, 4, 4) for `Mesh.copies`: scale, turn about z, then move."""
    origins = np.reshape(positions, (-1, 3))
    cos, sin = np.cos(headings) * scales, np.sin(headings) * scales
    transforms = np.zeros((len(origins), 4, 4))
    transforms[:, 0, :3], transforms[:, 1, :3] = points(cos, -sin, 0), points(sin, cos, 0)
    transforms[:, 2, 2], transforms[:, 3, 3], transforms[:, :3, 3] = scales, 1, origins
    return transforms


def repeated(meshes: Iterable[Mesh], transforms: Array) -> list[Mesh]:
    return [replace(mesh, copies=transforms) for mesh in meshes if len(transforms)]


def joined(meshes: Iterable[Mesh]) -> list[Mesh]:
    """As few meshes as possible: those that differ only in colour share one, by vertex colours."""
    groups: dict[tuple[Material, bool, bool], list[Mesh]] = {}
    for mesh in meshes:
        if len(mesh.faces):
            finish = replace(mesh.material, colour=(1.0, 1.0, 1.0))
            groups.setdefault((finish, mesh.smooth, mesh.uv is None), []).append(mesh)
    return [_union(group, finish) for (finish, _, _), group in groups.items()]


def _union(meshes: list[Mesh], material: Material) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    colours = np.empty((starts[-1], 3))
    for mesh, start, end in zip(meshes, starts, starts[1:], strict=False):
        tint = mesh.material.colour
        colours[start:end] = tint if mesh.colours is None else mesh.colours * tint
    uvs = [mesh.uv for mesh in meshes if mesh.uv is not None]
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]),
        material,
        meshes[0].smooth,
        colours,
        np.concatenate(uvs) if uvs else None,
    )
