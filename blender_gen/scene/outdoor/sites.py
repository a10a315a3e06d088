"""Outdoor places built round the people in a shot."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import Range, pick, pick_weighted
from blender_gen.scene.description import Array, Material, midway
from blender_gen.scene.materials import draw_colour, surface
from blender_gen.scene.outdoor import backdrop
from blender_gen.scene.outdoor.daylight import draw_daylight
from blender_gen.scene.outdoor.districts import Side
from blender_gen.scene.outdoor.land import USES, fence, park_cars
from blender_gen.scene.outdoor.parts import joined, placements, points
from blender_gen.scene.outdoor.path import Path
from blender_gen.scene.outdoor.stock import Model, Stock
from blender_gen.scene.outdoor.worksite import Worksite, draw_surfaces
from blender_gen.scene.place import Clearing, Place

_LEVEL = Side("none", 0.01, verge=0, pavement=0, tree_spacing=0, guard_rail=False, bank=0, uses={})
_HEADROOM = 2.3  # metres; boughs and parasols above this may overhang people


@dataclass(frozen=True)
class _Kind:
    share: float
    grounds: tuple[str, ...]
    things: dict[str, float]  # the mean number of each among and behind the people
    beyond: tuple[str, ...]  # uses of the land that borders the site
    gap: Range  # from the people to that border
    fences: tuple[str, ...] = ()


_KINDS = {
    "park": _Kind(
        3, ("grass", "grass", "gravel"),
        {"tree": 5, "bush": 6, "bench": 2, "lantern": 1.5, "bin": 1, "flowers": 4, "grass": 6,
         "bicycle": 0.5, "boulder": 0.7},
        ("park", "park", "thicket"), (2, 14), ("railing", "hedge"),
    ),
    "garden": _Kind(
        2.5, ("grass", "grass", "paving"),
        {"tree": 1.5, "bush": 6, "flowers": 12, "planter": 2, "table": 1, "parasol": 0.5,
         "bench": 0.7, "grass": 4},
        ("houses", "houses", "thicket"), (0.8, 5), ("picket fence", "hedge", "wall"),
    ),
    "plaza": _Kind(
        2, ("paving", "paving", "concrete"),
        {"street tree": 2, "bench": 2, "lantern": 2, "planter": 3, "bollard": 4, "bicycle": 2,
         "bin": 1, "sign": 1, "table": 2, "parasol": 1},
        ("terraces", "terraces", "halls", "square"), (2, 20),
    ),
    "pavement": _Kind(
        3, ("paving", "paving", "asphalt", "concrete"),
        {"street tree": 1, "street lamp": 1, "sign": 1.5, "bollard": 2, "bicycle": 1.5, "bin": 1,
         "cabinet": 0.5, "planter": 1},
        ("terraces", "terraces", "houses"), (0.3, 2),
    ),
    "terrace": _Kind(
        1.5, ("planks", "tiles", "paving"),
        {"table": 8, "parasol": 3, "planter": 5, "lantern": 0.7},
        ("terraces", "park", "field", "houses"), (1, 5), ("railing", "wall", "picket fence"),
    ),
    "forest path": _Kind(
        1.5, ("gravel", "grass"), {"tree": 12, "bush": 8, "grass": 20, "boulder": 3},
        ("wood",), (0.5, 3), ("paddock fence",),
    ),
    "car park": _Kind(
        1, ("asphalt", "asphalt", "concrete"),
        {"car": 1.5, "street lamp": 1.5, "sign": 1, "bollard": 2, "bin": 0.5},
        ("car park", "car park", "halls"), (0.3, 4),
    ),
    "meadow": _Kind(
        1, ("grass",), {"grass": 50, "flowers": 10, "bush": 2, "tree": 1, "boulder": 1},
        ("field",), (1, 10), ("paddock fence",),
    ),
    "beach": _Kind(0.8, ("gravel",), {"parasol": 3, "boulder": 5, "grass": 2}, (), (3, 25)),
}  # fmt: skip
_GROWING = {"tree", "street tree", "bush", "flowers", "grass", "boulder"}


def draw_site(rng: Generator, clearing: Clearing) -> Place:
    # A clip needs something to track all over the picture, which a beach lacks.
    name = pick_weighted(
        rng,
        {name: kind.share for name, kind in _KINDS.items() if kind.beyond or not clearing.textured},
    )
    kind = _KINDS[name]
    site = Worksite(rng, draw_surfaces(rng, urban=True), Stock(rng), urban=True)
    ground = surface(rng, *kind.grounds)
    if name == "beach":
        ground = replace(ground, colour=draw_colour(rng, (0.08, 0.11), (0.3, 0.5), (0.4, 0.65)))
        _add_sea(site, _border(clearing, rng.normal(0, 0.6), rng.uniform(*kind.gap), 1500))
    else:
        _enclose(site, clearing, kind, street=name == "pavement")
        site.stock.put("tree", backdrop.skyline(rng, np.zeros(3), 60, 60, 130, 1.7))
        if "terraces" in kind.beyond:
            site.stock.put("terrace", backdrop.skyline(rng, np.zeros(3), 24, 45, 70, 1))
        site.meshes.append(backdrop.hills(rng, np.zeros(3)))
    site.meshes.append(backdrop.far_ground(ground, 0.0, np.array([-60.0, 60.0])))
    for thing, mean in kind.things.items():
        _strew(site, clearing, thing, int(rng.poisson(mean * (1.5 if clearing.textured else 1))))
    for model in site.stock.models:
        spots = np.concatenate(model.spots)
        model.spots = [spots[_keeps_clear(model, spots, clearing)]]
    lighting, sky = draw_daylight(rng)
    return Place(name, lighting, joined(site.meshes) + site.stock.meshes(clearing.views), sky)


def _border(clearing: Clearing, heading: float, gap: float, reach: float = 35) -> Path:
    """A straight line that passes `gap` from the clearing, which lies to its right."""
    along = np.array([np.cos(heading), np.sin(heading)])
    outward = np.array([-along[1], along[0]])
    distance = (clearing.columns[:, :2] @ outward + clearing.columns[:, 2]).max() + gap
    ends = outward * distance + np.linspace(-reach, reach, 29)[:, None] * along
    return Path(ends, np.full(len(ends), heading))


def _enclose(site: Worksite, clearing: Clearing, kind: _Kind, street: bool) -> None:
    """Borders on the side that the camera faces and the next one round, or across the street."""
    rng = site.rng
    heading = rng.uniform(-1.5, 1.5) if street else rng.uniform(-0.9, 0.9)
    first = _border(clearing, heading, rng.uniform(*kind.gap))
    if street:
        second = _add_road(site, _border(clearing, heading + np.pi, rng.uniform(0.3, 2)))
    else:
        turn = -np.sign(heading) * np.pi / 2
        second = _border(clearing, heading + turn, rng.uniform(*kind.gap) + 1)
    for line, level in ((first, _LEVEL), (second, replace(_LEVEL, kerb=0.02))):
        USES[pick(rng, kind.beyond)](site, line, level)
        if kind.fences and rng.random() < 0.6:
            fence(site, pick(rng, kind.fences), line, 0)


def _add_road(site: Worksite, kerb: Path) -> Path:
    """A road with parked cars to the left of `kerb`. Returns the back of its far pavement."""
    width = site.rng.uniform(7, 11)
    site.lay(kerb.ribbon([0.15, width], 0.005, site.surfaces.road))
    for offset in (0, width):
        stone = offset + np.array([0, 0.01, 0.15, 0.16])
        site.lay(kerb.ribbon(stone, [0, 0.04, 0.04, 0], site.surfaces.kerb))
    site.reserve(kerb.at(kerb.distances, width / 2, width / 2))
    park_cars(site, kerb, 1.2, 0, 0)
    park_cars(site, kerb, width - 1.1, 0, np.pi)
    return kerb.part(0, kerb.length, width + 2)


def _add_sea(site: Worksite, shore: Path) -> None:
    blue = draw_colour(site.rng, (0.48, 0.6), (0.5, 0.85), (0.12, 0.3))
    water = replace(surface(site.rng, "marble"), colour=blue, tile=6.0, roughness=0.3)
    site.lay(shore.ribbon([0, 0.6], 0.01, Material((0.8, 0.8, 0.78))))
    site.lay(shore.ribbon([0.6, 40, 1500], [0.01, 0.02, 0.5], water))


def _strew(site: Worksite, clearing: Clearing, kind: str, count: int) -> None:
    """Things in and beside the field of view, as many near the camera as far from it."""
    rng, view = site.rng, midway(clearing.views)
    spread = np.arctan(view.camera.width / 2 / view.camera.fx) + 0.2
    bearing = np.arctan2(view.pose[1, 2], view.pose[0, 2]) + rng.uniform(-spread, spread, count)
    subject = float(np.hypot(*clearing.eye[:2]))
    nearest = subject * 0.6 + (2.5 if "tree" in kind else 0.7)
    distance = np.exp(rng.uniform(np.log(nearest), np.log(subject + 16), count))
    positions = points(np.cos(bearing), np.sin(bearing), 0) * distance[:, None]
    scales = rng.uniform(0.6, 1.1, count) if kind in _GROWING else 1.0
    turns = rng.uniform(0, 2 * np.pi, count)
    for spot in placements(positions + clearing.eye * (1, 1, 0), turns, scales):
        model = site.stock.model(kind)
        radius = 0.3 if "tree" in kind or kind == "parasol" else model.radius * spot[2, 2] * 0.7
        if site.is_clear(spot[None, :2, 3], radius).all():
            model.spots.append(spot[None])
            site.reserve(np.array([[*spot[:2, 3], radius]]))


def _keeps_clear(model: Model, spots: Array, clearing: Clearing) -> Array:
    """(k,) whether the model's low parts stay out of the clearing, at each of (k, 4, 4) spots."""
    scales = spots[:, 2, 2]
    ceiling = max(_HEADROOM, clearing.eye[2] + 0.5) / scales.min(initial=1)
    low, high = model.footprint(ceiling)
    x, y, radius, floor = clearing.columns.T
    offsets = np.stack([x, y], axis=1) - spots[:, None, :2, 3]
    local = offsets @ spots[:, :2, :2] / scales[:, None, None] ** 2
    gaps = np.linalg.norm(local - local.clip(low, high), axis=2) * scales[:, None]
    under = model.bounds[1, 2] * scales[:, None] + spots[:, 2, 3:] <= floor
    return ((gaps >= radius) | under).all(axis=1)
