"""Properties of whole scene descriptions, checked on their triangles."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

from blender_gen.scene import shots
from blender_gen.scene.draw import SceneSpec, draw_scene
from blender_gen.scene.indoor.decor import draw_decor
from blender_gen.scene.indoor.kinds import KINDS
from blender_gen.scene.indoor.lighting import LIGHTINGS
from blender_gen.scene.indoor.rooms import draw_room
from blender_gen.scene.place import Clearing
from blender_gen.scene.shapes import bounds_of, placement, points_of
from tests.generator.rays import corners_of, crosses

HEAD = np.array([0, 0, 1.6])
AXES = np.vstack([np.eye(3), -np.eye(3)])
SMALL = SceneSpec(width=128, height=128)


def clearing_for(rng):
    view = shots.draw_view(rng, shots.lens(26, 64, 64), HEAD, rng.uniform(1, 5), None)
    path = np.linspace(view.pose[:3, 3], HEAD, 30)
    sight = [(x, y, 0.15, z - 0.2) for x, y, z in path]
    return Clearing(np.array([(0, 0, 0.4, 0), *sight]), [view])


def test_a_low_box_may_stand_under_a_line_of_sight_but_a_tall_one_may_not():
    clearing = Clearing(np.array([(0, 0, 0.2, 1.0)]), [])
    low, tall = (np.array([(-1, -0.1, 0), (1, 0.1, top)]) for top in (0.9, 1.1))
    assert clearing.admits(low, placement((0, 0, 0)))
    assert not clearing.admits(tall, placement((0, 0, 0)))
    assert clearing.admits(tall, placement((0, 0.5, 0)))
    assert not clearing.admits(tall, placement((0, 0.5, 0), np.pi / 2))


def test_every_piece_has_a_real_size_and_stays_between_floor_and_ceiling():
    rng = np.random.default_rng(0)
    pieces = {piece: None for k in KINDS for piece in (*k.along_walls, *k.in_the_open, *k.on_walls)}
    for piece, _ in itertools.product(pieces, range(3)):
        low, high = bounds_of(piece(rng, draw_decor(rng, ceiling_height=3.0)))
        assert low[2] > -0.03 and high[2] < 3.03, piece.__name__
        assert 0.05 < max(high - low) < 4.2, piece.__name__


def test_a_room_encloses_the_clearing_and_stays_out_of_it():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        clearing = clearing_for(rng)
        room = draw_room(rng, clearing)
        corners = corners_of(room.meshes)
        assert 2 <= len(room.lamps) <= 3
        assert not crosses(corners, clearing.eye, HEAD)
        assert not any(crosses(corners, HEAD, (0.38 * x, 0.38 * y, 0.02)) for x, y, _ in AXES)
        assert crosses(corners, HEAD, HEAD * (1, 1, -0.01)) and crosses(corners, HEAD, HEAD * 4)


@pytest.mark.slow
def test_every_kind_of_room_and_lighting_is_drawn():
    rng = np.random.default_rng(0)
    rooms = (draw_room(rng, clearing_for(rng)) for _ in range(200))
    names, lightings = zip(*((room.name, room.lighting) for room in rooms), strict=True)
    assert set(names) == {kind.name for kind in KINDS}
    assert set(lightings) == set(LIGHTINGS)


def check_people(scene):
    count = len(scene.drawn["people"])
    assert {mesh.person for mesh in scene.meshes} == set(range(count + 1))
    bodies = [points_of(m for m in scene.meshes if m.person == n + 1) for n in range(count)]
    for body in bodies:
        assert abs(body[:, 2].min()) < 0.03
    for one, other in itertools.combinations(bodies, 2):
        assert np.linalg.norm(one[::40, None] - other[::40], axis=-1).min() > 0.02
    things = corners_of(mesh for mesh in scene.meshes if not mesh.person)
    chests = [body[body[:, 2] > body[:, 2].max() - 0.3].mean(axis=0) for body in bodies]
    for body, chest, person in zip(bodies, chests, scene.drawn["people"], strict=True):
        if person["pose"] != "sitting":
            extremes = body[(body @ AXES[[0, 1, 3, 4]].T).argmax(axis=0)]
            assert not any(crosses(things, chest, tip + AXES[2] * 0.02) for tip in extremes)
    check_camera(scene, things, bodies)


def check_camera(scene, things, bodies):
    eyes = [view.pose[:3, 3] for view in scene.views]
    assert not any(crosses(things, eyes[0], eyes[0] + 0.15 * axis) for axis in AXES)
    assert not any(crosses(things, start, end) for start, end in itertools.pairwise(eyes))
    for view, eye in zip(scene.views, eyes, strict=True):
        assert min(np.linalg.norm(body - eye, axis=1).min() for body in bodies) > 0.2
        assert any(Clearing(np.empty((0, 4)), [view]).sees(p, 0) for p in bodies[0][::50])


@pytest.mark.parametrize("frames", [1, 6])
@pytest.mark.parametrize("indices", [range(4), pytest.param(range(4, 100), marks=pytest.mark.slow)])
def test_people_stand_on_the_floor_apart_and_in_view_of_a_free_camera(frames, indices):
    for index in indices:
        scene = draw_scene(replace(SMALL, frames=frames), index)
        assert len(scene.views) == frames
        check_people(scene)


def test_a_scene_depends_on_seed_index_and_attempt_alone():
    first = draw_scene(SMALL, 3)
    others = [
        draw_scene(SMALL, 4),
        draw_scene(SMALL, 3, attempt=1),
        draw_scene(replace(SMALL, seed=1), 3),
        draw_scene(replace(SMALL, frames=3), 3),
    ]
    again = draw_scene(SMALL, 3)
    assert np.array_equal(points_of(first.meshes), points_of(again.meshes))
    assert json.dumps(first.drawn) == json.dumps(again.drawn)
    assert all(other.drawn["people"][0] != first.drawn["people"][0] for other in others)


def test_large_props_stand_on_the_floor_and_small_ones_on_a_table():
    spec = replace(SMALL, props=((0.6, 0.5, 1.2), (0.1, 0.1, 0.2)))
    props = [prop for index in range(6) for prop in draw_scene(spec, index).props]
    assert {(prop.index, prop.transform[2, 3]) for prop in props} == {(0, 0.0), (1, 0.75)}
