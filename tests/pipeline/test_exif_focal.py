"""Which edits leave a photograph its focal length."""

import io
import struct

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from pipeline.data.exif_focal import read_focal_35mm

TAG = ExifTags.Base
PHOTO = Image.fromarray(np.random.default_rng(0).integers(0, 256, (16, 24, 3), np.uint8)).resize(
    (900, 600), Image.Resampling.BICUBIC
)
CROP = 'crs:HasCrop="True" crs:CropLeft="0.2" crs:CropTop="0" crs:CropRight="{}" crs:CropBottom="1"'
EDIT = '<rdf:li darktable:operation="{}"\n darktable:enabled="{}"/>'


def exif_with_thumbnail(thumbnail):
    """Pillow writes none. The three directories start at bytes 8, 26 and 44."""

    def directory(tag, value, following=0):
        return struct.pack("<HHHIII", 1, tag, 4, 1, value, following)

    first, lens = directory(ExifTags.IFD.Exif, 26, 44), directory(TAG.FocalLengthIn35mmFilm, 26)
    return b"Exif\0\0II*\0\x08\0\0\0" + first + lens + directory(TAG.JpegIFOffset, 62) + thumbnail


def jpeg(image):
    image.save(stored := io.BytesIO(), "JPEG")
    return stored.getvalue()


@pytest.mark.parametrize("fit", [ImageOps.contain, ImageOps.pad])
@pytest.mark.parametrize(
    ("edited", "focal"),
    [
        (PHOTO, 26),
        (PHOTO.resize((300, 200)), 26),
        (PHOTO.rotate(90, expand=True), 26),
        (ImageOps.mirror(PHOTO), 26),
        (PHOTO.convert("L").point(lambda value: value**2 // 255), 26),
        (Image.new("RGB", PHOTO.size, "grey"), 26),
        (PHOTO.crop((90, 30, 840, 530)), 0),
        (PHOTO.crop((400, 250, 850, 550)).resize(PHOTO.size), 0),
        (PHOTO.crop((100, 0, 700, 600)).rotate(90), 0),
    ],
)
def test_the_cameras_thumbnail_tells_a_crop_from_other_edits(tmp_path, fit, edited, focal):
    edited.save(tmp_path / "a.jpg", exif=exif_with_thumbnail(jpeg(fit(PHOTO, (160, 120)))))
    assert read_focal_35mm(tmp_path / "a.jpg") == focal


@pytest.mark.parametrize("length", [0, 30, 700])
def test_a_damaged_thumbnail_tells_nothing(tmp_path, length):
    PHOTO.save(tmp_path / "a.jpg", exif=exif_with_thumbnail(jpeg(PHOTO)[:length]))
    assert read_focal_35mm(tmp_path / "a.jpg") == 26


@pytest.mark.parametrize("name", ["a.jpg", "a.webp"])
@pytest.mark.parametrize(
    ("xmp", "focal"),
    [
        (CROP.format(0.8) + ' crs:AlreadyApplied="True"', 0),
        (CROP.format(0.8) + ' crs:AlreadyApplied="False"', 26),
        (CROP.format(1).replace("0.2", "0.01"), 26),
        (CROP.format(0.8).replace("True", "False"), 26),
        ("<crs:HasCrop>True</crs:HasCrop>", 0),
        (EDIT.format("exposure", 1) + EDIT.format("crop", 1), 0),
        (EDIT.format("crop", 1) + EDIT.format("crop", 0) + EDIT.format("exposure", 1), 26),
    ],
)
def test_an_editors_record_of_a_crop_is_believed(tmp_path, name, xmp, focal):
    Image.new("RGB", (9, 6)).save(tmp_path / name, exif=exif_with_thumbnail(b""), xmp=xmp.encode())
    assert read_focal_35mm(tmp_path / name) == focal


@pytest.mark.parametrize(("size", "focal"), [((90, 60), 26), ((60, 90), 26), ((90, 70), 0)])
def test_the_first_recorded_size_counts_though_the_second_was_updated(tmp_path, size, focal):
    exif = Image.Exif()
    exif.update({TAG.ImageWidth: 900, TAG.ImageLength: 600})
    exif.get_ifd(ExifTags.IFD.Exif).update(
        {TAG.FocalLengthIn35mmFilm: 26, TAG.ExifImageWidth: size[0], TAG.ExifImageHeight: size[1]}
    )
    Image.new("RGB", size).save(tmp_path / "a.jpg", exif=exif)
    assert read_focal_35mm(tmp_path / "a.jpg") == focal
