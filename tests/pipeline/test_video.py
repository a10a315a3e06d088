import json
import re
import shutil
from dataclasses import asdict, astuple

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from blender_gen.errors import Refusal
from pipeline.data.cameras import CameraChoice
from pipeline.data.packed import PackedSet
from pipeline.data.packing import pack
from pipeline.data.video import selection, survey
from pipeline.data.video.check import check_clip
from pipeline.data.video.dataset import Videos
from pipeline.data.video.footage import Moment
from pipeline.geometry.camera import Camera
from tests.pipeline.clips import rendered_clip
from tests.pipeline.videos import CAMERA, add_to_track, lens_table, stroll, view, write_video


@pytest.fixture
def unestimated(monkeypatch):
    """For tests that are not about the focal estimate, which takes most of the time."""
    monkeypatch.setattr(survey, "estimate_focal", lambda *runs: None)


def choose(images, rate=10, parallax=4):
    """The frame numbers of each unbroken stretch, and the counts of the other frames."""
    moments = (Moment(n / rate, lambda _, image=image: image) for n, image in enumerate(images))
    selector = selection.Selector(parallax, lambda moment: moment.image(None))
    assert len(list(selector.choose(moments))) == len(selector.keys)
    runs = [[selector.keys[i].number for i in run] for run in selection.find_runs(selector.keys)]
    assert sum(map(len, runs)) + selector.dropped().total() == len(images)
    return runs, selector.dropped()


def read(root, **settings):
    source = Videos(root=str(root), **settings).read()
    return source, [frame() for frame in source.frames]


def test_the_same_walk_at_10_and_60_fps_gives_similar_steps():
    (slow,), _ = choose(stroll(13, 10), 10)
    (fast,), dropped = choose(stroll(73, 60), 60)
    assert np.median(np.diff(fast)) / 60 == pytest.approx(np.median(np.diff(slow)) / 10, rel=0.35)
    assert set(dropped) == {selection.BETWEEN}


def test_turning_while_walking_does_not_count_as_parallax():
    (straight,), _ = choose(stroll(40, 60), 60)
    turning, _ = choose([view(n / 60, yaw=n / 80) for n in range(40)], 60)
    steps = np.concatenate([np.diff(run) for run in turning])
    assert np.median(steps) == pytest.approx(np.median(np.diff(straight)), abs=1)


@pytest.mark.parametrize(("pause", "stretches"), [(12, 1), (45, 2)])
def test_a_stop_is_dropped_and_a_long_one_ends_the_stretch(pause, stretches):
    walk = stroll(10)
    runs, dropped = choose(walk[:5] + [walk[4]] * pause + walk[5:])
    assert len(runs) == stretches
    assert all(sum(4 <= number <= 4 + pause for number in run) == 1 for run in runs)
    assert pause - selection.MAX_STRIDE <= dropped[selection.STILL] <= pause


@pytest.mark.parametrize("rate", [10, 60])
@pytest.mark.parametrize("after", [{"scene": 1, "x": 0.0}, {"scene": 0, "x": 1.3}])
def test_no_triplet_spans_a_cut(rate, after):
    count = rate * 6 // 10
    second = [view(after["x"] + n / rate, scene=after["scene"]) for n in range(count)]
    (before, later), _ = choose(stroll(count, rate) + second, rate)
    assert before[-1] < count <= later[0]


def passer_by(image, number):
    image = image.copy()
    image[30:, 4 * number : 4 * number + 40] = view(scene=1)[:90, :40]
    return image


@pytest.mark.parametrize(
    ("film", "reason"),
    [
        (lambda n: view(), selection.STILL),
        (lambda n: passer_by(view(), n), selection.STILL),
        (lambda n: view(yaw=n / 40), selection.TURNING),
        (lambda n: view(zoom=1.03**n), selection.TURNING),
        (lambda n: np.zeros_like(view()), selection.LOST),
    ],
    ids=["tripod", "passer-by", "pan", "zoom", "black"],
)
def test_a_clip_without_parallax_is_refused_with_how_to_film(tmp_path, film, reason):
    path = write_video(tmp_path / "a.mp4", [film(number) for number in range(20)])
    with pytest.raises(Refusal, match=rf"a\.mp4: has no parallax \(frames: \d+ {reason}.*walk or"):
        check_clip(path, CameraChoice())


def test_several_cameras_and_bad_clips_in_one_tree(tmp_path, capsys, unestimated):
    root, wide = tmp_path / "clips", Camera(120.0, 121.0, 85.0, 44.0, 176, 96)
    write_video(root / "phone/walk.mp4", stroll(5))
    write_video(root / "dash/drive.mkv", stroll(4, camera=wide))
    (root / "dash/camera.json").write_text(json.dumps(asdict(wide.resized(352, 192))))
    write_video(root / "tripod.mp4", [view()] * 4)
    (root / "broken.mp4").write_bytes((root / "phone/walk.mp4").read_bytes()[:5000])
    source, frames = read(root, fov=60)
    assert Videos(root=str(root)).recordings() == {"walk", "drive", "tripod", "broken"}
    assert source.triplets == [(0, 1, 2), (1, 2, 3), (4, 5, 6), (5, 6, 7), (6, 7, 8)]
    assert astuple(frames[0].camera) == pytest.approx(astuple(wide))
    assert astuple(frames[-1].camera) == pytest.approx(astuple(CAMERA))
    assert re.findall(r"Left out .*?(\w+)\.mp4", capsys.readouterr().out) == ["broken", "tripod"]


