"""The few people in a street, made only where the camera sees them from near enough."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Scene, View, midway
from blender_gen.scene.outdoor.vehicles import SADDLE, bicycle
from blender_gen.scene.people import build_person, draw_person
from blender_gen.scene.shapes import moved, placement

_COUNTS = (0, 0, 0, 1, 1, 2, 4)
_NEAREST, _FARTHEST = 4.0, 35.0  # metres ahead
_DETAIL = 0.1
_PEDAL_HEIGHT = 0.28


def with_pedestrians(rng: Generator, scene: Scene, spots: Array) -> Scene:
    """The scene with walkers and cyclists on some of the (k, 4, 4) spots, facing their -y."""
    chosen = rng.permutation(_in_sight(midway(scene.views), spots))
    meshes, strands, people = list(scene.meshes), list(scene.strands), []
    for number, spot in enumerate(chosen[: pick(rng, _COUNTS)], start=1):
        person = draw_person(rng, pick(rng, ("walking", "walking", "standing", "sitting")))
        figure = build_person(person, number, _DETAIL, SADDLE[2] - _PEDAL_HEIGHT)
        frame = spot
        if person.posture == "sitting":
            meshes += moved(bicycle(rng), spot @ placement((0, SADDLE[0], 0), -np.pi / 2))
            frame = spot @ placement((0, 0, _PEDAL_HEIGHT))
        meshes += moved(figure.meshes, frame)
        strands += moved(figure.strands, frame)
        distance = scene.views[0].pose[:3, 2] @ (spot[:3, 3] - scene.views[0].pose[:3, 3])
        people.append({**person.summary(), "distance_m": round(float(distance), 2)})
    return replace(scene, meshes=meshes, strands=strands, drawn={**scene.drawn, "people": people})


def _in_sight(view: View, spots: Array) -> Array:
    x, _, z = view.from_world(spots[:, :3, 3]).T
    framed = np.abs(x) * view.camera.fx < z * view.camera.width / 2
    return spots[framed & (z > _NEAREST) & (z < _FARTHEST)]
