"""The few materials that one room's furniture shares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Material, Mesh
from blender_gen.scene.materials import BLACK, STEEL, WHITE, fabric, paint, surface


@dataclass(frozen=True)
class Decor:
    boards: tuple[Material, ...]  # table tops, shelves and cabinets
    cloths: tuple[Material, ...]
    plastics: tuple[Material, ...]
    prints: tuple[Material, ...]  # pictures, packets and screens
    paper: Material
    legs: Material
    trim: Material  # skirting and frames
    wall: Material
    dado: Material | None  # the lower part of the walls, where it differs
    ceiling_height: float
    lamps_on: bool

    @property
    def shade(self) -> Material:
        return Material((1.0, 0.92, 0.78), emission=3.0) if self.lamps_on else WHITE


Builder = Callable[[Generator, Decor], list[Mesh]]


def draw_decor(
    rng: Generator, wall: Material = WHITE, ceiling_height: float = 2.5, lamps_on: bool = False
) -> Decor:
    wood = surface(rng, "wood")
    return Decor(
        boards=(wood, pick(rng, (wood, surface(rng, "wood"))), WHITE, paint(rng)),
        cloths=(surface(rng, "weave"), fabric(rng), fabric(rng)),
        plastics=(BLACK, WHITE, paint(rng), paint(rng), paint(rng)),
        prints=tuple(
            surface(rng, "picture", "picture", "poster", "poster", "patches") for _ in range(4)
        ),
        paper=replace(surface(rng, "writing"), tile=0.3),
        legs=pick(rng, (STEEL, BLACK, BLACK, WHITE, wood)),
        trim=pick(rng, (WHITE, WHITE, wood, paint(rng))),
        wall=wall,
        dado=pick(rng, (wood, paint(rng), surface(rng, "tiles"))) if rng.random() < 0.12 else None,
        ceiling_height=ceiling_height,
        lamps_on=lamps_on,
    )