def test_each_clip_of_a_tree_is_a_scene_of_its_own(tmp_path, unestimated):
    for name in ("a.mp4", "b.mp4"):
        write_video(tmp_path / "clips/day" / name, stroll(4))
    _, frames = read(tmp_path / "clips", fov=60)
    scenes = {frame.name.partition("/")[0] for frame in frames}
    assert scenes == {"clips > day > a.mp4", "clips > day > b.mp4"}


def test_packing_recovers_the_sideways_step(tmp_path, unestimated):
    path = write_video(tmp_path / "a.mp4", stroll(3, camera=CAMERA.resized(320, 240)))
    source, frames = read(path, fov=60, pixels=160 * 120)
    assert astuple(frames[0].camera) == pytest.approx(astuple(CAMERA))
    pack(source, tmp_path / "packed")
    step = PackedSet(tmp_path / "packed").motion(0).transforms[1, :3, 3]
    assert step / np.linalg.norm(step) == pytest.approx([-1, 0, 0], abs=0.1)


@pytest.mark.parametrize("calibrated", ["upright", "stored"])
def test_the_camera_of_a_rotated_clip_is_rotated_once(tmp_path, calibrated, unestimated):
    upright = Camera(140.0, 130.0, 70.0, 64.0, 160, 120)
    stored = Camera(130.0, 140.0, 119 - 64.0, 70.0, 120, 160)
    images = [np.rot90(image, -1) for image in stroll(3, camera=upright)]
    path = write_video(tmp_path / "a.MOV", images, rotation=(90,))
    camera = upright if calibrated == "upright" else stored
    (tmp_path / "a.json").write_text(json.dumps(asdict(camera)))
    assert astuple(read(path)[1][0].camera) == pytest.approx(astuple(upright))
    assert Videos(root=str(path)).inputs() == [path, tmp_path / "a.json"]


def test_a_distorted_clip_is_undistorted(tmp_path, unestimated):
    coefficients = np.array([-0.25, 0.05, 0, 0, 0])
    pixels = np.stack(np.meshgrid(np.arange(160.0), np.arange(120.0)), -1).reshape(-1, 1, 2)
    large = Camera.from_focal_px(CAMERA.fx, 240, 180)
    seen = cv2.undistortPoints(pixels, CAMERA.matrix, coefficients, P=large.matrix)
    lookup = seen.reshape(120, 160, 2).astype(np.float32)
    images = [cv2.remap(image, lookup, None, cv2.INTER_CUBIC) for image in stroll(3, camera=large)]
    path = write_video(tmp_path / "a.mp4", images)
    file = cv2.FileStorage(str(tmp_path / "a.yaml"), cv2.FILE_STORAGE_WRITE)
    values = {"camera_matrix": CAMERA.matrix, "distortion_coefficients": coefficients}
    for key, value in {**values, "image_width": 160, "image_height": 120}.items():
        file.write(key, value)
    file.release()
    frame = read(path)[1][0]
    assert np.abs(frame.image - view(camera=frame.camera).astype(float)).mean() < 6


def test_settings_come_before_metadata_and_nothing_is_assumed(tmp_path, unestimated):
    path = write_video(tmp_path / "a.mov", stroll(3))
    with pytest.raises(Refusal, match=r"a\.mov: .*does not determine one; state its field of view"):
        read(path)
    add_to_track(path, lens_table(b"27"))
    assert read(path)[1][0].camera.fx == pytest.approx(27 * 200 / 43.27)
    assert read(path, focal_px=150)[1][0].camera.fx == 150


def test_a_frame_folder_takes_its_camera_from_exif(tmp_path, unestimated):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 30
    for number, image in enumerate(stroll(4)):
        Image.fromarray(image).save(tmp_path / f"{number}.jpg", exif=exif, quality=95)
    (tmp_path / "4.jpg").write_bytes((tmp_path / "3.jpg").read_bytes()[:2000])
    report = check_clip(tmp_path, CameraChoice())
    assert "2 triplets" in report and "139 px (fov 60.0), from its metadata" in report
    assert "4.jpg is not a readable image" in report


def test_only_new_and_changed_clips_are_surveyed_again(tmp_path, monkeypatch, unestimated):
    surveyed, original = [], survey._survey

    def counting(footage, *rest):
        surveyed.append(footage.clip.stem)
        return original(footage, *rest)

    monkeypatch.setattr(survey, "_survey", counting)
    for name in "ab":
        write_video(tmp_path / f"clips/{name}.mp4", stroll(3))
    read(tmp_path / "clips", fov=60)
    moved = shutil.copytree(tmp_path / "clips", tmp_path / "disk/clips")
    write_video(moved / "b.mp4", stroll(4))
    assert len(read(moved, fov=62)[0].triplets) == 3
    assert sorted(surveyed) == ["a", "b", "b"]
    read(moved / "a.mp4", fov=60, parallax=3)
    assert len(surveyed) == 4


@pytest.mark.slow
def test_a_rendered_walk_tells_its_focal_length_and_contradicts_a_wrong_one(tmp_path, capsys):
    images, camera = rendered_clip()
    path = write_video(tmp_path / "walk.mp4", images)
    assert read(path)[1][0].camera.fx == pytest.approx(camera.fx, rel=0.1)
    assert "estimated from its motion" in capsys.readouterr().out
    assert read(path, focal_px=camera.fx)[0].triplets
    with pytest.raises(Refusal, match=r"its motion shows a focal length of \d+ px.*phones crop"):
        read(path, focal_px=camera.fx / 1.3)
    assert read(path, focal_px=camera.fx / 1.3, check_focal=False)[0].triplets
