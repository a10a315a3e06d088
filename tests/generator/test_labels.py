"""Real renders of `known_scenes.py`, read back with OpenEXR and Pillow (cases G1 to G6)."""

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from blender_gen.sheets import depth_colours

OTHERS = [pytest.param(kind, marks=pytest.mark.slow) for kind in ("program", "other wheel")]


@pytest.fixture(scope="module", params=["usual", *OTHERS])
def renders(request, run_in_blender, tmp_path_factory):
    folder = tmp_path_factory.mktemp("known")
    run_in_blender("tests/generator/known_scenes.py", folder, blender=request.param)
    return folder


def labels(path):
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return channels["Z"].pixels, channels["person"].pixels


def test_a_facing_wall_has_one_depth_into_the_corners(renders):
    depth, person = labels(renders / "wall.exr")
    np.testing.assert_allclose(depth, 2, atol=1e-4)
    assert not person.any()


def test_near_and_far_planes_are_exact_with_nothing_between_them(renders):
    depth, _ = labels(renders / "planes.exr")
    np.testing.assert_allclose(depth, np.tile(np.repeat([0.3, 7, 80], 16), (48, 1)), rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "focal", "centre"),
    [("upright", (150, 190), (41.3, 92.8)), ("landscape", (200, 140), (88.1, 44.4))],
)
def test_markers_land_where_the_camera_projects_them(renders, name, focal, centre):
    _, person = labels(renders / f"{name}.exr")
    for number, position in enumerate([(-0.5, -0.7), (0.6, -0.2), (0.1, 0.7)], 1):
        found = np.argwhere(person == number).mean(axis=0)[::-1]
        np.testing.assert_allclose(found, np.multiply(position, focal) / 3 + centre, atol=0.25)


def test_sky_is_infinite_and_outside_the_previews_range(renders):
    depth, _ = labels(renders / "sky.exr")
    assert np.isposinf(depth[:, 24:]).all()
    np.testing.assert_allclose(depth[:, :24], 5, atol=1e-4)
    depth[:, :24] += np.arange(24)
    assert np.array_equal(depth_colours(depth)[:, :24], depth_colours(depth[:, :24]))


def test_each_pixel_is_hair_a_leaf_glass_or_the_wall(renders):
    depth, person = labels(renders / "thin.exr")
    hair, leaf, glass, wall = (np.abs(depth - z) < 0.005 for z in (1, 2, 3, 4))
    assert (hair | leaf | glass | wall).all()
    assert min(hair.sum(), leaf.sum(), glass.sum(), wall.sum()) > 50
    assert np.array_equal(person, 3 * hair)


def test_a_scene_shows_its_own_texture_and_not_the_last_ones(renders):
    for channel, name in enumerate(["red", "green", "blue"]):
        assert np.mean(Image.open(renders / f"{name}.png"), axis=(0, 1)).argmax() == channel


def test_a_render_does_not_depend_on_what_came_before(renders):
    for suffix in ("png", "exr"):
        first, second = (renders / f"{name}.{suffix}" for name in ("thin", "thin_again"))
        assert first.read_bytes() == second.read_bytes()
