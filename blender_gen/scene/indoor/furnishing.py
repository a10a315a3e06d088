"""Fills the part of a room that the camera sees."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import log_uniform, pick, pick_weighted
from blender_gen.scene.description import Array
from blender_gen.scene.indoor import hangings
from blender_gen.scene.indoor.decor import Builder, Decor
from blender_gen.scene.indoor.kinds import Kind
from blender_gen.scene.indoor.plan import Plan, Wall
from blender_gen.scene.materials import surface
from blender_gen.scene.shapes import bounds_of, box, moved, placement

_MOST_IN_ROWS = 20
_MOST_IN_THE_OPEN = 12
_FOREGROUND_SHARE = 0.6


def furnish(rng: Generator, plan: Plan, kind: Kind, decor: Decor) -> None:
    gap = log_uniform(rng, 0.05, 0.3 if plan.clearing.textured else 0.9)  # from crowded to bare
    if rng.random() < _FOREGROUND_SHARE:
        _set_in_front(rng, plan, kind.in_the_open, decor)
    for wall in plan.walls:
        _line(rng, plan, wall, kind.along_walls, decor, gap)
    if kind.rows and rng.random() < 0.7:
        _set_out_rows(rng, plan, kind.rows, decor)
    _fill_floor(rng, plan, kind.in_the_open, decor, gap)
    for wall in plan.walls:
        _line(rng, plan, wall, kind.on_walls, decor, gap + 0.1)
    _light_ceiling(rng, plan, decor)
    if rng.random() < 0.3:
        _lay_rug(rng, plan)


def _set_in_front(rng: Generator, plan: Plan, odds: dict[Builder, float], decor: Decor) -> None:
    """A piece that reaches into the picture from between the camera and the main person."""
    eye = plan.clearing.eye[:2]
    for _ in range(3):
        piece = pick_weighted(rng, odds)(rng, decor)
        top = bounds_of(piece)[1, 2]
        for _ in range(12):
            x, y = eye * rng.uniform(0.3, 0.75) + rng.normal(0, 0.18, 2) * np.linalg.norm(eye)
            frame = placement((x, y, 0), rng.integers(4) * np.pi / 2)
            if plan.clearing.sees((x, y, top), 0.15) and plan.put(piece, frame):
                return


def _line(
    rng: Generator, plan: Plan, wall: Wall, odds: dict[Builder, float], decor: Decor, gap: float
) -> None:
    """Work along a wall, leaving `gap` metres between pieces on average, and more far away."""
    along = rng.uniform(0.02, 0.3)
    while along < wall.length - 0.3:
        step, spot = 0.15, wall.point(along + 0.5, 0.3, 1.1)
        if plan.clearing.sees(spot, 1.2):
            piece = pick_weighted(rng, odds)(rng, decor)
            # Sliding a piece along gives large ones a chance against small ones.
            for slide in (0, 0.25, 0.5, 0.8):
                if plan.put_against(piece, wall, along + slide):
                    step = slide + np.ptp(bounds_of(piece)[:, 0]) + 0.02 + rng.exponential(gap)
                    break
        along += step + 0.1 * max(float(np.linalg.norm(spot - plan.clearing.eye)) - 6, 0)


def _grid(rng: Generator, plan: Plan, pitch: Array, height: float) -> Array:
    """(n, 2) the points of a regular grid that are in view at `height`, nearest first."""
    low, high = plan.extent[:, :2]
    start = low + pitch * rng.uniform(0.3, 0.7)
    points = [
        (x, y)
        for x in np.arange(start[0], high[0], pitch[0])
        for y in np.arange(start[1], high[1], pitch[1])
    ]
    seen = np.array([p for p in points if plan.clearing.sees((*p, height), 1.0)]).reshape(-1, 2)
    return seen[np.argsort(np.linalg.norm(seen - plan.clearing.eye[:2], axis=1))]


def _set_out_rows(rng: Generator, plan: Plan, builder: Builder, decor: Decor) -> None:
    heading = rng.integers(4) * np.pi / 2
    piece = moved(builder(rng, decor), placement((0, 0, 0), heading))
    size = np.ptp(bounds_of(piece), axis=0)
    aisles = rng.uniform(0.4, 1.1, 2) + (3 if size[2] > decor.ceiling_height - 0.01 else 0)
    for x, y in _grid(rng, plan, size[:2] + aisles, 0.7)[:_MOST_IN_ROWS]:
        plan.put(piece, placement((x, y, 0)))


def _fill_floor(
    rng: Generator, plan: Plan, odds: dict[Builder, float], decor: Decor, gap: float
) -> None:
    spots = _grid(rng, plan, np.array([0.45, 0.45]) * max(plan.size[:2].max() / 7, 1), 0.6)
    count = min(int(len(spots) * 0.04 / gap**0.5 + 1.5), _MOST_IN_THE_OPEN) if len(spots) else 0
    for _ in range(count):
        piece = pick_weighted(rng, odds)(rng, decor)
        for _ in range(8):
            # Nearer spots are likelier, since that is where a piece fills more of the picture.
            x, y = spots[int(len(spots) * rng.random() ** 1.7)]
            heading = rng.integers(4) * np.pi / 2 + rng.normal(0, pick(rng, (0.01, 0.01, 0.4)))
            if plan.put(piece, placement((x, y, 0), heading)):
                break


def _light_ceiling(rng: Generator, plan: Plan, decor: Decor) -> None:
    light = hangings.ceiling_light(rng, decor)
    for x, y in _grid(rng, plan, rng.uniform(1.8, 3.2, 2), decor.ceiling_height):
        plan.meshes += moved(light, placement((x, y, 0)))


def _lay_rug(rng: Generator, plan: Plan) -> None:
    size = np.minimum(plan.size[:2] * rng.uniform(0.35, 0.7, 2), 3.5)
    centre = rng.uniform(plan.extent[0, :2] + size / 2, plan.extent[1, :2] - size / 2)
    weave = surface(rng, "ornament", "stripes", "patches" if plan.clearing.textured else "carpet")
    plan.meshes.append(box((*centre, 0.002), (*size, 0.004), weave))
