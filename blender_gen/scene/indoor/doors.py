"""Doors, and the rooms that they open onto."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Material, Mesh
from blender_gen.scene.indoor import furniture, hangings
from blender_gen.scene.indoor.decor import Decor
from blender_gen.scene.indoor.plan import Plan, Wall
from blender_gen.scene.indoor.shell import THICKNESS, Opening, blocks, keep_clear
from blender_gen.scene.materials import STEEL, surface
from blender_gen.scene.shapes import bounds_of, box, boxes, moved, panel, placement


def draw_doors(rng: Generator, wall: Wall, spacing: float) -> list[Opening]:
    """About one door to each `spacing` metres of wall."""
    bays = max(int(wall.length / 2.2), 1)
    bay, doors = wall.length / bays, []
    for i in np.flatnonzero(rng.random(bays) < bay / spacing):
        width = min(pick(rng, (0.8, 0.85, 0.9, 1.0, 1.4)), bay - 0.3)
        along = i * bay + width / 2 + 0.12 + rng.random() * (bay - width - 0.24)
        doors.append(Opening(wall, along, width, 0, rng.uniform(2.0, 2.15)))
    return doors


def fit_doors(
    rng: Generator, plan: Plan, doors: list[Opening], decor: Decor, floor: Material
) -> None:
    """Hang a wall's doors. One stands open or ajar onto the next room, if it has space to."""
    opened = int(rng.integers(len(doors))) if rng.random() < 0.6 else None
    for number, door in enumerate(doors):
        spot, leaf = door.wall.at(door.along), _door_leaf(rng, door, decor)
        hinge = -door.width / 2 + 0.02
        if number != opened:
            plan.meshes += moved(leaf, spot @ placement((hinge, 0.05, 0)))
        else:
            plan.meshes += moved(_next_room(rng, decor, floor), spot)
            swung = spot @ placement((hinge, -0.09, 0), -rng.uniform(0.3, 2.2))
            if door.width < 1.1 and not plan.put(leaf, swung):
                plan.meshes += moved(
                    leaf, spot @ placement((hinge, THICKNESS, 0), rng.uniform(0.5, 1.6))
                )
        plan.meshes += moved([_surround(door, 0.08, -0.016, THICKNESS + 0.016, decor.trim)], spot)
        keep_clear(plan, door, 0.08, 0.6)


def _door_leaf(rng: Generator, door: Opening, decor: Decor) -> list[Mesh]:
    """Hinged at x = 0."""
    width, height = door.width - 0.045, door.top - 0.03
    board, style = pick(rng, (*decor.boards, decor.trim)), rng.random()
    handles = [(width - 0.11, side * 0.06, 1.03) for side in (-1, 1)]
    meshes = [
        box((width / 2, 0, height / 2 + 0.005), (width, 0.04, height), board),
        box((width - 0.06, 0, 1.0), (0.035, 0.055, 0.18), STEEL),
        boxes(handles, (0.13, 0.03, 0.018), STEEL),
    ]
    if style < 0.35:
        fields = [(width * x, 0, height * z) for x in (0.29, 0.71) for z in (0.26, 0.72)]
        meshes.append(boxes(fields, (width * 0.3, 0.06, height * 0.36), board))
    elif style < 0.55:
        frosted = Material((0.45, 0.5, 0.52), roughness=0.15)
        meshes.append(
            box((width / 2, 0, 1.35), (width * rng.uniform(0.2, 0.65), 0.046, 1.0), frosted)
        )
    elif style < 0.7:
        meshes.append(
            panel((width / 2, -0.022, 1.5), 0.3, 0.42, pick(rng, (*decor.prints, decor.paper)))
        )
    return meshes


def _next_room(rng: Generator, decor: Decor, floor: Material) -> list[Mesh]:
    """What a doorway at the origin opens onto."""
    half, far, height = rng.uniform(1.0, 2.0), rng.uniform(1.4, 4.5), decor.ceiling_height
    # It has no lamp of its own, so its walls glow if it is lit.
    glow = pick(rng, (0.0, 0.1, 0.25, 0.5))
    finish = replace(pick(rng, (decor.wall, surface(rng, "plaster"))), emission=glow)
    piece = pick(rng, (furniture.shelves, furniture.sideboard, hangings.picture, hangings.coats))(
        rng, decor
    )
    return [
        blocks([(-half, half, -0.1, 0)], THICKNESS, far, floor),
        blocks([(-half, half, height, height + 0.1)], THICKNESS, far, finish),
        blocks(
            [(-half - 0.1, -half, 0, height), (half, half + 0.1, 0, height)], THICKNESS, far, finish
        ),
        blocks([(-half, half, 0, height)], far, far + 0.1, finish),
        *moved(piece, placement((rng.uniform(-0.5, 0.5), far - bounds_of(piece)[1, 1] - 0.01, 0))),
    ]


def _surround(
    opening: Opening, border: float, front: float, back: float, material: Material
) -> Mesh:
    """Jambs and a head that line the opening and overlap its edge."""
    half, bottom, top = opening.width / 2 - 0.02, opening.bottom, opening.top - 0.02
    spans = [(-half - border, -half, bottom, top), (half, half + border, bottom, top)]
    return blocks(
        [*spans, (-half - border, half + border, top, top + border)], front, back, material
    )
