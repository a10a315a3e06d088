"""Kerbs, verges and pavements, and what stands on them. The road lies to a kerb's right."""

from __future__ import annotations

import numpy as np

from blender_gen.scene.chance import pick
from blender_gen.scene.outdoor.districts import PARKING_WIDTHS, Side
from blender_gen.scene.outdoor.land import fence, fill_land, park_cars
from blender_gen.scene.outdoor.path import Path
from blender_gen.scene.outdoor.plants import fallen_leaves
from blender_gen.scene.outdoor.worksite import Worksite

_KERBSTONE = 0.15  # width


def line_road(site: Worksite, kerb: Path, side: Side) -> None:
    _pave(site, kerb, side)
    fill_land(site, kerb, side)
    if side.parking != "none":
        _parking(site, kerb, side)
    if side.tree_spacing:
        plant_row(site, kerb, side.tree_spacing, max(0.7, side.verge * 0.6), side.kerb)
    if site.rng.random() < 0.4:
        _leaf_litter(site, kerb, side)
    if side.guard_rail:
        fence(site, "guard rail", kerb.part(0, kerb.length, 0.6), 0)
    if site.urban:
        _town_furniture(site, kerb, side)
    else:
        _country_furniture(site, kerb, side)


def line_corner(site: Worksite, kerb: Path, side: Side) -> None:
    _pave(site, kerb, side)
    kind = pick(site.rng, ("traffic light", "sign")) if site.urban else "signboard"
    turn = pick(site.rng, (0, np.pi))
    site.stock.put(
        kind, kerb.spots(pick(site.rng, (0, kerb.length)), 0.6, side.kerb, turn * (kind == "sign"))
    )
    if site.urban and site.rng.random() < 0.3:
        site.stock.put("bollard", kerb.spots(np.arange(1, kerb.length, 1.5), 0.35, side.kerb))


def plant_row(site: Worksite, line: Path, spacing: float, offset: float, z: float) -> None:
    """Trees of one species, with some missing."""
    rng = site.rng
    along = np.arange(rng.uniform(0, spacing), line.length, spacing)
    along = along[rng.random(len(along)) < 0.85]
    turn, scale = rng.uniform(0, 2 * np.pi, len(along)), rng.uniform(0.9, 1.2, len(along))
    site.stock.model("street tree").spots.append(line.spots(along, offset, z, turn, scale))


def _pave(site: Worksite, kerb: Path, side: Side) -> None:
    surfaces, top = site.surfaces, side.kerb
    edging = surfaces.kerb if site.urban else surfaces.earth
    site.lay(kerb.ribbon([-0.02, 0, _KERBSTONE], [-0.02, top, top], edging))
    if side.verge:
        site.lay(kerb.ribbon([_KERBSTONE, side.verge], top, surfaces.grass), 0.2)
    if side.pavement:
        offsets = [max(side.verge, _KERBSTONE), side.width, side.width + 0.02]
        site.lay(kerb.ribbon(offsets, [top, top, -0.1], surfaces.pavement))


def _leaf_litter(site: Worksite, kerb: Path, side: Side) -> None:
    """Drifts of fallen leaves in the gutter and on the pavement."""
    rng = site.rng
    drifts = site.scattered(kerb.length, 3)
    along = drifts.repeat(40) + rng.normal(0, 1.2, 40 * len(drifts))
    offset = rng.laplace(0, 0.5, len(along)).clip(-2, side.width)
    centres = kerb.at(along, offset, 0.025 + side.kerb * (offset > 0))
    site.meshes.append(fallen_leaves(rng, centres[np.hypot(*centres[:, :2].T) < 50]))


def _parking(site: Worksite, kerb: Path, side: Side) -> None:
    rng, width = site.rng, PARKING_WIDTHS[side.parking]
    if rng.random() < 0.35:
        site.lay(kerb.ribbon(np.linspace(-width, 0, 3), 0.012, site.surfaces.pavement))
    turn = np.pi * (rng.random() < 0.85) if side.parking == "parallel" else rng.uniform(1.0, 2.1)
    overhang = rng.uniform(0, 0.15) if side.tree_spacing else rng.uniform(0, 0.4)
    park_cars(site, kerb, overhang - width / 2, 0, turn)


def _town_furniture(site: Worksite, kerb: Path, side: Side) -> None:
    rng, stock, top = site.rng, site.stock, side.kerb
    lamps = np.arange(rng.uniform(0, 30), kerb.length, rng.uniform(25, 45))
    offset = pick(rng, (0.5, side.width - 0.2))
    stock.put(pick(rng, ("street lamp", "street lamp", "lantern")), kerb.spots(lamps, offset, top))
    signs = site.scattered(kerb.length, 30)
    stock.put("sign", kerb.spots(signs, 0.5, top, np.pi * (rng.random(len(signs)) < 0.3)))
    clutter = {"bin": 45, "cabinet": 90, "bicycle": 50, "signboard": 150, "shelter": 400}
    for kind, spacing in clutter.items():
        stock.put(kind, kerb.spots(site.scattered(kerb.length, spacing), side.width - 0.35, top))
    if side.parking == "none" and rng.random() < 0.2:
        along = np.arange(0, kerb.length * rng.random(), rng.uniform(1.5, 4))
        stock.put("bollard", kerb.spots(along, 0.35, top))
    along = site.scattered(kerb.length, 8)
    turns = rng.choice([-0.5, 0.5], len(along)) * np.pi
    site.walkers += list(kerb.spots(along, side.verge + side.pavement * 0.55, top, turns))


def _country_furniture(site: Worksite, kerb: Path, side: Side) -> None:
    rng, stock = site.rng, site.stock
    stock.put("marker post", kerb.spots(np.arange(rng.uniform(0, 40), kerb.length, 40), 0.8))
    stock.put("sign", kerb.spots(site.scattered(kerb.length, 110), 1.3))
    stock.put("signboard", kerb.spots(site.scattered(kerb.length, 200), 1.5))
    tufts = site.scattered(kerb.length, rng.uniform(0.6, 4))
    offsets = rng.uniform(0.7, side.verge - 0.5, len(tufts))
    stock.model("grass").spots.append(kerb.spots(tufts, offsets, 0, tufts, 0.7))
    if rng.random() < 0.2:
        stock.put(
            "utility pole", kerb.spots(np.arange(rng.uniform(0, 35), kerb.length, 35), side.width)
        )
