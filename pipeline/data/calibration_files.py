"""Calibrations as files: Fathom's JSON, OpenCV's and ROS's YAML, and COLMAP's cameras.txt."""

from __future__ import annotations

import re
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML, YAMLError

from blender_gen.calibration import (
    DISTORTION_KEY,
    JSON_FORM,
    Document,
    json_values,
    lower_keys,
    named_lens,
    require_pixels,
)
from blender_gen.errors import Refusal
from pipeline.data.calibration import Calibration
from pipeline.data.images import MADE_BY
from pipeline.geometry.camera import Camera
from pipeline.geometry.distortion import Distortion

_STANDARD = ["k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"]
_FISHEYE = ["k1", "k2", "k3", "k4"]
_IS_FISHEYE = {
    "plumb_bob": False,
    "rational_polynomial": False,
    "equidistant": True,
    "fisheye": True,
    "pinhole": False,
    "opencv": False,
    "opencv_fisheye": True,
}
_COLMAP_PARAMETERS = {
    "SIMPLE_PINHOLE": "f cx cy",
    "PINHOLE": "fx fy cx cy",
    "SIMPLE_RADIAL": "f cx cy k1",
    "RADIAL": "f cx cy k1 k2",
    "OPENCV": "fx fy cx cy k1 k2 p1 p2",
    "FULL_OPENCV": "fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6",
    "SIMPLE_RADIAL_FISHEYE": "f cx cy k1",
    "RADIAL_FISHEYE": "f cx cy k1 k2",
    "OPENCV_FISHEYE": "fx fy cx cy k1 k2 k3 k4",
}
_COLMAP_TOLERANCE = 0.02  # of the focal length, between cameras that count as one
_MAX_SKEW = 0.002  # of the focal length: a pixel at the edge of a 1000-pixel picture
_CAMERA_WORDS = re.compile(
    rb"""\b(fx|fy|k|fov|focal\w*|camera_?matrix|intrinsics?)["']?\s*:""", re.IGNORECASE
)


class _Unsupported(Exception):
    """A well-formed file that cannot be used. The message is the cause and the remedy."""


def is_meant_as_calibration(path: Path) -> bool:
    """Other programs leave notes beside a clip too, and a prediction records another's camera.

    A file that is named for a camera, speaks of a lens or is empty counts even if it is faulty, so
    that it is refused and not ignored.
    """
    if not path.is_file():
        return False
    content = path.read_bytes().replace(b"\0", b"")  # so that words show in UTF-16 too
    if f'"{MADE_BY}"'.encode() in content:
        return False
    return path.stem in ("camera", "cameras") or not content or bool(_CAMERA_WORDS.search(content))


