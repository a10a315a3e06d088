"""Street furniture. Each piece stands on the origin, with the road or path towards -y."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Material, Mesh
from blender_gen.scene.materials import BLACK, WHITE, paint, surface
from blender_gen.scene.outdoor.parts import bars, joined, points, varied
from blender_gen.scene.outdoor.plants import bush
from blender_gen.scene.shapes import box, boxes, ellipsoid, lathe, moved, placement, tube

_METALS = [(0.33, 0.34, 0.35), (0.33, 0.34, 0.35), (0.04, 0.045, 0.05), (0.03, 0.08, 0.05)]
_RED, _BLUE, _YELLOW = (0.6, 0.02, 0.02), (0.02, 0.1, 0.55), (0.8, 0.55, 0.02)


def metal(rng: Generator) -> Material:
    return Material(varied(rng, _METALS), roughness=0.5)


def _pole(height: float, radius: float, material: Material) -> Mesh:
    profile = [(radius, -0.3), (radius * 0.75, height), (0, height + 0.01)]
    return lathe((0, 0, 0), profile, material, 8)


def street_lamp(rng: Generator) -> list[Mesh]:
    height, reach, steel = rng.uniform(6, 10), rng.uniform(0.4, 2.2), metal(rng)
    arm = points(0, np.array([0, -0.1, -0.45, -1]) * reach, height + np.array([0, 0.35, 0.6, 0.7]))
    head = ellipsoid(arm[-1] - (0, 0.3, 0), (0.17, 0.45, 0.1), steel, 6)
    return joined([_pole(height, 0.085, steel), tube(arm, 0.045, steel), head])


def lantern(rng: Generator) -> list[Mesh]:
    height, steel = rng.uniform(3, 4.5), metal(rng)
    globe = lathe((0, 0, height), [(0.06, 0), (0.2, 0.35)], WHITE, 8)
    cap = lathe((0, 0, height), [(0.3, 0.35), (0, 0.5)], steel, 8)
    return joined([_pole(height, 0.055, steel), globe, cap])


def utility_pole(rng: Generator) -> list[Mesh]:
    height, wood = rng.uniform(7, 10), Material((0.12, 0.09, 0.06))
    arms = boxes(points(0, 0, height - np.array([0.3, 1.0])), (0.08, 1.6, 0.08), wood)
    return [_pole(height, 0.13, wood), arms]


def sign(rng: Generator) -> list[Mesh]:
    """One or two round, triangular or square plates, facing the traffic that comes from +x."""
    height = rng.uniform(2.6, 3.3)
    parts = [_pole(height, 0.035, Material(_METALS[0], roughness=0.5))]
    for centre in (height - 0.3, height - 0.95)[: rng.integers(1, 3)]:
        sides, radius = pick(rng, ((14, 0.3), (14, 0.3), (3, 0.45), (4, 0.4)))
        rim, face = pick(
            rng,
            ((_RED, WHITE.colour), (_RED, _BLUE), (WHITE.colour, _BLUE), (WHITE.colour, _YELLOW)),
        )
        layers = [(_METALS[0], 1, 0.04), (rim, 1, 0.045), (face, 0.75, 0.05)]
        plate = [
            lathe((0, 0, 0), [(radius * share, lift), (0, lift)], Material(colour), sides)
            for colour, share, lift in layers
        ]
        plate.append(box((0, 0, 0.05), (0.22, 0.08, 0.01), pick(rng, (BLACK, WHITE))))
        upright = np.array([[0, 0, 1, 0], [0, -1, 0, 0], [1, 0, 0, centre], [0, 0, 0, 1]])
        turn = np.pi / 4 * rng.integers(2) if sides == 4 else 0
        parts += moved(plate, upright @ placement((0, 0, 0), turn))
    return joined(parts)


def signboard(rng: Generator) -> list[Mesh]:
    """A direction sign or an advertisement on two legs, across the line of the road."""
    width, height, clear = rng.uniform(1.2, 2.6), rng.uniform(0.8, 2.2), rng.uniform(1, 2.2)
    face = replace(
        surface(rng, "writing"), colour=pick(rng, (_YELLOW, _BLUE, WHITE.colour)), tile=3
    )
    legs = points(-0.06, np.array([0.1, 0.9]) * width, -0.5)
    return [
        box(
            (0, width / 2, clear + height / 2),
            (0.05, width, height),
            pick(rng, (face, face, surface(rng, "poster"))),
        ),
        bars(legs, legs + points(0, 0, clear + height + 0.4), 0.04, metal(rng)),
    ]


def traffic_light(rng: Generator) -> list[Mesh]:
    steel, heads = metal(rng), [(0.17, 0.0, 2.8)]
    parts = [_pole(3.4, 0.06, steel)]
    if rng.random() < 0.5:
        reach = rng.uniform(3, 6)
        arm = points(0, [0, 0, -0.4, -1.4, -reach], [3.3, 5, 5.7, 6, 6.1])
        parts.append(tube(arm, 0.055, steel))
        heads.append((0.17, -reach, 5.7))
    colour, rise = pick(rng, (((1, 0.05, 0.02), 0.3), ((0.05, 1, 0.45), -0.3)))
    lit = boxes(heads + points(0.12, 0, rise), (0.03, 0.17, 0.17), Material(colour, emission=2))
    return joined([*parts, boxes(heads, (0.24, 0.3, 0.95), BLACK), lit])


def bollard(rng: Generator) -> list[Mesh]:
    height, radius = rng.uniform(0.8, 1.1), rng.uniform(0.04, 0.09)
    band = lathe(
        (0, 0, height), [(radius, -0.25), (radius, -0.12)], pick(rng, (WHITE, Material(_RED))), 8
    )
    return joined([_pole(height, radius, metal(rng)), band])


def marker_post(rng: Generator) -> list[Mesh]:
    height = rng.uniform(0.95, 1.05)
    post = box((0, 0, height / 2 - 0.1), (0.08, 0.12, height + 0.2), WHITE)
    return joined([post, box((0, 0, height - 0.27), (0.085, 0.125, 0.22), BLACK)])


def litter_bin(rng: Generator) -> list[Mesh]:
    body = paint(rng)
    if rng.random() < 0.5:
        return [lathe((0, 0, 0), [(0.18, 0), (0.23, 0.8), (0.24, 0.85), (0, 0.9)], body)]
    lid = box((0, 0, 1.03), (0.6, 0.72, 0.06), paint(rng))
    return joined([box((0, 0, 0.5), (0.54, 0.64, 1.0), body), lid])


def cabinet(rng: Generator) -> list[Mesh]:
    size = rng.uniform((0.7, 0.3, 1.0), (1.6, 0.5, 1.6))
    lid = box((0, 0, size[2]), (size[0] + 0.05, size[1] + 0.05, 0.05), metal(rng))
    return [box((0, 0, size[2] / 2), size, surface(rng, "concrete", "scribbles")), lid]


def bench(rng: Generator) -> list[Mesh]:
    length, wood, iron = rng.uniform(1.5, 2), surface(rng, "wood"), metal(rng)
    seat = boxes(points(0, [-0.18, -0.06, 0.06, 0.18], 0.44), (length, 0.1, 0.035), wood)
    back = boxes(points(0, [0.26, 0.28, 0.3], [0.57, 0.69, 0.81]), (length, 0.03, 0.09), wood)
    ends = points(np.array([[-0.42], [0.42]]) * length, 0, 0)
    starts = ends + points(0, [-0.2, 0.24, -0.2], [0, 0, 0.4])
    stops = ends + points(0, [-0.2, 0.33, 0.27], [0.42, 0.86, 0.4])
    return joined([seat, back, bars(starts, stops, 0.02, iron)])


def planter(rng: Generator) -> list[Mesh]:
    width, height = rng.uniform(0.45, 0.9), rng.uniform(0.35, 0.6)
    tub = box((0, 0, height / 2), (width, width, height), surface(rng, "concrete", "planks"))
    shrub = bush(rng, width * 0.6, rng.uniform(0.5, 1.1), 900)
    return [tub, *moved(shrub, placement((0, 0, height)))]


def parasol(rng: Generator) -> list[Mesh]:
    radius = rng.uniform(1.1, 1.6)
    canopy = lathe((0, 0, 0), [(radius, 2.05), (radius, 2.2), (0, 2.65)], paint(rng), 8)
    return [_pole(2.6, 0.025, metal(rng)), replace(canopy, smooth=False)]


def cafe_table(rng: Generator) -> list[Mesh]:
    """A round table between two chairs."""
    iron, top = metal(rng), paint(rng)
    table = lathe((0, 0, 0), [(0.22, 0), (0.025, 0.04), (0.025, 0.7)], iron)
    plate = lathe((0, 0, 0), [(0, 0.7), (0.38, 0.71), (0.38, 0.74), (0, 0.74)], top, 16)
    feet = points([-0.19, 0.19, -0.19, 0.19], [0.45, 0.45, 0.83, 0.83], 0)
    chair = [
        bars(feet, feet + points(0, 0, [0.44, 0.44, 0.86, 0.86]), 0.012, iron),
        box((0, 0.64, 0.45), (0.42, 0.42, 0.03), top),
        boxes(points(0, 0.83, [0.66, 0.8]), (0.42, 0.03, 0.09), top),
    ]
    opposite = moved(chair, placement((0, 0, 0), np.pi + rng.normal(0, 0.4)))
    return joined([table, replace(plate, smooth=False), *chair, *opposite])


def shelter(rng: Generator) -> list[Mesh]:
    """A bus shelter, with a poster at one end."""
    length, steel = rng.uniform(3, 4.5), metal(rng)
    feet = points(np.array([[-0.5], [0], [0.5]]) * length, [0, 1.2], 0)
    return [
        bars(feet, feet + points(0, 0, 2.4), 0.035, steel),
        box((0, 0.5, 2.44), (length + 0.3, 1.7, 0.1), steel),
        box((-length / 2, 0.6, 1.25), (0.12, 1.15, 1.8), surface(rng, "poster")),
        box((0, 0.95, 0.45), (length * 0.6, 0.35, 0.05), steel),
    ]


def boulder(rng: Generator) -> list[Mesh]:
    radii = rng.uniform((0.3, 0.3, 0.2), (0.8, 0.7, 0.5))
    stone = ellipsoid((0, 0, radii[2] / 3), radii, surface(rng, "concrete", "gravel"), 10)
    ripples = np.sin(stone.vertices @ rng.normal(0, 5, (3, 3)))
    return [replace(stone, vertices=stone.vertices + 0.07 * ripples, smooth=False)]
