"""What hangs on walls and from ceilings, at its own height above the floor."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Material, Mesh
from blender_gen.scene.indoor import clutter
from blender_gen.scene.indoor.decor import Decor
from blender_gen.scene.materials import BLACK, STEEL, WHITE, surface
from blender_gen.scene.shapes import (
    box,
    boxes,
    cushion,
    ellipsoid,
    lathe,
    panel,
    tube,
)


def _framed(
    width: float, height: float, level: float, face: Material, frame: Material, border: float
) -> list[Mesh]:
    return [
        box((0, 0, level), (width + 2 * border, 0.02, height + 2 * border), frame),
        panel((0, -0.012, level), width, height, face),
    ]


def picture(rng: Generator, decor: Decor) -> list[Mesh]:
    width, height, level = rng.uniform((0.25, 0.3, 1.4), (1.1, 0.9, 1.75))
    frame = pick(rng, (BLACK, WHITE, decor.boards[0]))
    return _framed(width, height, level, pick(rng, decor.prints), frame, rng.uniform(0.01, 0.07))


def poster(rng: Generator, decor: Decor) -> list[Mesh]:
    width, face = rng.uniform(0.21, 0.9), pick(rng, (*decor.prints, decor.paper))
    return [panel((0, 0, rng.uniform(1.3, 1.7)), width, width * 1.41, face)]


def whiteboard(rng: Generator, decor: Decor) -> list[Mesh]:
    width, height, level = rng.uniform((0.9, 0.8, 1.4), (2.8, 1.25, 1.6))
    face = surface(rng, "scribbles")
    if rng.random() < 0.15:
        face = replace(face, colour=(0.04, 0.09, 0.06), roughness=0.8)
    tray = box((0, -0.035, level - height / 2 - 0.015), (width * 0.8, 0.06, 0.015), STEEL)
    return [*_framed(width, height, level, face, STEEL, 0.015), tray]


def notice_board(rng: Generator, decor: Decor) -> list[Mesh]:
    width, height = rng.uniform((0.7, 0.6), (1.6, 1.0))
    meshes = _framed(width, height, 1.5, pick(rng, decor.cloths), decor.trim, 0.02)
    for layer in range(rng.integers(3, 10)):
        x, z = rng.uniform(-0.5, 0.5, 2) * (width - 0.2, height - 0.28)
        face = pick(rng, (decor.paper, pick(rng, decor.prints)))
        meshes.append(panel((x, -0.014 - layer * 0.0005, 1.5 + z), 0.19, 0.27, face))
    return meshes


def wall_shelf(rng: Generator, decor: Decor) -> list[Mesh]:
    width, lowest, board = rng.uniform(0.6, 1.6), rng.uniform(1.1, 1.4), pick(rng, decor.boards)
    meshes = []
    for level in lowest + 0.34 * np.arange(rng.integers(1, 4)):
        meshes.append(box((0, 0, level - 0.012), (width, 0.25, 0.024), board))
        if rng.random() < 0.5:
            meshes += clutter.books(rng, width, 0.22, level, 0.28)
        else:
            meshes += clutter.scatter(rng, decor, (width, 0.25, level), (clutter.vessel,))
    return meshes


def wall_screen(rng: Generator, decor: Decor) -> list[Mesh]:
    return clutter.screen(rng, decor, rng.uniform(0.8, 1.6), rng.uniform(1.0, 1.3))


def clock(rng: Generator, decor: Decor) -> list[Mesh]:
    level = rng.uniform(1.8, 2.15)
    hands = [
        tube(
            [(0, -0.025, level), (0.11 * np.cos(a), -0.025, level + 0.11 * np.sin(a))], 0.004, BLACK
        )
        for a in rng.uniform(0, 7, 2)
    ]
    return [cushion((0, 0, level), (0.3, 0.04, 0.3), WHITE, 1.0), *hands]


def coats(rng: Generator, decor: Decor) -> list[Mesh]:
    count = int(rng.integers(1, 5))
    meshes = [box((0, 0.07, 1.7), (0.25 * count + 0.2, 0.02, 0.07), decor.trim)]
    for x in 0.25 * (np.arange(count) - (count - 1) / 2):
        drop = rng.uniform(0.6, 1.1)
        profile = np.array([(0, -1), (0.2, -1), (0.19, -0.3), (0.15, -0.12), (0.02, 0)]) * (1, drop)
        coat = lathe((x, 0, 1.72), profile, pick(rng, decor.cloths + decor.plastics))
        creased = coat.vertices * (1, 0.4, 1) + rng.normal(0, 0.012, coat.vertices.shape)
        meshes.append(replace(coat, vertices=creased))
    return meshes


def radiator(rng: Generator, decor: Decor) -> list[Mesh]:
    width, height = rng.uniform(0.6, 1.4), rng.uniform(0.45, 0.62)
    fins = [(x, 0, 0.14 + height / 2) for x in np.arange(-width / 2, width / 2, 0.05)]
    rails = boxes([(0, 0.02, 0.18), (0, 0.02, 0.1 + height)], (width, 0.08, 0.04), WHITE)
    return [boxes(fins, (0.032, 0.08, height), WHITE), rails]


def switch(rng: Generator, decor: Decor) -> list[Mesh]:
    level = pick(rng, (0.3, 1.1))
    return [
        box((0, 0, level), (pick(rng, (0.08, 0.15)), 0.012, 0.08), WHITE),
        box((0, -0.006, level), (0.04, 0.006, 0.04), pick(rng, (STEEL, BLACK))),
    ]


def pipe(rng: Generator, decor: Decor) -> list[Mesh]:
    return [
        tube(
            [(0, 0, 0), (0, 0, decor.ceiling_height)],
            rng.uniform(0.012, 0.05),
            pick(rng, (WHITE, STEEL)),
            8,
        )
    ]


def pendant(rng: Generator, decor: Decor) -> list[Mesh]:
    bottom, radius = rng.uniform(1.8, 2.15), rng.uniform(0.1, 0.26)
    shade = [(radius, 0), (radius * rng.uniform(0.7, 1), 0.12), (0.03, 0.22)]
    return [
        lathe((0, 0, bottom), shade, pick(rng, (decor.shade, decor.plastics[-1])), 16),
        tube([(0, 0, bottom + 0.2), (0, 0, decor.ceiling_height)], 0.005, BLACK, 4),
    ]


def ceiling_light(rng: Generator, decor: Decor) -> list[Mesh]:
    """A dome, a panel or a strip, close to the ceiling."""
    centre = (0, 0, decor.ceiling_height)
    if rng.random() < 0.35:
        return [ellipsoid(centre, (0.17, 0.17, 0.08), decor.shade)]
    return [box(centre, pick(rng, ((0.6, 0.6, 0.03), (1.3, 0.14, 0.1))), decor.shade)]
