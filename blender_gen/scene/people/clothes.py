"""Dressing a person from the inside out, each layer clear of the one under it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Mesh
from blender_gen.scene.people import legwear
from blender_gen.scene.people.body import Body
from blender_gen.scene.people.cloth import Wearer
from blender_gen.scene.people.hull import LEFT, Hull, measure
from blender_gen.scene.people.kit import BONE, BONES
from blender_gen.scene.people.skeleton import ramp, skin_vertices
from blender_gen.scene.people.sleeves import Arm, measure_arm, sleeves
from blender_gen.scene.people.tops import Bodice
from blender_gen.scene.people.wardrobe import (
    BOTTOMS,
    OUTERWEAR,
    TOPS,
    Top,
    draw_fabric,
    draw_legwear_fabric,
)

_LEG_BONES = [bone.startswith(("thigh", "calf", "foot", "ball")) for bone in BONES]
_OVERLAP = 0.015  # metres of skin kept under a cuff, hem or collar


@dataclass(frozen=True, eq=False)
class Clothes:
    meshes: list[Mesh]
    hull: Hull  # of the outermost layer, for what lies on it
    bare: Array  # (n,) whether each of the body's vertices may be seen
    body: Body  # with the skin under the collar drawn in, so that it cannot come through


def dress(wearer: Wearer) -> Clothes:
    outfit, rng = wearer.spec.outfit, wearer.rng
    trunk, arm = _measure_trunk(wearer), measure_arm(wearer.body)
    cut = TOPS[outfit.top]
    if outfit.outer and outfit.outer != "blazer":  # a collar would come through the outer one
        cut = cut._replace(collars=("crew",))
    hem = legwear.waist_level(wearer) - 0.025 if outfit.tucked else _hem(wearer, cut)
    meshes, under, leg_hem = _dress_legs(wearer, trunk, hem)
    inner = outermost = _fit(wearer, cut, trunk if outfit.tucked else under, hem, patterned=0.35)
    meshes += inner.meshes()
    ease = cut.ease
    if outfit.outer:
        cut = OUTERWEAR[outfit.outer]
        if outfit.scarf:
            cut = cut._replace(collars=cut.collars[:1])  # the plainest, and never a hood
        under = replace(under, support=np.maximum(under.support, inner.hull.support))
        under = under.eased(0.7 * legwear.pleat_depth(wearer, under.levels))
        outermost = _fit(wearer, cut, under, _hem(wearer, cut), patterned=0.1)
        meshes += outermost.meshes()
        ease = cut.ease + 0.003
    length = pick(rng, cut.sleeves)
    meshes += sleeves(wearer, arm, length, ease, cut.ribbed, outermost.fabric)
    bare = _bare(wearer, inner, arm, length, leg_hem)
    return Clothes(meshes, outermost.outline(), bare, _drawn_in(wearer.body, inner))


def _measure_trunk(wearer: Wearer) -> Hull:
    """From neck to ankles. Unless seated, the legs are taken as posed, so hems hang round them."""
    body, edges = wearer.body, wearer.body.kit.trunk_edges
    transforms = np.tile(np.eye(4), (len(BONES), 1, 1))
    if not wearer.seated:
        to_pelvis = np.linalg.inv(wearer.skeleton.transform("pelvis"))
        transforms[_LEG_BONES] = to_pelvis @ wearer.skeleton.transforms[_LEG_BONES]
    vertices = np.flatnonzero(np.bincount(edges.ravel()))
    points = body.points.copy()
    points[vertices] = skin_vertices(body, transforms, vertices)
    step = 0.012 if wearer.near else 0.025
    return measure(
        points[edges], body.leg_level(1.8), body.level("neck_01") + 0.03, step
    ).smoothed()


def _hem(wearer: Wearer, cut: Top) -> float:
    """A sitter's coat is gathered on the seat."""
    return wearer.body.leg_level(min(cut.hem, 0.3) if wearer.seated and cut.opening else cut.hem)


