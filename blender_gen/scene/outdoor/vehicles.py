"""Cars, vans, lorries and bicycles. Each stands on the origin and drives towards +x."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick, pick_weighted
from blender_gen.scene.description import Array, Material, Mesh
from blender_gen.scene.outdoor.parts import bars, joined, panels, points, varied, window_glass
from blender_gen.scene.shapes import box, boxes, lathe, moved, placement, sheet, tube


@dataclass(frozen=True)
class Body:
    """Sizes in metres; `glass` and `roof` run from back to front, as shares of the length."""

    length: float
    width: float
    height: float
    belt: float  # height of the windows' lower edge
    glass: tuple[float, float]
    roof: tuple[float, float]
    wheel: float = 0.31  # radius
    panelled: bool = False  # no windows behind the doors


BODIES = {
    "small": Body(3.7, 1.65, 1.48, 0.93, (0.025, 0.78), (0.12, 0.57), 0.29),
    "hatchback": Body(4.2, 1.77, 1.47, 0.95, (0.03, 0.75), (0.14, 0.55)),
    "saloon": Body(4.65, 1.8, 1.44, 0.96, (0.13, 0.73), (0.29, 0.56), 0.32),
    "estate": Body(4.65, 1.79, 1.48, 0.95, (0.025, 0.73), (0.11, 0.56), 0.32),
    "suv": Body(4.5, 1.85, 1.69, 1.1, (0.025, 0.74), (0.1, 0.58), 0.36),
    "minibus": Body(4.85, 1.88, 1.92, 1.16, (0.012, 0.85), (0.04, 0.7), 0.33),
    "van": Body(5.6, 2.0, 2.45, 1.32, (0.008, 0.86), (0.02, 0.73), 0.35, panelled=True),
}
SADDLE = (-0.27, 0.0, 0.95)  # the top of a bicycle's saddle
_CAB = Body(2.2, 2.3, 2.75, 1.7, (0.02, 0.97), (0.04, 0.86), 0.48)
_SHARES = {"small": 3, "hatchback": 5, "saloon": 3, "estate": 3, "suv": 2, "minibus": 1.3, "van": 1}
_NEUTRALS = [(0.012, 0.012, 0.014), (0.38, 0.39, 0.41), (0.8, 0.8, 0.78), (0.04, 0.043, 0.05)]
_COLOURS = [(0.015, 0.03, 0.12), (0.45, 0.02, 0.02), (0.04, 0.13, 0.4), (0.02, 0.08, 0.05)]
_PAINTS = _NEUTRALS * 7 + _COLOURS * 2 + [(0.7, 0.45, 0.03), (0.4, 0.33, 0.22), (0.7, 0.15, 0.02)]
_BLACK = Material((0.015, 0.015, 0.016))
_ALLOY = Material((0.33, 0.33, 0.35), roughness=0.3)

# One side of a horizontal slice through the body, from the middle of the tail to that of the nose:
# the share of its length, and the share of its half-width. Cells lie between neighbouring points.
_ALONG = np.array(
    [0, 0.002, 0.008, 0.022, 0.06, 0.13, 0.27, 0.29, 0.5, 0.53, 0.8, 0.88, 0.94, 0.975, 0.995, 1]
)
_ACROSS = np.array([0, 0.3, 0.55, 0.8, 0.95, 0.99, 1, 1, 1, 1, 1, 0.98, 0.92, 0.76, 0.42, 0])
_CELLS = len(_ALONG) - 1
_SILL, _BUMPER, _DOOR, _LIGHTS, _SHOULDER, _WINDOWS = 0, 1, 2, 3, 4, 6  # levels; 5 is the bonnet


def draw_car(rng: Generator) -> list[Mesh]:
    return car(rng, BODIES[pick_weighted(rng, _SHARES)])


def car(rng: Generator, body: Body) -> list[Mesh]:
    overhang = body.length * 0.31
    wheels = _wheels(rng, body, [-overhang, overhang + 0.05])
    meshes = joined([*_coachwork(rng, body), *wheels, *_plates(rng, body)])
    stretch = rng.uniform(0.965, 1.035, 3)
    return [replace(mesh, vertices=mesh.vertices * stretch) for mesh in meshes]


def _slices(rng: Generator, body: Body) -> Array:
    """(levels, points round the body, 3), from the sill up to the middle of the roof."""
    belt, top, (back, front), (roof_back, roof_front) = (
        body.belt,
        body.height,
        body.glass,
        body.roof,
    )
    drop, taper = rng.uniform(0.12, 0.22), 0.9 if top > 1.8 else rng.uniform(0.74, 0.82)
    levels = [  # back, front, share of the width, height, how much lower the nose is
        (0.03, 0.975, 0.93, 0.19, 0),
        (0.005, 0.995, 0.99, 0.33, 0),
        (0, 1, 1, belt * 0.6, drop * 0.3),
        (0.012, 0.995, 1, belt * 0.76, drop * 0.6),
        (0.014, 0.98, 0.99, belt * 0.92, drop * 0.8),
        (0.025, 0.95, 0.955, belt, drop),
        (back, front, 0.93, belt + rng.uniform(0.05, 0.13), 0.1),
        (roof_back, roof_front, taper, top - (0.5 if body.panelled else 0.08), 0.02),
        (roof_back + 0.015, roof_front - 0.04, taper * 0.88, top - 0.02, 0.01),
        (roof_back + 0.15, roof_front - 0.18, 0, top, 0),
    ]
    tail, nose, width, height, dip = np.array(levels).T[:, :, None]
    along = np.concatenate([_ALONG, _ALONG[-2::-1]])
    across = np.concatenate([-_ACROSS, _ACROSS[-2::-1]])
    x = (tail + along * (nose - tail) - 0.5) * body.length
    return points(x, across * width * body.width / 2, height - dip * along**3)


def _coachwork(rng: Generator, body: Body) -> list[Mesh]:
    colour = varied(rng, _NEUTRALS[2:3] if body.panelled and rng.random() < 0.7 else _PAINTS, 0.15)
    paint = Material(colour, roughness=rng.uniform(0.06, 0.25))
    if 0.1 < colour[2] < 0.6 and rng.random() < 0.5:
        paint = Material(colour, roughness=0.3, metallic=True)
    grid = _slices(rng, body)
    lower, upper = sheet(grid[: _WINDOWS + 1], paint), sheet(grid[_WINDOWS:], paint)
    side = (body.glass[1] - 0.5) * body.length - 0.5
    mirrors = points(side, np.array([-1, 1]) * (body.width * 0.465 + 0.07), body.belt + 0.06)
    floor = box((0, 0, 0.25), (body.length * 0.8, body.width * 0.8, 0.2), _BLACK)
    inlays = [_inlay(grid, *inlay) for inlay in _inlays(rng, body)]
    return [
        lower,
        upper,
        floor,
        boxes(mirrors, (0.09, 0.19, 0.11), pick(rng, (paint, _BLACK))),
        _seams(grid),
        *inlays,
    ]


def _seams(grid: Array) -> Mesh:
    """The gaps round the doors and the tailgate, and the door handles."""
    doors, tailgate = grid[_BUMPER:_WINDOWS, [6, 8, 10]], grid[_DOOR:_WINDOWS, [2]]
    handles = grid[_SHOULDER, [6, 8]] + points(np.array([[0.1], [0.28]]), -0.008, -0.03)
    lines = (doors, tailgate, handles, grid[_DOOR, :5, None])
    starts = np.vstack([line[:-1].reshape(-1, 3) for line in lines])
    ends = np.vstack([line[1:].reshape(-1, 3) for line in lines])
    mirror = np.array([[[1, 1, 1]], [[1, -1, 1]]])
    return bars(starts * mirror, ends * mirror, 0.0045, _BLACK)


def _inlays(rng: Generator, body: Body) -> list[tuple[int, list[int], Material]]:
    """Which cells of which level are glass, lights and trim."""
    glass = window_glass(rng, rng.uniform(4, 10))
    red = Material(varied(rng, [(0.25, 0.01, 0.008)]), roughness=0.3)
    windows = [9, 10, 12, 13, 14] if body.panelled else [0, 1, 2, 5, 7, 9, 10, 12, 13, 14]
    inlays = [
        (_WINDOWS, windows, glass),
        (_LIGHTS, [2, 3] if rng.random() < 0.6 else [3, 4], red),
        (_LIGHTS, [12, 13], replace(_ALLOY, colour=(0.45, 0.47, 0.5))),
        (_LIGHTS, [14], _BLACK),
        (_SILL, list(range(_CELLS)) if rng.random() < 0.5 else [0, 1, 2, 13, 14], _BLACK),
        (_BUMPER, [0, 1, 2, 3, 4, 11, 12, 13, 14] if rng.random() < 0.2 else [14], _BLACK),
    ]
    if not body.panelled and rng.random() < 0.7:
        inlays.append((_WINDOWS, [6, 8], _BLACK))
    if body.glass[0] < 0.1 and rng.random() < 0.4:
        inlays.append((_SHOULDER, [3], red))
    return inlays


def _inlay(grid: Array, level: int, cells: list[int], material: Material) -> Mesh:
    """Those cells on both sides of the body, lifted just clear of the paint."""
    band = grid[level : level + 2]
    middle = band.mean(axis=(0, 1))
    band = (band - middle) * (1.005, 1.012, 1) + middle + (0, 0, 0.003)
    mesh = sheet(band, material)
    chosen = cells + [2 * _CELLS - 1 - cell for cell in cells]
    return replace(mesh, faces=mesh.faces.reshape(-1, 2, 3)[chosen].reshape(-1, 3))


def _plates(rng: Generator, body: Body) -> list[Mesh]:
    ends = np.array([-0.5, 0.5]) * body.length
    centres = points(ends, 0, np.array([body.belt * rng.choice([0.5, 0.72]), 0.42]))
    letters = centres[:, None] + points(0, np.array([-0.18, -0.12, -0.02, 0.06, 0.12, 0.18]), 0)
    return [
        boxes(centres, (0.04, 0.52, 0.115), Material((0.8, 0.8, 0.76))),
        boxes(letters, (0.046, 0.032, 0.07), _BLACK),
    ]


def _wheels(rng: Generator, body: Body, axles: list[float]) -> list[Mesh]:
    radius, rim = body.wheel, body.wheel * rng.uniform(0.58, 0.72)
    tyre = [(0, -0.22), (radius, -0.22), (radius, -0.01), (radius - 0.03, 0.02), (0, 0.02)]
    spoke = np.linspace(0, 2 * np.pi, rng.integers(5, 9), endpoint=False)
    arch = np.linspace(-0.35, np.pi + 0.35, 10)
    well = points(np.cos(arch), np.sin(arch), 0) * (radius + 0.06) + (0, 0, 0.006)
    flat = joined(
        [
            lathe((0, 0, 0), tyre, _BLACK, 14),
            lathe((0, 0, 0), [(rim, 0.025), (rim * rng.uniform(0.3, 0.9), 0.03)], _ALLOY, 14),
            bars(
                (0, 0, 0.015), points(rim * np.cos(spoke), rim * np.sin(spoke), 0.01), 0.024, _ALLOY
            ),
            sheet(np.stack([well, well * (0, 0, 1)]), _BLACK),
        ]
    )
    upright = np.array([[1, 0, 0, 0], [0, 0, -1, -body.width / 2], [0, 1, 0, radius], [0, 0, 0, 1]])
    spots = [placement((x, 0, 0), turn) @ upright for x in axles for turn in (0, np.pi)]
    return [mesh for spot in spots for mesh in moved(flat, spot)]


def lorry(rng: Generator) -> list[Mesh]:
    """A cab and a box, 7 to 10 m long."""
    length, height = rng.uniform(7, 10), rng.uniform(3.1, 3.9)
    cab = moved(_coachwork(rng, _CAB), placement(((length - _CAB.length) / 2, 0, 0.15)))
    skin = Material(varied(rng, _NEUTRALS[1:3] * 4 + _PAINTS[-7:]), roughness=0.5)
    tail, hold = -length / 2, length - _CAB.length - 0.1
    ribs = points(tail, np.array([-1.2, -0.4, 0, 0.4, 1.2]), 1.0)
    advert = points(np.array([-0.4, 0.2, 0.2, -0.4]) * hold, 1.24, np.array([2, 2, 2.7, 2.7]))
    parts = [
        box((tail + hold / 2, 0, (height + 1) / 2), (hold, 2.46, height - 1), skin),
        box((0, 0, 0.75), (length - 0.4, 1.7, 0.5), _BLACK),
        box((tail + 0.1, 0, 0.5), (0.1, 2.3, 0.12), _ALLOY),
        boxes(
            points(tail + 0.1, [-0.95, 0.95], 0.8), (0.1, 0.35, 0.14), Material((0.4, 0.02, 0.01))
        ),
        bars(ribs, points(tail, ribs[:, 1], height), 0.025, _ALLOY),
        panels([advert, advert * (1, -1, 1)], Material(varied(rng, _COLOURS))),
    ]
    return joined([*cab, *parts, *_wheels(rng, _CAB, [tail + 1.9, length / 2 - 1.2])])


def bicycle(rng: Generator) -> list[Mesh]:
    angle = np.linspace(0, 2 * np.pi, 15)
    hoop = points(np.cos(angle), 0, np.sin(angle)) * 0.33
    rear, front, crank, seat, head = points(
        [-0.53, 0.53, -0.1, -0.26, 0.36], 0, [0.35, 0.35, 0.3, 0.9, 0.95]
    )
    paint = Material(varied(rng, _PAINTS), roughness=0.3)
    starts, ends = [rear, rear, crank, crank, seat, front], [crank, seat, seat, head, head, head]
    parts = [
        *(tube(hoop + hub, 0.022, _BLACK, 4) for hub in (rear, front)),
        *(bars(hub, hoop[1:] + hub, 0.002, _ALLOY) for hub in (rear, front)),
        bars(starts, ends, 0.016, paint),
        bars((0.34, -0.29, 0.97), (0.34, 0.29, 0.97), 0.013, _BLACK),
        box(np.subtract(SADDLE, (0, 0, 0.025)), (0.26, 0.14, 0.05), _BLACK),
    ]
    return joined(parts)
