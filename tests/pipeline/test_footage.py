from fractions import Fraction

import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorTrc
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from blender_gen.errors import Refusal
from pipeline.data.video import quicktime, tone
from pipeline.data.video.clips import Unusable, find_clips
from pipeline.data.video.footage import open_footage
from tests.pipeline.videos import box, lens_table, stroll, view, write_video


def decode(path):
    (clip,) = find_clips(path)
    footage = open_footage(clip)
    return footage, [moment.image(footage.size) for moment in footage.moments()]


def difference(first, second):
    return np.abs(first.astype(float) - second).mean()


def iphone_boxes(value=b"27", kind=1):
    track = box(b"trak", box(b"tkhd", bytes(84)), lens_table(value, kind))
    return box(b"ftyp", b"qt  ") + box(b"mdat", bytes(40)) + box(b"moov", box(b"trak"), track)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_rotation_tag_makes_the_frames_upright(tmp_path, turns, mirrored):
    upright = view()
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -turns)
    path = write_video(tmp_path / "a.MOV", [stored] * 2, rotation=(90 * turns, mirrored))
    footage, images = decode(path)
    assert footage.size == (160, 120)
    assert difference(images[0], upright) < 6


def test_a_variable_frame_rate_gives_each_frame_once(tmp_path):
    images, times = stroll(6), [0, 17, 33, 400, 1400, 1433]
    footage, decoded = decode(write_video(tmp_path / "a.mp4", images, 60, times))
    assert [round(1000 * moment.seconds) for moment in footage.moments()] == times
    assert all(difference(*pair) < 6 for pair in zip(images, decoded, strict=True))
    assert not footage.damage


def test_pixels_are_made_square(tmp_path):
    squeezed = np.asarray(Image.fromarray(view()).resize((120, 120)))
    path = write_video(tmp_path / "a.mp4", [squeezed] * 2, sample_aspect_ratio=Fraction(4, 3))
    assert difference(decode(path)[1][0], view()) < 6


def test_the_hdr_curves_give_the_standard_levels():
    grey = np.ones((1, 3))
    assert tone.hlg_nits(0.75 * grey) == pytest.approx(203, rel=0.01)
    assert tone.hlg_nits(grey) == pytest.approx(1000, rel=0.01)
    assert tone.pq_nits(0.5806 * grey) == pytest.approx(203, rel=0.01)
    assert tone.pq_nits(grey) == pytest.approx(10_000)
    levels = tone.to_srgb(np.array([0, 0.18 * 203, 203, 400, 10_000])[:, None] * grey)[:, 1]
    assert levels[:2].tolist() == [0, 118] and levels[2] < levels[3] < levels[4]


def hlg_signal(nits):
    luminance = nits @ (0.2627, 0.678, 0.0593) / 1000
    scene = nits / 1000 / luminance[..., None] ** (0.2 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


def pq_signal(nits):
    power = (nits / 10_000) ** (2610 / 16384)
    return ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)


@pytest.mark.parametrize(
    ("curve", "encode"), [(ColorTrc.ARIB_STD_B67, hlg_signal), (ColorTrc.SMPTE2084, pq_signal)]
)
def test_ten_bit_hevc_is_toned_to_srgb(tmp_path, curve, encode):
    colours = np.array([[[200, 60, 50], [60, 160, 80]], [[50, 70, 190], [118, 118, 118]]])
    to_bt2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    nits = 203 * ((colours / 255 + 0.055) / 1.055) ** 2.4 @ np.transpose(to_bt2020)
    signal = np.round(65535 * encode(nits)).astype(np.uint16).repeat(32, 0).repeat(32, 1)
    tags = {"color_trc": curve, "color_primaries": ColorPrimaries.BT2020, "colorspace": 9}
    path = tmp_path / "IMG_1.MOV"
    write_video(path, [signal] * 4, codec="libx265", pix_fmt="yuv420p10le", **tags)
    assert np.abs(decode(path)[1][0][16::32, 16::32] - colours).max() <= 4


