"""Buildings whose front lies along x, centred on the origin, and faces -y."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Material, Mesh
from blender_gen.scene.materials import draw_colour, surface
from blender_gen.scene.outdoor.parts import bars, joined, panels, points, varied, window_glass
from blender_gen.scene.shapes import box, boxes, moved, placement

_RENDERS = [(0.8, 0.79, 0.75)] * 3 + [(0.75, 0.66, 0.48), (0.45, 0.45, 0.44), (0.6, 0.55, 0.47)]
_RENDERS += [(0.7, 0.52, 0.22), (0.6, 0.36, 0.26), (0.5, 0.58, 0.62), (0.5, 0.55, 0.42)]
_TRIMS = [(0.8, 0.8, 0.77), (0.28, 0.13, 0.09), (0.45, 0.38, 0.28), (0.2, 0.2, 0.2)]
_ROOFS = [(0.3, 0.1, 0.05), (0.14, 0.07, 0.05), (0.07, 0.07, 0.08)]
_DOORS = [(0.1, 0.05, 0.025), (0.7, 0.7, 0.68), (0.03, 0.08, 0.05), (0.1, 0.11, 0.13)]
_FOOTING = 1.5  # how far walls go below the ground, which may slope


@dataclass(frozen=True)
class _Style:
    wall: Material
    base: Material  # the plinth
    trim: Material
    frame: Material
    glass: Material
    storeys: int
    storey: float  # floor to floor
    plinth: float  # height of the ground floor
    bay: float  # spacing of the windows
    window: tuple[float, float]
    surround: float  # width of the band round a window
    shutters: bool
    balconies: bool
    shop: bool = False

    @property
    def eaves(self) -> float:
        return self.plinth + self.storeys * self.storey


def _draw_style(rng: Generator, storeys: int, storey: float) -> _Style:
    wall = replace(surface(rng, "plaster", "plaster", "concrete"), colour=varied(rng, _RENDERS))
    if rng.random() < 0.22:
        wall = surface(rng, "brick")
        wall = replace(wall, tile=wall.tile * pick(rng, (1, 1, 3)))  # bricks, or dressed stone
    bay = rng.uniform(2.1, 3.6)
    return _Style(
        wall=wall,
        base=surface(rng, "concrete", "paving", "brick"),
        trim=Material(varied(rng, _TRIMS)),
        frame=Material(varied(rng, _TRIMS[:1] * 4 + _DOORS, 0.05)),
        glass=window_glass(rng, rng.uniform(5, 10)),
        storeys=storeys,
        storey=storey,
        plinth=rng.uniform(0.3, 1.2),
        bay=bay,
        window=(bay * rng.uniform(0.33, 0.55), storey * rng.uniform(0.43, 0.56)),
        surround=pick(rng, (0, 0.1, 0.18)),
        shutters=rng.random() < 0.15,
        balconies=rng.random() < 0.3,
    )


def terrace(rng: Generator) -> list[Mesh]:
    """A town building of two to five storeys, made to stand wall to wall with the next."""
    style = _draw_style(rng, int(rng.integers(2, 6)), rng.uniform(2.8, 3.6))
    if rng.random() < 0.3:
        style = replace(style, shop=True, plinth=0.3)
    width, depth = rng.uniform(9, 20), rng.uniform(9, 12)
    roof = _roof(rng, style, width, depth, rng.uniform(0.1, 0.9), overhang=0)
    return joined([*_walls(rng, style, width, depth), *moved(roof, placement((0, depth / 2, 0)))])


def house(rng: Generator) -> list[Mesh]:
    """A detached house, with its gable or its eaves to the street."""
    style = _draw_style(rng, pick(rng, (1, 2, 2, 2, 3)), rng.uniform(2.6, 2.9))
    width, depth = rng.uniform(7.5, 13, 2)
    span, turn = ((width, depth), 0.0) if rng.random() < 0.5 else ((depth, width), np.pi / 2)
    roof = _roof(rng, style, span[0], span[1], rng.uniform(0.5, 1.1), overhang=0.4)
    walls = _walls(rng, style, width, depth)
    return joined([*walls, *moved(roof, placement((0, depth / 2, 0), turn))])


def hall(rng: Generator) -> list[Mesh]:
    """A flat-roofed office, block of flats or warehouse."""
    style = _draw_style(rng, pick(rng, (1, 2, 2, 3, 4, 6)), rng.uniform(2.9, 3.8))
    bay, glazed = rng.uniform(3, 5), rng.uniform(0.5, 0.92)
    style = replace(style, bay=bay, window=(bay * glazed, 1.5), shutters=False, surround=0)
    style = replace(style, shop=rng.random() < 0.4, plinth=0.3)
    width, depth = rng.uniform(16, 34), rng.uniform(11, 16)
    parapet = box((0, depth / 2, style.eaves + 0.25), (width + 0.3, depth + 0.3, 0.5), style.trim)
    return joined([*_walls(rng, style, width, depth), parapet])


def garage(rng: Generator) -> list[Mesh]:
    style, doors = _draw_style(rng, 1, 2.5), int(rng.integers(1, 4))
    x = (np.arange(doors) - (doors - 1) / 2) * 3
    slats = points(x[:, None], 0, np.arange(0.2, 2.1, 0.26))
    return joined(
        [
            box((0, 3, 0.5), (3 * doors, 6, 4), style.wall),
            box((0, 2.9, 2.58), (3 * doors + 0.2, 6.4, 0.16), style.trim),
            boxes(slats, (2.4, 0.06, 0.24), Material(varied(rng, _DOORS))),
        ]
    )


def _walls(rng: Generator, style: _Style, width: float, depth: float) -> list[Mesh]:
    flank = replace(style, balconies=False, shop=False, bay=style.bay * pick(rng, (1, 1.5, 4)))
    side = joined(_facade(rng, flank, depth))
    back = _rectangles(0, depth, -_FOOTING, width, style.eaves + _FOOTING)
    pipe = points(width / 2 - 0.3, -0.08, np.array([0, style.eaves]))
    return [
        *_facade(rng, style, width, entrance=True),
        *moved(side, placement((width / 2, depth / 2, 0), np.pi / 2)),
        *moved(side, placement((-width / 2, depth / 2, 0), -np.pi / 2)),
        panels(back, style.wall),
        bars(pipe[0], pipe[1], 0.05, Material((0.25, 0.25, 0.26))),
    ]


def _rectangles(x: ArrayLike, y: float, z: ArrayLike, width: ArrayLike, height: ArrayLike) -> Array:
    """(n, 4, 3) upright rectangles facing -y, each given by the middle of its lower edge."""
    corners = np.array([[-0.5, 0, 0], [0.5, 0, 0], [0.5, 0, 1], [-0.5, 0, 1]])
    sizes = points(width, 0, height)[..., None, :]
    return (points(x, y, z)[..., None, :] + corners * sizes).reshape(-1, 4, 3)


def _facade(rng: Generator, style: _Style, width: float, entrance: bool = False) -> list[Mesh]:
    """A wall divided into cells, each with an opening set back from it."""
    bays = max(1, round(width / style.bay))
    step = width / bays
    floor, bay = np.divmod(np.arange(style.storeys * bays), bays)
    x, z = (bay + 0.5) * step - width / 2, style.plinth + floor * style.storey
    wide, tall, sill = (np.full(len(x), size) for size in (*style.window, 0.85))
    low = (floor == 0) & style.shop
    wide[low], tall[low], sill[low] = step - 0.5, style.storey - 0.9, 0.2
    door = (floor == 0) & (bay == rng.integers(bays)) & entrance
    wide[door], tall[door], sill[door] = rng.uniform(1.0, 1.5), 2.2, 0.01
    holes = _rectangles(x, 0, z + sill, wide, tall)
    plain, recessed = ~(low | door), holes + points(0, 0.18, 0)
    parts = [
        _between(_rectangles(x, 0, z, step, style.storey), holes, style.wall),
        box(
            (0, 0, (style.plinth - _FOOTING) / 2),
            (width, 0.08, style.plinth + _FOOTING),
            style.base,
        ),
        _between(holes, recessed, style.wall),
        panels(recessed, style.frame),
        panels(holes[door] + (0, 0.12, 0), Material(varied(rng, _DOORS))),
        *_glazing(rng, style, x, z + sill, wide, tall),
        *_window_trim(rng, style, x[plain], (z + sill)[plain]),
    ]
    if style.surround:
        courses = points(0, 0, style.plinth + np.arange(1, style.storeys + 1) * style.storey)
        parts.append(boxes(courses, (width - 0.01, 0.16, 0.18), style.trim))
    if style.balconies:
        chosen = (floor > 0) & (bay % 3 == 1)
        parts += _balconies(rng, style, points(x[chosen], 0, z[chosen]), step)
    if style.shop:
        parts += _shop_front(rng, style, width)
    return parts


def _between(outer: Array, inner: Array, material: Material) -> Mesh:
    """The four faces that join each rectangle of `outer` to its partner in `inner`."""
    after = [1, 2, 3, 0]
    return panels(np.stack([outer, outer[:, after], inner[:, after], inner], axis=2), material)


def _glazing(
    rng: Generator, style: _Style, x: Array, z: Array, wide: Array, tall: Array
) -> list[Mesh]:
    """Two panes to a window, and a blind or curtain part way down some."""
    halves = x + np.array([[-1], [1]]) * (wide / 4 - 0.015)
    panes = panels(_rectangles(halves, 0.17, z + 0.07, wide / 2 - 0.1, tall - 0.14), style.glass)
    shade = np.exp(rng.normal(-0.2, 0.7, len(x))).clip(max=4)
    drop = tall * rng.uniform(0.15, 1.3, len(x)).clip(max=1)
    blinds = _rectangles(x, 0.14, z + tall - drop, wide, drop)[rng.random(len(x)) < 0.3]
    return [
        replace(panes, colours=np.tile(shade, 2).repeat(4)[:, None] * np.ones(3)),
        panels(blinds, Material(varied(rng, _RENDERS[:6]))),
    ]


def _window_trim(rng: Generator, style: _Style, x: Array, z: Array) -> list[Mesh]:
    (wide, tall), band = style.window, style.surround
    parts = [boxes(points(x, 0, z - 0.03), (wide + 0.2, 0.2, 0.07), style.trim)]
    if band:
        outer = _rectangles(x, -0.02, z - band, wide + 2 * band, tall + 2 * band)
        parts.append(_between(outer, _rectangles(x, -0.02, z, wide, tall), style.trim))
    if style.shutters:
        leaves = _rectangles(x + np.array([[-0.72], [0.72]]) * wide, -0.05, z, wide * 0.42, tall)
        parts.append(panels(leaves, Material(varied(rng, _DOORS))))
    return parts


def _balconies(rng: Generator, style: _Style, floors: Array, width: float) -> list[Mesh]:
    reach = rng.uniform(0.8, 1.3)
    slabs = boxes(floors - (0, reach / 2, 0), (width, reach, 0.16), style.trim)
    if rng.random() < 0.5:
        return [
            slabs,
            boxes(floors + points(0, -reach / 2, 0.58), (width, reach, 0.9), style.frame),
        ]
    feet = floors[:, None] + points(np.linspace(-width / 2, width / 2, 12), -reach, 0)
    tops, iron = feet + points(0, 0, 1), Material((0.03, 0.03, 0.03))
    returns = bars(tops[:, [0, -1]], tops[:, [0, -1]] + (0, reach, 0), 0.025, iron)
    return [
        slabs,
        bars(feet, tops, 0.015, iron),
        bars(tops[:, 0], tops[:, -1], 0.025, iron),
        returns,
    ]


def _shop_front(rng: Generator, style: _Style, width: float) -> list[Mesh]:
    top, span = style.plinth + style.storey, width * rng.uniform(0.3, 0.9)
    parts = [box((0, -0.06, top - 0.25), (span, 0.14, 0.6), surface(rng, "poster", "patches"))]
    if rng.random() < 0.4:
        hem = _rectangles(0, 0, 0, span, 0) + points(
            0, [-1.3, -1.3, 0, 0], [-0.95, -0.95, -0.55, -0.55]
        )
        parts.append(panels(hem + points(0, 0, top), Material(draw_colour(rng))))
    return parts


def _roof(
    rng: Generator, style: _Style, length: float, span: float, pitch: float, overhang: float
) -> list[Mesh]:
    """A ridge along x, centred on the origin, with gables, gutters and a chimney."""
    tiles = replace(surface(rng, "paving"), colour=varied(rng, _ROOFS))
    ridge, reach, end = style.eaves + pitch * span / 2, span / 2 + 0.45, length / 2 + overhang
    drip = ridge - pitch * reach + 0.1
    slope = points(
        [-end, end, end, -end], [-reach, -reach, 0, 0], [drip, drip, ridge + 0.1, ridge + 0.1]
    )
    gable = points(
        length / 2, [-span / 2, span / 2, 0, 0], [style.eaves, style.eaves, ridge, ridge]
    )
    attic = points(
        length / 2 + 0.02, [-0.5, 0.5, 0.5, -0.5], np.array([0.4, 0.4, 1.5, 1.5]) + style.eaves
    )
    half = [panels(slope, tiles), panels(gable, style.wall)]
    half.append(bars(slope[[0, 1, 3]], slope[[1, 2, 0]], 0.07, style.trim))
    if ridge - style.eaves > 2.5:
        half.append(panels(attic, style.glass))
    chimney = box((rng.uniform(-0.4, 0.4) * length, 0.8, ridge), (0.6, 0.5, 1.8), style.base)
    return [*half, *moved(half, placement((0, 0, 0), np.pi)), chimney]
