import json
from dataclasses import asdict, astuple

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blender_gen.errors import Refusal
from pipeline.data.calibration import Calibration
from pipeline.data.calibration_files import read_calibration
from pipeline.data.cameras import CameraChoice
from pipeline.geometry.camera import Camera
from pipeline.geometry.distortion import Distortion

CENTRED = Camera(400, 400, 399.5, 299.5, 800, 600)
LENS = Camera(210, 200, 165, 113, 320, 240)
BARREL = Distortion((-0.3, 0.1, 0.01, -0.02, -0.01, 0, 0, 0))
PINCUSHION = Distortion((0.2, 0.05, -0.01, 0.02, 0, 0.01, 0, 0))
FISHEYE = Distortion((-0.03, 0.02, -0.01, 0.002), fisheye=True)

ROS = """image_width: 800
image_height: 600
camera_name: front
camera_matrix:
  rows: 3
  cols: 3
  data: [400, 0, 399.5, 0, 400, 299.5, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [0, 0, 0, 0, 0]
"""
ROS_MESSAGE = """height: 600
width: 800
distortion_model: "plumb_bob"
D: []
K: [400.0, 0.0, 399.5, 0.0, 400.0, 299.5, 0.0, 0.0, 1.0]
---
"""
FILES = {
    "camera.json": json.dumps(asdict(CENTRED), indent="\t"),
    "ros.yaml": ROS,
    "message.YML": ROS_MESSAGE,
    "cameras.txt": "# Number of cameras: 1\n1 PINHOLE 800 600 400 400 400 300\n",
    "halved.txt": "7 SIMPLE_RADIAL 400 300 200 200 150 0\n",
    "per_frame.txt": "".join(f"{f} SIMPLE_PINHOLE 800 600 {f} 400 300\n" for f in (403, 399, 400)),
}


def written(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("stated", [{"focal_px": 400}, {"fov": 90}, {"focal_35mm": 17.308}])
def test_each_number_gives_the_same_camera(stated):
    camera = CameraChoice(**stated).calibration(800, 600).camera
    assert astuple(camera) == pytest.approx(astuple(CENTRED))


def test_no_camera_is_assumed():
    assert CameraChoice().calibration(800, 600) is None


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_each_file_gives_the_same_camera(name, mark, newline, tmp_path):
    path = written(tmp_path, name, mark + FILES[name].replace("\n", newline))
    calibration = CameraChoice(file=path).calibration(800, 600)
    assert (calibration.camera, calibration.distortion) == (CENTRED, None)


@pytest.mark.parametrize("name", ["camera.yml", "camera.json"])
@pytest.mark.parametrize("distortion", [BARREL, FISHEYE])
def test_what_opencv_writes_is_read(name, distortion, tmp_path):
    storage = cv2.FileStorage(str(tmp_path / name), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 320)
    storage.write("image_height", 240)
    storage.write("fisheye_model", int(distortion.fisheye))
    storage.write("camera_matrix", LENS.matrix)
    storage.write("distortion_coefficients", np.array([distortion.coefficients[:5]]))
    storage.release()
    text = "\ufeff" + (tmp_path / name).read_text().replace("\n", "\r\n")
    calibration = read_calibration(written(tmp_path, name, text))
    assert (calibration.lens, calibration.distortion) == (LENS, distortion)


@pytest.mark.parametrize(
    ("name", "text", "distortion"),
    [
        ("a.txt", "1 FULL_OPENCV 8 6 5 5 4 3 -.3 .1 .01 -.02 -.01 0 0 0", BARREL),
        ("a.txt", "1 OPENCV_FISHEYE 8 6 5 5 4 3 -.03 .02 -.01 .002", FISHEYE),
        ("a.txt", "1 RADIAL 8 6 5 4 3 .1 .2", Distortion((0.1, 0.2, 0, 0, 0, 0, 0, 0))),
        ("a.yaml", ROS.replace("plumb_bob", "equidistant"), Distortion((0, 0, 0, 0), True)),
        ("a.json", json.dumps({**asdict(LENS), "distortion": BARREL.coefficients[:5]}), BARREL),
    ],
)
def test_distortion_is_read(name, text, distortion, tmp_path):
    assert read_calibration(written(tmp_path, name, text)).distortion == distortion


@pytest.mark.parametrize(
    ("focal", "message"),
    [(4.2, "millimetres, use data.video.focal_35mm"), (0.8, r"normalised.*\(1536\)")],
)
def test_other_units_typed_as_pixels_are_named(focal, message):
    with pytest.raises(Refusal, match=f"^data.video.focal_px: .*{message}"):
        CameraChoice(focal_px=focal, place="data.video").calibration(1920, 1080)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", ROS.replace("400,", "4.2,"), "millimetres"),
        ("a.txt", "1 PINHOLE 800 600 .5 .67 .5 .5", "normalised"),
        ("a.txt", "1 PINHOLE 800 600 400 400 .5 .5", "principal point"),
        ("a.txt", "1 PINHOLE 800 450 400 400 400 225", "another shape"),
        ("a.txt", "1 PINHOLE 600 800 400 400 300 400", "another shape"),
        ("a.txt", "1 FOV 800 600 400 400 400 300 .9", "FOV is not supported"),
        ("a.txt", "1 PINHOLE 800 600 400 400 300", "takes fx, fy, cx, cy"),
        ("a.txt", FILES["cameras.txt"] + "2 PINHOLE 800 600 500 500 400 300", "2 cameras"),
        ("a.txt", "1 SIMPLE_RADIAL 800 600 400 400 300 -30", "no usable picture"),
        ("a.txt", "400 0 399.5 0\n0 400 299.5 0", "COLMAP"),
        ("a.yaml", ROS.replace("plumb_bob", "double_sphere"), "double_sphere is not supported"),
        ("a.yaml", ROS.replace("[0, ", "[0, 0, 0, 0, 0, 0, 0, 0, .1, "), "thin-prism"),
        ("a.yaml", ROS.replace("[400, 0,", "[400, 9,"), "skew"),
        ("a.yaml", ROS.replace("image_width", "across"), "has no 'image_width'"),
        ("a.json", "[]", "not a camera"),
        ("cameras.bin", "", "no known calibration"),
    ],
)
def test_an_unusable_file_is_refused(name, text, message, tmp_path):
    with pytest.raises(Refusal, match=rf"{name}: .*{message}"):
        choice = CameraChoice(file=written(tmp_path, name, text))
        choice.calibration(800, 600).undistort(np.zeros((600, 800), np.uint8))


