"""Floor, ceiling and walls, with openings left for doors and windows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Material, Mesh
from blender_gen.scene.indoor.decor import Decor
from blender_gen.scene.indoor.plan import Plan, Wall
from blender_gen.scene.materials import STEEL, WHITE
from blender_gen.scene.shapes import box, boxes, moved

THICKNESS = 0.16


@dataclass(frozen=True)
class Opening:
    wall: Wall
    along: float  # where its middle is
    width: float
    bottom: float
    top: float

    @property
    def centre(self) -> Array:
        return self.wall.point(self.along, 0, (self.bottom + self.top) / 2)

    @property
    def height(self) -> float:
        return self.top - self.bottom


def slabs(extent: Array, floor: Material, ceiling: Material) -> list[Mesh]:
    (x, y, _), (width, depth, height) = extent.mean(axis=0), extent[1] - extent[0]
    size = (width + 2 * THICKNESS, depth + 2 * THICKNESS, 0.1)
    return [box((x, y, -0.05), size, floor), box((x, y, height + 0.05), size, ceiling)]


def masonry(wall: Wall, openings: list[Opening], finish: Material, decor: Decor) -> list[Mesh]:
    """The wall and its skirting round openings that are in order and apart."""
    spans, start, ceiling = [], -THICKNESS, decor.ceiling_height
    for opening in openings:
        left, right = opening.along - opening.width / 2, opening.along + opening.width / 2
        spans += [(start, left, 0, ceiling), (left, right, opening.top, ceiling)]
        spans += [(left, right, 0, opening.bottom)] if opening.bottom else []
        start = right
    spans.append((start, wall.length + THICKNESS, 0, ceiling))
    skirting = [(left, right, 0, 0.08) for left, right, bottom, _ in spans if not bottom]
    parts = [blocks(spans, 0, THICKNESS, finish), blocks(skirting, -0.012, 0, decor.trim)]
    if decor.dado:
        panelling = [(x0, x1, 0, min(top, 1.0)) for x0, x1, bottom, top in spans if not bottom]
        parts.append(blocks(panelling, -0.003, 0, decor.dado))
    return moved(parts, wall.frame)


def blocks(spans: list, front: float, back: float, material: Material) -> Mesh:
    """Boxes from (left, right, bottom, top) spans, between two values of y."""
    corners = np.array([[(x0, front, z0), (x1, back, z1)] for x0, x1, z0, z1 in spans])
    return boxes(corners.mean(axis=1), corners[:, 1] - corners[:, 0], material)


def keep_clear(plan: Plan, opening: Opening, margin: float, reach: float) -> None:
    half = opening.width / 2 + margin
    bounds = np.array([(-half, -reach, opening.bottom), (half, 0, opening.top + 0.1)])
    plan.reserve(bounds, opening.wall.at(opening.along))


def beams(rng: Generator, plan: Plan, decor: Decor) -> Mesh:
    """Joists or ducts across a high ceiling."""
    (left, near, _), (right, far, height) = plan.extent
    width, drop = rng.uniform(0.1, 0.4), rng.uniform(0.1, 0.3)
    spans = [
        (x, x + width, height - drop, height)
        for x in np.arange(left + 0.3, right, rng.uniform(0.9, 3))
    ]
    return blocks(spans, near, far, pick(rng, (WHITE, decor.boards[0], STEEL)))
