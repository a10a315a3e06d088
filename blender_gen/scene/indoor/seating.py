"""Chairs, stools, sofas and beds. A seat's surface is centred over the origin."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Material, Mesh
from blender_gen.scene.indoor.decor import Decor
from blender_gen.scene.materials import BLACK, STEEL, WHITE
from blender_gen.scene.shapes import (
    box,
    boxes,
    cushion,
    lathe,
    leaning,
    moved,
    placement,
    sheet,
    tube,
)

SEAT_HEIGHT = 0.45
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def legs(width: float, depth: float, height: float, thickness: float, material: Material) -> Mesh:
    centres = np.column_stack([_CORNERS * (width / 2, depth / 2), np.full(4, height / 2)])
    return boxes(centres, (thickness, thickness, height), material)


def chair(rng: Generator, decor: Decor) -> list[Mesh]:
    shell = pick(rng, decor.boards + decor.plastics + decor.cloths)
    thickness, rise = rng.uniform(0.016, 0.038), rng.uniform(0.36, 0.52)
    back = [
        boxes([(-0.19, 0, rise / 2), (0.19, 0, rise / 2)], (thickness, thickness, rise), decor.legs)
    ]
    if rng.random() < 0.35:
        slats = [(x, 0, rise / 2) for x in np.linspace(-0.11, 0.11, rng.integers(3, 6))]
        back += [
            boxes(slats, (0.022, 0.012, rise), shell),
            box((0, 0, rise), (0.43, 0.04, 0.06), shell),
        ]
    else:
        rest = rng.uniform(0.14, rise)
        back.append(cushion((0, -0.01, rise + 0.02 - rest / 2), (0.45, 0.045, rest), shell))
    return [
        cushion((0, 0, SEAT_HEIGHT - 0.02), (0.45, 0.46, 0.04), shell, 0.25),
        legs(0.38, 0.39, SEAT_HEIGHT - 0.03, thickness, decor.legs),
        *moved(back, leaning((0, 0.22, SEAT_HEIGHT - 0.03), 0.17)),
    ]


def office_chair(rng: Generator, decor: Decor) -> list[Mesh]:
    cloth, rise = pick(rng, (BLACK, decor.cloths[0])), rng.uniform(0.35, 0.65)
    spokes = [
        tube(
            [
                (0, 0, 0.12),
                (0.28 * np.sin(a), 0.28 * np.cos(a), 0.07),
                (0.29 * np.sin(a), 0.29 * np.cos(a), 0),
            ],
            0.018,
            BLACK,
            4,
        )
        for a in np.linspace(0, 2 * np.pi, 5, endpoint=False)
    ]
    back = [
        cushion((0, 0, 0.12 + rise / 2), (0.45, 0.07, rise), cloth, 0.45),
        box((0, 0.04, 0.12), (0.06, 0.025, 0.34), BLACK),
    ]
    return [
        *spokes,
        tube([(0, 0, 0.1), (0, 0, SEAT_HEIGHT - 0.05)], 0.025, STEEL),
        cushion((0, 0, SEAT_HEIGHT - 0.04), (0.48, 0.5, 0.08), cloth, 0.4),
        *moved(back, leaning((0, 0.24, SEAT_HEIGHT), 0.15)),
    ]


def stool(rng: Generator, decor: Decor) -> list[Mesh]:
    top = [(0, -0.04), (0.19, -0.04), (0.19, -0.005), (0.18, 0), (0, 0)]
    splayed = [
        tube([(0.19 * x, 0.19 * y, 0), (0.11 * x, 0.11 * y, SEAT_HEIGHT - 0.03)], 0.013, decor.legs)
        for x, y in _CORNERS
    ]
    return [lathe((0, 0, SEAT_HEIGHT), top, pick(rng, decor.boards), sides=16), *splayed]


def bench(rng: Generator, decor: Decor) -> list[Mesh]:
    width, wood = rng.uniform(1.2, 1.8), decor.boards[0]
    seat = boxes([(0, y, SEAT_HEIGHT - 0.015) for y in (-0.15, 0, 0.15)], (width, 0.13, 0.03), wood)
    back = [
        boxes([(0, 0, 0.2), (0, 0, 0.36)], (width, 0.025, 0.12), wood),
        boxes(
            [(side * (width / 2 - 0.1), 0.03, 0.2) for side in (-1, 1)],
            (0.04, 0.04, 0.46),
            decor.legs,
        ),
    ]
    frame = legs(width - 0.2, 0.38, SEAT_HEIGHT - 0.03, 0.045, decor.legs)
    return [seat, frame, *moved(back, leaning((0, 0.22, SEAT_HEIGHT), 0.2))]


def sofa(rng: Generator, decor: Decor) -> list[Mesh]:
    """An armchair, or a sofa for three."""
    places, cloth = pick(rng, (1, 3, 3)), pick(rng, decor.cloths)
    span = 0.74 if places == 1 else rng.uniform(0.5, 0.68)
    width, arm, rise = places * span, rng.uniform(0.5, 0.62), rng.uniform(0.38, 0.55)
    meshes = [
        legs(width + 0.1, 0.62, 0.1, 0.04, decor.legs),
        cushion((0, 0.02, 0.21), (width + 0.2, 0.72, 0.24), cloth, 0.15),
        cushion((0, 0.36, 0.43), (width + 0.2, 0.14, 0.7), cloth, 0.2),
    ]
    for side in (-1, 1):
        centre = (side * (width / 2 + 0.09), 0.02, 0.04 + arm / 2)
        meshes.append(cushion(centre, (0.18, 0.74, arm - 0.08), cloth))
    for x in (np.arange(places) - (places - 1) / 2) * span:
        meshes.append(cushion((x, -0.04, SEAT_HEIGHT - 0.07), (span, 0.62, 0.14), cloth))
        meshes.append(cushion((x, 0.24, SEAT_HEIGHT + rise / 2), (span, 0.18, rise), cloth, 0.4))
        if abs(x) > 0.1 and rng.random() < 0.6:
            pillow = cushion((0, 0, 0.18), (0.4, 0.14, 0.38), pick(rng, decor.cloths), 0.55)
            meshes += moved([pillow], leaning((x * 1.1, 0.02, SEAT_HEIGHT), 0.35))
    # The cushions stand clear of a sitter's back and the front edge clear of the calves.
    return moved(meshes, placement((0, 0.09, 0)))


def bed(rng: Generator, decor: Decor) -> list[Mesh]:
    width, board, head = (
        pick(rng, (0.9, 1.4, 1.6, 1.8)),
        pick(rng, decor.boards),
        rng.uniform(0.7, 1.2),
    )
    pillows = [
        cushion((x, 0.72, 0.57), (0.62, 0.42, 0.16), pick(rng, (WHITE, *decor.cloths)), 0.6)
        for x in ((0,) if width < 1 else (-width / 4, width / 4))
    ]
    return [
        box((0, 0, 0.16), (width, 2, 0.32), board),
        box((0, 1.02, head / 2), (width + 0.06, 0.05, head), board),
        cushion((0, 0, 0.4), (width, 2, 0.22), WHITE, 0.15),
        _duvet(rng, width, pick(rng, (WHITE, *decor.cloths))),
        *pillows,
    ]


def _duvet(rng: Generator, width: float, cloth: Material) -> Mesh:
    y, x = np.meshgrid(
        np.linspace(-1.06, 0.45, 20), np.linspace(-0.5, 0.5, 20) * (width + 0.12), indexing="ij"
    )
    folds = np.sum([np.sin(a * x + b * y + a * b) for a, b in rng.normal(0, 8, (5, 2))], axis=0)
    z = 0.56 + 0.011 * folds
    z[0] = z[:, 0] = z[:, -1] = 0.25
    return sheet(np.stack([x, y, z], axis=-1), cloth)
