"""Run in Blender: renders scenes whose labels are known, into the folder named last."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))

from blender_gen.backend.renderer import Renderer
from blender_gen.formats import encode_exr, encode_png
from blender_gen.frame import develop
from blender_gen.pinhole import Intrinsics
from blender_gen.scene.description import Material, Scene, Strands, Texture, View
from blender_gen.scene.outdoor.parts import window_glass
from blender_gen.scene.shapes import box, ellipsoid, placement, rotation

# With this pose the world's axes are the camera's.
AHEAD = View(Intrinsics(40, 40, 23.5, 23.5, 48, 48), np.eye(4))
GREY = Material((0.5, 0.5, 0.5))


def plane(z, left=-500, right=500, material=GREY):
    return box(((left + right) / 2, 0, z + 0.005), (right - left, 1000, 0.01), material)


def markers(camera):
    """Balls 3 m away, numbered in the mask, seen by a turned and shifted camera."""
    pose = placement((1, -2, 0.5))
    pose[:3, :3] = rotation((1, 2, 3), 0.7)
    centres = np.array([[-0.5, -0.7, 3], [0.6, -0.2, 3], [0.1, 0.7, 3]])
    balls = [
        replace(ellipsoid(pose[:3, :3] @ centre + pose[:3, 3], (0.12,) * 3, GREY, 32), person=n)
        for n, centre in enumerate(centres, 1)
    ]
    return Scene(balls, [View(camera, pose)])


def thin_things():
    """Hair at 1 m, leaves at 2 m and a window at 3 m, before a wall at 4 m."""
    rng = np.random.default_rng(0)
    ends = np.concatenate([rng.uniform(-0.6, 0.6, (60, 2, 2)), np.ones((60, 2, 1))], axis=-1)
    hair = Strands(np.linspace(ends[:, 0], ends[:, 1], 4, axis=1), 0.003, GREY, person=3)
    spots = np.stack([placement((*rng.uniform(-1, 1, 2), 2)) for _ in range(60)])
    leaves = replace(box((0, 0, 0.001), (0.08, 0.08, 0.002), GREY), copies=spots)
    window = plane(3, right=0, material=window_glass(rng, 1))
    return Scene([plane(4), leaves, window], [AHEAD], [hair])


def poster(name, colour):
    texture = Texture(name, np.full((4, 4, 3), colour, np.float32))
    return Scene([plane(2, material=Material(texture=texture))], [AHEAD])


SCENES = {
    "wall": Scene([plane(2)], [AHEAD]),
    "planes": Scene([plane(0.3, right=-0.06), plane(7, right=1.4), plane(80)], [AHEAD]),
    "sky": Scene([plane(5, right=0)], [AHEAD]),
    "upright": markers(Intrinsics(150, 190, 41.3, 92.8, 96, 160)),
    "landscape": markers(Intrinsics(200, 140, 88.1, 44.4, 160, 96)),
    "thin": thin_things(),
    "red": poster("red", (0.8, 0.05, 0.05)),
    "blue": poster("blue", (0.05, 0.05, 0.8)),
    "green": poster("green", (0.05, 0.8, 0.05)),
    "thin_again": thin_things(),
}

renderer = Renderer(threads=1)
for name, scene in SCENES.items():
    [frame] = renderer.render(scene)
    stem = Path(sys.argv[-1], name)
    stem.with_suffix(".exr").write_bytes(encode_exr({"Z": frame.depth, "person": frame.person}))
    stem.with_suffix(".png").write_bytes(encode_png(develop(frame.radiance, 1)))
