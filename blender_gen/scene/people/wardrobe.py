"""The garments there are, and which are worn together."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from numpy.random import Generator

from blender_gen.errors import Refusal
from blender_gen.scene.chance import pick, pick_weighted
from blender_gen.scene.description import Colour, Material
from blender_gen.scene.materials import draw_colour
from blender_gen.scene.textures import draw_texture


class Top(NamedTuple):
    hem: float  # down the leg: 0 at the hip joint, 1 at the knee, 2 at the ankle
    sleeves: tuple[float, ...]  # down the arm: 1 at the elbow, 2 at the wrist
    ease: float  # metres between the cloth and what is under it
    collars: tuple[str, ...]
    opening: float = 0.0  # widest half-angle of an open front, in radians
    buttons: bool = False
    ribbed: bool = False  # gathered at the hem and cuffs
    flare: float = 0.0  # metres of extra radius for each metre below the hips


class Bottom(NamedTuple):
    hem: float  # as for a top
    ease: float
    taper: float = 0.0  # most radius lost for each metre of fall; 0 hangs straight
    skirt: bool = False


TOPS = {
    "t-shirt": Top(0.08, (0.65, 0.75, 0.75, 1.95), 0.005, ("crew", "crew", "scoop")),
    "polo shirt": Top(0.1, (0.7,), 0.006, ("shirt",)),
    "shirt": Top(0.14, (0.75, 1.3, 1.97, 1.97), 0.007, ("shirt",), buttons=True),
    "blouse": Top(0.1, (0.7, 1.5, 1.95), 0.006, ("scoop", "shirt"), flare=0.1),
    "jumper": Top(0.08, (1.6, 2.0, 2.0), 0.011, ("crew", "crew", "roll"), ribbed=True),
    "hoodie": Top(0.12, (2.0,), 0.015, ("hood",), ribbed=True),
    "dress": Top(1.25, (0.7, 1.4, 1.95), 0.005, ("scoop", "crew"), flare=0.14),
}
OUTERWEAR = {
    "jacket": Top(0.16, (1.98,), 0.011, ("shirt", "stand", "hood"), opening=0.5),
    "blazer": Top(0.3, (1.97,), 0.011, ("lapels",), opening=0.35, buttons=True),
    "cardigan": Top(0.3, (2.0,), 0.011, ("crew",), opening=0.55),
    "padded jacket": Top(0.22, (2.0,), 0.018, ("stand", "hood"), ribbed=True),
    "coat": Top(0.85, (2.0,), 0.012, ("lapels", "stand"), opening=0.3, buttons=True, flare=0.05),
}
BOTTOMS = {
    "jeans": Bottom(1.98, 0.005, 0.08),
    "trousers": Bottom(2.0, 0.007, 0.055),
    "wide trousers": Bottom(1.95, 0.011, 0.01),
    "slim trousers": Bottom(1.9, 0.005, 0.14),
    "shorts": Bottom(1.12, 0.01, 0.03),
    "skirt": Bottom(1.2, 0.008, skirt=True),
    "long skirt": Bottom(1.7, 0.008, skirt=True),
    "leggings": Bottom(1.9, 0.003, 0.5),
}
_SHOE_COLOURS = ((0.015,) * 3, (0.02,) * 3, (0.09, 0.04, 0.02), (0.7,) * 3, (0.05, 0.07, 0.14))


@dataclass(frozen=True)
class Outfit:
    """There is always a top with sleeves, legwear to below the knee, and shoes."""

    top: str
    bottom: str
    outer: str | None
    tucked: bool
    shoes: str  # "shoes", "trainers" or "boots"
    hat: str | None  # "cap", "beanie" or "brimmed hat"
    scarf: bool
    bag: str | None  # "backpack" or "shoulder bag"

    def __post_init__(self) -> None:
        for key, known in (("top", TOPS), ("bottom", BOTTOMS)):
            if getattr(self, key) not in known:
                raise Refusal(f"{key}: people are always clothed; choose from {', '.join(known)}")

    def garments(self) -> list[str]:
        worn = (self.top, self.bottom, self.outer, self.shoes, self.hat, self.scarf and "scarf")
        return [name for name in worn if name]


def draw_outfit(rng: Generator, female: bool, hat_fits: bool) -> Outfit:
    tops = {"t-shirt": 4, "polo shirt": 1, "shirt": 3, "jumper": 2.5, "hoodie": 1.5}
    bottoms = {"jeans": 4, "trousers": 3, "wide trousers": 1, "slim trousers": 1.5, "shorts": 1}
    if female:
        tops |= {"blouse": 2.5, "dress": 2.5}
        bottoms |= {"skirt": 1.5, "long skirt": 1.2}
    top = pick_weighted(rng, tops)
    layered = top != "hoodie" and rng.random() < 0.4
    return Outfit(
        top=top,
        bottom="leggings" if top == "dress" else pick_weighted(rng, bottoms),
        outer=pick(rng, list(OUTERWEAR)) if layered else None,
        tucked=top in ("shirt", "blouse", "polo shirt") and rng.random() < 0.5,
        shoes=pick(rng, ("shoes", "shoes", "trainers", "trainers", "boots")),
        hat=pick(rng, ("cap", "beanie", "brimmed hat"))
        if hat_fits and rng.random() < 0.14
        else None,
        scarf=top != "hoodie" and rng.random() < (0.2 if layered else 0.03),
        bag=pick_weighted(rng, {None: 8, "backpack": 1, "shoulder bag": 1.2}),
    )


def draw_dye(rng: Generator) -> Colour:
    """Black, white, grey, navy or a colour away from the hues of skin."""
    kind = rng.random()
    if kind < 0.38:
        grey = pick(rng, (0.012, 0.02, 0.035, 0.09, 0.25, 0.55, 0.75, 0.8))
        return (grey, grey, grey * 1.06)
    if kind < 0.55:
        return draw_colour(rng, (0.57, 0.64), (0.4, 0.85), (0.04, 0.5))
    if kind < 0.65:
        return draw_colour(rng, (0.97, 1.0), (0.85, 0.97), (0.1, 0.6))
    return draw_colour(rng, (0.14, 0.9), (0.2, 0.85), (0.04, 0.55))


def draw_fabric(rng: Generator, patterned: float) -> Material:
    """Plain cloth or, with probability `patterned`, stripes, checks or a print."""
    if rng.random() >= patterned:
        return Material(draw_dye(rng), draw_texture(rng, "weave"), rng.uniform(0.12, 0.3), 0.9)
    kind = pick(rng, ("stripes", "stripes", "checks", "checks", "ornament", "patches"))
    tint = draw_colour(rng, (0.15, 0.75), (0, 0.45), (0.35, 0.95))
    return Material(tint, draw_texture(rng, kind), rng.uniform(0.15, 0.45), 0.9)


def draw_legwear_fabric(rng: Generator, name: str) -> Material:
    if name == "jeans":
        denim = draw_colour(rng, (0.58, 0.62), (0.45, 0.8), (0.04, 0.35))
        return Material(denim, draw_texture(rng, "concrete"), 0.6, 0.9)
    if name == "leggings" or rng.random() < 0.5:
        dark = draw_colour(rng, saturation=(0, 0.4), value=(0.012, 0.08))
        return Material(dark, draw_texture(rng, "weave"), 0.2, 0.9)
    return draw_fabric(rng, 0.45 if BOTTOMS[name].skirt else 0.1)


def draw_leather(rng: Generator) -> Material:
    return Material(pick(rng, _SHOE_COLOURS), roughness=rng.uniform(0.35, 0.7))
