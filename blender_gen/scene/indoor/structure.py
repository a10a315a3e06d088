"""Parts of the building that stand inside a room."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Mesh
from blender_gen.scene.indoor.decor import Decor
from blender_gen.scene.shapes import box, boxes, lathe, sheet, tube


def divider(rng: Generator, decor: Decor) -> list[Mesh]:
    width, height = rng.uniform(0.8, 1.8), rng.uniform(1.1, 1.9)
    if rng.random() < 0.6:
        return [
            box((0, 0, height / 2), (width, 0.05, height), pick(rng, decor.cloths + decor.boards))
        ]
    slats = [(x, 0, decor.ceiling_height / 2) for x in np.arange(-width / 2, width / 2, 0.12)]
    return [boxes(slats, (0.035, 0.06, decor.ceiling_height), decor.boards[0])]


def pillar(rng: Generator, decor: Decor) -> list[Mesh]:
    width = rng.uniform(0.25, 0.5)
    if rng.random() < 0.4:
        return [
            lathe((0, 0, 0), [(width / 2, 0), (width / 2, decor.ceiling_height)], decor.wall, 20)
        ]
    return [box((0, 0, decor.ceiling_height / 2), (width, width, decor.ceiling_height), decor.wall)]


def pier(rng: Generator, decor: Decor) -> list[Mesh]:
    """A chimney breast or a stub of wall, so that rooms are not all plain boxes."""
    size = (
        rng.uniform((0.4, 0.15), (1.6, 0.6))
        if rng.random() < 0.6
        else (0.14, rng.uniform(0.6, 1.8))
    )
    return [box((0, 0, decor.ceiling_height / 2), (*size, decor.ceiling_height), decor.wall)]


def stairs(rng: Generator, decor: Decor) -> list[Mesh]:
    """A flight that climbs along the wall, with balusters."""
    steps = np.arange(1, int(decor.ceiling_height / 0.18) + 1)
    x, z, zero = 0.25 * steps * pick(rng, (-1, 1)), 0.18 * steps, 0.0 * steps
    flight = np.column_stack([zero + 0.25, zero + 0.85, z])
    railed = z + 0.93 < decor.ceiling_height
    posts = np.column_stack([x, zero - 0.4, z + 0.45])[railed]
    return [
        boxes(np.column_stack([x, zero, z / 2]), flight, decor.wall),
        boxes(np.column_stack([x, zero - 0.01, z - 0.014]), (0.28, 0.87, 0.03), decor.boards[0]),
        boxes(posts, (0.02, 0.02, 0.9), decor.legs),
        tube(posts + np.array([0, 0, 0.45]), 0.022, decor.boards[0]),
    ]


def roof_slope(rng: Generator, decor: Decor) -> list[Mesh]:
    """An attic's slanting ceiling, as a wedge against the wall."""
    length, reach, knee = rng.uniform((2.0, 0.6, 1.3), (4.0, 1.5, 2.0))
    section = np.array(
        [(0, 0, knee), (0, -reach, decor.ceiling_height), (0, 0, decor.ceiling_height)]
    )
    cap = np.tile(section.mean(axis=0), (3, 1))
    rings = np.stack([cap, section, section, cap])
    rings[2:, :, 0] = length
    return [sheet(rings, decor.wall, closed=True, smooth=False)]
