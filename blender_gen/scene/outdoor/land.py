"""What stands behind the pavement: buildings, gardens, parks, woods and fields.

Every function fills the land to the left of a stretch of kerb.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from blender_gen.scene.chance import Range, pick, pick_weighted
from blender_gen.scene.description import Material
from blender_gen.scene.materials import draw_colour
from blender_gen.scene.outdoor.barriers import SECTION
from blender_gen.scene.outdoor.districts import Side
from blender_gen.scene.outdoor.parts import points
from blender_gen.scene.outdoor.path import Path
from blender_gen.scene.outdoor.worksite import Worksite

_GARDEN_FENCES = ("hedge", "hedge", "picket fence", "railing", "wall", "mesh fence")


def fence(site: Worksite, kind: str, line: Path, z: float) -> None:
    along = np.arange(SECTION / 2, line.length - SECTION / 2 + 0.01, SECTION - 0.001)
    site.stock.model(kind).spots.append(line.spots(along, 0, z))


def park_cars(site: Worksite, kerb: Path, offset: float, z: float, turn: float) -> None:
    """A row of bays, some empty, each turned by `turn` from the line of the kerb."""
    rng, along = site.rng, site.rng.uniform(0, 3)
    taken = rng.uniform(0.25, 1.15)
    while along < kerb.length - 5:
        car = site.stock.model("car")
        bay = car.length + rng.uniform(0.6, 2) if abs(np.sin(turn)) < 0.5 else rng.uniform(2.7, 3.1)
        if rng.random() < taken:
            aside, askew = rng.normal(0, 0.07), rng.normal(0, 0.02)
            car.spots.append(kerb.spots(along + bay / 2, offset + aside, z, turn + askew))
        along += bay


def _cover(site: Worksite, kerb: Path, side: Side, material: Material) -> None:
    site.lay(kerb.ribbon(*side.profile, material), 0.2)


def _scatter(
    site: Worksite,
    kerb: Path,
    side: Side,
    kind: str,
    spacing: float,
    depth: Range,
    size: Range = (1, 1),
) -> None:
    along = site.scattered(kerb.length, spacing)
    offset = side.width + site.rng.uniform(*depth, len(along))
    turn, scale = site.rng.uniform(0, 2 * np.pi, len(along)), site.rng.uniform(*size, len(along))
    spots = kerb.spots(along, offset, np.interp(offset, *side.profile), turn, scale)
    site.put_clear(kind, spots, {"tree": 2.0, "bush": 1.4 * size[1]}.get(kind, 0.5))


def _build_row(
    site: Worksite, kerb: Path, kinds: tuple[str, ...], setback: float, gaps: Range, stagger: float
) -> None:
    along = 0.0
    while along < kerb.length - 5:
        model = site.stock.model(pick(site.rng, kinds))
        spot = kerb.spots(along + model.length / 2, setback + site.rng.uniform(0, stagger))
        outline = points(
            np.linspace(-0.5, 0.5, 5)[:, None] * model.length, [0, 5, model.bounds[1, 1]], 0
        )
        if site.is_clear(outline.reshape(-1, 3) @ spot[0, :3, :3].T + spot[0, :3, 3], 0.8).all():
            model.spots.append(spot)
            along += model.length + site.rng.uniform(*gaps)
        else:
            along += 3


def _garden_fences(site: Worksite, kerb: Path, side: Side) -> None:
    start = 0.0
    while start < kerb.length - SECTION:
        end = min(start + SECTION * site.rng.integers(2, 7) + 0.1, kerb.length)
        if site.rng.random() < 0.8:
            line = kerb.part(start, end, side.width + 0.4)
            fence(site, pick(site.rng, _GARDEN_FENCES), line, side.kerb)
        start = end + pick(site.rng, (0, 1.2, 3.5))


def _terraces(site: Worksite, kerb: Path, side: Side) -> None:
    garden = site.rng.uniform(2, 6) if site.rng.random() < 0.25 else 0.0
    _cover(site, kerb, side, site.surfaces.grass if garden else site.surfaces.pavement)
    gaps = (-0.1, -0.05) if site.rng.random() < 0.75 else (0, 5)
    _build_row(site, kerb, ("terrace",), side.width + garden + 0.1, gaps, 0.3)
    if garden:
        _garden_fences(site, kerb, side)
        _scatter(site, kerb, side, "bush", 6, (1, garden), (0.5, 1))


def _houses(site: Worksite, kerb: Path, side: Side) -> None:
    rng, surfaces = site.rng, site.surfaces
    garden = rng.uniform(2.5, 8) if rng.random() < 0.75 else 0.2
    _cover(site, kerb, side, pick(rng, (surfaces.grass, surfaces.grass, surfaces.pavement)))
    _build_row(site, kerb, ("house",) * 4 + ("garage",), side.width + garden, (0.3, 5), 1.5)
    _scatter(site, kerb, side, "tree", 10, (garden + 14, 35), (0.7, 1.2))
    if garden > 5:
        along = site.scattered(kerb.length, 30)
        site.put_clear("car", kerb.spots(along, side.width + 2.8, side.kerb * 0.6, np.pi / 2), 2.5)
    if garden > 1:
        _garden_fences(site, kerb, side)
        _scatter(site, kerb, side, "bush", rng.uniform(2, 7), (1, garden), (0.5, 1.4))
        _scatter(site, kerb, side, "tree", rng.uniform(12, 40), (1, garden), (0.4, 0.9))


def _halls(site: Worksite, kerb: Path, side: Side) -> None:
    rng, yard = site.rng, site.rng.uniform(2, 16)
    _cover(site, kerb, side, pick(rng, (site.surfaces.grass, site.surfaces.pavement)))
    _build_row(site, kerb, ("hall",), side.width + yard, (2, 14), 2)
    _scatter(site, kerb, side, "bush", 9, (1, 2), (0.5, 1.1))
    _scatter(site, kerb, side, "tree", 25, (1, yard), (0.5, 1))
    if yard > 8:
        park_cars(site, kerb, side.width + yard - 3, 0.03, np.pi / 2)
    if rng.random() < 0.5:
        line = kerb.part(0, kerb.length, side.width + 0.3)
        fence(site, pick(rng, ("mesh fence", "railing", "wall", "hedge")), line, side.kerb)


def _square(site: Worksite, kerb: Path, side: Side) -> None:
    depth = site.rng.uniform(12, 28)
    _cover(site, kerb, side, site.surfaces.pavement)
    _build_row(site, kerb, ("terrace",), side.width + depth, (-0.1, -0.05), 0.5)
    for kind in ("bench", "parasol", "planter", "lantern", "bicycle", "bin", "street tree"):
        _scatter(site, kerb, side, kind, site.rng.uniform(8, 40), (1, depth - 2))
    along = site.scattered(kerb.length, 6)
    site.walkers += list(kerb.spots(along, side.width + 0.5, side.kerb, along))


def _car_park(site: Worksite, kerb: Path, side: Side) -> None:
    _cover(site, kerb, side, site.surfaces.road)
    for row in (3.5, 14, 19.5):
        z = float(np.interp(side.width + row, *side.profile))
        park_cars(site, kerb, side.width + row, z, pick(site.rng, (-0.5, 0.5)) * np.pi)
    _scatter(site, kerb, side, "street lamp", 25, (16.5, 17))
    _build_row(site, kerb, ("hall",), side.width + 28, (3, 20), 8)


def _park(site: Worksite, kerb: Path, side: Side) -> None:
    _cover(site, kerb, side, site.surfaces.grass)
    _scatter(site, kerb, side, "tree", site.rng.uniform(2, 6), (1, 45), (0.7, 1.4))
    _scatter(site, kerb, side, "bush", site.rng.uniform(2, 8), (1, 30), (0.7, 2))
    if site.rng.random() < 0.4:
        _garden_fences(site, kerb, side)


def _thicket(site: Worksite, kerb: Path, side: Side) -> None:
    start = site.rng.uniform(0.5, 5)
    _cover(site, kerb, side, site.surfaces.grass)
    _scatter(site, kerb, side, "bush", 1.3, (start, start + 2), (0.7, 1.5))
    _scatter(site, kerb, side, "bush", 2.2, (start + 2.5, start + 7), (1.4, 2.6))
    _scatter(site, kerb, side, "tree", site.rng.uniform(3, 12), (start + 2, 18), (0.6, 1.2))
    _scatter(site, kerb, side, "grass", 0.5, (0, start + 1), (0.8, 1.7))
    if site.rng.random() < 0.25:
        kind = "noise wall" if side.guard_rail else "mesh fence"
        fence(site, kind, kerb.part(0, kerb.length, side.width + 0.5), side.kerb)


def _wood(site: Worksite, kerb: Path, side: Side) -> None:
    _cover(site, kerb, side, pick(site.rng, (site.surfaces.grass, site.surfaces.earth)))
    _scatter(site, kerb, side, "tree", 3.5, (2, 9), (0.7, 1.4))
    _scatter(site, kerb, side, "tree", 3, (9, 30), (1, 1.5))
    _scatter(site, kerb, side, "bush", site.rng.uniform(1.5, 6), (1, 8), (0.6, 1.7))
    _scatter(site, kerb, side, "bush", 4, (14, 32), (2, 3.5))
    _scatter(site, kerb, side, "grass", 0.5, (0, 4), (0.8, 1.7))


def _field(site: Worksite, kerb: Path, side: Side) -> None:
    rng = site.rng
    crop = draw_colour(rng, (0.09, 0.27), (0.5, 0.8), (0.15, 0.45))
    _cover(site, kerb, side, replace(site.surfaces.grass, colour=crop))
    _scatter(site, kerb, side, "grass", 0.8, (0, 5), (0.7, 1.5))
    _scatter(site, kerb, side, "bush", 25, (2, 40), (0.8, 2))
    _scatter(site, kerb, side, "tree", rng.uniform(3, 25), (rng.uniform(5, 60), 80), (0.8, 1.4))
    if rng.random() < 0.3:
        line = kerb.part(0, kerb.length, side.width + 0.5)
        fence(site, pick(rng, ("paddock fence", "mesh fence")), line, side.kerb)


USES: dict[str, Callable[[Worksite, Path, Side], None]] = {
    "terraces": _terraces,
    "houses": _houses,
    "halls": _halls,
    "square": _square,
    "car park": _car_park,
    "park": _park,
    "thicket": _thicket,
    "wood": _wood,
    "field": _field,
}


def fill_land(site: Worksite, kerb: Path, side: Side) -> None:
    """Divide the land along a kerb into plots and give each a use."""
    plots = max(1, round(kerb.length / site.rng.uniform(45, 110)))
    edges = np.linspace(0, kerb.length, plots + 1)
    for start, end in pairwise(edges):
        USES[pick_weighted(site.rng, side.uses)](site, kerb.part(start, end), side)
