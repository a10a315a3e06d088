import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms
from typer.testing import CliRunner

from pipeline.cli import app
from pipeline.geometry.camera import Camera
from pipeline.inference.bokeh import ThinLens, bokeh
from pipeline.inference.focus import subject_distance


def blurred(grey, depth, focus, radius):
    """With the lens that gives `radius` pixels for each half dioptre."""
    camera = Camera.from_focal_35mm(50, *grey.shape[::-1])
    lens = ThinLens(camera, ThinLens(camera, 1, focus).radius_per_dioptre / 2 / radius, focus)
    return bokeh(np.dstack([np.uint8(grey)] * 3), np.float32(depth), lens)[..., 1]


def test_the_disc_has_the_size_that_optics_gives():
    # 50 mm at f/2 has a 25 mm aperture. Focused at 2 m, the horizon's disc is 25/2000 radians wide.
    lens = ThinLens(Camera.from_focal_35mm(50, 3600, 2400), 2, 2)
    assert lens.radius(np.array([np.inf, 2, 1])) == pytest.approx([31.25, 0, -31.25], rel=1e-3)


@pytest.mark.parametrize("width", [400, 2101])
def test_a_white_subject_on_black_stays_sharp_with_no_halo(width):
    grey = np.zeros((301, width), np.uint8)
    cv2.circle(grey, (200, 150), 80, 255, -1, cv2.LINE_AA)
    result = blurred(grey, np.where(grey > 127, 1, 2), focus=1, radius=12)
    around = np.ones((5, 5), np.uint8)
    assert (result[grey == 255] == 255).all()
    assert result[cv2.dilate(grey, around) == 0].max() <= 4


def test_a_small_light_becomes_an_even_disc_brighter_than_its_clipped_value_gives():
    grey = np.zeros((300, 400))
    grey[149:152, 199:202] = 255
    result = blurred(grey, np.full(grey.shape, 2), focus=1, radius=12)
    distance = np.hypot(*np.subtract(np.indices(grey.shape), [[[150]], [[200]]]))
    assert np.ptp(result[distance < 8]) <= 2
    assert result[150, 200] > 70  # nine white pixels over the disc would give 39
    assert result[distance > 16].max() == 0


@pytest.mark.parametrize("width", [400, 2100])
def test_light_is_mixed_linearly(width):
    stripes = np.tile([0, 255], (100, width // 2))
    result = blurred(stripes, np.full(stripes.shape, 2), focus=1, radius=10)
    assert np.abs(result - 188.0).max() <= 2


def test_a_blurred_foreground_spreads_over_the_subject_and_thins_at_its_own_edge():
    near = np.tile(np.arange(400) < 200, (100, 1))
    result = blurred(np.where(near, 200, 0), np.where(near, 1, 2), focus=2, radius=12)[50]
    half_light = 146
    assert np.mean(result[199:201]) == pytest.approx(half_light, abs=10)
    assert (result[185], result[215]) == (200, 0)
    assert result[192] < 195 and result[207] > 40
    assert (np.diff(result.astype(int)) <= 0).all()


def test_a_slope_through_focus_shows_no_seam():
    depth = np.tile(np.geomspace(0.5, 20, 400), (100, 1))
    assert (blurred(np.full(depth.shape, 140), depth, focus=1, radius=6) == 140).all()


def test_the_focus_is_on_a_face_beside_the_middle_not_on_the_floor_or_the_wall():
    rows, columns = np.indices((300, 400))
    depth = np.minimum(200 / (rows - 149.5).clip(1), 7).astype(np.float32)
    depth[(abs(columns - 130) < 35) & (rows > 110) & (rows < 250)] = 1.9
    depth[np.hypot(columns - 130, rows - 80) < 32] = 2
    assert subject_distance(depth) == pytest.approx(2)


@pytest.fixture
def run(untrained, tmp_path):
    def run(*more, out="b.jpg"):
        places = [f"{tmp_path}/a.jpg", "--out", f"{tmp_path}/{out}"]
        return CliRunner().invoke(app, ["bokeh", *places, "--model", f"{untrained}/metric", *more])

    return run


@pytest.mark.parametrize(
    "name", ["b.jpg", "b.png", "b.webp", "b.tif", "b.heic", "b.avif", "b.jfif"]
)
def test_the_copy_is_upright_with_its_profile_and_says_what_lens_it_assumed(run, tmp_path, name):
    profile, exif = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (128, 96), "teal").save(tmp_path / "a.jpg", exif=exif, icc_profile=profile)
    assert "a normal lens (50 mm) is assumed" in run("--focus", "0.5,0.5", out=name).output
    with Image.open(tmp_path / name) as copy:
        assert (copy.size, copy.info["icc_profile"]) == ((96, 128), profile)
        assert copy.getexif().get(ExifTags.Base.Orientation, 1) == 1


def test_bad_options_are_refused_and_the_picture_is_never_replaced(run, tmp_path):
    Image.new("RGB", (128, 96)).save(tmp_path / "a.jpg")
    assert "the picture itself" in str(run(out="a.jpg").exception)
    assert "outside the upright 128x96" in str(run("--focus", "50,100").exception)
    assert "give X,Y" in str(run("--focus", "face").exception)
    assert "use 0.1 to 64" in str(run("--f-number", "0").exception)
    assert [path.name for path in tmp_path.iterdir()] == ["a.jpg"]
    Image.new("RGB", (17_000, 8)).save(tmp_path / "a.jpg")
    assert "at most 16383 pixels a side" in str(run(out="b.webp").exception)
