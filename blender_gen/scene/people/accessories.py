"""Things that are worn: glasses, hats, scarves and bags."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Material, Mesh
from blender_gen.scene.materials import BLACK, STEEL
from blender_gen.scene.people.cloth import Wearer, folds, panel
from blender_gen.scene.people.hair import UNDER_HAT
from blender_gen.scene.people.hull import Hull
from blender_gen.scene.people.scalp import Skull
from blender_gen.scene.people.skeleton import ramp
from blender_gen.scene.people.wardrobe import draw_dye, draw_fabric, draw_leather
from blender_gen.scene.shapes import cushion, moved, sheet, tube, unit


def worn(wearer: Wearer, skull: Skull, clothes: Hull) -> list[Mesh]:
    outfit = wearer.spec.outfit
    on_head = _glasses(wearer, skull) if wearer.spec.glasses and wearer.near else []
    if outfit.hat:
        on_head += _hat(wearer, skull, outfit.hat)
    meshes = moved(on_head, wearer.skeleton.transform("head"))
    if outfit.scarf:
        meshes += _scarf(wearer, clothes)
    if outfit.bag == "backpack" and not wearer.seated:
        meshes += _backpack(wearer, clothes)
    elif outfit.bag:
        meshes += _shoulder_bag(wearer, clothes)
    return meshes


def _glasses(wearer: Wearer, skull: Skull) -> list[Mesh]:
    rng, eye = wearer.rng, wearer.body.eyes[0]
    plastic = Material(draw_dye(rng), roughness=0.3)
    material, radius = pick(
        rng, ((STEEL, 0.001), (BLACK, 0.002), (BLACK, 0.0026), (plastic, 0.002))
    )
    turn = np.linspace(0, 2 * np.pi, 21)
    circle = np.column_stack([np.cos(turn), 0 * turn, np.sin(turn)])
    outline = np.sign(circle) * np.abs(circle) ** rng.uniform(0.5, 1)
    rim = outline * (0.025, 0, rng.uniform(0.015, 0.022)) + eye + (0.004, -0.031, -0.002)
    rim[:, 1] += 2.5 * rim[:, 0] ** 2
    ear = skull.surface(np.full(3, 1.62), np.radians([80, 95, 108]), 0.004)
    arm = np.vstack([rim[1], rim[1] + (0.01, 0.006, 0), ear, ear[-1] + (0, 0.01, -0.02)])
    bridge = np.array([rim[9], rim[9] * (0, 1, 1) + (0, -0.002, 0.003)])
    tinted = rng.random() < 0.2
    meshes = []
    for mirror in ((1, 1, 1), (-1, 1, 1)):
        meshes += [tube(path * mirror, radius, material, 5) for path in (rim, arm, bridge)]
        if tinted:
            lens = np.stack([rim, 0 * rim + rim.mean(0)]) * mirror
            meshes.append(sheet(lens, replace(BLACK, roughness=0.08)))
    return meshes


def _hat(wearer: Wearer, skull: Skull, kind: str) -> list[Mesh]:
    fabric, azimuth = draw_fabric(wearer.rng, 0.15), wearer.around(28)
    share = np.array([1, 1, 0.82, 0.8, 0.65, 0.5, 0.35, 0.18, 0])[:, None]
    edge = 1.5 - (0.36 if kind == "beanie" else 0.22) * np.cos(azimuth)
    lift = np.full(share.shape, UNDER_HAT + 0.005)
    lift[0] = 0
    if kind == "beanie":
        lift[1:3] += 0.006
    lift += (0.018 if kind == "beanie" else 0.004) * ramp(share, 0.85, 0.35)
    crown = skull.surface(share * edge, azimuth, lift)
    meshes = [panel(crown, fabric)]
    if kind != "beanie":
        outwards = unit((crown[1] - skull.centre) * (1, 1, 0)) + np.array([0, 0, -0.2])
        width = np.full((len(azimuth), 1), wearer.rng.uniform(0.04, 0.08))
        if kind == "cap":
            outwards = outwards * (0.25, 1, 1)
            width = 0.075 * np.maximum(np.cos(1.2 * azimuth[:, None].clip(-1.4, 1.4)), 0) ** 0.5
        rim = crown[1] + outwards * width
        meshes.append(panel(np.stack([crown[1] - (0, 0, 0.005), rim, crown[1]]), fabric))
    return meshes


def _scarf(wearer: Wearer, clothes: Hull) -> list[Mesh]:
    rng, neck = wearer.rng, wearer.body.level("neck_01")
    fabric, azimuth = draw_fabric(rng, 0.5), wearer.around(28)
    turn = np.linspace(-2.2, 2.6, 9)[:, None]
    ring = clothes.surface(neck + 0.02 - 0.065 * np.cos(azimuth / 2) ** 4, azimuth, -0.012)
    outwards = unit((ring - ring.mean(0)) * (1, 1, 0))
    creases = folds(rng, turn / 40, azimuth, 40, 2)
    loop = ring + outwards * ((0.016 + 0.012 * creases) * np.cos(turn))[..., None]
    loop[..., 2] += 0.032 * np.sin(turn)
    z = neck - np.linspace(rng.uniform(0.28, 0.45), 0.05, 8)[:, None]
    across = rng.uniform(-0.4, 0.4) + np.linspace(-0.35, 0.35, 5)
    end = clothes.surface(z, across, np.array([0, 0.014, 0.007, 0.016, 0]))
    return [
        panel(wearer.follow_trunk(loop), fabric, 0.75 + 0.3 * creases),
        panel(wearer.follow_trunk(end), fabric),
    ]


def _strap(wearer: Wearer, clothes: Hull, x: float, end: Array, material: Material) -> Mesh:
    """A band over the shoulder at `x`, down the chest and the back to the x and z of `end`."""
    centre = np.column_stack([np.full(len(clothes.levels), x), clothes.levels, clothes.levels])
    front, back = clothes.depth_range(centre)
    top = clothes.levels[front < back].max()
    along = np.linspace(1, 0, 12)[:, None] ** 1.8
    path = np.array([x, 0, top]) + along * (end - np.array([x, 0, top]))
    edges = path[:, None] + np.array(
        [[-0.016, 0, 0.004 * np.sign(x)], [0.016, 0, -0.004 * np.sign(x)]]
    )
    front, back = clothes.depth_range(path)
    grid = np.concatenate([edges, edges[::-1]])
    grid[..., 1] = np.r_[front - 0.003, back[::-1] + 0.003][:, None]
    grid[..., 2] += 0.004
    return sheet(wearer.follow_trunk(grid), material)


def _backpack(wearer: Wearer, clothes: Hull) -> list[Mesh]:
    rng, z = wearer.rng, wearer.body.level("upperarm_l") - 0.2
    fabric, depth = draw_fabric(rng, 0.1), rng.uniform(0.12, 0.19)
    back = clothes.surface(np.array(z), np.pi)
    pack = [
        cushion(back + np.array([0, depth / 2 - 0.01, 0]), (0.29, depth, 0.42), fabric, 0.45),
        cushion(back + np.array([0, depth, -0.07]), (0.21, 0.07, 0.2), fabric),
    ]
    side = clothes.surface(np.array(z - 0.06), np.pi / 2) - (0.008, 0, 0)
    straps = [_strap(wearer, clothes, 0.12 * sign, side * (sign, 1, 1), BLACK) for sign in (-1, 1)]
    return moved(pack, wearer.skeleton.transform("spine_03")) + straps


def _shoulder_bag(wearer: Wearer, clothes: Hull) -> list[Mesh]:
    """Slung across the body, and resting behind the hip where the arm swings clear of it."""
    sign, leather = pick(wearer.rng, (-1, 1)), draw_leather(wearer.rng)
    hip = clothes.surface(np.array(wearer.body.level("spine_01")), sign * np.pi / 2)
    bag = cushion(hip + np.array([sign * 0.02, 0.07, -0.07]), (0.07, 0.22, 0.18), leather)
    strap = _strap(wearer, clothes, -0.105 * sign, hip - (0.005 * sign, 0, 0), leather)
    return [*moved([bag], wearer.skeleton.transform("pelvis")), strap]
