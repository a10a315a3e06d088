"""The sky and the sun, from hard noon to dusk."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import Range, pick_weighted
from blender_gen.scene.description import Colour, Sky, triple


@dataclass(frozen=True)
class _Weather:
    share: float
    zenith: Colour
    horizon: Colour
    clouds: Range
    sun: Colour
    elevation: Range  # degrees
    sun_angle: Range  # radians


_WEATHERS = {
    "sun": _Weather(
        0.42,
        (0.17, 0.29, 0.6),
        (0.85, 0.92, 1.02),
        (0, 0.3),
        (7.5, 7.0, 6.1),
        (25, 65),
        (0.01, 0.02),
    ),
    "hazy sun": _Weather(
        0.16, (0.4, 0.5, 0.7), (1.4, 1.45, 1.5), (0, 0.6), (5.5, 5.2, 4.6), (20, 60), (0.02, 0.1)
    ),
    "low sun": _Weather(
        0.16, (0.25, 0.36, 0.65), (1.2, 1.1, 1.0), (0, 0.4), (6.5, 5, 3.3), (7, 24), (0.01, 0.03)
    ),
    "overcast": _Weather(
        0.2, (1.1, 1.15, 1.25), (1.15, 1.18, 1.22), (0.7, 1), (0.8, 0.8, 0.8), (30, 70), (0.5, 1)
    ),
    "dusk": _Weather(
        0.06, (0.25, 0.32, 0.6), (0.9, 0.72, 0.5), (0, 0.5), (1.6, 0.8, 0.35), (2, 7), (0.05, 0.3)
    ),
}


def draw_daylight(rng: Generator) -> tuple[str, Sky]:
    """The weather's name and its sky; the sun stands in any compass direction."""
    name = pick_weighted(rng, {name: weather.share for name, weather in _WEATHERS.items()})
    weather = _WEATHERS[name]
    elevation, azimuth = np.radians(rng.uniform(*weather.elevation)), rng.uniform(0, 2 * np.pi)
    level = np.cos(elevation)
    tint = rng.uniform(0.75, 1.2) * rng.uniform(0.95, 1.05, 3)
    return name, Sky(
        zenith=triple(tint * weather.zenith),
        horizon=triple(tint * weather.horizon),
        clouds=rng.uniform(*weather.clouds),
        sun_direction=(level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)),
        sun_colour=triple(np.multiply(weather.sun, rng.uniform(0.8, 1.25))),
        sun_angle=rng.uniform(*weather.sun_angle),
    )
