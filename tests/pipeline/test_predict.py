import json
import struct
import tracemalloc
import zlib
from functools import partial

import av
import numpy as np
import pytest
from PIL import ExifTags, Image
from typer.testing import CliRunner

import pipeline
from blender_gen.calibration import read_camera
from blender_gen.errors import Refusal
from pipeline.cli import app
from pipeline.data.cameras import CameraChoice
from pipeline.data.depth_files import read_depth, write_exr
from pipeline.data.images import read_image
from pipeline.data.video.clips import find_clips
from pipeline.geometry.camera import Camera
from pipeline.inference.predict_files import find_sources, predict_files
from tests.pipeline.videos import stroll, write_video

FIELDS = {"fx": 800, "fy": 800, "cx": 499.5, "cy": 374.5, "width": 1000, "height": 750}
# By EXIF orientation, what is stored for an upright picture.
STORED = {
    1: lambda image: image,
    2: np.fliplr,
    3: lambda image: np.rot90(image, 2),
    4: np.flipud,
    5: lambda image: image.swapaxes(0, 1),
    6: np.rot90,
    7: lambda image: np.rot90(image, 2).swapaxes(0, 1),
    8: lambda image: np.rot90(image, 3),
}


@pytest.fixture
def image(walk):
    return walk.frame(0).image


def save(image, path, **tags):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update({ExifTags.Base[k]: v for k, v in tags.items()})
    Image.fromarray(image).save(path, exif=exif)
    return path


def test_a_lens_twice_as_long_puts_the_same_picture_twice_as_far(untrained, image):
    model = pipeline.load(untrained / "metric")
    wide, long = (model.predict(image, Camera.from_focal_35mm(f, 128, 96)) for f in (24, 48))
    assert (wide.unit, wide.depth.shape) == ("metres", (96, 128))
    assert long.depth == pytest.approx(2 * wide.depth, rel=1e-3)


@pytest.mark.parametrize(
    ("model", "tags", "unit"),
    [
        ("metric", {"FocalLengthIn35mmFilm": 26}, "metres"),
        ("relative", {"FocalLengthIn35mmFilm": 26}, "relative"),
        ("metric", {}, "relative"),
        ("metric", {"FocalLengthIn35mmFilm": 0}, "relative"),
        ("metric", {"FocalLengthIn35mmFilm": 65535}, "relative"),
        ("metric", {"FocalLengthIn35mmFilm": "26 mm"}, "relative"),
        (
            "metric",
            {"FocalLengthIn35mmFilm": 26, "ExifImageWidth": 9, "ExifImageHeight": 9},
            "relative",
        ),
    ],
)
def test_metres_need_a_metric_model_and_a_focal_length(
    untrained, image, tmp_path, capsys, model, tags, unit
):
    path = save(image, tmp_path / "a.jpg", **tags)
    predict_files([path], tmp_path / "out", untrained / model, CameraChoice())
    assert json.loads((tmp_path / "out/a.json").read_text())["unit"] == unit
    assert read_depth(tmp_path / "out/a.exr").shape == (96, 128)
    assert ("--focal-35mm" in capsys.readouterr().err) == (model == "metric" and unit == "relative")


def test_nothing_is_overwritten_but_a_pictures_own_earlier_result(untrained, image, tmp_path):
    originals = {
        p: p.read_bytes() for p in (save(image, tmp_path / n) for n in ("a.jpg", "a.png", "b.png"))
    }
    for _ in range(2):
        predict_files([tmp_path], tmp_path, untrained / "metric", CameraChoice(fov=60))
        assert {p.name for p in tmp_path.glob("*.exr")} == {"a.jpg.exr", "a.png.exr", "b_depth.exr"}
    assert originals == {path: path.read_bytes() for path in originals}


