"""Reading photographs as people save them."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from blender_gen.errors import Refusal

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".heic", ".heif", ".webp", ".tif", ".tiff", ".bmp"}
MAX_PIXELS = 210_000_000  # the largest phone sensors have 200 million
_EXIF = ExifTags.IFD.Exif
_DATE_TAGS = (ExifTags.Base.DateTimeOriginal, ExifTags.Base.OffsetTimeOriginal)
_QUARTER_TURNS = {3: 2, 6: 3, 8: 1}  # by EXIF orientation
_LENS_TAGS = ("FocalLengthIn35mmFilm", "ExifImageWidth", "ExifImageHeight")

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow refuses at twice this, and only warns before
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    except Image.DecompressionBombError:
        raise Refusal(f"{path}: has over {MAX_PIXELS:,} pixels; scale it down") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise Refusal(f"{path}: is not a readable image ({error}); replace it") from None


def read_image(path: Path) -> np.ndarray:
    """(H, W, 3) uint8, upright."""
    with _opened(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "F":
            raise Refusal(f"{path}: holds floats of no known range; save it with 8 or 16 bits")
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def read_quarter_turns(path: Path) -> int:
    """Counter-clockwise, from the stored picture to the upright one."""
    with _opened(path) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        return _QUARTER_TURNS.get(image.info.get("original_orientation") or orientation, 0)


def read_keepsakes(path: Path) -> dict[str, Any]:
    """What an edited copy keeps, as options of `Image.save`: the colour profile and the date.

    All else is left behind, since the place may be in the EXIF, a maker's note or the XMP.
    """
    with _opened(path) as image:
        profile, tags = image.info.get("icc_profile") or b"", image.getexif().get_ifd(_EXIF)
    exif = Image.Exif()
    dates = {int(tag): tags[tag] for tag in _DATE_TAGS if isinstance(tags.get(tag), str)}
    exif.get_ifd(_EXIF).update(dates)
    is_for_rgb = profile[16:20] == b"RGB "  # grey and CMYK are read as sRGB
    return {"exif": exif.tobytes(), "icc_profile": profile if is_for_rgb else b""}


def read_focal_35mm(path: Path) -> float:
    """The file's 35 mm equivalent focal length. 0 if it has none, or was cropped since."""
    with _opened(path) as image:
        exif, size = image.getexif().get_ifd(_EXIF), sorted(image.size)
    tags = (exif.get(ExifTags.Base[name]) for name in _LENS_TAGS)
    focal, *recorded_size = (float(tag) if isinstance(tag, Real) else 0.0 for tag in tags)
    short, long = sorted(recorded_size)
    return 0.0 if short and abs(short / long - size[0] / size[1]) > 0.01 else focal
