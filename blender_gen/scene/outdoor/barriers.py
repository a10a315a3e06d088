"""Fences, walls and rails, as sections along x that join end to end."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Material, Mesh
from blender_gen.scene.materials import WHITE, surface
from blender_gen.scene.outdoor import plants
from blender_gen.scene.outdoor.fixtures import metal
from blender_gen.scene.outdoor.parts import bars, joined, points
from blender_gen.scene.shapes import box, boxes, sheet

SECTION = 3.0  # metres


def _post(height: float, side: float, material: Material) -> Mesh:
    return box((-SECTION / 2, 0.03, height / 2 - 0.2), (side, side, height + 0.4), material)


def _rails(heights: list[float], radius: float, material: Material) -> Mesh:
    return bars(
        points(-SECTION / 2, 0.03, heights), points(SECTION / 2, 0.03, heights), radius, material
    )


def _uprights(spacing: float, width: float, height: float, material: Material) -> Mesh:
    x = np.linspace(-SECTION / 2, SECTION / 2, round(SECTION / spacing), endpoint=False)
    return boxes(
        points(x + spacing / 2, 0, height / 2), (width, min(width, 0.02), height), material
    )


def picket_fence(rng: Generator) -> list[Mesh]:
    wood, height = pick(rng, (WHITE, *[surface(rng, "wood")] * 3)), pick(rng, (0.9, 1.1, 1.3, 1.8))
    slats = _uprights(0.13, rng.uniform(0.06, 0.12), height, wood)
    return joined([slats, _rails([0.25, height - 0.2], 0.025, wood), _post(height, 0.09, wood)])


def railing(rng: Generator) -> list[Mesh]:
    """Iron bars, often on a low wall between piers."""
    iron, height = metal(rng), rng.uniform(1, 1.9)
    parts = [_uprights(0.125, 0.02, height, iron), _rails([0.15, height - 0.1], 0.018, iron)]
    if rng.random() < 0.4:
        return joined([*parts, _post(height, 0.06, iron)])
    stone = surface(rng, "concrete", "brick", "plaster")
    footing = box((0, 0, 0), (SECTION, 0.25, rng.uniform(0.6, 1.2)), stone)
    return joined([*parts, footing, _post(height + 0.05, 0.34, stone)])


def mesh_fence(rng: Generator) -> list[Mesh]:
    wire, height = metal(rng), rng.uniform(1.2, 2.1)
    strands = _rails(np.arange(0.1, height, 0.15).tolist(), 0.004, wire)
    return joined([_uprights(0.1, 0.007, height, wire), strands, _post(height, 0.055, wire)])


def paddock_fence(rng: Generator) -> list[Mesh]:
    wood = pick(rng, (surface(rng, "wood"), metal(rng)))
    return joined([_rails([0.55, 1.0], rng.uniform(0.015, 0.04), wood), _post(1.1, 0.09, wood)])


def wall(rng: Generator) -> list[Mesh]:
    height = pick(rng, (0.5, 0.8, 1.2, 1.8, 2.2)) * rng.uniform(0.9, 1.1)
    body = box(
        (0, 0, height / 2 - 0.2),
        (SECTION, 0.28, height + 0.4),
        surface(rng, "brick", "concrete", "plaster", "paving"),
    )
    return [body, box((0, 0, height), (SECTION - 0.02, 0.36, 0.07), surface(rng, "concrete"))]


def noise_wall(rng: Generator) -> list[Mesh]:
    height = rng.uniform(2.5, 5)
    panel = box(
        (0, 0, height / 2 - 0.5), (SECTION, 0.12, height + 1), surface(rng, "planks", "concrete")
    )
    return [panel, _post(height, 0.24, metal(rng))]


def guard_rail(rng: Generator) -> list[Mesh]:
    zinc = Material((rng.uniform(0.3, 0.5),) * 3, roughness=0.5)
    across, heights = [-0.04, -0.12, -0.04, -0.12, -0.04], np.linspace(0.44, 0.75, 5)
    beam = sheet(points([[-SECTION / 2], [SECTION / 2]], across, heights), zinc, smooth=False)
    return joined([beam, _post(0.7, 0.09, zinc)])


def hedge(rng: Generator) -> list[Mesh]:
    return plants.hedge(rng, SECTION, rng.uniform(0.8, 2.4), 2500)