def test_another_picture_of_the_same_name_keeps_its_own_result(untrained, image, tmp_path, capsys):
    for pixels in (image, image[::-1]):
        path = save(pixels, tmp_path / "a.jpg")
        predict_files([path], tmp_path / "out", untrained / "metric", CameraChoice())
    assert {path.name for path in (tmp_path / "out").glob("*.exr")} == {"a.exr", "a_depth.exr"}
    assert capsys.readouterr().err.count(f"its result is named {tmp_path / 'out/a_depth'}") == 1


def test_a_picture_saved_over_a_preview_is_kept_and_predicted(untrained, image, tmp_path):
    photo = save(image, tmp_path / "a.jpg")
    predict_files([photo], tmp_path, untrained / "metric", CameraChoice())
    edited = save(image[::-1], tmp_path / "a.png").read_bytes()
    for source in (photo, tmp_path):
        predict_files([source], tmp_path, untrained / "metric", CameraChoice())
    assert (tmp_path / "a.png").read_bytes() == edited
    assert (tmp_path / "a.png.exr").exists()


@pytest.mark.parametrize("name", ["a.jpg", "camera.jpg"])
def test_a_photographs_result_is_no_calibration_for_a_clip(untrained, tmp_path, name):
    video, photo = write_video(tmp_path / "a.mov", stroll(2)), save(stroll(2)[0], tmp_path / name)
    predict_files([photo], tmp_path, untrained / "metric", CameraChoice(fov=30))
    assert (tmp_path / name).with_suffix(".json").exists()
    predict_files([video], tmp_path, untrained / "metric", CameraChoice())
    assert json.loads((tmp_path / "a/depth.json").read_text())["camera"] is None


@pytest.mark.parametrize(
    ("name", "text", "counts"),
    [
        ("a.json", '{"title": "a.mov", "creationTime": {"timestamp": "1"}}', False),
        ("a.yaml", "weather: fine", False),
        ("a.json", '{"FX": 900, "fy": 900', True),
        ("a.yml", "focal_length: 4.2", True),
        ("camera.yml", "lens: wide", True),
    ],
)
def test_a_note_beside_a_clip_is_passed_over_but_no_faulty_camera(tmp_path, name, text, counts):
    (tmp_path / "a.mov").touch()
    (tmp_path / name).write_text(text)
    assert find_clips(tmp_path)[0].calibration == (tmp_path / name if counts else None)


def test_a_broken_picture_is_named_and_the_rest_are_done(untrained, image, tmp_path):
    (tmp_path / "a.jpg").write_bytes(save(image, tmp_path / "b.jpg").read_bytes()[:900])
    with pytest.raises(Refusal, match=r"a\.jpg: is not a readable image"):
        predict_files([tmp_path], tmp_path / "out", untrained / "metric", CameraChoice())
    assert [path.name for path in (tmp_path / "out").glob("*.exr")] == ["b.exr"]


def test_a_picture_that_may_not_be_read_stops_no_other(untrained, image, tmp_path, monkeypatch):
    locked, _ = (save(image, tmp_path / name) for name in ("a.jpg", "b.jpg"))

    def guarded(opener, file, *more, **options):
        if str(file) == str(locked):
            raise PermissionError(13, "Permission denied")
        return opener(file, *more, **options)

    for module in ("builtins", "io"):
        monkeypatch.setattr(f"{module}.open", partial(guarded, open))
    with pytest.raises(Refusal, match=r"a\.jpg: .*Permission denied"):
        predict_files([tmp_path], tmp_path / "out", untrained / "metric", CameraChoice())
    assert [path.name for path in (tmp_path / "out").glob("*.exr")] == ["b.exr"]


def test_a_number_is_no_camera(untrained, image):
    with pytest.raises(Refusal, match=r"camera: is 800\.0"):
        pipeline.load(untrained / "metric").predict(image, 800.0)


