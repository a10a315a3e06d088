"""Tables, storage and other things that stand on the floor."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Material, Mesh
from blender_gen.scene.indoor import clutter
from blender_gen.scene.indoor.decor import Decor
from blender_gen.scene.indoor.seating import chair, legs, office_chair
from blender_gen.scene.materials import BLACK, STEEL, WHITE, surface
from blender_gen.scene.shapes import box, boxes, cushion, lathe, moved, placement, tube

TABLE_HEIGHT = 0.75


def table(
    rng: Generator, decor: Decor, width: float, depth: float, height: float = TABLE_HEIGHT
) -> list[Mesh]:
    return [
        box((0, 0, height - 0.015), (width, depth, 0.03), pick(rng, decor.boards)),
        legs(width - 0.1, depth - 0.1, height - 0.03, rng.uniform(0.025, 0.06), decor.legs),
    ]


def _drawn_up(rng: Generator, seat: list[Mesh], x: float, y: float, heading: float) -> list[Mesh]:
    return moved(seat, placement((x + rng.normal(0, 0.04), y, 0), heading + rng.normal(0, 0.25)))


def desk(rng: Generator, decor: Decor) -> list[Mesh]:
    width, depth = rng.uniform(1.1, 1.8), rng.uniform(0.65, 0.8)
    meshes = table(rng, decor, width, depth)
    for x in pick(rng, ((), (0,), (0,), (-0.28, 0.28))):
        spot = placement((x, depth / 2 - 0.14, TABLE_HEIGHT), -x + rng.normal(0, 0.1))
        meshes += moved(clutter.monitor(rng, decor, rng.uniform(0.45, 0.55)), spot)
    things = clutter.scatter(rng, decor, (width, 0.35, TABLE_HEIGHT))
    meshes += moved(things, placement((0, -0.13, 0)))
    if rng.random() < 0.5:
        drawers = _fronted(rng, decor, (0.4, 0.55, 0.6), 1, 3)
        meshes += moved(drawers, placement((width / 2 - 0.3, 0, 0)))
    if rng.random() < 0.7:
        meshes += _drawn_up(rng, office_chair(rng, decor), -0.1, -depth / 2 - 0.15, np.pi)
    return meshes


def dining_set(rng: Generator, decor: Decor) -> list[Mesh]:
    places, depth = int(rng.integers(1, 4)), rng.uniform(0.7, 1.0)
    width, seat = 0.2 + 0.6 * places, chair(rng, decor)
    meshes = table(rng, decor, width, depth)
    meshes += clutter.scatter(rng, decor, (width, depth, TABLE_HEIGHT), clutter.LOW_THINGS)
    for place, side in np.argwhere(rng.random((places, 2)) < 0.75):
        x, y = 0.6 * (place - (places - 1) / 2), (depth / 2 + 0.05) * (1 - 2 * side)
        meshes += _drawn_up(rng, seat, x, y, np.pi * side)
    return meshes


def round_table(rng: Generator, decor: Decor) -> list[Mesh]:
    radius, seat = rng.uniform(0.32, 0.5), chair(rng, decor)
    top = [(0, -0.03), (radius, -0.03), (radius, -0.002), (radius - 0.01, 0), (0, 0)]
    foot = [(0.22, 0), (0.2, 0.02), (0.03, 0.04), (0.03, TABLE_HEIGHT - 0.03)]
    meshes = [
        lathe((0, 0, TABLE_HEIGHT), top, pick(rng, decor.boards), 24),
        lathe((0, 0, 0), foot, decor.legs),
    ]
    for side in (-1, 1):
        meshes += _drawn_up(rng, seat, side * (radius + 0.1), 0, -side * np.pi / 2)
    return meshes + clutter.scatter(rng, decor, (radius * 1.4, radius, TABLE_HEIGHT))


def school_desk(rng: Generator, decor: Decor) -> list[Mesh]:
    things = clutter.scatter(rng, decor, (1.2, 0.5, TABLE_HEIGHT), (clutter.papers, clutter.pile))
    return (
        table(rng, decor, 1.2, 0.55) + things + _drawn_up(rng, chair(rng, decor), 0, -0.35, np.pi)
    )


def side_table(rng: Generator, decor: Decor) -> list[Mesh]:
    width, depth, height = rng.uniform((0.45, 0.4, 0.38), (1.2, 0.65, 0.78))
    return table(rng, decor, width, depth, height) + clutter.scatter(
        rng, decor, (width, depth, height)
    )


def shelves(rng: Generator, decor: Decor) -> list[Mesh]:
    """A bookcase, or an open rack on four posts."""
    width, depth, pitch = rng.uniform((0.6, 0.28, 0.33), (1.3, 0.42, 0.42))
    levels = 0.06 + pitch * np.arange(pick(rng, (3, 4, 5, 6, 6)))
    height, board = levels[-1], pick(rng, decor.boards)
    meshes = [boxes([(0, 0, z - 0.011) for z in levels], (width, depth, 0.022), board)]
    if rng.random() < 0.3:
        meshes.append(legs(width, depth, height + 0.02, 0.03, decor.legs))
    else:
        sides = [(side * (width / 2 + 0.01), 0, height / 2) for side in (-1, 1)]
        meshes.append(boxes(sides, (0.02, depth, height), board))
        meshes.append(box((0, depth / 2 + 0.005, height / 2), (width, 0.01, height), board))
    bookish = rng.uniform(0.1, 1.0)
    for level in levels:
        if level < height and rng.random() < bookish:
            meshes += clutter.books(rng, width, depth, level, pitch - 0.03)
        else:
            meshes += clutter.scatter(rng, decor, (width, depth, level), clutter.SHELF_THINGS)
    return meshes


def _fronted(
    rng: Generator,
    decor: Decor,
    size: tuple[float, float, float],
    columns: int,
    rows: int,
    board: Material | None = None,
) -> list[Mesh]:
    """A carcass behind a grid of doors or drawers with handles."""
    width, depth, height = size
    board = board or pick(rng, decor.boards)
    cell = np.array([width / columns, 0.018, (height - 0.05) / rows])
    grid = np.array(
        [(column + 0.5, 0, row + 0.5) for column in range(columns) for row in range(rows)]
    )
    centres = grid * cell + (-width / 2, -depth / 2 - 0.011, 0.05)
    upright = cell[2] > cell[0]
    inwards = np.where(grid[:, :1] % 2 < 1, 1, -1) * (cell[0] * 0.38 * upright, 0, 0)
    handle = (0.014, 0.03, 0.16) if upright else (0.14, 0.03, 0.014)
    return [
        box((0, 0, height / 2), size, board),
        box((0, -depth / 2, height / 2), (width - 0.02, 0.003, height - 0.02), BLACK),
        boxes(centres, cell - (0.007, 0, 0.007), board),
        boxes(centres + inwards + (0, -0.022, 0), handle, pick(rng, (STEEL, BLACK))),
    ]


def sideboard(rng: Generator, decor: Decor) -> list[Mesh]:
    columns = int(rng.integers(1, 4))
    size = (columns * rng.uniform(0.4, 0.6), rng.uniform(0.35, 0.5), rng.uniform(0.5, 1.3))
    return _fronted(rng, decor, size, columns, int(rng.integers(1, 5))) + clutter.scatter(
        rng, decor, size
    )


def wardrobe(rng: Generator, decor: Decor) -> list[Mesh]:
    columns = int(rng.integers(1, 5))
    size = (columns * rng.uniform(0.4, 0.55), rng.uniform(0.4, 0.6), rng.uniform(1.7, 2.08))
    things = clutter.scatter(rng, decor, size, clutter.SHELF_THINGS)
    return _fronted(rng, decor, size, columns, pick(rng, (1, 1, 2))) + things


def television(rng: Generator, decor: Decor) -> list[Mesh]:
    width, height = rng.uniform(1.1, 1.8), rng.uniform(0.35, 0.6)
    screen = clutter.monitor(rng, decor, width * rng.uniform(0.6, 0.85))
    return _fronted(rng, decor, (width, 0.4, height), 3, 1) + moved(
        screen, placement((0, 0, height))
    )


def counter(rng: Generator, decor: Decor) -> list[Mesh]:
    columns = int(rng.integers(2, 5))
    width = 0.6 * columns
    tap = [(0.3, 0.22, 0.9), (0.3, 0.22, 1.15), (0.3, 0.14, 1.21), (0.3, 0.05, 1.14)]
    return [
        *_fronted(rng, decor, (width, 0.56, 0.87), columns, pick(rng, (1, 1, 3)), decor.boards[-1]),
        box(
            (0, -0.01, 0.89), (width + 0.02, 0.62, 0.04), surface(rng, "marble", "wood", "concrete")
        ),
        tube(tap, 0.012, STEEL),
        *clutter.scatter(rng, decor, (width, 0.55, 0.91), clutter.SHELF_THINGS),
    ]


def kitchen_units(rng: Generator, decor: Decor) -> list[Mesh]:
    base = counter(rng, decor)
    width = np.ptp(base[0].vertices[:, 0])
    cupboards = _fronted(rng, decor, (width, 0.33, 0.7), round(width / 0.5), 1, decor.boards[-1])
    splashback = box((0, 0.29, 1.18), (width, 0.015, 0.56), surface(rng, "tiles"))
    return [*base, splashback, *moved(cupboards, placement((0, 0.13, 1.45)))]


def appliance(rng: Generator, decor: Decor) -> list[Mesh]:
    """A fridge, a washing machine or a copier."""
    size = (rng.uniform(0.55, 0.8), 0.62, pick(rng, (0.85, 1.1, 1.6, 1.85)))
    return _fronted(rng, decor, size, 1, 2, pick(rng, (WHITE, WHITE, STEEL)))


def floor_lamp(rng: Generator, decor: Decor) -> list[Mesh]:
    return clutter.lamp(rng, decor, rng.uniform(1.3, 1.85))


def house_plant(rng: Generator, decor: Decor) -> list[Mesh]:
    return clutter.potted(rng, decor, rng.uniform(0.7, 1.9))


def clothes_rail(rng: Generator, decor: Decor) -> list[Mesh]:
    half, height = rng.uniform(0.3, 0.7), rng.uniform(1.4, 1.75)
    frame = [(-half, 0, 0), (-half, 0, height - 0.03), (0.03 - half, 0, height)]
    frame += [(-x, y, z) for x, y, z in reversed(frame)]
    feet = boxes([(-half, 0, 0.015), (half, 0, 0.015)], (0.03, 0.45, 0.03), decor.legs)
    meshes = [tube(frame, 0.013, decor.legs), feet]
    for x in np.arange(0.1 - half, half - 0.05, rng.uniform(0.09, 0.18)):
        drop, cloth = rng.uniform(0.6, 1.1), pick(rng, decor.cloths + decor.plastics)
        meshes.append(cushion((x, 0, height - 0.03 - drop / 2), (0.08, 0.45, drop), cloth, 0.5))
    return meshes


def easel(rng: Generator, decor: Decor) -> list[Mesh]:
    """A flip chart or a sign on three thin legs."""
    height = rng.uniform(1.3, 1.9)
    struts = [
        tube([(x, y, 0), (x / 3, 0.02, height)], 0.012, decor.legs)
        for x, y in ((-0.3, 0.02), (0.3, 0.02), (0, 0.55))
    ]
    return [
        *struts,
        box((0, -0.01, height - 0.45), (0.68, 0.02, 0.9), pick(rng, (WHITE, *decor.prints))),
    ]
