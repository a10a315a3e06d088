import struct

import numpy as np
import pytest
from PIL import Image

from blender_gen.errors import Refusal
from pipeline.data.exif_focal import read_focal_35mm
from pipeline.data.images import read_image, read_keepsakes

TURNED = (274, 3, 1, b"\6")  # a tag, its type, its count and its value


def exif(*entries):
    fields = b"".join(struct.pack("<HHI4s", *entry) for entry in entries)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(entries)) + fields + bytes(4)


@pytest.mark.parametrize(
    ("name", "metadata", "shape"),
    [
        ("resolution as text.jpg", exif(TURNED, (282, 2, 3, b"72")), (8, 6, 3)),
        ("unit out of range.jpg", exif(TURNED, (296, 4, 1, b"\xff\xff\xff")), (8, 6, 3)),
        ("junk.png", b"junkjunkjunk", (6, 8, 3)),
        ("junk.webp", b"junkjunkjunk", (6, 8, 3)),
    ],
)
def test_damaged_metadata_does_not_stop_a_picture(tmp_path, name, metadata, shape):
    Image.new("RGB", (8, 6)).save(path := tmp_path / name, exif=metadata)
    assert (read_image(path).shape, read_focal_35mm(path)) == (shape, 0)
    assert read_keepsakes(path)["icc_profile"] == b""


@pytest.mark.parametrize(("alpha", "grey"), [([0, 9, 255], [255, 7, 7]), ([0, 0, 0], [7, 7, 7])])
def test_what_was_erased_stays_hidden_unless_the_alpha_is_unused(tmp_path, alpha, grey):
    Image.fromarray(np.uint8([[[7, 7, 7, a] for a in alpha]])).save(tmp_path / "a.png")
    assert read_image(tmp_path / "a.png").tolist() == [[[value] * 3 for value in grey]]


def test_a_raw_files_thumbnail_is_not_taken_for_the_picture(tmp_path):
    Image.new("RGB", (8, 6)).save(tmp_path / "a.DNG", "TIFF")
    with pytest.raises(Refusal, match="raw file"):
        read_image(tmp_path / "a.DNG")
