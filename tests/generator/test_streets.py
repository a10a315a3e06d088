"""Streets: repeatable, with the camera in free space at its height, and laid out at real sizes."""

import json

import numpy as np
import pytest

from blender_gen.pinhole import Intrinsics
from blender_gen.scene.outdoor.districts import DISTRICTS, draw_section
from blender_gen.scene.outdoor.path import Path, corner
from blender_gen.scene.outdoor.street import draw_street
from tests.generator.rays import first_hits

CAMERA = Intrinsics(371.8, 369.4, 313.9, 88.3, 640, 192)
SEEDS = [*range(10), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(10, 200))]


def street(seed, height=1.65, frames=1):
    return draw_street(np.random.default_rng(seed), CAMERA, height, frames)


def triangles_near(scene, point, reach):
    """(n, 3, 3) the triangles that are not copies, and those of copies standing within reach."""
    found = []
    for mesh in scene.meshes:
        frames = np.eye(4)[None]
        if mesh.copies is not None:
            frames = mesh.copies[np.linalg.norm(mesh.copies[:, :3, 3] - point, axis=1) < reach]
        found += [(mesh.vertices @ frame[:3, :3].T + frame[:3, 3])[mesh.faces] for frame in frames]
    return np.concatenate(found)


def contents(scene):
    arrays = [view.pose for view in scene.views]
    for mesh in scene.meshes:
        arrays += [mesh.vertices, mesh.faces, mesh.colours, mesh.copies]
    return [None if array is None else array.tobytes() for array in arrays], scene.sky, scene.drawn


def test_a_seed_gives_the_same_street_whatever_was_drawn_before():
    first = contents(street(0))
    assert contents(street(1)) != first
    assert contents(street(0)) == first


@pytest.mark.parametrize("seed", SEEDS)
def test_the_camera_is_at_its_height_with_free_road_ahead(seed):
    height, frames = [(1.65, 1), (1.2, 25), (0.5, 1)][seed % 3]
    scene = street(seed, height, frames)
    for view in scene.views[::24]:
        eye = view.pose[:3, 3]
        near = triangles_near(scene, eye, 9)
        assert first_hits(near, eye, np.array([0, 0, -1.0])) == pytest.approx(height, abs=0.015)
        assert first_hits(near, eye, view.pose[:3, 2]) > 1.5
        assert np.linalg.norm(near - eye, axis=2).min() > 0.4
        assert view.camera == CAMERA
    assert all(np.isfinite(mesh.vertices).all() for mesh in scene.meshes)
    assert json.loads(json.dumps(scene.drawn))["place"] in DISTRICTS


@pytest.mark.parametrize("seed", range(3))
def test_a_clip_drives_forward_about_a_metre_a_frame(seed):
    poses = np.array([view.pose for view in street(seed, frames=12).views])
    steps = (np.linalg.inv(poses[:-1]) @ poses[1:])[:, :3, 3]
    assert len(poses) == 12
    assert np.all((steps[:, 2] > 0.6) & (steps[:, 2] < 1.45))
    assert np.abs(steps[:, :2]).max() < 0.15
    assert np.all(poses[:, 2, 1] < -0.99), "the camera's y axis points down"
    np.testing.assert_allclose(np.linalg.det(poses), 1)


def test_the_ground_reaches_the_horizon():
    scene = street(3)
    eye = scene.views[0].pose[:3, 3]
    fixed = triangles_near(scene, eye, 0)
    for angle in np.linspace(0, 2 * np.pi, 12):
        assert first_hits(fixed, eye, np.array([np.cos(angle), np.sin(angle), -1e-4])) < 1600


@pytest.mark.parametrize("name", DISTRICTS)
def test_cross_sections_have_real_widths(name):
    rng = np.random.default_rng(0)
    for _ in range(100):
        section = draw_section(rng, DISTRICTS[name])
        assert 2.5 <= section.lane_width <= 4.2
        assert np.all(np.diff(section.lanes) >= section.lane_width - 1e-9)
        assert section.kerb(-1) < -section.half_width < section.half_width < section.kerb(1)
        assert 0 < section.left.kerb <= 0.15


def test_offsets_are_to_the_left_of_a_path_whichever_way_it_runs():
    north = Path.straight((1, 0), np.pi / 2, 20)
    np.testing.assert_allclose(north.at(5, 2, 0.1), (-1, 5, 0.1))
    np.testing.assert_allclose(north.part(20, 0, -3).at(5, 2), (6, 15, 0))


def test_a_right_angled_corner_is_a_quarter_circle():
    bend = corner(Path.straight((5, -10), np.pi / 2, 10), Path.straight((0, 5), np.pi, 10))
    np.testing.assert_allclose(np.linalg.norm(bend.xy, axis=1), 5, atol=0.01)
    np.testing.assert_allclose(bend.headings[[0, -1]], (np.pi / 2, np.pi))
