"""The road between its kerbs: surface, markings, median, traffic and bridges over it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Material, triple
from blender_gen.scene.materials import surface
from blender_gen.scene.outdoor.districts import Section
from blender_gen.scene.outdoor.land import fence
from blender_gen.scene.outdoor.parts import bars, points
from blender_gen.scene.outdoor.path import Path
from blender_gen.scene.outdoor.roadside import plant_row
from blender_gen.scene.outdoor.worksite import Worksite
from blender_gen.scene.shapes import boxes, moved

_PAINT = 0.006  # height of markings over the road


def surface_road(site: Worksite, road: Path, section: Section, z: float = 0.0) -> None:
    """Asphalt with lengthwise streaks, as tyres and resurfacing leave them."""
    offsets = np.linspace(section.kerb(-1), section.kerb(1), 13)
    mesh = road.ribbon(offsets, z, site.surfaces.road)
    streaks = np.exp(site.rng.normal(0, site.rng.uniform(0.02, 0.14), len(offsets)))
    site.lay(replace(mesh, colours=streaks.repeat(len(road.xy))[:, None]), 0.07)


def wear_road(site: Worksite, road: Path, section: Section) -> None:
    """Repairs and manhole covers, each at its own height so that none coincide."""
    rng, asphalt = site.rng, site.surfaces.road
    for layer, along in enumerate(site.scattered(min(road.length, 90), 12)):
        size = (0.6, 0.6) if rng.random() < 0.4 else rng.uniform((0.8, 0.4), (4, 2))
        shade = triple(np.multiply(asphalt.colour, rng.uniform(0.55, 1.25)))
        offset = rng.uniform(-1, 1) * (section.half_width - 1)
        z = 0.002 + layer * 0.0002
        site.meshes.append(road.patches(along, offset, size, z, replace(asphalt, colour=shade)))


def mark_road(site: Worksite, road: Path, section: Section) -> None:
    rng, paint = site.rng, site.surfaces.marking
    dash, gap = (
        pick(rng, ((3, 6), (1.5, 1.5), (3, 3))) if site.urban else pick(rng, ((4, 8), (6, 12)))
    )
    width = 0.12 if site.urban else 0.15
    between = (section.lanes[1:] + section.lanes[:-1]) / 2
    solid = (
        [-section.half_width, section.half_width] if not site.urban or rng.random() < 0.4 else []
    )
    if section.median:
        solid += [-section.median / 2 - 0.1, section.median / 2 + 0.1]
    for offset in between[np.abs(between) >= section.median / 2]:
        if abs(offset) < 0.1 and rng.random() < 0.25:
            solid.append(offset)
        else:
            along = np.arange(rng.uniform(dash, dash + gap), road.length - dash, dash + gap)
            site.meshes.append(road.patches(along, offset, (dash, width), _PAINT, paint))
    for offset in solid:
        site.lay(road.ribbon([offset - width / 2, offset + width / 2], _PAINT, paint))


def mark_crossing(site: Worksite, road: Path, section: Section, along: float) -> None:
    """A zebra crossing, or a stop line and a dotted crossing."""
    paint, half = site.surfaces.marking, section.half_width
    if site.rng.random() < 0.35:
        stripes = np.arange(0.5 - half, half, 1.0)
        site.meshes.append(road.patches(along, stripes, (3.5, 0.5), _PAINT * 1.3, paint))
    else:
        dots = np.arange(0.4 - half, half, 0.7)
        site.meshes += [
            road.patches([[along - 1.5], [along + 1.5]], dots, (0.14, 0.5), _PAINT * 1.3, paint),
            road.patches(along - 3, -half / 2, (0.45, half - 0.2), _PAINT * 1.3, paint),
        ]


def lay_tramway(site: Worksite, road: Path, section: Section) -> None:
    """Rails in the two middle lanes, under their wires."""
    steel, along = Material((0.06, 0.05, 0.045)), np.arange(0, road.length, 8.0)
    for lane in sorted(section.lanes, key=abs)[:2]:
        for rail in (lane - 0.72, lane + 0.72):
            site.meshes.append(road.ribbon([rail - 0.05, rail + 0.05], _PAINT * 1.6, steel))
        wire = road.at(along, lane, 5.6)
        site.meshes.append(bars(wire[:-1], wire[1:], 0.01, steel))


def lay_median(site: Worksite, line: Path, width: float) -> None:
    rng, half = site.rng, width / 2 - 0.15
    site.lay(
        line.ribbon([-half, 0.02 - half, half - 0.02, half], [0, 0.1, 0.1, 0], site.surfaces.kerb)
    )
    site.lay(
        line.ribbon([0.15 - half, 0, half - 0.15], [0.09, 0.16, 0.09], site.surfaces.grass), 0.2
    )
    if not site.urban:
        fence(site, "guard rail", line.part(0, line.length, 0.3 - half), 0.05)
        fence(site, "guard rail", line.part(line.length, 0, half - 0.3), 0.05)
    elif rng.random() < 0.6:
        plant_row(site, line, rng.uniform(8, 16), 0, 0.1)
    if width > 2.5 and rng.random() < 0.4:
        fence(site, "hedge", line, 0)
    site.stock.put("sign", line.spots([0.7], 0, 0.1, np.pi))


def add_traffic(
    site: Worksite, road: Path, section: Section, own_lane: float, free_until: float
) -> None:
    """Vehicles in every lane, leaving the one at offset `own_lane` empty up to `free_until`."""
    rng = site.rng
    gap = pick(rng, (14, 35, 70, 150, 300, 500))
    for lane in section.lanes:
        along = (free_until if lane == own_lane else 0) + rng.exponential(gap)
        while along < road.length - 10:
            model = site.stock.model(
                "lorry" if rng.random() < 0.07 and section.lane_width > 3 else "car"
            )
            turn = np.pi * (lane > 0) + rng.normal(0, 0.01)
            model.spots.append(
                road.spots(along + model.length / 2, lane + rng.uniform(-0.15, 0.15), 0, turn)
            )
            along += model.length + 2 + rng.exponential(gap)


def add_bridge(site: Worksite, road: Path, section: Section, along: float) -> None:
    rng = site.rng
    steel = Material((0.2, 0.25, 0.3))
    concrete, width, clear = surface(rng, "concrete"), rng.uniform(4, 14), rng.uniform(4.7, 6)
    piers = [sign * (abs(section.kerb(sign)) + section.side(sign).width + 0.6) for sign in (-1, 1)]
    posts = points([[-width / 2], [width / 2]], np.arange(-45, 45, 1.5), clear + 1.6)
    parts = [
        boxes((0, 0, clear + 0.55), (width, 90, 1.1), concrete),
        boxes(points(0, [*piers, -44, 44], clear / 2 - 0.5), (width - 1, 0.9, clear + 1), concrete),
        boxes(posts, (0.06, 0.06, 1), steel),
        boxes(
            points([-width / 2, width / 2], 0, clear + 2.1),
            (0.08, 90, 0.08),
            steel,
        ),
    ]
    site.meshes += moved(parts, road.spots(along, 0)[0])
