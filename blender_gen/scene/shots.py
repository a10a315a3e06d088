"""The lens, and where the camera stands, looks and walks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from blender_gen.pinhole import FULL_FRAME_DIAGONAL_MM, Intrinsics
from blender_gen.scene.chance import Range, log_uniform, pick_weighted
from blender_gen.scene.description import Array, View
from blender_gen.scene.shapes import placement, rotation, unit

NEAREST, FARTHEST = 0.4, 8.0  # metres from the camera to the main person's head

CAR_CAMERA_HEIGHT = 1.65

_KITTI_FOCAL, _KITTI_CENTRE = 721.5 / 1242, (610.1 / 1242, 173.4 / 375)  # shares of the picture
_LENSES = {(13, 20): 0.08, (23, 28): 0.42, (28, 36): 0.28, (36, 53): 0.14, (53, 77): 0.08}
_CLIP_LENS = (20, 35)
_HOLDS = {(1.25, 1.7): 0.5, (0.7, 1.25): 0.43, (1.7, 2.0): 0.07}  # camera heights
_LEVEL = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # camera to world, looking along +y


@dataclass(frozen=True)
class Shot:
    name: str
    frame_height: Range  # metres that the picture spans at the main person
    companions: tuple[int, ...]  # equally likely numbers of other people


CLOSE_UP = Shot("close-up", (0.45, 0.95), (0, 0, 0, 0, 1))
HALF_LENGTH = Shot("half-length", (1.0, 1.9), (0, 0, 0, 1, 1))
FULL_LENGTH = Shot("full-length", (2.0, 5.0), (0, 0, 0, 1))
GROUP = Shot("group", (1.5, 4.5), (1, 1, 2, 2, 3, 4))


def draw_shot(rng: Generator, clip: bool) -> Shot:
    if clip:
        return pick_weighted(rng, {HALF_LENGTH: 0.35, FULL_LENGTH: 0.45, GROUP: 0.2})
    return pick_weighted(rng, {CLOSE_UP: 0.16, HALF_LENGTH: 0.36, FULL_LENGTH: 0.24, GROUP: 0.24})


def draw_lens(rng: Generator, width: int, height: int, clip: bool) -> Intrinsics:
    return lens(rng.uniform(*(_CLIP_LENS if clip else pick_weighted(rng, _LENSES))), width, height)


def lens(millimetres: float, width: int, height: int) -> Intrinsics:
    """A centred camera of that 35 mm equivalent focal length."""
    focal = float(millimetres * np.hypot(width, height) / FULL_FRAME_DIAGONAL_MM)
    return Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height)


def car_lens(width: int, height: int) -> Intrinsics:
    """KITTI's field of view and principal point, with square pixels."""
    focal, (across, down) = _KITTI_FOCAL * max(width, height), _KITTI_CENTRE
    return Intrinsics(focal, focal, across * width - 0.5, down * height - 0.5, width, height)


def focal_35mm(camera: Intrinsics) -> float:
    diagonal = np.hypot(camera.width / camera.fx, camera.height / camera.fy)
    return float(FULL_FRAME_DIAGONAL_MM / diagonal)


def draw_distance(rng: Generator, shot: Shot, camera: Intrinsics, clip: bool) -> float:
    distance = log_uniform(rng, *shot.frame_height) * camera.fy / camera.height
    return float(np.clip(distance, 1.3 if clip else NEAREST, FARTHEST))


def draw_view(
    rng: Generator, camera: Intrinsics, head: Array, distance: float, height: float | None
) -> View:
    """A view from `distance` metres towards -y of the head, which it puts somewhere in frame."""
    if height is None:
        held = rng.uniform(*pick_weighted(rng, _HOLDS))
        height = float(np.clip(held, head[2] - 0.42 * distance, head[2] + 0.33 * distance))
    eye = np.array([head[0], head[1] - distance, height])
    across = np.clip(rng.normal(0.5, 0.18), 0.1, 0.9)
    # The more of the body fits, the nearer its middle comes to the picture's.
    body = head[2] * camera.fy / distance / camera.height
    down = (
        rng.uniform(0.25, 0.5)
        if body > 1.9
        else max(0.5 - body / 2, 0.17) + rng.uniform(-0.07, 0.16)
    )
    ray = np.array(
        [
            (across * camera.width - camera.cx) / camera.fx,
            (down * camera.height - camera.cy) / camera.fy,
            1,
        ]
    )
    roll = rng.normal(0, 0.025 if rng.random() < 0.8 else 0.12)
    pose = placement(eye)
    pose[:3, :3] = _aimed(unit(ray), unit(head - eye), roll)
    return View(camera, pose)


def _aimed(ray: Array, target: Array, roll: float) -> Array:
    """(3, 3) camera to world that, with this roll, turns the camera's `ray` onto `target`."""
    rolled = _LEVEL @ rotation((0, 0, 1), roll)
    _, ahead, up = rolled @ ray
    pitch = np.arcsin(np.clip(target[2] / np.hypot(ahead, up), -1, 1)) - np.arctan2(up, ahead)
    pitched = rotation((1, 0, 0), pitch) @ rolled
    x, y, _ = pitched @ ray
    return rotation((0, 0, 1), np.arctan2(target[1], target[0]) - np.arctan2(y, x)) @ pitched


def draw_walk(rng: Generator, middle: View, head: Array, frames: int) -> list[View]:
    """A walk through `middle` that arcs round the head, 3 to 5% of its distance a frame."""
    stride = rng.uniform(0.032, 0.044) * rng.choice([-1, 1])
    approach, lag = rng.uniform(-0.4, 0.4), rng.uniform(0.3, 0.9)
    wobble_axis, phase = rng.normal(size=3), rng.uniform(0, 2 * np.pi)
    offset = (middle.pose[:3, 3] - head) * (1, 1, 0)
    views = []
    for angle in stride * (np.arange(frames) - frames // 2):
        sway = np.sin(14 * angle + phase)
        eye = head + rotation((0, 0, 1), angle) @ offset * np.exp(approach * np.sin(2 * angle) / 2)
        pose = placement((eye[0], eye[1], middle.pose[2, 3] + 0.008 * sway))
        # The camera turns less than the walk does, so the person drifts a little in the frame.
        turn = rotation((0, 0, 1), angle - lag * 0.15 * np.tanh(angle / 0.15))
        pose[:3, :3] = turn @ middle.pose[:3, :3] @ rotation(wobble_axis, 0.006 * sway)
        views.append(View(middle.camera, pose))
    return views
