"""A user's calibration: the checks that every reader makes, and the JSON that renders take."""

from __future__ import annotations

import json
import math
import re
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from blender_gen.errors import Refusal
from blender_gen.pinhole import Intrinsics

Lens = TypeVar("Lens", bound=Intrinsics)
Document = dict[str, Any]

JSON_FORM = "JSON with fx, fy, cx, cy, width and height in pixels"
DISTORTION_KEY = re.compile(r"d|dist(ortion|.*coef.*)?")  # of a list of coefficients
_LARGEST_NORMALISED_FOCAL = 2  # picture widths; the shortest phone lenses have about as many mm


def read_camera(path: Path) -> Intrinsics:
    try:
        values = json_values(path.read_text(encoding="utf-8-sig"))
        camera, distorts = named_lens(Intrinsics, values), _distorts(values)
    except (OSError, ValueError, KeyError, TypeError, OverflowError) as error:
        raise Refusal(f"{path}: not a camera ({error!r}); give {JSON_FORM}") from error
    if distorts:
        remedy = "renders are pinhole pictures, so give the camera after undistortion"
        raise Refusal(f"{path}: has lens distortion; {remedy}")
    return require_pixels(camera, path)


def json_values(text: str) -> Document:
    """Bare, or under `camera` as in a rendered sample."""
    document = lower_keys(json.loads(text))
    return lower_keys(document.get("camera", document))


def lower_keys(document: Any) -> Document:
    """Writers differ in the case of their keys."""
    if not isinstance(document, dict):
        raise ValueError("it holds no keys")
    return {str(key).lower(): value for key, value in document.items()}


def named_lens(kind: type[Lens], values: Document) -> Lens:
    fx, fy, cx, cy, width, height = (float(values[field.name]) for field in fields(Intrinsics))
    return kind(fx, fy, cx, cy, int(width), int(height))


def _distorts(values: Document) -> bool:
    """A fisheye does so even with no coefficients."""
    keys = (key for key in values if DISTORTION_KEY.fullmatch(key) or re.fullmatch(r"[kp]\d", key))
    models = " ".join(str(values[key]).lower() for key in values if key.endswith("model"))
    is_fisheye = re.search("fisheye|equidistant", models) or values.get("fisheye_model")
    return bool(is_fisheye) or any(np.array(values[key] or 0, float).any() for key in keys)


def is_lens(focal: float, width: int, height: int) -> bool:
    """Whether a focal length in pixels sees between 1.4° and 147° across the longer side."""
    return 0.15 < focal / max(width, height) < 40


def require_lens(camera: Lens, origin: str, remedy: str) -> Lens:
    for focal in (camera.fx, camera.fy):
        if not is_lens(focal, camera.width, camera.height):
            found = f"{focal:.4g} pixels for a {camera.width}x{camera.height} picture"
            raise Refusal(f"{origin}: no lens has a focal length of {found}; {remedy}")
    return camera


def likely_mix_up(camera: Intrinsics, for_millimetres: str) -> str:
    """The remedy for a focal length that cannot be in pixels."""
    if 0 < camera.fx < _LARGEST_NORMALISED_FOCAL:
        return f"if it is normalised, multiply it by the width ({camera.fx * camera.width:.0f})"
    if 0 < camera.fx < max(camera.width, camera.height):
        return f"if it is in millimetres, {for_millimetres}"
    return "give it in pixels of that picture"


def require_pixels(lens: Lens, path: Path) -> Lens:
    if min(lens.width, lens.height) < 2:
        size = f"{lens.width}x{lens.height}"
        raise Refusal(f"{path}: is for a {size} picture; give its size in pixels")
    require_lens(lens, str(path), likely_mix_up(lens, "divide it by the size of a pixel"))
    if max(abs(lens.cx), abs(lens.cy)) <= 1 or not math.isfinite(lens.cx + lens.cy):
        remedy = "if it is normalised, give it in pixels from the top left corner"
        raise Refusal(f"{path}: has its principal point at {lens.cx:g}, {lens.cy:g}; {remedy}")
    if not (0 <= lens.cx < lens.width and 0 <= lens.cy < lens.height):
        remedy = "give the width and height that it was calibrated at"
        raise Refusal(f"{path}: has its principal point outside its picture; {remedy}")
    return lens


def require_shape(camera: Intrinsics, width: int, height: int, origin: str | Path) -> None:
    """Scaling a calibration to another shape would squash the picture."""
    if abs(camera.width * height / (camera.height * width) - 1) > 0.01:
        sizes = f"{camera.width}x{camera.height}, another shape than {width}x{height}"
        raise Refusal(f"{origin}: is for {sizes}; use a calibration and a size of one shape")
