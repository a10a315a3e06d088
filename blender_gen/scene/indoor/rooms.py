"""Builds a whole room round the people and the camera."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import Range, log_uniform, pick, pick_weighted
from blender_gen.scene.description import Array, Lamp, Material, triple
from blender_gen.scene.indoor import shell
from blender_gen.scene.indoor.decor import Decor, draw_decor
from blender_gen.scene.indoor.doors import draw_doors, fit_doors
from blender_gen.scene.indoor.furnishing import furnish
from blender_gen.scene.indoor.kinds import KINDS, Kind
from blender_gen.scene.indoor.lighting import LIGHTINGS, draw_lamps, draw_sky, lamps_are_on
from blender_gen.scene.indoor.plan import Plan
from blender_gen.scene.indoor.windows import draw_windows, fit_windows, outlook
from blender_gen.scene.materials import WHITE, draw_colour, everyday_colour, surface
from blender_gen.scene.place import Clearing, Place
from blender_gen.scene.shapes import moved, placement
from blender_gen.scene.textures import draw_texture

_NARROWEST = 1.6
_ALONG_WALL_SHARE = 0.35  # people often stand at a wall, which the camera then sees at a slant


def draw_room(rng: Generator, clearing: Clearing) -> Place:
    kind, lighting = pick_weighted(rng, KINDS), pick_weighted(rng, LIGHTINGS)
    along_wall = rng.random() < _ALONG_WALL_SHARE
    to_world = placement((0, 0, 0), _draw_turn(rng, kind, along_wall))
    plan = _draw_plan(rng, kind, _seen_from(clearing, to_world), along_wall)
    decor = draw_decor(
        rng, _wall_finish(rng, clearing.textured), plan.size[2], lamps_are_on(lighting)
    )
    windows = _build_shell(rng, plan, kind, decor, lighting)
    furnish(rng, plan, kind, decor)
    lamps = [_turned(lamp, to_world) for lamp in draw_lamps(rng, plan, lighting, windows)]
    ambient = rng.uniform(0.15, 0.25) if clearing.textured else log_uniform(rng, 0.05, 0.2)
    return Place(
        kind.name, lighting, moved(plan.meshes, to_world), draw_sky(rng, lighting), lamps, ambient
    )


def _draw_turn(rng: Generator, kind: Kind, along_wall: bool) -> float:
    """Radians between the room's length and the camera's line of sight."""
    if kind.name == "corridor" or (not along_wall and rng.random() < 0.35):
        return rng.normal(0, 0.15)
    return rng.uniform(0.2, 0.8) * pick(rng, (-1, 1))


def _seen_from(clearing: Clearing, to_world: Array) -> Clearing:
    """The clearing in a frame that is turned about the origin."""
    columns = np.hstack([clearing.columns[:, :2] @ to_world[:2, :2], clearing.columns[:, 2:]])
    views = [replace(view, pose=to_world.T @ view.pose) for view in clearing.views]
    return replace(clearing, columns=columns, views=views)


def _turned(lamp: Lamp, to_world: Array) -> Lamp:
    position, direction = np.array([lamp.position, lamp.direction]) @ to_world[:3, :3].T
    return replace(lamp, position=triple(position), direction=triple(direction))


def _draw_plan(rng: Generator, kind: Kind, clearing: Clearing, along_wall: bool) -> Plan:
    low, high = clearing.bounds
    beside = [_margin(rng, kind.beside), _margin(rng, kind.beside)]
    if along_wall:  # the side wall that the camera looks towards
        beside[int(clearing.eye[0] < 0)] = rng.uniform(0.02, 0.25)
    low -= (beside[0], rng.uniform(0.2, 1.2))
    high += (beside[1], _margin(rng, kind.beyond))
    shortfall = np.maximum(_NARROWEST - (high - low), 0) / 2
    ceiling = max(rng.uniform(*kind.ceiling), clearing.eye[2] + 0.5)
    return Plan(np.array([(*(low - shortfall), 0), (*(high + shortfall), ceiling)]), clearing)


def _margin(rng: Generator, limits: Range) -> float:
    """Often tight, but as often wide enough for large furniture."""
    return log_uniform(rng, *limits) if rng.random() < 0.45 else rng.uniform(*limits)


def _wall_finish(rng: Generator, textured: bool) -> Material:
    if textured:
        return surface(rng, "brick", "brick", "patches", "patches", "ornament", "planks", "paving")
    style, plaster = rng.random(), surface(rng, "plaster")
    if style < 0.55:
        return replace(plaster, colour=draw_colour(rng, (0.05, 0.17), (0, 0.12), (0.75, 0.9)))
    if style < 0.8:
        return replace(plaster, colour=everyday_colour(rng, (0.05, 0.55), (0.25, 0.85)))
    return surface(rng, "brick", "planks", "concrete", "tiles", "wood", "ornament", "stripes")


def _build_shell(
    rng: Generator, plan: Plan, kind: Kind, decor: Decor, lighting: str
) -> list[shell.Opening]:
    """Add floor, ceiling and walls to the plan, and return the windows."""
    floor = surface(
        rng, *(("planks", "paving", "patches") if plan.clearing.textured else kind.floors)
    )
    tiled = replace(WHITE, texture=draw_texture(rng, "tiles"), tile=2.4, roughness=0.9)
    plan.meshes += shell.slabs(
        plan.extent, floor, tiled if rng.random() < 0.25 else replace(WHITE, roughness=0.9)
    )
    if plan.size[2] > 2.8 and rng.random() < 0.4:
        plan.meshes.append(shell.beams(rng, plan, decor))
    outer = {"backlight": 0, "lamps": None}.get(lighting, pick(rng, (0, 1, 1, 2, 3, 3)))
    windows: list[shell.Opening] = []
    for number, wall in enumerate(plan.walls):
        if number == outer:
            openings = windows = draw_windows(rng, wall, plan.size[2])
            fit_windows(rng, plan, windows, decor)
            plan.meshes += outlook(rng, wall)
        elif openings := draw_doors(rng, wall, kind.door_spacing):
            fit_doors(rng, plan, openings, decor, floor)
        finish = decor.wall if rng.random() < 0.8 else _wall_finish(rng, plan.clearing.textured)
        plan.meshes += shell.masonry(wall, openings, finish, decor)
    return windows