def _dress_legs(wearer: Wearer, trunk: Hull, covered: float) -> tuple[list[Mesh], Hull, float]:
    """Legwear and shoes, the hull that a top must clear, and the z where bare legs start.

    The top hides what is above the height `covered`.
    """
    outfit, rng, body = wearer.spec.outfit, wearer.rng, wearer.body
    cut, fabric = BOTTOMS[outfit.bottom], draw_legwear_fabric(rng, outfit.bottom)
    leg, waist = legwear.measure_leg(wearer), legwear.waist_level(wearer)
    meshes = legwear.shoes(wearer, leg)
    under = trunk.eased((cut.ease + 0.004) * ramp(trunk.levels, waist + 0.04, waist - 0.04))
    if outfit.tucked:
        meshes.append(legwear.belt(wearer, trunk, cut.ease + 0.002))
    if cut.skirt:
        skirt, hull = legwear.skirt(wearer, trunk, cut, fabric)
        meshes.append(skirt)
        covered = body.leg_level(cut.hem)
        under = replace(under, support=np.maximum(under.support, hull.eased(-cut.ease).support))
        cut, fabric = BOTTOMS["leggings"], draw_legwear_fabric(rng, "leggings")
    if cut is BOTTOMS["leggings"]:
        cut = cut._replace(hem=pick(rng, (1.1, cut.hem)))
    meshes += legwear.trousers(wearer, leg, cut, covered, fabric)
    hidden = body.leg_level(cut.hem)
    return meshes, under, min(hidden, covered + 0.03) if wearer.seated else hidden


def _fit(wearer: Wearer, cut: Top, under: Hull, hem: float, patterned: float) -> Bodice:
    rng, body = wearer.rng, wearer.body
    shoulder, hips = body.level("upperarm_l"), body.level("thigh_l")
    ease = (
        cut.ease
        * rng.uniform(0.85, 1.25)
        * (1 - 0.7 * ramp(under.levels, shoulder - 0.1, shoulder + 0.04))
    )
    taper = rng.uniform(0.04, 0.3 if wearer.spec.female else 0.15)
    hull = under.raised(0.004).hung(shoulder + 0.03, 0.35).hung(shoulder - 0.13, taper).eased(ease)
    if hem > hips + 0.03:  # tucked in: the cloth blouses over the belt
        loose = ramp(under.levels, hem + 0.02, hem + 0.08)[:, None]
        hull = replace(hull, support=under.support + loose * (hull.support - under.support))
    elif cut.flare:
        hull = legwear.flared(wearer, hull, cut.flare * rng.uniform(0.3, 1.2))
    opening = cut.opening * rng.uniform(0.4, 1) * (rng.random() < 0.75)
    collar, fabric = pick(rng, cut.collars), draw_fabric(rng, patterned)
    width = under.support[:, LEFT]
    neck = (under.levels > shoulder) & (width < width[-1] + 0.02)
    nape = float(under.levels[neck].min())
    return Bodice(wearer, cut, hull.smoothed(2), hem, nape, collar, opening, fabric)


def _under_collar(body: Body, top: Bodice) -> Array:
    """How far each vertex lies below the neckline; a chin that hangs over it counts as above."""
    x, y, z = body.points.T
    depth = top.neckline(np.arctan2(x, body.joint("neck_01")[1] - y)) - z
    return np.where(body.kit.weights[:, BONE["head"]] > 0.5, -np.inf, depth)


def _drawn_in(body: Body, top: Bodice) -> Body:
    depth = _under_collar(body, top)
    rim = np.flatnonzero((depth > -0.015) & (depth < 0.1) & (np.abs(body.points[:, 0]) < 0.17))
    chest = body.joint("neck_01") - (0, 0, 0.15)
    points = body.points.copy()
    points[rim] += 0.1 * ramp(depth[rim, None], -0.015, 0.03) * (chest - points[rim])
    return replace(body, points=points)


def _bare(wearer: Wearer, top: Bodice, arm: Arm, sleeve: float, hem: float) -> Array:
    body = wearer.body
    x, y, z = body.points.T
    from_elbow = np.column_stack([np.abs(x), y, z]) - body.joint("lowerarm_l")
    axis = (arm.upper_axes if sleeve < 1 else arm.lower_axes)[:, 2]
    below_cuff = from_elbow @ axis < arm.level(sleeve) + _OVERLAP
    above_collar = _under_collar(body, top) < 3 * _OVERLAP
    return np.select(
        [z < body.level("calf_l") + 0.05, np.abs(x) > body.joint("upperarm_l")[0] - 0.02],
        [z < hem + _OVERLAP, below_cuff],
        above_collar,
    )
