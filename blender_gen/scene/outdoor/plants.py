"""Trees, bushes, hedges and grass, made of separate leaves. Each stands on the origin."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from blender_gen.scene.chance import pick, pick_weighted
from blender_gen.scene.description import Array, Colour, Material, Mesh, triple
from blender_gen.scene.outdoor.parts import bars, joined, panels, points, varied
from blender_gen.scene.shapes import box, ellipsoid, lathe, tube, unit
from blender_gen.scene.textures import texture

GREENS = [(0.07, 0.14, 0.03), (0.11, 0.18, 0.035), (0.05, 0.1, 0.035), (0.16, 0.19, 0.06)]
_AUTUMN = [(0.35, 0.27, 0.04), (0.33, 0.13, 0.03), (0.22, 0.2, 0.04), (0.12, 0.04, 0.035)]
_NEEDLES = [(0.03, 0.07, 0.03), (0.04, 0.08, 0.05), (0.06, 0.1, 0.03)]
_BARKS = [(0.13, 0.1, 0.07), (0.07, 0.06, 0.045), (0.25, 0.22, 0.16), (0.14, 0.14, 0.1)]
_PETALS = [(0.8, 0.1, 0.1), (0.85, 0.7, 0.1), (0.85, 0.85, 0.8), (0.7, 0.2, 0.5), (0.3, 0.2, 0.7)]
_TREE_LEAVES = 8000
_UP = np.array([0.0, 0.0, 1.0])


def leaf_colour(rng: Generator) -> Colour:
    return varied(rng, _AUTUMN if rng.random() < 0.12 else GREENS)


def leaves(rng: Generator, centres: Array, size: ArrayLike, colour: Colour) -> Mesh:
    """One triangle about `size` long at each of (n, 3) centres: foliage seen from afar."""
    along, across = _leaf_axes(rng, len(centres), size)
    corners = np.stack([along * 0.6, across * 0.4 - along * 0.4, -across * 0.4 - along * 0.3], 1)
    vertices = (centres[:, None] + corners).reshape(-1, 3)
    faces = np.arange(len(vertices)).reshape(-1, 3)
    return _mottled(rng, Mesh(vertices, faces, Material(colour)), 3)


def pointed_leaves(rng: Generator, centres: Array, size: ArrayLike, colour: Colour) -> Mesh:
    """Like `leaves`, with an outline that bears a closer look."""
    along, across = _leaf_axes(rng, len(centres), size)
    corners = np.stack(
        [along * 0.6, across * 0.3 - along * 0.1, -along * 0.45, -across * 0.3 - along * 0.1], 1
    )
    return _mottled(rng, panels(centres[:, None] + corners, Material(colour)), 4)


def fallen_leaves(rng: Generator, centres: Array) -> Mesh:
    mesh = leaves(rng, centres, 0.12, varied(rng, _AUTUMN))
    level = centres.repeat(3, axis=0)
    return replace(mesh, vertices=level + (mesh.vertices - level) * (1, 1, 0.2))


def _leaf_axes(rng: Generator, count: int, size: ArrayLike) -> tuple[Array, Array]:
    length = (np.asarray(size) * rng.uniform(0.7, 1.3, count))[:, None]
    along = unit(rng.normal(size=(count, 3)) * (1, 1, 0.8))
    return along * length, unit(np.cross(along, rng.normal(size=(count, 3)) + _UP / 2)) * length


def _mottled(rng: Generator, mesh: Mesh, corners: int) -> Mesh:
    shade = rng.uniform(0.6, 1.4, (len(mesh.vertices) // corners, 1)) ** np.array([1.3, 1, 0.8])
    return replace(mesh, colours=shade.repeat(corners, axis=0))


def _in_ball(rng: Generator, count: int, hollow: float = 0.0) -> Array:
    return unit(rng.normal(size=(count, 3))) * rng.uniform(hollow**2, 1, (count, 1)) ** 0.5


def tree(rng: Generator) -> list[Mesh]:
    """A tree of any habit, 5 to 20 m tall."""
    habit = pick_weighted(rng, {"broad": 7.0, "column": 1.0, "conifer": 1.5})
    if habit == "broad":
        return street_tree(rng)
    height = rng.uniform(8, 18)
    if habit == "conifer":
        return _conifer(rng, height, _TREE_LEAVES)
    return _broadleaf(rng, height, height * 0.16, _TREE_LEAVES)


def street_tree(rng: Generator) -> list[Mesh]:
    """A round crown above head height."""
    height = rng.uniform(6, 16)
    return _broadleaf(rng, height, height * rng.uniform(0.26, 0.38), _TREE_LEAVES)


def shrub(rng: Generator) -> list[Mesh]:
    return bush(rng, rng.uniform(0.8, 1.3), rng.uniform(1.1, 2.3), 2200)


def _broadleaf(rng: Generator, height: float, radius: float, leaf_count: int) -> list[Mesh]:
    """Clumps of leaves on limbs; one tree in five is thin enough to see through."""
    fork = rng.uniform(2.2, 2.4 + height / 10)
    half = (height - fork) / 2
    clumps = _in_ball(rng, 60, 0.45) * (radius, radius, half) * 0.88 + (0, 0, fork + half)
    sparse = rng.random() < 0.2
    count = leaf_count // 3 if sparse else leaf_count
    reach = rng.uniform(0.2, 0.4, (len(clumps), 1)) * np.sqrt(radius * half)
    owner = rng.integers(len(clumps), size=count)
    centres = clumps[owner] + _in_ball(rng, count) * reach[owner] * (1, 1, 0.6)
    size = 4.3 * np.sqrt(radius * half / leaf_count) * (0.75 if sparse else 1)
    # Leaves deep in the crown are larger: they give shade and are hardly seen.
    inward = 1 - np.linalg.norm((centres - (0, 0, fork + half)) / (radius, radius, half), axis=1)
    crown = leaves(rng, centres, size * (1 + 2.5 * inward.clip(0.1, 1) - 0.25), leaf_colour(rng))
    return [crown, *_limbs(rng, height, fork, clumps)]


def _bark(rng: Generator) -> Material:
    return Material(varied(rng, _BARKS), texture("bark", 0), tile=0.9)


def _limbs(rng: Generator, height: float, fork: float, tips: Array) -> list[Mesh]:
    bark = _bark(rng)
    girth = height * rng.uniform(0.011, 0.023)
    spine = points(0, 0, np.array([-0.5, 0.3, fork / 2, fork, (fork + height) / 2, height * 0.9]))
    spine[2:, :2] = rng.normal(0, girth / 2, (4, 2)).cumsum(axis=0)
    wood = [tube(spine, girth * np.array([1.5, 1.05, 0.95, 0.9, 0.45, 0.08]), bark, 8)]
    elbows = (spine[3] + tips[:6]) / 2 + rng.normal(0, 0.2, (6, 3))
    for elbow, tip in zip(elbows, tips, strict=False):
        wood.append(tube([spine[3], elbow, tip], girth * np.array([0.55, 0.3, 0.08]), bark, 4))
    nearest = np.linalg.norm(tips[6:36, None] - elbows, axis=2).argmin(axis=1)
    twigs = bars(elbows[nearest], tips[6:36], girth * 0.09, bark)
    return joined([*wood, replace(twigs, smooth=True)])


def _conifer(rng: Generator, height: float, leaf_count: int) -> list[Mesh]:
    radius, skirt = height * rng.uniform(0.16, 0.26), rng.uniform(0.4, 2.5)
    rise = 1 - np.sqrt(rng.random(140))
    angle = rng.uniform(0, 2 * np.pi, len(rise))
    boughs = points(np.cos(angle), np.sin(angle), -0.25) * (radius * (1.03 - rise))[:, None]
    owner = rng.integers(len(rise), size=leaf_count)
    centres = boughs[owner] * rng.uniform(0.35, 1, (leaf_count, 1))
    centres[:, 2] += skirt + radius / 4 + rise[owner] * (height - skirt - radius / 4)
    centres += rng.normal(0, 0.12, centres.shape)
    size = 4 * np.sqrt(radius * height / leaf_count)
    profile = [(height * 0.02, -0.5), (height * 0.013, height / 2), (0.02, height)]
    trunk = lathe((0, 0, 0), profile, _bark(rng), 6)
    return [leaves(rng, centres, size, varied(rng, _NEEDLES)), trunk]


def bush(rng: Generator, radius: float, height: float, leaf_count: int) -> list[Mesh]:
    """Lobes of leaves round a dark heart."""
    colour = leaf_colour(rng)
    lobes = _in_ball(rng, 14, 0.6) * 0.62
    shape = lobes[rng.integers(len(lobes), size=leaf_count)] + _in_ball(rng, leaf_count, 0.6) * 0.4
    radii = np.array([radius, radius, height * 0.6])
    centres = shape * radii + (0, 0, height * 0.4)
    centres[:, 2] = np.abs(centres[:, 2])
    size = 4 * np.sqrt(radius * height / leaf_count)
    heart = ellipsoid((0, 0, height * 0.33), radii * 0.5, _shade(colour), 6)
    return [pointed_leaves(rng, centres, size, colour), heart]


def hedge(rng: Generator, length: float, height: float, leaf_count: int) -> list[Mesh]:
    """A clipped length along x, centred on the origin."""
    colour, size = varied(rng, GREENS), np.array([length, rng.uniform(0.6, 1.0), height])
    shell = rng.uniform(-0.5, 0.5, (leaf_count, 3))
    face = rng.choice([0, 1, 2], leaf_count, p=[0.12, 0.68, 0.2])
    shell[np.arange(leaf_count), face] = np.where(
        face == 2, 0.5, rng.choice([-0.5, 0.5], len(face))
    )
    centres = (
        shell * size + (0, 0, height / 2) + rng.normal(0, rng.uniform(0.03, 0.08), shell.shape)
    )
    leaf = 3.2 * np.sqrt(length * height / leaf_count)
    heart = box((0, 0, height / 2 - 0.08), size - (0.05, 0.16, 0), _shade(colour))
    return [pointed_leaves(rng, centres, leaf, colour), heart]


def _shade(colour: Colour) -> Material:
    return Material(triple(np.multiply(colour, 0.15)))


def tuft(rng: Generator, radius: float, height: float, blades: int) -> list[Mesh]:
    """Blades of grass on a round patch."""
    roots = _in_ball(rng, blades) * (radius, radius, 0)
    tips = (
        roots + (_UP + rng.normal(0, 0.25, (blades, 3))) * rng.uniform(0.4, 1, (blades, 1)) * height
    )
    half_width = unit(rng.normal(size=(blades, 3)) * (1, 1, 0)) * (0.004 + height * 0.015)
    vertices = np.stack([roots - half_width, roots + half_width, tips], axis=1).reshape(-1, 3)
    material = Material(varied(rng, [*GREENS, (0.3, 0.26, 0.11)]))
    return [_mottled(rng, Mesh(vertices, np.arange(3 * blades).reshape(-1, 3), material), 3)]


def flowers(rng: Generator, radius: float, height: float) -> list[Mesh]:
    heads = _in_ball(rng, 30) * (radius, radius, height * 0.2) + (0, 0, height * 0.85)
    petals = heads.repeat(6, axis=0) + rng.normal(0, 0.012, (180, 3))
    green = varied(rng, GREENS)
    low = _in_ball(rng, 200) * (radius, radius, height * 0.35) + (0, 0, height * 0.35)
    stems = bars(heads * (0.6, 0.6, 0), heads, 0.003, Material(green))
    blooms = pointed_leaves(rng, petals, 0.05, pick(rng, _PETALS))
    return joined([stems, blooms, pointed_leaves(rng, low, 0.11, green)])


def pot_foliage(rng: Generator, height: float) -> list[Mesh]:
    """A pot plant without its pot: arching stems with leaves along them."""
    radius = height * rng.uniform(0.25, 0.35)
    colour, stems = varied(rng, GREENS), int(rng.integers(7, 16))
    tips = _in_ball(rng, stems, 0.5) * (radius * 0.8, radius * 0.8, height * 0.25)
    tips[:, 2] += height * 0.68
    rise = np.linspace(0, 1, 5)[:, None]
    arches = tips[:, None] * rise ** np.array([1.8, 1.8, 0.9])
    size = radius * rng.uniform(0.2, 0.5)
    centres = arches[:, 2:].reshape(-1, 3).repeat(int(1.2 * radius / size), axis=0)
    centres = centres + _in_ball(rng, len(centres)) * radius * 0.25
    stalks = bars(arches[:, :-1], arches[:, 1:], 0.004, Material(colour))
    return joined([stalks, pointed_leaves(rng, centres, size, colour)])
