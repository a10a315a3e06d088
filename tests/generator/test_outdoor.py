"""Outdoor models at their real sizes, daylight, and sites that leave room for the people."""

import numpy as np
import pytest

from blender_gen.pinhole import Intrinsics
from blender_gen.scene.description import Material, View
from blender_gen.scene.outdoor.daylight import draw_daylight
from blender_gen.scene.outdoor.parts import bars, joined
from blender_gen.scene.outdoor.sites import draw_site
from blender_gen.scene.outdoor.stock import KINDS, Model
from blender_gen.scene.place import Clearing
from blender_gen.scene.shapes import box

# The ranges of length, width (with mirrors) and height above the ground, in metres.
REAL_SIZES = {
    "car": ((3.5, 5.9), (1.6, 2.4), (1.35, 2.6)),
    "lorry": ((7, 10.2), (2.4, 2.6), (3.0, 4.0)),
    "bicycle": ((1.6, 1.9), (0.5, 0.7), (0.9, 1.1)),
    "house": ((7, 15), (7, 15), (4.5, 18)),
    "terrace": ((9, 21), (9, 14), (6, 26)),
    "street tree": ((2.5, 16), (2.5, 16), (5, 18)),
    "bench": ((1.5, 2), (0.4, 0.7), (0.8, 0.9)),
    "guard rail": ((3, 3.1), (0.1, 0.3), (0.7, 0.8)),
    "sign": ((0.05, 0.2), (0.5, 0.9), (2.5, 3.5)),
}
SEEDS = [*range(15), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(15, 300))]


def models(kind, count):
    build, _ = KINDS[kind]
    return [Model(build(np.random.default_rng(seed))) for seed in range(count)]


@pytest.mark.parametrize("kind", REAL_SIZES)
def test_models_have_real_sizes(kind):
    least, most = np.array(REAL_SIZES[kind]).T
    for model in models(kind, 25):
        low, high = model.bounds
        size = np.append((high - low)[:2], high[2])
        assert np.all((least <= size) & (size <= most)), size


@pytest.mark.parametrize("kind", KINDS)
def test_every_model_stands_on_the_ground(kind):
    for model in models(kind, 3):
        assert -1.6 < model.bounds[0, 2] < 0.03
        for mesh in model.meshes:
            assert mesh.faces.max() < len(mesh.vertices)
            assert mesh.colours is None or mesh.colours.shape == mesh.vertices.shape


def test_a_bar_spans_its_ends():
    bar = bars((1, 2, 0), (1, 2, 3), 0.05, Material())
    np.testing.assert_allclose(Model([bar]).bounds, [(0.95, 1.95, 0), (1.05, 2.05, 3)])


def test_joining_keeps_each_part_its_place_and_colour():
    parts = [box((x, 0, 0), (1, 1, 1), Material((x, 0.5, 0))) for x in (0.0, 1.0)]
    (whole,) = joined(parts)
    corners = np.concatenate([part.vertices[part.faces] for part in parts])
    np.testing.assert_array_equal(whole.vertices[whole.faces], corners)
    np.testing.assert_array_equal(whole.colours[[0, -1]], [(0, 0.5, 0), (1, 0.5, 0)])


def test_daylight_covers_every_weather_with_the_sun_above_the_horizon():
    rng = np.random.default_rng(0)
    names, skies = zip(*(draw_daylight(rng) for _ in range(200)), strict=True)
    suns = np.array([sky.sun_direction for sky in skies])
    assert set(names) == {"sun", "hazy sun", "low sun", "overcast", "dusk"}
    assert suns[:, 2].min() > 0
    np.testing.assert_allclose(np.linalg.norm(suns, axis=1), 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_site_leaves_the_person_and_the_camera_clear(seed):
    pose = np.array([[1, 0, 0, 0], [0, 0, 1, -3], [0, -1, 0, 1.5], [0, 0, 0, 1.0]])
    view = View(Intrinsics(400, 400, 255.5, 255.5, 512, 512), pose)
    columns = np.array([[0, 0, 0.6, 0], [0, -3, 0.4, 0]])
    place = draw_site(np.random.default_rng(seed), Clearing(columns, [view]))
    for mesh in place.meshes:
        frames = np.eye(4)[None] if mesh.copies is None else mesh.copies
        for frame in frames[np.linalg.norm(frames[:, :3, 3], axis=1) < 20]:
            x, y, z = (mesh.vertices @ frame[:3, :3].T + frame[:3, 3]).T
            inside = np.hypot(x - columns[:, :1], y - columns[:, 1:2]) < columns[:, 2:3]
            assert not np.any(inside & (z > 0.001) & (z < 2.2)), place.name
