"""Skin, eyes, teeth, brows and facial hair. Regions are drawn in the kit's face space."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Colour, Material, Mesh, Strands
from blender_gen.scene.materials import WHITE
from blender_gen.scene.people.cloth import Wearer
from blender_gen.scene.people.scalp import scalp_cover
from blender_gen.scene.people.skeleton import ramp, skin_vertices, tilt
from blender_gen.scene.shapes import face_normals, lathe, unit

_TONES = np.array(
    [
        (0.66, 0.43, 0.34),
        (0.56, 0.33, 0.23),
        (0.43, 0.235, 0.135),
        (0.26, 0.125, 0.068),
        (0.085, 0.042, 0.026),
    ]
)
_IRISES = ((0.03, 0.014, 0.007), (0.08, 0.035, 0.012), (0.1, 0.12, 0.05), (0.1, 0.18, 0.28))
_EYE_RADIUS = 0.0148


def skin(wearer: Wearer, bare: Array, hair: Colour) -> Mesh:
    """The skin that the clothes leave bare."""
    kit = wearer.body.kit
    faces = kit.coarse_skin
    if wearer.near:
        faces = kit.fine_skin if wearer.detail > 0.7 else kit.medium_skin
    return _part(wearer, faces[bare[faces].any(1)], Material(roughness=0.5), hair)


def _part(wearer: Wearer, faces: Array, material: Material, hair: Colour | None = None) -> Mesh:
    used = np.bincount(faces.ravel()) > 0
    vertices = np.flatnonzero(used)
    points = skin_vertices(wearer.body, wearer.skeleton.transforms, vertices)
    colours = _complexion(wearer, vertices, hair) if hair else None
    return Mesh(points, (used.cumsum() - 1)[faces], material, smooth=True, colours=colours)


def _complexion(wearer: Wearer, vertices: Array, hair: Colour) -> Array:
    kit, spec, rng = wearer.body.kit, wearer.spec, wearer.rng
    place = kit.face_space[vertices]
    tone = np.array([np.interp(spec.skin_tone, np.linspace(0, 1, 5), band) for band in _TONES.T])
    mirrored = np.column_stack([np.abs(place[:, 0]), place[:, 1:]])
    from_eye = np.linalg.norm(mirrored - kit.face_space[-2], axis=1)
    cheeks = ramp(np.linalg.norm(mirrored - (0.04, -0.012, -0.035), axis=1), 0.04, 0)
    lipstick = spec.female and rng.random() < 0.3
    stubble = 0.45 if spec.facial_hair == "stubble" else 0.75
    layers = [
        (tone * (1, 0.75, 0.75), 0.5 * np.maximum(cheeks, kit.ears[vertices])),
        (
            tone * (0.6, 0.55, 0.58),
            0.4 * ramp(from_eye, 0.027, 0.016) + 0.3 * kit.eyelids[vertices],
        ),
        (
            (0.02, 0.012, 0.01),
            0.85 * ramp(from_eye, 0.0175, 0.016) * (place[:, 2] > -0.003),
        ),
        (hair, stubble * _beard(place, spec.facial_hair)),
        (hair, 0.5 * _brows(place)),
        (hair, scalp_cover(spec, place)),
        ((0.35, 0.03, 0.04) if lipstick else tone * (0.8, 0.5, 0.58), kit.lips[vertices]),
        ((0.08, 0.015, 0.015), kit.mouth[vertices] * wearer.near),
        (tone * 0.6 + (0.25, 0.18, 0.16), kit.nails[vertices]),
    ]
    colours = tone * rng.normal(1, 0.025, (len(vertices), 1))
    for colour, cover in layers:
        colours += cover[:, None] * (np.asarray(colour) - colours)
    return colours


def _brows(place: Array) -> Array:
    x, y, z = np.abs(place[:, 0]), place[:, 1], place[:, 2]
    arch = np.interp(x, (0.01, 0.025, 0.04, 0.056), (0.013, 0.0175, 0.019, 0.012))
    half = np.interp(x, (0.007, 0.013, 0.036, 0.053), (1e-4, 0.005, 0.004, 1e-4))
    return ramp(np.abs(z - arch), half, half / 3) * (y < 0.02) * (half > 2e-4)


def _beard(place: Array, style: str | None) -> Array:
    x, y, z = np.abs(place[:, 0]), place[:, 1], place[:, 2]
    if style is None:
        return np.zeros(len(place))
    if style == "moustache":
        return ramp(z + 0.3 * x, -0.046, -0.05) * (z > -0.068) * ramp(x, 0.03, 0.024) * (y < 0)
    top = np.interp(x, (0, 0.02, 0.04, 0.06, 0.07), (-0.05, -0.051, -0.058, -0.04, -0.015))
    off_lips = ramp(np.hypot(x / 0.026, (z + 0.07) / 0.012), 0.9, 1.2)
    return ramp(z, top, top - 0.008) * ramp(z, -0.135, -0.12) * ramp(y, 0.062, 0.05) * off_lips


def eyes_and_teeth(wearer: Wearer) -> list[Mesh]:
    rng = wearer.rng
    iris = np.array(pick(rng, _IRISES[: 4 if wearer.spec.skin_tone < 0.4 else 2]))
    polar = np.array([1.7, 1.1, 0.7, 0.43, 0.4, 0.3, 0.17, 0.15, 0])
    white, pupil = (0.62, 0.58, 0.55), (0.003,) * 3
    rings = np.array([(0.5, 0.35, 0.32), white, white, white, iris / 2, iris, iris, pupil, pupil])
    radius = _EYE_RADIUS * np.linalg.norm(np.diff(wearer.body.eyes, axis=0)) ** 0.5 / 0.058**0.5
    profile = radius * np.column_stack([np.sin(polar), np.cos(polar)])
    ball = lathe((0, 0, 0), profile, Material(roughness=0.12))
    gaze = ball.vertices @ tilt(np.pi / 2 + rng.normal(0.03, 0.04), yaw=rng.normal(0, 0.13)).T
    eyes = [
        replace(
            ball, vertices=wearer.skeleton.carry("head", gaze + at), colours=rings.repeat(12, 0)
        )
        for at in wearer.body.eyes
    ]
    return [*eyes, _part(wearer, wearer.body.kit.teeth, WHITE)]


def face_hair(wearer: Wearer, material: Material) -> list[Strands]:
    spec, rng = wearer.spec, wearer.rng
    bushiness = rng.uniform(0.5, 1) * (0.7 if spec.female else 1)
    strands = [_grow(wearer, _brows, round(300 * bushiness), (0.004, 0.0006), 0.0005, material)]
    if spec.facial_hair in ("moustache", "beard"):
        length = rng.uniform(0.006, 0.02) if spec.facial_hair == "beard" else 0.007
        count = 1600 if spec.facial_hair == "beard" else 250

        def region(place: Array) -> Array:
            return _beard(place, spec.facial_hair)

        strands.append(_grow(wearer, region, count, (0.001, -length), length / 2, material))
    return strands


def _grow(
    wearer: Wearer,
    region: Callable[[Array], Array],
    count: int,
    comb: tuple[float, float],
    lift: float,
    material: Material,
) -> Strands:
    """Short hairs on the face, combed by (outwards, up) metres and standing `lift` off it."""
    kit, rng = wearer.body.kit, wearer.rng
    count = round(count * wearer.detail)
    inside = (region(kit.face_space) > 0) & (kit.mouth < 0.05)
    faces = kit.fine_skin[inside[kit.fine_skin].any(1)]
    corners = wearer.body.points[faces]
    normals = face_normals(corners)
    areas = np.linalg.norm(normals, axis=1)
    chosen = rng.choice(len(faces), 3 * count, p=areas / areas.sum())
    mix = rng.dirichlet((1, 1, 1), len(chosen))[:, None]
    kept = rng.random(len(chosen)) < region((mix @ kit.face_space[faces[chosen]])[:, 0])
    chosen, mix = chosen[kept][:count], mix[kept][:count]
    roots, normal = (mix @ corners[chosen])[:, 0], unit(normals[chosen])
    run = np.column_stack([np.sign(roots[:, 0]), 0 * roots[:, 0], np.ones(len(roots))])
    run = run * (comb[0], 0, comb[1]) + rng.normal(0, 0.4 * lift, roots.shape)
    run -= normal * np.minimum((run * normal).sum(1, keepdims=True), 0)
    points = np.stack(
        [roots, roots + run / 2 + 0.8 * lift * normal, roots + run + lift * normal], 1
    )
    return Strands(wearer.skeleton.carry("head", points), 0.0003 + 0.03 * lift, material)