@pytest.mark.parametrize(("value", "kind"), [(b"27", 1), (b"27.0", 1), (b"\0\0\0\x1b", 21)])
def test_an_iphones_focal_length_is_found_in_its_track(tmp_path, value, kind):
    (tmp_path / "a.mov").write_bytes(iphone_boxes(value, kind))
    assert quicktime.read_focal_35mm(tmp_path / "a.mov") == 27


@settings(max_examples=150)
@given(length=st.integers(1, 500), at=st.integers(0, 499), byte=st.integers(0, 255))
def test_damaged_metadata_never_raises(tmp_path_factory, length, at, byte):
    data, path = bytearray(iphone_boxes()), tmp_path_factory.getbasetemp() / "damaged.mov"
    path.write_bytes(data[: min(length, len(data) - 1)])
    assert quicktime.read_focal_35mm(path) == 0
    data[at % len(data)] = byte
    path.write_bytes(data)
    assert 0 <= quicktime.read_focal_35mm(path) < 2**16


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", None)]
)
def test_a_truncated_video_is_named_and_its_start_is_used(tmp_path, name, options):
    images = stroll(20)
    path = write_video(tmp_path / name, images, options=options)
    assert not decode(path)[0].damage
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    footage, decoded = decode(path)
    assert list(footage.damage) == [name] and 3 < len(decoded) < 12
    assert all(difference(*pair) < 6 for pair in zip(images, decoded, strict=False))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_corrupt_video_is_refused_or_read_in_part(tmp_path, name):
    path, random = write_video(tmp_path / name, stroll(4)), np.random.default_rng(0)
    whole, refused = path.read_bytes(), 0
    for trial in range(30):
        data = np.frombuffer(whole, np.uint8).copy()
        data[random.integers(-800, 800, 6)] = random.integers(0, 256, 6)
        path.write_bytes(data[: trial * len(data) // 15])
        try:
            assert len(decode(path)[1]) <= 4
        except Unusable as refusal:
            assert name in str(refusal) and "\n" not in str(refusal)
            refused += 1
    assert 0 < refused < 30


def test_frames_come_in_natural_order_without_litter(tmp_path):
    folder = tmp_path / "été à Nîmes"
    (folder / "__MACOSX").mkdir(parents=True)
    for number in range(1, 12):
        name = f"vue {number}.{'JPG' if number % 2 else 'jpg'}"
        Image.new("L", (16, 12), 20 * number).save(folder / name)
        for litter in (f"._{name}", f"__MACOSX/{name}", ".DS_Store", "Thumbs.db"):
            (folder / litter).write_bytes(b"litter")
    (folder / "vue 1.JPG").write_bytes((folder / "vue 1.JPG").read_bytes()[:200])
    Image.new("L", (12, 12)).save(folder / "vue 5.JPG")
    footage, images = decode(folder)
    assert [image[0, 0, 0] // 20 for image in images] == [2, 3, 4, 6, 7, 8, 9, 10, 11]
    assert list(footage.damage) == ["vue 1.JPG", "vue 5.JPG"]


def test_a_clip_takes_the_nearest_calibration(tmp_path):
    names = "a.mp4 a.yaml b.mp4 camera.json dash/cameras.txt dash/day/c.MOV d/1.png d/2.png d/3.png"
    for path in (tmp_path / "clips" / name for name in names.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    found = {clip.stem: clip.calibration.name for clip in find_clips(tmp_path / "clips")}
    assert found == {"a": "a.yaml", "b": "camera.json", "c": "cameras.txt", "d": "camera.json"}


def test_a_folder_without_clips_is_refused(tmp_path):
    with pytest.raises(Refusal, match="holds no clip; give a video file"):
        find_clips(tmp_path)


def test_frames_beside_a_video_are_a_clip_but_its_thumbnail_is_not(tmp_path):
    for name in ("1.jpg", "2.jpg", "3.jpg", "preview.jpg", "preview.mp4"):
        (tmp_path / name).touch()
    found = [[path.name for path in clip.files] for clip in find_clips(tmp_path)]
    assert found == [["preview.mp4"], ["1.jpg", "2.jpg", "3.jpg"]]
