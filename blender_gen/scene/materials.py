"""Materials with the colours and sizes that real surfaces have."""

from __future__ import annotations

import colorsys
from typing import NamedTuple

from numpy.random import Generator

from blender_gen.scene.chance import Range, pick, pick_weighted
from blender_gen.scene.description import Colour, Material
from blender_gen.scene.textures import draw_texture

STEEL = Material((0.6, 0.6, 0.62), roughness=0.35, metallic=True)
BLACK = Material((0.02, 0.02, 0.022), roughness=0.5)
WHITE = Material((0.82, 0.82, 0.8), roughness=0.5)


_EVERYDAY_HUES = {(0.0, 0.15): 0.45, (0.15, 0.5): 0.14, (0.5, 0.66): 0.33, (0.66, 1.0): 0.08}


class Finish(NamedTuple):
    """The ranges of a surface's look. The colour is linear HSV."""

    hue: Range | None = None  # by default an everyday hue
    saturation: Range = (0.0, 0.0)
    value: Range = (0.85, 0.95)
    tile: Range = (1.0, 1.0)
    roughness: Range = (0.7, 0.95)


# One for each kind of texture.
FINISHES = {
    "wood": Finish((0.05, 0.1), (0.4, 0.8), (0.1, 0.75), (0.6, 1.2), (0.35, 0.6)),
    "planks": Finish((0.05, 0.1), (0.3, 0.8), (0.15, 0.7), (1.6, 2.4), (0.3, 0.6)),
    "tiles": Finish((0.05, 0.16), (0.0, 0.35), (0.25, 0.85), (0.8, 2.2), (0.2, 0.5)),
    "brick": Finish((0.01, 0.09), (0.35, 0.8), (0.25, 0.6), (1.1, 1.3)),
    "paving": Finish((0.03, 0.12), (0.0, 0.35), (0.22, 0.55), (1.4, 2.4)),
    "plaster": Finish((0.05, 0.17), (0.0, 0.25), (0.6, 0.9), (1.0, 2.5)),
    "concrete": Finish((0.08, 0.14), (0.0, 0.18), (0.3, 0.6), (1.5, 3.0)),
    "asphalt": Finish((0.55, 0.65), (0.0, 0.1), (0.08, 0.25), (2.0, 4.0)),
    "grass": Finish((0.19, 0.29), (0.65, 0.85), (0.12, 0.28), (1.5, 3.0)),
    "gravel": Finish((0.06, 0.11), (0.15, 0.55), (0.15, 0.5), (1.0, 2.5)),
    "bark": Finish((0.05, 0.11), (0.25, 0.6), (0.1, 0.3), (0.5, 1.0)),
    "marble": Finish((0.05, 0.15), (0.0, 0.2), (0.3, 0.9), (0.8, 1.6), (0.15, 0.4)),
    "mottle": Finish(saturation=(0.0, 0.4), value=(0.4, 0.9), tile=(1.0, 2.0)),
    "carpet": Finish(None, (0.0, 0.4), (0.08, 0.45), (0.7, 1.5), (1.0, 1.0)),
    "weave": Finish(None, (0.0, 0.7), (0.04, 0.6), (0.2, 0.5), (1.0, 1.0)),
    "stripes": Finish(saturation=(0.0, 0.7), value=(0.5, 1.0), tile=(0.3, 1.0)),
    "checks": Finish(saturation=(0.0, 0.7), value=(0.5, 1.0), tile=(0.3, 0.8)),
    "ornament": Finish(saturation=(0.0, 0.7), value=(0.5, 1.0), tile=(0.4, 1.0)),
    "patches": Finish(saturation=(0.0, 0.3), tile=(1.5, 3.5)),
    "picture": Finish(saturation=(0.0, 0.4)),
    "writing": Finish(saturation=(0.0, 0.15)),
    "scribbles": Finish(roughness=(0.2, 0.4)),
    "poster": Finish(saturation=(0.0, 0.4)),
}


def draw_colour(
    rng: Generator, hue: Range = (0, 1), saturation: Range = (0, 0.9), value: Range = (0.05, 0.8)
) -> Colour:
    return colorsys.hsv_to_rgb(rng.uniform(*hue), rng.uniform(*saturation), rng.uniform(*value))


def everyday_colour(
    rng: Generator, saturation: Range = (0, 0.9), value: Range = (0.05, 0.8)
) -> Colour:
    """Made things are more often warm or blue than green, and seldom purple."""
    return draw_colour(rng, pick_weighted(rng, _EVERYDAY_HUES), saturation, value)


def surface(rng: Generator, *kinds: str) -> Material:
    """A textured material of one of `kinds`, which are keys of FINISHES."""
    kind = pick(rng, kinds)
    finish = FINISHES[kind]
    return Material(
        draw_colour(
            rng, finish.hue or pick_weighted(rng, _EVERYDAY_HUES), finish.saturation, finish.value
        ),
        draw_texture(rng, kind),
        tile=rng.uniform(*finish.tile),
        roughness=rng.uniform(*finish.roughness),
    )


def paint(rng: Generator) -> Material:
    """Paint or plastic: as often white, grey or black as coloured."""
    if rng.random() < 0.5:
        return Material(everyday_colour(rng), roughness=rng.uniform(0.3, 0.7))
    grey = pick(rng, (0.02, 0.05, 0.2, 0.5, 0.75, 0.82))
    return Material((grey, grey, grey), roughness=rng.uniform(0.3, 0.7))


def fabric(rng: Generator) -> Material:
    if rng.random() < 0.7:
        return surface(rng, "weave")
    return surface(rng, "stripes", "checks", "ornament")
