from dataclasses import astuple, replace

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pipeline.data import augment
from pipeline.data.samples import Frame
from pipeline.geometry.camera import Camera
from pipeline.geometry.motion import solve_motion
from pipeline.geometry.movers import still_pixels
from pipeline.geometry.resize import resize_label, resize_prediction
from pipeline.geometry.tracking import track
from pipeline.geometry.warp import invert, rigid_transform, warp

OFF_CENTRE = Camera(300.0, 280.0, 140.0, 131.0, 320, 240)
sizes = st.tuples(st.integers(8, 200), st.integers(8, 200))


def test_three_ways_to_state_a_lens_agree():
    # 18 mm across a 36 by 24 mm frame sees 90 degrees.
    by_pixels = astuple(Camera.from_focal_px(1500, 2000, 3000))
    assert astuple(Camera.from_fov(90, 2000, 3000)) == pytest.approx(by_pixels)
    assert astuple(Camera.from_focal_35mm(18, 2000, 3000)) == pytest.approx(by_pixels, rel=1e-3)
    assert Camera.from_focal_px(1500, 2000, 3000).fov == pytest.approx(90)


@given(st.floats(1, 1.4), st.floats(0, 1), st.floats(0, 1), st.booleans())
def test_a_marker_stays_on_its_ray_through_crop_resize_and_flip(zoom, left, top, flipped):
    marker = np.array([170.3, 110.6])
    distance = np.stack(np.meshgrid(np.arange(320), np.arange(240)), axis=-1) - marker
    blob = np.exp(-np.square(distance).sum(axis=2) / 50).astype(np.float32)
    frame = augment.fit(Frame("", blob, OFF_CENTRE), (96, 64), zoom, (left, top))
    frame = augment.flip(frame) if flipped else frame
    moments = cv2.moments(frame.image)
    ray = OFF_CENTRE.rays(marker) * (-1 if flipped else 1, 1)
    found = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    assert found == pytest.approx(frame.camera.pixels(ray), abs=0.1)


@given(sizes)
def test_resizing_puts_no_value_between_the_sides_of_a_step(size):
    depth = np.full((40, 50), 2, np.float32)
    depth[:, 23:] = 7
    assert set(resize_prediction(depth, size).round(4).ravel()) <= {2, 7}
    depth[:10], depth[30:] = np.inf, 0
    assert set(resize_label(depth, size).ravel()) <= {0, 2, 7, np.inf}


def test_a_resized_prediction_keeps_a_plane_flat():
    inverse = np.tile(np.linspace(0.5, 1, 50, dtype=np.float32), (10, 1))
    slope = np.diff(1 / resize_prediction(1 / inverse, (200, 40))[:, 4:-4])
    assert slope == pytest.approx(0.5 / 49 / 4, rel=1e-2)


@given(st.lists(st.floats(-1.5, 1.5), min_size=6, max_size=6))
def test_rigid_transforms_match_rodrigues_and_invert(values):
    motion = torch.tensor([values], dtype=torch.float64)
    transform = rigid_transform(motion[:, :3], motion[:, 3:])
    rotation = cv2.Rodrigues(np.array(values[:3]))[0]
    assert transform[0, :3, :3].numpy() == pytest.approx(rotation, abs=1e-6)
    assert (invert(transform) @ transform)[0].numpy() == pytest.approx(np.eye(4), abs=1e-6)


def test_stepping_right_moves_a_wall_left_by_its_disparity():
    transform = rigid_transform(torch.zeros(1, 3), torch.tensor([[-0.1, 0, 0]]))
    intrinsics = torch.tensor(OFF_CENTRE.matrix).float()[None]
    places = torch.tensor(np.mgrid[:240, :320][[1, 0]]).float()[None]  # each pixel's x and y
    landed = warp(places, torch.full((1, 1, 240, 320), 1 / 2), transform, intrinsics)
    assert landed[0, :, 30, 200].tolist() == pytest.approx([200 - 300 * 0.1 / 2, 30], abs=1e-3)


