"""The focal length that a photograph records, unless the file shows that it was cropped since.

Editors keep the tag through a crop, which narrows the view, as through a resize, which does not.
"""

from __future__ import annotations

import io
import re
from numbers import Real
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image

from pipeline.data.images import open_image, read_exif
from pipeline.geometry.resize import resize_image

WHOLE = 0.95  # of each side; a slighter crop changes the metres by less than the model's error
_COMPARED_SIDE = 64  # pixels
_SAME_VIEW = 0.85  # correlation of the detail in two pictures
_BLACK = 32  # the bars that pad a thumbnail are darker
_TAG = ExifTags.Base
_DARKTABLE_EDIT = re.compile(rb'darktable:operation="(\w+)"\s+darktable:enabled="(\d)"')


def read_focal_35mm(path: Path) -> float:
    """The 35 mm equivalent. 0 if the file has none, or one from before a crop."""
    with open_image(path) as image:
        exif = read_exif(image)
        focal = _number(exif.get_ifd(ExifTags.IFD.Exif).get(_TAG.FocalLengthIn35mmFilm))
        return 0.0 if focal and _was_cropped(image, exif) else focal


def _was_cropped(image: Image.Image, exif: Image.Exif) -> bool:
    xmp = image.info.get("xmp") or b""
    return (
        _changed_shape(image, exif)
        or _adobe_cropped(xmp)
        or _darktable_cropped(xmp)
        or _thumbnail_shows_more(image, exif)
    )


def _number(tag: Any) -> float:
    return float(tag) if isinstance(tag, Real) else 0.0


def _changed_shape(image: Image.Image, exif: Image.Exif) -> bool:
    """Cameras record the size in one place or two, and an editor may update neither or one."""
    inner = exif.get_ifd(ExifTags.IFD.Exif)
    recorded = (
        (inner.get(_TAG.ExifImageWidth), inner.get(_TAG.ExifImageHeight)),
        (exif.get(_TAG.ImageWidth), exif.get(_TAG.ImageLength)),
    )
    shape, sizes = min(image.size) / max(image.size), (sorted(map(_number, s)) for s in recorded)
    return any(short and abs(short / long - shape) > 0.01 for short, long in sizes)


def _adobe_cropped(xmp: bytes) -> bool:
    """In an original, Lightroom notes a crop too, but as one that it has not applied."""

    def setting(name: bytes, value: bytes) -> bytes | None:
        match = re.search(rb"crs:%s\s*(?:=\s*[\"']|>)(%s)" % (name, value), xmp, re.IGNORECASE)
        return match[1] if match else None

    if not setting(b"HasCrop", b"True") or setting(b"AlreadyApplied", b"False"):
        return False
    sides = (b"Left", b"Top", b"Right", b"Bottom")
    left, top, right, bottom = (float(setting(b"Crop" + s, rb"\d*\.?\d+") or 0) for s in sides)
    return min(right - left, bottom - top) < WHOLE


def _darktable_cropped(xmp: bytes) -> bool:
    """An export holds the history of edits, in which a tool's last entry counts."""
    enabled = dict(_DARKTABLE_EDIT.findall(xmp))
    return b"1" in (enabled.get(b"crop"), enabled.get(b"clipping"))


def _thumbnail_shows_more(image: Image.Image, exif: Image.Exif) -> bool:
    """Many editors keep the camera's thumbnail, in which the picture is then found as a part."""
    thumbnail = _thumbnail(image, exif)
    if thumbnail is None:
        return False
    picture = _small_grey(image, 2 * _COMPARED_SIDE)
    poses = [np.rot90(side, turns).copy() for side in (picture, picture.T) for turns in range(4)]
    detail = _detail(thumbnail)
    if _find(picture, thumbnail.shape[::-1], detail)[0] > _SAME_VIEW:  # the usual case, quickly
        return False
    found = (_find(pose, size, detail) for pose in poses for size in _sizes(pose, thumbnail))
    likeness, window = max(found, key=lambda match: match[0])
    thumbnail[window] = 0
    return likeness > _SAME_VIEW and bool((thumbnail > _BLACK).mean() > 1 - WHOLE**2)


def _thumbnail(image: Image.Image, exif: Image.Exif) -> np.ndarray | None:
    try:
        tags = exif.get_ifd(ExifTags.IFD.IFD1)
        stored = image.info["exif"].removeprefix(b"Exif\0\0")[tags[_TAG.JpegIFOffset] :]
        with Image.open(io.BytesIO(stored), formats=["JPEG"]) as thumbnail:
            return _small_grey(thumbnail, _COMPARED_SIDE)
    except (KeyError, TypeError, OSError):  # there is none, or it is damaged
        return None


def _small_grey(image: Image.Image, side: int) -> np.ndarray:
    image.draft("L", (side, side))  # a JPEG is then decoded at as little as an eighth of its size
    grey = image.convert("L")
    grey.thumbnail((side, side))
    return np.array(grey, np.float32)


def _sizes(picture: np.ndarray, thumbnail: np.ndarray) -> list[tuple[int, int]]:
    """Those at which the picture fits in the thumbnail, down to a quarter of the largest."""
    height, width = picture.shape
    largest = min(thumbnail.shape[0] / height, thumbnail.shape[1] / width)
    zooms = np.geomspace(largest / 4, largest, 50)
    return sorted({(round(width * zoom), round(height * zoom)) for zoom in zooms})


def _find(picture: np.ndarray, size: tuple[int, ...], detail: np.ndarray) -> tuple[float, Any]:
    """The best correlation of the picture, at that size, with a window of `detail`; and that."""
    width, height = (max(1, side) for side in size)
    wanted = _detail(resize_image(picture, (width, height)))
    if wanted.std() < 1:  # a blank view would be found anywhere
        return 0.0, None
    _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(detail, wanted, cv2.TM_CCOEFF_NORMED))
    return likeness, np.s_[y : y + height, x : x + width]


def _detail(grey: np.ndarray) -> np.ndarray:
    """Without the broad gradients, which are alike all over a picture."""
    return cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 2.5)