@pytest.mark.parametrize("name", FILES)
@given(start=st.floats(0, 1), length=st.integers(0, 300), junk=st.text(" \n:[-.0e\0", max_size=3))
def test_a_damaged_file_is_read_or_refused_in_one_line(name, start, length, junk, tmp_path_factory):
    text, at = FILES[name], int(start * len(FILES[name]))
    path = written(tmp_path_factory.getbasetemp(), name, text[:at] + junk + text[at + length :])
    try:
        assert np.isfinite(astuple(read_calibration(path).lens)).all()
    except Refusal as refusal:
        assert str(refusal).startswith(str(path)) and "\n" not in str(refusal)


def recorded_pixels(rays, distortion):
    project = cv2.fisheye.projectPoints if distortion.fisheye else cv2.projectPoints
    points, still = np.dstack([rays[None], np.ones((1, len(rays)))]), np.zeros(3)
    pixels, _ = project(points, still, still, LENS.matrix, np.array(distortion.coefficients))
    return pixels.reshape(-1, 2)


def pixel_grid(width, height):
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)


@pytest.mark.parametrize("distortion", [BARREL, PINCUSHION, FISHEYE])
@pytest.mark.parametrize("size", [(320, 240), (160, 120)])
def test_every_undistorted_pixel_comes_from_where_its_ray_was_recorded(distortion, size):
    calibration, grid = Calibration(LENS, distortion), pixel_grid(*size)
    origins = calibration.undistort(cv2.resize(pixel_grid(320, 240), size)).reshape(-1, 2)
    rays = calibration.camera.resized(*size).rays(grid.reshape(-1, 2))
    assert np.abs(origins - recorded_pixels(rays, distortion)).max() < 0.3


def test_undistorting_crops_no_more_than_it_must():
    assert Calibration(LENS, FISHEYE).camera == LENS
    origins = Calibration(LENS, PINCUSHION).undistort(pixel_grid(320, 240))
    assert min(origins.min(), ((319, 239) - origins).min()) < 1.5


@pytest.mark.parametrize("distortion", [BARREL, PINCUSHION, FISHEYE])
@pytest.mark.parametrize("turns", [1, 2, -1])
def test_turning_and_undistorting_commute(distortion, turns):
    calibration, image = Calibration(LENS, distortion), pixel_grid(320, 240)
    turned = calibration.rotated(turns).undistort(np.rot90(image, turns).copy())
    assert np.abs(turned - np.rot90(calibration.undistort(image), turns)).max() < 0.1


def test_a_calibration_for_stored_frames_is_turned_once(tmp_path):
    upright = Camera(200, 210, 126, 165, 240, 320)
    for lens in (LENS, upright):
        choice = CameraChoice(file=written(tmp_path, "a.json", json.dumps(asdict(lens))))
        assert choice.calibration(240, 320, quarter_turns=-1).camera == upright


def test_a_model_under_another_key_is_honoured_and_a_stray_centre_refused(tmp_path):
    fields = {"fx": 80, "fy": 80, "cx": 48, "cy": 32, "width": 96, "height": 64, "k1": 0.1}
    path = tmp_path / "camera.json"
    path.write_text(json.dumps({**fields, "camera_model": "OPENCV_FISHEYE"}))
    assert read_calibration(path).distortion.fisheye
    path.write_text(json.dumps({**fields, "cx": 475}))
    with pytest.raises(Refusal, match="outside its picture"):
        read_calibration(path)
