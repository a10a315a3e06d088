"""Small things that lie on tables, shelves and floors."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Material, Mesh
from blender_gen.scene.indoor.decor import Builder, Decor
from blender_gen.scene.materials import BLACK, STEEL
from blender_gen.scene.outdoor.plants import pot_foliage
from blender_gen.scene.shapes import (
    box,
    boxes,
    cushion,
    lathe,
    leaning,
    moved,
    panel,
    placement,
    tube,
)

COVERS = Material(roughness=0.6)  # coloured by vertex


def cover_colours(rng: Generator, count: int) -> Array:
    warmth = rng.normal(size=(count, 1)) * (1, 0, -1) + rng.normal(0, 0.3, (count, 3))
    tint = np.exp(warmth * rng.uniform(0, 1.1, (count, 1)))
    return np.clip(rng.choice([0.03, 0.1, 0.25, 0.65], (count, 1)) * tint, 0.01, 0.85)


def vessel(rng: Generator, decor: Decor) -> list[Mesh]:
    """A bottle, mug, bowl, vase or jar."""
    profiles = (
        [(0.036, 0), (0.038, 0.16), (0.035, 0.18), (0.014, 0.22), (0.014, 0.27), (0, 0.27)],
        [(0.034, 0), (0.042, 0.1), (0.038, 0.1), (0.03, 0.01)],
        [(0.04, 0), (0.09, 0.03), (0.11, 0.07), (0.1, 0.07), (0, 0.01)],
        [(0.04, 0), (0.075, 0.08), (0.06, 0.16), (0.03, 0.21), (0.045, 0.25)],
        [(0.055, 0), (0.055, 0.13), (0.054, 0.14), (0, 0.145)],
    )
    profile = np.array(pick(rng, profiles)) * rng.uniform(0.8, 1.05)
    return [lathe((0, 0, 0), profile, pick(rng, (*decor.plastics, STEEL)), sides=10)]


def pile(rng: Generator, decor: Decor) -> list[Mesh]:
    count, thickness = int(rng.integers(1, 7)), rng.uniform(0.012, 0.04)
    centres = np.column_stack(
        [rng.normal(0, 0.008, (count, 2)), (np.arange(count) + 0.5) * thickness]
    )
    return [boxes(centres, (0.16, 0.22, thickness * 0.95), COVERS, cover_colours(rng, count))]


def packet(rng: Generator, decor: Decor) -> list[Mesh]:
    size = rng.uniform((0.08, 0.06, 0.05), (0.24, 0.18, 0.26))
    wrapping = replace(pick(rng, decor.prints + decor.plastics), tile=0.25)
    return [box((0, 0, size[2] / 2), size, wrapping)]


def papers(rng: Generator, decor: Decor) -> list[Mesh]:
    thickness = rng.uniform(0.002, 0.02)
    return [box((0, 0, thickness / 2), (0.21, 0.29, thickness), decor.paper)]


def screen(rng: Generator, decor: Decor, width: float, bottom: float) -> list[Mesh]:
    height = width * 0.6
    lit = replace(pick(rng, (*decor.prints, decor.paper)), emission=0.6, roughness=0.3)
    face = lit if rng.random() < 0.5 else replace(BLACK, roughness=0.15)
    return [
        box((0, 0, bottom + height / 2), (width, 0.02, height), BLACK),
        panel((0, -0.012, bottom + height / 2), width - 0.025, height - 0.025, face),
    ]


def laptop(rng: Generator, decor: Decor) -> list[Mesh]:
    lid = moved(screen(rng, decor, 0.32, 0), leaning((0, 0.1, 0.015), rng.uniform(0.1, 0.4)))
    return [box((0, 0, 0.008), (0.32, 0.22, 0.016), pick(rng, (STEEL, BLACK))), *lid]


def monitor(rng: Generator, decor: Decor, width: float) -> list[Mesh]:
    stand = boxes(
        [(0, 0, 0.008), (0, 0.03, 0.14)], [(0.24, 0.18, 0.016), (0.05, 0.03, 0.28)], BLACK
    )
    return [stand, *screen(rng, decor, width, rng.uniform(0.06, 0.16))]


def lamp(rng: Generator, decor: Decor, height: float) -> list[Mesh]:
    radius = 0.08 + 0.07 * height
    shade = [(radius, height - radius * 1.3), (radius * rng.uniform(0.5, 1), height)]
    stem = [(radius * 0.7, 0), (radius * 0.7, 0.015), (0.01, 0.03), (0.01, height - 0.05)]
    return [lathe((0, 0, 0), stem, decor.legs), lathe((0, 0, 0), shade, decor.shade, sides=16)]


def table_lamp(rng: Generator, decor: Decor) -> list[Mesh]:
    if rng.random() < 0.5:
        return lamp(rng, decor, rng.uniform(0.3, 0.55))
    plastic = pick(rng, decor.plastics)
    return [
        lathe((0, 0.05, 0), [(0.07, 0), (0.07, 0.015), (0, 0.02)], plastic),
        tube([(0, 0.05, 0), (0, 0.12, 0.27), (0, -0.08, 0.46)], 0.007, plastic),
        lathe((0, -0.08, 0.37), [(0.07, 0), (0.045, 0.07), (0, 0.1)], plastic),
    ]


def potted(rng: Generator, decor: Decor, height: float) -> list[Mesh]:
    rim, radius = 0.05 + height * 0.2, 0.04 + height * 0.09
    profile = [(radius * 0.7, 0), (radius, rim), (radius * 0.9, rim), (0, rim * 0.9)]
    leaves = moved(pot_foliage(rng, height - rim), placement((0, 0, rim * 0.9)))
    return [lathe((0, 0, 0), profile, pick(rng, decor.plastics)), *leaves]


def small_plant(rng: Generator, decor: Decor) -> list[Mesh]:
    return potted(rng, decor, rng.uniform(0.25, 0.5))


def bundle(rng: Generator, decor: Decor) -> list[Mesh]:
    size = rng.uniform((0.15, 0.12, 0.06), (0.28, 0.2, 0.2))
    return [cushion((0, 0, size[2] / 2), size, pick(rng, decor.cloths), rng.uniform(0.4, 0.9))]


SHELF_THINGS: tuple[Builder, ...] = (vessel, vessel, pile, packet, packet, bundle)  # under 0.3 m
LOW_THINGS = (*SHELF_THINGS, vessel, papers, papers, laptop)
ALL_THINGS = (*LOW_THINGS, table_lamp, small_plant)


def scatter(
    rng: Generator,
    decor: Decor,
    top: tuple[float, float, float],
    things: tuple[Builder, ...] = ALL_THINGS,
) -> list[Mesh]:
    """Things on a centred surface of (width, depth, height), one at most to a cell."""
    width, depth, height = top
    columns, rows = max(int(width / 0.28), 1), max(int(depth / 0.3), 1)
    meshes: list[Mesh] = []
    filled = np.argwhere(rng.random((columns, rows)) < rng.uniform(0.2, 0.95))
    for column, row in rng.permutation(filled)[:10]:
        x, y = ((column + 0.5) / columns - 0.5) * width, ((row + 0.5) / rows - 0.5) * depth
        spot = placement((x + rng.uniform(-0.04, 0.04), y, height), rng.normal(0, 0.5))
        meshes += moved(pick(rng, things)(rng, decor), spot)
    return meshes


def books(rng: Generator, width: float, depth: float, floor: float, headroom: float) -> list[Mesh]:
    """A row of books or binders with gaps, on a centred shelf."""
    spines = rng.uniform(0.6, 1.4, 90) * pick(rng, (0.025, 0.035, 0.065))
    ends = np.cumsum(spines)
    runs = np.sin(ends * rng.uniform(3, 8) + rng.uniform(0, 7)) > rng.uniform(-1.3, 0.2)
    kept = (ends < width) & runs
    count = int(kept.sum())
    if not count:
        return []
    heights = headroom * rng.uniform(rng.uniform(0.55, 0.85), 0.92, count)
    sizes = np.column_stack([spines[kept] * 0.92, depth * rng.uniform(0.6, 0.9, count), heights])
    across = (ends - spines / 2)[kept] - width / 2
    centres = np.column_stack([across, np.zeros(count), floor + heights / 2])
    return [boxes(centres, sizes, COVERS, cover_colours(rng, count))]


def cartons(rng: Generator, decor: Decor) -> list[Mesh]:
    meshes, floor = [], 0.0
    size = rng.uniform((0.35, 0.3, 0.22), (0.65, 0.45, 0.42))
    card = pick(rng, (Material((0.42, 0.27, 0.14)), pick(rng, decor.plastics + decor.prints)))
    for _ in range(rng.integers(1, 4)):
        spot = placement((0, 0, floor), rng.normal(0, 0.15))
        meshes += moved([box((0, 0, size[2] / 2), size, card)], spot)
        floor, size = floor + size[2], size * rng.uniform(0.7, 1, 3)
    return meshes


def waste_bin(rng: Generator, decor: Decor) -> list[Mesh]:
    profile = np.array([(0.11, 0), (0.15, 0.35), (0.14, 0.35), (0.1, 0.02)]) * rng.uniform(0.9, 1.7)
    return [lathe((0, 0, 0), profile, pick(rng, (*decor.plastics, STEEL)))]


def bag(rng: Generator, decor: Decor) -> list[Mesh]:
    size, cloth = rng.uniform((0.3, 0.15, 0.25), (0.5, 0.28, 0.6)), pick(rng, decor.cloths)
    angle = np.linspace(0, np.pi, 7)
    handle = np.column_stack(
        [0.09 * np.cos(angle), 0 * angle, size[2] - 0.03 + 0.15 * np.sin(angle)]
    )
    return [cushion((0, 0, size[2] / 2), size, cloth, 0.45), tube(handle, 0.008, cloth)]