def read_calibration(path: Path) -> Calibration:
    if path.suffix.lower() not in _FORMATS:
        raise Refusal(f"{path}: is no known calibration; give {', '.join(CALIBRATION_SUFFIXES)}")
    parse, expected = _FORMATS[path.suffix.lower()]
    try:
        lens, distortion = parse(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise Refusal(f"{path}: cannot be read ({error.strerror}); check the path") from None
    except _Unsupported as error:
        raise Refusal(f"{path}: {error}") from None
    except KeyError as error:
        raise Refusal(f"{path}: has no {error}; give {expected}") from None
    except (ValueError, TypeError, OverflowError, YAMLError) as error:
        cause = " ".join(str(error).split())[:120]
        raise Refusal(f"{path}: is not a camera ({cause}); give {expected}") from None
    return Calibration(require_pixels(lens, path), distortion, str(path))


def _parse_json(text: str) -> tuple[Camera, Distortion | None]:
    values = json_values(text)
    if "camera_matrix" in values:  # OpenCV writes JSON too
        return _opencv_camera(values)
    return named_lens(Camera, values), _stated_distortion(values)


def _parse_yaml(text: str) -> tuple[Camera, Distortion | None]:
    # OpenCV's first line is not YAML. The base loader passes over its tags.
    documents = YAML(typ="base", pure=True).load_all(re.sub(r"\A%YAML.*", "", text))
    return _opencv_camera(lower_keys(next(documents, None)))


def _lookup(values: Document, *names: str) -> Any:
    return values[next((name for name in names if name in values), names[0])]


def _numbers(matrix: Any) -> list[float]:
    return np.array(matrix["data"] if isinstance(matrix, dict) else matrix, float).ravel().tolist()


def _opencv_camera(values: Document) -> tuple[Camera, Distortion | None]:
    matrix = _numbers(_lookup(values, "camera_matrix", "k"))
    if len(matrix) != 9 or matrix[6:] != [0, 0, 1]:
        raise ValueError("its matrix is not 3x3 with a last row of 0, 0, 1")
    fx, skew, cx, _, fy, cy = matrix[:6]
    if abs(skew) > _MAX_SKEW * abs(fx):
        raise _Unsupported(f"has a skew of {skew:g}, which is not supported; calibrate without")
    width, height = (int(_lookup(values, f"image_{side}", side)) for side in ("width", "height"))
    return Camera(fx, fy, cx, cy, width, height), _stated_distortion(values)


def _stated_distortion(values: Document) -> Distortion | None:
    named = (values.get(key) for key in ("distortion_model", "camera_model", "model"))
    model = str(next(filter(None, named), "plumb_bob")).lower()
    if model not in _IS_FISHEYE:
        raise _unsupported_model(model, *_IS_FISHEYE)
    fisheye = _IS_FISHEYE[model] or str(values.get("fisheye_model")).lower() in ("1", "true")
    # Under whichever name: coefficients that were passed over would go unnoticed.
    keys = [key for key in values if DISTORTION_KEY.fullmatch(key)]
    if keys:
        return _distortion(_numbers(values[keys[0]]), fisheye)
    return _named_distortion(values, fisheye)


def _named_distortion(values: Document, fisheye: bool) -> Distortion | None:
    names = _FISHEYE if fisheye else _STANDARD
    return _distortion([float(values.get(name, 0)) for name in names], fisheye)


def _distortion(coefficients: list[float], fisheye: bool) -> Distortion | None:
    count = len(_FISHEYE if fisheye else _STANDARD)
    if not np.isfinite(coefficients).all():
        raise ValueError("a distortion coefficient is not finite")
    if any(coefficients[count:]):
        cause = f"has {len(coefficients)} distortion coefficients, of which {count} are supported"
        raise _Unsupported(f"{cause}; calibrate without thin-prism and tilt terms")
    padded = (*coefficients, *[0.0] * count)[:count]
    return Distortion(padded, fisheye) if fisheye or any(padded) else None


def _unsupported_model(model: str, *supported: str) -> _Unsupported:
    return _Unsupported(f"the model {model} is not supported; use one of {', '.join(supported)}")


def _parse_colmap(text: str) -> tuple[Camera, Distortion | None]:
    """COLMAP may give each frame a camera of its own. If they agree, the median one is taken."""
    rows = [words for line in text.splitlines() if (words := line.partition("#")[0].split())]
    cameras = sorted((_colmap_camera(*row) for row in rows), key=lambda camera: camera[0].focal)
    if not cameras:
        raise ValueError("it lists none")
    lens, distortion = cameras[len(cameras) // 2]
    differences = np.subtract([astuple(other) for other, _ in cameras], astuple(lens))
    if np.abs(differences).max() > _COLMAP_TOLERANCE * lens.focal:
        raise _Unsupported(f"lists {len(cameras)} cameras that differ; keep the line of yours")
    return lens, distortion


def _colmap_camera(*words: str) -> tuple[Camera, Distortion | None]:
    if len(words) < 4 or not words[0].isdigit() or not words[1].isidentifier():
        raise ValueError(f"a line starts with {' '.join(words[:2])!r}")
    _, model, width, height, *numbers = words
    if model not in _COLMAP_PARAMETERS:
        raise _unsupported_model(model, *_COLMAP_PARAMETERS)
    names = _COLMAP_PARAMETERS[model].split()
    if len(numbers) != len(names):
        raise ValueError(f"{model} takes {', '.join(names)}")
    values = dict(zip(names, map(float, numbers), strict=True))
    fx, fy = (_lookup(values, name, "f") for name in ("fx", "fy"))
    # COLMAP has the first pixel's centre at 0.5.
    lens = Camera(fx, fy, values["cx"] - 0.5, values["cy"] - 0.5, int(width), int(height))
    return lens, _named_distortion(values, "FISHEYE" in model)


_YAML = (_parse_yaml, "OpenCV's or ROS's YAML with camera_matrix, image_width and image_height")
_FORMATS = {
    ".json": (_parse_json, JSON_FORM),
    ".yaml": _YAML,
    ".yml": _YAML,
    ".txt": (_parse_colmap, "COLMAP's cameras.txt: an id, a model, width, height and parameters"),
}
CALIBRATION_SUFFIXES = tuple(_FORMATS)
