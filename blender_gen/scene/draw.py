"""Draws one scene from a seed: people before a camera in a room or outdoors, or a street."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator

from blender_gen.pinhole import Intrinsics
from blender_gen.scene import shots
from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Mesh, Point, Scene, Texture, View
from blender_gen.scene.indoor.decor import Decor, draw_decor
from blender_gen.scene.indoor.rooms import draw_room
from blender_gen.scene.outdoor.sites import draw_site
from blender_gen.scene.outdoor.street import draw_street
from blender_gen.scene.shapes import moved, placement, points_of
from blender_gen.scene.staging import Actor, Stage, draw_actor, draw_heading
from blender_gen.scene.textures import draw_texture

INDOOR_SHARE = 0.72
LENS_CLEARANCE = 0.25  # metres from the camera to any part of the main person or the seat
_TALLEST_INDOOR_PROP = 2.3


@dataclass(frozen=True)
class SceneSpec:
    scene: Literal["people", "street"] = "people"
    seed: int = 0
    width: int = 512
    height: int = 512
    camera: Intrinsics | None = None  # by default a lens is drawn for each scene
    camera_height: float | None = None
    frames: int = 1  # more than one makes a clip
    props: tuple[Point, ...] = ()  # the sizes of the user's props, in metres


def draw_scene(spec: SceneSpec, index: int, attempt: int = 0) -> Scene:
    """Scene `index`, which depends on the arguments alone. Each attempt is a fresh draw."""
    rng = np.random.default_rng([spec.seed, int(spec.frames > 1), index, attempt])
    if spec.scene == "people":
        return _draw_people(rng, spec)
    camera = spec.camera or shots.car_lens(spec.width, spec.height)
    return draw_street(rng, camera, spec.camera_height or shots.CAR_CAMERA_HEIGHT, spec.frames)


def _draw_people(rng: Generator, spec: SceneSpec) -> Scene:
    clip, indoors = spec.frames > 1, rng.random() < INDOOR_SHARE
    shot = shots.draw_shot(rng, clip)
    camera = spec.camera or shots.draw_lens(rng, spec.width, spec.height, clip)
    stage = _draw_stage(rng, spec, shot, camera, indoors)
    place = (draw_room if indoors else draw_site)(rng, stage.clearing)
    meshes = stage.meshes + place.meshes
    if clip:
        mottle = draw_texture(rng, "mottle")
        meshes = [_trackable(mesh, mottle) for mesh in meshes]
    drawn = {
        "place": place.name,
        "lighting": place.lighting,
        "shot": shot.name,
        "focal_35mm": round(shots.focal_35mm(camera), 1),
        "people": stage.people,
    }
    return Scene(
        meshes,
        stage.views,
        strands=stage.strands,
        lamps=place.lamps,
        sky=place.sky,
        ambient=place.ambient,
        drawn=drawn,
        props=stage.props,
    )


def _draw_stage(
    rng: Generator, spec: SceneSpec, shot: shots.Shot, camera: Intrinsics, indoors: bool
) -> Stage:
    decor, distance = draw_decor(rng), shots.draw_distance(rng, shot, camera, spec.frames > 1)
    subject = draw_actor(rng, 1, camera.fy / distance, decor, indoors)
    frame = placement((0, 0, 0), draw_heading(rng))
    stage = Stage(_draw_views(rng, spec, camera, subject, frame, distance))
    stage.add(subject, frame)
    if subject.seat and rng.random() < (0.55 if indoors else 0.2):
        stage.add_table(rng, subject, frame, decor)
    for _ in range(pick(rng, shot.companions)):
        depth = _draw_companion_depth(rng, shot, distance)
        companion = draw_actor(rng, len(stage.people) + 1, camera.fy / depth, decor, indoors)
        stage.add_companion(rng, companion, min(depth, shots.FARTHEST))
    _add_props(rng, stage, spec.props, decor, indoors)
    return stage


def _draw_companion_depth(rng: Generator, shot: shots.Shot, distance: float) -> float:
    """Before, beside or behind the main person, who is `distance` metres away."""
    if distance > 1.4 and rng.random() < 0.3:
        return distance * rng.uniform(0.5, 0.75)
    if shot is shots.GROUP and rng.random() < 0.7:
        return distance * rng.uniform(0.75, 1.2)
    return distance + rng.uniform(0.3, 2.5)


def _draw_views(
    rng: Generator,
    spec: SceneSpec,
    camera: Intrinsics,
    subject: Actor,
    frame: Array,
    distance: float,
) -> list[View]:
    """Views of the subject, stepping back until no hand or backrest is against the lens."""
    head, points = (
        frame[:3, :3] @ subject.head,
        points_of(moved(subject.body + subject.seat, frame)),
    )
    while True:
        view = shots.draw_view(rng, camera, head, distance, spec.camera_height)
        views = shots.draw_walk(rng, view, head, spec.frames) if spec.frames > 1 else [view]
        if all(
            np.linalg.norm(points - v.pose[:3, 3], axis=1).min() > LENS_CLEARANCE for v in views
        ):
            return views
        distance *= 1.1


def _add_props(
    rng: Generator, stage: Stage, sizes: tuple[Point, ...], decor: Decor, indoors: bool
) -> None:
    fitting = [i for i, size in enumerate(sizes) if not indoors or size[2] < _TALLEST_INDOOR_PROP]
    for index in rng.permutation(fitting)[: rng.integers(1, 4)]:
        stage.add_prop(rng, int(index), sizes[index], decor)


def _trackable(mesh: Mesh, mottle: Texture) -> Mesh:
    """Matte and patterned, for a clip: highlights slide, and blank faces hold no features."""
    if mesh.person:
        return mesh
    texture = mesh.material.texture or mottle
    return replace(
        mesh, material=replace(mesh.material, texture=texture, roughness=1.0, metallic=False)
    )
