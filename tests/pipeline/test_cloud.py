import numpy as np
import pytest
import torch
import trimesh
from PIL import Image

import pipeline
from blender_gen.errors import Refusal
from pipeline.data.cameras import CameraChoice
from pipeline.geometry.camera import Camera
from pipeline.geometry.resize import resize_bilinear
from pipeline.inference.cloud import coloured_points, write_ply
from pipeline.inference.picture_commands import cloud_file
from pipeline.inference.prediction import Prediction

CAMERA = Camera(300, 280, 150, 100, 320, 240)
FLOOR, WALL, BOARD, SKY = (90, 60, 30), (200, 200, 200), (255, 0, 0), (0, 0, 255)


def yard():
    """A floor 1.5 m down, a low wall at 6 m and a board at 3 m, with a network's soft edges."""
    x, y = np.moveaxis(CAMERA.rays(np.dstack(np.meshgrid(range(320), range(240)))), 2, 0)
    parts = [(np.abs(x) < 0.1) & (np.abs(y) < 0.1), y > 0.25, y > -0.25]
    depth = np.select(parts, [3, 1.5 / y.clip(0.01), 6], 99).astype(np.float32)
    image = np.select([part[..., None] for part in parts], [BOARD, FLOOR, WALL], SKY)
    return image.astype(np.uint8), resize_bilinear(resize_bilinear(depth, (160, 120)), (320, 240))


def test_a_floor_and_a_wall_are_square_with_nothing_strung_between_and_no_sky(tmp_path):
    image, depth = yard()
    points, colours = coloured_points(image, Prediction(depth, "metres", CAMERA, sky=50))
    write_ply(tmp_path / "a.ply", points, colours, "metres")
    cloud = trimesh.load(tmp_path / "a.ply")
    floor, wall, board, sky = (
        cloud.vertices[(cloud.colors[:, :3] == colour).all(axis=1)]
        for colour in (FLOOR, WALL, BOARD, SKY)
    )
    up, out = (np.linalg.eigh(np.cov(plane.T))[1][:, 0] for plane in (floor, wall))
    assert np.degrees(np.arccos(abs(up @ out))) == pytest.approx(90, abs=0.1)
    for values, metres in ((floor[:, 1], 1.5), (wall[:, 2], 6), (board[:, 2], 3)):
        assert np.abs(values / metres - 1).max() < 0.02
    assert len(sky) == 0
    assert len(floor) + len(wall) + len(board) > 0.95 * (image != SKY).any(axis=2).sum()


def test_a_models_far_limit_is_sky_through_any_lens(untrained, walk):
    predictor, image = pipeline.load(untrained / "metric"), walk.frame(0).image
    cameras = [Camera.from_fov(degrees, 128, 96) for degrees in (20, 100)]
    assert all(len(coloured_points(image, predictor.predict(image, c))[0]) for c in cameras)
    with torch.no_grad():
        predictor.model.decoder.heads[0].bias.fill_(-12)
    assert not any(len(coloured_points(image, predictor.predict(image, c))[0]) for c in cameras)


@pytest.mark.parametrize(
    ("model", "fov", "unit"),
    [("metric", 60, b"metres"), ("metric", None, b"relative"), ("relative", 60, b"relative")],
)
def test_a_cloud_says_its_unit_and_keeps_to_its_count(untrained, tmp_path, model, fov, unit):
    Image.fromarray(yard()[0]).save(tmp_path / "a.png")
    cloud_file(
        tmp_path / "a.png", tmp_path / "a.ply", untrained / model, CameraChoice(fov=fov), 5000
    )
    assert b"comment unit: " + unit in (tmp_path / "a.ply").read_bytes()
    assert 4500 < len(trimesh.load(tmp_path / "a.ply").vertices) <= 5000
    with pytest.raises(Refusal, match=r"end it in \.ply"):
        cloud_file(tmp_path / "a.png", tmp_path / "a.png", untrained / model, CameraChoice(), 5000)
