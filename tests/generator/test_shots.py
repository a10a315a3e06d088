import numpy as np
import pytest

from blender_gen.pinhole import Intrinsics
from blender_gen.scene import shots

HEAD = np.array([0.05, -0.02, 1.6])


def pixel_of(point, view):
    x, y, z = view.from_world(point)
    assert z > 0
    return view.camera.cx + view.camera.fx * x / z, view.camera.cy + view.camera.fy * y / z


def test_a_full_frame_sensor_has_its_own_focal_length():
    camera = shots.lens(50, 3600, 2400)
    assert camera.fx == pytest.approx(5000, rel=1e-3)
    assert shots.focal_35mm(camera) == pytest.approx(50)


def test_lenses_span_a_phone_and_favour_its_main_camera():
    rng = np.random.default_rng(0)
    focals = np.array(
        [shots.focal_35mm(shots.draw_lens(rng, 384, 512, False)) for _ in range(1000)]
    )
    assert 13 <= focals.min() < 14 and 75 < focals.max() <= 77
    assert np.mean((focals > 23) & (focals < 36)) > 0.6


@pytest.mark.parametrize("size", [(512, 512), (288, 512), (640, 192)])
def test_the_head_is_in_the_picture_and_the_camera_upright(size):
    rng = np.random.default_rng(1)
    for _ in range(200):
        camera = shots.draw_lens(rng, *size, clip=False)
        distance = shots.draw_distance(rng, shots.draw_shot(rng, False), camera, False)
        view = shots.draw_view(rng, camera, HEAD, distance, None)
        u, v = pixel_of(HEAD, view)
        assert 0.4 <= distance <= 8
        assert 0.09 < u / size[0] < 0.91 and 0.09 < v / size[1] < 0.66
        assert np.linalg.det(view.pose) == pytest.approx(1)
        assert view.pose[2, 1] < 0


def test_the_users_calibration_and_height_are_kept():
    camera = Intrinsics(400, 430, 150, 260, 360, 480)
    view = shots.draw_view(np.random.default_rng(2), camera, HEAD, 2.0, 0.5)
    u, v = pixel_of(HEAD, view)
    assert view.camera == camera and view.pose[2, 3] == 0.5
    assert 0 < u < 360 and 0 < v < 480


@pytest.mark.parametrize("frames", [2, 8, 60])
def test_a_walk_moves_sideways_by_a_few_percent_and_turns_little(frames):
    rng = np.random.default_rng(3)
    for _ in range(20):
        middle = shots.draw_view(rng, shots.draw_lens(rng, 256, 256, True), HEAD, 2.5, None)
        poses = np.array([view.pose for view in shots.draw_walk(rng, middle, HEAD, frames)])
        steps = np.linalg.inv(poses[:-1]) @ poses[1:]
        lengths = np.linalg.norm(steps[:, :3, 3], axis=1)
        shares = lengths / np.linalg.norm(poses[1:, :2, 3] - HEAD[:2], axis=1)
        turns = np.arccos((np.trace(steps[:, :3, :3], axis1=1, axis2=2) - 1) / 2)
        assert len(poses) == frames
        assert np.all((shares > 0.03) & (shares < 0.05))
        assert np.all(np.abs(steps[:, 0, 3]) > 0.5 * lengths)
        assert turns.max() < np.radians(3)


def test_the_default_car_camera_is_kittis():
    camera = shots.car_lens(1242, 375)
    assert (camera.fx, camera.fy, camera.cx, camera.cy) == pytest.approx(
        (721.5, 721.5, 609.6, 172.9)
    )