def _tracks(seed, travel):
    rng = np.random.default_rng(seed)
    corners, depth = rng.uniform(0, 240, (300, 2)), rng.uniform(2, 10, 300)
    points = np.column_stack([OFF_CENTRE.rays(corners), np.ones(300)]) * depth[:, None]
    direction = rng.normal(size=3)
    shifts = np.outer([-1, 1], direction / np.linalg.norm(direction) * travel)
    seen = np.stack([points @ cv2.Rodrigues(rng.normal(0, 0.02, 3))[0].T + s for s in shifts])
    matches = OFF_CENTRE.pixels(seen[..., :2] / seen[..., 2:]) + rng.normal(0, 0.1, (2, 300, 2))
    matches[0, :30] += rng.normal(0, 8, (30, 2))
    matches[1, 30:60] = np.nan
    return corners, matches, shifts / np.median(depth)


@pytest.mark.parametrize("seed", range(8))
def test_motion_is_recovered_despite_slipped_and_lost_tracks(seed):
    corners, matches, shifts = _tracks(seed, travel=0.25)
    motion = solve_motion(corners, matches, OFF_CENTRE)
    assert motion.transforms[:, :3, 3] == pytest.approx(shifts, abs=0.004)


@pytest.mark.parametrize("seed", range(4))
def test_a_camera_that_only_turns_gives_no_motion(seed):
    assert solve_motion(*_tracks(seed, travel=0)[:2], OFF_CENTRE) is None


def test_depth_is_triangulated_from_pictures(walk):
    earlier, target, later = (walk.frame(index, labelled=True) for index in range(3))
    motion = solve_motion(*track(target.image, [earlier.image, later.image]), target.camera)
    columns, rows = target.camera.pixels(motion.rays).round().astype(int).T
    ratio = motion.inverse_depth * target.depth[rows, columns]
    assert np.median(np.abs(ratio / np.median(ratio) - 1)) < 0.03
    board, wall = (np.median(ratio[target.depth[rows, columns] == z]) for z in (2, 4))
    assert board == pytest.approx(wall, rel=0.1)


def test_still_and_blank_pictures_give_no_motion(walk):
    frame = replace(walk, step=0).frame(0)
    for image in (frame.image, np.zeros_like(frame.image)):
        assert solve_motion(*track(image, [image, image]), frame.camera) is None


@pytest.mark.parametrize("seed", range(4))
def test_someone_who_keeps_pace_is_masked_and_leaves_the_motion_right(seed):
    rng = np.random.default_rng(seed)
    corners, depth = rng.uniform(0, 240, (900, 2)), rng.uniform(2, 5, 900)
    points = np.column_stack([OFF_CENTRE.rays(corners), np.ones(900)]) * depth[:, None]
    seen = points + np.array([[-0.2, 0, 0], [0.2, 0, 0]])[:, None]
    matches = OFF_CENTRE.pixels(seen[..., :2] / seen[..., 2:])
    rider = corners[:, 0] < 130  # over half of the picture, as in a selfie
    matches[:, rider] = corners[rider] + rng.normal(0, 0.7, (2, 1, 2))
    motion = solve_motion(corners, matches + rng.normal(0, 0.1, matches.shape), OFF_CENTRE)
    step = 0.2 / np.median(depth[~rider])
    assert motion.transforms[1, :3, 3] == pytest.approx([step, 0, 0], abs=0.004)
    assert OFF_CENTRE.pixels(motion.rays)[:, 0].min() >= 130
    still = still_pixels(motion, OFF_CENTRE)
    assert still[:240, :115].mean() < 0.05
    assert still[:240, 145:240].all()
    mirrored = still_pixels(motion.mirrored(), OFF_CENTRE.flipped())
    assert (mirrored[:, ::-1] == still).mean() > 0.99
