"""Reading photographs as people save them."""

from __future__ import annotations

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, PngImagePlugin

from blender_gen.errors import Refusal

JPEG_SUFFIXES, LOSSLESS_SUFFIXES = {".jpg", ".jpeg", ".jfif"}, {".png", ".tif", ".tiff", ".bmp"}
IMAGE_SUFFIXES = {*JPEG_SUFFIXES, *LOSSLESS_SUFFIXES, ".heic", ".heif", ".avif", ".webp"}
MAX_PIXELS = 210_000_000  # the largest phone sensors have 200 million
MADE_BY = "fathom predict"
_EXIF = ExifTags.IFD.Exif
_DATE_TAGS = (ExifTags.Base.DateTimeOriginal, ExifTags.Base.OffsetTimeOriginal)
_QUARTER_TURNS = {3: 2, 6: 3, 8: 1}  # by EXIF orientation
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow refuses at twice this, and only warns before
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", "Corrupt EXIF data")


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


def is_photograph(path: Path) -> bool:
    """A picture, and neither the preview nor the depth of an earlier prediction."""
    return is_picture(path) and not (path.suffix == ".png" and _is_marked(path))


def write_marked_png(path: Path, image: Image.Image) -> None:
    """One that `is_photograph` will pass over."""
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Software", MADE_BY)
    image.save(path, compress_level=1, pnginfo=notes)


def _is_marked(path: Path) -> bool:
    with suppress(Refusal), open_image(path) as image:
        return image.info.get("Software") == MADE_BY
    return False


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            # Most raw formats are TIFF files, of which Pillow would read only the thumbnail.
            if image.format == "TIFF" and path.suffix.lower() not in IMAGE_SUFFIXES:
                raise Refusal(f"{path}: looks like a camera's raw file; develop it to JPEG or TIFF")
            yield image
    except Image.DecompressionBombError:
        raise Refusal(f"{path}: has over {MAX_PIXELS:,} pixels; scale it down") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = " ".join(str(error).split())
        raise Refusal(f"{path}: is not a readable image ({cause}); replace it") from None


def read_exif(image: Image.Image) -> Image.Exif:
    """Damaged metadata is no reason to refuse a picture."""
    try:
        return image.getexif()
    except (SyntaxError, struct.error):
        return Image.Exif()


def read_image(path: Path) -> np.ndarray:
    """(H, W, 3) uint8, upright."""
    with open_image(path) as image:
        image.load()
        # Pillow's `exif_transpose` also rewrites the EXIF, and fails on any tag of a wrong type.
        turn = _TO_UPRIGHT.get(read_exif(image).get(ExifTags.Base.Orientation, 1))
        image = image if turn is None else image.transpose(turn)
        if image.mode == "F":
            raise Refusal(f"{path}: holds floats of no known range; save it with 8 or 16 bits")
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            image = _without_hidden_pixels(image.convert("RGBA"))
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _without_hidden_pixels(image: Image.Image) -> Image.Image:
    """What was erased often keeps its colour, which no output may bring back. It turns white."""
    alpha = image.getchannel("A")
    if alpha.getbbox():  # some programs leave an unused alpha channel at 0
        image.paste("white", mask=alpha.point([255] + [0] * 255))
    return image


def read_quarter_turns(path: Path) -> int:
    """Counter-clockwise, from the stored picture to the upright one."""
    with open_image(path) as image:
        orientation = read_exif(image).get(ExifTags.Base.Orientation, 1)
        return _QUARTER_TURNS.get(image.info.get("original_orientation") or orientation, 0)


def read_keepsakes(path: Path) -> dict[str, Any]:
    """What an edited copy keeps, as options of `Image.save`: the colour profile and the date.

    All else is left behind, since the place may be in the EXIF, a maker's note or the XMP.
    """
    with open_image(path) as image:
        profile, tags = image.info.get("icc_profile") or b"", read_exif(image).get_ifd(_EXIF)
    exif = Image.Exif()
    dates = {int(tag): tags[tag] for tag in _DATE_TAGS if isinstance(tags.get(tag), str)}
    exif.get_ifd(_EXIF).update(dates)
    is_for_rgb = profile[16:20] == b"RGB "  # grey and CMYK are read as sRGB
    return {"exif": exif.tobytes(), "icc_profile": profile if is_for_rgb else b""}
