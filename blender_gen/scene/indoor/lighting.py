"""Light for a room: at most three lamps, so that a few samples a pixel are enough."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import log_uniform, pick
from blender_gen.scene.description import Array, Colour, Lamp, Sky, triple
from blender_gen.scene.indoor.plan import Plan
from blender_gen.scene.indoor.shell import Opening
from blender_gen.scene.shapes import unit

LIGHTINGS = {"daylight": 3.0, "lamps": 3.0, "mixed": 2.0, "backlight": 1.0, "dusk": 1.0}
_BULBS = ((1.0, 0.78, 0.55), (1.0, 0.88, 0.74), (1.0, 0.96, 0.9), (0.93, 0.98, 1.0))
_DAY, _DUSK = (0.9, 0.95, 1.0), (0.55, 0.65, 1.0)


def lamps_are_on(lighting: str) -> bool:
    return lighting in ("lamps", "mixed", "dusk")


def draw_lamps(rng: Generator, plan: Plan, lighting: str, windows: list[Opening]) -> list[Lamp]:
    lamps = []
    if windows:
        nearest = min(windows, key=lambda window: float(np.linalg.norm(window.centre)))
        lamps.append(_window_light(nearest, lighting == "dusk"))
    bulb, strength = (pick(rng, _BULBS), 1.0) if lamps_are_on(lighting) else (_DAY, 0.35)
    # One lamp on the camera's side of the people, and one in the depth of the room.
    for anchor in (plan.clearing.eye[:2] * 0.6, np.array([0, plan.extent[1, 1] * 0.6])):
        lamps.append(_room_light(rng, plan, anchor, bulb, strength * log_uniform(rng, 0.5, 1.5)))
    return lamps


def _window_light(window: Opening, dusk: bool) -> Lamp:
    position = window.wall.point(window.along, 0.17, window.centre[2])
    inwards = unit(-window.wall.frame[:3, 1] - (0, 0, 0.05))
    watts = (3 if dusk else 10) * (2 + np.linalg.norm(position[:2])) ** 1.3
    side = min(window.width, window.height)
    return Lamp(
        "area", triple(position), float(watts), _DUSK if dusk else _DAY, side, triple(inwards)
    )


def _room_light(rng: Generator, plan: Plan, anchor: Array, colour: Colour, strength: float) -> Lamp:
    x, y = np.clip(
        anchor + rng.normal(0, 0.9, 2), plan.extent[0, :2] + 0.6, plan.extent[1, :2] - 0.6
    )
    watts = float(strength * (8 + 1.5 * plan.size[:2].prod() ** 0.75))
    if rng.random() < 0.5:
        return Lamp("area", (x, y, plan.size[2] - 0.32), watts, colour, rng.uniform(0.4, 1.1))
    return Lamp("point", (x, y, max(plan.size[2] - 0.7, 2.05)), 2 * watts, colour, 0.3)


def draw_sky(rng: Generator, lighting: str) -> Sky:
    """Outside, several times brighter by day than the room."""
    if lighting == "dusk":
        return Sky((0.05, 0.09, 0.25), (0.5, 0.3, 0.25))
    level = log_uniform(rng, 1.2, 4)
    sky = Sky(
        triple(level * np.array([0.55, 0.72, 1])), triple(level * np.array(_DAY)), rng.random()
    )
    if rng.random() < 0.5:
        return sky
    towards = unit(np.array([*rng.normal(size=2), rng.uniform(0.4, 1.2)]))
    return replace(sky, sun_direction=triple(towards), sun_colour=(8.0, 7.3, 6.2), sun_angle=0.02)