def save_turned(image, path, orientation, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(STORED[orientation](image)).save(path, exif=exif.tobytes(), **options)
    return path


def test_every_orientation_gives_the_same_upright_depth(untrained, image, tmp_path):
    paths = [save_turned(image, tmp_path / f"{number}.png", number) for number in STORED]
    predict_files(paths, tmp_path / "out", untrained / "metric", CameraChoice(fov=60))
    plain = pipeline.load(untrained / "metric").predict(image, Camera.from_fov(60, 128, 96)).depth
    for number in STORED:
        assert read_depth(tmp_path / f"out/{number}.exr") == pytest.approx(plain, rel=1e-4)


def test_every_kind_of_file_reads_as_the_plain_picture(image, tmp_path):
    grey = image[..., 0]
    plain = np.dstack([grey] * 3)
    picture = Image.fromarray(plain)
    Image.fromarray(grey).save(tmp_path / "grey.png")
    Image.fromarray(grey).convert("P").save(tmp_path / "palette.png")
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    picture.convert("RGBA").save(tmp_path / "alpha.png")
    picture.convert("CMYK").save(tmp_path / "print.jpg", quality=100)
    gain_map = picture.resize((32, 24))
    picture.save(
        tmp_path / "iphone.jpg", "MPO", save_all=True, append_images=[gain_map], quality=100
    )
    save_turned(plain, tmp_path / "turned.HEIC", 6, quality=-1)
    save_turned(plain, tmp_path / "turned.tif", 8)
    save_turned(plain, tmp_path / "turned.avif", 6, quality=100)
    picture.save(tmp_path / "browser.jfif", quality=100)
    assert find_sources(tmp_path) == sorted(tmp_path.iterdir())
    for path in tmp_path.iterdir():
        assert np.abs(read_image(path) - plain.astype(int)).max() <= 2, path.name


@pytest.mark.slow
def test_48_megapixels_give_the_small_pictures_depth(untrained, image, tmp_path):
    Image.fromarray(image.repeat(63, 0).repeat(63, 1)).save(tmp_path / "a.jpg", quality=95)
    predict_files([tmp_path], tmp_path / "out", untrained / "metric", CameraChoice(fov=60))
    plain = pipeline.load(untrained / "metric").predict(image, Camera.from_fov(60, 128, 96)).depth
    depth = read_depth(tmp_path / "out/a.exr")
    assert depth.shape == (6048, 8064)
    assert np.abs(depth[31::63, 31::63] / plain - 1).mean() < 0.002


def test_a_header_past_the_size_limit_is_refused_before_decoding(image, tmp_path):
    png = bytearray(save(image, tmp_path / "a.png").read_bytes())
    png[16:24] = struct.pack(">2I", 15_000, 15_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    write_exr(tmp_path / "a.exr", np.ones((96, 128)))
    window, huge = (struct.pack("<4i", 0, 0, right, 95) for right in (127, 3_000_000))
    (tmp_path / "a.exr").write_bytes((tmp_path / "a.exr").read_bytes().replace(window, huge))
    for read, name in ((read_image, "a.png"), (read_depth, "a.exr")):
        with pytest.raises(Refusal, match=rf"{name}: has over 210,000,000 pixels"):
            read(tmp_path / name)


def test_the_three_formats_agree_and_a_rerun_renews_them_all(untrained, image, tmp_path):
    save(image, tmp_path / "a.jpg")
    command = ["predict", str(tmp_path), "--out", str(tmp_path), "--model", f"{untrained}/metric"]
    for more in ("--fov 90 --format png --format npy", "--fov 60"):
        assert CliRunner().invoke(app, [*command, *more.split()]).exit_code == 0
    names = {"a.jpg", "a.json", "a.png", "a.exr", "a.npy", "a.depth.png"}
    assert {path.name for path in tmp_path.iterdir()} == names
    depth = read_depth(tmp_path / "a.exr")
    assert np.array_equal(np.load(tmp_path / "a.npy"), depth)
    assert read_depth(tmp_path / "a.depth.png", 1000) == pytest.approx(depth, abs=0.00051)


def test_no_output_holds_the_pictures_position(untrained, image, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = b"51N 0E Greenwich"
    secrets = {"exif": exif, "xmp": b"<exif:GPSLatitude>51N 0E Greenwich", "comment": "Greenwich"}
    Image.fromarray(image).save(tmp_path / "a.jpg", **secrets)
    assert (tmp_path / "a.jpg").read_bytes().count(b"Greenwich") == 3
    for command, name in (("predict", ""), ("cloud", "c.ply"), ("bokeh", "b.jpg")):
        places = [f"{tmp_path}/a.jpg", "--out", f"{tmp_path}/out/{name}"]
        result = CliRunner().invoke(app, [command, *places, "--model", f"{untrained}/metric"])
        assert result.exit_code == 0
    outputs = [path.read_bytes() for path in (tmp_path / "out").iterdir()]
    assert len(outputs) == 5
    assert not any(b"Greenwich" in output for output in outputs)


def test_a_video_gives_upright_depth_for_each_frame_and_a_preview(untrained, tmp_path):
    video = write_video(tmp_path / "a.mov", stroll(3), times=[0, 100, 350], rotation=(90,))
    for _ in range(2):
        predict_files([tmp_path], tmp_path, untrained / "metric", CameraChoice(fov=60))
    assert {path.name for path in tmp_path.iterdir()} == {video.name, "a"}
    record = json.loads((tmp_path / "a/depth.json").read_text())
    assert (record["unit"], record["seconds"]) == ("metres", [0, 0.1, 0.35])
    upright, camera = np.rot90(stroll(3)[2]), Camera.from_fov(60, 120, 160)
    expected = pipeline.load(untrained / "metric").predict(upright, camera).depth
    assert read_depth(tmp_path / "a/000002.exr") == pytest.approx(expected, rel=0.01)
    with av.open(tmp_path / "a/preview.mp4") as preview:
        assert [frame.time for frame in preview.decode(video=0)] == pytest.approx([0, 0.1, 0.35])


@pytest.mark.slow
def test_a_video_ten_times_as_long_takes_no_more_memory(untrained, tmp_path):
    peaks = []
    for count in (2, 20, 200):  # the first loads the modules
        video = write_video(tmp_path / f"{count}.mp4", stroll(2) * (count // 2))
        tracemalloc.start()
        predict_files([video], tmp_path, untrained / "metric", CameraChoice())
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 180 * 160 * 120  # bytes; a third of the frames' own


def test_a_calibration_is_read_once_and_fitted_to_each_picture(image, tmp_path):
    (tmp_path / "camera.json").write_text(json.dumps({**FIELDS, "cx": 399.5}))
    choice = CameraChoice(file=tmp_path / "camera.json")
    plain, turned = (save_turned(image, tmp_path / f"{n}.jpg", n) for n in (1, 6))
    assert choice.camera(plain, 2000, 1500) == Camera(1600, 1600, 799.5, 749.5, 2000, 1500)
    (tmp_path / "camera.json").unlink()
    assert choice.camera(turned, 750, 1000) == Camera(800, 800, 374.5, 399.5, 750, 1000)
    with pytest.raises(Refusal, match="another shape"):
        choice.camera(plain, 1920, 1080)


def test_the_generator_reads_a_camera_as_saved_and_refuses_distortion(tmp_path):
    path = tmp_path / "camera.json"
    path.write_text(json.dumps({**FIELDS, "distortion": [0, 0]}).upper(), encoding="utf-8-sig")
    assert read_camera(path).cx == 499.5
    for more in ({"distortion": [0.1]}, {"K1": -0.2}, {"distortion_model": "fisheye"}):
        path.write_text(json.dumps({**FIELDS, **more}))
        with pytest.raises(Refusal, match="has lens distortion"):
            read_camera(path)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"focal_px": 26}, "millimetres"),
        ({"focal_35mm": 4.2}, "equivalent"),
        ({"fov": 1.2}, "degrees"),
        ({"focal_px": float("nan")}, "no lens"),
        ({"fov": 60, "focal_px": 3000}, "only one"),
    ],
)
def test_an_impossible_camera_is_refused(choice, message, tmp_path):
    with pytest.raises(Refusal, match=message):
        CameraChoice(**choice).camera(tmp_path, 4000, 3000)
